//! JSON Lines, and JSON documents that hold records.

mod values;

use std::io::BufRead;

use foldhash::{HashSet, HashSetExt};
use serde::de::{Deserialize, Deserializer, Error, MapAccess, Visitor};
use serde_json::Value;

use super::{Entry, Fields, Sink};
use crate::source::decode::{peek, utf8};
use crate::source::document::{ID_NAMES, TEXT_NAMES, position};
use crate::source::error::Fault;
use crate::source::lines::Lines;
use values::Values;

/// Whether a text starts like an object or an array of objects.
pub(in crate::source) fn recognises(start: &[u8]) -> bool {
    let mut marks = start.iter().filter(|byte| !byte.is_ascii_whitespace());
    matches!(
        (marks.next(), marks.next()),
        (Some(b'{'), Some(b'"' | b'}')) | (Some(b'['), Some(b'{' | b']'))
    )
}

/// Reads an object a line, so that a broken line costs only itself.
pub(in crate::source) fn read_lines(text: impl BufRead, sink: &mut dyn Sink) -> Result<(), Fault> {
    let (start, text) = peek(text, 256)?;
    let first_line = start.trim_ascii_start().split(|&byte| byte == b'\n').next();
    let first_line = first_line.unwrap_or_default().trim_ascii();
    // Arrays and indented objects are often saved under this format's name.
    if matches!(first_line, b"{" | b"[") || first_line.starts_with(b"[") && recognises(&start) {
        return read(text, sink);
    }
    let mut lines = Lines::new(text);
    while let Some((line, bytes)) = lines.next()? {
        if !bytes.trim_ascii().is_empty() {
            sink.take(parse(bytes, line).map(|fields| Entry::record(line, fields)))?;
        }
    }
    Ok(())
}

/// Streams the items of an array, or objects that follow one another.
pub(in crate::source) fn read(text: impl BufRead, sink: &mut dyn Sink) -> Result<(), Fault> {
    let mut values = Values::new(text);
    let (mut in_array, mut is_first) = (false, true);
    while let Some(byte) = values.skip_space()? {
        match (byte, in_array) {
            (b'[', false) | (b']', true) => {
                in_array = !in_array;
                values.skip_byte();
            }
            (b',', _) => values.skip_byte(),
            _ => {
                let line = values.line;
                values.read_value()?;
                let is_alone = is_first && !in_array && values.skip_space()?.is_none();
                match (parse(&values.value, line), values.value.first()) {
                    (Ok(fields), _) if is_alone => unwrap(line, fields, sink)?,
                    (_, Some(b'"')) if in_array => sink.take(title(&values.value, line))?,
                    (Err(fault), Some(first)) if !in_array && *first != b'{' => return Err(fault),
                    (fields, _) => sink.take(fields.map(|fields| Entry::record(line, fields)))?,
                }
            }
        }
        is_first = false;
    }
    if is_first {
        return Err(Fault::malformed(None, "the file is empty; JSON without records is `[]`"));
    }
    if in_array {
        return Err(Fault::malformed(
            values.line,
            "the JSON array is not closed: the file is cut short",
        ));
    }
    Ok(())
}

/// A file's only object is a record, or a wrapper: `{"items": [{...}]}` or `{"id1": {...}}`.
fn unwrap(line: u64, mut fields: Fields, sink: &mut dyn Sink) -> std::io::Result<()> {
    let has = |fields: &Fields, names: &[&str]| names.iter().any(|n| position(fields, n).is_some());
    let is_record =
        has(&fields, &ID_NAMES) || has(&fields, &TEXT_NAMES) || has(&fields, &["title"]);
    let holds_records = |value: &Value| {
        value
            .as_array()
            .is_some_and(|items| !items.is_empty() && items.iter().all(Value::is_object))
    };
    let lists: Vec<_> = (0..fields.len()).filter(|&i| holds_records(&fields[i].1)).collect();
    let into_fields = |value| match value {
        Value::Object(object) => object.into_iter().collect(),
        _ => Fields::new(),
    };
    if !is_record
        && let [list] = lists[..]
        && let (name, Value::Array(items)) = fields.remove(list)
    {
        sink.note(None, format!("the records are the items of {name:?}"))?;
        items.into_iter().try_for_each(|item| sink.entry(Entry::record(line, into_fields(item))))
    } else if !is_record && fields.len() > 1 && fields.iter().all(|(_, value)| value.is_object()) {
        sink.note(None, "each key of the object is taken as the id of a record".into())?;
        fields.into_iter().try_for_each(|(key, value)| {
            let mut fields = into_fields(value);
            if !has(&fields, &ID_NAMES) {
                fields.push(("id".into(), key.into()));
            }
            sink.entry(Entry::record(line, fields))
        })
    } else {
        sink.entry(Entry::record(line, fields))
    }
}

fn title(bytes: &[u8], line: u64) -> Result<Entry, Fault> {
    Ok(Entry::record(line, vec![("title".into(), Value::String(deserialize(bytes, line)?))]))
}

fn parse(bytes: &[u8], line: u64) -> Result<Fields, Fault> {
    deserialize(bytes, line).map(|Object(fields)| fields)
}

fn deserialize<'a, T: Deserialize<'a>>(bytes: &'a [u8], line: u64) -> Result<T, Fault> {
    serde_json::from_str(utf8(bytes, line)?).map_err(|error| {
        let message = error.to_string();
        let reason = message.rsplit_once(" at line ").map_or(&*message, |(reason, _)| reason);
        let reason: String = reason.chars().take(200).collect();
        let message = format!("not a valid JSON record: {reason} at column {}", error.column());
        Fault::malformed(
            line + (error.line() as u64).saturating_sub(1),
            message + "; fix or remove it",
        )
    })
}

/// An object whose keys differ. A map would drop a repeated key's first value in silence.
struct Object(Fields);

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Object(Fields::new()))
    }
}

impl<'de> Visitor<'de> for Object {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        let mut seen = HashSet::with_capacity(self.0.len());
        if let Some((name, _)) = self.0.iter().find(|(name, _)| !seen.insert(name)) {
            return Err(A::Error::custom(format!("the key {name:?} is repeated")));
        }
        Ok(self)
    }
}

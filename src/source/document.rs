//! Documents, and how a record's fields become one.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use xxhash_rust::xxh3::Xxh3Default;

use super::Options;
use super::error::Cause;
use super::formats::Fields;
use super::limits::ID_BYTES;
use super::table::same_name;
use super::values::{Typing, each_text, into_text, push_line};

pub(super) const ID_NAMES: [&str; 4] = ["_id", "id", "docid", "docno"];
pub(super) const TITLE_NAMES: [&str; 3] = ["title", "headline", "name"];
pub(super) const TEXT_NAMES: [&str; 5] = ["text", "body", "contents", "abstract", "description"];

/// An object under this name holds fields that are kept and take no role, whatever their names.
pub(super) const KEPT: &str = "_fields";

/// What Porul indexes and returns. Only the title and the text are searched.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Document {
    /// Unique in an index, and compared exactly.
    pub id: String,
    /// Empty if there is none.
    pub title: String,
    /// For a record without a text field, the values of its other fields, one a line.
    pub text: String,
    /// The other fields.
    pub fields: Map<String, Value>,
}

impl Document {
    /// Finds the id, title and text among a record's fields, as the readers of files do.
    /// The id is empty if the record has none.
    pub fn from_record(record: Map<String, Value>, options: &Options) -> Result<Self, Cause> {
        Self::from_fields(record.into_iter().collect(), Typing::Typed, options)
    }

    /// The record that [`from_record`](Self::from_record) turns into this very document.
    pub fn into_record(self) -> Map<String, Value> {
        let has_role = |name: &String| {
            let mut roles = ID_NAMES.iter().chain(&TEXT_NAMES).chain(&["title", KEPT]);
            roles.any(|role| same_name(name, role))
        };
        let (kept, plain): (Map<_, _>, Map<_, _>) =
            self.fields.into_iter().partition(|(name, _)| has_role(name));
        let roles = [("id", self.id), ("title", self.title), ("text", self.text)];
        let mut record: Map<_, _> =
            roles.into_iter().map(|(name, value)| (name.to_owned(), value.into())).collect();
        record.extend(plain);
        if !kept.is_empty() {
            record.insert(KEPT.to_owned(), kept.into());
        }
        record
    }

    /// The id of a record that has none: its source and a hash of its content. The hash ignores
    /// what only a format decides (types, empty fields, the case of names), so ties rank alike.
    pub fn content_id(&self, source: &str) -> String {
        let mut hasher = Xxh3Default::new();
        let mut add = |text: &str| {
            hasher.update(text.as_bytes());
            hasher.update(&[0xff]);
        };
        add(&self.title);
        add(&self.text);
        for (name, value) in &self.fields {
            let text = into_text(value.clone());
            if !text.is_empty() {
                add(&name.to_lowercase());
                add(&text);
            }
        }
        format!("{source}#{:016x}", hasher.digest())
    }

    pub(super) fn from_fields(
        mut fields: Fields,
        typing: Typing,
        options: &Options,
    ) -> Result<Self, Cause> {
        let kept = fields.extract_if(.., |(name, value)| name == KEPT && value.is_object()).last();
        let mut roles = Roles { fields, also_kept: Vec::new() };
        let id = roles.id(options)?;
        let title = roles.title(options);
        let text = roles.text(options);

        let mut fields = Map::with_capacity(roles.also_kept.len() + roles.fields.len());
        for (name, mut value) in roles.also_kept.into_iter().chain(roles.fields) {
            if typing == Typing::Typed || value != "" {
                typing.apply(&mut value);
                fields.insert(name, value);
            }
        }
        if let Some((_, Value::Object(kept))) = kept {
            fields.extend(kept);
        }
        Ok(Self { id, title, text, fields })
    }
}

/// A record's fields while the id, title and text are taken out of them.
struct Roles {
    fields: Fields,
    /// Fields that took a role under a name of their own, which filters may still ask for.
    also_kept: Fields,
}

impl Roles {
    fn take(&mut self, name: &str, keep: bool) -> Option<Value> {
        let field = self.fields.remove(position(&self.fields, name)?);
        if keep {
            self.also_kept.push(field.clone());
        }
        Some(field.1)
    }

    fn id(&mut self, options: &Options) -> Result<String, Cause> {
        let value = match &options.id_field {
            None => ID_NAMES.iter().find_map(|name| self.take(name, false).filter(is_filled)),
            Some(name) if position(&self.fields, name).is_none() => {
                let names: Vec<_> = self.fields.iter().map(|(name, _)| name).collect();
                let message = format!("no field {name:?} for --id-field; the fields are {names:?}");
                return Err(Cause::Malformed(message));
            }
            Some(name) => self.take(name, !ID_NAMES.iter().any(|usual| same_name(name, usual))),
        };
        let id = value.map_or(Ok(String::new()), id_text)?;
        if id.len() > ID_BYTES {
            let message = format!("the id is longer than the limit of {ID_BYTES} bytes");
            return Err(Cause::Malformed(message + "; name another field with --id-field"));
        }
        Ok(id)
    }

    fn title(&mut self, options: &Options) -> String {
        let is_text = |name: &str| options.text_fields.iter().any(|text| same_name(text, name));
        let mut take = |name: &str| self.take(name, !same_name(name, "title"));
        let value = match &options.title_field {
            Some(name) => take(name),
            None => TITLE_NAMES.into_iter().filter(|name| !is_text(name)).find_map(take),
        };
        value.map(into_text).unwrap_or_default()
    }

    fn text(&mut self, options: &Options) -> String {
        let named = |name: &String| match &options.text_fields[..] {
            [] => TEXT_NAMES.iter().any(|text| same_name(name, text)),
            names => names.iter().any(|text| same_name(name, text)),
        };
        let texts: Fields = self.fields.extract_if(.., |(name, _)| named(name)).collect();
        let mut text = String::new();
        if texts.is_empty() && options.text_fields.is_empty() {
            for (_, value) in &self.fields {
                each_text(value, &mut |line| push_line(&mut text, line));
            }
        }
        let several = texts.len() > 1;
        for (name, value) in texts {
            // Joining texts, or flattening a list or an object, would lose their shape.
            let has_shape = value.is_array() || value.is_object();
            if has_shape || several && !same_name(&name, "text") {
                self.also_kept.push((name, value.clone()));
            }
            match into_text(value) {
                part if text.is_empty() => text = part,
                part => push_line(&mut text, &part),
            }
        }
        text
    }
}

/// The field with this name, in any letter case if none has it exactly.
pub(super) fn position(fields: &Fields, name: &str) -> Option<usize> {
    let exact = fields.iter().position(|(field, _)| field == name);
    exact.or_else(|| fields.iter().position(|(field, _)| same_name(field, name)))
}

fn is_filled(value: &Value) -> bool {
    !value.is_null() && value != ""
}

pub(super) fn id_text(value: Value) -> Result<String, Cause> {
    match value {
        // MongoDB exports `{"$oid": "..."}`.
        Value::Object(ref wrapper) if wrapper.len() == 1 => Ok(into_text(value)),
        Value::Object(_) | Value::Array(_) => Err(Cause::Malformed(
            "the id is neither a string nor a number; name another field with --id-field".into(),
        )),
        scalar => Ok(into_text(scalar)),
    }
}

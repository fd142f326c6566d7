//! The SMART layout of Cranfield, CISI, MED and CACM: `.I 1` opens a record, `.T` or `.W` a field.

use std::io::BufRead;

use super::{Entry, Sink};
use crate::source::decode::utf8;
use crate::source::error::{Cause, Fault};
use crate::source::limits::RECORD_BYTES;
use crate::source::lines::Lines;
use crate::source::values::{one_line, without_padding};

pub(super) fn recognises(start: &str) -> bool {
    let mut lines =
        start.split(['\n', '\r']).map(str::as_bytes).filter(|l| !l.trim_ascii().is_empty());
    lines.next().and_then(record_id).is_some() && lines.next().and_then(field_name).is_some()
}

fn record_id(line: &[u8]) -> Option<&[u8]> {
    let rest =
        line.strip_prefix(b".I").filter(|rest| rest.first().is_some_and(u8::is_ascii_whitespace));
    Some(rest?.trim_ascii()).filter(|id| !id.is_empty() && !id.contains(&b' '))
}

fn field_name(line: &[u8]) -> Option<&'static str> {
    Some(match line.trim_ascii_end() {
        b".T" => "title",
        b".W" => "text",
        b".A" => "author",
        b".B" => "published",
        b".K" => "keywords",
        b".C" => "categories",
        b".N" => "entered",
        b".X" => "citations",
        _ => return None,
    })
}

pub(in crate::source) fn read(text: impl BufRead, sink: &mut dyn Sink) -> Result<(), Fault> {
    let mut lines = Lines::new(text);
    let mut record: Option<Draft> = None;
    while let Some((line, bytes)) = lines.next()? {
        if let Some(id) = record_id(bytes) {
            if let Some(done) = record.replace(Draft::new(line, id)) {
                sink.take(done.finish())?;
            }
        } else if let Some(record) = &mut record {
            record.push(bytes)?;
        } else if !bytes.trim_ascii().is_empty() {
            utf8(bytes, line)?;
            return Err(Fault::malformed(line, "a SMART file starts with a line such as `.I 1`"));
        }
    }
    Ok(record.map_or(Ok(()), |last| sink.take(last.finish()))?)
}

struct Draft {
    line: u64,
    fields: Vec<(&'static str, Vec<u8>)>,
    current: usize,
    size: usize,
}

impl Draft {
    fn new(line: u64, id: &[u8]) -> Self {
        Self { line, fields: vec![("id", id.to_vec()), ("text", Vec::new())], current: 1, size: 0 }
    }

    fn push(&mut self, bytes: &[u8]) -> Result<(), Fault> {
        self.size += bytes.len() + 1;
        if self.size > RECORD_BYTES {
            return Err(Cause::record_too_large().at(self.line));
        }
        if let Some(name) = field_name(bytes) {
            self.current =
                self.fields.iter().position(|field| field.0 == name).unwrap_or_else(|| {
                    self.fields.push((name, Vec::new()));
                    self.fields.len() - 1
                });
        } else {
            self.fields[self.current].1.extend(bytes.iter().chain(b"\n"));
        }
        Ok(())
    }

    fn finish(self) -> Result<Entry, Fault> {
        let field = |(name, bytes): &(&str, Vec<u8>)| {
            let text = utf8(bytes, self.line).map_err(|fault| fault.cause.at(self.line))?;
            let value = match *name {
                "id" => without_padding(text).into(),
                "author" => text.lines().map(str::trim).filter(|name| !name.is_empty()).collect(),
                _ => one_line(text).into(),
            };
            Ok((name.to_string(), value))
        };
        Ok(Entry::record(self.line, self.fields.iter().map(field).collect::<Result<_, Fault>>()?))
    }
}

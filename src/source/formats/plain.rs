//! Plain text: one document a file, or one title a line.

use std::io::BufRead;

use super::{Entry, Sink};
use crate::source::decode::{utf8, whole};
use crate::source::error::Fault;
use crate::source::lines::Lines;

const TITLE_CHARS: usize = 120;

/// A short first line that stands alone is the title. With `advise`, a text that looks like a
/// list gets a note.
pub(super) fn read(text: impl BufRead, advise: bool, sink: &mut dyn Sink) -> Result<(), Fault> {
    let text = whole(text)?;
    if advise && is_list(&text) {
        let note = "read as one document; for one title a line, use --format lines";
        sink.note(None, note.into())?;
    }
    let entry = match split_title(&text) {
        Some((title, rest)) => Entry::whole_file(title.to_owned(), rest.to_owned()),
        None => Entry::whole_file(String::new(), text),
    };
    Ok(sink.entry(entry)?)
}

pub(super) fn split_title(text: &str) -> Option<(&str, &str)> {
    let (first, rest) = text.trim_start().split_once('\n')?;
    let (second, rest) = rest.split_once('\n')?;
    let (first, rest) = (first.trim(), rest.trim_start());
    let stands_alone = second.trim().chars().all(|c| matches!(c, '=' | '-'));
    let is_title = first.chars().count() <= TITLE_CHARS && !first.ends_with(['.', ',']);
    (stands_alone && is_title && !rest.is_empty()).then_some((first, rest))
}

fn is_list(text: &str) -> bool {
    let lines: Vec<_> = text.trim().lines().take(100).map(str::trim).collect();
    let is_item = |line: &&str| !line.is_empty() && line.chars().count() <= 2 * TITLE_CHARS;
    lines.len() > 1 && lines.iter().all(is_item)
}

pub(super) fn read_titles(text: impl BufRead, sink: &mut dyn Sink) -> Result<(), Fault> {
    let mut lines = Lines::new(text);
    while let Some((line, bytes)) = lines.next()? {
        match utf8(bytes, line).map(str::trim) {
            Ok("") => {}
            Ok(title) => sink.entry(Entry::record(line, vec![("title".into(), title.into())]))?,
            Err(fault) => sink.fail(fault)?,
        }
    }
    Ok(())
}

//! What all terminal output shares: styles, safe text, counts and JSON.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
/// A word as it was typed, and a word that stands in for one.
pub const LITERAL: Style = AnsiColor::Yellow.on_default().bold();
pub const RELATED: Style = AnsiColor::Cyan.on_default().bold();

/// Buffered standard output that keeps styles only on a terminal.
pub fn stdout() -> impl Write {
    io::BufWriter::new(anstream::stdout().lock())
}

/// Users' text on one line, without the control characters that a terminal would obey.
pub fn plain(text: &str) -> String {
    let is_control =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut line = String::with_capacity(text.len());
    for c in text.chars().map(|c| if is_control(c) { ' ' } else { c }) {
        if c != ' ' || !line.ends_with(' ') {
            line.push(c);
        }
    }
    line
}

/// Writes one line to standard error. The work goes on if no one reads it.
pub fn say(message: impl std::fmt::Display) {
    io::stderr().write_all((plain(&message.to_string()) + "\n").as_bytes()).ok();
}

/// The start of a text, [`plain`] and cut to this many characters.
pub fn shortened(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => plain(text[..end].trim_end()) + "…",
        None => plain(text),
    }
}

/// The first `most` names, [`plain`] and parted by commas, and how many more there are.
pub fn listed(names: &[impl AsRef<str>], most: usize) -> String {
    let (shown, rest) = names.split_at(most.min(names.len()));
    let list = plain(&Vec::from_iter(shown.iter().map(AsRef::as_ref)).join(", "));
    if rest.is_empty() { list } else { format!("{list} and {} more", rest.len()) }
}

/// `1 document`, `2 documents`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Prints a value as one line of JSON.
pub fn print_json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    serde_json::to_writer(&mut out, value)?;
    writeln!(out)?;
    Ok(out.flush()?)
}

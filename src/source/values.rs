//! The values of fields: their text, and the type of a cell.

use std::borrow::Cow;

use serde_json::Value;

/// Up to this many digits survive in the doubles that other programs read JSON into.
const EXACT_DIGITS: usize = 15;

/// How a format writes the values of its fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Typing {
    /// They have their types already.
    Typed,
    /// All are text.
    Cells,
    /// All are text, and `1,5` is a number.
    CellsWithDecimalComma,
}

impl Typing {
    /// Turns a cell into a number or a truth value where that loses nothing.
    pub fn apply(self, value: &mut Value) {
        let Value::String(cell) = &value else { return };
        let cell = match (self, cell.split_once(',')) {
            (Self::Typed, _) => return,
            // `1,234` may be a thousand, so it stays as written.
            (Self::CellsWithDecimalComma, Some((whole, part)))
                if part.len() != 3 || whole == "0" =>
            {
                Cow::Owned(format!("{whole}.{part}"))
            }
            _ => Cow::Borrowed(cell.as_str()),
        };
        if let Some(typed) = truth(&cell).map(Value::Bool).or_else(|| number(&cell)) {
            *value = typed;
        }
    }
}

fn truth(cell: &str) -> Option<bool> {
    let spellings = [("true", true), ("false", false)];
    spellings.iter().find(|(word, _)| cell.eq_ignore_ascii_case(word)).map(|&(_, truth)| truth)
}

/// JSON's grammar leaves out `007` and `+44`; codes such as `12E3` are left out here.
fn number(cell: &str) -> Option<Value> {
    let plain = cell.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'-' | b'.'));
    let whole = cell.trim_start_matches('-').split('.').next()?;
    let number = (plain && whole.len() <= EXACT_DIGITS).then(|| cell.parse().ok())??;
    Some(Value::Number(number))
}

/// A cell as a value. Programs that export lists to CSV write them as JSON.
pub(super) fn cell(text: String) -> Value {
    let list = text.starts_with("[\"").then(|| serde_json::from_str(&text).ok());
    list.flatten().unwrap_or(Value::String(text))
}

/// Calls `visit` with each string in a value. Numbers count, as written, because a table cannot
/// tell them from strings and every format must give the same text; truth values never do.
pub(super) fn each_text(value: &Value, visit: &mut impl FnMut(&str)) {
    match value {
        Value::String(text) if !text.is_empty() && truth(text).is_none() => visit(text),
        Value::Number(number) => visit(number.as_str()),
        Value::Array(items) => items.iter().for_each(|item| each_text(item, visit)),
        Value::Object(fields) => fields.values().for_each(|item| each_text(item, visit)),
        _ => {}
    }
}

/// Adds a line to a text.
pub(super) fn push_line(text: &mut String, line: &str) {
    if !text.is_empty() && !line.is_empty() {
        text.push('\n');
    }
    text.push_str(line);
}

/// A value as a title or a text.
pub(super) fn into_text(value: Value) -> String {
    match value {
        Value::String(text) => text,
        Value::Bool(truth) => truth.to_string(),
        other => {
            let mut text = String::new();
            each_text(&other, &mut |line| push_line(&mut text, line));
            text
        }
    }
}

/// The text with each run of white space made one space.
pub(super) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// SMART records and TREC topics pad their numbers, as in `051`; their judgments do not.
pub(crate) fn without_padding(id: &str) -> &str {
    match id.trim_start_matches('0') {
        "" if !id.is_empty() => "0",
        digits if digits.bytes().all(|byte| byte.is_ascii_digit()) => digits,
        _ => id,
    }
}

/// The text without empty lines, and with each other line made [`one_line`].
pub(super) fn tidy_lines(text: &str) -> String {
    let mut tidy = String::with_capacity(text.len());
    text.lines().for_each(|line| push_line(&mut tidy, &one_line(line)));
    tidy
}

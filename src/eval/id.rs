//! Ids as they are spelled in a run, whose columns are separated by white space.

use std::borrow::Cow;

/// Stands for a space. `%20` would not do: ids that are URLs hold it already, and must be written
/// unchanged for other tools to find them in the judgments.
const OPEN_BOX: char = '␣';

/// An id as one column. Escaping twice changes nothing, so runs and judgments are matched in this
/// spelling, whichever one their files use.
pub(super) fn escape(id: &str) -> Cow<'_, str> {
    let breaks_column = |c: char| c.is_whitespace() || c.is_control();
    if id.bytes().all(|byte| byte.is_ascii_graphic()) || !id.contains(breaks_column) {
        return Cow::Borrowed(id);
    }
    let mut escaped = String::with_capacity(id.len() + 8);
    for c in id.chars() {
        match c {
            ' ' => escaped.push(OPEN_BOX),
            c if breaks_column(c) => escaped.extend(c.escape_unicode()),
            c => escaped.push(c),
        }
    }
    Cow::Owned(escaped)
}

/// Text from a user's file for people to read: spaces are spaces, and control characters are inert.
pub(super) fn display(id: &str) -> String {
    escape(id).replace(OPEN_BOX, " ")
}

/// [`display`] in backquotes, cut short for a message.
pub(super) fn quote(id: &str) -> String {
    match id.char_indices().nth(80) {
        Some((end, _)) => format!("`{}…`", display(&id[..end])),
        None => format!("`{}`", display(id)),
    }
}

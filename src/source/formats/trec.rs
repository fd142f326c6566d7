//! TREC documents and topics. They look like XML but rarely are: tags stay open, `&` and `<` stand bare.

use std::io::BufRead;

use super::{Entry, Fields, Sink};
use crate::source::decode::utf8;
use crate::source::error::{Cause, Fault};
use crate::source::limits::RECORD_BYTES;
use crate::source::lines::Lines;
use crate::source::values::{one_line, without_padding};

const TAG_BYTES: usize = 512;
const TITLES: [&str; 6] = ["title", "headline", "head", "hl", "ti", "ttl"];
/// Elements that describe a document and are no part of its text.
const DETAILS: [&str; 9] =
    ["docid", "docoldno", "dochdr", "fileid", "date", "byline", "author", "profile", "url"];

pub(super) fn recognises(start: &str) -> bool {
    let start = start.trim_start().to_lowercase();
    let has = |tag| start.contains(tag);
    start.starts_with('<') && (has("<doc") && has("<docno") || has("<top") && has("<num"))
}

pub(super) fn read_documents(text: impl BufRead, sink: &mut dyn Sink) -> Result<(), Fault> {
    read_elements(text, "doc", sink, document)
}

pub(in crate::source) fn read_topics(text: impl BufRead, sink: &mut dyn Sink) -> Result<(), Fault> {
    read_elements(text, "top", sink, topic)
}

/// Hands the content of each `element` to `parse`.
fn read_elements(
    text: impl BufRead,
    element: &str,
    sink: &mut dyn Sink,
    parse: fn(&str) -> Result<Fields, Cause>,
) -> Result<(), Fault> {
    let name = element.to_uppercase();
    let unclosed = |line| Fault::malformed(line, format!("<{name}> is not closed; add </{name}>"));
    let mut lines = Lines::new(text);
    let (mut start, mut content) = (None, Vec::new());
    let (mut has_elements, mut has_text) = (false, false);
    while let Some((line, bytes)) = lines.next()? {
        has_text |= !bytes.trim_ascii().is_empty();
        for piece in pieces(bytes) {
            match (piece.tag, start) {
                (Some(tag), _) if tag.is(element) && !tag.closes => {
                    if let Some(earlier) = start.replace(line) {
                        sink.fail(unclosed(earlier))?;
                    }
                    content.clear();
                    has_elements = true;
                }
                (Some(tag), Some(first)) if tag.is(element) => {
                    let parse = |content| parse(content).map_err(|cause| cause.at(first));
                    let fields = utf8(&content, first).and_then(parse);
                    sink.take(fields.map(|fields| Entry::record(first, fields)))?;
                    start = None;
                }
                (Some(tag), None) if tag.is(element) => {
                    sink.fail(Fault::malformed(
                        line,
                        format!("</{name}> has no <{name}>; add it"),
                    ))?;
                }
                (_, Some(_)) => content.extend_from_slice(piece.bytes),
                (_, None) => {}
            }
        }
        if let Some(first) = start {
            content.push(b'\n');
            if content.len() > RECORD_BYTES {
                return Err(Cause::record_too_large().at(first));
            }
        }
    }
    match start {
        Some(line) => Err(unclosed(line)),
        None if has_text && !has_elements => Err(Fault::malformed(
            None,
            format!("no <{name}> element; is it the right file and --format?"),
        )),
        None => Ok(()),
    }
}

fn document(content: &str) -> Result<Fields, Cause> {
    let mut parts = vec![("docno", String::new()), ("text", String::new())];
    // The part being filled, and the element whose end ends it.
    let (mut part, mut until) = (1, None);
    for piece in pieces(content.as_bytes()) {
        let Some(tag) = piece.tag else {
            parts[part].1.push_str(&String::from_utf8_lossy(piece.bytes));
            continue;
        };
        parts[part].1.push(' ');
        if until.is_some_and(|name| tag.closes && tag.is(name)) || tag.is("text") {
            (part, until) = (1, None);
        } else if until.is_none() && !tag.closes {
            let mut elements = ["docno"].into_iter().chain(TITLES).chain(DETAILS);
            let Some(element) = elements.find(|name| tag.is(name)) else {
                continue;
            };
            let name = if TITLES.contains(&element) { "title" } else { element };
            part = parts.iter().position(|part| part.0 == name).unwrap_or_else(|| {
                parts.push((name, String::new()));
                parts.len() - 1
            });
            until = Some(element);
        }
    }
    if parts[0].1.trim().is_empty() {
        return Err(Cause::Malformed("the document has no <DOCNO>; add one".into()));
    }
    if let Some(element) = until {
        return Err(Cause::Malformed(format!(
            "<{}> is not closed; close it",
            element.to_uppercase()
        )));
    }
    // `docid` would outrank `docno` as the id, and judgments use the latter.
    let field = |(name, text): (&str, String)| {
        (if name == "docno" { "id" } else { name }.to_owned(), plain(&text).into())
    };
    Ok(parts.into_iter().map(field).collect())
}

/// A topic's fields run to the next tag, and start with a label such as `Description:`.
fn topic(content: &str) -> Result<Fields, Cause> {
    const PARTS: [(&str, &str, &str); 4] = [
        ("num", "id", "number:"),
        ("title", "title", "topic:"),
        ("desc", "description", "description:"),
        ("narr", "narrative", "narrative:"),
    ];
    let (mut fields, mut part) = (Fields::new(), None);
    for piece in pieces(content.as_bytes()) {
        if let Some(tag) = piece.tag {
            part = PARTS.iter().find(|part| !tag.closes && tag.is(part.0));
        } else if let Some((_, name, label)) = part {
            let text = plain(&String::from_utf8_lossy(piece.bytes));
            let labelled = text.get(..label.len()).is_some_and(|s| s.eq_ignore_ascii_case(label));
            let text = if labelled { text[label.len()..].trim_start() } else { &text };
            let text = if labelled && *name == "id" { without_padding(text) } else { text };
            fields.push((name.to_string(), text.into()));
        }
    }
    Ok(fields)
}

/// Text on one line, with the entities resolved that are known.
fn plain(text: &str) -> String {
    let mut parts = text.split('&');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_once(';').and_then(|(name, rest)| Some((entity(name)?, rest))) {
            Some((character, rest)) => {
                plain.push(character);
                plain.push_str(rest);
            }
            None => plain.extend(["&", part]),
        }
    }
    one_line(&plain)
}

fn entity(name: &str) -> Option<char> {
    let code = match name.as_bytes() {
        [b'#', b'x' | b'X', ..] => u32::from_str_radix(&name[2..], 16).ok()?,
        [b'#', ..] => name[1..].parse().ok()?,
        // The Federal Register's own.
        b"hyph" => '-'.into(),
        b"blank" => ' '.into(),
        _ => html5ever::data::NAMED_ENTITIES.get(format!("{name};").as_str())?.0,
    };
    char::from_u32(code).filter(|&character| character != '\0')
}

/// A tag, or the text between two.
struct Piece<'a> {
    bytes: &'a [u8],
    tag: Option<Tag<'a>>,
}

#[derive(Clone, Copy)]
struct Tag<'a> {
    name: &'a [u8],
    closes: bool,
}

impl Tag<'_> {
    fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name.as_bytes())
    }
}

fn pieces(mut rest: &[u8]) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let (length, tag) = match tag(rest) {
            Some((length, tag)) => (length, Some(tag)),
            None => {
                let next = memchr::memchr_iter(b'<', rest).find(|&at| tag(&rest[at..]).is_some());
                (next.unwrap_or(rest.len()), None)
            }
        };
        let bytes = rest.split_off(..length).filter(|bytes| !bytes.is_empty())?;
        Some(Piece { bytes, tag })
    })
}

/// The tag or comment that `bytes` starts with, and its length.
fn tag(bytes: &[u8]) -> Option<(usize, Tag<'_>)> {
    let inside = bytes[..bytes.len().min(TAG_BYTES)].strip_prefix(b"<")?;
    let end = memchr::memchr2(b'<', b'>', inside).filter(|&end| inside[end] == b'>')?;
    let closes = inside.starts_with(b"/");
    let inside = &inside[usize::from(closes)..end];
    let name = inside.split(|byte| byte.is_ascii_whitespace() || *byte == b'/').next()?;
    let is_name = name.first()?.is_ascii_alphabetic()
        && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_:.".contains(byte));
    // In `a <b and c> d` the words are text: attributes have values.
    let is_bare = matches!(inside[name.len()..].trim_ascii(), b"" | b"/");
    let is_tag = is_name && (is_bare || inside.contains(&b'=')) || name.starts_with(b"!");
    is_tag.then_some((end + 2, Tag { name, closes }))
}

//! RDF/XML, with the checks and the line numbers that its parser lacks.

use std::borrow::Cow;
use std::io::{self, Read};

use foldhash::HashMap;
use oxrdfio::RdfParser;

use super::{RdfFormat, Triple, invalid};
use crate::source::error::Fault;

/// XML entities may make a file this many times larger, and a small file this many bytes.
const MOST_GROWTH: usize = 20;
const SMALL_BYTES: usize = 1 << 20;

pub(super) fn read(
    text: &str,
    parser: RdfParser,
    mut visit: impl FnMut(Triple),
) -> Result<(), Fault> {
    let text = prepare(text)?;
    let mut lines = CountedLines { rest: text.as_bytes(), finished: 0, line: 1 };
    let parsed =
        parser.for_reader(&mut lines).try_for_each(|quad| quad.map(|quad| visit(quad.into())));
    parsed.map_err(|error| invalid(RdfFormat::RdfXml, Some(lines.line), error))?;
    check_closed(&text, lines.line)
}

/// Hands over a line at a time, because the RDF/XML parser does not say where it failed.
struct CountedLines<'a> {
    rest: &'a [u8],
    finished: u64,
    line: u64,
}

impl Read for CountedLines<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = self.rest.len().min(buffer.len());
        let line_end = memchr::memchr(b'\n', &self.rest[..most]).map(|at| at + 1);
        self.line = self.finished + 1;
        self.finished += u64::from(line_end.is_some());
        self.rest.read(&mut buffer[..line_end.unwrap_or(most)])
    }
}

/// The parser takes the end of the input for the end of the document, even in a file cut short.
fn check_closed(text: &str, last_line: u64) -> Result<(), Fault> {
    let is_name_end = |c: char| c.is_whitespace() || c == '>';
    let mut names = text.split('<').filter_map(|tag| tag.split(is_name_end).next());
    match names.find(|name| name.ends_with(":RDF")) {
        Some(root) if text.rfind(&format!("</{root}")).is_none() => Err(Fault::malformed(
            last_line,
            format!("the file ends before </{root}>; it was cut short"),
        )),
        _ => Ok(()),
    }
}

/// Checks what the parser does not, and rewrites valid XML that it would refuse.
fn prepare(text: &str) -> Result<Cow<'_, str>, Fault> {
    if text.contains("<Ontology") && text.contains("<Declaration>") {
        return Err(Fault::malformed(None, "this is OWL/XML; save it as RDF/XML or Turtle"));
    }
    // The text is decoded already, whatever encoding its declaration names.
    let declared = text.trim_start().strip_prefix("<?xml ").and_then(|rest| rest.split_once("?>"));
    let text = declared.map_or(text, |(_, rest)| rest);
    let mut prepared = Cow::Borrowed(text);
    for quote in check_entities(text)? {
        prepared.to_mut().replace_range(quote..=quote, "\"");
    }
    Ok(prepared)
}

/// Refuses entities that expand too far, which the parser would follow until memory ran out.
/// Returns the places of the single quotes around their values, for it knows only double ones.
fn check_entities(text: &str) -> Result<Vec<usize>, Fault> {
    const DECLARATION: &str = "<!ENTITY";
    let (mut sizes, mut total, mut single_quotes) = (HashMap::default(), 0usize, Vec::new());
    for (at, _) in text.match_indices(DECLARATION) {
        let rest = &text[at + DECLARATION.len()..];
        let rest = &rest[..rest.find('<').unwrap_or(rest.len())];
        let Some((head, quoted)) = rest.find(['"', '\'']).map(|open| rest.split_at(open)) else {
            continue;
        };
        let Some((value, _)) = quoted[1..].split_once(&quoted[..1]) else {
            continue;
        };
        let mut words = head.trim_start().trim_start_matches('%').split_ascii_whitespace();
        let (name, external) =
            (words.next().unwrap_or_default().trim_start(), words.next().is_some());
        if external {
            let line = text[..at].matches('\n').count() as u64 + 1;
            return Err(Fault::malformed(
                line,
                "an external entity is never read; put its text in the file",
            ));
        }
        if quoted.starts_with('\'') && !value.contains('"') {
            let open = at + DECLARATION.len() + head.len();
            single_quotes.extend([open, open + 1 + value.len()]);
        }
        let size = expanded_size(value, &sizes);
        total = total.saturating_add(size);
        let known = sizes.entry(name).or_default();
        *known = size.max(*known);
    }
    if !sizes.is_empty()
        && total.saturating_add(expanded_size(text, &sizes))
            > SMALL_BYTES.max(text.len() * MOST_GROWTH)
    {
        let message = format!(
            "its XML entities expand to over {MOST_GROWTH} times the file's size; write them out"
        );
        return Err(Fault::malformed(None, message));
    }
    Ok(single_quotes)
}

fn expanded_size(text: &str, sizes: &HashMap<&str, usize>) -> usize {
    let references = text.split('&').skip(1).filter_map(|rest| sizes.get(rest.split_once(';')?.0));
    references.fold(text.len(), |total, &size| total.saturating_add(size))
}

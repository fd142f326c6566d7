//! The layouts in which judgments are distributed, read into one.
//!
//! | Layout | Columns |
//! | --- | --- |
//! | TREC | query, ignored, document, grade |
//! | SMART | query, document, 0, 0 |
//! | BEIR, Cranfield | query, document, grade |
//! | pairs | query, document |
//!
//! A header, or the keys of JSON Lines, may name the columns in any order.

use std::path::Path;

use serde_json::{Map, Value};

use super::{Result, is_data};
use crate::source::table::{self, Row};
use crate::source::{self, Fault};

const QUERY: [&str; 5] = ["query-id", "qid", "query", "topic-id", "topic"];
const DOCUMENT: [&str; 7] =
    ["corpus-id", "doc-id", "docno", "document-id", "document", "doc", "pid"];
const GRADE: [&str; 7] = ["score", "relevance", "rel", "grade", "label", "rating", "judgment"];

/// How many lines are looked at to tell the separator, and how many rows to tell the layout.
const SAMPLE_LINES: usize = 30;
const SAMPLE_ROWS: usize = 1000;

/// One judgment as written.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub query: &'a str,
    pub document: &'a str,
    pub grade: &'a str,
}

type Rows<'a> = Box<dyn Iterator<Item = Result<Row, Fault>> + 'a>;

/// Gives `visit` each judgment. Its complaint ends the reading, as an error that names the line.
pub(super) fn read(path: &Path, mut visit: impl FnMut(Entry) -> Result<(), String>) -> Result<()> {
    let (text, known) = (source::read_text(path)?, [&QUERY[..], &DOCUMENT, &GRADE].concat());
    let mut read = || {
        let mut rest = rows(&path.to_string_lossy(), &text, &known)?;
        let mut sample = rest.by_ref().take(SAMPLE_ROWS).collect::<Result<Vec<_>, _>>()?;
        let columns = Columns::find(&mut sample, &known)?;
        for row in sample.into_iter().map(Ok).chain(rest) {
            let row = row?;
            if !columns.is_comment(&row) {
                let visited = columns.entry(&row).and_then(&mut visit);
                visited.map_err(|why| Fault::malformed(row.line, why))?;
            }
        }
        Ok(())
    };
    Ok(read().map_err(|fault: Fault| fault.in_file(path))?)
}

fn rows<'a>(name: &str, text: &'a str, known: &'a [&str]) -> Result<Rows<'a>, Fault> {
    let sample: Vec<_> = lines(text).map(|(_, line)| line).take(SAMPLE_LINES).collect();
    let separated = sample.iter().filter(|line| has_separator(line)).count();
    Ok(if sample.first().is_some_and(|line| line.trim_start().starts_with("{\"")) {
        json_lines(text)?
    } else if separated * 2 > sample.len() {
        Box::new(table::rows(text.as_bytes(), table::usual_separator(name), known)?.1)
    } else {
        let cells = |text: &str| text.split_ascii_whitespace().map(String::from).collect();
        Box::new(lines(text).map(move |(line, text)| Ok(Row { line, cells: cells(text) })))
    })
}

fn lines(text: &str) -> impl Iterator<Item = (u64, &str)> {
    // Files joined with `cat` keep their byte order marks.
    let lines = text.lines().map(|line| line.trim_start_matches('\u{feff}'));
    (1..).zip(lines).filter(|(_, line)| is_data(line))
}

/// Whether a line's columns are divided by something other than any white space, so that its ids
/// may hold spaces.
fn has_separator(line: &str) -> bool {
    const SEPARATORS: [char; 3] = [',', ';', '|'];
    match line.split_ascii_whitespace().collect::<Vec<_>>()[..] {
        // TREC and SMART files mix tabs and spaces.
        [_, "0" | "Q0", _, _] => false,
        [_, _, third, fourth] if is_zero(third) && is_zero(fourth) => false,
        _ if line.trim().contains('\t') => true,
        [first, .., last] if last.parse::<f64>().is_ok() => first.ends_with(SEPARATORS),
        _ => line.contains(SEPARATORS),
    }
}

fn is_zero(cell: &str) -> bool {
    cell.parse() == Ok(0.0)
}

/// One object a line. The keys of the first are the header.
fn json_lines(text: &str) -> Result<Rows<'_>, Fault> {
    let object = |(line, text)| {
        serde_json::from_str::<Map<String, Value>>(text)
            .map_err(|_| Fault::malformed(line, "expected one JSON object on the line"))
    };
    let first = lines(text).next().map(object).transpose()?.unwrap_or_default();
    let header = Row { line: 1, cells: first.keys().cloned().collect() };
    let rows = lines(text).map(move |(line, text)| {
        let object = object((line, text))?;
        let cell = |key| match object.get(key) {
            Some(Value::String(text)) => text.clone(),
            Some(Value::Number(number)) => number.to_string(),
            _ => String::new(),
        };
        Ok(Row { line, cells: first.keys().map(cell).collect() })
    });
    Ok(Box::new([Ok(header)].into_iter().chain(rows)))
}

/// Where a row keeps each part of a judgment.
#[derive(Clone, Copy)]
struct Columns {
    width: usize,
    query: usize,
    document: usize,
    /// Without one, every listed document is relevant.
    grade: Option<usize>,
    has_header: bool,
    /// SMART pads numbers with zeros in some files and not in others.
    is_padded: bool,
}

impl Columns {
    /// Takes the header, if there is one, and any titles above it out of the first rows.
    fn find(sample: &mut Vec<Row>, known: &[&str]) -> Result<Self, Fault> {
        if let Some(at) = table::find_header(sample, known)
            && let Some(columns) = Self::named(&sample[at])?
        {
            sample.drain(..=at);
            return Ok(columns);
        }
        sample.retain(|row| !row.get(0).starts_with('#'));
        Ok(Self::usual(sample))
    }

    fn named(header: &Row) -> Result<Option<Self>, Fault> {
        let named = [&QUERY[..], &DOCUMENT, &GRADE].map(|names| table::column(header, names));
        // One name alone may be an id.
        if named.iter().flatten().count() < 2 {
            return Ok(None);
        }
        table::check_header(header)?;
        let width = header.width();
        let (role, names) = match named {
            [None, ..] => ("query", &QUERY[..]),
            [_, None, _] => ("document", &DOCUMENT[..]),
            [.., None] if width > 2 => ("grade", &GRADE[..]),
            [Some(query), Some(document), grade] => {
                let (has_header, is_padded) = (true, false);
                return Ok(Some(Self { width, query, document, grade, has_header, is_padded }));
            }
        };
        let message = format!("no column holds the {role}; call it one of {}", names.join(", "));
        Err(Fault::malformed(header.line, message))
    }

    /// The commonest width is the layout, so that an error names the line that is at fault.
    fn usual(rows: &[Row]) -> Self {
        let count = |&wanted: &usize| rows.iter().filter(|row| row.width() == wanted).count();
        let width = [2, 3, 4].into_iter().max_by_key(count).unwrap_or(4);
        let ends_in_zeros = |row: &&Row| is_zero(row.get(2)) && is_zero(row.get(3));
        let is_smart = width == 4
            && rows.iter().filter(ends_in_zeros).count() * 2 > rows.len()
            && rows.iter().any(|row| !matches!(row.get(1), "0" | "Q0"));
        let (document, grade) = match width {
            3 => (1, Some(2)),
            4 if !is_smart => (2, Some(3)),
            _ => (1, None),
        };
        Self { width, query: 0, document, grade, has_header: false, is_padded: is_smart }
    }

    /// Below a header, `#` may start an id.
    fn is_comment(self, row: &Row) -> bool {
        !self.has_header && row.get(0).starts_with('#')
    }

    fn entry(self, row: &Row) -> Result<Entry<'_>, String> {
        let grade = self.grade.map_or("1", |column| row.get(column));
        let (query, document) = (row.get(self.query), row.get(self.document));
        let (expected, found) = (self.width, row.width());
        if found > expected {
            return Err(format!(
                "expected {expected} columns, found {found}; \
                 if ids hold spaces, separate the columns with tabs"
            ));
        }
        let parts = [("query", query), ("document", document), ("grade", grade)];
        if let Some((role, _)) = parts.iter().find(|(_, cell)| cell.is_empty()) {
            return Err(format!("the {role} is missing; fill all {expected} columns"));
        }
        let id = |cell| if self.is_padded { source::without_padding(cell) } else { cell };
        Ok(Entry { query: id(query), document: id(document), grade })
    }
}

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

use super::{Error, Result, is_data};
use crate::source;
use crate::source::table::{self, Row, Table};

const QUERY: [&str; 5] = ["query-id", "qid", "query", "topic-id", "topic"];
const DOCUMENT: [&str; 7] =
    ["corpus-id", "doc-id", "docno", "document-id", "document", "doc", "pid"];
const GRADE: [&str; 7] = ["score", "relevance", "rel", "grade", "label", "rating", "judgment"];

/// How many lines are looked at to tell the separator.
const SAMPLE_LINES: usize = 30;

/// One judgment as written.
pub(super) struct Entry {
    pub line: u64,
    pub query: String,
    pub document: String,
    pub grade: String,
}

pub(super) fn read(path: &Path) -> Result<Vec<Entry>> {
    let text = source::read_text(path)?;
    let sample: Vec<&str> =
        text.split(['\n', '\r']).filter(|line| is_data(line)).take(SAMPLE_LINES).collect();
    let separated = sample.iter().filter(|line| has_separator(line)).count();
    let table = if sample.first().is_some_and(|line| line.trim_start().starts_with("{\"")) {
        json_lines(&text, path)?
    } else if separated * 2 > sample.len() {
        table::read(
            &path.to_string_lossy(),
            text.as_bytes(),
            &[&QUERY[..], &DOCUMENT, &GRADE].concat(),
        )?
    } else {
        spaced(&text, path)?
    };
    let (columns, rows) = columns(table, path)?;
    rows.iter()
        .map(|row| columns.entry(row).map_err(|why| Error::at(path, row.line, why)))
        .collect()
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

/// Columns divided by white space. The first row is offered as the header.
fn spaced(text: &str, path: &Path) -> Result<Table> {
    let mut rows =
        rows(text, path, |line| Ok(line.split_ascii_whitespace().map(String::from).collect()))?;
    let header = (!rows.is_empty()).then(|| rows.remove(0));
    Ok(Table { header, rows, separator: b' ' })
}

/// One object a line. The keys of the first are the header.
fn json_lines(text: &str, path: &Path) -> Result<Table> {
    let mut keys: Vec<String> = Vec::new();
    let rows = rows(text, path, |line| {
        let object: Map<String, Value> =
            serde_json::from_str(line).map_err(|_| "expected one JSON object on the line")?;
        if keys.is_empty() {
            keys.extend(object.keys().cloned());
        }
        let cell = |key| match object.get(key) {
            Some(Value::String(text)) => text.clone(),
            Some(Value::Number(number)) => number.to_string(),
            _ => String::new(),
        };
        Ok(keys.iter().map(cell).collect())
    })?;
    Ok(Table { header: Some(Row { line: 1, cells: keys }), rows, separator: b',' })
}

fn rows(
    text: &str,
    path: &Path,
    mut cells: impl FnMut(&str) -> Result<Vec<String>, String>,
) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    source::for_each_line(text.as_bytes(), path, |line, text| {
        if is_data(text) {
            rows.push(Row { line, cells: cells(text)? });
        }
        Ok(())
    })?;
    Ok(rows)
}

/// Where a row keeps each part of a judgment.
#[derive(Clone, Copy)]
struct Columns {
    width: usize,
    query: usize,
    document: usize,
    /// Without one, every listed document is relevant.
    grade: Option<usize>,
    /// SMART pads numbers with zeros in some files and not in others.
    padded: bool,
}

/// The layout of a table, and the rows that hold judgments.
fn columns(table: Table, path: &Path) -> Result<(Columns, Vec<Row>)> {
    let named = [&QUERY[..], &DOCUMENT, &GRADE].map(|names| table.column(names));
    // One name alone may be an id.
    let is_header = named.iter().flatten().count() >= 2;
    if let Some(header) = table.header.as_ref().filter(|_| is_header) {
        let width = width(header);
        let (role, names) = match named {
            [None, ..] => ("query", &QUERY[..]),
            [_, None, _] => ("document", &DOCUMENT[..]),
            [.., None] if width > 2 => ("grade", &GRADE[..]),
            [Some(query), Some(document), grade] => {
                return Ok((Columns { width, query, document, grade, padded: false }, table.rows));
            }
        };
        let message = format!("no column holds the {role}; call it one of {}", names.join(", "));
        return Err(Error::at(path, header.line, message));
    }
    let all = table.header.into_iter().chain(table.rows);
    let rows: Vec<Row> = all.filter(|row| !row.get(0).starts_with('#')).collect();
    // The commonest width is the layout, so that the error names the line that is at fault.
    let count = |wanted: &usize| rows.iter().filter(|row| width(row) == *wanted).count();
    let width = [2, 3, 4].into_iter().max_by_key(count).unwrap_or(4);
    let is_smart = |row: &Row| is_zero(row.get(2)) && is_zero(row.get(3));
    let smart = width == 4
        && rows.iter().filter(|row| is_smart(row)).count() * 2 > rows.len()
        && rows.iter().any(|row| !matches!(row.get(1), "0" | "Q0"));
    let (document, grade) = match width {
        2 => (1, None),
        3 => (1, Some(2)),
        _ if smart => (1, None),
        _ => (2, Some(3)),
    };
    Ok((Columns { width, query: 0, document, grade, padded: smart }, rows))
}

/// The number of cells, less the empty ones that spreadsheets add at the end.
fn width(row: &Row) -> usize {
    row.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}

impl Columns {
    fn entry(self, row: &Row) -> Result<Entry, String> {
        let grade = self.grade.map_or("1", |column| row.get(column));
        let (query, document) = (row.get(self.query), row.get(self.document));
        let (expected, found) = (self.width, width(row));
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
        let id = |cell: &str| match cell.parse::<u64>() {
            Ok(number) if self.padded => number.to_string(),
            _ => cell.to_owned(),
        };
        Ok(Entry { line: row.line, query: id(query), document: id(document), grade: grade.into() })
    }
}

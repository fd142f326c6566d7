//! CSV and TSV, and the step from rows to records that spreadsheets share with them.

use std::io::BufRead;

use super::{Entry, Sink};
use crate::source::Options;
use crate::source::document::{ID_NAMES, TEXT_NAMES, TITLE_NAMES};
use crate::source::error::Fault;
use crate::source::table::{self, Row, SAMPLE_ROWS};
use crate::source::values::{self, Typing};

/// No one names a column at greater length.
const NAME_CHARS: usize = 80;

/// Where rows come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Separated(u8),
    Sheet,
}

pub(super) fn read(
    text: impl BufRead,
    usual_separator: u8,
    options: &Options,
    sink: &mut dyn Sink,
) -> Result<(), Fault> {
    let known = known_names(options);
    let (separator, rows) = table::rows(text, usual_separator, &known)?;
    read_rows(rows, Origin::Separated(separator), options, sink)
}

fn known_names(options: &Options) -> Vec<&str> {
    let named = options.id_field.iter().chain(&options.title_field).chain(&options.text_fields);
    let usual = ID_NAMES.into_iter().chain(TITLE_NAMES).chain(TEXT_NAMES);
    named.map(String::as_str).chain(usual).collect()
}

/// Finds the header among the first rows, and makes a record of each row below it.
pub(super) fn read_rows(
    mut rows: impl Iterator<Item = Result<Row, Fault>>,
    origin: Origin,
    options: &Options,
    sink: &mut dyn Sink,
) -> Result<(), Fault> {
    let (mut sample, mut first_rows) = (Vec::new(), Vec::new());
    for row in rows.by_ref().take(SAMPLE_ROWS) {
        match row {
            Ok(row) => sample.push(row),
            // It may have been the header, and then no row below can be understood.
            Err(fault) if sample.is_empty() => return Err(fault),
            Err(fault) => first_rows.push(Err(fault)),
        }
    }
    let columns = Columns::find(&mut sample, options, sink)?;
    first_rows.extend(sample.into_iter().map(Ok));
    first_rows
        .sort_by_key(|row| row.as_ref().map_or_else(|fault| fault.line, |row| Some(row.line)));
    for row in first_rows.into_iter().chain(rows) {
        // Tables that were joined, or printed in pages, repeat their header.
        if !matches!(&row, Ok(row) if row.cells == columns.header) {
            sink.take(row.and_then(|row| columns.entry(row, origin)))?;
        }
    }
    Ok(())
}

struct Columns {
    /// Empty if the table has none.
    header: Vec<String>,
    names: Vec<String>,
}

impl Columns {
    /// Takes the header, and the titles above it, out of the first rows.
    fn find(sample: &mut Vec<Row>, options: &Options, sink: &mut dyn Sink) -> Result<Self, Fault> {
        if !options.columns.is_empty() || sample.is_empty() {
            table::check_header(&Row { line: 1, cells: options.columns.clone() })?;
            return Ok(Self { header: options.columns.clone(), names: options.columns.clone() });
        }
        let known = table::find_header(sample, &known_names(options));
        let Some(index) = known.or_else(|| guess_header(sample)) else {
            let names = headerless_names(sample);
            let note = format!("no header, so the columns are {names:?}; --columns names them");
            sink.note(None, note)?;
            return Ok(Self { header: Vec::new(), names });
        };
        let header = sample[index].clone();
        table::check_header(&header)?;
        if known.is_none() {
            let note =
                "taken as the header; if the table has none, name its columns with --columns";
            sink.note(Some(header.line), note.into())?;
        } else if index > 0 {
            sink.note(Some(header.line), "the header; the lines above it are passed over".into())?;
        }
        sample.drain(..=index);
        let name = |(column, name): (usize, &String)| match name.as_str() {
            "" => column_name(column),
            _ => name.clone(),
        };
        let names = header.cells.iter().enumerate().map(name).collect();
        Ok(Self { header: header.cells, names })
    }

    fn entry(&self, Row { line, mut cells }: Row, origin: Origin) -> Result<Entry, Fault> {
        let width = self.names.len();
        // In a sheet, a cell past the header is a remark in the margin; in text, cells have shifted.
        if origin != Origin::Sheet && cells.iter().skip(width).any(|cell| !cell.is_empty()) {
            let message = format!(
                "the row has {} cells, but the table has {width} columns; \
                 put quotes around a cell that holds the separator",
                cells.len()
            );
            return Err(Fault::malformed(line, message));
        }
        cells.resize(width.max(cells.len()), String::new());
        let names = self.names.iter().cloned().chain((width..).map(column_name));
        let fields = names.zip(cells.into_iter().map(values::cell)).collect();
        let typing = match origin {
            Origin::Separated(b';') => Typing::CellsWithDecimalComma,
            _ => Typing::Cells,
        };
        Ok(Entry { line: Some(line), fields, typing })
    }
}

/// Without a known name to go by: the first row that fills most columns, if it reads like names.
fn guess_header(sample: &[Row]) -> Option<usize> {
    let width = sample.iter().map(Row::filled).max().filter(|&width| width > 1)?;
    let index = sample.iter().position(|row| row.filled() * 2 > width)?;
    let row = &sample[index];
    let is_prose = row.cells.iter().any(|cell| cell.chars().count() > NAME_CHARS);
    (!is_prose && !is_code(row.get(0))).then_some(index)
}

/// Two columns that start with a code are the usual layout of passage collections.
fn headerless_names(sample: &[Row]) -> Vec<String> {
    let width = sample.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let has_ids = sample.iter().all(|row| is_code(row.get(0)));
    match (width, has_ids) {
        (1, _) => vec!["title".into()],
        (2, true) => vec!["id".into(), "text".into()],
        _ => (0..width).map(column_name).collect(),
    }
}

fn column_name(column: usize) -> String {
    format!("column{}", column + 1)
}

fn is_code(cell: &str) -> bool {
    cell.contains(|c: char| c.is_ascii_digit()) && !cell.contains(' ')
}

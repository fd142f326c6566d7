//! Excel workbooks. Each visible sheet is a table, read as if it were saved as CSV.

use std::io::{self, Cursor};

use calamine::{Cell, DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Style, Xlsx};

use super::office::{self, damaged};
use super::{Entry, Sink, tabular};
use crate::source::Options;
use crate::source::error::{Cause, Fault};
use crate::source::limits::{RECORD_BYTES, UNPACKED_BYTES};
use crate::source::table::Row;

/// Excel's last column is XFD.
const COLUMNS: usize = 16_384;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub(super) fn read(bytes: &[u8], options: &Options, sink: &mut dyn Sink) -> Result<(), Fault> {
    office::open(bytes, "xlsx")?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(|error| damaged("xlsx", error))?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    if sheets.is_empty() {
        return Err(damaged("xlsx", "it has no sheet"));
    }
    for sheet in sheets {
        let mut sink = SheetSink { sink, sheet: &sheet.name };
        if sheet.visible != SheetVisible::Visible {
            sink.note(None, "hidden, so passed over".into())?;
        } else if let Err(fault) = read_sheet(&mut workbook, &sheet.name, options, &mut sink) {
            sink.fail(fault)?;
        }
    }
    Ok(())
}

fn read_sheet(
    workbook: &mut Workbook,
    name: &str,
    options: &Options,
    sink: &mut dyn Sink,
) -> Result<(), Fault> {
    let mut reader =
        workbook.worksheet_cells_reader(name).map_err(|error| damaged("xlsx", error))?;
    let next_cell = || {
        let cell = reader.next_cell_with_style_id().transpose()?;
        let text = |(cell, style): (Cell<DataRef>, usize)| {
            (cell.get_position(), cell_text(cell.get_value(), reader.styles().get(style)))
        };
        Some(cell.map(text).map_err(|error| damaged("xlsx", error)))
    };
    let rows = SheetRows {
        cells: Some(std::iter::from_fn(next_cell)),
        row: None,
        row_bytes: 0,
        sheet_bytes: 0,
    };
    tabular::read_rows(rows, tabular::Origin::Sheet, options, sink)
}

/// Gathers cells, which come in reading order, into rows.
struct SheetRows<I> {
    /// `None` after the last cell or an error.
    cells: Option<I>,
    row: Option<Row>,
    row_bytes: usize,
    sheet_bytes: usize,
}

impl<I: Iterator<Item = Result<((u32, u32), String), Fault>>> Iterator for SheetRows<I> {
    type Item = Result<Row, Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut cells = self.cells.take()?;
        while let Some(cell) = cells.next() {
            if let Some(row) = cell.and_then(|(place, text)| self.push(place, text)).transpose() {
                self.cells = row.is_ok().then_some(cells);
                return Some(row);
            }
        }
        self.row.take().map(Ok)
    }
}

impl<I> SheetRows<I> {
    /// Returns the previous row when a cell starts a new one.
    fn push(&mut self, (row, column): (u32, u32), text: String) -> Result<Option<Row>, Fault> {
        let (line, column) = (u64::from(row) + 1, column as usize);
        if text.is_empty() {
            return Ok(None);
        }
        let done = self.row.take_if(|row| row.line != line);
        self.row_bytes = if done.is_some() { 0 } else { self.row_bytes } + text.len();
        // Cells may share one string, so their text can far exceed the unpacked file.
        // The empty cells before this one cost time too.
        let gap = column.saturating_sub(self.row.as_ref().map_or(0, |row| row.cells.len()));
        self.sheet_bytes += text.len() + 8 * gap;
        if self.sheet_bytes > UNPACKED_BYTES {
            return Err(
                Cause::TooLarge { what: "the sheet's text", limit: UNPACKED_BYTES }.at(line)
            );
        }
        if self.row_bytes > RECORD_BYTES || column >= COLUMNS {
            return Err(Cause::record_too_large().at(line));
        }
        let cells = &mut self.row.get_or_insert(Row { line, cells: Vec::new() }).cells;
        cells.resize(cells.len().max(column + 1), String::new());
        cells[column] = text;
        Ok(done)
    }
}

fn cell_text(value: &DataRef, style: Option<&Style>) -> String {
    match value {
        DataRef::SharedString(text) => text.trim().to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.trim().to_owned()
        }
        DataRef::Int(number) => number_text(*number as f64, style),
        DataRef::Float(number) => number_text(*number, style),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::DateTime(time) => time_text(time),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}

/// As Excel shows it: to 15 digits, and with the leading zeros of a format such as `000`.
fn number_text(number: f64, style: Option<&Style>) -> String {
    let format = style.and_then(|style| style.number_format.as_ref());
    let code = format.map_or("", |format| &format.format_code);
    let width = if code.bytes().all(|byte| byte == b'0') { code.len().min(255) } else { 0 };
    if number.fract() == 0.0 {
        format!("{number:0width$}")
    } else {
        format!("{number:.14e}").parse().unwrap_or(number).to_string()
    }
}

/// ISO 8601, which sorts as text.
fn time_text(time: &ExcelDateTime) -> String {
    let days = time.as_f64();
    if time.is_duration() || (0.0..1.0).contains(&days) {
        let seconds = (days.abs() * 86_400.0).round() as u64;
        let sign = if days < 0.0 { "-" } else { "" };
        return format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    // Outside the years 1900 to 9999, Excel shows no date either.
    if !(0.0..2_958_466.0).contains(&days) {
        return days.to_string();
    }
    match time.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year:04}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}")
        }
    }
}

/// Adds the sheet's name to messages.
struct SheetSink<'a> {
    sink: &'a mut dyn Sink,
    sheet: &'a str,
}

impl Sink for SheetSink<'_> {
    fn entry(&mut self, entry: Entry) -> io::Result<()> {
        self.sink.entry(entry)
    }

    fn fail(&mut self, fault: Fault) -> io::Result<()> {
        self.sink
            .fail(Fault::malformed(fault.line, format!("sheet {:?}: {}", self.sheet, fault.cause)))
    }

    fn note(&mut self, line: Option<u64>, note: String) -> io::Result<()> {
        self.sink.note(line, format!("sheet {:?}: {note}", self.sheet))
    }
}

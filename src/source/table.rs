//! Tables as people save them: commas, tabs, semicolons or bars, a title above the header,
//! empty rows.

use std::io::BufRead;

use foldhash::HashSet;

pub use super::cells::Row;
use super::cells::Rows;
use super::decode::peek;
use super::error::{Error, Fault};

/// What a spreadsheet takes for the start of a formula.
const FORMULA_SIGNS: [char; 4] = ['=', '+', '-', '@'];

/// How much of a table is looked at to find its separator and header.
pub(super) const SAMPLE_ROWS: usize = 30;
const SAMPLE_BYTES: usize = 64 << 10;

/// A whole table.
#[derive(Debug)]
pub struct Table {
    /// The row that names the columns, if the table has one.
    pub header: Option<Row>,
    /// The rows below the header, or all rows if there is none. Empty rows are left out.
    pub rows: Vec<Row>,
    /// The character between cells. With `;`, numbers may have a decimal comma.
    pub separator: u8,
}

impl Table {
    /// The column that the header calls by the first of these names that it has.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        column(self.header.as_ref()?, names)
    }
}

/// The column that a header calls by the first of these names that it has.
pub fn column(header: &Row, names: &[&str]) -> Option<usize> {
    names.iter().find_map(|name| header.cells.iter().position(|cell| same_name(cell, name)))
}

/// Reads a file's text as a table. A header is recognised by the column names in `known`.
/// `name` is for messages, and its extension settles a doubt about the separator.
pub fn read(name: &str, text: &str, known: &[&str]) -> Result<Table, Error> {
    parse(text, usual_separator(name), known).map_err(|fault| fault.in_file(name))
}

/// The separator of a file with this name, unless its content shows another.
pub fn usual_separator(name: &str) -> u8 {
    if name.to_lowercase().contains(".csv") { b',' } else { b'\t' }
}

pub(super) fn parse(text: &str, usual: u8, known: &[&str]) -> Result<Table, Fault> {
    let (separator, rows) = rows(text.as_bytes(), usual, known)?;
    let mut rows = rows.collect::<Result<Vec<_>, _>>()?;
    let header = find_header(&rows, known).and_then(|header| rows.drain(..=header).next_back());
    if let Some(header) = &header {
        check_header(header)?;
    }
    Ok(Table { header, rows, separator })
}

/// Whether two names of a field are the same but for letter case, spaces, `_` and `-`.
pub(super) fn same_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        // Every field of every record comes here, and `char::to_lowercase` is slow.
        let lower = |c: char| match c.is_ascii() {
            true => c.to_ascii_lowercase(),
            false => c.to_lowercase().next().unwrap_or(c),
        };
        name.chars().filter(|c| !matches!(c, ' ' | '_' | '-')).map(lower)
    }
    // A leading underscore marks a different field: `_id` is not `id`.
    a.starts_with('_') == b.starts_with('_') && letters(a).eq(letters(b))
}

/// Finds the separator, and streams the rows.
pub fn rows(
    text: impl BufRead,
    usual: u8,
    known: &[&str],
) -> Result<(u8, impl Iterator<Item = Result<Row, Fault>>), Fault> {
    let (sample, text) = peek(text, SAMPLE_BYTES)?;
    // Excel reads and writes a first line that names the separator.
    let (separator, first_line) = match sample[..] {
        [b's', b'e', b'p', b'=', separator, b'\r' | b'\n', ..] if separator.is_ascii() => {
            (separator, 2)
        }
        _ => {
            let fit = |&separator: &u8| fit(&sample, separator, known);
            // The last of equals wins.
            ([b'|', b';', b',', b'\t', usual].into_iter().max_by_key(fit).unwrap_or(usual), 1)
        }
    };
    let rows = Rows::new(text, separator);
    Ok((separator, rows.filter(move |row| !matches!(row, Ok(row) if row.line < first_line))))
}

/// How well a separator explains the sample: by the column names it reveals, by whether it
/// splits most rows, and by the number of rows with the table's width.
fn fit(sample: &[u8], separator: u8, known: &[&str]) -> (usize, bool, usize) {
    // Bad bytes are for the real pass to report.
    let sample = String::from_utf8_lossy(sample);
    let rows = Rows::new(sample.as_bytes(), separator).take(SAMPLE_ROWS).flatten();
    let rows: Vec<Row> = rows.collect();
    let with_width = |width| rows.iter().filter(|row| row.cells.len() == width).count();
    if let Some(header) = find_header(&rows, known) {
        let width = rows[header].cells.len();
        return (known_names(&rows[header], known), width > 1, with_width(width));
    }
    let splits = with_width(1) * 2 <= rows.len() && with_width(1) < rows.len();
    let widths = rows.iter().map(|row| row.cells.len()).filter(|&width| (width > 1) == splits);
    (0, splits, widths.map(with_width).max().unwrap_or(0))
}

fn known_names(row: &Row, known: &[&str]) -> usize {
    row.cells.iter().filter(|cell| known.iter().any(|name| same_name(cell, name))).count()
}

/// The first row that names known columns. A value can equal a column's name by chance, so
/// one name is enough only where everything above looks like a title.
pub fn find_header(rows: &[Row], known: &[&str]) -> Option<usize> {
    let rows = &rows[..rows.len().min(SAMPLE_ROWS)];
    let one_column = rows.iter().filter(|row| row.filled() == 1).count() * 2 > rows.len();
    let is_header = |index: usize, names: usize| {
        let row = &rows[index];
        let narrower = |above: &Row| above.filled() < row.filled() || above.get(0).starts_with('#');
        let below_titles = match row.filled() {
            1 => one_column && index <= 2,
            _ => rows[..index].iter().all(narrower),
        };
        let found = known_names(row, known);
        found >= names && (below_titles || found >= 2 && found == row.filled())
    };
    let first = |names| (0..rows.len()).find(|&index| is_header(index, names));
    // A line such as `Title:,Annual report` may stand above the real header.
    let wider =
        |&later: &usize| first(1).is_none_or(|one| rows[one].filled() < rows[later].filled());
    first(2).filter(wider).or(first(1))
}

/// Refuses a header that gives two columns one name.
pub fn check_header(header: &Row) -> Result<(), Fault> {
    let mut seen = HashSet::default();
    let mut names = header.cells.iter().filter(|name| !name.is_empty());
    match names.find(|name| !seen.insert(name.to_lowercase())) {
        Some(name) => Err(Fault::malformed(
            header.line,
            format!("the header repeats the column name {name:?}; rename one of the duplicates"),
        )),
        None => Ok(()),
    }
}

/// Rows of one length as CSV. Give names through [`guard`].
pub fn to_csv(rows: impl IntoIterator<Item = impl IntoIterator<Item = String>>) -> String {
    let mut csv = csv::Writer::from_writer(Vec::new());
    for row in rows {
        csv.write_record(row).expect("the rows have one length");
    }
    String::from_utf8(csv.into_inner().expect("memory takes any write")).expect("cells are text")
}

/// Keeps a spreadsheet from taking a name for a formula.
pub fn guard(name: &str) -> String {
    if name.trim_start().starts_with(FORMULA_SIGNS) { format!("'{name}") } else { name.into() }
}

/// The name that was given to [`guard`].
pub fn unguard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| rest.starts_with(FORMULA_SIGNS)).unwrap_or(cell)
}

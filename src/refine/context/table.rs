//! Properties in a spreadsheet: a cross table, or rows that each list an object's attributes.

use super::Context;
use crate::source::Fault;
use crate::source::table::{Row, check_header};

const OBJECT_COLUMNS: &[&str] =
    &["class", "object", "name", "term", "concept", "item", "ingredient", "id"];
const LIST_COLUMNS: &[&str] =
    &["property", "properties", "attribute", "attributes", "action", "actions"];
const NOTE_COLUMNS: &[&str] =
    &["note", "notes", "comment", "comments", "remark", "remarks", "description"];
const CROSSES: &[&str] = &["x", "1", "1.0", "y", "yes", "true", "✓", "✔", "×"];
const BLANKS: &[&str] = &["", ".", "-", "0", "0.0", "n", "no", "false"];
/// A header is looked for in this many rows.
const HEADER_ROWS: usize = 5;

pub(super) fn read(mut rows: Vec<Row>) -> Result<Context, Fault> {
    arrange(&mut rows);
    rows.retain(|row| row.filled() > 0 && !row.get(0).starts_with('#'));
    let header = find_header(&rows);
    let first = header.map(|at| at + 1).or_else(|| rows.iter().position(|row| row.width() > 1));
    let body = &rows[first.unwrap_or(rows.len())..];
    if body.is_empty() {
        let message = "no class has a property; write rows such as `mozzarella, slice, grate`";
        return Err(Fault::malformed(None, message));
    }
    if let Some(row) = body.iter().find(|row| row.get(0).is_empty()) {
        return Err(Fault::malformed(row.line, "the first cell must name the class"));
    }
    match header.map(|at| &rows[at]) {
        Some(header) if !is_among(header.get(1), LIST_COLUMNS) => cross_table(header, body),
        _ => lists(body),
    }
}

fn is_among(cell: &str, spellings: &[&str]) -> bool {
    spellings.iter().any(|spelling| cell.eq_ignore_ascii_case(spelling))
}

fn is_mark(cell: &str) -> bool {
    is_among(cell, CROSSES) || is_among(cell, BLANKS)
}

/// The cells that follow the object's name.
fn values(row: &Row) -> impl Iterator<Item = &str> {
    row.cells.iter().skip(1).map(String::as_str)
}

/// Drops empty columns and columns of notes, and puts the column of objects first.
fn arrange(rows: &mut [Row]) {
    let names_objects = |row: &&Row| {
        row.get(0).is_empty() || row.cells.iter().any(|cell| is_among(cell, OBJECT_COLUMNS))
    };
    let header = rows.iter().take(HEADER_ROWS).find(|row| row.filled() > 1).filter(names_objects);
    let names = header.map_or(&[][..], |row| &row.cells);
    let mut is_kept = vec![false; rows.iter().map(Row::width).max().unwrap_or(0)];
    for row in &*rows {
        is_kept.iter_mut().zip(&row.cells).for_each(|(kept, cell)| *kept |= !cell.is_empty());
    }
    is_kept.iter_mut().zip(names).for_each(|(kept, name)| *kept &= !is_among(name, NOTE_COLUMNS));
    let column = |wanted: &&str| names.iter().position(|name| name.eq_ignore_ascii_case(wanted));
    let objects = OBJECT_COLUMNS.iter().find_map(column);
    let others = (0..is_kept.len()).filter(|&column| is_kept[column] && Some(column) != objects);
    let others: Vec<_> = others.collect();
    for row in rows {
        let within = others.iter().take_while(|&&column| column < row.cells.len());
        row.cells = objects.iter().chain(within).map(|&at| row.get(at).to_owned()).collect();
    }
}

/// Titles may stand above the header, and its first cell may be anything if crosses follow.
fn find_header(rows: &[Row]) -> Option<usize> {
    let is_header = |row: &Row| {
        row.width() > 1 && (row.get(0).is_empty() || is_among(row.get(0), OBJECT_COLUMNS))
    };
    rows.iter().take(HEADER_ROWS).position(is_header).or_else(|| {
        let above_marks = rows.iter().rposition(|row| !values(row).all(is_mark))?;
        let mut marks = rows[above_marks + 1..].iter().flat_map(values);
        (above_marks < HEADER_ROWS && marks.any(|mark| is_among(mark, CROSSES)))
            .then_some(above_marks)
    })
}

/// A column with other values than crosses is scaled nominally, as in `colour=red`.
fn cross_table(header: &Row, body: &[Row]) -> Result<Context, Fault> {
    check_header(header)?;
    let columns = 0..header.cells.len();
    let is_binary: Vec<_> =
        columns.clone().map(|column| body.iter().all(|row| is_mark(row.get(column)))).collect();
    let mut objects = Vec::new();
    for row in body {
        let mut attributes = Vec::new();
        for (column, cell) in (1..).zip(values(row)).filter(|(_, cell)| !cell.is_empty()) {
            match header.get(column) {
                "" => {
                    let message = format!("column {} has no name in the header", column + 1);
                    return Err(Fault::malformed(row.line, message));
                }
                name if !is_binary[column] => attributes.push(format!("{name}={cell}")),
                name if is_among(cell, CROSSES) => attributes.push(name.to_owned()),
                _ => {}
            }
        }
        objects.push((row.get(0).to_owned(), attributes));
    }
    let binary = columns.skip(1).filter(|&at| is_binary[at] && !header.get(at).is_empty());
    Ok(Context::of(binary.map(|at| header.get(at).to_owned()), objects))
}

fn lists(body: &[Row]) -> Result<Context, Fault> {
    let object = |row: &Row| {
        let names = values(row).flat_map(|cell| cell.split(['|', ';', ','])).map(str::trim);
        let names: Vec<_> = names.filter(|name| !name.is_empty()).map(String::from).collect();
        if names.iter().any(|name| is_among(name, &["x", "1", "true", "yes"])) {
            let message = "a cross needs a header that starts with `class` and names its column";
            return Err(Fault::malformed(row.line, message));
        }
        Ok((row.get(0).to_owned(), names))
    };
    Ok(Context::of([], body.iter().map(object).collect::<Result<Vec<_>, _>>()?))
}

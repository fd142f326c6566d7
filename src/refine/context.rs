//! A formal context: which objects have which attributes, from a table or a Burmeister file.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::ontology::{ConceptId, Ontology};
use crate::source::table::{self, Row};
use crate::source::{self, Cause, Error};

const OBJECT_COLUMNS: &[&str] =
    &["class", "object", "name", "term", "concept", "item", "ingredient", "id"];
const LIST_COLUMNS: &[&str] =
    &["property", "properties", "attribute", "attributes", "action", "actions"];
/// A header is looked for in this many rows.
const HEADER_ROWS: usize = 5;
const NOTE_COLUMNS: &[&str] =
    &["note", "notes", "comment", "comments", "remark", "remarks", "description"];
const CROSSES: &[&str] = &["x", "1", "1.0", "y", "yes", "true", "✓", "✔", "×"];
const BLANKS: &[&str] = &["", ".", "-", "0", "0.0", "n", "no", "false"];

/// A mistake, and its line if it has one.
type Fault = (Option<u64>, String);

/// Objects against attributes.
#[derive(Clone, Debug, Default)]
pub struct Context {
    /// The names of the objects.
    pub objects: Vec<String>,
    /// The names of the attributes.
    pub attributes: Vec<String>,
    /// For each object, the places of its attributes, ascending.
    pub rows: Vec<Vec<usize>>,
}

impl Context {
    /// Reads a Burmeister `.cxt` file, a cross table with a column for each attribute, or a table
    /// whose rows each list an object and some of its attributes. `name` is for messages.
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        let text = source::decode_text(name, bytes)?;
        let is_burmeister = name.to_lowercase().contains(".cxt")
            || text.lines().next().is_some_and(|line| line.trim() == "B");
        let context = if is_burmeister {
            burmeister(&text)
        } else {
            from_table(&arranged(table::read(name, text.as_bytes(), &[])?.rows))
        };
        context.map_err(|(line, message)| Error {
            path: name.into(),
            line,
            cause: Cause::Malformed(message),
        })
    }

    /// The context of these objects and their attributes. An object may come more than once.
    pub fn of(
        attributes: impl IntoIterator<Item = String>,
        rows: impl IntoIterator<Item = (String, Vec<String>)>,
    ) -> Self {
        let (mut context, mut objects, mut columns) =
            (Self::default(), HashMap::default(), HashMap::default());
        let place = |names: &mut Vec<String>, places: &mut HashMap<String, usize>, name: String| {
            *places.entry(name.to_lowercase()).or_insert_with(|| {
                names.push(name);
                names.len() - 1
            })
        };
        attributes
            .into_iter()
            .for_each(|name| _ = place(&mut context.attributes, &mut columns, name));
        for (object, attributes) in rows {
            let object = place(&mut context.objects, &mut objects, object);
            context.rows.resize_with(context.objects.len(), Vec::new);
            context.rows[object].extend(
                attributes
                    .into_iter()
                    .map(|name| place(&mut context.attributes, &mut columns, name)),
            );
        }
        for row in &mut context.rows {
            row.sort_unstable();
            row.dedup();
        }
        context
    }

    /// The attributes that a concept has or inherits, unless no object names it or a class above it.
    pub(crate) fn inherited(
        &self,
        ontology: &Ontology,
        concepts: &[ConceptId],
    ) -> Option<BTreeSet<usize>> {
        let above: BTreeSet<_> =
            ontology.ancestors(concepts).into_iter().map(|(class, _)| class).collect();
        let applies = |(object, _): &(&String, _)| {
            ontology.find(object).iter().any(|class| above.contains(class))
        };
        let mut rows = self.objects.iter().zip(&self.rows).filter(applies).peekable();
        rows.peek()?;
        Some(rows.flat_map(|(_, row)| row).copied().collect())
    }

    /// The cross table that [`read`](Self::read) reads back.
    pub fn to_csv(&self) -> String {
        let header = ["class"]
            .into_iter()
            .chain(self.attributes.iter().map(String::as_str))
            .map(super::write::cell)
            .collect();
        let row = |(object, row): (&String, &Vec<usize>)| {
            let marks = (0..self.attributes.len())
                .map(|place| if row.contains(&place) { "x" } else { "" }.to_owned());
            [super::write::cell(object)].into_iter().chain(marks).collect()
        };
        super::write::csv([header].into_iter().chain(self.objects.iter().zip(&self.rows).map(row)))
    }
}

/// `B`, a line that may hold a name, the two counts, the objects, the attributes, and rows of `X` and `.`.
fn burmeister(text: &str) -> Result<Context, Fault> {
    let mut lines: Vec<_> =
        (1u64..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty()).collect();
    if lines.first().is_none_or(|(_, first)| !first.eq_ignore_ascii_case("B")) {
        return Err((Some(1), "a Burmeister file starts with the line `B`".into()));
    }
    let counts = |at: usize| {
        Some((
            lines.get(at)?.1.parse::<u32>().ok()? as usize,
            lines.get(at + 1)?.1.parse::<u32>().ok()? as usize,
        ))
    };
    // Without attributes, the rows are empty lines.
    let length = |(objects, attributes): (usize, usize)| {
        objects + attributes + if attributes == 0 { 0 } else { objects }
    };
    let starts = [1, 2].into_iter().filter_map(|at| Some((at, counts(at)?)));
    let (at, (objects, attributes)) = starts
        .min_by_key(|&(at, counts)| at + 2 + length(counts) != lines.len())
        .ok_or((Some(3), "expected the number of objects, then that of attributes".to_owned()))?;
    let lines = lines.split_off(at + 2);
    if lines.len() != length((objects, attributes)) {
        let message = format!(
            "{objects} objects and {attributes} attributes need {} lines of names and crosses, but there are {}",
            length((objects, attributes)),
            lines.len()
        );
        return Err((lines.last().map(|&(line, _)| line), message));
    }
    let row = |&(line, marks): &(u64, &str)| {
        if marks.len() != attributes || marks.contains(|mark| !matches!(mark, 'X' | 'x' | '.')) {
            return Err((Some(line), format!("expected {attributes} marks, each `X` or `.`")));
        }
        Ok(marks.match_indices(['X', 'x']).map(|(place, _)| place).collect())
    };
    let names = |lines: &[(u64, &str)]| lines.iter().map(|&(_, name)| name.to_owned()).collect();
    let mut rows = lines[objects + attributes..].iter().map(row).collect::<Result<Vec<_>, _>>()?;
    rows.resize_with(objects, Vec::new);
    Ok(Context {
        objects: names(&lines[..objects]),
        attributes: names(&lines[objects..][..attributes]),
        rows,
    })
}

fn is_among(cell: &str, spellings: &[&str]) -> bool {
    spellings.iter().any(|spelling| cell.eq_ignore_ascii_case(spelling))
}

/// The rows without empty columns and columns of notes, and with the column of objects first.
fn arranged(mut rows: Vec<Row>) -> Vec<Row> {
    let is_name = |cell: &String| is_among(cell, OBJECT_COLUMNS);
    let header = rows
        .iter()
        .take(HEADER_ROWS)
        .find(|row| row.cells.iter().filter(|cell| !cell.is_empty()).count() > 1);
    let names = header
        .filter(|row| row.get(0).is_empty() || row.cells.iter().any(is_name))
        .map_or_else(Vec::new, |row| row.cells.clone());
    let mut is_kept = Vec::new();
    for row in &rows {
        is_kept.resize(is_kept.len().max(row.cells.len()), false);
        is_kept.iter_mut().zip(&row.cells).for_each(|(is_kept, cell)| *is_kept |= !cell.is_empty());
    }
    is_kept
        .iter_mut()
        .zip(&names)
        .for_each(|(is_kept, name)| *is_kept &= !is_among(name, NOTE_COLUMNS));
    let objects = OBJECT_COLUMNS
        .iter()
        .find_map(|wanted| names.iter().position(|name| name.eq_ignore_ascii_case(wanted)));
    let others = (0..is_kept.len()).filter(|&column| is_kept[column] && Some(column) != objects);
    let columns: Vec<_> = objects.into_iter().chain(others).collect();
    for row in &mut rows {
        let within = columns
            .iter()
            .enumerate()
            .take_while(|&(place, &column)| place == 0 || column < row.cells.len());
        row.cells = within.map(|(_, &column)| row.get(column).to_owned()).collect();
    }
    rows.retain(|row| row.cells.iter().any(|cell| !cell.is_empty()));
    rows
}

fn from_table(rows: &[Row]) -> Result<Context, Fault> {
    let rows: Vec<&Row> = rows.iter().filter(|row| !row.get(0).starts_with('#')).collect();
    let is_wide = |row: &&Row| row.cells.iter().skip(1).any(|cell| !cell.is_empty());
    let is_header = |row: &&Row| {
        is_wide(row) && (row.get(0).is_empty() || is_among(row.get(0), OBJECT_COLUMNS))
    };
    let has_cross = |row: &&Row| row.cells.iter().skip(1).any(|cell| is_among(cell, CROSSES));
    let is_only_marks = |row: &&Row| {
        row.cells.iter().skip(1).all(|cell| is_among(cell, CROSSES) || is_among(cell, BLANKS))
    };
    // Titles may stand above the header, and its first cell may be anything if crosses follow.
    let above_marks = rows
        .iter()
        .rposition(|row| !is_only_marks(row))
        .filter(|&at| rows[at + 1..].iter().any(has_cross));
    let header = rows
        .iter()
        .take(HEADER_ROWS)
        .position(is_header)
        .or(above_marks.filter(|&at| at < HEADER_ROWS));
    let body = &rows
        [header.map_or_else(|| rows.iter().position(is_wide).unwrap_or(rows.len()), |at| at + 1)..];
    if body.is_empty() {
        return Err((
            None,
            "no class has a property; write rows such as `mozzarella, slice, grate`".into(),
        ));
    }
    if let Some(row) = body.iter().find(|row| row.get(0).is_empty()) {
        return Err((Some(row.line), "the first cell must name the class".into()));
    }
    match header.map(|at| rows[at]).filter(|header| !is_among(header.get(1), LIST_COLUMNS)) {
        Some(header) => cross_table(header, body),
        None => lists(body),
    }
}

/// A column with other values than crosses is scaled nominally, as in `colour=red`.
fn cross_table(header: &Row, body: &[&Row]) -> Result<Context, Fault> {
    let mut seen = BTreeSet::new();
    if let Some(name) =
        header.cells.iter().find(|name| !name.is_empty() && !seen.insert(name.to_lowercase()))
    {
        return Err((
            Some(header.line),
            format!("the header repeats the column name {name:?}; rename one of the duplicates"),
        ));
    }
    let is_mark = |cell: &str| is_among(cell, CROSSES) || is_among(cell, BLANKS);
    let is_binary: Vec<_> = (0..header.cells.len())
        .map(|column| body.iter().all(|row| is_mark(row.get(column))))
        .collect();
    let object = |row: &&Row| {
        let cells = row.cells.iter().enumerate().skip(1).filter(|(_, cell)| !cell.is_empty());
        let attribute = |(column, cell): (usize, &String)| match header.get(column) {
            "" => Some(Err((
                Some(row.line),
                format!("column {} has no name in the header", column + 1),
            ))),
            name if is_binary[column] => is_among(cell, CROSSES).then(|| Ok(name.to_owned())),
            name => Some(Ok(format!("{name}={cell}"))),
        };
        Ok((row.get(0).to_owned(), cells.filter_map(attribute).collect::<Result<_, _>>()?))
    };
    let columns = header
        .cells
        .iter()
        .zip(&is_binary)
        .skip(1)
        .filter(|&(name, &is_binary)| is_binary && !name.is_empty());
    Ok(Context::of(
        columns.map(|(name, _)| name.clone()),
        body.iter().map(object).collect::<Result<Vec<_>, _>>()?,
    ))
}

fn lists(body: &[&Row]) -> Result<Context, Fault> {
    let object = |row: &&Row| {
        let names =
            row.cells[1..].iter().flat_map(|cell| cell.split(['|', ';', ','])).map(str::trim);
        let names: Vec<_> = names.filter(|name| !name.is_empty()).map(String::from).collect();
        if names.iter().any(|name| is_among(name, &["x", "1", "true", "yes"])) {
            return Err((
                Some(row.line),
                "a cross needs a header that starts with `class` and names its column".into(),
            ));
        }
        Ok((row.get(0).to_owned(), names))
    };
    Ok(Context::of([], body.iter().map(object).collect::<Result<Vec<_>, _>>()?))
}

//! Documents' fields, arranged so that a condition is graded over the whole index at once.
//!
//! Each segment has a column for each field. A column numbers the field's distinct values, and keeps
//! for each its documents and what it means: concepts, words, or a place on the number line. A
//! condition therefore grades each distinct value once, and then hands the grade to its documents.

mod groups;
mod meaning;
mod reader;
mod writer;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use groups::Groups;
pub use meaning::{Key, Phrase, phrases};
pub use reader::{AmbiguousDate, Column, Probe, ProbedPhrase};
pub use writer::ColumnWriter;

/// The name of the column that holds titles.
pub const TITLE: &str = "title";

/// One column of one segment, as stored. The byte strings are arrays of little-endian records.
///
/// The file has two blobs for each field, in order of [`field_key`]: its name as first written, and
/// this. They are apart because a blob is checksummed whole when it is read.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Stored<'a> {
    has_dates: bool,
    /// By value.
    #[serde(borrow)]
    documents: Groups<'a>,
    /// Each distinct [`Key`], ascending.
    keys: &'a [u8],
    /// By place in `keys`, the values that have it.
    holders: Groups<'a>,
    /// A value and its number.
    points: &'a [u8],
    /// A value and the corners of its trapezoid.
    spans: &'a [u8],
    /// A value such as `03/04/2024`, read day first and month first. An impossible reading is NaN.
    slashed: &'a [u8],
    /// An uncertain value, one of its candidate values, and that candidate's plausibility.
    candidates: &'a [u8],
    /// The first values that are plain text, each as its number, a space and a line, for suggestions.
    samples: &'a str,
}

/// Appends a record of a value's number and some quantities.
fn push_record<const N: usize>(records: &mut Vec<u8>, value: u32, numbers: [f64; N]) {
    records.extend(value.to_le_bytes());
    numbers.iter().for_each(|number| records.extend(number.to_le_bytes()));
}

/// Reads what [`push_record`] wrote.
fn records<const N: usize>(records: &[u8]) -> impl Iterator<Item = (usize, [f64; N])> + Clone {
    records.chunks_exact(4 + 8 * N).map(|record| {
        let (value, numbers) = (record.as_chunks().0[0], record[4..].as_chunks().0);
        (
            u32::from_le_bytes(value) as usize,
            std::array::from_fn(|at| f64::from_le_bytes(numbers[at])),
        )
    })
}

/// What all spellings of one field's name share: `Unit Price`, `unit_price`, `unit-price`.
pub fn field_key(name: &str) -> String {
    name.trim().to_lowercase().replace([' ', '-'], "_")
}

/// Calls `visit` with each item of a document's fields, under the name that conditions use for it:
/// lists are opened, and the members of an object are `outer.inner`. An object is itself an item
/// too, for it may be an interval or an uncertain value.
fn each_item<'a>(fields: &'a Map<String, Value>, visit: &mut impl FnMut(&str, &'a Value)) {
    fn walk<'a>(name: &str, value: &'a Value, visit: &mut impl FnMut(&str, &'a Value)) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| walk(name, item, visit)),
            Value::Object(members) => {
                visit(name, value);
                members
                    .iter()
                    .for_each(|(inner, value)| walk(&format!("{name}.{inner}"), value, visit));
            }
            _ => visit(name, value),
        }
    }
    fields.iter().for_each(|(name, value)| walk(name, value, visit));
}

/// The items that a document has in one field.
pub fn items<'a>(fields: &'a Map<String, Value>, field: &str) -> Vec<&'a Value> {
    let (key, mut items) = (field_key(field), Vec::new());
    each_item(fields, &mut |name, item| items.extend((field_key(name) == key).then_some(item)));
    items
}

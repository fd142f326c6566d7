//! A formal context: which objects have which attributes, from a table or a Burmeister file.

mod burmeister;
mod table;

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::ontology::{ConceptId, Ontology};
use crate::source::table::{guard, to_csv};
use crate::source::{self, NamedFile};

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
    /// whose rows each list an object and some of its attributes.
    pub fn read(file: &NamedFile) -> Result<Self, source::Error> {
        let (name, text) = (&file.name, file.text()?);
        let is_burmeister = name.to_lowercase().contains(".cxt")
            || text.lines().next().is_some_and(|line| line.trim() == "B");
        let context = if is_burmeister {
            burmeister::read(&text)
        } else {
            table::read(source::table::read(name, &text, &[])?.rows)
        };
        context.map_err(|fault| fault.in_file(name))
    }

    /// The context of these objects and their attributes. An object may come more than once.
    pub(super) fn of(
        attributes: impl IntoIterator<Item = String>,
        objects: impl IntoIterator<Item = (String, Vec<String>)>,
    ) -> Self {
        let (mut columns, mut names, mut rows) = (Names::default(), Names::default(), Vec::new());
        attributes.into_iter().for_each(|name| _ = columns.place(name));
        for (object, attributes) in objects {
            let object = names.place(object);
            rows.resize_with(names.list.len(), Vec::new);
            rows[object].extend(attributes.into_iter().map(|name| columns.place(name)));
        }
        for row in &mut rows {
            row.sort_unstable();
            row.dedup();
        }
        Self { objects: names.list, attributes: columns.list, rows }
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
        let names = self.attributes.iter().map(|name| cell(name));
        let mut table = vec![Vec::from_iter(["class".into()].into_iter().chain(names))];
        for (object, row) in self.objects.iter().zip(&self.rows) {
            let mut cells = vec![String::new(); 1 + self.attributes.len()];
            cells[0] = cell(object);
            row.iter().for_each(|attribute| cells[1 + attribute] = "x".into());
            table.push(cells);
        }
        to_csv(table)
    }
}

/// Numbers names in order of first mention, whatever their letter case.
#[derive(Default)]
struct Names {
    list: Vec<String>,
    places: HashMap<String, usize>,
}

impl Names {
    fn place(&mut self, name: String) -> usize {
        *self.places.entry(name.to_lowercase()).or_insert_with(|| {
            self.list.push(name);
            self.list.len() - 1
        })
    }
}

/// A name that neither a spreadsheet takes for a formula nor Porul for a comment. Names are matched
/// by their words, so the apostrophe changes nothing.
pub(super) fn cell(name: &str) -> String {
    if name.starts_with('#') { format!("'{name}") } else { guard(name) }
}

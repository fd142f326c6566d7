//! The necessity and possibility that a hit reports: qualitative pattern matching on short texts.

use std::cell::{LazyCell, OnceCell};

use foldhash::HashSet;

use crate::index::Record;
use crate::ontology::{Degrees, Ontology, Row};
use crate::query::{Query, Unit};

pub struct Grader<'a> {
    query: &'a Query,
    ontology: &'a Ontology,
    /// For each unit. The row of a general word is large, and not needed while hits hold the word.
    rows: Vec<OnceCell<Row>>,
}

impl<'a> Grader<'a> {
    pub fn new(query: &'a Query, ontology: &'a Ontology) -> Self {
        Self { query, ontology, rows: vec![OnceCell::new(); query.units.len()] }
    }

    /// All of a text's concepts hold at once, so each term takes the best of them, and the query the
    /// worst of its terms. The document is known to have the words of the `written` terms.
    pub fn grade(&self, record: &Record, written: &HashSet<usize>) -> Degrees {
        let (mut worst, words) =
            (Degrees::CERTAIN, LazyCell::new(|| HashSet::from_iter(record.words())));
        for (number, term) in self.query.terms.iter().enumerate() {
            let units = self.query.units.iter().zip(&self.rows);
            let units = units.filter(|(unit, _)| unit.terms.contains(&number));
            // Only part of a long text is read for its matches.
            let is_written = written.contains(&number) || words.contains(&term.key);
            if is_written && !units.clone().any(|(unit, _)| unit.is_fixed()) {
                continue;
            }
            let rows = units.map(|(unit, row)| row.get_or_init(|| self.row(unit)));
            let degrees =
                rows.flat_map(|row| record.concepts().map(|(concept, _)| row.get(concept)));
            worst = worst.and(degrees.fold(Degrees::NONE, Degrees::or));
            if worst == Degrees::NONE {
                break;
            }
        }
        worst
    }

    fn row(&self, unit: &Unit) -> Row {
        let senses: Vec<_> = unit.likely_senses().iter().map(|&(sense, _)| sense).collect();
        self.ontology.row_of_any(&senses)
    }
}

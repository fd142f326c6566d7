//! The necessity and possibility that a hit reports: qualitative pattern matching on short texts.

use std::cell::OnceCell;

use crate::annotate::UnitKind;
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
    /// worst of its terms. `is_written` tells whether the document has a term's own word.
    pub fn grade(&self, record: &Record, is_written: impl Fn(usize) -> bool) -> Degrees {
        let term = |term: usize| {
            let units =
                self.query.units.iter().enumerate().filter(|(_, unit)| unit.terms.contains(&term));
            // The words of one of the user's phrases, or a word in another sense, are not the concept.
            let is_concept = |unit: &Unit| unit.kind == UnitKind::Label || unit.chosen;
            if is_written(term) && !units.clone().any(|(_, unit)| is_concept(unit)) {
                return Degrees::CERTAIN;
            }
            let rows = units.map(|(number, unit)| self.rows[number].get_or_init(|| self.row(unit)));
            rows.flat_map(|row| record.concepts().map(|(concept, _)| row.get(concept)))
                .fold(Degrees::NONE, Degrees::or)
        };
        (0..self.query.terms.len()).map(term).fold(Degrees::CERTAIN, Degrees::and)
    }

    fn row(&self, unit: &Unit) -> Row {
        let senses: Vec<_> = unit.likely_senses().iter().map(|&(sense, _)| sense).collect();
        self.ontology.row_of_any(&senses)
    }
}

//! Ontology-weighted ranking (Castells, Fernández and Vallet): query and document as vectors over the
//! concepts of the user's own ontology.

use foldhash::HashMap;

use crate::index::{self, Index, Record, Term};
use crate::ontology::ConceptId;
use crate::query::{Kind, Query, Target};

pub struct Entities<'a> {
    index: &'a Index,
    /// The concepts that the query names and those below them, each with its necessity.
    wanted: HashMap<ConceptId, f32>,
    idfs: HashMap<ConceptId, f32>,
}

impl<'a> Entities<'a> {
    pub fn new(index: &'a Index, query: &Query) -> Self {
        let stand_ins = query.terms.iter().flat_map(|term| &term.stand_ins);
        let covered =
            stand_ins.filter(|stand_in| matches!(stand_in.kind, Kind::Synonym | Kind::Narrower));
        let wanted =
            covered.flat_map(|stand_in| &stand_in.members).filter_map(|(target, weight)| {
                match target {
                    Target::Concept(concept) if concept.synset().is_none() => {
                        Some((*concept, *weight))
                    }
                    _ => None,
                }
            });
        Self { index, wanted: wanted.collect(), idfs: HashMap::default() }
    }

    pub fn cosine(&mut self, record: &Record) -> index::Result<f32> {
        if self.wanted.is_empty() {
            return Ok(0.0);
        }
        let (mut product, mut square) = (0.0, 0.0);
        // The published weight also divides by the highest frequency, which a cosine does not notice.
        for (concept, frequency) in
            record.concepts().filter(|(concept, _)| concept.synset().is_none())
        {
            if !self.idfs.contains_key(&concept) {
                let holding = self.index.doc_freq(Term::Concept(concept))?.max(1);
                self.idfs.insert(concept, (self.index.len() as f32 / holding as f32).ln());
            }
            let weight = frequency * self.idfs[&concept];
            product += weight * self.wanted.get(&concept).unwrap_or(&0.0);
            square += weight * weight;
        }
        Ok(product / (square * self.wanted.len() as f32).sqrt().max(f32::MIN_POSITIVE))
    }
}

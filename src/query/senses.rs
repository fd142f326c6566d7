//! Settles the senses of a query's words, for which the query itself gives little context.

use super::{Query, Stage, Stages, Unit};
use crate::annotate::UnitKind;
use crate::index::{self, Index, Term};
use crate::lexicon::Lexicon;
use crate::ontology::ConceptId;

/// Senses less probable than this are not worth a look at the collection.
const NEGLIGIBLE: f32 = 0.02;

pub fn settle(query: &mut Query, stages: Stages, index: &Index) -> index::Result<()> {
    for unit in
        query.units.iter_mut().filter(|unit| unit.senses.len() > 1 && unit.kind != UnitKind::Label)
    {
        if !stages.has(Stage::Senses) {
            unit.senses = vec![(first_sense(&unit.text, &unit.senses), 1.0)];
            continue;
        }
        // A sense cannot be this word's in more documents than hold the word, so a collection
        // without the word leaves the probabilities as they are.
        let holding = query.terms[unit.terms[0]].holders.len();
        for (concept, probability) in &mut unit.senses {
            let mut used = 0;
            if *probability >= NEGLIGIBLE {
                let holders = index.holders(Term::Concept(*concept))?;
                used = holders.len().min(holding);
                query.counted_senses.insert(*concept, holders);
            }
            *probability *= (used as f32 + 2.0).sqrt();
        }
        let total: f32 = unit.senses.iter().map(|(_, probability)| probability).sum();
        unit.senses.iter_mut().for_each(|(_, probability)| *probability /= total);
        unit.senses.sort_by(|a, b| b.1.total_cmp(&a.1));
    }
    query
        .units
        .iter_mut()
        .filter(|unit| unit.kind != UnitKind::Label)
        .for_each(add_unlikely_senses);
    Ok(())
}

/// Adds the word's other senses at probability 0: a document that uses one of them means something
/// else.
fn add_unlikely_senses(unit: &mut Unit) {
    for &synset in Lexicon::embedded().lookup(&unit.text).iter().flat_map(|entry| entry.synsets()) {
        if unit.senses.iter().all(|&(sense, _)| sense != synset.into()) {
            unit.senses.push((synset.into(), 0.0));
        }
    }
}

/// The candidate that WordNet lists first for the word.
fn first_sense(word: &str, senses: &[(ConceptId, f32)]) -> ConceptId {
    let entries = Lexicon::embedded().lookup(word);
    let mut listed = entries.iter().flat_map(|entry| entry.synsets()).map(|&synset| synset.into());
    listed.find(|concept| senses.iter().any(|(sense, _)| sense == concept)).unwrap_or(senses[0].0)
}

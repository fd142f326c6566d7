//! Trains the annotator's tables from WordNet and SemCor. No part of the `porul` binary.
//!
//! Training reads text through the annotator's own code and feature extractors. It is seeded and
//! single-threaded, so the same sources give the same bytes.

mod phrases;
mod semcor;
mod tagger;

use super::analyzer::{Analyzer, Grammar};
use crate::lexicon::Lexicon;
use crate::lexicon::compile::{Error, Workspace};
use crate::lexicon::table::{self, Writer};
use crate::ontology::Ontology;

/// Builds the `grammar` table: the phrase trie and the tagger.
pub fn grammar(workspace: &Workspace) -> Result<Vec<u8>, Error> {
    let lexicon = workspace.lexicon()?;
    let documents = semcor::read(&workspace.corpora, lexicon)?;
    let write = |vetoes: &_, dictionary: &_, weights: &[_]| {
        let mut table = Writer::default();
        phrases::write(&mut table, lexicon, vetoes);
        tagger::write(&mut table, dictionary, weights);
        table.0
    };
    let (mut vetoes, mut dictionary) = Default::default();
    let mut draft = analyzer(lexicon, table::leak(&write(&vetoes, &dictionary, &[])));
    vetoes = phrases::vetoes(&documents, &mut draft);
    dictionary = tagger::dictionary(&documents, &mut draft);
    let mut draft = analyzer(lexicon, table::leak(&write(&vetoes, &dictionary, &[])));
    Ok(write(
        &vetoes,
        &dictionary,
        &tagger::weights(&documents, &mut draft),
    ))
}

/// An analyzer of English with this `grammar` table.
fn analyzer(lexicon: &'static Lexicon, grammar: &'static [u8]) -> Analyzer {
    let grammar = Box::leak(Box::new(Grammar::open(lexicon, grammar)));
    Analyzer::new(grammar, &Ontology::wordnet(), None)
}

/// Rounds a weight to a stored byte.
fn quantize(weight: f32) -> i8 {
    weight.round().clamp(-127.0, 127.0) as i8
}

/// Shuffles alike on 32-bit and 64-bit machines.
fn shuffle<T>(items: &mut [T], rng: &mut fastrand::Rng) {
    for at in 1..items.len() {
        items.swap(at, rng.u32(..=at as u32) as usize);
    }
}

//! Trains the annotator's tables from WordNet and SemCor. No part of the `porul` binary.
//!
//! Training reads text through the annotator's own code and feature extractors. It is seeded and
//! single-threaded, so the same sources give the same bytes.

mod collocations;
mod glosses;
mod matrix;
mod phrases;
mod priors;
mod semcor;
mod senses;
mod signatures;
mod tagger;
mod vectors;
mod weights;

use super::analysis::analyzer::{Analyzer, Grammar};
use super::learned::model::{Glosses, VECTOR_LENGTH};
use super::math::{self, argmax};
use super::passage::{Passage, Target};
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
    Ok(write(&vetoes, &dictionary, &tagger::weights(&documents, &mut draft)))
}

/// Builds the `glosses` table: a vector for each synset, and a number and weight for each lemma.
pub fn glosses(workspace: &Workspace) -> Result<Vec<u8>, Error> {
    let lexicon = workspace.lexicon()?;
    let corpus = glosses::Corpus::read(&mut analyzer(lexicon, workspace.load("grammar")?));
    let stored = |vector: &vectors::Dense| vector.map(|value| quantize(value * VECTOR_LENGTH));
    let mut table = Writer::default();
    table.array(&Vec::from_iter(vectors::train(lexicon, &corpus).iter().map(stored)));
    table.array(&signatures::word_numbers(&corpus));
    table.array(&Vec::from_iter(corpus.idf.iter().map(|idf| (idf * 255.0).round() as u8)));
    Ok(table.0)
}

/// Builds the `senses` table: priors, signatures, collocations and the weights that combine them.
pub fn senses(workspace: &Workspace) -> Result<Vec<u8>, Error> {
    let lexicon = workspace.lexicon()?;
    let mut analyzer = analyzer(lexicon, workspace.load("grammar")?);
    let corpus = glosses::Corpus::read(&mut analyzer);
    let semcor = semcor::read(&workspace.corpora, lexicon)?;
    let documents: Vec<_> =
        semcor.iter().flat_map(|document| document.labelled(&mut analyzer)).collect();
    let trainer = senses::Trainer {
        lexicon,
        lexemes: &analyzer.forms.lexemes,
        corpus: &corpus,
        glosses: Glosses::open(workspace.load("glosses")?),
        documents: &documents,
    };
    let (model, mut table) = (trainer.train(), Writer::default());
    table.array(model.priors);
    table.array(model.signature_words);
    table.array(model.signature_weights);
    table.array(model.collocations);
    table.array(model.cue_patterns);
    table.array(model.synset_patterns);
    table.array(&[model.weights]);
    Ok(table.0)
}

/// A passage in which some targets have known senses.
struct Labelled {
    passage: Passage,
    /// A target's index, and its right senses as bits.
    answers: Vec<(usize, u64)>,
}

impl Labelled {
    /// The targets that have both a choice and an answer.
    fn targets(&self) -> impl Iterator<Item = (&Target, u64)> {
        let answered =
            self.answers.iter().map(|&(target, answer)| (&self.passage.targets[target], answer));
        answered.filter(|(target, _)| target.is_open())
    }
}

/// Turns scores into probabilities.
#[inline(always)]
fn softmax(scores: &mut [f32]) {
    let best = scores[argmax(scores)];
    scores.iter_mut().for_each(|score| *score = math::exp(*score - best));
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
}

/// The gradient, for each sense's score, of the log-probability of the right senses.
#[inline(always)]
fn errors(probabilities: &[f32], answer: u64) -> impl Iterator<Item = f32> {
    let right = move |(sense, p): (usize, &f32)| p * (answer >> sense & 1) as f32;
    let total: f32 = probabilities.iter().enumerate().map(right).sum();
    probabilities.iter().enumerate().map(move |sense| right(sense) / total - sense.1)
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

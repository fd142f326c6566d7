//! Each sense's probability out of context.
//!
//! Most senses were never tagged, so tag counts are only one of its signs. The others say how
//! central the synset is: its relations, its other words' tags and the glosses that use it.

use super::glosses::{Corpus, Linked};
use super::matrix::Matrix;
use super::softmax;
use super::vectors::Dense;
use super::weights::{self, Choice};
use crate::annotate::learned::profiles::stored_log;
use crate::annotate::math::ln;
use crate::lexicon::{Entry, Lexicon, Pointer, Sense};

const SIGNS: usize = 9;

/// The senses tagged in one document, sorted.
pub type Tags = Vec<Sense<'static>>;

/// What is known of each sense from some of the documents.
pub struct Signs {
    lexicon: &'static Lexicon,
    /// By sense.
    signs: Vec<[f32; SIGNS]>,
    /// WordNet's relations and linked glosses.
    pub graph: Matrix,
}

impl Signs {
    /// The signs as they would be if the `held_out` documents were never tagged.
    pub fn new(
        lexicon: &'static Lexicon,
        corpus: &Corpus,
        vectors: &[Dense],
        documents: &[Tags],
        held_out: &[Tags],
    ) -> Self {
        let senses = || lexicon.entries().flat_map(|entry| entry.senses());
        let (counts, roots) =
            count(senses().map(|sense| sense.tag_count() as f32).collect(), documents, held_out);
        let smoothed = |sense: Sense| {
            // WordNet's order would give away the held-out tags, so then rank by the other tags.
            let ranked = |is_above: fn(&f32, &f32) -> bool| {
                sense
                    .entry
                    .sense_ids()
                    .filter(|&other| {
                        is_above(&counts[other as usize], &counts[sense.id.0 as usize])
                    })
                    .count() as u32
            };
            let ranks = if held_out.is_empty() {
                sense.number()..=sense.number()
            } else {
                ranked(f32::gt) + 1..=ranked(f32::ge)
            };
            roots[sense.id.0 as usize]
                + ranks.clone().map(|rank| 2.0 / rank as f32).sum::<f32>() / ranks.count() as f32
        };
        let smoothed: Vec<_> = senses().map(smoothed).collect();
        let Linked { graph, uses } = corpus.link(vectors, |sense| smoothed[sense.id.0 as usize]);
        let mut synset_roots = vec![0.0; lexicon.synset_count()];
        senses().for_each(|sense| {
            synset_roots[sense.synset().id.0 as usize] += roots[sense.id.0 as usize]
        });
        let signs = |sense: Sense| {
            let (id, synset) = (sense.id.0 as usize, sense.synset());
            let is_special =
                |(pointer, _)| matches!(pointer, Pointer::Topic | Pointer::Usage | Pointer::Region);
            [
                ln(smoothed[id]),
                ln(1.0 + uses[id]),
                ln(1.0 + synset_roots[synset.id.0 as usize] - roots[id]),
                ln(1.0 + synset.relations().len() as f32),
                ln(1.0 + graph.row_sum(synset.id.0)),
                ln(synset.words().count() as f32),
                ln(1.0 + synset.examples().count() as f32),
                f32::from(
                    synset.label().replace(' ', "_").eq_ignore_ascii_case(sense.entry.lemma()),
                ),
                f32::from(synset.relations().any(is_special)),
            ]
        };
        Self { lexicon, signs: senses().map(signs).collect(), graph }
    }

    fn of(&self, entry: Entry) -> &[[f32; SIGNS]] {
        &self.signs[entry.sense_ids().start as usize..entry.sense_ids().end as usize]
    }

    /// The weights that best predict the held-out tags.
    pub fn fit(&self, held_out: &[Tags]) -> [f32; SIGNS] {
        let mut choices = Vec::new();
        for tags in held_out {
            let open = tags
                .chunk_by(|a, b| a.id == b.id)
                .map(|same| same[0])
                .filter(|sense| sense.entry.synsets().len() > 1);
            choices.extend(open.map(|sense| Choice {
                senses: self.of(sense.entry).concat(),
                answer: 1 << (sense.number() - 1),
            }));
        }
        let mut weights = [0.0; SIGNS];
        weights::maximize(&mut weights, &choices);
        weights
    }

    /// By sense, the logarithm of its prior.
    pub fn priors(&self, weights: &[f32; SIGNS]) -> Vec<i8> {
        let priors = |entry| {
            let mut scores: Vec<_> =
                self.of(entry).iter().map(|signs| weights::score(signs, weights)).collect();
            softmax(&mut scores);
            scores.into_iter().map(stored_log)
        };
        self.lexicon.entries().flat_map(priors).collect()
    }
}

/// By sense, WordNet's tag count without the held-out tags; and the same with each document
/// counting by the root of its tags, since one document repeats one sense.
fn count(mut counts: Vec<f32>, documents: &[Tags], held_out: &[Tags]) -> (Vec<f32>, Vec<f32>) {
    let (mut elsewhere, mut roots) = (counts.clone(), vec![0.0; counts.len()]);
    for (nth, tags) in documents.iter().chain(held_out).enumerate() {
        for same in tags.chunk_by(|a, b| a.id == b.id) {
            let (sense, count) = (same[0].id.0 as usize, same.len() as f32);
            elsewhere[sense] = (elsewhere[sense] - count).max(0.0);
            if nth < documents.len() {
                roots[sense] += count.sqrt();
            } else {
                counts[sense] = (counts[sense] - count).max(0.0);
            }
        }
    }
    roots.iter_mut().zip(elsewhere).for_each(|(root, rest)| *root += rest.sqrt());
    (counts, roots)
}

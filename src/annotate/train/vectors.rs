//! Gloss vectors: a skip-gram factorisation of synsets by the words met on short walks from them.

use fastrand::Rng;
use multiversion::multiversion;

use super::glosses::Corpus;
use super::matrix::{self, Matrix};
use crate::annotate::learned::model::DIMENSIONS;
use crate::annotate::math;
use crate::lexicon::Lexicon;
use crate::text;

pub type Dense = [f32; DIMENSIONS];

/// Walks over WordNet's relations alone, and then over the linked glosses too.
const WALKS: [usize; 2] = [4_000_000, 10_000_000];
const STEPS: usize = 4;
const NEGATIVES: usize = 3;
const LEARNING_RATE: f32 = 0.06;

/// A unit vector for each synset.
pub fn train(lexicon: &Lexicon, corpus: &Corpus) -> Vec<Dense> {
    let mut rng = Rng::with_seed(2);
    // Walks start more often from the synsets that are often in doubt.
    let mut uses = vec![0.0; lexicon.synset_count()];
    // Centring is on running text, not on the lexicon with its thousands of genera.
    let mut weights = vec![0.0; lexicon.synset_count()];
    for sense in lexicon.entries().flat_map(|entry| entry.senses()) {
        let (synset, count) = (sense.synset().id.0 as usize, sense.tag_count() as f32);
        uses[synset] += count + f32::from(sense.entry.synsets().len() > 1);
        weights[synset] += (count + 0.05)
            * corpus.idf(sense.entry)
            * f32::from(!text::is_stop_word(sense.entry.lemma()));
    }
    let repeats = |(synset, uses): (u32, &f32)| {
        std::iter::repeat_n(synset, 1 + math::ln(1.0 + uses).round() as usize)
    };
    let starts: Vec<_> = (0..).zip(&uses).flat_map(repeats).collect();
    let mut random = || std::array::from_fn(|_| (rng.f32() - 0.5) * 4.0 / DIMENSIONS as f32);
    let mut factors = Factors {
        synsets: uses.iter().map(|_| random()).collect(),
        words: vec![[0.0; DIMENSIONS]; lexicon.lemma_count()],
    };
    let bags = Urns::new(&corpus.bags());

    factorize(&mut factors, &starts, &Urns::new(&corpus.relations()), &bags, WALKS[0], &mut rng);
    let graph = corpus
        .link(&centred(factors.synsets.clone(), &weights), |sense| sense.smoothed_count())
        .graph;
    factorize(&mut factors, &starts, &Urns::new(&graph), &bags, WALKS[1], &mut rng);
    centred(smoothed(&centred(factors.synsets, &weights), &graph), &weights)
}

struct Factors {
    synsets: Vec<Dense>,
    words: Vec<Dense>,
}

/// The rows of a matrix with each column repeated by its weight, so that a draw is one look-up.
struct Urns {
    starts: Vec<u32>,
    balls: Vec<u32>,
}

impl Urns {
    fn new(matrix: &Matrix) -> Self {
        let mut urns = Self { starts: vec![0], balls: Vec::new() };
        for row in 0..matrix.rows() as u32 {
            for &(column, weight) in matrix.row(row) {
                urns.balls
                    .extend(std::iter::repeat_n(column, (weight * 6.0).round().max(1.0) as usize));
            }
            urns.starts.push(urns.balls.len() as u32);
        }
        urns
    }

    #[inline(always)]
    fn draw(&self, row: u32, rng: &mut Rng) -> Option<u32> {
        pick(
            &self.balls[self.starts[row as usize] as usize..self.starts[row as usize + 1] as usize],
            rng,
        )
    }
}

#[inline(always)]
fn pick(items: &[u32], rng: &mut Rng) -> Option<u32> {
    items.get(((u64::from(rng.u32(..)) * items.len() as u64) >> 32) as usize).copied()
}

/// Walks go in batches, step by step, so that the processor can overlap their cache misses.
const BATCH: usize = 32;

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn factorize(
    factors: &mut Factors,
    starts: &[u32],
    graph: &Urns,
    bags: &Urns,
    walks: usize,
    rng: &mut Rng,
) {
    for walk in (0..walks).step_by(BATCH) {
        let rate = LEARNING_RATE * (1.01 - walk as f32 / walks as f32);
        let origins: [u32; BATCH] = std::array::from_fn(|_| pick(starts, rng).unwrap_or(0));
        let mut places = origins;
        for _ in 0..STEPS {
            let mut words = [[0; 1 + NEGATIVES]; BATCH];
            for (words, place) in words.iter_mut().zip(&mut places) {
                for (nth, word) in words.iter_mut().enumerate() {
                    *word = if nth == 0 { bags.draw(*place, rng) } else { pick(&bags.balls, rng) }
                        .unwrap_or(0) as usize;
                }
                *place = graph.draw(*place, rng).unwrap_or(*place);
            }
            let mut errors = [[0.0; 1 + NEGATIVES]; BATCH];
            for ((errors, words), &origin) in errors.iter_mut().zip(&words).zip(&origins) {
                for (error, &word) in errors.iter_mut().zip(words) {
                    *error = matrix::dot(&factors.synsets[origin as usize], &factors.words[word]);
                }
            }
            for (nth, error) in errors.as_flattened_mut().iter_mut().enumerate() {
                *error = rate
                    * (f32::from(nth % (1 + NEGATIVES) == 0) - 1.0 / (1.0 + math::exp(-*error)));
            }
            for ((errors, words), &origin) in errors.iter().zip(&words).zip(&origins) {
                let before = factors.synsets[origin as usize];
                let mut after = before;
                for (&error, &word) in errors.iter().zip(words) {
                    matrix::add(&mut after, error, &factors.words[word]);
                    matrix::add(&mut factors.words[word], error, &before);
                }
                factors.synsets[origin as usize] = after;
            }
        }
    }
}

/// Unit vectors whose weighted mean is close to zero.
fn centred(mut vectors: Vec<Dense>, weights: &[f32]) -> Vec<Dense> {
    let total: f32 = weights.iter().sum();
    vectors.iter_mut().for_each(matrix::normalize);
    for _ in 0..2 {
        let mut mean = [0.0; DIMENSIONS];
        for (vector, weight) in vectors.iter().zip(weights) {
            matrix::add(&mut mean, weight / total, vector);
        }
        for vector in &mut vectors {
            matrix::add(vector, -1.0, &mean);
            matrix::normalize(vector);
        }
    }
    vectors
}

/// Moves each vector towards the mean of its neighbours.
fn smoothed(vectors: &[Dense], graph: &Matrix) -> Vec<Dense> {
    let smooth = |(synset, vector): (u32, &Dense)| {
        let (mut vector, degree) = (*vector, graph.row_sum(synset));
        for &(neighbour, weight) in graph.row(synset) {
            matrix::add(&mut vector, 1.5 * weight / degree, &vectors[neighbour as usize]);
        }
        vector
    };
    (0..).zip(vectors).map(smooth).collect()
}

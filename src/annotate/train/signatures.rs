//! Gloss signatures: for each synset, the words that personalised PageRank from it favours.

use std::collections::VecDeque;

use super::glosses::Corpus;
use super::matrix::Matrix;
use crate::annotate::learned::model::{SIGNATURE, SIGNATURE_SCALE};
use crate::annotate::math;
use crate::lexicon::Lexicon;
use crate::text;

const RESTART: f32 = 0.3;
/// A synset passes on its rank once it holds this much for each of its edges.
const THRESHOLD: f32 = 2e-4;

/// The commonest lemmas have a number each. The rest share the remaining numbers, and are in no
/// signature.
const NUMBERED_WORDS: usize = 60_000;

/// By lemma, its number as a word of context.
pub fn word_numbers(corpus: &Corpus) -> Vec<u16> {
    let mut lemmas: Vec<_> = (0..corpus.frequencies.len()).collect();
    lemmas.sort_by(|&a, &b| corpus.frequencies[b].total_cmp(&corpus.frequencies[a]));
    let mut numbers = vec![0; lemmas.len()];
    for (rank, lemma) in (1..).zip(lemmas) {
        let shared = NUMBERED_WORDS + lemma % ((1 << 16) - NUMBERED_WORDS);
        numbers[lemma] = if rank < NUMBERED_WORDS { rank } else { shared } as u16;
    }
    numbers
}

/// By synset, its signature's words and their weights. Only the synsets of homonyms have any.
pub fn train(
    lexicon: &Lexicon,
    corpus: &Corpus,
    graph: &Matrix,
) -> (Vec<[u16; SIGNATURE]>, Vec<[u8; SIGNATURE]>) {
    let numbers = word_numbers(corpus);
    // A signature has little room, so it prefers words that are likely to turn up.
    let appeal: Vec<_> = corpus
        .frequencies
        .iter()
        .map(|frequency| math::exp(0.6 * math::ln(frequency + 1.0)))
        .collect();
    let mut is_wanted = vec![false; lexicon.synset_count()];
    let mut spellings = Vec::new();
    for entry in lexicon.entries() {
        let lemma = entry.lemma_id().0;
        let uses: u32 = lexicon.entries_of(entry.lemma()).map(|entry| entry.tag_count() + 1).sum();
        let share = (entry.tag_count() + 1) as f32 / uses as f32;
        for sense in entry.senses() {
            is_wanted[sense.synset().id.0 as usize] |= entry.synsets().len() > 1;
            if usize::from(numbers[lemma as usize]) < NUMBERED_WORDS
                && !text::is_stop_word(entry.lemma())
            {
                spellings.push((
                    sense.synset().id.0,
                    lemma,
                    share * sense.prior() * appeal[lemma as usize],
                ));
            }
        }
    }
    let spellings = Matrix::new(graph.rows(), spellings, f32::MAX);
    let degrees: Vec<_> =
        (0..graph.rows() as u32).map(|synset| graph.row_sum(synset).max(1.0)).collect();
    let (mut residuals, mut ranks) = (Tally::new(graph.rows()), Tally::new(lexicon.lemma_count()));
    let signature = |(synset, is_wanted): (u32, bool)| {
        if is_wanted {
            spread(synset, graph, &degrees, &mut residuals, |synset, rank| {
                spellings
                    .row(synset)
                    .iter()
                    .for_each(|&(lemma, weight)| _ = ranks.add(lemma, rank * weight));
            });
        }
        let mut words: Vec<_> = ranks.drain().collect();
        if words.len() > SIGNATURE {
            words.select_nth_unstable_by(SIGNATURE, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
            words.truncate(SIGNATURE);
        }
        words.sort_by_key(|&(lemma, _)| numbers[lemma as usize]);
        let mut signature = ([0; SIGNATURE], [0; SIGNATURE]);
        for (at, (lemma, rank)) in
            words.into_iter().map(|(lemma, rank)| (lemma as usize, rank)).enumerate()
        {
            let weight = math::ln(1.0 + 3e4 * rank / appeal[lemma]) * corpus.idf[lemma] / 30.0;
            (signature.0[at], signature.1[at]) =
                (numbers[lemma], (weight.min(0.25) * SIGNATURE_SCALE).round() as u8);
        }
        signature
    };
    (0..).zip(is_wanted).map(signature).unzip()
}

/// Andersen, Chung and Lang's push algorithm. Reports each synset's rank over its degree, in parts.
fn spread(
    root: u32,
    graph: &Matrix,
    degrees: &[f32],
    residuals: &mut Tally,
    mut report: impl FnMut(u32, f32),
) {
    residuals.add(root, 1.0);
    let mut queue = VecDeque::from([root]);
    while let Some(synset) = queue.pop_front() {
        let residual = std::mem::replace(&mut residuals.values[synset as usize], f32::MIN_POSITIVE);
        let per_edge = residual / degrees[synset as usize];
        report(synset, RESTART * per_edge);
        for &(next, weight) in graph.row(synset) {
            let (added, limit) =
                ((1.0 - RESTART) * per_edge * weight, THRESHOLD * degrees[next as usize]);
            let before = residuals.add(next, added);
            if before < limit && before + added >= limit {
                queue.push_back(next);
            }
        }
    }
    for (synset, residual) in residuals.drain() {
        let per_edge = residual / degrees[synset as usize];
        if per_edge > THRESHOLD / 8.0 {
            report(synset, RESTART * per_edge);
        }
    }
}

/// Positive sums by index, which can be emptied in the time that it took to fill them.
struct Tally {
    values: Vec<f32>,
    used: Vec<u32>,
}

impl Tally {
    fn new(len: usize) -> Self {
        Self { values: vec![0.0; len], used: Vec::new() }
    }

    /// Returns the sum as it was.
    fn add(&mut self, index: u32, value: f32) -> f32 {
        let before = self.values[index as usize];
        if before == 0.0 {
            self.used.push(index);
        }
        self.values[index as usize] += value;
        before
    }

    fn drain(&mut self) -> impl Iterator<Item = (u32, f32)> {
        self.used.drain(..).map(|index| (index, std::mem::take(&mut self.values[index as usize])))
    }
}

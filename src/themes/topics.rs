//! The topic vector of a text: the sum of its words', each weighted by log tf · idf.

use multiversion::multiversion;

use super::model::{Model, TOPIC_DIMENSIONS};
use crate::cache::{Picks, prefetch};
use crate::lexicon::StemKey;
use crate::vector::{add_scaled, unit};

/// 1 + ln tf, which has nearly stopped growing by 15.
const DAMPED: [f32; 16] =
    [0.0, 1.0, 1.69, 2.1, 2.39, 2.61, 2.79, 2.95, 3.08, 3.2, 3.3, 3.4, 3.48, 3.56, 3.64, 3.71];

/// Of length 1, or 0 where the model knows none of the words.
pub type Topic = [f32; TOPIC_DIMENSIONS];

/// Works out the topic vectors of several texts in turn.
pub struct Topics<'a> {
    model: &'a Model,
    /// The rows of the vocabulary that the text in hand holds, and each row's count.
    rows: Picks,
    counts: Vec<u8>,
}

impl<'a> Topics<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self { model, rows: Picks::default(), counts: vec![0; model.directions().len()] }
    }

    /// The topic vector of these content words.
    pub fn of(&mut self, words: &[StemKey]) -> Topic {
        let Self { model, rows, counts } = self;
        if counts.is_empty() {
            return [0.0; _];
        }
        let (vocabulary, directions) = (model.rows(), model.directions());
        words.iter().for_each(|&key| vocabulary.prefetch(key));
        rows.restart(words.len());
        for row in words.iter().filter_map(|&key| vocabulary.get(key)) {
            prefetch(&directions[row], 0);
            prefetch(&directions[row], TOPIC_DIMENSIONS - 1);
            rows.push_if(counts[row] == 0, row);
            counts[row] = counts[row].saturating_add(1);
        }
        sum(rows, counts, model)
    }
}

/// Clears the rows' counts.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
fn sum(rows: &Picks, counts: &mut [u8], model: &Model) -> Topic {
    let (directions, scales) = (model.directions(), model.scales());
    let mut topic = [0.0; TOPIC_DIMENSIONS];
    for row in rows.iter() {
        let count = usize::from(std::mem::take(&mut counts[row]));
        add_scaled(&mut topic, DAMPED[count.min(DAMPED.len() - 1)] * scales[row], &directions[row]);
    }
    unit(topic)
}

//! The signals that compare a document as a whole with the query and with the best hits: by its
//! topics and by its themes.

use multiversion::multiversion;

use super::{Signal, Signals};
use crate::index::Index;
use crate::lexicon::StemKey;
use crate::query::Query;
use crate::themes::{self, Model, TOPIC_DIMENSIONS};
use crate::vector::{add_scaled, dot, unit};

/// 1 + ln tf, which has nearly stopped growing by 15.
const DAMPED: [f32; 16] =
    [0.0, 1.0, 1.69, 2.1, 2.39, 2.61, 2.79, 2.95, 3.08, 3.2, 3.3, 3.4, 3.48, 3.56, 3.64, 3.71];

/// One candidate in the two forms in which it is compared.
struct Profile {
    /// Of length 1.
    topic: [f32; TOPIC_DIMENSIONS],
    /// They sum to 1.
    themes: Vec<f32>,
}

pub struct Likeness<'a> {
    index: &'a Index,
    profiles: Vec<Profile>,
    /// The rows of the model's vocabulary that the candidate in hand holds, and each row's count.
    rows: Vec<u32>,
    counts: Vec<u16>,
}

impl<'a> Likeness<'a> {
    pub fn new(index: &'a Index, candidates: usize) -> Self {
        Self {
            index,
            profiles: Vec::with_capacity(candidates),
            rows: Vec::new(),
            counts: vec![0; index.model().len()],
        }
    }

    /// Adds the next candidate by its content words.
    pub fn push(&mut self, words: &[StemKey]) {
        let model = self.index.model();
        self.rows.resize(words.len(), 0);
        // Whether a word is new cannot be predicted, so it is written either way.
        let mut distinct = 0;
        for row in words.iter().filter_map(|&key| model.row(key)) {
            self.rows[distinct] = row as u32;
            distinct += usize::from(self.counts[row] == 0);
            self.counts[row] += 1;
        }
        let topic = topic_of(&self.rows[..distinct], &mut self.counts, model);
        self.profiles
            .push(Profile { topic, themes: self.index.clouds().shares().of_document(words) });
    }

    /// `best` holds weights for the first few candidates, which sum to 1. Each candidate's
    /// `signals` come with its score relative to the best.
    pub fn measure<'s>(
        &self,
        query: &Query,
        best: &[f32],
        signals: impl Iterator<Item = (&'s mut Signals, f32)>,
    ) {
        // The query and the best hits have an equal say in the themes that are wanted.
        let mut shares = self.index.clouds().shares().of_query(&query.weighted_keys());
        let mut topic = [0.0; TOPIC_DIMENSIONS];
        for (profile, &weight) in self.profiles.iter().zip(best) {
            add_scaled(&mut topic, weight, &profile.topic);
            shares.iter_mut().zip(&profile.themes).for_each(|(share, own)| *share += weight * own);
        }
        let (topic, total) = (unit(topic), shares.iter().sum::<f32>());
        shares.iter_mut().for_each(|share| *share /= total);

        for (profile, (signals, relative)) in self.profiles.iter().zip(signals) {
            signals[Signal::Topics] = dot(&topic, &profile.topic).max(0.0);
            if total > 0.0 {
                let distance = themes::distance(&shares, &profile.themes);
                signals[Signal::Themes] = 1.0 - distance;
                signals[Signal::FuzzyRate] = relative * themes::rate(relative, distance);
            }
        }
    }
}

/// The direction of the words' topic vectors, summed by log tf · idf. Clears their counts.
#[multiversion(targets("x86_64+avx2"))]
fn topic_of(rows: &[u32], counts: &mut [u16], model: &Model) -> [f32; TOPIC_DIMENSIONS] {
    let mut topic = [0.0; TOPIC_DIMENSIONS];
    for &row in rows {
        let (usage, count) =
            (model.usage_at(row as usize), std::mem::take(&mut counts[row as usize]));
        if let Some((direction, length)) = usage.topic {
            add_scaled(
                &mut topic,
                DAMPED[usize::from(count).min(DAMPED.len() - 1)] * usage.idf * length,
                direction,
            );
        }
    }
    unit(topic)
}

//! The signals that compare a document as a whole with the query and with the best hits: by its
//! words, by its topics and by its themes.

use std::ops::Range;

use multiversion::multiversion;

use super::rerank::PROFILED_WORDS;
use super::{Signal, Signals};
use crate::index::Index;
use crate::lexicon::StemKey;
use crate::query::Query;
use crate::themes::{self, Model, TOPIC_DIMENSIONS};
use crate::vector::{add_scaled, dot, unit};

/// One candidate in each of the forms in which it is compared.
struct Profile {
    /// Its place in `Likeness::bags`.
    bag: Range<usize>,
    /// Of length 1, as the bag is.
    topic: [f32; TOPIC_DIMENSIONS],
    themes: Vec<f32>,
}

pub struct Likeness<'a> {
    index: &'a Index,
    profiles: Vec<Profile>,
    /// Rows of the model's vocabulary, with log tf · idf.
    bags: Vec<(u32, f32)>,
    /// For each row, its count in the candidate in hand.
    counts: Vec<u16>,
}

impl<'a> Likeness<'a> {
    pub fn new(index: &'a Index, candidates: usize) -> Self {
        Self {
            index,
            profiles: Vec::with_capacity(candidates),
            bags: Vec::with_capacity(candidates * PROFILED_WORDS.min(index.mean_length() as usize)),
            counts: vec![0; index.model().len()],
        }
    }

    /// Adds the next candidate by its content words.
    pub fn push(&mut self, words: &[StemKey]) {
        let (model, start) = (self.index.model(), self.bags.len());
        self.bags.resize(start + words.len(), (0, 0.0));
        // Whether a word is new cannot be predicted, so it is written either way.
        let mut end = start;
        for row in words.iter().filter_map(|&key| model.row(key)) {
            self.bags[end].0 = row as u32;
            end += usize::from(self.counts[row] == 0);
            self.counts[row] += 1;
        }
        self.bags.truncate(end);
        let topic = weigh(&mut self.bags[start..], &mut self.counts, model);
        self.profiles.push(Profile {
            bag: start..end,
            topic,
            themes: self.index.clouds().shares().of_document(words),
        });
    }

    /// `best` holds weights for the first few candidates, which sum to 1. Each candidate's
    /// `signals` come with its score relative to the best.
    pub fn measure<'s>(
        &self,
        query: &Query,
        best: &[f32],
        signals: impl Iterator<Item = (&'s mut Signals, f32)>,
    ) {
        let mut shares = self.index.clouds().shares().of_query(&query.weighted_keys());
        let (mut words, mut topic) = (vec![0.0; self.counts.len()], [0.0; TOPIC_DIMENSIONS]);
        for (profile, &weight) in self.profiles.iter().zip(best) {
            self.bags[profile.bag.clone()]
                .iter()
                .for_each(|&(row, own)| words[row as usize] += weight * own);
            add_scaled(&mut topic, weight, &profile.topic);
            shares.iter_mut().zip(&profile.themes).for_each(|(share, own)| *share += weight * own);
        }
        let total: f32 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= total);
        let overlap = |profile: &Profile| {
            self.bags[profile.bag.clone()]
                .iter()
                .map(|&(row, own)| own * words[row as usize])
                .sum::<f32>()
        };
        let norm = best
            .iter()
            .zip(&self.profiles)
            .map(|(weight, profile)| weight * overlap(profile))
            .sum::<f32>()
            .sqrt()
            .max(1e-6);
        let topic = unit(topic);

        for (profile, (signals, relative)) in self.profiles.iter().zip(signals) {
            signals[Signal::Feedback] = overlap(profile) / norm;
            signals[Signal::Topics] = dot(&topic, &profile.topic).max(0.0);
            if total > 0.0 {
                let distance = themes::distance(&shares, &profile.themes);
                signals[Signal::Themes] = 1.0 - distance;
                signals[Signal::FuzzyRate] = relative * themes::rate(relative, distance);
            }
        }
    }
}

/// Gives a bag its weights from `counts`, which it clears, and returns its topic vector.
#[multiversion(targets("x86_64+avx2"))]
fn weigh(bag: &mut [(u32, f32)], counts: &mut [u16], model: &Model) -> [f32; TOPIC_DIMENSIONS] {
    /// 1 + ln tf, which has nearly stopped growing by 15.
    const DAMPED: [f32; 16] =
        [0.0, 1.0, 1.69, 2.1, 2.39, 2.61, 2.79, 2.95, 3.08, 3.2, 3.3, 3.4, 3.48, 3.56, 3.64, 3.71];
    let (mut topic, mut square) = ([0.0; TOPIC_DIMENSIONS], f32::MIN_POSITIVE);
    for (row, weight) in &mut *bag {
        let usage = model.usage_at(*row as usize);
        *weight = DAMPED
            [usize::from(std::mem::take(&mut counts[*row as usize])).min(DAMPED.len() - 1)]
            * usage.idf;
        square += *weight * *weight;
        if let Some((direction, length)) = usage.topic {
            add_scaled(&mut topic, *weight * length, direction);
        }
    }
    let scale = square.sqrt().recip();
    bag.iter_mut().for_each(|(_, weight)| *weight *= scale);
    unit(topic)
}

//! Arithmetic on the senses of a word, eight at a time.

use std::array::from_fn;
use std::hint::select_unpredictable;

use super::model::Features;
use crate::annotate::math;
use crate::annotate::passage::{LANES, Lanes};

/// The score of a lane that holds no sense, or one that is ruled out.
pub const IMPOSSIBLE: f32 = -1e4;

/// Records features, from number `first` on, of the senses of a block.
#[inline(always)]
pub fn note(trace: &mut Option<Vec<Features>>, block: usize, first: usize, features: &[Lanes]) {
    if let Some(trace) = trace {
        transpose(features, &mut trace[block * LANES..][..LANES], first);
    }
}

/// Inlined, this would lead the compiler to compute the features a lane at a time.
#[cold]
#[inline(never)]
fn transpose(features: &[Lanes], senses: &mut [Features], first: usize) {
    for (lane, sense) in senses.iter_mut().enumerate() {
        for (slot, values) in sense[first..].iter_mut().zip(features) {
            *slot = values[lane];
        }
    }
}

#[inline(always)]
pub fn weigh(features: &[Lanes], weights: &[f32]) -> Lanes {
    let mut scores = [0.0; LANES];
    for (values, weight) in features.iter().zip(weights) {
        scores = from_fn(|lane| scores[lane] + weight * values[lane]);
    }
    scores
}

/// Turns `scale` times the scores into probabilities, and returns the greatest of those.
#[inline(always)]
pub fn softmax(scores: &[Lanes], scale: f32, probabilities: &mut [Lanes]) -> f32 {
    if let ([scores], [probabilities]) = (scores, &mut *probabilities) {
        let weights = weights(*scores, math::reduce(scores, math::greater), scale);
        let share = math::sum(&weights).recip();
        *probabilities = from_fn(|lane| weights[lane] * share);
        return share;
    }
    let mut best = [IMPOSSIBLE; LANES];
    for &block in scores {
        best = from_fn(|lane| math::greater(best[lane], block[lane]));
    }
    let (best, mut total) = (math::reduce(&best, math::greater), 0.0);
    for (stored, &block) in probabilities.iter_mut().zip(scores) {
        let weights = weights(block, best, scale);
        total += math::sum(&weights);
        *stored = weights;
    }
    let share = total.recip();
    for stored in probabilities {
        // A local copy overlaps nothing, so the compiler is free to use vector instructions.
        let weights = *stored;
        *stored = from_fn(|lane| weights[lane] * share);
    }
    share
}

/// The odds of each score against the best.
#[inline(always)]
fn weights(mut scores: Lanes, best: f32, scale: f32) -> Lanes {
    for score in &mut scores {
        // Far below the best is 0, which also keeps slow subnormal numbers out.
        let gap = scale * (*score - best);
        *score = select_unpredictable(gap > -40.0, math::exp(math::greater(gap, -40.0)), 0.0);
    }
    scores
}

//! Fits the weights of signals to judged rankings, by gradient ascent on a smoothed nDCG.
//!
//! As in LambdaRank, each pair of hits pulls by what swapping it would gain. Here only pairs whose
//! scores are close pull, since no weights will reorder the rest; letting them measured worse.

use rayon::prelude::*;

use super::tune::CUTOFF;
use crate::rank::{Graded, Signal, Signals, Weights};

const ROUNDS: usize = 40;
const FIRST_STEP: f32 = 0.08;
/// Two scores are close when they differ by about the best score divided by this.
const SHARPNESS: f32 = 60.0;
/// The pull back to the starting weights, which weakens with the square root of the number of queries.
const CAUTION: f32 = 0.25;

/// One query's reranked candidates.
pub struct Example {
    /// Where its collection lies between short and long documents.
    pub position: f32,
    /// How much it counts. Those of one collection sum to 1.
    pub importance: f32,
    pub signals: Vec<Signals>,
    /// Each candidate's grade, divided by the query's ideal DCG.
    pub gains: Vec<f32>,
}

/// The weights, near `start`, under which the examples rank best.
pub fn fit(examples: &[&Example], start: &Weights) -> Weights {
    let total: f32 = examples.iter().map(|example| example.importance).sum();
    let caution = CAUTION / (examples.len().max(1) as f32).sqrt();
    let mut weights = start.clone();
    let mut optimisers = [[Adam::default(); 2]; Signal::ALL.len()];
    for round in 0..ROUNDS {
        // Collected before they are summed, so that the sum does not depend on the threads.
        let gradients: Vec<_> =
            examples.par_iter().map(|example| gradient(example, &weights)).collect();
        let step = FIRST_STEP * (1.0 - round as f32 / ROUNDS as f32);
        for (&signal, [for_short, for_long]) in Signal::ALL.iter().zip(&mut optimisers) {
            let Some([least, most]) = signal.bounds() else {
                continue;
            };
            let slope = |share: fn(f32) -> f32| {
                let slopes = examples
                    .iter()
                    .zip(&gradients)
                    .map(|(example, gradient)| share(example.position) * gradient[signal]);
                slopes.sum::<f32>() / total.max(f32::MIN_POSITIVE)
            };
            let Graded { short, long } = &mut weights[signal];
            // The two ends are also held to each other, as few collections speak for each.
            let moved = [*short - start[signal].short, *long - start[signal].long];
            let pull = |own: usize| caution * (2.0 * moved[own] - moved[1 - own]);
            *short += step * for_short.direction(slope(|position| 1.0 - position) - pull(0));
            *long += step * for_long.direction(slope(|position| position) - pull(1));
            // A weight that the user set outside the bounds may stay there.
            *short = short
                .clamp(least.short.min(start[signal].short), most.short.max(start[signal].short));
            *long =
                long.clamp(least.long.min(start[signal].long), most.long.max(start[signal].long));
        }
    }
    weights
}

/// Running means of one weight's slope and of its square (Kingma and Ba).
#[derive(Clone, Copy, Default)]
struct Adam {
    steps: f32,
    mean: f32,
    square: f32,
}

impl Adam {
    fn direction(&mut self, slope: f32) -> f32 {
        self.steps += 1.0;
        self.mean += (slope - self.mean) / self.steps.min(3.0);
        self.square += (slope * slope - self.square) / self.steps.min(20.0);
        self.mean / (self.square.sqrt() + 1e-8)
    }
}

/// How this example's smoothed nDCG changes with each weight.
fn gradient(example: &Example, weights: &Weights) -> Signals {
    let weights = weights.at(example.position);
    let scored = example.signals.iter().zip(&example.gains);
    let mut hits: Vec<_> =
        scored.map(|(signals, &gain)| (signals.weighted_sum(&weights), signals, gain)).collect();
    hits.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut gradient = Signals::ZERO;
    let Some(&(best_score @ 1e-3.., best, _)) = hits.first() else {
        return gradient;
    };
    let sharpness = SHARPNESS / best_score;
    let discount = |rank: usize| {
        if rank < CUTOFF { (rank as f32 + 2.0).log2().recip() } else { 0.0 }
    };
    for (high_rank, &(high_score, high, high_gain)) in hits.iter().enumerate().take(CUTOFF) {
        for (low_rank, &(low_score, low, low_gain)) in hits.iter().enumerate().skip(high_rank + 1) {
            let margin = high_score - low_score;
            if sharpness * margin > 12.0 {
                break;
            }
            let closeness = sharpness / (2.0 + 2.0 * (sharpness * margin).cosh());
            let pull = example.importance
                * closeness
                * (high_gain - low_gain)
                * (discount(high_rank) - discount(low_rank));
            for &signal in Signal::ALL {
                // The last term keeps the weights from growing only to make every margin wider.
                gradient[signal] +=
                    pull * (high[signal] - low[signal] - margin / best_score * best[signal]);
            }
        }
    }
    gradient
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_signal_that_tells_relevance_gains_weight() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut example = || {
            let gains: Vec<f32> = (0..30).map(|_| f32::from(random.f32() < 0.2)).collect();
            let signals = gains.iter().map(|gain| {
                let mut signals = Signals::ZERO;
                signals[Signal::Words] = random.f32();
                signals[Signal::Pairs] = gain * 0.3;
                signals[Signal::Topics] = random.f32();
                signals
            });
            Example { position: 1.0, importance: 1.0, signals: signals.collect(), gains }
        };
        let (examples, start) = (Vec::from_iter((0..200).map(|_| example())), Weights::default());
        let fitted = fit(&examples.iter().collect::<Vec<_>>(), &start);
        assert!(fitted[Signal::Pairs].long > start[Signal::Pairs].long + 0.5);
        assert_eq!(fitted[Signal::Words], start[Signal::Words]);
    }
}

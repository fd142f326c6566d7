//! Fits the weights of signals to judged rankings, by LambdaRank on a linear model.

use rayon::prelude::*;

use crate::rank::{Graded, Signal, Signals, Weights};
use crate::themes::knob;

const ROUNDS: usize = 80;
const STEP: f32 = 0.04;
/// Swaps below this rank are not worth learning from.
const HORIZON: usize = 20;
/// The pull towards the starting weights, as the number of queries that it is worth.
const PRIOR_QUERIES: f32 = 0.3;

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

/// The signals' weights for short documents, then for long, then the log of the scores' sharpness.
type Parameters = [f32; 2 * SIGNALS + 1];
const SIGNALS: usize = Signal::ALL.len();
const SHARPNESS: usize = 2 * SIGNALS;

/// The weights, near `start`, under which the examples rank best.
pub fn fit(examples: &[&Example], start: &Weights) -> Weights {
    let mut prior: Parameters = [1.0; _];
    for &signal in Signal::ALL {
        (prior[signal as usize], prior[SIGNALS + signal as usize]) =
            (start[signal].short, start[signal].long);
    }
    let total = examples
        .iter()
        .map(|example| example.importance)
        .sum::<f32>()
        .max(f32::MIN_POSITIVE);
    let pull = knob!("PRIOR", PRIOR_QUERIES) / examples.len().max(1) as f32;
    let (mut parameters, mut mean, mut square) =
        (prior, [0.0; SHARPNESS + 1], [0.0; SHARPNESS + 1]);
    let rounds = knob!("ROUNDS", ROUNDS as f32) as usize;
    for round in 1..=rounds {
        // Collected before they are summed, so that the sum does not depend on the threads.
        let gradients: Vec<_> = examples
            .par_iter()
            .map(|example| gradient(example, &parameters))
            .collect();
        for at in 0..parameters.len() {
            let mut slope = gradients.iter().map(|gradient| gradient[at]).sum::<f32>() / total;
            if at != SHARPNESS {
                let other_end = (at + SIGNALS) % SHARPNESS;
                let moved = |at: usize| parameters[at] - prior[at];
                slope -= pull * (moved(at) + knob!("TIE", 1.0) * (moved(at) - moved(other_end)));
            }
            // Adam, with a step that shrinks to nothing.
            mean[at] += (slope - mean[at]) / round.min(3) as f32;
            square[at] += (slope * slope - square[at]) / round.min(20) as f32;
            parameters[at] += STEP * (1.0 - round as f32 / (rounds + 1) as f32) * 2.0 * mean[at]
                / (square[at].sqrt() + 1e-8);
        }
        for (at, parameter) in parameters[..SHARPNESS].iter_mut().enumerate() {
            let range = Signal::ALL[at % SIGNALS]
                .tunable()
                .unwrap_or(prior[at]..=prior[at]);
            *parameter = parameter.clamp(*range.start(), *range.end());
        }
    }
    let mut weights = start.clone();
    for &signal in Signal::ALL {
        weights[signal] = Graded {
            short: parameters[signal as usize],
            long: parameters[SIGNALS + signal as usize],
        };
    }
    weights
}

/// The direction in which this example's nDCG rises: each misordered pair pulls by what swapping it
/// would gain.
fn gradient(example: &Example, parameters: &Parameters) -> Parameters {
    let &Example {
        position,
        importance,
        ref signals,
        ref gains,
    } = example;
    let weights = Signals(std::array::from_fn(|at| {
        Graded {
            short: parameters[at],
            long: parameters[SIGNALS + at],
        }
        .at(position)
    }));
    let top = signals
        .iter()
        .max_by(|a, b| {
            a.weighted_sum(&weights)
                .total_cmp(&b.weighted_sum(&weights))
        })
        .copied()
        .unwrap_or(Signals::ZERO);
    let top_score = top.weighted_sum(&weights).max(1e-3);
    let sharpness = knob!("SHARP", 30.0) / top_score;
    let mut order: Vec<_> = signals
        .iter()
        .map(|signals| sharpness * signals.weighted_sum(&weights))
        .zip(0..)
        .collect();
    order.sort_unstable_by(|a: &(f32, usize), b| b.0.total_cmp(&a.0));
    let discounts: Vec<f32> = (0..order.len())
        .map(|rank| {
            if rank < knob!("HORIZON", 10.0) as usize {
                (rank as f32 + 2.0).log2().recip()
            } else {
                0.0
            }
        })
        .collect();

    let mut pulls = vec![0.0; order.len()];
    for (high, &(high_score, high_place)) in order
        .iter()
        .enumerate()
        .take(knob!("HORIZON", 10.0) as usize)
    {
        for (low, &(low_score, low_place)) in order.iter().enumerate().skip(high + 1) {
            let gain = gains[high_place] - gains[low_place];
            if gain != 0.0 {
                let margin = gain.signum() * (high_score - low_score);
                let pull = importance * gain * (discounts[high] - discounts[low])
                    / (1.0 + margin.exp())
                    / (1.0 + knob!("RAMP", 1.0) * (-margin).exp());
                pulls[high] += pull;
                pulls[low] -= pull;
            }
        }
    }
    let mut gradient = [0.0; _];
    for (&(score, place), pull) in order.iter().zip(pulls) {
        for (at, value) in signals[place].0.iter().enumerate() {
            let value = value - score / sharpness / top_score * top.0[at];
            gradient[at] += pull * sharpness * value * (1.0 - position);
            gradient[SIGNALS + at] += pull * sharpness * value * position;
        }
    }
    gradient
}

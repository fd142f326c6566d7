//! Fits the weights of the features: a conditional logit for each stage and part of speech.

use std::ops::Range;

use super::{Labelled, errors, softmax};
use crate::annotate::learned::Learned;
use crate::annotate::learned::model::{Model, feature};
use crate::annotate::lexemes::Lexemes;
use crate::annotate::passage::Genre;
use crate::lexicon::Lexicon;

const STAGES: [Range<usize>; 3] = [
    feature::PRIOR..feature::LOCAL_SCORE,
    feature::LOCAL_SCORE..feature::TOPICAL_SCORE,
    feature::TOPICAL_SCORE..feature::COUNT,
];

const NEWTON_STEPS: usize = 5;

/// A word whose sense is known.
pub struct Choice {
    /// The features of its first sense, then of its second, and so on.
    pub senses: Vec<f32>,
    /// The right senses, as bits.
    pub answer: u64,
}

/// Fits the stages in order, since each sees what the one before it decided.
pub fn fit(
    model: &mut Model,
    lexicon: &'static Lexicon,
    lexemes: &Lexemes,
    passages: &[&Labelled],
) {
    for stage in STAGES {
        for weights in &mut model.weights {
            weights[stage.start..].fill(0.0);
            STAGES
                .iter()
                .filter(|later| later.start >= stage.start)
                .for_each(|later| weights[later.start] = 1.0);
        }
        let mut learned = Learned::new(model, lexicon);
        learned.trace = Some(Vec::new());
        let mut choices: [Vec<Choice>; 4] = Default::default();
        for labelled in passages {
            let mut passage = labelled.passage.clone();
            // As a query, so that no sense is ruled out.
            learned.disambiguate(&mut passage, lexemes, Genre::Query);
            let trace = learned.trace.as_deref().unwrap_or_default();
            for (target, answer) in labelled.targets() {
                let senses = trace[target.senses()]
                    .iter()
                    .flat_map(|features| &features[stage.clone()])
                    .copied()
                    .collect();
                choices[lexemes.get(target.lexeme).pos as usize].push(Choice { senses, answer });
            }
        }
        for (weights, choices) in model.weights.iter_mut().zip(&choices) {
            maximize(&mut weights[stage.clone()], choices);
        }
    }
}

pub fn score(features: &[f32], weights: &[f32]) -> f32 {
    features.iter().zip(weights).map(|(feature, weight)| feature * weight).sum()
}

/// Maximises the likelihood of the answers, under a unit Gaussian prior on the weights.
pub fn maximize(weights: &mut [f32], choices: &[Choice]) {
    for _ in 0..NEWTON_STEPS {
        newton_step(weights, choices);
    }
}

fn newton_step(weights: &mut [f32], choices: &[Choice]) {
    let n = weights.len();
    // The Hessian, with the gradient as its last column.
    let mut system = vec![vec![0.0; n + 1]; n];
    for (row, equation) in system.iter_mut().enumerate() {
        (equation[row], equation[n]) = (1.0, -f64::from(weights[row]));
    }
    for Choice { senses, answer } in choices {
        let senses: Vec<_> = senses.chunks(n).collect();
        let mut probabilities: Vec<_> =
            senses.iter().map(|features| score(features, weights)).collect();
        softmax(&mut probabilities);
        let mut mean = vec![0.0; n];
        for (features, p) in senses.iter().zip(&probabilities) {
            mean.iter_mut().zip(*features).for_each(|(mean, x)| *mean += p * x);
        }
        for ((features, p), error) in
            senses.iter().zip(&probabilities).zip(errors(&probabilities, *answer))
        {
            for (row, equation) in system.iter_mut().enumerate() {
                equation[n] += f64::from(error * features[row]);
                for column in 0..n {
                    equation[column] += f64::from(
                        p * (features[row] - mean[row]) * (features[column] - mean[column]),
                    );
                }
            }
        }
    }
    for (weight, step) in weights.iter_mut().zip(solve(system)) {
        *weight += step as f32;
    }
}

/// Gauss-Jordan elimination. A positive definite system needs no pivoting.
fn solve(mut system: Vec<Vec<f64>>) -> impl Iterator<Item = f64> {
    for pivot in 0..system.len() {
        let unit: Vec<_> = system[pivot].iter().map(|value| value / system[pivot][pivot]).collect();
        for equation in &mut system {
            let factor = equation[pivot];
            equation.iter_mut().zip(&unit).for_each(|(value, unit)| *value -= factor * unit);
        }
        system[pivot] = unit;
    }
    system.into_iter().filter_map(|mut equation| equation.pop())
}

//! The signals that compare a document as a whole with the best hits so far: by its topic vector
//! and, where the user has written theme clouds, by its themes.

use super::Measured;
use crate::lexicon::StemKey;
use crate::rank::{Request, Signal, Signals};
use crate::themes::{self, Topics};
use crate::vector::{add_scaled, dot, unit};

/// How many of the best hits are compared as wholes.
const PROFILED_HITS: usize = 64;
/// How many of the best hits the others are compared with. Their weight falls steeply with their
/// score, so that a clear winner is compared with little but itself, and stays ahead.
const FEEDBACK_HITS: usize = 10;
const FEEDBACK_POWER: i32 = 5;

struct Hit<'a> {
    words: &'a [StemKey],
    signals: &'a mut Signals,
    /// Relative to the best.
    score: f32,
    /// Its part in what the others are compared with. These sum to 1.
    feedback: f32,
}

/// Adds to the signals of the best of these candidates, of which there is at least one.
pub(super) fn measure(request: Request, weights: &Signals, all: &mut [Measured]) {
    let mut hits = best_so_far(weights, all);
    compare_topics(request, &mut hits);
    // Learned clouds say nothing that the topic vectors have not.
    if !request.index.clouds().are_learned() {
        compare_themes(request, &mut hits);
    }
}

fn best_so_far<'a>(weights: &Signals, all: &'a mut [Measured]) -> Vec<Hit<'a>> {
    let hit = |Measured { signals, opening }: &'a mut Measured| {
        let score = signals.weighted_sum(weights).max(f32::MIN_POSITIVE);
        Hit { words: opening, signals, score, feedback: 0.0 }
    };
    let mut hits: Vec<_> = all.iter_mut().map(hit).collect();
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    // Hits that tie are taken or left together, so that documents that are alike score alike.
    let [profiled, fed_back] = [PROFILED_HITS, FEEDBACK_HITS].map(|count| {
        hits.partition_point(|hit| hit.score >= hits[count.min(hits.len()) - 1].score)
    });
    hits.truncate(profiled);
    let top = hits[0].score;
    hits.iter_mut().for_each(|hit| hit.score /= top);
    let total: f32 = hits[..fed_back].iter().map(|hit| hit.score.powi(FEEDBACK_POWER)).sum();
    hits[..fed_back]
        .iter_mut()
        .for_each(|hit| hit.feedback = hit.score.powi(FEEDBACK_POWER) / total);
    hits
}

fn compare_topics(Request { index, .. }: Request, hits: &mut [Hit]) {
    let mut topics = Topics::new(index.model());
    let (mut own, mut wanted) = (Vec::with_capacity(hits.len()), [0.0; _]);
    for hit in hits.iter() {
        let topic = topics.of(hit.words);
        add_scaled(&mut wanted, hit.feedback, &topic);
        own.push(topic);
    }
    let wanted = unit(wanted);
    for (hit, topic) in hits.iter_mut().zip(&own) {
        hit.signals[Signal::Topics] = dot(&wanted, topic).max(0.0);
    }
}

fn compare_themes(Request { index, query, .. }: Request, hits: &mut [Hit]) {
    let shares = index.clouds().shares();
    // The query and the best hits have an equal say in the themes that are wanted.
    let (mut own, mut wanted) = (Vec::new(), shares.of_query(&query.weighted_keys()));
    for hit in hits.iter() {
        let themes = shares.of_document(hit.words);
        wanted.iter_mut().zip(&themes).for_each(|(sum, share)| *sum += hit.feedback * share);
        own.push(themes);
    }
    let total: f32 = wanted.iter().sum();
    if total == 0.0 {
        return;
    }
    wanted.iter_mut().for_each(|share| *share /= total);
    for (hit, themes) in hits.iter_mut().zip(&own) {
        let distance = themes::distance(&wanted, themes);
        hit.signals[Signal::Themes] = 1.0 - distance;
        hit.signals[Signal::FuzzyRate] = hit.score * themes::rate(hit.score, distance);
    }
}

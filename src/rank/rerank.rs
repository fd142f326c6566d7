//! The second stage: measures every signal on the best candidates' records, and sums them.

use std::ops::{Index as At, IndexMut};

use super::Signal;
use super::bm25::Bm25;
use super::entities::Entities;
use super::likeness::Likeness;
use super::matching::Matcher;
use super::retrieve::{Candidates, rank_order};
use crate::index::{self, DocId, Index};
use crate::query::Query;
use crate::themes::knob;

/// A long document is compared as a whole by this many of its first content words.
pub const PROFILED_WORDS: usize = 1000;

/// A number for each [`Signal`]: its value for one document, or its weight.
#[derive(Clone, Copy, Debug)]
pub struct Signals(pub [f32; Signal::ALL.len()]);

/// A document's place in a ranking.
#[derive(Clone, Debug)]
pub struct Ranked {
    pub doc: DocId,
    pub score: f32,
    /// Absent where the first stage alone gave the score.
    pub signals: Option<Box<Signals>>,
}

impl Signals {
    pub const ZERO: Self = Self([0.0; _]);

    pub fn weighted_sum(&self, weights: &Self) -> f32 {
        self.0
            .iter()
            .zip(&weights.0)
            .map(|(value, weight)| value * weight)
            .sum()
    }
}

impl At<Signal> for Signals {
    type Output = f32;

    fn index(&self, signal: Signal) -> &f32 {
        &self.0[signal as usize]
    }
}

impl IndexMut<Signal> for Signals {
    fn index_mut(&mut self, signal: Signal) -> &mut f32 {
        &mut self.0[signal as usize]
    }
}

/// Reranks the first `depth` candidates. The others follow in their order, with lower scores.
pub fn rerank(
    index: &Index,
    query: &Query,
    candidates: &Candidates,
    depth: usize,
    bm25: Bm25,
    weights: &Signals,
) -> index::Result<Vec<Ranked>> {
    let (head, tail) = candidates.best.split_at(depth.min(candidates.best.len()));
    let signals = measure(index, query, candidates, head.len(), bm25, weights)?;
    let mut ranked: Vec<_> = head
        .iter()
        .zip(signals)
        .map(|(candidate, signals)| Ranked {
            doc: candidate.doc,
            score: signals.weighted_sum(weights),
            signals: Some(Box::new(signals)),
        })
        .collect();
    ranked.sort_unstable_by(|a, b| rank_order(index, (a.score, a.doc), (b.score, b.doc)));
    if let (Some(last), Some(next)) = (ranked.last().map(|last| last.score), tail.first()) {
        let room = 0.01 * last.abs().max(1e-3);
        let lowered = |score: f32| {
            if last > room {
                (last - room) * score / next.score
            } else {
                last - room + score - next.score
            }
        };
        ranked.extend(tail.iter().map(|candidate| Ranked {
            doc: candidate.doc,
            score: lowered(candidate.score),
            signals: None,
        }));
        // Rounding can make ties, which go by id.
        ranked[head.len()..].sort_by(|a, b| rank_order(index, (a.score, a.doc), (b.score, b.doc)));
    }
    Ok(ranked)
}

fn measure(
    index: &Index,
    query: &Query,
    candidates: &Candidates,
    depth: usize,
    bm25: Bm25,
    weights: &Signals,
) -> index::Result<Vec<Signals>> {
    let head = &candidates.best[..depth];
    let Some(first) = head.first() else {
        return Ok(Vec::new());
    };
    let scale = first.score.recip();
    let records: Vec<_> = head
        .iter()
        .map(|candidate| index.record(candidate.doc))
        .collect();
    let mean_title = records
        .iter()
        .map(|record| record.title_len as f32)
        .sum::<f32>()
        / depth as f32;
    let title_bm25 = bm25.scaled(mean_title.max(1.0) / index.mean_length().max(1.0));

    let mut matcher = Matcher::new(query, &candidates.terms, bm25, title_bm25);
    let (mut likeness, mut entities) = (Likeness::new(index, query), Entities::new(index, query));
    let (mut all, mut words) = (vec![Signals::ZERO; depth], Vec::new());
    for ((candidate, record), signals) in head.iter().zip(&records).zip(&mut all) {
        words.clear();
        words.extend(record.words());
        signals[Signal::Words] = scale * candidate.parts.words;
        signals[Signal::Sound] = scale * candidate.parts.sound;
        signals[Signal::Verbatim] =
            scale * candidate.parts.phrase + f32::from(record.wording == query.wording);
        signals[Signal::Ontology] = entities.cosine(record)?;
        signals[Signal::Length] =
            ((words.len() as f32 + 1.0) / (index.mean_length() + 1.0)).ln() * 0.3;
        matcher.measure(record, &words, scale, signals);
        likeness.push(&words[..words.len().min(PROFILED_WORDS)]);
    }
    // These two have no scale of their own. The best typed match sets the first's, so that it stays
    // small where the typed words are a small part of what matched.
    let best_words = all
        .iter()
        .map(|signals| signals[Signal::Words])
        .fold(0.0, f32::max);
    scale_to(&mut all, Signal::Bursty, best_words);
    scale_to(&mut all, Signal::Ontology, 1.0);
    likeness.measure(all.iter_mut());

    let scores: Vec<f32> = all
        .iter()
        .map(|signals| signals.weighted_sum(weights).max(f32::MIN_POSITIVE))
        .collect();
    let top = scores.iter().copied().fold(0.0, f32::max);
    let relative: Vec<f32> = scores.iter().map(|score| score / top).collect();
    likeness.measure_feedback(
        &best_hits(&relative),
        all.iter_mut().zip(relative.iter().copied()),
    );
    Ok(all)
}

fn scale_to(all: &mut [Signals], signal: Signal, best: f32) {
    let scale = best
        / all
            .iter()
            .map(|signals| signals[signal])
            .fold(1e-9, f32::max);
    all.iter_mut().for_each(|signals| signals[signal] *= scale);
}

/// The places of the best scores, with weights that sum to 1 and fall steeply with the score.
fn best_hits(relative: &[f32]) -> Vec<(usize, f32)> {
    let mut best: Vec<_> = relative
        .iter()
        .map(|score| score.powf(knob!("FB_POW", 3.0)))
        .enumerate()
        .collect();
    best.sort_by(|a, b| b.1.total_cmp(&a.1));
    best.truncate(knob!("FB_N", 10.0) as usize);
    let total: f32 = best.iter().map(|(_, weight)| weight).sum();
    best.iter_mut().for_each(|(_, weight)| *weight /= total);
    best
}

//! The second stage: measures every signal on the best candidates' records, and sums them.

use super::alignment::Aligner;
use super::bm25::Bm25;
use super::entities::Entities;
use super::likeness::Likeness;
use super::matching::Matcher;
use super::retrieve::{Candidates, rank_order};
use super::{Graded, Signal, Signals};
use crate::index::{self, DocId, Index, Record};
use crate::query::Query;

/// A long document is compared as a whole by this many of its first content words.
pub const PROFILED_WORDS: usize = 1000;
/// How many of the best hits are compared as wholes, which costs more than all else together.
const PROFILED_HITS: usize = 64;
/// How many of the best hits the others are compared with. Their weight falls steeply with their
/// score, so that a clear winner is compared with little but itself, and stays ahead.
const FEEDBACK_HITS: usize = 10;
const FEEDBACK_POWER: i32 = 5;

/// A document's place in a ranking.
#[derive(Clone, Debug)]
pub struct Ranked {
    pub doc: DocId,
    pub score: f32,
    /// Absent where the first stage alone gave the score.
    pub signals: Option<Box<Signals>>,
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
    let order = |a: &Ranked, b: &Ranked| rank_order(index, (a.score, a.doc), (b.score, b.doc));
    let measured = head.iter().zip(measure(index, query, candidates, head, bm25, weights)?);
    let mut ranked: Vec<_> = measured
        .map(|(&(_, doc), signals)| Ranked {
            doc,
            score: signals.weighted_sum(weights),
            signals: Some(Box::new(signals)),
        })
        .collect();
    ranked.sort_unstable_by(order);
    if let (Some(&Ranked { score: last, .. }), Some(&(next, _))) = (ranked.last(), tail.first()) {
        let top = last - 0.01 * last.abs().max(1e-3);
        let lowered = |score: f32| {
            if top > 0.0 { top * (score / next) } else { top + (score - next) }
        };
        ranked.extend(tail.iter().map(|&(score, doc)| Ranked {
            doc,
            score: lowered(score),
            signals: None,
        }));
        // Rounding can make ties, which go by id.
        ranked[head.len()..].sort_by(order);
    }
    Ok(ranked)
}

fn measure(
    index: &Index,
    query: &Query,
    candidates: &Candidates,
    head: &[(f32, DocId)],
    bm25: Bm25,
    weights: &Signals,
) -> index::Result<Vec<Signals>> {
    let Some(&(best_score, _)) = head.first() else {
        return Ok(Vec::new());
    };
    let scale = best_score.recip();
    let records: Vec<_> = head.iter().map(|&(_, doc)| index.record(doc)).collect();
    let mean_title =
        records.iter().map(|record| record.title_len as f32).sum::<f32>() / head.len() as f32;
    let title_bm25 = bm25.scaled(mean_title.max(1.0) / index.mean_length().max(1.0));

    let mut matcher = Matcher::new(query, &candidates.terms, bm25, title_bm25);
    let mut entities = Entities::new(index, query);
    let aligner = (Graded::position(index.mean_length()) < 1.0)
        .then(|| Aligner::new(query, &candidates.terms));
    let (mut all, mut words) = (vec![Signals::ZERO; head.len()], Vec::new());
    for ((&(_, doc), record), signals) in head.iter().zip(&records).zip(&mut all) {
        record.read_words(usize::MAX, &mut words);
        matcher.measure(record, &words, scale, signals);
        for (signal, scores) in &candidates.unrecorded {
            signals[*signal] += scores
                .binary_search_by_key(&doc, |&(doc, _)| doc)
                .map_or(0.0, |at| scale * scores[at].1);
        }
        signals[Signal::Verbatim] += f32::from(record.wording == query.wording);
        signals[Signal::Ontology] = entities.cosine(record)?;
        if let Some(aligner) = &aligner {
            (signals[Signal::QueryAligned], signals[Signal::TextAligned]) =
                aligner.align(&words, index.model());
        }
    }
    compare_wholes(index, query, &records, &mut all, weights);
    Ok(all)
}

/// Adds the signals that compare the best hits so far with each other.
fn compare_wholes(
    index: &Index,
    query: &Query,
    records: &[Record],
    all: &mut [Signals],
    weights: &Signals,
) {
    let score = |signals: &Signals| signals.weighted_sum(weights).max(f32::MIN_POSITIVE);
    let mut hits: Vec<_> = all
        .iter_mut()
        .zip(records)
        .map(|(signals, record)| (score(signals), record, signals))
        .collect();
    hits.sort_by(|a, b| b.0.total_cmp(&a.0));
    // Hits that tie are taken or left together, so that documents that are alike score alike.
    let with_ties =
        |count: usize| hits.partition_point(|hit| hit.0 >= hits[count.min(hits.len()) - 1].0);
    let (top, profiled, fed_back) = (hits[0].0, with_ties(PROFILED_HITS), with_ties(FEEDBACK_HITS));

    let (mut likeness, mut words) = (Likeness::new(index, profiled), Vec::new());
    for (_, record, _) in &hits[..profiled] {
        record.read_words(PROFILED_WORDS, &mut words);
        likeness.push(&words);
    }
    let mut best: Vec<f32> =
        hits[..fed_back].iter().map(|hit| (hit.0 / top).powi(FEEDBACK_POWER)).collect();
    let total: f32 = best.iter().sum();
    best.iter_mut().for_each(|weight| *weight /= total);
    likeness.measure(
        query,
        &best,
        hits.into_iter().map(|(score, _, signals)| (signals, score / top)),
    );
}

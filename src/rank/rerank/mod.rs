//! The second stage: measures every signal on the best candidates' records, and sums them.

mod alignment;
mod encoded;
pub(super) mod entities;
mod likeness;
mod matching;
mod tally;

use super::retrieve::Candidates;
use super::{
    Graded, Options, PROFILED_WORDS, RERANK_DEPTH, Ranked, Request, Result, Signal, Signals,
};
use crate::index;
use crate::lexicon::StemKey;
use crate::query::Stage;
use alignment::Aligner;
pub use encoded::{Embed, Embedding, Role};
use entities::Entities;
use matching::Matcher;

/// A candidate whose record has been read.
struct Measured {
    signals: Signals,
    /// Its first content words.
    opening: Vec<StemKey>,
}

/// Reranks the first [`RERANK_DEPTH`] candidates. The others follow in their order, with lower scores.
pub fn rerank(request: Request, candidates: &Candidates, options: &Options) -> Result<Vec<Ranked>> {
    let Request { index, query, stages, .. } = request;
    let (head, tail) = candidates.best.split_at(RERANK_DEPTH.min(candidates.best.len()));
    if head.is_empty() {
        return Ok(Vec::new());
    }
    let weights = options.weights.in_force(index, stages);
    let mut measured = measure(request, candidates, head)?;
    if stages.has(Stage::Themes) {
        likeness::measure(request, &weights, &mut measured);
    }
    let scored = |(hit, Measured { signals, .. }): (&Ranked, _)| Ranked {
        doc: hit.doc,
        score: signals.weighted_sum(&weights),
        signals: Some(Box::new(signals)),
    };
    let mut ranked: Vec<_> = head.iter().zip(measured).map(scored).collect();
    ranked.sort_unstable_by(|a, b| a.order(b, index));
    ranked.extend(lowered(tail, ranked[head.len() - 1].score));
    if let Some(encoder) = &options.encoder {
        encoded::rerank(&**encoder, index, &query.plain, weights[Signal::Encoder], &mut ranked)?;
    }
    Ok(ranked)
}

/// The signals that each candidate of `head` has by itself.
fn measure(
    request: Request,
    candidates: &Candidates,
    head: &[Ranked],
) -> index::Result<Vec<Measured>> {
    let Request { index, query, stages, .. } = request;
    let (records, scale) = (index.records(head.iter().map(|hit| hit.doc)), head[0].score.recip());
    let mut matcher = Matcher::new(request, &candidates.terms, &records, scale);
    let mut entities = Entities::new(index, query);
    let is_aligned = stages.has(Stage::Glosses) && Graded::position(index.mean_length()) < 1.0;
    let aligner = is_aligned.then(|| Aligner::new(query, &candidates.terms));
    let (mut all, mut words) = (Vec::with_capacity(head.len()), Vec::new());
    for (hit, record) in head.iter().zip(&records) {
        record.read_words(usize::MAX, &mut words);
        let mut signals = Signals::ZERO;
        matcher.measure(record, &words, &mut signals);
        candidates.unrecorded.measure(hit.doc, scale, &mut signals);
        signals[Signal::Verbatim] += f32::from(record.wording == query.wording);
        signals[Signal::Ontology] = entities.cosine(record)?;
        if let Some(aligner) = &aligner {
            signals[Signal::QueryAligned] = aligner.align(&words);
        }
        all.push(Measured { signals, opening: words[..words.len().min(PROFILED_WORDS)].to_vec() });
    }
    Ok(all)
}

/// The same hits with scores below `ceiling`, in the same order and with the same ties.
fn lowered(hits: &[Ranked], ceiling: f32) -> impl Iterator<Item = Ranked> {
    let top = ceiling - 0.01 * ceiling.abs().max(1e-3);
    let (mut before, mut after) = (f32::INFINITY, f32::INFINITY);
    hits.iter().map(move |hit| {
        if hit.score < before {
            let first = hits[0].score;
            let score =
                if top > 0.0 { top * (hit.score / first) } else { top + (hit.score - first) };
            // Rounding must make no new ties, which would have to go by id.
            (before, after) = (hit.score, score.min(after.next_down()));
        }
        Ranked::new(hit.doc, after)
    })
}

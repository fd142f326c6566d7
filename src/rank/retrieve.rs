//! The first stage: scores every document that the postings of a query reach, a term at a time.
//!
//! Each term earns its BM25 or, where that is more, a part of the BM25 of one of its stand-ins.

use std::cmp::Ordering;

use multiversion::multiversion;

use super::bm25::Bm25;
use super::plan::{self, Plan, Source, TermWorth};
use super::{Signal, sound};
use crate::index::{self, DocId, Index, Posting, Term};
use crate::query::{self, Query, Stage, Stages};

/// Scores are passed over this many at a time while none is high enough.
const SCAN_BLOCK: usize = 32;

/// All that reranking learns from the postings.
pub struct Candidates {
    /// Scores and documents, best first.
    pub best: Vec<(f32, DocId)>,
    /// How many documents matched.
    pub total: usize,
    /// For each of the query's terms.
    pub terms: Vec<TermWorth>,
    /// The parts of the scores that records cannot give, as they hold no stop words and no sounds.
    pub unrecorded: Vec<(Signal, Scores)>,
}

/// Documents in ascending order, each with a score.
pub type Scores = Vec<(DocId, f32)>;

/// What to retrieve.
pub struct Request<'a> {
    pub query: &'a Query,
    pub stages: Stages,
    pub bm25: Bm25,
    pub depth: usize,
    pub accept: Option<&'a dyn Fn(DocId) -> bool>,
}

/// Buffers that are kept between queries, with a number for each document. Each query leaves them 0.
#[derive(Default)]
pub struct Retriever {
    scores: Vec<f32>,
    /// What the term in hand has earned so far.
    earned: Vec<f32>,
    postings: Vec<Posting>,
}

impl Retriever {
    pub fn retrieve(&mut self, index: &Index, request: &Request) -> index::Result<Candidates> {
        // Taken, so that an error half-way leaves no dirty buffer behind.
        let mut buffers = std::mem::take(self);
        if buffers.scores.is_empty() {
            let padded = index.lengths().len().next_multiple_of(SCAN_BLOCK);
            (buffers.scores, buffers.earned) = (vec![0.0; padded], vec![0.0; padded]);
        }
        let candidates = buffers.run(index, request)?;
        *self = buffers;
        Ok(candidates)
    }

    fn run(&mut self, index: &Index, request: &Request) -> index::Result<Candidates> {
        let &Request { query, stages, bm25, accept, .. } = request;
        let is_filtered =
            accept.is_some() || !query.required.is_empty() || !query.excluded.is_empty();
        let Plan { terms, sources } = plan::plan(index, query, bm25, is_filtered)?;
        for sources in &sources {
            self.score_term(index, sources, bm25)?;
        }
        let mut unrecorded = Vec::new();
        if stages.has(Stage::Wording) {
            unrecorded.push((Signal::Verbatim, stop_phrase_scores(index, query, bm25)?));
        }
        if stages.has(Stage::Sound) {
            unrecorded.push((Signal::Sound, sound::scores(index, query)?));
        }
        for &(doc, score) in unrecorded.iter().flat_map(|(_, scores)| scores) {
            let sum = &mut self.scores[doc as usize];
            *sum += if *sum > 0.0 { score } else { 0.0 };
        }
        for (term, worth) in query
            .terms
            .iter()
            .zip(&terms)
            .filter(|(term, _)| term.is_stop_word && !stages.is_keyword())
        {
            unrecorded.push((
                Signal::Words,
                scores(index, &index.postings(Term::Stem(&term.stem))?, worth.typed, bm25),
            ));
        }
        if is_filtered {
            self.filter(index, request)?;
        }
        let (best, total) = self.drain_best(index, request.depth);
        Ok(Candidates { best, total, terms, unrecorded })
    }

    /// Adds to each document the most that any of one term's sources earns it.
    fn score_term(&mut self, index: &Index, sources: &[Source], bm25: Bm25) -> index::Result<()> {
        let Self { scores, earned, postings } = self;
        let lengths = index.lengths();
        postings.clear();
        for source in sources {
            let start = postings.len();
            source.holders.read(index, postings)?;
            let earnings = postings[start..].iter().map(|&Posting { doc, frequency }| {
                (
                    doc as usize,
                    source.worth * bm25.saturation(source.scale * frequency, lengths[doc as usize]),
                )
            });
            if sources.len() == 1 {
                earnings.for_each(|(doc, earning)| scores[doc] += earning);
                return Ok(());
            }
            for (doc, earning) in earnings {
                let best = if earning > earned[doc] { earning } else { earned[doc] };
                scores[doc] += best - std::mem::replace(&mut earned[doc], best);
            }
        }
        postings.iter().for_each(|posting| earned[posting.doc as usize] = 0.0);
        Ok(())
    }

    /// Takes the score from documents that fail the query's operators or the caller's filter.
    fn filter(&mut self, index: &Index, request: &Request) -> index::Result<()> {
        for stems in &request.query.excluded {
            index
                .phrase_postings(stems)?
                .iter()
                .for_each(|posting| self.scores[posting.doc as usize] = 0.0);
        }
        for stems in &request.query.required {
            let mut start = 0;
            for posting in index.phrase_postings(stems)? {
                self.scores[start..posting.doc as usize].fill(0.0);
                start = posting.doc as usize + 1;
            }
            self.scores[start..].fill(0.0);
        }
        if let Some(accept) = request.accept {
            let matched = (0..).zip(&mut self.scores).filter(|(_, score)| **score > 0.0);
            matched.filter(|(doc, _)| !accept(*doc)).for_each(|(_, score)| *score = 0.0);
        }
        Ok(())
    }

    /// The best documents in order, and how many have a score. Leaves the scores 0.
    fn drain_best(&mut self, index: &Index, depth: usize) -> (Vec<(f32, DocId)>, usize) {
        let (mut best, total) = drain_high_scores(&mut self.scores, depth);
        best.sort_unstable_by_key(descending);
        let mut sorted = 0;
        for ties in best.chunk_by_mut(|a, b| a.0 == b.0) {
            if sorted < depth && ties.len() > 1 {
                ties.sort_by_cached_key(|&(_, doc)| std::cmp::Reverse(index.id(doc)));
            }
            sorted += ties.len();
        }
        best.truncate(depth);
        (best, total)
    }
}

/// At least the `depth` highest scores with all that tie, and how many were not 0. Leaves them all 0.
#[multiversion(targets("x86_64+avx2"))]
fn drain_high_scores(all: &mut [f32], depth: usize) -> (Vec<(f32, DocId)>, usize) {
    let depth = depth.clamp(1, all.len().max(1));
    let (mut best, mut least, mut total, mut capacity) =
        (Vec::new(), f32::MIN_POSITIVE, 0, 2 * depth);
    for (first, block) in (0..).step_by(SCAN_BLOCK).zip(all.as_chunks_mut::<SCAN_BLOCK>().0) {
        let scores = std::mem::replace(block, [0.0; SCAN_BLOCK]);
        total += scores.iter().map(|&score| u32::from(score > 0.0)).sum::<u32>() as usize;
        let mut high = (0..)
            .zip(scores)
            .fold(0u32, |bits, (place, score)| bits | u32::from(score >= least) << place);
        while high != 0 {
            let place = high.trailing_zeros();
            best.push((scores[place as usize], first + place));
            high &= high - 1;
        }
        // Pruning goes by score alone and keeps ties, because comparing ids is slow.
        if best.len() >= capacity {
            least = best.select_nth_unstable_by_key(depth - 1, descending).1.0;
            best.retain(|&(score, _)| score >= least);
            capacity = 2 * best.len();
        }
    }
    (best, total)
}

/// Positive floats order as their bits do.
fn descending(&(score, _): &(f32, DocId)) -> u32 {
    !score.to_bits()
}

/// The order of trec_eval: by descending score, then by descending id.
pub fn rank_order(index: &Index, a: (f32, DocId), b: (f32, DocId)) -> Ordering {
    b.0.total_cmp(&a.0).then_with(|| index.id(b.1).cmp(index.id(a.1)))
}

fn scores(index: &Index, postings: &[Posting], worth: f32, bm25: Bm25) -> Scores {
    let score = |&Posting { doc, frequency }| {
        (doc, worth * bm25.saturation(frequency, index.lengths()[doc as usize]))
    };
    postings.iter().map(score).collect()
}

/// BM25 of the whole query as a phrase, where it has little but stop words: *The Who*, *vitamin A*.
fn stop_phrase_scores(index: &Index, query: &Query, bm25: Bm25) -> index::Result<Scores> {
    let content: Vec<_> = query
        .sequence
        .iter()
        .map(|&term| &query.terms[term])
        .filter(|term| !term.is_stop_word)
        .collect();
    if query.stems.len() < 2 || content.len() > 1 {
        return Ok(Vec::new());
    }
    let postings = index.phrase_postings(&query.stems)?;
    let mut idf = bm25.idf(postings.len());
    if let [word] = content[..] {
        // The word has earned its own idf, and its stop words must not outweigh it.
        let own = bm25.idf(index.doc_freq(Term::Stem(&word.stem))? as usize);
        idf = (idf - own).clamp(0.0, own / 4.0);
    }
    Ok(scores(index, &postings, query::TYPED_WEIGHT * idf, bm25))
}

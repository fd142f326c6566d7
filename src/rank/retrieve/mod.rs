//! The first stage: scores every document that the postings of a query reach, a term at a time.
//!
//! Each term earns its BM25 or, where that is more, a part of the BM25 of one of its stand-ins.

mod best;
mod plan;
mod unrecorded;

use super::{Ranked, Request};
use crate::index::{self, Decoder, DocId, Posting};
pub use plan::TermWorth;
use plan::{Plan, Source};
pub use unrecorded::Unrecorded;

/// Whether a document may be a hit.
pub type Accept<'a> = &'a dyn Fn(DocId) -> bool;

/// All that reranking learns from the postings.
pub struct Candidates {
    /// Best first.
    pub best: Vec<Ranked>,
    /// How many documents matched.
    pub total: usize,
    /// For each of the query's terms.
    pub terms: Vec<TermWorth>,
    pub unrecorded: Unrecorded,
}

/// Buffers that are kept between queries.
#[derive(Default)]
pub struct Retriever {
    /// By document. Each query leaves them 0.
    scores: Vec<f32>,
    /// By document, the most that a stand-in of the term in hand earns. Each term leaves them 0.
    filled: Vec<f32>,
    typed: Vec<Posting>,
    stand_ins: Vec<Posting>,
    decoder: Decoder,
}

impl Retriever {
    /// The best `depth` documents that `accept` allows.
    pub fn retrieve(
        &mut self,
        request: Request,
        depth: usize,
        accept: Option<Accept>,
    ) -> index::Result<Candidates> {
        let plan = Plan::new(request, accept.is_some())?;
        let unrecorded = Unrecorded::new(request, &plan.terms)?;
        // An error half-way must leave no scores behind.
        self.score(request, &plan).inspect_err(|_| *self = Self::default())?;
        unrecorded.raise(&mut self.scores);
        if let Some(accept) = accept {
            let matched = (0..).zip(&mut self.scores).filter(|(_, score)| **score > 0.0);
            matched.filter(|(doc, _)| !accept(*doc)).for_each(|(_, score)| *score = 0.0);
        }
        let (best, total) = best::drain(&mut self.scores, depth, request.index);
        Ok(Candidates { best, total, terms: plan.terms, unrecorded })
    }

    fn score(&mut self, request: Request, plan: &Plan) -> index::Result<()> {
        if self.scores.is_empty() {
            let len = request.index.lengths().len();
            (self.scores, self.filled) = (vec![0.0; len], vec![0.0; len]);
        }
        for (term, sources) in request.query.terms.iter().zip(&plan.sources) {
            self.typed.clear();
            self.decoder.read(request.index, &term.holders, &mut self.typed)?;
            self.fill(request, &sources.stand_ins)?;
            self.add_term(request, sources.typed);
        }
        Ok(())
    }

    /// Notes the most that any of one term's stand-ins earns each document.
    fn fill(&mut self, request: Request, sources: &[Source]) -> index::Result<()> {
        let Request { index, bm25, .. } = request;
        let (filled, lengths) = (&mut self.filled[..], index.lengths());
        self.stand_ins.clear();
        for &Source { ref holders, worth, scale } in sources {
            let start = self.stand_ins.len();
            self.decoder.read(index, holders, &mut self.stand_ins)?;
            for &Posting { doc, frequency } in &self.stand_ins[start..] {
                let earned = worth * bm25.saturation(scale * frequency, lengths[doc as usize]);
                filled[doc as usize] = greater(earned, filled[doc as usize]);
            }
        }
        Ok(())
    }

    /// Adds to each document what the typed word or its best stand-in earns, whichever is more.
    fn add_term(&mut self, Request { index, bm25, .. }: Request, worth: f32) {
        let (scores, filled, lengths) =
            (&mut self.scores[..], &mut self.filled[..], index.lengths());
        let earnings = self.typed.iter().map(|&Posting { doc, frequency }| {
            (doc as usize, worth * bm25.saturation(frequency, lengths[doc as usize]))
        });
        if self.stand_ins.is_empty() {
            return earnings.for_each(|(doc, earned)| scores[doc] += earned);
        }
        for (doc, earned) in earnings {
            scores[doc] += greater(earned, std::mem::take(&mut filled[doc]));
        }
        for &Posting { doc, .. } in &self.stand_ins {
            scores[doc as usize] += std::mem::take(&mut filled[doc as usize]);
        }
    }
}

/// One instruction, where `f32::max` takes several to deal with NaN.
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

//! The first stage: scores every document that the postings of a query reach, a term at a time.
//!
//! A typed word earns its BM25. Where a stand-in is more frequent in a document than the word, the
//! best such stand-in fills part of the gap.

use std::cmp::Ordering;

use super::bm25::Bm25;
use super::sound;
use super::weights::reach;
use crate::index::{self, DocId, Index, Posting, Term};
use crate::query::{self, Query, Stage, Stages, StandIn, Target};

/// A phrase is looked up whole when it has stop words and no more content words than this.
const MAX_CONTENT_OF_STOP_PHRASE: usize = 1;

/// All that reranking learns from the postings.
pub struct Candidates {
    /// Best first.
    pub best: Vec<Candidate>,
    /// How many documents matched.
    pub total: usize,
    /// For each of the query's terms.
    pub terms: Vec<TermStatistics>,
}

#[derive(Clone, Copy)]
pub struct Candidate {
    pub doc: DocId,
    pub score: f32,
    pub parts: Parts,
}

/// The parts of a first-stage score that a record cannot give. The rest is filled gaps.
#[derive(Clone, Copy, Default)]
pub struct Parts {
    pub words: f32,
    pub phrase: f32,
    pub sound: f32,
}

pub struct TermStatistics {
    /// The term's weight times its idf.
    pub worth: f32,
    /// How much documents that hold the word tend to repeat it.
    pub burstiness: f32,
    /// The most that each stand-in can earn: its strength times the lesser of its idf and the word's.
    pub stand_ins: Vec<f32>,
}

/// One document's running sums.
#[derive(Clone, Copy, Default)]
struct Cell {
    score: f32,
    words: f32,
    /// For the term in hand: the typed word's saturation, and the best fill so far.
    typed: f32,
    fill: f32,
}

/// Buffers that are kept between queries. Each query leaves them zeroed.
#[derive(Default)]
pub struct Retriever {
    cells: Vec<Cell>,
    /// The documents with a score.
    touched: Vec<DocId>,
    /// The postings of the term in hand and of its stand-ins.
    postings: Vec<Posting>,
    /// For merging the postings of several concepts: one more than each document's place in them.
    places: Vec<u32>,
}

/// What to retrieve.
pub struct Request<'a> {
    pub query: &'a Query,
    pub stages: Stages,
    pub bm25: Bm25,
    pub depth: usize,
    pub accept: Option<&'a dyn Fn(DocId) -> bool>,
}

impl Retriever {
    pub fn retrieve(&mut self, index: &Index, request: &Request) -> index::Result<Candidates> {
        // Taken, so that an error half-way leaves no dirty buffer behind.
        let mut buffers = std::mem::take(self);
        if buffers.cells.len() < index.lengths().len() {
            buffers.cells = vec![Cell::default(); index.lengths().len()];
            buffers.places = vec![0; index.lengths().len()];
        }
        let candidates = buffers.run(index, request)?;
        buffers
            .touched
            .drain(..)
            .for_each(|doc| buffers.cells[doc as usize] = Cell::default());
        *self = buffers;
        Ok(candidates)
    }

    fn run(&mut self, index: &Index, request: &Request) -> index::Result<Candidates> {
        let &Request {
            query,
            stages,
            bm25,
            ..
        } = request;
        let terms = query
            .terms
            .iter()
            .map(|term| self.score_term(index, term, bm25))
            .collect::<index::Result<_>>()?;
        let phrases = if stages.has(Stage::Wording) {
            stop_phrase_scores(index, query, bm25)?
        } else {
            Vec::new()
        };
        let sounds = if stages.has(Stage::Sound) {
            sound::scores(index, query, bm25)?
        } else {
            Vec::new()
        };
        for &(doc, score) in phrases.iter().chain(&sounds) {
            let cell = &mut self.cells[doc as usize];
            if cell.score > 0.0 {
                cell.score += score;
            }
        }
        let (best, total) = self.select(index, request)?;
        let find = |scores: &[(DocId, f32)], doc| {
            scores
                .binary_search_by_key(&doc, |&(doc, _)| doc)
                .map_or(0.0, |at| scores[at].1)
        };
        let candidate = |(score, doc): (f32, DocId)| {
            let parts = Parts {
                words: self.cells[doc as usize].words,
                phrase: find(&phrases, doc),
                sound: find(&sounds, doc),
            };
            Candidate { doc, score, parts }
        };
        Ok(Candidates {
            best: best.into_iter().map(candidate).collect(),
            total,
            terms,
        })
    }

    fn score_term(
        &mut self,
        index: &Index,
        term: &query::Term,
        bm25: Bm25,
    ) -> index::Result<TermStatistics> {
        self.postings.clear();
        index.read_postings(Term::Stem(&term.stem), &mut self.postings)?;
        let holding = self.postings.len();
        let (idf, lengths) = (bm25.idf(holding), index.lengths());
        let (worth, mut occurrences) = (term.weight * idf, 0);
        for &Posting { doc, frequency } in &self.postings {
            let cell = &mut self.cells[doc as usize];
            if cell.score == 0.0 {
                self.touched.push(doc);
            }
            cell.typed = bm25.saturation(frequency, lengths[doc as usize]);
            cell.words += worth * cell.typed;
            cell.score += worth * cell.typed;
            occurrences += frequency as u64;
        }
        let stand_ins = term
            .stand_ins
            .iter()
            .map(|stand_in| self.fill_gaps(index, stand_in, term.weight, idf, bm25));
        let stand_ins = stand_ins.collect::<index::Result<_>>()?;
        for posting in &self.postings {
            let cell = &mut self.cells[posting.doc as usize];
            (cell.typed, cell.fill) = (0.0, 0.0);
        }
        let burstiness = ((occurrences as f32 + 2.6) / (holding as f32 + 2.0)).ln() + 0.05;
        Ok(TermStatistics {
            worth,
            burstiness,
            stand_ins,
        })
    }

    /// Returns the most that the stand-in can earn.
    fn fill_gaps(
        &mut self,
        index: &Index,
        stand_in: &StandIn,
        weight: f32,
        idf: f32,
        bm25: Bm25,
    ) -> index::Result<f32> {
        let worth = |holding| weight * stand_in.strength * idf.min(bm25.idf(holding));
        if !stand_in.finds {
            let holding = stand_in
                .members
                .iter()
                .map(|(target, _)| estimate_holding(index, target));
            return Ok(worth(holding.sum::<index::Result<u32>>()? as usize));
        }
        let start = self.postings.len();
        self.read_members(index, &stand_in.members)?;
        let worth = worth(self.postings.len() - start);
        let (most, lengths) = (reach(stand_in.kind) * worth, index.lengths());
        for &Posting { doc, frequency } in &self.postings[start..] {
            let cell = &mut self.cells[doc as usize];
            let fill = most * (bm25.saturation(frequency, lengths[doc as usize]) - cell.typed);
            if fill > cell.fill {
                if cell.score == 0.0 {
                    self.touched.push(doc);
                }
                cell.score += fill - cell.fill;
                cell.fill = fill;
            }
        }
        Ok(worth)
    }

    /// Appends one posting for each document that holds any member, with their weighted frequency.
    fn read_members(&mut self, index: &Index, members: &[(Target, f32)]) -> index::Result<()> {
        let start = self.postings.len();
        for (target, weight) in members {
            let mut end = self.postings.len();
            match target {
                Target::Concept(concept) => {
                    index.read_postings(Term::Concept(*concept), &mut self.postings)?
                }
                Target::Stems(stems) => index.read_phrase_postings(stems, &mut self.postings)?,
            }
            if members.len() == 1 {
                self.postings[start..]
                    .iter_mut()
                    .for_each(|posting| posting.frequency *= weight);
                return Ok(());
            }
            for at in end..self.postings.len() {
                let Posting { doc, frequency } = self.postings[at];
                let place = &mut self.places[doc as usize];
                if *place == 0 {
                    self.postings[end] = Posting {
                        doc,
                        frequency: weight * frequency,
                    };
                    end += 1;
                    *place = end as u32;
                } else {
                    self.postings[*place as usize - 1].frequency += weight * frequency;
                }
            }
            self.postings.truncate(end);
        }
        self.postings[start..]
            .iter()
            .for_each(|posting| self.places[posting.doc as usize] = 0);
        Ok(())
    }

    /// The best documents that meet the query's operators and the caller's filter, and how many do.
    fn select(
        &self,
        index: &Index,
        request: &Request,
    ) -> index::Result<(Vec<(f32, DocId)>, usize)> {
        let read = |phrases: &[Vec<String>]| {
            phrases
                .iter()
                .map(|stems| index.phrase_postings(stems))
                .collect::<index::Result<Vec<_>>>()
        };
        let (required, excluded) = (
            read(&request.query.required)?,
            read(&request.query.excluded)?,
        );
        let is_allowed = |&&doc: &&DocId| {
            let holds = |postings: &Vec<Posting>| {
                postings
                    .binary_search_by_key(&doc, |posting| posting.doc)
                    .is_ok()
            };
            required.iter().all(holds)
                && !excluded.iter().any(holds)
                && request.accept.is_none_or(|accept| accept(doc))
        };
        let order = |a: &(f32, DocId), b: &(f32, DocId)| rank_order(index, *a, *b);
        let depth = request.depth.clamp(1, self.touched.len().max(1));
        let (mut best, mut least, mut total, mut capacity) = (Vec::new(), 0.0, 0, 2 * depth);
        for &doc in self.touched.iter().filter(is_allowed) {
            total += 1;
            let score = self.cells[doc as usize].score;
            if score >= least {
                best.push((score, doc));
                // Pruning goes by score alone and keeps ties, because comparing ids is slow.
                if best.len() == capacity {
                    least = best
                        .select_nth_unstable_by(depth - 1, |a, b| b.0.total_cmp(&a.0))
                        .1
                        .0;
                    best.retain(|&(score, _)| score >= least);
                    capacity = 2 * best.len();
                }
            }
        }
        if best.len() > depth {
            best.select_nth_unstable_by(depth, order);
            best.truncate(depth);
        }
        best.sort_unstable_by(order);
        Ok((best, total))
    }
}

/// The order of trec_eval: by descending score, then by descending id.
pub fn rank_order(index: &Index, a: (f32, DocId), b: (f32, DocId)) -> Ordering {
    b.0.total_cmp(&a.0)
        .then_with(|| index.id(b.1).cmp(index.id(a.1)))
}

/// At least as many documents as hold the target, without reading postings.
fn estimate_holding(index: &Index, target: &Target) -> index::Result<u32> {
    match target {
        Target::Concept(concept) => index.doc_freq(Term::Concept(*concept)),
        Target::Stems(stems) => stems.iter().try_fold(index.len() as u32, |least, stem| {
            Ok(least.min(index.doc_freq(Term::Stem(stem))?))
        }),
    }
}

/// BM25 of the whole query as a phrase, where its stop words carry much of it: *The Who*, *vitamin A*.
fn stop_phrase_scores(
    index: &Index,
    query: &Query,
    bm25: Bm25,
) -> index::Result<Vec<(DocId, f32)>> {
    let content = query
        .sequence
        .iter()
        .filter(|&&term| !query.terms[term].is_stop_word)
        .count();
    if query.stems.len() < 2 || content > MAX_CONTENT_OF_STOP_PHRASE {
        return Ok(Vec::new());
    }
    let postings = index.phrase_postings(&query.stems)?;
    // A content word already earns its own idf, and the phrase only what it adds to that.
    let mut idf = bm25.idf(postings.len());
    for term in query.terms.iter().filter(|term| !term.is_stop_word) {
        let own = bm25.idf(index.doc_freq(Term::Stem(&term.stem))? as usize);
        idf = (idf - own).clamp(0.0, own / 4.0);
    }
    let score = |p: &Posting| {
        (
            p.doc,
            query::TYPED_WEIGHT
                * idf
                * bm25.saturation(p.frequency, index.lengths()[p.doc as usize]),
        )
    };
    Ok(postings.iter().map(score).collect())
}

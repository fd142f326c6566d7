//! A document's place in a ranking, and the order of rankings.

use std::cmp::Ordering;

use super::Signals;
use crate::index::{DocId, Index};

#[derive(Clone, Debug)]
pub struct Ranked {
    pub doc: DocId,
    pub score: f32,
    /// Absent unless reranking gave the score.
    pub signals: Option<Box<Signals>>,
}

impl Ranked {
    pub fn new(doc: DocId, score: f32) -> Self {
        Self { doc, score, signals: None }
    }

    /// The order of trec_eval: by descending score, then by descending id.
    pub fn order(&self, other: &Self, index: &Index) -> Ordering {
        let by_id = || index.id(other.doc).cmp(index.id(self.doc));
        other.score.total_cmp(&self.score).then_with(by_id)
    }
}

//! The two halves of BM25, in Lucene's form.

use crate::index::Index;

#[derive(Clone, Copy)]
pub struct Bm25 {
    documents: f32,
    /// `k1 (1 - b)`
    fixed: f32,
    /// `k1 b / mean length`
    per_word: f32,
}

impl Bm25 {
    pub fn new(k1: f32, b: f32, index: &Index) -> Self {
        // The floor keeps 0 / 0 away from a missing word when k1 or the length is 0.
        let fixed = (k1 * (1.0 - b)).max(1e-6);
        Self {
            documents: index.len() as f32,
            fixed,
            per_word: k1 * b / index.mean_length().max(1.0),
        }
    }

    /// The same for texts this many times as long, such as titles.
    pub fn scaled(self, factor: f32) -> Self {
        Self { per_word: self.per_word / factor, ..self }
    }

    pub fn idf(&self, holding: usize) -> f32 {
        let holding = (holding as f32).min(self.documents);
        (1.0 + (self.documents - holding + 0.5) / (holding + 0.5)).ln()
    }

    /// From 0 towards 1 as a term's frequency in a text of this length grows.
    #[inline]
    pub fn saturation(&self, frequency: f32, length: f32) -> f32 {
        frequency / (frequency + self.fixed + self.per_word * length)
    }
}

//! BM25 over the sound grams of a query's Tamil words, which credits compounds and forms that
//! stems miss.

use std::collections::BTreeMap;

use super::bm25::Bm25;
use crate::index::{self, DocId, Index, Posting, Term};
use crate::query::Query;
use crate::text;

/// What a gram is worth beside a stem.
const GRAM_WEIGHT: f32 = 1.2;
/// A gram that recurs in a query is mostly a suffix, so its weight is raised to this power.
const REPETITION: f32 = 0.4;
const K1: f32 = 1.0;
/// Grams match by chance in proportion to a text's length, so length is discounted in full.
const B: f32 = 1.0;

/// Each document's score, in document order. Nearly all have one, so it never makes a hit by itself.
pub fn scores(index: &Index, query: &Query) -> index::Result<Vec<(DocId, f32)>> {
    let mut grams = BTreeMap::<_, f32>::new();
    for term in &query.terms {
        for gram in text::sound_grams(&term.normal) {
            *grams.entry(gram).or_default() += term.weight;
        }
    }
    if grams.is_empty() {
        return Ok(Vec::new());
    }
    let bm25 = Bm25::new(K1, B, index.len(), index.mean_length());
    let lengths = index.lengths();
    let (mut scores, mut postings) = (vec![0.0; lengths.len()], Vec::new());
    for (gram, weight) in grams {
        postings.clear();
        index.read_postings(Term::Gram(gram), &mut postings)?;
        let worth = GRAM_WEIGHT * weight.powf(REPETITION) * bm25.idf(postings.len());
        for &Posting { doc, frequency } in &postings {
            scores[doc as usize] += worth * bm25.saturation(frequency, lengths[doc as usize]);
        }
    }
    Ok((0..).zip(scores).filter(|&(_, score)| score > 0.0).collect())
}

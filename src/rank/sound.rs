//! BM25 over the sound grams of a query's Tamil words, which finds compounds and forms that stems miss.

use std::collections::BTreeMap;

use super::bm25::Bm25;
use crate::index::{self, DocId, Index, Posting, Term};
use crate::query::Query;
use crate::text::{self, Script};

/// What a gram is worth beside a stem.
const GRAM_WEIGHT: f32 = 0.5;

/// Each document's score, in document order. Nearly all have one, so it never makes a hit by itself.
pub fn scores(index: &Index, query: &Query, bm25: Bm25) -> index::Result<Vec<(DocId, f32)>> {
    let mut grams = BTreeMap::<_, f32>::new();
    for term in query
        .terms
        .iter()
        .filter(|term| term.script == Script::Tamil)
    {
        text::sound_grams(&term.normal)
            .for_each(|gram| *grams.entry(gram).or_default() += term.weight);
    }
    if grams.is_empty() {
        return Ok(Vec::new());
    }
    let (mut scores, mut postings) = (vec![0.0; index.lengths().len()], Vec::new());
    for (gram, weight) in grams {
        postings.clear();
        index.read_postings(Term::Gram(gram), &mut postings)?;
        let worth = GRAM_WEIGHT * weight * bm25.idf(postings.len());
        for &Posting { doc, frequency } in &postings {
            scores[doc as usize] +=
                worth * bm25.saturation(frequency, index.lengths()[doc as usize]);
        }
    }
    Ok((0..)
        .zip(scores)
        .filter(|&(_, score)| score > 0.0)
        .collect())
}

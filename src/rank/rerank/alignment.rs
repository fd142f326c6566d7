//! Aligns a query with a short text by gloss vectors: each term is met as far as the nearest word
//! of the text resembles it.

use multiversion::multiversion;

use crate::lexicon::{GLOSS_DIMENSIONS, StemKey};
use crate::query::{self, Query};
use crate::rank::retrieve::TermWorth;
use crate::vector::byte_cosine;

/// In more words than this, some word resembles anything.
const MAX_WORDS: usize = 64;

pub struct Aligner {
    terms: Vec<Term>,
}

struct Term {
    key: StemKey,
    vector: Option<&'static [i8; GLOSS_DIMENSIONS]>,
    /// Its part of the query's worth.
    share: f32,
}

impl Aligner {
    pub fn new(query: &Query, worths: &[TermWorth]) -> Self {
        let total: f32 = worths.iter().take(MAX_WORDS).map(|worth| worth.typed).sum();
        let term = |(term, worth): (&query::Term, &TermWorth)| {
            let key = term.searched_key();
            Term { key, vector: key.gloss_vector(), share: worth.typed / total }
        };
        Self { terms: query.terms.iter().zip(worths).take(MAX_WORDS).map(term).collect() }
    }

    /// How much of the query these words meet.
    pub fn align(&self, words: &[StemKey]) -> f32 {
        align(&self.terms, &words[..words.len().min(MAX_WORDS)])
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn align(terms: &[Term], words: &[StemKey]) -> f32 {
    let mut met = [0f32; MAX_WORDS];
    for &word in words {
        let vector = word.gloss_vector();
        for (term, met) in terms.iter().zip(&mut met) {
            let likeness = match (vector, term.vector) {
                _ if word == term.key => 1.0,
                (Some(a), Some(b)) => byte_cosine(a, b).min(1.0),
                _ => 0.0,
            };
            *met = met.max(likeness);
        }
    }
    terms.iter().zip(met).map(|(term, met)| term.share * met).sum()
}

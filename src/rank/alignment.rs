//! Aligns the words of a query and a short text by their gloss vectors: each is met as far as the
//! nearest word on the other side resembles it.

use multiversion::multiversion;

use super::plan::TermWorth;
use crate::lexicon::{GLOSS_DIMENSIONS, StemKey};
use crate::query::Query;
use crate::themes::Model;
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
        let term = |(term, worth): (&crate::query::Term, &TermWorth)| {
            let key = term.searched_key();
            Term { key, vector: key.gloss_vector(), share: worth.typed / total }
        };
        Self { terms: query.terms.iter().zip(worths).take(MAX_WORDS).map(term).collect() }
    }

    /// How much of the query these words meet, and how much of them the query meets.
    pub fn align(&self, words: &[StemKey], model: &Model) -> (f32, f32) {
        align(&self.terms, &words[..words.len().min(MAX_WORDS)], model)
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn align(terms: &[Term], words: &[StemKey], model: &Model) -> (f32, f32) {
    let (mut terms_met, mut words_met, mut words_total) =
        ([0f32; MAX_WORDS], 0.0, f32::MIN_POSITIVE);
    for &word in words {
        let (vector, mut met) = (word.gloss_vector(), 0f32);
        for (term, term_met) in terms.iter().zip(&mut terms_met) {
            let likeness = match (vector, term.vector) {
                _ if word == term.key => 1.0,
                (Some(a), Some(b)) => byte_cosine(a, b).min(1.0),
                _ => 0.0,
            };
            (met, *term_met) = (met.max(likeness), term_met.max(likeness));
        }
        let idf = model.usage(word).idf;
        (words_met, words_total) = (words_met + idf * met, words_total + idf);
    }
    (terms.iter().zip(terms_met).map(|(term, met)| term.share * met).sum(), words_met / words_total)
}

//! The parts of a score that only postings can give, since records hold no stop words and no sounds.

use std::collections::BTreeMap;

use super::TermWorth;
use crate::index::{self, Decoder, DocId, Posting, Term};
use crate::query::{Stage, TYPED_WEIGHT};
use crate::rank::bm25::Bm25;
use crate::rank::{Request, Signal, Signals};
use crate::text;

/// What a gram is worth beside a stem.
const GRAM_WEIGHT: f32 = 1.2;
/// A gram that recurs in a query is mostly a suffix, so its weight is raised to this power.
const GRAM_REPETITION: f32 = 0.4;
const GRAM_K1: f32 = 1.0;
/// Grams match by chance in proportion to a text's length, so length is discounted in full.
const GRAM_B: f32 = 1.0;

/// Documents in ascending order, each with a score.
type Scores = Vec<(DocId, f32)>;

#[derive(Default)]
pub struct Unrecorded {
    /// One for each term that is a stop word.
    stop_words: Vec<Scores>,
    stop_phrase: Scores,
    /// By document, since nearly all have one. Empty if the query has no Tamil.
    sounds: Vec<f32>,
}

impl Unrecorded {
    pub fn new(request: Request, worths: &[TermWorth]) -> index::Result<Self> {
        let Request { index, query, stages, .. } = request;
        let mut all = Self::default();
        for (term, worth) in query.terms.iter().zip(worths) {
            if term.is_stop_word && !stages.is_keyword() {
                all.stop_words.push(scores(request, &term.holders.postings(index)?, worth.typed));
            }
        }
        if stages.has(Stage::Wording) {
            all.stop_phrase = stop_phrase_scores(request)?;
        }
        if stages.has(Stage::Sound) {
            all.sounds = sound_scores(request)?;
        }
        Ok(all)
    }

    /// Adds what the terms have not earned already to the documents that they have made hits.
    pub fn raise(&self, scores: &mut [f32]) {
        let raise = |score: &mut f32, by: f32| *score += if *score > 0.0 { by } else { 0.0 };
        self.stop_phrase.iter().for_each(|&(doc, by)| raise(&mut scores[doc as usize], by));
        scores.iter_mut().zip(&self.sounds).for_each(|(score, &by)| raise(score, by));
    }

    /// Adds a document's scores, times `scale`, to its signals.
    pub fn measure(&self, doc: DocId, scale: f32, signals: &mut Signals) {
        let own = |scores: &Scores| {
            scores
                .binary_search_by_key(&doc, |&(doc, _)| doc)
                .map_or(0.0, |at| scale * scores[at].1)
        };
        signals[Signal::Words] += self.stop_words.iter().map(own).sum::<f32>();
        signals[Signal::Verbatim] += own(&self.stop_phrase);
        signals[Signal::Sound] += scale * self.sounds.get(doc as usize).unwrap_or(&0.0);
    }
}

fn scores(Request { index, bm25, .. }: Request, postings: &[Posting], worth: f32) -> Scores {
    let score = |&Posting { doc, frequency }| {
        (doc, worth * bm25.saturation(frequency, index.lengths()[doc as usize]))
    };
    postings.iter().map(score).collect()
}

/// BM25 of the whole query as a phrase, where it has little but stop words: *The Who*, *vitamin A*.
fn stop_phrase_scores(request: Request) -> index::Result<Scores> {
    let Request { index, query, bm25, .. } = request;
    let terms = query.sequence.iter().map(|&term| &query.terms[term]);
    let content: Vec<_> = terms.filter(|term| !term.is_stop_word).collect();
    if query.stems.len() < 2 || content.len() > 1 {
        return Ok(Vec::new());
    }
    let postings = index.phrase_postings(&query.stems)?;
    let mut idf = bm25.idf(postings.len());
    if let [word] = content[..] {
        // The word has earned its own idf, and its stop words must not outweigh it.
        let own = bm25.idf(word.holders.len());
        idf = (idf - own).clamp(0.0, own / 4.0);
    }
    Ok(scores(request, &postings, TYPED_WEIGHT * idf))
}

/// BM25 over the sound grams of the Tamil words, which credits compounds and forms that stems miss.
fn sound_scores(Request { index, query, .. }: Request) -> index::Result<Vec<f32>> {
    let mut grams = BTreeMap::<_, f32>::new();
    for term in &query.terms {
        for gram in text::sound_grams(&term.normal) {
            *grams.entry(gram).or_default() += term.weight;
        }
    }
    if grams.is_empty() {
        return Ok(Vec::new());
    }
    let (bm25, lengths) = (Bm25::new(GRAM_K1, GRAM_B, index), index.lengths());
    let mut scores = vec![0.0; lengths.len()];
    let (mut decoder, mut postings) = (Decoder::default(), Vec::new());
    for (gram, weight) in grams {
        postings.clear();
        decoder.read(index, &index.holders(Term::Gram(gram))?, &mut postings)?;
        let worth = GRAM_WEIGHT * weight.powf(GRAM_REPETITION) * bm25.idf(postings.len());
        for &Posting { doc, frequency } in &postings {
            scores[doc as usize] += worth * bm25.saturation(frequency, lengths[doc as usize]);
        }
    }
    Ok(scores)
}

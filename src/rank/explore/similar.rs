//! Documents like a given one. Its most telling words are searched for as a query, and the best
//! hits are then compared with it as a whole.

use foldhash::HashMap;

use super::chains;
use super::resemblance::{Common, Mix, portraits};
use crate::index::{self, DocId, Index, Term};
use crate::query::{Query, Syntax};
use crate::rank::{Error, Options, RERANK_DEPTH, Ranked, Result, Results, Searcher};
use crate::text;

const KEY_WORDS: usize = 25;
/// Key words are taken from this many of a document's first content words.
const WORDS_READ: usize = 5000;
const MIX: Mix = Mix { chains: 0.15, words: 0.3, glosses: 0.1, topics: 0.45 };
/// The part of a score that comes from the search, relative to its best hit.
const SEARCH_SHARE: f32 = 0.25;
const CONCEPTS_NAMED: usize = 5;

/// A word of the given document.
struct KeyWord {
    text: String,
    stem: String,
    count: f32,
}

impl Searcher {
    /// Finds the documents most like the one with this id, and names the concepts that each shares
    /// with it. Scores run from 0 to 1. At most 128 documents are returned in all.
    pub fn similar(&mut self, id: &str, options: &Options) -> Result<Results> {
        let index = &self.index().clone();
        let given = index.find(id)?.ok_or_else(|| Error::UnknownDocument(id.into()))?;
        let query = self.key_word_query(given, options)?;
        let (mut ranked, _) =
            self.rank(&query, options, RERANK_DEPTH, Some(&|doc| doc != given))?;
        ranked.truncate(RERANK_DEPTH);

        let docs: Vec<_> =
            [given].into_iter().chain(ranked.iter().map(|ranked| ranked.doc)).collect();
        let portraits = portraits(index, &docs, &Common::default())?;
        let (mix, best) = (
            MIX.within(options.stages()),
            ranked.first().map_or(1.0, |best| best.score.max(f32::MIN_POSITIVE)),
        );
        for (ranked, portrait) in ranked.iter_mut().zip(&portraits[1..]) {
            let score = SEARCH_SHARE * ranked.score / best
                + (1.0 - SEARCH_SHARE) * mix.of(portraits[0].cosines(portrait));
            *ranked = Ranked::new(ranked.doc, score.clamp(0.0, 1.0));
        }
        ranked.sort_unstable_by(|a, b| a.order(b, index));

        let mut results = self.present(&query, &ranked, ranked.len(), options)?;
        let by_doc: HashMap<_, _> = docs.iter().zip(&portraits).collect();
        for (hit, ranked) in results.hits.iter_mut().zip(options.page(&ranked)) {
            let shared = portraits[0].chains.shared(&by_doc[&ranked.doc].chains);
            hit.shared = chains::names(index, shared, &[given], CONCEPTS_NAMED);
        }
        // The senses of the key words are no choice for the user to make.
        Ok(Results { query: id.into(), words: Vec::new(), ..results })
    }

    fn key_word_query(&mut self, doc: DocId, options: &Options) -> Result<Query> {
        let words = key_words(self.index(), doc)?;
        let text: Vec<_> = words.iter().map(|word| word.text.as_str()).collect();
        let mut query = self.understand(&text.join(" "), Syntax::Plain, options)?;
        for term in &mut query.terms {
            let word = words.iter().find(|word| word.stem == term.stem);
            term.weight *= word.map_or(1.0, |word| 1.0 + word.count.ln());
        }
        Ok(query)
    }
}

/// A document's heaviest words by tf-idf, in its own order, so that phrases and senses survive.
fn key_words(index: &Index, doc: DocId) -> index::Result<Vec<KeyWord>> {
    let document = index.document(doc)?;
    let content = text::content_words(&document.title).chain(text::content_words(&document.text));
    let (mut words, mut places) = (Vec::new(), HashMap::default());
    for (word, stem) in
        content.filter(|(word, _)| word.len() <= text::MAX_STEM_BYTES).take(WORDS_READ)
    {
        let place = *places.entry(stem.clone()).or_insert(words.len());
        if place == words.len() {
            words.push(KeyWord { text: word.into(), stem, count: 0.0 });
        }
        words[place].count += 1.0;
    }
    let mut weighed = Vec::new();
    for (place, word) in words.into_iter().enumerate() {
        let holding = index.doc_freq(Term::Stem(&word.stem))?;
        // A word of this document alone can find only its synonyms, so it waits for spare room.
        let idf = if holding > 1 { (1.0 + index.len() as f32 / holding as f32).ln() } else { 0.0 };
        weighed.push(((1.0 + word.count.ln()) * idf, place, word));
    }
    weighed.sort_by(|a, b| b.0.total_cmp(&a.0));
    weighed.truncate(KEY_WORDS);
    weighed.sort_by_key(|&(_, place, _)| place);
    Ok(weighed.into_iter().map(|(.., word)| word).collect())
}

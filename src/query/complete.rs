//! Completes the word that is being typed, from the words of the collection.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use crate::index::{self, Index, Term};
use crate::text;

/// How many of a stem's shortest documents are read for its spelling, and how much of each.
const DOCUMENTS_READ: usize = 8;
const BYTES_READ: usize = 256 << 10;
/// Stems tried for each completion wanted, since some have no spelling that fits.
const STEMS_PER_COMPLETION: usize = 3;
/// Nobody types a longer word.
const MAX_PREFIX_BYTES: usize = 128;

/// A way to finish the last word of a query.
#[derive(Debug, Serialize)]
pub struct Completion {
    /// The word as a document writes it, in lower case.
    pub word: String,
    /// The whole query, with that word in place.
    pub query: String,
    /// How many documents hold the word in any inflection.
    pub documents: u32,
}

/// Up to `limit` indexed words that begin like the word at the very end of `query`, commonest first.
pub fn complete(index: &Index, query: &str, limit: usize) -> index::Result<Vec<Completion>> {
    let is_being_typed =
        |token: &text::Token| token.end == query.len() && token.range().len() <= MAX_PREFIX_BYTES;
    let Some(last) = text::tokens(query).last().filter(is_being_typed) else {
        return Ok(Vec::new());
    };
    let prefix = text::normalize(&query[last.range()]);
    let mut completions = Vec::new();
    for stem in stems(index, &prefix)?.iter().take(limit.saturating_mul(STEMS_PER_COMPLETION)) {
        if completions.len() == limit {
            break;
        }
        completions.extend(spell(index, stem, &prefix)?.map(|(word, documents)| Completion {
            query: format!("{}{word}", &query[..last.start]),
            word,
            documents,
        }));
    }
    completions.sort_by_key(|completion| Reverse(completion.documents));
    Ok(completions)
}

/// The indexed stems that a word with this prefix may have, commonest first.
fn stems(index: &Index, prefix: &str) -> index::Result<Vec<String>> {
    let mut counts = BTreeMap::<String, u32>::new();
    index.scan_stems(prefix, |stem, documents| {
        *counts.entry(stem.into()).or_default() += documents
    })?;
    // The typing may have gone past the stem, as `runni` has, or left its spelling, as `happy` has.
    let shorter = prefix.char_indices().skip(2).map(|(at, _)| &prefix[..at]);
    for stem in
        shorter.flat_map(|start| [start.into(), text::stem(start)]).chain([text::stem(prefix)])
    {
        counts.insert(stem.clone(), index.doc_freq(Term::Stem(&stem))?);
    }
    let mut stems: Vec<_> = counts
        .into_iter()
        .filter(|(stem, documents)| *documents > 0 && !text::is_stop_word(stem))
        .collect();
    stems.sort_by_key(|&(_, documents)| Reverse(documents));
    Ok(stems.into_iter().map(|(stem, _)| stem).collect())
}

/// The shortest word found with this stem and prefix, and how many live documents hold the stem.
fn spell(index: &Index, stem: &str, prefix: &str) -> index::Result<Option<(String, u32)>> {
    let mut holders = index.postings(Term::Stem(stem))?;
    let documents = holders.len() as u32;
    if holders.len() > DOCUMENTS_READ {
        holders.select_nth_unstable_by_key(DOCUMENTS_READ, |holder| {
            (index.lengths()[holder.doc as usize] as u32, index.id(holder.doc))
        });
    }
    let fits = |word: &&str| {
        let normal = text::normalize(word);
        normal.starts_with(prefix) && !text::is_stop_word(&normal) && text::stem(&normal) == stem
    };
    let mut words = Vec::new();
    for holder in holders.iter().take(DOCUMENTS_READ) {
        let document = index.document(holder.doc)?;
        let parts = [&document.title, &document.text]
            .map(|part| &part[..part.floor_char_boundary(BYTES_READ)]);
        let mut written = parts
            .into_iter()
            .flat_map(|part| text::tokens(part).map(move |token| &part[token.range()]));
        words.extend(written.find(fits).map(str::to_lowercase));
    }
    words.sort();
    Ok(words.into_iter().min_by_key(String::len).map(|word| (word, documents)))
}

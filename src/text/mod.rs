//! Strings to tokens, normal forms and stems.
//!
//! English and Tamil share one pipeline, and each word's script picks its rules:
//!
//! ```
//! use porul::text;
//!
//! let title = "Gulliver’s Cafés";
//! let words: Vec<&str> = text::tokens(title).map(|token| &title[token.range()]).collect();
//! assert_eq!(words, ["Gulliver’s", "Cafés"]);
//! assert_eq!(text::normalize("Cafés"), "cafes");
//! assert_eq!(text::stems("rivers மரங்களை"), text::stems("river மரம்"));
//! ```

mod english;
mod latin;
mod names;
mod script;
mod tamil;
mod tokenizer;

use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::xxh3_64;

pub use english::is_stop_word;
pub(crate) use names::Pronunciation;
pub use script::Script;
pub(crate) use tamil::{CompoundPart, compound_splits, list_if_compound, sound_grams};
pub use tokenizer::{Token, Tokens, tokens};

/// No stem is longer than this many bytes.
pub(crate) const MAX_STEM_BYTES: usize = 128;

/// The spelling that all ways of typing one token share.
///
/// Letter case and invisible characters go in every script. Latin words also lose accents,
/// ligatures, `'s` and the dots of an acronym; Tamil words have common typing slips repaired.
pub fn normalize(word: &str) -> String {
    if word.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return word.to_ascii_lowercase();
    }
    match Script::of(word) {
        Script::Latin | Script::Number => english::without_punctuation(latin::fold(word)),
        Script::Tamil => tamil::normalize(word),
        Script::Other => script::visible(word)
            .nfkc()
            .flat_map(char::to_lowercase)
            .map(|c| if c == 'ς' { 'σ' } else { c })
            .collect(),
    }
}

/// The term that the inflections of a normal form share.
///
/// Only an empty word has an empty stem, and none is longer than 128 bytes.
pub fn stem(normal: &str) -> String {
    // The stemmers are for words, and Snowball takes quadratic time on some long strings.
    if normal.len() > MAX_STEM_BYTES {
        return abbreviate(normal);
    }
    let stem = match Script::of(normal) {
        Script::Latin => english::stem(normal),
        Script::Tamil => tamil::stem(normal),
        Script::Number | Script::Other => return normal.to_owned(),
    };
    if (1..=MAX_STEM_BYTES).contains(&stem.len()) { stem } else { normal.to_owned() }
}

/// The stem of every word of a text, stop words included.
pub fn stems(text: &str) -> Vec<String> {
    tokens(text).map(|token| stem(&normalize(&text[token.range()]))).collect()
}

/// Each word of a text that is not a stop word, as written and as its stem.
pub(crate) fn content_words(text: &str) -> impl Iterator<Item = (&str, String)> {
    tokens(text).filter_map(|token| {
        let (word, normal) = (&text[token.range()], normalize(&text[token.range()]));
        (!is_stop_word(&normal)).then(|| (word, stem(&normal)))
    })
}

/// `FreshCheese` as `Fresh Cheese` and `XMLParser` as `XML Parser`, if the name is of that kind.
pub(crate) fn part_camel_case(name: &str) -> Option<String> {
    if name.contains(' ') {
        return None;
    }
    let (mut parted, mut before) = (String::new(), ' ');
    for (at, letter) in name.char_indices() {
        let after = &name[at + letter.len_utf8()..];
        let ends_acronym =
            before.is_uppercase() && after.starts_with(char::is_lowercase) && after != "s";
        if letter.is_uppercase() && (before.is_lowercase() || ends_acronym) {
            parted.push(' ');
        }
        parted.push(letter);
        before = letter;
    }
    (parted.len() > name.len()).then_some(parted)
}

/// A prefix and a hash, so that a very long token is still found, and only by itself.
fn abbreviate(long: &str) -> String {
    let prefix = &long[..long.floor_char_boundary(MAX_STEM_BYTES / 2)];
    format!("{prefix}~{:016x}", xxh3_64(long.as_bytes()))
}

#[cfg(test)]
mod tests;

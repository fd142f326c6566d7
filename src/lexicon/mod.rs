//! Princeton WordNet 3.0, embedded in the program and read in place.
//!
//! A *lemma* is a dictionary form, and an *entry* is a lemma with a part of speech. Each *sense* of
//! an entry is its place in a *synset*, a set of synonyms with a gloss and relations.
//!
//! ```
//! use porul::lexicon::Lexicon;
//!
//! let entry = Lexicon::embedded().lookup("Geese")[0];
//! assert_eq!(entry.lemma(), "goose");
//! let sense = entry.senses().next().unwrap();
//! assert_eq!(sense.key(), "goose%1:05:00::");
//! assert!(sense.synset().definition().starts_with("web-footed"));
//! ```

#[cfg(feature = "compile")]
pub mod compile;
mod dictionary;
mod morphy;
mod pointer;
pub(crate) mod table;
pub mod translations;
mod wordnet;
mod words;

pub(crate) use dictionary::Dictionary;
pub use pointer::{Pointer, Pos};
pub use translations::Translations;
pub(crate) use wordnet::LemmaId;
pub use wordnet::{Case, Entry, EntryId, Lexicon, Sense, SenseId, Synset, SynsetId};
pub(crate) use words::{GLOSS_DIMENSIONS, StemKey};

//! Words outside WordNet, linked to its synsets: Tamil, other languages and jargon.

mod builder;
mod lmf;
mod outcome;
mod tables;

use std::sync::LazyLock;

use bytes::Bytes;
use fst::{IntoStreamer, Streamer};

use super::{SynsetId, table};
use crate::source::{self, NamedFile};
pub(super) use builder::Builder;

/// Why a lexicon file or a compiled table was refused.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The file is not readable text.
    #[error(transparent)]
    Source(#[from] source::Error),
    /// The file is not well-formed XML.
    #[error("{place}: {reason}; is the WN-LMF file complete?")]
    Xml {
        /// The file and line.
        place: String,
        /// What the parser found.
        reason: String,
    },
    /// No word of the file reaches WordNet.
    #[error(
        "{file}: no entry resolves to WordNet 3.0{example}; a lexicon is an OMW tab file, WN-LMF \
         XML, or two columns of which one is English"
    )]
    NothingResolves {
        /// The file.
        file: String,
        /// A clause on its first entry, if it has any.
        example: String,
    },
    /// The bytes are not a compiled table.
    #[error("the compiled lexicon is damaged")]
    Damaged(#[from] fst::Error),
}

/// What the user should hear about lexicon files that were accepted.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The rows that were left out, each with its file, line and cause.
    pub bad_rows: Vec<String>,
    /// Remarks on rows that were kept.
    pub notes: Vec<String>,
}

/// The kinds of key in a table. A key is its kind, a subject, a zero byte and an object, and its
/// value is a weight.
#[derive(Clone, Copy)]
#[repr(u8)]
enum Link {
    /// From a phrase's stems to a synset.
    Sense = b's',
    /// From a synset to a phrase as written.
    Word = b'w',
    /// From the stems of either side of a word list's row to the other side as written.
    Pair = b'p',
}

impl Link {
    fn key(self, subject: &[u8], object: &[u8]) -> Vec<u8> {
        [&[self as u8], subject, &[0], object].concat()
    }
}

/// Longer entries are definitions or sentences, which no text repeats word for word.
const MAX_WORDS: usize = 12;

/// The stored weight of a link that is certain.
const CERTAIN: f32 = 255.0;

/// The embedded Tamil tables and the user's own lexicons, read in place. Cloning is cheap.
///
/// Phrases are looked up by their [stems](crate::text::stems), so any inflection finds them.
///
/// ```
/// use porul::lexicon::{Lexicon, Translations};
///
/// let senses = Translations::embedded().senses(&porul::text::stems("புறாக்கள்"));
/// assert!(senses.iter().any(|&(id, _)| Lexicon::embedded().synset(id).label() == "pigeon"));
/// ```
#[derive(Clone)]
pub struct Translations {
    tables: Vec<fst::Map<Bytes>>,
}

impl Translations {
    /// The Tamil tables of the Extended Open Multilingual Wordnet.
    pub fn embedded() -> Self {
        static EMBEDDED: LazyLock<Translations> = LazyLock::new(|| {
            let tables: [&[u8]; 2] =
                [table::embedded!("tamil-cldr"), table::embedded!("tamil-wiktionary")];
            let open =
                |table| fst::Map::new(Bytes::from_static(table)).expect("the table is a map");
            Translations { tables: tables.map(open).into() }
        });
        EMBEDDED.clone()
    }

    /// Compiles lexicon files into a table for [`Self::open`].
    pub fn compile(files: &[NamedFile]) -> Result<(Vec<u8>, Report), Error> {
        let mut builder = Builder::new(super::Lexicon::embedded());
        for file in files {
            builder.read(&file.name, &file.text()?)?;
        }
        Ok(builder.finish())
    }

    /// The embedded tables together with these lexicon files.
    pub fn read(files: &[NamedFile]) -> Result<(Self, Report), Error> {
        let (table, report) = Self::compile(files)?;
        Ok((Self::open(table.into())?, report))
    }

    /// A compiled table together with the embedded ones.
    pub fn open(table: Bytes) -> Result<Self, Error> {
        let mut translations = Self::embedded();
        translations.tables.push(fst::Map::new(table)?);
        Ok(translations)
    }

    /// The synsets that a word or phrase may mean, most probable first. The weights sum to 1.
    pub fn senses(&self, stems: &[impl AsRef<str>]) -> Vec<(SynsetId, f32)> {
        let mut senses = self.links(Link::Sense, &joined(stems), |id| {
            Some(SynsetId(u32::from_be_bytes(id.try_into().ok()?)))
        });
        let total: f32 = senses.iter().map(|sense| sense.1).sum();
        senses.iter_mut().for_each(|sense| sense.1 /= total);
        senses
    }

    /// Whether a longer phrase with [senses](Self::senses) starts with these stems.
    pub(crate) fn continues(&self, stems: &[impl AsRef<str>]) -> bool {
        let prefix = [&[Link::Sense as u8][..], &joined(stems), b" "].concat();
        self.tables.iter().any(|table| has_prefix(table, prefix.iter().copied()))
    }

    /// A quick test that rules out most of the stems that start no word or phrase with senses.
    pub(crate) fn may_start(&self, stem: &str) -> bool {
        let prefix = || [Link::Sense as u8].into_iter().chain(stem.bytes());
        self.tables.iter().any(|table| has_prefix(table, prefix()))
    }

    /// The words and phrases for a synset, each with the chance that it means it, likeliest first.
    pub fn words(&self, synset: SynsetId) -> Vec<(String, f32)> {
        self.links(Link::Word, &synset.0.to_be_bytes(), phrase)
    }

    /// What the user's word lists pair with a word or phrase, in either direction, whether or not
    /// WordNet knows it.
    pub fn pairs(&self, stems: &[impl AsRef<str>]) -> Vec<String> {
        let links = self.links(Link::Pair, &joined(stems), phrase);
        links.into_iter().map(|(phrase, _)| phrase).collect()
    }

    /// A subject's objects, heaviest first, each with its greatest weight in any table.
    fn links<T: Ord>(
        &self,
        link: Link,
        subject: &[u8],
        decode: fn(&[u8]) -> Option<T>,
    ) -> Vec<(T, f32)> {
        let prefix = link.key(subject, &[]);
        let mut links = Vec::new();
        for table in self.tables.iter().filter(|table| has_prefix(table, prefix.iter().copied())) {
            let mut keys = table.range().ge(&prefix).into_stream();
            while let Some((key, weight)) = keys.next()
                && let Some(object) = key.strip_prefix(&prefix[..])
            {
                links.extend(decode(object).map(|object| (object, weight as f32 / CERTAIN)));
            }
        }
        links.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        links.dedup_by(|a, b| a.0 == b.0);
        links.sort_by(|a, b| b.1.total_cmp(&a.1));
        links
    }
}

/// Much quicker than a range, and most words of most texts are in no table.
fn has_prefix(table: &fst::Map<Bytes>, mut prefix: impl Iterator<Item = u8>) -> bool {
    let fst = table.as_fst();
    let end = prefix.try_fold(fst.root(), |node, byte| {
        Some(fst.node(node.transition_addr(node.find_input(byte)?)))
    });
    end.is_some()
}

fn joined(stems: &[impl AsRef<str>]) -> Vec<u8> {
    let stems: Vec<&[u8]> = stems.iter().map(|stem| stem.as_ref().as_bytes()).collect();
    stems.join(&b' ')
}

fn phrase(bytes: &[u8]) -> Option<String> {
    String::from_utf8(bytes.to_vec()).ok()
}

#[cfg(test)]
mod tests;

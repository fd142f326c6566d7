//! What the annotator returns.

use std::ops::Range;

use crate::lexicon::{EntryId, Lexicon, Sense, StemKey};
use crate::ontology::ConceptId;
use crate::text::Script;

/// The number of a stem in one annotator's cache, dense from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StemId(pub u32);

/// The number of an exact spelling in one annotator's cache, dense from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FormId(pub u32);

/// One word of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word {
    /// Which of the annotated parts holds it.
    pub part: u8,
    /// Byte offset of its start within that part.
    pub start: u32,
    /// Byte offset of its end.
    pub end: u32,
    /// Its stem.
    pub stem: StemId,
    pub(crate) key: StemKey,
    /// Its spelling.
    pub form: FormId,
    /// Whether it is a [stop word](crate::text::is_stop_word). An acronym such as `US` is not.
    pub stop: bool,
    /// False for nearly every word that starts no label, and no WordNet phrase.
    pub(super) may_start_phrase: bool,
    /// The script that it is written in.
    pub script: Script,
}

impl Word {
    /// Its bytes within its part.
    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// How a unit came by its concepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnitKind {
    /// A single word of WordNet.
    Word,
    /// A WordNet phrase. Its parts follow it.
    Compound,
    /// A word or label inside a compound or a translated phrase.
    Part,
    /// One of the user's labels. Its words have no units of their own.
    Label,
    /// A word or phrase that reaches WordNet through [`Translations`](crate::lexicon::Translations).
    Translated,
}

impl UnitKind {
    /// How much the unit's concepts count. A word's own senses count less inside a compound, but
    /// they do count: *car* finds *automobile insurance*.
    pub(crate) fn weight(self) -> f32 {
        if self == Self::Part { 0.5 } else { 1.0 }
    }
}

/// A word or phrase that names concepts.
///
/// A stop word can be one, as *have* and *also* can. See [`Word::stop`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unit {
    /// Its place in [`Annotation::words`].
    pub words: Range<u32>,
    /// How it came by its concepts.
    pub kind: UnitKind,
    /// The WordNet entry of its most probable concept, unless it is a label or translated.
    pub entry: Option<EntryId>,
    /// Its place in [`Annotation::concepts`]. Never empty.
    pub concepts: Range<u32>,
}

/// The words, units and concepts of a text. Reuse one, and annotating allocates nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotation {
    /// Every word, stop words too.
    pub words: Vec<Word>,
    /// The units, in order of their first words.
    pub units: Vec<Unit>,
    /// Each unit's concepts with their probabilities, most probable first.
    pub concepts: Vec<(ConceptId, f32)>,
}

impl Annotation {
    /// The WordNet sense of a unit's most probable concept. For a translated word or a label, it is
    /// that of the synset's first English word.
    pub fn sense_of(&self, unit: &Unit) -> Option<Sense<'static>> {
        let (lexicon, synset) = (Lexicon::embedded(), self.concepts_of(unit)[0].0.synset()?);
        let own = unit.entry.and_then(|entry| lexicon.entry(entry).sense_in(synset));
        own.or_else(|| lexicon.synset(synset).senses().next())
    }

    /// A unit's concepts with their probabilities, most probable first.
    #[inline]
    pub fn concepts_of(&self, unit: &Unit) -> &[(ConceptId, f32)] {
        &self.concepts[unit.concepts.start as usize..unit.concepts.end as usize]
    }

    /// A unit's words.
    #[inline]
    pub fn words_of(&self, unit: &Unit) -> &[Word] {
        &self.words[unit.words.start as usize..unit.words.end as usize]
    }
}

//! What may fill the gap in a document that lacks a word of the query.

use serde::Serialize;

use crate::ontology::ConceptId;

/// Concepts or words whose occurrences together count as one substitute for a term.
#[derive(Clone, Debug)]
pub struct StandIn {
    /// What they are to the term.
    pub kind: Kind,
    /// The part of the term's worth that they can earn, up to 1.
    pub strength: f32,
    /// Each with how much one occurrence counts.
    pub members: Vec<(Target, f32)>,
    /// Whether it can make a document a hit, or only raises those found otherwise.
    pub finds: bool,
    /// The place in [`Query::units`](super::Query::units) of the word or phrase whose senses led to it.
    pub unit: Option<usize>,
}

impl StandIn {
    pub(super) fn new(kind: Kind, strength: f32, members: Vec<(Target, f32)>) -> Self {
        Self { kind, strength, members, finds: true, unit: None }
    }

    /// A stand-in of one word or phrase.
    pub(super) fn of_stems(kind: Kind, strength: f32, stems: Vec<String>) -> Self {
        Self::new(kind, strength, vec![(Target::Stems(stems), 1.0)])
    }
}

/// What a stand-in looks for in a document.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// A concept, in any of its words.
    Concept(ConceptId),
    /// These stems, next to each other.
    Stems(Vec<String>),
}

/// How a document's word answers a query's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// It is the same word, or an inflection of it.
    Literal,
    /// It is the same compound, written in one word or in two.
    Compound,
    /// It is what the query's word seems to be a misspelling of.
    Spelling,
    /// It has the same sense.
    Synonym,
    /// It has the same sense in another language.
    Translation,
    /// It is a kind or an instance of it.
    Narrower,
    /// It is derived from it, or the other way round.
    Derived,
    /// It is a name of the same sound in another script.
    Sound,
    /// It is the term added by Wu-Palmer similarity.
    Added,
    /// WordNet describes it in like words.
    Gloss,
    /// The collection uses it in like documents.
    Collection,
    /// The query's word is a kind of it.
    Broader,
    /// It is a part of it, a whole, or otherwise related.
    Related,
}

impl Kind {
    /// The words between a document's word and the query's: *poodle* is a kind of *dog*.
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Literal => "is a form of",
            Self::Compound => "is another way to write",
            Self::Spelling => "is the nearest spelling to",
            Self::Synonym => "is a synonym of",
            Self::Translation => "is a translation of",
            Self::Narrower => "is a kind of",
            Self::Derived => "is a related form of",
            Self::Sound => "sounds like",
            Self::Added => "is the nearest term to",
            Self::Gloss => "is defined much like",
            Self::Collection => "is used here together with",
            Self::Broader => "is broader than",
            Self::Related => "is related to",
        }
    }

    /// What it is worth beside the typed word when candidates are chosen, and when the best of
    /// several must be picked. It is not tuned, so that tuning never changes what can be found.
    pub(crate) fn reach(self) -> f32 {
        match self {
            Self::Literal | Self::Added => 1.0,
            Self::Compound | Self::Spelling | Self::Translation | Self::Sound => 0.9,
            Self::Synonym => 0.7,
            Self::Narrower | Self::Derived | Self::Gloss => 0.5,
            Self::Collection => 0.4,
            Self::Broader | Self::Related => 0.25,
        }
    }
}

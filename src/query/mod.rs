//! Text to one weighted, expanded query.
//!
//! A [`Query`] has a [`Term`] for each distinct content word. A term's [`StandIn`]s are what may fill
//! the gap in a document that lacks the word: its synonyms, narrower terms, neighbours and so on.

mod complete;
mod compounds;
pub(crate) mod conditions;
mod enhance;
mod importance;
mod names;
mod neighbours;
mod relations;
mod senses;
mod spelling;
mod stage;
mod syntax;
mod translate;
mod understand;

use serde::Serialize;

use crate::lexicon::StemKey;
use crate::ontology::ConceptId;
use crate::text::Script;
pub use complete::{Completion, complete};
pub use conditions::{ConditionError, MAX_REQUIREMENTS, MAX_TERMS};
pub use enhance::{Addition, additions};
pub use stage::{Mode, Stage, Stages};
pub use syntax::Syntax;

/// The longest query, in bytes.
pub const MAX_QUERY_BYTES: usize = 64 << 10;
/// The most concepts and words that may stand in for the terms of one query, whatever its length.
pub const MAX_EXPANSION: usize = 8192;

/// The weight of a term that the user marked with asterisks.
pub const EMPHASISED_WEIGHT: f32 = 1.0;
/// The weight of an ordinary term.
pub const TYPED_WEIGHT: f32 = 0.6;
/// The weight of a term added from the ontology.
pub const ADDED_WEIGHT: f32 = 0.3;

/// A query as it was understood.
#[derive(Debug, Default)]
pub struct Query {
    /// As it was typed.
    pub text: String,
    /// The distinct words that count, in order of first appearance.
    pub terms: Vec<Term>,
    /// Its words and phrases with their senses.
    pub units: Vec<Unit>,
    /// The terms added by Wu-Palmer similarity.
    pub added: Vec<Addition>,
    /// Without its operators and the words that it excludes.
    pub(crate) plain: String,
    /// Every occurrence of a term, in order.
    pub(crate) sequence: Vec<usize>,
    /// Every stem in order, stop words too.
    pub(crate) stems: Vec<String>,
    /// The [`wording_hash`](crate::index::wording_hash) of all its words.
    pub(crate) wording: u32,
    /// Phrases that a hit must hold, and must not.
    pub(crate) required: Vec<Vec<String>>,
    pub(crate) excluded: Vec<Vec<String>>,
}

/// A word of the query.
#[derive(Debug)]
pub struct Term {
    /// As it was typed.
    pub text: String,
    /// Its normal form.
    pub normal: String,
    /// What the index knows it by.
    pub stem: String,
    /// [`TYPED_WEIGHT`] or [`EMPHASISED_WEIGHT`] for each time that it occurs.
    pub weight: f32,
    /// The indexed word that it was taken to be a misspelling of.
    pub correction: Option<String>,
    /// What may fill its gap.
    pub stand_ins: Vec<StandIn>,
    /// What its weight is multiplied by, for how much the word tends to say.
    pub importance: f32,
    pub(crate) key: StemKey,
    pub(crate) script: Script,
    pub(crate) is_stop_word: bool,
    /// The unit that it first occurred in, which for a word of a phrase is the phrase.
    pub(crate) unit: Option<usize>,
}

/// A word or phrase of the query that has senses.
#[derive(Debug)]
pub struct Unit {
    /// As it was typed.
    pub text: String,
    /// Where it is in the query, in bytes.
    pub span: std::ops::Range<usize>,
    /// Its possible senses and their probabilities, most probable first.
    pub senses: Vec<(ConceptId, f32)>,
    /// Whether the user chose the sense, as in `bank#2`.
    pub chosen: bool,
    pub(crate) kind: crate::annotate::UnitKind,
    /// Its places in [`Query::terms`].
    pub(crate) terms: Vec<usize>,
}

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
    /// The place in [`Query::units`] of the word or phrase whose senses led to it.
    pub unit: Option<usize>,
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
}

impl Term {
    /// The key of its correction, or else its own.
    pub(crate) fn searched_key(&self) -> StemKey {
        self.correction.as_ref().map_or(self.key, |word| StemKey::of(&crate::text::stem(word)))
    }
}

impl StandIn {
    /// A stand-in of one word or phrase.
    fn of_stems(kind: Kind, strength: f32, stems: Vec<String>) -> Self {
        Self { kind, strength, members: vec![(Target::Stems(stems), 1.0)], finds: true, unit: None }
    }
}

impl Query {
    /// The stems of its terms and of the added ones, each with its weight.
    pub(crate) fn weighted_keys(&self) -> Vec<(StemKey, f32)> {
        let added = self.added.iter().flat_map(|addition| crate::text::stems(&addition.term));
        let typed = self.terms.iter().map(|term| (term.searched_key(), term.weight));
        typed.chain(added.map(|stem| (StemKey::of(&stem), ADDED_WEIGHT))).collect()
    }

    /// How many concepts and words stand in for terms; never more than [`MAX_EXPANSION`].
    pub fn expansion(&self) -> usize {
        self.terms
            .iter()
            .flat_map(|term| &term.stand_ins)
            .map(|stand_in| stand_in.members.len())
            .sum()
    }
}

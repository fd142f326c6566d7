//! Text to one weighted, expanded query.
//!
//! `syntax` takes out the operators, and `understand` makes a term of each distinct content word.
//! `senses` and `importance` weigh the terms, and `expand` gives each its stand-ins: the synonyms,
//! narrower terms and so on that may fill the gap in a document that lacks the word.

mod complete;
pub(crate) mod conditions;
mod expand;
mod importance;
mod senses;
mod stage;
mod stand_in;
mod syntax;
mod understand;

use std::ops::Range;

use foldhash::HashMap;

use crate::annotate::UnitKind;
use crate::index::{self, Holders, Index};
use crate::lexicon::StemKey;
use crate::ontology::ConceptId;
use crate::text::{self, Script};
pub use complete::{Completion, complete};
pub use conditions::ConditionError;
pub use expand::Addition;
pub(crate) use stage::Stages;
pub use stage::{Mode, Stage};
pub use stand_in::Kind;
pub(crate) use stand_in::{StandIn, Target};
pub(crate) use syntax::Syntax;

/// The longest query, in bytes.
pub const MAX_QUERY_BYTES: usize = 64 << 10;
/// The most concepts and words that may stand in for the terms of one query, whatever its length.
pub const MAX_EXPANSION: usize = 8192;

/// The weight of a term that the user marked with asterisks.
pub(crate) const EMPHASISED_WEIGHT: f32 = 1.0;
/// The weight of an ordinary term.
pub(crate) const TYPED_WEIGHT: f32 = 0.6;
/// The weight of a term added from the ontology.
pub const ADDED_WEIGHT: f32 = 0.3;

/// Senses less probable than this are shown, but not searched for.
const LEAST_PROBABILITY: f32 = 0.15;

/// A query as it was understood.
#[derive(Default)]
pub(crate) struct Query {
    /// As it was typed.
    pub text: String,
    /// The distinct words that count, in order of first appearance.
    pub terms: Vec<Term>,
    /// Its words and phrases with their senses.
    pub units: Vec<Unit>,
    /// The terms added by Wu-Palmer similarity.
    pub added: Vec<Addition>,
    /// Without its operators and the words that it excludes.
    pub plain: String,
    /// Every occurrence of a term, in order.
    pub sequence: Vec<usize>,
    /// Every stem in order, stop words too.
    pub stems: Vec<String>,
    /// The [`wording_hash`](crate::index::wording_hash) of all its words.
    pub wording: u32,
    /// Phrases that a hit must hold, and must not.
    pub required: Vec<Vec<String>>,
    pub excluded: Vec<Vec<String>>,
    /// The senses that were looked up in order to settle them.
    counted_senses: HashMap<ConceptId, Holders>,
}

/// A word of the query.
pub(crate) struct Term {
    /// As it was typed.
    pub text: String,
    /// Its normal form.
    pub normal: String,
    /// What the index knows it by.
    pub stem: String,
    /// The documents that hold the stem.
    pub holders: Holders,
    /// [`TYPED_WEIGHT`] or [`EMPHASISED_WEIGHT`] for each time that it occurs.
    pub weight: f32,
    /// The indexed word that it was taken to be a misspelling of.
    pub correction: Option<String>,
    /// What may fill its gap.
    pub stand_ins: Vec<StandIn>,
    /// What its weight is multiplied by, for how much the word tends to say.
    pub importance: f32,
    pub key: StemKey,
    pub script: Script,
    pub is_stop_word: bool,
    /// The unit that it first occurred in, which for a word of a phrase is the phrase.
    pub unit: Option<usize>,
}

/// A word or phrase of the query that has senses.
pub(crate) struct Unit {
    /// As it was typed.
    pub text: String,
    /// Where it is in the query, in bytes.
    pub span: Range<usize>,
    /// Its possible senses and their probabilities, most probable first.
    pub senses: Vec<(ConceptId, f32)>,
    /// Whether the user chose the sense, as in `bank#2`.
    pub chosen: bool,
    pub kind: UnitKind,
    /// Its places in [`Query::terms`].
    pub terms: Vec<usize>,
}

impl Term {
    /// The key of its correction, or else its own.
    pub fn searched_key(&self) -> StemKey {
        self.correction.as_ref().map_or(self.key, |word| StemKey::of(&text::stem(word)))
    }
}

impl Unit {
    /// The senses that are searched for: the most probable, and any other that is plausible.
    pub fn likely_senses(&self) -> &[(ConceptId, f32)] {
        let plausible =
            self.senses.iter().take_while(|(_, probability)| *probability >= LEAST_PROBABILITY);
        &self.senses[..plausible.count().max(1)]
    }

    /// Whether the user has fixed its meaning, by choosing a sense or by defining the phrase. Its
    /// words alone then do not show that a document has the concept.
    pub fn is_fixed(&self) -> bool {
        self.chosen || self.kind == UnitKind::Label
    }
}

impl Query {
    /// Whether the user chose the sense of this term.
    pub fn is_chosen(&self, term: &Term) -> bool {
        term.unit.is_some_and(|unit| self.units[unit].chosen)
    }

    /// The documents that hold a stand-in's member.
    pub fn holders(&self, target: &Target, index: &Index) -> index::Result<Holders> {
        match target {
            Target::Stems(stems) => index.phrase_holders(stems),
            Target::Concept(concept) => match self.counted_senses.get(concept) {
                Some(holders) => Ok(holders.clone()),
                None => index.holders(index::Term::Concept(*concept)),
            },
        }
    }

    /// The stems of its terms and of the added ones, each with its weight.
    pub fn weighted_keys(&self) -> Vec<(StemKey, f32)> {
        let added = self.added.iter().flat_map(|addition| text::stems(&addition.term));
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

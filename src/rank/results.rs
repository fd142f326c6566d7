//! What a search returns. Serialised, it is the output of `porul search --json`.

use serde::Serialize;

use super::{About, Evidence, Fit, Group, Round, Signal};
use crate::ontology::Degrees;
use crate::query::{Addition, Kind};

/// One page of a ranking, and how the query was understood.
#[derive(Debug, Default, Serialize)]
pub struct Results {
    /// As it was typed.
    pub query: String,
    /// How many documents match.
    pub total: usize,
    /// Best first.
    pub hits: Vec<Hit>,
    /// The query's words and phrases that have senses.
    pub words: Vec<QueryWord>,
    /// The words that were taken for misspellings.
    pub corrections: Vec<Correction>,
    /// The terms, their weights and their stand-ins, if an explanation was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub understood: Option<Understood>,
    /// The themes of the best hits, strongest first.
    pub themes: Vec<ThemeShare>,
    /// The clusters of the hits, if they were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<Group>,
    /// The individuals that the search is about, if it has constraints.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub about: Option<About>,
    /// The rounds of widening that the hits come from, if the query was relaxed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rounds: Vec<Round>,
    /// What the user should know about the conditions, such as a term that nothing defines.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// A document that matches.
#[derive(Debug, Serialize)]
pub struct Hit {
    /// The document's id.
    pub id: String,
    /// Comparable only within one ranking.
    pub score: f32,
    /// Empty if it has none.
    pub title: String,
    /// The passage of its text that shows the match best.
    pub snippet: Snippet,
    /// How certainly and how possibly it meets the conditions or, without any, every term.
    #[serde(flatten)]
    pub degrees: Degrees,
    /// How it meets the conditions, if there are any or the query was relaxed.
    #[serde(flatten)]
    pub fit: Option<Fit>,
    /// Each distinct way in which it matches, at its first place.
    pub matches: Vec<Match>,
    /// Every match within the title and the snippet, in order and without overlaps.
    pub highlights: Vec<Match>,
    /// Its other fields.
    pub fields: serde_json::Map<String, serde_json::Value>,
    /// The concepts that it shares with the document that it is like, heaviest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shared: Vec<String>,
    /// Its degrees in a search about individuals.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    /// The parts of its score, largest first, if an explanation was asked for. They add up to it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Vec<Share>>,
}

/// A passage of a document's text.
#[derive(Debug, Default, Serialize)]
pub struct Snippet {
    /// The passage, as written.
    pub text: String,
    /// Where it starts in the text, in bytes.
    pub start: usize,
    /// Whether the text goes on after it.
    pub more: bool,
}

/// A word or phrase of a document that answers one of the query.
#[derive(Clone, Debug, Serialize)]
pub struct Match {
    /// The query's.
    pub query: String,
    /// The document's.
    pub text: String,
    /// What the document's is to the query's.
    pub relation: Kind,
    /// Where it is.
    pub field: Part,
    /// Its first byte in that title or whole text.
    pub start: usize,
    /// The byte after its last.
    pub end: usize,
}

/// A searched part of a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    /// The title.
    Title,
    /// The text.
    Text,
}

/// What one signal adds to a score.
#[derive(Debug, Serialize)]
pub struct Share {
    /// Absent for the first-stage score of a hit that was too far down to be reranked.
    pub signal: Option<Signal>,
    /// The signal's value times its weight.
    pub share: f32,
}

/// A word or phrase of the query, and what it may mean.
#[derive(Debug, Serialize)]
pub struct QueryWord {
    /// As it was typed.
    pub text: String,
    /// Its first byte in the query.
    pub start: usize,
    /// The byte after its last, before any `#2`.
    pub end: usize,
    /// Whether the user chose its sense.
    pub chosen: bool,
    /// The most probable sense first, then the others that are searched for or that the collection
    /// uses.
    pub senses: Vec<SenseUse>,
}

impl QueryWord {
    /// Whether the query leaves its sense open, and the collection often uses it in another.
    pub fn is_ambiguous(&self) -> bool {
        let counts = self
            .senses
            .iter()
            .filter(|sense| sense.name.is_some())
            .filter_map(|sense| sense.documents);
        let (total, most) = (counts.clone().sum::<usize>(), counts.max().unwrap_or(0));
        !self.chosen && self.senses[0].probability < 0.9 && (total - most) * 10 >= total.max(1)
    }
}

/// One sense of a query's word.
#[derive(Debug, Serialize)]
pub struct SenseUse {
    /// What to type to choose it, such as `bank#2`. Absent for a concept of the user's ontology.
    pub name: Option<String>,
    /// Its definition, or the labels of a concept of the user's ontology.
    pub gloss: String,
    /// Its probability in this query.
    pub probability: f32,
    /// Whether it is probable enough to be searched for.
    pub searched: bool,
    /// How many documents hold both the word and this sense. Counted for short queries only.
    pub documents: Option<usize>,
}

/// A word that is in neither the collection nor the lexicon, and the indexed word searched for instead.
#[derive(Debug, Serialize)]
pub struct Correction {
    /// As it was typed.
    pub typed: String,
    /// The nearest indexed word.
    pub searched: String,
}

/// The query as the ranking saw it.
#[derive(Debug, Serialize)]
pub struct Understood {
    /// Its terms.
    pub terms: Vec<UnderstoodTerm>,
    /// The terms added by Wu-Palmer similarity, which have the weight 0.3.
    pub added: Vec<Addition>,
    /// How many concepts and words stand in for the terms.
    pub expansion: usize,
}

/// A term and what may fill its gap.
#[derive(Debug, Serialize)]
pub struct UnderstoodTerm {
    /// As it was typed.
    pub text: String,
    /// What the index knows it by.
    pub stem: String,
    /// 0.6 for each time that it was typed, and 1 for each time that it was emphasised.
    pub weight: f32,
    /// The first few stand-ins of each kind.
    pub stand_ins: std::collections::BTreeMap<Kind, Vec<String>>,
}

/// A theme's part in a result list.
#[derive(Debug, Serialize)]
pub struct ThemeShare {
    /// The theme's name.
    pub name: String,
    /// From 0 to 1.
    pub share: f32,
}

//! Why a unit has the sense that it has.

use serde::Serialize;

/// What decided a sense.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    /// It is one of the user's labels.
    Label,
    /// The word has no other sense.
    Monosemous,
    /// Nothing else decided, so the first sense stands.
    Default,
    /// It is the commonest sense, and the context does not say otherwise.
    Frequency,
    /// The word's capitals, or their absence.
    LetterCase,
    /// The words next to it.
    Collocation,
    /// Its gloss fits the words of the text.
    Gloss,
    /// The word has this sense elsewhere in the text.
    Discourse,
    /// A synonym is already fixed in this sense.
    SynonymOfFixed,
    /// Another open word has the same synset.
    SharedSynset,
    /// Another open word has a sense with the same hypernym.
    SharedParent,
    /// It is a parent or child of a fixed sense.
    LinkToFixed,
}

impl Reason {
    /// A few words for a reader.
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Label => "your label",
            Self::Monosemous => "only sense",
            Self::Default => "first sense",
            Self::Frequency => "commonest sense",
            Self::LetterCase => "letter case",
            Self::Collocation => "usage",
            Self::Gloss => "topic",
            Self::Discourse => "as elsewhere in the text",
            Self::SynonymOfFixed | Self::SharedSynset => "synonym",
            Self::SharedParent => "same kind",
            Self::LinkToFixed => "broader or narrower",
        }
    }
}

/// The main reason for a unit's most probable sense.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evidence {
    /// What decided.
    pub reason: Reason,
    /// The words that it rests on, as places in [`Annotation::words`](super::Annotation::words).
    pub words: Vec<u32>,
}

impl From<Reason> for Evidence {
    fn from(reason: Reason) -> Self {
        Self { reason, words: Vec::new() }
    }
}

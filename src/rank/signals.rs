//! The kinds of evidence that a document answers a query.

use serde::{Deserialize, Serialize};

use crate::query::{Kind, Stage, Stages};

/// Declares each signal once: its meaning, its stage, and its default weights for short and long
/// documents.
macro_rules! signals {
    ($($(#[$doc:meta])+ $name:ident: $stage:expr, $short:literal, $long:literal;)+) => {
        /// One kind of evidence that a document answers a query. Each is about 1 at its strongest.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Signal {
            $($(#[$doc])+ $name,)+
        }

        impl Signal {
            /// Every signal.
            pub const ALL: &[Self] = &[$(Self::$name),+];
            const STAGES: &[Option<Stage>] = &[$($stage),+];
            pub(super) const DEFAULTS: [[f32; 2]; Self::ALL.len()] = [$([$short, $long]),+];
        }
    };
}

signals! {
    /// BM25 over the typed words.
    Words: None, 1.0, 1.0;
    /// BM25 over the title, where a document has both title and text.
    Title: Some(Stage::Wording), 0.22, 0.3;
    /// BM25 over pairs of words that are adjacent in the query.
    Pairs: Some(Stage::Wording), 0.15, 0.1;
    /// The query is the title word for word, or a phrase of stop words that the document holds.
    Verbatim: Some(Stage::Wording), 1.0, 1.0;
    /// BM25 over the sounds of Tamil words.
    Sound: Some(Stage::Sound), 1.5, 1.5;
    /// The gap that a missing word leaves, filled by another spelling of it.
    Spellings: Some(Stage::Spelling), 1.0, 1.0;
    /// The same, filled by a synonym.
    Synonyms: Some(Stage::Relations), 0.85, 0.95;
    /// The same, filled by a translation or a name of the same sound.
    Translations: Some(Stage::Relations), 1.2, 1.2;
    /// The same, filled by a narrower term.
    Narrower: Some(Stage::Relations), 0.81, 0.77;
    /// The same, filled by a derived form.
    Derived: Some(Stage::Relations), 0.96, 0.83;
    /// The same, filled by a broader term.
    Broader: Some(Stage::Relations), 0.2, 0.2;
    /// The same, filled by a part, a whole or a related term.
    Related: Some(Stage::Relations), 0.2, 0.2;
    /// The same, filled by the term added through Wu-Palmer similarity.
    Added: Some(Stage::Relations), 1.0, 0.98;
    /// The same, filled by a word that WordNet describes alike.
    GlossNeighbours: Some(Stage::Glosses), 0.7, 0.55;
    /// The same, filled by a word that the collection uses alike.
    CollectionNeighbours: Some(Stage::Themes), 0.46, 0.49;
    /// Negative: the part of the words' score that comes from their use in another sense.
    OtherSense: Some(Stage::Senses), 0.1, 0.1;
    /// The cosine of query and document over the concepts of the user's ontology. The published
    /// blend weighs it equally with the words.
    Ontology: Some(Stage::Relations), 1.0, 1.0;
    /// QPM's necessity: how well the worst-met important term is met.
    Necessity: Some(Stage::Qpm), 0.18, 0.1;
    /// In short texts: how nearly each query word is met by some word, by their gloss vectors.
    QueryAligned: Some(Stage::Glosses), 0.77, 0.0;
    /// The cosine of the document's topic vector, learned from the collection, with that of the
    /// best hits.
    Topics: Some(Stage::Themes), 0.22, 1.05;
    /// With the user's own clouds: one less the distance between the theme shares of query and
    /// document.
    Themes: Some(Stage::Themes), 0.4, 0.4;
    /// With the user's own clouds: the fuzzy rules' rate, times the score that they rate.
    FuzzyRate: Some(Stage::Themes), 0.4, 0.4;
    /// With a sentence encoder: its cosine of query and document, times the best score without it.
    Encoder: None, 2.0, 2.0;
}

impl Signal {
    /// The signal that a kind of stand-in earns.
    pub(crate) fn of(kind: Kind) -> Self {
        match kind {
            Kind::Literal => Self::Words,
            Kind::Compound | Kind::Spelling => Self::Spellings,
            Kind::Synonym => Self::Synonyms,
            Kind::Translation | Kind::Sound => Self::Translations,
            Kind::Narrower => Self::Narrower,
            Kind::Derived => Self::Derived,
            Kind::Added => Self::Added,
            Kind::Gloss => Self::GlossNeighbours,
            Kind::Collection => Self::CollectionNeighbours,
            Kind::Broader => Self::Broader,
            Kind::Related => Self::Related,
        }
    }

    /// Its name in a file of weights.
    pub fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().into()
    }
}

/// A number for each [`Signal`]: its value for one document, or its weight.
#[derive(Clone, Copy, Debug)]
pub struct Signals(pub [f32; Signal::ALL.len()]);

impl Signals {
    pub const ZERO: Self = Self([0.0; _]);

    /// The same, with 0 for each signal whose stage is off.
    pub fn within(self, stages: Stages) -> Self {
        let is_on = |at: usize| Signal::STAGES[at].is_none_or(|stage| stages.has(stage));
        Self(std::array::from_fn(|at| if is_on(at) { self.0[at] } else { 0.0 }))
    }

    pub fn weighted_sum(&self, weights: &Self) -> f32 {
        self.0.iter().zip(&weights.0).map(|(value, weight)| value * weight).sum()
    }
}

impl std::ops::Index<Signal> for Signals {
    type Output = f32;

    fn index(&self, signal: Signal) -> &f32 {
        &self.0[signal as usize]
    }
}

impl std::ops::IndexMut<Signal> for Signals {
    fn index_mut(&mut self, signal: Signal) -> &mut f32 {
        &mut self.0[signal as usize]
    }
}

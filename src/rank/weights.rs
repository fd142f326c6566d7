//! Every number that weighs one kind of evidence against another.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Error, Result};
use crate::query::{Kind, Stage, Stages};

/// Declares each signal once: its meaning, its stage, and its default weights for short and long documents.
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
            const DEFAULTS: [Graded; Self::ALL.len()] = [$(Graded { short: $short, long: $long }),+];
        }
    };
}

signals! {
    /// BM25 over the typed words.
    Words: None, 1.0, 1.0;
    /// BM25 over the title, where a document has both title and text.
    Title: Some(Stage::Wording), 0.3, 0.3;
    /// BM25 over pairs of words that are adjacent in the query.
    Pairs: Some(Stage::Wording), 0.15, 0.15;
    /// The query is the title word for word, or a phrase of stop words that the document holds.
    Verbatim: Some(Stage::Wording), 1.0, 1.0;
    /// BM25 over the sounds of Tamil words.
    Sound: Some(Stage::Sound), 1.5, 1.5;
    /// The gap that a missing word leaves, filled by another spelling of it.
    Spellings: Some(Stage::Spelling), 1.0, 1.0;
    /// The same, filled by a synonym.
    Synonyms: Some(Stage::Relations), 0.8, 0.8;
    /// The same, filled by a translation or a name of the same sound.
    Translations: Some(Stage::Relations), 1.2, 1.2;
    /// The same, filled by a narrower term.
    Narrower: Some(Stage::Relations), 0.6, 0.6;
    /// The same, filled by a derived form.
    Derived: Some(Stage::Relations), 0.6, 0.6;
    /// The same, filled by a broader term.
    Broader: Some(Stage::Relations), 0.2, 0.2;
    /// The same, filled by a part, a whole or a related term.
    Related: Some(Stage::Relations), 0.2, 0.2;
    /// The same, filled by the term added through Wu-Palmer similarity.
    Added: Some(Stage::Relations), 1.0, 1.0;
    /// The same, filled by a word that WordNet describes alike.
    GlossNeighbours: Some(Stage::Glosses), 0.6, 0.6;
    /// The same, filled by a word that the collection uses alike.
    CollectionNeighbours: Some(Stage::Themes), 0.5, 0.5;
    /// Negative: the part of the words' score that comes from their use in another sense.
    OtherSense: Some(Stage::Senses), 0.2, 0.2;
    /// The cosine of query and document over the concepts of the user's ontology.
    Ontology: Some(Stage::Relations), 0.5, 0.5;
    /// The idf-weighted mean of how well each term is met.
    Coverage: Some(Stage::Qpm), 0.15, 0.15;
    /// QPM's necessity: how well the worst-met important term is met.
    Necessity: Some(Stage::Qpm), 0.3, 0.3;
    /// In short texts: how nearly each query word is met by some word, by their gloss vectors.
    QueryAligned: Some(Stage::Glosses), 0.9, 0.0;
    /// In short texts: how nearly each of their words is met by some query word.
    TextAligned: Some(Stage::Glosses), 0.3, 0.0;
    /// The cosine of the document's topic vector, learned from the collection, with that of the best hits.
    Topics: Some(Stage::Themes), 0.2, 0.2;
    /// One less the distance between the theme shares of query and document.
    Themes: Some(Stage::Themes), 0.45, 0.45;
    /// The fuzzy rules' rate, times the score that they rate.
    FuzzyRate: Some(Stage::Themes), 0.15, 0.15;
    /// The cosine of the document's words with those of the best hits.
    Feedback: Some(Stage::Feedback), 0.2, 0.2;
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

    /// The values that tuning may give its weight; none if it is not tuned. A stand-in always earns
    /// something, and always less than the typed word.
    pub(crate) fn tunable(self) -> Option<std::ops::RangeInclusive<f32>> {
        use Signal::*;
        if std::env::var("OFF").is_ok_and(|off| off.split(',').any(|name| name == self.name())) {
            return Some(0.0..=0.0);
        }
        match self {
            Words | Verbatim | Ontology | Sound | Translations | Broader | Related => None,
            Spellings | Synonyms | Narrower | Derived | Added => Some(0.3..=1.0),
            GlossNeighbours | CollectionNeighbours => Some(0.05..=1.0),
            Title => Some(0.15..=1.0),
            _ => Some(0.0..=3.0),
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

    pub fn weighted_sum(&self, weights: &Self) -> f32 {
        self.0
            .iter()
            .zip(&weights.0)
            .map(|(value, weight)| value * weight)
            .sum()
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

/// What a kind of stand-in is worth beside the typed word when candidates are chosen, and when the
/// best of several must be picked. It is not tuned, so that tuning never changes what can be found.
pub(super) fn reach(kind: Kind) -> f32 {
    match kind {
        Kind::Literal | Kind::Added => 1.0,
        Kind::Compound | Kind::Spelling | Kind::Translation | Kind::Sound => 0.9,
        Kind::Synonym => 0.7,
        Kind::Narrower | Kind::Derived | Kind::Gloss => 0.5,
        Kind::Collection => 0.4,
        Kind::Broader | Kind::Related => 0.25,
    }
}

/// A number that follows the collection's mean document length.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<f32>", into = "[f32; 2]")]
pub struct Graded {
    /// For names and titles: 8 content words or fewer.
    pub short: f32,
    /// For abstracts and longer texts: 64 content words or more.
    pub long: f32,
}

impl Graded {
    /// Where a mean length lies between short (0) and long (1), on a log scale.
    pub(crate) fn position(mean_length: f32) -> f32 {
        ((mean_length.max(1.0).log2() - 3.0) / 3.0).clamp(0.0, 1.0)
    }

    pub(crate) fn at(self, position: f32) -> f32 {
        self.short + position * (self.long - self.short)
    }
}

impl From<Vec<f32>> for Graded {
    fn from(numbers: Vec<f32>) -> Self {
        match numbers[..] {
            [short @ long] | [short, long] => Self { short, long },
            _ => Self {
                short: f32::NAN,
                long: f32::NAN,
            },
        }
    }
}

impl From<Graded> for [f32; 2] {
    fn from(graded: Graded) -> Self {
        [graded.short, graded.long]
    }
}

/// BM25's parameters and the weight of each signal.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    /// How slowly repeating a word stops adding to its score.
    pub k1: Graded,
    /// How much a document's length counts against it, from 0 to 1.
    pub b: Graded,
    signals: [Graded; Signal::ALL.len()],
}

impl Default for Weights {
    fn default() -> Self {
        Self {
            k1: Graded {
                short: 1.2,
                long: 1.2,
            },
            b: Graded {
                short: 0.75,
                long: 0.75,
            },
            signals: Signal::DEFAULTS,
        }
    }
}

impl std::ops::Index<Signal> for Weights {
    type Output = Graded;

    fn index(&self, signal: Signal) -> &Graded {
        &self.signals[signal as usize]
    }
}

impl std::ops::IndexMut<Signal> for Weights {
    fn index_mut(&mut self, signal: Signal) -> &mut Graded {
        &mut self.signals[signal as usize]
    }
}

impl Weights {
    /// Reads a JSON object of `k1`, `b` and signal names. Each value is a number, or a pair for short
    /// and long documents. What is left out keeps its default.
    pub fn from_json(json: &str) -> Result<Self> {
        let values: BTreeMap<String, serde_json::Value> =
            serde_json::from_str(json).map_err(|error| Error::Weights(error.to_string()))?;
        let mut weights = Self::default();
        for (name, value) in values {
            let (slot, most) = match &*name.to_lowercase() {
                "k1" => (&mut weights.k1, 1000.0),
                "b" => (&mut weights.b, 1.0),
                name => (&mut weights[Self::signal_named(name)?], 1000.0),
            };
            let numbers = if value.is_array() {
                value
            } else {
                vec![value].into()
            };
            let is_valid = |graded: &Graded| {
                [graded.short, graded.long]
                    .iter()
                    .all(|number| (0.0..=most).contains(number))
            };
            *slot = serde_json::from_value(numbers)
                .ok()
                .filter(is_valid)
                .ok_or_else(|| {
                    Error::Weights(format!(
                        "{name} must be a number from 0 to {most}, or a pair of them"
                    ))
                })?;
        }
        Ok(weights)
    }

    fn signal_named(name: &str) -> Result<Signal> {
        Signal::ALL
            .iter()
            .copied()
            .find(|signal| signal.name() == name)
            .ok_or_else(|| {
                let known: Vec<_> = Signal::ALL.iter().map(|signal| signal.name()).collect();
                Error::Weights(format!(
                    "no weight is called {name:?}; there are k1, b, {}",
                    known.join(", ")
                ))
            })
    }

    /// The JSON that [`from_json`](Self::from_json) reads, one value a line.
    pub fn to_json(&self) -> String {
        let signals = Signal::ALL
            .iter()
            .map(|&signal| (signal.name(), self[signal]));
        let values = [("k1".into(), self.k1), ("b".into(), self.b)]
            .into_iter()
            .chain(signals);
        let lines: Vec<_> = values
            .map(|(name, Graded { short, long })| format!("  \"{name}\": [{short:.3}, {long:.3}]"))
            .collect();
        format!("{{\n{}\n}}\n", lines.join(",\n"))
    }

    /// The weights for a collection at this [`Graded::position`]; 0 where a stage is off.
    pub(crate) fn at(&self, position: f32, stages: Stages) -> Signals {
        let is_on = |signal: usize| Signal::STAGES[signal].is_none_or(|stage| stages.has(stage));
        Signals(std::array::from_fn(|signal| {
            if is_on(signal) {
                self.signals[signal].at(position)
            } else {
                0.0
            }
        }))
    }
}

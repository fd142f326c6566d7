//! Every number that weighs one kind of evidence against another.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Error, Result};
use crate::index::Index;
use crate::query::{Kind, Stage, Stages};

/// Clouds that the user wrote say more than learned ones, so their signals count this many times.
const OWN_CLOUDS_FACTOR: f32 = 4.0;
const MAX_WEIGHT: f32 = 1000.0;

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
    Title: Some(Stage::Wording), 0.27, 0.37;
    /// BM25 over pairs of words that are adjacent in the query.
    Pairs: Some(Stage::Wording), 0.19, 0.1;
    /// The query is the title word for word, or a phrase of stop words that the document holds.
    Verbatim: Some(Stage::Wording), 1.0, 1.0;
    /// BM25 over the sounds of Tamil words.
    Sound: Some(Stage::Sound), 1.5, 1.5;
    /// The gap that a missing word leaves, filled by another spelling of it.
    Spellings: Some(Stage::Spelling), 1.0, 1.0;
    /// The same, filled by a synonym.
    Synonyms: Some(Stage::Relations), 0.88, 0.96;
    /// The same, filled by a translation or a name of the same sound.
    Translations: Some(Stage::Relations), 1.2, 1.2;
    /// The same, filled by a narrower term.
    Narrower: Some(Stage::Relations), 0.85, 0.91;
    /// The same, filled by a derived form.
    Derived: Some(Stage::Relations), 1.0, 0.84;
    /// The same, filled by a broader term.
    Broader: Some(Stage::Relations), 0.2, 0.2;
    /// The same, filled by a part, a whole or a related term.
    Related: Some(Stage::Relations), 0.2, 0.2;
    /// The same, filled by the term added through Wu-Palmer similarity.
    Added: Some(Stage::Relations), 0.97, 0.94;
    /// The same, filled by a word that WordNet describes alike.
    GlossNeighbours: Some(Stage::Glosses), 0.79, 0.6;
    /// The same, filled by a word that the collection uses alike.
    CollectionNeighbours: Some(Stage::Themes), 0.41, 0.5;
    /// Negative: the part of the words' score that comes from their use in another sense.
    OtherSense: Some(Stage::Senses), 0.1, 0.17;
    /// The cosine of query and document over the concepts of the user's ontology. The published
    /// blend weighs it equally with the words.
    Ontology: Some(Stage::Relations), 1.0, 1.0;
    /// The idf-weighted mean of how well each term is met.
    Coverage: Some(Stage::Qpm), 0.25, 0.0;
    /// QPM's necessity: how well the worst-met important term is met.
    Necessity: Some(Stage::Qpm), 0.17, 0.1;
    /// In short texts: how nearly each query word is met by some word, by their gloss vectors.
    QueryAligned: Some(Stage::Glosses), 0.76, 0.0;
    /// In short texts: how nearly each of their words is met by some query word.
    TextAligned: Some(Stage::Glosses), 0.25, 0.0;
    /// The cosine of the document's topic vector, learned from the collection, with that of the best hits.
    Topics: Some(Stage::Themes), 0.26, 1.07;
    /// One less the distance between the theme shares of query and document.
    Themes: Some(Stage::Themes), 0.1, 0.1;
    /// The fuzzy rules' rate, times the score that they rate.
    FuzzyRate: Some(Stage::Themes), 0.1, 0.1;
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

    /// The least and the most that tuning may make its weight; none if it is not tuned.
    pub(crate) fn bounds(self) -> Option<[Graded; 2]> {
        use Signal::*;
        let both = |bounds: [f32; 2]| bounds.map(|bound| Graded { short: bound, long: bound });
        Some(match self {
            // The unit of the others, and signals that few judgments have anything to say about.
            Words | Verbatim | Encoder | Ontology | Sound | Translations | Broader | Related => {
                return None;
            }
            // A stand-in always earns something, and never more than the typed word.
            Spellings | Synonyms | Narrower | Derived | Added | GlossNeighbours
            | CollectionNeighbours => both([0.3, 1.0]),
            QueryAligned | TextAligned => {
                [Graded { short: 0.0, long: 0.0 }, Graded { short: 2.0, long: 0.0 }]
            }
            // Users rely on these, whether or not a test set does.
            Title | Pairs | OtherSense | Necessity | Themes | FuzzyRate => both([0.1, 2.0]),
            Coverage | Topics => both([0.0, 2.0]),
        })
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
#[derive(Clone, Copy, Debug, PartialEq)]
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

/// BM25's parameters and the weight of each signal.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    /// How slowly repeating a word stops adding to its score.
    pub k1: f32,
    /// How much a document's length counts against it, from 0 to 1.
    pub b: f32,
    signals: [Graded; Signal::ALL.len()],
}

impl Default for Weights {
    fn default() -> Self {
        Self { k1: 1.2, b: 0.75, signals: Signal::DEFAULTS }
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
    /// Reads a JSON object of `k1`, `b` and signal names. A signal takes a number, or a pair for
    /// short and long documents. What is left out keeps its default.
    pub fn from_json(json: &str) -> Result<Self> {
        let values: BTreeMap<String, Value> =
            serde_json::from_str(json).map_err(|error| Error::Weights(error.to_string()))?;
        let mut weights = Self::default();
        for (name, value) in values {
            let invalid = |wanted| Error::Weights(format!("{name} must be {wanted}, not {value}"));
            let number = |value: &Value, most| {
                value
                    .as_f64()
                    .map(|number| number as f32)
                    .filter(|number| (0.0..=most).contains(number))
            };
            match &*name.to_lowercase() {
                "k1" => {
                    weights.k1 = number(&value, MAX_WEIGHT)
                        .ok_or_else(|| invalid("a number from 0 to 1000"))?
                }
                "b" => {
                    weights.b =
                        number(&value, 1.0).ok_or_else(|| invalid("a number from 0 to 1"))?
                }
                name => {
                    let signal = Self::signal_named(name)?;
                    let ends = match value.as_array().map(Vec::as_slice) {
                        Some([short, long]) => [short, long],
                        _ => [&value; 2],
                    };
                    let [Some(short), Some(long)] = ends.map(|end| number(end, MAX_WEIGHT)) else {
                        return Err(invalid("a number from 0 to 1000, or a pair of them"));
                    };
                    weights[signal] = Graded { short, long };
                }
            }
        }
        Ok(weights)
    }

    fn signal_named(name: &str) -> Result<Signal> {
        Signal::ALL.iter().copied().find(|signal| signal.name() == name).ok_or_else(|| {
            let known: Vec<_> = Signal::ALL.iter().map(|signal| signal.name()).collect();
            Error::Weights(format!(
                "no weight is called {name:?}; there are k1, b, {}",
                known.join(", ")
            ))
        })
    }

    /// The JSON that [`from_json`](Self::from_json) reads, one value a line.
    pub fn to_json(&self) -> String {
        let line = |&signal: &Signal| {
            format!(
                ",\n  \"{}\": [{:.2}, {:.2}]",
                signal.name(),
                self[signal].short,
                self[signal].long
            )
        };
        format!(
            "{{\n  \"k1\": {},\n  \"b\": {}{}\n}}\n",
            self.k1,
            self.b,
            Signal::ALL.iter().map(line).collect::<String>()
        )
    }

    /// The weights for a collection at this [`Graded::position`].
    pub(crate) fn at(&self, position: f32) -> Signals {
        Signals(self.signals.map(|weight| weight.at(position)))
    }

    /// The weights for this index; 0 where a stage is off.
    pub(crate) fn in_force(&self, index: &Index, stages: Stages) -> Signals {
        let mut weights = self.at(Graded::position(index.mean_length()));
        weights
            .0
            .iter_mut()
            .zip(Self::factors(index, stages).0)
            .for_each(|(weight, factor)| *weight *= factor);
        weights
    }

    /// What each weight is multiplied by for this index and these stages.
    pub(crate) fn factors(index: &Index, stages: Stages) -> Signals {
        let mut factors = Signals(std::array::from_fn(|signal| {
            Signal::STAGES[signal].is_none_or(|stage| stages.has(stage)).into()
        }));
        if !index.clouds().are_learned() {
            factors[Signal::Themes] *= OWN_CLOUDS_FACTOR;
            factors[Signal::FuzzyRate] *= OWN_CLOUDS_FACTOR;
        }
        factors
    }
}

//! Every number that weighs one kind of evidence against another.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Error, Result, Signal, Signals};
use crate::index::Index;
use crate::query::Stages;

const MAX_WEIGHT: f32 = 1000.0;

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

impl Signal {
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
            QueryAligned => [Graded { short: 0.0, long: 0.0 }, Graded { short: 2.0, long: 0.0 }],
            // Users rely on these, whether or not a test set does.
            Title | Pairs | OtherSense | Necessity | Themes | FuzzyRate => both([0.1, 2.0]),
            Topics => both([0.0, 2.0]),
        })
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
        let signals = Signal::DEFAULTS.map(|[short, long]| Graded { short, long });
        Self { k1: 1.2, b: 0.75, signals }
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
        self.at(Graded::position(index.mean_length())).within(stages)
    }
}

//! Names that stand for something other than a concept: numeric labels and named combinations.

use std::cell::LazyCell;

use serde::{Deserialize, Serialize};

use super::{Ontology, Trapezoid, name_key};

/// A name that conditions and field values may use.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    /// The name, as written.
    pub name: String,
    /// The one field that it is defined for, if not for all.
    pub field: Option<String>,
    /// What it stands for.
    pub meaning: Meaning,
    /// The `name_key` of the name and of the field.
    keys: (String, Option<String>),
}

/// What a [`Definition`] stands for. Combinations are in the syntax of `--where`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Meaning {
    /// A fuzzy range of numbers, such as *cheap*.
    Range(Trapezoid),
    /// Weighted alternatives, usable as a term: `hotel | inn^0.6`.
    Alternatives(String),
    /// Whole conditions, usable as a condition: `price: cheap; area: sunny country`.
    Conditions(String),
}

impl Definition {
    pub(super) fn new(name: &str, field: Option<&str>, meaning: Meaning) -> Self {
        let keys = (name_key(name), field.map(name_key));
        Self {
            name: name.trim().into(),
            field: field.map(|field| field.trim().into()),
            meaning,
            keys,
        }
    }

    /// Whether this defines `name`, for whatever field.
    pub(crate) fn is_of(&self, name: &str) -> bool {
        self.keys.0 == name_key(name)
    }

    /// The definition of a name in a field: the last one for that field, or else for all.
    pub(crate) fn find<'a>(definitions: &'a [Self], field: &str, name: &str) -> Option<&'a Self> {
        let (field, name) = (LazyCell::new(|| name_key(field)), LazyCell::new(|| name_key(name)));
        let applies = |known: &&Self| {
            known.keys.0 == *name && known.keys.1.as_ref().is_none_or(|key| *key == *field)
        };
        definitions.iter().filter(applies).max_by_key(|known| known.field.is_some())
    }
}

impl Ontology {
    /// The numeric labels and named combinations, in the order written.
    pub fn definitions(&self) -> Vec<Definition> {
        let json = self.tables().map(|tables| &tables.definitions[..]);
        serde_json::from_slice(json.unwrap_or_default()).unwrap_or_default()
    }
}

//! Names that stand for something other than a concept: numeric labels and named combinations.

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
}

/// What a [`Definition`] stands for. Combinations are in the syntax of [`pattern`](super::pattern).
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
    /// The definition of a name in a field: the last one for that field, or else for all.
    pub fn find<'a>(definitions: &'a [Self], field: &str, name: &str) -> Option<&'a Self> {
        let (field, name) = (name_key(field), name_key(name));
        let applies = |known: &&Self| {
            name_key(&known.name) == name
                && known.field.as_ref().is_none_or(|f| name_key(f) == field)
        };
        definitions
            .iter()
            .filter(applies)
            .max_by_key(|known| known.field.is_some())
    }
}

impl Ontology {
    /// The numeric labels and named combinations, in the order written.
    pub fn definitions(&self) -> Vec<Definition> {
        let json = self.tables().map(|tables| &tables.definitions[..]);
        serde_json::from_slice(json.unwrap_or_default()).unwrap_or_default()
    }
}

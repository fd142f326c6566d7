//! Individuals and what the user's RDF states about them (Yu and Zhang).
//!
//! Classes and their hierarchy are the concept graph's. This adds what the graph has no place for:
//! which concepts are individuals, the hierarchy of properties, and the facts.

mod constraint;
mod read;
mod similarity;
mod values;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::{did_you_mean, name_key, nearest};
use crate::text;
pub use similarity::{Parts, SimilarIndividual, Weighting};

/// The most associations or pairs of facts that one request may visit.
const MAX_STEPS: usize = 100_000_000;

/// Why a request about individuals failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The constraint is not well formed.
    #[error(transparent)]
    Syntax(#[from] super::pattern::SyntaxError),
    /// A name or a value in the request cannot be used.
    #[error("{0}")]
    Unfit(String),
    /// The request would visit too many facts.
    #[error("the request reaches more than {} million facts; {}", MAX_STEPS / 1_000_000, .0)]
    TooWide(&'static str),
}

/// A place in [`Facts::entities`].
type Id = usize;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Kind {
    Individual,
    Class,
    Property,
    Literal,
    /// Mentioned as a value, but not described.
    #[default]
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fact {
    property: Id,
    value: Id,
    /// Whether it was stated only from the other side, by an inverse or a symmetric property.
    is_inverse: bool,
}

#[derive(Default)]
struct Entity {
    kind: Kind,
    iri: Option<String>,
    /// The one to show comes first. A literal has its text, and a blank node may have none.
    labels: Vec<String>,
    /// An individual's classes, or what a class or a property specialises.
    parents: Vec<Id>,
    /// Along the longest path, from 1 at a root.
    depth: u32,
    /// Ascending.
    facts: Vec<Fact>,
    /// The individuals of a class or the facts of a property, with those of all below it.
    uses: usize,
    /// A literal's value, if it is typed as a number.
    number: Option<f64>,
    /// Whether a literal is in another language than English.
    is_foreign: bool,
    is_transitive: bool,
    /// Itself and all above it, ascending.
    lineage: OnceLock<Vec<Id>>,
}

/// A knowledge base, closed under class hierarchies, `owl:hasValue`, and inverse and symmetric properties.
#[derive(Default)]
pub struct Facts {
    entities: Vec<Entity>,
    individuals: Vec<Id>,
    fact_count: usize,
    /// From the [`keys`] of labels.
    names: HashMap<String, Vec<Id>>,
}

/// A name as it is spelled, and loosely, so that *maker* finds `hasMaker` and *wines* `Wine`.
fn keys(name: &str) -> [String; 2] {
    let name = spoken(name);
    let stems: Vec<_> = text::content_words(&name).map(|(_, stem)| stem).collect();
    [name_key(&name), format!("~{}", stems.join(" "))]
}

fn spoken(name: &str) -> String {
    let name = name.replace('_', " ");
    text::part_camel_case(&name).unwrap_or(name)
}

impl Facts {
    /// Whether there are no individuals.
    pub fn is_empty(&self) -> bool {
        self.individuals.is_empty()
    }

    fn label(&self, id: Id) -> &str {
        self.entities[id].labels.first().map_or("", String::as_str)
    }

    /// The entities of these kinds that have this IRI or label.
    fn find(&self, name: &str, kinds: &[Kind]) -> Vec<Id> {
        let keys = [name.to_owned()].into_iter().chain(keys(name)).filter(|key| key != "~");
        let is_of_kind = |id: &Id| kinds.contains(&self.entities[*id].kind);
        let named = keys.filter_map(|key| self.names.get(&key));
        let mut found = named.map(|ids| Vec::from_iter(ids.iter().copied().filter(is_of_kind)));
        found.find(|ids| !ids.is_empty()).unwrap_or_default()
    }

    fn did_you_mean(&self, name: &str, kinds: &[Kind]) -> String {
        let entities = self.entities.iter().filter(|entity| kinds.contains(&entity.kind));
        did_you_mean(nearest(name, entities.flat_map(|entity| &entity.labels)))
    }

    fn lineage(&self, id: Id) -> &[Id] {
        self.entities[id].lineage.get_or_init(|| {
            let mut lineage = Vec::from_iter(reached([id], |id| &self.entities[id].parents));
            lineage.sort_unstable();
            lineage
        })
    }

    /// Whether `lower` is `upper`, or a kind or an instance of it.
    fn covers(&self, upper: Id, lower: Id) -> bool {
        upper == lower || self.lineage(lower).binary_search(&upper).is_ok()
    }

    /// An individual's classes, less those that another of them implies.
    fn classes(&self, id: Id) -> impl Iterator<Item = Id> + Clone {
        let parents = &self.entities[id].parents;
        parents.iter().copied().filter(|&class| {
            !parents.iter().any(|&other| other != class && self.covers(class, other))
        })
    }

    /// An individual's facts, a property at a time.
    fn by_property(&self, id: Id) -> impl Iterator<Item = (Id, &[Fact])> + Clone {
        self.entities[id]
            .facts
            .chunk_by(|a, b| a.property == b.property)
            .map(|facts| (facts[0].property, facts))
    }

    /// Each entity within two outgoing links, with 0.5 to the power of its distance. Incoming
    /// links are not followed, or a product's siblings would be evidence for it.
    fn associations(&self, id: Id) -> HashMap<Id, f64> {
        let links = |id: Id| {
            let Entity { facts, parents, kind, .. } = &self.entities[id];
            let values = facts.iter().filter(|fact| !fact.is_inverse).map(|fact| fact.value);
            let classes = parents.iter().copied().filter(move |_| *kind == Kind::Individual);
            values.filter(|&value| self.entities[value].kind != Kind::Literal).chain(classes)
        };
        let second = links(id).flat_map(links).map(|far| (far, 0.25));
        second.chain(links(id).map(|near| (near, 0.5))).chain([(id, 1.0)]).collect()
    }

    /// The stems of an entity's labels at weight 2, and of an individual's classes and properties at 1.
    fn vector(&self, id: Id) -> Words {
        let mut words = Words::new();
        let properties = self.by_property(id).map(|(property, _)| property);
        let context = self
            .classes(id)
            .filter(|_| self.entities[id].kind == Kind::Individual)
            .chain(properties);
        for (entity, weight) in context.map(|entity| (entity, 1.0)).chain([(id, 2.0)]) {
            for label in &self.entities[entity].labels {
                words.extend(
                    text::content_words(&spoken(label))
                        .map(|(word, stem)| (stem, (word.to_owned(), weight))),
                );
            }
        }
        words
    }
}

/// A vector over stems. Each has a word that it stands for, and its weight.
pub(crate) type Words = BTreeMap<String, (String, f64)>;

/// The term frequencies of a text.
pub(crate) fn words(text: &str) -> Words {
    let mut words = Words::new();
    for (word, stem) in text::content_words(text) {
        words.entry(stem).or_insert((word.into(), 0.0)).1 += 1.0;
    }
    words
}

/// Adds the direction of a vector at this length.
pub(crate) fn add_direction(sum: &mut Words, length: f64, vector: Words) {
    let scale = length / vector.values().map(|(_, weight)| weight * weight).sum::<f64>().sqrt();
    for (stem, (word, weight)) in vector {
        sum.entry(stem).or_insert((word, 0.0)).1 += scale * weight;
    }
}

/// The starts and all that `next` leads to from them.
fn reached<'a>(starts: impl IntoIterator<Item = Id>, next: impl Fn(Id) -> &'a [Id]) -> HashSet<Id> {
    let (mut seen, mut stack) = (HashSet::default(), Vec::from_iter(starts));
    while let Some(id) = stack.pop() {
        if seen.insert(id) {
            stack.extend(next(id));
        }
    }
    seen
}

#[cfg(test)]
mod tests;

//! The part of a hierarchy that is refined.

use foldhash::HashMap;

use super::{Error, Result};
use crate::ontology::{ConceptId, Degree, Ontology, Relation};

/// The most classes below one that is refined.
const MAX_CLASSES: usize = 10_000;

/// The places of a class and of its parent. The root's place is 0.
pub type Link = (usize, usize);

/// A class and all that is certainly a kind of it.
pub struct Subtree<'a> {
    pub(super) ontology: &'a Ontology,
    /// The root comes first, and each class after its parents.
    pub(super) concepts: Vec<ConceptId>,
    pub(super) places: HashMap<ConceptId, usize>,
    /// Ascending.
    pub(super) links: Vec<Link>,
}

impl<'a> Subtree<'a> {
    /// The subtree of the first sense of a name that has classes below it.
    pub fn under(ontology: &'a Ontology, name: &str) -> Result<Self> {
        let senses = ontology.find(name);
        if senses.is_empty() {
            return Err(Error::Unfit(ontology.unknown(name).to_string()));
        }
        let root = senses.into_iter().find(|&sense| children(ontology, sense).next().is_some());
        let root = root
            .ok_or_else(|| Error::Unfit(format!("the ontology has no classes below {name:?}")))?;
        let concepts = parents_first(ontology, root)?.ok_or_else(|| {
            Error::Unfit(format!(
                "the classes below {name:?} hold a cycle; `porul ontology check` names it"
            ))
        })?;
        let places: HashMap<_, _> = concepts.iter().copied().zip(0..).collect();
        let mut links = Vec::new();
        for (place, &parent) in concepts.iter().enumerate() {
            links.extend(children(ontology, parent).map(|child| (places[&child], place)));
        }
        links.sort_unstable();
        Ok(Self { ontology, concepts, places, links })
    }

    pub(super) fn name(&self, place: usize) -> &'a str {
        self.ontology.label(self.concepts[place])
    }

    pub(super) fn places_of(&self, name: &str) -> impl Iterator<Item = usize> {
        let concepts = self.ontology.find(name).into_iter();
        concepts.filter_map(|concept| self.places.get(&concept).copied())
    }
}

fn children(ontology: &Ontology, concept: ConceptId) -> impl Iterator<Item = ConceptId> {
    ontology
        .edges(concept)
        .filter(|edge| edge.relation == Relation::Narrower && edge.degree == Degree::ONE)
        .map(|edge| edge.target)
}

/// The root and all below it, by Kahn's algorithm. `None` if they hold a cycle.
fn parents_first(ontology: &Ontology, root: ConceptId) -> Result<Option<Vec<ConceptId>>> {
    // How many of each class's parents are yet to be placed.
    let (mut waiting, mut stack) = (HashMap::from_iter([(root, 0usize)]), vec![root]);
    while let Some(parent) = stack.pop() {
        for child in children(ontology, parent) {
            if !waiting.contains_key(&child) {
                stack.push(child);
            }
            *waiting.entry(child).or_default() += 1;
        }
        if waiting.len() > MAX_CLASSES + 1 {
            return Err(Error::TooLarge(format!("{MAX_CLASSES} classes")));
        }
    }
    let mut order = Vec::new();
    stack.extend((waiting[&root] == 0).then_some(root));
    while let Some(parent) = stack.pop() {
        order.push(parent);
        for child in children(ontology, parent) {
            let left = waiting.entry(child).or_default();
            *left -= 1;
            if *left == 0 {
                stack.push(child);
            }
        }
    }
    Ok((order.len() == waiting.len()).then_some(order))
}

//! Inserts intermediate classes into a hierarchy by formal concept analysis (Dufour-Lussier,
//! Lieber, Nauer and Toussaint), so that a relaxed query widens in smaller steps.
//!
//! ```
//! use porul::ontology::Ontology;
//! use porul::refine::{Context, Subtree};
//!
//! let cheeses = "brie, is a, cheese\ncheddar, is a, cheese\nricotta, is a, cheese\n";
//! let ontology = Ontology::open(Ontology::compile(&[("food.csv", cheeses.as_bytes())])?.0.into())?;
//! let properties = Context::read("actions.csv", b"brie, slice\ncheddar, slice\nricotta, beat\n")?;
//!
//! let refinement = Subtree::under(&ontology, "cheese")?.refine(&properties)?;
//! assert_eq!(refinement.new_classes()[0].name, "cheese_slice");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod actions;
mod context;
mod draw;
mod lattice;
mod write;

use std::collections::BTreeSet;

use foldhash::HashMap;
use serde::Serialize;

use crate::ontology::{ConceptId, Degree, Ontology, Relation};
pub use actions::Mined;
pub use context::Context;
pub use draw::{Branch, outline};
pub use lattice::{Concept, Lattice, count_concepts};
pub use write::{Rewritten, hierarchy_of};

/// The most classes below one that is refined.
pub const MAX_CLASSES: usize = 10_000;

/// Why a class could not be refined.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The lattice is past a limit.
    #[error("the lattice is past the limit of {0}; use fewer properties, or a class further down")]
    TooLarge(String),
    /// The class, the properties or the output cannot be used.
    #[error("{0}")]
    Unfit(String),
    /// A file could not be read.
    #[error(transparent)]
    Source(#[from] crate::source::Error),
    /// A vocabulary could not be compiled.
    #[error(transparent)]
    Ontology(#[from] crate::ontology::Error),
    /// The index could not be read.
    #[error(transparent)]
    Index(#[from] crate::index::Error),
}

/// The result of a refinement.
pub type Result<T> = std::result::Result<T, Error>;

/// The places of a class and of its parent. The root's place is 0.
pub type Link = (usize, usize);

/// A class and all that is certainly a kind of it.
pub struct Subtree<'a> {
    ontology: &'a Ontology,
    /// The root comes first, and each class after its parents.
    concepts: Vec<ConceptId>,
    places: HashMap<ConceptId, usize>,
    links: Vec<Link>,
}

/// A subtree before and after it is refined.
pub struct Refinement<'a> {
    subtree: Subtree<'a>,
    /// The subtree's classes, then the new ones.
    pub names: Vec<String>,
    /// The links that replace the subtree's.
    pub after: Vec<Link>,
    /// The lattice that they come from. Its objects are the classes below the root.
    pub lattice: Lattice,
    /// The objects of the property table that are not in the subtree.
    pub strangers: Vec<String>,
    new: Vec<NewClass>,
}

/// A class that refinement inserts.
#[derive(Debug, Serialize)]
pub struct NewClass {
    /// The root's name and what its members share, joined by underscores.
    pub name: String,
    /// The original classes below it, in alphabetical order.
    pub members: Vec<String>,
}

fn neighbours(
    ontology: &Ontology,
    concept: ConceptId,
    relation: Relation,
) -> impl Iterator<Item = ConceptId> {
    ontology
        .edges(concept)
        .filter(move |edge| edge.relation == relation && edge.degree == Degree::ONE)
        .map(|edge| edge.target)
}

impl<'a> Subtree<'a> {
    /// The subtree of the first sense of a name that has classes below it.
    pub fn under(ontology: &'a Ontology, name: &str) -> Result<Self> {
        let (senses, children) =
            (ontology.find(name), |concept| neighbours(ontology, concept, Relation::Narrower));
        let root =
            *senses.iter().find(|&&sense| children(sense).next().is_some()).ok_or_else(|| {
                let meant = ontology.nearest_label(name).filter(|_| senses.is_empty());
                Error::Unfit(format!(
                    "the ontology has no classes below {name:?}{}",
                    meant.map_or_else(String::new, |meant| format!("; did you mean {meant:?}?"))
                ))
            })?;
        // How many of each class's parents in the subtree are yet to be placed.
        let (mut waiting, mut stack) =
            (HashMap::<ConceptId, usize>::from_iter([(root, 0)]), vec![root]);
        while let Some(parent) = stack.pop() {
            for child in children(parent) {
                *waiting.entry(child).or_insert_with(|| {
                    stack.push(child);
                    0
                }) += 1;
            }
            if waiting.len() > MAX_CLASSES + 1 {
                return Err(Error::TooLarge(format!("{MAX_CLASSES} classes")));
            }
        }
        let (mut concepts, mut ready) =
            (Vec::new(), Vec::from_iter((waiting[&root] == 0).then_some(root)));
        while let Some(parent) = ready.pop() {
            concepts.push(parent);
            ready.extend(children(parent).filter(|&child| {
                *waiting.entry(child).and_modify(|left| *left -= 1).or_default() == 0
            }));
        }
        if concepts.len() < waiting.len() {
            return Err(Error::Unfit(format!(
                "the classes below {name:?} hold a cycle; `porul ontology check` names it"
            )));
        }
        let places: HashMap<_, _> = concepts.iter().copied().zip(0..).collect();
        let mut links: Vec<_> = concepts
            .iter()
            .enumerate()
            .flat_map(|(place, &parent)| children(parent).map(move |child| (child, place)))
            .map(|(child, parent)| (places[&child], parent))
            .collect();
        links.sort_unstable();
        Ok(Self { ontology, concepts, places, links })
    }

    fn name(&self, place: usize) -> &'a str {
        self.ontology.label(self.concepts[place])
    }

    fn places_of(&self, name: &str) -> impl Iterator<Item = usize> {
        self.ontology
            .find(name)
            .into_iter()
            .filter_map(|concept| self.places.get(&concept).copied())
    }

    /// Regroups the classes by the properties that they have or inherit. What is a kind of what
    /// stays as it was among the original classes.
    pub fn refine(self, properties: &Context) -> Result<Refinement<'a>> {
        let is_stranger = |object: &&String| self.places_of(object).next().is_none();
        let strangers: Vec<_> = properties.objects.iter().filter(is_stranger).cloned().collect();
        if strangers.len() == properties.objects.len() {
            return Err(Error::Unfit(format!(
                "no class below {:?} has any of the properties",
                self.name(0)
            )));
        }
        let context = self.apposed(properties);
        let lattice = Lattice::of(&context)?;
        let mut names: Vec<_> =
            (0..self.concepts.len()).map(|place| self.name(place).to_owned()).collect();
        let own: HashMap<&[usize], usize> =
            context.rows.iter().map(Vec::as_slice).zip(1..).collect();
        let (mut places, mut new) = (Vec::new(), Vec::new());
        for (number, Concept { extent, intent }) in
            lattice.concepts.iter().enumerate().filter(|(_, concept)| !concept.extent.is_empty())
        {
            places.push(
                own.get(&intent[..]).copied().or((number == 0).then_some(0)).unwrap_or_else(|| {
                    let sorted = |places: &[usize], names: &[String]| {
                        Vec::from_iter(BTreeSet::from_iter(
                            places.iter().map(|&place| names[place].clone()),
                        ))
                    };
                    names.push(format!(
                        "{}_{}",
                        names[0],
                        sorted(intent, &context.attributes).join("_")
                    ));
                    new.push(NewClass {
                        name: names[names.len() - 1].clone(),
                        members: sorted(extent, &context.objects),
                    });
                    names.len() - 1
                }),
            );
        }
        let covers = lattice
            .covers
            .iter()
            .filter_map(|&(lower, upper)| Some((*places.get(lower)?, places[upper])));
        let after = covers.chain((places[0] != 0).then_some((places[0], 0))).collect();
        Ok(Refinement { subtree: self, names, after, lattice, strangers, new })
    }

    /// The classes below the root, against themselves and the properties.
    fn apposed(&self, properties: &Context) -> Context {
        let below = self.concepts.len() - 1;
        let objects: Vec<_> = (1..=below).map(|place| self.name(place).to_owned()).collect();
        let mut rows: Vec<_> =
            (0..=below).map(|place| BTreeSet::from_iter(place.checked_sub(1))).collect();
        // A table may have columns for the classes too, but the ontology knows best.
        let is_property: Vec<_> = properties
            .attributes
            .iter()
            .map(|name| self.places_of(name).next().is_none())
            .collect();
        for (object, row) in properties.objects.iter().zip(&properties.rows) {
            for place in self.places_of(object).filter(|&place| place > 0) {
                rows[place].extend(
                    row.iter()
                        .filter(|&&attribute| is_property[attribute])
                        .map(|attribute| below + attribute),
                );
            }
        }
        // A class from an earlier refinement has the properties in its name, or it would be made again.
        for (row, name) in rows[1..]
            .iter_mut()
            .zip(&objects)
            .filter(|(_, name)| name.starts_with(&format!("{}_", self.name(0))))
        {
            let is_named = |attribute: &usize| {
                format!("{name}_").contains(&format!("_{}_", properties.attributes[*attribute]))
            };
            row.extend(
                (0..properties.attributes.len())
                    .filter(is_named)
                    .map(|attribute| below + attribute),
            );
        }
        for &(child, parent) in &self.links {
            let inherited = rows[parent].clone();
            rows[child].extend(inherited);
        }
        let attributes = [&objects[..], &properties.attributes].concat();
        Context {
            objects,
            attributes,
            rows: rows.into_iter().skip(1).map(Vec::from_iter).collect(),
        }
    }
}

impl Refinement<'_> {
    /// The subtree's links as they were.
    pub fn before(&self) -> &[Link] {
        &self.subtree.links
    }

    /// The classes that are inserted, the more general first.
    pub fn new_classes(&self) -> &[NewClass] {
        &self.new
    }

    /// Whether the class at this place is one of them.
    pub fn is_new(&self, place: usize) -> bool {
        place >= self.subtree.concepts.len()
    }
}

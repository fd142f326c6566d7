//! Regroups a subtree by the lattice of its classes and their properties.

use std::collections::BTreeSet;

use foldhash::HashMap;
use serde::Serialize;

use super::{Concept, Context, Error, Lattice, Link, Result, Subtree, lattice};

/// A subtree before and after it is refined.
pub struct Refinement<'a> {
    pub(super) subtree: Subtree<'a>,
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

impl NewClass {
    fn of(concept: &Concept, context: &Context, root: &str) -> Self {
        let sorted = |places: &[usize], names: &[String]| {
            Vec::from_iter(BTreeSet::from_iter(places.iter().map(|&place| names[place].clone())))
        };
        Self {
            name: format!("{root}_{}", sorted(&concept.intent, &context.attributes).join("_")),
            members: sorted(&concept.extent, &context.objects),
        }
    }
}

impl<'a> Subtree<'a> {
    /// Regroups the classes by the properties that they have or inherit. What is a kind of what
    /// stays as it was among the original classes.
    pub fn refine(self, properties: &Context) -> Result<Refinement<'a>> {
        let root = self.name(0);
        let is_stranger = |object: &&String| self.places_of(object).next().is_none();
        let strangers: Vec<_> = properties.objects.iter().filter(is_stranger).cloned().collect();
        if strangers.len() == properties.objects.len() {
            return Err(Error::Unfit(format!("no class below {root:?} has any of the properties")));
        }
        let context = self.apposed(properties)?;
        let lattice = Lattice::of(&context)?;

        // Each concept that has objects is an original class, or else the root, or else a new class.
        let originals: HashMap<&[usize], usize> =
            context.rows.iter().map(Vec::as_slice).zip(1..).collect();
        let (mut places, mut new) = (Vec::new(), Vec::new());
        for concept in lattice.concepts.iter().filter(|concept| !concept.extent.is_empty()) {
            places.push(match originals.get(&concept.intent[..]) {
                Some(&place) => place,
                None if places.is_empty() => 0,
                None => {
                    new.push(NewClass::of(concept, &context, root));
                    self.concepts.len() + new.len() - 1
                }
            });
        }
        let link = |&(lower, upper): &(usize, usize)| Some((*places.get(lower)?, places[upper]));
        let mut after: Vec<Link> = lattice.covers.iter().filter_map(link).collect();
        after.extend((places[0] != 0).then_some((places[0], 0)));

        let mut names = [&[root.to_owned()], &context.objects[..]].concat();
        names.extend(new.iter().map(|class| class.name.clone()));
        Ok(Refinement { subtree: self, names, after, lattice, strangers, new })
    }

    /// The classes below the root, against themselves and the properties.
    fn apposed(&self, properties: &Context) -> Result<Context> {
        let objects: Vec<_> =
            (1..self.concepts.len()).map(|place| self.name(place).to_owned()).collect();
        let attributes = [&objects[..], &properties.attributes].concat();
        let (mut rows, mut cells) = (self.stated(properties), 0);
        for (place, row) in rows.iter_mut().enumerate().skip(1) {
            row.iter_mut().for_each(|property| *property += objects.len());
            row.push(place - 1);
        }
        for links in self.links.chunk_by(|a, b| a.0 == b.0) {
            let child = links[0].0;
            let mut row = std::mem::take(&mut rows[child]);
            row.extend(links.iter().flat_map(|&(_, parent)| &rows[parent]));
            row.sort();
            row.dedup();
            // A deep hierarchy has quadratically many cells, so they are counted as they are made.
            cells += row.len();
            lattice::check_cells(cells, attributes.len())?;
            rows[child] = row;
        }
        Ok(Context { objects, attributes, rows: rows.split_off(1) })
    }

    /// For each class, the properties that it has without inheriting them. The root has none.
    fn stated(&self, properties: &Context) -> Vec<Vec<usize>> {
        let names = &properties.attributes;
        let mut rows = vec![Vec::new(); self.concepts.len()];
        // A table may have columns for the classes too, but the ontology knows best.
        let is_class = Vec::from_iter(names.iter().map(|name| self.places_of(name).count() > 0));
        for (object, row) in properties.objects.iter().zip(&properties.rows) {
            for place in self.places_of(object).filter(|&place| place > 0) {
                rows[place].extend(row.iter().filter(|&&attribute| !is_class[attribute]));
            }
        }
        // A class from an earlier refinement has them in its name, or it would be made again.
        let prefix = format!("{}_", self.name(0));
        for (place, row) in rows.iter_mut().enumerate().skip(1) {
            if self.name(place).starts_with(&prefix) {
                let name = format!("{}_", self.name(place));
                let is_named =
                    |&attribute: &usize| name.contains(&format!("_{}_", names[attribute]));
                row.extend((0..names.len()).filter(is_named));
            }
        }
        rows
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

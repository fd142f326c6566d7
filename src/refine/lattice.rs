//! The concepts of a formal context, by Close-by-One.
//!
//! Extents are lists and intents are bit sets. One pass over an extent closes it under every further
//! attribute at once, so the many concepts with small extents cost little.

use foldhash::HashMap;

use super::{Context, Error, Result};

/// The most concepts that are counted.
const MAX_CONCEPTS: usize = 1_000_000;
/// The most concepts that are kept and linked.
const MAX_LINKED_CONCEPTS: usize = 20_000;
/// The most attributes in a context.
const MAX_ATTRIBUTES: usize = 20_000;
/// The most operations on 64 cells of the context that one lattice may take.
const MAX_STEPS: usize = 1_000_000_000;

/// Some objects and exactly the attributes that they share.
#[derive(Debug)]
pub struct Concept {
    /// The places of the objects, ascending.
    pub extent: Vec<usize>,
    /// The places of the attributes, ascending.
    pub intent: Vec<usize>,
}

/// All concepts of a context, in order of inclusion.
#[derive(Debug)]
pub struct Lattice {
    /// The top comes first, and each concept after those above it.
    pub concepts: Vec<Concept>,
    /// The places of each concept and one directly above it.
    pub covers: Vec<(usize, usize)>,
}

/// The number of concepts, top and bottom included.
pub fn count_concepts(context: &Context) -> Result<usize> {
    Walk::new(context)?.each_concept(MAX_CONCEPTS, |_| {})
}

/// Refuses a context with so many crosses that one pass over them would take too many steps.
pub(super) fn check_cells(crosses: usize, attributes: usize) -> Result<()> {
    if crosses * attributes.div_ceil(64) > MAX_STEPS { Err(too_many_steps()) } else { Ok(()) }
}

fn too_many_steps() -> Error {
    Error::TooLarge("a billion steps of search".into())
}

impl Lattice {
    /// Finds the concepts and links them.
    pub fn of(context: &Context) -> Result<Self> {
        let (mut walk, mut closed) = (Walk::new(context)?, Vec::new());
        walk.each_concept(MAX_LINKED_CONCEPTS, |concept| closed.push(concept))?;
        closed.sort_by_key(|concept| size(&concept.intent));
        let places: HashMap<&[u64], usize> =
            closed.iter().map(|concept| &concept.intent[..]).zip(0..).collect();

        let mut covers = Vec::new();
        for (upper, concept) in closed.iter().enumerate() {
            // Lindig's test: a concept lies directly below if each attribute that it adds leads to it.
            let mut leads = HashMap::<usize, usize>::default();
            for attribute in walk.close_under_each(concept, 0)? {
                *leads.entry(places[walk.meet(attribute)]).or_default() += 1;
            }
            if leads.is_empty() && upper + 1 < closed.len() {
                covers.push((closed.len() - 1, upper));
            }
            let direct = leads.into_iter().filter(|&(lower, count)| {
                size(&concept.intent) + count == size(&closed[lower].intent)
            });
            covers.extend(direct.map(|(lower, _)| (lower, upper)));
        }
        covers.sort_unstable();
        let concept = |Closed { extent, intent }| {
            let mut intent: Vec<_> = (0..walk.order.len())
                .filter(|&bit| has(&intent, bit))
                .map(|bit| walk.order[bit])
                .collect();
            intent.sort_unstable();
            Concept { extent, intent }
        };
        Ok(Self { concepts: closed.into_iter().map(concept).collect(), covers })
    }
}

struct Closed {
    extent: Vec<usize>,
    intent: Vec<u64>,
}

struct Walk {
    /// The attribute of each bit. The rarest come first, so that extents shrink early.
    order: Vec<usize>,
    /// The number of words in an intent.
    width: usize,
    rows: Vec<u64>,
    /// For each attribute, what the objects in hand that have it share.
    meets: Vec<u64>,
    steps: usize,
}

fn has(bits: &[u64], bit: usize) -> bool {
    bits[bit / 64] >> (bit % 64) & 1 == 1
}

fn set(bits: &mut [u64], bit: usize) {
    bits[bit / 64] |= 1 << (bit % 64);
}

fn size(bits: &[u64]) -> usize {
    bits.iter().map(|word| word.count_ones() as usize).sum()
}

impl Walk {
    fn new(context: &Context) -> Result<Self> {
        let count = context.attributes.len();
        let width = count.div_ceil(64).max(1);
        if count > MAX_ATTRIBUTES || context.rows.len() * width > MAX_STEPS / 16 {
            return Err(Error::TooLarge(format!("{MAX_ATTRIBUTES} attributes or 4 billion cells")));
        }
        let mut holders = vec![0usize; count];
        context.rows.iter().flatten().for_each(|&attribute| holders[attribute] += 1);
        let (mut order, mut bits) = (Vec::from_iter(0..count), vec![0; count]);
        order.sort_by_key(|&attribute| holders[attribute]);
        order.iter().enumerate().for_each(|(bit, &attribute)| bits[attribute] = bit);
        let mut rows = vec![0; context.rows.len() * width];
        for (row, attributes) in rows.chunks_mut(width).zip(&context.rows) {
            attributes.iter().for_each(|&attribute| set(row, bits[attribute]));
        }
        Ok(Self { order, width, rows, meets: vec![0; count * width], steps: 0 })
    }

    fn row(&self, object: usize) -> &[u64] {
        &self.rows[object * self.width..][..self.width]
    }

    fn meet(&self, attribute: usize) -> &[u64] {
        &self.meets[attribute * self.width..][..self.width]
    }

    /// Visits each concept once, and returns their number.
    fn each_concept(&mut self, limit: usize, mut visit: impl FnMut(Closed)) -> Result<usize> {
        let mut all = vec![0; self.width];
        (0..self.order.len()).for_each(|bit| set(&mut all, bit));
        let mut top =
            Closed { extent: (0..self.rows.len() / self.width).collect(), intent: all.clone() };
        self.rows.chunks(self.width).for_each(|row| intersect(&mut top.intent, row));
        let mut count = 0;
        if !top.extent.is_empty() && !self.rows.chunks(self.width).any(|row| row == all) {
            visit(Closed { extent: Vec::new(), intent: all });
            count += 1;
        }
        let mut stack = vec![(top, 0)];
        while let Some((concept, first)) = stack.pop() {
            for attribute in self.close_under_each(&concept, first)? {
                if agree_below(self.meet(attribute), &concept.intent, attribute) {
                    let is_kept = |&object: &usize| has(self.row(object), attribute);
                    let extent = concept.extent.iter().copied().filter(is_kept).collect();
                    let intent = self.meet(attribute).to_vec();
                    stack.push((Closed { extent, intent }, attribute + 1));
                    self.steps += concept.extent.len();
                }
            }
            visit(concept);
            count += 1;
            if count + stack.len() > limit {
                return Err(Error::TooLarge(format!("{limit} concepts")));
            }
        }
        Ok(count)
    }

    /// Works out the [`meet`](Self::meet) of each attribute from `first` on that only some of a
    /// concept's objects have, and returns those attributes.
    fn close_under_each(&mut self, concept: &Closed, first: usize) -> Result<Vec<usize>> {
        let (width, mut found, mut met, mut meetings) =
            (self.width, Vec::new(), vec![0u64; self.width], 0);
        for &object in &concept.extent {
            let row = &self.rows[object * width..][..width];
            for word in first / 64..width {
                let later = if word == first / 64 { u64::MAX << (first % 64) } else { u64::MAX };
                let new = row[word] & !concept.intent[word] & later;
                let mut rest = new;
                while rest != 0 {
                    let bit = rest.trailing_zeros() as usize;
                    let meet = &mut self.meets[(word * 64 + bit) * width..][..width];
                    if met[word] >> bit & 1 == 1 {
                        intersect(meet, row);
                    } else {
                        meet.copy_from_slice(row);
                        found.push(word * 64 + bit);
                    }
                    rest &= rest - 1;
                    meetings += 1;
                }
                met[word] |= new;
            }
        }
        self.steps += (concept.extent.len() + meetings) * width;
        if self.steps > MAX_STEPS {
            return Err(too_many_steps());
        }
        Ok(found)
    }
}

fn intersect(bits: &mut [u64], other: &[u64]) {
    bits.iter_mut().zip(other).for_each(|(bits, other)| *bits &= other);
}

/// The canonicity test: a closure that adds an earlier attribute is reached by that one instead.
fn agree_below(a: &[u64], b: &[u64], bit: usize) -> bool {
    let word = bit / 64;
    (a[word] ^ b[word]) & ((1 << (bit % 64)) - 1) == 0 && a[..word].iter().eq(&b[..word])
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    /// The intents are the intersections of all sets of rows.
    fn slow_intents(context: &Context) -> BTreeSet<Vec<usize>> {
        let shared = |set: usize| {
            let is_shared = |attribute: &usize| {
                context
                    .rows
                    .iter()
                    .enumerate()
                    .all(|(object, row)| set >> object & 1 == 0 || row.contains(attribute))
            };
            (0..context.attributes.len()).filter(is_shared).collect()
        };
        (0..1 << context.rows.len()).map(shared).collect()
    }

    #[test]
    fn concepts_and_covers_equal_their_definitions() {
        let mut random = fastrand::Rng::with_seed(9);
        for case in 0..150 {
            let (objects, attributes, density) =
                (random.usize(0..7), [0, 3, 6, 64, 70, 128][case % 6], random.f32());
            let rows = (0..objects)
                .map(|_| (0..attributes).filter(|_| random.f32() < density).collect())
                .collect();
            let context = Context {
                objects: vec![String::new(); objects],
                attributes: vec![String::new(); attributes],
                rows,
            };
            let (lattice, expected) = (Lattice::of(&context).unwrap(), slow_intents(&context));
            assert_eq!(count_concepts(&context).unwrap(), expected.len());
            assert_eq!(
                BTreeSet::from_iter(lattice.concepts.iter().map(|concept| concept.intent.clone())),
                expected
            );

            let places = || 0..expected.len();
            let is_below = |a: usize, b: usize| {
                a != b
                    && lattice.concepts[a]
                        .extent
                        .iter()
                        .all(|object| lattice.concepts[b].extent.contains(object))
            };
            let is_cover = |&(a, b): &(usize, usize)| {
                is_below(a, b)
                    && !places().any(|between| is_below(a, between) && is_below(between, b))
            };
            assert_eq!(
                lattice.covers,
                places()
                    .flat_map(|a| places().map(move |b| (a, b)))
                    .filter(is_cover)
                    .collect::<Vec<_>>()
            );
        }
    }
}

//! Least-cost relaxation (Dufour-Lussier, Lieber, Nauer and Toussaint).
//!
//! Widening a term to a class above it costs the documents that this lets in. Costs add over terms,
//! so each document's cheapest widening is found term by term, with no search over combinations.
//! The classes near the top hold the most documents and are seldom needed, so a term's [`Ladder`]
//! is climbed only as far as the cheapest rounds require.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use foldhash::{HashMap, HashSet};

use crate::index::{DocId, Result};
use crate::lexicon::{Lexicon, Pos};
use crate::ontology::{ConceptId, Ontology};

/// WordNet's nouns down to this depth, such as *object* and *substance*, are too general to make a
/// substitute of anything. In their place the term may be dropped.
const GENERAL_DEPTH: u32 = 4;

/// Marks the documents that hold any of these ascending concepts.
pub type Holders<'a> = Box<dyn Fn(&[ConceptId], &mut FixedBitSet) -> Result<()> + 'a>;

/// How far a term has been widened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    AsTyped,
    Class(ConceptId),
    Anything,
}

pub struct Rung {
    pub reach: Reach,
    /// How many more documents it has than the term as typed.
    pub cost: usize,
    pub documents: Rc<FixedBitSet>,
}

/// A term's widenings, as far as they have been worked out.
pub struct Ladder<'a> {
    ontology: &'a Ontology,
    live: &'a FixedBitSet,
    holders: Holders<'a>,
    /// Cheapest first, then the most specific.
    rungs: Vec<Rung>,
    /// The documents on any rung.
    reached: FixedBitSet,
    /// The classes yet to be worked out, each with the least that it can cost.
    frontier: BinaryHeap<Reverse<(usize, Reach)>>,
    queued: HashSet<ConceptId>,
    depths: HashMap<ConceptId, u32>,
    done: HashMap<ConceptId, Rc<FixedBitSet>>,
}

impl<'a> Ladder<'a> {
    /// A term that means any of `concepts`, and that the documents `has` satisfy as it is.
    pub fn new(
        ontology: &'a Ontology,
        live: &'a FixedBitSet,
        holders: Holders<'a>,
        mut has: FixedBitSet,
        concepts: &[ConceptId],
    ) -> Self {
        has.intersect_with(live);
        let mut ladder = Self {
            ontology,
            live,
            holders,
            reached: has.clone(),
            rungs: vec![Rung { reach: Reach::AsTyped, cost: 0, documents: Rc::new(has) }],
            frontier: concepts.iter().map(|&concept| Reverse((0, Reach::Class(concept)))).collect(),
            queued: concepts.iter().copied().collect(),
            depths: HashMap::default(),
            done: HashMap::default(),
        };
        concepts.iter().for_each(|&concept| ladder.depths.extend(ontology.lineage(concept).iter()));
        if ladder.depths.keys().any(|concept| concept.synset().is_some()) {
            ladder.allow_dropping();
        }
        ladder
    }

    /// Lets in the documents that share no class with the term, as a last resort.
    pub fn allow_dropping(&mut self) {
        let cost = self.live.count_ones(..) - self.rungs[0].documents.count_ones(..);
        self.frontier.push(Reverse((cost, Reach::Anything)));
    }

    /// The cheapest rung that a document is on.
    pub fn rung(&self, doc: DocId) -> Option<&Rung> {
        self.rungs.iter().find(|rung| rung.documents.contains(doc as usize))
    }

    pub fn has_as_typed(&self, doc: DocId) -> bool {
        self.rungs[0].documents.contains(doc as usize)
    }

    /// No rung that is still to be worked out costs less than this.
    fn horizon(&self) -> Option<usize> {
        self.frontier.peek().map(|Reverse((least, _))| *least)
    }

    /// Works out every rung that may cost `budget` or less.
    fn climb(&mut self, budget: usize) -> Result<()> {
        let typed = self.rungs[0].documents.count_ones(..);
        while self.horizon().is_some_and(|least| least <= budget)
            && let Some(Reverse((_, reach))) = self.frontier.pop()
        {
            let documents = match reach {
                Reach::Class(class) => self.documents(class)?,
                _ => Rc::new(self.live.clone()),
            };
            let cost = documents.count_ones(..) - typed;
            if let Reach::Class(class) = reach {
                self.done.insert(class, documents.clone());
                self.queue_parents(class, cost);
            }
            if cost > 0 {
                self.reached.union_with(&documents);
                self.rungs.push(Rung { reach, cost, documents });
            }
        }
        self.rungs.sort_by_key(|rung| match rung.reach {
            Reach::Class(class) => {
                (rung.cost, Reverse(self.depths[&class]), self.ontology.label(class))
            }
            _ => (rung.cost, Reverse(0), ""),
        });
        Ok(())
    }

    fn queue_parents(&mut self, class: ConceptId, least: usize) {
        for parent in self
            .ontology
            .edges(class)
            .filter(|edge| edge.relation.leads_up())
            .map(|edge| edge.target)
        {
            let is_noun =
                parent.synset().is_some_and(|id| Lexicon::embedded().synset(id).pos() == Pos::Noun);
            if !(is_noun && self.depths[&parent] <= GENERAL_DEPTH) && self.queued.insert(parent) {
                self.frontier.push(Reverse((least, Reach::Class(parent))));
            }
        }
    }

    /// The documents under a class. Those under a class that is already worked out are not read again.
    fn documents(&self, class: ConceptId) -> Result<Rc<FixedBitSet>> {
        let mut below = FixedBitSet::with_capacity(self.ontology.concept_count());
        let (mut known, mut stack) = (vec![&self.rungs[0].documents], vec![class]);
        while let Some(concept) = stack.pop() {
            match self.done.get(&concept) {
                Some(documents) => known.push(documents),
                None if below.put(concept.0 as usize) => {}
                None => stack.extend(
                    self.ontology
                        .edges(concept)
                        .filter(|edge| edge.relation.leads_down())
                        .map(|edge| edge.target),
                ),
            }
        }
        let mut documents = FixedBitSet::with_capacity(self.live.len());
        (self.holders)(
            &below.ones().map(|concept| ConceptId(concept as u32)).collect::<Vec<_>>(),
            &mut documents,
        )?;
        documents.intersect_with(self.live);
        known.iter().for_each(|known| documents.union_with(known));
        // A long chain of classes that add nothing shares one set.
        Ok(known
            .into_iter()
            .find(|known| ***known == documents)
            .cloned()
            .unwrap_or_else(|| Rc::new(documents)))
    }
}

/// The `allowed` documents of the cheapest `rounds` total costs up to `cap`, each with its cost.
pub fn cheapest(
    ladders: &mut [Ladder],
    allowed: &FixedBitSet,
    rounds: usize,
    cap: usize,
) -> Result<Vec<(DocId, usize)>> {
    loop {
        let (found, bound) = cheapest_so_far(ladders, allowed, rounds, cap);
        match ladders.iter().filter_map(Ladder::horizon).min() {
            Some(horizon) if horizon <= bound.unwrap_or(cap) => {
                ladders.iter_mut().try_for_each(|ladder| ladder.climb(bound.unwrap_or(horizon)))?;
            }
            _ => return Ok(found),
        }
    }
}

/// The same on the rungs worked out so far, and the last round's cost if there are enough rounds.
fn cheapest_so_far(
    ladders: &[Ladder],
    allowed: &FixedBitSet,
    rounds: usize,
    cap: usize,
) -> (Vec<(DocId, usize)>, Option<usize>) {
    let mut reached = allowed.clone();
    ladders.iter().for_each(|ladder| reached.intersect_with(&ladder.reached));
    let (mut found, mut costs, mut bound) = (Vec::new(), BTreeSet::new(), None);
    for doc in reached.ones().map(|doc| doc as DocId) {
        let mut rungs = ladders.iter().filter_map(|ladder| ladder.rung(doc));
        let add = |sum: usize, rung: &Rung| {
            Some(sum + rung.cost).filter(|&sum| sum <= bound.unwrap_or(cap))
        };
        let Some(cost) = rungs.clone().try_fold(0, add) else {
            continue;
        };
        // With every term dropped, nothing of the query is left.
        if rungs.all(|rung| rung.reach == Reach::Anything) {
            continue;
        }
        found.push((doc, cost));
        if costs.insert(cost) && costs.len() >= rounds {
            if costs.len() > rounds {
                costs.pop_last();
            }
            bound = costs.last().copied();
        }
    }
    found.retain(|&(_, cost)| cost <= bound.unwrap_or(cap));
    (found, bound)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const CLASSES: usize = 8;

    /// Tries every combination of generalisations, as the paper's search does.
    fn exhaustive(
        covers: impl Fn(usize, usize) -> bool,
        records: &[Vec<usize>],
        wanted: &[usize],
    ) -> Vec<(DocId, usize)> {
        let has = |record: &Vec<usize>, class| record.iter().any(|&item| covers(class, item));
        let count = |class| records.iter().filter(|record| has(record, class)).count();
        let mut costs = vec![None::<usize>; records.len()];
        for code in 0..CLASSES.pow(wanted.len() as u32) {
            let query: Vec<_> =
                (0..wanted.len()).map(|place| code / CLASSES.pow(place as u32) % CLASSES).collect();
            if query.iter().zip(wanted).all(|(&class, &term)| covers(class, term)) {
                let cost = query
                    .iter()
                    .zip(wanted)
                    .map(|(&class, &term)| count(class) - count(term))
                    .sum();
                for (_, least) in records
                    .iter()
                    .zip(&mut costs)
                    .filter(|(record, _)| query.iter().all(|&class| has(record, class)))
                {
                    *least = Some(least.map_or(cost, |least| least.min(cost)));
                }
            }
        }
        (0..).zip(costs).filter_map(|(doc, cost)| Some((doc, cost?))).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 100, rng_seed: proptest::test_runner::RngSeed::Fixed(8), ..ProptestConfig::default() })]

        #[test]
        fn rounds_equal_exhaustive_search(
            edges in prop::collection::vec((0..CLASSES, 0..CLASSES), 4..12),
            records in prop::collection::vec(prop::collection::vec(0..CLASSES, 0..3), 1..15),
            wanted in prop::collection::vec(0..CLASSES, 1..4),
            (rounds, cap) in (1..4usize, 0..30usize),
        ) {
            let rows = (0..CLASSES).map(|a| format!("c{a},,\n")).chain(edges.iter().map(|(a, b)| format!("c{a},broader,c{b}\n")));
            let table = crate::source::NamedFile::new("t.csv", rows.collect::<String>());
            let (ontology, _) = Ontology::read(&[table]).unwrap();
            let ids: Vec<_> = ontology.user_concepts().collect();
            let necessities: Vec<_> = ids.iter().map(|&id| ontology.row(id)).collect();
            let covers = |class: usize, item: usize| necessities[class].get(ids[item]).is_certain();

            let mut expected = exhaustive(covers, &records, &wanted);
            let costs: BTreeSet<_> = expected.iter().map(|&(_, cost)| cost).filter(|&cost| cost <= cap).collect();
            expected.retain(|(_, cost)| costs.iter().take(rounds).any(|kept| kept == cost));

            let holding = |test: &dyn Fn(usize) -> bool| {
                let mut documents = FixedBitSet::with_capacity(records.len());
                documents.extend((0..records.len()).filter(|&doc| records[doc].iter().any(|&item| test(item))));
                documents
            };
            let live: FixedBitSet = (0..records.len()).collect();
            let ladder = |&term: &usize| {
                let holders: Holders = Box::new(|concepts, documents| {
                    documents.union_with(&holding(&|item| concepts.contains(&ids[item])));
                    Ok(())
                });
                Ladder::new(&ontology, &live, holders, holding(&|item| covers(term, item)), &[ids[term]])
            };
            let mut ladders: Vec<_> = wanted.iter().map(ladder).collect();
            prop_assert_eq!(cheapest(&mut ladders, &live, rounds, cap).unwrap(), expected);
        }
    }
}

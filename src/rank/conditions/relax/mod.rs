//! When no document meets a query, widens it as little as possible and says what to substitute.

mod blocked;
mod ladder;
mod substitutes;
mod wanted;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use serde::Serialize;

use super::grades::{Grades, first_by};
use crate::index::{DocId, Index};
use crate::query::Query;
use crate::query::conditions::Requirement;
use crate::rank::{Ranked, Result};
use crate::refine::Context;
use ladder::Ladder;
pub use substitutes::{Relaxed, Widening};
use wanted::{Wanted, certain, check_pins, text_terms};

/// How far to widen a query that no document meets.
#[derive(Clone, Debug)]
pub struct Relax {
    /// How many rounds to return; 1 by default. A round is all the documents of one cost.
    pub rounds: usize,
    /// Terms, or whole fields, that are never widened.
    pub pinned: Vec<String>,
    /// The most that a hit may cost. A term's cost is the share of all documents that widening it
    /// lets in.
    pub max_cost: Option<f64>,
    /// What each class can undergo, to flag the substitutions that cannot work.
    pub actions: Option<Context>,
}

impl Default for Relax {
    fn default() -> Self {
        Self { rounds: 1, pinned: Vec::new(), max_cost: None, actions: None }
    }
}

impl Relax {
    /// The relaxation that a user's settings ask for. Giving any of them implies `is_asked`.
    pub fn requested(
        is_asked: bool,
        rounds: Option<usize>,
        pinned: Vec<String>,
        max_cost: Option<f64>,
        actions: Option<Context>,
    ) -> Option<Self> {
        let relax = Self { rounds: rounds.unwrap_or(1), pinned, max_cost, actions };
        let is_implied = rounds.is_some() || relax.is_bounded() || relax.actions.is_some();
        (is_asked || is_implied).then_some(relax)
    }

    pub(super) fn is_bounded(&self) -> bool {
        !self.pinned.is_empty() || self.max_cost.is_some()
    }
}

/// The documents that one cost of widening reaches.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Round {
    /// The sum, over the widened terms, of the share of all documents that each lets in.
    pub cost: f64,
    /// How many documents it has.
    pub documents: usize,
}

/// The terms of a query that nothing meets, and their widenings.
pub(super) struct Relaxation<'a> {
    index: &'a Index,
    wanted: Vec<Wanted<'a>>,
    ladders: Vec<Ladder<'a>>,
    /// Each document of the rounds with its cost in documents, in order of document.
    found: Vec<(DocId, usize)>,
    /// From each of those costs to its round.
    rounds: BTreeMap<usize, Round>,
    actions: Option<&'a Context>,
}

/// What is to be relaxed.
pub(super) struct Request<'a> {
    pub index: &'a Index,
    pub query: &'a Query,
    pub requirements: &'a [Requirement<'a>],
    pub grades: &'a Grades,
    /// The documents that are not deleted.
    pub live: &'a FixedBitSet,
    /// Those that the query's operators and theme allow.
    pub allowed: FixedBitSet,
}

impl<'a> Relaxation<'a> {
    /// `None` if some document has every term as it stands.
    pub fn of(request: Request<'a>, relax: &'a Relax) -> Result<Option<Self>> {
        let Request { index, query, requirements, grades, live, mut allowed } = request;
        let mut terms = text_terms(index, query)?;
        for (requirement, grades) in requirements.iter().zip(&grades.by_requirement) {
            let has = certain(grades);
            match Wanted::of(requirement) {
                Some(wanted) => terms.push((wanted, has)),
                None => allowed.intersect_with(&has),
            }
        }
        check_pins(&relax.pinned, &terms, requirements)?;
        let mut satisfied = allowed.clone();
        terms.iter().for_each(|(_, has)| satisfied.intersect_with(has));
        if terms.is_empty() || !satisfied.is_clear() {
            return Ok(None);
        }

        let ladder = |(wanted, has): (Wanted<'a>, _)| {
            let is_pinned = relax.pinned.iter().any(|pin| wanted.is_named(pin));
            let ladder = wanted.ladder(index, live, has, is_pinned);
            (wanted, ladder)
        };
        let (wanted, mut ladders): (Vec<_>, Vec<_>) = terms.into_iter().map(ladder).unzip();
        let total = index.len() as f64;
        // Costs are whole numbers of documents, and 0.55 × 20 must not fall short of 11.
        let cap = relax.max_cost.map_or(usize::MAX, |most| (most * total + 1e-6) as usize);
        let found = ladder::cheapest(&mut ladders, &allowed, relax.rounds.max(1), cap)?;
        let mut rounds = BTreeMap::new();
        for &(_, cost) in &found {
            rounds
                .entry(cost)
                .or_insert(Round { cost: cost as f64 / total, documents: 0 })
                .documents += 1;
        }
        Ok(Some(Self { index, wanted, ladders, found, rounds, actions: relax.actions.as_ref() }))
    }

    pub fn rounds(&self) -> Vec<Round> {
        self.rounds.values().copied().collect()
    }

    pub fn total(&self) -> usize {
        self.found.len()
    }

    /// The first `count` documents: the cheapest, then those with fewest terms
    /// widened. Among texts the shortest comes next, since the terms make up most of it.
    pub fn best(&self, count: usize) -> Vec<Ranked> {
        let has_text = self.wanted.iter().any(|wanted| wanted.field.column.is_none());
        let key = |place: u32| {
            let (doc, cost) = self.found[place as usize];
            let widened = self.ladders.iter().filter(|ladder| !ladder.has_as_typed(doc)).count();
            Reverse((
                cost,
                widened,
                if has_text { self.index.lengths()[doc as usize] as u32 } else { 0 },
            ))
        };
        let places = first_by((0..self.found.len() as u32).rev(), count, key, |place| {
            self.index.id(self.found[place as usize].0)
        });
        places
            .into_iter()
            .map(|place| self.found[place as usize])
            .map(|(doc, cost)| Ranked::new(doc, 1.0 / (1.0 + self.rounds[&cost].cost as f32)))
            .collect()
    }
}

//! When no document meets a query, widens it as little as possible and says what to substitute.

mod blocked;
mod ladder;
mod substitutes;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use serde::Serialize;

use super::grades::{Grades, first_by};
use crate::index::{self, DocId, Index};
use crate::ontology::{ConceptId, Degree, Degrees};
use crate::query::conditions::{Field, MAX_REQUIREMENTS, Requirement, Role};
use crate::query::{self, ConditionError, Query};
use crate::rank::filter::holding;
use crate::rank::{Ranked, Result};
use crate::refine::Context;
use crate::text;
use ladder::Ladder;
pub use substitutes::{Relaxed, Widening};

/// How far to widen a query that no document meets.
#[derive(Clone, Debug)]
pub struct Relax {
    /// How many rounds to return; 1 by default. A round is all the documents of one cost.
    pub rounds: usize,
    /// Terms, or whole fields, that are never widened.
    pub pinned: Vec<String>,
    /// The most that a hit may cost. A term's cost is the share of all documents that widening it lets in.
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

/// A term that a document must have.
struct Wanted<'a> {
    /// As typed; several if any one will do.
    names: Vec<String>,
    field: Field<'a>,
    concepts: Vec<ConceptId>,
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

impl<'a> Wanted<'a> {
    /// `None` for what is never widened: filters, exclusions, numbers, and conditions of less than
    /// full importance, which no document fails outright.
    fn of(requirement: &Requirement<'a>) -> Option<Self> {
        let words = || requirement.terms.iter().filter(|term| term.range.is_none());
        let is_wanted = requirement.role == Role::Wanted
            && requirement.importance == Degree::ONE
            && words().next().is_some();
        // The last word of *ripe tomato* says what kind of thing it is.
        let heads = words().filter_map(|term| term.phrases.last());
        is_wanted.then(|| Self {
            names: words().map(|term| term.text.clone()).collect(),
            field: requirement.field.clone(),
            concepts: heads.flat_map(|head| head.concepts.iter().copied()).collect(),
        })
    }

    fn is_named(&self, pin: &str) -> bool {
        self.names
            .iter()
            .chain([&self.field.name])
            .any(|name| text::stems(name) == text::stems(pin))
    }

    fn ladder(
        &self,
        index: &'a Index,
        live: &'a FixedBitSet,
        has: FixedBitSet,
        is_pinned: bool,
    ) -> Ladder<'a> {
        let column = self.field.column.clone();
        let holders = move |concepts: &[ConceptId], documents: &mut FixedBitSet| match &column {
            Some(column) => {
                column.each_holder(concepts, |doc| documents.insert(doc as usize));
                Ok(())
            }
            None => index.each_concept_holder(concepts, |_, doc| documents.insert(doc as usize)),
        };
        let concepts = if is_pinned { &[] } else { &self.concepts[..] };
        let mut ladder = Ladder::new(index.ontology(), live, Box::new(holders), has, concepts);
        // Free text is full of words that no vocabulary has, and one must not make a dead end.
        if self.concepts.is_empty() && self.field.column.is_none() && !is_pinned {
            ladder.allow_dropping();
        }
        ladder
    }
}

fn certain(grades: &[Degrees]) -> FixedBitSet {
    let block = |grades: &[Degrees]| {
        grades.iter().rfold(0, |bits, grade| bits << 1 | usize::from(grade.is_certain()))
    };
    FixedBitSet::with_capacity_and_blocks(
        grades.len(),
        grades.chunks(usize::BITS as usize).map(block),
    )
}

/// Each word or phrase of a text query, with the documents that have it or a kind of it.
fn text_terms<'a>(index: &Index, query: &Query) -> Result<Vec<(Wanted<'a>, FixedBitSet)>> {
    if query.terms.len() > MAX_REQUIREMENTS {
        return Err(ConditionError::Unfit(format!(
            "a query of more than {MAX_REQUIREMENTS} distinct words cannot be relaxed"
        ))
        .into());
    }
    let mut terms = Vec::new();
    for (place, term) in query.terms.iter().enumerate() {
        let unit = term.unit.map(|unit| &query.units[unit]);
        if unit.is_some() && query.terms[..place].iter().any(|earlier| earlier.unit == term.unit) {
            continue;
        }
        let concepts: Vec<_> = unit
            .iter()
            .flat_map(|unit| unit.likely_senses())
            .map(|&(concept, _)| concept)
            .collect();
        let mut has = match unit {
            Some(unit) if unit.is_fixed() => FixedBitSet::with_capacity(index.lengths().len()),
            Some(unit) => holding_all(index, unit.terms.iter().map(|&term| &query.terms[term]))?,
            None => holding_all(index, [term])?,
        };
        let row = index.ontology().row_of_any(&concepts);
        let mut kinds: Vec<_> =
            row.iter().filter(|(_, degrees)| degrees.is_certain()).map(|(kind, _)| kind).collect();
        kinds.sort_unstable();
        index.each_concept_holder(&kinds, |_, doc| has.insert(doc as usize))?;
        let name = unit.map_or(&term.text, |unit| &unit.text).clone();
        terms.push((Wanted { names: vec![name], field: Field::text(), concepts }, has));
    }
    Ok(terms)
}

fn holding_all<'a>(
    index: &Index,
    terms: impl IntoIterator<Item = &'a query::Term>,
) -> index::Result<FixedBitSet> {
    let mut all = FixedBitSet::with_capacity(index.lengths().len());
    all.insert_range(..);
    for term in terms {
        let stem =
            term.correction.as_ref().map_or_else(|| term.stem.clone(), |word| text::stem(word));
        all.intersect_with(&holding(index, &[stem])?);
    }
    Ok(all)
}

/// A pin that names nothing is a slip, and would let the term that was meant be widened.
fn check_pins(
    pins: &[String],
    terms: &[(Wanted, FixedBitSet)],
    requirements: &[Requirement],
) -> Result<()> {
    let fixed = requirements
        .iter()
        .flat_map(|one| one.terms.iter().map(|term| &term.text).chain([&one.field.name]));
    let is_known = |pin: &&String| {
        terms.iter().any(|(wanted, _)| wanted.is_named(pin))
            || fixed.clone().any(|name| name.eq_ignore_ascii_case(pin))
    };
    let Some(stray) = pins.iter().find(|pin| !is_known(pin)) else {
        return Ok(());
    };
    let names: Vec<_> = terms
        .iter()
        .flat_map(|(wanted, _)| &wanted.names)
        .map(|name| format!("{name:?}"))
        .collect();
    Err(ConditionError::Unfit(format!(
        "the query has no term {stray:?} to pin; its terms are {}",
        names.join(", ")
    ))
    .into())
}

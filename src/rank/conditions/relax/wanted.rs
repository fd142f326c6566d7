//! The terms that relaxation may widen, and the documents that have each as it stands.

use fixedbitset::FixedBitSet;

use super::ladder::Ladder;
use crate::index::{self, Index};
use crate::ontology::{ConceptId, Degree, Degrees};
use crate::query::conditions::{Field, MAX_REQUIREMENTS, Requirement, Role};
use crate::query::{self, ConditionError, Query};
use crate::rank::Result;
use crate::rank::filter::holding;
use crate::text;

/// A term that a document must have.
pub struct Wanted<'a> {
    /// As typed; several if any one will do.
    pub names: Vec<String>,
    pub field: Field<'a>,
    pub concepts: Vec<ConceptId>,
}

impl<'a> Wanted<'a> {
    /// `None` for what is never widened: filters, exclusions, numbers, and conditions of less than
    /// full importance, which no document fails outright.
    pub fn of(requirement: &Requirement<'a>) -> Option<Self> {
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

    pub fn is_named(&self, pin: &str) -> bool {
        self.names
            .iter()
            .chain([&self.field.name])
            .any(|name| text::stems(name) == text::stems(pin))
    }

    pub fn ladder(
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

pub fn certain(grades: &[Degrees]) -> FixedBitSet {
    let block = |grades: &[Degrees]| {
        grades.iter().rfold(0, |bits, grade| bits << 1 | usize::from(grade.is_certain()))
    };
    FixedBitSet::with_capacity_and_blocks(
        grades.len(),
        grades.chunks(usize::BITS as usize).map(block),
    )
}

/// Each word or phrase of a text query, with the documents that have it or a kind of it.
pub fn text_terms<'a>(index: &Index, query: &Query) -> Result<Vec<(Wanted<'a>, FixedBitSet)>> {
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
pub fn check_pins(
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

//! Qualitative pattern matching over the whole index: every document's grades, and their order.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use crate::index::columns::{AmbiguousDate, Phrase, Probe, ProbedPhrase};
use crate::index::{self, DocId, Index};
use crate::ontology::{ConceptId, Degree, Degrees, Ontology};
use crate::query::ConditionError;
use crate::query::conditions::{Alternative, Requirement, Role};
use crate::rank::Result;
use crate::text;

/// Grades by [`DocId`].
pub struct Grades {
    /// For each requirement, after its importance.
    pub by_requirement: Vec<Vec<Degrees>>,
    /// The least of those, for the live documents.
    overall: Vec<Degrees>,
}

impl Grades {
    pub fn of(index: &Index, requirements: &[Requirement]) -> Result<Self> {
        let mut overall = vec![Degrees::NONE; index.lengths().len()];
        index.live().ones().for_each(|doc| overall[doc] = Degrees::CERTAIN);
        let by_requirement = requirements
            .iter()
            .map(|requirement| grade(index, requirement))
            .collect::<Result<Vec<_>>>()?;
        for grades in &by_requirement {
            overall.iter_mut().zip(grades).for_each(|(all, &one)| *all = all.and(one));
        }
        Ok(Self { by_requirement, overall })
    }

    pub fn of_document(&self, doc: DocId) -> Degrees {
        self.overall[doc as usize]
    }

    /// Whether either of a document's grades is above 0.
    pub fn matches(&self, doc: DocId) -> bool {
        self.of_document(doc) != Degrees::NONE
    }

    pub fn matching(&self) -> impl Iterator<Item = DocId> {
        (0..self.overall.len() as DocId).filter(|&doc| self.matches(doc))
    }

    /// The first `count` of these documents, which ascend: by necessity, then possibility, then by
    /// their weakest requirements in turn, then by descending id.
    pub fn best(&self, index: &Index, docs: &[DocId], count: usize) -> Vec<DocId> {
        let overall = |doc| self.of_document(doc);
        // Ids often ascend, and then the first seen this way round are the last to be displaced.
        first_by(docs.iter().copied().rev(), count, overall, |doc| {
            let mut weakest_first = SmallVec::<Degree, 8>::new();
            if overall(doc) != Degrees::CERTAIN && self.by_requirement.len() > 1 {
                let grades = || self.by_requirement.iter().map(|grades| grades[doc as usize]);
                weakest_first.extend(
                    grades()
                        .map(|grade| grade.necessity)
                        .chain(grades().map(|grade| grade.possibility)),
                );
                weakest_first.chunks_mut(self.by_requirement.len()).for_each(<[_]>::sort_unstable);
            }
            (weakest_first, index.id(doc))
        })
    }
}

/// The `count` documents with the greatest `key`. `tie_break` is worked out only where it may matter.
pub fn first_by<K: Ord, T: Ord>(
    docs: impl Iterator<Item = DocId>,
    count: usize,
    key: impl Fn(DocId) -> K,
    tie_break: impl Fn(DocId) -> T,
) -> Vec<DocId> {
    let mut best = BinaryHeap::new();
    for doc in docs {
        let key = key(doc);
        if best.len() < count {
            best.push(Reverse((key, tie_break(doc), doc)));
        } else if let Some(mut worst) = best.peek_mut()
            && key >= worst.0.0
        {
            let entry = (key, tie_break(doc), doc);
            if entry > worst.0 {
                *worst = Reverse(entry);
            }
        }
    }
    best.into_sorted_vec().into_iter().map(|Reverse((.., doc))| doc).collect()
}

fn grade(index: &Index, requirement: &Requirement) -> Result<Vec<Degrees>> {
    let mut grades = vec![Degrees::NONE; index.lengths().len()];
    for term in &requirement.terms {
        // A list has all of its items at once, so a document takes its best.
        let mut raise = |doc: DocId, degrees: Degrees| {
            let grade = &mut grades[doc as usize];
            *grade = grade.or(degrees.with_preference(term.preference));
        };
        match &requirement.field.column {
            Some(column) => column.grade(&probe(term, index.ontology()), raise).map_err(
                |AmbiguousDate(doc)| ambiguous_date(&requirement.field.name, index.id(doc)),
            )?,
            None => {
                (0..).zip(grade_text(index, term)?).for_each(|(doc, degrees)| raise(doc, degrees))
            }
        }
    }
    match requirement.role {
        Role::Wanted | Role::Filter => {}
        Role::NegatedFilter => grades.iter_mut().for_each(|grade| *grade = grade.negated()),
        Role::Excluded => grades.iter_mut().for_each(|grade| {
            *grade = if grade.is_certain() { Degrees::NONE } else { Degrees::CERTAIN }
        }),
    }
    grades.iter_mut().for_each(|grade| *grade = grade.with_importance(requirement.importance));
    Ok(grades)
}

fn ambiguous_date(field: &str, id: &str) -> ConditionError {
    ConditionError::Unfit(format!(
        "the {field} of document {id:?} could be day/month or month/day, and the other documents \
         do not settle it; write the dates as year-month-day"
    ))
}

fn probe(term: &Alternative, ontology: &Ontology) -> Probe {
    let probed = |phrase: &Phrase| ProbedPhrase {
        row: sorted_row(ontology, &phrase.concepts),
        word: phrase.word,
    };
    Probe {
        phrases: term.phrases.iter().map(probed).collect(),
        whole: term.whole,
        range: term.range,
    }
}

fn sorted_row(ontology: &Ontology, concepts: &[ConceptId]) -> Vec<(ConceptId, Degrees)> {
    let mut row: Vec<_> = ontology.row_of_any(concepts).iter().collect();
    row.sort_unstable_by_key(|&(concept, _)| concept);
    row
}

/// A term against each document's title and text, in which all words and concepts hold at once.
fn grade_text(index: &Index, term: &Alternative) -> index::Result<Vec<Degrees>> {
    let start = if term.phrases.is_empty() { Degrees::NONE } else { Degrees::CERTAIN };
    let mut all = vec![start; index.lengths().len()];
    for phrase in &term.phrases {
        let mut one = vec![Degrees::NONE; all.len()];
        let (concepts, degrees): (Vec<_>, Vec<_>) =
            sorted_row(index.ontology(), &phrase.concepts).into_iter().unzip();
        index.each_concept_holder(&concepts, |place, doc| {
            one[doc as usize] = one[doc as usize].or(degrees[place])
        })?;
        if phrase.word.is_some() {
            let written = index.phrase_postings(&text::stems(&term.text[phrase.span.clone()]))?;
            written.iter().for_each(|posting| one[posting.doc as usize] = Degrees::CERTAIN);
        }
        all.iter_mut().zip(one).for_each(|(all, one)| *all = all.and(one));
    }
    Ok(all)
}

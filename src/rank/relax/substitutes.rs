//! Says how a relaxed hit was reached: which terms were widened, and what stands in for them.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::ladder::{Reach, Rung};
use super::{Relaxation, Wanted};
use crate::annotate::{Annotation, Annotator};
use crate::index::columns::{self, Phrase, TITLE, field_key};
use crate::index::{DocId, Result};
use crate::ontology::{ConceptId, Relation};
use crate::source::Document;

/// How a query was widened to reach one document.
#[derive(Debug, Serialize)]
pub struct Relaxed {
    /// The number of its round, from 1.
    pub round: usize,
    /// That round's cost.
    pub cost: f64,
    /// One for each term that the document lacks.
    pub widened: Vec<Widening>,
}

/// A term that a document lacks, and what it has instead.
#[derive(Debug, Serialize)]
pub struct Widening {
    /// The field that was to hold it, or `text`.
    pub field: String,
    /// As it was typed.
    pub term: String,
    /// The class that it was widened to, unless it shares none with the document.
    pub class: Option<String>,
    /// Whether the class is so wide that this amounts to leaving the term out.
    pub dropped: bool,
    /// The document's items of that class, any of which the term may replace. An item that meets
    /// another term of the query is never offered.
    pub replace: Vec<String>,
    /// The items that it cannot replace, each with the actions that the document applies to the
    /// item and the term cannot undergo. Absent if there is no action data for the term.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocked: Option<BTreeMap<String, Vec<String>>>,
}

impl Relaxation<'_> {
    /// `doc` is one of [`best`](Self::best), and `annotator` the index's.
    pub fn explain(&self, doc: DocId, annotator: &mut Annotator) -> Result<Relaxed> {
        let document = self.index.document(doc)?;
        let rungs = || {
            self.wanted
                .iter()
                .zip(&self.ladders)
                .filter_map(|(wanted, ladder)| Some((wanted, ladder.rung(doc)?)))
        };
        let cost: usize = rungs().map(|(_, rung)| rung.cost).sum();
        let widened = rungs().filter(|(_, rung)| rung.reach != Reach::AsTyped);
        Ok(Relaxed {
            round: self.rounds.range(..=cost).count(),
            cost: self.rounds[&cost].cost,
            widened: widened
                .map(|(wanted, rung)| self.widening(wanted, rung, &document, annotator))
                .collect(),
        })
    }

    fn widening(
        &self,
        wanted: &Wanted,
        rung: &Rung,
        document: &Document,
        annotator: &mut Annotator,
    ) -> Widening {
        let ontology = self.index.ontology();
        let class = if let Reach::Class(class) = rung.reach {
            Some(class)
        } else {
            None
        };
        let is_root = |class| {
            ontology
                .edges(class)
                .all(|edge| edge.relation != Relation::Broader)
        };
        // A small vocabulary has no class above *fresh cheese*, which is a good swap all the same.
        let is_close = |class| {
            let is_parent = ontology
                .edges(class)
                .any(|edge| wanted.concepts.contains(&edge.target));
            is_parent && rung.documents.count_ones(..) < self.index.len()
        };
        let mut widening = Widening {
            blocked: None,
            field: wanted.field.name.clone(),
            term: wanted.names.join(" | "),
            class: class.map(|class| ontology.label(class).into()),
            dropped: class.is_none_or(|class| is_root(class) && !is_close(class)),
            replace: class.map_or_else(Vec::new, |class| {
                self.items_under(class, wanted, document, annotator)
            }),
        };
        if let Some(actions) = self.actions {
            widening.flag(actions, ontology, document, annotator);
        }
        widening
    }

    fn items_under(
        &self,
        class: ConceptId,
        wanted: &Wanted,
        document: &Document,
        annotator: &mut Annotator,
    ) -> Vec<String> {
        let ontology = self.index.ontology();
        let others = self.wanted.iter().filter(|other| {
            !std::ptr::eq(*other, wanted)
                && field_key(&other.field.name) == field_key(&wanted.field.name)
        });
        let needed: Vec<_> = others.flat_map(|other| &other.concepts).collect();
        let (mut items, mut annotation) = (Vec::<String>::new(), Annotation::default());
        for text in texts(wanted, document) {
            let phrases = match ontology.identified(text) {
                Some(concept) => vec![(ontology.label(concept), Phrase::of_concept(concept))],
                None => {
                    annotator.annotate(&[text], &mut annotation);
                    columns::phrases(&annotation, annotator, 0)
                        .into_iter()
                        .map(|phrase| (&text[phrase.span.clone()], phrase))
                        .collect()
                }
            };
            for (
                name,
                Phrase {
                    mut concepts,
                    maybe,
                    ..
                },
            ) in phrases
            {
                // The postings of a text hold the words of its compounds too.
                concepts.extend(
                    maybe
                        .into_iter()
                        .filter(|_| wanted.field.column.is_none() && name.contains([' ', '-'])),
                );
                let above = ontology.ancestors(&concepts);
                let is_offered = above.iter().any(|&(ancestor, _)| ancestor == class)
                    && above
                        .iter()
                        .all(|(ancestor, _)| !needed.contains(&ancestor));
                if is_offered && !items.iter().any(|item| item.eq_ignore_ascii_case(name)) {
                    items.push(name.into());
                }
            }
        }
        items
    }
}

/// The pieces of a document in which a term is looked for.
fn texts<'a>(wanted: &Wanted, document: &'a Document) -> Vec<&'a str> {
    if wanted.field.column.is_none() {
        return vec![&document.title, &document.text];
    }
    let mut texts =
        Vec::from_iter((field_key(&wanted.field.name) == TITLE).then_some(&*document.title));
    for item in columns::items(&document.fields, &wanted.field.name) {
        match item {
            Value::Object(candidates) => texts.extend(candidates.keys().map(String::as_str)),
            other => texts.extend(other.as_str().map(str::trim)),
        }
    }
    texts
}

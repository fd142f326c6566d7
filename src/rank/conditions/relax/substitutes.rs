//! Says how a relaxed hit was reached: which terms were widened, and what stands in for them.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use serde::Serialize;
use serde_json::Value;

use super::ladder::{Reach, Rung};
use super::{Relaxation, Wanted};
use crate::annotate::{Annotation, Annotator};
use crate::index::columns::{self, Phrase, TITLE, field_key};
use crate::index::{DocId, Result};
use crate::ontology::{ConceptId, Ontology, Relation};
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
        // Several terms usually share one field, which is read once.
        let mut fields = HashMap::default();
        let widening = |(wanted, rung): (&Wanted, &Rung)| {
            let read = || items(wanted, &document, self.index.ontology(), annotator);
            let mut widening = self.widening(
                wanted,
                rung,
                fields.entry(field_key(&wanted.field.name)).or_insert_with(read),
            );
            if let Some(actions) = self.actions {
                widening.flag(actions, self.index.ontology(), &document, annotator);
            }
            widening
        };
        Ok(Relaxed {
            round: self.rounds.range(..=cost).count(),
            cost: self.rounds[&cost].cost,
            widened: widened.map(widening).collect(),
        })
    }

    fn widening(&self, wanted: &Wanted, rung: &Rung, items: &[Item]) -> Widening {
        let ontology = self.index.ontology();
        let class = if let Reach::Class(class) = rung.reach { Some(class) } else { None };
        let is_root = |class| ontology.edges(class).all(|edge| edge.relation != Relation::Broader);
        // A small vocabulary has no class above *fresh cheese*, which is a good swap all the same.
        let is_close = |class| {
            let is_parent =
                ontology.edges(class).any(|edge| wanted.concepts.contains(&edge.target));
            is_parent && rung.documents.count_ones(..) < self.index.len()
        };
        Widening {
            blocked: None,
            field: wanted.field.name.clone(),
            term: wanted.names.join(" | "),
            class: class.map(|class| ontology.label(class).into()),
            dropped: class.is_none_or(|class| is_root(class) && !is_close(class)),
            replace: class.map_or_else(Vec::new, |class| self.offered(class, wanted, items)),
        }
    }

    /// The names of the items under `class` that meet no other term.
    fn offered(&self, class: ConceptId, wanted: &Wanted, items: &[Item]) -> Vec<String> {
        let key = field_key(&wanted.field.name);
        let is_other =
            |other: &&Wanted| !std::ptr::eq(*other, wanted) && field_key(&other.field.name) == key;
        let needed: Vec<_> =
            self.wanted.iter().filter(is_other).flat_map(|other| &other.concepts).collect();
        let is_offered = |item: &&Item| {
            item.classes.contains(&class)
                && !item.classes.iter().any(|class| needed.contains(&class))
        };
        let mut seen = HashSet::default();
        let names = items.iter().filter(is_offered).map(|item| item.name);
        names.filter(|name| seen.insert(name.to_lowercase())).map(String::from).collect()
    }
}

/// A word or phrase of a document.
struct Item<'a> {
    name: &'a str,
    /// Its senses and everything above them.
    classes: Vec<ConceptId>,
}

/// The distinct items of the field in which a term is looked for.
fn items<'a>(
    wanted: &Wanted,
    document: &'a Document,
    ontology: &'a Ontology,
    annotator: &mut Annotator,
) -> Vec<Item<'a>> {
    let (mut senses, mut annotation) = (Vec::new(), Annotation::default());
    for text in texts(wanted, document) {
        if let Some(concept) = ontology.identified(text) {
            senses.push((ontology.label(concept), Phrase::of_concept(concept).concepts));
            continue;
        }
        annotator.annotate(&[text], &mut annotation);
        for mut phrase in columns::phrases(&annotation, annotator, 0) {
            let name = &text[phrase.span];
            // The postings of a text hold the words of its compounds too.
            if wanted.field.column.is_none() && name.contains([' ', '-']) {
                phrase.concepts.extend(phrase.maybe);
            }
            senses.push((name, phrase.concepts));
        }
    }
    let mut seen = HashSet::default();
    let distinct = senses.iter().filter(|&entry| seen.insert(entry));
    let classes = |concepts| ontology.ancestors(concepts).into_iter().map(|(class, _)| class);
    distinct.map(|(name, concepts)| Item { name, classes: classes(concepts).collect() }).collect()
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

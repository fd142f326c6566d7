//! What the graph holds, in all and about one term, for people to inspect.

use std::cmp::Reverse;

use serde::Serialize;

use super::{ConceptId, Definition, Degree, Degrees, Edge, Ontology, Relation, UnknownName};
use crate::lexicon::Lexicon;

/// What the user's vocabularies amount to.
#[derive(Debug, Serialize)]
pub struct Summary<'a> {
    /// The number of concepts, once synonyms are merged.
    pub concepts: usize,
    /// The number of numeric labels and named combinations.
    pub definitions: usize,
    /// The labels of each group of concepts that are all broader than one another.
    pub cycles: Vec<Vec<&'a str>>,
}

/// All that a term stands for.
#[derive(Debug, Serialize)]
pub struct Description<'a> {
    /// As it was given.
    pub term: &'a str,
    /// Its concepts.
    pub concepts: Vec<Concept<'a>>,
    /// Its numeric labels and named combinations. They hide WordNet's senses of the term.
    pub definitions: Vec<Definition>,
}

/// A concept and its place in the graph.
#[derive(Debug, Serialize)]
pub struct Concept<'a> {
    /// Its label, or a sense such as `bank#2`.
    pub name: String,
    /// Its IRI or OBO identifier.
    pub identifier: Option<&'a str>,
    /// WordNet's definition.
    pub gloss: Option<&'a str>,
    /// All its labels, the preferred one first.
    pub labels: Vec<&'a str>,
    /// How many other concepts are kinds of it, however far down.
    pub covers: usize,
    /// By relation, the strongest first.
    pub neighbours: Vec<Neighbour>,
}

/// The far end of one of a concept's edges.
#[derive(Debug, Serialize)]
pub struct Neighbour {
    /// What it is to the concept.
    pub relation: Relation,
    /// Its label, or a sense such as `bank#2`.
    pub name: String,
    /// The edge's own degree.
    pub degree: Degree,
    /// How far it matches a search for the concept.
    #[serde(flatten)]
    pub degrees: Degrees,
}

impl Ontology {
    /// Counts what the user's vocabularies hold, and finds their cycles.
    pub fn summary(&self) -> Summary<'_> {
        let labels = |cycle: Vec<_>| cycle.into_iter().map(|member| self.label(member)).collect();
        Summary {
            concepts: self.user_concepts().len(),
            definitions: self.definitions().len(),
            cycles: self.cycles().into_iter().map(labels).collect(),
        }
    }

    /// Describes a label, an identifier, a word or a sense.
    pub fn describe<'a>(&'a self, term: &'a str) -> Result<Description<'a>, UnknownName> {
        let mut definitions = self.definitions();
        definitions.retain(|definition| definition.is_of(term));
        let mut concepts = self.find(term);
        concepts.retain(|concept| definitions.is_empty() || concept.synset().is_none());
        if concepts.is_empty() && definitions.is_empty() {
            return Err(self.unknown(term));
        }
        let concepts = concepts.into_iter().map(|concept| self.describe_concept(concept));
        Ok(Description { term, concepts: concepts.collect(), definitions })
    }

    fn describe_concept(&self, concept: ConceptId) -> Concept<'_> {
        let row = self.row(concept);
        let neighbour = |Edge { target, relation, degree }| Neighbour {
            relation,
            name: self.exact_name(target),
            degree,
            degrees: row.get(target),
        };
        let mut neighbours: Vec<_> = self.edges(concept).map(neighbour).collect();
        neighbours.sort_by_cached_key(|one| (one.relation, Reverse(one.degree), one.name.clone()));
        Concept {
            name: self.exact_name(concept),
            identifier: self.identifier(concept),
            gloss: concept.synset().map(|synset| Lexicon::embedded().synset(synset).definition()),
            labels: self.labels(concept).collect(),
            covers: row.iter().filter(|(_, degrees)| degrees.is_certain()).count() - 1,
            neighbours,
        }
    }
}

//! The graded concept graph: WordNet, joined by the user's own vocabularies.
//!
//! ```
//! use porul::ontology::{Degree, Ontology};
//! use porul::source::NamedFile;
//!
//! let table = "hotel, narrower, motel, 0.6\nmotel, same as, motor inn\n";
//! let (ontology, _report) = Ontology::read(&[NamedFile::new("lodging.csv", table)])?;
//!
//! let [hotel, motor_inn] = ["hotel", "Motor Inns"].map(|name| ontology.find(name)[0]);
//! assert_eq!(ontology.row(hotel).get(motor_inn).necessity, Degree::new(0.6));
//! # Ok::<(), porul::ontology::Error>(())
//! ```

mod compare;
mod definition;
mod describe;
mod draft;
pub mod facts;
mod graph;
mod labels;
mod lineage;
pub(crate) mod pattern;
mod qpm;
pub(crate) mod quantity;
mod read;
mod suggest;
mod tables;
mod wordnet;

use std::sync::Arc;

use bytes::Bytes;

use crate::lexicon::{Lexicon, SynsetId};
use crate::source::NamedFile;
pub use compare::{Closest, Comparer, Similarity};
pub use definition::{Definition, Meaning};
pub use describe::{Concept, Description, Neighbour, Summary};
pub use graph::{Edge, Relation, Row};
pub(crate) use labels::{LabelWord, name_key};
pub use pattern::join_conditions;
pub use qpm::{Degree, Degrees, Trapezoid};
pub(crate) use read::Format;
pub use read::{FileReport, Report};
pub use suggest::UnknownName;
pub(crate) use suggest::{did_you_mean, nearest};
use tables::Tables;

/// Why vocabularies could not be compiled or opened.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file could not be read, or held nothing that could be used.
    #[error(transparent)]
    Unreadable(#[from] crate::source::Error),
    /// The vocabularies are past what the tables can number.
    #[error("the vocabularies hold more than 16 million concepts or 4 GB of labels")]
    TooLarge,
    /// The compiled vocabularies of an index cannot be read.
    #[error("the compiled ontology is damaged or from another release; run `porul rebuild`")]
    Damaged,
}

/// A node of the graph. A WordNet synset keeps its number, and the user's concepts follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConceptId(pub u32);

impl ConceptId {
    /// Every id is below this, and so fits three bytes.
    pub(crate) const LIMIT: u32 = 1 << 24;

    /// The synset that this is, unless it is one of the user's concepts.
    pub fn synset(self) -> Option<SynsetId> {
        self.user_index().is_none().then_some(SynsetId(self.0))
    }

    fn user(index: usize) -> Self {
        Self((Lexicon::embedded().synset_count() + index) as u32)
    }

    fn user_index(self) -> Option<usize> {
        (self.0 as usize).checked_sub(Lexicon::embedded().synset_count())
    }
}

impl From<SynsetId> for ConceptId {
    fn from(synset: SynsetId) -> Self {
        Self(synset.0)
    }
}

/// Concepts, their labels and the graded edges between them. Clones share their tables.
#[derive(Clone)]
pub struct Ontology(Option<Arc<Tables>>);

impl Ontology {
    /// WordNet alone.
    pub fn wordnet() -> Self {
        Self(None)
    }

    /// WordNet with vocabularies. Each may be SKOS or OWL, OBO, a Solr synonym file or a table.
    pub fn read(files: &[NamedFile]) -> Result<(Self, Report), Error> {
        let (draft, report) = read::all(files)?;
        let tables = (!files.is_empty()).then(|| draft.finish()).transpose()?;
        Ok((Self(tables.map(Arc::new)), report))
    }

    /// [`read`](Self::read) as bytes to keep, for [`open`](Self::open).
    pub(crate) fn compile(files: &[NamedFile]) -> Result<(Vec<u8>, Report), Error> {
        let (draft, report) = read::all(files)?;
        Ok((draft.finish()?.to_bytes(), report))
    }

    /// WordNet with compiled vocabularies, which are read in place.
    pub(crate) fn open(compiled: Bytes) -> Result<Self, Error> {
        Ok(Self(Some(Arc::new(Tables::open(compiled).ok_or(Error::Damaged)?))))
    }

    fn tables(&self) -> Option<&Tables> {
        self.0.as_deref()
    }

    /// The number of concepts, WordNet's included. Ids are dense below it.
    pub fn concept_count(&self) -> usize {
        Lexicon::embedded().synset_count() + self.user_concepts().len()
    }

    /// The concepts of the user's vocabularies.
    pub fn user_concepts(&self) -> impl ExactSizeIterator<Item = ConceptId> + use<> {
        (0..self.tables().map_or(0, |tables| tables.names.len())).map(ConceptId::user)
    }

    /// The name to show for a concept.
    pub fn label(&self, concept: ConceptId) -> &str {
        self.labels(concept).next().or(self.identifier(concept)).unwrap_or_default()
    }

    /// All names of a concept, the preferred one first.
    pub fn labels(&self, concept: ConceptId) -> impl Iterator<Item = &str> {
        let synset = concept.synset().map(|id| Lexicon::embedded().synset(id));
        let words = synset.into_iter().flat_map(|synset| synset.words());
        self.names(concept).skip(1).chain(words.map(|word| word as &str))
    }

    /// The IRI or OBO identifier of a user's concept, if it has one.
    pub fn identifier(&self, concept: ConceptId) -> Option<&str> {
        self.names(concept).next().filter(|identifier| !identifier.is_empty())
    }

    fn names(&self, concept: ConceptId) -> std::str::Lines<'_> {
        let names = self.tables().zip(concept.user_index()).map(|(t, index)| t.names.get(index));
        str::from_utf8(names.unwrap_or_default()).unwrap_or_default().lines()
    }

    /// The user's concept with this IRI or OBO identifier.
    pub(crate) fn identified(&self, identifier: &str) -> Option<ConceptId> {
        self.tables()?.identifiers.get(identifier).map(|number| ConceptId(number as u32))
    }

    /// What a name stands for: an identifier, one sense such as `bank#2`, one of the user's labels,
    /// or else every sense that WordNet gives it.
    pub fn find(&self, name: &str) -> Vec<ConceptId> {
        let name = name.trim();
        if let Some(concept) = self.identified(name).or_else(|| wordnet::sense(name)) {
            return vec![concept];
        }
        self.whole_label(name)
            .map_or_else(|| wordnet::senses(name), |found| found.concepts.to_vec())
    }

    /// Whether a name stands for a concept of the user's vocabularies.
    pub fn defines(&self, name: &str) -> bool {
        self.find(name).iter().any(|concept| concept.synset().is_none())
    }
}

#[cfg(test)]
mod tests;

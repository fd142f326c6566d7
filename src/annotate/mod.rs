//! Text to phrases, lemmas and weighted senses, for documents and queries alike.
//!
//! ```
//! use porul::annotate::{Annotation, Annotator, Wsd};
//! use porul::lexicon::Translations;
//! use porul::ontology::Ontology;
//!
//! let ontology = Ontology::wordnet();
//! let mut annotator = Annotator::new(&ontology, &Translations::embedded(), Wsd::default());
//! let mut annotation = Annotation::default();
//! annotator.annotate(&["Two birds of prey"], &mut annotation);
//!
//! let phrase = annotation.units.iter().find(|unit| unit.words == (1..4)).unwrap();
//! let (concept, _probability) = annotation.concepts_of(phrase)[0];
//! assert_eq!(ontology.label(concept), "bird of prey");
//! ```
//!
//! A text is cut into words, each analysed once (`forms`). Then, a passage at a time, words are
//! grouped into phrases (`grouping`), tagged (`tagger`) and disambiguated.

mod analyzer;
mod annotation;
mod forms;
mod grouping;
mod lexemes;
mod math;
mod passage;
mod phrases;
mod tagged;
mod tagger;
#[cfg(feature = "compile")]
pub mod train;

use serde::{Deserialize, Serialize};

use crate::lexicon::Translations;
use crate::ontology::Ontology;
use analyzer::{Analyzer, Grammar};
pub use annotation::{Annotation, FormId, StemId, Unit, UnitKind, Word};
use passage::{Genre, Passage};

/// A method of word sense disambiguation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Wsd {
    /// Weighs collocations and glosses against each sense's frequency. The most accurate.
    #[default]
    Learned,
    /// Subarani's iterative gloss overlap, as published.
    Published,
    /// Always takes WordNet's first sense. The fastest.
    First,
}

/// Annotates texts. It caches what it learns about each word form, so keep one for each thread.
pub struct Annotator {
    analyzer: Analyzer,
    passage: Passage,
    wsd: Wsd,
}

impl Annotator {
    /// An annotator for WordNet, the user's labels and translated words.
    pub fn new(ontology: &Ontology, translations: &Translations, wsd: Wsd) -> Self {
        Self {
            analyzer: Analyzer::new(Grammar::embedded(), ontology, Some(translations)),
            passage: Passage::default(),
            wsd,
        }
    }

    /// Annotates the parts of a document, such as its title and text, replacing `annotation`.
    ///
    /// Each unit gets its most probable concept, and any others with a probability of 0.1 or more.
    pub fn annotate(&mut self, parts: &[&str], annotation: &mut Annotation) {
        self.run(parts, Genre::Document, annotation);
    }

    /// Annotates a query. Each unit gets all of its concepts, in every part of speech.
    pub fn annotate_query(&mut self, query: &str, annotation: &mut Annotation) {
        self.run(&[query], Genre::Query, annotation);
    }

    /// Finds the words alone, replacing `annotation`.
    pub fn tokenize(&mut self, parts: &[&str], annotation: &mut Annotation) {
        self.analyzer.tokenize(parts, annotation);
    }

    fn run(&mut self, parts: &[&str], genre: Genre, annotation: &mut Annotation) {
        self.tokenize(parts, annotation);
        let mut next = 0;
        while next < annotation.words.len() {
            next = self
                .analyzer
                .read(parts, &annotation.words, next, genre, &mut self.passage);
            self.passage.take_first_senses(&self.analyzer.forms.lexemes);
            let is_soft = self.wsd == Wsd::Learned;
            annotation.extend(&self.passage, &self.analyzer.forms.lexemes, genre, is_soft);
        }
    }

    /// The text of a stem.
    pub fn stem(&self, id: StemId) -> &str {
        self.analyzer.forms.stem(id)
    }

    /// The [normal form](crate::text::normalize) of a word form.
    pub fn normal(&self, id: FormId) -> &str {
        self.analyzer.forms.normal(id)
    }

    /// How many distinct spellings are cached. Every [`FormId`] and [`StemId`] is below this.
    pub fn form_count(&self) -> usize {
        self.analyzer.forms.len()
    }

    /// Empties the cache, which ends the life of every [`FormId`] and [`StemId`].
    pub fn clear(&mut self) {
        self.analyzer.forms.clear();
    }
}

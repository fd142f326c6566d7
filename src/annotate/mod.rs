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
//! A text is cut into words, each analysed once. Then, a passage at a time, words are grouped into
//! phrases and tagged (`analysis`), disambiguated (`learned` or `published`) and listed (`units`).

pub mod all_words;
mod analysis;
mod annotation;
mod evidence;
mod learned;
mod lexemes;
mod lookup;
pub(crate) mod math;
mod passage;
mod published;
mod tokens;
#[cfg(feature = "compile")]
pub mod train;
mod units;

use serde::{Deserialize, Serialize};

use crate::lexicon::{Lexicon, Translations};
use crate::ontology::Ontology;
use analysis::analyzer::{Analyzer, Grammar};
pub(crate) use analysis::strings::Strings;
use analysis::tagged::Tagged;
pub use annotation::{Annotation, FormId, StemId, Unit, UnitKind, Word};
pub use evidence::{Evidence, Reason};
use learned::Learned;
use learned::model::Model;
use lexemes::Lexemes;
pub use lookup::{Lookup, Meaning, Related, lookup};
use passage::{Genre, Passage};
use published::Published;
pub use tokens::{Candidate, Describer, Explanation, Token};

/// An annotator that has met this many lexemes is at work on a collection.
const BULK_LEXEMES: usize = 15_000;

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
    method: Method,
}

enum Method {
    Learned(Box<Learned>),
    Published(Published),
    First,
}

impl Method {
    fn new(wsd: Wsd) -> Self {
        match wsd {
            Wsd::Learned => {
                Self::Learned(Box::new(Learned::new(Model::embedded(), Lexicon::embedded())))
            }
            Wsd::Published => Self::Published(Published::new(Lexicon::embedded())),
            Wsd::First => Self::First,
        }
    }

    fn disambiguate(&mut self, passage: &mut Passage, lexemes: &mut Lexemes, genre: Genre) {
        match self {
            Self::Learned(learned) => learned.disambiguate(passage, lexemes, genre),
            Self::Published(published) => published.disambiguate(passage, lexemes),
            Self::First => passage.take_first_senses(),
        }
    }

    /// The evidence for a target of the passage that was disambiguated last.
    fn explain(&self, passage: &Passage, lexemes: &Lexemes, index: usize) -> Evidence {
        let target = &passage.targets[index];
        match self {
            _ if lexemes.get(target.lexeme).is_label => Reason::Label.into(),
            _ if !target.is_open() => Reason::Monosemous.into(),
            Self::Learned(learned) => learned.explain(passage, index),
            Self::Published(published) => published.explain(target.lexeme),
            Self::First => Reason::Default.into(),
        }
    }

    fn set_tracing(&mut self, is_on: bool) {
        if let Self::Learned(learned) = self {
            learned.trace = is_on.then(Vec::new);
        }
    }
}

impl Annotator {
    /// An annotator for WordNet, the user's labels and translated words.
    pub fn new(ontology: &Ontology, translations: &Translations, wsd: Wsd) -> Self {
        Self {
            analyzer: Analyzer::new(Grammar::embedded(), ontology, Some(translations)),
            passage: Passage::default(),
            method: Method::new(wsd),
        }
    }

    /// Annotates the parts of a document, such as its title and text, replacing `annotation`.
    ///
    /// Each unit gets its most probable concept, and any others with a probability of 0.1 or more.
    pub fn annotate(&mut self, parts: &[&str], annotation: &mut Annotation) {
        self.annotate_unranked(parts, annotation);
        annotation.rank_concepts();
    }

    /// The same with each unit's concepts in no order, for callers that only sum them.
    pub(crate) fn annotate_unranked(&mut self, parts: &[&str], annotation: &mut Annotation) {
        self.run(parts, Genre::Document, annotation, None);
    }

    /// Annotates a query. Each unit gets all of its concepts, in every part of speech.
    pub fn annotate_query(&mut self, query: &str, annotation: &mut Annotation) {
        self.run(&[query], Genre::Query, annotation, None);
        annotation.rank_concepts();
    }

    /// Finds the words alone, replacing `annotation`.
    pub(crate) fn tokenize(&mut self, parts: &[&str], annotation: &mut Annotation) {
        self.analyzer.tokenize(parts, annotation);
    }

    /// Does as [`annotate`](Self::annotate) does, and returns the evidence for each unit.
    pub fn explain(&mut self, parts: &[&str], annotation: &mut Annotation) -> Vec<Evidence> {
        let mut evidence = Vec::new();
        self.method.set_tracing(true);
        self.run(parts, Genre::Document, annotation, Some(&mut evidence));
        self.method.set_tracing(false);
        annotation.rank_concepts();
        evidence
    }

    fn run(
        &mut self,
        parts: &[&str],
        genre: Genre,
        annotation: &mut Annotation,
        mut evidence: Option<&mut Vec<Evidence>>,
    ) {
        // The published method has no tagger to rule out words, and nor have queries.
        let reading =
            if matches!(self.method, Method::Published(_)) { Genre::Query } else { genre };
        self.tokenize(parts, annotation);
        let mut next = 0;
        while next < annotation.words.len() {
            next = self.analyzer.read(parts, &annotation.words, next, reading, &mut self.passage);
            self.decide(genre, annotation);
            if let Some(evidence) = &mut evidence {
                let explain = |target| {
                    self.method.explain(&self.passage, &self.analyzer.forms.lexemes, target)
                };
                evidence.extend((0..self.passage.targets.len()).map(explain));
            }
        }
    }

    fn annotate_tagged(&mut self, tagged: &Tagged, annotation: &mut Annotation) {
        self.tokenize(&[&tagged.text], annotation);
        let mut next = 0;
        while next < annotation.words.len() {
            next = self.analyzer.read_tagged(tagged, &annotation.words, next, &mut self.passage);
            self.decide(Genre::Document, annotation);
        }
        annotation.rank_concepts();
    }

    /// Disambiguates the passage, and adds its units to `annotation`.
    fn decide(&mut self, genre: Genre, annotation: &mut Annotation) {
        if self.analyzer.forms.lexemes.len() > BULK_LEXEMES {
            self.use_resident_tables();
        }
        let lexemes = &mut self.analyzer.forms.lexemes;
        self.method.disambiguate(&mut self.passage, lexemes, genre);
        let is_soft = matches!(self.method, Method::Learned(_));
        annotation.extend(&self.passage, lexemes, genre, is_soft);
    }

    fn use_resident_tables(&mut self) {
        self.analyzer.forms.grammar = Grammar::resident();
        if let Method::Learned(learned) = &mut self.method {
            learned.model = *Model::resident();
        }
    }

    /// The text of every stem, by [`StemId`].
    pub(crate) fn stems(&self) -> &Strings {
        &self.analyzer.forms.stems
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
        if let Method::Learned(learned) = &mut self.method {
            learned.profiles = Default::default();
        }
    }
}

#[cfg(test)]
mod tests;

//! A dictionary of everything that the annotator knows about a word.

use serde::Serialize;

use super::tokens::identifier;
use crate::lexicon::{Lexicon, Sense, Synset, Translations};
use crate::ontology::{self, ConceptId, Ontology};
use crate::text;

/// What is known about a word or phrase.
#[derive(Debug, Serialize)]
pub struct Lookup {
    /// The word as it was asked for.
    pub word: String,
    /// The user's concepts, then WordNet's senses, then the senses that it translates.
    pub senses: Vec<Meaning>,
    /// What the user's word lists pair with it.
    pub word_list: Vec<String>,
    /// For an unknown word, a lemma that is spelled much like it.
    pub suggestion: Option<String>,
}

/// One meaning of a word.
#[derive(Debug, Default, Serialize)]
pub struct Meaning {
    /// How a query names it, such as `bank#2`.
    pub name: String,
    /// The name of its part of speech, unless it is one of the user's concepts.
    pub pos: Option<&'static str>,
    /// Its sense key, if WordNet has the word itself.
    pub sense: Option<String>,
    /// The synset's offset and part of speech, or the identifier of the user's concept.
    pub concept: String,
    /// How often it was tagged in Princeton's corpora.
    pub tag_count: Option<u32>,
    /// Its share of the word's uses in this part of speech, or of its translations.
    pub prior: Option<f32>,
    /// Its synonyms.
    pub words: Vec<String>,
    /// WordNet's definition.
    pub definition: Option<&'static str>,
    /// WordNet's examples.
    pub examples: Vec<&'static str>,
    /// The Tamil words for it, and the user's.
    pub translations: Vec<String>,
    /// Its neighbours in the graph.
    pub relations: Vec<Related>,
}

/// The concepts that stand in one relation to a meaning.
#[derive(Debug, Serialize)]
pub struct Related {
    /// The relation, in plain words.
    pub relation: String,
    /// Their labels.
    pub concepts: Vec<String>,
}

/// Looks up a word or phrase in any inflection, one sense such as `bank#2`, or a sense key.
pub fn lookup(word: &str, ontology: &Ontology, translations: &Translations) -> Lookup {
    let word = word.trim();
    let senses = Dictionary { ontology, translations }.meanings(word);
    let word_list = translations.pairs(&text::stems(word));
    let suggestion =
        (senses.is_empty() && word_list.is_empty()).then(|| nearest_lemma(word)).flatten();
    Lookup { word: word.to_owned(), senses, word_list, suggestion }
}

fn nearest_lemma(word: &str) -> Option<String> {
    let word = word.to_lowercase().replace(' ', "_");
    let initial = word.get(..1)?;
    let lemmas = Lexicon::embedded().entries().map(|entry| entry.lemma());
    let nearest = ontology::nearest(&word, lemmas.filter(|lemma| lemma.starts_with(initial)))?;
    Some(nearest.replace('_', " "))
}

struct Dictionary<'a> {
    ontology: &'a Ontology,
    translations: &'a Translations,
}

impl Dictionary<'_> {
    fn meanings(&self, word: &str) -> Vec<Meaning> {
        let lexicon = Lexicon::embedded();
        let named = lexicon.sense_by_key(word).or_else(|| {
            let synset = self.ontology.numbered_sense(word)?.synset()?;
            let entries = lexicon.lookup(word.rsplit_once('#')?.0);
            entries.iter().find_map(|entry| entry.sense_in(synset))
        });
        if let Some(sense) = named {
            return vec![self.of_sense(sense)];
        }
        let own = self.ontology.find(word).into_iter().filter(|concept| concept.synset().is_none());
        let english = lexicon.lookup(word).into_iter().flat_map(|entry| entry.senses());
        let translated = self.translations.senses(&text::stems(word)).into_iter();
        let translated = translated.map(|(id, prior)| Meaning {
            prior: Some(prior),
            ..self.of_synset(lexicon.synset(id), lexicon.synset(id).label())
        });
        own.map(|concept| self.of_label(concept))
            .chain(english.map(|sense| self.of_sense(sense)))
            .chain(translated)
            .collect()
    }

    fn of_sense(&self, sense: Sense) -> Meaning {
        Meaning {
            sense: Some(sense.key()),
            tag_count: Some(sense.tag_count()),
            prior: Some(sense.prior()),
            ..self.of_synset(sense.synset(), sense.entry.lemma())
        }
    }

    fn of_synset(&self, synset: Synset, lemma: &str) -> Meaning {
        let relations =
            synset.relations().map(|(pointer, target)| (pointer.name().to_owned(), target.into()));
        Meaning {
            name: self
                .ontology
                .sense_name(lemma, synset.id.into())
                .unwrap_or_else(|| lemma.to_owned()),
            pos: Some(synset.pos().name()),
            concept: synset.to_string(),
            words: synset.words().map(String::from).collect(),
            definition: Some(synset.definition()),
            examples: synset.examples().collect(),
            translations: self
                .translations
                .words(synset.id)
                .into_iter()
                .map(|(word, _)| word)
                .collect(),
            relations: self.grouped(relations),
            ..Meaning::default()
        }
    }

    fn of_label(&self, concept: ConceptId) -> Meaning {
        let mut edges: Vec<_> = self.ontology.edges(concept).collect();
        edges.sort_by_key(|edge| edge.relation);
        let name = self.ontology.label(concept);
        Meaning {
            name: name.to_owned(),
            concept: identifier(concept, self.ontology),
            words: self.ontology.labels(concept).map(String::from).collect(),
            relations: self.grouped(
                edges
                    .iter()
                    .map(|edge| (format!("{:?}", edge.relation).to_lowercase(), edge.target)),
            ),
            ..Meaning::default()
        }
    }

    /// Joins the neighbouring targets of one relation.
    fn grouped(&self, edges: impl Iterator<Item = (String, ConceptId)>) -> Vec<Related> {
        let mut groups = Vec::<Related>::new();
        for (relation, target) in edges {
            let label = self.ontology.label(target).to_owned();
            match groups.last_mut().filter(|group| group.relation == relation) {
                Some(group) => group.concepts.push(label),
                None => groups.push(Related { relation, concepts: vec![label] }),
            }
        }
        groups
    }
}

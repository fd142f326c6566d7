//! An annotation as people and scripts read it: tokens with their senses spelled out.

use foldhash::HashMap;
use serde::Serialize;

use super::{Annotation, Annotator, Evidence, Reason, Unit, UnitKind, Word};
use crate::lexicon::{EntryId, Lexicon, Sense};
use crate::ontology::{ConceptId, Ontology};

/// A word, or a phrase that counts as one.
#[derive(Debug, Serialize)]
pub struct Token<'a> {
    /// `title` or `text`.
    pub field: &'static str,
    /// Byte offset of its start within that field.
    pub start: u32,
    /// Byte offset of its end.
    pub end: u32,
    /// As written.
    pub text: &'a str,
    /// Its dictionary form: in English if it is translated, and its normal form if it is unknown.
    pub lemma: &'a str,
    /// WordNet's letter for its part of speech.
    pub pos: Option<char>,
    /// Its most probable WordNet 3.0 sense key.
    pub sense: Option<&'a str>,
    /// Its most probable concept, if it names any.
    #[serde(flatten)]
    pub best: Option<Candidate<'a>>,
    /// Its other plausible concepts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<Candidate<'a>>,
    /// The words of a phrase that have senses of their own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Token<'a>>,
    /// What its best concept means and why it was chosen, if that was asked for.
    #[serde(flatten)]
    pub explanation: Option<Explanation<'a>>,
    /// Whether it is a single stop word.
    #[serde(skip)]
    pub is_stop: bool,
}

/// A concept that a token may name.
#[derive(Debug, Serialize)]
pub struct Candidate<'a> {
    /// A synset's offset and part of speech, or the identifier of the user's concept.
    pub concept: &'a str,
    /// To three decimals.
    pub probability: f32,
}

/// A sense for a reader.
#[derive(Debug, Serialize)]
pub struct Explanation<'a> {
    /// How a query names it, such as `bank#2`.
    pub name: &'a str,
    /// WordNet's definition.
    pub gloss: Option<&'static str>,
    /// What decided it.
    pub reason: Reason,
    /// The words that the decision rests on.
    pub evidence: Vec<&'a str>,
}

/// How a unit's best concept is written.
struct Spelling {
    lemma: String,
    name: String,
    /// The sense key and the part of speech.
    sense: Option<(String, char)>,
}

/// Turns documents into [`Token`]s. It keeps the names that it has spelled out, which cost more
/// than annotating does.
pub struct Describer {
    annotator: Annotator,
    annotation: Annotation,
    evidence: Vec<Evidence>,
    spellings: HashMap<(Option<EntryId>, ConceptId), Spelling>,
    concepts: HashMap<ConceptId, String>,
}

/// The annotator forgets its word forms when it has this many.
const MOST_FORMS: usize = 500_000;

impl Describer {
    /// Describes what this annotator finds.
    pub fn new(annotator: Annotator) -> Self {
        Self {
            annotator,
            annotation: Annotation::default(),
            evidence: Vec::new(),
            spellings: HashMap::default(),
            concepts: HashMap::default(),
        }
    }

    /// The tokens of a title and a text, in order and without overlap. With `explains`, each that
    /// names a concept has its [`Explanation`].
    pub fn tokens<'a>(
        &'a mut self,
        title: &'a str,
        text: &'a str,
        explains: bool,
    ) -> impl Iterator<Item = Token<'a>> {
        let parts = [title, text];
        if self.annotator.form_count() > MOST_FORMS {
            self.annotator.clear();
        }
        self.evidence.clear();
        if explains {
            self.evidence = self.annotator.explain(&parts, &mut self.annotation);
        } else {
            self.annotator.annotate(&parts, &mut self.annotation);
        }
        self.spell_concepts();
        let (this, mut word, mut unit) = (&*self, 0, 0);
        std::iter::from_fn(move || this.next_token(parts, &mut word, &mut unit))
    }

    fn spell_concepts(&mut self) {
        let ontology = &self.annotator.analyzer.forms.ontology;
        for unit in &self.annotation.units {
            let concepts = self.annotation.concepts_of(unit);
            let best = concepts[0].0;
            self.spellings
                .entry((unit.entry, best))
                .or_insert_with(|| spelling(best, self.annotation.sense_of(unit), ontology));
            for &(concept, _) in concepts {
                self.concepts.entry(concept).or_insert_with(|| identifier(concept, ontology));
            }
        }
    }

    /// The longest unit that starts at `word`, with those that start inside it as its parts.
    fn next_token<'a>(
        &'a self,
        parts: [&'a str; 2],
        word: &mut u32,
        unit: &mut usize,
    ) -> Option<Token<'a>> {
        let (first, units) = (*unit, &self.annotation.units);
        let starting_before = |end: u32| {
            first..first + units[first..].iter().take_while(|unit| unit.words.start < end).count()
        };
        let own = starting_before(*word + 1).rev().max_by_key(|&unit| units[unit].words.end);
        let end = own.map_or(*word + 1, |unit| units[unit].words.end);
        let mut token =
            self.token(parts, self.annotation.words.get(*word as usize..end as usize)?, own);
        let inner = starting_before(end);
        (*word, *unit) = (end, inner.end);
        let part = |unit| self.token(parts, self.annotation.words_of(&units[unit]), Some(unit));
        token.parts.extend(inner.filter(|&unit| Some(unit) != own).map(part));
        Some(token)
    }

    fn token<'a>(&'a self, parts: [&'a str; 2], words: &[Word], index: Option<usize>) -> Token<'a> {
        let (first, last) = (words[0], words[words.len() - 1]);
        let unit = index.map(|index| &self.annotation.units[index]);
        let concepts = unit.map_or(&[][..], |unit| self.annotation.concepts_of(unit));
        let spelling = unit.map(|unit| &self.spellings[&(unit.entry, concepts[0].0)]);
        let sense = spelling.and_then(|spelling| spelling.sense.as_ref());
        let mut candidates = concepts.iter().map(|(concept, probability)| Candidate {
            concept: &self.concepts[concept],
            probability: (probability * 1000.0).round() / 1000.0,
        });
        let surface = |word: &Word| &parts[usize::from(word.part)][word.range()];
        let explanation = index.and_then(|index| self.evidence.get(index)).zip(spelling).map(
            |(evidence, spelling)| Explanation {
                name: &spelling.name,
                gloss: concepts[0].0.synset().map(|id| Lexicon::embedded().synset(id).definition()),
                reason: evidence.reason,
                evidence: evidence
                    .words
                    .iter()
                    .map(|&word| surface(&self.annotation.words[word as usize]))
                    .collect(),
            },
        );
        Token {
            field: ["title", "text"][usize::from(first.part)],
            start: first.start,
            end: last.end,
            text: surface(&Word { end: last.end, ..first }),
            lemma: spelling.map_or(self.annotator.normal(first.form), |spelling| &spelling.lemma),
            pos: sense.map(|sense| sense.1),
            sense: sense.map(|sense| &*sense.0),
            best: candidates.next(),
            alternatives: candidates.collect(),
            parts: Vec::new(),
            explanation,
            is_stop: words.len() == 1
                && first.stop
                && unit.is_none_or(|unit: &Unit| unit.kind != UnitKind::Label),
        }
    }
}

fn spelling(concept: ConceptId, sense: Option<Sense>, ontology: &Ontology) -> Spelling {
    let lemma = sense.map_or_else(
        || ontology.label(concept).to_owned(),
        |sense| sense.entry.lemma().replace('_', " "),
    );
    Spelling {
        name: ontology.sense_name(&lemma, concept).unwrap_or_else(|| lemma.clone()),
        sense: sense.map(|sense| (sense.key(), sense.entry.pos().letter())),
        lemma,
    }
}

/// A synset's offset and part of speech, or the identifier or else the label of the user's concept.
pub(super) fn identifier(concept: ConceptId, ontology: &Ontology) -> String {
    match concept.synset() {
        Some(synset) => Lexicon::embedded().synset(synset).to_string(),
        None => ontology.identifier(concept).unwrap_or(ontology.label(concept)).to_owned(),
    }
}

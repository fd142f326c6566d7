//! What the annotator returns.

use std::cmp::Reverse;
use std::ops::Range;

use super::lexemes::Lexemes;
use super::math;
use super::passage::{Genre, Passage, Target, senses_above};
use crate::lexicon::{EntryId, Lexicon, Sense, StemKey};
use crate::ontology::ConceptId;
use crate::text::Script;

/// A document keeps the senses that are at least this probable.
const PLAUSIBLE: f32 = 0.1;

/// The number of a stem in one annotator's cache, dense from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StemId(pub u32);

/// The number of an exact spelling in one annotator's cache, dense from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FormId(pub u32);

/// One word of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word {
    /// Which of the annotated parts holds it.
    pub part: u8,
    /// Byte offset of its start within that part.
    pub start: u32,
    /// Byte offset of its end.
    pub end: u32,
    /// Its stem.
    pub stem: StemId,
    pub(crate) key: StemKey,
    /// Its spelling.
    pub form: FormId,
    /// Whether it is a [stop word](crate::text::is_stop_word). An acronym such as `US` is not.
    pub stop: bool,
    /// False for nearly every word that starts no label, and no WordNet phrase.
    pub(super) may_start_phrase: bool,
    /// The script that it is written in.
    pub script: Script,
}

impl Word {
    /// Its bytes within its part.
    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// How a unit came by its concepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnitKind {
    /// A single word of WordNet.
    Word,
    /// A WordNet phrase. Its parts follow it.
    Compound,
    /// A word or label inside a compound or a translated phrase.
    Part,
    /// One of the user's labels. Its words have no units of their own.
    Label,
    /// A word or phrase that reaches WordNet through [`Translations`](crate::lexicon::Translations).
    Translated,
}

impl UnitKind {
    /// How much the unit's concepts count. A word's own senses count less inside a compound, but
    /// they do count: *car* finds *automobile insurance*.
    pub(crate) fn weight(self) -> f32 {
        if self == Self::Part { 0.5 } else { 1.0 }
    }
}

/// A word or phrase that names concepts.
///
/// A stop word can be one, as *have* and *also* can. See [`Word::stop`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unit {
    /// Its place in [`Annotation::words`].
    pub words: Range<u32>,
    /// How it came by its concepts.
    pub kind: UnitKind,
    /// The WordNet entry of its most probable concept, unless it is a label or translated.
    pub entry: Option<EntryId>,
    /// Its place in [`Annotation::concepts`]. Never empty.
    pub concepts: Range<u32>,
}

/// The words, units and concepts of a text. Reuse one, and annotating allocates nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotation {
    /// Every word, stop words too.
    pub words: Vec<Word>,
    /// The units, in order of their first words.
    pub units: Vec<Unit>,
    /// Each unit's concepts with their probabilities, most probable first.
    pub concepts: Vec<(ConceptId, f32)>,
}

impl Annotation {
    /// The WordNet sense of a unit's most probable concept. For a translated word or a label, it is
    /// that of the synset's first English word.
    pub fn sense_of(&self, unit: &Unit) -> Option<Sense<'static>> {
        let (lexicon, synset) = (Lexicon::embedded(), self.concepts_of(unit)[0].0.synset()?);
        let own = unit.entry.and_then(|entry| lexicon.entry(entry).sense_in(synset));
        own.or_else(|| lexicon.synset(synset).senses().next())
    }

    /// A unit's concepts with their probabilities, most probable first.
    #[inline]
    pub fn concepts_of(&self, unit: &Unit) -> &[(ConceptId, f32)] {
        &self.concepts[unit.concepts.start as usize..unit.concepts.end as usize]
    }

    /// A unit's words.
    #[inline]
    pub fn words_of(&self, unit: &Unit) -> &[Word] {
        &self.words[unit.words.start as usize..unit.words.end as usize]
    }

    /// Adds the units of a disambiguated passage. With `is_soft`, doubt about a word's lemma and
    /// part of speech enters the probabilities.
    pub(super) fn extend(
        &mut self,
        passage: &Passage,
        lexemes: &Lexemes,
        genre: Genre,
        is_soft: bool,
    ) {
        let least = match genre {
            Genre::Document => PLAUSIBLE,
            Genre::Query => f32::MIN_POSITIVE,
        };
        for target in &passage.targets {
            let start = self.concepts.len();
            let mut entry = lexemes.get(target.lexeme).entry;
            let certainty = if is_soft { target.certainty } else { 1.0 };
            self.push_senses(passage, target, lexemes, certainty, least);
            if is_soft && 1.0 - certainty >= least {
                self.push_other_readings(target, lexemes, least, start, &mut entry);
            }
            if self.concepts.len() > start + 1 {
                self.concepts[start..].sort_by_key(|concept| Reverse(concept.1.to_bits()));
            }
            self.units.push(Unit {
                words: target.words.clone(),
                kind: target.kind,
                entry,
                concepts: start as u32..self.concepts.len() as u32,
            });
        }
    }

    #[inline(always)]
    fn push_senses(
        &mut self,
        passage: &Passage,
        target: &Target,
        lexemes: &Lexemes,
        certainty: f32,
        least: f32,
    ) {
        let senses = lexemes.senses(target.lexeme);
        if !target.is_open() {
            let share = |&(concept, prior)| (concept, prior * certainty);
            return self.concepts.extend(senses.iter().map(share));
        }
        let blocks = &passage.probabilities[target.blocks()];
        let probabilities = blocks.as_flattened();
        let mut kept = senses_above(blocks, least / certainty).peekable();
        let best = kept.peek().is_none().then(|| math::argmax(probabilities));
        for sense in kept.chain(best) {
            self.concepts.push((senses[sense].0, probabilities[sense] * certainty));
        }
    }

    /// Adds the senses of the entries that the tagger thought less likely, by their priors alone.
    fn push_other_readings(
        &mut self,
        target: &Target,
        lexemes: &Lexemes,
        least: f32,
        start: usize,
        entry: &mut Option<EntryId>,
    ) {
        for reading in lexemes.readings(target.readings) {
            let chance = reading.chance(&target.pos_chances);
            if reading.lexeme == target.lexeme || chance < least {
                continue;
            }
            for &(concept, prior) in lexemes.senses(reading.lexeme) {
                let (probability, known) = (prior * chance, &mut self.concepts[start..]);
                if let Some(same) = known.iter_mut().find(|known| known.0 == concept) {
                    same.1 += probability;
                } else if probability >= least {
                    if known.iter().all(|known| known.1 < probability) {
                        *entry = lexemes.get(reading.lexeme).entry;
                    }
                    self.concepts.push((concept, probability));
                }
            }
        }
    }
}

//! The last step: a passage's probabilities to the units of an annotation.

use std::cmp::Reverse;

use super::annotation::{Annotation, Unit};
use super::lexemes::Lexemes;
use super::math;
use super::passage::{Genre, Passage, Target, senses_above};
use crate::lexicon::EntryId;

/// A document keeps the senses that are at least this probable.
const PLAUSIBLE: f32 = 0.1;

impl Annotation {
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
            self.units.push(Unit {
                words: target.words.clone(),
                kind: target.kind,
                entry,
                concepts: start as u32..self.concepts.len() as u32,
            });
        }
    }

    /// Puts each unit's most probable concept first.
    pub(super) fn rank_concepts(&mut self) {
        for unit in &self.units {
            let concepts =
                &mut self.concepts[unit.concepts.start as usize..unit.concepts.end as usize];
            concepts.sort_by_key(|concept| Reverse(concept.1.to_bits()));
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

//! The things that words can stand for, each with its candidate concepts.

use std::ops::Range;

use hashbrown::HashMap;

use super::math;
use crate::lexicon::{Case, Entry, EntryId, Lexicon, Pos, Sense};
use crate::ontology::ConceptId;

/// More than any WordNet entry has.
pub const MOST_SENSES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LexemeId(pub u32);

/// A WordNet entry, a translated word or one of the user's labels.
pub struct Lexeme {
    pub entry: Option<EntryId>,
    pub pos: Pos,
    /// A label stands for all of its concepts at once.
    pub is_label: bool,
    senses: Range<u32>,
}

/// One way to read a word: *saw* as the verb *see*.
#[derive(Clone, Copy)]
pub struct Reading {
    pub lexeme: LexemeId,
    pub pos: Pos,
    /// Its probability among the word's readings with this part of speech.
    pub share: f32,
    /// Its probability among all the word's readings, whatever the context.
    pub prior: f32,
}

impl Reading {
    /// Its probability, given that of each part of speech in 255ths.
    #[inline]
    pub fn chance(&self, pos_chances: &[u8; 4]) -> f32 {
        self.share * f32::from(pos_chances[self.pos as usize]) * (1.0 / 255.0)
    }
}

/// A word's readings, most probable first.
#[derive(Clone, Copy)]
pub struct Readings {
    start: u32,
    len: u32,
}

impl Readings {
    pub const NONE: Self = Self { start: 0, len: 0 };

    pub fn is_empty(self) -> bool {
        self.len == 0
    }
}

/// The lexemes met so far.
#[derive(Default)]
pub struct Lexemes {
    lexemes: Vec<Lexeme>,
    senses: Vec<(ConceptId, f32)>,
    readings: Vec<Reading>,
    by_entry: HashMap<EntryId, LexemeId>,
}

impl Lexemes {
    pub fn len(&self) -> usize {
        self.lexemes.len()
    }

    #[inline]
    pub fn prefetch(&self, id: LexemeId) {
        math::prefetch(&self.lexemes, id.0 as usize);
    }

    #[inline]
    pub fn prefetch_readings(&self, readings: Readings) {
        math::prefetch(&self.readings, readings.start as usize);
    }

    #[inline]
    pub fn get(&self, id: LexemeId) -> &Lexeme {
        &self.lexemes[id.0 as usize]
    }

    /// A lexeme's concepts with their priors. For an entry they are in WordNet's order.
    #[inline]
    pub fn senses(&self, id: LexemeId) -> &[(ConceptId, f32)] {
        let Range { start, end } = self.get(id).senses;
        &self.senses[start as usize..end as usize]
    }

    #[inline]
    pub fn readings(&self, readings: Readings) -> &[Reading] {
        &self.readings[readings.start as usize..][..readings.len as usize]
    }

    /// Its entry or, so that a translated word can be English context, that of its likeliest sense.
    pub fn english<'a>(&self, id: LexemeId, lexicon: &'a Lexicon) -> Option<Entry<'a>> {
        self.get(id).entry.map(|entry| lexicon.entry(entry)).or_else(|| {
            let synset = lexicon.synset(self.senses(id)[0].0.synset()?);
            Some(synset.senses().next()?.entry)
        })
    }

    /// Adds a label, whose concepts are equally likely.
    pub fn add_label(&mut self, concepts: &[ConceptId]) -> LexemeId {
        let share = (concepts.len() as f32).recip();
        let id = self.add(None, Pos::Noun, concepts.iter().map(|&concept| (concept, share)));
        self.lexemes[id.0 as usize].is_label = true;
        id
    }

    pub fn add(
        &mut self,
        entry: Option<EntryId>,
        pos: Pos,
        senses: impl Iterator<Item = (ConceptId, f32)>,
    ) -> LexemeId {
        let start = self.senses.len() as u32;
        self.senses.extend(senses.take(MOST_SENSES));
        let senses = start..self.senses.len() as u32;
        self.lexemes.push(Lexeme { entry, pos, is_label: false, senses });
        LexemeId(self.lexemes.len() as u32 - 1)
    }

    pub fn of_entry(&mut self, entry: Entry) -> LexemeId {
        if let Some(&id) = self.by_entry.get(&entry.id) {
            return id;
        }
        let senses = entry.synsets().iter().map(|&id| id.into()).zip(entry.priors());
        let id = self.add(Some(entry.id), entry.pos(), senses);
        self.by_entry.insert(entry.id, id);
        id
    }

    /// The readings of a word that is written in `case`, from the entries that it may stand for.
    /// The flag marks an entry that it spells without inflection.
    pub fn read(&mut self, lexicon: &Lexicon, entries: &[(EntryId, bool)], case: Case) -> Readings {
        let start = self.readings.len();
        let mut totals = [0.0; 4];
        for &(entry, is_exact) in entries {
            let entry = lexicon.entry(entry);
            let (lexeme, pos) = (self.of_entry(entry), entry.pos());
            let weight = frequency(entry, is_exact, case);
            totals[pos as usize] += weight;
            self.readings.push(Reading { lexeme, pos, share: weight, prior: weight });
        }
        let readings = &mut self.readings[start..];
        for reading in readings.iter_mut() {
            reading.share /= totals[reading.pos as usize];
            reading.prior /= totals.iter().sum::<f32>();
        }
        readings.sort_by(|a, b| b.prior.total_cmp(&a.prior));
        Readings { start: start as u32, len: entries.len() as u32 }
    }
}

/// A guess at how often an entry is written a certain way, which tells *arms* from *arm* and
/// *gates* from *Gates*.
fn frequency(entry: Entry, is_exact: bool, case: Case) -> f32 {
    let sense_weight = |sense: Sense| {
        let fits = case != Case::Lower || sense.case() == Case::Lower;
        (sense.tag_count() as f32 + 0.5 / sense.number() as f32) * if fits { 1.0 } else { 0.2 }
    };
    entry.senses().map(sense_weight).sum::<f32>() * if is_exact { 1.0 } else { 0.3 }
}

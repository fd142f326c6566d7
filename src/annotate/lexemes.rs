//! The things that words can stand for, each with its candidate concepts.

use std::hint::select_unpredictable;
use std::ops::Range;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::math;
use crate::cache::{make_room, prefetch};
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
    /// Padded with impossible readings, so that nearly every word's take one cache line and one
    /// turn of a loop.
    readings: Vec<[Reading; 4]>,
    by_entry: HashMap<EntryId, LexemeId>,
}

impl Lexemes {
    pub fn len(&self) -> usize {
        self.lexemes.len()
    }

    #[inline]
    pub fn prefetch(&self, id: LexemeId) {
        prefetch(&self.lexemes, id.0 as usize);
    }

    #[inline]
    pub fn prefetch_readings(&self, readings: Readings) {
        prefetch(&self.readings, readings.start as usize);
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
        &self.readings[readings.start as usize..].as_flattened()[..readings.len as usize]
    }

    /// The likeliest reading and its probability, given that of each part of speech in 255ths.
    #[inline(always)]
    pub fn likeliest(&self, readings: Readings, pos_chances: &[u8; 4]) -> Option<(LexemeId, f32)> {
        let (mut lexeme, mut certainty) = (LexemeId(0), 0.0);
        for four in &self.readings[readings.start as usize..][..readings.len.div_ceil(4) as usize] {
            for reading in four {
                let chance = reading.chance(pos_chances);
                lexeme = select_unpredictable(chance > certainty, reading.lexeme, lexeme);
                certainty = math::greater(chance, certainty);
            }
        }
        (certainty > 0.0).then_some((lexeme, certainty))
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
        let (mut readings, mut totals) = (SmallVec::<_, 8>::new(), [0.0; 4]);
        for &(entry, is_exact) in entries {
            let entry = lexicon.entry(entry);
            let (lexeme, pos) = (self.of_entry(entry), entry.pos());
            let weight = frequency(entry, is_exact, case);
            totals[pos as usize] += weight;
            readings.push(Reading { lexeme, pos, share: weight, prior: weight });
        }
        for reading in &mut readings {
            reading.share /= totals[reading.pos as usize];
            reading.prior /= totals.iter().sum::<f32>();
        }
        readings.sort_by(|a, b| b.prior.total_cmp(&a.prior));
        let impossible = Reading { lexeme: LexemeId(0), pos: Pos::Noun, share: 0.0, prior: 0.0 };
        readings.resize(entries.len().next_multiple_of(4), impossible);
        let start = self.readings.len() as u32;
        make_room(&mut self.readings, readings.len() / 4);
        self.readings.extend_from_slice(readings.as_chunks().0);
        Readings { start, len: entries.len() as u32 }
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

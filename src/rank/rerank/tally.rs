//! Counts what a record holds of a query's words, pairs of words, stand-ins and senses.

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::cache::Picks;
use crate::index::Record;
use crate::lexicon::StemKey;
use crate::query::{Query, Target};
use crate::text;

/// What to look for in records.
#[derive(Default)]
pub struct Tally {
    stems: Table<StemCounter>,
    concepts: Table<ConceptCounter>,
    /// The further words of the members that are phrases.
    phrases: Vec<Vec<StemKey>>,
    /// The pairs of terms that are adjacent in the query, and the number of each.
    pub pairs: Vec<(usize, usize)>,
    pair_numbers: HashMap<(usize, usize), usize>,
    /// The places of the words in hand that passed the sieve.
    places: Picks,
    pub counts: Counts,
}

/// What one record holds.
#[derive(Default)]
pub struct Counts {
    /// For each term, its occurrences in all and in the title.
    pub terms: Vec<(f32, f32)>,
    /// For each stand-in of each term in turn.
    pub stand_ins: Vec<f32>,
    /// The stand-ins whose count is not 0.
    pub present: Vec<usize>,
    pub pairs: Vec<f32>,
    /// For each unit, the weight of all its senses, and of those that agree with the query.
    pub senses: Vec<(f32, f32)>,
}

#[derive(Clone, Copy)]
enum StemCounter {
    Typed {
        term: u32,
    },
    /// `rest` is a place in [`Tally::phrases`].
    Member {
        stand_in: u32,
        weight: f32,
        rest: Option<u32>,
    },
}

#[derive(Clone, Copy)]
enum ConceptCounter {
    Member {
        stand_in: u32,
        weight: f32,
    },
    /// A sense of a query's word, with its probability there beside the likeliest sense's.
    Sense {
        unit: u32,
        agreement: f32,
    },
}

impl Tally {
    pub fn new(query: &Query) -> Self {
        let mut tally = Self::default();
        tally.stems.counters.reserve(16 * query.terms.len());
        tally.concepts.counters.reserve(query.expansion());
        for (number, term) in (0..).zip(&query.terms).filter(|(_, term)| !term.is_stop_word) {
            tally.stems.add(term.key.0, StemCounter::Typed { term: number });
        }
        for (number, stand_in) in (0..).zip(query.terms.iter().flat_map(|term| &term.stand_ins)) {
            stand_in.members.iter().for_each(|(target, weight)| tally.add(target, number, *weight));
            tally.counts.stand_ins.push(0.0);
        }
        for (number, unit) in (0..).zip(&query.units).filter(|(_, unit)| unit.senses.len() > 1) {
            for &(sense, probability) in &unit.senses {
                let agreement = probability / unit.senses[0].1;
                tally.concepts.add(sense.0, ConceptCounter::Sense { unit: number, agreement });
            }
        }
        for pair in query.sequence.windows(2).map(|pair| (pair[0], pair[1])) {
            if *tally.pair_numbers.entry(pair).or_insert(tally.pairs.len()) == tally.pairs.len() {
                tally.pairs.push(pair);
            }
        }
        tally.counts.terms = vec![(0.0, 0.0); query.terms.len()];
        tally.counts.pairs = vec![0.0; tally.pairs.len()];
        tally.counts.senses = vec![(0.0, 0.0); query.units.len()];
        tally
    }

    fn add(&mut self, member: &Target, stand_in: u32, weight: f32) {
        match member {
            Target::Concept(concept) => {
                self.concepts.add(concept.0, ConceptCounter::Member { stand_in, weight });
            }
            Target::Stems(stems) => {
                // Records hold no stop words.
                let content =
                    stems.iter().filter(|stem| stems.len() == 1 || !text::is_stop_word(stem));
                let mut keys = content.map(|stem| StemKey::of(stem));
                let Some(first) = keys.next() else { return };
                let rest = (stems.len() > 1).then_some(self.phrases.len() as u32);
                self.phrases.extend(rest.map(|_| keys.collect()));
                self.stems.add(first.0, StemCounter::Member { stand_in, weight, rest });
            }
        }
    }

    /// Replaces the counts with those of a record whose content words are `words`.
    pub fn count(&mut self, record: &Record, words: &[StemKey]) {
        self.counts.clear();
        self.count_words(words, record.title_len);
        self.count_concepts(record);
    }

    fn count_words(&mut self, words: &[StemKey], title_len: usize) {
        let counts = &mut self.counts;
        // The last typed term, and the place just after it.
        let mut previous = None;
        self.places.restart(words.len());
        for (at, key) in words.iter().enumerate() {
            self.places.push_if(self.stems.may_hold(key.0), at);
        }
        for at in self.places.iter() {
            for &counter in self.stems.get(words[at].0) {
                match counter {
                    StemCounter::Typed { term } => {
                        let term = term as usize;
                        counts.terms[term].0 += 1.0;
                        counts.terms[term].1 += f32::from(at < title_len);
                        if let Some((before, next)) = previous.replace((term, at + 1))
                            && next == at
                            && let Some(&pair) = self.pair_numbers.get(&(before, term))
                        {
                            counts.pairs[pair] += 1.0;
                        }
                    }
                    StemCounter::Member { stand_in, weight, rest } => {
                        let follows =
                            |rest| words[at + 1..].starts_with(&self.phrases[rest as usize]);
                        if rest.is_none_or(follows) {
                            counts.add(stand_in as usize, weight);
                        }
                    }
                }
            }
        }
    }

    fn count_concepts(&mut self, record: &Record) {
        for (concept, count) in record.concepts() {
            if !self.concepts.may_hold(concept.0) {
                continue;
            }
            for &counter in self.concepts.get(concept.0) {
                match counter {
                    ConceptCounter::Member { stand_in, weight } => {
                        self.counts.add(stand_in as usize, weight * count);
                    }
                    ConceptCounter::Sense { unit, agreement } => {
                        let (all, agreeing) = &mut self.counts.senses[unit as usize];
                        (*all, *agreeing) = (*all + count, *agreeing + count * agreement);
                    }
                }
            }
        }
    }
}

impl Counts {
    fn add(&mut self, stand_in: usize, count: f32) {
        if self.stand_ins[stand_in] == 0.0 {
            self.present.push(stand_in);
        }
        self.stand_ins[stand_in] += count;
    }

    fn clear(&mut self) {
        self.terms.fill((0.0, 0.0));
        self.pairs.fill(0.0);
        self.senses.fill((0.0, 0.0));
        self.present.drain(..).for_each(|stand_in| self.stand_ins[stand_in] = 0.0);
    }
}

const SIEVE: usize = 1 << 14;

/// The counters of stems or of concepts, by number.
struct Table<C> {
    /// By a number's low bits. Nearly all of a record is of no interest, and stops here.
    sieve: Box<[bool; SIEVE]>,
    counters: HashMap<u32, SmallVec<C, 1>>,
}

impl<C> Default for Table<C> {
    fn default() -> Self {
        Self { sieve: Box::new([false; _]), counters: HashMap::default() }
    }
}

impl<C> Table<C> {
    fn add(&mut self, number: u32, counter: C) {
        self.sieve[number as usize % SIEVE] = true;
        self.counters.entry(number).or_default().push(counter);
    }

    #[inline]
    fn may_hold(&self, number: u32) -> bool {
        self.sieve[number as usize % SIEVE]
    }

    #[inline]
    fn get(&self, number: u32) -> &[C] {
        self.counters.get(&number).map_or(&[], |counters| counters)
    }
}

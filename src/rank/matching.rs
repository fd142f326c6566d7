//! The signals that come from how a record meets each of the query's terms.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::bm25::Bm25;
use super::plan::TermWorth;
use super::weights::reach;
use super::{Signal, Signals};
use crate::index::Record;
use crate::lexicon::StemKey;
use crate::query::{Kind, Query, Target};
use crate::text;

/// The most that a stand-in meets a term, for coverage and necessity. Hits report the true degrees.
const STAND_IN_DEGREE: f32 = 0.7;
/// How much more another sense counts against a document when the user has chosen the sense.
const CHOSEN_SENSE_FACTOR: f32 = 12.0;

/// Something to count in a record, and where.
#[derive(Clone, Copy)]
enum Counter {
    Typed {
        term: usize,
    },
    /// A stand-in's member. `rest` is the place in `Matcher::phrases` of its further words.
    StandIn {
        slot: usize,
        weight: f32,
        rest: Option<u32>,
    },
    /// A sense of a query's word, with its probability there beside the likeliest sense's.
    Sense {
        unit: usize,
        agreement: f32,
    },
}

/// The counters of stems or of concepts, by number.
struct Counters {
    /// A bit for each number's low bits. Nearly all of a record is of no interest, and stops here.
    sieve: Box<[u64; 512]>,
    counters: HashMap<u32, SmallVec<[Counter; 1]>>,
}

/// One stand-in of one term.
struct Slot {
    term: usize,
    kind: Kind,
    worth: f32,
}

pub struct Matcher<'a> {
    query: &'a Query,
    worths: &'a [TermWorth],
    bm25: Bm25,
    title_bm25: Bm25,
    stems: Counters,
    concepts: Counters,
    phrases: Vec<Vec<StemKey>>,
    slots: Vec<Slot>,
    /// The pairs of terms that are adjacent in the query, numbered.
    pairs: HashMap<(usize, usize), usize>,
    pair_worths: Vec<f32>,
    counts: Counts,
}

/// What one record holds.
struct Counts {
    terms: Vec<Found>,
    slots: Vec<f32>,
    /// The slots whose count is not 0.
    touched: Vec<usize>,
    pairs: Vec<f32>,
    /// For each unit: the weight of all its senses, and of those that agree with the query.
    senses: Vec<(f32, f32)>,
}

#[derive(Clone, Copy, Default)]
struct Found {
    count: f32,
    in_title: f32,
    /// The stand-in that fills most of the gap, and by how much.
    fill: Option<(Kind, f32)>,
}

impl Counters {
    fn with_capacity(capacity: usize) -> Self {
        Self { sieve: Box::new([0; _]), counters: HashMap::with_capacity(capacity) }
    }

    fn add(&mut self, number: u32, counter: Counter) {
        self.sieve[number as usize / 64 % self.sieve.len()] |= 1 << (number % 64);
        self.counters.entry(number).or_default().push(counter);
    }

    #[inline]
    fn get(&self, number: u32) -> &[Counter] {
        if self.sieve[number as usize / 64 % self.sieve.len()] & 1 << (number % 64) == 0 {
            return &[];
        }
        self.counters.get(&number).map_or(&[], |counters| counters)
    }
}

impl<'a> Matcher<'a> {
    pub fn new(query: &'a Query, worths: &'a [TermWorth], bm25: Bm25, title_bm25: Bm25) -> Self {
        let (mut stems, mut concepts) = (
            Counters::with_capacity(16 * worths.len()),
            Counters::with_capacity(query.expansion()),
        );
        let (mut phrases, mut slots) = (Vec::new(), Vec::new());
        for (number, (term, worth)) in query.terms.iter().zip(worths).enumerate() {
            if !term.is_stop_word {
                stems.add(term.key.0, Counter::Typed { term: number });
            }
            for (stand_in, &worth) in term.stand_ins.iter().zip(&worth.stand_ins) {
                for &(ref target, weight) in &stand_in.members {
                    let counter = |rest| Counter::StandIn { slot: slots.len(), weight, rest };
                    match target {
                        Target::Concept(concept) => concepts.add(concept.0, counter(None)),
                        Target::Stems(words) => {
                            // Records hold no stop words.
                            let content = words
                                .iter()
                                .filter(|stem| words.len() == 1 || !text::is_stop_word(stem));
                            let mut keys = content.map(|stem| StemKey::of(stem));
                            let Some(first) = keys.next() else { continue };
                            let rest = (words.len() > 1).then_some(phrases.len() as u32);
                            phrases.extend(rest.map(|_| keys.collect()));
                            stems.add(first.0, counter(rest));
                        }
                    }
                }
                slots.push(Slot { term: number, kind: stand_in.kind, worth });
            }
        }
        for (number, unit) in
            query.units.iter().enumerate().filter(|(_, unit)| unit.senses.len() > 1)
        {
            for &(sense, probability) in &unit.senses {
                concepts.add(
                    sense.0,
                    Counter::Sense { unit: number, agreement: probability / unit.senses[0].1 },
                );
            }
        }
        let (mut pairs, mut pair_worths) = (HashMap::new(), Vec::new());
        for pair in query.sequence.windows(2) {
            pairs.entry((pair[0], pair[1])).or_insert_with(|| {
                pair_worths.push(worths[pair[0]].typed.midpoint(worths[pair[1]].typed));
                pair_worths.len() - 1
            });
        }
        let counts = Counts {
            terms: vec![Found::default(); worths.len()],
            slots: vec![0.0; slots.len()],
            touched: Vec::new(),
            pairs: vec![0.0; pair_worths.len()],
            senses: vec![(0.0, 0.0); query.units.len()],
        };
        Self {
            query,
            worths,
            bm25,
            title_bm25,
            stems,
            concepts,
            phrases,
            slots,
            pairs,
            pair_worths,
            counts,
        }
    }

    /// Measures a record whose content words are `words`. Signals that are sums of BM25 scores are
    /// multiplied by `scale`.
    pub fn measure(
        &mut self,
        record: &Record,
        words: &[StemKey],
        scale: f32,
        signals: &mut Signals,
    ) {
        self.count_words(record, words);
        self.count_concepts(record);
        let bm25 = self.bm25;
        let saturation = |count| bm25.saturation(count, words.len() as f32);
        self.choose_fills(saturation);

        let has_title_and_text = 0 < record.title_len && record.title_len < words.len();
        let most = self
            .worths
            .iter()
            .filter(|worth| worth.is_held)
            .map(|worth| worth.typed)
            .fold(f32::MIN_POSITIVE, f32::max);
        let (mut covered, mut total, mut necessity) = (0.0, f32::MIN_POSITIVE, 1f32);
        for (found, &TermWorth { typed: worth, is_held, .. }) in
            self.counts.terms.iter().zip(self.worths)
        {
            let mut met = 0.0;
            if let Some((kind, gain)) = found.fill {
                signals[Signal::of(kind)] += scale * gain;
                met = STAND_IN_DEGREE.min(reach(kind) * gain / (worth * saturation(1.0)));
            }
            if found.count > 0.0 {
                met = 1.0;
                signals[Signal::Words] += scale * worth * saturation(found.count);
                if has_title_and_text {
                    signals[Signal::Title] += scale
                        * worth
                        * self.title_bm25.saturation(found.in_title, record.title_len as f32);
                }
            }
            (covered, total) = (covered + worth * met, total + worth);
            // A word that no document holds would give them all a necessity of 0.
            if is_held {
                necessity = necessity.min(f32::max(1.0 - worth / most, met));
            }
        }
        (signals[Signal::Coverage], signals[Signal::Necessity]) = (covered / total, necessity);
        let pairs =
            self.pair_worths.iter().zip(&self.counts.pairs).filter(|(_, count)| **count > 0.0);
        signals[Signal::Pairs] =
            scale * pairs.map(|(worth, &count)| worth * saturation(count)).sum::<f32>();
        signals[Signal::OtherSense] = -scale * self.worth_in_other_senses(saturation);
        self.counts.clear();
    }

    fn count_words(&mut self, record: &Record, words: &[StemKey]) {
        // The last typed term, and the place just after it.
        let mut previous = None;
        for (at, key) in words.iter().enumerate() {
            for &counter in self.stems.get(key.0) {
                match counter {
                    Counter::Typed { term } => {
                        self.counts.terms[term].count += 1.0;
                        self.counts.terms[term].in_title += f32::from(at < record.title_len);
                        if let Some((before, next)) = previous.replace((term, at + 1))
                            && next == at
                            && let Some(&pair) = self.pairs.get(&(before, term))
                        {
                            self.counts.pairs[pair] += 1.0;
                        }
                    }
                    Counter::StandIn { slot, weight, rest }
                        if rest.is_none_or(|rest| {
                            words[at + 1..].starts_with(&self.phrases[rest as usize])
                        }) =>
                    {
                        self.counts.add(slot, weight);
                    }
                    _ => {}
                }
            }
        }
    }

    fn count_concepts(&mut self, record: &Record) {
        for (concept, count) in record.concepts() {
            for &counter in self.concepts.get(concept.0) {
                match counter {
                    Counter::StandIn { slot, weight, .. } => self.counts.add(slot, weight * count),
                    Counter::Sense { unit, agreement } => {
                        let (all, agreeing) = &mut self.counts.senses[unit];
                        (*all, *agreeing) = (*all + count, *agreeing + count * agreement);
                    }
                    Counter::Typed { .. } => {}
                }
            }
        }
    }

    /// Only a term's best stand-in counts, so that several together never earn more than the word.
    fn choose_fills(&mut self, saturation: impl Fn(f32) -> f32) {
        for &slot in &self.counts.touched {
            let Slot { term, kind, worth } = self.slots[slot];
            let found = &mut self.counts.terms[term];
            let gain = worth * (saturation(self.counts.slots[slot]) - saturation(found.count));
            if reach(kind) * gain > found.fill.map_or(0.0, |(kind, gain)| reach(kind) * gain) {
                found.fill = Some((kind, gain));
            }
        }
    }

    /// The part of the typed words' score that the document earns by using them in other senses.
    fn worth_in_other_senses(&self, saturation: impl Fn(f32) -> f32) -> f32 {
        let earned =
            |&term: &usize| self.worths[term].typed * saturation(self.counts.terms[term].count);
        let used =
            self.query.units.iter().zip(&self.counts.senses).filter(|(_, (all, _))| *all > 0.0);
        let clashes = used.map(|(unit, (all, agreeing))| {
            // Squared, so that only a clear clash counts.
            let clash = (1.0 - agreeing / all).max(0.0).powi(2);
            clash
                * unit.terms.iter().map(earned).sum::<f32>()
                * if unit.chosen { CHOSEN_SENSE_FACTOR } else { 1.0 }
        });
        clashes.sum()
    }
}

impl Counts {
    fn add(&mut self, slot: usize, count: f32) {
        if self.slots[slot] == 0.0 {
            self.touched.push(slot);
        }
        self.slots[slot] += count;
    }

    fn clear(&mut self) {
        self.terms.fill(Found::default());
        self.pairs.fill(0.0);
        self.senses.fill((0.0, 0.0));
        self.touched.drain(..).for_each(|slot| self.slots[slot] = 0.0);
    }
}

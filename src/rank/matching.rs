//! The signals that come from how a record meets each of the query's terms.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::bm25::Bm25;
use super::retrieve::TermStatistics;
use super::weights::reach;
use super::{Signal, Signals};
use crate::index::Record;
use crate::lexicon::StemKey;
use crate::ontology::ConceptId;
use crate::query::{Kind, Query, Target};
use crate::text;
use crate::themes::knob;

/// How much more another sense counts against a document when the user has chosen the sense.
const CHOSEN_SENSE_FACTOR: f32 = 5.0;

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
        rest: Option<usize>,
    },
    /// One of the senses of a query's word, with its probability in the query.
    Sense {
        unit: usize,
        probability: f32,
    },
}

struct Slot {
    term: usize,
    kind: Kind,
    worth: f32,
}

/// What one record holds of one term.
#[derive(Clone, Copy, Default)]
struct Found {
    count: f32,
    in_title: f32,
    near: f32,
    /// The best stand-in: its gain at its reach, and its slot.
    fill: (f32, usize),
}

pub struct Matcher<'a> {
    query: &'a Query,
    terms: &'a [TermStatistics],
    bm25: Bm25,
    title_bm25: Bm25,
    by_stem: HashMap<StemKey, SmallVec<[Counter; 1]>>,
    by_concept: HashMap<ConceptId, SmallVec<[Counter; 2]>>,
    phrases: Vec<Vec<StemKey>>,
    slots: Vec<Slot>,
    /// The pairs of terms that are adjacent in the query, numbered.
    pairs: HashMap<(usize, usize), usize>,
    pair_worths: Vec<f32>,
    found: Vec<Found>,
    slot_counts: Vec<f32>,
    touched_slots: Vec<usize>,
    pair_counts: Vec<f32>,
    /// For each unit: the weight of all its senses in the record, and their overlap with the query's.
    sense_sums: Vec<(f32, f32)>,
}

impl<'a> Matcher<'a> {
    pub fn new(
        query: &'a Query,
        terms: &'a [TermStatistics],
        bm25: Bm25,
        title_bm25: Bm25,
    ) -> Self {
        let mut by_stem = HashMap::<_, SmallVec<_>>::new();
        let mut by_concept = HashMap::<_, SmallVec<_>>::with_capacity(query.expansion());
        let (mut phrases, mut slots) = (Vec::new(), Vec::new());
        for (number, (term, statistics)) in query.terms.iter().zip(terms).enumerate() {
            by_stem
                .entry(term.key)
                .or_default()
                .push(Counter::Typed { term: number });
            for (stand_in, &worth) in term.stand_ins.iter().zip(&statistics.stand_ins) {
                let slot = slots.len();
                slots.push(Slot {
                    term: number,
                    kind: stand_in.kind,
                    worth,
                });
                for &(ref target, weight) in &stand_in.members {
                    match target {
                        Target::Concept(concept) => {
                            by_concept
                                .entry(*concept)
                                .or_default()
                                .push(Counter::StandIn {
                                    slot,
                                    weight,
                                    rest: None,
                                })
                        }
                        Target::Stems(stems) => {
                            // Records hold no stop words.
                            let mut keys = stems
                                .iter()
                                .filter(|stem| stems.len() == 1 || !text::is_stop_word(stem))
                                .map(|stem| StemKey::of(stem));
                            let Some(first) = keys.next() else { continue };
                            let rest = (stems.len() > 1).then_some(phrases.len());
                            phrases.extend(rest.map(|_| keys.collect()));
                            by_stem.entry(first).or_default().push(Counter::StandIn {
                                slot,
                                weight,
                                rest,
                            });
                        }
                    }
                }
            }
        }
        for (number, unit) in query
            .units
            .iter()
            .enumerate()
            .filter(|(_, unit)| unit.senses.len() > 1)
        {
            for &(sense, probability) in &unit.senses {
                let probability = probability / unit.senses[0].1;
                by_concept.entry(sense).or_default().push(Counter::Sense {
                    unit: number,
                    probability,
                });
            }
        }
        let (mut pairs, mut pair_worths) = (HashMap::new(), Vec::new());
        for pair in query.sequence.windows(2) {
            pairs.entry((pair[0], pair[1])).or_insert_with(|| {
                pair_worths.push(
                    terms[pair[0]].worth.min(terms[pair[1]].worth) * (1.0 - knob!("PAIR_MAX", 0.5))
                        + terms[pair[0]].worth.max(terms[pair[1]].worth) * knob!("PAIR_MAX", 0.5),
                );
                pair_worths.len() - 1
            });
        }
        Self {
            found: vec![Found::default(); terms.len()],
            slot_counts: vec![0.0; slots.len()],
            touched_slots: Vec::new(),
            pair_counts: vec![0.0; pair_worths.len()],
            sense_sums: vec![(0.0, 0.0); query.units.len()],
            query,
            terms,
            bm25,
            title_bm25,
            by_stem,
            by_concept,
            phrases,
            slots,
            pairs,
            pair_worths,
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
        let length = words.len() as f32;
        let saturation = |count| self.bm25.saturation(count, length);
        let gain = |slot: usize, counts: &[f32], found: &[Found]| {
            self.slots[slot].worth
                * (saturation(counts[slot]) - saturation(found[self.slots[slot].term].count))
        };
        for &slot in &self.touched_slots {
            let Slot { term, kind, .. } = self.slots[slot];
            let fill = reach(kind) * gain(slot, &self.slot_counts, &self.found);
            if fill > self.found[term].fill.0 {
                self.found[term].fill = (fill, slot);
            }
        }

        let has_both = 0 < record.title_len && record.title_len < words.len();
        let most = self
            .terms
            .iter()
            .map(|term| term.worth)
            .fold(f32::MIN_POSITIVE, f32::max);
        let (mut covered, mut total, mut necessity) = (0.0, f32::MIN_POSITIVE, 1f32);
        for (found, term) in self.found.iter().zip(self.terms) {
            let (fill, slot) = found.fill;
            let mut met = 0.0;
            if fill > 0.0 {
                signals[Signal::of(self.slots[slot].kind)] +=
                    scale * gain(slot, &self.slot_counts, &self.found);
                met = (fill / (term.worth * saturation(1.0)) * knob!("MET", 1.0)).min(0.7);
            }
            if found.count > 0.0 {
                met = 1.0;
                signals[Signal::Near] += scale * term.worth * saturation(found.near);
                signals[Signal::Bursty] += term.worth * term.burstiness * saturation(found.count);
                if has_both {
                    signals[Signal::Title] += scale
                        * term.worth
                        * self
                            .title_bm25
                            .saturation(found.in_title, record.title_len as f32);
                }
            }
            (covered, total) = (covered + term.worth * met, total + term.worth);
            necessity = necessity.min(f32::max(1.0 - term.worth / most, met));
        }
        (signals[Signal::Coverage], signals[Signal::Necessity]) = (covered / total, necessity);
        let pairs = self.pair_worths.iter().zip(&self.pair_counts);
        signals[Signal::Pairs] = scale
            * pairs
                .map(|(worth, &count)| worth * saturation(count))
                .sum::<f32>();

        for (unit, &(weight, shared)) in self
            .query
            .units
            .iter()
            .zip(&self.sense_sums)
            .filter(|(_, sums)| sums.0 > 0.0)
        {
            let typed: f32 = unit
                .terms
                .iter()
                .map(|&term| self.terms[term].worth * saturation(self.found[term].count))
                .sum();
            let factor = if unit.chosen {
                CHOSEN_SENSE_FACTOR
            } else {
                1.0
            };
            signals[Signal::OtherSense] -= scale
                * factor
                * typed
                * (1.0 - shared / weight)
                    .max(0.0)
                    .powf(knob!("CLASH_POW", 2.0));
        }
        self.clear();
    }

    fn count_words(&mut self, record: &Record, words: &[StemKey]) {
        // The last typed term, and the place just after it.
        let mut previous: Option<(usize, usize)> = None;
        for (at, key) in words.iter().enumerate() {
            for &counter in self.by_stem.get(key).into_iter().flatten() {
                match counter {
                    Counter::Typed { term } => {
                        self.found[term].count += 1.0;
                        self.found[term].in_title += f32::from(at < record.title_len);
                        if let Some((before, next)) = previous && before != term && at - next < knob!("WINDOW", 3.0) as usize {
                            self.found[term].near += 1.0;
                            self.found[before].near += 1.0;
                        }
                        if let Some((before, next)) = previous.replace((term, at + 1))
                            && next == at
                            && let Some(&pair) = self.pairs.get(&(before, term))
                        {
                            self.pair_counts[pair] += 1.0;
                        }
                    }
                    Counter::StandIn { slot, weight, rest }
                        if rest.is_none_or(|rest| {
                            words[at + 1..].starts_with(&self.phrases[rest])
                        }) =>
                    {
                        add(&mut self.slot_counts, &mut self.touched_slots, slot, weight);
                    }
                    _ => {}
                }
            }
        }
    }

    fn count_concepts(&mut self, record: &Record) {
        for (concept, count) in record.concepts() {
            for &counter in self.by_concept.get(&concept).into_iter().flatten() {
                match counter {
                    Counter::StandIn { slot, weight, .. } => add(
                        &mut self.slot_counts,
                        &mut self.touched_slots,
                        slot,
                        weight * count,
                    ),
                    Counter::Sense { unit, probability } => {
                        let (weight, shared) = &mut self.sense_sums[unit];
                        (*weight, *shared) = (*weight + count, *shared + count * probability);
                    }
                    Counter::Typed { .. } => {}
                }
            }
        }
    }

    fn clear(&mut self) {
        self.found.fill(Found::default());
        self.pair_counts.fill(0.0);
        self.sense_sums.fill((0.0, 0.0));
        self.touched_slots
            .drain(..)
            .for_each(|slot| self.slot_counts[slot] = 0.0);
    }
}

fn add(counts: &mut [f32], touched: &mut Vec<usize>, slot: usize, count: f32) {
    if counts[slot] == 0.0 {
        touched.push(slot);
    }
    counts[slot] += count;
}

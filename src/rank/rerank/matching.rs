//! The signals that come from how a record meets each of the query's terms.

use super::tally::Tally;
use crate::index::Record;
use crate::lexicon::StemKey;
use crate::query::{Kind, Query};
use crate::rank::bm25::Bm25;
use crate::rank::retrieve::TermWorth;
use crate::rank::{Request, Signal, Signals};

/// The most that a stand-in meets a term, for the necessity signal. Hits report the true degrees.
const STAND_IN_DEGREE: f32 = 0.7;
/// How much more another sense counts against a document when the user has chosen the sense.
const CHOSEN_SENSE_FACTOR: f32 = 12.0;

pub struct Matcher<'a> {
    query: &'a Query,
    worths: &'a [TermWorth],
    /// The worth of the most important term that any document holds.
    most: f32,
    bm25: Bm25,
    title_bm25: Bm25,
    scale: f32,
    /// For each stand-in of each term in turn: the term, its kind and its worth.
    stand_ins: Vec<(usize, Kind, f32)>,
    tally: Tally,
    /// For each term, the stand-in that fills most of its gap in the record in hand, and by how much.
    fills: Vec<Option<(Kind, f32)>>,
}

impl<'a> Matcher<'a> {
    /// A matcher for these records. Signals that are sums of BM25 scores are multiplied by `scale`.
    pub fn new(
        request: Request<'a>,
        worths: &'a [TermWorth],
        records: &[Record],
        scale: f32,
    ) -> Self {
        let Request { index, query, bm25, .. } = request;
        let titles: f32 = records.iter().map(|record| record.title_len as f32).sum();
        let mean_title = (titles / records.len() as f32).max(1.0);
        let mut stand_ins = Vec::new();
        for (number, (term, worth)) in query.terms.iter().zip(worths).enumerate() {
            let own = term.stand_ins.iter().zip(&worth.stand_ins);
            stand_ins.extend(own.map(|(stand_in, &worth)| (number, stand_in.kind, worth)));
        }
        let held = worths.iter().filter(|worth| worth.is_held);
        Self {
            query,
            worths,
            most: held.map(|worth| worth.typed).fold(f32::MIN_POSITIVE, f32::max),
            bm25,
            title_bm25: bm25.scaled(mean_title / index.mean_length().max(1.0)),
            scale,
            stand_ins,
            tally: Tally::new(query),
            fills: vec![None; worths.len()],
        }
    }

    /// Measures a record whose content words are `words`.
    pub fn measure(&mut self, record: &Record, words: &[StemKey], signals: &mut Signals) {
        self.tally.count(record, words);
        let bm25 = self.bm25;
        let saturation = |count| bm25.saturation(count, words.len() as f32);
        self.choose_fills(saturation);
        for &(kind, gain) in self.fills.iter().flatten() {
            signals[Signal::of(kind)] += self.scale * gain;
        }
        signals[Signal::Words] = self.sum_terms(|(count, _)| saturation(count));
        if 0 < record.title_len && record.title_len < words.len() {
            let length = record.title_len as f32;
            signals[Signal::Title] =
                self.sum_terms(|(_, count)| self.title_bm25.saturation(count, length));
        }
        signals[Signal::Pairs] = self.scale * self.worth_in_pairs(saturation);
        signals[Signal::OtherSense] = -self.scale * self.worth_in_other_senses(saturation);
        signals[Signal::Necessity] = self.necessity(saturation(1.0));
    }

    /// The sum of each term's worth times the `saturation` of its counts.
    fn sum_terms(&self, saturation: impl Fn((f32, f32)) -> f32) -> f32 {
        let terms = self.worths.iter().zip(&self.tally.counts.terms);
        terms.map(|(worth, &counts)| self.scale * worth.typed * saturation(counts)).sum()
    }

    /// Only a term's best stand-in counts, so that several together never earn more than the word.
    fn choose_fills(&mut self, saturation: impl Fn(f32) -> f32) {
        let counts = &self.tally.counts;
        self.fills.fill(None);
        for &stand_in in &counts.present {
            let (term, kind, worth) = self.stand_ins[stand_in];
            let gain =
                worth * (saturation(counts.stand_ins[stand_in]) - saturation(counts.terms[term].0));
            if kind.reach() * gain
                > self.fills[term].map_or(0.0, |(kind, gain)| kind.reach() * gain)
            {
                self.fills[term] = Some((kind, gain));
            }
        }
    }

    /// How well the worst-met important term is met. `once` is the saturation of one occurrence.
    fn necessity(&self, once: f32) -> f32 {
        let terms = self.worths.iter().zip(&self.tally.counts.terms).zip(&self.fills);
        // A word that no document holds would give them all a necessity of 0.
        let missing = terms.filter(|((worth, (count, _)), _)| worth.is_held && *count == 0.0);
        let degrees = missing.map(|((worth, _), fill)| {
            let met = fill.map_or(0.0, |(kind, gain)| kind.reach() * gain / (worth.typed * once));
            f32::max(1.0 - worth.typed / self.most, met.min(STAND_IN_DEGREE))
        });
        degrees.fold(1.0, f32::min)
    }

    fn worth_in_pairs(&self, saturation: impl Fn(f32) -> f32) -> f32 {
        let worth = |&(a, b): &(usize, usize)| self.worths[a].typed.midpoint(self.worths[b].typed);
        let pairs = self.tally.pairs.iter().zip(&self.tally.counts.pairs);
        pairs.map(|(pair, &count)| worth(pair) * saturation(count)).sum()
    }

    /// The part of the typed words' score that the document earns by using them in other senses.
    fn worth_in_other_senses(&self, saturation: impl Fn(f32) -> f32) -> f32 {
        let counts = &self.tally.counts;
        let earned = |&term: &usize| self.worths[term].typed * saturation(counts.terms[term].0);
        let used = self.query.units.iter().zip(&counts.senses).filter(|(_, (all, _))| *all > 0.0);
        let clashes = used.map(|(unit, (all, agreeing))| {
            // Squared, so that only a clear clash counts.
            let clash = (1.0 - agreeing / all).max(0.0).powi(2);
            let factor = if unit.chosen { CHOSEN_SENSE_FACTOR } else { 1.0 };
            clash * unit.terms.iter().map(earned).sum::<f32>() * factor
        });
        clashes.sum()
    }
}

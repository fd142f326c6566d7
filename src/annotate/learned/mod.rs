//! `--wsd learned`: senses scored by table look-ups, in three stages.
//!
//! 1. *Local*: each sense's prior and its collocations with the words around it. This settles the
//!    words that leave little doubt.
//! 2. *Topical*: the senses settled or favoured so far make the context with which the glosses of
//!    the remaining senses are compared.
//! 3. *Discourse*: the occurrences of a word lean towards one sense.

mod context;
pub mod cues;
mod explain;
mod local;
pub mod model;
pub mod profiles;

use std::array::from_fn;
use std::hint::select_unpredictable;

use multiversion::multiversion;

use super::lexemes::Lexemes;
use super::math;
use super::passage::{Genre, LANES, Lanes, Passage, Target, senses_above};
use crate::lexicon::Lexicon;
use context::Context;
use cues::Links;
use model::{DIMENSIONS, Features, LOG_SCALE, Model, feature};
use profiles::{Profile, Profiles};

/// The score of a lane that holds no sense, or one that is ruled out.
const IMPOSSIBLE: f32 = -1e4;

/// In a document, a sense that the local stage finds less probable than this is ruled out.
const LEAST_LOCAL_PROBABILITY: f32 = 0.03;

/// In a document, a word whose best local sense is more probable than this skips the topical stage.
const SETTLED: f32 = 0.9;

/// A sense that is less probable than this adds nothing to the context.
const LEAST_CONTEXT_PROBABILITY: f32 = 0.1;

pub struct Learned {
    pub model: Model,
    lexicon: &'static Lexicon,
    pub profiles: Profiles,
    links: Links,
    context: Context,
    /// The targets that have a choice of senses.
    open: Vec<usize>,
    /// The score of each sense, laid out as [`Passage::probabilities`] is.
    scores: Vec<Lanes>,
    /// For the first occurrence of each lexeme, the sum of the probabilities of all occurrences.
    pooled: Vec<Lanes>,
    /// By lexeme, the first block of its first occurrence and how often it occurs.
    occurrences: Vec<(u32, u32)>,
    /// When present, receives the features of each sense of the last passage.
    pub trace: Option<Vec<Features>>,
}

impl Learned {
    pub fn new(model: &Model, lexicon: &'static Lexicon) -> Self {
        Self {
            model: *model,
            lexicon,
            profiles: Profiles::default(),
            links: Links::default(),
            context: Context::default(),
            open: Vec::new(),
            scores: Vec::new(),
            pooled: Vec::new(),
            occurrences: Vec::new(),
            trace: None,
        }
    }

    /// Fills in the passage's probabilities.
    pub fn disambiguate(&mut self, passage: &mut Passage, lexemes: &Lexemes, genre: Genre) {
        self.profiles.update(lexemes, self.lexicon, &self.model);
        self.occurrences.resize(lexemes.len(), (0, 0));
        self.scores.resize(passage.probabilities.len(), [0.0; LANES]);
        self.pooled.resize(passage.probabilities.len(), [0.0; LANES]);
        if let Some(trace) = &mut self.trace {
            trace.clear();
            trace.resize(passage.probabilities.len() * LANES, [0.0; feature::COUNT]);
        }
        let least = if genre == Genre::Query { 0.0 } else { LEAST_LOCAL_PROBABILITY };
        run_stages(self, passage, least);
    }

    #[inline(always)]
    fn list_open(&mut self, passage: &Passage) {
        self.open.resize(passage.targets.len(), 0);
        let mut count = 0;
        for (index, target) in passage.targets.iter().enumerate() {
            let profile = self.profiles.get(target.lexeme);
            math::prefetch(&self.profiles.blocks, profile.first_block as usize);
            math::prefetch(self.model.glosses.vectors, profile.first_synset as usize);
            self.context.prefetch(profile.word);
            math::prefetch(&self.occurrences, target.lexeme.0 as usize);
            self.open[count] = index;
            count += usize::from(target.is_open());
        }
        self.open.truncate(count);
    }

    #[inline(always)]
    fn gather_context(&mut self, passage: &Passage) {
        self.context.start();
        for target in &passage.targets {
            let profile = self.profiles.get(target.lexeme);
            let word = if passage.items[target.item as usize].is_stop { 0 } else { profile.word };
            let idf = if word == 0 { 0 } else { profile.idf };
            let mut blend = [0; DIMENSIONS];
            let probabilities =
                if target.is_open() { &passage.probabilities[target.blocks()] } else { CERTAIN };
            for sense in senses_above(probabilities, LEAST_CONTEXT_PROBABILITY) {
                let vector = &self.model.glosses.vectors[self.synset(profile, sense)];
                context::blend(&mut blend, vector, idf, probabilities.as_flattened()[sense]);
            }
            self.context.push(word, &blend);
        }
        self.context.finish();
    }

    #[inline(always)]
    fn synset(&self, profile: Profile, sense: usize) -> usize {
        self.profiles.blocks[profile.first_block as usize + sense / LANES].synsets[sense % LANES]
            as usize
    }

    #[inline(always)]
    fn score_topically(&mut self, passage: &mut Passage, least: f32) {
        for target in &passage.targets {
            self.context.advance();
            if !target.is_open() {
                continue;
            }
            let probabilities = &mut passage.probabilities[target.blocks()];
            let profile = self.profiles.get(target.lexeme);
            let weights = &self.model.weights[usize::from(profile.pos)];
            let temperature = weights[feature::TOPICAL_SCORE];
            let is_settled = least > 0.0 && senses_above(probabilities, SETTLED).next().is_some();
            if !is_settled {
                self.compare_glosses(target, profile, probabilities, least);
            }
            softmax(&self.scores[target.blocks()], temperature, probabilities);
            self.pool(target, probabilities);
        }
    }

    #[inline(always)]
    fn compare_glosses(
        &mut self,
        target: &Target,
        profile: Profile,
        probabilities: &[Lanes],
        least: f32,
    ) {
        let view = self.context.view();
        for (nth, at) in target.blocks().enumerate() {
            let mut features = [[0.0; LANES]; feature::TOPICAL_SCORE - feature::LOCAL_SCORE];
            for lane in senses_above(&probabilities[nth..=nth], least) {
                let synset = self.synset(profile, nth * LANES + lane);
                let [near, wide, whole] = view.cosines(&self.model.glosses.vectors[synset]);
                (features[1][lane], features[2][lane], features[3][lane]) = (near, wide, whole);
                // Only the synsets of English homonyms have signatures.
                if profile.key != 0 {
                    let [near, wide, whole] = self.context.overlaps(&view, &self.model, synset);
                    (features[4][lane], features[5][lane], features[6][lane]) = (near, wide, whole);
                }
            }
            for overlap in features[feature::OVERLAPS - feature::LOCAL_SCORE..].as_flattened_mut() {
                *overlap = math::ln(1.0 + 10.0 * *overlap);
            }
            features[0] = self.scores[at];
            let scores = weigh(
                &features,
                &self.model.weights[usize::from(profile.pos)][feature::LOCAL_SCORE..],
            );
            self.scores[at] =
                from_fn(
                    |lane| {
                        if probabilities[nth][lane] > least { scores[lane] } else { IMPOSSIBLE }
                    },
                );
            note(&mut self.trace, at, feature::LOCAL_SCORE, &features);
        }
    }

    #[inline(always)]
    fn pool(&mut self, target: &Target, probabilities: &[Lanes]) {
        let (first, count) = &mut self.occurrences[target.lexeme.0 as usize];
        if *count == 0 {
            *first = target.first_block;
        }
        let kept = f32::from(*count > 0);
        *count += 1;
        for (pooled, own) in self.pooled[*first as usize..].iter_mut().zip(probabilities) {
            *pooled = from_fn(|lane| kept * pooled[lane] + own[lane]);
        }
    }

    #[inline(always)]
    fn score_by_discourse(&mut self, passage: &mut Passage) {
        for &index in &self.open {
            let target = &passage.targets[index];
            let (first, count) = self.occurrences[target.lexeme.0 as usize];
            if count == 1 {
                // Nothing changes but the scale, which the topical stage has applied already.
                for at in target.blocks() {
                    note(&mut self.trace, at, feature::TOPICAL_SCORE, &[self.scores[at]]);
                }
                continue;
            }
            let profile = self.profiles.get(target.lexeme);
            let weights = &self.model.weights[usize::from(profile.pos)][feature::TOPICAL_SCORE..];
            for (nth, at) in target.blocks().enumerate() {
                let priors = &self.profiles.blocks[profile.first_block as usize + nth].priors;
                let (pooled, own) =
                    (&self.pooled[first as usize + nth], &passage.probabilities[at]);
                // How much more the other occurrences believe in a sense than its prior does.
                let mut agreement = [0.0; LANES];
                for lane in 0..LANES {
                    let prior = math::exp(f32::from(priors[lane]) * (1.0 / LOG_SCALE)) + 0.001;
                    let others = (pooled[lane] - own[lane]).abs();
                    agreement[lane] = math::ln((others / prior + 1.0) / count as f32);
                }
                let features = [self.scores[at], agreement];
                self.scores[at] = weigh(&features, weights);
                note(&mut self.trace, at, feature::TOPICAL_SCORE, &features);
            }
            softmax(
                &self.scores[target.blocks()],
                1.0,
                &mut passage.probabilities[target.blocks()],
            );
        }
        for &index in &self.open {
            self.occurrences[passage.targets[index].lexeme.0 as usize].1 = 0;
        }
    }
}

const CERTAIN: &[Lanes] = &[[1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]];

/// Everything is inlined here, so that it is compiled for each set of vector instructions.
#[multiversion(targets(
    "x86_64+avx512f+avx512bw+avx512vl+avx512vbmi2+bmi1+bmi2",
    "x86_64+avx2+bmi1+bmi2"
))]
fn run_stages(learned: &mut Learned, passage: &mut Passage, least: f32) {
    learned.list_open(passage);
    learned.score_locally(passage, least);
    learned.gather_context(passage);
    learned.score_topically(passage, least);
    learned.score_by_discourse(passage);
}

/// Records features, from number `first` on, of the senses of a block.
#[inline(always)]
fn note(trace: &mut Option<Vec<Features>>, block: usize, first: usize, features: &[Lanes]) {
    if let Some(trace) = trace {
        for (lane, sense) in trace[block * LANES..][..LANES].iter_mut().enumerate() {
            for (slot, values) in sense[first..].iter_mut().zip(features) {
                *slot = values[lane];
            }
        }
    }
}

#[inline(always)]
fn weigh(features: &[Lanes], weights: &[f32]) -> Lanes {
    let mut scores = [0.0; LANES];
    for (values, weight) in features.iter().zip(weights) {
        scores = from_fn(|lane| scores[lane] + weight * values[lane]);
    }
    scores
}

/// Turns `scale` times the scores into probabilities.
#[inline(always)]
fn softmax(scores: &[Lanes], scale: f32, probabilities: &mut [Lanes]) {
    let mut best = [IMPOSSIBLE; LANES];
    for &block in scores {
        best = from_fn(|lane| math::greater(best[lane], block[lane]));
    }
    let (best, mut total) = (math::reduce(&best, math::greater), 0.0);
    for (stored, &block) in probabilities.iter_mut().zip(scores) {
        // Local copies cannot overlap, so the compiler is free to use vector instructions.
        let mut weights = block;
        for weight in &mut weights {
            // Far below the best is 0, which also keeps slow subnormal numbers out.
            let gap = scale * (*weight - best);
            *weight = select_unpredictable(gap > -40.0, math::exp(math::greater(gap, -40.0)), 0.0);
        }
        total += math::sum(&weights);
        *stored = weights;
    }
    for stored in probabilities {
        let weights = *stored;
        *stored = from_fn(|lane| weights[lane] * total.recip());
    }
}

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
pub mod model;
pub mod profiles;

use std::array::from_fn;

use multiversion::multiversion;

use super::annotation::UnitKind;
use super::lexemes::Lexemes;
use super::math;
use super::passage::{Genre, LANES, Lanes, Passage, Shape, Target};
use crate::lexicon::Lexicon;
use context::Context;
use cues::{COLLOCATION_CUES, Links, PATTERN_CUES};
use model::{
    COLLOCATION_SCALE, DIMENSIONS, Features, LOG_SCALE, Model, PATTERN_SCALE, RANK, feature,
};
use profiles::{Block, Profile, Profiles};

/// The score of a lane that holds no sense, or one that is ruled out.
const IMPOSSIBLE: f32 = -1e4;

/// In a document, a sense that the local stage finds less probable than this is ruled out.
const LEAST_LOCAL_PROBABILITY: f32 = 0.015;

/// A sense that is less probable than this adds nothing to the context.
const LEAST_CONTEXT_PROBABILITY: f32 = 0.1;

pub struct Learned {
    model: Model,
    lexicon: &'static Lexicon,
    pub profiles: Profiles,
    links: Links,
    context: Context,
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
        self.scores
            .resize(passage.probabilities.len(), [0.0; LANES]);
        self.pooled
            .resize(passage.probabilities.len(), [0.0; LANES]);
        if let Some(trace) = &mut self.trace {
            trace.clear();
            trace.resize(passage.probabilities.len() * LANES, [0.0; feature::COUNT]);
        }
        let least = if genre == Genre::Query {
            0.0
        } else {
            LEAST_LOCAL_PROBABILITY
        };
        run_stages(self, passage, least);
    }

    #[inline(always)]
    fn score_locally(&mut self, passage: &mut Passage) {
        self.links.find(&passage.items, &self.profiles);
        for target in passage.targets.iter().filter(|target| target.is_open()) {
            let profile = self.profiles.get(target.lexeme);
            let is_in_syntax = matches!(target.kind, UnitKind::Word | UnitKind::Compound);
            let cues = is_in_syntax.then(|| self.links.cues(&passage.items, target.item as usize));
            let pattern = cues.map_or([0; RANK], |cues| self.pattern(&cues[PATTERN_CUES], profile));
            let shape = passage.items[target.item as usize].shape;
            let weights = self.model.weights[usize::from(profile.pos)];
            for (nth, at) in target.blocks().enumerate() {
                let block = &self.profiles.blocks[profile.first_block as usize + nth];
                let collocations = cues.map_or([0.0; LANES], |cues| {
                    self.collocations(&cues[COLLOCATION_CUES], profile, nth)
                });
                let features = self.local_features(block, shape, collocations, &pattern);
                let senses = usize::from(target.sense_count) - nth * LANES;
                let mut scores = [0.0; LANES];
                for (values, weight) in features.iter().zip(weights) {
                    scores = from_fn(|lane| scores[lane] + weight * values[lane]);
                }
                self.scores[at] = from_fn(|lane| {
                    if lane < senses {
                        scores[lane]
                    } else {
                        IMPOSSIBLE
                    }
                });
                note(&mut self.trace, at, feature::PRIOR, &features);
            }
            softmax(
                &self.scores[target.blocks()],
                &mut passage.probabilities[target.blocks()],
            );
        }
    }

    #[inline(always)]
    fn pattern(&self, cues: &[u32], profile: Profile) -> [i16; RANK] {
        let mut sum = [0; RANK];
        for &cue in cues {
            let row = &self.model.cue_patterns[cues::pattern_slot(cue, profile.pos)];
            sum = from_fn(|d| sum[d] + i16::from(row[d]));
        }
        sum
    }

    /// How well a synset suits the pattern of a word's cues.
    #[inline(always)]
    fn fit(&self, pattern: &[i16; RANK], synset: usize) -> f32 {
        let products = self.model.synset_patterns[synset].iter().zip(pattern);
        let dot: i32 = products.map(|(&a, &b)| i32::from(a) * i32::from(b)).sum();
        dot as f32 * (1.0 / (PATTERN_SCALE * PATTERN_SCALE))
    }

    #[inline(always)]
    fn collocations(&self, cues: &[u32], profile: Profile, block: usize) -> Lanes {
        let mut sum = [0i16; LANES];
        for &cue in cues {
            let row = &self.model.collocations
                [cues::collocation_slot(cue, profile.key) + block * LANES..][..LANES];
            sum = from_fn(|lane| sum[lane] + i16::from(row[lane]));
        }
        from_fn(|lane| f32::from(sum[lane]) * (1.0 / COLLOCATION_SCALE))
    }

    #[inline(always)]
    fn local_features(
        &self,
        block: &Block,
        shape: Shape,
        collocations: Lanes,
        pattern: &[i16; RANK],
    ) -> [Lanes; feature::LOCAL_SCORE] {
        let scaled = |values: &[i8; LANES], scale: f32| -> Lanes {
            from_fn(|lane| f32::from(values[lane]) * scale)
        };
        let mut patterns = [0.0; LANES];
        for (fit, &synset) in patterns.iter_mut().zip(&block.synsets) {
            *fit = self.fit(pattern, synset as usize);
        }
        [
            scaled(&block.priors, 1.0 / LOG_SCALE),
            scaled(&block.names, (shape == Shape::Lower).into()),
            scaled(
                &block.names,
                matches!(shape, Shape::Title | Shape::Upper).into(),
            ),
            collocations,
            patterns,
        ]
    }

    #[inline(always)]
    fn gather_context(&mut self, passage: &Passage) {
        self.context.start();
        for target in &passage.targets {
            let profile = self.profiles.get(target.lexeme);
            let word = if passage.items[target.item as usize].is_stop {
                0
            } else {
                profile.word
            };
            let idf = if word == 0 { 0 } else { profile.idf };
            let mut blend = [0; DIMENSIONS];
            let probabilities = if target.is_open() {
                &passage.probabilities[target.blocks()]
            } else {
                CERTAIN
            };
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
            let weights = self.model.weights[usize::from(profile.pos)];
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
                        (features[4][lane], features[5][lane], features[6][lane]) =
                            (near, wide, whole);
                    }
                }
                for overlaps in &mut features[feature::OVERLAPS - feature::LOCAL_SCORE..] {
                    *overlaps = from_fn(|lane| math::ln(1.0 + 10.0 * overlaps[lane]));
                }
                features[0] = self.scores[at];
                let mut scores = [0.0; LANES];
                for (values, weight) in features.iter().zip(&weights[feature::LOCAL_SCORE..]) {
                    scores = from_fn(|lane| scores[lane] + weight * values[lane]);
                }
                self.scores[at] = from_fn(|lane| {
                    if probabilities[nth][lane] > least {
                        scores[lane]
                    } else {
                        IMPOSSIBLE
                    }
                });
                note(&mut self.trace, at, feature::LOCAL_SCORE, &features);
            }
            softmax(&self.scores[target.blocks()], probabilities);
            self.pool(target, probabilities);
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
        let open = || passage.targets.iter().filter(|target| target.is_open());
        for target in open() {
            let profile = self.profiles.get(target.lexeme);
            let weights = &self.model.weights[usize::from(profile.pos)];
            let (first, count) = self.occurrences[target.lexeme.0 as usize];
            for (nth, at) in target.blocks().enumerate() {
                let priors = &self.profiles.blocks[profile.first_block as usize + nth].priors;
                let (pooled, own) = (
                    &self.pooled[first as usize + nth],
                    &passage.probabilities[at],
                );
                // How much more the other occurrences believe in a sense than its prior does.
                let agreement: Lanes = from_fn(|lane| {
                    let prior = math::exp(f32::from(priors[lane]) * (1.0 / LOG_SCALE)) + 0.001;
                    let others = pooled[lane] - own[lane];
                    math::ln(((others / prior).abs() + 1.0) / count as f32)
                });
                let scores = self.scores[at];
                self.scores[at] = from_fn(|lane| {
                    weights[feature::TOPICAL_SCORE] * scores[lane]
                        + weights[feature::DISCOURSE] * agreement[lane]
                });
                note(
                    &mut self.trace,
                    at,
                    feature::TOPICAL_SCORE,
                    &[scores, agreement],
                );
            }
            softmax(
                &self.scores[target.blocks()],
                &mut passage.probabilities[target.blocks()],
            );
        }
        for target in open() {
            self.occurrences[target.lexeme.0 as usize].1 = 0;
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
    learned.score_locally(passage);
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
fn senses_above(probabilities: &[Lanes], least: f32) -> impl Iterator<Item = usize> + use<> {
    let mut bits = 0u64;
    for (nth, block) in probabilities.iter().enumerate() {
        let above = (0..LANES).fold(0u8, |bits, lane| {
            bits | u8::from(block[lane] > least) << lane
        });
        bits |= u64::from(above) << (nth * LANES);
    }
    std::iter::from_fn(move || {
        let sense = std::num::NonZero::new(bits)?.trailing_zeros();
        bits &= bits - 1;
        Some(sense as usize)
    })
}

#[inline(always)]
fn softmax(scores: &[Lanes], probabilities: &mut [Lanes]) {
    let mut best = IMPOSSIBLE;
    for block in scores {
        best = math::greater(best, math::reduce(block, math::greater));
    }
    let mut total = 0.0;
    for (weights, block) in probabilities.iter_mut().zip(scores) {
        *weights = from_fn(|lane| {
            if block[lane] > best - 40.0 {
                math::exp(block[lane] - best)
            } else {
                0.0
            }
        });
        total += math::sum(weights);
    }
    for weights in probabilities {
        *weights = from_fn(|lane| weights[lane] * total.recip());
    }
}

//! The local stage: a sense's prior, and its fit to the words around it.

use std::array::from_fn;

use super::cues::{self, COLLOCATION_CUES, CUES, PATTERN_CUES};
use super::model::{COLLOCATION_SCALE, LOG_SCALE, PATTERN_SCALE, RANK, feature};
use super::profiles::{Block, Profile};
use super::{IMPOSSIBLE, Learned, note, softmax, weigh};
use crate::annotate::annotation::UnitKind;
use crate::annotate::math::prefetch;
use crate::annotate::passage::{LANES, Lanes, Passage, Shape, Target, senses_above};

/// How many targets ahead the table rows are fetched.
const AHEAD: usize = 4;

/// A part of a phrase and a translated word have no place in English syntax, and so no cues.
#[inline(always)]
fn has_cues(target: &Target) -> bool {
    matches!(target.kind, UnitKind::Word | UnitKind::Compound)
}

impl Learned {
    #[inline(always)]
    pub(super) fn score_locally(&mut self, passage: &mut Passage, least: f32) {
        self.links.find(&passage.items, &self.profiles);
        let mut queue = [[0; CUES]; AHEAD];
        for nth in 0..self.open.len() + AHEAD {
            if let Some(earlier) = nth.checked_sub(AHEAD) {
                self.score_target(passage, self.open[earlier], &queue[nth % AHEAD], least);
            }
            if let Some(&index) = self.open.get(nth) {
                let target = &passage.targets[index];
                queue[nth % AHEAD] = self.links.cues(&passage.items, target.item as usize);
                self.prefetch_rows(target, &queue[nth % AHEAD]);
            }
        }
    }

    #[inline(always)]
    fn prefetch_rows(&self, target: &Target, cues: &[u32; CUES]) {
        let profile = self.profiles.get(target.lexeme);
        if has_cues(target) {
            for &cue in &cues[COLLOCATION_CUES] {
                prefetch(self.model.collocations, cues::collocation_slot(cue, profile.key));
            }
            for &cue in &cues[PATTERN_CUES] {
                prefetch(self.model.cue_patterns, cues::pattern_slot(cue, profile.pos));
            }
            for synset in self.profiles.blocks[profile.first_block as usize].synsets {
                prefetch(self.model.synset_patterns, synset as usize);
            }
        }
    }

    #[inline(always)]
    fn score_target(
        &mut self,
        passage: &mut Passage,
        index: usize,
        cues: &[u32; CUES],
        least: f32,
    ) {
        let target = &passage.targets[index];
        let profile = self.profiles.get(target.lexeme);
        let pattern =
            if has_cues(target) { self.pattern(&cues[PATTERN_CUES], profile) } else { [0; RANK] };
        let shape = passage.items[target.item as usize].shape;
        for (nth, at) in target.blocks().enumerate() {
            let block = &self.profiles.blocks[profile.first_block as usize + nth];
            let collocations = if has_cues(target) {
                self.collocations(&cues[COLLOCATION_CUES], profile, nth)
            } else {
                [0.0; LANES]
            };
            let features = self.local_features(block, shape, collocations, &pattern);
            let scores = weigh(&features, &self.model.weights[usize::from(profile.pos)]);
            let senses = usize::from(target.sense_count) - nth * LANES;
            self.scores[at] = from_fn(|lane| if lane < senses { scores[lane] } else { IMPOSSIBLE });
            note(&mut self.trace, at, feature::PRIOR, &features);
        }
        let probabilities = &mut passage.probabilities[target.blocks()];
        softmax(&self.scores[target.blocks()], 1.0, probabilities);
        // The next stage will want these.
        for sense in senses_above(probabilities, least) {
            let synset = self.synset(profile, sense);
            prefetch(self.model.glosses.vectors, synset);
            prefetch(self.model.signature_words, synset);
            prefetch(self.model.signature_weights, synset);
        }
    }

    #[inline(always)]
    pub(super) fn pattern(&self, cues: &[u32], profile: Profile) -> [i16; RANK] {
        let mut sum = [0; RANK];
        for &cue in cues {
            let row = &self.model.cue_patterns[cues::pattern_slot(cue, profile.pos)];
            sum = from_fn(|d| sum[d] + i16::from(row[d]));
        }
        sum
    }

    /// How well a synset suits the pattern of a word's cues.
    #[inline(always)]
    pub(super) fn fit(&self, pattern: &[i16; RANK], synset: usize) -> f32 {
        let products = self.model.synset_patterns[synset].iter().zip(pattern);
        let dot: i32 = products.map(|(&a, &b)| i32::from(a) * i32::from(b)).sum();
        dot as f32 * (1.0 / (PATTERN_SCALE * PATTERN_SCALE))
    }

    #[inline(always)]
    pub(super) fn collocations(&self, cues: &[u32], profile: Profile, block: usize) -> Lanes {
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
            scaled(&block.names, matches!(shape, Shape::Title | Shape::Upper).into()),
            collocations,
            patterns,
        ]
    }
}

//! The topical stage: a sense's gloss against the senses that the passage favours so far.

use std::array::from_fn;

use super::Learned;
use super::context;
use super::lanes::{IMPOSSIBLE, note, softmax, weigh};
use super::model::{DIMENSIONS, feature};
use crate::annotate::math;
use crate::annotate::passage::{LANES, Lanes, Passage, Target, senses_above};

/// A sense that is less probable than this adds nothing to the context.
const LEAST_CONTEXT_PROBABILITY: f32 = 0.1;

const CERTAIN: &[Lanes] = &[[1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]];

impl Learned {
    #[inline(always)]
    pub(super) fn gather_context(&mut self, passage: &Passage) {
        self.context.start();
        for target in &passage.targets {
            let profile = self.profiles.get(target.lexeme);
            let word = if passage.items[target.item as usize].is_stop { 0 } else { profile.word };
            let idf = if word == 0 { 0 } else { profile.idf };
            let mut blend = [0; DIMENSIONS];
            let probabilities =
                if target.is_open() { &passage.probabilities[target.blocks()] } else { CERTAIN };
            for sense in senses_above(probabilities, LEAST_CONTEXT_PROBABILITY) {
                let vector = &self.model.glosses.vectors[self.profiles.synset(profile, sense)];
                context::blend(&mut blend, vector, idf, probabilities.as_flattened()[sense]);
            }
            self.context.push(word, &blend);
        }
        self.context.finish();
    }

    /// Scores the doubtful targets again, on their senses that are more probable than `least`.
    #[inline(always)]
    pub(super) fn score_topically(&mut self, passage: &mut Passage, least: f32) {
        for nth in 0..self.doubtful.len() {
            let index = self.doubtful.get(nth);
            let target = &passage.targets[index];
            self.context.focus_on(index);
            self.compare_glosses(target, &passage.probabilities[target.blocks()], least);
        }
        for target in self.doubtful.iter().map(|index| &passage.targets[index]) {
            let pos = usize::from(self.profiles.get(target.lexeme).pos);
            let (scale, blocks) =
                (self.model.weights[pos][feature::TOPICAL_SCORE], target.blocks());
            softmax(&self.scores[blocks.clone()], scale, &mut passage.probabilities[blocks]);
        }
    }

    #[inline(always)]
    fn compare_glosses(&mut self, target: &Target, probabilities: &[Lanes], least: f32) {
        let (profile, view) = (self.profiles.get(target.lexeme), self.context.view());
        let weights = &self.model.weights[usize::from(profile.pos)][feature::LOCAL_SCORE..];
        for (nth, at) in target.blocks().enumerate() {
            let mut features = [[0.0; LANES]; feature::TOPICAL_SCORE - feature::LOCAL_SCORE];
            for lane in senses_above(&probabilities[nth..=nth], least) {
                let synset = self.profiles.synset(profile, nth * LANES + lane);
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
            let (scores, so_far) = (weigh(&features, weights), probabilities[nth]);
            self.scores[at] =
                from_fn(|lane| if so_far[lane] > least { scores[lane] } else { IMPOSSIBLE });
            note(&mut self.trace, at, feature::LOCAL_SCORE, &features);
        }
    }
}

//! The discourse stage: the occurrences of a word lean towards one sense.

use std::array::from_fn;

use super::Learned;
use super::lanes::{note, softmax, weigh};
use super::model::{LOG_SCALE, feature};
use crate::annotate::math;
use crate::annotate::passage::{LANES, Passage};

impl Learned {
    #[inline(always)]
    pub(super) fn score_by_discourse(&mut self, passage: &mut Passage) {
        self.list_recurring(passage);
        self.pool(passage);
        for target in self.recurring.iter().map(|index| &passage.targets[index]) {
            let seen = self.occurrences[target.lexeme.0 as usize];
            let first = passage.targets[usize::from(seen.first)].first_block as usize;
            let profile = self.profiles.get(target.lexeme);
            let weights = &self.model.weights[usize::from(profile.pos)][feature::TOPICAL_SCORE..];
            for (nth, at) in target.blocks().enumerate() {
                let priors = &self.profiles.blocks[profile.first_block as usize + nth].priors;
                let (pooled, own) = (&self.pooled[first + nth], &passage.probabilities[at]);
                // How much more the other occurrences believe in a sense than its prior does.
                let mut agreement = [0.0; LANES];
                for lane in 0..LANES {
                    let prior = math::exp(f32::from(priors[lane]) * (1.0 / LOG_SCALE)) + 0.001;
                    let others = (pooled[lane] - own[lane]).abs();
                    agreement[lane] = math::ln((others / prior + 1.0) / f32::from(seen.count));
                }
                let features = [self.scores[at], agreement];
                self.scores[at] = weigh(&features, weights);
                note(&mut self.trace, at, feature::TOPICAL_SCORE, &features);
            }
        }
        for blocks in self.recurring.iter().map(|index| passage.targets[index].blocks()) {
            softmax(&self.scores[blocks.clone()], 1.0, &mut passage.probabilities[blocks]);
        }
    }

    /// For a lone occurrence nothing changes but the scale, which has been applied already.
    #[inline(always)]
    fn list_recurring(&mut self, passage: &Passage) {
        self.recurring.restart(passage.targets.len());
        for index in self.agenda.swayable.iter() {
            let target = &passage.targets[index];
            self.recurring.push_if(self.occurrences[target.lexeme.0 as usize].count > 1, index);
            for at in target.blocks().take(if self.trace.is_some() { usize::MAX } else { 0 }) {
                note(&mut self.trace, at, feature::TOPICAL_SCORE, &[self.scores[at]]);
            }
        }
    }

    /// Sums the probabilities of a word's occurrences, in the blocks of the first.
    #[inline(always)]
    fn pool(&mut self, passage: &Passage) {
        self.pooled.clear();
        self.pooled.resize(passage.probabilities.len(), [0.0; LANES]);
        for target in self.recurring.iter().map(|index| &passage.targets[index]) {
            let first =
                &passage.targets[usize::from(self.occurrences[target.lexeme.0 as usize].first)];
            let own = &passage.probabilities[target.blocks()];
            for (pooled, own) in self.pooled[first.blocks()].iter_mut().zip(own) {
                *pooled = from_fn(|lane| pooled[lane] + own[lane]);
            }
        }
    }
}

//! The local stage: a sense's prior, and its fit to the words around it.

use std::array::from_fn;

use super::Learned;
use super::agenda::Shortcuts;
use super::cues::{self, COLLOCATION_CUES, CUES, PATTERN_CUES};
use super::lanes::{IMPOSSIBLE, note, softmax, weigh};
use super::model::{COLLOCATION_SCALE, LOG_SCALE, PATTERN_SCALE, RANK, feature};
use super::profiles::Profile;
use crate::annotate::passage::{LANES, Lanes, Passage, Shape, Target, senses_above};
use crate::cache::{opaque, prefetch};

/// How many targets ahead the table rows are fetched.
const AHEAD: usize = 4;

impl Learned {
    /// Scores the targets on the agenda, and lists those that stay in doubt.
    #[inline(always)]
    pub(super) fn score_locally(&mut self, passage: &mut Passage, shortcuts: Shortcuts) {
        let mut queue = [[0; CUES]; AHEAD];
        for nth in 0..self.agenda.cued.len() + AHEAD {
            if let Some(earlier) = nth.checked_sub(AHEAD) {
                let target = &passage.targets[self.agenda.cued.get(earlier)];
                self.score_target(passage, target, Some(&queue[nth % AHEAD]));
            }
            if nth < self.agenda.cued.len() {
                let target = &passage.targets[self.agenda.cued.get(nth)];
                queue[nth % AHEAD] = self.links.cues(&passage.items, target.item as usize);
                self.prefetch_rows(target, &queue[nth % AHEAD]);
            }
        }
        for nth in 0..self.agenda.plain.len() {
            self.score_target(passage, &passage.targets[self.agenda.plain.get(nth)], None);
        }
        for index in self.agenda.cued.iter().chain(self.agenda.plain.iter()) {
            let blocks = passage.targets[index].blocks();
            let (scores, probabilities) =
                (&self.scores[blocks.clone()], &mut passage.probabilities[blocks]);
            self.confidences[index] = softmax(scores, shortcuts.caution, probabilities);
        }
        self.list_doubtful(passage, shortcuts);
        self.prefetch_glosses(passage, shortcuts.least);
    }

    #[inline(always)]
    fn list_doubtful(&mut self, passage: &Passage, shortcuts: Shortcuts) {
        self.doubtful.restart(passage.targets.len());
        for index in self.agenda.swayable.iter() {
            self.doubtful.push_if(self.confidences[index] <= shortcuts.settled, index);
        }
    }

    /// Starts to fetch what the topical stage will want.
    #[inline(always)]
    fn prefetch_glosses(&self, passage: &Passage, least: f32) {
        for target in &passage.targets {
            let profile = self.profiles.get(target.lexeme);
            for sense in 0..2 {
                prefetch(self.model.glosses.vectors, self.profiles.synset(profile, sense));
            }
        }
        for target in self.doubtful.iter().map(|index| &passage.targets[index]) {
            let profile = self.profiles.get(target.lexeme);
            for sense in senses_above(&passage.probabilities[target.blocks()], least) {
                let synset = self.profiles.synset(profile, sense);
                prefetch(self.model.glosses.vectors, synset);
                prefetch(self.model.signature_words, synset);
                prefetch(self.model.signature_weights, synset);
            }
        }
    }

    #[inline(always)]
    fn prefetch_rows(&self, target: &Target, cues: &[u32; CUES]) {
        let profile = self.profiles.get(target.lexeme);
        let blocks = &self.profiles.blocks[profile.first_block as usize..][..target.blocks().len()];
        for &cue in &cues[COLLOCATION_CUES] {
            // A row may run on into the next cache line.
            let slot = cues::collocation_slot(cue, profile.key);
            prefetch(self.model.collocations, slot);
            prefetch(self.model.collocations, slot + blocks.len() * LANES - 1);
        }
        for &cue in &cues[PATTERN_CUES] {
            prefetch(self.model.cue_patterns, cues::pattern_slot(cue, profile.pos));
        }
        for block in blocks {
            for synset in block.synsets {
                prefetch(self.model.synset_patterns, synset as usize);
            }
        }
    }

    #[inline(always)]
    fn score_target(&mut self, passage: &Passage, target: &Target, cues: Option<&[u32; CUES]>) {
        let profile = self.profiles.get(target.lexeme);
        let shape = passage.items[target.item as usize].shape;
        let mut pattern = [0; RANK];
        if let Some(cues) = cues {
            pattern = self.pattern(&cues[PATTERN_CUES], profile);
        }
        for (nth, at) in target.blocks().enumerate() {
            let block = &self.profiles.blocks[profile.first_block as usize + nth];
            let (mut collocations, mut patterns) = ([0.0; LANES], [0.0; LANES]);
            if let Some(cues) = cues {
                collocations = self.collocations(&cues[COLLOCATION_CUES], profile, nth);
                for (fit, &synset) in patterns.iter_mut().zip(&block.synsets) {
                    *fit = self.fit(&pattern, synset as usize);
                }
            }
            let features: [Lanes; feature::LOCAL_SCORE] = [
                scaled(&block.priors, 1.0 / LOG_SCALE),
                scaled(&block.names, (shape == Shape::Lower).into()),
                scaled(&block.names, matches!(shape, Shape::Title | Shape::Upper).into()),
                collocations,
                patterns,
            ];
            let scores = weigh(&features, &self.model.weights[usize::from(profile.pos)]);
            self.scores[at] =
                from_fn(|lane| if block.is_spare[lane] { IMPOSSIBLE } else { scores[lane] });
            note(&mut self.trace, at, feature::PRIOR, &features);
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
        let products = self.model.synset_patterns[synset].iter().zip(opaque(pattern));
        let dot: i32 = products.map(|(&a, &b)| i32::from(a) * i32::from(b)).sum();
        dot as f32 * (1.0 / (PATTERN_SCALE * PATTERN_SCALE))
    }

    #[inline(always)]
    pub(super) fn collocations(&self, cues: &[u32], profile: Profile, block: usize) -> Lanes {
        let mut sum = [0i32; LANES];
        for &cue in cues {
            let row = &self.model.collocations
                [cues::collocation_slot(cue, profile.key) + block * LANES..][..LANES];
            sum = from_fn(|lane| sum[lane] + i32::from(row[lane]));
        }
        from_fn(|lane| sum[lane] as f32 * (1.0 / COLLOCATION_SCALE))
    }
}

#[inline(always)]
fn scaled(values: &[i8; LANES], scale: f32) -> Lanes {
    from_fn(|lane| f32::from(values[lane]) * scale)
}

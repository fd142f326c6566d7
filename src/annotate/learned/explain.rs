//! Names the evidence that set a word's best sense above its rival.

use std::ops::Range;

use super::Learned;
use super::cues::{COLLOCATION_CUES, PATTERN_CUES};
use super::model::{Features, SIGNATURE_SCALE, VECTOR_LENGTH, feature};
use super::profiles::Profile;
use crate::annotate::evidence::{Evidence, Reason};
use crate::annotate::math::argmax;
use crate::annotate::passage::{LANES, Passage, Target};

/// How far to look for the words of a topic, in targets, and how many to name.
const REACH: usize = 40;
const MOST_WORDS: usize = 3;

/// Context is named when it adds this much to the log-odds, even if frequency adds more.
const NOTABLE: f32 = 0.7;

/// The best sense of a target, and the commonest of the others.
#[derive(Clone, Copy)]
struct Contest {
    profile: Profile,
    winner: usize,
    rival: usize,
}

impl Learned {
    /// Explains an open target of the last passage, whose features were traced.
    pub fn explain(&self, passage: &Passage, index: usize) -> Evidence {
        let target = &passage.targets[index];
        if target.is_echo {
            return Reason::Discourse.into();
        }
        let Some(trace) = self.trace.as_ref().map(|trace| &trace[target.senses()]) else {
            return Reason::Default.into();
        };
        let winner = best_sense(passage, target);
        let mut priors: Vec<_> = trace.iter().map(|features| features[feature::PRIOR]).collect();
        priors[winner] = f32::MIN;
        let contest =
            Contest { profile: self.profiles.get(target.lexeme), winner, rival: argmax(&priors) };
        let weights: &Features = &self.model.weights[usize::from(contest.profile.pos)];
        let margin = |features: Range<usize>| -> f32 {
            features.map(|at| weights[at] * (trace[winner][at] - trace[contest.rival][at])).sum()
        };
        // A sense that the local stage ruled out was never compared with the topic.
        let reached_topic =
            passage.probabilities.as_flattened()[target.senses()][contest.rival] > 0.0;
        let margins = [
            (Reason::LetterCase, margin(feature::NAMES)),
            (Reason::Collocation, margin(feature::USAGE)),
            (Reason::Gloss, f32::from(reached_topic) * margin(feature::TOPIC)),
            (Reason::Discourse, margin(feature::DISCOURSE..feature::COUNT)),
        ];
        let (reason, strength) = margins[argmax(&margins.map(|(_, margin)| margin))];
        match reason {
            _ if strength < NOTABLE.min(margin(feature::PRIOR..feature::NAMES.start)) => {
                Reason::Frequency.into()
            }
            Reason::Collocation => {
                Evidence { reason, words: self.collocates(passage, target, contest) }
            }
            Reason::Gloss => Evidence { reason, words: self.topic_words(passage, index, contest) },
            _ => reason.into(),
        }
    }

    /// The words of the neighbour whose cues speak most for the winner.
    fn collocates(&self, passage: &Passage, target: &Target, contest: Contest) -> Vec<u32> {
        let at = target.item as usize;
        let cues = self.links.cues_and_sources(&passage.items, at);
        let support = |source: usize| {
            let own = |cues: &[(u32, usize)]| {
                Vec::from_iter(cues.iter().filter(|cue| cue.1 == source).map(|cue| cue.0))
            };
            let pattern = self.pattern(&own(&cues[PATTERN_CUES]), contest.profile);
            let score = |sense: usize| {
                let collocation = self.collocations(
                    &own(&cues[COLLOCATION_CUES]),
                    contest.profile,
                    sense / LANES,
                )[sense % LANES];
                collocation + self.fit(&pattern, self.profiles.synset(contest.profile, sense))
            };
            score(contest.winner) - score(contest.rival)
        };
        let neighbours = cues
            .iter()
            .map(|cue| cue.1)
            .filter(|&source| source != at && passage.items[source].len > 0);
        let best =
            neighbours.map(|source| (support(source), source)).max_by(|a, b| a.0.total_cmp(&b.0));
        best.filter(|best| best.0 > 0.0)
            .map_or(Vec::new(), |(_, source)| passage.items[source].words().collect())
    }

    /// The words around a target that are closest to the winner's gloss, and not to the rival's.
    fn topic_words(&self, passage: &Passage, index: usize, contest: Contest) -> Vec<u32> {
        let closeness = |sense: usize, other: &Target| {
            let (synset, profile) =
                (self.profiles.synset(contest.profile, sense), self.profiles.get(other.lexeme));
            let vectors = self.model.glosses.vectors;
            let products = vectors[synset]
                .iter()
                .zip(&vectors[self.profiles.synset(profile, best_sense(passage, other))]);
            let cosine = products.map(|(&a, &b)| i32::from(a) * i32::from(b)).sum::<i32>() as f32
                / VECTOR_LENGTH.powi(2);
            let listed =
                self.model.signature_words[synset].iter().position(|&word| word == profile.word);
            let overlap = listed.map_or(0.0, |at| {
                f32::from(self.model.signature_weights[synset][at]) / SIGNATURE_SCALE
            });
            cosine * f32::from(profile.idf) / 255.0 + 4.0 * overlap
        };
        let around =
            &passage.targets[index.saturating_sub(REACH)..passage.targets.len().min(index + REACH)];
        let is_context = |other: &&Target| {
            let word = self.profiles.get(other.lexeme).word;
            word != 0
                && word != contest.profile.word
                && other.words.len() == 1
                && !passage.items[other.item as usize].is_stop
        };
        let support = |other: &Target| {
            (
                closeness(contest.winner, other) - closeness(contest.rival, other),
                other.lexeme,
                other.words.start,
            )
        };
        let mut words: Vec<_> = around.iter().filter(is_context).map(support).collect();
        words.sort_by(|a, b| b.0.total_cmp(&a.0));
        words.dedup_by_key(|word| word.1);
        let least = words.first().map_or(0.0, |best| best.0.abs() / 3.0);
        words.iter().take(MOST_WORDS).filter(|word| word.0 > least).map(|word| word.2).collect()
    }
}

fn best_sense(passage: &Passage, target: &Target) -> usize {
    argmax(&passage.probabilities.as_flattened()[target.senses()])
}

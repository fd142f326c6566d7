//! Trains the local stage: what each cue says for a sense of one word (*collocations*), and for
//! the senses of any word (*patterns*).
//!
//! A synset's pattern is a sum over its classes, such as its hypernyms, so that what is learned
//! about *wine* also serves for *claret*, which SemCor never tags.

use fastrand::Rng;
use multiversion::multiversion;

use super::matrix;
use super::{quantize, shuffle, softmax};
use crate::annotate::learned::cues::{
    self, COLLOCATION_CUES, COLLOCATION_SLOTS, CUES, PATTERN_CUES, PATTERN_SLOTS,
};
use crate::annotate::learned::model::{COLLOCATION_SCALE, PATTERN_SCALE, Pattern, RANK};
use crate::annotate::lexemes::MOST_SENSES;
use crate::lexicon::{Lexicon, Pointer, Synset, SynsetId};

const EPOCHS: usize = 3;
const COLLOCATION_RATE: f32 = 0.06;
const CUE_RATE: f32 = 0.1;
const CLASS_RATE: f32 = 0.15;
/// Each cue is hidden this often in 256, so that none is leaned on alone.
const DROPOUT: u8 = 50;
/// A synset's classes include itself and its ancestors, this many in all.
const LINEAGE: usize = 6;

/// A word whose sense is known.
pub struct Instance {
    pub cues: [u32; CUES],
    /// The hash of its entry, if the synsets are that entry's.
    pub key: Option<u32>,
    pub pos: u8,
    pub synsets: Vec<SynsetId>,
    /// The scores that its senses have on other grounds.
    pub offsets: Vec<f32>,
    /// The right senses, as bits.
    pub answer: u64,
}

pub struct Tables {
    pub collocations: Vec<i8>,
    pub cue_patterns: Vec<Pattern>,
    pub synset_patterns: Vec<Pattern>,
}

/// A vector that is learned by AdaGrad, with one rate for all its dimensions.
#[derive(Clone)]
struct Row {
    values: [f32; RANK],
    squares: f32,
}

impl Row {
    #[inline(always)]
    fn learn(&mut self, gradient: &[f32; RANK], square: f32, rate: f32) {
        self.squares += square;
        matrix::add(&mut self.values, rate / self.squares.sqrt(), gradient);
    }
}

struct Trainer {
    /// Each weight with the sum of its squared gradients.
    collocations: Vec<(f32, f32)>,
    cues: Vec<Row>,
    classes: Vec<Row>,
    /// By synset, the rows of its classes.
    members: Vec<Vec<u32>>,
    rng: Rng,
}

/// Softmax regression on top of the offsets: once over `warm_up`, then over `sources` in order.
pub fn train(lexicon: &Lexicon, warm_up: &[Instance], sources: [&[Instance]; 2]) -> Tables {
    let mut trainer = Trainer::new(lexicon);
    for source in [warm_up].into_iter().chain(sources.repeat(EPOCHS)) {
        let mut instances: Vec<_> = source.iter().collect();
        shuffle(&mut instances, &mut trainer.rng);
        learn(&mut trainer, &instances);
    }
    let stored = |values: [f32; RANK]| values.map(|value| quantize(value * PATTERN_SCALE));
    let mut synset_patterns = vec![[0; RANK]; lexicon.synset_count()];
    for synsets in
        lexicon.entries().map(|entry| entry.synsets()).filter(|synsets| synsets.len() > 1)
    {
        for &synset in synsets {
            synset_patterns[synset.0 as usize] = stored(trainer.pattern(synset));
        }
    }
    Tables {
        collocations: trainer
            .collocations
            .iter()
            .map(|&(weight, _)| quantize(weight * COLLOCATION_SCALE))
            .collect(),
        cue_patterns: trainer.cues.iter().map(|row| stored(row.values)).collect(),
        synset_patterns,
    }
}

/// The rows of a synset's classes: itself, its ancestors, its supersense and its verb frames.
fn classes(lexicon: &Lexicon, synset: Synset) -> Vec<u32> {
    let parent = |id: &SynsetId| {
        let synset = lexicon.synset(*id);
        let is_upward = |pointer| {
            pointer == Pointer::Pertainym || pointer == Pointer::SimilarTo && synset.is_satellite()
        };
        synset
            .parents()
            .chain(
                synset
                    .relations()
                    .filter(|relation| is_upward(relation.0))
                    .map(|relation| relation.1),
            )
            .next()
    };
    let mut rows: Vec<_> =
        std::iter::successors(Some(synset.id), parent).take(LINEAGE).map(|id| id.0).collect();
    let synsets = lexicon.synset_count() as u32;
    rows.push(synsets + u32::from(synset.supersense()));
    rows.push(synsets + 64 + u32::from(synset.frame_class()));
    rows
}

impl Trainer {
    fn new(lexicon: &Lexicon) -> Self {
        let (mut rng, zero) = (Rng::with_seed(3), Row { values: [0.0; RANK], squares: 1.0 });
        let mut classes = vec![zero.clone(); lexicon.synset_count() + 64 + (1 << 16)];
        // A product of two zero vectors would never move.
        for broad in &mut classes[lexicon.synset_count()..] {
            broad.values = std::array::from_fn(|_| (rng.f32() - 0.5) * 0.3);
        }
        Self {
            collocations: vec![(0.0, 2.0); COLLOCATION_SLOTS + MOST_SENSES],
            cues: vec![zero; PATTERN_SLOTS],
            classes,
            members: lexicon.synsets().map(|synset| self::classes(lexicon, synset)).collect(),
            rng,
        }
    }

    #[inline(always)]
    fn pattern(&self, synset: SynsetId) -> [f32; RANK] {
        let mut pattern = [0.0; RANK];
        for &class in &self.members[synset.0 as usize] {
            matrix::add(&mut pattern, 1.0, &self.classes[class as usize].values);
        }
        pattern
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn learn(trainer: &mut Trainer, instances: &[&Instance]) {
    let (mut slots, mut rows, mut patterns, mut scores) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for instance in instances {
        slots.clear();
        rows.clear();
        for (nth, &cue) in
            instance.cues.iter().enumerate().filter(|_| trainer.rng.u8(..) >= DROPOUT)
        {
            if let Some(key) = instance.key.filter(|_| COLLOCATION_CUES.contains(&nth)) {
                slots.push(cues::collocation_slot(cue, key));
            }
            if PATTERN_CUES.contains(&nth) {
                rows.push(cues::pattern_slot(cue, instance.pos));
            }
        }
        let mut context = [0.0; RANK];
        for &row in &rows {
            matrix::add(&mut context, 1.0, &trainer.cues[row].values);
        }
        patterns.clear();
        scores.clone_from(&instance.offsets);
        for (sense, &synset) in instance.synsets.iter().enumerate() {
            patterns.push(trainer.pattern(synset));
            scores[sense] += matrix::dot(&context, &patterns[sense]);
            scores[sense] +=
                slots.iter().map(|slot| trainer.collocations[slot + sense].0).sum::<f32>();
        }
        softmax(&mut scores);
        let (mut gradient, square) = ([0.0; RANK], matrix::dot(&context, &context));
        for (sense, error) in super::errors(&scores, instance.answer).enumerate() {
            matrix::add(&mut gradient, error, &patterns[sense]);
            // Skipping small errors keeps the table sparse.
            if error.abs() < 0.02 {
                continue;
            }
            for slot in &slots {
                let (weight, squares) = &mut trainer.collocations[slot + sense];
                *squares += error * error;
                *weight += COLLOCATION_RATE * error / squares.sqrt();
            }
            for &class in &trainer.members[instance.synsets[sense].0 as usize] {
                trainer.classes[class as usize].learn(
                    &context,
                    error * error * square,
                    CLASS_RATE * error,
                );
            }
        }
        let square = matrix::dot(&gradient, &gradient);
        for &row in &rows {
            trainer.cues[row].learn(&gradient, square, CUE_RATE);
        }
    }
}

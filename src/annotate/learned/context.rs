//! What a passage is about, as seen from each of its words in turn.

use super::model::{DIMENSIONS, Model, SIGNATURE, SIGNATURE_SCALE, VECTOR_LENGTH, Vector};
use crate::annotate::math;
use crate::cache::{opaque, prefetch};

/// How many words on each side make the near and the wide context.
pub const NEAR: usize = 2;
pub const WIDE: usize = 12;

/// A word with an IDF of 1 and a certain sense adds its vector this many times.
const FULL_WEIGHT: f32 = 24.0;
const UNIT: f32 = FULL_WEIGHT * VECTOR_LENGTH;

/// The fields of a word's mark: the root of its count in the passage, doubled, and its counts in
/// the near and the wide context.
const WHOLE_MARK: u16 = 0x001f;
const NEAR_MARK: u16 = 0x00e0;
const WIDE_MARK: u16 = 0xff00;
const NEAR_STEP: u16 = 0x0020;
const WIDE_STEP: u16 = 0x0100;

pub type Sum = [i16; DIMENSIONS];

/// The words of a passage, each with the blend of its likely senses' vectors.
pub struct Context {
    /// Padded on both sides with [`WIDE`] zeros.
    words: Vec<u16>,
    /// The running total of the blends. It may wrap: only differences matter.
    totals: Vec<Sum>,
    /// By word.
    counts: Box<[u16; 1 << 16]>,
    marks: Box<[u16; 1 << 16]>,
    /// The whole passage, each word weighted by the root of its count, and scaled to fit.
    whole: Sum,
    whole_scale: f32,
    /// Turns an overlap with the whole passage into one that does not grow with its length.
    whole_overlap_scale: f32,
    /// The index in `words` of the word in focus.
    focus: usize,
}

/// The three contexts of one word, without the word itself.
pub struct View {
    sums: [Sum; 3],
    scales: [f32; 3],
    word: u16,
}

/// An array that a `u16` indexes without a bounds check.
fn by_word() -> Box<[u16; 1 << 16]> {
    vec![0; 1 << 16].try_into().expect("the lengths agree")
}

impl Default for Context {
    fn default() -> Self {
        Self {
            words: Vec::new(),
            totals: Vec::new(),
            counts: by_word(),
            marks: by_word(),
            whole: [0; DIMENSIONS],
            whole_scale: 0.0,
            whole_overlap_scale: 0.0,
            focus: 0,
        }
    }
}

/// Adds a sense to a word's blend.
#[inline(always)]
pub fn blend(sum: &mut Sum, vector: &Vector, idf: u8, probability: f32) {
    let weight = (probability * f32::from(idf) * (FULL_WEIGHT / 255.0) + 0.5) as i16;
    for (sum, &value) in sum.iter_mut().zip(vector) {
        *sum += weight * i16::from(value);
    }
}

#[inline(always)]
fn dot(a: &Sum, b: &Sum) -> f32 {
    a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b)).fold(0, i32::wrapping_add) as f32
}

impl Context {
    #[inline(always)]
    pub fn start(&mut self) {
        for word in self.words.drain(..) {
            (self.counts[usize::from(word)], self.marks[usize::from(word)]) = (0, 0);
        }
        self.words.resize(WIDE + 1, 0);
        self.totals.clear();
        self.totals.resize(WIDE + 2, [0; DIMENSIONS]);
    }

    #[inline(always)]
    pub fn prefetch(&self, word: u16) {
        prefetch(&self.counts[..], word.into());
        prefetch(&self.marks[..], word.into());
    }

    #[inline(always)]
    pub fn push(&mut self, word: u16, blend: &Sum) {
        let last = &self.totals[self.words.len()];
        self.totals.push(std::array::from_fn(|d| last[d].wrapping_add(blend[d])));
        self.words.push(word);
        self.counts[usize::from(word)] += 1;
    }

    /// Ends the passage, and puts the focus just before its first word.
    #[inline(always)]
    pub fn finish(&mut self) {
        let mut whole = [0.0; DIMENSIONS];
        for at in WIDE + 1..self.words.len() {
            let word = usize::from(self.words[at]);
            let root = f32::from(self.counts[word]).sqrt();
            self.marks[word] = ((2.0 * root + 0.5) as u16).min(WHOLE_MARK);
            let (weight, before, after) = (root.recip(), &self.totals[at], &self.totals[at + 1]);
            for d in 0..DIMENSIONS {
                whole[d] += weight * f32::from(after[d].wrapping_sub(before[d]));
            }
        }
        let length = math::sum(&whole.map(|value| value * value)).sqrt();
        self.whole_scale = (16.0 * UNIT / length.max(1.0)).min(1.0);
        self.whole = whole.map(|value| (value * self.whole_scale) as i16);
        let content = self.words.len() - (WIDE + 1) - usize::from(self.counts[0]);
        self.whole_overlap_scale = 5.0 / (content as f32 + 25.0).sqrt();

        self.words.resize(self.words.len() + WIDE, 0);
        self.totals.resize(self.words.len() + 1, self.totals[self.totals.len() - 1]);
        self.focus = WIDE;
        for (reach, step) in [(NEAR, NEAR_STEP), (WIDE, WIDE_STEP)] {
            for &word in &self.words[self.focus - reach..=self.focus + reach] {
                self.marks[usize::from(word)] += step;
            }
        }
    }

    /// Moves the focus forward to a word, by its number in the passage.
    #[inline(always)]
    pub fn focus_on(&mut self, word: usize) {
        while self.focus <= word + WIDE {
            for (reach, step) in [(NEAR, NEAR_STEP), (WIDE, WIDE_STEP)] {
                self.marks[usize::from(self.words[self.focus - reach])] -= step;
                self.marks[usize::from(self.words[self.focus + reach + 1])] += step;
            }
            self.focus += 1;
        }
    }

    /// The sum of the blends from `first` to `last`, both included.
    #[inline(always)]
    fn between(&self, first: usize, last: usize) -> Sum {
        let (before, after) = (&self.totals[first], &self.totals[last + 1]);
        std::array::from_fn(|d| after[d].wrapping_sub(before[d]))
    }

    #[inline(always)]
    pub fn view(&self) -> View {
        let (word, own) = (self.words[self.focus], self.between(self.focus, self.focus));
        // The word's other occurrences are taken to mean what it does.
        let mark = self.marks[usize::from(word)];
        let window = |reach: usize, repeats: u16| -> Sum {
            let sum = self.between(self.focus - reach, self.focus + reach);
            std::array::from_fn(|d| sum[d].wrapping_sub(own[d].wrapping_mul(repeats as i16)))
        };
        let share =
            (f32::from(self.counts[usize::from(word)]).sqrt() * self.whole_scale * 256.0) as i32;
        let whole = std::array::from_fn(|d| {
            self.whole[d].wrapping_sub(((i32::from(own[d]) * share) >> 8) as i16)
        });
        let sums =
            [window(NEAR, (mark & NEAR_MARK) / NEAR_STEP), window(WIDE, mark / WIDE_STEP), whole];
        // A context of a few common words is short, and its cosines are damped.
        let units = [UNIT, UNIT, UNIT * self.whole_scale];
        let mut squares = [0.0; 3];
        for (square, sum) in squares.iter_mut().zip(&sums) {
            *square = *opaque(&dot(sum, opaque(sum)));
        }
        let scales = std::array::from_fn(|c| {
            1.0 / (VECTOR_LENGTH * (0.25 * units[c] * units[c] + squares[c].abs()).sqrt())
        });
        View { sums, scales, word }
    }

    /// The summed weights of a synset's signature words that are in each context.
    #[inline(always)]
    pub fn overlaps(&self, view: &View, model: &Model, synset: usize) -> [f32; 3] {
        let (words, weights) = (&model.signature_words[synset], &model.signature_weights[synset]);
        let marks: [u16; SIGNATURE] = std::array::from_fn(|at| self.marks[usize::from(words[at])]);
        // With products in place of tests, this compiles to vector instructions without AVX-512 too.
        let weights: [u16; SIGNATURE] =
            std::array::from_fn(|at| u16::from(weights[at]) * u16::from(words[at] != view.word));
        let (mut near, mut wide, mut whole) = (0u16, 0u16, 0u16);
        for (mark, weight) in marks.into_iter().zip(weights) {
            near += (mark & NEAR_MARK).min(1) * weight;
            wide += (mark & WIDE_MARK).min(1) * weight;
            whole += (mark & WHOLE_MARK) * weight;
        }
        [near.into(), wide.into(), f32::from(whole) * self.whole_overlap_scale]
            .map(|sum: f32| sum * (1.0 / SIGNATURE_SCALE))
    }
}

impl View {
    /// The damped cosine of a synset's vector with each context.
    #[inline(always)]
    pub fn cosines(&self, vector: &Vector) -> [f32; 3] {
        let vector: Sum = std::array::from_fn(|d| vector[d].into());
        let [near, wide, whole] = opaque(&self.sums);
        [
            dot(near, &vector) * self.scales[0],
            dot(wide, &vector) * self.scales[1],
            dot(whole, &vector) * self.scales[2],
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The sliding marks and running totals against sums over each window.
    #[test]
    fn sliding_windows_agree_with_the_definitions() {
        let (model, mut context, mut rng) =
            (Model::embedded(), Context::default(), fastrand::Rng::with_seed(1));
        let has_signature = |synset: &usize| model.signature_words[*synset][SIGNATURE - 1] != 0;
        for synset in (0..3000).step_by(100).filter(has_signature) {
            let (signature, weights) =
                (model.signature_words[synset], model.signature_weights[synset]);
            let words: Vec<_> =
                (0..rng.usize(1..60)).map(|_| signature[rng.usize(..SIGNATURE)]).collect();
            let blend_of = |word: u16| {
                model.glosses.vectors[usize::from(word)].map(|value| 9 * i16::from(value))
            };
            context.start();
            words.iter().for_each(|&word| context.push(word, &blend_of(word)));
            context.finish();
            for (at, &word) in words.iter().enumerate() {
                context.focus_on(at);
                let view = context.view();
                for (nth, reach) in [NEAR, WIDE].into_iter().enumerate() {
                    let mut others =
                        words[at.saturating_sub(reach)..words.len().min(at + reach + 1)].to_vec();
                    others.retain(|&other| other != word);
                    let sum: Sum = std::array::from_fn(|d| {
                        others.iter().map(|&other| blend_of(other)[d]).sum()
                    });
                    assert_eq!(view.sums[nth], sum);
                    let present =
                        signature.iter().zip(weights).filter(|(word, _)| others.contains(word));
                    let overlap =
                        present.map(|(_, weight)| f32::from(weight)).sum::<f32>() / SIGNATURE_SCALE;
                    assert_eq!(context.overlaps(&view, model, synset)[nth], overlap);
                }
            }
        }
    }
}

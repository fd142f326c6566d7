//! Parts of speech, by a greedy log-linear model over hashed features.

use std::array::from_fn;

use multiversion::multiversion;

use crate::annotate::lexemes::{Lexemes, Readings};
use crate::annotate::math::{self, hash, mix};
use crate::annotate::passage::Item;
use crate::cache::prefetch;
use crate::lexicon::Pos;
use crate::lexicon::table::Reader;
use crate::text::{self, Script};

/// A word class. The first four are WordNet's parts of speech.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    Noun,
    Verb,
    Adjective,
    Adverb,
    Pronoun,
    Determiner,
    Preposition,
    Number,
    Conjunction,
    Particle,
    Auxiliary,
    Punctuation,
    /// The start or end of a sentence.
    Boundary,
}

impl Tag {
    /// The tags that a word can take, indexed by `tag as usize`.
    pub const OF_WORDS: [Self; 11] = {
        use Tag::*;
        [
            Noun,
            Verb,
            Adjective,
            Adverb,
            Pronoun,
            Determiner,
            Preposition,
            Number,
            Conjunction,
            Particle,
            Auxiliary,
        ]
    };

    pub const fn bit(self) -> u16 {
        1 << self as u16
    }

    pub fn pos(self) -> Option<Pos> {
        Pos::ALL.get(self as usize).copied()
    }
}

impl From<Pos> for Tag {
    fn from(pos: Pos) -> Self {
        Self::OF_WORDS[pos as usize]
    }
}

/// The bits of the four tags that WordNet has.
pub const CONTENT_TAGS: u16 = 0b1111;

/// The inflection that a word seems to have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    None,
    S,
    Ed,
    Ing,
}

impl Ending {
    fn of(normal: &str) -> Self {
        match normal.as_bytes() {
            [.., b's', b's'] => Self::None,
            [.., b's'] => Self::S,
            [.., b'e', b'd'] => Self::Ed,
            [.., b'i', b'n', b'g'] => Self::Ing,
            _ => Self::None,
        }
    }
}

/// What a word, phrase or punctuation mark is like, whatever its context.
#[derive(Clone, Copy)]
pub struct Traits {
    pub hash: u32,
    /// A function word's hash. For another word, how its uses divide among the parts of speech.
    pub class: u32,
    pub readings: Readings,
    /// A hash of the last three letters.
    pub suffix: u16,
    /// The tags that it can take, as bits.
    pub tags: u16,
    pub ending: Ending,
}

impl Traits {
    /// A mark or function word that always has this tag.
    pub const fn fixed(name: &str, tag: Tag) -> Self {
        let hash = hash(name.as_bytes());
        Self {
            hash,
            class: hash,
            readings: Readings::NONE,
            suffix: 0,
            tags: tag.bit(),
            ending: Ending::None,
        }
    }

    pub fn of_phrase(lemma: &str, readings: Readings, lexemes: &Lexemes) -> Self {
        let mut priors = [0.0; 4];
        for reading in lexemes.readings(readings) {
            priors[reading.pos as usize] += reading.prior;
        }
        let level = |prior: f32| {
            [0.0, 0.05, 0.35, 0.65, 0.95].iter().filter(|&&step| prior > step).count() as u32
        };
        Self {
            hash: hash(lemma.as_bytes()),
            class: priors.iter().fold(0, |class, &prior| class * 6 + level(prior)),
            readings,
            suffix: hash(&lemma.as_bytes()[lemma.len().saturating_sub(3)..]) as u16,
            tags: (0..4).map(|pos| u16::from(priors[pos] > 0.0) << pos).sum(),
            ending: Ending::of(lemma),
        }
    }
}

pub const FEATURES: usize = 14;
/// A row of weights has a lane for each tag.
pub const LANES: usize = 16;
pub const ROWS: usize = 1 << 16;
/// A weight of 1 is stored as this.
pub const SCALE: f32 = 16.0;
/// Marks a word of the dictionary whose listed tags replace WordNet's rather than add to them.
pub const EXCLUSIVE: u16 = 1 << 15;

#[derive(Clone, Copy)]
pub struct Tagger {
    /// The sorted hashes of the words whose tags WordNet does not tell.
    pub words: &'static [u32],
    pub tags: &'static [u16],
    pub weights: &'static [[i8; LANES]],
}

impl Tagger {
    pub fn open(table: &mut Reader) -> Self {
        Self { words: table.array(), tags: table.array(), weights: table.array() }
    }

    pub fn word_traits(
        &self,
        normal: &str,
        script: Script,
        readings: Readings,
        lexemes: &Lexemes,
    ) -> Traits {
        match script {
            Script::Number => return Traits::fixed("0", Tag::Number),
            Script::Tamil | Script::Other => return Traits::fixed("foreign word", Tag::Noun),
            Script::Latin if normal.ends_with("n't") => return Traits::fixed("not", Tag::Adverb),
            Script::Latin => {}
        }
        let mut traits = Traits::of_phrase(normal, readings, lexemes);
        let listed = self.words.binary_search(&traits.hash).map_or(0, |at| self.tags[at]);
        traits.tags = match listed & EXCLUSIVE {
            0 => traits.tags | listed,
            _ => listed ^ EXCLUSIVE,
        };
        if traits.tags == 0 {
            // Most words that WordNet lacks are names and terms.
            traits.tags = match traits.ending {
                Ending::Ed | Ending::Ing => CONTENT_TAGS,
                _ => Tag::Noun.bit(),
            };
        }
        if traits.tags & !CONTENT_TAGS != 0 || text::is_stop_word(normal) {
            traits.class = traits.hash;
        }
        traits
    }

    /// Gives each ambiguous item its tag, and the chance of each part of speech.
    pub fn tag(&self, items: &mut [Item]) {
        tag_greedily(self.weights, items);
    }
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
fn tag_greedily(weights: &[[i8; LANES]], items: &mut [Item]) {
    const AHEAD: usize = 4;
    let mut ambiguous = [0; 256];
    for start in (0..items.len()).step_by(ambiguous.len()) {
        let mut count = 0;
        for (at, item) in items.iter().enumerate().skip(start).take(ambiguous.len()) {
            ambiguous[count] = at;
            count += usize::from(!item.traits.tags.is_power_of_two());
        }
        for nth in 0..count + AHEAD {
            // Most rows do not depend on the tags that are yet to be chosen.
            if nth < count {
                for row in features(items, ambiguous[nth]) {
                    prefetch(weights, row);
                }
            }
            if let Some(at) = nth.checked_sub(AHEAD).map(|nth| ambiguous[nth]) {
                let mut sums = [0i16; LANES];
                for row in features(items, at) {
                    sums = from_fn(|lane| sums[lane] + i16::from(weights[row][lane]));
                }
                let scores = from_fn(|lane| f32::from(sums[lane]) / SCALE);
                let probabilities = probabilities(items[at].traits.tags, scores);
                decide(&mut items[at], &probabilities);
            }
        }
    }
}

/// The rows of the features of an item, given the tags before it.
#[inline(always)]
pub fn features(items: &[Item], at: usize) -> [usize; FEATURES] {
    let [far_left, left, item, right, far_right] = Item::around(items, at);
    let Traits { hash, class, suffix, ending, .. } = item.traits;
    let shape = mix(class, ending as u32);
    let values = [
        hash,
        suffix.into(),
        shape,
        mix(item.shape as u32 * 16 + left.tag as u32, item.traits.tags.into()),
        far_left.tag as u32 * 16 + left.tag as u32,
        mix(left.traits.hash, ending as u32),
        right.traits.hash,
        mix(right.traits.class, right.traits.ending as u32),
        mix(shape, left.tag as u32),
        mix(shape, right.traits.class),
        mix(shape, left.traits.class),
        mix(hash, left.tag as u32),
        mix(hash, right.traits.tags.into()),
        mix(
            mix(right.traits.tags.into(), far_right.traits.tags.into()),
            (left.tag as u32) << 2 | ending as u32,
        ),
    ];
    let mut rows = [0; FEATURES];
    for template in 0..FEATURES {
        rows[template] = mix(values[template], template as u32) as usize % ROWS;
    }
    rows
}

/// The softmax of the scores of the possible tags.
#[inline(always)]
pub fn probabilities(tags: u16, scores: [f32; LANES]) -> [f32; LANES] {
    let mut weights = [0.0; LANES];
    for lane in 0..LANES {
        weights[lane] = math::exp(scores[lane]) * f32::from(tags & 1 << lane != 0);
    }
    let scale = math::sum(&weights).recip();
    from_fn(|lane| weights[lane] * scale)
}

#[inline(always)]
pub fn decide(item: &mut Item, probabilities: &[f32; LANES]) {
    // Positive floats sort as their bits do, and the lowest bits can spare room for the lane.
    let ranked = (0..).zip(probabilities).map(|(lane, p)| p.to_bits() & !15 | lane);
    item.tag = Tag::OF_WORDS[ranked.max().unwrap_or(0) as usize % LANES];
    item.pos_chances = from_fn(|pos| (probabilities[pos] * 255.0 + 0.5) as u8);
}

//! A stretch of text on its way through the annotator.

use std::ops::Range;

use super::analysis::tagger::{Tag, Traits};
use super::annotation::UnitKind;
use super::lexemes::{LexemeId, Lexemes, Readings};
use crate::cache::prefetch;
use crate::lexicon::Case;

/// Senses are kept in blocks of this many, so that most words take one turn of any loop.
pub const LANES: usize = 8;
pub type Lanes = [f32; LANES];

/// The senses whose probability is above `least`, in order.
#[inline(always)]
pub fn senses_above(probabilities: &[Lanes], least: f32) -> impl Iterator<Item = usize> + use<> {
    let mut bits = 0u64;
    for (nth, block) in probabilities.iter().enumerate() {
        let above = (0..LANES).fold(0u8, |bits, lane| bits | u8::from(block[lane] > least) << lane);
        bits |= u64::from(above) << (nth * LANES);
    }
    std::iter::from_fn(move || {
        let sense = std::num::NonZero::new(bits)?.trailing_zeros();
        bits &= bits - 1;
        Some(sense as usize)
    })
}

/// What kind of text is being annotated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Genre {
    Document,
    /// Typed in haste: small letters tell nothing, and no reading can be ruled out.
    Query,
}

/// The letter case of an item, as evidence.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Lower,
    Title,
    Upper,
    /// The case is forced, as at the start of a sentence or in a heading.
    Unknown,
}

impl From<Case> for Shape {
    fn from(case: Case) -> Self {
        [Self::Lower, Self::Title, Self::Upper][case as usize]
    }
}

/// A word, a phrase or a punctuation mark: what the tagger sees.
#[derive(Clone, Copy)]
pub struct Item {
    pub traits: Traits,
    /// The index of its first word in the annotation.
    pub word: u32,
    /// How many words it spans; none for punctuation and clitics.
    pub len: u8,
    pub is_stop: bool,
    /// Whether a translated word or phrase may start here.
    pub may_be_translated: bool,
    pub shape: Shape,
    pub tag: Tag,
    /// The probability of each part of speech, in 255ths.
    pub pos_chances: [u8; 4],
    /// What it is taken to stand for.
    pub lexeme: Option<LexemeId>,
}

impl Item {
    /// Two of these stand on each side of a sentence, so that a word always has neighbours.
    pub const BOUNDARY: Self = Self::mark("", Tag::Boundary);

    /// An item that spans no word.
    pub const fn mark(name: &str, tag: Tag) -> Self {
        Self {
            traits: Traits::fixed(name, tag),
            word: 0,
            len: 0,
            is_stop: true,
            may_be_translated: false,
            shape: Shape::Unknown,
            tag,
            pos_chances: [0; 4],
            lexeme: None,
        }
    }

    /// Words with the first tag that they can take, until the tagger says otherwise.
    #[inline]
    pub fn new(traits: Traits, words: Range<usize>, case: Case, is_stop: bool) -> Self {
        let mut item = Self {
            traits,
            word: words.start as u32,
            len: words.len() as u8,
            is_stop,
            shape: case.into(),
            ..Self::BOUNDARY
        };
        item.set_tag(Tag::OF_WORDS[traits.tags.trailing_zeros() as usize]);
        item
    }

    #[inline]
    pub fn set_tag(&mut self, tag: Tag) {
        self.tag = tag;
        self.pos_chances =
            (255u128 << (8 * tag as u32)).to_le_bytes()[..4].try_into().unwrap_or_default();
    }

    /// Leaves the tagger no choice.
    pub fn fix_tag(&mut self, tag: Tag) {
        self.traits.tags = tag.bit();
        self.set_tag(tag);
    }

    #[inline]
    pub fn words(&self) -> Range<u32> {
        self.word..self.word + u32::from(self.len)
    }

    /// The word at `at` with two items on each side.
    #[inline(always)]
    pub fn around(items: &[Self], at: usize) -> &[Self; 5] {
        items[at - 2..].first_chunk().expect("boundaries surround every word")
    }
}

/// A word or phrase whose sense is wanted.
#[derive(Clone)]
pub struct Target {
    pub words: Range<u32>,
    pub kind: UnitKind,
    /// The item that it is, starts in or is a part of.
    pub item: u32,
    pub lexeme: LexemeId,
    /// The probability that `lexeme` is the right one of `readings`.
    pub certainty: f32,
    pub readings: Readings,
    pub pos_chances: [u8; 4],
    /// Where its senses start in [`Passage::probabilities`].
    pub first_block: u32,
    /// How many senses there are to choose from; 0 when there is no choice.
    pub sense_count: u8,
    /// Whether it shares the probabilities of an earlier occurrence.
    pub is_echo: bool,
}

impl Target {
    #[inline]
    pub fn is_open(&self) -> bool {
        self.sense_count > 0
    }

    #[inline(always)]
    pub fn blocks(&self) -> Range<usize> {
        let first = self.first_block as usize;
        first..first + usize::from(self.sense_count).div_ceil(LANES)
    }

    /// Its place among the flattened blocks.
    pub fn senses(&self) -> Range<usize> {
        let first = self.first_block as usize * LANES;
        first..first + usize::from(self.sense_count)
    }
}

/// One of the user's labels in the text.
#[derive(Clone)]
pub struct Label {
    pub words: Range<u32>,
    pub lexeme: LexemeId,
}

/// Whole sentences that are disambiguated together. Long texts are cut into several passages, which
/// keeps time linear and the working set in the processor's cache.
#[derive(Clone, Default)]
pub struct Passage {
    pub items: Vec<Item>,
    pub labels: Vec<Label>,
    pub targets: Vec<Target>,
    /// The probability of each sense of each open target.
    pub probabilities: Vec<Lanes>,
}

impl Passage {
    pub fn clear(&mut self) {
        self.items.clear();
        self.labels.clear();
        self.targets.clear();
    }

    /// Gives blocks of probabilities to the targets that have a choice of senses.
    pub fn place_targets(&mut self, lexemes: &Lexemes) {
        let mut blocks = 0;
        for target in &mut self.targets {
            let senses = lexemes.senses(target.lexeme);
            prefetch(senses, 0);
            let has_choice = (senses.len() > 1) & !lexemes.get(target.lexeme).is_label;
            target.first_block = blocks as u32;
            target.sense_count = senses.len() as u8 * u8::from(has_choice);
            blocks += target.blocks().len();
        }
        self.probabilities.clear();
        self.probabilities.resize(blocks, [0.0; LANES]);
    }

    /// Chooses the sense of an open target outright.
    pub fn choose(&mut self, target: usize, sense: usize) {
        self.probabilities.as_flattened_mut()[self.targets[target].senses()][sense] = 1.0;
    }

    pub fn take_first_senses(&mut self) {
        for target in 0..self.targets.len() {
            if self.targets[target].is_open() {
                self.choose(target, 0);
            }
        }
    }
}

//! The trained tables.

use std::sync::LazyLock;

use crate::lexicon::table::{self, Reader};

/// A synset's place among the glosses: synsets about the same things lie close together.
pub type Vector = [i8; DIMENSIONS];
pub const DIMENSIONS: usize = 64;
/// The length of a stored [`Vector`]. It is short because coarse numbers compress well.
pub const VECTOR_LENGTH: f32 = 24.0;

/// The number of words in a synset's signature.
pub const SIGNATURE: usize = 32;
/// A signature's weight of 1 is stored as this.
pub const SIGNATURE_SCALE: f32 = 128.0;

/// A synset's or a cue's place among the patterns of usage.
pub type Pattern = [i8; RANK];
pub const RANK: usize = 32;
pub const PATTERN_SCALE: f32 = 32.0;
pub const COLLOCATION_SCALE: f32 = 24.0;
/// Logarithms are stored in bytes, as multiples of the inverse of this.
pub const LOG_SCALE: f32 = 12.0;

/// The features of a sense, in three stages. The later stages start from the score so far.
pub mod feature {
    use std::ops::Range;

    pub const PRIOR: usize = 0;
    /// Whether the sense is a name and the word is in small letters; and in capitals.
    pub const NAMES: Range<usize> = 1..3;
    /// The collocations and the patterns.
    pub const USAGE: Range<usize> = 3..5;

    pub const LOCAL_SCORE: usize = 5;
    /// Cosines with the near, wide and whole contexts, then overlaps with them.
    pub const TOPIC: Range<usize> = 6..12;
    pub const OVERLAPS: usize = 9;

    pub const TOPICAL_SCORE: usize = 12;
    pub const DISCOURSE: usize = 13;

    pub const COUNT: usize = 14;
}

pub type Features = [f32; feature::COUNT];

/// What is learned from WordNet's glosses and relations alone.
#[derive(Clone, Copy)]
pub struct Glosses {
    /// By synset.
    pub vectors: &'static [Vector],
    /// By lemma, its number as a word of context, commonest first. 0 is no word.
    pub words: &'static [u16],
    /// By lemma, its inverse document frequency in 255ths.
    pub idf: &'static [u8],
}

impl Glosses {
    pub fn open(table: &'static [u8]) -> Self {
        let mut table = Reader(table);
        Self { vectors: table.array(), words: table.array(), idf: table.array() }
    }
}

/// All that scores a sense.
#[derive(Clone, Copy)]
pub struct Model {
    pub glosses: Glosses,
    /// By sense, the logarithm of its prior.
    pub priors: &'static [i8],
    /// By synset, the words that speak for it, and their weights.
    pub signature_words: &'static [[u16; SIGNATURE]],
    pub signature_weights: &'static [[u8; SIGNATURE]],
    /// By the hash of an entry and a cue, a weight for each of the entry's senses in a row.
    pub collocations: &'static [i8],
    /// By the hash of a cue.
    pub cue_patterns: &'static [Pattern],
    /// By synset.
    pub synset_patterns: &'static [Pattern],
    /// By part of speech, the weight of each feature.
    pub weights: [Features; 4],
}

impl Model {
    pub fn embedded() -> &'static Self {
        static MODEL: LazyLock<Model> = LazyLock::new(|| Model::open(Model::tables()));
        &MODEL
    }

    /// The same, [on the heap](table::leak).
    pub fn resident() -> &'static Self {
        static MODEL: LazyLock<Model> =
            LazyLock::new(|| Model::open(Model::tables().map(table::leak)));
        &MODEL
    }

    fn tables() -> [&'static [u8]; 2] {
        [table::embedded!("glosses"), table::embedded!("senses")]
    }

    fn open([glosses, senses]: [&'static [u8]; 2]) -> Self {
        let mut table = Reader(senses);
        Self {
            glosses: Glosses::open(glosses),
            priors: table.array(),
            signature_words: table.array(),
            signature_weights: table.array(),
            collocations: table.array(),
            cue_patterns: table.array(),
            synset_patterns: table.array(),
            weights: table.array()[0],
        }
    }
}

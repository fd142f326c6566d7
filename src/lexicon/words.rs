//! What the glosses say about each English stem: how common it is, its direction in meaning, and
//! the stems nearest to it. Ranking uses these; disambiguation has vectors of its own, for senses.

use std::sync::LazyLock;

use xxhash_rust::xxh3::xxh3_64;

use super::Dictionary;
use super::table::{self, Lists, Reader};

/// The length of a gloss vector.
pub const GLOSS_DIMENSIONS: usize = 96;

/// Keys below this number are rows of the table; the rest of three bytes are hashes.
const ROWS: u32 = 1 << 17;

/// A stem in three bytes. It is exact for the lexicon's stems. Two others share a key once in
/// sixteen million, which can shift a score but never makes a hit, since postings decide those.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct StemKey(pub u32);

struct Words {
    fingerprint: u64,
    stems: Dictionary,
    rarities: &'static [u8],
    vectors: &'static [[i8; GLOSS_DIMENSIONS]],
    /// The row in the low three bytes, and the cosine in 255ths in the high one.
    neighbours: Lists<u32>,
}

static WORDS: LazyLock<Words> = LazyLock::new(|| {
    let mut table = Reader(table::embedded!("words"));
    Words {
        fingerprint: table.array()[0],
        stems: Dictionary::open(&mut table),
        rarities: table.array(),
        vectors: table.array::<i8>().as_chunks().0,
        neighbours: table.lists(),
    }
});

impl StemKey {
    /// Changes whenever the numbering of stems does.
    pub fn fingerprint() -> u64 {
        WORDS.fingerprint
    }

    pub fn prefetch(stem: &str) {
        WORDS.stems.prefetch(stem.as_bytes());
    }

    pub fn of(stem: &str) -> Self {
        let hashed = || ROWS + (xxh3_64(stem.as_bytes()) >> 32) as u32 % ((1 << 24) - ROWS);
        Self(WORDS.stems.find(stem.as_bytes()).unwrap_or_else(hashed))
    }

    /// Whether WordNet uses a word of this stem.
    pub fn is_known(self) -> bool {
        (self.0 as usize) < WORDS.stems.len()
    }

    /// The stem's inverse document frequency among the glosses, scaled to run from 0 to 1.
    pub fn rarity(self) -> f32 {
        WORDS.rarities.get(self.0 as usize).map_or(1.0, |&rarity| f32::from(rarity) / 255.0)
    }

    pub fn gloss_vector(self) -> Option<&'static [i8; GLOSS_DIMENSIONS]> {
        WORDS.vectors.get(self.0 as usize)
    }

    /// The stems with the nearest gloss vectors and their cosines, nearest first.
    pub fn gloss_neighbours(self) -> impl Iterator<Item = (&'static str, f32)> {
        let packed = if self.is_known() { WORDS.neighbours.get(self.0) } else { &[] };
        packed
            .iter()
            .map(|&packed| (WORDS.stems.text(packed & 0xFF_FFFF), (packed >> 24) as f32 / 255.0))
    }
}

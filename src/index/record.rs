//! The compact per-document record that reranking reads in place of the stored text.
//!
//! It holds three `u32` (content words in all, those of the title, a hash of the title's wording),
//! then a three-byte key for each content word in order, then three bytes of number and one of
//! weight for each distinct concept. Nothing in it depends on the rest of the collection.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::lexicon::StemKey;
use crate::ontology::ConceptId;

/// The stored weight of one certain occurrence of a concept.
const WEIGHT_STEPS: f32 = 16.0;

#[derive(Clone, Copy, Default)]
pub struct Record<'a> {
    words: &'a [[u8; 3]],
    concepts: &'a [[u8; 4]],
    /// How many of the first content words are the title's.
    pub title_len: usize,
    /// The [`wording_hash`] of the title, or of the text where there is no title.
    pub wording: u32,
}

impl<'a> Record<'a> {
    pub fn encode(
        words: &[StemKey],
        title_len: usize,
        wording: u32,
        concepts: &[(ConceptId, f32)],
        out: &mut Vec<u8>,
    ) {
        out.clear();
        for number in [words.len() as u32, title_len as u32, wording] {
            out.extend(number.to_le_bytes());
        }
        for key in words {
            out.extend_from_slice(&key.0.to_le_bytes()[..3]);
        }
        for &(concept, weight) in concepts {
            let steps = (weight * WEIGHT_STEPS + 0.5) as u8;
            out.extend((concept.0 | u32::from(steps) << 24).to_le_bytes());
        }
    }

    /// Reads a record; one that is damaged reads as empty.
    pub fn decode(bytes: &'a [u8]) -> Self {
        let decode = || {
            let (header, rest) = bytes.split_first_chunk::<12>()?;
            let [len, title_len, wording] =
                bytemuck::cast::<_, [u32; 3]>(*header).map(u32::from_le);
            let (words, concepts) = rest.split_at_checked(len as usize * 3)?;
            let (words, concepts) = (words.as_chunks().0, concepts.as_chunks().0);
            Some(Self {
                words,
                concepts,
                title_len: title_len.min(len) as usize,
                wording,
            })
        };
        decode().unwrap_or_default()
    }

    /// The number of content words.
    pub fn len(&self) -> usize {
        self.words.len()
    }

    pub fn words(&self) -> impl ExactSizeIterator<Item = StemKey> + Clone + use<'a> {
        self.words
            .iter()
            .map(|&[a, b, c]| StemKey(u32::from_le_bytes([a, b, c, 0])))
    }

    /// Each concept with the sum of its probabilities over the document.
    pub fn concepts(&self) -> impl Iterator<Item = (ConceptId, f32)> + Clone + use<'a> {
        let decode = |&[a, b, c, steps]: &[u8; 4]| {
            (
                ConceptId(u32::from_le_bytes([a, b, c, 0])),
                f32::from(steps) / WEIGHT_STEPS,
            )
        };
        self.concepts.iter().map(decode)
    }
}

/// Identifies a sequence of normalised words, stop words too, by its first 64, so that a pasted title is
/// recognised.
pub fn wording_hash<'a>(words: impl Iterator<Item = &'a str>) -> u32 {
    words
        .take(64)
        .fold(0, |hash, word| xxh3_64_with_seed(word.as_bytes(), hash)) as u32
}

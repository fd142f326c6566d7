//! The compact per-document record that reranking reads in place of the stored text.
//!
//! Nothing in it depends on the rest of the collection. After three `u32` (the units that hold
//! words, the title's content words, a hash of the title's wording) it is made of `u16` units:
//!
//! - Each content word in order. A key below `0xF000` is one unit, and any other is two, the first
//!   with its top four bits set.
//! - Each distinct concept in ascending order: twelve bits of distance from the one before, and four
//!   of weight. A unit of weight 0 is no concept, but a stride of 4,096 times its distance.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::lexicon::StemKey;
use crate::ontology::ConceptId;

const LONG_KEY: u16 = 0xF000;
const DISTANCE_BITS: u32 = 12;
const DISTANCE: u32 = (1 << DISTANCE_BITS) - 1;
/// The summed probabilities that four bits can stand for.
const WEIGHTS: [f32; 16] =
    [0.0, 0.12, 0.2, 0.3, 0.42, 0.55, 0.7, 0.85, 1.0, 1.4, 2.0, 3.0, 4.0, 6.0, 10.0, 20.0];

#[derive(Clone, Copy, Default)]
pub struct Record<'a> {
    words: &'a [[u8; 2]],
    concepts: &'a [[u8; 2]],
    /// How many of the first content words are the title's.
    pub title_len: usize,
    /// The [`wording_hash`] of the title, or of the text where there is no title.
    pub wording: u32,
}

impl<'a> Record<'a> {
    /// `concepts` must ascend.
    pub fn encode(
        words: &[StemKey],
        title_len: usize,
        wording: u32,
        concepts: &[(ConceptId, f32)],
        out: &mut Vec<u8>,
    ) {
        let long_keys = words.iter().filter(|key| key.0 >= LONG_KEY.into()).count();
        out.clear();
        for number in [(words.len() + long_keys) as u32, title_len as u32, wording] {
            out.extend(number.to_le_bytes());
        }
        let mut push = |unit: u32| out.extend((unit as u16).to_le_bytes());
        for &StemKey(key) in words {
            if key >= LONG_KEY.into() {
                push(u32::from(LONG_KEY) | key >> 16);
            }
            push(key);
        }
        let mut previous = 0;
        for &(ConceptId(concept), weight) in concepts {
            let distance = concept - std::mem::replace(&mut previous, concept);
            if distance > DISTANCE {
                push(distance >> DISTANCE_BITS);
            }
            let nearest = (2..WEIGHTS.len())
                .filter(|&step| 2.0 * weight > WEIGHTS[step - 1] + WEIGHTS[step])
                .count()
                + 1;
            push((nearest as u32) << DISTANCE_BITS | distance & DISTANCE);
        }
    }

    /// Reads a record; one that is damaged reads as empty.
    pub fn decode(bytes: &'a [u8]) -> Self {
        let decode = || {
            let (header, units) = bytes.split_first_chunk::<12>()?;
            let [len, title_len, wording] =
                bytemuck::cast::<_, [u32; 3]>(*header).map(u32::from_le);
            let (words, concepts) = units.as_chunks().0.split_at_checked(len as usize)?;
            Some(Self { words, concepts, title_len: title_len as usize, wording })
        };
        decode().unwrap_or_default()
    }

    /// The content words, in order.
    pub fn words(&self) -> impl Iterator<Item = StemKey> + Clone + use<'a> {
        let mut units = self.words.iter().map(|&unit| u16::from_le_bytes(unit));
        std::iter::from_fn(move || match units.next()? {
            key @ ..LONG_KEY => Some(StemKey(key.into())),
            high => Some(StemKey(u32::from(high - LONG_KEY) << 16 | u32::from(units.next()?))),
        })
    }

    /// Replaces `out` with the first `limit` content words; faster than collecting them.
    pub fn read_words(&self, limit: usize, out: &mut Vec<StemKey>) {
        out.clear();
        out.resize(self.words.len().min(limit), StemKey(0));
        let len = out.iter_mut().zip(self.words()).map(|(slot, word)| *slot = word).count();
        out.truncate(len);
    }

    /// Each concept, in ascending order, with roughly the sum of its probabilities over the document.
    pub fn concepts(&self) -> impl Iterator<Item = (ConceptId, f32)> + Clone + use<'a> {
        let mut concept = 0u32;
        self.concepts.iter().filter_map(move |&unit| {
            let unit = u32::from(u16::from_le_bytes(unit));
            let (step, distance) = (unit >> DISTANCE_BITS, unit & DISTANCE);
            concept =
                concept.wrapping_add(if step == 0 { distance << DISTANCE_BITS } else { distance });
            (step > 0).then(|| (ConceptId(concept), WEIGHTS[step as usize]))
        })
    }
}

/// Identifies a sequence of normalised words, stop words too, by its first 64, so that a pasted title
/// is recognised.
pub fn wording_hash<'a>(words: impl Iterator<Item = &'a str>) -> u32 {
    words.take(64).fold(0, |hash, word| xxh3_64_with_seed(word.as_bytes(), hash)) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_read_back() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut number = || random.u32(..1 << 24) >> random.u32(..24);
            let words: Vec<_> = (0..number() % 40).map(|_| StemKey(number())).collect();
            let concepts: std::collections::BTreeMap<_, _> = (0..number() % 40)
                .map(|_| (ConceptId(number()), WEIGHTS[1 + number() as usize % 15]))
                .collect();
            let (concepts, mut bytes) = (Vec::from_iter(concepts), Vec::new());
            Record::encode(&words, 3, 7, &concepts, &mut bytes);
            let record = Record::decode(&bytes);
            assert_eq!((record.title_len, record.wording), (3, 7));
            assert_eq!(record.words().collect::<Vec<_>>(), words);
            assert_eq!(record.concepts().collect::<Vec<_>>(), concepts);
        }
    }
}

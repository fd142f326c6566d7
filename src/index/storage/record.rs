//! The compact per-document record that reranking reads in place of the stored text.
//!
//! Nothing in it depends on the rest of the collection. It is a postcard tuple of:
//!
//! - How many of the first content words are the title's.
//! - A code for each content word, one byte long. A code below 128 repeats the word that is that
//!   many places before the last. Any other holds the top of a key; see [`KEY_CODES`].
//! - The remaining bytes of those keys, then four bytes of [`wording_hash`].
//! - A `u16` for each distinct concept in ascending order: twelve bits of distance from the one before,
//!   and four of weight. One of weight 0 is no concept, but a stride of 4,096 times its distance.

use std::hint::select_unpredictable;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::lexicon::StemKey;
use crate::ontology::ConceptId;

/// The first code of the keys that take one, two and three more bytes. Common stems have low keys.
const KEY_CODES: [u32; 3] = [128, 253, 255];
const REPEAT_CODES: usize = KEY_CODES[0] as usize;

/// By code: the top of its key, which bits of the next four bytes are the rest, and how many bytes those are.
static CODES: [(u32, u32, u32); 256] = {
    let (mut codes, mut bytes, mut code) = ([(0, 0, 0); 256], 1, KEY_CODES[0]);
    while code < 256 {
        bytes += (bytes < KEY_CODES.len() && code == KEY_CODES[bytes]) as usize;
        let top = (code - KEY_CODES[bytes - 1]) << (8 * bytes);
        codes[code as usize] = (top, (1 << (8 * bytes)) - 1, bytes as u32);
        code += 1;
    }
    codes
};

const DISTANCE_BITS: u32 = 12;
const DISTANCE: u32 = (1 << DISTANCE_BITS) - 1;
/// The summed probabilities that four bits can stand for.
const WEIGHTS: [f32; 16] =
    [0.0, 0.12, 0.2, 0.3, 0.42, 0.55, 0.7, 0.85, 1.0, 1.4, 2.0, 3.0, 4.0, 6.0, 10.0, 20.0];

#[derive(Clone, Copy, Default)]
pub struct Record<'a> {
    codes: &'a [u8],
    /// With the wording at the end, so that four bytes can be read at any key.
    keys: &'a [u8],
    concepts: &'a [[u8; 2]],
    /// How many of the first content words are the title's.
    pub title_len: usize,
    /// The [`wording_hash`] of the title, or of the text where there is no title.
    pub wording: u32,
}

impl<'a> Record<'a> {
    /// Reads a record; one that is damaged reads as empty.
    pub fn decode(bytes: &'a [u8]) -> Self {
        let decode = || {
            let ((title_len, codes, keys), concepts): ((_, _, &[u8]), _) =
                postcard::take_from_bytes(bytes).ok()?;
            let wording = u32::from_le_bytes(*keys.last_chunk()?);
            Some(Self { codes, keys, concepts: concepts.as_chunks().0, title_len, wording })
        };
        decode().unwrap_or_default()
    }

    /// The content words, in order.
    pub fn words(&self) -> impl Iterator<Item = StemKey> + Clone + use<> {
        let mut words = Vec::new();
        self.read_words(usize::MAX, &mut words);
        words.into_iter()
    }

    /// Replaces `out` with the first `limit` content words.
    pub fn read_words(&self, limit: usize, out: &mut Vec<StemKey>) {
        out.resize(self.codes.len().min(limit), StemKey(0));
        let (out, mut keys) = (out.as_mut_slice(), self.keys);
        // Which kind of code comes next cannot be predicted, so every kind is read in one way.
        for (at, &code) in (0..out.len()).zip(self.codes) {
            let (top, mask, bytes) = CODES[usize::from(code)];
            let Some(&rest) = keys.first_chunk() else { break };
            let repeated = out[at.saturating_sub(usize::from(code) + 1)];
            let key = StemKey(top | u32::from_le_bytes(rest) & mask);
            out[at] = select_unpredictable(bytes == 0, repeated, key);
            keys = &keys[bytes as usize..];
        }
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

/// Makes records, in buffers that it keeps.
#[derive(Default)]
pub struct RecordEncoder {
    codes: Vec<u8>,
    keys: Vec<u8>,
    record: Vec<u8>,
}

impl RecordEncoder {
    /// `concepts` must ascend.
    pub fn encode(
        &mut self,
        words: &[StemKey],
        title_len: usize,
        wording: u32,
        concepts: &[(ConceptId, f32)],
    ) -> &[u8] {
        self.encode_words(words);
        self.keys.extend(wording.to_le_bytes());
        self.record.clear();
        let head = (title_len, Bytes(&self.codes), Bytes(&self.keys));
        postcard::to_extend(&head, &mut self.record).expect("numbers and bytes, written to memory");

        let mut push = |unit: u32| self.record.extend((unit as u16).to_le_bytes());
        let mut previous = 0;
        for &(ConceptId(concept), weight) in concepts {
            let distance = concept - std::mem::replace(&mut previous, concept);
            if distance > DISTANCE {
                push(distance >> DISTANCE_BITS);
            }
            let passed =
                WEIGHTS[1..].array_windows().filter(|[low, high]| 2.0 * weight > low + high);
            push((passed.count() as u32 + 1) << DISTANCE_BITS | distance & DISTANCE);
        }
        &self.record
    }

    fn encode_words(&mut self, words: &[StemKey]) {
        self.codes.clear();
        self.keys.resize(3 * words.len() + 4, 0);
        // By the low bits of a key, where such a key was last. A clash only loses a repeat.
        let (mut places, mut len) = ([0u8; 1024], 0);
        self.codes.extend(words.iter().enumerate().map(|(at, &StemKey(key))| {
            let last = std::mem::replace(&mut places[key as usize % places.len()], at as u8);
            let back = usize::from((at as u8).wrapping_sub(last).wrapping_sub(1));
            let is_repeat = (back < REPEAT_CODES.min(at))
                & (words[at.saturating_sub(back + 1)] == StemKey(key));
            let bytes = 1
                + usize::from(key >> 8 >= KEY_CODES[1] - KEY_CODES[0])
                + usize::from(key >> 16 >= KEY_CODES[2] - KEY_CODES[1]);
            self.keys[len..len + 4].copy_from_slice(&key.to_le_bytes());
            len += select_unpredictable(is_repeat, 0, bytes);
            let code = KEY_CODES[bytes - 1] + (key >> (8 * bytes));
            select_unpredictable(is_repeat, back as u8, code as u8)
        }));
        self.keys.truncate(len);
    }
}

/// Serialises as a whole, where a slice would go a byte at a time.
struct Bytes<'a>(&'a [u8]);

impl serde::Serialize for Bytes<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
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
        let (mut random, mut encoder) = (fastrand::Rng::with_seed(1), RecordEncoder::default());
        for _ in 0..500 {
            let mut number = || random.u32(..1 << 24) >> random.u32(..24);
            let words: Vec<_> = (0..number() % 700).map(|_| StemKey(number())).collect();
            let concepts: std::collections::BTreeMap<_, _> = (0..number() % 40)
                .map(|_| (ConceptId(number()), WEIGHTS[1 + number() as usize % 15]))
                .collect();
            let concepts = Vec::from_iter(concepts);
            let record = Record::decode(encoder.encode(&words, 3, 7, &concepts));
            assert_eq!((record.title_len, record.wording), (3, 7));
            assert_eq!(record.words().collect::<Vec<_>>(), words);
            assert_eq!(record.concepts().collect::<Vec<_>>(), concepts);
        }
    }
}

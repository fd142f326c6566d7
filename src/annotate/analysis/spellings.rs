//! A map from spellings to numbers. Every word of every text goes through one.
//!
//! A short spelling and its number share one slot of an open-addressed table, so a look-up touches
//! one cache line, and that can be fetched ahead.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::HashMap;
use foldhash::fast::RandomState;

use crate::cache::prefetch;

/// A slot is a spelling of up to this many bytes, padded with zeros, then its number. 0 is empty.
const SHORT: usize = 12;
const KEY_BITS: usize = 8 * SHORT;
const KEY: u128 = (1 << KEY_BITS) - 1;

/// A short spelling, then its hash.
#[derive(Clone, Copy)]
pub struct Key(u128);

impl Key {
    /// That of every long spelling.
    pub const NONE: Self = Self(0);
}

pub struct Spellings {
    /// A power of two of slots, at most half of them used.
    slots: Vec<u128>,
    used: usize,
    hasher: RandomState,
    long: HashMap<Box<str>, u32>,
}

impl Default for Spellings {
    fn default() -> Self {
        Self {
            slots: vec![0; 64],
            used: 0,
            hasher: RandomState::default(),
            long: HashMap::default(),
        }
    }
}

impl Spellings {
    /// Hashes a word of `text`, and starts to fetch its slot.
    #[inline]
    pub fn key(&self, text: &str, word: Range<usize>) -> Key {
        let Some(short) = short_key(text, word) else { return Key::NONE };
        let hash = self.hasher.hash_one(short) as u32;
        prefetch(&self.slots, hash as usize & (self.slots.len() - 1));
        Key(short | u128::from(hash) << KEY_BITS)
    }

    /// The number of the spelling that has this key.
    #[inline]
    pub fn get<'a>(&self, key: Key, spelling: impl FnOnce() -> &'a str) -> Option<u32> {
        if key.0 == Key::NONE.0 {
            return self.long.get(spelling()).copied();
        }
        let slot = self.slots[self.find(key.0 & KEY, (key.0 >> KEY_BITS) as u32)];
        (slot != 0).then_some((slot >> KEY_BITS) as u32)
    }

    /// Adds a spelling that is new.
    pub fn insert(&mut self, spelling: &str, number: u32) {
        let Some(key) = short_key(spelling, 0..spelling.len()) else {
            self.long.insert(spelling.into(), number);
            return;
        };
        self.place(key | u128::from(number) << KEY_BITS);
        self.used += 1;
        if 2 * self.used > self.slots.len() {
            let larger = vec![0; 2 * self.slots.len()];
            let old = std::mem::replace(&mut self.slots, larger);
            old.into_iter().filter(|&slot| slot != 0).for_each(|slot| self.place(slot));
        }
    }

    fn place(&mut self, slot: u128) {
        let at = self.find(slot & KEY, self.hasher.hash_one(slot & KEY) as u32);
        self.slots[at] = slot;
    }

    /// The slot that holds `key`, or the empty one where it belongs.
    #[inline]
    fn find(&self, key: u128, hash: u32) -> usize {
        let mut at = hash as usize & (self.slots.len() - 1);
        while self.slots[at] & KEY != key && self.slots[at] != 0 {
            at = (at + 1) & (self.slots.len() - 1);
        }
        at
    }
}

/// No word is empty or holds a zero byte, so keys are distinct and never 0.
#[inline]
fn short_key(text: &str, word: Range<usize>) -> Option<u128> {
    let (text, spare) = (text.as_bytes(), SHORT.checked_sub(word.len())?);
    // Reading past the word and masking is quicker than copying a varying length.
    let bytes = text[word.start..].first_chunk().copied().unwrap_or_else(|| {
        let mut bytes = [0; 16];
        bytes[..word.len()].copy_from_slice(&text[word]);
        bytes
    });
    Some(u128::from_le_bytes(bytes) & KEY >> (8 * spare))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_plain_map() {
        let mut rng = fastrand::Rng::with_seed(1);
        let text: String = (0..500).map(|_| rng.char('a'..='b')).collect();
        let (mut spellings, mut plain) = (Spellings::default(), HashMap::default());
        for form in 0..5000 {
            let start = rng.usize(..text.len());
            let word = start..text.len().min(start + rng.usize(1..20));
            let found = spellings.get(spellings.key(&text, word.clone()), || &text[word.clone()]);
            assert_eq!(found, plain.get(&text[word.clone()]).copied());
            plain.entry(&text[word.clone()]).or_insert_with(|| {
                spellings.insert(&text[word], form);
                form
            });
        }
    }
}

//! Tamil writes a compound as one word or as two: வீட்டுக்கடன், வீட்டுக் கடன் (home loan).

use super::sounds::{is_vowel, spell, write};
use super::stemmer;
use crate::text::MAX_STEM_BYTES;

/// Fewer sounds turn up inside other words by chance, as தாலி does in இத்தாலி.
const LEAST_SOUGHT_SOUNDS: usize = 5;
/// Fewer sounds are more likely an affix than a word.
const LEAST_WORD_SOUNDS: usize = 4;

/// The stems of each pair of words that a Tamil normal form could be joined from.
pub fn compound_splits(normal: &str) -> Vec<[String; 2]> {
    if normal.len() > MAX_STEM_BYTES {
        return Vec::new();
    }
    let sounds = spell(normal);
    let stem = |half: &[u8]| {
        let mut half = half.to_vec();
        stemmer::stem(&mut half);
        write(&half)
    };
    let cuts = LEAST_WORD_SOUNDS..=sounds.len().saturating_sub(LEAST_WORD_SOUNDS);
    let halves = cuts.map(|cut| sounds.split_at(cut));
    halves
        // No native word begins with two consonants.
        .filter(|(_, second)| is_vowel(second[0]) || is_vowel(second[1]))
        .map(|(first, second)| match first {
            // Before a vowel, a glide joins the words.
            [first @ .., b'y' | b'v'] if is_vowel(second[0]) => [stem(first), stem(second)],
            _ => [stem(first), stem(second)],
        })
        .collect()
}

/// A Tamil stem, as the first or last part of longer ones.
#[derive(Clone, Debug)]
pub struct CompoundPart<'a> {
    sounds: Vec<u8>,
    /// What is written the same whatever is joined to either end.
    middle: &'a str,
}

impl<'a> CompoundPart<'a> {
    /// `None` for a stem that is too short to be told from chance.
    pub fn new(stem: &'a str) -> Option<Self> {
        let sounds = spell(stem);
        let mut middle = stem.chars();
        middle.next();
        middle.next_back();
        (sounds.len() >= LEAST_SOUGHT_SOUNDS).then_some(Self { sounds, middle: middle.as_str() })
    }

    /// Whether `stem` is this and another word.
    pub fn is_in(&self, stem: &str) -> bool {
        if !stem.contains(self.middle) {
            return false;
        }
        let whole = spell(stem);
        whole.len() >= self.sounds.len() + LEAST_WORD_SOUNDS
            && (whole.starts_with(&self.sounds) || whole.ends_with(&self.sounds))
    }
}

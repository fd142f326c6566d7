//! Tamil writes a compound as one word or as two: வீட்டுக்கடன், வீட்டுக் கடன் (home loan).

use memchr::{memchr, memmem, memrchr};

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

/// Adds a Tamil stem to a list for [`CompoundPart::find_in`], if it is long enough to be two words.
/// The list has the sounds of each on a line.
pub fn list_if_compound(stem: &str, list: &mut Vec<u8>) {
    let sounds = spell(stem);
    if sounds.len() >= LEAST_SOUGHT_SOUNDS + LEAST_WORD_SOUNDS {
        list.extend(sounds);
        list.push(b'\n');
    }
}

/// A Tamil stem, as the first or last part of longer ones.
#[derive(Clone, Debug)]
pub struct CompoundPart(Vec<u8>);

impl CompoundPart {
    /// `None` for a stem that is too short to be told from chance.
    pub fn new(stem: &str) -> Option<Self> {
        let sounds = spell(stem);
        (sounds.len() >= LEAST_SOUGHT_SOUNDS).then_some(Self(sounds))
    }

    /// The stems of a [list](list_if_compound) that are this and another word, some of them twice.
    pub fn find_in(&self, list: &[u8]) -> impl Iterator<Item = String> {
        memmem::find_iter(list, &self.0).filter_map(move |at| {
            let start = memrchr(b'\n', &list[..at]).map_or(0, |before| before + 1);
            let whole = &list[start..at + memchr(b'\n', &list[at..])?];
            let is_part = whole.starts_with(&self.0) || whole.ends_with(&self.0);
            (is_part && whole.len() >= self.0.len() + LEAST_WORD_SOUNDS).then(|| write(whole))
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn a_list_gives_the_stems_that_begin_or_end_with_a_part() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut word = |syllables| {
            String::from_iter((0..random.usize(syllables)).map(|_| ["க", "டி"][random.usize(..2)]))
        };
        let (stems, mut list) = (Vec::from_iter((0..200).map(|_| word(1..8))), Vec::new());
        stems.iter().for_each(|stem| list_if_compound(stem, &mut list));
        for part in (0..20).map(|_| word(3..5)) {
            let other_word = |stem: &str| {
                stem.strip_prefix(&part).or(stem.strip_suffix(&part)).map(|rest| spell(rest).len())
            };
            let expected = stems.iter().filter(|stem| other_word(stem) >= Some(LEAST_WORD_SOUNDS));
            let found: BTreeSet<_> = CompoundPart::new(&part).unwrap().find_in(&list).collect();
            assert_eq!(found, expected.cloned().collect());
        }
    }
}

//! Tamil words spelled with one ASCII byte per sound: மரத்தில் is `marattil`.
//!
//! The script fuses a consonant with the vowel after it, so a suffix that starts with a vowel
//! has no fixed spelling there. Among sounds it has.

use super::PULLI;

#[rustfmt::skip]
const CONSONANTS: [(u8, char); 23] = [
    (b'k', 'க'), (b'G', 'ங'), (b'c', 'ச'), (b'J', 'ஞ'), (b'T', 'ட'), (b'N', 'ண'),
    (b't', 'த'), (b'n', 'ந'), (b'p', 'ப'), (b'm', 'ம'), (b'y', 'ய'), (b'r', 'ர'),
    (b'l', 'ல'), (b'v', 'வ'), (b'z', 'ழ'), (b'L', 'ள'), (b'R', 'ற'), (b'x', 'ன'),
    (b'j', 'ஜ'), (b'S', 'ஷ'), (b's', 'ஸ'), (b'h', 'ஹ'), (b'S', 'ஶ'),
];

/// Each vowel as a letter and as a sign. `a` has no sign: every bare consonant carries it.
#[rustfmt::skip]
const VOWELS: [(u8, char, Option<char>); 12] = [
    (b'a', 'அ', None),      (b'A', 'ஆ', Some('ா')), (b'i', 'இ', Some('ி')), (b'I', 'ஈ', Some('ீ')),
    (b'u', 'உ', Some('ு')), (b'U', 'ஊ', Some('ூ')), (b'e', 'எ', Some('ெ')), (b'E', 'ஏ', Some('ே')),
    (b'Y', 'ஐ', Some('ை')), (b'o', 'ஒ', Some('ொ')), (b'O', 'ஓ', Some('ோ')), (b'W', 'ஔ', Some('ௌ')),
];

const AYTHAM: (u8, char) = (b'q', 'ஃ');

#[derive(Clone, Copy)]
enum Letter {
    Consonant(u8),
    /// A vowel or the aytham, standing alone.
    Whole(u8),
    /// Replaces the `a` of the consonant before it; the pulli, with nothing.
    Sign(Option<u8>),
    Silent,
}

const BLOCK_START: usize = 0xb80;

const LETTERS: [Letter; 128] = {
    let mut letters = [Letter::Silent; 128];
    let mut i = 0;
    while i < CONSONANTS.len() {
        letters[CONSONANTS[i].1 as usize - BLOCK_START] = Letter::Consonant(CONSONANTS[i].0);
        i += 1;
    }
    i = 0;
    while i < VOWELS.len() {
        let (sound, letter, sign) = VOWELS[i];
        letters[letter as usize - BLOCK_START] = Letter::Whole(sound);
        if let Some(sign) = sign {
            letters[sign as usize - BLOCK_START] = Letter::Sign(Some(sound));
        }
        i += 1;
    }
    letters[AYTHAM.1 as usize - BLOCK_START] = Letter::Whole(AYTHAM.0);
    letters[PULLI as usize - BLOCK_START] = Letter::Sign(None);
    // The anusvara looks like the pulli and is typed for it.
    letters[0xb82 - BLOCK_START] = Letter::Sign(None);
    letters
};

pub(super) fn is_vowel(sound: u8) -> bool {
    matches!(sound | 0x20, b'a' | b'e' | b'i' | b'o' | b'u') || matches!(sound, b'Y' | b'W')
}

/// The sounds of a word in its normal form.
pub(in crate::text) fn spell(word: &str) -> Vec<u8> {
    let mut sounds = Vec::with_capacity(word.len());
    let mut after_consonant = false;
    for c in word.chars() {
        let letter = LETTERS.get((c as usize).wrapping_sub(BLOCK_START));
        match letter {
            Some(&Letter::Consonant(sound)) => sounds.extend([sound, b'a']),
            Some(&Letter::Whole(sound)) => sounds.push(sound),
            Some(&Letter::Sign(sound)) if after_consonant => {
                sounds.pop();
                sounds.extend(sound);
            }
            _ => {}
        }
        after_consonant = matches!(letter, Some(Letter::Consonant(_)));
    }
    sounds
}

/// Sounds in the Tamil script again, so that no stem can equal an English one.
pub(super) fn write(sounds: &[u8]) -> String {
    let mut word = String::with_capacity(sounds.len() * 4);
    for &sound in sounds {
        if let Some(&(_, letter, sign)) = VOWELS.iter().find(|vowel| vowel.0 == sound) {
            if word.ends_with(PULLI) {
                word.pop();
                word.extend(sign);
            } else {
                word.push(letter);
            }
        } else if let Some(&(_, letter)) = CONSONANTS.iter().find(|c| c.0 == sound) {
            word.extend([letter, PULLI]);
        } else {
            word.push(AYTHAM.1);
        }
    }
    word
}

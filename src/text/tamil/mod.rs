//! Tamil: typing slips, sounds and stems.

mod compounds;
mod sounds;
mod stemmer;

use unicode_normalization::UnicodeNormalization;

use super::MAX_STEM_BYTES;
use super::script::{Script, visible};
pub use compounds::{CompoundPart, compound_splits, list_if_compound};
pub(super) use sounds::spell;

const PULLI: char = '்';

/// Composes two-part vowels and repairs slips that look right on the screen.
pub(super) fn normalize(word: &str) -> String {
    let mut normal = String::with_capacity(word.len());
    for c in visible(word).nfc() {
        match normal.chars().next_back() {
            Some(last) if is_sign(c) && (is_sign(last) || last == 'ஔ') => {
                normal.pop();
                push_repaired(&mut normal, last, c);
            }
            _ => normal.push(c),
        }
    }
    if normal.contains('ஶ') {
        normal = normal.replace("ஶ்ரீ", "ஸ்ரீ");
    }
    normal
}

/// A vowel sign or the pulli. A consonant carries at most one.
fn is_sign(c: char) -> bool {
    ('ா'..=PULLI).contains(&c)
}

/// Writes what was meant by a `sign` after `last`, which cannot carry one.
fn push_repaired(normal: &mut String, last: char, sign: char) {
    match (last, sign) {
        // The halves of a vowel, typed backwards.
        ('ா', 'ெ') => normal.push('ொ'),
        ('ா', 'ே') => normal.push('ோ'),
        // The second half of ௌ looks like ள.
        ('ௌ', _) => normal.extend(['ெ', 'ள', sign]),
        ('ஔ', _) => normal.extend(['ஒ', 'ள', sign]),
        // ா looks like ர without its tail.
        ('ா', 'ி' | 'ீ' | PULLI) => normal.extend(['ர', sign]),
        ('ொ', 'ி' | 'ீ' | PULLI) => normal.extend(['ெ', 'ர', sign]),
        ('ோ', 'ி' | 'ீ' | PULLI) => normal.extend(['ே', 'ர', sign]),
        _ => normal.push(last),
    }
}

pub(super) fn stem(normal: &str) -> String {
    let mut sounds = spell(normal);
    stemmer::stem(&mut sounds);
    sounds::write(&sounds)
}

/// One sound for letters that stand in for each other, above all in borrowed words.
fn plain(sound: u8) -> u8 {
    match sound {
        b'x' => b'n',
        b'j' | b's' | b'S' => b'c',
        _ => sound,
    }
}

/// Every run of four sounds in a Tamil word, with `_` for its edges. Other words have none.
///
/// Grams match the parts of compounds, and inflections that the stemmer misses.
pub fn sound_grams(normal: &str) -> impl Iterator<Item = [u8; 4]> + use<> {
    let mut padded = Vec::new();
    if normal.len() <= MAX_STEM_BYTES && Script::of(normal) == Script::Tamil {
        padded = spell(normal);
        padded.iter_mut().for_each(|sound| *sound = plain(*sound));
        // Suffixes double consonants, and writers disagree on when.
        padded.dedup();
        padded.insert(0, b'_');
        padded.push(b'_');
        padded.resize(padded.len().max(4), b'_');
    }
    (3..padded.len()).map(move |last| std::array::from_fn(|i| padded[last - 3 + i]))
}

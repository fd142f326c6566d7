//! Keys that a name shares between its Latin and Tamil spellings.

use super::script::Script;
use super::{MAX_STEM_BYTES, tamil};

/// A word's consonants, as far as Tamil writing tells them apart: *Chennai* and சென்னை share `sn`.
///
/// Words of other scripts, and those with fewer than two consonants, have no key.
pub fn name_key(normal: &str) -> Option<String> {
    if normal.len() > MAX_STEM_BYTES {
        return None;
    }
    let mut key: Vec<char> = match Script::of(normal) {
        Script::Latin => normal
            .replace("ch", "s")
            .bytes()
            .filter_map(consonant)
            .collect(),
        Script::Tamil => tamil::spell(normal)
            .into_iter()
            .filter_map(|sound| match sound {
                b'c' => Some('s'),
                b'G' | b'J' | b'x' => Some('n'),
                b'z' => Some('l'),
                _ => consonant(sound.to_ascii_lowercase()),
            })
            .collect(),
        Script::Number | Script::Other => return None,
    };
    key.dedup();
    (key.len() > 1).then(|| key.into_iter().collect())
}

fn consonant(letter: u8) -> Option<char> {
    match letter {
        b'k' | b'g' | b'c' => Some('k'),
        b's' | b'j' | b'z' => Some('s'),
        b't' | b'd' => Some('t'),
        b'p' | b'b' | b'f' => Some('p'),
        b'v' | b'w' => Some('v'),
        b'l' | b'm' | b'n' | b'r' => Some(char::from(letter)),
        _ => None,
    }
}

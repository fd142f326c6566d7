//! Case and accent folding for the Latin script.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::script::visible;

/// Spells a word or number in lower-case ASCII, as far as its letters have a customary spelling.
pub(super) fn fold(word: &str) -> String {
    let mut folded = String::with_capacity(word.len());
    let letters = visible(word).nfkd().flat_map(char::to_lowercase);
    for c in letters.filter(|&c| !is_combining_mark(c)) {
        match c {
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'þ' => folded.push_str("th"),
            'ø' => folded.push('o'),
            'đ' | 'ð' => folded.push('d'),
            'ħ' => folded.push('h'),
            'ı' => folded.push('i'),
            'ł' => folded.push('l'),
            '’' | 'ʼ' => folded.push('\''),
            '௦'..='௯' => folded.extend(char::from_digit(c as u32 - '௦' as u32, 10)),
            _ => folded.push(c),
        }
    }
    folded
}

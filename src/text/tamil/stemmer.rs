//! Strips Tamil suffixes from a word's sounds, outermost first.

use super::sounds::is_vowel;

/// A step removes its longest suffix that leaves `least` sounds.
struct Step {
    least: usize,
    suffixes: &'static [&'static str],
}

const STEPS: [Step; 3] = [
    Step {
        least: 3,
        suffixes: &["um", "E", "O"],
    },
    Step {
        least: 3,
        suffixes: &["Y", "il", "ix", "Al", "OTu", "uTax", "iTam", "ukku", "iRku"],
    },
    Step {
        least: 3,
        suffixes: &["kaL"],
    },
];

pub(super) fn stem(word: &mut Vec<u8>) {
    for step in &STEPS {
        let fits = |suffix: &&&str| {
            word.ends_with(suffix.as_bytes()) && word.len() >= step.least + suffix.len()
        };
        if let Some(suffix) = step
            .suffixes
            .iter()
            .filter(fits)
            .max_by_key(|suffix| suffix.len())
        {
            word.truncate(word.len() - suffix.len());
            if let [.., before, b'y' | b'v'] = word[..]
                && is_vowel(before)
            {
                word.pop();
            }
        }
    }
    for ending in ["att", "aG", "am", "u"] {
        if word.ends_with(ending.as_bytes()) && word.len() >= 3 + ending.len() {
            word.truncate(word.len() - ending.len());
        }
    }
}

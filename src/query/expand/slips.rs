//! Finds the indexed word that a misspelt one was meant to be.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::index::{self, Index, Term};
use crate::lexicon::{Lexicon, StemKey};
use crate::text;

/// Shorter words are one slip away from too many others, and are often acronyms.
const LEAST_CORRECTED_LETTERS: usize = 4;
const LEAST_LETTERS_FOR_TWO_SLIPS: usize = 8;

/// The indexed word nearest to this one and, among equally near ones, the commonest.
pub fn correct(word: &str, index: &Index) -> index::Result<Option<String>> {
    if word.len() < LEAST_CORRECTED_LETTERS {
        return Ok(None);
    }
    // A slip can change where the stemmer cuts, so whole words are tried before stems are compared.
    let mut best = None;
    for candidate in one_slip_away(word) {
        let stem = text::stem(&candidate);
        let holding = index.doc_freq(Term::Stem(&stem))?;
        if holding > 0 && !text::is_stop_word(&candidate) {
            let is_word = !Lexicon::embedded().lookup(&candidate).is_empty();
            best = best.max(Some((is_word, holding, candidate == stem, candidate)));
        }
    }
    if best.is_some() || word.len() < LEAST_LETTERS_FOR_TWO_SLIPS {
        return Ok(best.map(|(.., candidate)| candidate));
    }
    let (stem, mut near) = (text::stem(word), BTreeMap::new());
    index.scan_stems(&word[..1], |other, _| {
        if other.len().abs_diff(stem.len()) <= 2 && other.len() + 2 >= LEAST_LETTERS_FOR_TWO_SLIPS {
            let distance = strsim::osa_distance(&stem, other);
            near.extend((distance <= 2).then(|| (other.to_owned(), distance)));
        }
    })?;
    let mut best = None;
    for (other, distance) in near {
        let holding = index.doc_freq(Term::Stem(&other))?;
        best = best.max(
            (holding > 0)
                .then(|| (Reverse(distance), holding, StemKey::of(&other).is_known(), other)),
        );
    }
    best.map_or(Ok(None), |(.., stem)| index.spelling(&stem))
}

/// The strings with one letter dropped, added, changed, or swapped with the next.
fn one_slip_away(word: &str) -> Vec<String> {
    let mut slips = Vec::new();
    for (before, after) in (0..=word.len()).map(|at| word.split_at(at)) {
        let rest = after.get(1..);
        for letter in 'a'..='z' {
            slips.push(format!("{before}{letter}{after}"));
            slips.extend(rest.map(|rest| format!("{before}{letter}{rest}")));
        }
        slips.extend(rest.map(|rest| format!("{before}{rest}")));
        slips.extend(
            after.get(2..).map(|rest| format!("{before}{}{}{rest}", &after[1..2], &after[..1])),
        );
    }
    slips
}

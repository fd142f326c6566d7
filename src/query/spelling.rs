//! Stand-ins for other spellings: compounds written in one word or two, and slips of the finger.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::{Kind, Query, StandIn, Target};
use crate::index::{self, Index, Term};
use crate::lexicon::{Lexicon, StemKey};
use crate::text::{self, Script};

/// Shorter words are one slip away from too many others, and are often acronyms.
const LEAST_CORRECTED_LETTERS: usize = 4;
const LEAST_LETTERS_FOR_TWO_SLIPS: usize = 8;
const MAX_LETTERS: usize = 32;
/// A query with more unknown words than this is in another language, not misspelt.
const MAX_CORRECTIONS: usize = 8;

pub fn add_variants(query: &mut Query, index: &Index) -> index::Result<()> {
    join_neighbours(query, index)?;
    let mut attempts = 0;
    for term in &mut query.terms {
        if !is_plain(&term.normal) {
            continue;
        }
        if let Some(halves) = split(&term.normal, index)? {
            term.stand_ins.push(StandIn::of_stems(Kind::Compound, 1.0, halves));
        }
        // The glosses have slips of their own, so a stem that only one or two use proves nothing.
        let is_known = term.unit.is_some() || term.is_stop_word || term.key.rarity() < 0.97;
        if !is_known && attempts < MAX_CORRECTIONS && !is_found(term, index)? {
            attempts += 1;
            term.correction = correct(&term.normal, index)?;
            term.stand_ins.extend(
                term.correction
                    .iter()
                    .map(|word| StandIn::of_stems(Kind::Spelling, 1.0, vec![text::stem(word)])),
            );
        }
    }
    Ok(())
}

/// Whether any document holds the word, whole or as a compound.
fn is_found(term: &super::Term, index: &Index) -> index::Result<bool> {
    for (target, _) in term.stand_ins.iter().flat_map(|stand_in| &stand_in.members) {
        if matches!(target, Target::Stems(stems) if index.phrase_holders(stems)?.len() > 0) {
            return Ok(true);
        }
    }
    Ok(index.doc_freq(Term::Stem(&term.stem))? > 0)
}

fn is_plain(normal: &str) -> bool {
    normal.len() <= MAX_LETTERS && normal.bytes().all(|byte| byte.is_ascii_lowercase())
}

/// *data base* finds *database*, and *log in* finds *login*.
fn join_neighbours(query: &mut Query, index: &Index) -> index::Result<()> {
    let terms: HashMap<_, _> =
        query.terms.iter().enumerate().map(|(number, term)| (term.stem.clone(), number)).collect();
    let mut seen = HashSet::new();
    for pair in query.stems.windows(2).filter(|pair| seen.insert(*pair)) {
        let (Some(&first), second) = (terms.get(&pair[0]), terms.get(&pair[1]).copied()) else {
            continue;
        };
        let beginning = &query.terms[first].normal;
        // A stop word is no term, and is its own stem or near enough.
        let joined =
            format!("{beginning}{}", second.map_or(&pair[1], |second| &query.terms[second].normal));
        let stem = text::stem(&joined);
        // The stemmer may take the whole second word for an ending.
        if query.terms[first].script == Script::Latin
            && stem.len() > beginning.len()
            && index.doc_freq(Term::Stem(&stem))? > 0
        {
            for term in [first].into_iter().chain(second) {
                query.terms[term].stand_ins.push(StandIn::of_stems(
                    Kind::Compound,
                    1.0,
                    vec![stem.clone()],
                ));
            }
        }
    }
    Ok(())
}

/// *database* finds *data base*: the stems of the two indexed words that make up this one, if any.
fn split(word: &str, index: &Index) -> index::Result<Option<Vec<String>>> {
    let mut best = (0, None);
    for (first, second) in (1..word.len().saturating_sub(2)).map(|at| word.split_at(at)) {
        // One letter makes a prefix only as in e-mail or x-ray.
        let is_word =
            |half: &str| !text::is_stop_word(half) && (half.len() > 1 || matches!(half, "e" | "x"));
        // The first half is never inflected, so most splits fail without a stemmer.
        if is_word(first)
            && is_word(second)
            && Lexicon::embedded().entries_of(first).next().is_some()
        {
            let halves = [first, second].map(text::stem);
            let rarer = index
                .doc_freq(Term::Stem(&halves[0]))?
                .min(index.doc_freq(Term::Stem(&halves[1]))?);
            if rarer > best.0 {
                best = (rarer, Some(halves.to_vec()));
            }
        }
    }
    Ok(best.1)
}

/// The indexed word nearest to this one and, among equally near ones, the commonest.
fn correct(word: &str, index: &Index) -> index::Result<Option<String>> {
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
        best = best.max((holding > 0).then(|| {
            (std::cmp::Reverse(distance), holding, StemKey::of(&other).is_known(), other)
        }));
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

//! Stand-ins for other spellings: compounds written in one word or two, and slips of the finger.

use foldhash::{HashMap, HashSet};

use super::slips::correct;
use crate::index::{self, Index, Term};
use crate::lexicon::Lexicon;
use crate::query::{self, Kind, Query, StandIn, Target};
use crate::text::{self, Script};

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
fn is_found(term: &query::Term, index: &Index) -> index::Result<bool> {
    for (target, _) in term.stand_ins.iter().flat_map(|stand_in| &stand_in.members) {
        if matches!(target, Target::Stems(stems) if !index.phrase_holders(stems)?.is_empty()) {
            return Ok(true);
        }
    }
    Ok(!term.holders.is_empty())
}

fn is_plain(normal: &str) -> bool {
    normal.len() <= MAX_LETTERS && normal.bytes().all(|byte| byte.is_ascii_lowercase())
}

/// *data base* finds *database*, and *log in* finds *login*.
fn join_neighbours(query: &mut Query, index: &Index) -> index::Result<()> {
    let terms: HashMap<_, _> =
        query.terms.iter().enumerate().map(|(number, term)| (term.stem.clone(), number)).collect();
    let mut seen = HashSet::default();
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

//! Stand-ins by sound: names and loanwords as the other script spells them.

use std::collections::BTreeMap;

use crate::index::{self, Index};
use crate::lexicon::{Case, Lexicon};
use crate::query::{Kind, Query, StandIn, Target, Term};
use crate::text::{self, Pronunciation, Script};

/// Each search by sound reads part of the index's vocabulary, so a query gets only so many.
const MAX_SEARCHES: usize = 48;
const MAX_SPELLINGS: usize = 6;
/// How much less alike than the best another spelling of the name may sound.
const MARGIN: f32 = 0.25;
const LEAST_LIKENESS: f32 = 0.4;
/// An ordinary English word is usually translated, not borrowed, so it must sound very alike.
const LEAST_LOANWORD_LIKENESS: f32 = 0.75;
const LOANWORD_STRENGTH: f32 = 0.5;

pub fn add_names(query: &mut Query, index: &Index) -> index::Result<()> {
    let has_tamil = index.has_tamil();
    let is_sought = |term: &&mut Term| {
        let is_chosen = term.unit.is_some_and(|unit| query.units[unit].chosen);
        !term.is_stop_word && !is_chosen && (has_tamil || term.script == Script::Tamil)
    };
    for term in query.terms.iter_mut().filter(is_sought).take(MAX_SEARCHES) {
        let spellings = spellings(term, index)?;
        if let Some(&(_, best)) = spellings.first() {
            let close = spellings
                .into_iter()
                .take(MAX_SPELLINGS)
                .filter(|(_, strength)| *strength >= best - MARGIN);
            let members = close
                .map(|(stem, strength)| (Target::Stems(vec![stem]), strength / best))
                .collect();
            term.stand_ins.push(StandIn::new(Kind::Sound, best, members));
        }
    }
    Ok(())
}

/// The indexed stems of the other script that sound like the term, strongest first.
fn spellings(term: &Term, index: &Index) -> index::Result<Vec<(String, f32)>> {
    let is_tamil = term.script == Script::Tamil;
    // A Tamil stem may have lost its last vowel, so it sounds like more than it is: சென்னை, *Chen*.
    let is_translation = |stand_in: &StandIn| stand_in.kind == Kind::Translation;
    if is_tamil && term.stand_ins.iter().any(is_translation) {
        return Ok(Vec::new());
    }
    // A Tamil word's case ending is no part of the name.
    let Some(sound) = Pronunciation::of(if is_tamil { &term.stem } else { &term.normal }) else {
        return Ok(Vec::new());
    };
    let is_capitalised = term.text.starts_with(char::is_uppercase);
    let mut found = BTreeMap::new();
    for initial in sound.initials() {
        index.scan_stems(initial.encode_utf8(&mut [0; 4]), |stem, _| {
            let likeness = sound.likeness(stem);
            if likeness < LEAST_LIKENESS || text::is_stop_word(stem) {
                return;
            }
            if is_capitalised || is_name(if is_tamil { stem } else { &term.normal }) {
                found.insert(stem.to_owned(), likeness);
            } else if likeness >= LEAST_LOANWORD_LIKENESS {
                found.insert(stem.to_owned(), LOANWORD_STRENGTH * likeness);
            }
        })?;
    }
    let mut spellings = Vec::new();
    for (stem, strength) in found {
        // A stem that only deleted documents held must not displace the others.
        if index.doc_freq(index::Term::Stem(&stem))? > 0 {
            spellings.push((stem, strength));
        }
    }
    spellings.sort_by(|a, b| b.1.total_cmp(&a.1));
    Ok(spellings)
}

/// Whether WordNet lacks a word, or writes its first sense with a capital.
fn is_name(word: &str) -> bool {
    let entries = Lexicon::embedded().lookup(word);
    let first = entries.first().and_then(|entry| entry.senses().next());
    first.is_none_or(|sense| sense.case() != Case::Lower)
}

//! Stand-ins for Tamil compounds, which are written as one word or as two.

use std::collections::BTreeSet;

use crate::index::{self, Index};
use crate::query::{Kind, Query, StandIn, Target};
use crate::text::{self, CompoundPart, Script};

/// Finding a word inside others reads the whole Tamil vocabulary. A longer query does without: its
/// other words find the document, and sound grams then credit the compound.
const MAX_TERMS_SOUGHT_INSIDE: usize = 3;
/// What a compound is worth for one of its parts.
const PART_STRENGTH: f32 = 0.8;
/// The first bytes of every Tamil letter.
const TAMIL_PREFIX: &[u8] = &[0xe0, 0xae];

pub fn add_compounds(query: &mut Query, index: &Index) -> index::Result<()> {
    if !index.has_tamil() {
        return Ok(());
    }
    let is_short = query.terms.len() <= MAX_TERMS_SOUGHT_INSIDE;
    let mut sought = Vec::new();
    for term in query.terms.iter_mut().filter(|term| term.script == Script::Tamil) {
        for halves in text::compound_splits(&term.normal) {
            if !halves.contains(&term.stem) && !index.phrase_postings(&halves)?.is_empty() {
                term.stand_ins.push(StandIn::of_stems(Kind::Compound, 1.0, halves.into()));
            }
        }
        if is_short && let Some(part) = CompoundPart::new(&term.stem) {
            sought.push((&mut term.stand_ins, part, BTreeSet::new()));
        }
    }
    if !sought.is_empty() {
        index.scan_stems(TAMIL_PREFIX, |stem, _| {
            for (_, _, compounds) in sought.iter_mut().filter(|(_, part, _)| part.is_in(stem)) {
                compounds.insert(stem.to_owned());
            }
        })?;
    }
    for (stand_ins, _, compounds) in
        sought.into_iter().filter(|(.., compounds)| !compounds.is_empty())
    {
        let members = compounds.into_iter().map(|stem| (Target::Stems(vec![stem]), 1.0)).collect();
        stand_ins.push(StandIn::new(Kind::Derived, PART_STRENGTH, members));
    }
    Ok(())
}

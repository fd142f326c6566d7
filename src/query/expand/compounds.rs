//! Stand-ins for Tamil compounds, which are written as one word or as two.

use crate::index::{self, Index};
use crate::query::{Kind, Query, StandIn, Target};
use crate::text::{self, CompoundPart, Script};

/// A longer query does without the compounds that hold its words: its other words find the
/// document, and sound grams then credit the compound.
const MAX_TERMS_SOUGHT_INSIDE: usize = 3;
/// What a compound is worth for one of its parts.
const PART_STRENGTH: f32 = 0.8;

pub fn add_compounds(query: &mut Query, index: &Index) -> index::Result<()> {
    if !index.has_tamil() {
        return Ok(());
    }
    let is_short = query.terms.len() <= MAX_TERMS_SOUGHT_INSIDE;
    for term in query.terms.iter_mut().filter(|term| term.script == Script::Tamil) {
        for halves in text::compound_splits(&term.normal) {
            if !halves.contains(&term.stem) && !index.phrase_postings(&halves)?.is_empty() {
                term.stand_ins.push(StandIn::of_stems(Kind::Compound, 1.0, halves.into()));
            }
        }
        if is_short && let Some(part) = CompoundPart::new(&term.stem) {
            let compounds = index.compounds_of(&part).into_iter();
            let members = compounds.map(|stem| (Target::Stems(vec![stem]), 1.0)).collect();
            term.stand_ins.push(StandIn::new(Kind::Derived, PART_STRENGTH, members));
        }
    }
    Ok(())
}

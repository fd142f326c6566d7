//! Gives each term its stand-ins. Each file is one source of them.

mod compounds;
mod enhance;
mod names;
mod neighbours;
mod relations;
mod slips;
mod spelling;
mod translate;

use super::{MAX_EXPANSION, Query, Stage, Stages};
use crate::index::{self, Index};
pub use enhance::Addition;

/// The closest kinds are added first, so that each term keeps the best that fit its share.
pub fn add_stand_ins(query: &mut Query, stages: Stages, index: &Index) -> index::Result<()> {
    if stages.has(Stage::Spelling) {
        spelling::add_variants(query, index)?;
        compounds::add_compounds(query, index)?;
    }
    if stages.has(Stage::Relations) {
        translate::add_translations(query, index)?;
    }
    if stages.has(Stage::Sound) {
        names::add_names(query, index)?;
    }
    if stages.has(Stage::Relations) {
        relations::add_concepts(query, index.ontology());
        enhance::add_similar_terms(query, index.ontology());
    }
    if stages.has(Stage::Glosses) {
        neighbours::add_gloss_neighbours(query);
    }
    if stages.has(Stage::Themes) {
        neighbours::add_collection_neighbours(query, index.model());
    }
    keep_within_limit(query);
    Ok(())
}

fn keep_within_limit(query: &mut Query) {
    let share = MAX_EXPANSION / query.terms.len().max(1);
    for term in &mut query.terms {
        let mut left = share;
        term.stand_ins.retain_mut(|stand_in| {
            stand_in.members.truncate(left);
            left -= stand_in.members.len();
            !stand_in.members.is_empty()
        });
    }
}

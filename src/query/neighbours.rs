//! Stand-ins from vectors: words that WordNet describes alike, or that the collection uses alike.

use super::{Kind, Query, Stage, Stages, StandIn};
use crate::annotate::UnitKind;
use crate::index::{self, Index, Term};
use crate::text;

/// A neighbour's strength rises from 0 at these cosines to 1 at 1.
const LEAST_GLOSS_COSINE: f32 = 0.5;
const LEAST_TOPIC_COSINE: f32 = 0.3;
const TOPIC_NEIGHBOURS: usize = 10;
/// The collection's neighbours are loose. They help only where the typed words have fewer postings.
const FEW_POSTINGS: u64 = 200;

pub fn add_neighbours(query: &mut Query, stages: Stages, index: &Index) -> index::Result<()> {
    let typed: hashbrown::HashSet<_> = query.terms.iter().map(|term| term.stem.clone()).collect();
    let postings = typed
        .iter()
        .map(|stem| index.doc_freq(Term::Stem(stem)).map(u64::from))
        .sum::<index::Result<u64>>()?;
    let is_scarce = postings < FEW_POSTINGS;
    for term in &mut query.terms {
        // Neighbours know nothing of senses, so they would blur one that the user has fixed.
        let unit = term.unit.map(|unit| &query.units[unit]);
        if term.is_stop_word || unit.is_some_and(|unit| unit.chosen || unit.kind == UnitKind::Label)
        {
            continue;
        }
        let mut add = |kind, stem: String, cosine: f32, least: f32| {
            if cosine > least && !typed.contains(&stem) {
                term.stand_ins.push(StandIn::of_stems(
                    kind,
                    (cosine - least) / (1.0 - least),
                    vec![stem],
                ));
            }
        };
        if stages.has(Stage::Glosses) {
            term.key.gloss_neighbours().for_each(|(stem, cosine)| {
                add(Kind::Gloss, stem.into(), cosine, LEAST_GLOSS_COSINE)
            });
        }
        if stages.has(Stage::Themes) && is_scarce {
            let near = index.model().neighbours(term.key, LEAST_TOPIC_COSINE, TOPIC_NEIGHBOURS);
            near.for_each(|(word, cosine)| {
                add(Kind::Collection, text::stem(word), cosine, LEAST_TOPIC_COSINE)
            });
        }
    }
    Ok(())
}

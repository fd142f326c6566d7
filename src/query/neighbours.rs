//! Stand-ins from vectors: words that WordNet describes alike, or that the collection uses alike.

use super::{Kind, Query, Stage, Stages, StandIn};
use crate::annotate::UnitKind;
use crate::text;
use crate::themes::{Model, knob};

pub fn add_neighbours(query: &mut Query, stages: Stages, model: &Model) {
    let typed: hashbrown::HashSet<_> = query.terms.iter().map(|term| term.stem.clone()).collect();
    for term in &mut query.terms {
        // Neighbours know nothing of senses, so they would blur one that the user has fixed.
        let unit = term.unit.map(|unit| &query.units[unit]);
        if unit.is_some_and(|unit| unit.chosen || unit.kind == UnitKind::Label) || term.is_stop_word
        {
            continue;
        }
        let mut add = |kind, stem: String, cosine: f32, least: f32| {
            if cosine > least && !(typed.contains(&stem) && knob!("SKIP_TYPED", 1.0) > 0.0) {
                term.stand_ins.push(StandIn::of_stems(
                    kind,
                    (cosine - least) / (1.0 - least),
                    vec![stem],
                ));
            }
        };
        if stages.has(Stage::Glosses) {
            term.key.gloss_neighbours().for_each(|(stem, cosine)| {
                add(Kind::Gloss, stem.into(), cosine, knob!("GLOSS_LEAST", 0.5))
            });
        }
        if stages.has(Stage::Themes) {
            let least = knob!("COLL_LEAST", 0.4);
            let near = model.neighbours(term.key, least, knob!("COLL_N", 10.0) as usize);
            near.for_each(|(word, cosine)| add(Kind::Collection, text::stem(word), cosine, least));
        }
    }
}

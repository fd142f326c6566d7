//! Stand-ins from vectors: words that WordNet describes alike, or that the collection uses alike.

use foldhash::HashSet;

use crate::lexicon::StemKey;
use crate::query::{Kind, Query, StandIn};
use crate::text;
use crate::themes::Model;

/// A neighbour's strength rises from 0 at these cosines to 1 at 1.
const LEAST_GLOSS_COSINE: f32 = 0.5;
const LEAST_TOPIC_COSINE: f32 = 0.3;
/// A gloss neighbour that is further off, as *bed* is from *sofa*, only raises other hits.
const LEAST_FINDING_COSINE: f32 = 0.75;
const TOPIC_NEIGHBOURS: usize = 10;
/// The collection's neighbours are loose. They help only where the typed words have fewer postings.
const FEW_POSTINGS: usize = 200;

pub fn add_gloss_neighbours(query: &mut Query) {
    add(query, Kind::Gloss, LEAST_GLOSS_COSINE, |key| {
        key.gloss_neighbours().map(|(stem, cosine)| (stem.into(), cosine))
    });
}

pub fn add_collection_neighbours(query: &mut Query, model: &Model) {
    if query.terms.iter().map(|term| term.holders.len()).sum::<usize>() < FEW_POSTINGS {
        add(query, Kind::Collection, LEAST_TOPIC_COSINE, |key| {
            let near = model.neighbours(key, LEAST_TOPIC_COSINE, TOPIC_NEIGHBOURS);
            near.map(|(word, cosine)| (text::stem(word), cosine))
        });
    }
}

/// Makes a stand-in of each of a term's `neighbours`, which are stems with their cosines.
fn add<I: Iterator<Item = (String, f32)>>(
    query: &mut Query,
    kind: Kind,
    least: f32,
    neighbours: impl Fn(StemKey) -> I,
) {
    let typed: HashSet<_> = query.terms.iter().map(|term| term.stem.clone()).collect();
    for term in &mut query.terms {
        // Neighbours know nothing of senses, so they would blur one that the user has fixed.
        if term.is_stop_word || term.unit.is_some_and(|unit| query.units[unit].is_fixed()) {
            continue;
        }
        for (stem, cosine) in neighbours(term.key) {
            if cosine > least && !typed.contains(&stem) {
                let strength = (cosine - least) / (1.0 - least);
                let finds = kind != Kind::Gloss || cosine >= LEAST_FINDING_COSINE;
                term.stand_ins
                    .push(StandIn { finds, ..StandIn::of_stems(kind, strength, vec![stem]) });
            }
        }
    }
}

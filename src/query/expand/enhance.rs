//! Query enhancement (Mounira, Anis and Gargouri): each term proposes its most similar ontology term,
//! and the best quarter are added.

use foldhash::HashSet;
use serde::Serialize;

use crate::annotate::UnitKind;
use crate::ontology::{ConceptId, Ontology, Relation};
use crate::query::{ADDED_WEIGHT, Kind, Query, StandIn, TYPED_WEIGHT};
use crate::text;

const TERMS_PER_ADDITION: usize = 4;
const LEAST_SIMILARITY: f32 = 0.5;
/// A general concept has hundreds of children, nearly all equally similar to it.
const MAX_CANDIDATES: usize = 32;

/// A term added to a query.
#[derive(Clone, Debug, Serialize)]
pub struct Addition {
    /// The ontology's label.
    pub term: String,
    /// Its Wu-Palmer similarity to the concept that proposed it.
    pub similarity: f32,
    /// That concept's place among those given.
    #[serde(skip)]
    proposer: usize,
}

/// The terms to add to a query of these distinct stems, whose known terms mean these concepts.
fn additions(stems: &[&str], concepts: &[ConceptId], ontology: &Ontology) -> Vec<Addition> {
    let budget = stems.len().div_ceil(TERMS_PER_ADDITION);
    let new_label = |concept| {
        let mut labels: Vec<_> = ontology.labels(concept).collect();
        labels.sort_by_cached_key(|label| label.to_lowercase());
        labels
            .into_iter()
            .find(|label| text::stems(label).iter().all(|stem| !stems.contains(&stem.as_str())))
    };
    let mut proposals: Vec<_> =
        concepts.iter().map(|&concept| Some((1.0, new_label(concept)?))).collect();
    // Nothing beats another label of the same concept, so the graph is searched only when needed.
    if proposals.iter().flatten().count() < budget {
        for (proposal, &concept) in
            proposals.iter_mut().zip(concepts).filter(|(proposal, _)| proposal.is_none())
        {
            let lineage = ontology.lineage(concept);
            let near = ontology
                .edges(concept)
                .filter(|edge| edge.relation <= Relation::Narrower)
                .take(MAX_CANDIDATES);
            let scored = near.filter_map(|edge| {
                Some((lineage.wu_palmer(&ontology.lineage(edge.target)), new_label(edge.target)?))
            });
            *proposal =
                scored.filter(|&(similarity, _)| similarity >= LEAST_SIMILARITY).min_by(best_first);
        }
    }
    let mut proposals: Vec<_> = proposals
        .into_iter()
        .enumerate()
        .filter_map(|(proposer, proposal)| Some((proposal?, proposer)))
        .collect();
    proposals.sort_by(|a, b| best_first(&a.0, &b.0));
    let mut seen = HashSet::default();
    let best = proposals.into_iter().filter(|((_, label), _)| seen.insert(*label)).take(budget);
    best.map(|((similarity, label), proposer)| Addition {
        term: label.into(),
        similarity,
        proposer,
    })
    .collect()
}

fn best_first(a: &(f32, &str), b: &(f32, &str)) -> std::cmp::Ordering {
    b.0.total_cmp(&a.0).then_with(|| a.1.to_lowercase().cmp(&b.1.to_lowercase()))
}

/// An added term stands in for the term that proposed it, so that it never outscores that term.
pub fn add_similar_terms(query: &mut Query, ontology: &Ontology) {
    let stems: Vec<_> = query.terms.iter().map(|term| term.stem.as_str()).collect();
    let units: Vec<_> = query.units.iter().filter(|unit| unit.kind != UnitKind::Part).collect();
    let concepts: Vec<_> = units.iter().map(|unit| unit.senses[0].0).collect();
    query.added = additions(&stems, &concepts, ontology);
    for addition in &query.added {
        let unit = units[addition.proposer];
        for &term in &unit.terms {
            let strength = ADDED_WEIGHT / TYPED_WEIGHT * unit.senses[0].1;
            // As bare stems it could be any sense of the word, or an acronym's namesake; in its
            // right sense it is found as a concept.
            let stand_in = StandIn {
                finds: false,
                ..StandIn::of_stems(Kind::Added, strength, text::stems(&addition.term))
            };
            query.terms[term].stand_ins.push(stand_in);
        }
    }
}

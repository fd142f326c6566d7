//! Stand-ins from the concept graph: synonyms, narrower terms, derived forms and looser relations.

use foldhash::HashSet;

use crate::annotate::UnitKind;
use crate::ontology::{ConceptId, Degree, Edge, Ontology, Relation};
use crate::query::{Kind, MAX_EXPANSION, Query, StandIn, Target, Unit};

/// WordNet's hierarchy drifts from a word's everyday meaning below this. A user's is followed whole.
const NARROWER_LEVELS: u32 = 3;
/// How many narrower WordNet concepts a query of one word takes. A general word has thousands, and
/// the more words a query has, the less each needs.
const NARROWER_BUDGET: usize = 2048;
const LEAST_NARROWER_BUDGET: usize = 16;
const MAX_LOOSE_RELATIONS: usize = 16;

type Members = Vec<(Target, f32)>;

pub fn add_concepts(query: &mut Query, ontology: &Ontology) {
    let budget = (NARROWER_BUDGET / query.terms.len().max(1).pow(3)).max(LEAST_NARROWER_BUDGET);
    for (number, unit) in query.units.iter().enumerate() {
        let is_users = unit.kind == UnitKind::Label;
        let budget = if is_users { MAX_EXPANSION / query.terms.len() } else { budget };
        for (kind, members) in
            related(unit, ontology, budget).into_iter().filter(|(_, members)| !members.is_empty())
        {
            // WordNet's looser relations add nothing to a ranking; the user's were written to be used.
            if !is_users && matches!(kind, Kind::Broader | Kind::Related) {
                continue;
            }
            for &term in &unit.terms {
                let stand_in = StandIn::new(kind, 1.0, members.clone());
                query.terms[term].stand_ins.push(StandIn { unit: Some(number), ..stand_in });
            }
        }
    }
}

fn related(unit: &Unit, ontology: &Ontology, budget: usize) -> [(Kind, Members); 5] {
    let scale = unit.kind.weight();
    let mut synonyms: Vec<_> =
        unit.likely_senses().iter().map(|&(sense, p)| (sense, scale * p)).collect();
    let mut seen: HashSet<_> = synonyms.iter().map(|&(sense, _)| sense).collect();
    let [mut derived, mut broader, mut loose] = [(); 3].map(|()| Vec::new());
    let mut at = 0;
    while let Some(&(concept, weight)) = synonyms.get(at) {
        for Edge { target, relation, degree } in ontology.edges(concept) {
            let graded = weight * f32::from(degree);
            let (list, weight) = match relation {
                Relation::Narrower => continue,
                Relation::Equivalent => (&mut synonyms, graded),
                Relation::Derived => (&mut derived, weight),
                // An adjective and the head of its cluster, such as *huge* and *large*.
                Relation::Broader if degree < Degree::ONE && target.synset().is_some() => {
                    (&mut derived, graded)
                }
                Relation::Broader => (&mut broader, graded),
                Relation::Related => (&mut loose, graded),
            };
            if list.len() < budget.max(MAX_LOOSE_RELATIONS) && seen.insert(target) {
                list.push((target, weight));
            }
        }
        at += 1;
    }
    let narrower = narrower(&synonyms, ontology, budget, &mut seen);
    let members = |concepts: Vec<(ConceptId, f32)>| {
        concepts.into_iter().map(|(c, weight)| (Target::Concept(c), weight)).collect()
    };
    let kinds = [
        (Kind::Synonym, synonyms),
        (Kind::Derived, derived),
        (Kind::Narrower, narrower),
        (Kind::Broader, broader),
        (Kind::Related, loose),
    ];
    kinds.map(|(kind, concepts)| (kind, members(concepts)))
}

/// The concepts below `senses`, nearest first, each weighted by its sense and its necessity.
fn narrower(
    senses: &[(ConceptId, f32)],
    ontology: &Ontology,
    budget: usize,
    seen: &mut HashSet<ConceptId>,
) -> Vec<(ConceptId, f32)> {
    let mut queue: Vec<_> =
        senses.iter().map(|&(sense, weight)| (sense, weight, Degree::ONE, 0)).collect();
    let mut at = 0;
    while let Some(&(concept, weight, necessity, level)) = queue.get(at) {
        at += 1;
        for edge in ontology.edges(concept).filter(|edge| edge.relation.leads_down()) {
            let level = level
                + u32::from(edge.relation == Relation::Narrower && edge.target.synset().is_some());
            if level <= NARROWER_LEVELS && seen.insert(edge.target) {
                queue.push((edge.target, weight, necessity.min(edge.degree), level));
            }
        }
        if queue.len() >= senses.len() + budget {
            break;
        }
    }
    let below = queue.into_iter().skip(senses.len()).take(budget);
    below.map(|(concept, weight, necessity, _)| (concept, weight * f32::from(necessity))).collect()
}

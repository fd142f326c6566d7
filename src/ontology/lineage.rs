//! Depth in the hierarchy, and the cycles that it may hold.

use foldhash::{HashMap, HashSet};

use super::{ConceptId, Edge, Ontology, Relation};

/// A concept and all above it, each with its depth along the longest path. A root has depth 1.
#[derive(Clone, Debug)]
pub struct Lineage {
    depth: u32,
    depths: HashMap<ConceptId, u32>,
}

impl Lineage {
    /// The concept and its ancestors, each with its depth, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (ConceptId, u32)> {
        self.depths.iter().map(|(&concept, &depth)| (concept, depth))
    }

    /// The deepest concept in both lineages, and its depth.
    pub fn deepest_common(&self, other: &Self) -> Option<(ConceptId, u32)> {
        let common = self.depths.iter().filter(|(concept, _)| other.depths.contains_key(concept));
        let (&depth, &concept) = common.map(|(concept, depth)| (depth, concept)).max()?;
        Some((concept, depth.min(self.depth).min(other.depth)))
    }

    /// The Wu-Palmer similarity of the two concepts, or 0 if they share no ancestor.
    pub fn wu_palmer(&self, other: &Self) -> f32 {
        let common = self.deepest_common(other).map_or(0, |(_, depth)| depth);
        2.0 * common as f32 / (self.depth + other.depth) as f32
    }
}

impl Ontology {
    /// The concept and its ancestors, for comparing it with many others.
    pub(crate) fn lineage(&self, concept: ConceptId) -> Lineage {
        let up = |concept| self.edges(concept).filter(|edge| edge.relation.leads_up());
        let mut depths = HashMap::default();
        let mut seen = HashSet::default();
        post_order(concept, &mut seen, up, |finished| {
            // A parent without a depth yet closes a cycle, and is passed over.
            let below = |edge: Edge| {
                Some(depths.get(&edge.target)? + u32::from(edge.relation == Relation::Broader))
            };
            let depth = up(finished).filter_map(below).max().unwrap_or(1);
            depths.insert(finished, depth);
        });
        Lineage { depth: depths[&concept], depths }
    }

    /// The Wu-Palmer similarity of two concepts, from 0 to 1.
    pub fn wu_palmer(&self, a: ConceptId, b: ConceptId) -> f32 {
        self.lineage(a).wu_palmer(&self.lineage(b))
    }

    /// The groups of user concepts that are all broader than one another, by Kosaraju's algorithm.
    pub(crate) fn cycles(&self) -> Vec<Vec<ConceptId>> {
        let along = |relation| {
            move |concept| self.edges(concept).filter(move |edge| edge.relation == relation)
        };
        let (mut order, mut seen) = (Vec::new(), HashSet::default());
        for concept in self.user_concepts() {
            post_order(concept, &mut seen, along(Relation::Narrower), |done| order.push(done));
        }
        seen.clear();
        let mut cycles = Vec::new();
        for concept in order.into_iter().rev() {
            let mut group = Vec::new();
            post_order(concept, &mut seen, along(Relation::Broader), |done| group.push(done));
            let is_cycle = match group[..] {
                [only] => along(Relation::Broader)(only).any(|edge| edge.target == only),
                _ => !group.is_empty(),
            };
            if is_cycle {
                cycles.push(group);
            }
        }
        cycles
    }
}

/// Calls `finish` on each unseen concept that `start` reaches, after those that it leads to.
/// The stack is explicit, since a user's hierarchy may be any depth.
fn post_order<I: Iterator<Item = Edge>>(
    start: ConceptId,
    seen: &mut HashSet<ConceptId>,
    edges: impl Fn(ConceptId) -> I,
    mut finish: impl FnMut(ConceptId),
) {
    let mut stack = Vec::new();
    if seen.insert(start) {
        stack.push((start, edges(start)));
    }
    while let Some((concept, rest)) = stack.last_mut() {
        match rest.find(|edge| seen.insert(edge.target)) {
            Some(edge) => stack.push((edge.target, edges(edge.target))),
            None => {
                finish(*concept);
                stack.pop();
            }
        }
    }
}

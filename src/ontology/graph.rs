//! Edges, and what follows from them: necessity and possibility.

use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::{ConceptId, Degree, Degrees, Ontology, wordnet};

/// What an edge's target is to its source. Every edge has a twin that leads back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Relation {
    /// The source is a kind of the target, with the edge's degree as its necessity.
    Broader,
    /// Each is a kind of the other. Full synonyms are one concept, so this is a near synonym or
    /// a mapping between a user's concept and WordNet's.
    Equivalent,
    /// The target is a kind of the source.
    Narrower,
    /// A form of the same word, with the edge's degree as its possibility.
    Derived,
    /// A part, a whole or another overlap, with the edge's degree as its possibility.
    Related,
}

impl Relation {
    const ALL: [Self; 5] =
        [Self::Broader, Self::Equivalent, Self::Narrower, Self::Derived, Self::Related];

    /// Whether the source covers the target.
    pub(crate) fn leads_down(self) -> bool {
        matches!(self, Self::Narrower | Self::Equivalent)
    }

    /// Whether the target covers the source.
    pub(crate) fn leads_up(self) -> bool {
        self.inverse().leads_down()
    }

    pub(super) fn inverse(self) -> Self {
        match self {
            Self::Broader => Self::Narrower,
            Self::Narrower => Self::Broader,
            symmetric => symmetric,
        }
    }
}

/// A direct link from one concept to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    /// The concept that it leads to.
    pub target: ConceptId,
    /// What the target is to the source.
    pub relation: Relation,
    /// How strongly the relation holds.
    pub degree: Degree,
}

impl Edge {
    /// The degree of a near synonym, or of a kind that is nearly certain, in imported files.
    pub(super) const CLOSE: Degree = Degree(800);
    /// The possibility that a derived form denotes the same thing.
    pub(super) const DERIVED: Degree = Degree(600);
    /// The possibility that a part or a related term does.
    pub(super) const RELATED: Degree = Degree(400);

    pub(super) fn to_bytes(self) -> [u8; 6] {
        let [a, b, c, _] = self.target.0.to_le_bytes();
        let [d, e] = self.degree.0.to_le_bytes();
        [a, b, c, self.relation as u8, d, e]
    }

    fn from_bytes(&[a, b, c, relation, d, e]: &[u8; 6]) -> Option<Self> {
        Some(Self {
            target: ConceptId(u32::from_le_bytes([a, b, c, 0])),
            relation: *Relation::ALL.get(usize::from(relation))?,
            degree: Degree(u16::from_le_bytes([d, e])).min(Degree::ONE),
        })
    }
}

/// The degrees of one query concept against every concept that it can match.
#[derive(Clone, Debug, Default)]
pub struct Row(HashMap<ConceptId, Degrees>);

impl Row {
    /// How certainly `other` is a kind of the query concept, and how possibly they are the same.
    pub fn get(&self, other: ConceptId) -> Degrees {
        self.0.get(&other).copied().unwrap_or_default()
    }

    /// The concepts with a grade above 0, in no particular order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (ConceptId, Degrees)> {
        self.0.iter().map(|(&concept, &degrees)| (concept, degrees))
    }
}

impl Ontology {
    /// The direct links of a concept. A user's edge between two synsets replaces WordNet's.
    pub fn edges(&self, concept: ConceptId) -> impl Iterator<Item = Edge> {
        let built_in = concept.synset().into_iter().flat_map(wordnet::edges);
        let stated = self.stated_edges(concept);
        let kept = move |edge: &Edge| {
            let target = |bytes| Edge::from_bytes(bytes).map(|edge| edge.target);
            stated.binary_search_by_key(&Some(edge.target), target).is_err()
        };
        let stated = stated.iter().filter_map(Edge::from_bytes);
        stated.filter(|edge| edge.degree > Degree::ZERO).chain(built_in.filter(kept))
    }

    /// The links that the user's files state, with those of degree 0, which cancel WordNet's.
    pub(crate) fn own_edges(&self, concept: ConceptId) -> impl Iterator<Item = Edge> {
        self.stated_edges(concept).iter().filter_map(Edge::from_bytes)
    }

    /// Ordered by target.
    fn stated_edges(&self, concept: ConceptId) -> &[[u8; 6]] {
        self.tables().map_or(&[], |tables| tables.edges.get(concept.0 as usize).as_chunks().0)
    }

    /// The necessity and possibility of `query` against every other concept. The cost follows
    /// the number of concepts below `query`; [`necessity`](Self::necessity) is cheaper for a few.
    pub fn row(&self, query: ConceptId) -> Row {
        self.row_of_any(&[query])
    }

    /// The row of a term that means any of these concepts: the best of their rows.
    pub(crate) fn row_of_any(&self, query: &[ConceptId]) -> Row {
        let mut row = HashMap::default();
        // Where possibility starts, to spread upward only: above and beside the covered concepts.
        let mut starts = Vec::new();
        self.widest_paths(query, Relation::leads_down, |concept, necessity| {
            row.insert(concept, Degrees { necessity, possibility: Degree::ONE });
            for Edge { target, relation, degree } in self.edges(concept) {
                match relation {
                    Relation::Narrower | Relation::Equivalent => {}
                    Relation::Broader if row.contains_key(&target) => {}
                    Relation::Broader => starts.push((Degree::ONE, target)),
                    _ if necessity > degree.complement() => starts.push((degree, target)),
                    _ => {}
                }
            }
        });
        starts.sort_unstable();
        while let Some((possibility, concept)) = starts.pop() {
            if let Entry::Vacant(slot) = row.entry(concept) {
                slot.insert(Degrees { necessity: Degree::ZERO, possibility });
                let passes =
                    |e: &Edge| e.relation.leads_up() && e.degree > possibility.complement();
                starts.extend(self.edges(concept).filter(passes).map(|e| (possibility, e.target)));
            }
        }
        Row(row)
    }

    /// How certainly `other` is a kind of `query`, found by climbing from `other`.
    pub fn necessity(&self, query: ConceptId, other: ConceptId) -> Degree {
        let found = self.ancestors(&[other]).into_iter().find(|&(concept, _)| concept == query);
        found.map_or(Degree::ZERO, |(_, necessity)| necessity)
    }

    /// These concepts and all that cover one of them, each with its necessity, most certain first.
    pub fn ancestors(&self, concepts: &[ConceptId]) -> Vec<(ConceptId, Degree)> {
        let mut found = Vec::new();
        self.widest_paths(concepts, Relation::leads_up, |concept, n| found.push((concept, n)));
        found
    }

    /// Visits each reachable concept once, with the weakest edge of the strongest path to it.
    pub(super) fn widest_paths(
        &self,
        starts: &[ConceptId],
        follows: fn(Relation) -> bool,
        mut visit: impl FnMut(ConceptId, Degree),
    ) {
        let mut seen = HashSet::default();
        // Nearly all edges keep the level, so only the rest pay for a heap.
        let (mut level, mut current, mut weaker) =
            (Degree::ONE, starts.to_vec(), BinaryHeap::new());
        loop {
            while let Some(concept) = current.pop() {
                if !seen.insert(concept) {
                    continue;
                }
                visit(concept, level);
                for edge in self.edges(concept).filter(|edge| follows(edge.relation)) {
                    if edge.degree >= level {
                        current.push(edge.target);
                    } else {
                        weaker.push((edge.degree, edge.target));
                    }
                }
            }
            let Some((degree, concept)) = weaker.pop() else {
                return;
            };
            level = degree;
            current.push(concept);
        }
    }
}

//! The similarity of two words or classes, by Wu and Palmer and by Lin.

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::{ConceptId, Ontology};
use crate::lexicon::{Lexicon, Pos};

/// A measure's value on the pair of senses that it finds most alike.
#[derive(Debug, Serialize)]
pub struct Closest {
    /// From 0 to 1.
    pub similarity: f64,
    /// The two senses, as in `bank#2`, or the labels of the user's concepts.
    pub senses: [String; 2],
    /// The class above both that gives the value, if they share any.
    pub common: Option<String>,
}

/// How alike two names are.
#[derive(Debug, Serialize)]
pub struct Similarity {
    /// By the depth of their deepest common class.
    pub wu_palmer: Closest,
    /// By the information content of their rarest common class.
    pub lin: Closest,
}

/// Compares names, and remembers the information content of the classes that it meets.
pub struct Comparer<'a> {
    ontology: &'a Ontology,
    counts: HashMap<ConceptId, f64>,
    /// By part of speech; the user's concepts have none.
    totals: HashMap<Option<Pos>, f64>,
}

impl<'a> Comparer<'a> {
    /// A comparer for this graph.
    pub fn new(ontology: &'a Ontology) -> Self {
        Self { ontology, counts: HashMap::default(), totals: HashMap::default() }
    }

    /// Compares every sense of one name with every sense of the other, as nouns if both can be
    /// nouns. `None` if either name is unknown.
    pub fn compare(&mut self, names: [&str; 2]) -> Option<Similarity> {
        let ontology = self.ontology;
        let mut senses = names.map(|name| ontology.find(name));
        let is_noun = |&concept: &ConceptId| pos(concept).is_none_or(|pos| pos == Pos::Noun);
        if senses.iter().all(|senses| senses.iter().any(is_noun)) {
            senses.iter_mut().for_each(|senses| senses.retain(is_noun));
        }
        let pairs = || senses[0].iter().flat_map(|&a| senses[1].iter().map(move |&b| [a, b]));
        let closest = |measure: &mut dyn FnMut([ConceptId; 2]) -> (f64, Option<ConceptId>)| {
            let ((similarity, common), pair) =
                pairs().map(|pair| (measure(pair), pair)).min_by(|x, y| y.0.0.total_cmp(&x.0.0))?;
            let sense = |side: usize| {
                ontology
                    .sense_name(names[side], pair[side])
                    .unwrap_or_else(|| ontology.label(pair[side]).into())
            };
            Some(Closest {
                similarity,
                senses: [0, 1].map(sense),
                common: common.map(|common| ontology.label(common).into()),
            })
        };
        let wu_palmer = closest(&mut |pair| {
            let [a, b] = pair.map(|concept| ontology.lineage(concept));
            (a.wu_palmer(&b).into(), a.deepest_common(&b).map(|(common, _)| common))
        })?;
        Some(Similarity { wu_palmer, lin: closest(&mut |[a, b]| self.lin(a, b))? })
    }

    /// `2 IC(common) / (IC(a) + IC(b))`, and that common class.
    fn lin(&mut self, a: ConceptId, b: ConceptId) -> (f64, Option<ConceptId>) {
        if a == b {
            return (1.0, Some(a));
        }
        let [above_a, above_b] = [a, b].map(|concept| self.ontology.ancestors(&[concept]));
        let common: Vec<_> = above_a
            .iter()
            .map(|&(class, _)| class)
            .filter(|class| above_b.iter().any(|(other, _)| other == class))
            .collect();
        // Only the lowest can be the rarest, and counting the highest is slow.
        let is_lowest = |&&class: &&ConceptId| {
            !common.iter().any(|&other| {
                self.ontology
                    .edges(other)
                    .any(|edge| edge.relation == super::Relation::Broader && edge.target == class)
            })
        };
        let lowest: Vec<_> = common.iter().filter(is_lowest).copied().collect();
        let candidates = if lowest.is_empty() { common } else { lowest };
        let Some((shared, class)) = candidates
            .into_iter()
            .map(|class| (self.information(class), class))
            .max_by(|x, y| x.0.total_cmp(&y.0).then(y.1.cmp(&x.1)))
        else {
            return (0.0, None);
        };
        let both = self.information(a) + self.information(b);
        ((2.0 * shared / both.max(f64::MIN_POSITIVE)).min(1.0), Some(class))
    }

    /// How surprising it is to meet a concept or one below it, among those of its kind.
    fn information(&mut self, concept: ConceptId) -> f64 {
        let (ontology, kind) = (self.ontology, pos(concept));
        let is_of_kind = move |other: &ConceptId| pos(*other) == kind;
        let total = *self.totals.entry(kind).or_insert_with(|| {
            (0..ontology.concept_count() as u32)
                .map(ConceptId)
                .filter(is_of_kind)
                .map(frequency)
                .sum()
        });
        let count = *self.counts.entry(concept).or_insert_with(|| {
            let (mut below, mut stack) = (HashSet::default(), vec![concept]);
            while let Some(next) = stack.pop() {
                if below.insert(next) {
                    stack.extend(
                        ontology
                            .edges(next)
                            .filter(|edge| edge.relation.leads_down())
                            .map(|edge| edge.target),
                    );
                }
            }
            below.into_iter().filter(is_of_kind).map(frequency).sum()
        });
        (total / count).ln()
    }
}

fn pos(concept: ConceptId) -> Option<Pos> {
    Some(Lexicon::embedded().synset(concept.synset()?).pos())
}

/// One more than WordNet's count of tagged uses. The user's concepts all count alike.
fn frequency(concept: ConceptId) -> f64 {
    let senses =
        concept.synset().into_iter().flat_map(|id| Lexicon::embedded().synset(id).senses());
    f64::from(1 + senses.map(|sense| sense.tag_count()).sum::<u32>())
}

//! The similarity of two words or classes, by Wu and Palmer and by Lin.

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::{ConceptId, Ontology, Relation, UnknownName};
use crate::lexicon::{Entry, Lexicon, Pos};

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
    /// By concept: one more than WordNet's count of tagged uses. The user's concepts count alike.
    frequencies: Vec<u32>,
    /// Their sums by part of speech; the user's concepts have none.
    totals: HashMap<Option<Pos>, f64>,
    information: HashMap<ConceptId, f64>,
}

/// A measure's value for two concepts, and the class above both that gives it.
type Measured = (f64, Option<ConceptId>);

impl<'a> Comparer<'a> {
    /// A comparer for this graph.
    pub fn new(ontology: &'a Ontology) -> Self {
        let mut frequencies = vec![1; ontology.concept_count()];
        for sense in Lexicon::embedded().entries().flat_map(Entry::senses) {
            frequencies[sense.synset().id.0 as usize] += sense.tag_count();
        }
        let mut totals = HashMap::default();
        for (concept, &frequency) in (0..).map(ConceptId).zip(&frequencies) {
            *totals.entry(pos(concept)).or_default() += f64::from(frequency);
        }
        Self { ontology, frequencies, totals, information: HashMap::default() }
    }

    /// Compares every sense of one name with every sense of the other, as nouns if both can be nouns.
    pub fn compare(&mut self, names: [&str; 2]) -> Result<Similarity, UnknownName> {
        let ontology = self.ontology;
        let mut senses = names.map(|name| ontology.find(name));
        if let Some(side) = senses.iter().position(Vec::is_empty) {
            return Err(ontology.unknown(names[side]));
        }
        let is_noun = |&concept: &ConceptId| pos(concept).is_none_or(|pos| pos == Pos::Noun);
        if senses.iter().all(|senses| senses.iter().any(is_noun)) {
            senses.iter_mut().for_each(|senses| senses.retain(is_noun));
        }
        let mut closest = |measure: fn(&mut Self, ConceptId, ConceptId) -> Measured| {
            let pairs = senses[0].iter().flat_map(|&a| senses[1].iter().map(move |&b| [a, b]));
            let measured = pairs.map(|[a, b]| (measure(self, a, b), [a, b]));
            let best = measured.min_by(|((x, _), _), ((y, _), _)| y.total_cmp(x));
            let ((similarity, common), pair) = best.expect("both names have a sense");
            let label = |concept| ontology.label(concept).to_owned();
            let sense = |side: usize| {
                ontology.sense_name(names[side], pair[side]).unwrap_or_else(|| label(pair[side]))
            };
            Closest { similarity, senses: [0, 1].map(sense), common: common.map(label) }
        };
        Ok(Similarity { wu_palmer: closest(Self::wu_palmer), lin: closest(Self::lin) })
    }

    fn wu_palmer(&mut self, a: ConceptId, b: ConceptId) -> Measured {
        let [a, b] = [a, b].map(|concept| self.ontology.lineage(concept));
        (a.wu_palmer(&b).into(), a.deepest_common(&b).map(|(common, _)| common))
    }

    /// `2 IC(common) / (IC(a) + IC(b))`.
    fn lin(&mut self, a: ConceptId, b: ConceptId) -> Measured {
        if a == b {
            return (1.0, Some(a));
        }
        let classes = self.lowest_common(a, b).into_iter();
        let informed = classes.map(|class| (self.information(class), class));
        let Some((shared, class)) = informed.max_by(|x, y| x.0.total_cmp(&y.0).then(y.1.cmp(&x.1)))
        else {
            return (0.0, None);
        };
        let both = self.information(a) + self.information(b);
        ((2.0 * shared / both.max(f64::MIN_POSITIVE)).min(1.0), Some(class))
    }

    /// Only the lowest common classes can be the rarest, and counting the highest is slow.
    fn lowest_common(&self, a: ConceptId, b: ConceptId) -> HashSet<ConceptId> {
        let [above_a, above_b] = [a, b].map(|concept| {
            HashSet::from_iter(self.ontology.ancestors(&[concept]).iter().map(|&(class, _)| class))
        });
        let common = &above_a & &above_b;
        let edges = common.iter().flat_map(|&class| self.ontology.edges(class));
        let parents = edges.filter(|edge| edge.relation == Relation::Broader);
        let lowest = &common - &parents.map(|edge| edge.target).collect();
        // In a cycle, each class is above another.
        if lowest.is_empty() { common } else { lowest }
    }

    /// How surprising it is to meet a concept or one below it, among those of its part of speech.
    fn information(&mut self, concept: ConceptId) -> f64 {
        *self.information.entry(concept).or_insert_with(|| {
            let (kind, mut count) = (pos(concept), 0.0);
            self.ontology.widest_paths(&[concept], Relation::leads_down, |below, _| {
                if pos(below) == kind {
                    count += f64::from(self.frequencies[below.0 as usize]);
                }
            });
            (self.totals[&kind] / count).ln()
        })
    }
}

fn pos(concept: ConceptId) -> Option<Pos> {
    Some(Lexicon::embedded().synset(concept.synset()?).pos())
}

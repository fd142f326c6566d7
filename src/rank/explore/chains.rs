//! Semantic chains (Subarani): a document as a vector over its nouns' chosen senses, in which a
//! sense gains from its parents and children in the same document.

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use crate::index::{self, DocId, Index, Term};
use crate::lexicon::{Lexicon, Pos, StemKey};
use crate::ontology::{ConceptId, Ontology, Relation};
use crate::text;

/// What an occurrence of a parent or a child counts for.
const LINK_WEIGHT: f32 = 0.5;
/// A concept that occurs less than this, in sum of probabilities, is too doubtful to be named.
const LEAST_NAMED_FREQUENCY: f32 = 0.45;

/// A concept of a document.
#[derive(Clone, Copy)]
pub struct Link {
    pub concept: ConceptId,
    pub weight: f32,
    /// Whether the document probably does mean it.
    pub is_probable: bool,
}

/// A document's chain vector, at length 1 and in order of concept.
pub struct ChainVector(pub Vec<Link>);

impl ChainVector {
    pub fn get(&self, concept: ConceptId) -> Option<&Link> {
        let place = self.0.binary_search_by_key(&concept, |link| link.concept);
        place.ok().map(|place| &self.0[place])
    }

    /// The concepts that both documents probably mean, each with its part in their cosine.
    pub fn shared(&self, other: &Self) -> Vec<(ConceptId, f32)> {
        let shared = |link: &Link| {
            let theirs = other.get(link.concept).filter(|theirs| theirs.is_probable)?;
            link.is_probable.then_some((link.concept, link.weight * theirs.weight))
        };
        self.0.iter().filter_map(shared).collect()
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        let product = |link: &Link| Some(link.weight * other.get(link.concept)?.weight);
        self.0.iter().filter_map(product).sum()
    }
}

/// Makes chain vectors, and remembers what it has looked up.
pub struct Chains<'a> {
    index: &'a Index,
    /// Each concept's idf and parents.
    known: HashMap<ConceptId, (f32, SmallVec<ConceptId, 2>)>,
}

impl<'a> Chains<'a> {
    pub fn new(index: &'a Index) -> Self {
        Self { index, known: HashMap::default() }
    }

    pub fn vector(
        &mut self,
        doc: DocId,
        scale: impl Fn(ConceptId) -> f32,
    ) -> index::Result<ChainVector> {
        let index = self.index;
        let frequencies: Vec<_> =
            index.record(doc).concepts().filter(|&(concept, _)| is_thing(concept)).collect();
        for &(concept, _) in &frequencies {
            if let Entry::Vacant(unknown) = self.known.entry(concept) {
                let idf = idf(index.len(), index.doc_freq(Term::Concept(concept))?);
                unknown.insert((idf, parents(index.ontology(), concept)));
            }
        }
        let weights = weights(
            &frequencies,
            |concept| &self.known[&concept].1,
            |concept| self.known[&concept].0 * scale(concept),
        );
        Ok(normalised(&frequencies, &weights))
    }
}

/// Whether it is a noun or one of the user's concepts.
fn is_thing(concept: ConceptId) -> bool {
    concept.synset().is_none_or(|id| Lexicon::embedded().synset(id).pos() == Pos::Noun)
}

fn parents(ontology: &Ontology, concept: ConceptId) -> SmallVec<ConceptId, 2> {
    ontology
        .edges(concept)
        .filter(|edge| edge.relation == Relation::Broader)
        .map(|edge| edge.target)
        .collect()
}

fn idf(documents: usize, holding: u32) -> f32 {
    (1.0 + documents as f32 / holding.max(1) as f32).ln()
}

/// `(tf + 0.5 Σ tf of parents and children) · idf` for each of a document's concepts, which ascend.
fn weights<'a>(
    frequencies: &[(ConceptId, f32)],
    parents: impl Fn(ConceptId) -> &'a [ConceptId],
    idf: impl Fn(ConceptId) -> f32,
) -> Vec<f32> {
    let mut sums: Vec<_> = frequencies.iter().map(|&(_, frequency)| frequency).collect();
    for (child, &(concept, frequency)) in frequencies.iter().enumerate() {
        let place = |parent| frequencies.binary_search_by_key(parent, |&(concept, _)| concept).ok();
        for parent in parents(concept).iter().filter_map(place) {
            sums[parent] += LINK_WEIGHT * frequency;
            sums[child] += LINK_WEIGHT * frequencies[parent].1;
        }
    }
    frequencies.iter().zip(sums).map(|(&(concept, _), sum)| sum * idf(concept)).collect()
}

fn normalised(frequencies: &[(ConceptId, f32)], weights: &[f32]) -> ChainVector {
    let length =
        weights.iter().map(|weight| weight * weight).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
    let link = |(&(concept, frequency), weight): (&(ConceptId, f32), &f32)| Link {
        concept,
        weight: weight / length,
        is_probable: frequency >= LEAST_NAMED_FREQUENCY,
    };
    ChainVector(frequencies.iter().zip(weights).map(link).collect())
}

/// Names for the heaviest concepts, each by a label that the documents use if it has one, since
/// *bank* reads better than *depository financial institution*. No name is part of another.
pub fn names(
    index: &Index,
    mut concepts: Vec<(ConceptId, f32)>,
    docs: &[DocId],
    most: usize,
) -> Vec<String> {
    concepts.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    let used: HashSet<_> = docs.iter().flat_map(|&doc| index.record(doc).words()).collect();
    let (mut names, mut named) = (Vec::new(), HashSet::default());
    for (concept, _) in concepts {
        if names.len() == most {
            break;
        }
        let is_used = |label: &&str| {
            content_keys(label).next().is_some()
                && content_keys(label).all(|key| used.contains(&key))
        };
        let label = index
            .ontology()
            .labels(concept)
            .find(is_used)
            .unwrap_or(index.ontology().label(concept));
        if content_keys(label).any(|key| !named.contains(&key)) {
            named.extend(content_keys(label));
            names.push(label.to_owned());
        }
    }
    names
}

fn content_keys(label: &str) -> impl Iterator<Item = StemKey> {
    text::content_words(label).map(|(_, stem)| StemKey::of(&stem))
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;
    use crate::rank::explore::linkage::average_linkage;

    #[test]
    fn the_worked_example_has_its_weights_cosines_and_clusters() {
        let example: Value =
            serde_json::from_str(include_str!("../../../tests/fixtures/chains.json")).unwrap();
        let ontology = Ontology::wordnet();
        let is_near = |found: f32, expected: &Value| {
            (f64::from(found) - expected.as_f64().unwrap()).abs() < 2e-6
        };
        let sense = |name: &str| ontology.numbered_sense(name).unwrap();
        let senses = || example["synsets"].as_object().unwrap().keys();
        let documents = example["documents"].as_object().unwrap();
        let holding = |name: &str| {
            documents.values().filter(|document| document.get(name).is_some()).count() as u32
        };
        let known: HashMap<_, _> = senses()
            .map(|name| {
                (sense(name), (name, idf(4, holding(name)), parents(&ontology, sense(name))))
            })
            .collect();

        let vector = |(id, document): (&String, &Value)| {
            let mut frequencies: Vec<_> = senses()
                .filter_map(|name| Some((sense(name), document[name].as_f64()? as f32)))
                .collect();
            frequencies.sort_by_key(|&(concept, _)| concept);
            let weights =
                weights(&frequencies, |concept| &known[&concept].2, |concept| known[&concept].1);
            for ((concept, _), &weight) in frequencies.iter().zip(&weights) {
                assert!(
                    is_near(weight, &example["weights"][id][known[concept].0]),
                    "{id} {weight}"
                );
            }
            normalised(&frequencies, &weights)
        };
        let vectors: Vec<_> = documents.iter().map(vector).collect();
        let cosines: Vec<Vec<_>> =
            vectors.iter().map(|a| vectors.iter().map(|b| a.cosine(b)).collect()).collect();
        for (a, b) in (0..4).flat_map(|a| (a + 1..4).map(move |b| (a, b))) {
            assert!(is_near(cosines[a][b], &example["cosine"][format!("d{}-d{}", a + 1, b + 1)]));
        }
        let ids = |cluster: Vec<usize>| {
            cluster.iter().map(|place| format!("d{}", place + 1)).collect::<Value>()
        };
        assert_eq!(
            average_linkage(cosines, 0.2).into_iter().map(ids).collect::<Value>(),
            example["clusters"]
        );
    }
}

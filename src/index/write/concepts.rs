//! Which concepts a document is indexed under.

use crate::annotate::{Annotation, UnitKind};
use crate::ontology::ConceptId;

/// A document of up to this many content words has little but its doubtful senses to be found by.
const SHORT_WORDS: usize = 30;
/// The weight that a concept needs in a short document and in a longer one, to be in its record.
const LEAST_WEIGHTS: [f32; 2] = [0.2, 0.45];
/// Postings hold no weights, so a concept needs this much to be in them at all.
const LEAST_POSTED_WEIGHT: f32 = 0.3;

/// From this probability on, the sense of a compound's word counts as certain, since at less than
/// its full weight a long document would lose it.
const LIKELY_PART: f32 = 0.6;

/// A mention is a concept's number above this many bits of weight.
const WEIGHT_BITS: u32 = 8;
const CERTAIN: u32 = (1 << WEIGHT_BITS) - 1;

/// The concepts of one document at a time.
#[derive(Default)]
pub struct Concepts {
    mentions: Vec<u32>,
    weights: Vec<(ConceptId, f32)>,
    posted: Vec<u32>,
}

impl Concepts {
    /// Sums each concept's probabilities over a document with this many content words.
    pub fn weigh(&mut self, annotation: &Annotation, length: usize) {
        self.list_mentions(annotation);
        self.mentions.sort_unstable();
        let least = LEAST_WEIGHTS[usize::from(length > SHORT_WORDS)];
        self.weights.resize(self.mentions.len(), (ConceptId(0), 0.0));
        let (mut len, mut sum) = (0, 0u64);
        // Where one concept's mentions end cannot be predicted, so nothing branches on it.
        for (at, mention) in self.mentions.iter().enumerate() {
            let concept = mention >> WEIGHT_BITS;
            let is_last =
                self.mentions.get(at + 1).is_none_or(|next| next >> WEIGHT_BITS != concept);
            sum += u64::from(mention & CERTAIN);
            self.weights[len] = (ConceptId(concept), sum as i64 as f32 / CERTAIN as f32);
            len += usize::from(is_last & (self.weights[len].1 >= least));
            sum *= u64::from(!is_last);
        }
        self.weights.truncate(len);
        let posted = self.weights.iter().filter(|&&(_, weight)| weight >= LEAST_POSTED_WEIGHT);
        self.posted.clear();
        self.posted.extend(posted.map(|(concept, _)| concept.0));
    }

    /// The concepts for the record, ascending.
    pub fn weights(&self) -> &[(ConceptId, f32)] {
        &self.weights
    }

    /// The numbers of those for the postings.
    pub fn posted(&self) -> &[u32] {
        &self.posted
    }

    fn list_mentions(&mut self, annotation: &Annotation) {
        let mention = |concept: ConceptId, weight: f32| {
            concept.0 << WEIGHT_BITS | u32::from((weight * CERTAIN as f32 + 0.5) as u8)
        };
        self.mentions.clear();
        self.mentions.extend(annotation.concepts.iter().map(|&(concept, p)| mention(concept, p)));
        // Few units weigh other than their probabilities, so it is quicker to put them right afterwards.
        for unit in &annotation.units {
            let is_stop = annotation.words[unit.words.start as usize].stop;
            if (unit.kind != UnitKind::Word) | is_stop {
                for at in unit.concepts.start as usize..unit.concepts.end as usize {
                    let (concept, probability) = annotation.concepts[at];
                    self.mentions[at] =
                        mention(concept, weight(unit.kind, is_stop, concept, probability));
                }
            }
        }
    }
}

/// What one mention adds to a concept's weight. `is_stop` tells of the unit's first word.
fn weight(kind: UnitKind, is_stop: bool, concept: ConceptId, probability: f32) -> f32 {
    match kind {
        UnitKind::Word if is_stop => 0.0,
        // A label stands for all of its concepts at once, however many share it.
        _ if kind == UnitKind::Label || concept.synset().is_none() => kind.weight(),
        UnitKind::Part if probability >= LIKELY_PART => kind.weight(),
        _ => kind.weight() * probability,
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::annotate::{Annotator, Wsd};
    use crate::lexicon::{Lexicon, Translations};
    use crate::ontology::Ontology;

    #[test]
    fn weights_are_the_sums_of_probabilities() {
        let mut annotator =
            Annotator::new(&Ontology::wordnet(), &Translations::embedded(), Wsd::Learned);
        let (mut annotation, mut concepts) = (Annotation::default(), Concepts::default());
        for synset in Lexicon::embedded().synsets().step_by(997) {
            annotator.annotate(&[synset.definition(), synset.gloss()], &mut annotation);
            let mut sums = BTreeMap::<ConceptId, f32>::new();
            for unit in &annotation.units {
                let is_stop = annotation.words_of(unit)[0].stop;
                for &(concept, probability) in annotation.concepts_of(unit) {
                    *sums.entry(concept).or_default() +=
                        weight(unit.kind, is_stop, concept, probability);
                }
            }
            concepts.weigh(&annotation, 0);
            assert!(concepts.weights().is_sorted_by(|a, b| a.0 < b.0));
            for (concept, weight) in concepts.weights() {
                assert!((sums.remove(concept).unwrap() - weight).abs() < 0.02);
            }
            assert!(sums.values().all(|&left_out| left_out < LEAST_WEIGHTS[0] + 0.02));
        }
    }
}

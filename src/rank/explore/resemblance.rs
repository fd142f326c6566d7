//! How much documents resemble one another, for `similar` and `group`.

use foldhash::HashSet;

use super::chains::{ChainVector, Chains};
use crate::index::{self, DocId, Index};
use crate::lexicon::{GLOSS_DIMENSIONS, StemKey};
use crate::ontology::ConceptId;
use crate::query::{Stage, Stages};
use crate::rank::PROFILED_WORDS;
use crate::themes::{Model, Topic, Topics};
use crate::vector::{add_scaled, dot, unit};

const COMMON_SENSE_WEIGHT: f32 = 0.4;

/// A number for each way of comparing two documents: a cosine, or its weight.
#[derive(Clone, Copy)]
pub struct Mix {
    pub chains: f32,
    pub words: f32,
    pub glosses: f32,
    pub topics: f32,
}

impl Mix {
    /// The weights of the stages that are on, scaled to sum to 1. Keyword mode leaves tf-idf words.
    pub fn within(self, stages: Stages) -> Self {
        let on = |stage, weight| if stages.has(stage) { weight } else { 0.0 };
        let weights = [
            on(Stage::Relations, self.chains),
            self.words,
            on(Stage::Glosses, self.glosses),
            on(Stage::Themes, self.topics),
        ];
        let [chains, words, glosses, topics] =
            weights.map(|weight| weight / weights.iter().sum::<f32>());
        Self { chains, words, glosses, topics }
    }

    /// The sum of these cosines under the weights.
    pub fn of(self, cosines: Self) -> f32 {
        self.chains * cosines.chains
            + self.words * cosines.words
            + self.glosses * cosines.glosses
            + self.topics * cosines.topics
    }
}

/// What all the documents are known to have.
#[derive(Default)]
pub struct Common {
    /// These tell none apart, and are left out.
    pub words: HashSet<StemKey>,
    /// The senses of those words. They count for less, since WordNet often lacks the right one,
    /// as for a name, and all documents then get the same wrong one.
    pub concepts: HashSet<ConceptId>,
}

/// A document in each of the forms in which it is compared. All have length 1.
pub struct Portrait {
    pub chains: ChainVector,
    /// Log tf · idf, in order of key. Unlike reranking, this needs the rarest words too.
    words: Vec<(StemKey, f32)>,
    glosses: [f32; GLOSS_DIMENSIONS],
    topics: Topic,
}

pub fn portraits(index: &Index, docs: &[DocId], common: &Common) -> index::Result<Vec<Portrait>> {
    let (mut chains, mut words) = (Chains::new(index), Vec::new());
    let mut topics = Topics::new(index.model());
    let portrait = |&doc: &DocId| {
        index.record(doc).read_words(PROFILED_WORDS, &mut words);
        words.retain(|word| !common.words.contains(word));
        let chains = chains.vector(doc, |concept| {
            if common.concepts.contains(&concept) { COMMON_SENSE_WEIGHT } else { 1.0 }
        })?;
        Ok(Portrait::new(chains, topics.of(&words), &mut words, index.model()))
    };
    docs.iter().map(portrait).collect()
}

impl Portrait {
    fn new(chains: ChainVector, topics: Topic, wording: &mut [StemKey], model: &Model) -> Self {
        let (mut words, mut glosses) = (Vec::new(), [0.0; _]);
        wording.sort_unstable();
        for run in wording.chunk_by(StemKey::eq) {
            let weight = (1.0 + (run.len() as f32).ln()) * model.idf(run[0]);
            words.push((run[0], weight));
            if let Some(vector) = run[0].gloss_vector() {
                add_scaled(&mut glosses, weight, vector);
            }
        }
        let length = words.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
        words.iter_mut().for_each(|(_, weight)| *weight /= length.max(f32::MIN_POSITIVE));
        Self { chains, words, glosses: unit(glosses), topics }
    }

    pub fn cosines(&self, other: &Self) -> Mix {
        let product = |&(word, weight): &(StemKey, f32)| {
            let place = other.words.binary_search_by_key(&word, |&(word, _)| word).ok()?;
            Some(weight * other.words[place].1)
        };
        Mix {
            chains: self.chains.cosine(&other.chains),
            words: self.words.iter().filter_map(product).sum(),
            glosses: dot(&self.glosses, &other.glosses),
            topics: dot(&self.topics, &other.topics),
        }
    }
}

//! Trains the sense model on SemCor.
//!
//! WordNet's tag counts and sense order come from SemCor too, so a model looks better on SemCor
//! than it is. The features' weights are therefore fitted on every fifth document, with tables
//! that never saw it. Then the tables are trained again on all the documents.

use super::collocations::{self, Instance};
use super::glosses::Corpus;
use super::matrix::Matrix;
use super::priors::{Signs, Tags};
use super::{Labelled, signatures, weights};
use crate::annotate::learned::Learned;
use crate::annotate::learned::cues::{COLLOCATION_SLOTS, Links, PATTERN_SLOTS};
use crate::annotate::learned::model::{Glosses, Model, RANK, VECTOR_LENGTH, Vector, feature};
use crate::annotate::learned::profiles::Profiles;
use crate::annotate::lexemes::{Lexemes, MOST_SENSES};
use crate::annotate::math;
use crate::annotate::passage::{Genre, Target};
use crate::lexicon::{Entry, Lexicon, Sense};

/// Scores are scaled by this, since other texts are harder than more of SemCor.
const CAUTION: f32 = 0.85;

/// How many other synsets each tagged word is contrasted with.
const CONTRASTS: usize = 12;

pub struct Trainer<'a> {
    pub lexicon: &'static Lexicon,
    pub lexemes: &'a Lexemes,
    pub corpus: &'a Corpus,
    pub glosses: Glosses,
    /// Each SemCor document is one passage.
    pub documents: &'a [Labelled],
}

impl Trainer<'_> {
    pub fn train(&self) -> Model {
        let part = |is_held_out| {
            let numbered =
                (0..).zip(self.documents).filter(|(nth, _)| (nth % 5 == 0) == is_held_out);
            Vec::from_iter(numbered.map(|(_, document)| document))
        };
        let (held_out, most, all) = (part(true), part(false), Vec::from_iter(self.documents));
        let signs = self.signs(&most, &held_out);
        let sign_weights = signs.fit(&self.tags(&held_out));
        let mut base = self.base(signs.priors(&sign_weights), &signs.graph);
        weights::fit(&mut base, self.lexicon, self.lexemes, &held_out);
        let mut draft = self.supervised(&base, &signs.graph, &most);
        weights::fit(&mut draft, self.lexicon, self.lexemes, &held_out);
        let [full, quick] = [Genre::Query, Genre::Document]
            .map(|genre| 100.0 * self.accuracy(&draft, &held_out, genre));
        eprintln!("held-out words of several senses: {full:.2}% right; {quick:.2}% with shortcuts");

        let signs = self.signs(&all, &[]);
        base.priors = signs.priors(&sign_weights).leak();
        let mut model =
            Model { weights: draft.weights, ..self.supervised(&base, &signs.graph, &all) };
        for weights in &mut model.weights {
            weights[feature::TOPICAL_SCORE..].iter_mut().for_each(|weight| *weight *= CAUTION);
        }
        model
    }

    fn signs(&self, documents: &[&Labelled], held_out: &[&Labelled]) -> Signs {
        let dense = |vector: &Vector| vector.map(|value| f32::from(value) / VECTOR_LENGTH);
        let vectors: Vec<_> = self.glosses.vectors.iter().map(dense).collect();
        Signs::new(self.lexicon, self.corpus, &vectors, &self.tags(documents), &self.tags(held_out))
    }

    /// A model that takes nothing from SemCor but its priors.
    fn base(&self, priors: Vec<i8>, graph: &Matrix) -> Model {
        let (words, weights) = signatures::train(self.lexicon, self.corpus, graph);
        Model {
            glosses: self.glosses,
            priors: priors.leak(),
            signature_words: words.leak(),
            signature_weights: weights.leak(),
            collocations: vec![0; COLLOCATION_SLOTS + MOST_SENSES].leak(),
            cue_patterns: vec![[0; RANK]; PATTERN_SLOTS].leak(),
            synset_patterns: vec![[0; RANK]; self.lexicon.synset_count()].leak(),
            weights: [[0.0; feature::COUNT]; 4],
        }
    }

    /// Adds to `base` what the documents and WordNet's examples teach.
    fn supervised(&self, base: &Model, graph: &Matrix, documents: &[&Labelled]) -> Model {
        let graph = graph.plus(&self.cooccurrences(documents));
        let (words, weights) = signatures::train(self.lexicon, self.corpus, &graph);
        let examples = Vec::from_iter(&self.corpus.examples);
        let contrasts = self.contrasts(base, &[&examples, documents].concat());
        let mut examples = self.instances(base, &examples, Genre::Query);
        // WordNet gives examples for rare senses as readily as for common ones.
        examples.iter_mut().for_each(|example| example.offsets.fill(0.0));
        let local = collocations::train(
            self.lexicon,
            &contrasts,
            [&examples, &self.instances(base, documents, Genre::Query)],
        );
        Model {
            signature_words: words.leak(),
            signature_weights: weights.leak(),
            collocations: local.collocations.leak(),
            cue_patterns: local.cue_patterns.leak(),
            synset_patterns: local.synset_patterns.leak(),
            ..*base
        }
    }

    fn accuracy(&self, model: &Model, documents: &[&Labelled], genre: Genre) -> f64 {
        let instances = self.instances(model, documents, genre);
        let is_right =
            |instance: &&Instance| instance.answer >> math::argmax(&instance.offsets) & 1 == 1;
        instances.iter().filter(is_right).count() as f64 / instances.len() as f64
    }

    fn entry(&self, target: &Target) -> Entry<'static> {
        self.lexicon.entry(
            self.lexemes.get(target.lexeme).entry.expect("training has only WordNet's words"),
        )
    }

    fn right_senses(&self, document: &Labelled) -> impl Iterator<Item = (u32, Sense<'static>)> {
        document.answers.iter().flat_map(move |&(target, answer)| {
            let target = &document.passage.targets[target];
            let senses = self
                .entry(target)
                .senses()
                .filter(move |sense| answer >> (sense.number() - 1) & 1 == 1);
            senses.map(|sense| (target.item, sense))
        })
    }

    fn tags(&self, documents: &[&Labelled]) -> Vec<Tags> {
        let tags = |document: &&Labelled| {
            let mut tags: Tags = self.right_senses(document).map(|(_, sense)| sense).collect();
            tags.sort_by_key(|sense| sense.id);
            tags
        };
        documents.iter().map(tags).collect()
    }

    /// The words with known senses, each to be told from synsets that stood elsewhere. Unlike
    /// [`instances`](Self::instances), this learns from words that have only one sense too.
    fn contrasts(&self, base: &Model, passages: &[&Labelled]) -> Vec<Instance> {
        let (mut profiles, mut links, mut found) =
            (Profiles::default(), Links::default(), Vec::new());
        profiles.update(self.lexemes, self.lexicon, base);
        let mut pools: [Vec<_>; 4] = Default::default();
        for Labelled { passage, answers } in passages {
            links.find(&passage.items, &profiles);
            for &(target, answer) in answers {
                let target = &passage.targets[target];
                let (pos, synset) = (
                    profiles.get(target.lexeme).pos,
                    self.entry(target).synsets()[answer.trailing_zeros() as usize],
                );
                if !passage.items[target.item as usize].is_stop {
                    pools[usize::from(pos)].push(synset);
                    found.push((links.cues(&passage.items, target.item as usize), pos, synset));
                }
            }
        }
        let mut rng = fastrand::Rng::with_seed(4);
        let contrast = |(cues, pos, synset): (_, u8, _)| {
            let pool = &pools[usize::from(pos)];
            let others = (0..CONTRASTS).map(|_| pool[rng.u32(..pool.len() as u32) as usize]);
            Instance {
                cues,
                key: None,
                pos,
                synsets: [synset].into_iter().chain(others).collect(),
                offsets: vec![0.0; 1 + CONTRASTS],
                answer: 1,
            }
        };
        found.into_iter().map(contrast).collect()
    }

    /// A graph that links the senses that SemCor has close together.
    fn cooccurrences(&self, documents: &[&Labelled]) -> Matrix {
        let mut edges = Vec::new();
        for document in documents {
            let is_content = |(item, _): &(u32, _)| !document.passage.items[*item as usize].is_stop;
            let senses: Vec<_> = self.right_senses(document).filter(is_content).collect();
            for (at, (item, sense)) in senses.iter().enumerate() {
                for (_, other) in senses[at + 1..]
                    .iter()
                    .take(2)
                    .filter(|(later, _)| (1..=4).contains(&(later - item)))
                {
                    let weight = 2.0 * self.corpus.idf(sense.entry) * self.corpus.idf(other.entry);
                    edges.push((sense.synset().id.0, other.synset().id.0, weight));
                }
            }
        }
        Matrix::graph(self.lexicon.synset_count(), edges, 2.0)
    }

    /// The words with known senses, each with the scores that `base` gives.
    fn instances(&self, base: &Model, passages: &[&Labelled], genre: Genre) -> Vec<Instance> {
        let (mut learned, mut links, mut instances) =
            (Learned::new(base, self.lexicon), Links::default(), Vec::new());
        for labelled in passages {
            let mut passage = labelled.passage.clone();
            learned.disambiguate(&mut passage, self.lexemes, genre);
            links.find(&passage.items, &learned.profiles);
            // An echo's probabilities have moved.
            let labelled = Labelled { passage, answers: labelled.answers.clone() };
            let passage = &labelled.passage;
            for (target, answer) in labelled.targets() {
                let profile = learned.profiles.get(target.lexeme);
                let probabilities = &passage.probabilities.as_flattened()[target.senses()];
                instances.push(Instance {
                    cues: links.cues(&passage.items, target.item as usize),
                    key: Some(profile.key),
                    pos: profile.pos,
                    synsets: self.entry(target).synsets().to_vec(),
                    offsets: probabilities.iter().map(|p| math::ln(p + 1e-9)).collect(),
                    answer,
                });
            }
        }
        instances
    }
}

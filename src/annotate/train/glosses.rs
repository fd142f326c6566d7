//! WordNet's glosses as a corpus, which the lexicon disambiguates by itself.

use super::Labelled;
use super::matrix::{self, Matrix};
use super::vectors::Dense;
use crate::annotate::analysis::analyzer::Analyzer;
use crate::annotate::analysis::grouping::Text;
use crate::annotate::annotation::{Annotation, UnitKind};
use crate::annotate::math;
use crate::annotate::passage::{Genre, Passage};
use crate::lexicon::{Entry, Lexicon, Sense, Synset, SynsetId};

/// A content word of a gloss.
struct GlossWord {
    synset: SynsetId,
    entry: Entry<'static>,
    /// 1 in a definition, and less in an example.
    weight: f32,
}

pub struct Corpus {
    lexicon: &'static Lexicon,
    words: Vec<GlossWord>,
    /// The examples, in which the synset's own word has a known sense.
    pub examples: Vec<Labelled>,
    /// By lemma, how many glosses hold it, plus a share of its tag count.
    pub frequencies: Vec<f32>,
    /// By lemma, from 0 to 1.
    pub idf: Vec<f32>,
}

impl Corpus {
    pub fn read(analyzer: &mut Analyzer) -> Self {
        let lexicon = analyzer.forms.grammar.lexicon;
        let mut corpus = Self {
            lexicon,
            words: Vec::new(),
            examples: Vec::new(),
            frequencies: vec![0.0; lexicon.lemma_count()],
            idf: Vec::new(),
        };
        for synset in lexicon.synsets() {
            let start = corpus.words.len();
            corpus.read_sentence(analyzer, synset, synset.definition(), false);
            for example in synset.examples() {
                corpus.read_sentence(analyzer, synset, example, true);
            }
            let mut lemmas: Vec<_> =
                corpus.words[start..].iter().map(|word| word.entry.lemma_id()).collect();
            lemmas.sort();
            lemmas.dedup();
            lemmas.iter().for_each(|lemma| corpus.frequencies[lemma.0 as usize] += 1.0);
        }
        for entry in lexicon.entries() {
            corpus.frequencies[entry.lemma_id().0 as usize] += entry.tag_count() as f32 / 4.0;
        }
        let total = lexicon.synset_count() as f32;
        let idf = |frequency: &f32| math::ln(total / (frequency + 10.0)) / math::ln(total / 10.0);
        corpus.idf = corpus.frequencies.iter().map(idf).collect();
        corpus
    }

    fn read_sentence(
        &mut self,
        analyzer: &mut Analyzer,
        synset: Synset,
        sentence: &str,
        is_example: bool,
    ) {
        let (mut annotation, mut passage) = (Annotation::default(), Passage::default());
        analyzer.tokenize(&[sentence], &mut annotation);
        if annotation.words.is_empty() {
            return;
        }
        let text = Text { parts: &[sentence], words: &annotation.words };
        analyzer.group_and_tag(text, 0, Genre::Document, &mut passage);
        let lexemes = &analyzer.forms.lexemes;
        let own_sense = |lexemes: &crate::annotate::lexemes::Lexemes, lexeme| {
            lexemes
                .senses(lexeme)
                .iter()
                .position(|sense| is_example && sense.0 == synset.id.into())
        };
        for item in &mut passage.items {
            let mut readings = lexemes.readings(item.traits.readings).iter();
            if let Some(own) = readings.find(|reading| own_sense(lexemes, reading.lexeme).is_some())
            {
                item.lexeme = Some(own.lexeme);
                item.set_tag(own.pos.into());
            }
        }
        analyzer.find_targets(text, Genre::Document, &mut passage);
        let lexemes = &analyzer.forms.lexemes;
        let mut answers = Vec::new();
        for (index, target) in
            passage.targets.iter().enumerate().filter(|(_, target)| target.kind != UnitKind::Part)
        {
            if let Some(sense) = own_sense(lexemes, target.lexeme) {
                answers.push((index, 1 << sense));
            } else if let Some(entry) = lexemes
                .get(target.lexeme)
                .entry
                .filter(|_| !passage.items[target.item as usize].is_stop)
            {
                let (entry, weight) =
                    (self.lexicon.entry(entry), if is_example { 0.5 } else { 1.0 });
                self.words.push(GlossWord { synset: synset.id, entry, weight });
            }
        }
        if !answers.is_empty() {
            self.examples.push(Labelled { passage, answers });
        }
    }

    pub fn idf(&self, entry: Entry) -> f32 {
        self.idf[entry.lemma_id().0 as usize]
    }

    /// Synsets by lemmas: each synset's own words and those of its gloss.
    pub fn bags(&self) -> Matrix {
        let own = self
            .lexicon
            .entries()
            .flat_map(|entry| entry.synsets().iter().map(move |&synset| (synset, entry, 2.0)));
        let glossed = self.words.iter().map(|word| (word.synset, word.entry, word.weight));
        let cells = own
            .chain(glossed)
            .map(|(synset, entry, weight)| (synset.0, entry.lemma_id().0, weight));
        let rows = self.lexicon.synset_count();
        let counts = Matrix::new(rows, cells.collect(), 2.0);
        Matrix::new(
            rows,
            counts
                .cells()
                .map(|(synset, lemma, count)| (synset, lemma, count * self.idf[lemma as usize]))
                .collect(),
            f32::MAX,
        )
    }

    /// WordNet's relations as a graph.
    pub fn relations(&self) -> Matrix {
        let edges = |synset: Synset| {
            synset.relations().map({
                let id = synset.id.0;
                move |(_, target)| (id, target.0, 1.0)
            })
        };
        Matrix::graph(self.lexicon.synset_count(), self.lexicon.synsets().flat_map(edges), 1.0)
    }

    /// Links each gloss word to its likeliest sense, given a smoothed count for every sense.
    pub fn link(&self, vectors: &[Dense], count: impl Fn(Sense) -> f32) -> Linked {
        let (relations, mut edges) = (self.relations(), Vec::new());
        let mut uses = vec![0.0; self.lexicon.entries().map(|entry| entry.synsets().len()).sum()];
        for word in &self.words {
            let (from, related) = (word.synset.0, relations.row(word.synset.0));
            let score = |sense: Sense| {
                let to = sense.synset().id.0;
                let is_related = related.binary_search_by_key(&to, |cell| cell.0).is_ok();
                let cosine = matrix::dot(&vectors[from as usize], &vectors[to as usize]);
                math::ln(count(sense)) + 8.0 * cosine + 2.0 * f32::from(is_related)
            };
            let mut probabilities: Vec<_> = word.entry.senses().map(score).collect();
            super::softmax(&mut probabilities);
            let best = math::argmax(&probabilities);
            let weight = 1.5 * probabilities[best] * word.weight * self.idf(word.entry);
            edges.push((from, word.entry.synsets()[best].0, weight));
            word.entry
                .sense_ids()
                .zip(probabilities)
                .for_each(|(sense, p)| uses[sense as usize] += p);
        }
        Linked { graph: relations.plus(&Matrix::graph(relations.rows(), edges, f32::MAX)), uses }
    }
}

/// The glosses, disambiguated.
pub struct Linked {
    /// The relations, plus an edge from each synset to the senses in its gloss.
    pub graph: Matrix,
    /// By sense, how often the glosses use it.
    pub uses: Vec<f32>,
}

//! Learns a [`Model`] from a sample of documents, by factorising its tf-idf matrix twice: freely for
//! topic vectors, which rank best, and without negative numbers for clouds, which people can read.

use std::cmp::Reverse;

use super::model::{Model, TOPIC_DIMENSIONS, Word};
use crate::annotate::{Annotation, Annotator, FormId, StemId};
use crate::lexicon::StemKey;
use crate::text::Script;
use crate::vector::{self, Sparse};

const MAX_SAMPLED_DOCUMENTS: usize = 20_000;
const MAX_SAMPLED_WORDS: usize = 600_000;
/// Only a document's opening is sampled.
pub const MAX_SAMPLED_WORDS_EACH: usize = 500;
const MAX_VOCABULARY: usize = 12_000;

/// Below this, what words occur together is mostly chance.
const LEAST_DOCUMENTS: usize = 200;
const DOCUMENTS_PER_THEME: usize = 25;
const THEMES: usize = 48;
const TOPIC_ITERATIONS: usize = 3;
const THEME_ITERATIONS: usize = 18;
const MAX_CLOUD_TERMS: usize = 200;
const LEAST_CLOUD_WEIGHT: f32 = 0.01;

/// How many documents to learn from, given their lengths in the order in which they would be taken.
pub fn sample_size(lengths: impl Iterator<Item = usize>) -> usize {
    let mut words = 0;
    let fits = |length: &usize| {
        words += MAX_SAMPLED_WORDS_EACH.min(*length);
        words <= MAX_SAMPLED_WORDS
    };
    lengths.take(MAX_SAMPLED_DOCUMENTS).take_while(fits).count()
}

impl Model {
    pub fn learn<'a>(texts: impl Iterator<Item = &'a str>, annotator: Annotator) -> Self {
        let (mut words, matrix) = Sample::read(texts, annotator).weigh();
        let documents = matrix.rows().len();
        let (mut directions, mut themes) = (Vec::new(), Vec::new());
        if documents >= LEAST_DOCUMENTS {
            let topics;
            (topics, themes) = rayon::join(|| topic_vectors(&matrix), || clouds(&matrix));
            for (word, topic) in words.iter_mut().zip(topics) {
                word.length = vector::dot(&topic, &topic).sqrt();
                directions.extend(vector::quantise(topic).map(i8::cast_unsigned));
            }
        }
        Self::new(words, directions.into(), themes, idf(documents, 1))
    }
}

fn idf(documents: usize, holding: u32) -> f32 {
    ((documents as f32 + 1.0) / (holding as f32 + 0.5)).ln().max(0.1)
}

/// The content words of the sampled documents, in the annotator's numbers.
struct Sample {
    annotator: Annotator,
    /// Each document's stems and their counts.
    bags: Vec<Vec<(u32, u32)>>,
    /// Each form's stem and count.
    forms: Vec<(u32, u32)>,
}

impl Sample {
    fn read<'a>(texts: impl Iterator<Item = &'a str>, mut annotator: Annotator) -> Self {
        let (mut bags, mut forms, mut stems, mut annotation) =
            (Vec::new(), Vec::new(), Vec::new(), Annotation::default());
        for text in texts {
            annotator.tokenize(&[text], &mut annotation);
            forms.resize(annotator.form_count(), (0, 0));
            stems.clear();
            let content =
                annotation.words.iter().filter(|word| !word.stop && word.script != Script::Number);
            for word in content.take(MAX_SAMPLED_WORDS_EACH) {
                let (stem, count) = &mut forms[word.form.0 as usize];
                (*stem, *count) = (word.stem.0, *count + 1);
                stems.push(word.stem.0);
            }
            stems.sort_unstable();
            bags.push(stems.chunk_by(u32::eq).map(|run| (run[0], run.len() as u32)).collect());
        }
        Self { annotator, bags, forms }
    }

    /// The vocabulary, and the documents as rows of log tf · idf at length 1.
    fn weigh(self) -> (Vec<Word>, Sparse) {
        let stems = self.forms.len();
        let (mut holding, mut commonest) = (vec![0u32; stems], vec![(0, 0); stems]);
        self.bags.iter().flatten().for_each(|&(stem, _)| holding[stem as usize] += 1);
        for (form, &(stem, count)) in (0..).zip(&self.forms) {
            commonest[stem as usize] = commonest[stem as usize].max((count, form));
        }
        let mut kept: Vec<usize> = (0..stems).filter(|&stem| holding[stem] > 1).collect();
        kept.sort_by_key(|&stem| Reverse(holding[stem]));
        kept.truncate(MAX_VOCABULARY);

        let (mut rows, mut words) = (vec![None; stems], Vec::new());
        for stem in kept {
            rows[stem] = Some(words.len() as u32);
            words.push(Word {
                key: StemKey::of(self.annotator.stem(StemId(stem as u32))),
                spelling: self.annotator.normal(FormId(commonest[stem].1)).into(),
                idf: idf(self.bags.len(), holding[stem]),
                length: 0.0,
            });
        }
        let mut matrix = Sparse::new(words.len());
        for bag in &self.bags {
            let cells = bag.iter().filter_map(|&(stem, count)| {
                let row = rows[stem as usize]?;
                Some((row, (1.0 + (count as f32).ln()) * words[row as usize].idf))
            });
            let norm = cells.clone().map(|(_, value)| value * value).sum::<f32>().sqrt();
            matrix.push_row(cells.map(|(row, value)| (row, value / norm)));
        }
        (words, matrix)
    }
}

/// Latent semantic analysis by subspace iteration. Only angles are used, so the axes need no sorting.
fn topic_vectors(matrix: &Sparse) -> Vec<[f32; TOPIC_DIMENSIONS]> {
    let mut words = vector::random(matrix.columns);
    for _ in 0..TOPIC_ITERATIONS {
        words = vector::orthonormalise(&vector::transposed_product(
            matrix,
            &vector::product(matrix, &words),
        ));
    }
    words
}

/// Non-negative factorisation by Lee and Seung's multiplicative updates.
fn clouds(matrix: &Sparse) -> Vec<Vec<(u32, f32)>> {
    type Factors = Vec<[f32; THEMES]>;
    let themes = THEMES.min(matrix.rows().len() / DOCUMENTS_PER_THEME);
    let mut random = fastrand::Rng::with_seed(1);
    let start = |_| {
        std::array::from_fn(|theme| if theme < themes { random.f32().powi(4) + 0.01 } else { 0.0 })
    };
    let mut words: Factors = (0..matrix.columns).map(start).collect();
    let mut documents = vector::product(matrix, &words);
    let update = |factors: &mut Factors, wanted: Factors, others: &Factors| {
        let present = vector::transform(factors, &vector::gram(others));
        let ratios = wanted.as_flattened().iter().zip(present.as_flattened());
        for (factor, (wanted, present)) in factors.as_flattened_mut().iter_mut().zip(ratios) {
            // The floor keeps factors from sinking into subnormal numbers, which are slow.
            *factor = (*factor * wanted / (present + 1e-9)).max(1e-9);
        }
    };
    for _ in 0..THEME_ITERATIONS {
        update(&mut words, vector::transposed_product(matrix, &documents), &documents);
        update(&mut documents, vector::product(matrix, &words), &words);
    }
    let mut clouds: Vec<_> = (0..themes)
        .map(|theme| {
            let mut terms: Vec<(u32, f32)> =
                (0..).zip(words.iter().map(|word| word[theme])).collect();
            terms.sort_by(|a, b| b.1.total_cmp(&a.1));
            terms.truncate(MAX_CLOUD_TERMS);
            let mass = terms.iter().map(|term| term.1).sum::<f32>()
                * documents.iter().map(|document| document[theme]).sum::<f32>();
            let heaviest = terms.first().map_or(1.0, |term| term.1);
            terms
                .iter_mut()
                .for_each(|(_, weight)| *weight = (*weight / heaviest * 1000.0).round() / 1000.0);
            terms.retain(|&(_, weight)| weight >= LEAST_CLOUD_WEIGHT);
            (mass, terms)
        })
        .filter(|(_, terms)| !terms.is_empty())
        .collect();
    clouds.sort_by(|a, b| b.0.total_cmp(&a.0));
    clouds.into_iter().map(|(_, terms)| terms).collect()
}

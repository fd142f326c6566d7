//! What is learned from a collection: its vocabulary, a topic vector for each word, and clouds.

use std::convert::Infallible;

use bytes::Bytes;
use postcard::{DeserializerError, UnexpectedEnd};
use serde::{Deserialize, Serialize};

use super::clouds::{Cloud, CloudTerm, Clouds};
use super::rows::Rows;
use crate::lexicon::StemKey;
use crate::vector;

/// The length of a topic vector.
pub const TOPIC_DIMENSIONS: usize = 96;

/// For each theme, rows of the vocabulary and their weights, heaviest first.
type Themes = Vec<Vec<(u32, f32)>>;

#[derive(Default)]
pub struct Model {
    /// Commonest first.
    words: Vec<Word>,
    /// The direction of each word's topic vector. Empty if the collection is too small for topics.
    directions: Bytes,
    themes: Themes,
    /// The idf of a word that the sample held at most once.
    rare_idf: f32,
    rows: Rows,
    /// Each word's idf times the length of its topic vector, packed so that they stay in the cache.
    scales: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Word {
    pub key: StemKey,
    /// Its commonest form in the sample.
    pub spelling: String,
    pub idf: f32,
    /// The length of its topic vector.
    pub length: f32,
}

impl Model {
    pub(super) fn new(words: Vec<Word>, directions: Bytes, themes: Themes, rare_idf: f32) -> Self {
        let mut rows = Rows::default();
        words.iter().for_each(|word| _ = rows.push(word.key));
        let scales = words.iter().map(|word| word.idf * word.length).collect();
        Self { words, directions, themes, rare_idf, rows, scales }
    }

    pub fn encode(&self) -> Vec<u8> {
        let parts = (&self.words, &self.directions[..], &self.themes, self.rare_idf);
        postcard::to_vec(&parts).expect("plain data always serialises")
    }

    /// The directions, which are most of the bytes, stay in place.
    pub fn decode(bytes: &Bytes) -> Result<Self, DeserializerError<UnexpectedEnd, Infallible>> {
        let (words, directions, themes, rare_idf) = postcard::from_bytes(bytes)?;
        Ok(Self::new(words, bytes.slice_ref(directions), themes, rare_idf))
    }

    /// The places of stems in the vocabulary.
    pub(super) fn rows(&self) -> &Rows {
        &self.rows
    }

    /// A stem's idf in the sample.
    pub fn idf(&self, key: StemKey) -> f32 {
        self.rows.get(key).map_or(self.rare_idf, |row| self.words[row].idf)
    }

    /// The commonest form of a stem in the sample.
    pub fn spelling(&self, key: StemKey) -> Option<&str> {
        Some(&self.words[self.rows.get(key)?].spelling)
    }

    /// The words that the collection uses most like this one, with their cosines, nearest first.
    pub fn neighbours(
        &self,
        key: StemKey,
        least: f32,
        limit: usize,
    ) -> impl Iterator<Item = (&str, f32)> {
        let direction = self.rows.get(key).and_then(|row| self.directions().get(row));
        let near = direction.map(|own| vector::nearest(self.directions(), own, least, limit + 1));
        let words =
            near.into_iter().flatten().map(|(row, cosine)| (&self.words[row as usize], cosine));
        words
            .filter(move |(word, _)| word.key != key)
            .map(|(word, cosine)| (word.spelling.as_str(), cosine))
    }

    pub fn clouds(&self) -> Clouds {
        let term = |&(row, weight): &(u32, f32)| {
            let word = self.words.get(row as usize)?;
            Some(CloudTerm {
                term: word.spelling.clone(),
                weight,
                keys: [word.key].into_iter().collect(),
            })
        };
        let mut clouds = Vec::<Cloud>::new();
        for theme in &self.themes {
            let terms: Vec<_> = theme.iter().filter_map(term).collect();
            let name = |words| {
                terms
                    .iter()
                    .take(words)
                    .map(|term| term.term.as_str())
                    .collect::<Vec<_>>()
                    .join(" ")
            };
            let unique = (3..=terms.len().max(3))
                .map(name)
                .find(|name| clouds.iter().all(|cloud| cloud.name != *name));
            clouds.extend(unique.map(|name| Cloud { name, terms }));
        }
        Clouds::new(clouds, true)
    }

    /// By row, what a direction counts for each time that its word occurs.
    pub(super) fn scales(&self) -> &[f32] {
        &self.scales
    }

    /// By row.
    pub(super) fn directions(&self) -> &[[i8; TOPIC_DIMENSIONS]] {
        bytemuck::cast_slice(&self.directions).as_chunks().0
    }
}

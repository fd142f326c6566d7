//! What is learned from a collection: its vocabulary, a topic vector for each word, and clouds.

use serde::{Deserialize, Serialize};

use super::clouds::{Cloud, CloudTerm, Clouds};
use super::rows::Rows;
use crate::lexicon::StemKey;
use crate::vector;

/// The length of a topic vector.
pub const TOPIC_DIMENSIONS: usize = 96;

#[derive(Default, Serialize, Deserialize)]
pub struct Model {
    /// Commonest first.
    pub(super) words: Vec<Word>,
    /// The direction of each word's topic vector. Empty if the collection is too small for topics.
    pub(super) directions: Vec<u8>,
    /// Rows of `words` and their weights, heaviest first.
    pub(super) themes: Vec<Vec<(u32, f32)>>,
    /// The idf of a word that the sample held at most once.
    pub(super) rare_idf: f32,
    #[serde(skip)]
    pub(super) rows: Rows,
    /// Each word's idf and length again, packed so that they stay in the cache.
    #[serde(skip)]
    pub(super) scales: Vec<(f32, f32)>,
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

/// What the model knows of one stem.
#[derive(Clone, Copy)]
pub struct Usage<'a> {
    pub idf: f32,
    /// The topic vector's direction and length.
    pub topic: Option<(&'a [i8; TOPIC_DIMENSIONS], f32)>,
}

impl Model {
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("plain data always serialises")
    }

    pub fn decode(bytes: &[u8]) -> postcard::Result<Self> {
        let mut model: Self = postcard::from_bytes(bytes)?;
        for word in &model.words {
            model.rows.push(word.key);
            model.scales.push((word.idf, word.length));
        }
        Ok(model)
    }

    /// The size of the vocabulary.
    pub fn len(&self) -> usize {
        self.words.len()
    }

    #[inline]
    pub fn row(&self, key: StemKey) -> Option<usize> {
        self.rows.get(key)
    }

    #[inline]
    pub fn usage_at(&self, row: usize) -> Usage<'_> {
        let (idf, length) = self.scales[row];
        Usage { idf, topic: self.directions().get(row).map(|direction| (direction, length)) }
    }

    #[inline]
    pub fn usage(&self, key: StemKey) -> Usage<'_> {
        self.row(key).map_or(Usage { idf: self.rare_idf, topic: None }, |row| self.usage_at(row))
    }

    /// The commonest form of a stem in the sample.
    pub fn spelling(&self, key: StemKey) -> Option<&str> {
        Some(&self.words[self.row(key)?].spelling)
    }

    /// The words that the collection uses most like this one, with their cosines, nearest first.
    pub fn neighbours(
        &self,
        key: StemKey,
        least: f32,
        limit: usize,
    ) -> impl Iterator<Item = (&str, f32)> {
        let near = self
            .usage(key)
            .topic
            .map(|(direction, _)| vector::nearest(self.directions(), direction, least, limit + 1));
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

    #[inline]
    fn directions(&self) -> &[[i8; TOPIC_DIMENSIONS]] {
        bytemuck::cast_slice(&self.directions).as_chunks().0
    }
}

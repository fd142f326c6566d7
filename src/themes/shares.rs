//! The share that each theme has in a query or a document.

use multiversion::multiversion;
use smallvec::SmallVec;

use super::Cloud;
use super::rows::Rows;
use crate::lexicon::StemKey;

/// Themes are weighed this many at a time.
const BLOCK: usize = 16;

/// The clouds' weights as a table of terms by themes.
#[derive(Default)]
pub struct Shares {
    /// The Euclidean length of each cloud's weights.
    norms: Vec<f32>,
    /// The stems that are terms, or that begin one.
    rows: Rows,
    /// A row of blocks for each of those. Weights are in thousandths, as they were read.
    weights: Vec<[u16; BLOCK]>,
    /// The terms of several words, ordered by their first.
    phrases: Vec<Phrase>,
}

struct Phrase {
    row: usize,
    keys: SmallVec<StemKey, 4>,
    theme: usize,
    weight: f32,
}

impl Shares {
    pub(super) fn new(clouds: &[Cloud]) -> Self {
        let norm =
            |cloud: &Cloud| cloud.terms.iter().map(|term| term.weight.powi(2)).sum::<f32>().sqrt();
        let mut shares = Self { norms: clouds.iter().map(norm).collect(), ..Self::default() };
        let width = shares.width();
        for (theme, cloud) in clouds.iter().enumerate() {
            for term in &cloud.terms {
                let row =
                    shares.rows.get(term.keys[0]).unwrap_or_else(|| shares.rows.push(term.keys[0]));
                shares.weights.resize(shares.weights.len().max((row + 1) * width), [0; BLOCK]);
                let weight = (term.weight * 1000.0).round();
                match term.keys.len() {
                    1 => shares.weights[row * width..].as_flattened_mut()[theme] = weight as u16,
                    _ => {
                        shares.phrases.push(Phrase { row, keys: term.keys.clone(), theme, weight })
                    }
                }
            }
        }
        shares.phrases.sort_by_key(|phrase| phrase.row);
        shares
    }

    fn width(&self) -> usize {
        self.norms.len().div_ceil(BLOCK)
    }

    /// The shares of a query's distinct stems with their weights; all 0 if it touches no theme.
    pub fn of_query(&self, terms: &[(StemKey, f32)]) -> Vec<f32> {
        let words: Vec<_> = terms.iter().map(|&(key, _)| key).collect();
        let rows: Vec<_> =
            terms.iter().filter_map(|&(key, weight)| Some((self.rows.get(key)?, weight))).collect();
        let mut weights = self.weigh(&rows, &words);
        // The query's own length is the same for every theme, and drops out of the shares.
        weights.iter_mut().zip(&self.norms).for_each(|(weight, norm)| *weight /= norm);
        normalised(weights)
    }

    /// The shares of a document's content words. A term counts once, however often it occurs.
    pub fn of_document(&self, words: &[StemKey]) -> Vec<f32> {
        let rows = self.weights.len() / self.width().max(1);
        let mut seen: SmallVec<u64, 128> = std::iter::repeat_n(0, rows.div_ceil(64)).collect();
        let (mut distinct, mut len) = (vec![(0, 1.0); words.len()], 0);
        for row in words.iter().filter_map(|&key| self.rows.get(key)) {
            // Whether a word is new cannot be predicted, so it is written either way.
            distinct[len].0 = row;
            len += usize::from(seen[row / 64] & 1 << (row % 64) == 0);
            seen[row / 64] |= 1 << (row % 64);
        }
        normalised(self.weigh(&distinct[..len], words))
    }

    fn weigh(&self, rows: &[(usize, f32)], words: &[StemKey]) -> Vec<f32> {
        let mut weights = sum_rows(&self.weights, self.width(), rows);
        weights.truncate(self.norms.len());
        for &(row, scale) in rows.iter().filter(|_| !self.phrases.is_empty()) {
            let phrases = &self.phrases[self.phrases.partition_point(|phrase| phrase.row < row)..];
            for phrase in phrases.iter().take_while(|phrase| phrase.row == row) {
                if words.windows(phrase.keys.len()).any(|window| *window == *phrase.keys) {
                    weights[phrase.theme] += scale * phrase.weight;
                }
            }
        }
        weights
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn sum_rows(table: &[[u16; BLOCK]], width: usize, rows: &[(usize, f32)]) -> Vec<f32> {
    let mut sums = Vec::with_capacity(width * BLOCK);
    for block in 0..width {
        let mut sum = [0.0; BLOCK];
        for &(row, scale) in rows {
            crate::vector::add_scaled(&mut sum, scale, &table[row * width + block]);
        }
        sums.extend(sum);
    }
    sums
}

fn normalised(mut weights: Vec<f32>) -> Vec<f32> {
    let total = weights.iter().sum::<f32>().max(f32::MIN_POSITIVE);
    weights.iter_mut().for_each(|weight| *weight /= total);
    weights
}

//! Compiles the table of stems, with gloss vectors from a truncated SVD of synsets by stems.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Error, Workspace};
use crate::lexicon::table::Writer;
use crate::lexicon::{Dictionary, GLOSS_DIMENSIONS, Lexicon, Pointer, Synset};
use crate::text;
use crate::vector::{self, Sparse, add_scaled, unit};

type Vector = [f32; GLOSS_DIMENSIONS];

/// How much a stem counts in a synset for being one of its words, or in one of its examples. In a
/// phrase or the definition it counts 1.
const NAME_WEIGHT: f32 = 2.0;
const EXAMPLE_WEIGHT: f32 = 0.4;
const SVD_ITERATIONS: usize = 4;
/// Vectors are centred on the mean of this many of the commonest stems.
const CENTRE_STEMS: usize = 10_000;

const NEIGHBOURS: usize = 10;
const LEAST_COSINE: f32 = 0.55;
/// Neighbours are taken from this many of the commonest stems; documents seldom hold the others.
const NEIGHBOUR_STEMS: usize = 25_000;

/// The stems of WordNet, and how each synset uses them.
struct Glosses {
    /// Commonest first, so that the rows in everyday use share cache lines and pages.
    stems: Vec<String>,
    rarities: Vec<f32>,
    /// Synsets by the stems that describe them.
    bags: Sparse,
    /// Synsets by the stems that name them, weighted by how much of the stem's use that is.
    names: Sparse,
}

/// Builds the table.
pub fn compile(workspace: &Workspace) -> Result<Vec<u8>, Error> {
    let lexicon = workspace.lexicon()?;
    let glosses = Glosses::read(lexicon);
    let vectors = glosses.stem_vectors(&glosses.synset_vectors(lexicon));

    let mut table = Writer::default();
    table.array(&[glosses
        .stems
        .iter()
        .fold(0, |hash, stem| xxh3_64_with_seed(stem.as_bytes(), hash))]);
    Dictionary::write(&mut table, &glosses.stems);
    table.array(&Vec::from_iter(
        glosses.rarities.iter().map(|rarity| (rarity * 255.0).round() as u8),
    ));
    table.array(vectors.as_flattened());
    table.lists(glosses.neighbours(lexicon, &vectors));
    Ok(table.0)
}

/// The content stems of a synset's words and gloss, with their weights.
fn describe(synset: Synset) -> BTreeMap<String, f32> {
    let names =
        synset.words().map(|word| (word, if word.contains(' ') { 1.0 } else { NAME_WEIGHT }));
    let examples = synset.examples().map(|example| (example, EXAMPLE_WEIGHT));
    let mut bag = BTreeMap::<String, f32>::new();
    for (part, weight) in names.chain([(synset.definition(), 1.0)]).chain(examples) {
        let normals = text::tokens(part).map(|token| text::normalize(&part[token.range()]));
        for normal in normals.filter(|normal| !text::is_stop_word(normal)) {
            let sum = bag.entry(text::stem(&normal)).or_default();
            *sum = NAME_WEIGHT.min(*sum + weight);
        }
    }
    bag
}

impl Glosses {
    fn read(lexicon: &Lexicon) -> Self {
        let described: Vec<_> =
            Vec::from_iter(lexicon.synsets()).into_par_iter().map(describe).collect();
        let mut counts = BTreeMap::<&str, u32>::new();
        described
            .iter()
            .flat_map(BTreeMap::keys)
            .for_each(|stem| *counts.entry(stem).or_default() += 1);
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(_, count)| Reverse(count));
        let rows: HashMap<&str, u32> = counts.iter().map(|&(stem, _)| stem).zip(0..).collect();
        let idf = |count: u32| (lexicon.synset_count() as f32 / (count as f32 + 3.0)).ln();
        let rarities: Vec<f32> = counts.iter().map(|&(_, count)| idf(count) / idf(1)).collect();

        let [mut bags, mut names] = [(); 2].map(|()| Sparse::new(rows.len()));
        for (synset, bag) in lexicon.synsets().zip(&described) {
            let cells = bag.iter().map(|(stem, weight)| (rows[&**stem], weight));
            bags.push_row(cells.map(|(row, weight)| (row, weight * rarities[row as usize])));
            names.push_row(synset.senses().filter_map(|sense| {
                let [stem] = &text::stems(sense.entry.lemma())[..] else {
                    return None;
                };
                Some((
                    *rows.get(&**stem)?,
                    sense.prior() * (sense.entry.tag_count() as f32 + 1.0).sqrt(),
                ))
            }));
        }
        Self { stems: counts.iter().map(|&(stem, _)| stem.into()).collect(), rarities, bags, names }
    }

    /// Synsets by synsets: times `bags`, it gives each bag length 1 and adds those of related synsets.
    fn smoothing(&self, lexicon: &Lexicon) -> Sparse {
        let related = |synset: Synset| {
            synset
                .relations()
                .filter(|&(pointer, _)| pointer != Pointer::Antonym)
                .map(|(_, target)| target.0)
                .collect()
        };
        let links: Vec<BTreeSet<u32>> = lexicon.synsets().map(related).collect();
        let scale = |bag: &[(u32, f32)]| {
            bag.iter().map(|cell| cell.1 * cell.1).sum::<f32>().sqrt().max(1e-3).recip()
        };
        let scales: Vec<f32> = self.bags.rows().map(scale).collect();
        let mut smoothing = Sparse::new(links.len());
        for (own, targets) in (0..).zip(&links) {
            let degrees =
                |target: u32| targets.len() as f32 * links[target as usize].len().max(1) as f32;
            let cells = targets
                .iter()
                .map(|&target| (target, scales[target as usize] / degrees(target).sqrt()));
            smoothing.push_row(cells.chain([(own, scales[own as usize])]));
        }
        smoothing
    }

    /// The leading left singular vectors of the smoothed bags, by subspace iteration.
    fn synset_vectors(&self, lexicon: &Lexicon) -> Vec<Vector> {
        let smoothing = self.smoothing(lexicon);
        let (mut stems, mut synsets) = (vector::random(self.stems.len()), Vec::new());
        for _ in 0..SVD_ITERATIONS {
            synsets = vector::orthonormalise(&vector::product(
                &smoothing,
                &vector::product(&self.bags, &stems),
            ));
            stems = vector::transposed_product(
                &self.bags,
                &vector::transposed_product(&smoothing, &synsets),
            );
        }
        synsets.into_iter().map(unit).collect()
    }

    /// A stem lies half-way between the synsets that it names and those that it describes.
    fn stem_vectors(&self, synsets: &[Vector]) -> Vec<[i8; GLOSS_DIMENSIONS]> {
        let [named, mut stems] =
            [&self.names, &self.bags].map(|uses| vector::transposed_product(uses, synsets));
        for (stem, named) in stems.iter_mut().zip(named) {
            *stem = unit(*stem);
            add_scaled(stem, 1.0, &unit(named));
            *stem = unit(*stem);
        }
        let mut mean = [0.0; GLOSS_DIMENSIONS];
        stems[..CENTRE_STEMS]
            .iter()
            .for_each(|stem| add_scaled(&mut mean, (CENTRE_STEMS as f32).recip(), stem));
        stems.iter_mut().for_each(|stem| add_scaled(stem, -1.0, &mean));
        stems.into_iter().map(vector::quantise).collect()
    }

    /// Each stem's nearest others. Opposites have like glosses, but are no stand-ins.
    fn neighbours(&self, lexicon: &Lexicon, vectors: &[[i8; GLOSS_DIMENSIONS]]) -> Vec<Vec<u32>> {
        let mut opposites = HashSet::default();
        for synset in lexicon.synsets() {
            for (_, other) in synset.relations().filter(|&(pointer, _)| pointer == Pointer::Antonym)
            {
                for &(a, _) in self.names.row(synset.id.0 as usize) {
                    opposites.extend(self.names.row(other.0 as usize).iter().map(|&(b, _)| (a, b)));
                }
            }
        }
        let nearest = |(row, target): (usize, _)| {
            let near =
                vector::nearest(&vectors[..NEIGHBOUR_STEMS], target, LEAST_COSINE, 2 * NEIGHBOURS)
                    .into_iter();
            let near = near.filter(|&(other, _)| {
                other != row as u32 && !opposites.contains(&(row as u32, other))
            });
            near.take(NEIGHBOURS)
                .map(|(other, cosine)| other | ((cosine * 255.0) as u32) << 24)
                .collect()
        };
        vectors.par_iter().enumerate().map(nearest).collect()
    }
}

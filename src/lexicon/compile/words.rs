//! Compiles the table of stems and trains their gloss vectors.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;
use multiversion::multiversion;
use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{Error, Workspace};
use crate::lexicon::table::Writer;
use crate::lexicon::words::{EMPTY, GLOSS_DIMENSIONS, SLOTS, probe};
use crate::lexicon::{Lexicon, Pointer, Synset};
use crate::text;
use crate::vector::{self, Sparse, add_scaled, dot, unit};

type Vector = [f32; GLOSS_DIMENSIONS];

fn knob(name: &str, default: f32) -> f32 {
    std::env::var(name).map_or(default, |v| v.parse().unwrap())
}

const NEIGHBOURS: usize = 10;
const LEAST_COSINE: f32 = 0.55;

/// The stems of WordNet, and how each synset uses them.
struct Glosses {
    stems: Vec<String>,
    rarities: Vec<f32>,
    /// Synsets by the stems that describe them.
    bags: Sparse,
    /// Synsets by the stems that name them, weighted by how much of the stem's use that is.
    names: Sparse,
    links: Sparse,
}

/// Builds the table.
pub fn compile(workspace: &Workspace) -> Result<Vec<u8>, Error> {
    let lexicon = workspace.lexicon()?;
    let glosses = Glosses::read(lexicon);
    let vectors: Vec<_> = glosses.train().into_iter().map(vector::quantise).collect();

    let mut slots = vec![EMPTY; SLOTS];
    for (row, stem) in (0..).zip(&glosses.stems) {
        let free = probe(xxh3_64(stem.as_bytes())).find(|&slot| slots[slot] == EMPTY);
        slots[free.expect("probing never ends")] = row;
    }
    let mut table = Writer::default();
    table.array(&[glosses
        .stems
        .iter()
        .fold(0, |hash, stem| xxh3_64_with_seed(stem.as_bytes(), hash))]);
    table.array(&slots);
    table.lists(&glosses.stems);
    table.array(
        &glosses
            .rarities
            .iter()
            .map(|rarity| (rarity * 255.0).round() as u8)
            .collect::<Vec<_>>(),
    );
    table.array(vectors.as_flattened());
    table.lists(glosses.neighbours(lexicon, &vectors));
    Ok(table.0)
}

fn content_stems(text: &str) -> impl Iterator<Item = String> {
    let normals = text::tokens(text).map(|token| text::normalize(&text[token.range()]));
    normals
        .filter(|normal| !text::is_stop_word(normal))
        .map(|normal| text::stem(&normal))
}

impl Glosses {
    fn read(lexicon: &Lexicon) -> Self {
        let describe = |synset: Synset| {
            let mut bag = BTreeMap::<String, f32>::new();
            let parts = synset
                .words()
                .map(|word| (word, if word.contains(' ') { 1.0 } else { 2.0 }));
            let parts = parts
                .chain([(synset.definition(), 1.0)])
                .chain(synset.examples().map(|example| (example, 0.4)));
            for (part, weight) in parts {
                for stem in content_stems(part) {
                    let sum = bag.entry(stem).or_default();
                    *sum = (*sum + weight).min(2.0);
                }
            }
            bag
        };
        let described: Vec<_> = lexicon
            .synsets()
            .collect::<Vec<_>>()
            .into_par_iter()
            .map(describe)
            .collect();
        let mut counts = BTreeMap::<&str, u32>::new();
        described
            .iter()
            .flat_map(BTreeMap::keys)
            .for_each(|stem| *counts.entry(stem).or_default() += 1);
        // Commonest first, so that the rows in everyday use share cache lines and pages.
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let rows: HashMap<&str, u32> = counts.iter().map(|&(stem, _)| stem).zip(0..).collect();
        let synsets = lexicon.synset_count() as f32;
        let mut tagged = vec![0.0; rows.len()];
        for entry in lexicon.entries() {
            if let [stem] = &text::stems(entry.lemma())[..]
                && let Some(&row) = rows.get(&**stem)
            {
                tagged[row as usize] += entry.tag_count() as f32;
            }
        }
        counts
            .iter_mut()
            .zip(tagged)
            .for_each(|((_, count), tagged)| *count += (knob("TAGS", 0.0) * tagged) as u32);
        let rarities: Vec<f32> = counts
            .iter()
            .map(|&(_, count)| (synsets / (count as f32 + 3.0)).ln() / (synsets / 4.0).ln())
            .collect();

        let [mut bags, mut names] = [(); 2].map(|()| Sparse::new(rows.len()));
        let mut links = Sparse::new(lexicon.synset_count());
        for (synset, bag) in lexicon.synsets().zip(&described) {
            bags.push_row(
                bag.iter().map(|(stem, weight)| {
                    (rows[&**stem], weight * rarities[rows[&**stem] as usize])
                }),
            );
            names.push_row(synset.senses().filter_map(|sense| {
                let [stem] = &text::stems(sense.entry.lemma())[..] else {
                    return None;
                };
                Some((
                    *rows.get(&**stem)?,
                    sense.prior() * (sense.entry.tag_count() as f32 + 1.0).sqrt(),
                ))
            }));
            let related = synset
                .relations()
                .filter(|&(pointer, _)| pointer != Pointer::Antonym);
            links.push_row(
                related
                    .map(|(_, target)| target.0)
                    .collect::<BTreeSet<_>>()
                    .into_iter()
                    .map(|target| (target, 1.0)),
            );
        }
        Self {
            stems: counts.iter().map(|&(stem, _)| stem.into()).collect(),
            rarities,
            bags,
            names,
            links,
        }
    }

    fn train(&self) -> Vec<Vector> {
        let synsets = if knob("SVD", 1.0) > 0.0 {
            self.svd()
        } else {
            self.skip_gram()
        };
        let named = vector::transposed_product(&self.names, &synsets);
        let described = vector::transposed_product(&self.bags, &synsets);
        let mut words: Vec<Vector> = named
            .into_iter()
            .zip(described)
            .map(|(named, described)| {
                let mut sum = unit(described);
                add_scaled(&mut sum, knob("NAMED", 1.0), &unit(named));
                unit(sum)
            })
            .collect();
        let mut mean = [0.0; GLOSS_DIMENSIONS];
        words[..10_000]
            .iter()
            .for_each(|word| add_scaled(&mut mean, 1e-4, word));
        words
            .iter_mut()
            .for_each(|word| add_scaled(word, -1.0, &mean));
        words
    }

    fn svd(&self) -> Vec<Vector> {
        let mut random = fastrand::Rng::with_seed(1);
        let mut smooth = Sparse::new(self.links.columns);
        let norms: Vec<f32> = self
            .bags
            .rows()
            .map(|row| {
                row.iter()
                    .map(|c| c.1 * c.1)
                    .sum::<f32>()
                    .sqrt()
                    .max(1e-3)
                    .recip()
            })
            .collect();
        let link = knob("LINK", 1.0);
        for (own, row) in (0..).zip(self.links.rows()) {
            smooth.push_row(
                row.iter()
                    .map(|&(t, _)| {
                        (
                            t,
                            link * norms[t as usize]
                                / (row.len() as f32
                                    * self.links.row(t as usize).len().max(1) as f32)
                                    .sqrt(),
                        )
                    })
                    .chain([(own, norms[own as usize])]),
            );
        }
        let mut words: Vec<Vector> = (0..self.stems.len())
            .map(|_| std::array::from_fn(|_| random.f32() - 0.5))
            .collect();
        let mut synsets = Vec::new();
        for _ in 0..knob("ITER", 4.0) as usize {
            synsets = vector::orthonormalise(&vector::product(
                &smooth,
                &vector::product(&self.bags, &words),
            ));
            words = vector::transposed_product(
                &self.bags,
                &vector::transposed_product(&smooth, &synsets),
            );
        }
        synsets.into_iter().map(unit).collect()
    }

    fn skip_gram(&self) -> Vec<Vector> {
        let draws: Vec<Vec<u32>> = self
            .bags
            .rows()
            .map(|row| {
                row.iter()
                    .flat_map(|&(stem, weight)| {
                        std::iter::repeat_n(stem, (weight * 6.0).round().max(1.0) as usize)
                    })
                    .collect()
            })
            .collect();
        let starts: Vec<u32> = (0..)
            .zip(self.names.rows())
            .flat_map(|(s, row)| {
                std::iter::repeat_n(
                    s,
                    1 + (row.iter().map(|c| c.1).sum::<f32>().ln_1p() * knob("COMMON", 1.0)).round()
                        as usize,
                )
            })
            .collect();
        walk(&self.links, &draws, &starts, self.stems.len())
            .into_iter()
            .map(unit)
            .collect()
    }

    /// Each stem's nearest others. Opposites have like glosses, but are no stand-ins.
    fn neighbours(&self, lexicon: &Lexicon, vectors: &[[i8; GLOSS_DIMENSIONS]]) -> Vec<Vec<u32>> {
        let mut opposites = hashbrown::HashSet::new();
        for synset in lexicon.synsets() {
            for (_, other) in synset
                .relations()
                .filter(|&(pointer, _)| pointer == Pointer::Antonym)
            {
                for &(a, _) in self.names.row(synset.id.0 as usize) {
                    opposites.extend(
                        self.names
                            .row(other.0 as usize)
                            .iter()
                            .map(|&(b, _)| (a, b)),
                    );
                }
            }
        }
        let common = &vectors[..knob("POOL", 25000.0) as usize];
        let nearest = |(row, target): (usize, _)| {
            let near = vector::nearest(common, target, LEAST_COSINE, 2 * NEIGHBOURS).into_iter();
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

#[multiversion(targets("x86_64+avx2"))]
fn walk(links: &Sparse, draws: &[Vec<u32>], starts: &[u32], stems: usize) -> Vec<Vector> {
    let mut random = fastrand::Rng::with_seed(1);
    let noise: Vec<u32> = starts
        .iter()
        .flat_map(|&s| &draws[s as usize])
        .copied()
        .collect();
    let mut synsets: Vec<Vector> = draws
        .iter()
        .map(|_| std::array::from_fn(|_| (random.f32() - 0.5) * 4.0 / GLOSS_DIMENSIONS as f32))
        .collect();
    let mut words = vec![[0.0; GLOSS_DIMENSIONS]; stems];
    let walks = (knob("WALKS", 5.0) * 1e6) as usize;
    let (steps, rate0) = (knob("STEPS", 4.0) as usize, knob("RATE", 0.06));
    for walk in 0..walks {
        let rate = rate0 * (1.01 - walk as f32 / walks as f32);
        let start = starts[random.u32(..starts.len() as u32) as usize] as usize;
        let (mut at, mut synset) = (start, synsets[start]);
        for _ in 0..steps {
            let mut gradient = [0.0; GLOSS_DIMENSIONS];
            for (pool, label) in [
                (&draws[at], 1.0),
                (&noise, 0.0),
                (&noise, 0.0),
                (&noise, 0.0),
            ] {
                if pool.is_empty() {
                    break;
                }
                let word = &mut words[pool[random.u32(..pool.len() as u32) as usize] as usize];
                let error =
                    rate * (label - 1.0 / (1.0 + (-dot(&synset, word).clamp(-9.0, 9.0)).exp()));
                add_scaled(&mut gradient, error, word);
                add_scaled(word, error, &synset);
            }
            add_scaled(&mut synset, 1.0, &gradient);
            if let onward @ [_, ..] = links.row(at) {
                at = onward[random.u32(..onward.len() as u32) as usize].0 as usize;
            }
        }
        synsets[start] = synset;
    }
    synsets
}

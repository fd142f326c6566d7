//! Picks the best documents out of a score for each.

use multiversion::multiversion;

use crate::index::{DocId, Index};
use crate::rank::Ranked;

/// Scores are passed over this many at a time while none is high enough.
pub const BLOCK: usize = 32;

type Scored = (f32, DocId);

/// The best `depth` documents in [order](Ranked::order), and how many have a score. Leaves the
/// scores 0. Their number must be a multiple of [`BLOCK`].
pub fn drain(scores: &mut [f32], depth: usize, index: &Index) -> (Vec<Ranked>, usize) {
    let (mut best, total) = drain_highest(scores, depth.clamp(1, scores.len().max(1)));
    best.sort_unstable_by_key(descending);
    break_ties(&mut best, index);
    (best.iter().take(depth).map(|&(score, doc)| Ranked::new(doc, score)).collect(), total)
}

/// The `depth` highest scores with all that tie, and how many were not 0.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+popcnt", "x86_64+avx2+popcnt"))]
fn drain_highest(scores: &mut [f32], depth: usize) -> (Vec<Scored>, usize) {
    let (mut best, mut total) = (Vec::new(), 0);
    let (mut least, mut capacity) = (f32::MIN_POSITIVE, 2 * depth);
    for (number, block) in scores.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
        total += places_of_at_least(block, f32::MIN_POSITIVE).count_ones() as usize;
        let mut high = places_of_at_least(block, least);
        while high != 0 {
            let place = high.trailing_zeros() as usize;
            best.push((block[place], (number * BLOCK + place) as DocId));
            high &= high - 1;
        }
        *block = [0.0; BLOCK];
        if best.len() >= capacity {
            least = prune(&mut best, depth);
            capacity = 2 * best.len();
        }
    }
    if best.len() > depth {
        prune(&mut best, depth);
    }
    (best, total)
}

/// A bit for each place. In this form it compiles to vector comparisons.
#[inline(always)]
fn places_of_at_least(block: &[f32; BLOCK], least: f32) -> u32 {
    let mut bits = 0;
    for (place, &score) in block.iter().enumerate() {
        bits |= if score >= least { 1 << place } else { 0 };
    }
    bits
}

/// Keeps the `depth` highest, and returns the least of them. Ties stay, since comparing ids is slow.
fn prune(best: &mut Vec<Scored>, depth: usize) -> f32 {
    let least = best.select_nth_unstable_by_key(depth - 1, descending).1.0;
    best.retain(|&(score, _)| score >= least);
    least
}

/// Positive floats order as their bits do.
fn descending(&(score, _): &Scored) -> u32 {
    !score.to_bits()
}

fn break_ties(sorted: &mut [Scored], index: &Index) {
    let are_tied = |a: &Scored, b: &Scored| a.0 == b.0;
    let tied = sorted.chunk_by(are_tied).filter(|run| run.len() > 1).flatten();
    let mut ids = index.ids(tied.map(|&(_, doc)| doc)).into_iter();
    let mut named = Vec::new();
    for run in sorted.chunk_by_mut(are_tied).filter(|run| run.len() > 1) {
        named.extend(run.iter().zip(&mut ids).map(|(&(_, doc), id)| (id, doc)));
        named.sort_unstable_by(|a, b| b.0.cmp(a.0));
        run.iter_mut().zip(named.drain(..)).for_each(|(scored, (_, doc))| scored.1 = doc);
    }
}

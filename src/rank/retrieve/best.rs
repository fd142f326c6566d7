//! Picks the best documents out of a score for each.

use multiversion::multiversion;

use crate::index::{DocId, Index};
use crate::rank::Ranked;

/// Scores are compared with the least that is wanted this many at a time.
const BLOCK: usize = 1024;

type Scored = (f32, DocId);

/// The best `depth` documents in [order](Ranked::order), and how many have a score. Leaves the
/// scores 0.
pub fn drain(scores: &mut [f32], depth: usize, index: &Index) -> (Vec<Ranked>, usize) {
    let (mut best, total) = drain_highest(scores, depth.clamp(1, scores.len().max(1)));
    best.sort_unstable_by_key(descending);
    break_ties(&mut best, index);
    (best.iter().take(depth).map(|&(score, doc)| Ranked::new(doc, score)).collect(), total)
}

/// The `depth` highest scores with all that tie, and how many were not 0.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
fn drain_highest(scores: &mut [f32], depth: usize) -> (Vec<Scored>, usize) {
    let (mut best, mut total) = (Vec::new(), 0);
    let (mut least, mut capacity) = (f32::MIN_POSITIVE, 2 * depth);
    for (first, block) in (0..).step_by(BLOCK).zip(scores.chunks_mut(BLOCK)) {
        let (mut is_high, mut scored) = ([0; BLOCK], 0u32);
        for (is_high, &score) in is_high.iter_mut().zip(&*block) {
            *is_high = u8::from(score >= least);
            scored += u32::from(score > 0.0);
        }
        total += scored as usize;
        for_each_one(&is_high, |place| best.push((block[place], first + place as DocId)));
        block.fill(0.0);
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

/// Calls `visit` with the place of each 1 among 0s, in no order. It passes 64 of them in one test.
#[inline(always)]
fn for_each_one(flags: &[u8; BLOCK], mut visit: impl FnMut(usize)) {
    for (number, group) in flags.as_chunks::<64>().0.iter().enumerate() {
        let words = group.as_chunks::<8>().0.iter().map(|&word| u64::from_le_bytes(word));
        let mut bits = words.enumerate().fold(0, |bits, (row, word)| bits | word << row);
        while bits != 0 {
            let bit = bits.trailing_zeros() as usize;
            visit(64 * number + 8 * (bit % 8) + bit / 8);
            bits &= bits - 1;
        }
    }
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

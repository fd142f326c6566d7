//! Chooses the segments that a commit rewrites.

use tantivy::index::SegmentId;

use crate::index::Index;
use crate::index::storage::commit::SegmentEntry;

/// This many segments of one order of magnitude are rewritten as one.
const SEGMENTS_PER_TIER: usize = 8;
/// A segment of this many content words is large enough to be left alone.
const FULL_SEGMENT_WORDS: f32 = 1e6;
/// Up to this many content words, redoing work takes a moment, so it is never put off.
pub const SMALL_WORDS: f32 = 1e5;

pub struct Compaction {
    /// The numbers of the segments to rewrite, ascending.
    pub due: Vec<usize>,
    /// The most threads that would each write a full segment.
    pub threads: usize,
}

impl Compaction {
    /// Takes the segments that are stale, much deleted, or small and many. Only those of the last
    /// commit count as small: each thread has just written one, and redoing those would double its time.
    pub fn plan(index: &Index, committed: &[SegmentEntry], stale: &[SegmentId]) -> Self {
        let segments = index.segments();
        let words: Vec<f32> = segments
            .iter()
            .map(|segment| segment.live().map(|doc| index.lengths()[doc as usize] + 1.0).sum())
            .collect();
        let tier = |at: usize| words[at].max(1e3).log10() as u32;
        let is_old = |at: usize| {
            committed.iter().any(|entry| entry.segment_id == segments[at].reader.segment_id())
        };
        let small: Vec<_> = (0..segments.len())
            .filter(|&at| words[at] < FULL_SEGMENT_WORDS && is_old(at))
            .collect();
        let is_crowded = |at| {
            small.contains(&at)
                && small.iter().filter(|&&other| tier(other) == tier(at)).count()
                    >= SEGMENTS_PER_TIER
        };
        let is_due = |&at: &usize| {
            let reader = &segments[at].reader;
            stale.contains(&reader.segment_id())
                || reader.num_deleted_docs() > reader.max_doc() / 5
                || reader.has_deletes() && words[at] < SMALL_WORDS
                || is_crowded(at)
        };
        let due: Vec<usize> = (0..segments.len()).filter(is_due).collect();
        let due_words: f32 = due.iter().map(|&at| words[at]).sum();
        Self { due, threads: ((due_words / (2.0 * FULL_SEGMENT_WORDS)) as usize).max(1) }
    }
}

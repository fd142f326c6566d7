//! Spreads documents over the threads that analyse them, within a fixed amount of memory.

use std::sync::Mutex;

use rayon::ThreadPool;

use super::segment_writer::SegmentWriter;
use crate::index::storage::archive::Admitted;
use crate::index::storage::commit::SegmentEntry;
use crate::index::storage::folder::Folder;
use crate::index::{Index, Result};

/// Unwritten postings of all threads together; writing a segment needs up to as much again.
const MEMORY_BUDGET: usize = 400 << 20;
/// With less, a thread's cache of word forms would leave no room for postings.
const LEAST_THREAD_BUDGET: usize = 48 << 20;
/// A thread takes this much text at a time, so a small input makes one segment.
const BATCH_BYTES: usize = 256 << 10;
/// Analysis needs about 20 times a document's size, so those above this take turns.
const LARGE_DOCUMENT_BYTES: usize = 8 << 20;

/// Analyses documents as `index` would into new segments, on at most `max_threads` of the pool.
pub fn write_segments(
    folder: &Folder,
    index: &Index,
    pool: &ThreadPool,
    max_threads: usize,
    documents: impl Iterator<Item = Result<Admitted>> + Send,
) -> Result<Vec<SegmentEntry>> {
    let threads = pool.current_num_threads().min(max_threads);
    let budget = (MEMORY_BUDGET / threads).max(LEAST_THREAD_BUDGET);
    let new_writer = || SegmentWriter::new(folder, index, budget);
    let (input, large_turn) = (Input(Mutex::new(Some(documents.fuse()))), Mutex::new(()));
    let work = || {
        let (mut writer, mut written) = (new_writer(), Vec::new());
        while let batch @ [_, ..] = input.next_batch()?.as_slice() {
            for admitted in batch {
                if size(admitted) < LARGE_DOCUMENT_BYTES {
                    writer.add(admitted)?;
                    continue;
                }
                // A writer of its own, so that its buffers are freed before the next turn.
                let (_turn, mut alone) = (large_turn.lock(), new_writer());
                alone.add(admitted)?;
                written.extend(alone.finish()?);
            }
        }
        Ok([written, writer.finish()?].concat())
    };
    let written = pool.broadcast(|thread| match thread.index() < threads {
        true => work().inspect_err(|_| input.close()),
        false => Ok(Vec::new()),
    });
    Ok(written.into_iter().collect::<Result<Vec<_>>>()?.concat())
}

/// Documents that threads take turns at.
struct Input<I>(Mutex<Option<I>>);

impl<I: Iterator<Item = Result<Admitted>>> Input<I> {
    /// Empty at the end.
    fn next_batch(&self) -> Result<Vec<Admitted>> {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        for admitted in self.0.lock().iter_mut().flat_map(|input| input.iter_mut().flatten()) {
            let admitted = admitted?;
            bytes += size(&admitted);
            batch.push(admitted);
            if bytes >= BATCH_BYTES {
                break;
            }
        }
        Ok(batch)
    }

    /// Stops the other threads after a failure.
    fn close(&self) {
        if let Ok(mut input) = self.0.lock() {
            *input = None;
        }
    }
}

/// The bytes to analyse, and a little for what even an empty document costs.
fn size(Admitted { document, .. }: &Admitted) -> usize {
    document.title.len() + document.text.len() + 64
}

//! Answers many queries on all of rayon's threads.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use super::Searcher;
use crate::index::Index;

impl Searcher {
    /// Calls `each` on every item with a searcher, on all of rayon's threads, and keeps the order.
    pub fn for_each<T: Sync, R: Send>(
        index: &Index,
        items: &[T],
        each: impl Fn(&mut Self, &T) -> R + Sync,
    ) -> Vec<R> {
        let mut all = Vec::with_capacity(items.len());
        let Ok(()) = Self::stream(index, items, each, |answer| {
            all.push(answer);
            Ok::<_, Infallible>(())
        });
        all
    }

    /// The same, but gives `sink` each answer as soon as those before it are in, so that they need
    /// not all be held. It stops at the sink's first error.
    pub fn stream<T: Sync, R: Send, E: Send>(
        index: &Index,
        items: &[T],
        each: impl Fn(&mut Self, &T) -> R + Sync,
        sink: impl FnMut(R) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        let taken = AtomicUsize::new(0);
        let queue = Mutex::new(Queue { early: BTreeMap::new(), next: 0, sink });
        let work = |_: rayon::BroadcastContext| {
            let mut searcher = None;
            loop {
                let place = taken.fetch_add(1, Ordering::Relaxed);
                let Some(item) = items.get(place) else { return Ok(()) };
                let answer = each(searcher.get_or_insert_with(|| Self::new(index)), item);
                let pushed =
                    queue.lock().unwrap_or_else(PoisonError::into_inner).push(place, answer);
                pushed.inspect_err(|_| taken.store(items.len(), Ordering::Relaxed))?;
            }
        };
        rayon::broadcast(work).into_iter().collect()
    }
}

/// Puts answers back in order.
struct Queue<R, F> {
    early: BTreeMap<usize, R>,
    next: usize,
    sink: F,
}

impl<R, E, F: FnMut(R) -> Result<(), E>> Queue<R, F> {
    fn push(&mut self, place: usize, answer: R) -> Result<(), E> {
        self.early.insert(place, answer);
        while let Some(answer) = self.early.remove(&self.next) {
            (self.sink)(answer)?;
            self.next += 1;
        }
        Ok(())
    }
}

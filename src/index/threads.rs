//! The threads that write and open segments.

use std::num::NonZero;

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::Result;

/// More threads than this need more memory, so the user has to ask for them.
const DEFAULT_MAX_THREADS: usize = 12;

/// A pool of this many threads, or of one a core for 0.
pub fn pool(threads: usize) -> Result<ThreadPool> {
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let threads = if threads == 0 { cores.min(DEFAULT_MAX_THREADS) } else { threads };
    Ok(ThreadPoolBuilder::new().num_threads(threads).build().map_err(std::io::Error::other)?)
}

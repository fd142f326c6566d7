//! Numbers stems as the rows of a table.

use foldhash::HashMap;

use crate::cache;
use crate::lexicon::StemKey;

/// Keys below this are the lexicon's commoner stems, which are most of any English text.
const DIRECT_KEYS: u32 = 1 << 16;

/// Reranking looks up every word of every candidate, so most take an array access and no hash.
#[derive(Default)]
pub struct Rows {
    /// One more than the row, or 0.
    direct: Vec<u32>,
    others: HashMap<StemKey, u32>,
    len: u32,
}

impl Rows {
    #[inline]
    pub fn get(&self, key: StemKey) -> Option<usize> {
        match self.direct.get(key.0 as usize) {
            Some(row) => (*row as usize).checked_sub(1),
            None => self.others.get(&key).map(|&row| row as usize),
        }
    }

    /// Starts to load what [`get`](Self::get) reads for most keys.
    #[inline]
    pub fn prefetch(&self, key: StemKey) {
        cache::prefetch(&self.direct, key.0.min(DIRECT_KEYS) as usize);
    }

    /// Gives a key the next row.
    pub fn push(&mut self, key: StemKey) -> usize {
        if self.direct.is_empty() {
            self.direct = vec![0; DIRECT_KEYS as usize];
        }
        match self.direct.get_mut(key.0 as usize) {
            Some(row) => *row = self.len + 1,
            None => _ = self.others.insert(key, self.len),
        }
        self.len += 1;
        self.len as usize - 1
    }
}

//! A checksum for every page of every segment file, verified when the page is first read.
//!
//! Tantivy checks nothing as it reads, and on damaged bytes it panics or answers wrongly. Its own
//! checksums cover whole files, which would take longer to verify than a search takes.

use std::collections::BTreeSet;
use std::fmt;
use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use foldhash::HashMap;
use tantivy::HasLen;
use tantivy::directory::{FileHandle, OwnedBytes};

use crate::cache;
use crate::index::{Error, Result};

const PAGE_BYTES: usize = 4096;

/// The checksums of one commit, by file name.
#[derive(Debug, Default)]
pub struct Checksums {
    files: HashMap<String, FileSums>,
    /// The first damage that any read met.
    damage: Arc<OnceLock<String>>,
}

#[derive(Clone, Debug)]
struct FileSums {
    len: usize,
    /// A CRC-32 for each page.
    pages: Bytes,
}

impl Checksums {
    pub fn decode(bytes: &Bytes) -> Result<Self> {
        let files: Vec<(String, usize, &[u8])> =
            postcard::from_bytes(bytes).map_err(Error::damaged)?;
        let file = |(name, len, pages)| (name, FileSums { len, pages: bytes.slice_ref(pages) });
        Ok(Self { files: files.into_iter().map(file).collect(), damage: Arc::default() })
    }

    /// The names of the files, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str).collect::<BTreeSet<_>>().into_iter()
    }

    /// The checksums of the next commit. Files that are in this one too keep theirs, so that
    /// damage is never blessed.
    pub fn encode_next(
        &self,
        names: Vec<String>,
        read: impl Fn(&str) -> Result<OwnedBytes>,
    ) -> Result<Vec<u8>> {
        let sums = |name: String| {
            if let Some(FileSums { len, pages }) = self.files.get(&name) {
                return Ok((name, *len, pages.to_vec()));
            }
            let bytes = read(&name)?;
            Ok((name, bytes.len(), bytes.chunks(PAGE_BYTES).flat_map(checksum).collect()))
        };
        let files = names.into_iter().map(sums).collect::<Result<Vec<_>>>()?;
        Ok(postcard::to_vec(&files).map_err(io::Error::other)?)
    }

    /// Guards a file's bytes. A file that is not committed yet has no checksums, and is trusted.
    pub fn guard(&self, name: &str, bytes: OwnedBytes) -> io::Result<Guarded> {
        let sums = self.files.get(name);
        if let Some(FileSums { len, .. }) = sums.filter(|sums| sums.len != bytes.len()) {
            return Err(io::Error::other(format!(
                "{name} has {} bytes in place of {len}",
                bytes.len()
            )));
        }
        let pages = sums.map_or(Bytes::new(), |sums| sums.pages.clone());
        let verified =
            (0..bytes.len().div_ceil(PAGE_BYTES)).map(|_| sums.is_none().into()).collect();
        Ok(Guarded { name: name.to_owned(), bytes, pages, verified, damage: self.damage.clone() })
    }

    /// Fails if any read so far met a damaged page.
    pub fn ensure_intact(&self) -> Result<()> {
        self.damage.get().map_or(Ok(()), |damage| Err(Error::damaged(damage)))
    }
}

/// A mapped file that hands out only bytes that match their checksums.
pub struct Guarded {
    name: String,
    bytes: OwnedBytes,
    pages: Bytes,
    verified: Box<[AtomicBool]>,
    damage: Arc<OnceLock<String>>,
}

impl Guarded {
    /// These bytes, unless they are damaged or past the end.
    #[inline]
    pub fn get(&self, range: Range<usize>) -> Option<&[u8]> {
        let bytes = self.bytes.get(range.clone())?;
        let mut pages = range.start / PAGE_BYTES..range.end.div_ceil(PAGE_BYTES);
        pages
            .all(|page| self.verified[page].load(Ordering::Relaxed) || self.verify(page))
            .then_some(bytes)
    }

    /// Starts to load a byte into the cache.
    pub fn prefetch(&self, at: usize) {
        cache::prefetch(&self.bytes, at);
    }

    #[cold]
    fn verify(&self, page: usize) -> bool {
        let content = self.bytes.chunks(PAGE_BYTES).nth(page);
        let is_intact = content.map(checksum).as_ref() == self.pages.as_chunks().0.get(page);
        self.verified[page].store(is_intact, Ordering::Relaxed);
        if !is_intact {
            self.damage.get_or_init(|| self.mismatch());
        }
        is_intact
    }

    fn mismatch(&self) -> String {
        format!("{} does not match its checksum", self.name)
    }
}

impl FileHandle for Guarded {
    fn read_bytes(&self, range: Range<usize>) -> io::Result<OwnedBytes> {
        self.get(range.clone()).ok_or_else(|| io::Error::other(self.mismatch()))?;
        Ok(self.bytes.slice(range))
    }
}

impl HasLen for Guarded {
    fn len(&self) -> usize {
        self.bytes.len()
    }
}

impl fmt::Debug for Guarded {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.name)
    }
}

fn checksum(page: &[u8]) -> [u8; 4] {
    crc32fast::hash(page).to_le_bytes()
}

//! A file of numbered byte strings: the strings, where each begins and the last ends, their count.
//!
//! Each of those numbers takes `WORD` bytes. Four are enough for any segment that fits the writer's memory.

use std::io::{self, Write};

use tantivy::directory::{TerminatingWrite, WritePtr};

use super::checksums::Guarded;
use crate::index::{Error, Result};

pub struct BlobWriter<const WORD: usize = 4> {
    file: WritePtr,
    bounds: Vec<u64>,
}

impl<const WORD: usize> BlobWriter<WORD> {
    pub fn new(file: WritePtr) -> Self {
        Self { file, bounds: vec![0] }
    }

    pub fn push(&mut self, blob: &[u8]) -> io::Result<()> {
        self.bounds.push(self.bounds[self.bounds.len() - 1] + blob.len() as u64);
        self.file.write_all(blob)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.bounds.push(self.bounds.len() as u64 - 1);
        for bound in self.bounds {
            if bound.checked_shr(8 * WORD as u32).is_some_and(|rest| rest > 0) {
                return Err(io::ErrorKind::FileTooLarge.into());
            }
            self.file.write_all(&bound.to_le_bytes()[..WORD])?;
        }
        self.file.terminate()
    }
}

pub struct Blobs<const WORD: usize = 4> {
    file: Guarded,
    /// Where the bounds begin.
    bounds: usize,
    len: usize,
}

impl<const WORD: usize> Blobs<WORD> {
    /// Opens the first `end` bytes of a file.
    pub fn open(file: Guarded, end: usize) -> Result<Self> {
        let layout = || {
            let len = word::<WORD>(&file, end.checked_sub(WORD)?)?;
            Some((end.checked_sub(len.checked_add(2)?.checked_mul(WORD)?)?, len))
        };
        let (bounds, len) =
            layout().ok_or_else(|| Error::damaged(format!("{file:?} is unreadable")))?;
        Ok(Self { file, bounds, len })
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// The string of this number. It is empty where the file is damaged, which
    /// [`Index::ensure_intact`](crate::index::Index::ensure_intact) then reports.
    pub fn get(&self, number: u32) -> &[u8] {
        let at = self.bounds + number as usize * WORD;
        let blob =
            || self.file.get(word::<WORD>(&self.file, at)?..word::<WORD>(&self.file, at + WORD)?);
        blob().unwrap_or_default()
    }

    /// Starts to load what [`get`](Self::get) reads first.
    pub fn prefetch(&self, number: u32) {
        self.file.prefetch(self.bounds + number as usize * WORD);
    }

    pub fn text(&self, number: u32) -> &str {
        str::from_utf8(self.get(number)).unwrap_or_default()
    }
}

fn word<const WORD: usize>(file: &Guarded, at: usize) -> Option<usize> {
    let mut bytes = [0; 8];
    bytes[..WORD].copy_from_slice(file.get(at..at + WORD)?);
    u64::from_le_bytes(bytes).try_into().ok()
}

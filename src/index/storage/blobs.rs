//! A file of numbered byte strings: the strings, where each begins and the last ends, their count.

use std::io::{self, Write};

use tantivy::directory::{TerminatingWrite, WritePtr};

use super::checksums::Guarded;
use crate::index::{Error, Result};

const WORD: usize = size_of::<u64>();

pub struct BlobWriter {
    file: WritePtr,
    bounds: Vec<u64>,
}

impl BlobWriter {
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
            self.file.write_all(&bound.to_le_bytes())?;
        }
        self.file.terminate()
    }
}

pub struct Blobs {
    file: Guarded,
    /// Where the bounds begin.
    bounds: usize,
    len: usize,
}

impl Blobs {
    /// Opens the first `end` bytes of a file.
    pub fn open(file: Guarded, end: usize) -> Result<Self> {
        let layout = || {
            let len = word(&file, end.checked_sub(WORD)?)?;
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
        let blob = || self.file.get(word(&self.file, at)?..word(&self.file, at + WORD)?);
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

fn word(file: &Guarded, at: usize) -> Option<usize> {
    u64::from_le_bytes(*file.get(at..at + WORD)?.first_chunk()?).try_into().ok()
}

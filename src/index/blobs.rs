//! A file of numbered byte strings: the strings, where each begins and the last ends, their count.

use std::io::{self, Write};

use tantivy::directory::{OwnedBytes, TerminatingWrite, WritePtr};

use super::{Error, Result};

const WORD: usize = size_of::<u64>();

pub struct BlobWriter {
    file: WritePtr,
    bounds: Vec<u64>,
}

impl BlobWriter {
    pub fn new(file: WritePtr) -> Self {
        Self {
            file,
            bounds: vec![0],
        }
    }

    pub fn push(&mut self, blob: &[u8]) -> io::Result<()> {
        self.bounds
            .push(self.bounds[self.bounds.len() - 1] + blob.len() as u64);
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
    data: OwnedBytes,
    bounds: OwnedBytes,
}

impl Blobs {
    pub fn open(bytes: OwnedBytes) -> Result<Self> {
        let data_len = bytes.last_chunk().and_then(|&count| {
            let words = usize::try_from(u64::from_le_bytes(count))
                .ok()?
                .checked_add(2)?;
            bytes.len().checked_sub(words.checked_mul(WORD)?)
        });
        let (data, bounds) =
            bytes.split(data_len.ok_or_else(|| Error::damaged("a file is cut short"))?);
        Ok(Self { data, bounds })
    }

    pub fn len(&self) -> usize {
        self.bounds.len() / WORD - 2
    }

    /// The string of this number; empty where the file is damaged.
    pub fn get(&self, number: u32) -> &[u8] {
        let bounds = self.bounds.as_chunks::<WORD>().0;
        let bound = |at: usize| Some(u64::from_le_bytes(*bounds.get(at)?) as usize);
        let blob = || {
            self.data
                .get(bound(number as usize)?..bound(number as usize + 1)?)
        };
        blob().unwrap_or_default()
    }

    pub fn text(&self, number: u32) -> &str {
        str::from_utf8(self.get(number)).unwrap_or_default()
    }
}

//! Reads one segment.

use std::sync::Arc;

use rayon::prelude::*;
use tantivy::directory::OwnedBytes;
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{DocSet, InvertedIndexReader, SegmentReader, Term};

use crate::index::storage::archive::Archive;
use crate::index::storage::blobs::Blobs;
use crate::index::storage::commit::SegmentEntry;
use crate::index::storage::folder::Folder;
use crate::index::storage::schema::{self, Sidecar};
use crate::index::threads;
use crate::index::{Error, Result};

/// Fewer segments than this are opened in less time than it takes to start threads for them.
const LEAST_SHARED_SEGMENTS: usize = 4;

pub struct Segment {
    /// The index-wide number of this segment's first document.
    pub base: u32,
    pub reader: SegmentReader,
    pub ids: Blobs,
    pub records: Blobs,
    pub archive: Archive,
    pub columns: Blobs,
    pub compounds: Blobs,
    /// The fields that searches read, in order. Opening one verifies its whole dictionary.
    inverted: Vec<Arc<InvertedIndexReader>>,
    lengths: OwnedBytes,
}

impl Segment {
    /// Opens these segments in order. Verifying their dictionaries is most of what it costs to start
    /// a search of a large index, so the cores share it.
    pub fn open_all(folder: &Folder, entries: &[SegmentEntry]) -> Result<Vec<Self>> {
        let mut end = 0;
        let base = |entry: &SegmentEntry| {
            end += entry.max_doc;
            end - entry.max_doc
        };
        let bases: Vec<_> = entries.iter().map(base).collect();
        let open = |(entry, base)| Self::open(folder, entry, base);
        if entries.len() < LEAST_SHARED_SEGMENTS {
            return entries.iter().zip(bases).map(open).collect();
        }
        threads::pool(0)?.install(|| entries.par_iter().zip(bases).map(open).collect())
    }

    fn open(folder: &Folder, entry: &SegmentEntry, base: u32) -> Result<Self> {
        let reader = SegmentReader::open(&folder.segment(entry)).map_err(Error::damaged)?;
        let indexed = [schema::WORDS, schema::CONCEPTS, schema::GRAMS];
        let inverted =
            indexed.iter().map(|&field| reader.inverted_index(field).map_err(Error::damaged));
        let segment = Self {
            base,
            ids: folder.open_blobs(entry, Sidecar::Ids)?,
            records: folder.open_blobs(entry, Sidecar::Records)?,
            archive: Archive::open(folder, entry)?,
            columns: folder.open_blobs(entry, Sidecar::Columns)?,
            compounds: folder.open_blobs(entry, Sidecar::Compounds)?,
            inverted: inverted.collect::<Result<_>>()?,
            lengths: folder
                .open_sidecar(entry, Sidecar::Lengths)?
                .read_bytes()
                .map_err(Error::damaged)?,
            reader,
        };
        let counts = [segment.ids.len(), segment.records.len(), segment.lengths().len()];
        if counts != [entry.max_doc as usize; 3] {
            return Err(Error::damaged("a segment's files disagree on its size"));
        }
        Ok(segment)
    }

    /// The index-wide number of the live document with this id.
    pub fn find(&self, id: &str) -> Result<Option<u32>> {
        let ids = self.reader.inverted_index(schema::ID).map_err(Error::damaged)?;
        let holders =
            ids.read_postings(&Term::from_field_text(schema::ID, id), IndexRecordOption::Basic);
        let Some(mut holders) = holders.map_err(Error::damaged)? else {
            return Ok(None);
        };
        while holders.doc() < self.reader.max_doc() {
            if !self.reader.is_deleted(holders.doc()) {
                return Ok(Some(self.base + holders.doc()));
            }
            holders.advance();
        }
        Ok(None)
    }

    /// The postings of any field but the ids.
    pub fn inverted(&self, field: Field) -> &InvertedIndexReader {
        &self.inverted[(field.field_id() - schema::WORDS.field_id()) as usize]
    }

    /// The index-wide numbers of the documents that have not been deleted.
    pub fn live(&self) -> impl Iterator<Item = u32> {
        (0..self.reader.max_doc())
            .filter(|&doc| !self.reader.is_deleted(doc))
            .map(|doc| self.base + doc)
    }

    /// The sum of the live documents' lengths.
    pub fn total_length(&self) -> u64 {
        let lengths = self.lengths().map(u64::from);
        match self.reader.alive_bitset() {
            None => lengths.sum(),
            Some(alive) => (0..)
                .zip(lengths)
                .map(|(doc, length)| length * u64::from(alive.is_alive(doc)))
                .sum(),
        }
    }

    pub fn lengths(&self) -> impl ExactSizeIterator<Item = u32> {
        self.lengths.as_chunks().0.iter().map(|&length| u32::from_le_bytes(length))
    }
}

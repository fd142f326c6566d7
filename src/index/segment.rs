//! Reads one segment.

use std::sync::Arc;

use tantivy::directory::OwnedBytes;
use tantivy::schema::Field;
use tantivy::{InvertedIndexReader, SegmentReader};

use super::archive::Archive;
use super::blobs::Blobs;
use super::commit::SegmentEntry;
use super::folder::Folder;
use super::schema::{self, Sidecar};
use super::{Error, Result};

pub struct Segment {
    /// The index-wide number of this segment's first document.
    pub base: u32,
    pub reader: SegmentReader,
    pub ids: Blobs,
    pub records: Blobs,
    pub archive: Archive,
    pub columns: Blobs,
    /// By field number.
    inverted: Vec<Arc<InvertedIndexReader>>,
    lengths: OwnedBytes,
}

impl Segment {
    pub fn open(folder: &Folder, entry: &SegmentEntry, base: u32) -> Result<Self> {
        let reader = SegmentReader::open(&folder.segment(entry)).map_err(Error::damaged)?;
        let indexed = [schema::ID, schema::WORDS, schema::CONCEPTS, schema::GRAMS];
        let inverted =
            indexed.iter().map(|&field| reader.inverted_index(field).map_err(Error::damaged));
        let segment = Self {
            base,
            ids: folder.open_blobs(entry, Sidecar::Ids)?,
            records: folder.open_blobs(entry, Sidecar::Records)?,
            archive: Archive::open(folder, entry)?,
            columns: folder.open_blobs(entry, Sidecar::Columns)?,
            inverted: inverted.collect::<Result<_>>()?,
            lengths: folder.read_sidecar(entry, Sidecar::Lengths)?,
            reader,
        };
        let counts = [segment.ids.len(), segment.records.len(), segment.lengths().len()];
        if counts != [entry.max_doc as usize; 3] {
            return Err(Error::damaged("a segment's files disagree on its size"));
        }
        Ok(segment)
    }

    pub fn inverted(&self, field: Field) -> &InvertedIndexReader {
        &self.inverted[field.field_id() as usize]
    }

    /// The index-wide numbers of the documents that have not been deleted.
    pub fn live(&self) -> impl Iterator<Item = u32> {
        (0..self.reader.max_doc())
            .filter(|&doc| !self.reader.is_deleted(doc))
            .map(|doc| self.base + doc)
    }

    pub fn lengths(&self) -> impl ExactSizeIterator<Item = u32> {
        self.lengths.as_chunks().0.iter().map(|&length| u32::from_le_bytes(length))
    }
}

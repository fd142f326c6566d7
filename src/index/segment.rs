//! Reads one segment.

use std::sync::Arc;

use tantivy::directory::OwnedBytes;
use tantivy::schema::{Field, Value};
use tantivy::store::StoreReader;
use tantivy::{InvertedIndexReader, SegmentReader, TantivyDocument};

use super::blobs::Blobs;
use super::commit::SegmentEntry;
use super::folder::Folder;
use super::schema::{self, Sidecar};
use super::{Error, Result};
use crate::source::Document;

/// Decompressed blocks of stored documents to keep.
const CACHED_BLOCKS: usize = 16;

pub struct Segment {
    /// The index-wide number of this segment's first document.
    pub base: u32,
    pub reader: SegmentReader,
    pub ids: Blobs,
    pub records: Blobs,
    /// By field number.
    inverted: Vec<Arc<InvertedIndexReader>>,
    store: StoreReader,
    lengths: OwnedBytes,
    origins: OwnedBytes,
    sources: Blobs,
}

/// Where a document came from, and what it held.
pub struct Origin<'a> {
    pub source: &'a str,
    /// A hash of the content, by which an unchanged document is recognised.
    pub hash: u64,
    pub has_own_id: bool,
}

impl Origin<'_> {
    const BYTES: usize = 13;

    pub fn encode(hash: u64, source: u32, has_own_id: bool) -> impl Iterator<Item = u8> {
        hash.to_le_bytes()
            .into_iter()
            .chain(source.to_le_bytes())
            .chain([has_own_id.into()])
    }
}

impl Segment {
    pub fn open(folder: &Folder, entry: &SegmentEntry, base: u32) -> Result<Self> {
        let reader = SegmentReader::open(&folder.segment(entry)).map_err(Error::damaged)?;
        let read = |sidecar: Sidecar| -> Result<OwnedBytes> {
            Ok(reader
                .open_read(sidecar.component())
                .map_err(Error::damaged)?
                .read_bytes()?)
        };
        let indexed = [schema::ID, schema::WORDS, schema::CONCEPTS, schema::GRAMS];
        let inverted = indexed
            .iter()
            .map(|&field| reader.inverted_index(field).map_err(Error::damaged));
        let segment = Self {
            base,
            ids: Blobs::open(read(Sidecar::Ids)?)?,
            records: Blobs::open(read(Sidecar::Records)?)?,
            inverted: inverted.collect::<Result<_>>()?,
            store: reader
                .get_store_reader(CACHED_BLOCKS)
                .map_err(Error::damaged)?,
            lengths: read(Sidecar::Lengths)?,
            origins: read(Sidecar::Origins)?,
            sources: Blobs::open(read(Sidecar::Sources)?)?,
            reader,
        };
        let counts = [
            segment.ids.len(),
            segment.records.len(),
            segment.lengths().len(),
            segment.origins.len() / Origin::BYTES,
        ];
        if counts != [entry.max_doc as usize; 4] {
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
        self.lengths
            .as_chunks()
            .0
            .iter()
            .map(|&length| u32::from_le_bytes(length))
    }

    pub fn origin(&self, doc: u32) -> Origin<'_> {
        let [hash @ .., a, b, c, d, has_own_id] =
            self.origins.as_chunks::<{ Origin::BYTES }>().0[doc as usize];
        let source = self.sources.text(u32::from_le_bytes([a, b, c, d]));
        Origin {
            source,
            hash: u64::from_le_bytes(hash),
            has_own_id: has_own_id != 0,
        }
    }

    pub fn document(&self, doc: u32) -> Result<Document> {
        let stored: TantivyDocument = self.store.get(doc).map_err(Error::damaged)?;
        let text = |field| stored.get_first(field).and_then(|value| value.as_str());
        let owned = |field| text(field).unwrap_or_default().to_owned();
        Ok(Document {
            id: owned(schema::ID),
            title: owned(schema::TITLE),
            text: owned(schema::TEXT),
            fields: serde_json::from_str(text(schema::FIELDS).unwrap_or("{}"))
                .map_err(Error::damaged)?,
        })
    }
}

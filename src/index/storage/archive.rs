//! The documents that an index stores, and where they came from.
//!
//! Nothing here depends on how they were analysed. So `export` and `rebuild` work on an index of an
//! older format or lexicon, and on one whose postings are damaged.

use std::path::Path;
use std::sync::Arc;

use tantivy::HasLen;
use tantivy::TantivyDocument;
use tantivy::directory::FileSlice;
use tantivy::fastfield::AliveBitSet;
use tantivy::index::SegmentComponent;
use tantivy::schema::Value;
use tantivy::store::StoreReader;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::blobs::Blobs;
use super::commit::{Commit, SegmentEntry};
use super::folder::Folder;
use super::schema::{self, Sidecar};
use crate::index::{Error, Result};
use crate::source::Document;

/// Decompressed blocks of stored documents to keep.
const CACHED_BLOCKS: usize = 16;

/// The width of the numbers in the file of sources. Like all that is read here, it never changes.
pub const SOURCE_WORD: usize = 8;

/// Every live document of an index's latest commit, as it was indexed.
pub fn export(path: impl AsRef<Path>) -> Result<impl Iterator<Item = Result<Document>>> {
    let stored = Folder::open(path.as_ref())?.with_last_commit(read_all)?;
    Ok(stored.map(|admitted| Ok(admitted?.document)))
}

/// Every live document of a commit, ready to be written again.
pub(in crate::index) fn read_all(
    folder: &Folder,
    commit: &Commit,
) -> Result<impl Iterator<Item = Result<Admitted>> + Send + use<>> {
    let folder = folder.guarded(commit)?;
    let open = |entry: &SegmentEntry| {
        let read_deletes = |_| {
            folder.segment(entry).open_read(SegmentComponent::Delete).map_err(Error::unreadable)
        };
        let deletes = entry.deletes.map(read_deletes).transpose()?;
        let alive = deletes
            .map(|file| file.read_bytes().map_err(Error::damaged))
            .transpose()?
            .map(AliveBitSet::open);
        let live = (0..entry.max_doc)
            .filter(move |&doc| alive.as_ref().is_none_or(|alive| alive.is_alive(doc)));
        let archive = Archive::open(&folder, entry)?;
        Ok(live.map(move |doc| archive.admitted(doc)))
    };
    Ok(commit.segments.iter().map(open).collect::<Result<Vec<_>>>()?.into_iter().flatten())
}

/// A document on its way into a segment.
pub struct Admitted {
    pub document: Document,
    pub source: Arc<str>,
    pub stamp: Option<u64>,
    pub hash: u64,
    pub has_own_id: bool,
}

/// The stored documents of one segment.
pub struct Archive {
    store: StoreReader,
    origins: FileSlice,
    sources: Blobs<SOURCE_WORD>,
}

/// Where a document came from, and what it held.
pub struct Origin<'a> {
    pub source: &'a str,
    /// As in [`source::Record`](crate::source::Record).
    pub stamp: Option<u64>,
    /// A hash of the content, by which an unchanged document is recognised.
    pub hash: u64,
    pub has_own_id: bool,
}

impl Origin<'_> {
    const BYTES: usize = 13;

    pub fn encode(hash: u64, source: u32, has_own_id: bool) -> impl Iterator<Item = u8> {
        hash.to_le_bytes().into_iter().chain(source.to_le_bytes()).chain([has_own_id.into()])
    }

    pub fn encode_source(source: &str, stamp: Option<u64>) -> Vec<u8> {
        [&stamp.unwrap_or(0).to_le_bytes(), source.as_bytes()].concat()
    }
}

impl Archive {
    pub fn open(folder: &Folder, entry: &SegmentEntry) -> Result<Self> {
        let store =
            folder.segment(entry).open_read(SegmentComponent::Store).map_err(Error::unreadable)?;
        let archive = Self {
            store: StoreReader::open(store, CACHED_BLOCKS).map_err(Error::damaged)?,
            origins: folder.open_sidecar(entry, Sidecar::Origins)?,
            sources: folder.open_blobs(entry, Sidecar::Sources)?,
        };
        if archive.origins.len() != entry.max_doc as usize * Origin::BYTES {
            return Err(Error::damaged("a segment's files disagree on its size"));
        }
        Ok(archive)
    }

    pub fn origin(&self, doc: u32) -> Result<Origin<'_>> {
        let start = doc as usize * Origin::BYTES;
        let bytes = self.origins.read_bytes_slice(start..start + Origin::BYTES);
        let [hash @ .., a, b, c, d, has_own_id] =
            bytes.map_err(Error::damaged)?.as_chunks::<{ Origin::BYTES }>().0[0];
        let source = self.sources.get(u32::from_le_bytes([a, b, c, d])).split_first_chunk();
        let (&stamp, source) =
            source.ok_or_else(|| Error::damaged("a document's source is unreadable"))?;
        Ok(Origin {
            source: str::from_utf8(source).map_err(Error::damaged)?,
            stamp: Some(u64::from_le_bytes(stamp)).filter(|&stamp| stamp != 0),
            hash: u64::from_le_bytes(hash),
            has_own_id: has_own_id != 0,
        })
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

    pub fn admitted(&self, doc: u32) -> Result<Admitted> {
        let Origin { source, stamp, hash, has_own_id } = self.origin(doc)?;
        Ok(Admitted {
            document: self.document(doc)?,
            source: source.into(),
            stamp,
            hash,
            has_own_id,
        })
    }
}

/// The order of the fields does not count: some exporters shuffle it.
pub fn content_hash(document: &Document) -> u64 {
    let hash = |seed, part: &str| xxh3_64_with_seed(part.as_bytes(), seed);
    let fields =
        document.fields.iter().map(|(name, value)| hash(hash(0, name), &value.to_string()));
    hash(hash(fields.fold(0, u64::wrapping_add), &document.title), &document.text)
}

//! The commit file, which names everything in the index. Replacing it is what commits.
//!
//! It is a valid tantivy `meta.json` with two more keys: a checksum of all that follows it, which
//! tantivy lacks, and Porul's own manifest.

use serde::{Deserialize, Serialize};
use tantivy::index::SegmentId;

use super::schema;
use crate::annotate::Wsd;
use crate::index::{Error, Result};
use crate::lexicon::{Lexicon, StemKey};

/// Raised whenever files or analysis change so that an older index must be rebuilt.
pub const FORMAT: u32 = 2;

const OPENING: &str = "{\"checksum\":\"";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    #[serde(rename = "porul")]
    pub manifest: Manifest,
    /// The number of this commit.
    pub opstamp: u64,
    pub segments: Vec<SegmentEntry>,
    schema: serde_json::Value,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    /// The fingerprint of the lexicon that numbered the stems and senses.
    pub lexicon: String,
    pub wsd: Wsd,
    pub ontology: Option<Compiled>,
    pub translations: Option<Compiled>,
    /// The user's own theme clouds.
    pub themes: Option<UserFile>,
    pub learned: Option<Learned>,
    /// The attachment with the checksums of the segments; `None` before the first commit.
    pub checksums: Option<String>,
}

/// The user's files, kept so that any later release can compile them again, and their compiled form.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Compiled {
    pub files: Vec<UserFile>,
    pub attachment: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct UserFile {
    pub name: String,
    pub attachment: String,
}

/// What was learned from a sample of the collection.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Learned {
    pub attachment: String,
    /// How many documents the index held then, and how many have come or gone since.
    pub documents: u64,
    pub changes: u64,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct SegmentEntry {
    pub segment_id: SegmentId,
    pub max_doc: u32,
    pub deletes: Option<Deletes>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Deletes {
    pub num_deleted_docs: u32,
    pub opstamp: u64,
}

impl Commit {
    pub fn empty() -> Self {
        let manifest = Manifest {
            format: FORMAT,
            lexicon: lexicon_fingerprint(),
            wsd: Wsd::default(),
            ontology: None,
            translations: None,
            themes: None,
            learned: None,
            checksums: None,
        };
        let schema = serde_json::json!(schema::schema());
        Self { manifest, opstamp: 0, segments: Vec::new(), schema }
    }

    /// Whether this release would have analysed the documents in the same way.
    pub fn is_current(&self) -> bool {
        self.manifest.format == FORMAT && self.manifest.lexicon == lexicon_fingerprint()
    }

    pub fn attachments(&self) -> impl Iterator<Item = &str> {
        let Manifest { ontology, translations, themes, learned, checksums, .. } = &self.manifest;
        let compiled = ontology.iter().chain(translations);
        let files = compiled.clone().flat_map(|compiled| &compiled.files).chain(themes);
        let names =
            files.map(|file| &file.attachment).chain(compiled.map(|compiled| &compiled.attachment));
        names
            .chain(learned.iter().map(|learned| &learned.attachment))
            .chain(checksums)
            .map(String::as_str)
    }

    pub fn encode(&self) -> String {
        let json = serde_json::json!(self).to_string();
        let body = &json[1..];
        format!("{OPENING}{:08x}\",{body}", crc32fast::hash(body.as_bytes()))
    }

    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let intact = bytes.split_at_checked(OPENING.len() + 10).is_some_and(|(head, body)| {
            head == format!("{OPENING}{:08x}\",", crc32fast::hash(body)).as_bytes()
        });
        if !intact {
            return Err(Error::damaged("meta.json does not match its checksum"));
        }
        // A newer format may have any shape, so its number is read first.
        let json: serde_json::Value = serde_json::from_slice(bytes).map_err(Error::damaged)?;
        match json["porul"]["format"].as_u64() {
            Some(format) if format > FORMAT.into() => Err(Error::NewerFormat(format as u32)),
            _ => serde_json::from_value(json).map_err(Error::damaged),
        }
    }

    /// Whether a `meta.json` is Porul's at all, and not another program's.
    pub fn is_ours(bytes: &[u8]) -> bool {
        bytes.starts_with(OPENING.as_bytes())
    }
}

fn lexicon_fingerprint() -> String {
    format!("{:016x}", Lexicon::embedded().fingerprint() ^ StemKey::fingerprint())
}

//! Decides what each incoming record does to the index: add, replace, nothing, or collide.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use serde::Serialize;
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128};

use super::{DocId, Index, Result};
use crate::source::{self, Document};
use crate::text;

/// What a run did.
#[derive(Debug, Default, Serialize)]
pub struct Summary {
    /// Documents under new ids.
    pub added: u64,
    /// Documents that took the place of an older one.
    pub replaced: u64,
    /// Documents that the index already held.
    pub unchanged: u64,
    /// Documents without a word to search; they are stored all the same.
    pub empty: u64,
    /// Documents that were removed.
    pub removed: u64,
    /// Documents left out because another holds their id.
    pub collisions: Vec<Collision>,
    /// The rows of ontologies and lexicons that were left out.
    pub bad_rows: Vec<String>,
    /// What else the user should know of those files.
    pub notes: Vec<String>,
}

/// Two different documents under one id.
#[derive(Debug, Serialize)]
pub struct Collision {
    /// The id.
    pub id: String,
    /// Where the document that keeps the id came from.
    pub kept: String,
    /// Where the one that was left out is.
    pub left_out: String,
}

/// A document on its way into a segment.
pub struct Admitted {
    pub document: Document,
    pub source: Arc<str>,
    pub hash: u64,
    pub has_own_id: bool,
}

struct Seen {
    source: Arc<str>,
    line: Option<u64>,
    hash: u64,
}

pub struct Ledger<'a> {
    index: &'a Index,
    summary: &'a mut Summary,
    /// By a hash of the id, which is smaller than most ids.
    seen: HashMap<u128, Seen>,
    sources: HashSet<Arc<str>>,
    outdated: Vec<DocId>,
}

impl<'a> Ledger<'a> {
    pub fn new(index: &'a Index, summary: &'a mut Summary) -> Self {
        Self {
            index,
            summary,
            seen: HashMap::new(),
            sources: HashSet::new(),
            outdated: Vec::new(),
        }
    }

    /// The document to write for this record, if any.
    pub fn admit(&mut self, record: source::Record) -> Result<Option<Admitted>> {
        let source::Record {
            document,
            source,
            line,
            has_own_id,
        } = record;
        let hash = content_hash(&document);
        let key = xxh3_128(document.id.as_bytes());
        self.sources.insert(source.clone());
        let mut collide = |kept| {
            let (id, left_out) = (document.id.clone(), place(&source, line));
            self.summary
                .collisions
                .push(Collision { id, kept, left_out });
            Ok(None)
        };
        if let Some(seen) = self.seen.get(&key) {
            if seen.hash != hash {
                return collide(place(&seen.source, seen.line));
            }
            self.summary.unchanged += 1;
            return Ok(None);
        }
        let held = self
            .index
            .find(&document.id)?
            .map(|doc| (doc, self.index.origin(doc)));
        if let Some((_, origin)) = &held
            && origin.hash != hash
            && origin.source != &*source
        {
            return collide(origin.source.into());
        }
        self.seen.insert(
            key,
            Seen {
                source: source.clone(),
                line,
                hash,
            },
        );
        match held {
            Some((_, origin)) if origin.hash == hash => {
                self.summary.unchanged += 1;
                return Ok(None);
            }
            Some((doc, _)) => {
                self.outdated.push(doc);
                self.summary.replaced += 1;
            }
            None => self.summary.added += 1,
        }
        let has_words = text::tokens(&document.title)
            .chain(text::tokens(&document.text))
            .next()
            .is_some();
        self.summary.empty += u64::from(!has_words);
        Ok(Some(Admitted {
            document,
            source,
            hash,
            has_own_id,
        }))
    }

    /// The documents to delete: those replaced, and records without ids that their source no longer has.
    pub fn outdated(mut self) -> Vec<DocId> {
        for doc in self.index.docs() {
            let origin = self.index.origin(doc);
            let is_gone = || {
                !self
                    .seen
                    .contains_key(&xxh3_128(self.index.id(doc).as_bytes()))
            };
            if !origin.has_own_id && self.sources.contains(origin.source) && is_gone() {
                self.outdated.push(doc);
                self.summary.removed += 1;
            }
        }
        self.outdated
    }
}

fn content_hash(document: &Document) -> u64 {
    let fields = serde_json::to_string(&document.fields).unwrap_or_default();
    [&document.title, &document.text, &fields]
        .iter()
        .fold(0, |hash, part| xxh3_64_with_seed(part.as_bytes(), hash))
}

fn place(source: &str, line: Option<u64>) -> String {
    line.map_or_else(|| source.into(), |line| format!("{source}:{line}"))
}

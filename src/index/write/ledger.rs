//! Decides what each incoming record does to the index: add, replace, nothing, or collide.
//!
//! An id belongs to the source that first gave it. Most records are decided as they arrive. Those
//! that depend on the rest of the input wait in a temporary file until it has all been read.

use std::io;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use hashbrown::HashTable;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::scope::Scope;
use super::waiting::{Key, Waiting, key};
use crate::index::storage::archive::{Admitted, content_hash};
use crate::index::{DocId, Index, Result};
use crate::source::{Document, Event, Record, shown};
use crate::text;

/// What a run may do beyond adding documents and updating those of the same source.
#[derive(Clone, Copy, Debug, Default)]
pub struct Policy {
    /// Remove the documents that have vanished from the inputs.
    pub sync: bool,
    /// Let the last document under an id win, whichever source held the id.
    pub replace: bool,
}

/// What a run did.
#[derive(Debug, Default, Serialize)]
pub struct Summary {
    /// Documents under new ids.
    pub added: u64,
    /// Documents that took the place of an older one.
    pub replaced: u64,
    /// Documents that the index already held.
    pub unchanged: u64,
    /// Those of the added and replaced that have no word to search; they are stored all the same.
    pub empty: u64,
    /// Documents that were removed.
    pub removed: u64,
    /// Documents that were not seen, but stay because their source is empty or could not be read in full.
    pub spared: u64,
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
    /// Whether both are in one file.
    pub same_source: bool,
}

/// The record that has claimed an id in this run. There is one for each document, so it is small.
#[derive(Clone, Copy)]
struct Claim {
    hash: u64,
    source: u32,
    /// 0 for a whole file.
    line: u32,
}

pub struct Ledger<'a> {
    index: Option<&'a Index>,
    policy: Policy,
    scope: Scope,
    summary: &'a mut Summary,
    /// The index's documents, by id.
    held: HashTable<DocId>,
    claims: HashMap<Key, Claim>,
    /// The sources that claims number.
    sources: Vec<Arc<str>>,
    waiting: Waiting,
    /// The index's documents that were replaced or removed.
    outdated: HashSet<DocId>,
    /// The ids under which a waiting record replaced one that was admitted on arrival.
    overruled: Vec<String>,
}

impl<'a> Ledger<'a> {
    pub fn new(
        index: Option<&'a Index>,
        policy: Policy,
        scope: Scope,
        summary: &'a mut Summary,
    ) -> Result<Self> {
        let mut held = HashTable::with_capacity(index.map_or(0, Index::len));
        if let Some(index) = index {
            let hash = |&doc: &DocId| xxh3_64(index.id(doc).as_bytes());
            index.docs().for_each(|doc| _ = held.insert_unique(hash(&doc), doc, hash));
            index.ensure_intact()?;
        }
        let (claims, sources, waiting, outdated, overruled) = Default::default();
        Ok(Self {
            index,
            policy,
            scope,
            summary,
            held,
            claims,
            sources,
            waiting,
            outdated,
            overruled,
        })
    }

    /// The document to write for this event, if any.
    pub fn admit(&mut self, event: Event) -> Result<Option<Admitted>> {
        self.scope.observe(&event);
        let Event::Record(record) = event else {
            return Ok(None);
        };
        let (key, hash) = (key(&record.document.id), content_hash(&record.document));
        let must_wait = match self.claims.get(&key) {
            // A later record may overrule this one in turn.
            Some(claim) => self.policy.replace && (claim.hash != hash || self.waiting.has(key)),
            // The id may have moved here from another of the inputs.
            None if self.policy.sync && !self.policy.replace => {
                match self.holder(&record.document.id) {
                    Some((index, doc)) => {
                        let source = index.origin(doc)?.source;
                        source != &*record.source && self.scope.covers(source)
                    }
                    None => false,
                }
            }
            None => false,
        };
        if must_wait {
            self.waiting.push(key, &record)?;
            return Ok(None);
        }
        self.decide(record, key, hash)
    }

    /// Ends the input: removes what has vanished, and then decides on the records that waited.
    pub fn settle(&mut self) -> Result<impl Iterator<Item = Result<Admitted>> + Send> {
        self.remove_vanished()?;
        let waiting = std::mem::take(&mut self.waiting);
        let decide = |entry: io::Result<(Record, bool)>| {
            let (record, is_last) = entry?;
            let (key, hash) = (key(&record.document.id), content_hash(&record.document));
            if !self.policy.replace {
                return self.decide(record, key, hash);
            }
            self.summary.replaced += 1;
            Ok(is_last.then(|| {
                self.overruled.push(record.document.id.clone());
                admitted(record, hash)
            }))
        };
        Ok(waiting.replay()?.map(decide).filter_map(Result::transpose))
    }

    /// The index's documents to delete, and the ids that were overruled.
    pub fn into_deletions(self) -> (Vec<DocId>, Vec<String>) {
        (self.outdated.into_iter().collect(), self.overruled)
    }

    fn holder(&self, id: &str) -> Option<(&'a Index, DocId)> {
        let index = self.index?;
        let doc = *self.held.find(xxh3_64(id.as_bytes()), |&doc| index.id(doc) == id)?;
        (!self.outdated.contains(&doc)).then_some((index, doc))
    }

    fn decide(&mut self, record: Record, key: Key, hash: u64) -> Result<Option<Admitted>> {
        if let Some(&Claim { hash: claimed, source, line }) = self.claims.get(&key) {
            let source = self.sources[source as usize].clone();
            self.leave_out(record, claimed == hash, &source, (line > 0).then_some(line.into()));
            return Ok(None);
        }
        let Some((index, doc)) = self.holder(&record.document.id) else {
            self.claim(key, hash, &record);
            self.summary.added += 1;
            self.summary.empty += u64::from(is_empty(&record.document));
            return Ok(Some(admitted(record, hash)));
        };
        let origin = index.origin(doc)?;
        let (is_same, is_owner) = (origin.hash == hash, origin.source == &*record.source);
        // A file that was renamed keeps its documents.
        if !(is_owner || self.policy.replace || is_same && self.scope.is_gone(origin.source)) {
            self.leave_out(record, is_same, origin.source, None);
            return Ok(None);
        }
        self.claim(key, hash, &record);
        if is_same {
            self.summary.unchanged += 1;
            if is_owner && origin.stamp == record.stamp {
                return Ok(None);
            }
        } else {
            self.summary.replaced += 1;
            self.summary.empty += u64::from(is_empty(&record.document));
        }
        self.outdated.insert(doc);
        Ok(Some(admitted(record, hash)))
    }

    fn claim(&mut self, key: Key, hash: u64, record: &Record) {
        if self.sources.last() != Some(&record.source) {
            self.sources.push(record.source.clone());
        }
        let line = record.line.and_then(|line| line.try_into().ok()).unwrap_or(0);
        self.claims.insert(key, Claim { hash, source: self.sources.len() as u32 - 1, line });
    }

    /// Accounts for a record whose id is taken: by its very copy, or by another document.
    fn leave_out(&mut self, record: Record, is_copy: bool, source: &str, line: Option<u64>) {
        if is_copy {
            self.summary.unchanged += 1;
            return;
        }
        self.summary.collisions.push(Collision {
            id: record.document.id,
            kept: shown(source, line),
            left_out: shown(&record.source, record.line),
            same_source: source == &*record.source,
        });
    }

    /// A file's records without ids are replaced as a whole; with `sync`, all its records are.
    fn remove_vanished(&mut self) -> Result<()> {
        let Some(index) = self.index else {
            return Ok(());
        };
        for doc in index.docs().filter(|&doc| !self.claims.contains_key(&key(index.id(doc)))) {
            let origin = index.origin(doc)?;
            let is_due = match self.policy.sync {
                true => self.scope.covers(origin.source),
                false => !origin.has_own_id && self.scope.has_file(origin.source),
            };
            if is_due && self.scope.is_in_doubt(origin.source) {
                self.summary.spared += 1;
            } else if is_due {
                self.outdated.insert(doc);
                self.summary.removed += 1;
            }
        }
        Ok(())
    }
}

fn admitted(Record { document, source, has_own_id, stamp, .. }: Record, hash: u64) -> Admitted {
    Admitted { document, source, stamp, hash, has_own_id }
}

fn is_empty(document: &Document) -> bool {
    text::tokens(&document.title).chain(text::tokens(&document.text)).next().is_none()
}

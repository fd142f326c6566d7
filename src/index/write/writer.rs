//! Changes an index: any number of additions and deletions, then one atomic commit.

use std::fs::{self, File};
use std::path::Path;

use tantivy::BitSet;
use tantivy::fastfield::write_alive_bitset;
use tantivy::index::{SegmentComponent, SegmentId};

use super::compaction::{Compaction, SMALL_WORDS};
use super::ledger::{Ledger, Policy, Summary};
use super::parallel;
use super::sample;
use super::scope::Scope;
use super::segment_writer::write_whole;
use crate::index::storage::archive;
use crate::index::storage::archive::Admitted;
use crate::index::storage::commit::{Commit, Deletes, Learned, SegmentEntry, UserFile};
use crate::index::storage::folder::Folder;
use crate::index::threads;
use crate::index::{DocId, Error, Index, Result, Settings, UserFiles};
use crate::source::{self, Event};

/// What [`Writer::read`] would do to the index at `path`, which need not exist. Nothing is written.
pub fn preview(
    path: impl AsRef<Path>,
    reader: source::Reader,
    policy: Policy,
    observe: impl FnMut(&Event),
) -> Result<Summary> {
    let index = match Index::open(path) {
        Err(Error::Missing(_)) => None,
        opened => Some(opened?),
    };
    let mut summary = Summary::default();
    let mut ledger = Ledger::new(index.as_ref(), policy, Scope::of(&reader), &mut summary)?;
    reader.inspect(observe).try_for_each(|event| ledger.admit(event).map(drop))?;
    ledger.settle()?.try_for_each(|admitted| admitted.map(drop))?;
    Ok(summary)
}

/// The one process that may change an index. Dropping it without [`commit`](Self::commit) leaves
/// the index as it was.
pub struct Writer {
    folder: Folder,
    /// The state that would be committed now, and the same opened for reading.
    pending: Commit,
    index: Index,
    /// The segments that were analysed under other settings than the pending ones.
    stale: Vec<SegmentId>,
    policy: Policy,
    pool: rayon::ThreadPool,
    summary: Summary,
    lock: File,
}

impl Writer {
    /// Opens an index for writing, creating its folder if need be.
    pub fn open(path: impl AsRef<Path>, settings: &Settings) -> Result<Self> {
        let path = path.as_ref();
        if !path.exists() {
            fs::create_dir_all(path).map_err(Error::at(path))?;
        }
        let folder = Folder::open(path)?;
        let lock = folder.lock()?;
        let last = folder.last_commit()?.unwrap_or_else(Commit::empty);
        if !last.is_current() {
            return Err(Error::Outdated);
        }
        let mut writer = Self::start(folder, lock, last, settings.threads)?;
        writer.configure(settings, |_| Vec::new())?;
        Ok(writer)
    }

    /// Analyses an index afresh from the documents and the user's files that it stores, less those to
    /// `forget`, and commits. The index may be of an older format or lexicon.
    pub fn rebuild(
        path: impl AsRef<Path>,
        settings: &Settings,
        forget: &[UserFiles],
    ) -> Result<Summary> {
        let folder = Folder::open(path.as_ref())?;
        // Locking would mark an empty folder as ours.
        folder.with_last_commit(|_, _| Ok(()))?;
        let lock = folder.lock()?;
        let last = folder.with_last_commit(|_, commit| Ok(commit.clone()))?;
        let mut fresh = Commit::empty();
        (fresh.opstamp, fresh.manifest.wsd) = (last.opstamp, last.manifest.wsd);
        let mut writer = Self::start(folder, lock, fresh, settings.threads)?;
        writer.configure(settings, |kind| match forget.contains(&kind) {
            true => Vec::new(),
            false => last.manifest.user_files(kind).to_vec(),
        })?;
        let written = writer.write(archive::read_all(&writer.folder, &last)?, usize::MAX)?;
        writer.apply(&[], written)?;
        writer.summary.unchanged = writer.index.len() as u64;
        writer.commit()
    }

    fn start(folder: Folder, lock: File, pending: Commit, threads: usize) -> Result<Self> {
        folder.sweep()?;

        Ok(Self {
            index: Index::at(&folder, &pending)?,
            folder,
            pending,
            stale: Vec::new(),
            policy: Policy::default(),
            pool: threads::pool(threads)?,
            summary: Summary::default(),
            lock,
        })
    }

    /// Sets what [`read`](Self::read) and [`add`](Self::add) may do.
    pub fn with_policy(mut self, policy: Policy) -> Self {
        self.policy = policy;
        self
    }

    /// What has been done so far.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// Brings the index up to date with a reader's inputs. `observe` sees each event first.
    pub fn read(
        &mut self,
        reader: source::Reader,
        observe: impl FnMut(&Event) + Send,
    ) -> Result<()> {
        let scope = Scope::of(&reader);
        self.take_in(reader.inspect(observe), scope)
    }

    /// Adds records, or replaces by id what their source gave before.
    pub fn add(&mut self, records: impl Iterator<Item = source::Record> + Send) -> Result<()> {
        self.take_in(records.map(Event::Record), Scope::default())
    }

    fn take_in(&mut self, events: impl Iterator<Item = Event> + Send, scope: Scope) -> Result<()> {
        let mut summary = std::mem::take(&mut self.summary);
        let mut ledger = Ledger::new(Some(&self.index), self.policy, scope, &mut summary)?;
        let on_arrival =
            self.write(events.filter_map(|event| ledger.admit(event).transpose()), usize::MAX)?;
        let after_waiting = self.write(ledger.settle()?, usize::MAX)?;
        let (outdated, overruled) = ledger.into_deletions();
        self.summary = summary;
        self.apply(&outdated, on_arrival)?;
        let overruled = overruled.iter().filter_map(|id| self.index.find(id).transpose());
        self.apply(&overruled.collect::<Result<Vec<_>>>()?, after_waiting)
    }

    /// Deletes documents by id. Returns the ids that the index does not hold.
    pub fn delete<'a>(&mut self, ids: impl IntoIterator<Item = &'a str>) -> Result<Vec<&'a str>> {
        let (mut docs, mut unknown) = (Vec::new(), Vec::new());
        for id in ids {
            match self.index.find(id)? {
                Some(doc) => docs.push(doc),
                None => unknown.push(id),
            }
        }
        let before = self.index.len();
        self.apply(&docs, Vec::new())?;
        self.summary.removed += (before - self.index.len()) as u64;
        Ok(unknown)
    }

    /// Makes every change visible and durable at once.
    pub fn commit(mut self) -> Result<Summary> {
        let last = self.folder.last_commit()?;
        if last.as_ref() != Some(&self.pending) {
            self.compact(last.as_ref().map_or(&[], |last| &last.segments))?;
            self.relearn()?;
            self.folder.commit(self.pending.clone())?;
        }
        Ok(std::mem::take(&mut self.summary))
    }

    fn configure(
        &mut self,
        settings: &Settings,
        stored: impl Fn(UserFiles) -> Vec<UserFile>,
    ) -> Result<()> {
        let before = self.pending.manifest.clone();
        settings.apply(&mut self.pending.manifest, stored, &self.folder, &mut self.summary)?;
        if !self.pending.manifest.analyses_like(&before) {
            self.stale = self.pending.segments.iter().map(|entry| entry.segment_id).collect();
        }
        if self.pending.manifest != before {
            self.index = Index::at(&self.folder, &self.pending)?;
        }
        Ok(())
    }

    fn write(
        &self,
        documents: impl Iterator<Item = Result<Admitted>> + Send,
        max_threads: usize,
    ) -> Result<Vec<SegmentEntry>> {
        parallel::write_segments(&self.folder, &self.index, &self.pool, max_threads, documents)
    }

    /// Deletes these documents from the pending state, and adds these segments to it.
    fn apply(&mut self, deleted: &[DocId], written: Vec<SegmentEntry>) -> Result<()> {
        if deleted.is_empty() && written.is_empty() {
            return Ok(());
        }
        self.pending.opstamp += 1;
        if let Some(learned) = &mut self.pending.manifest.learned {
            learned.changes += deleted.len() as u64
                + written.iter().map(|entry| u64::from(entry.max_doc)).sum::<u64>();
        }
        for (entry, segment) in self.pending.segments.iter_mut().zip(self.index.segments()) {
            let mut alive = BitSet::with_max_value(entry.max_doc);
            segment.live().for_each(|doc| _ = alive.insert(doc - segment.base));
            let here = deleted.iter().filter_map(|doc| doc.checked_sub(segment.base));
            here.filter(|&doc| doc < entry.max_doc).for_each(|doc| alive.remove(doc));
            if alive.len() < segment.reader.num_docs() as usize {
                let num_deleted_docs = entry.max_doc - alive.len() as u32;
                entry.deletes = Some(Deletes { num_deleted_docs, opstamp: self.pending.opstamp });
                let mut bytes = Vec::new();
                write_alive_bitset(&alive, &mut bytes)?;
                write_whole(&self.folder.segment(entry), SegmentComponent::Delete, &bytes)?;
            }
        }
        self.pending.segments.extend(written);
        self.index = Index::at(&self.folder, &self.pending)?;
        Ok(())
    }

    /// Rewrites the segments that are stale, much deleted, or small and many.
    ///
    /// Analysing stored documents again costs little more than merging postings would, and leaves
    /// one way in which segments come to be.
    fn compact(&mut self, committed: &[SegmentEntry]) -> Result<()> {
        let segments = self.index.segments();
        let Compaction { due, threads } = Compaction::plan(&self.index, committed, &self.stale);
        if due.is_empty() {
            return Ok(());
        }
        let reread = |&at: &usize| {
            let segment = &segments[at];
            segment.live().map(|doc| segment.archive.admitted(doc - segment.base))
        };
        let written = self.write(due.iter().flat_map(reread), threads)?;
        for &at in due.iter().rev() {
            self.pending.segments.remove(at);
        }
        self.pending.segments.extend(written);
        self.index = Index::at(&self.folder, &self.pending)?;
        Ok(())
    }

    /// Learns themes afresh once a fifth of the collection has come or gone, or any of a small one.
    fn relearn(&mut self) -> Result<()> {
        let is_small = self.index.len() as f32 * self.index.mean_length() < SMALL_WORDS;
        let allowed = |learned: &Learned| if is_small { 0 } else { learned.documents / 5 };
        let learned = &mut self.pending.manifest.learned;
        if self.stale.is_empty()
            && learned.as_ref().is_some_and(|learned| learned.changes <= allowed(learned))
        {
            return Ok(());
        }
        let model = self.pool.install(|| sample::learn(&self.index))?;
        self.index.ensure_intact()?;
        let attachment = self.folder.attach(&model.encode())?;
        *learned = Some(Learned { attachment, documents: self.index.len() as u64, changes: 0 });
        Ok(())
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        // Litter is harmless, and the next writer sweeps before it starts.
        self.folder.sweep().ok();
        // Closing is not enough: a process being spawned holds a copy of the file for a moment.
        self.lock.unlock().ok();
    }
}

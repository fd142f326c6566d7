//! Changes an index: any number of additions and deletions, then one atomic commit.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tantivy::BitSet;
use tantivy::fastfield::write_alive_bitset;
use tantivy::index::SegmentComponent;

use super::commit::{Commit, Compiled, Deletes, Learned, SegmentEntry, UserFile};
use super::folder::Folder;
use super::ledger::{Admitted, Ledger, Summary};
use super::segment_writer::{SegmentWriter, write_whole};
use super::{DocId, Error, Index, Result, sample};
use crate::annotate::Wsd;
use crate::lexicon::Translations;
use crate::ontology::Ontology;
use crate::source;
use crate::themes::Clouds;

/// Unwritten postings of all threads together; writing a segment needs up to as much again.
const MEMORY_BUDGET: usize = 400 << 20;
/// A thread takes this much text at a time, so a small input makes one segment.
const BATCH_BYTES: usize = 256 << 10;
/// This many segments of one order of magnitude are rewritten as one.
const SEGMENTS_PER_TIER: usize = 8;
/// A segment of this many content words is large enough to be left alone.
const FULL_SEGMENT_WORDS: f32 = 1e6;

/// How documents are analysed. What is left unset stays as the index has it.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Ontology files; they replace the index's.
    pub ontologies: Vec<PathBuf>,
    /// Lexicon files; they replace the index's.
    pub lexicons: Vec<PathBuf>,
    /// A table of theme clouds, used in place of learned ones.
    pub themes: Option<PathBuf>,
    /// How senses are chosen.
    pub wsd: Option<Wsd>,
    /// The number of threads; 0 for one a core.
    pub threads: usize,
}

/// The one process that may change an index. Dropping it without [`commit`](Self::commit) leaves
/// the index as it was.
pub struct Writer {
    folder: Folder,
    /// The state that would be committed now, and the same opened for reading.
    pending: Commit,
    index: Index,
    /// The segments that were analysed under other settings than the pending ones.
    stale: Vec<tantivy::index::SegmentId>,
    pool: rayon::ThreadPool,
    summary: Summary,
    _lock: File,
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
        let pending = folder.last_commit()?.unwrap_or_else(Commit::empty);
        if !pending.is_current() {
            return Err(Error::Outdated);
        }
        folder.sweep()?;
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(settings.threads)
            .build();
        let mut writer = Self {
            index: Index::at(&folder, &pending)?,
            folder,
            pending,
            stale: Vec::new(),
            pool: pool.map_err(std::io::Error::other)?,
            summary: Summary::default(),
            _lock: lock,
        };
        writer.configure(settings)?;
        Ok(writer)
    }

    /// What has been done so far.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// Adds records, or replaces by id what their source gave before.
    pub fn add(&mut self, records: impl Iterator<Item = source::Record> + Send) -> Result<()> {
        let mut summary = std::mem::take(&mut self.summary);
        let mut ledger = Ledger::new(&self.index, &mut summary);
        let written = self.write(
            records.filter_map(|record| ledger.admit(record).transpose()),
            usize::MAX,
        )?;
        let outdated = ledger.outdated();
        self.summary = summary;
        self.apply(&outdated, written)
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
        self.compact()?;
        self.relearn()?;
        if self.folder.last_commit()?.as_ref() != Some(&self.pending) {
            self.folder.commit(&self.pending)?;
        }
        Ok(std::mem::take(&mut self.summary))
    }

    fn configure(&mut self, settings: &Settings) -> Result<()> {
        let before = self.pending.manifest.clone();
        let mut manifest = before.clone();
        manifest.wsd = settings.wsd.unwrap_or(manifest.wsd);
        if !settings.ontologies.is_empty() {
            manifest.ontology = Some(self.compile(&settings.ontologies, |files, summary| {
                let (tables, report) = Ontology::compile(files)?;
                summary
                    .bad_rows
                    .extend(report.problems().map(ToString::to_string));
                Ok(tables)
            })?);
        }
        if !settings.lexicons.is_empty() {
            manifest.translations = Some(self.compile(&settings.lexicons, |files, summary| {
                let (tables, report) = Translations::compile(files)?;
                summary.bad_rows.extend(report.bad_rows);
                summary.notes.extend(report.notes);
                Ok(tables)
            })?);
        }
        if let Some(path) = &settings.themes {
            let (file, bytes) = self.attach(path)?;
            Clouds::read(&file.name, &bytes)?;
            manifest.themes = Some(file);
        }
        let tables = |compiled: &Option<Compiled>| {
            compiled
                .as_ref()
                .map(|compiled| compiled.attachment.clone())
        };
        let [old, new] =
            [&before, &manifest].map(|m| (m.wsd, tables(&m.ontology), tables(&m.translations)));
        if old != new {
            self.stale = self
                .pending
                .segments
                .iter()
                .map(|entry| entry.segment_id)
                .collect();
        }
        self.pending.manifest = manifest;
        self.index = Index::at(&self.folder, &self.pending)?;
        Ok(())
    }

    fn attach(&self, path: &Path) -> Result<(UserFile, Vec<u8>)> {
        let bytes = fs::read(path).map_err(Error::at(path))?;
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into();
        Ok((
            UserFile {
                name,
                attachment: self.folder.attach(&bytes)?,
            },
            bytes,
        ))
    }

    fn compile(
        &mut self,
        paths: &[PathBuf],
        compile: impl FnOnce(&[(&str, &[u8])], &mut Summary) -> Result<Vec<u8>>,
    ) -> Result<Compiled> {
        let files = paths
            .iter()
            .map(|path| self.attach(path))
            .collect::<Result<Vec<_>>>()?;
        let contents: Vec<_> = files
            .iter()
            .map(|(file, bytes)| (file.name.as_str(), bytes.as_slice()))
            .collect();
        let tables = compile(&contents, &mut self.summary)?;
        let files = files.into_iter().map(|(file, _)| file).collect();
        Ok(Compiled {
            files,
            attachment: self.folder.attach(&tables)?,
        })
    }

    /// Analyses documents into new segments. Threads take turns at the input, a batch at a time.
    fn write(
        &self,
        documents: impl Iterator<Item = Result<Admitted>> + Send,
        max_threads: usize,
    ) -> Result<Vec<SegmentEntry>> {
        let threads = self.pool.current_num_threads().min(max_threads);
        let input = Mutex::new(Some(documents.fuse()));
        let next_batch = || -> Result<Vec<Admitted>> {
            let (mut batch, mut bytes) = (Vec::new(), 0);
            for admitted in input
                .lock()
                .iter_mut()
                .flat_map(|input| input.iter_mut().flatten())
            {
                let admitted = admitted?;
                bytes += admitted.document.title.len() + admitted.document.text.len() + 64;
                batch.push(admitted);
                if bytes >= BATCH_BYTES {
                    break;
                }
            }
            Ok(batch)
        };
        let work = || {
            let mut writer = SegmentWriter::new(
                &self.folder,
                self.index.annotator(),
                MEMORY_BUDGET / threads,
            );
            while let batch @ [_, ..] = next_batch()?.as_slice() {
                batch.iter().try_for_each(|admitted| writer.add(admitted))?;
            }
            writer.finish()
        };
        let written = self.pool.broadcast(|thread| {
            let written = if thread.index() < threads {
                work()
            } else {
                Ok(Vec::new())
            };
            if let (Err(_), Ok(mut input)) = (&written, input.lock()) {
                *input = None;
            }
            written
        });
        Ok(written.into_iter().collect::<Result<Vec<_>>>()?.concat())
    }

    /// Deletes these documents from the pending state, and adds these segments to it.
    fn apply(&mut self, deleted: &[DocId], written: Vec<SegmentEntry>) -> Result<()> {
        if deleted.is_empty() && written.is_empty() {
            return Ok(());
        }
        self.pending.opstamp += 1;
        if let Some(learned) = &mut self.pending.manifest.learned {
            learned.changes += deleted.len() as u64
                + written
                    .iter()
                    .map(|entry| u64::from(entry.max_doc))
                    .sum::<u64>();
        }
        for (entry, segment) in self.pending.segments.iter_mut().zip(self.index.segments()) {
            let mut alive = BitSet::with_max_value(entry.max_doc);
            segment
                .live()
                .for_each(|doc| _ = alive.insert(doc - segment.base));
            let here = deleted
                .iter()
                .filter_map(|doc| doc.checked_sub(segment.base));
            here.filter(|&doc| doc < entry.max_doc)
                .for_each(|doc| alive.remove(doc));
            if alive.len() < segment.reader.num_docs() as usize {
                let num_deleted_docs = entry.max_doc - alive.len() as u32;
                entry.deletes = Some(Deletes {
                    num_deleted_docs,
                    opstamp: self.pending.opstamp,
                });
                let mut bytes = Vec::new();
                write_alive_bitset(&alive, &mut bytes)?;
                write_whole(
                    &self.folder.segment(entry),
                    SegmentComponent::Delete,
                    &bytes,
                )?;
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
    fn compact(&mut self) -> Result<()> {
        let (index, segments) = (&self.index, self.index.segments());
        let words: Vec<f32> = segments
            .iter()
            .map(|segment| {
                segment
                    .live()
                    .map(|doc| index.lengths()[doc as usize] + 1.0)
                    .sum()
            })
            .collect();
        let tier = |at: usize| words[at].max(1e3).log10() as u32;
        let is_crowded = |at| {
            words[at] < FULL_SEGMENT_WORDS
                && (0..words.len())
                    .filter(|&other| tier(other) == tier(at))
                    .count()
                    >= SEGMENTS_PER_TIER
        };
        let is_due = |&at: &usize| {
            let reader = &segments[at].reader;
            self.stale.contains(&reader.segment_id())
                || reader.num_deleted_docs() > reader.max_doc() / 5
                || is_crowded(at)
        };
        let due: Vec<usize> = (0..segments.len()).filter(is_due).collect();
        if due.is_empty() {
            return Ok(());
        }
        let reread = |doc| {
            let origin = index.origin(doc);
            Ok(Admitted {
                document: index.document(doc)?,
                source: origin.source.into(),
                hash: origin.hash,
                has_own_id: origin.has_own_id,
            })
        };
        let threads = (due.iter().map(|&at| words[at]).sum::<f32>() / FULL_SEGMENT_WORDS) as usize;
        let written = self.write(
            due.iter().flat_map(|&at| segments[at].live()).map(reread),
            threads.max(1),
        )?;
        for &at in due.iter().rev() {
            self.pending.segments.remove(at);
        }
        self.pending.segments.extend(written);
        self.index = Index::at(&self.folder, &self.pending)?;
        Ok(())
    }

    /// Learns themes afresh once a fifth of the collection has come or gone.
    fn relearn(&mut self) -> Result<()> {
        let learned = &mut self.pending.manifest.learned;
        if self.stale.is_empty()
            && learned
                .as_ref()
                .is_some_and(|learned| learned.changes <= learned.documents / 5)
        {
            return Ok(());
        }
        let model = self.pool.install(|| sample::learn(&self.index))?;
        let attachment = self.folder.attach(&model.encode())?;
        *learned = Some(Learned {
            attachment,
            documents: self.index.len() as u64,
            changes: 0,
        });
        Ok(())
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        // Litter is harmless, and the next writer sweeps before it starts.
        self.folder.sweep().ok();
    }
}

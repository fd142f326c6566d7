//! The index folder: whose it is, who may write to it, and which of its files are live.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use bytes::Bytes;
use tantivy::HasLen;
use tantivy::directory::{Directory, FileHandle, FileSlice, MmapDirectory, OwnedBytes};
use tantivy::index::SegmentComponent;
use xxhash_rust::xxh3::xxh3_128;

use super::blobs::Blobs;
use super::checksums::Checksums;
use super::commit::{Commit, FORMAT, SegmentEntry};
use super::directory::SegmentFiles;
use super::schema::{self, Sidecar};
use crate::index::{Error, Result};
use crate::source::INDEX_MARK;

const COMMIT_FILE: &str = "meta.json";
/// Also marks the folder as ours before the first commit. It is never deleted: a second writer
/// could then lock a new file of the same name.
const LOCK_FILE: &str = INDEX_MARK;
/// Present until the first commit. It tells the litter of a killed first run from an index that
/// has lost its commit file, whose documents must not be swept away.
const UNBORN_FILE: &str = "porul.new";
const TEMPORARY_FILE: &str = "porul.tmp";

#[derive(Clone)]
pub struct Folder {
    path: PathBuf,
    files: SegmentFiles,
    segments: tantivy::Index,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self> {
        if !path.exists() {
            return Err(Error::Missing(path.into()));
        }
        if !is_ours_or_empty(path).map_err(Error::at(path))? {
            return Err(Error::NotAnIndex(path.into()));
        }
        let disk = MmapDirectory::open(path).map_err(tantivy::TantivyError::from)?;
        Self::with_files(path, SegmentFiles::new(disk, Checksums::default()))
    }

    /// The same folder, in which every read of this commit's segments is verified.
    pub fn guarded(&self, commit: &Commit) -> Result<Self> {
        Self::with_files(
            &self.path,
            SegmentFiles::new(self.files.disk.clone(), self.checksums(commit)?),
        )
    }

    fn with_files(path: &Path, files: SegmentFiles) -> Result<Self> {
        let segments = tantivy::Index::create(files.clone(), schema::schema(), Default::default())?;
        Ok(Self { path: path.into(), files, segments })
    }

    fn checksums(&self, commit: &Commit) -> Result<Checksums> {
        let decode = |name: &String| Checksums::decode(&self.attachment(name)?);
        commit.manifest.checksums.as_ref().map_or(Ok(Checksums::default()), decode)
    }

    /// Fails if any read so far met damage.
    pub fn ensure_intact(&self) -> Result<()> {
        self.files.checksums.ensure_intact()
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Takes the writer's lock, which lasts as long as the returned file, or its process.
    pub fn lock(&self) -> Result<File> {
        let path = self.path.join(LOCK_FILE);
        let file =
            File::options().create(true).append(true).open(&path).map_err(Error::at(&path))?;
        match file.try_lock() {
            Ok(()) if self.last_commit()?.is_some() => Ok(file),
            Ok(()) => {
                let mark = self.path.join(UNBORN_FILE);
                File::create(&mark).map_err(Error::at(mark))?;
                Ok(file)
            }
            Err(TryLockError::WouldBlock) => Err(Error::Busy(self.path.clone())),
            Err(TryLockError::Error(cause)) => Err(Error::File { path, cause }),
        }
    }

    pub fn last_commit(&self) -> Result<Option<Commit>> {
        let path = self.path.join(COMMIT_FILE);
        match fs::read(&path) {
            Ok(bytes) => Commit::decode(&bytes).map(Some),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                // In this order, the tests also hold while a first run is at work.
                let is_lost = self.generated()?.next().is_some()
                    && !self.path.join(UNBORN_FILE).exists()
                    && !path.exists();
                if is_lost { Err(Error::damaged("meta.json is missing")) } else { Ok(None) }
            }
            Err(cause) => Err(Error::File { path, cause }),
        }
    }

    /// Opens something of the latest commit, without the lock.
    pub fn with_last_commit<T>(&self, open: impl Fn(&Self, &Commit) -> Result<T>) -> Result<T> {
        loop {
            let commit = self.last_commit()?.ok_or_else(|| Error::Missing(self.path.clone()))?;
            match open(self, &commit) {
                // A writer committed meanwhile, and swept away files that we were about to open.
                Err(_) if self.last_commit()?.as_ref() != Some(&commit) => {}
                opened => return opened,
            }
        }
    }

    /// Adds the checksums of the commit's new files, and makes it the latest.
    pub fn commit(&self, mut commit: Commit) -> Result<()> {
        let names =
            self.segment_files(&commit).iter().map(|name| name.display().to_string()).collect();
        let checksums = self.checksums(&commit)?.encode_next(names, |name| self.map(name))?;
        commit.manifest.checksums = Some(self.attach(&checksums)?);
        // The new files' names must be durable before the file that refers to them.
        self.files.disk.sync_directory()?;
        self.replace(COMMIT_FILE, commit.encode().as_bytes())?;
        Ok(self.files.disk.sync_directory()?)
    }

    /// Stores bytes under the name of their hash, which is also their checksum.
    pub fn attach(&self, bytes: &[u8]) -> Result<String> {
        let name = attachment_name(bytes);
        self.replace(&name, bytes)?;
        Ok(name)
    }

    pub fn attachment(&self, name: &str) -> Result<Bytes> {
        let bytes = self.map(name)?;
        if attachment_name(&bytes) != name {
            return Err(Error::damaged(format!("{name} does not match its checksum")));
        }
        Ok(Bytes::from_owner(bytes))
    }

    fn map(&self, name: &str) -> Result<OwnedBytes> {
        Ok(self.files.disk.open_read(name.as_ref()).map_err(Error::unreadable)?.read_bytes()?)
    }

    fn replace(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let (temporary, path) = (self.path.join(TEMPORARY_FILE), self.path.join(name));
        let write = || {
            let mut file = File::create(&temporary)?;
            file.write_all(bytes)?;
            file.sync_data()?;
            fs::rename(&temporary, &path)
        };
        write().map_err(Error::at(&path))
    }

    pub fn new_segment(&self) -> tantivy::Segment {
        self.segments.new_segment()
    }

    pub fn segment(&self, entry: &SegmentEntry) -> tantivy::Segment {
        let segment =
            self.segments.segment(self.segments.new_segment_meta(entry.segment_id, entry.max_doc));
        match entry.deletes {
            Some(deletes) => segment.with_delete_meta(deletes.num_deleted_docs, deletes.opstamp),
            None => segment,
        }
    }

    /// A sidecar, whose pages are verified as they are read.
    pub fn open_sidecar(&self, entry: &SegmentEntry, sidecar: Sidecar) -> Result<FileSlice> {
        self.segment(entry).open_read(sidecar.component()).map_err(Error::unreadable)
    }

    pub fn open_blobs<const WORD: usize>(
        &self,
        entry: &SegmentEntry,
        sidecar: Sidecar,
    ) -> Result<Blobs<WORD>> {
        let segment = self.segment(entry);
        let without_footer = self.open_sidecar(entry, sidecar)?.len();
        let file = self.files.guard(&segment.relative_path(sidecar.component()));
        Blobs::open(file.map_err(Error::unreadable)?, without_footer)
    }

    /// Verifies all of a file, by our checksums and by tantivy's.
    pub fn verify_segment_file(&self, name: &Path) -> Result<()> {
        let file = self.files.guard(name).map_err(Error::unreadable)?;
        file.read_bytes(0..file.len()).map_err(Error::damaged)?;
        match self.segments.directory().validate_checksum(name).map_err(Error::unreadable)? {
            true => Ok(()),
            false => Err(Error::damaged(format!("{} does not match its footer", name.display()))),
        }
    }

    /// The names of a commit's segment files.
    pub fn segment_files(&self, commit: &Commit) -> Vec<PathBuf> {
        use SegmentComponent::*;
        let files = |entry: &SegmentEntry| {
            let segment = self.segment(entry);
            let stock = [Terms, Postings, Positions, Store, FastFields, FieldNorms];
            let components = stock.into_iter().chain(entry.deletes.map(|_| Delete));
            let components = components.chain(Sidecar::ALL.map(Sidecar::component));
            components.map(move |component| segment.relative_path(component))
        };
        commit.segments.iter().flat_map(files).collect()
    }

    /// The names of the segment files as they were committed, which in an older format may be others.
    pub fn committed_segment_files(&self, commit: &Commit) -> Result<Vec<PathBuf>> {
        Ok(self.checksums(commit)?.names().map(PathBuf::from).collect())
    }

    /// Every file that a commit needs.
    pub fn files(&self, commit: &Commit) -> Vec<PathBuf> {
        let others = commit.attachments().chain([COMMIT_FILE]).map(PathBuf::from);
        self.segment_files(commit).into_iter().chain(others).collect()
    }

    /// Removes the files of earlier commits and of runs that never committed. Needs the lock.
    pub fn sweep(&self) -> Result<()> {
        let commit = self.last_commit()?;
        // An older format may need files that we do not know of.
        if commit.as_ref().is_some_and(|commit| commit.manifest.format != FORMAT) {
            return Ok(());
        }
        let live: HashSet<_> = commit.iter().flat_map(|commit| self.files(commit)).collect();
        let litter = self.generated()?.filter(|name| !live.contains(name));
        for name in litter.chain(commit.map(|_| UNBORN_FILE.into())) {
            // Windows refuses while a reader has the file open; a later sweep will get it.
            fs::remove_file(self.path.join(name)).ok();
        }
        Ok(())
    }

    fn generated(&self) -> Result<impl Iterator<Item = PathBuf>> {
        let entries = fs::read_dir(&self.path).map_err(Error::at(&self.path))?;
        let names = entries.flatten().map(|entry| entry.file_name());
        Ok(names.filter(|name| name.to_str().is_some_and(is_generated)).map(PathBuf::from))
    }
}

fn attachment_name(bytes: &[u8]) -> String {
    format!("{:032x}.attachment", xxh3_128(bytes))
}

/// Whether Porul makes files of such a name. A user's own file in the folder is left alone.
fn is_generated(name: &str) -> bool {
    let is_id = |stem: &str| stem.len() == 32 && stem.bytes().all(|byte| byte.is_ascii_hexdigit());
    name == TEMPORARY_FILE || name.split_once('.').is_some_and(|(stem, _)| is_id(stem))
}

fn is_ours_or_empty(path: &Path) -> io::Result<bool> {
    if !path.is_dir() {
        return Ok(false);
    }
    let has_commit = || fs::read(path.join(COMMIT_FILE)).is_ok_and(|bytes| Commit::is_ours(&bytes));
    if path.join(LOCK_FILE).exists() || has_commit() {
        return Ok(true);
    }
    Ok(fs::read_dir(path)?.all(|entry| entry.is_ok_and(|entry| entry.file_name() == ".gitignore")))
}

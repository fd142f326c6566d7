//! The index folder: whose it is, who may write to it, and which of its files are live.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use tantivy::directory::error::{DeleteError, OpenReadError, OpenWriteError};
use tantivy::directory::{
    Directory, FileHandle, MmapDirectory, RamDirectory, WatchCallback, WatchHandle, WritePtr,
};
use tantivy::index::SegmentComponent;
use xxhash_rust::xxh3::xxh3_128;

use super::commit::{Commit, SegmentEntry};
use super::schema::{self, Sidecar};
use super::{Error, Result};

const COMMIT_FILE: &str = "meta.json";
/// Also marks the folder as ours before the first commit. It is never deleted: a second writer
/// could then lock a new file of the same name.
const LOCK_FILE: &str = "porul.lock";
const TEMPORARY_FILE: &str = "porul.tmp";

#[derive(Clone)]
pub struct Folder {
    path: PathBuf,
    disk: MmapDirectory,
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
        let files = SegmentFiles {
            disk: disk.clone(),
            bookkeeping: RamDirectory::create(),
        };
        let segments = tantivy::Index::create(files, schema::schema(), Default::default())?;
        Ok(Self {
            path: path.into(),
            disk,
            segments,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Takes the writer's lock, which lasts as long as the returned file, or its process.
    pub fn lock(&self) -> Result<File> {
        let path = self.path.join(LOCK_FILE);
        let file = File::options()
            .create(true)
            .append(true)
            .open(&path)
            .map_err(Error::at(&path))?;
        match file.try_lock() {
            Ok(()) => Ok(file),
            Err(TryLockError::WouldBlock) => Err(Error::Busy(self.path.clone())),
            Err(TryLockError::Error(cause)) => Err(Error::File { path, cause }),
        }
    }

    pub fn last_commit(&self) -> Result<Option<Commit>> {
        let path = self.path.join(COMMIT_FILE);
        match fs::read(&path) {
            Ok(bytes) => Commit::decode(&bytes).map(Some),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(Error::File { path, cause }),
        }
    }

    pub fn commit(&self, commit: &Commit) -> Result<()> {
        // The new files' names must be durable before the file that refers to them.
        self.disk.sync_directory()?;
        self.replace(COMMIT_FILE, commit.encode().as_bytes())?;
        Ok(self.disk.sync_directory()?)
    }

    /// Stores bytes under the name of their hash, which is also their checksum.
    pub fn attach(&self, bytes: &[u8]) -> Result<String> {
        let name = attachment_name(bytes);
        self.replace(&name, bytes)?;
        Ok(name)
    }

    pub fn attachment(&self, name: &str) -> Result<Bytes> {
        Ok(Bytes::from_owner(
            self.disk
                .open_read(name.as_ref())
                .map_err(Error::damaged)?
                .read_bytes()?,
        ))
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
        let segment = self.segments.segment(
            self.segments
                .new_segment_meta(entry.segment_id, entry.max_doc),
        );
        match entry.deletes {
            Some(deletes) => segment.with_delete_meta(deletes.num_deleted_docs, deletes.opstamp),
            None => segment,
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

    /// Every file that a commit needs.
    pub fn files(&self, commit: &Commit) -> Vec<PathBuf> {
        let others = commit.attachments().chain([COMMIT_FILE]).map(PathBuf::from);
        self.segment_files(commit)
            .into_iter()
            .chain(others)
            .collect()
    }

    /// Removes the files of earlier commits and of runs that never committed. Needs the lock.
    pub fn sweep(&self) -> Result<()> {
        let live: HashSet<_> = self
            .last_commit()?
            .iter()
            .flat_map(|commit| self.files(commit))
            .collect();
        for entry in fs::read_dir(&self.path)? {
            let name = entry?.file_name();
            if name.to_str().is_some_and(is_generated) && !live.contains(Path::new(&name)) {
                // Windows refuses while a reader has the file open; a later sweep will get it.
                fs::remove_file(self.path.join(name)).ok();
            }
        }
        Ok(())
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

/// Gives tantivy the segment files on disk, and keeps its own commit and garbage lists in memory,
/// where they can do no harm. Tantivy writes those, and only those, through the atomic calls.
#[derive(Clone, Debug)]
struct SegmentFiles {
    disk: MmapDirectory,
    bookkeeping: RamDirectory,
}

impl Directory for SegmentFiles {
    fn get_file_handle(
        &self,
        path: &Path,
    ) -> std::result::Result<Arc<dyn FileHandle>, OpenReadError> {
        self.disk.get_file_handle(path)
    }

    fn delete(&self, path: &Path) -> std::result::Result<(), DeleteError> {
        self.disk.delete(path)
    }

    fn exists(&self, path: &Path) -> std::result::Result<bool, OpenReadError> {
        self.disk.exists(path)
    }

    fn open_write(&self, path: &Path) -> std::result::Result<WritePtr, OpenWriteError> {
        self.disk.open_write(path)
    }

    fn atomic_read(&self, path: &Path) -> std::result::Result<Vec<u8>, OpenReadError> {
        self.bookkeeping.atomic_read(path)
    }

    fn atomic_write(&self, path: &Path, data: &[u8]) -> io::Result<()> {
        self.bookkeeping.atomic_write(path, data)
    }

    fn sync_directory(&self) -> io::Result<()> {
        self.bookkeeping.sync_directory()
    }

    fn watch(&self, callback: WatchCallback) -> tantivy::Result<WatchHandle> {
        self.bookkeeping.watch(callback)
    }
}

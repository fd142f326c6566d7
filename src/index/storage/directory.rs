//! The index folder as tantivy sees it.

use std::io;
use std::path::Path;
use std::sync::Arc;

use tantivy::directory::error::{DeleteError, OpenReadError, OpenWriteError};
use tantivy::directory::{
    Directory, FileHandle, MmapDirectory, RamDirectory, WatchCallback, WatchHandle, WritePtr,
};

use super::checksums::{Checksums, Guarded};

/// Gives tantivy the segment files on disk, and keeps its own commit and garbage lists in memory,
/// where they can do no harm. Tantivy writes those, and only those, through the atomic calls.
#[derive(Clone, Debug)]
pub struct SegmentFiles {
    pub disk: MmapDirectory,
    pub checksums: Arc<Checksums>,
    bookkeeping: RamDirectory,
}

impl SegmentFiles {
    pub fn new(disk: MmapDirectory, checksums: Checksums) -> Self {
        Self { disk, checksums: Arc::new(checksums), bookkeeping: RamDirectory::create() }
    }

    pub fn guard(&self, path: &Path) -> Result<Guarded, OpenReadError> {
        let bytes = self.disk.open_read(path)?.read_bytes();
        let guarded = bytes.and_then(|bytes| self.checksums.guard(&path.to_string_lossy(), bytes));
        guarded.map_err(|error| OpenReadError::wrap_io_error(error, path.into()))
    }
}

impl Directory for SegmentFiles {
    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        Ok(Arc::new(self.guard(path)?))
    }

    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        self.disk.delete(path)
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        self.disk.exists(path)
    }

    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        self.disk.open_write(path)
    }

    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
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

//! The user's own files, which are small enough to hold and which an index keeps.

use std::path::{Path, PathBuf};

use bytes::Bytes;

use super::decode::{decode, open, whole, whole_bytes};
use super::error::{Error, Fault};

/// A whole file in memory, such as a vocabulary or a table of properties.
#[derive(Clone, Debug)]
pub struct NamedFile {
    /// For messages. Its extension settles a doubt about the format.
    pub name: String,
    /// As on disk, so perhaps compressed.
    pub bytes: Bytes,
}

impl NamedFile {
    /// A file with this content.
    pub fn new(name: &str, content: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: content.into().into() }
    }

    /// Reads a file, or standard input for `-`.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes = open(path).map_err(Fault::from).and_then(whole_bytes);
        Ok(Self::new(&path.to_string_lossy(), bytes.map_err(|fault| fault.in_file(path))?))
    }

    /// Reads several files.
    pub fn read_all(paths: &[PathBuf]) -> Result<Vec<Self>, Error> {
        paths.iter().map(Self::read).collect()
    }

    pub(crate) fn text(&self) -> Result<String, Error> {
        let text = decode(&self.bytes[..], None).map_err(Fault::from).and_then(whole);
        text.map_err(|fault| fault.in_file(&self.name))
    }
}

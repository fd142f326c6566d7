//! Compiles the tables in `lexicon/` from their sources. No part of the `porul` binary.

pub mod tamil;
pub mod wordnet;
pub mod words;

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{Lexicon, table};

/// A source that cannot be read or a table that cannot be written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The file system refused.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// A source is not the expected release.
    #[error("{}: cannot read {text:?}; see lexicon/README.md for the expected sources", path.display())]
    Malformed {
        /// The file.
        path: PathBuf,
        /// The line or item at fault.
        text: String,
    },
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        let path = path.to_owned();
        |source| Self::Io { path, source }
    }

    pub(crate) fn malformed(path: &Path, text: &str) -> Self {
        let (path, text) = (path.to_owned(), text.to_owned());
        Self::Malformed { path, text }
    }
}

/// Where sources are read and tables are kept.
///
/// A compiler takes the tables that it builds on from here, never from the running program, so
/// that one run rebuilds them all, and any one can be rebuilt alone.
pub struct Workspace {
    /// The `corpora` folder of NLTK's data.
    pub corpora: PathBuf,
    /// The folder of compressed tables.
    pub tables: PathBuf,
}

impl Workspace {
    fn path(&self, name: &str) -> PathBuf {
        self.tables.join(name).with_extension("zst")
    }

    /// Compresses and stores a table. Returns its size on disk.
    pub fn store(&self, name: &str, table: &[u8]) -> Result<usize, Error> {
        let path = self.path(name);
        let packed = zstd::bulk::compress(table, 19).map_err(Error::io(&path))?;
        fs::write(&path, &packed).map_err(Error::io(&path))?;
        Ok(packed.len())
    }

    /// A stored table, laid out as if it were embedded.
    pub(crate) fn load(&self, name: &str) -> Result<&'static [u8], Error> {
        let path = self.path(name);
        let table = fs::File::open(&path).and_then(zstd::decode_all);
        Ok(table::leak(&table.map_err(Error::io(&path))?))
    }

    /// The stored WordNet table.
    pub fn lexicon(&self) -> Result<&'static Lexicon, Error> {
        Ok(Box::leak(Box::new(Lexicon::open(self.load("wordnet")?))))
    }
}

/// The text of a source file.
pub(crate) fn read(path: &Path) -> Result<String, Error> {
    fs::read_to_string(path).map_err(Error::io(path))
}

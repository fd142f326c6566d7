//! Everything that knows tantivy: the folder, its commits, and writing and reading segments.
//!
//! An index is a folder of immutable tantivy segments, each with a few files of our own beside
//! tantivy's, and one commit file that names them all. [`Writer`] changes it; [`Index`] reads the
//! commit that was current when it was opened.

mod blobs;
mod commit;
mod folder;
mod inverter;
mod ledger;
mod postings;
mod reader;
mod record;
mod sample;
mod schema;
mod segment;
mod segment_writer;
mod sounds;
mod writer;

use std::path::PathBuf;

pub use ledger::{Collision, Summary};
pub(crate) use postings::{Posting, Term};
pub use reader::{DocId, Index, Info};
pub(crate) use record::{Record, wording_hash};
pub use writer::{Settings, Writer};

/// Why an index could not be read or written.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error(
        "there is no index in {0}; create one with `porul index`, or name another with --index"
    )]
    Missing(PathBuf),
    #[error("{0} is not a Porul index; name an index, or a new or empty folder, with --index")]
    NotAnIndex(PathBuf),
    #[error("another process is writing to {0}; try again when it has finished")]
    Busy(PathBuf),
    #[error("the index is damaged ({0}); restore it from a copy, or index the documents afresh")]
    Damaged(String),
    #[error("the index has format {0}, which is newer than this Porul reads; upgrade Porul")]
    NewerFormat(u32),
    #[error("the index was written with an older format or another lexicon; run `porul rebuild`")]
    Outdated,
    #[error("{path}: {cause}")]
    File {
        path: PathBuf,
        cause: std::io::Error,
    },
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Tantivy(#[from] tantivy::TantivyError),
    #[error(transparent)]
    Ontology(#[from] crate::ontology::Error),
    #[error(transparent)]
    Lexicon(#[from] crate::lexicon::translations::Error),
    #[error(transparent)]
    Themes(#[from] crate::themes::Error),
    #[error(transparent)]
    Source(#[from] crate::source::Error),
}

/// The result of reading or writing an index.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    fn damaged(cause: impl std::fmt::Display) -> Self {
        Self::Damaged(cause.to_string())
    }

    /// Names the file in an I/O error.
    fn at(path: impl Into<PathBuf>) -> impl FnOnce(std::io::Error) -> Self {
        |cause| Self::File {
            path: path.into(),
            cause,
        }
    }
}

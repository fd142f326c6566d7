//! Everything that knows tantivy: the folder, its commits, and writing and reading segments.
//!
//! An index is a folder of immutable tantivy segments, each with a few files of our own beside
//! tantivy's, and one commit file that names them all. [`Writer`] changes it; [`Index`] reads the
//! commit that was current when it was opened.

mod check;
pub(crate) mod columns;
mod read;
mod storage;
mod threads;
mod write;

use std::io::{self, ErrorKind};
use std::path::PathBuf;

use tantivy::TantivyError;
use tantivy::directory::error::{OpenReadError, OpenWriteError};

pub use check::{Checked, check};
pub(crate) use read::postings::{Decoder, Holders, Posting, Term};
pub use read::reader::{DocId, Index, Info};
pub use storage::archive::export;
pub(crate) use storage::record::{Record, wording_hash};
pub use write::ledger::{Collision, Policy, Summary};
pub use write::settings::{Settings, UserFiles};
pub use write::writer::{Writer, preview};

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
    #[error(
        "the index is damaged ({0}); try `porul rebuild`, or else restore it from a copy, or remove its folder and index afresh"
    )]
    Damaged(String),
    #[error("cannot write the index: {0}; it keeps its last commit, so make room and try again")]
    Full(ErrorKind),
    #[error("the index has format {0}, which is newer than this Porul reads; upgrade Porul")]
    NewerFormat(u32),
    #[error("the index was written with an older format or another lexicon; run `porul rebuild`")]
    Outdated,
    #[error("{path}: {cause}")]
    File { path: PathBuf, cause: std::io::Error },
    #[error(transparent)]
    Io(io::Error),
    #[error(transparent)]
    Tantivy(TantivyError),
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

    /// A file that a commit names could not be opened.
    fn unreadable(error: OpenReadError) -> Self {
        match error {
            OpenReadError::FileDoesNotExist(path) => {
                Self::damaged(format!("{} is missing", path.display()))
            }
            // The system refused, as for lack of permission; that says nothing of the content.
            OpenReadError::IoError { io_error, filepath } if io_error.raw_os_error().is_some() => {
                Self::File { path: filepath, cause: io::Error::other(io_error) }
            }
            OpenReadError::IoError { io_error, .. } => Self::damaged(io_error),
            other => Self::damaged(other),
        }
    }

    /// Names the file in an I/O error.
    fn at(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::full(&cause).unwrap_or_else(|| Self::File { path: path.into(), cause })
    }

    fn full(error: &io::Error) -> Option<Self> {
        let kinds = [ErrorKind::StorageFull, ErrorKind::QuotaExceeded, ErrorKind::FileTooLarge];
        kinds.contains(&error.kind()).then(|| Self::Full(error.kind()))
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::full(&error).unwrap_or(Self::Io(error))
    }
}

impl From<TantivyError> for Error {
    fn from(error: TantivyError) -> Self {
        let full = match &error {
            TantivyError::IoError(io_error)
            | TantivyError::OpenWriteError(OpenWriteError::IoError { io_error, .. }) => {
                Self::full(io_error)
            }
            _ => None,
        };
        full.unwrap_or(Self::Tantivy(error))
    }
}

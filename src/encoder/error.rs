//! Why a model cannot be used, and what to do about it.

use std::fmt::Display;
use std::path::{Path, PathBuf};

const CHOOSE: &str =
    "choose a sentence-transformers model, such as sentence-transformers/all-MiniLM-L6-v2";

/// Why a model could not be loaded or run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The value is not a folder, and no model on the Hub could be so named.
    #[error(
        "{0:?} is neither a folder nor a model's name; give the folder that holds config.json, or {CHOOSE}"
    )]
    NotAModel(String),
    /// The Hub has no such model, or keeps it private.
    #[error(
        "there is no folder {name}, and {endpoint} has no public model of that name; check the spelling, or set HF_TOKEN for a private model"
    )]
    Unknown {
        /// The model.
        name: String,
        /// The Hub's address.
        endpoint: String,
    },
    /// A file is not in the cache, and downloads are switched off.
    #[error(
        "{file} of {name} is not in {}, and HF_HUB_OFFLINE forbids downloading it; unset that, or give a folder that holds the model",
        cache.display()
    )]
    Offline {
        /// The model.
        name: String,
        /// The file that is needed.
        file: String,
        /// The Hub's cache.
        cache: PathBuf,
    },
    /// The Hub could not be reached, or broke off.
    #[error(
        "cannot download {file} of {name} from {endpoint}: {cause}; check the network and try again, or give a folder that holds the model"
    )]
    Download {
        /// The model.
        name: String,
        /// The file that is needed.
        file: String,
        /// The Hub's address.
        endpoint: String,
        /// What went wrong.
        cause: String,
    },
    /// The model lacks a file that every encoder needs.
    #[error("{model} has no {file}; save it with a recent sentence-transformers, or {CHOOSE}")]
    Missing {
        /// Its name or folder.
        model: String,
        /// The file.
        file: String,
    },
    /// The model is of a kind that is not implemented.
    #[error(
        "{model} has {what}, which is not supported; encoders must be BERT, MPNet or XLM-RoBERTa with mean, CLS or max pooling: {CHOOSE}"
    )]
    Unsupported {
        /// Its name or folder.
        model: String,
        /// The part that is not supported.
        what: String,
    },
    /// A file of the model is damaged, or does not fit the others.
    #[error("{}: {cause}; delete the model's folder and get it again", path.display())]
    Invalid {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A file of the model could not be read.
    #[error(transparent)]
    Read(#[from] crate::source::Error),
    /// The cache could not be written.
    #[error("cannot write {}: {cause}; set HF_HOME to a writable folder with room for the model", path.display())]
    Cache {
        /// The file or folder.
        path: PathBuf,
        /// What went wrong.
        cause: std::io::Error,
    },
}

/// The result of loading or running a model.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(super) fn invalid(path: &Path, cause: impl Display) -> Self {
        Self::Invalid { path: path.into(), cause: cause.to_string() }
    }
}

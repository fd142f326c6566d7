//! What can go wrong with an input, and where.

use std::io;
use std::path::Path;

/// A problem with an input. Its message names the file, the line and the cure.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", shown(path, *line))]
pub struct Error {
    /// The file or folder.
    pub path: String,
    /// The line or row, if the problem has one.
    pub line: Option<u64>,
    /// What is wrong.
    pub cause: Cause,
}

impl Error {
    /// The content of a file breaks the rules of its format.
    pub(crate) fn malformed(
        path: impl AsRef<Path>,
        line: impl Into<Option<u64>>,
        message: impl Into<String>,
    ) -> Self {
        Fault::malformed(line, message).in_file(path)
    }

    pub(crate) fn io(path: impl AsRef<Path>, error: io::Error) -> Self {
        Fault::from(error).in_file(path)
    }
}

/// As its message.
impl serde::Serialize for Error {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// What is wrong with an input.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The system, or the decompressor, could not deliver the bytes.
    #[error("cannot be read: {0}")]
    Io(io::Error),
    /// The bytes are not text in the expected encoding.
    #[error(
        "not valid Unicode (UTF-8) text{}; save the file as UTF-8{}",
        if *has_nul { ", since it holds a NUL byte" } else { "" },
        flag.map_or(String::new(), |flag| format!(", or name its encoding with {flag}"))
    )]
    Encoding {
        /// Whether they hold a NUL, which is valid UTF-8 but no part of any text.
        has_nul: bool,
        /// The flag that names the encoding of such a file, if one does.
        flag: Option<&'static str>,
    },
    /// Neither the name nor the content tells the format.
    #[error("unknown type of file; name its format with --format")]
    UnknownFormat,
    /// The input is past one of the limits in `docs/limits.md`.
    #[error("{what} is larger than the limit of {} MiB; split it", limit >> 20)]
    TooLarge {
        /// The thing measured.
        what: &'static str,
        /// The limit in bytes.
        limit: usize,
    },
    /// The content breaks the rules of its format.
    #[error("{0}")]
    Malformed(String),
}

impl Cause {
    pub(super) fn at(self, line: u64) -> Fault {
        Fault { line: Some(line), cause: self }
    }

    pub(super) fn record_too_large() -> Self {
        Self::TooLarge { what: "the record", limit: super::limits::RECORD_BYTES }
    }
}

/// An [`Error`] that does not know its file yet.
#[derive(Debug)]
pub(crate) struct Fault {
    pub line: Option<u64>,
    pub cause: Cause,
}

impl Fault {
    pub fn malformed(line: impl Into<Option<u64>>, message: impl Into<String>) -> Self {
        Self { line: line.into(), cause: Cause::Malformed(message.into()) }
    }

    /// Offers this flag as a cure, if the fault is in the encoding.
    pub fn with_encoding_flag(mut self, name: &'static str) -> Self {
        if let Cause::Encoding { flag, .. } = &mut self.cause {
            *flag = Some(name);
        }
        self
    }

    pub fn in_file(self, path: impl AsRef<Path>) -> Error {
        Error { path: path.as_ref().display().to_string(), line: self.line, cause: self.cause }
    }
}

impl From<Cause> for Fault {
    fn from(cause: Cause) -> Self {
        Self { line: None, cause }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Cause::Io(error).into()
    }
}

/// A place as messages show it: `path:line`, relative to the working folder if it lies below it,
/// and with control characters escaped.
pub fn shown(path: &str, line: Option<u64>) -> String {
    let folder = std::env::current_dir().unwrap_or_default();
    let below = Path::new(path).strip_prefix(folder).ok().and_then(Path::to_str);
    let mut place = String::new();
    for c in below.filter(|rest| !rest.is_empty()).unwrap_or(path).chars() {
        if c.is_control() {
            place.extend(c.escape_default());
        } else {
            place.push(c);
        }
    }
    match line {
        Some(line) => format!("{place}:{line}"),
        None => place,
    }
}

//! Files to [`Document`]s, as a stream.
//!
//! ```no_run
//! use porul::source::{self, Event, Options};
//!
//! for event in source::read(&["reports".into()], &Options::default())? {
//!     match event {
//!         Event::Record(record) => println!("{}", record.document.title),
//!         Event::Failed(problem) => eprintln!("{problem}"),
//!         Event::Note(_) | Event::Skipped(_) | Event::Empty(_) => {}
//!     }
//! }
//! # Ok::<(), source::Error>(())
//! ```

mod cells;
mod decode;
mod document;
mod error;
mod file;
mod formats;
pub(crate) mod graph;
mod limits;
mod lines;
mod named_file;
pub(crate) mod rdf;
mod reader;
pub(crate) mod table;
mod topics;
mod values;
mod walk;

use std::path::PathBuf;
use std::sync::Arc;

pub use decode::read_text;
pub use document::Document;
pub use encoding_rs::Encoding;
pub(crate) use error::Fault;
pub use error::{Cause, Error, shown};
pub use formats::Format;
pub use formats::pdf::isolate_pdf_reading;
pub(crate) use lines::for_each_line;
pub use named_file::NamedFile;
pub(crate) use reader::read_with_recall;
pub use reader::{Progress, Reader, read};
pub use topics::{Topic, TopicField, TopicOptions, read_queries};
pub(crate) use values::without_padding;
pub use walk::file_id;

/// The source of records that came through standard input.
pub const STDIN: &str = "stdin";

/// A folder with a file of this name is an index, and is passed over.
pub(crate) const INDEX_MARK: &str = "porul.lock";

/// How to read inputs. The default guesses everything.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The format of every input, whatever its name.
    pub format: Option<Format>,
    /// The format of a named file or of standard input when neither name nor content tells.
    pub fallback: Option<Format>,
    /// The encoding of text that has no byte order mark. UTF-8 by default.
    pub encoding: Option<&'static Encoding>,
    /// The field that holds a record's id.
    pub id_field: Option<String>,
    /// The field that holds a record's title.
    pub title_field: Option<String>,
    /// The fields that are searched as a record's text.
    pub text_fields: Vec<String>,
    /// Names for the columns of tables that have no header.
    pub columns: Vec<String>,
    /// Put before every id.
    pub id_prefix: String,
    /// Files and folders to pass over where a folder holds them.
    pub exclude: Vec<PathBuf>,
}

/// One step of reading.
#[derive(Debug)]
pub enum Event {
    /// A document was read.
    Record(Record),
    /// A record, a file or the rest of a file was left out.
    Failed(Error),
    /// Nothing was left out, but the reader made a guess that the user should know of.
    Note(String),
    /// A folder holds this file of unknown type.
    Skipped(PathBuf),
    /// This [source](Record::source) holds no text at all. A failed export leaves such a file, so it
    /// is no evidence that its records are gone.
    Empty(Arc<str>),
}

/// A document and the place it came from.
#[derive(Clone, Debug)]
pub struct Record {
    /// The document.
    pub document: Document,
    /// The canonical path of its file, or [`STDIN`].
    pub source: Arc<str>,
    /// The line or row where it starts; `None` for a whole file.
    pub line: Option<u64>,
    /// False if the id was made from the path or the content.
    pub has_own_id: bool,
    /// For a file that is slow to read, a hash by which it is known again unread.
    pub stamp: Option<u64>,
}

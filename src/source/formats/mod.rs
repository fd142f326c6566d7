//! One file per format. Each turns its input into named fields and hands them to a [`Sink`];
//! which field is the id, the title or the text is decided later, the same way for all.
//!
//! A new format needs a variant of [`Format`], its extensions in [`Format::of_name`] and an arm
//! in [`read`].

mod docx;
mod html;
pub(super) mod json;
mod markdown;
mod metadata;
mod office;
pub(super) mod pdf;
mod plain;
pub(super) mod smart;
mod tabular;
pub(super) mod trec;
mod xlsx;

use std::io::{self, Read};
use std::path::Path;

use serde_json::Value;

use super::decode::{decode, peek, utf8};
use super::error::{Cause, Fault};
use super::limits::BINARY_FILE_BYTES;
use super::values::Typing;
use super::walk::Input;
use super::{Document, Options};

/// How much of a file's start may tell its format.
const SNIFF_BYTES: usize = 1024;

/// The kinds of file that hold documents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Format {
    /// JSON Lines: one object a line
    #[value(alias = "ndjson")]
    Jsonl,
    /// A JSON array of objects, or one object
    Json,
    /// A table separated by commas or semicolons
    Csv,
    /// A table separated by tabs
    Tsv,
    /// An Excel workbook
    Xlsx,
    /// One title a line
    #[value(alias = "titles")]
    Lines,
    /// Plain text, one document a file
    #[value(alias = "txt")]
    Text,
    /// Markdown, one document a file
    #[value(alias = "md")]
    Markdown,
    /// A web page
    Html,
    /// A Word document
    Docx,
    /// A PDF file that holds text
    Pdf,
    /// RDF metadata, one document a resource: Turtle, N-Triples, RDF/XML, JSON-LD or XMP
    Rdf,
    /// TREC SGML, with `<DOC>` and `<DOCNO>`
    Trec,
    /// SMART, with `.I`, `.T` and `.W`
    Smart,
}

impl Format {
    /// The format that a file's extension names, looking past `.gz` and `.zst`.
    pub(super) fn of_name(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        let mut extensions = name.split_once('.')?.1.rsplit('.');
        Some(match extensions.find(|part| !matches!(*part, "gz" | "zst" | "zstd"))? {
            "jsonl" | "ndjson" | "jsonlines" => Self::Jsonl,
            "json" => Self::Json,
            "csv" => Self::Csv,
            "tsv" | "tab" => Self::Tsv,
            "lines" | "titles" => Self::Lines,
            "txt" | "text" | "rst" => Self::Text,
            "xlsx" | "xlsm" => Self::Xlsx,
            "md" | "markdown" | "mdx" => Self::Markdown,
            "html" | "htm" | "xhtml" => Self::Html,
            "docx" | "docm" => Self::Docx,
            "pdf" => Self::Pdf,
            "rdf" | "ttl" | "nt" | "nq" | "trig" | "jsonld" | "xmp" => Self::Rdf,
            "trec" | "sgml" => Self::Trec,
            "smart" => Self::Smart,
            _ => return None,
        })
    }

    /// The test-set formats have no extension of their own, but an unmistakable start.
    pub(super) fn of_test_set(start: &[u8]) -> Option<Self> {
        let start = String::from_utf8_lossy(start);
        if smart::recognises(&start) {
            Some(Self::Smart)
        } else {
            trec::recognises(&start).then_some(Self::Trec)
        }
    }
}

/// A record's fields, in the order of the file.
pub(super) type Fields = Vec<(String, Value)>;

/// A record as its format gives it.
pub(super) struct Entry {
    /// `None` if the record is the whole file.
    pub line: Option<u64>,
    pub fields: Fields,
    pub typing: Typing,
}

impl Entry {
    fn record(line: u64, fields: Fields) -> Self {
        Self { line: Some(line), fields, typing: Typing::Typed }
    }

    fn whole_file(title: String, text: String) -> Self {
        let fields = vec![("title".into(), title.into()), ("text".into(), text.into())];
        Self { line: None, fields, typing: Typing::Typed }
    }
}

/// Takes what a format reads. An error from it means that no more is wanted.
pub(super) trait Sink {
    fn entry(&mut self, entry: Entry) -> io::Result<()>;

    /// One record is left out, and reading goes on.
    fn fail(&mut self, fault: Fault) -> io::Result<()>;

    /// A guess that the user should know of.
    fn note(&mut self, line: Option<u64>, note: String) -> io::Result<()>;

    /// The file holds no text at all.
    fn empty(&mut self) -> io::Result<()> {
        Ok(())
    }

    /// The document that this very file gave before, if that is known.
    fn recall(&mut self, _file: &[u8]) -> Option<Document> {
        None
    }

    fn take(&mut self, entry: Result<Entry, Fault>) -> io::Result<()> {
        match entry {
            Ok(entry) => self.entry(entry),
            Err(fault) => self.fail(fault),
        }
    }
}

/// Reads one file. An error means that the rest of it is left out.
pub(super) fn read(
    input: &Input,
    bytes: impl Read + Send,
    options: &Options,
    sink: &mut dyn Sink,
) -> Result<(), Fault> {
    let by_name = Format::of_name(&input.path);
    let is_binary =
        matches!(options.format.or(by_name), Some(Format::Xlsx | Format::Docx | Format::Pdf));
    let encoding = options.encoding.filter(|_| !is_binary);
    let (start, text) = peek(decode(bytes, encoding)?, SNIFF_BYTES)?;
    let by_content = || match by_name {
        None if input.named && json::recognises(&start) => Some(Format::Jsonl),
        None | Some(Format::Text) => Format::of_test_set(&start),
        _ => None,
    };
    let is_empty = start.trim_ascii().is_empty() && start.len() < SNIFF_BYTES;
    if is_empty {
        sink.empty()?;
    }
    let fallback = options.fallback.filter(|_| input.named);
    // An empty file is not worth an error about its type.
    let nothing = (input.named && is_empty).then_some(Format::Jsonl);
    let format = options.format.or_else(by_content).or(by_name).or(fallback).or(nothing);
    match format.ok_or(Cause::UnknownFormat)? {
        Format::Jsonl => json::read_lines(text, sink),
        Format::Json => json::read(text, sink),
        Format::Csv => tabular::read(text, b',', options, sink),
        Format::Tsv => tabular::read(text, b'\t', options, sink),
        Format::Lines => plain::read_titles(text, sink),
        Format::Text => {
            plain::read(text, input.named && options.format.or(fallback).is_none(), sink)
        }
        Format::Trec => trec::read_documents(text, sink),
        Format::Smart => smart::read(text, sink),
        Format::Markdown => markdown::read(text, sink),
        Format::Html => html::read(text, sink),
        Format::Rdf => {
            metadata::read(&input.source(), utf8(&binary(input, text)?, 1)?, options, sink)
        }
        Format::Xlsx => xlsx::read(&binary(input, text)?, options, sink),
        Format::Docx => docx::read(&binary(input, text)?, sink),
        Format::Pdf => pdf::read(binary(input, text)?, sink),
    }
}

fn binary(input: &Input, stream: impl Read) -> Result<Vec<u8>, Fault> {
    let limit = BINARY_FILE_BYTES as u64;
    let mut bytes = Vec::new();
    if input.size > limit || stream.take(limit + 1).read_to_end(&mut bytes)? > BINARY_FILE_BYTES {
        return Err(Cause::TooLarge { what: "the file", limit: BINARY_FILE_BYTES }.into());
    }
    Ok(bytes)
}

/// Whether a title property was left as the writing program filled it in.
fn is_placeholder_title(title: &str) -> bool {
    let title = title.trim().to_lowercase();
    matches!(&*title, "" | "untitled" | "(anonymous)" | "word document")
        || title.starts_with("microsoft word - ")
        || [".doc", ".docx", ".dvi", ".pdf"].iter().any(|extension| title.ends_with(extension))
}

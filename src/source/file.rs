//! Reads one file, and turns its entries into events.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::decode::open;
use super::document::{Document, position};
use super::error::{Cause, Fault, shown};
use super::formats::{self, Entry, Sink};
use super::walk::Input;
use super::{Event, Options, Record};

/// Gives the document with this id, if it was once read from a file with this [`Record::stamp`].
pub(super) type Recall = dyn Fn(&str, u64) -> Option<Document> + Send + Sync;

/// Takes an event. An error means that no more are wanted.
type Emit<'a> = &'a mut dyn FnMut(Event) -> io::Result<()>;

/// What the reading of all files shares.
pub(super) struct Job {
    pub options: Options,
    pub bytes_read: Arc<AtomicU64>,
    pub recall: Arc<Recall>,
}

pub(super) fn read(input: Input, job: &Job, emit: Emit) -> io::Result<()> {
    let Job { options, bytes_read, recall } = job;
    let unseen = options.title_field.iter().chain(&options.text_fields).collect();
    let mut file = FileSink {
        source: input.source().into(),
        options,
        emit,
        unseen,
        records: 0,
        recall: &**recall,
        stamp: None,
    };
    let mut count = 0;
    let outcome = open(&input.path).map_err(Fault::from).and_then(|bytes| {
        let bytes = Counted { bytes, count: &mut count, total: bytes_read };
        formats::read(&input, bytes, options, &mut file)
    });
    bytes_read.fetch_add(input.size.saturating_sub(count), Ordering::Relaxed);
    match outcome {
        Ok(()) => file.finish(),
        Err(Fault { cause: Cause::UnknownFormat, .. }) if !input.named => {
            (file.emit)(Event::Skipped(input.path))
        }
        Err(Fault { line, cause })
            if line.is_some() && matches!(cause, Cause::TooLarge { .. } | Cause::Io(_)) =>
        {
            file.fail(Fault::malformed(line, format!("{cause}; the rest of the file is left out")))
        }
        Err(fault) => file.fail(fault),
    }
}

/// Turns the entries of one file into events.
struct FileSink<'a> {
    source: Arc<str>,
    options: &'a Options,
    emit: Emit<'a>,
    /// The fields named by options that no record has had yet.
    unseen: Vec<&'a String>,
    records: u64,
    recall: &'a Recall,
    stamp: Option<u64>,
}

impl FileSink<'_> {
    fn finish(&mut self) -> io::Result<()> {
        if self.records == 0 || self.unseen.is_empty() {
            return Ok(());
        }
        let message =
            format!("no record has a field {:?}; --dry-run shows the fields", self.unseen[0]);
        self.fail(Fault::malformed(None, message))
    }
}

impl Sink for FileSink<'_> {
    fn entry(&mut self, Entry { line, fields, typing }: Entry) -> io::Result<()> {
        let document = if line.is_some() {
            self.records += 1;
            self.unseen.retain(|name| position(&fields, name).is_none());
            Document::from_fields(fields, typing, self.options)
        } else {
            // Options name the fields of records; those of a whole file are ours.
            Document::from_fields(fields, typing, &Options::default())
        };
        let mut document = match document {
            Ok(document) => document,
            Err(cause) => return self.fail(Fault { line, cause }),
        };
        let has_own_id = !document.id.is_empty();
        if !has_own_id {
            let is_named = line.is_none() && &*self.source != super::STDIN;
            document.id =
                if is_named { self.source.to_string() } else { document.content_id(&self.source) };
        }
        document.id.insert_str(0, &self.options.id_prefix);
        let source = self.source.clone();
        (self.emit)(Event::Record(Record { document, source, line, has_own_id, stamp: self.stamp }))
    }

    fn recall(&mut self, file: &[u8]) -> Option<Document> {
        // Another release may extract another text.
        let stamp = xxh3_64_with_seed(file, xxh3_64(env!("CARGO_PKG_VERSION").as_bytes()));
        self.stamp = Some(stamp);
        (self.recall)(&format!("{}{}", self.options.id_prefix, self.source), stamp)
    }

    fn fail(&mut self, fault: Fault) -> io::Result<()> {
        // A file that failed in part must fail again the next time.
        self.stamp = None;
        let fault = fault.with_encoding_flag("--encoding");
        (self.emit)(Event::Failed(fault.in_file(&*self.source)))
    }

    fn empty(&mut self) -> io::Result<()> {
        (self.emit)(Event::Empty(self.source.clone()))
    }

    fn note(&mut self, line: Option<u64>, note: String) -> io::Result<()> {
        (self.emit)(Event::Note(format!("{}: {note}", shown(&self.source, line))))
    }
}

/// Counts the bytes that pass, for this file and for all.
struct Counted<'a, R> {
    bytes: R,
    count: &'a mut u64,
    total: &'a AtomicU64,
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.bytes.read(buffer)?;
        *self.count += length as u64;
        self.total.fetch_add(length as u64, Ordering::Relaxed);
        Ok(length)
    }
}

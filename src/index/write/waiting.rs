//! Records whose fate depends on the rest of the input.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_128;

use crate::source::{Document, Record};

/// A 128-bit hash of an id, which is smaller than most ids.
pub type Key = [u64; 2];

/// Records on disk, since a renamed file may make all of its records wait.
#[derive(Default)]
pub struct Waiting {
    file: Option<BufWriter<File>>,
    count: usize,
    /// The place of the last record under each id.
    last: HashMap<Key, usize>,
}

impl Waiting {
    pub fn has(&self, key: Key) -> bool {
        self.last.contains_key(&key)
    }

    pub fn push(&mut self, key: Key, record: &Record) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(BufWriter::new(tempfile::tempfile()?)),
        };
        self.last.insert(key, self.count);
        self.count += 1;
        let Record { document, source, line, has_own_id, stamp } = record;
        // The fields get a line of their own, to nest no deeper than they did in their file.
        let head =
            (&document.id, &document.title, &document.text, &**source, line, has_own_id, stamp);
        writeln!(
            file,
            "{}\n{}",
            serde_json::to_string(&head)?,
            serde_json::to_string(&document.fields)?
        )
    }

    /// Each record, and whether it is the last under its id.
    pub fn replay(self) -> io::Result<impl Iterator<Item = io::Result<(Record, bool)>>> {
        let mut file = self.file.map(BufWriter::into_inner).transpose()?;
        file.iter_mut().try_for_each(File::rewind)?;
        let mut lines = file.into_iter().flat_map(|file| BufReader::new(file).lines());
        Ok((0..self.count).map(move |place| {
            let mut next = || lines.next().unwrap_or(Err(io::ErrorKind::UnexpectedEof.into()));
            let (id, title, text, source, line, has_own_id, stamp): (
                String,
                _,
                _,
                String,
                _,
                _,
                _,
            ) = serde_json::from_str(&next()?)?;
            let is_last = self.last[&key(&id)] == place;
            let document = Document { id, title, text, fields: serde_json::from_str(&next()?)? };
            Ok((Record { document, source: source.into(), line, has_own_id, stamp }, is_last))
        }))
    }
}

pub fn key(id: &str) -> Key {
    bytemuck::cast(xxh3_128(id.as_bytes()))
}

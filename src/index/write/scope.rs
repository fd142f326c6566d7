//! What a run has learned about its sources: which it read, which it could not, which are gone.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::source::{Event, Reader, STDIN};

#[derive(Default)]
pub struct Scope {
    /// The files and folders that the user named.
    roots: HashSet<PathBuf>,
    /// The sources that were read, or tried.
    read: HashSet<Arc<str>>,
    /// The files and folders of which something was left out, and the empty files.
    in_doubt: HashSet<PathBuf>,
    gone: HashMap<String, bool>,
}

impl Scope {
    pub fn of(reader: &Reader) -> Self {
        let read = reader.files().iter().cloned().collect();
        Self { roots: reader.roots().iter().cloned().collect(), read, ..Self::default() }
    }

    pub fn observe(&mut self, event: &Event) {
        match event {
            // Standard input counts only once it gives a record: a failed producer leaves it empty.
            Event::Record(record) if !self.read.contains(&record.source) => {
                self.read.insert(record.source.clone());
            }
            Event::Failed(error) => _ = self.in_doubt.insert(error.path.clone().into()),
            Event::Skipped(path) => _ = self.in_doubt.insert(path.clone()),
            Event::Empty(source) => _ = self.in_doubt.insert((**source).into()),
            Event::Record(_) | Event::Note(_) => {}
        }
    }

    /// Whether the run read this file. Standard input is another stream each time.
    pub fn has_file(&self, source: &str) -> bool {
        source != STDIN && self.read.contains(source)
    }

    /// Whether the run speaks for this source: it read it, or would have if it still existed.
    pub fn covers(&mut self, source: &str) -> bool {
        let is_below_root = || Path::new(source).ancestors().any(|path| self.roots.contains(path));
        self.read.contains(source) || is_below_root() && self.is_gone(source)
    }

    /// Whether this source, or a folder above it, could not be read in full.
    pub fn is_in_doubt(&self, source: &str) -> bool {
        Path::new(source).ancestors().any(|path| self.in_doubt.contains(path))
    }

    /// Whether this source was a file, and surely is none now.
    pub fn is_gone(&mut self, source: &str) -> bool {
        let path = Path::new(source);
        let is_absent = || match path.metadata() {
            Ok(metadata) => metadata.is_dir(),
            Err(error) => matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory),
        };
        path.is_absolute() && *self.gone.entry(source.to_owned()).or_insert_with(is_absent)
    }
}

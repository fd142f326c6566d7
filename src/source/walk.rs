//! Inputs to the list of files they name.

use std::path::{Path, PathBuf};
use std::{fs, io};

use foldhash::HashSet;

use super::error::Error;
use super::{INDEX_MARK, Options, STDIN};

/// A file to read.
pub(super) struct Input {
    /// Canonical, or `-`.
    pub path: PathBuf,
    pub size: u64,
    /// Named by the user, not found in a folder.
    pub named: bool,
}

impl Input {
    pub fn source(&self) -> String {
        match self.path.to_str() {
            Some("-") => STDIN.to_owned(),
            Some(path) => path.to_owned(),
            // Escapes keep apart two names that a lossy conversion would make one.
            None => self.path.as_os_str().as_encoded_bytes().escape_ascii().to_string(),
        }
    }
}

/// The id of the document that a whole file at this path makes, even if the file is gone.
pub fn file_id(path: impl AsRef<Path>) -> Option<String> {
    let path = std::path::absolute(path).ok()?;
    let resolve = |above: &Path| {
        let mut real = above.canonicalize().ok()?;
        real.extend(path.strip_prefix(above).ok()?);
        real.into_os_string().into_string().ok()
    };
    path.ancestors().find_map(resolve)
}

/// Every file of the inputs, once, in a repeatable order.
#[derive(Default)]
pub(super) struct Listing {
    /// The inputs, as canonical paths.
    pub roots: Vec<PathBuf>,
    pub files: Vec<Input>,
    /// The parts of folders that could not be listed.
    pub failures: Vec<Error>,
    seen: HashSet<PathBuf>,
    exclude: Vec<PathBuf>,
}

impl Listing {
    pub fn new(inputs: &[PathBuf], options: &Options) -> Result<Self, Error> {
        let exclude = options.exclude.iter().flat_map(|path| path.canonicalize()).collect();
        let mut listing = Self { exclude, ..Self::default() };
        for input in inputs {
            listing.add_input(input).map_err(|error| Error::io(input, error))?;
        }
        Ok(listing)
    }

    fn add_input(&mut self, input: &Path) -> io::Result<()> {
        if input == "-" {
            self.add_file(input.to_owned(), 0, true);
            return Ok(());
        }
        let metadata = input.metadata()?;
        // A pipe such as /dev/fd/63 has no canonical path.
        let path = input.canonicalize().or_else(|_| std::path::absolute(input))?;
        self.roots.push(path.clone());
        if metadata.is_dir() {
            self.add_folder(&path, &mut vec![path.clone()])
        } else {
            self.add_file(path, metadata.len(), true);
            Ok(())
        }
    }

    fn add_file(&mut self, path: PathBuf, size: u64, named: bool) {
        if self.seen.insert(path.clone()) {
            self.files.push(Input { path, size, named });
        }
    }

    /// `entered` holds the real paths of the root and of the links followed so far.
    fn add_folder(&mut self, folder: &Path, entered: &mut Vec<PathBuf>) -> io::Result<()> {
        if folder.join(INDEX_MARK).exists() {
            return Ok(());
        }
        let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
        let mut paths = entries.collect::<io::Result<Vec<_>>>()?;
        paths.retain(|path| !is_hidden(path) && !self.exclude.contains(path));
        paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        // The queries and judgments of a BEIR folder are not documents.
        let has = |name| paths.iter().any(|path| name_starts_with(path, name));
        if has("corpus.jsonl") && has("queries.") && has("qrels") {
            paths.retain(|path| name_starts_with(path, "corpus.jsonl"));
            paths.truncate(1);
        }
        for path in paths {
            if let Err(error) = self.add_entry(&path, entered) {
                self.failures.push(Error::io(path, error));
            }
        }
        Ok(())
    }

    fn add_entry(&mut self, path: &Path, entered: &mut Vec<PathBuf>) -> io::Result<()> {
        let mut metadata = path.symlink_metadata()?;
        if metadata.is_symlink() {
            let target = path.canonicalize()?;
            metadata = target.metadata()?;
            // What the walk reaches anyway is read once, and a link back up is a loop.
            let reached = |real: &PathBuf| match target.strip_prefix(real) {
                Ok(below) => !below.ancestors().any(is_hidden),
                Err(_) => real.starts_with(&target),
            };
            if entered.iter().any(reached) || entered.contains(&target) {
                return Ok(());
            }
            if metadata.is_dir() {
                entered.push(target);
            }
        }
        if metadata.is_dir() {
            self.add_folder(path, entered)?;
        } else if metadata.is_file() {
            self.add_file(path.to_owned(), metadata.len(), false);
        }
        Ok(())
    }
}

fn name_starts_with(path: &Path, start: &str) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(start.as_bytes()))
}

/// Office keeps a hidden `~$name` beside each open file.
fn is_hidden(path: &Path) -> bool {
    name_starts_with(path, ".") || name_starts_with(path, "~$")
}

//! Verifies a whole index.

use std::path::Path;

use serde::Serialize;

use super::storage::archive;
use super::storage::archive::content_hash;
use super::storage::commit::Commit;
use super::storage::folder::Folder;
use super::{Error, Index, Result};

/// What [`check`] verified.
#[derive(Debug, Serialize)]
pub struct Checked {
    /// The number of files.
    pub files: usize,
    /// The number of live documents.
    pub documents: usize,
    /// Whether the index needs a rebuild before this release can search it.
    pub outdated: bool,
}

/// Verifies every checksum of the latest commit, and that every document reads back as it was
/// indexed. [`Error::Damaged`] names each damaged file.
pub fn check(path: impl AsRef<Path>) -> Result<Checked> {
    Folder::open(path.as_ref())?.with_last_commit(|folder, commit| {
        let files = check_files(folder, commit)?;
        let (mut documents, outdated) = (0, !commit.is_current());
        let index = (!outdated).then(|| Index::at(folder, commit)).transpose()?;
        let mut docs = index.iter().flat_map(Index::docs);
        for stored in archive::read_all(folder, commit)? {
            let stored = stored?;
            let id = &stored.document.id;
            let found = index.as_ref().map(|index| index.find(id)).transpose()?.flatten();
            if content_hash(&stored.document) != stored.hash || found != docs.next() {
                return Err(Error::damaged(format!(
                    "the document {id:?} is not as it was indexed"
                )));
            }
            documents += 1;
        }
        Ok(Checked { files, documents, outdated })
    })
}

/// Returns how many files there are, the commit's own included.
fn check_files(folder: &Folder, commit: &Commit) -> Result<usize> {
    let guarded = folder.guarded(commit)?;
    let segment_files = folder.committed_segment_files(commit)?;
    let outcomes = segment_files.iter().map(|name| guarded.verify_segment_file(name));
    let outcomes =
        outcomes.chain(commit.attachments().map(|name| folder.attachment(name).map(drop)));
    let mut damage = Vec::new();
    for outcome in outcomes {
        match outcome {
            Err(Error::Damaged(cause)) => damage.push(cause),
            other => other?,
        }
    }
    let files = segment_files.len() + commit.attachments().count() + 1;
    if damage.is_empty() { Ok(files) } else { Err(Error::Damaged(damage.join("; "))) }
}

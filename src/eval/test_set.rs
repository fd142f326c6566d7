//! Finds the parts of a test set in the folder in which it is distributed.

use std::fs;
use std::path::{Path, PathBuf};

use super::id::quote;
use super::{Error, Result};
use crate::source;

/// One of the three parts of a test set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// `corpus.jsonl`, `CISI.ALL`, `doc-text.trec`.
    Documents,
    /// `queries.jsonl`, `CISI.QRY`, `topics.301-350`.
    Queries,
    /// `qrels/test.tsv`, `CISI.REL`, `cranqrel`.
    Judgments,
}

impl Part {
    /// The one file or folder in `folder` that is named as this part usually is.
    /// Where judgments are a folder, as in BEIR, `split` chooses among its files.
    pub fn find(self, folder: &Path, split: &str) -> Result<PathBuf> {
        let found = self.only(folder, |name| Self::named(name) == Some(self))?;
        if self == Self::Judgments && found.is_dir() {
            return self.only(&found, |name| name.split('.').next() == Some(&split.to_lowercase()));
        }
        Ok(found)
    }

    fn named(name: &str) -> Option<Self> {
        let has_word = |wanted: &[&str]| {
            name.split(|c: char| !c.is_alphabetic()).any(|word| wanted.contains(&word))
        };
        if name.contains("qrel") || has_word(&["rel", "judgments", "judgements"]) {
            Some(Self::Judgments)
        } else if has_word(&["queries", "query", "qry", "topics"]) {
            Some(Self::Queries)
        } else if has_word(&["corpus", "collection", "documents", "docs", "doc", "all"]) {
            Some(Self::Documents)
        } else {
            None
        }
    }

    fn only(self, folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<PathBuf> {
        let names = visible_names(folder).map_err(|error| source::Error::io(folder, error))?;
        let mut wanted: Vec<&String> =
            names.iter().filter(|name| is_wanted(&name.to_lowercase())).collect();
        // An archive that was unpacked and kept, such as `corpus.jsonl.gz`, is no rival to its content.
        wanted.dedup_by(|later, first| {
            [".gz", ".zst"].iter().any(|end| later.strip_suffix(end) == Some(first))
        });
        if let [name] = wanted[..] {
            return Ok(folder.join(name));
        }
        let (part, flag) = match self {
            Self::Documents => ("documents", "--documents"),
            Self::Queries => ("queries", "--queries"),
            Self::Judgments => ("judgments", "--qrels, or BEIR's split with --split"),
        };
        let seen = if wanted.is_empty() { names.iter().collect() } else { wanted };
        let seen: Vec<String> = seen.into_iter().take(8).map(|name| quote(name)).collect();
        let message =
            format!("cannot tell the {part} among [{}]; name them with {flag}", seen.join(", "));
        Err(Error::at(folder, None, message))
    }
}

fn visible_names(folder: &Path) -> std::io::Result<Vec<String>> {
    let names =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<std::io::Result<Vec<_>>>()?;
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    Ok(names)
}

//! Tells the format of each vocabulary file, and reads it into one [`Draft`].

mod obo;
mod rdf;
mod solr;
mod table;
mod vocabulary;

use std::collections::BTreeMap;

use serde::Serialize;

use super::draft::Draft;
use super::{Degree, Edge, Error, Relation};
use crate::source::rdf::RdfFormat;
use crate::source::{self, NamedFile};

const IMPORTS: &str = "imports, which are never fetched; name each file with --ontology";

/// What was and was not understood in the vocabularies.
#[derive(Debug, Default)]
pub struct Report {
    /// One for each file, in the order given.
    pub files: Vec<FileReport>,
}

impl Report {
    /// The lines that were left out as mistakes.
    pub fn problems(&self) -> impl Iterator<Item = &source::Error> {
        self.files.iter().flat_map(|file| &file.problems)
    }
}

/// What one file held.
#[derive(Debug, Default, Serialize)]
pub struct FileReport {
    /// The file's name.
    pub name: String,
    /// The format that it was read as.
    pub format: &'static str,
    /// How many there were of each thing that the format has, such as `classes` or `is_a links`.
    pub counts: BTreeMap<&'static str, usize>,
    /// Valid statements that have no place in the concept graph, counted by kind.
    pub ignored: BTreeMap<String, usize>,
    /// The lines that were left out as mistakes.
    pub problems: Vec<source::Error>,
}

impl FileReport {
    fn count(&mut self, what: &'static str, amount: usize) {
        if amount > 0 {
            *self.counts.entry(what).or_default() += amount;
        }
    }

    fn ignore(&mut self, what: &str, amount: usize) {
        if amount > 0 {
            *self.ignored.entry(what.to_owned()).or_default() += amount;
        }
    }

    fn problem(&mut self, line: u64, message: impl Into<String>) {
        self.problems.push(self.error(Some(line), message.into()));
    }

    fn error(&self, line: Option<u64>, message: String) -> source::Error {
        source::Error::malformed(&self.name, line, message)
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Format {
    Rdf(RdfFormat),
    Obo,
    Solr,
    Table,
}

impl Format {
    pub fn of(name: &str, text: &str) -> Self {
        let is_obo = |line: &str| line.starts_with("format-version:") || line.trim() == "[Term]";
        if let Some(format) = source::rdf::format(name, text) {
            Self::Rdf(format)
        } else if name.to_lowercase().contains(".obo") || text.lines().take(100).any(is_obo) {
            Self::Obo
        } else if table::is_table(name, text) {
            Self::Table
        } else {
            Self::Solr
        }
    }

    /// Formats that refer to concepts by label are read after those that give them their labels.
    fn turn(self) -> u8 {
        match self {
            Self::Rdf(_) | Self::Obo => 0,
            Self::Table => 1,
            Self::Solr => 2,
        }
    }
}

pub(super) fn all(files: &[NamedFile]) -> Result<(Draft, Report), Error> {
    let mut report = Report::default();
    let mut texts = Vec::new();
    for (number, file) in files.iter().enumerate() {
        let text = file.text()?;
        texts.push((Format::of(&file.name, &text), number, text));
        report.files.push(FileReport { name: file.name.clone(), ..FileReport::default() });
    }
    texts.sort_by_key(|(format, ..)| format.turn());
    let mut draft = Draft::default();
    for (format, number, text) in texts {
        one(format, &text, &mut draft, &mut report.files[number])?;
    }
    Ok((draft, report))
}

fn one(
    format: Format,
    text: &str,
    draft: &mut Draft,
    report: &mut FileReport,
) -> Result<(), source::Error> {
    let other_owl = ["Prefix(", "Prefix: ", "Ontology(", "Ontology: "];
    if other_owl.iter().any(|start| text.trim_start().starts_with(start)) {
        let message = "this OWL syntax is not read; save it as RDF/XML or Turtle";
        return Err(report.error(None, message.into()));
    }
    if text.trim().is_empty() {
        return Err(report.error(None, "the file is empty".into()));
    }
    let (first_label, size_before) = (draft.label_count(), draft.size());
    report.format = match format {
        Format::Rdf(syntax) => rdf::read(text, syntax, draft, report).map(|()| syntax.name())?,
        Format::Table => table::read(text, draft, report).map(|()| "table")?,
        Format::Obo => {
            obo::read(text, draft, report);
            "OBO"
        }
        Format::Solr => {
            solr::read(text, draft, report);
            "Solr synonyms"
        }
    };
    draft.lower_if_all_capitals(first_label);
    if draft.size() > size_before {
        return Ok(());
    }
    let empty = report
        .error(None, format!("read as {}, it holds no concept, label or link", report.format));
    Err(report.problems.drain(..).next().unwrap_or(empty))
}

/// What a synonym of this OBO scope is to its term, unless it is exact. No scope means related.
fn synonym_scope(scope: &str) -> Option<(Relation, Degree)> {
    match scope.to_ascii_lowercase().as_str() {
        "exact" => None,
        "narrow" => Some((Relation::Narrower, Edge::CLOSE)),
        "broad" => Some((Relation::Broader, Edge::CLOSE)),
        _ => Some((Relation::Related, Edge::RELATED)),
    }
}

/// Whether a property's name or identifier says that it joins a part and its whole.
fn is_part_whole(property: &str) -> bool {
    let name = property.to_ascii_lowercase().replace(['_', ':', '-'], "");
    matches!(&*name, "partof" | "ispartof" | "haspart" | "bfo0000050" | "bfo0000051")
}

//! The vocabularies of the commands that need no index.

use std::path::PathBuf;

use anyhow::Context;
use bytes::Bytes;
use porul::index::Index;
use porul::lexicon::Translations;
use porul::ontology::Ontology;

use super::Outcome;
use super::style::plain;

#[derive(clap::Args)]
#[command(next_help_heading = "Vocabularies")]
pub struct VocabularyArgs {
    /// Your own vocabulary: SKOS, OWL, OBO, Solr synonyms or a table; repeatable
    #[arg(long, value_name = "FILE")]
    ontology: Vec<PathBuf>,
    /// Your own words for WordNet's concepts, or a bilingual word list; repeatable
    #[arg(long, value_name = "FILE")]
    lexicon: Vec<PathBuf>,
    /// Use the vocabularies that this index keeps
    #[arg(long, value_name = "DIR", conflicts_with_all = ["ontology", "lexicon"])]
    index: Option<PathBuf>,
}

impl VocabularyArgs {
    /// Opens them, and names the rows that are left out.
    pub fn open(&self) -> anyhow::Result<(Ontology, Translations, Outcome)> {
        if let Some(path) = &self.index {
            let index = Index::open(path)?;
            return Ok((index.ontology().clone(), index.translations().clone(), Outcome::Done));
        }
        let (mut ontology, mut translations) = (Ontology::wordnet(), Translations::embedded());
        let mut bad_rows = Vec::new();
        if !self.ontology.is_empty() {
            let (table, report) = Ontology::compile(&borrowed(&read_files(&self.ontology)?))?;
            bad_rows.extend(report.problems().map(|problem| problem.to_string()));
            ontology = Ontology::open(table.into())?;
        }
        if !self.lexicon.is_empty() {
            let (table, report) = Translations::compile(&borrowed(&read_files(&self.lexicon)?))?;
            bad_rows.extend(report.bad_rows);
            translations = Translations::open(table.into())?;
        }
        bad_rows.iter().for_each(|row| eprintln!("{}", plain(row)));
        let outcome = if bad_rows.is_empty() { Outcome::Done } else { Outcome::Partial };
        Ok((ontology, translations, outcome))
    }
}

/// The name and content of each file.
pub fn read_files(paths: &[PathBuf]) -> anyhow::Result<Vec<(String, Bytes)>> {
    let read = |path: &PathBuf| {
        let name = path.display().to_string();
        let content = std::fs::read(path).with_context(|| format!("{name}: cannot be read"))?;
        Ok((name, content.into()))
    };
    paths.iter().map(read).collect()
}

/// The files as the compilers take them.
pub fn borrowed(files: &[(String, Bytes)]) -> Vec<(&str, &[u8])> {
    files.iter().map(|(name, content)| (name.as_str(), &content[..])).collect()
}

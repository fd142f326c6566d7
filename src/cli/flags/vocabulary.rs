//! The flags that name the user's vocabularies.

use std::path::{Path, PathBuf};

use porul::index::{self, Index};
use porul::lexicon::Translations;
use porul::ontology::Ontology;
use porul::source::NamedFile;

use super::{DEFAULT_INDEX, IndexArg};
use crate::cli::Outcome;

#[derive(clap::Args)]
pub struct FileArgs {
    /// Your own vocabulary: SKOS, OWL, OBO, Solr synonyms or a table; repeatable
    #[arg(long, value_name = "FILE")]
    pub ontology: Vec<PathBuf>,
    /// Your own words for WordNet's concepts, or a bilingual word list; repeatable
    #[arg(long, value_name = "FILE")]
    pub lexicon: Vec<PathBuf>,
}

/// For the commands that use no index unless they are given one.
#[derive(clap::Args)]
#[command(next_help_heading = "Vocabularies")]
pub struct VocabularyArgs {
    #[command(flatten)]
    files: FileArgs,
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
        let Vocabulary { ontology, outcome, .. } = Vocabulary::read(&self.files.ontology)?;
        let (translations, report) =
            Translations::read(&NamedFile::read_all(&self.files.lexicon)?)?;
        Ok((ontology, translations, outcome.max(Outcome::leaving_out(&report.bad_rows))))
    }
}

/// For the subcommands of `porul ontology`, which use the index unless they are given files.
#[derive(clap::Args)]
pub struct OntologyArgs {
    /// Read this file instead of the index: SKOS, OWL, OBO, Solr synonyms or a table; repeatable
    #[arg(long = "ontology", value_name = "FILE")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub index: IndexArg,
}

impl OntologyArgs {
    /// WordNet alone if there are no files and no index in the default place.
    pub fn open(&self) -> anyhow::Result<Vocabulary> {
        if !self.paths.is_empty() {
            return Vocabulary::read(&self.paths);
        }
        let index = match Index::open(&self.index.path) {
            Err(index::Error::Missing(path)) if path == Path::new(DEFAULT_INDEX) => {
                return Vocabulary::read(&[]);
            }
            opened => opened?,
        };
        let (ontology, files) = (index.ontology().clone(), index.ontology_files()?);
        Ok(Vocabulary { ontology, files, outcome: Outcome::Done })
    }
}

/// An ontology, and the files that it was read from.
pub struct Vocabulary {
    pub ontology: Ontology,
    pub files: Vec<NamedFile>,
    pub outcome: Outcome,
}

impl Vocabulary {
    /// Names the rows that are left out.
    fn read(paths: &[PathBuf]) -> anyhow::Result<Self> {
        let files = NamedFile::read_all(paths)?;
        let (ontology, report) = Ontology::read(&files)?;
        Ok(Self { ontology, files, outcome: Outcome::leaving_out(report.problems()) })
    }
}

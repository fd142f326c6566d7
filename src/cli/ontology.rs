//! `porul ontology`. Each subcommand has a file in `ontology/`.

mod check;
mod lattice;
mod refine;
mod show;
mod similar;

use std::path::PathBuf;

use bytes::Bytes;
use porul::index::{self, Index};
use porul::ontology::{Ontology, Report};

use super::Outcome;
use super::flags::IndexArg;
use super::style::say;
use super::vocabulary::{borrowed, read_files};

/// Inspects, compares and refines your vocabularies
#[derive(clap::Args)]
#[command(after_help = "\
Each subcommand reads the files named by --ontology, or else those kept in the index.

Examples:
  porul ontology check --ontology thesaurus.ttl
  porul ontology show 'boarding house'
  porul ontology similar car bicycle")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Show(show::Args),
    Check(check::Args),
    Similar(similar::Args),
    Refine(refine::Args),
    Lattice(lattice::Args),
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    match args.command {
        Command::Show(args) => show::run(args),
        Command::Check(args) => check::run(args),
        Command::Similar(args) => similar::run(args),
        Command::Refine(args) => refine::run(args),
        Command::Lattice(args) => lattice::run(args),
    }
}

/// Where a subcommand finds its vocabularies.
#[derive(clap::Args)]
struct Vocabularies {
    /// Read this file instead of the index: SKOS, OWL, OBO, Solr synonyms or a table; repeatable
    #[arg(long = "ontology", value_name = "FILE")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    index: IndexArg,
}

impl Vocabularies {
    /// The names and contents of the files, or else of those that the index keeps.
    fn files(&self) -> anyhow::Result<Vec<(String, Bytes)>> {
        if self.paths.is_empty() {
            return Ok(self.index.open()?.ontology_files()?);
        }
        read_files(&self.paths)
    }

    fn compile(&self) -> anyhow::Result<(Ontology, Report)> {
        let (compiled, report) = Ontology::compile(&borrowed(&self.files()?))?;
        Ok((Ontology::open(compiled.into())?, report))
    }

    /// The graph: WordNet alone if there are no files and no index in the default place.
    fn open(&self) -> anyhow::Result<Ontology> {
        if !self.paths.is_empty() {
            let (ontology, report) = self.compile()?;
            report.problems().for_each(|problem| say(format!("warning: {problem}")));
            return Ok(ontology);
        }
        match Index::open(&self.index.path) {
            Err(index::Error::Missing(path)) if path.as_os_str() == "index" => {
                Ok(Ontology::wordnet())
            }
            opened => Ok(opened?.ontology().clone()),
        }
    }
}

//! The flags that several commands share.

mod encoder;
mod input;
mod vocabulary;

use std::path::PathBuf;

use anyhow::Context;
use porul::annotate::Wsd;
use porul::index::{Index, Settings};
use porul::query::{Mode, Stage};
use porul::rank::{Options, Weights};
use porul::source;

use super::Usage;
pub use input::{SourceArgs, TopicArgs};
use vocabulary::FileArgs;
pub use vocabulary::{OntologyArgs, Vocabulary, VocabularyArgs};

const DEFAULT_INDEX: &str = "index";

#[derive(clap::Args)]
pub struct IndexArg {
    /// The folder of the index
    #[arg(
        long = "index",
        id = "index",
        value_name = "DIR",
        env = "PORUL_INDEX",
        default_value = DEFAULT_INDEX
    )]
    pub path: PathBuf,
}

impl IndexArg {
    pub fn open(&self) -> anyhow::Result<Index> {
        Ok(Index::open(&self.path)?)
    }
}

#[derive(clap::Args)]
pub struct ThreadsArg {
    /// How many threads to use [default: one for each core; indexing stops at 12]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(..=256))]
    threads: Option<u16>,
}

impl ThreadsArg {
    /// 0 leaves the choice to rayon.
    pub fn count(&self) -> usize {
        self.threads.unwrap_or(0).into()
    }
}

#[derive(clap::Args)]
#[command(
    next_help_heading = "Analysis (kept in the index; changing it re-annotates the documents)"
)]
pub struct AnalysisArgs {
    #[command(flatten)]
    files: FileArgs,
    /// Your own theme clouds, a table of theme, term and weight [default: learned]
    #[arg(long, value_name = "FILE")]
    themes: Option<PathBuf>,
    /// How to choose senses [default: learned]
    #[arg(long, ignore_case = true)]
    wsd: Option<Wsd>,
    #[command(flatten)]
    threads: ThreadsArg,
}

impl AnalysisArgs {
    pub fn settings(&self) -> Settings {
        Settings {
            ontologies: self.files.ontology.clone(),
            lexicons: self.files.lexicon.clone(),
            themes: self.themes.clone(),
            wsd: self.wsd,
            threads: self.threads.count(),
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Ranking")]
pub struct RankArgs {
    /// How to rank
    #[arg(long, default_value = "semantic", ignore_case = true)]
    mode: Mode,
    /// Switch off a stage of semantic search; repeatable
    #[arg(long, value_name = "STAGE", value_delimiter = ',', ignore_case = true)]
    without: Vec<Stage>,
    /// A JSON file of k1, b and signal weights, such as `experiment --tune` writes
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// Rerank the best hits with a neural sentence encoder: a folder, or a model that is downloaded
    /// once from the Hugging Face Hub [default model: sentence-transformers/all-MiniLM-L6-v2]
    #[arg(
        long,
        value_name = "NAME_OR_FOLDER",
        num_args = 0..=1,
        require_equals = true,
        default_missing_value = encoder::DEFAULT_MODEL
    )]
    encoder: Option<String>,
}

impl RankArgs {
    pub fn options(&self) -> anyhow::Result<Options> {
        let options =
            Options { mode: self.mode, without: self.without.clone(), ..Options::default() };
        if self.encoder.is_some() && options.is_keyword() {
            let conflict = "--encoder is a stage of semantic search, and keyword search has none";
            return Err(Usage(conflict.into()).into());
        }
        let weights = match &self.weights {
            Some(path) => Weights::from_json(&source::read_text(path)?)
                .with_context(|| path.display().to_string())?,
            None => Weights::default(),
        };
        Ok(Options {
            weights,
            encoder: self.encoder.as_deref().map(encoder::load).transpose()?,
            ..options
        })
    }
}

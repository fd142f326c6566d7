//! `porul index`.

use std::path::PathBuf;

use porul::index::{self, Index, Policy, Writer};
use porul::source::{self, Options};

use super::flags::{AnalysisArgs, IndexArg, SourceArgs};
use super::progress::Progress;
use super::style::{self, say};
use super::{Outcome, interrupt};

/// Adds files and folders to the index, creating it if need be
///
/// Reads JSON Lines, JSON, CSV, TSV, xlsx, plain text, Markdown, HTML, docx, PDF, TREC and SMART
/// files, also as .gz or .zst. Indexing an input again updates its documents. Each record or file
/// that is left out is named, and the exit status is then 3.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  porul index catalogue.csv --dry-run
  porul index catalogue.csv --id-field isbn --text-field summary,subjects
  porul index reports/ --sync --index reports-index")]
pub struct Args {
    /// Files, folders, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Show how the first records are understood and what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Also remove the documents that have vanished from these inputs
    #[arg(long)]
    sync: bool,
    /// Let the last document under an id win, even if another source holds the id
    #[arg(long)]
    replace: bool,
    /// Put this before every id, to keep sources with the same ids apart
    #[arg(long, value_name = "TEXT")]
    id_prefix: Option<String>,
    /// Change nothing if any record or file has to be left out
    #[arg(long)]
    strict: bool,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    index: IndexArg,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    analysis: AnalysisArgs,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let (settings, options) = (args.analysis.settings(), args.options());
    let policy = Policy { sync: args.sync, replace: args.replace };
    let reader = match Index::open(&args.index.path) {
        Ok(index) => index.read_changes(&args.inputs, &options)?,
        Err(_) => source::read(&args.inputs, &options)?,
    };
    let mut progress = Progress::new(&reader, args.dry_run && !args.json)?;
    let summary = if args.dry_run {
        let summary =
            index::preview(&args.index.path, reader, policy, |event| progress.event(event))?;
        progress.bar().finish_and_clear();
        progress.conclude(&summary, args.strict)?;
        summary
    } else {
        interrupt::keep_last_commit(progress.bar());
        let writer = Writer::open(&args.index.path, &settings)?.with_policy(policy);
        progress.write(reader, writer, args.strict)?
    };
    if args.json {
        style::print_json(&progress.json(&summary))?;
    } else {
        let heading =
            if args.dry_run { "Nothing was written. A real run would give: " } else { "" };
        say(format_args!("{heading}{}", progress.counts(&summary)));
    }
    Ok(progress.outcome())
}

impl Args {
    fn options(&self) -> Options {
        let settings = self.analysis.settings();
        let own_files =
            settings.ontologies.into_iter().chain(settings.lexicons).chain(settings.themes);
        Options {
            exclude: own_files.chain([self.index.path.clone()]).collect(),
            id_prefix: self.id_prefix.clone().unwrap_or_default(),
            ..self.source.options()
        }
    }
}

//! `porul rebuild`.

use std::time::Duration;

use indicatif::ProgressBar;
use porul::index::{UserFiles, Writer};

use super::flags::{AnalysisArgs, IndexArg};
use super::style::{count, say};
use super::{Outcome, interrupt};

/// Analyses the index afresh from the documents that it stores
///
/// This upgrades an index of an older release, applies other analysis flags, gives back the space
/// of deleted documents, and repairs damage that spared the stored documents. Searches use the old
/// index until the new one is complete.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  porul rebuild\n  porul rebuild --ontology thesaurus.ttl --forget themes"
)]
pub struct Args {
    /// Drop these files of yours from the index
    #[arg(long, value_name = "KIND,...", value_delimiter = ',', ignore_case = true)]
    forget: Vec<UserFiles>,
    #[command(flatten)]
    index: IndexArg,
    #[command(flatten)]
    analysis: AnalysisArgs,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let spinner = ProgressBar::new_spinner().with_message("Rebuilding");
    spinner.enable_steady_tick(Duration::from_millis(200));
    interrupt::keep_last_commit(spinner.clone());
    let summary = Writer::rebuild(&args.index.path, &args.analysis.settings(), &args.forget)?;
    spinner.finish_and_clear();
    let outcome = Outcome::leaving_out(&summary.bad_rows);
    summary.notes.iter().for_each(say);
    say(format_args!("{} rebuilt", count(summary.unchanged as usize, "document")));
    Ok(outcome)
}

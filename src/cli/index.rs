//! `porul index`.

use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};
use porul::index::{Settings, Writer};
use porul::source::{self, Event, Options};

use super::Outcome;
use super::flags::{AnalysisArgs, IndexArg};
use super::input::SourceArgs;
use super::style::plain;

/// Adds files and folders to the index, creating it if need be
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  porul index catalogue.csv\n  porul index reports/ --ontology thesaurus.ttl --index reports-index"
)]
pub struct Args {
    /// Files, folders, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Change nothing if any record or file has to be left out
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    index: IndexArg,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    analysis: AnalysisArgs,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let (options, settings) = (args.source.options(), args.analysis.settings());
    build(
        &args.inputs,
        options,
        &args.index.path,
        &settings,
        args.strict,
    )
}

/// Adds the inputs to the index at `path`, with progress and problems on standard error.
pub(super) fn build(
    inputs: &[PathBuf],
    options: Options,
    path: &Path,
    settings: &Settings,
    strict: bool,
) -> anyhow::Result<Outcome> {
    let options = Options {
        exclude: Some(path.into()),
        ..options
    };
    let reader = source::read(inputs, &options)?;
    let mut writer = Writer::open(path, settings)?;
    let progress = reader.progress();
    let bar = ProgressBar::new(progress.total_bytes()).with_style(ProgressStyle::with_template(
        "{wide_bar} {percent:>3}% {eta}",
    )?);
    let say = |message: &dyn std::fmt::Display| {
        bar.suspend(|| eprintln!("{}", plain(&message.to_string())))
    };
    let mut failed = writer.summary().bad_rows.len();
    writer
        .summary()
        .bad_rows
        .iter()
        .chain(&writer.summary().notes)
        .for_each(|message| say(message));
    writer.add(reader.filter_map(|event| {
        bar.set_position(progress.bytes_read());
        match event {
            Event::Record(record) => return Some(record),
            Event::Failed(problem) => {
                failed += 1;
                say(&problem);
            }
            Event::Note(note) => say(&note),
            Event::Skipped(_) => {}
        }
        None
    }))?;
    for collision in &writer.summary().collisions {
        failed += 1;
        say(&format!(
            "{}: left out, because {} has the id {:?} too",
            collision.left_out, collision.kept, collision.id
        ));
    }
    anyhow::ensure!(
        !strict || failed == 0,
        "{failed} left out; with --strict the index is unchanged"
    );
    let summary = writer.commit()?;
    bar.finish_and_clear();
    eprintln!(
        "{} added, {} replaced, {} unchanged, {} empty, {failed} failed",
        summary.added, summary.replaced, summary.unchanged, summary.empty
    );
    Ok(if failed == 0 {
        Outcome::Done
    } else {
        Outcome::Partial
    })
}

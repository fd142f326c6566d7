//! `porul ontology check`.

use std::cmp::Reverse;
use std::io::{self, Write};
use std::path::PathBuf;

use porul::ontology::{FileReport, Ontology, Summary};
use porul::source::NamedFile;
use serde::Serialize;

use crate::cli::Outcome;
use crate::cli::flags::OntologyArgs;
use crate::cli::style::{self, FAINT, STRONG, count, listed, plain};

/// The most that is shown of any one list.
const SHOWN: usize = 20;

/// Counts what vocabularies hold, and reports cycles and what was not understood
#[derive(clap::Args)]
#[command(after_help = "\
The exit status is 3 if any line was left out. A cycle is no error: its concepts match one another.

Examples:
  porul ontology check thesaurus.ttl corrections.csv
  porul ontology check --index reports-index")]
pub struct Args {
    /// Vocabulary files [default: those kept in the index]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print one JSON object, with every list in full
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    vocabularies: OntologyArgs,
}

#[derive(Serialize)]
struct Checked<'a> {
    files: &'a [FileReport],
    #[serde(flatten)]
    summary: Summary<'a>,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let files = match &[args.vocabularies.paths, args.files].concat()[..] {
        [] => args.vocabularies.index.open()?.ontology_files()?,
        paths => NamedFile::read_all(paths)?,
    };
    anyhow::ensure!(!files.is_empty(), "the index has no ontology; name a file to check");
    let (ontology, report) = Ontology::read(&files)?;
    let checked = Checked { files: &report.files, summary: ontology.summary() };
    if args.json {
        style::print_json(&checked)?;
    } else {
        let mut out = style::stdout();
        checked.files.iter().try_for_each(|file| write_file(&mut out, file))?;
        write_summary(&mut out, &checked.summary)?;
        out.flush()?;
    }
    Ok(if report.problems().next().is_some() { Outcome::Partial } else { Outcome::Done })
}

fn write_file(out: &mut impl Write, file: &FileReport) -> io::Result<()> {
    writeln!(out, "{STRONG}{}{STRONG:#}  {FAINT}{}{FAINT:#}", plain(&file.name), file.format)?;
    file.counts.iter().try_for_each(|(what, number)| writeln!(out, "{number:>9}  {what}"))?;
    let mut ignored: Vec<_> = file.ignored.iter().collect();
    ignored.sort_by_key(|&(_, number)| Reverse(number));
    let unused = |(what, number): (&String, _)| {
        format!("{number:>9}  {FAINT}not used:{FAINT:#} {}", plain(what))
    };
    write_some(out, ignored.into_iter().map(unused))?;
    write_some(out, file.problems.iter().map(|problem| format!("  left out: {problem}")))
}

fn write_summary(out: &mut impl Write, summary: &Summary) -> io::Result<()> {
    let counts = [
        count(summary.concepts, "concept"),
        count(summary.definitions, "definition"),
        count(summary.cycles.len(), "cycle"),
    ];
    writeln!(out, "\n{}", counts.join(", "))?;
    write_some(out, summary.cycles.iter().map(|cycle| format!("  cycle: {}", listed(cycle, SHOWN))))
}

fn write_some(
    out: &mut impl Write,
    mut lines: impl ExactSizeIterator<Item = String>,
) -> io::Result<()> {
    lines.by_ref().take(SHOWN).try_for_each(|line| writeln!(out, "{line}"))?;
    match lines.len() {
        0 => Ok(()),
        rest => writeln!(out, "  {FAINT}and {rest} more; --json lists them all{FAINT:#}"),
    }
}

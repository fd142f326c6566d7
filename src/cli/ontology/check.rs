//! `porul ontology check`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;

use porul::ontology::FileReport;
use serde::Serialize;

use super::Vocabularies;
use crate::cli::Outcome;
use crate::cli::style::{self, FAINT, STRONG, count, plain};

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
    vocabularies: Vocabularies,
}

#[derive(Serialize)]
struct Checked<'a> {
    files: Vec<File<'a>>,
    /// Once synonyms are merged.
    concepts: usize,
    definitions: usize,
    cycles: Vec<Vec<&'a str>>,
}

#[derive(Serialize)]
struct File<'a> {
    name: &'a str,
    format: &'a str,
    counts: &'a BTreeMap<&'static str, usize>,
    ignored: &'a BTreeMap<String, usize>,
    problems: Vec<String>,
}

pub fn run(mut args: Args) -> anyhow::Result<Outcome> {
    args.vocabularies.paths.append(&mut args.files);
    let (ontology, report) = args.vocabularies.compile()?;
    anyhow::ensure!(!report.files.is_empty(), "the index has no ontology; name a file to check");
    let labels = |cycle: Vec<_>| cycle.into_iter().map(|concept| ontology.label(concept)).collect();
    let checked = Checked {
        files: report.files.iter().map(file).collect(),
        concepts: ontology.user_concepts().len(),
        definitions: ontology.definitions().len(),
        cycles: ontology.cycles().into_iter().map(labels).collect(),
    };
    if args.json {
        style::print_json(&checked)?;
    } else {
        write(&mut style::stdout(), &checked)?;
    }
    Ok(if report.problems().next().is_some() { Outcome::Partial } else { Outcome::Done })
}

fn file(report: &FileReport) -> File<'_> {
    let FileReport { name, format, counts, ignored, problems } = report;
    File {
        name,
        format,
        counts,
        ignored,
        problems: problems.iter().map(ToString::to_string).collect(),
    }
}

fn write(out: &mut impl Write, checked: &Checked) -> io::Result<()> {
    for file in &checked.files {
        writeln!(out, "{STRONG}{}{STRONG:#}  {FAINT}{}{FAINT:#}", plain(file.name), file.format)?;
        file.counts.iter().try_for_each(|(what, number)| writeln!(out, "{number:>9}  {what}"))?;
        let mut ignored: Vec<_> = file.ignored.iter().collect();
        ignored.sort_by_key(|&(_, number)| std::cmp::Reverse(number));
        let lines: Vec<_> = ignored
            .iter()
            .map(|(what, number)| format!("{number:>9}  {FAINT}not used:{FAINT:#} {}", plain(what)))
            .collect();
        write_some(out, &lines)?;
        write_some(
            out,
            &file
                .problems
                .iter()
                .map(|problem| format!("  left out: {problem}"))
                .collect::<Vec<_>>(),
        )?;
    }
    let Checked { concepts, definitions, cycles, .. } = checked;
    writeln!(
        out,
        "\n{}, {}, {}",
        count(*concepts, "concept"),
        count(*definitions, "definition"),
        count(cycles.len(), "cycle")
    )?;
    let cycle = |members: &Vec<&str>| {
        let more = if members.len() > SHOWN { ", ..." } else { "" };
        format!("  cycle: {}{more}", plain(&members[..members.len().min(SHOWN)].join(", ")))
    };
    write_some(out, &cycles.iter().map(cycle).collect::<Vec<_>>())?;
    out.flush()
}

fn write_some(out: &mut impl Write, lines: &[String]) -> io::Result<()> {
    lines.iter().take(SHOWN).try_for_each(|line| writeln!(out, "{line}"))?;
    if lines.len() > SHOWN {
        writeln!(out, "  {FAINT}and {} more; --json lists them all{FAINT:#}", lines.len() - SHOWN)?;
    }
    Ok(())
}

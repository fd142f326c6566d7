//! `porul index`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};
use porul::index::{self, Collision, Index, Policy, Settings, Summary, Writer};
use porul::source::{self, Event, Options, Reader, Record, shown};
use serde_json::{Value, json};

use super::Outcome;
use super::flags::{AnalysisArgs, IndexArg};
use super::input::SourceArgs;
use super::style::{self, FAINT, STRONG, count, plain, say};

/// How many records `--dry-run` shows, and how many characters of each value.
const SHOWN_RECORDS: u64 = 5;
const SHOWN_CHARS: usize = 200;
/// Notes and passed-over files beyond this many are only counted; `--json` lists the files.
const SHOWN_NOTES: usize = 10;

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
    let mut report = Report::new(&reader, args.dry_run && !args.json)?;
    let summary = if args.dry_run {
        let summary =
            index::preview(&args.index.path, reader, policy, |event| report.event(event))?;
        report.bar.finish_and_clear();
        report.conclude(&summary, args.strict)?;
        summary
    } else {
        stop_on_interrupt(report.bar.clone());
        let writer = Writer::open(&args.index.path, &settings)?.with_policy(policy);
        report.write(reader, writer, args.strict)?
    };
    if args.json {
        style::print_json(&report.json(&summary))?;
    } else {
        let heading =
            if args.dry_run { "Nothing was written. A real run would give: " } else { "" };
        say(format_args!("{heading}{}", report.counts(&summary)));
    }
    Ok(report.outcome())
}

/// Indexes the inputs at `path`, with progress and problems on standard error.
pub fn build(
    inputs: &[PathBuf],
    options: Options,
    path: &Path,
    settings: &Settings,
    strict: bool,
) -> anyhow::Result<Outcome> {
    let reader = source::read(inputs, &options)?;
    let mut report = Report::new(&reader, false)?;
    let summary = report.write(reader, Writer::open(path, settings)?, strict)?;
    say(report.counts(&summary));
    Ok(report.outcome())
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

/// Ends the process at Ctrl-C with a tidy terminal. That is safe at any moment: a commit is one
/// rename, and the next writer sweeps up.
pub fn stop_on_interrupt(bar: ProgressBar) {
    let stop = move || {
        bar.finish_and_clear();
        say("Interrupted; the index keeps its last commit.");
        std::process::exit(130);
    };
    // Without a handler Ctrl-C is just as safe, only silent.
    ctrlc::set_handler(stop).ok();
}

/// Tells the user what happens as it happens, and keeps count.
struct Report {
    bar: ProgressBar,
    progress: source::Progress,
    show_records: bool,
    records: u64,
    failed: usize,
    notes: usize,
    failures: Vec<String>,
    skipped: Vec<String>,
}

impl Report {
    fn new(reader: &Reader, show_records: bool) -> anyhow::Result<Self> {
        let progress = reader.progress();
        let template = match progress.total_bytes() {
            0 => "{spinner} {decimal_bytes} read",
            _ => "{wide_bar} {percent:>3}% of {decimal_total_bytes}, {eta} left",
        };
        let bar = ProgressBar::new(progress.total_bytes())
            .with_style(ProgressStyle::with_template(template)?);
        let (failures, skipped) = Default::default();
        Ok(Self { bar, progress, show_records, records: 0, failed: 0, notes: 0, failures, skipped })
    }

    fn write(
        &mut self,
        reader: Reader,
        mut writer: Writer,
        strict: bool,
    ) -> anyhow::Result<Summary> {
        writer.read(reader, |event| self.event(event))?;
        self.conclude(writer.summary(), strict)?;
        let summary = writer.commit()?;
        self.bar.finish_and_clear();
        Ok(summary)
    }

    fn outcome(&self) -> Outcome {
        if self.failed == 0 { Outcome::Done } else { Outcome::Partial }
    }

    fn say(&self, message: impl std::fmt::Display) {
        self.bar.suspend(|| say(message));
    }

    fn event(&mut self, event: &Event) {
        self.bar.set_position(self.progress.bytes_read());
        match event {
            Event::Record(record) => {
                self.records += 1;
                if self.show_records && self.records <= SHOWN_RECORDS {
                    // The summary still matters if no one reads the sample.
                    self.bar.suspend(|| show(record)).ok();
                }
            }
            Event::Failed(problem) => {
                self.say(problem);
                self.failures.push(problem.to_string());
            }
            Event::Note(note) => {
                self.notes += 1;
                if self.notes <= SHOWN_NOTES {
                    self.say(format_args!("note: {note}"));
                }
            }
            Event::Skipped(path) => self.skipped.push(shown(&path.to_string_lossy(), None)),
        }
    }

    /// Says what is known only at the end of the input, and fails if nothing should be committed.
    fn conclude(&mut self, summary: &Summary, strict: bool) -> anyhow::Result<()> {
        summary.bad_rows.iter().chain(&summary.notes).for_each(|message| self.say(message));
        summary.collisions.iter().for_each(|collision| self.say(describe(collision)));
        if self.notes > SHOWN_NOTES {
            self.say(format_args!("note: and {}", count(self.notes - SHOWN_NOTES, "more note")));
        }
        if !self.skipped.is_empty() {
            let names = self.skipped[..self.skipped.len().min(SHOWN_NOTES)].join(", ");
            let more =
                if self.skipped.len() > SHOWN_NOTES { " and more (--json lists all)" } else { "" };
            self.say(format_args!("note: skipped, of unknown type: {names}{more}"));
        }
        if summary.spared > 0 {
            let spared = count(summary.spared as usize, "older document");
            self.say(format_args!("note: kept {spared} from input that could not be read in full"));
        }
        self.failed = self.failures.len() + summary.collisions.len() + summary.bad_rows.len();
        let is_fruitless = !self.failures.is_empty() && self.records + summary.removed == 0;
        anyhow::ensure!(!is_fruitless, "no document could be read; the index is unchanged");
        anyhow::ensure!(
            !strict || self.failed == 0,
            "{} failed; with --strict the index is unchanged",
            self.failed
        );
        Ok(())
    }

    fn counts(&self, summary: &Summary) -> String {
        let Summary { added, replaced, unchanged, empty, removed, .. } = summary;
        let mut counts = format!(
            "{added} added, {replaced} replaced, {unchanged} unchanged, {empty} empty, {} failed",
            self.failed
        );
        if *removed > 0 {
            counts += &format!(", {removed} removed");
        }
        if !self.skipped.is_empty() {
            counts += &format!(", {} of unknown type skipped", count(self.skipped.len(), "file"));
        }
        counts
    }

    fn json(&self, summary: &Summary) -> Value {
        let mut json = json!(summary);
        json["failed"] = self.failed.into();
        json["failures"] = json!(self.failures);
        json["skipped"] = json!(self.skipped);
        json
    }
}

fn describe(Collision { id, kept, left_out, same_source }: &Collision) -> String {
    let cure = match same_source {
        true => "--replace keeps the last, --id-field names another field",
        false => "--replace overwrites it, --id-prefix keeps both",
    };
    format!(
        "{left_out}: left out, because a different document from {kept} has the id {id:?}; {cure}"
    )
}

fn show(Record { document, source, line, has_own_id, .. }: &Record) -> io::Result<()> {
    let short = |text: &str| match text.char_indices().nth(SHOWN_CHARS) {
        Some((end, _)) => plain(&text[..end]) + "…",
        None => plain(text),
    };
    let mut out = style::stdout();
    writeln!(out, "{STRONG}{}{STRONG:#}", shown(source, *line))?;
    let remark = match (has_own_id, line) {
        (false, Some(_)) => " (none found; --id-field names one)",
        _ => "",
    };
    writeln!(out, "  id     {}{FAINT}{remark}{FAINT:#}", plain(&document.id))?;
    writeln!(out, "  title  {}\n  text   {}", short(&document.title), short(&document.text))?;
    for (name, value) in &document.fields {
        writeln!(out, "  field  {} = {}", short(name), short(&value.to_string()))?;
    }
    writeln!(out)?;
    out.flush()
}

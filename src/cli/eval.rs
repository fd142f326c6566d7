//! `porul eval`.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use porul::eval::{self, Evaluation, Grades, Judgments, Measures, Results, Run};
use porul::source::{self, Event};

use super::flags::TopicArgs;
use super::style::say;
use super::{Outcome, Usage};

/// Scores runs against relevance judgments, or compares them
///
/// With one run, the flags and the output are trec_eval's. With several, each is tested against
/// the first. A judged query that has no hits scores zero.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  porul eval qrels.txt my.run
  porul eval -q -m map -m P.5,10 -m nDCG@10 qrels.txt my.run
  porul eval qrels.txt keyword.run semantic.run --report comparison.html")]
pub struct Args {
    /// Judgments: TREC qrels, a BEIR or CSV table, JSON Lines, or one of SMART's layouts
    qrels: PathBuf,
    /// Runs in TREC's format; `-` is standard input
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<PathBuf>,
    /// As trec_eval's -c. Porul averages over all judged queries without it too
    #[arg(short = 'c', long, alias = "complete_rel_info_wanted")]
    complete: bool,
    /// Leave out the figures for all queries, as trec_eval's -n does
    #[arg(short = 'n', long, alias = "nosummary")]
    no_summary: bool,
    /// Show the text of these queries in the report
    #[arg(long, value_name = "FILE", requires = "report")]
    queries: Option<PathBuf>,
    /// Show the titles of these documents in the report; repeatable
    #[arg(long, value_name = "INPUT", requires = "report")]
    documents: Vec<PathBuf>,
    #[command(flatten)]
    topics: TopicArgs,
    #[command(flatten)]
    scoring: ScoringArgs,
}

/// The flags that `eval` and `experiment` share.
#[derive(clap::Args)]
#[command(next_help_heading = "Scoring")]
pub(super) struct ScoringArgs {
    /// A measure as trec_eval or ir_measures names it: map, P.5,10, nDCG@10, AP(rel=2); repeatable
    #[arg(short, long = "measure", value_name = "NAME")]
    measures: Vec<String>,
    /// Also show the figures of each query
    #[arg(short = 'q', long, alias = "query_eval_wanted")]
    per_query: bool,
    /// The lowest grade that is relevant; nDCG ignores it
    #[arg(short, long, alias = "level_for_rel", value_name = "GRADE", default_value_t = 1)]
    level: u32,
    /// Score only the first N hits of each query
    #[arg(short = 'M', long, alias = "Max_retrieved_per_topic", value_name = "N")]
    depth: Option<usize>,
    /// Remove hits that have no judgment before scoring
    #[arg(short = 'J', long, alias = "Judged_docs_only")]
    judged_only: bool,
    /// What the numbers in the judgments mean [default: told from the file]
    #[arg(long)]
    grades: Option<Grades>,
    /// The seed of the randomisation test
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Print CSV
    #[arg(long, conflicts_with = "json")]
    pub csv: bool,
    /// Also write a web page with the table, plots, and the queries that gained and lost most
    #[arg(long, value_name = "FILE.html", value_parser = web_page)]
    pub report: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let scoring = &args.scoring;
    let alone = args.runs.len() == 1;
    let mut measures = scoring.measures(if alone { "official" } else { Measures::HEADLINE })?;
    if alone {
        measures.sort();
    }
    let judgments = scoring.read_judgments(&args.qrels)?;
    let runs = Run::read_all(&args.runs)?;
    let mut warnings = Vec::new();
    for run in &runs {
        warnings.extend(eval::check_run(&judgments, run)?);
    }
    let mut topics = Vec::new();
    if let Some(path) = &args.queries {
        topics = source::read_queries(path, &args.topics.options())?;
        // Only a failure matters: a query without text is shown by its id.
        eval::check_topics(&judgments, path, &topics)?;
    }
    warn(&warnings);

    let mut results = scoring.score(&judgments, &runs, &measures);
    if args.complete {
        results.evaluation.total_relevant_as_with_c(&mut results.table);
    }
    if let Some(path) = &scoring.report {
        let mut report = results.report(&topics, warnings);
        for event in source::read(&args.documents, &source::Options::default())? {
            // A document that cannot be read is shown by its id.
            if let Event::Record(record) = event {
                report.add_document(&record.document);
            }
        }
        write_file(path, |file| report.write(file))?;
    }

    let mut out = BufWriter::new(io::stdout().lock());
    if scoring.json {
        writeln!(out, "{:#}", results.json())?;
    } else if scoring.csv {
        results.write_csv(&mut out)?;
    } else if alone {
        results.write_trec(&mut out, !args.no_summary, measures.run_id)?;
    } else {
        results.write_table(&mut out)?;
    }
    out.flush()?;
    Ok(Outcome::Done)
}

impl ScoringArgs {
    /// The measures asked for, or else those that `default` names.
    pub fn measures(&self, default: &str) -> Result<Measures, Usage> {
        if self.measures.iter().any(|name| name == "all_trec") {
            warn(&["all_trec leaves out measures that Porul lacks, such as infAP and rbp".into()]);
        }
        let names = if self.measures.is_empty() { default } else { &self.measures.join(" ") };
        names.parse().map_err(|error: eval::Error| Usage(error.to_string()))
    }

    pub fn read_judgments(&self, path: &Path) -> anyhow::Result<Judgments> {
        let judgments = Judgments::read(path, self.grades)?;
        if self.grades.is_none() && judgments.grades() == Grades::Cranfield {
            say(format_args!(
                "note: {} has the shape of Cranfield's judgments, so 1 is read as the best grade \
                 and -1 as not relevant; --grades trec takes the numbers as they stand",
                path.display()
            ));
        }
        Ok(judgments)
    }

    pub fn score<'a>(
        &self,
        judgments: &'a Judgments,
        runs: &'a [Run],
        measures: &Measures,
    ) -> Results<'a> {
        let Self { level, depth, judged_only, per_query, .. } = *self;
        let options = eval::Options { level, depth, judged_only };
        let evaluation = Evaluation { judgments, runs, options };
        Results { evaluation, table: evaluation.compare(&measures.list, self.seed), per_query }
    }
}

/// Keeps `--report a.run b.run`, typed as if the flag took no value, from overwriting a run.
fn web_page(path: &str) -> Result<PathBuf, &'static str> {
    let is_page = [".html", ".htm"].iter().any(|end| path.to_lowercase().ends_with(end));
    is_page.then(|| path.into()).ok_or("the name of a report must end in .html")
}

pub(super) fn warn(warnings: &[String]) {
    for warning in warnings {
        say(format_args!("warning: {warning}"));
    }
}

pub(super) fn write_file(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> anyhow::Result<()> {
    let written = File::create(path).map(BufWriter::new).and_then(|mut file| {
        write(&mut file)?;
        file.flush()
    });
    written.with_context(|| format!("cannot write {}", path.display()))
}

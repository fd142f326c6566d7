//! `porul experiment`.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Context;
use porul::eval::{self, Collection, Judgments, Measures, Part, Results, Run, System, Tuned};
use porul::index::{Index, Writer};
use porul::query::Mode;
use porul::rank::Options;
use porul::source::{self, Topic};
use serde_json::{Value, json};

use super::eval::{ScoringArgs, warn, write_file};
use super::flags::{AnalysisArgs, RankArgs, SourceArgs, TopicArgs};
use super::interrupt::Scratch;
use super::progress::Progress;
use super::style::{count, say};
use super::{Outcome, Usage};

/// Indexes a test set in a scratch folder, and compares keyword with semantic search on it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  porul experiment corpora/sample --report report.html
  porul experiment nfcorpus --ablate -m nDCG@10 --runs runs
  porul experiment --documents cran.all.1400 --queries cran.qry --qrels cranqrel --number-queries
  porul experiment my-test-set --tune weights.json")]
pub struct Args {
    /// A folder with documents, queries and judgments, as BEIR, SMART or TREC name them
    #[arg(required_unless_present_all = ["documents", "queries", "qrels"])]
    collection: Option<PathBuf>,
    /// The documents, if not those of the folder: files or folders
    #[arg(long, value_name = "INPUT", num_args = 1.., aliases = ["docs", "corpus"])]
    documents: Vec<PathBuf>,
    /// The queries, if not those of the folder
    #[arg(long, value_name = "FILE", alias = "topics")]
    queries: Option<PathBuf>,
    /// The judgments, if not those of the folder
    #[arg(long, value_name = "FILE", alias = "judgments")]
    qrels: Option<PathBuf>,
    /// Which file of a BEIR folder's `qrels` to use
    #[arg(long, value_name = "NAME", default_value = "test", conflicts_with = "qrels")]
    split: String,
    /// Also switch off each stage in turn, and measure every run against semantic search
    #[arg(long)]
    ablate: bool,
    /// Fit k1, b and the weights to the judgments, and print them or write them to a file for --weights
    #[arg(long, value_name = "FILE")]
    tune: Option<Option<PathBuf>>,
    /// Keep the run files in this folder
    #[arg(long, value_name = "DIR", alias = "keep-runs")]
    runs: Option<PathBuf>,
    /// The most hits for each query
    #[arg(long, value_name = "N", default_value_t = 1000)]
    limit: usize,
    /// Fail if any record or file has to be left out
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    topics: TopicArgs,
    #[command(flatten)]
    scoring: ScoringArgs,
    #[command(flatten)]
    rank: RankArgs,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    analysis: AnalysisArgs,
}

/// What an experiment found.
struct Findings<'a> {
    results: Results<'a>,
    index: &'a Index,
    topics: &'a [Topic],
    indexing_time: Duration,
    /// For each run.
    query_times: Vec<Duration>,
    tuned: Option<Tuned>,
    warnings: Vec<String>,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let measures = args.scoring.measures(Measures::HEADLINE)?;
    let options = Options { limit: args.limit, ..args.rank.options()? };
    let systems = args.systems(&options)?;
    let judgments =
        args.scoring.read_judgments(&args.find(Part::Judgments, args.qrels.as_ref())?)?;
    let (topics, mut warnings) = args.judged_topics(&judgments)?;
    let documents = match args.documents[..] {
        [] => vec![args.find(Part::Documents, None)?],
        _ => args.documents.clone(),
    };

    let settings = args.analysis.settings();
    rayon::ThreadPoolBuilder::new().num_threads(settings.threads).build_global()?;
    let start = Instant::now();
    let reader = source::read(&documents, &args.source.options())?;
    let mut progress = Progress::new(&reader, false)?;
    let scratch = Scratch::new(progress.bar())?;
    let summary = progress.write(reader, Writer::open(scratch.path(), &settings)?, args.strict)?;
    say(progress.counts(&summary));
    let indexing_time = start.elapsed();
    let index = &Index::open(scratch.path())?;
    warnings.extend(eval::check_documents(&judgments, index)?);
    warn(&warnings);

    let runs = systems.iter().map(|system| system.run(index, &topics));
    let (runs, query_times): (Vec<Run>, _) = runs.collect::<Result<_, _>>()?;
    let collection = [Collection { index, topics: &topics, judgments: &judgments, family: "" }];
    let tuned = args.tune.as_ref().map(|_| eval::tune(&collection, &options)).transpose()?;
    let results = args.scoring.score(&judgments, &runs, &measures);
    let findings =
        Findings { results, index, topics: &topics, indexing_time, query_times, tuned, warnings };
    // Neither a mistyped path nor a closed pipe should cost the other output.
    findings.save(&args).and(findings.print(&args))?;
    Ok(progress.outcome())
}

impl Args {
    fn systems(&self, options: &Options) -> Result<Vec<System>, Usage> {
        match (self.ablate, options.mode) {
            (false, _) => Ok(System::comparison(options)),
            (true, Mode::Semantic) => Ok(System::ablation(options)),
            (true, Mode::Keyword) => Err(Usage("keyword mode has no stages to --ablate".into())),
        }
    }

    fn find(&self, part: Part, given: Option<&PathBuf>) -> Result<PathBuf, eval::Error> {
        let folder = self.collection.as_deref().unwrap_or(Path::new("."));
        given.map_or_else(|| part.find(folder, &self.split), |path| Ok(path.clone()))
    }

    /// The queries that have judgments, and any warning about their ids.
    fn judged_topics(&self, judgments: &Judgments) -> anyhow::Result<(Vec<Topic>, Vec<String>)> {
        let path = self.find(Part::Queries, self.queries.as_ref())?;
        let mut topics = source::read_queries(&path, &self.topics.options())?;
        let warning = eval::check_topics(judgments, &path, &topics)?;
        topics.retain(|topic| judgments.has_query(&topic.id));
        Ok((topics, Vec::from_iter(warning)))
    }
}

impl Findings<'_> {
    fn runs(&self) -> &[Run] {
        self.results.evaluation.runs
    }

    /// The times and the gain from tuning, in sentences.
    fn notes(&self) -> Vec<String> {
        let (documents, seconds) =
            (count(self.index.len(), "document"), self.indexing_time.as_secs_f64());
        let time = |(run, time): (&Run, &Duration)| {
            format!("{} {:.2} ms", run.name, time.as_secs_f64() * 1e3)
        };
        let times: Vec<String> = self.runs().iter().zip(&self.query_times).map(time).collect();
        let mut notes = vec![
            format!("Indexing time: {seconds:.2} s for {documents}."),
            format!("Mean query time: {}.", times.join(", ")),
        ];
        notes.extend(self.tuned.iter().flat_map(|tuned| &tuned.scores).map(|scores| {
            let (before, after) = (scores.before, scores.cross_validated);
            let verdict = if after > before { "" } else { " Keep the weights you have." };
            format!(
                "Tuning: nDCG@10 goes from {before:.4} to {after:.4} ({:+.4}) cross-validated, \
                 and to {:.4} on the queries that it was fitted to.{verdict}",
                after - before,
                scores.fitted,
            )
        }));
        notes
    }

    fn json(&self) -> anyhow::Result<Value> {
        let mut object = self.results.json();
        object["documents"] = json!(self.index.len());
        object["indexing_seconds"] = json!(self.indexing_time.as_secs_f64());
        for (run, time) in self.query_times.iter().enumerate() {
            object["runs"][run]["query_seconds"] = json!(time.as_secs_f64());
        }
        if let Some(Tuned { weights, scores }) = &self.tuned {
            object["tuning"] = json!({
                "before": scores[0].before,
                "cross_validated": scores[0].cross_validated,
                "fitted": scores[0].fitted,
                "weights": weights.to_json().parse::<Value>()?,
            });
        }
        Ok(object)
    }

    fn print(&self, args: &Args) -> anyhow::Result<()> {
        let mut notes = self.notes();
        if let (Some(tuned), Some(None)) = (&self.tuned, &args.tune) {
            notes
                .push(format!("Save these for --weights:\n{}", tuned.weights.to_json().trim_end()));
        }
        let mut out = BufWriter::new(io::stdout().lock());
        if args.scoring.json {
            writeln!(out, "{:#}", self.json()?)?;
        } else if args.scoring.csv {
            notes.iter().for_each(say);
            self.results.write_csv(&mut out)?;
        } else {
            self.results.write_table(&mut out)?;
            writeln!(out, "{}", notes.join("\n"))?;
        }
        Ok(out.flush()?)
    }

    fn save(&self, args: &Args) -> anyhow::Result<()> {
        if let (Some(tuned), Some(Some(path))) = (&self.tuned, &args.tune) {
            write_file(path, |file| file.write_all(tuned.weights.to_json().as_bytes()))?;
        }
        if let Some(folder) = &args.runs {
            std::fs::create_dir_all(folder)
                .with_context(|| format!("cannot create {}", folder.display()))?;
            for run in self.runs() {
                write_file(&folder.join(format!("{}.run", run.name)), |file| run.write(file))?;
            }
        }
        if let Some(path) = &args.scoring.report {
            let test_set = args.collection.iter().chain(&args.qrels);
            let mut notes: Vec<_> =
                test_set.take(1).map(|path| format!("Test set: {}", path.display())).collect();
            notes.extend(self.notes().into_iter().chain(self.warnings.clone()));
            let mut report = self.results.report(self.topics, notes);
            for doc in self.index.docs() {
                if report.shows(self.index.id(doc)) {
                    report.add_document(&self.index.document(doc)?);
                }
            }
            write_file(path, |file| report.write(file))?;
        }
        Ok(())
    }
}

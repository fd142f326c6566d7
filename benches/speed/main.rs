//! Times the `porul` binary beside stock tantivy and, if its jar is given, Anserini.
//! `docs/benchmark.md` describes the method.

mod bench;
mod corpus;
mod engine;
mod process;
mod stock;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{CommandFactory, Parser, ValueEnum};

use bench::{Bench, Subject};
use engine::{Build, Engine, Mode};
use process::Cost;

/// Times Porul beside stock tantivy, and prints a Markdown table
#[derive(Parser)]
#[command(bin_name = "cargo bench --bench speed --")]
#[command(
    after_help = "Example:\n  cargo bench --bench speed -- corpus.jsonl --queries queries.jsonl"
)]
struct Args {
    /// Documents, as JSON Lines
    corpus: Option<PathBuf>,
    /// Queries [default: 1,000 drawn from the corpus]
    #[arg(long, value_name = "FILE")]
    queries: Option<PathBuf>,
    /// A second corpus, of short texts, to time indexing on
    #[arg(long, value_name = "FILE")]
    short: Option<PathBuf>,
    /// Measure only these rows
    #[arg(long, value_name = "ROW,...", value_delimiter = ',')]
    only: Vec<Row>,
    /// Take the median of so many measurements
    #[arg(long, value_name = "N", default_value = "3")]
    repeat: NonZeroUsize,
    /// The binary to time
    #[arg(long, value_name = "FILE", default_value = env!("CARGO_BIN_EXE_porul"))]
    porul: PathBuf,
    /// Anserini's fat jar; it needs Java 21 on the PATH
    #[arg(long, value_name = "JAR")]
    anserini: Option<PathBuf>,
    /// Keep the indexes here, and reuse them for the rows that do not time indexing
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// Passed by Cargo
    #[arg(long, hide = true)]
    bench: bool,
    #[command(subcommand)]
    step: Option<stock::Step>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Row {
    Index,
    IndexFirst,
    IndexShort,
    Size,
    Memory,
    Keyword1000,
    Semantic10,
    Semantic1000,
    Search,
    Cores,
}

struct Table {
    /// Porul, tantivy, and perhaps Anserini.
    engines: Vec<Engine>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    if let Some(step) = args.step {
        return step.run();
    }
    let Some(corpus) = &args.corpus else {
        // A bare `cargo bench` is no error.
        return Ok(Args::command().print_help()?);
    };
    let scratch = tempfile::tempdir()?;
    let queries = corpus::queries(args.queries.as_deref(), corpus)?;
    let (count, cores, repeat) = (queries.len(), cores(), args.repeat.get());
    let mut bench = Bench::new(args.keep.as_deref().unwrap_or(scratch.path()), repeat, queries)?;
    writeln!(io::stdout(), "{count} queries, {cores} cores, median of {repeat}.\n")?;

    let mut engines =
        vec![Engine::Porul(args.porul.clone()), Engine::Tantivy(std::env::current_exe()?)];
    engines.extend(args.anserini.clone().map(Engine::Anserini));
    let table = Table { engines };
    table.header()?;
    let wanted = |row: &&Row| args.only.is_empty() || args.only.contains(row);
    for &row in Row::value_variants().iter().filter(wanted) {
        measure(row, &args, corpus, &mut bench, &table)?;
    }
    Ok(())
}

fn measure(row: Row, args: &Args, corpus: &Path, bench: &mut Bench, table: &Table) -> Result<()> {
    let cpu =
        |label, costs: Vec<Cost>| table.compare(label, "s", costs.iter().map(|cost| cost.cpu));
    let mut indexing =
        |label, corpus, build| cpu(label, bench.indexing(&table.subjects(corpus, build))?);
    let run = |bench: &Bench, label, mode, limit| {
        let build = if mode == Mode::Semantic { Build::Vectors } else { Build::Default };
        cpu(label, bench.run(&table.subjects(corpus, build), mode, limit)?)
    };
    let subjects = table.subjects(corpus, Build::Default);
    let porul = subjects[0];
    match row {
        Row::Index => indexing("Indexing, CPU time", corpus, Build::Default),
        Row::IndexFirst => {
            indexing("Indexing, `--wsd first`, CPU time", corpus, Build::FirstSenses)
        }
        Row::IndexShort => match &args.short {
            Some(short) => indexing("Indexing short texts, CPU time", short, Build::Default),
            None => Ok(()),
        },
        Row::Size => {
            let sizes = subjects.iter().map(|&subject| Ok(bench.size(subject)? / 1e6));
            table.compare("Index size", "MB", sizes.collect::<Result<Vec<_>>>()?)
        }
        Row::Memory => {
            let peaks = bench.indexing(&subjects)?.into_iter().map(|cost| cost.memory / 1e6);
            table.compare("Indexing, peak memory", "MB", peaks)
        }
        Row::Keyword1000 => run(bench, "`run`, keyword, top 1,000, CPU time", Mode::Keyword, 1000),
        Row::Semantic10 => run(bench, "`run`, semantic, top 10, CPU time", Mode::Semantic, 10),
        Row::Semantic1000 => {
            run(bench, "`run`, semantic, top 1,000, CPU time", Mode::Semantic, 1000)
        }
        Row::Search => {
            let costs = bench.searches(&args.porul, porul)?;
            [("median", 0.5), ("99th percentile", 0.99)].into_iter().try_for_each(
                |(name, share)| {
                    let Cost { wall, cpu, .. } = Cost::quantile(&costs, share);
                    let time = format!("{:.1} ms ({:.1} ms CPU)", wall * 1e3, cpu * 1e3);
                    table.line([format!("One `search` process, {name}"), time])
                },
            )
        }
        Row::Cores => ["indexing", "`run`"].into_iter().zip(bench.speedups(porul)?).try_for_each(
            |(name, speedup)| {
                table.line([format!("Speed-up on two cores, {name}"), format!("{speedup:.2}×")])
            },
        ),
    }
}

impl Table {
    fn subjects<'a>(&'a self, corpus: &'a Path, build: Build) -> Vec<Subject<'a>> {
        self.engines.iter().map(|engine| Subject::new(engine, corpus, build)).collect()
    }

    fn header(&self) -> Result<()> {
        let names = self.engines.iter().map(|engine| engine.name().to_owned());
        let ratios = self.engines[1..].iter().map(|peer| format!("Porul ÷ {}", peer.name()));
        self.line(["Measurement".to_owned()].into_iter().chain(names).chain(ratios))?;
        self.line(["---".to_owned()].into_iter().chain(std::iter::repeat("---:".to_owned())))
    }

    /// A figure for each engine, then Porul's as a multiple of each peer's.
    fn compare(
        &self,
        label: &str,
        unit: &str,
        figures: impl IntoIterator<Item = f64>,
    ) -> Result<()> {
        let figures = Vec::from_iter(figures);
        let decimals = if unit == "s" { 2 } else { 0 };
        let shown = figures.iter().map(|figure| format!("{figure:.decimals$} {unit}"));
        let ratios = figures[1..].iter().map(|peer| format!("{:.2}×", figures[0] / peer));
        self.line([label.to_owned()].into_iter().chain(shown).chain(ratios))
    }

    /// Rows are printed as they are measured, since the whole table takes minutes.
    fn line(&self, cells: impl IntoIterator<Item = String>) -> Result<()> {
        let mut cells = cells.into_iter();
        let mut line = format!("| {:<38} |", cells.next().unwrap_or_default());
        for _ in 1..self.engines.len() * 2 {
            line += &format!(" {:>16} |", cells.next().unwrap_or_default());
        }
        Ok(writeln!(io::stdout(), "{line}")?)
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

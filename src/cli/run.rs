//! `porul run`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use porul::eval;
use porul::rank::{Options, Searcher};
use porul::source::{self, Topic};

use super::Outcome;
use super::flags::{IndexArg, RankArgs, ThreadsArg, TopicArgs};

/// Answers a file of queries, and prints a TREC run
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  porul run queries.jsonl > semantic.run\n  porul eval qrels/test.tsv semantic.run"
)]
pub struct Args {
    /// JSON Lines, TSV, TREC topics or SMART queries. They are plain text: no operators
    queries: PathBuf,
    /// The most hits for each query
    #[arg(long, short = 'n', value_name = "N", default_value_t = 1000)]
    limit: usize,
    /// The run's name, in its last column
    #[arg(long, default_value = "porul")]
    tag: String,
    #[command(flatten)]
    index: IndexArg,
    #[command(flatten)]
    threads: ThreadsArg,
    #[command(flatten)]
    topics: TopicArgs,
    #[command(flatten)]
    rank: RankArgs,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let options = Options { limit: args.limit, ..args.rank.options()? };
    let topics = source::read_queries(&args.queries, &args.topics.options())?;
    let index = args.index.open()?;
    rayon::ThreadPoolBuilder::new().num_threads(args.threads.count()).build_global()?;
    let answer = |searcher: &mut Searcher, topic: &Topic| -> anyhow::Result<Vec<u8>> {
        let ranking =
            searcher.run(&topic.text, &options).with_context(|| format!("query {}", topic.id))?;
        let mut lines = Vec::new();
        eval::write_ranking(&mut lines, &topic.id, ranking, &args.tag)?;
        Ok(lines)
    };
    let print = |lines: anyhow::Result<Vec<u8>>| anyhow::Ok(io::stdout().write_all(&lines?)?);
    Searcher::stream(&index, &topics, answer, print)?;
    Ok(Outcome::Done)
}

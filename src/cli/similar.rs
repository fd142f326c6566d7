//! `porul similar`.

use std::io::Write;

use porul::rank::{Options, Searcher};

use super::flags::{IndexArg, RankArgs};
use super::{Outcome, results, style};

/// Finds documents like one that is in the index, and names the concepts that they share
#[derive(clap::Args)]
#[command(after_help = "\
`porul search` shows each hit's id in square brackets.

Example:
  porul similar d7 --limit 5")]
pub struct Args {
    /// The id of the document
    id: String,
    /// The most hits to show
    #[arg(long, short = 'n', value_name = "N", default_value_t = 10)]
    limit: usize,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    index: IndexArg,
    #[command(flatten)]
    rank: RankArgs,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let options = Options { limit: args.limit, ..args.rank.options()? };
    let results = Searcher::new(&args.index.open()?).similar(&args.id, &options)?;
    if args.json {
        style::print_json(&results)?;
    } else if results.total == 0 {
        style::say("No other document is like it.");
    } else {
        let mut out = style::stdout();
        results::write_hits(&mut out, &results, 0)?;
        out.flush()?;
    }
    Ok(Outcome::Done)
}

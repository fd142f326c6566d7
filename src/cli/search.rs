//! `porul search`.

mod flags;

use porul::query::ConditionError;
use porul::rank::{self, Options, Searcher};

use super::flags::{IndexArg, RankArgs};
use super::style::{self, say};
use super::{Outcome, Usage, results};
use flags::{ConditionArgs, ExploreArgs};

/// Finds documents by meaning, and says why each matched
#[derive(clap::Args)]
#[command(after_help = "\
Any text is a query. Four forms have a meaning:
  \"an exact phrase\"   -excluded   *emphasised*   bank#2 (this sense; see `porul lookup bank`)

Examples:
  porul search 'kidney tumour'
  porul search 'bank#2 -mortgage' --limit 20 --explain
  porul search 'quiet garden' --where 'lodging: hotel | inn^0.6; price < 80'
  porul search --where 'ingredients: tomato, mascarpone, -walnut' --relax
  porul search bank --group
  porul search --about 'Cell Phone; maker = Nokia' --aspect 'user comments'")]
pub struct Args {
    /// What to look for; optional with --where or --about
    #[arg(required_unless_present_any = ["where", "about", "escaped"])]
    #[arg(allow_hyphen_values = true, value_parser = not_a_flag)]
    query: Option<String>,
    /// The rest of a query that was typed without quotation marks
    #[arg(hide = true)]
    more: Vec<String>,
    /// The words after `--`, which may look like flags
    #[arg(last = true, hide = true)]
    escaped: Vec<String>,
    /// The most hits to show [default: 10]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// Pass over this many of the best hits
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: usize,
    /// Only documents of this theme, by its name or number in `porul themes`
    #[arg(long)]
    theme: Option<String>,
    /// Show how the query was understood, and each signal's share of each score
    #[arg(long)]
    explain: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    index: IndexArg,
    #[command(flatten)]
    conditions: ConditionArgs,
    #[command(flatten)]
    explore: ExploreArgs,
    #[command(flatten)]
    rank: RankArgs,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let words = args.query.into_iter().chain(args.more).chain(args.escaped);
    let query = Vec::from_iter(words).join(" ");
    let Args { offset, theme, explain, .. } = args;
    let options = Options { offset, theme, explain, ..args.rank.options()? };
    let mut options = args.explore.apply(args.conditions.apply(options)?);
    options.limit = args.limit.unwrap_or(options.limit);

    let results = Searcher::new(&args.index.open()?).search(&query, &options).map_err(as_usage)?;
    results.notes.iter().for_each(|note| say(format_args!("note: {note}")));
    if args.json {
        style::print_json(&results)?;
    } else {
        results::write(&mut style::stdout(), &results, offset)?;
        results::hint(&results, &options).inspect(|hint| say(hint));
    }
    Ok(Outcome::Done)
}

/// A query may begin with a hyphen, as in `-mortgage`, so what was meant as a flag can arrive here.
fn not_a_flag(text: &str) -> Result<String, &'static str> {
    if text.starts_with("--") && !text.contains(' ') {
        return Err("there is no such flag; see --help, or put -- before a query");
    }
    if text.strip_prefix("-n").is_some_and(|limit| limit.parse::<usize>().is_ok()) {
        return Err("put a space after -n, or -- before a query");
    }
    Ok(text.into())
}

/// A mistake in the conditions is a wrong use of the command line.
fn as_usage(error: rank::Error) -> anyhow::Error {
    match error {
        rank::Error::Conditions(cause) if !matches!(cause, ConditionError::Index(_)) => {
            Usage(cause.to_string()).into()
        }
        rank::Error::About(cause) => Usage(cause.to_string()).into(),
        other => other.into(),
    }
}

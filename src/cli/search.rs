//! `porul search`.

use std::io::{self, Write};

use porul::rank::{Options, QueryWord, Results, Searcher, Understood};

use super::conditions::{self, ConditionArgs};
use super::explore::{self, ExploreArgs};
use super::flags::{IndexArg, RankArgs};
use super::hits::{self, shortened};
use super::style::{self, FAINT, STRONG, count, plain};
use super::{Outcome, Usage};

const SENSES_SHOWN: usize = 5;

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
    #[arg(required_unless_present_any = ["where", "about"], allow_hyphen_values = true)]
    query: Option<String>,
    /// The rest of a query that was typed without quotation marks
    #[arg(hide = true)]
    more: Vec<String>,
    /// The most hits to show
    #[arg(
        long,
        short = 'n',
        value_name = "N",
        default_value_t = 10,
        default_value_if("group", "true", "40")
    )]
    limit: usize,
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
    let query = args.query.iter().chain(&args.more).cloned().collect::<Vec<_>>().join(" ");
    // A query may begin with a hyphen, so clap takes a misspelt first flag for one.
    let is_flag = |first: &&String| first.starts_with("--") && !first.contains(' ');
    if let Some(flag) =
        args.query.as_ref().filter(is_flag).filter(|_| !std::env::args_os().any(|arg| arg == "--"))
    {
        return Err(Usage(format!(
            "there is no flag {}; see --help, or put -- before a query",
            plain(flag)
        ))
        .into());
    }
    let Args { limit, offset, theme, explain, .. } = args;
    let options = Options { limit, offset, theme, explain, ..args.rank.options()? };
    let options = args.explore.apply(args.conditions.apply(options)?);
    let results = Searcher::new(&args.index.open()?)
        .search(&query, &options)
        .map_err(conditions::as_usage)?;
    results.notes.iter().for_each(|note| style::say(format!("note: {note}")));
    if args.json {
        style::print_json(&results)?;
    } else {
        write_results(&mut style::stdout(), &results, offset)?;
        conditions::hint(&results, &options).inspect(|hint| style::say(hint));
    }
    Ok(Outcome::Done)
}

fn write_results(out: &mut impl Write, results: &Results, offset: usize) -> io::Result<()> {
    for correction in &results.corrections {
        writeln!(
            out,
            "No document has \"{}\"; searched for \"{}\".\n",
            plain(&correction.typed),
            plain(&correction.searched)
        )?;
    }
    if let Some(understood) = &results.understood {
        write_understood(out, understood, &results.words)?;
    }
    if let Some(about) = &results.about {
        explore::write_individuals(out, about)?;
    }
    if results.groups.is_empty() {
        let mut before = None;
        for (rank, hit) in (offset.saturating_add(1)..).zip(&results.hits) {
            conditions::write_heading(out, results, before.replace(hit), hit)?;
            hits::write_hit(out, rank, hit)?;
        }
    } else {
        explore::write_groups(out, results, offset)?;
    }
    if results.total > results.hits.len() {
        writeln!(
            out,
            "\n{FAINT}{} of {}{FAINT:#}",
            results.hits.len(),
            count(results.total, "hit")
        )?;
    }
    results.words.iter().try_for_each(|word| write_choice_of_senses(out, word))?;
    out.flush()
}

/// Offers the senses of a word that the query leaves open and the collection uses in several.
fn write_choice_of_senses(out: &mut impl Write, word: &QueryWord) -> io::Result<()> {
    if !word.is_ambiguous() {
        return Ok(());
    }
    writeln!(
        out,
        "\n\"{}\" has several senses here; search for one by its name:",
        plain(&word.text)
    )?;
    for sense in word.senses.iter().take(SENSES_SHOWN) {
        if let (Some(name), Some(documents @ 1..)) = (&sense.name, sense.documents) {
            writeln!(
                out,
                "  {STRONG}{name:<12}{STRONG:#} {:>15}  {}",
                count(documents, "document"),
                shortened(&sense.gloss)
            )?;
        }
    }
    Ok(())
}

fn write_understood(
    out: &mut impl Write,
    understood: &Understood,
    words: &[QueryWord],
) -> io::Result<()> {
    for term in &understood.terms {
        writeln!(
            out,
            "{STRONG}{}{STRONG:#}  {FAINT}weight {:.1}{FAINT:#}",
            plain(&term.text),
            term.weight
        )?;
        for (kind, names) in &term.stand_ins {
            writeln!(
                out,
                "    {FAINT}{}:{FAINT:#} {}",
                format!("{kind:?}").to_lowercase(),
                plain(&names.join(", "))
            )?;
        }
    }
    for addition in &understood.added {
        let (term, weight) = (plain(&addition.term), porul::query::ADDED_WEIGHT);
        writeln!(
            out,
            "{STRONG}{term}{STRONG:#}  {FAINT}weight {weight}, added at similarity {:.2}{FAINT:#}",
            addition.similarity
        )?;
    }
    for word in words {
        for sense in word.senses.iter().filter(|sense| sense.searched) {
            let name = plain(sense.name.as_ref().unwrap_or(&word.text));
            writeln!(
                out,
                "{name}  {FAINT}probability {:.2}{FAINT:#}  {}",
                sense.probability,
                shortened(&sense.gloss)
            )?;
        }
    }
    writeln!(out)
}

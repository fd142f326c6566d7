//! `porul themes`.

use std::io::Write;

use super::Outcome;
use super::flags::IndexArg;
use super::style::{self, STRONG, plain, say};

/// Shows the index's theme clouds, or exports them for editing
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  porul themes
  porul search flutter --theme 3
  porul themes --csv > themes.csv      # edit it, then:
  porul index documents.jsonl --themes themes.csv")]
pub struct Args {
    /// How many terms of each theme to show
    #[arg(long, value_name = "N", default_value_t = 10, conflicts_with_all = ["csv", "json"])]
    terms: usize,
    /// Print every term as the table that `index --themes` reads
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Print every term as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    index: IndexArg,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let index = args.index.open()?;
    let clouds = index.clouds();
    if clouds.all().is_empty() {
        say("This collection is too small to learn themes from; \
             give your own with `porul index --themes`.");
    }
    if args.json {
        style::print_json(&serde_json::json!({ "themes": clouds.all() }))?;
    } else if args.csv {
        clouds.write_csv(std::io::stdout().lock())?;
    } else {
        let mut out = style::stdout();
        for (number, cloud) in (1..).zip(clouds.all()) {
            let terms = cloud.terms.iter().take(args.terms);
            let terms = terms.map(|term| format!("{} {:.2}", plain(&term.term), term.weight));
            let (name, terms) = (plain(&cloud.name), Vec::from_iter(terms).join(", "));
            writeln!(out, "{number:>2}. {STRONG}{name}{STRONG:#}\n    {terms}")?;
        }
        out.flush()?;
    }
    Ok(Outcome::Done)
}

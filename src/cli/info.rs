//! `porul info`.

use std::io::Write;

use super::Outcome;
use super::flags::IndexArg;
use super::style::{self, plain};

/// Shows what the index holds
#[derive(clap::Args)]
#[command(after_help = "Example:\n  porul info --index catalogue --json")]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    index: IndexArg,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let info = args.index.open()?.info();
    if args.json {
        style::print_json(&info)?;
        return Ok(Outcome::Done);
    }
    let list = |names: &[String]| {
        if names.is_empty() { "none".into() } else { names.join(", ") }
    };
    let rows = [
        ("index", info.path.display().to_string()),
        (
            "documents",
            match info.deleted {
                0 => info.documents.to_string(),
                deleted => format!(
                    "{}, and {deleted} deleted whose space `porul rebuild` gives back",
                    info.documents
                ),
            },
        ),
        ("mean length", format!("{:.1} content words", info.mean_length)),
        (
            "size",
            format!(
                "{} in {}",
                indicatif::DecimalBytes(info.bytes),
                style::count(info.segments, "segment")
            ),
        ),
        ("senses", format!("{:?}", info.wsd).to_lowercase()),
        ("ontologies", list(&info.ontologies)),
        ("lexicons", list(&info.lexicons)),
        ("themes", info.themes.to_string()),
        ("format", format!("{}, lexicon {}", info.format, info.lexicon)),
    ];
    let mut out = style::stdout();
    rows.iter().try_for_each(|(name, value)| writeln!(out, "{name:<12} {}", plain(value)))?;
    out.flush()?;
    Ok(Outcome::Done)
}

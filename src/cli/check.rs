//! `porul check`.

use std::io::{self, Write};

use super::Outcome;
use super::flags::IndexArg;
use super::style::{count, print_json};

/// Verifies every checksum and every stored document of the index
///
/// If the index is damaged, each damaged file is named and the exit status is 1.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  porul check --index catalogue")]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    index: IndexArg,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let checked = porul::index::check(&args.index.path)?;
    if args.json {
        print_json(&checked)?;
        return Ok(Outcome::Done);
    }
    let (documents, files) = (count(checked.documents, "document"), count(checked.files, "file"));
    let advice =
        if checked.outdated { "; it is of an older release, so run `porul rebuild`" } else { "" };
    writeln!(io::stdout(), "The index is ok: {documents} in {files}{advice}.")?;
    Ok(Outcome::Done)
}

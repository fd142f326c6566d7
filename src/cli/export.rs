//! `porul export`.

use std::io::{self, Write};

use super::Outcome;
use super::flags::IndexArg;

/// Writes every document to standard output as JSON Lines
///
/// `porul index` reads the output back into the same documents.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  porul export --index catalogue > catalogue.jsonl")]
pub struct Args {
    #[command(flatten)]
    index: IndexArg,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let mut out = io::BufWriter::with_capacity(1 << 20, io::stdout().lock());
    for document in porul::index::export(&args.index.path)? {
        serde_json::to_writer(&mut out, &document?.into_record())?;
        writeln!(out)?;
    }
    out.flush()?;
    Ok(Outcome::Done)
}

//! Rebuilds the tables in `lexicon/`. See `lexicon/README.md`.

use std::path::PathBuf;

use clap::Parser;
use clap::builder::PossibleValuesParser;
use porul::annotate::train;
use porul::lexicon::compile::{self, Error, Workspace};

type Compiler = fn(&Workspace) -> Result<Vec<u8>, Error>;

/// Each table may build on those before it.
const TABLES: &[(&str, Compiler)] = &[
    ("wordnet", compile::wordnet::compile),
    ("words", compile::words::compile),
    ("tamil-cldr", compile::tamil::cldr),
    ("tamil-wiktionary", compile::tamil::wiktionary),
    ("grammar", train::grammar),
    ("glosses", train::glosses),
    ("senses", train::senses),
];

/// Rebuilds the tables that Porul embeds.
#[derive(Parser)]
struct Args {
    /// The `nltk_data` folder.
    nltk_data: PathBuf,
    /// The tables to rebuild [default: all].
    #[arg(value_parser = PossibleValuesParser::new(TABLES.iter().map(|(name, _)| name)))]
    tables: Vec<String>,
    /// The folder of the tables.
    #[arg(long, default_value = "lexicon")]
    out: PathBuf,
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let workspace = Workspace { corpora: args.nltk_data.join("corpora"), tables: args.out };
    for (name, compile) in TABLES {
        if args.tables.is_empty() || args.tables.iter().any(|wanted| wanted == name) {
            let table = compile(&workspace)?;
            let packed = workspace.store(name, &table)?;
            eprintln!("{name}: {} bytes, {packed} compressed", table.len());
        }
    }
    Ok(())
}

//! `porul ontology`. Each subcommand has a file in `ontology/`.

mod check;
mod lattice;
mod refine;
mod show;
mod similar;

use super::Outcome;

/// Inspects, compares and refines your vocabularies
#[derive(clap::Args)]
#[command(after_help = "\
Each subcommand reads the files named by --ontology, or else those kept in the index.

Examples:
  porul ontology check --ontology thesaurus.ttl
  porul ontology show 'boarding house'
  porul ontology similar car bicycle")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Show(show::Args),
    Check(check::Args),
    Similar(similar::Args),
    Refine(refine::Args),
    Lattice(lattice::Args),
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    match args.command {
        Command::Show(args) => show::run(args),
        Command::Check(args) => check::run(args),
        Command::Similar(args) => similar::run(args),
        Command::Refine(args) => refine::run(args),
        Command::Lattice(args) => lattice::run(args),
    }
}

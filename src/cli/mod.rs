//! Arguments and presentation. Each command has one file, with its `Args` and its `run`.
//! They share `flags`, `results`, `progress`, `interrupt` and `style`.

mod annotate;
mod check;
mod completions;
mod delete;
mod eval;
mod experiment;
mod export;
mod flags;
mod index;
mod info;
mod interrupt;
mod lookup;
mod ontology;
mod progress;
mod rebuild;
mod results;
mod run;
mod search;
mod serve;
mod similar;
mod style;
mod themes;

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Finds English and Tamil documents by what their words mean.
#[derive(Parser)]
#[command(name = "porul", version, max_term_width = 100)]
#[command(after_help = "\
Examples:
  porul index documents/
  porul search 'kidney tumour'
  porul help search")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Index(index::Args),
    Search(search::Args),
    Similar(similar::Args),
    Themes(themes::Args),
    Run(run::Args),
    Eval(eval::Args),
    Experiment(Box<experiment::Args>),
    Annotate(annotate::Args),
    Lookup(lookup::Args),
    Ontology(ontology::Args),
    Info(info::Args),
    Delete(delete::Args),
    Export(export::Args),
    Check(check::Args),
    Rebuild(rebuild::Args),
    Serve(serve::Args),
    Completions(completions::Args),
}

/// How a command that did not fail ended.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Done,
    /// Some records or files were left out, and each has been named.
    Partial,
}

impl Outcome {
    /// Names what was left out, if anything was.
    fn leaving_out(problems: impl IntoIterator<Item = impl Display>) -> Self {
        let mut outcome = Self::Done;
        for problem in problems {
            style::say(problem);
            outcome = Self::Partial;
        }
        outcome
    }
}

/// A wrong use of the command line that clap cannot see.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(String);

pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Index(args) => index::run(args),
        Command::Search(args) => search::run(args),
        Command::Themes(args) => themes::run(args),
        Command::Run(args) => run::run(args),
        Command::Info(args) => info::run(args),
        Command::Delete(args) => delete::run(args),
        Command::Export(args) => export::run(args),
        Command::Check(args) => check::run(args),
        Command::Rebuild(args) => rebuild::run(args),
        Command::Similar(args) => similar::run(args),
        Command::Eval(args) => eval::run(args),
        Command::Experiment(args) => experiment::run(*args),
        Command::Annotate(args) => annotate::run(args),
        Command::Lookup(args) => lookup::run(args),
        Command::Ontology(args) => ontology::run(args),
        Command::Completions(args) => completions::run(args),
        Command::Serve(args) => serve::run(args),
    };
    match outcome {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::Partial) => ExitCode::from(3),
        // The reader has all it wanted, as in `porul run ... | head`.
        Err(error) if error.chain().any(is_closed_pipe) => ExitCode::SUCCESS,
        Err(error) => {
            writeln!(io::stderr(), "error: {error:#}").ok();
            ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
        }
    }
}

fn is_closed_pipe(error: &(dyn std::error::Error + 'static)) -> bool {
    let io = error.downcast_ref().map(io::Error::kind);
    let json = error.downcast_ref().and_then(serde_json::Error::io_error_kind);
    io.or(json) == Some(ErrorKind::BrokenPipe)
}

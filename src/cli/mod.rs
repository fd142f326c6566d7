//! Arguments and presentation. Each command has one file, with its `Args` and its `run`.

mod annotate;
mod check;
mod completions;
mod conditions;
mod delete;
mod encoder;
mod eval;
mod experiment;
mod explore;
mod export;
mod flags;
mod hits;
mod index;
mod info;
mod input;
mod lookup;
mod ontology;
mod rebuild;
mod run;
mod search;
mod serve;
mod similar;
mod style;
mod themes;
mod vocabulary;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Finds English and Tamil documents by what their words mean.
#[derive(Parser)]
#[command(name = "porul", version, max_term_width = 100)]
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
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Done,
    /// Some records or files were left out, and each has been named.
    Partial,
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
            eprintln!("error: {error:#}");
            ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
        }
    }
}

fn is_closed_pipe(error: &(dyn std::error::Error + 'static)) -> bool {
    let io = error.downcast_ref().map(std::io::Error::kind);
    let json = error.downcast_ref().and_then(serde_json::Error::io_error_kind);
    io.or(json) == Some(ErrorKind::BrokenPipe)
}

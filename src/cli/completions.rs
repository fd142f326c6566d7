//! `porul completions`.

use std::io::Write;

use clap::CommandFactory;

use super::{Cli, Outcome};

/// Prints a shell's completion script
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  porul completions bash > ~/.local/share/bash-completion/completions/porul"
)]
pub struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    // The generator panics if its writer fails, as a closed pipe would.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "porul", &mut script);
    std::io::stdout().write_all(&script)?;
    Ok(Outcome::Done)
}

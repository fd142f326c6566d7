//! `porul experiment`.

use super::{Outcome, Usage};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<Outcome> {
    Err(Usage("`experiment` is not built yet".into()).into())
}

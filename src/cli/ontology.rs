//! `porul ontology`.

use super::{Outcome, Usage};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<Outcome> {
    Err(Usage("`ontology` is not built yet".into()).into())
}

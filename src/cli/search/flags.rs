//! The flags of `porul search` for conditions, relaxation, groups and individuals.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use porul::ontology::join_conditions;
use porul::rank::{Options, Relax, USUAL_GROUPED_HITS};
use porul::refine::Context;
use porul::source::NamedFile;

#[derive(clap::Args)]
#[command(next_help_heading = "Conditions and relaxation")]
pub struct ConditionArgs {
    /// Conditions on fields, as in 'lodging: hotel | inn^0.6; area^0.7: Spain; price < 80'; repeatable
    ///
    /// `field: term` is graded through the ontology, while `=`, `!=`, `<`, `<=`, `>` and `>=` are
    /// filters. `;` parts conditions, `|` alternatives, and `,` terms that are all wanted. `-term`
    /// rejects, `^0.6` weighs a term or a field, and `20..40` is a range of numbers or dates.
    #[arg(long = "where", id = "where", value_name = "CONDITIONS")]
    conditions: Vec<String>,
    /// If no document has every term, widen the query at the least cost and say what to substitute
    #[arg(long)]
    relax: bool,
    /// Relax, and show this many rounds of ever wider queries [default: 1]
    #[arg(long, value_name = "N")]
    rounds: Option<NonZeroUsize>,
    /// Relax, but never widen this term or field; repeatable
    #[arg(long, value_name = "TERM")]
    pin: Vec<String>,
    /// Relax, but at no more than this cost: the share of all documents that the widening lets in
    #[arg(long, value_name = "COST", value_parser = parse_cost)]
    max_cost: Option<f64>,
    /// Relax, and flag the substitutions that this table rules out; its rows are such as `mozzarella, slice, grate`
    #[arg(long, value_name = "FILE")]
    actions: Option<PathBuf>,
}

impl ConditionArgs {
    pub fn apply(self, options: Options) -> anyhow::Result<Options> {
        let actions = self.actions.map(NamedFile::read).transpose()?;
        let actions = actions.as_ref().map(Context::read).transpose()?;
        let rounds = self.rounds.map(NonZeroUsize::get);
        Ok(Options {
            conditions: join_conditions(&self.conditions),
            relax: Relax::requested(self.relax, rounds, self.pin, self.max_cost, actions),
            ..options
        })
    }
}

fn parse_cost(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&cost| cost >= 0.0)
        .ok_or("a cost is a number from 0 up, such as 0.25")
}

#[derive(clap::Args)]
#[command(next_help_heading = "Groups and individuals")]
pub struct ExploreArgs {
    /// Cluster the hits by what they are about; --limit is then 40 by default
    #[arg(long)]
    group: bool,
    /// Documents about the individuals of your RDF that satisfy this, as in 'Cell Phone; maker = Nokia'
    ///
    /// The syntax is that of --where. A class or an individual may stand alone, `type:` and `name =`
    /// test those, and any other field is a property. Repeat the flag for alternatives.
    #[arg(long, value_name = "CONSTRAINT", conflicts_with_all = ["relax", "rounds", "pin", "max_cost", "actions"])]
    about: Vec<String>,
    /// What you want to read about those individuals, such as 'user comments'; repeatable
    #[arg(long, value_name = "WORDS", requires = "about")]
    aspect: Vec<String>,
}

impl ExploreArgs {
    pub fn apply(self, options: Options) -> Options {
        let limit = if self.group { USUAL_GROUPED_HITS } else { options.limit };
        Options { limit, group: self.group, about: self.about, aspects: self.aspect, ..options }
    }
}

//! A request's parameters as the options of a search. They mirror the flags of `porul search`.

use super::parameters::Parameters;
use super::reply::Failure;
use crate::ontology::join_conditions;
use crate::query::Stage;
use crate::rank::{Options, Relax, USUAL_GROUPED_HITS, Weights};
use crate::refine::Context;
use crate::source::NamedFile;

const MAX_LIMIT: usize = 1000;
const MAX_OFFSET: usize = 10_000;
const MAX_ROUNDS: usize = 100;

pub fn search(parameters: &mut Parameters, defaults: &Options) -> Result<Options, Failure> {
    let options = Options {
        conditions: join_conditions(&parameters.all("where")),
        relax: relaxation(parameters)?,
        explain: parameters.flag("explain")?,
        about: parameters.all("about"),
        aspects: parameters.all("aspect"),
        ..ranking(parameters, defaults)?
    };
    if options.about.is_empty() && !options.aspects.is_empty() {
        return Err(Failure::invalid("`aspect` needs `about`"));
    }
    Ok(options)
}

/// The options that every list of hits has.
pub fn ranking(parameters: &mut Parameters, defaults: &Options) -> Result<Options, Failure> {
    let mut options = defaults.clone();
    options.group = parameters.flag("group")?;
    let usual = if options.group { USUAL_GROUPED_HITS } else { options.limit };
    options.limit = parameters.number("limit", 0..=MAX_LIMIT)?.unwrap_or(usual);
    options.offset = parameters.number("offset", 0..=MAX_OFFSET)?.unwrap_or(0);
    options.theme = parameters.optional("theme")?;
    options.mode = parameters.choice("mode")?.unwrap_or(options.mode);
    options.without.extend(parameters.choices::<Stage>("without")?);
    if let Some(weights) = parameters.optional("weights")? {
        options.weights = Weights::from_json(&weights)
            .map_err(|cause| Failure::invalid(format!("`weights`: {cause}")))?;
    }
    Ok(options)
}

fn relaxation(parameters: &mut Parameters) -> Result<Option<Relax>, Failure> {
    let relax = parameters.flag("relax")?;
    let rounds = parameters.number("rounds", 1..=MAX_ROUNDS)?;
    let pinned = parameters.all("pin");
    let max_cost = parameters.parsed("max_cost", "a number from 0 up", |text| {
        text.parse().ok().filter(|cost| (0.0..=f64::MAX).contains(cost))
    })?;
    let actions = parameters.optional("actions")?.map(|table| NamedFile::new("actions", table));
    let actions = actions.as_ref().map(Context::read).transpose().map_err(Failure::invalid)?;
    Ok(Relax::requested(relax, rounds, pinned, max_cost, actions))
}

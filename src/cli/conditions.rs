//! The flags of `porul search` for conditions and relaxation, and how their results read.

use std::io::{self, Write};
use std::path::PathBuf;

use porul::ontology::Degrees;
use porul::query::ConditionError;
use porul::rank::{self, Fit, Hit, Options, Relax, Results, Tier, Widening};

use porul::text::stems;

use super::Usage;
use super::flags::read_context;
use super::hits::{INDENT, shortened};
use super::style::{FAINT, RELATED, STRONG, count, plain};

const SUBSTITUTES_SHOWN: usize = 4;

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
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    rounds: Option<u32>,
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
        let Self { conditions, relax, rounds, pin, max_cost, actions } = self;
        let actions = actions.as_deref().map(read_context).transpose()?;
        let relaxes =
            relax || rounds.is_some() || !pin.is_empty() || max_cost.is_some() || actions.is_some();
        let conditions: Vec<_> =
            conditions.iter().map(|text| text.trim_end_matches([' ', ';'])).collect();
        Ok(Options {
            conditions: (!conditions.is_empty()).then(|| conditions.join("; ")),
            relax: relaxes.then(|| Relax {
                rounds: rounds.unwrap_or(1) as usize,
                pinned: pin,
                max_cost,
                actions,
            }),
            ..options
        })
    }
}

/// A mistake in the conditions is a wrong use of the command line.
pub fn as_usage(error: rank::Error) -> anyhow::Error {
    match error {
        rank::Error::Conditions(cause) if !matches!(cause, ConditionError::Index(_)) => {
            Usage(cause.to_string()).into()
        }
        rank::Error::About(cause) => Usage(cause.to_string()).into(),
        other => other.into(),
    }
}

fn parse_cost(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&cost| cost >= 0.0)
        .ok_or("a cost is a number from 0 up, such as 0.25")
}

/// Heads a tier or a round, where `hit` is the first of it on the page.
pub fn write_heading(
    out: &mut impl Write,
    results: &Results,
    before: Option<&Hit>,
    hit: &Hit,
) -> io::Result<()> {
    let group = |hit: &Hit| {
        hit.fit.as_ref().map(|fit| (fit.tier, fit.relaxed.as_ref().map(|relaxed| relaxed.round)))
    };
    let Some((tier, round)) = group(hit).filter(|&new| before.and_then(group) != Some(new)) else {
        return Ok(());
    };
    match (before, round) {
        (Some(_), _) => writeln!(out)?,
        (None, Some(_)) => {
            writeln!(out, "No document has every term, so the query was widened.\n")?
        }
        (None, None) => {}
    }
    match round.map(|number| (number, results.rounds[number - 1])) {
        Some((number, round)) => writeln!(
            out,
            "{STRONG}Round {number}{STRONG:#}  {FAINT}cost {:.3}, {}{FAINT:#}",
            round.cost,
            count(round.documents, "document")
        ),
        None if tier == Tier::Certain => writeln!(out, "{STRONG}Certain{STRONG:#}"),
        None => writeln!(out, "{STRONG}Possible{STRONG:#}"),
    }
}

pub fn write_fit(out: &mut impl Write, hit: &Hit) -> io::Result<()> {
    let Hit { fit: Some(fit), degrees, .. } = hit else {
        return Ok(());
    };
    write_values(out, fit)?;
    let grades = |degrees: Degrees| {
        format!("necessity {}, possibility {}", degrees.necessity, degrees.possibility)
    };
    match (&fit.relaxed, &fit.weakest) {
        (Some(relaxed), _) => relaxed.widened.iter().try_for_each(|widening| {
            writeln!(out, "{INDENT}{}", advice(widening))?;
            super::explore::write_blocked(out, widening)
        })?,
        (None, Some(weakest)) => writeln!(
            out,
            "{INDENT}{}  {FAINT}weakest:{FAINT:#} {}",
            grades(*degrees),
            plain(weakest)
        )?,
        (None, None) => writeln!(out, "{INDENT}{}", grades(*degrees))?,
    }
    let mut shown = fit.conditions.iter().filter(|_| hit.explanation.is_some());
    shown.try_for_each(|one| {
        writeln!(out, "{INDENT}{FAINT}{}{FAINT:#}  {}", plain(&one.condition), grades(one.degrees))
    })
}

/// What the hit holds in the fields that the conditions test.
fn write_values(out: &mut impl Write, fit: &Fit) -> io::Result<()> {
    let mut fields = Vec::new();
    for one in fit.conditions.iter().filter(|one| !one.values.is_empty()) {
        let values: Vec<_> = one
            .values
            .iter()
            .map(|value| value.as_str().map_or_else(|| value.to_string(), String::from))
            .collect();
        let shown =
            format!("{FAINT}{}:{FAINT:#} {}", plain(&one.field), shortened(&values.join(", ")));
        if !fields.contains(&shown) {
            fields.push(shown);
        }
    }
    if fields.is_empty() { Ok(()) } else { writeln!(out, "{INDENT}{}", fields.join("  ")) }
}

fn advice(Widening { term, class, dropped, replace, .. }: &Widening) -> String {
    let items: Vec<_> = replace
        .iter()
        .take(SUBSTITUTES_SHOWN)
        .map(|item| format!("{RELATED}{}{RELATED:#}", plain(item)))
        .collect();
    let outcome = match (class.as_deref().map(plain), &items[..]) {
        (None, _) => "dropped".into(),
        (Some(class), _) if *dropped => format!("dropped, as only {class} is shared"),
        (Some(class), []) => format!("widened to {class}, with nothing to replace"),
        (Some(class), [item]) if stems(&class) == stems(&replace[0]) => {
            format!("it is a kind of {item}")
        }
        (Some(class), [item]) => format!("{item} is also a kind of {class}"),
        (Some(class), [others @ .., last]) => {
            format!("{} and {last} are also kinds of {class}", others.join(", "))
        }
    };
    format!("no {}; {outcome}", plain(term))
}

/// What to try next, when the results are empty or none of them is certain.
pub fn hint(results: &Results, options: &Options) -> Option<&'static str> {
    let is_possible = |hit: &Hit| hit.fit.as_ref().is_some_and(|fit| fit.tier == Tier::Possible);
    match (results.total, &options.relax) {
        (0, None) if options.about.is_empty() => {
            Some("Nothing matched. Add --relax to widen the query to the nearest things.")
        }
        (0, _) => Some("Nothing matched."),
        (_, Some(Relax { actions: Some(_), .. }))
            if results.hits.iter().any(super::explore::is_unchecked) =>
        {
            Some(
                "A term has no row in the table of actions, so its substitutions were not checked.",
            )
        }
        (_, None) if options.offset == 0 && results.hits.first().is_some_and(is_possible) => Some(
            "Nothing is certain to match. Add --relax to widen the query to the nearest things.",
        ),
        _ => None,
    }
}

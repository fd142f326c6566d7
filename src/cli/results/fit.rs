//! How hits meet conditions: their tiers, rounds, grades and substitutions.

use std::io::{self, Write};

use porul::ontology::Degrees;
use porul::rank::{Fit, Hit, Results, Tier, Widening};
use porul::text::stems;

use super::{INDENT, SHORT_CHARACTERS};
use crate::cli::style::{FAINT, RELATED, STRONG, count, plain, shortened};

const SUBSTITUTES_SHOWN: usize = 4;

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
    match (&fit.relaxed, &fit.weakest) {
        (Some(relaxed), _) => {
            for widening in &relaxed.widened {
                writeln!(out, "{INDENT}{}", advice(widening))?;
                write_blocked(out, widening)?;
            }
        }
        (None, Some(weakest)) => {
            let (grades, weakest) = (grades(*degrees), plain(weakest));
            writeln!(out, "{INDENT}{grades}  {FAINT}weakest:{FAINT:#} {weakest}")?;
        }
        (None, None) => writeln!(out, "{INDENT}{}", grades(*degrees))?,
    }
    for one in fit.conditions.iter().filter(|_| hit.explanation.is_some()) {
        let (condition, grades) = (plain(&one.condition), grades(one.degrees));
        writeln!(out, "{INDENT}{FAINT}{condition}{FAINT:#}  {grades}")?;
    }
    Ok(())
}

pub fn grades(Degrees { necessity, possibility }: Degrees) -> String {
    format!("necessity {necessity}, possibility {possibility}")
}

/// What the hit holds in the fields that the conditions test.
fn write_values(out: &mut impl Write, fit: &Fit) -> io::Result<()> {
    let mut fields = Vec::new();
    for one in fit.conditions.iter().filter(|one| !one.values.is_empty()) {
        let values = one.values.iter();
        let values = values.map(|value| value.as_str().map_or(value.to_string(), String::from));
        let values = shortened(&Vec::from_iter(values).join(", "), SHORT_CHARACTERS);
        let shown = format!("{FAINT}{}:{FAINT:#} {values}", plain(&one.field));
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

fn write_blocked(out: &mut impl Write, widening: &Widening) -> io::Result<()> {
    widening.blocked.iter().flatten().try_for_each(|(item, actions)| {
        let [item, actions, term] =
            [item, &actions.join(" or "), &widening.term].map(|text| plain(text));
        writeln!(
            out,
            "{INDENT}{STRONG}replacing {item} will not work:{STRONG:#} you cannot {actions} {term}"
        )
    })
}

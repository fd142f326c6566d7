//! A page of results as a person reads it.

mod fit;
mod hit;
mod query;

use std::io::{self, Write};

use porul::rank::{Hit, Options, Relax, Results, Tier};

use super::style::{FAINT, STRONG, count, plain};

const INDENT: &str = "    ";
/// As much of a text as fits beside other things on a line.
const SHORT_CHARACTERS: usize = 70;
const HITS_SHOWN_IN_A_GROUP: usize = 3;
const INDIVIDUALS_SHOWN: usize = 8;

/// `offset` is the number of hits on earlier pages.
pub fn write(out: &mut impl Write, results: &Results, offset: usize) -> io::Result<()> {
    for correction in &results.corrections {
        let (typed, searched) = (plain(&correction.typed), plain(&correction.searched));
        writeln!(out, "No document has \"{typed}\"; searched for \"{searched}\".\n")?;
    }
    if let Some(understood) = &results.understood {
        query::write_understood(out, understood, &results.words)?;
    }
    if let Some(about) = results.about.as_ref().filter(|about| !about.individuals.is_empty()) {
        let shown = &about.individuals[..about.individuals.len().min(INDIVIDUALS_SHOWN)];
        let more = match about.total - shown.len() {
            0 => String::new(),
            rest => format!(" and {rest} more"),
        };
        writeln!(out, "About {}{more}\n", plain(&shown.join(", ")))?;
    }
    if results.groups.is_empty() {
        write_hits(out, results, offset)?;
    } else {
        write_groups(out, results, offset)?;
    }
    if results.total > results.hits.len() {
        let (shown, total) = (results.hits.len(), count(results.total, "hit"));
        writeln!(out, "\n{FAINT}{shown} of {total}{FAINT:#}")?;
    }
    results.words.iter().try_for_each(|word| query::write_choice_of_senses(out, word))?;
    out.flush()
}

fn ranked(results: &Results, offset: usize) -> impl Iterator<Item = (usize, &Hit)> {
    let rank = move |(place, hit)| (offset.saturating_add(place).saturating_add(1), hit);
    results.hits.iter().enumerate().map(rank)
}

pub fn write_hits(out: &mut impl Write, results: &Results, offset: usize) -> io::Result<()> {
    let mut before = None;
    for (rank, hit) in ranked(results, offset) {
        fit::write_heading(out, results, before.replace(hit), hit)?;
        hit::write_hit(out, rank, hit)?;
    }
    Ok(())
}

/// The best hits of each group in full, and the rest on a line each. Hits keep their ranks.
fn write_groups(out: &mut impl Write, results: &Results, offset: usize) -> io::Result<()> {
    let (mut groups, mut others) = (Vec::new(), Vec::new());
    for group in &results.groups {
        match group.hits.len() {
            0 | 1 => others.extend(group.hits.iter().cloned()),
            _ => groups.push((&*group.label, &group.hits)),
        }
    }
    groups.extend((!others.is_empty()).then_some(("Others", &others)));
    for (number, (label, ids)) in groups.into_iter().enumerate() {
        let gap = if number == 0 { "" } else { "\n" };
        let (label, size) = (plain(label), count(ids.len(), "hit"));
        writeln!(out, "{gap}{STRONG}{label}{STRONG:#}  {FAINT}{size}{FAINT:#}")?;
        let mut members = ranked(results, offset).filter(|(_, hit)| ids.contains(&hit.id));
        for (rank, hit) in members.by_ref().take(HITS_SHOWN_IN_A_GROUP) {
            hit::write_hit(out, rank, hit)?;
        }
        for (rank, hit) in members {
            let name = plain(if hit.title.is_empty() { &hit.snippet.text } else { &hit.title });
            writeln!(out, "{rank:>2}. {}  {FAINT}[{}]{FAINT:#}", name.trim(), plain(&hit.id))?;
        }
    }
    Ok(())
}

/// What to try next, when the results are empty or none of them is certain.
pub fn hint(results: &Results, options: &Options) -> Option<&'static str> {
    let is_possible = |hit: &Hit| hit.fit.as_ref().is_some_and(|fit| fit.tier == Tier::Possible);
    match (results.total, &options.relax) {
        (0, None) if options.about.is_empty() => {
            Some("Nothing matched. Add --relax to widen the query to the nearest things.")
        }
        (0, _) => Some("Nothing matched."),
        (_, Some(Relax { actions: Some(_), .. })) if results.hits.iter().any(is_unchecked) => Some(
            "A term has no row in the table of actions, so its substitutions were not checked.",
        ),
        (_, None) if options.offset == 0 && results.hits.first().is_some_and(is_possible) => Some(
            "Nothing is certain to match. Add --relax to widen the query to the nearest things.",
        ),
        _ => None,
    }
}

/// Whether a hit offers a substitution that the action data says nothing of.
fn is_unchecked(hit: &Hit) -> bool {
    let mut widened =
        hit.fit.iter().flat_map(|fit| &fit.relaxed).flat_map(|relaxed| &relaxed.widened);
    widened.any(|widening| {
        widening.blocked.is_none() && !widening.dropped && !widening.replace.is_empty()
    })
}

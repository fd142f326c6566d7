//! One hit: its title, its passage and its reasons.

use std::io::{self, Write};

use porul::query::Kind;
use porul::rank::{Hit, Match, Part, Share};

use super::{INDENT, fit};
use crate::cli::style::{FAINT, LITERAL, RELATED, STRONG, plain};

const REASONS_SHOWN: usize = 6;

pub fn write_hit(out: &mut impl Write, rank: usize, hit: &Hit) -> io::Result<()> {
    let highlights = |part| hit.highlights.iter().filter(move |found| found.field == part);
    write!(out, "{rank:>2}. ")?;
    if !hit.title.is_empty() {
        write!(out, "{}  ", highlighted(&hit.title, 0, highlights(Part::Title)))?;
    }
    // Under conditions the grades give the order, and a score beside them would only confuse.
    let score = if hit.fit.is_none() { format!("  {:.2}", hit.score) } else { String::new() };
    writeln!(out, "{FAINT}[{}]{score}{FAINT:#}", plain(&hit.id))?;
    let snippet = &hit.snippet;
    if !snippet.text.trim().is_empty() {
        let [before, after] =
            [snippet.start > 0, snippet.more].map(|is_cut| if is_cut { "…" } else { "" });
        writeln!(
            out,
            "{INDENT}{before}{}{after}",
            highlighted(&snippet.text, snippet.start, highlights(Part::Text)).trim()
        )?;
    }
    let reasons: Vec<_> = hit.matches.iter().filter_map(reason).take(REASONS_SHOWN).collect();
    if !reasons.is_empty() {
        writeln!(out, "{INDENT}{FAINT}why:{FAINT:#} {}", reasons.join("; "))?;
    }
    fit::write_fit(out, hit)?;
    write_grounds(out, hit)?;
    hit.explanation.as_ref().map_or(Ok(()), |shares| write_shares(out, hit, shares))
}

/// What a hit shares with the document it is like, or its evidence for the individuals.
fn write_grounds(out: &mut impl Write, hit: &Hit) -> io::Result<()> {
    if !hit.shared.is_empty() {
        writeln!(out, "{INDENT}{FAINT}shares:{FAINT:#} {}", plain(&hit.shared.join(", ")))?;
    }
    match hit.evidence.and_then(|evidence| Some((evidence.object, evidence.aspect?))) {
        Some((object, aspect)) => writeln!(
            out,
            "{INDENT}{FAINT}evidence:{FAINT:#} object {object:.2}, aspect {aspect:.2}"
        ),
        None => Ok(()),
    }
}

fn write_shares(out: &mut impl Write, hit: &Hit, shares: &[Share]) -> io::Result<()> {
    let share = |share: &Share| {
        let name = share.signal.map_or("first_stage".into(), |signal| signal.name());
        format!("{name} {:.3}", share.share)
    };
    let (score, sum) = (hit.score, Vec::from_iter(shares.iter().map(share)).join(" + "));
    writeln!(out, "{INDENT}{FAINT}score:{FAINT:#} {STRONG}{score:.3}{STRONG:#} = {sum}")?;
    writeln!(out, "{INDENT}{FAINT}match:{FAINT:#} {}", fit::grades(hit.degrees))
}

/// `text` starts at `offset` in the part of the document that the highlights count in.
fn highlighted<'a>(
    text: &str,
    offset: usize,
    highlights: impl Iterator<Item = &'a Match>,
) -> String {
    let (mut line, mut done) = (String::new(), 0);
    for found in highlights {
        let style = if found.relation == Kind::Literal { LITERAL } else { RELATED };
        line += &format!(
            "{}{style}{}{style:#}",
            plain(&text[done..found.start - offset]),
            plain(&found.text)
        );
        done = found.end - offset;
    }
    line + &plain(&text[done..])
}

fn reason(found: &Match) -> Option<String> {
    let (text, query) = (plain(&found.text), plain(&found.query));
    (found.relation != Kind::Literal)
        .then(|| format!("{RELATED}{text}{RELATED:#} {} {query}", found.relation.phrase()))
}

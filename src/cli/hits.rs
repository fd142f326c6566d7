//! Hits as a person reads them.

use std::io::{self, Write};

use porul::ontology::Degrees;
use porul::query::Kind;
use porul::rank::{Hit, Match, Part};

use super::conditions;
use super::style::{FAINT, LITERAL, RELATED, STRONG, plain};

pub const INDENT: &str = "    ";
const REASONS_SHOWN: usize = 6;
const SHORT_CHARACTERS: usize = 70;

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
    conditions::write_fit(out, hit)?;
    super::explore::write_grounds(out, hit)?;
    if let Some(shares) = &hit.explanation {
        let name = |signal: Option<porul::rank::Signal>| {
            signal.map_or("first_stage".into(), |signal| signal.name())
        };
        let shares: Vec<_> = shares
            .iter()
            .map(|share| format!("{} {:.3}", name(share.signal), share.share))
            .collect();
        writeln!(
            out,
            "{INDENT}{FAINT}score:{FAINT:#} {STRONG}{:.3}{STRONG:#} = {}",
            hit.score,
            shares.join(" + ")
        )?;
        let Degrees { necessity, possibility } = hit.degrees;
        writeln!(
            out,
            "{INDENT}{FAINT}match:{FAINT:#} necessity {necessity}, possibility {possibility}"
        )?;
    }
    Ok(())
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

/// The start of a text, as much as fits beside other things on a line.
pub fn shortened(text: &str) -> String {
    match text.char_indices().nth(SHORT_CHARACTERS) {
        Some((end, _)) => plain(text[..end].trim_end()) + "…",
        None => plain(text),
    }
}

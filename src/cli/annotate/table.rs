//! `porul annotate` for a reader: a line for each word, with its sense, gloss and evidence.

use std::io::{self, Write};

use porul::annotate::Token;
use unicode_width::UnicodeWidthStr;

use crate::cli::style::{FAINT, RELATED, STRONG, plain};

/// Columns are as wide as their widest cell, up to this.
const WIDEST: usize = 26;
const GLOSS_WIDTH: usize = 48;
/// Columns line up over this many rows, so that a book need not be held as a table.
const ROWS_ALIGNED: usize = 1000;

/// The word, its sense, the probability, the gloss and the evidence.
type Row = [String; 5];

pub fn write<'a>(
    out: &mut impl Write,
    id: &str,
    tokens: impl Iterator<Item = Token<'a>>,
) -> io::Result<()> {
    if !id.is_empty() && id != porul::source::STDIN {
        writeln!(out, "\n{STRONG}{}{STRONG:#}", plain(id))?;
    }
    let mut rows = Vec::new();
    for token in tokens.filter(|token| !token.is_stop) {
        rows.push(row(&token, ""));
        rows.extend(token.parts.iter().map(|part| row(part, "  ")));
        if rows.len() >= ROWS_ALIGNED {
            write_aligned(out, &std::mem::take(&mut rows))?;
        }
    }
    write_aligned(out, &rows)
}

fn write_aligned(out: &mut impl Write, rows: &[Row]) -> io::Result<()> {
    let width = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
    let widths = [width(0).min(WIDEST), width(1).min(WIDEST), 4, width(3), 0];
    let styles = [STRONG, RELATED, anstyle::Style::new(), anstyle::Style::new(), FAINT];
    for row in rows {
        let used = row.iter().rposition(|cell| !cell.is_empty()).unwrap_or(0);
        for (column, (cell, style)) in row.iter().zip(styles).enumerate().take(used + 1) {
            let padding =
                if column < used { widths[column].saturating_sub(cell.width()) + 2 } else { 0 };
            write!(out, "{style}{cell}{style:#}{:padding$}", "")?;
        }
        writeln!(out)?;
    }
    Ok(())
}

fn row(token: &Token, indent: &str) -> Row {
    let text = format!("{indent}{}", plain(token.text));
    let (Some(best), Some(sense)) = (&token.best, &token.explanation) else {
        return [text, "-".into(), String::new(), String::new(), String::new()];
    };
    let why = match &sense.evidence[..] {
        [] => sense.reason.phrase().to_owned(),
        words => format!("{}: {}", sense.reason.phrase(), plain(&words.join(", "))),
    };
    let probability = format!("{:3.0}%", 100.0 * best.probability);
    [text, plain(sense.name), probability, shortened(sense.gloss.unwrap_or_default()), why]
}

/// WordNet's glosses are ASCII, so any byte is a boundary.
fn shortened(gloss: &str) -> String {
    match gloss.get(..GLOSS_WIDTH).and_then(|head| head.rsplit_once(' ')) {
        Some((head, _)) if gloss.len() > GLOSS_WIDTH => format!("{head}…"),
        _ => gloss.to_owned(),
    }
}

//! How a query was read: its terms, their stand-ins and their senses.

use std::io::{self, Write};

use porul::query::ADDED_WEIGHT;
use porul::rank::{QueryWord, Understood};

use super::{INDENT, SHORT_CHARACTERS};
use crate::cli::style::{FAINT, STRONG, count, plain, shortened};

const SENSES_SHOWN: usize = 5;

/// Offers the senses of a word that the query leaves open and the collection uses in several.
pub fn write_choice_of_senses(out: &mut impl Write, word: &QueryWord) -> io::Result<()> {
    if !word.is_ambiguous() {
        return Ok(());
    }
    let text = plain(&word.text);
    writeln!(out, "\n\"{text}\" has several senses here; search for one by its name:")?;
    for sense in word.senses.iter().take(SENSES_SHOWN) {
        if let (Some(name), Some(documents @ 1..)) = (&sense.name, sense.documents) {
            let documents = count(documents, "document");
            let gloss = shortened(&sense.gloss, SHORT_CHARACTERS);
            writeln!(out, "  {STRONG}{name:<12}{STRONG:#} {documents:>15}  {gloss}")?;
        }
    }
    Ok(())
}

pub fn write_understood(
    out: &mut impl Write,
    understood: &Understood,
    words: &[QueryWord],
) -> io::Result<()> {
    for term in &understood.terms {
        let (text, weight) = (plain(&term.text), term.weight);
        writeln!(out, "{STRONG}{text}{STRONG:#}  {FAINT}weight {weight:.1}{FAINT:#}")?;
        for (kind, names) in &term.stand_ins {
            let kind = format!("{kind:?}").to_lowercase();
            writeln!(out, "{INDENT}{FAINT}{kind}:{FAINT:#} {}", plain(&names.join(", ")))?;
        }
    }
    for added in &understood.added {
        let remark = format!("weight {ADDED_WEIGHT}, added at similarity {:.2}", added.similarity);
        writeln!(out, "{STRONG}{}{STRONG:#}  {FAINT}{remark}{FAINT:#}", plain(&added.term))?;
    }
    for word in words {
        for sense in word.senses.iter().filter(|sense| sense.searched) {
            let name = plain(sense.name.as_ref().unwrap_or(&word.text));
            let gloss = shortened(&sense.gloss, SHORT_CHARACTERS);
            writeln!(out, "{name}  {FAINT}probability {:.2}{FAINT:#}  {gloss}", sense.probability)?;
        }
    }
    writeln!(out)
}

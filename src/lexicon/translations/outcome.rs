//! What became of the rows of a lexicon file, and what to tell the user.

use std::collections::BTreeMap;

use super::{Error, MAX_WORDS, Report};
use crate::source;

/// How many rows a remark names.
const EXAMPLES: usize = 5;

/// Why a row does not reach a synset.
pub(super) enum Miss {
    /// It is at fault, for this reason.
    Bad(String),
    /// It is well formed, as real dictionaries have many such rows, and this is its text.
    Remark(Remark, String),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Remark {
    UnknownEnglish,
    Unlinked,
    NoPhrase,
}

impl Remark {
    fn explanation(self) -> String {
        match self {
            Self::UnknownEnglish => {
                "English that WordNet lacks is matched word for word only".into()
            }
            Self::Unlinked => "senses that are not linked to WordNet 3.0 are not used".into(),
            Self::NoPhrase => {
                format!("symbols, and phrases of over {MAX_WORDS} words, are not used")
            }
        }
    }
}

/// What became of the rows of one file.
#[derive(Default)]
pub(super) struct Outcome {
    /// How many reached a synset.
    resolved: usize,
    /// The lines at fault, and why.
    bad: Vec<(u64, String)>,
    /// The lines that each remark is about, with their text.
    remarks: BTreeMap<Remark, Vec<(u64, String)>>,
}

impl Outcome {
    pub fn record(&mut self, line: u64, result: Result<(), Miss>) {
        match result {
            Ok(()) => self.resolved += 1,
            Err(Miss::Bad(cause)) => self.bad.push((line, cause)),
            Err(Miss::Remark(remark, text)) => {
                self.remarks.entry(remark).or_default().push((line, text))
            }
        }
    }

    pub fn report(self, name: &str, report: &mut Report) -> Result<(), Error> {
        if self.resolved == 0 {
            let remarked =
                self.remarks.values().map(|rows| format!(", such as {}", example(&rows[0])));
            let bad = self.bad.iter().map(|(line, cause)| format!(" (line {line}: {cause})"));
            let example = remarked.chain(bad).next().unwrap_or_default();
            return Err(Error::NothingResolves { file: source::shown(name, None), example });
        }
        for (line, cause) in self.bad {
            report.bad_rows.push(format!("{}: {cause}", source::shown(name, Some(line))));
        }
        for (remark, rows) in self.remarks {
            let examples: Vec<_> = rows.iter().take(EXAMPLES).map(example).collect();
            let mut note = format!(
                "{}: {}: {}",
                source::shown(name, None),
                remark.explanation(),
                examples.join(", ")
            );
            if rows.len() > EXAMPLES {
                note += &format!(" and {} more", rows.len() - EXAMPLES);
            }
            report.notes.push(note);
        }
        Ok(())
    }
}

fn example((line, text): &(u64, String)) -> String {
    format!("{} (line {line})", quoted(text))
}

/// The start of a user's text, safe to print. `{:?}` would escape Tamil vowel signs.
pub(super) fn quoted(text: &str) -> String {
    let shown = text.chars().take(40).filter(|c| !c.is_control());
    format!("\"{}\"", shown.collect::<String>())
}

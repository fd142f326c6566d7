//! The four operators. Whatever does not quite fit one of them is ordinary text.

use std::ops::Range;

use foldhash::HashSet;

use crate::ontology::{ConceptId, Ontology};

/// Whether a query may hold operators.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// `"an exact phrase"`, `-excluded`, `*emphasised*` and `bank#2` have their meanings.
    Operators,
    /// All is text, as in the topics of a test set.
    Plain,
}

/// A query with its operators taken out. Spans are the same in `text` as in the query.
#[derive(Debug, Default, PartialEq)]
pub struct Parsed {
    pub text: String,
    pub phrases: Vec<Range<usize>>,
    pub emphases: Vec<Range<usize>>,
    pub senses: Vec<(Range<usize>, ConceptId)>,
    pub excluded: Vec<String>,
}

const QUOTES: [char; 3] = ['"', '“', '”'];

pub fn parse(query: &str, syntax: Syntax, ontology: &Ontology) -> Parsed {
    let mut parsed = Parsed { text: query.into(), ..Parsed::default() };
    if syntax == Syntax::Plain {
        return parsed;
    }
    let mut taken = 0;
    for Range { start, end } in pieces(query) {
        if start < taken {
            continue;
        }
        if let Some(excluded) = exclusion(query, start..end) {
            taken = excluded.end;
            parsed.excluded.push(query[excluded].into());
            parsed.blank(start..taken);
            continue;
        }
        parsed.phrases.extend(enclosed(query, start, &QUOTES));
        parsed.emphases.extend(enclosed(query, start, &['*']));
        // A quotation may hold a word that begins with a hyphen.
        taken = parsed.phrases.last().map_or(0, |phrase| phrase.end);
        if let Some((word, number, concept)) = chosen_sense(query, start..end, ontology) {
            parsed.senses.push((word, concept));
            parsed.blank(number);
        }
    }
    parsed
}

impl Parsed {
    /// The text without the marks around its phrases and emphases.
    pub fn plain(&self) -> String {
        let spans = self.phrases.iter().chain(&self.emphases);
        let before = |span: &Range<usize>| self.text.floor_char_boundary(span.start - 1);
        let marks: HashSet<_> = spans.flat_map(|span| [before(span), span.end]).collect();
        let kept = self.text.char_indices().filter(|(at, _)| !marks.contains(at));
        kept.map(|(_, c)| c).collect()
    }

    fn blank(&mut self, span: Range<usize>) {
        self.text.replace_range(span.clone(), &" ".repeat(span.len()));
    }
}

/// The spans between white space.
fn pieces(query: &str) -> impl Iterator<Item = Range<usize>> {
    query.split_whitespace().map(|piece| {
        let start = piece.as_ptr().addr() - query.as_ptr().addr();
        start..start + piece.len()
    })
}

/// What lies between a mark at `start` and the next, if that one ends a word.
fn enclosed(query: &str, start: usize, marks: &[char]) -> Option<Range<usize>> {
    let rest = query[start..].strip_prefix(marks)?;
    let (inside, after) = rest.split_once(marks)?;
    let fits = !inside.is_empty() && !after.starts_with(char::is_alphanumeric);
    // Asterisks with space inside them are multiplication signs.
    let is_tight = marks.len() > 1 || inside.trim().len() == inside.len();
    let start = query.len() - rest.len();
    (fits && is_tight).then_some(start..start + inside.len())
}

/// The word or quotation after a hyphen. `-5` is a number, and `--force` a word.
fn exclusion(query: &str, piece: Range<usize>) -> Option<Range<usize>> {
    let rest = query[piece.clone()].strip_prefix('-')?;
    let word = rest.starts_with(char::is_alphabetic).then_some(piece.start + 1..piece.end);
    word.or_else(|| enclosed(query, piece.start + 1, &QUOTES))
}

/// The spans of `bank` and `#2`, and that sense, if there is one.
fn chosen_sense(
    query: &str,
    piece: Range<usize>,
    ontology: &Ontology,
) -> Option<(Range<usize>, Range<usize>, ConceptId)> {
    let is_edge = |c: char| !c.is_alphanumeric();
    let start = piece.end - query[piece.clone()].trim_start_matches(is_edge).len();
    let name = query[start..piece.end].trim_end_matches(is_edge);
    let hash = start + name.find('#')?;
    Some((start..hash, hash..start + name.len(), ontology.numbered_sense(name)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn operators(query: &str) -> Parsed {
        parse(query, Syntax::Operators, &Ontology::wordnet())
    }

    #[test]
    fn each_operator_is_read() {
        let query = r#"“river bank” -mud -"wet sand" *steep slope*, bank#2"#;
        let parsed = operators(query);
        assert_eq!(&query[parsed.phrases[0].clone()], "river bank");
        assert_eq!(parsed.excluded, ["mud", "wet sand"]);
        assert_eq!(&query[parsed.emphases[0].clone()], "steep slope");
        assert_eq!(&query[parsed.senses[0].0.clone()], "bank");
        assert_eq!(crate::text::stems(&parsed.text), ["river", "bank", "steep", "slope", "bank"]);
    }

    #[test]
    fn near_misses_are_text() {
        for query in [
            "Dune - Part Two",
            "12\" Dune",
            "\"open",
            "-5 degrees",
            "--force",
            "2 * 3 * 4",
            "C#",
            "bank#99",
            "a*b*",
            "\"\"",
        ] {
            assert_eq!(operators(query), Parsed { text: query.into(), ..Parsed::default() });
        }
    }
}

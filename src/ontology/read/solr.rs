//! Solr and Elasticsearch synonym files: `a, b, c` are the same, and `a => b` finds `b` for `a`.

use super::FileReport;
use crate::ontology::draft::Draft;
use crate::ontology::{ConceptId, Degree, Relation};
use crate::text;

pub(super) fn read(text: &str, draft: &mut Draft, report: &mut FileReport) {
    for (number, line) in (1..).zip(text.lines()) {
        let line = line.trim();
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        match &split(line, "=>")[..] {
            [terms] if !terms.contains(',') && terms.contains([';', '\t']) => {
                report.problem(number, "synonyms are parted by commas")
            }
            [terms] => {
                let same = concepts(terms, draft, report);
                for pair in same.windows(2) {
                    draft.link(pair[0], Relation::Equivalent, pair[1], Degree::ONE);
                }
                report.count("synonym groups", 1);
            }
            [from, to] if !from.trim().is_empty() && !to.trim().is_empty() => {
                let (from, to) = (concepts(from, draft, report), concepts(to, draft, report));
                map(&from, &to, draft);
                report.count("one-way rules", 1);
            }
            _ => report.problem(number, "a rule has one `=>`, with terms on both sides"),
        }
    }
}

fn map(from: &[ConceptId], to: &[ConceptId], draft: &mut Draft) {
    /// Past this many edges, a rule goes through one unnamed concept so that its cost is linear.
    const MOST_EDGES: usize = 10_000;
    if from.len().min(to.len()) > 1 && from.len() * to.len() > MOST_EDGES {
        let between = [draft.new_concept()];
        map(from, &between, draft);
        return map(&between, to, draft);
    }
    for &source in from {
        for &target in to.iter().filter(|&&target| target != source) {
            draft.link(source, Relation::Narrower, target, Degree::ONE);
        }
    }
}

fn concepts(terms: &str, draft: &mut Draft, report: &mut FileReport) -> Vec<ConceptId> {
    let mut concepts = Vec::new();
    for term in split(terms, ",").into_iter().map(|term| unescape(term.trim())) {
        if text::tokens(&term).next().is_some() {
            concepts.push(draft.named(&term));
        } else if !term.is_empty() {
            report.ignore(&format!("the term `{term}`, which has no letter or digit"), 1);
        }
    }
    concepts
}

/// Splits at each `separator` that no backslash escapes.
fn split<'a>(line: &'a str, separator: &str) -> Vec<&'a str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, _) in line.match_indices(separator) {
        if line[..at].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 0 {
            parts.push(&line[start..at]);
            start = at + separator.len();
        }
    }
    parts.push(&line[start..]);
    parts
}

fn unescape(term: &str) -> String {
    let mut chars = term.chars();
    std::iter::from_fn(|| chars.next().and_then(|c| if c == '\\' { chars.next() } else { Some(c) }))
        .collect()
}

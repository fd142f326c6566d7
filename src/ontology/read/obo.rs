//! The OBO flat file format, versions 1.0 to 1.4, in which most biomedical ontologies are published.

use super::FileReport;
use crate::ontology::draft::{Draft, Rank};
use crate::ontology::{ConceptId, Degree, Edge, Relation};

/// Tags that say nothing about a term's names or place, and are passed over in silence.
const NOTES: [&str; 9] = [
    "id",
    "namespace",
    "def",
    "comment",
    "subset",
    "xref",
    "created_by",
    "creation_date",
    "is_obsolete",
];

struct Line<'a> {
    number: u64,
    tag: &'a str,
    value: &'a str,
}

struct Reader<'a> {
    draft: &'a mut Draft,
    report: &'a mut FileReport,
}

pub(super) fn read(text: &str, draft: &mut Draft, report: &mut FileReport) {
    let mut reader = Reader { draft, report };
    let (mut kind, mut start, mut lines) = ("", 0, Vec::new());
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        if let Some((next, _)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            reader.stanza(kind, start, &lines);
            (kind, start) = (next, number);
            lines.clear();
        } else if line.is_empty() || line.starts_with('!') {
            continue;
        } else if let Some((tag, value)) = line.split_once(':') {
            lines.push(Line { number, tag: tag.trim(), value: value.trim() });
        } else {
            reader.report.problem(number, "expected `tag: value` or `[Term]`");
        }
    }
    reader.stanza(kind, start, &lines);
}

impl Reader<'_> {
    fn stanza(&mut self, kind: &str, start: u64, lines: &[Line]) {
        let value =
            |tag| lines.iter().find(|line| line.tag == tag).map(|line| first_word(line.value));
        match kind {
            "" => {
                let imports = lines.iter().filter(|line| line.tag == "import").count();
                return self.report.ignore(super::IMPORTS, imports);
            }
            "Term" => self.report.count("terms", 1),
            "Instance" => self.report.count("individuals", 1),
            _ => return self.report.ignore(&format!("[{kind}]"), 1),
        }
        let synonyms = lines.iter().filter(|line| line.tag.ends_with("synonym"));
        self.report.count("synonyms", synonyms.count());
        if value("is_obsolete") == Some("true") {
            return self.report.count("obsolete terms left out", 1);
        }
        let Some(identifier) = value("id").filter(|id| !id.is_empty()) else {
            return self.report.problem(start, "this stanza has no `id:` line");
        };
        let concept = self.draft.identified(identifier);
        lines.iter().for_each(|line| self.line(concept, line));
    }

    fn line(&mut self, concept: ConceptId, line: &Line) {
        let words: Vec<_> = line
            .value
            .split_whitespace()
            .take_while(|word| !word.starts_with(['!', '{']))
            .take(2)
            .collect();
        let (relation, degree, target) = match (line.tag, &words[..]) {
            ("name", _) => {
                return self.draft.label(concept, Rank::Preferred, &unquoted(line.value));
            }
            (tag, _) if tag.ends_with("synonym") => return self.synonym(concept, line),
            ("is_a" | "instance_of" | "intersection_of", [target]) => {
                (Relation::Broader, Degree::ONE, target)
            }
            ("union_of", [target]) => (Relation::Narrower, Degree::ONE, target),
            ("equivalent_to" | "alt_id", [target]) => (Relation::Equivalent, Degree::ONE, target),
            ("relationship" | "intersection_of", [kind, target]) if super::is_part_whole(kind) => {
                (Relation::Related, Edge::RELATED, target)
            }
            ("relationship" | "intersection_of", [kind, _]) => return self.report.ignore(kind, 1),
            ("is_a" | "relationship", _) => {
                return self
                    .report
                    .problem(line.number, "expected one identifier, as in `is_a: PO:0025099`");
            }
            (tag, _) if NOTES.contains(&tag) => return,
            (tag, _) => return self.report.ignore(tag, 1),
        };
        let target = self.draft.identified(target);
        self.draft.link(concept, relation, target, degree);
        match (line.tag, relation) {
            ("is_a", _) => self.report.count("is_a links", 1),
            (_, Relation::Related) => self.report.count("part links", 1),
            _ => {}
        }
    }

    fn synonym(&mut self, concept: ConceptId, line: &Line) {
        let quoted = line.value.strip_prefix('"').map(|rest| unescape_until(rest, '"'));
        let Some((text, Some(rest))) = quoted else {
            return self.report.problem(line.number, "a synonym is written in double quotes");
        };

        // Version 1.0 has the scope in the tag, as in `exact_synonym`.
        let scope = line.tag.strip_suffix("_synonym").unwrap_or(first_word(rest));
        match super::synonym_scope(scope) {
            None => self.draft.label(concept, Rank::Alternative, &text),
            Some((relation, degree)) => self.draft.near_synonym(concept, relation, &text, degree),
        }
    }
}

fn first_word(value: &str) -> &str {
    value.split_whitespace().next().unwrap_or_default()
}

/// A value without its trailing `{qualifiers}` and `! comment`.
fn unquoted(value: &str) -> String {
    let (text, _) = unescape_until(value, '!');
    let qualified = text.trim_end().strip_suffix('}').and_then(|rest| rest.rsplit_once(" {"));
    qualified
        .filter(|(_, qualifiers)| qualifiers.contains('='))
        .map_or(&*text, |(name, _)| name)
        .to_owned()
}

/// The text up to the first unescaped `end`, and what follows that if there is one.
fn unescape_until(value: &str, end: char) -> (String, Option<&str>) {
    let (mut text, mut chars) = (String::new(), value.chars());
    while let Some(c) = chars.next() {
        match c {
            '\\' => text
                .extend(chars.next().map(|c| if matches!(c, 'n' | 't' | 'W') { ' ' } else { c })),
            c if c == end => return (text, Some(chars.as_str())),
            c => text.push(c),
        }
    }
    (text, None)
}

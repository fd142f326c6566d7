//! The hand-editable table: `term, relation, other, degree`, one statement a row.
//!
//! A header may instead give each relation a column of its own, as in `term, broader, synonyms`.

use super::FileReport;
use crate::ontology::draft::Draft;
use crate::ontology::{
    ConceptId, Definition, Degree, Edge, Meaning, Relation, name_key, nearest, pattern, quantity,
    wordnet,
};
use crate::source::table::{self, Row, Table};
use crate::{source, text};

const TERM: &[&str] = &["term", "concept", "subject", "first", "child", "name"];
const RELATION: &[&str] = &["relation", "kind", "predicate"];
const OTHER: &[&str] = &["other", "target", "object", "second", "value"];
const DEGREE: &[&str] = &["degree", "weight"];

#[derive(Clone, Copy)]
enum Verb {
    /// An edge, and its degree if the row gives none.
    Link(Relation, Degree),
    Range,
    Means,
}

/// The spellings of each relation. The documented one comes first.
const VERBS: [(&[&str], Verb); 7] = [
    (&["narrower", "covers", "includes", "nt", "n"], Verb::Link(Relation::Narrower, Degree::ONE)),
    (
        &["broader", "is a", "kind of", "parent", "parents", "bt"],
        Verb::Link(Relation::Broader, Degree::ONE),
    ),
    (
        &["same as", "synonym", "synonyms", "label", "labels", "uf"],
        Verb::Link(Relation::Equivalent, Degree::ONE),
    ),
    (&["overlaps", "p"], Verb::Link(Relation::Related, Degree::ONE)),
    (&["related", "part of", "rt"], Verb::Link(Relation::Related, Edge::RELATED)),
    (&["range"], Verb::Range),
    (&["means"], Verb::Means),
];

fn verb(cell: &str) -> Option<Verb> {
    let cell = name_key(cell);
    VERBS.iter().find(|(spellings, _)| spellings.contains(&&*cell)).map(|&(_, verb)| verb)
}

/// Whether a file is such a table, by its name or by what most of its rows have second.
pub(super) fn is_table(name: &str, text: &str) -> bool {
    let lines = text.lines().filter(|line| !line.starts_with('#'));
    let second = |line: &str| line.split([',', '\t', ';']).nth(1).map(|cell| verb(cell).is_some());
    let verbs: Vec<bool> = lines.filter_map(second).take(50).collect();
    [".csv", ".tsv"].iter().any(|extension| name.to_lowercase().contains(extension))
        || verbs.iter().filter(|&&is_verb| is_verb).count() * 2 >= verbs.len().max(1)
}

/// Where a row's parts are.
struct Layout {
    term: usize,
    relation: usize,
    other: usize,
    degree: usize,
    /// The number of columns that a header names. Cells past it continue the last one.
    width: usize,
    separator: char,
    /// The columns that are each one relation's, in a table without a column of relations.
    wide: Vec<(usize, Verb)>,
}

impl Layout {
    fn of(table: &Table) -> Self {
        let header = table.header.as_ref().map_or(&[][..], |header| &header.cells);
        let relation = table.column(RELATION);
        let verbs =
            header.iter().enumerate().filter_map(|(column, name)| Some((column, verb(name)?)));
        let width = table.header.as_ref().map_or(0, Row::width);
        Self {
            term: table.column(TERM).unwrap_or(0),
            relation: relation.unwrap_or(1),
            other: table.column(OTHER).unwrap_or(2),
            degree: table.column(DEGREE).unwrap_or(width.max(3)),
            width,
            separator: table.separator.into(),
            wide: verbs.filter(|_| relation.is_none()).collect(),
        }
    }

    /// A cell, with those after it that a separator in its text has split off.
    fn rejoined(&self, row: &Row, column: usize) -> String {
        let is_own =
            |&at: &usize| at == column || at >= self.width || at == self.degree && at > column;
        let cells = (column..row.cells.len()).take_while(is_own).map(|at| row.get(at));
        // A remark may end the row, but a spreadsheet's `#N/A` is a mistake to report.
        let is_remark = |cell: &str| cell.starts_with('#') && (cell.contains(' ') || cell == "#");
        let cells: Vec<_> = cells.take_while(|cell| !is_remark(cell)).collect();
        cells.join(&self.separator.to_string()).trim_end_matches(self.separator).to_owned()
    }
}

pub(super) fn read(
    text: &str,
    draft: &mut Draft,
    report: &mut FileReport,
) -> Result<(), source::Error> {
    let mut table = table::read(&report.name, text, &[TERM, RELATION, OTHER, DEGREE].concat())?;
    // `object, narrower, chair` is a statement, though its first word could name a column.
    if table.header.as_ref().is_some_and(|header| is_statement(header, &table.rows)) {
        table = table::read(&report.name, text, &[])?;
    }
    let layout = Layout::of(&table);
    for row in table.rows.iter().filter(|row| !row.get(0).starts_with('#')) {
        match statements(row, &layout, draft) {
            Ok(()) => report.count("rows", 1),
            Err(message) => report.problem(row.line, message),
        }
    }
    Ok(())
}

fn is_statement(header: &Row, rows: &[Row]) -> bool {
    verb(header.get(1)).is_some() && rows.first().is_none_or(|next| verb(next.get(1)).is_some())
}

fn statements(row: &Row, layout: &Layout, draft: &mut Draft) -> Result<(), String> {
    let term = row.get(layout.term);
    let degree = layout.rejoined(row, layout.degree);
    if !layout.wide.is_empty() {
        concept(term, draft)?;
        for &(column, verb) in
            layout.wide.iter().filter(|&&(column, _)| !row.get(column).is_empty())
        {
            match verb {
                Verb::Link(..) => row
                    .get(column)
                    .split(['|', ';'])
                    .try_for_each(|other| state(term, verb, other.trim(), &degree, draft))?,
                _ => state(term, verb, row.get(column), "", draft)?,
            }
        }
        return Ok(());
    }
    let (relation, other) = (row.get(layout.relation), row.get(layout.other));
    match verb(relation) {
        // A term alone declares a phrase.
        None if relation.is_empty() && other.is_empty() => concept(term, draft).map(drop),
        None => Err(unknown_relation(relation)),
        Some(link @ Verb::Link(..)) => state(term, link, other, &degree, draft),
        Some(Verb::Means) => {
            state(term, Verb::Means, &layout.rejoined(row, layout.other), "", draft)
        }
        Some(Verb::Range) => {
            let corners = layout.rejoined(row, layout.other);
            let parted = corners.replace(layout.separator, " ");
            let corners = if quantity::trapezoid(&parted).is_some() { parted } else { corners };
            state(term, Verb::Range, &corners, "", draft)
        }
    }
}

fn unknown_relation(relation: &str) -> String {
    let documented = VERBS.map(|(spellings, _)| spellings[0]);
    let cure = match nearest(relation, documented) {
        Some(meant) => format!("did you mean {meant:?}?"),
        None => format!(
            "a row is `term, relation, other, degree`, where the relation is one of: {}; name a Solr synonym file .txt",
            documented.join(", ")
        ),
    };
    format!("{relation:?} is not a relation; {cure}")
}

fn state(
    term: &str,
    verb: Verb,
    other: &str,
    degree: &str,
    draft: &mut Draft,
) -> Result<(), String> {
    let meaning = match verb {
        Verb::Link(relation, usual) => {
            let degree = if degree.is_empty() { Some(usual) } else { Degree::parse(degree) }
                .ok_or_else(|| format!("{degree:?} is not a degree; write a number from 0 to 1"))?;
            check_name(other)?;
            let (source, target) = (concept(term, draft)?, concept(other, draft)?);
            draft.link_by_hand(source, Edge { target, relation, degree });
            return Ok(());
        }
        Verb::Range => range(other)?,
        Verb::Means => combination(other)?,
    };
    let (field, name) =
        term.split_once(':').map_or((None, term), |(field, name)| (Some(field), name));
    check_name(name)?;
    draft.definitions.push(Definition::new(name, field, meaning));
    Ok(())
}

fn range(text: &str) -> Result<Meaning, String> {
    let range = quantity::trapezoid(text).or_else(|| quantity::interval(text));
    range.map(Meaning::Range).ok_or_else(|| {
        format!(
            "{text:?} is not a range; write four ascending numbers, \
             as in `20 40 60 80` or `* * 20 40`, or `20..40`"
        )
    })
}

fn combination(text: &str) -> Result<Meaning, String> {
    match (pattern::alternatives(text), pattern::clauses(text)) {
        (Ok(_), _) => Ok(Meaning::Alternatives(text.to_owned())),
        (_, Ok(_)) => Ok(Meaning::Conditions(text.to_owned())),
        (Err(as_terms), Err(as_conditions)) => {
            let error = if text.contains([':', '=', '<', '>']) { as_conditions } else { as_terms };
            Err(format!("{text:?} is not a combination; {}", error.message))
        }
    }
}

fn check_name(name: &str) -> Result<(), String> {
    if text::tokens(name).next().is_none() {
        Err("a term is missing; a row is `term, relation, other, degree`".into())
    } else if wordnet::is_numbered(name) && wordnet::sense(name).is_none() {
        Err(format!("WordNet has no sense {name:?}; `porul lookup` lists a word's senses"))
    } else {
        Ok(())
    }
}

fn concept(name: &str, draft: &mut Draft) -> Result<ConceptId, String> {
    check_name(name)?;
    Ok(wordnet::sense(name).unwrap_or_else(|| draft.named(name)))
}

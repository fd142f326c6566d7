//! Ontologies as the hand-editable table: `term, relation, other, degree`.

use foldhash::HashSet;

use super::{Changes, Input, Refinement, Result};
use crate::ontology::{ConceptId, Definition, Degree, Meaning, Ontology, Relation};
use crate::refine::context::{Context, cell};
use crate::source::NamedFile;
use crate::source::table::to_csv;

type Statement = [String; 4];

/// All that the inputs state but for the links that go, and the links that come.
pub(super) fn write(refinement: &Refinement, inputs: &[Input]) -> Result<String> {
    let files: Vec<_> = inputs.iter().map(|input| input.file.clone()).collect();
    // The two number their concepts differently, so links are compared by name.
    let ((part, _), whole) = (Ontology::read(&files)?, refinement.subtree.ontology);
    let Changes { removed, added } = refinement.changes();
    let link = |(child, parent)| broader(name(whole, child), name(whole, parent));
    let removed: HashSet<_> = removed.into_iter().map(link).collect();

    let concepts = (0..part.concept_count() as u32).map(ConceptId);
    let stated = concepts.flat_map(|concept| statements(&part, concept));
    let mut rows: Vec<_> = stated.filter(|row| !removed.contains(row)).collect();
    let name_at = |place| match refinement.concept(place) {
        Some(concept) => name(whole, concept),
        None => cell(&refinement.names[place]),
    };
    rows.extend(added.into_iter().map(|(child, parent)| broader(name_at(child), name_at(parent))));
    rows.extend(part.definitions().into_iter().map(definition));
    Ok(table(rows))
}

/// An ontology that puts a context's objects under a class, for a class that no vocabulary has.
/// An attribute that names another object is a class above those that have it.
pub fn hierarchy_of(class: &str, context: &Context) -> NamedFile {
    let objects: HashSet<_> = context.objects.iter().collect();
    let mut rows = Vec::new();
    for (object, row) in context.objects.iter().zip(&context.rows) {
        if object.eq_ignore_ascii_case(class) {
            continue;
        }
        let attributes = row.iter().map(|&place| &context.attributes[place]);
        let parents = attributes.filter(|name| *name != object && objects.contains(name));
        let mut parents: Vec<_> = parents.map(String::as_str).collect();
        if parents.is_empty() {
            parents.push(class);
        }
        rows.extend(parents.into_iter().map(|parent| broader(cell(object), cell(parent))));
    }
    NamedFile::new("hierarchy.csv", table(rows))
}

fn table(rows: Vec<Statement>) -> String {
    let header = ["term", "relation", "other", "degree"].map(String::from);
    to_csv([header].into_iter().chain(rows))
}

fn name(ontology: &Ontology, concept: ConceptId) -> String {
    cell(&ontology.exact_name(concept))
}

fn broader(child: String, parent: String) -> Statement {
    [child, "broader".into(), parent, String::new()]
}

/// The rows that give a concept its labels and the user's edges from it. Each edge has a twin, so
/// only one of the two is written.
fn statements(ontology: &Ontology, concept: ConceptId) -> Vec<Statement> {
    let row = |relation: &str, other: String, degree: Degree| {
        let degree = if degree == Degree::ONE { String::new() } else { degree.to_string() };
        [name(ontology, concept), relation.into(), other, degree]
    };
    let mut rows = Vec::new();
    if concept.synset().is_none() {
        let synonyms = ontology.labels(concept).skip(1);
        rows.extend(synonyms.map(|label| row("same as", cell(label), Degree::ONE)));
        if rows.is_empty() && ontology.own_edges(concept).next().is_none() {
            rows.push(row("", String::new(), Degree::ONE));
        }
    }
    for edge in ontology.own_edges(concept) {
        let relation = match edge.relation {
            Relation::Broader => "broader",
            Relation::Equivalent if edge.target < concept => "same as",
            Relation::Related | Relation::Derived if edge.target < concept => "overlaps",
            _ => continue,
        };
        rows.push(row(relation, name(ontology, edge.target), edge.degree));
    }
    rows
}

fn definition(Definition { name, field, meaning, .. }: Definition) -> Statement {
    let scope = field.map_or_else(String::new, |field| field + ": ");
    let (relation, meaning) = match meaning {
        Meaning::Range(range) => ("range", range.to_string()),
        Meaning::Alternatives(text) | Meaning::Conditions(text) => ("means", text),
    };
    [cell(&(scope + &name)), relation.into(), meaning, String::new()]
}

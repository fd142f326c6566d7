//! RDF as metadata: one document for each resource that the file describes.

use foldhash::HashSet;
use serde_json::{Map, Value};

use super::{Entry, Fields, Sink};
use crate::source::Options;
use crate::source::document::{KEPT, TEXT_NAMES};
use crate::source::error::Fault;
use crate::source::graph::{Graph, Node};
use crate::source::rdf::{self, BASE, RdfFormat, Term};
use crate::source::table::same_name;
use crate::source::values::{Typing, push_line};
use crate::text;

pub(super) fn read(
    name: &str,
    text: &str,
    options: &Options,
    sink: &mut dyn Sink,
) -> Result<(), Fault> {
    let text = without_xmp_wrapper(text);
    let mut graph = Graph::default();
    graph.read(text, rdf::format(name, text).unwrap_or(RdfFormat::Turtle))?;

    let base = if text.contains(BASE) { "" } else { BASE };
    let objects: HashSet<_> = graph.triples().map(|(.., object)| object).collect();
    // A blank node that something refers to is a part of that thing's description.
    let is_described = |&node: &Node| {
        !graph.statements(node).is_empty()
            && (graph.iri(node).is_some() || !objects.contains(&node))
    };
    for subject in graph.nodes().filter(is_described) {
        let iri = graph.iri(subject);
        let id = iri.map_or("", |iri| iri.trim_prefix(base));
        let fields = describe(&graph, subject, id, options);
        // Triples come in any order, so a resource has no line but the file's first.
        sink.entry(Entry {
            line: (iri != Some(BASE)).then_some(1),
            fields,
            typing: Typing::Typed,
        })?;
    }
    Ok(())
}

fn without_xmp_wrapper(text: &str) -> &str {
    const END: &str = "</rdf:RDF>";
    match (text.find("<rdf:RDF"), text.rfind(END)) {
        (Some(start), Some(end)) if start < end && text[..start].contains("adobe:ns:meta") => {
            &text[start..end + END.len()]
        }
        _ => text,
    }
}

/// Every property is kept under its local name. The text is the values in words, descriptions first.
fn describe(graph: &Graph, subject: Node, id: &str, options: &Options) -> Fields {
    let title = graph
        .title(subject)
        .map(String::from)
        .or(graph.iri(subject).map(spoken))
        .unwrap_or_default();
    let (mut properties, mut prose, mut rest) = (Map::new(), String::new(), String::new());
    for &(predicate, object) in graph.statements(subject) {
        let name = graph.local_name(predicate);
        let is_prose =
            TEXT_NAMES.contains(&name) || matches!(name, "comment" | "caption" | "definition");
        for (value, words) in leaves(graph, object).into_iter().map(|leaf| value(graph, leaf)) {
            if words != title {
                push_line(if is_prose { &mut prose } else { &mut rest }, &words);
            }
            if !(same_name(name, "title") && words == title) {
                add(&mut properties, name, value);
            }
        }
    }
    push_line(&mut prose, &rest);

    let chosen = || options.id_field.iter().chain(&options.title_field).chain(&options.text_fields);
    let (chosen, kept): (Map<_, _>, Map<_, _>) =
        properties.into_iter().partition(|(name, _)| chosen().any(|field| same_name(field, name)));
    let mut fields = Fields::from_iter(chosen);
    let roles = [
        ("id", id.to_owned(), options.id_field.is_none()),
        ("title", title, true),
        ("text", prose, options.text_fields.is_empty()),
    ];
    fields.extend(
        roles
            .into_iter()
            .filter(|role| role.2)
            .map(|(name, value, _)| (name.to_owned(), value.into())),
    );
    fields.push((KEPT.to_owned(), kept.into()));
    fields
}

/// The object itself or, for a list, a container or another blank node, the values within it.
fn leaves(graph: &Graph, object: Node) -> Vec<Node> {
    let (mut leaves, mut stack, mut seen) = (Vec::new(), vec![object], HashSet::default());
    while let Some(node) = stack.pop() {
        if !graph.term(node).is_blank_node() {
            leaves
                .extend(Some(node).filter(|&node| !graph.iri(node).is_some_and(rdf::is_built_in)));
        } else if seen.insert(node) {
            let parts = graph
                .statements(node)
                .iter()
                .filter(|&&(predicate, _)| graph.local_name(predicate) != "type");
            stack.extend(parts.rev().map(|&(_, part)| part));
        }
    }
    leaves
}

/// A literal or a resource as the value of a field, and in words. An unnamed resource keeps its
/// IRI, which an ontology may know.
fn value(graph: &Graph, node: Node) -> (Value, String) {
    if let Term::Literal(literal) = graph.term(node) {
        let mut value = Value::from(literal.value());
        if !rdf::is_string(literal) {
            Typing::Cells.apply(&mut value);
        }
        return (value, literal.value().into());
    }
    let iri = graph.iri(node).unwrap_or_default();
    graph
        .title(node)
        .map_or_else(|| (iri.into(), spoken(iri)), |title| (title.into(), title.into()))
}

fn spoken(iri: &str) -> String {
    let name = if iri == BASE { String::new() } else { rdf::readable_name(iri) };
    text::part_camel_case(&name).unwrap_or(name)
}

/// A property with several values is a list.
fn add(properties: &mut Map<String, Value>, name: &str, value: Value) {
    match properties.get_mut(name) {
        None => drop(properties.insert(name.into(), value)),
        Some(Value::Array(values)) => values.push(value),
        Some(first) => *first = Value::Array(vec![first.take(), value]),
    }
}

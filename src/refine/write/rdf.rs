//! The original triples but for the links that go, and those that come in the same vocabulary.

use foldhash::HashMap;
use oxrdf::vocab::{rdf, rdfs};
use oxrdf::{Literal, NamedNode, NamedOrBlankNode, Triple};
use oxrdfio::{RdfFormat, RdfSerializer};

use super::{Changes, Error, Format, Input, Refinement, Result};
use crate::source::graph::Graph;

const SKOS: &str = "http://www.w3.org/2004/02/skos/core#";
const OWL_CLASS: &str = "http://www.w3.org/2002/07/owl#Class";

pub(super) fn write(
    refinement: &Refinement,
    inputs: &[Input],
    format: RdfFormat,
) -> Result<Vec<u8>> {
    let mut graph = Graph::default();
    for input in inputs {
        if let Format::Rdf(syntax) = input.format {
            graph.read(&input.text, syntax).map_err(|fault| fault.in_file(&input.file.name))?;
        }
    }
    let mut writer = RdfSerializer::from_format(format).for_writer(Vec::new());
    let triples = triples(refinement, &graph);
    let written = triples.iter().try_for_each(|triple| writer.serialize_triple(triple));
    written.and_then(|()| writer.finish()).map_err(|cause| {
        Error::Unfit(format!("the ontology cannot be written as {}: {cause}", format.name()))
    })
}

fn triples(refinement: &Refinement, graph: &Graph) -> Vec<Triple> {
    let (Changes { removed, added }, ontology) =
        (refinement.changes(), refinement.subtree.ontology);
    let concept = |node| ontology.identified(graph.iri(node)?);
    // For each child that loses a link, the predicate that stated it.
    let (mut triples, mut predicates) = (Vec::new(), HashMap::default());
    for (subject, predicate, object) in graph.triples() {
        let name = graph.local_name(predicate);
        let link = match name {
            "type" | "subClassOf" | "broader" => concept(subject).zip(concept(object)),
            "narrower" => concept(object).zip(concept(subject)),
            _ => None,
        };
        if let Some((child, _)) = link.filter(|link| removed.contains(link)) {
            predicates.insert(child, name);
        } else if let Ok(subject) = NamedOrBlankNode::try_from(graph.term(subject).clone())
            && let Some(predicate) = graph.iri(predicate).map(NamedNode::new_unchecked)
        {
            triples.push(Triple::new(subject, predicate, graph.term(object).clone()));
        }
    }

    let is_skos = predicates.values().any(|&name| matches!(name, "broader" | "narrower"));
    let [class, label, broader] = vocabulary(is_skos);
    let prefix = format!("{}-refined-", refinement.identifier(0, ""));
    let node = |place| NamedNode::new_unchecked(refinement.identifier(place, &prefix));
    for (place, name) in refinement.names.iter().enumerate() {
        if refinement.own_identifier(place).is_none() {
            triples.push(Triple::new(node(place), rdf::TYPE, class.clone()));
            triples.push(Triple::new(node(place), label.clone(), Literal::from(&**name)));
        }
    }
    for (child, parent) in added {
        let predicate = match refinement.concept(child).and_then(|child| predicates.get(&child)) {
            Some(&"type") => rdf::TYPE.into(),
            _ => broader.clone(),
        };
        triples.push(Triple::new(node(child), predicate, node(parent)));
    }
    triples
}

/// The terms for a class, its label and its parent.
fn vocabulary(is_skos: bool) -> [NamedNode; 3] {
    if is_skos {
        ["Concept", "prefLabel", "broader"]
            .map(|name| NamedNode::new_unchecked(SKOS.to_owned() + name))
    } else {
        [NamedNode::new_unchecked(OWL_CLASS), rdfs::LABEL.into(), rdfs::SUB_CLASS_OF.into()]
    }
}

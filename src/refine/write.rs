//! Writes a refined ontology in the format that its class came in, so that nothing else is lost.

use foldhash::{HashMap, HashSet};
use oxrdf::vocab::{rdf as rdf_terms, rdfs};
use oxrdf::{Literal, NamedNode, NamedOrBlankNode, Term, Triple};
use oxrdfio::RdfSerializer;
use xxhash_rust::xxh3::xxh3_64;

use super::{Context, Error, Link, Refinement, Result};
use crate::ontology::{ConceptId, Degree, Meaning, Ontology, Relation};
use crate::source;
use crate::source::graph::Graph;
use crate::source::rdf::{self, RdfFormat};

const SKOS: &str = "http://www.w3.org/2004/02/skos/core#";

/// A refined ontology.
pub struct Rewritten {
    /// The new file.
    pub bytes: Vec<u8>,
    /// The input files in other formats, which it does not take the place of.
    pub still_needed: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Family {
    Rdf(RdfFormat),
    Obo,
    /// Tables and synonym lists, which know concepts by their labels.
    Table,
}

struct Input<'a> {
    name: &'a str,
    text: String,
    family: Family,
}

impl Refinement<'_> {
    /// The refined ontology as a file called `output`. `files` are the names and contents of those
    /// that the ontology was compiled from.
    pub fn rewrite(&self, files: &[(String, impl AsRef<[u8]>)], output: &str) -> Result<Rewritten> {
        let mut inputs = Vec::new();
        for (name, bytes) in files {
            let text = source::decode_text(name, bytes.as_ref())?;
            let plain = if text.lines().any(|line| line.trim() == "[Term]") {
                Family::Obo
            } else {
                Family::Table
            };
            inputs.push(Input {
                name,
                family: rdf::format(name, &text).map_or(plain, Family::Rdf),
                text,
            });
        }
        let identifier = self.subtree.ontology.identifier(self.subtree.concepts[0]);
        let is_obo = identifier.is_some_and(|id| {
            inputs.iter().any(|input| input.family == Family::Obo && input.text.contains(id))
        });
        let (rewritten, others): (Vec<_>, Vec<_>) =
            inputs.iter().partition(|input| match input.family {
                Family::Rdf(_) => identifier.is_some() && !is_obo,
                Family::Obo => is_obo,
                Family::Table => identifier.is_none(),
            });
        let extension = output.rsplit('.').next().unwrap_or_default().to_lowercase();
        let (bytes, usual) = match (identifier, &*extension) {
            (None, "csv") => (Some(self.table(&rewritten)?.into_bytes()), "csv"),
            (None, _) => (None, "csv"),
            (_, _) if is_obo => {
                ((extension == "obo").then(|| self.obo(&rewritten).into_bytes()), "obo")
            }
            (_, "ttl" | "nt") => (
                Some(self.rdf(
                    &rewritten,
                    if extension == "nt" { RdfFormat::NTriples } else { RdfFormat::Turtle },
                )?),
                "ttl",
            ),
            (_, "rdf" | "owl") => (Some(self.rdf(&rewritten, RdfFormat::RdfXml)?), "ttl"),
            _ => (None, "ttl"),
        };
        let bytes = bytes.ok_or_else(|| Error::Unfit(format!("the refined ontology keeps the format of the original; end the output's name with .{usual}")))?;
        Ok(Rewritten {
            bytes,
            still_needed: others.iter().map(|input| input.name.to_owned()).collect(),
        })
    }

    /// The links that go, as pairs of child and parent, and those that come.
    fn changes(&self) -> (HashSet<(ConceptId, ConceptId)>, Vec<Link>) {
        let [before, after] =
            [self.before(), &self.after].map(|links| links.iter().copied().collect::<HashSet<_>>());
        let concepts = &self.subtree.concepts;
        let removed =
            before.difference(&after).map(|&(child, parent)| (concepts[child], concepts[parent]));
        (
            removed.collect(),
            self.after.iter().copied().filter(|link| !before.contains(link)).collect(),
        )
    }

    /// A new class's identifier follows from its name, so that writing twice gives the same file.
    fn identifier(&self, place: usize, prefix: &str) -> String {
        let own = self
            .subtree
            .concepts
            .get(place)
            .and_then(|&concept| self.subtree.ontology.identifier(concept));
        own.map_or_else(
            || format!("{prefix}{:016x}", xxh3_64(self.names[place].as_bytes())),
            String::from,
        )
    }

    fn table(&self, inputs: &[&Input]) -> Result<String> {
        let files: Vec<_> =
            inputs.iter().map(|input| (input.name, input.text.as_bytes())).collect();
        let (part, whole) =
            (Ontology::open(Ontology::compile(&files)?.0.into())?, self.subtree.ontology);
        let (removed, added) = self.changes();
        let removed: HashSet<_> = removed
            .into_iter()
            .map(|(child, parent)| (table_name(whole, child), table_name(whole, parent)))
            .collect();
        let mut rows = vec![["term", "relation", "other", "degree"].map(String::from).to_vec()];
        for concept in (0..part.concept_count() as u32).map(ConceptId) {
            rows.extend(statements(&part, concept).into_iter().filter(|row| {
                !(row[1] == "broader" && removed.contains(&(row[0].clone(), row[2].clone())))
            }));
        }
        let name = |place: usize| {
            self.subtree
                .concepts
                .get(place)
                .map_or_else(|| cell(&self.names[place]), |&concept| table_name(whole, concept))
        };
        rows.extend(added.into_iter().map(|(child, parent)| {
            vec![name(child), "broader".into(), name(parent), String::new()]
        }));
        for definition in part.definitions() {
            let term = definition
                .field
                .map_or(definition.name.clone(), |field| format!("{field}: {}", definition.name));
            let (relation, meaning) = match definition.meaning {
                Meaning::Range(range) => ("range", range.to_string()),
                Meaning::Alternatives(text) | Meaning::Conditions(text) => ("means", text),
            };
            rows.push(vec![cell(&term), relation.into(), meaning, String::new()]);
        }
        Ok(csv(rows))
    }

    /// The original lines but for the links that go, then more stanzas, which OBO merges by their ids.
    fn obo(&self, inputs: &[&Input]) -> String {
        let ((removed, added), ontology) = (self.changes(), self.subtree.ontology);
        let (mut text, mut term) = (String::new(), None);
        for line in inputs.iter().flat_map(|input| input.text.lines()) {
            let value =
                |tag: &str| ontology.identified(line.strip_prefix(tag)?.split_whitespace().next()?);
            if line.starts_with("id:") {
                term = value("id:");
            }
            if !term.zip(value("is_a:")).is_some_and(|link| removed.contains(&link)) {
                text.extend([line, "\n"]);
            }
        }
        for links in added.chunk_by(|a, b| a.0 == b.0) {
            let class = links[0].0;
            text += &format!("\n[Term]\nid: {}\n", self.identifier(class, "REFINED:"));
            if self.identifier(class, "REFINED:").starts_with("REFINED:") {
                text += &format!(
                    "name: {}\n",
                    self.names[class]
                        .replace('\\', "\\\\")
                        .replace('!', "\\!")
                        .replace('{', "\\{")
                        .replace(char::is_control, " ")
                );
            }
            links.iter().for_each(|&(_, parent)| {
                text += &format!("is_a: {}\n", self.identifier(parent, "REFINED:"))
            });
        }
        text
    }

    fn rdf(&self, inputs: &[&Input], format: RdfFormat) -> Result<Vec<u8>> {
        let mut graph = Graph::default();
        for input in inputs {
            if let Family::Rdf(syntax) = input.family {
                graph.read(input.name, &input.text, syntax)?;
            }
        }
        let mut writer = RdfSerializer::from_format(format).for_writer(Vec::new());
        let written =
            self.triples(&graph).iter().try_for_each(|triple| writer.serialize_triple(triple));
        written.and_then(|()| writer.finish()).map_err(|cause| {
            Error::Unfit(format!("the ontology cannot be written as {}: {cause}", format.name()))
        })
    }

    /// The graph's triples but for the links that go, and those that come in the same vocabulary.
    fn triples(&self, graph: &Graph) -> Vec<Triple> {
        let ((removed, added), ontology) = (self.changes(), self.subtree.ontology);
        let concept = |node| ontology.identified(graph.iri(node)?);
        let (mut triples, mut relations) = (Vec::new(), HashMap::default());
        for (subject, predicate, object) in graph.triples() {
            let relation = graph.local_name(predicate);
            let link = concept(subject)
                .zip(concept(object))
                .map(|(a, b)| if relation == "narrower" { (b, a) } else { (a, b) });
            match (
                link.filter(|link| {
                    removed.contains(link)
                        && matches!(relation, "type" | "subClassOf" | "broader" | "narrower")
                }),
                NamedOrBlankNode::try_from(graph.term(subject).clone()),
            ) {
                (Some((child, _)), _) => _ = relations.insert(child, relation),
                (None, Ok(subject)) => triples.extend(graph.iri(predicate).map(|iri| {
                    Triple::new(subject, NamedNode::new_unchecked(iri), graph.term(object).clone())
                })),
                (None, Err(_)) => {}
            }
        }
        let skos = |name| NamedNode::new_unchecked(format!("{SKOS}{name}"));
        let (class, label, broader) =
            match relations.values().any(|&relation| matches!(relation, "broader" | "narrower")) {
                true => (skos("Concept"), skos("prefLabel"), skos("broader")),
                false => (
                    NamedNode::new_unchecked("http://www.w3.org/2002/07/owl#Class"),
                    rdfs::LABEL.into(),
                    rdfs::SUB_CLASS_OF.into(),
                ),
            };
        let prefix = format!("{}-refined-", self.identifier(0, ""));
        let node = |place| NamedNode::new_unchecked(self.identifier(place, &prefix));
        for place in (0..self.names.len()).filter(|&place| {
            self.subtree
                .concepts
                .get(place)
                .is_none_or(|&concept| ontology.identifier(concept).is_none())
        }) {
            triples.push(Triple::new(node(place), rdf_terms::TYPE, class.clone()));
            triples.push(Triple::new(
                node(place),
                label.clone(),
                Term::from(Literal::from(&*self.names[place])),
            ));
        }
        for (child, parent) in added {
            let is_individual =
                self.subtree.concepts.get(child).and_then(|child| relations.get(child))
                    == Some(&"type");
            triples.push(Triple::new(
                node(child),
                if is_individual { rdf_terms::TYPE.into() } else { broader.clone() },
                node(parent),
            ));
        }
        triples
    }
}

/// What a table calls a concept.
fn table_name(ontology: &Ontology, concept: ConceptId) -> String {
    let label = ontology.label(concept);
    cell(&ontology.sense_name(label, concept).unwrap_or_else(|| label.into()))
}

/// The rows that give a concept its labels and the user's edges from it. Each edge has a twin, so
/// only one of the two is written.
fn statements(ontology: &Ontology, concept: ConceptId) -> Vec<Vec<String>> {
    let row = |relation: &str, other: String, degree: Degree| {
        let degree = if degree == Degree::ONE { String::new() } else { degree.to_string() };
        vec![table_name(ontology, concept), relation.into(), other, degree]
    };
    let is_users = concept.synset().is_none();
    let labels = ontology
        .labels(concept)
        .skip(1)
        .take_while(|_| is_users)
        .map(|label| row("same as", cell(label), Degree::ONE));
    let edges = ontology.own_edges(concept).filter_map(|edge| {
        let relation = match edge.relation {
            Relation::Broader => "broader",
            Relation::Equivalent if edge.target < concept => "same as",
            Relation::Related | Relation::Derived if edge.target < concept => "overlaps",
            _ => return None,
        };
        Some(row(relation, table_name(ontology, edge.target), edge.degree))
    });
    let mut rows: Vec<_> = labels.chain(edges).collect();
    if is_users && rows.is_empty() && ontology.own_edges(concept).next().is_none() {
        rows.push(row("", String::new(), Degree::ONE));
    }
    rows
}

/// An ontology table that puts a context's objects under a class, for a class that no vocabulary
/// has. An attribute that names another object is a class above those that have it.
pub fn hierarchy_of(class: &str, context: &Context) -> String {
    let objects: HashSet<_> = context.objects.iter().collect();
    let rows = context
        .objects
        .iter()
        .zip(&context.rows)
        .filter(|(object, _)| !object.eq_ignore_ascii_case(class))
        .flat_map(|(object, row)| {
            let mut parents: Vec<_> = row
                .iter()
                .map(|&place| &context.attributes[place])
                .filter(|name| *name != object && objects.contains(name))
                .map(String::as_str)
                .collect();
            parents.extend(parents.is_empty().then_some(class));
            parents
                .into_iter()
                .map(move |parent| vec![cell(object), "broader".into(), cell(parent)])
        });
    csv([["term", "relation", "other"].map(String::from).to_vec()].into_iter().chain(rows))
}

/// A name that neither a spreadsheet takes for a formula nor Porul for a comment. Names are matched
/// by their words, so the apostrophe changes nothing.
pub(super) fn cell(name: &str) -> String {
    format!("{}{name}", if name.starts_with(['=', '+', '-', '@', '#']) { "'" } else { "" })
}

pub(super) fn csv(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.into_iter()
        .for_each(|row| writer.write_record(row).expect("rows of one length, written to memory"));
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}

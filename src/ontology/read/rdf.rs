//! SKOS, OWL and RDF Schema: which resources are concepts, what they are called, how they link.
//!
//! Triples come in any order, so they are first gathered, with resources numbered, and then read.
//! Unlike `source::graph`, this keeps only labels and links, since a
//! thesaurus is mostly notes.

use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::FileReport;
use super::vocabulary::{self, Kind, Role};
use crate::ontology::draft::{Draft, Rank};
use crate::ontology::{ConceptId, Degree, Edge, Relation, wordnet};
use crate::source::Error;
use crate::source::rdf::{self, NamedOrBlankNode, RdfFormat, Term, Triple};

type Node = usize;

pub(super) fn read(
    text: &str,
    format: RdfFormat,
    draft: &mut Draft,
    report: &mut FileReport,
) -> Result<(), Error> {
    let mut graph = Graph::default();
    let read = rdf::read(text, format, |triple| graph.add(triple));
    read.map_err(|fault| fault.in_file(&report.name))?;
    graph.classify();
    graph.report(report);
    graph.write(draft);
    Ok(())
}

#[derive(Clone, Copy, Default)]
struct Resource {
    named: bool,
    /// One bit for each [`Kind`] that it has.
    kinds: u16,
    has_label: bool,
    has_english_label: bool,
}

impl Resource {
    fn is(self, kind: Kind) -> bool {
        self.kinds & 1 << kind as u16 != 0
    }

    fn is_concept(self) -> bool {
        let excluded = [Kind::ObjectProperty, Kind::Other, Kind::Deprecated];
        self.named && self.kinds != 0 && !excluded.into_iter().any(|kind| self.is(kind))
    }

    /// Whether its IRI may serve as a label. SKOS makes no promise that an IRI can be read.
    fn needs_local_name(self, name: &str) -> bool {
        let opaque = name.bytes().filter(u8::is_ascii_digit).count() > 2 || self.is(Kind::Concept);
        let described = self.kinds != 1 << Kind::Mentioned as u16;
        described && (!self.has_label || !self.has_english_label && !opaque)
    }
}

#[derive(Default)]
struct Graph {
    /// IRIs, and blank nodes as `_:name`.
    nodes: HashMap<Box<str>, Node>,
    resources: Vec<Resource>,
    /// Hashes of the triples, since a graph holds each once however often a file repeats it.
    seen: HashSet<u64>,
    /// Each predicate's role, and how often it was met where it had none.
    predicates: HashMap<String, (Role, usize)>,
    /// A resource, what a text is to it, whether that is in English, and the text.
    texts: Vec<(Node, Role, bool, Box<str>)>,
    links: Vec<(Node, Role, Node)>,
    /// The links that make up lists and restrictions.
    parts: HashMap<(Node, Role), Node>,
    part_properties: HashSet<Node>,
}

impl Graph {
    fn node(&mut self, name: &str) -> Node {
        if let Some(&node) = self.nodes.get(name) {
            return node;
        }
        let kinds = if rdf::is_built_in(name) { 1 << Kind::Other as u16 } else { 0 };
        self.resources.push(Resource {
            named: !name.starts_with("_:"),
            kinds,
            ..Resource::default()
        });
        self.nodes.insert(name.into(), self.resources.len() - 1);
        self.resources.len() - 1
    }

    fn mark(&mut self, node: Node, kind: Kind) {
        self.resources[node].kinds |= 1 << kind as u16;
    }

    fn add(&mut self, Triple { subject, predicate, object }: Triple) {
        let subject = match subject {
            NamedOrBlankNode::NamedNode(iri) => self.node(iri.as_str()),
            blank => self.node(&blank.to_string()),
        };
        let (value, tag) = match &object {
            Term::NamedNode(iri) => (iri.as_str(), "<"),
            Term::BlankNode(blank) => (blank.as_str(), "_"),
            Term::Literal(literal) => {
                (literal.value(), literal.language().unwrap_or(literal.datatype().as_str()))
            }
        };
        let parts = [predicate.as_str(), value, tag];
        let mix = |hash, part: &&str| xxh3_64_with_seed(part.as_bytes(), hash);
        if !self.seen.insert(parts.iter().fold(subject as u64, mix)) {
            return;
        }
        let entry = self.predicates.entry(predicate.into_string());
        let (role, unused) = entry.or_insert_with_key(|iri| (vocabulary::role(iri), 0));
        match (*role, &object) {
            (Role::Note, _) => {}
            (Role::Deprecated, _) if matches!(value, "true" | "1") => {
                self.mark(subject, Kind::Deprecated)
            }
            (
                role @ (Role::Label(_) | Role::Synonym(..) | Role::LiteralForm),
                Term::Literal(literal),
            ) => {
                let is_english =
                    literal.language().is_none_or(|tag| tag == "en" || tag.starts_with("en-"));
                self.texts.push((subject, role, is_english, value.into()));
            }
            (Role::Unknown, _) | (_, Term::Literal(_)) => *unused += 1,
            (role, Term::NamedNode(_)) => self.link(subject, role, value),
            (role, blank) => self.link(subject, role, &blank.to_string()),
        }
    }

    fn link(&mut self, subject: Node, role: Role, name: &str) {
        if role == Role::Type
            && let Some(kind) = vocabulary::kind(name)
        {
            return self.mark(subject, kind);
        }
        let object = self.node(name);
        if role == Role::OnProperty && super::is_part_whole(rdf::local_name(name)) {
            self.part_properties.insert(object);
        }
        match role {
            Role::First
            | Role::Rest
            | Role::Intersection
            | Role::Union
            | Role::OnProperty
            | Role::Filler => {
                self.parts.insert((subject, role), object);
                // A named class may be defined in place, with no class expression between.
                if matches!(role, Role::Intersection | Role::Union) {
                    self.links.push((subject, Role::EquivalentClass, subject));
                }
            }
            _ => self.links.push((subject, role, object)),
        }
    }

    /// Infers the kinds that files leave unsaid, and turns SKOS-XL labels into plain ones.
    fn classify(&mut self) {
        let forms = self.texts.extract_if(.., |text| text.1 == Role::LiteralForm);
        let forms: HashMap<_, _> =
            forms.map(|(node, _, is_english, text)| (node, (is_english, text))).collect();
        forms.keys().for_each(|&node| self.mark(node, Kind::Other));
        for index in 0..self.links.len() {
            let (subject, role, object) = self.links[index];
            let is = |node: Node, kind| self.resources[node].is(kind);
            let kinds = match role {
                Role::Type if is(subject, Kind::Other) || is(object, Kind::Other) => continue,
                Role::Type if is(object, Kind::Class) => [Kind::Individual, Kind::Implied],
                // A second type of a SKOS concept sorts the thesaurus's records, not their subjects.
                Role::Type if is(subject, Kind::Concept) => continue,
                Role::Type | Role::SubClass | Role::Broader | Role::Narrower => [Kind::Implied; 2],
                Role::SubProperty => [Kind::Other; 2],
                Role::Label(_) => {
                    let form = forms.get(&object).cloned();
                    self.texts
                        .extend(form.map(|(is_english, text)| (subject, role, is_english, text)));
                    continue;
                }
                // The far end of a mapping belongs to another vocabulary, which will name it.
                _ => [Kind::Mentioned; 2],
            };
            self.mark(subject, kinds[0]);
            self.mark(object, kinds[1]);
        }
        for &(node, role, is_english, _) in
            self.texts.iter().filter(|text| matches!(text.1, Role::Label(_)))
        {
            let resource = &mut self.resources[node];
            resource.has_label = true;
            resource.has_english_label |= is_english && role == Role::Label(Rank::Preferred);
            resource.kinds |= 1 << Kind::Mentioned as u16;
        }
    }

    fn report(&self, report: &mut FileReport) {
        report.count("triples", self.seen.len());
        let named = |kind| {
            self.resources.iter().filter(|resource| resource.named && resource.is(kind)).count()
        };
        report.count("concepts", named(Kind::Concept));
        report.count("classes", named(Kind::Class));
        report.count("individuals", named(Kind::Individual));
        report.count("object properties", named(Kind::ObjectProperty));
        report.count("deprecated terms left out", named(Kind::Deprecated));
        let is_named = |node: Node| self.resources[node].named;
        let links = self
            .links
            .iter()
            .filter(|link| link.1 != Role::SubClass || is_named(link.0) && is_named(link.2));
        let counted = links.filter_map(|&(subject, role, object)| match role {
            Role::Broader => Some(("broader links", subject, object)),
            Role::Narrower => Some(("broader links", object, subject)),
            Role::SubClass => Some(("subclass links", subject, object)),
            Role::SubProperty => Some(("subproperty links", subject, object)),
            Role::Related => Some(("related links", subject, object)),
            _ => None,
        });
        counted.collect::<HashSet<_>>().into_iter().for_each(|(what, ..)| report.count(what, 1));
        for (iri, &(_, unused)) in &self.predicates {
            let name = rdf::local_name(iri);
            report.ignore(if name == "imports" { super::IMPORTS } else { name }, unused);
        }
    }

    fn write(&self, draft: &mut Draft) {
        let mut iris = vec![""; self.resources.len()];
        self.nodes.iter().for_each(|(iri, &node)| iris[node] = iri);
        let concept = |(iri, resource): (&&str, &Resource)| {
            resource
                .is_concept()
                .then(|| wordnet::synset_of_iri(iri).unwrap_or_else(|| draft.identified(iri)))
        };
        let concepts: Vec<Option<ConceptId>> =
            iris.iter().zip(&self.resources).map(concept).collect();

        for (node, role, is_english, text) in &self.texts {
            match (concepts[*node], *role) {
                (Some(concept), Role::Label(Rank::Preferred)) if !is_english => {
                    draft.label(concept, Rank::OtherLanguage, text)
                }
                (Some(concept), Role::Label(rank)) => draft.label(concept, rank, text),
                (Some(concept), Role::Synonym(relation, degree)) => {
                    draft.near_synonym(concept, relation, text, degree)
                }
                _ => {}
            }
        }
        for ((iri, resource), concept) in iris.iter().zip(&self.resources).zip(&concepts) {
            if let Some(concept) = *concept
                && resource.needs_local_name(rdf::local_name(iri))
            {
                let rank = if resource.has_label { Rank::LocalName } else { Rank::Fallback };
                draft.label(concept, rank, &rdf::readable_name(iri));
            }
        }
        for &(subject, role, object) in &self.links {
            let Some(source) = concepts[subject] else {
                continue;
            };
            for (relation, degree, target) in self.edges(subject, role, object) {
                if let Some(target) = concepts[target] {
                    draft.link(source, relation, target, degree);
                }
            }
        }
    }

    /// The edges that one link stands for: itself, or the named parts of a class expression.
    fn edges(&self, subject: Node, role: Role, object: Node) -> Vec<(Relation, Degree, Node)> {
        let is_class_axiom = matches!(role, Role::SubClass | Role::EquivalentClass | Role::Type);
        if !is_class_axiom || self.resources[object].named && object != subject {
            return Vec::from_iter(
                role.edge().map(|(relation, degree)| (relation, degree, object)),
            );
        }
        let mut edges = Vec::new();
        let members = self.members(object, Role::Intersection).chain([object]);
        for member in members.filter(|&member| member != subject) {
            let property = self.parts.get(&(member, Role::OnProperty));
            let whole = self
                .parts
                .get(&(member, Role::Filler))
                .filter(|_| property.is_some_and(|p| self.part_properties.contains(p)));
            edges.push(whole.map_or((Relation::Broader, Degree::ONE, member), |&whole| {
                (Relation::Related, Edge::RELATED, whole)
            }));
        }
        if role == Role::EquivalentClass {
            edges.extend(
                self.members(object, Role::Union)
                    .map(|member| (Relation::Narrower, Degree::ONE, member)),
            );
        }
        edges
    }

    /// The items of a class expression's list. A malformed list may be a loop.
    fn members(&self, expression: Node, role: Role) -> impl Iterator<Item = Node> {
        let mut seen = HashSet::default();
        let cells = std::iter::successors(self.parts.get(&(expression, role)), |&&cell| {
            self.parts.get(&(cell, Role::Rest))
        });
        cells
            .take_while(move |&&cell| seen.insert(cell))
            .filter_map(|&cell| self.parts.get(&(cell, Role::First)).copied())
    }
}

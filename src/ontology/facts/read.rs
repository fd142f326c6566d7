//! From the user's RDF files to [`Facts`].

use foldhash::{HashMap, HashSet};

use super::{Entity, Fact, Facts, Id, Kind, keys};
use crate::ontology::{ConceptId, Ontology, Relation};
use crate::source::graph::{Graph, Node};
use crate::source::rdf::{self, Term};
use crate::source::{self, NamedFile};

impl Facts {
    /// Reads the RDF among the files that `ontology` was read from.
    pub fn read(ontology: &Ontology, files: &[NamedFile]) -> Result<Self, source::Error> {
        let mut graph = Graph::default();
        for file in files {
            let text = file.text()?;
            if let Some(format) = rdf::format(&file.name, &text) {
                graph.read(&text, format).map_err(|fault| fault.in_file(&file.name))?;
            }
        }
        let mut reader = Reader {
            graph: &graph,
            ontology,
            ids: Vec::new(),
            concepts: HashMap::default(),
            facts: Self::default(),
        };
        reader.number_nodes();
        reader.read_schema();
        reader.read_statements();
        reader.link_concepts();
        reader.facts.measure_depths();
        reader.inherit_values();
        reader.add_inverses();
        reader.facts.count_uses();
        reader.facts.list_names();
        Ok(reader.facts)
    }

    /// Sets depths, and cuts each cycle where it closes.
    fn measure_depths(&mut self) {
        let mut seen = vec![false; self.entities.len()];
        let mut stack: Vec<_> = (0..self.entities.len()).map(|id| (id, false)).collect();
        while let Some((id, is_finished)) = stack.pop() {
            if is_finished {
                let mut parents = std::mem::take(&mut self.entities[id].parents);
                parents.retain(|&parent| self.entities[parent].depth > 0);
                parents.sort_unstable();
                parents.dedup();
                let depths = parents.iter().map(|&parent| self.entities[parent].depth);
                let depth = 1 + depths.max().unwrap_or(0);
                (self.entities[id].parents, self.entities[id].depth) = (parents, depth);
            } else if !std::mem::replace(&mut seen[id], true) {
                stack.push((id, true));
                stack.extend(self.entities[id].parents.iter().map(|&parent| (parent, false)));
            }
        }
    }

    /// Orders the facts, and counts what each class and property covers.
    fn count_uses(&mut self) {
        let mut uses = vec![0; self.entities.len()];
        for entity in &mut self.entities {
            entity.facts.sort_unstable();
            entity.facts.dedup_by_key(|fact| (fact.property, fact.value));
        }
        self.individuals = (0..self.entities.len())
            .filter(|&id| self.entities[id].kind == Kind::Individual)
            .collect();
        for &id in &self.individuals {
            self.lineage(id).iter().for_each(|&class| uses[class] += 1);
            for (property, facts) in self.by_property(id) {
                self.lineage(property).iter().for_each(|&above| uses[above] += facts.len());
            }
        }
        self.fact_count = self.individuals.iter().map(|&id| self.entities[id].facts.len()).sum();
        self.entities.iter_mut().zip(uses).for_each(|(entity, uses)| entity.uses = uses);
    }

    fn list_names(&mut self) {
        let entities = self.entities.iter().enumerate();
        for (id, entity) in entities.filter(|(_, entity)| entity.kind != Kind::Literal) {
            let local = entity.iri.as_deref().map(rdf::readable_name);
            let labels = entity.labels.iter().chain(&local);
            for name in labels.flat_map(|label| keys(label)).chain(entity.iri.clone()) {
                let ids = self.names.entry(name).or_default();
                if ids.last() != Some(&id) {
                    ids.push(id);
                }
            }
        }
    }
}

struct Reader<'a> {
    graph: &'a Graph,
    ontology: &'a Ontology,
    /// By node. Resources that the concept graph has merged are one entity.
    ids: Vec<Id>,
    concepts: HashMap<ConceptId, Id>,
    facts: Facts,
}

impl Reader<'_> {
    fn entity(&mut self, node: Node) -> &mut Entity {
        &mut self.facts.entities[self.ids[node]]
    }

    fn push(&mut self, entity: Entity) -> Id {
        self.facts.entities.push(entity);
        self.facts.entities.len() - 1
    }

    fn concept(&mut self, concept: ConceptId) -> Id {
        if !self.concepts.contains_key(&concept) {
            let labels = self.ontology.labels(concept).map(String::from).collect();
            let id = self.push(Entity {
                labels,
                iri: self.ontology.identifier(concept).map(String::from),
                ..Entity::default()
            });
            self.concepts.insert(concept, id);
        }
        self.concepts[&concept]
    }

    fn is_built_in(&self, node: Node) -> bool {
        self.graph.iri(node).is_some_and(rdf::is_built_in)
    }

    /// The local name of a term of RDF, RDF Schema or OWL; empty for any other.
    fn keyword(&self, node: Node) -> &str {
        if self.is_built_in(node) { self.graph.local_name(node) } else { "" }
    }

    fn number_nodes(&mut self) {
        let graph = self.graph;
        for node in graph.nodes() {
            let id = match graph.iri(node).and_then(|iri| self.ontology.identified(iri)) {
                Some(concept) => self.concept(concept),
                None => self.push(entity_of(graph, node)),
            };
            self.ids.push(id);
            let labels = &mut self.facts.entities[id].labels;
            match (graph.title(node), graph.iri(node)) {
                (Some(title), _) if !labels.iter().any(|label| label == title) => {
                    labels.insert(0, title.into())
                }
                (None, Some(iri)) if labels.is_empty() => labels.push(rdf::readable_name(iri)),
                _ => {}
            }
        }
    }

    /// Marks the classes and properties, whose own statements are no facts.
    fn read_schema(&mut self) {
        for (subject, predicate, object) in self.graph.triples() {
            match (self.keyword(predicate), self.keyword(object)) {
                ("", _) => self.entity(predicate).kind = Kind::Property,
                ("subPropertyOf", "") => {
                    let parent = self.ids[object];
                    self.entity(subject).parents.push(parent);
                    [subject, object]
                        .into_iter()
                        .for_each(|node| self.entity(node).kind = Kind::Property);
                }
                ("type", "TransitiveProperty") => self.entity(subject).is_transitive = true,
                ("type", class) if class.ends_with("Property") => {
                    self.entity(subject).kind = Kind::Property
                }
                ("type", "Class" | "Restriction" | "Ontology" | "Axiom") | ("subClassOf", _) => {
                    self.entity(subject).kind = Kind::Class
                }
                ("type", "") if !self.graph.term(object).is_literal() => {
                    self.entity(object).kind = Kind::Class
                }
                _ => {}
            }
        }
    }

    fn read_statements(&mut self) {
        for (subject, predicate, object) in self.graph.triples() {
            if !matches!(self.entity(subject).kind, Kind::Individual | Kind::Other)
                || self.graph.is_title(predicate)
            {
                continue;
            }
            let (property, value) = (self.ids[predicate], self.ids[object]);
            match (self.keyword(predicate), self.keyword(object)) {
                ("", _) => {
                    self.entity(subject).facts.push(Fact { property, value, is_inverse: false })
                }
                ("type", "") if self.graph.iri(object).is_some() => {
                    self.entity(subject).parents.push(value)
                }
                ("type", "" | "NamedIndividual" | "Thing") => {}
                _ => continue,
            }
            self.entity(subject).kind = Kind::Individual;
        }
    }

    /// Copies the concept graph's edges upward, through other vocabularies and into WordNet.
    fn link_concepts(&mut self) {
        let ontology = self.ontology;
        let mut stack: Vec<_> = ontology
            .user_concepts()
            .filter(|concept| self.concepts.contains_key(concept))
            .collect();
        while let Some(concept) = stack.pop() {
            let is_mapping =
                |target: ConceptId| concept.synset().is_none() && target.synset().is_some();
            let parents = ontology.edges(concept).filter(|edge| {
                edge.relation == Relation::Broader
                    || edge.relation.leads_up() && is_mapping(edge.target)
            });
            for parent in parents.map(|edge| edge.target) {
                if !self.concepts.contains_key(&parent) {
                    stack.push(parent);
                }
                let (child, parent) = (self.concept(concept), self.concept(parent));
                self.facts.entities[child].parents.push(parent);
                if self.facts.entities[parent].kind == Kind::Other {
                    self.facts.entities[parent].kind = Kind::Class;
                }
            }
        }
    }

    /// Gives each individual the values that its classes prescribe: every Merlot is red.
    fn inherit_values(&mut self) {
        let (graph, mut prescribed) = (self.graph, HashMap::<Id, Vec<Fact>>::default());
        for node in graph.nodes().filter(|&node| graph.iri(node).is_some()) {
            for fact in self.prescribed_by(node) {
                prescribed.entry(self.ids[node]).or_default().push(fact);
            }
        }
        for id in 0..self.facts.entities.len() {
            if self.facts.entities[id].kind == Kind::Individual {
                let classes = self.facts.lineage(id).iter();
                let inherited = classes.filter_map(|class| prescribed.get(class)).flatten();
                let inherited: Vec<_> = inherited.copied().collect();
                self.facts.entities[id].facts.extend(inherited);
            }
        }
    }

    /// The `owl:hasValue` restrictions that a resource is said to meet, alone or in an intersection.
    fn prescribed_by(&self, resource: Node) -> Vec<Fact> {
        let (graph, mut facts) = (self.graph, Vec::new());
        let (mut stack, mut seen) = (vec![resource], HashSet::default());
        while let Some(node) = stack.pop() {
            for &(predicate, object) in graph.statements(node) {
                match self.keyword(predicate) {
                    "type" | "subClassOf" | "equivalentClass" | "intersectionOf" | "first"
                    | "rest"
                        if graph.term(object).is_blank_node() && seen.insert(object) =>
                    {
                        stack.push(object)
                    }
                    "hasValue" => {
                        let properties = graph.objects(node, "onProperty");
                        for property in properties.filter(|&node| graph.iri(node).is_some()) {
                            let (property, value) = (self.ids[property], self.ids[object]);
                            facts.push(Fact { property, value, is_inverse: false });
                        }
                    }
                    _ => {}
                }
            }
        }
        facts
    }

    fn add_inverses(&mut self) {
        let mut inverses = HashMap::default();
        for (subject, predicate, object) in self.graph.triples() {
            let (property, other) = (self.ids[subject], self.ids[object]);
            match (self.keyword(predicate), self.keyword(object)) {
                ("inverseOf", _)
                    if self.graph.iri(subject).and(self.graph.iri(object)).is_some() =>
                {
                    inverses.extend([(property, other), (other, property)])
                }
                ("type", "SymmetricProperty") => inverses.extend([(property, property)]),
                _ => {}
            }
        }
        let entities = &mut self.facts.entities;
        let mut reversed = Vec::new();
        for (subject, entity) in entities.iter().enumerate() {
            for fact in &entity.facts {
                if let Some(&property) = inverses.get(&fact.property) {
                    let inverse = Fact { property, value: subject, is_inverse: true };
                    reversed.push((fact.value, inverse));
                }
            }
        }
        for (subject, fact) in reversed {
            if matches!(entities[subject].kind, Kind::Individual | Kind::Other) {
                entities[fact.property].kind = Kind::Property;
                entities[subject].kind = Kind::Individual;
                entities[subject].facts.push(fact);
            }
        }
    }
}

/// A literal, or a resource that is not in the concept graph.
fn entity_of(graph: &Graph, node: Node) -> Entity {
    let Term::Literal(literal) = graph.term(node) else {
        return Entity { iri: graph.iri(node).map(String::from), ..Entity::default() };
    };
    let number = literal.value().trim().parse::<f64>().ok();
    Entity {
        kind: Kind::Literal,
        labels: vec![literal.value().into()],
        number: number.filter(|number| number.is_finite() && !rdf::is_string(literal)),
        is_foreign: graph.is_foreign(node),
        ..Entity::default()
    }
}

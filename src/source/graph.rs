//! RDF triples gathered by subject, for readers that need all that is said of a resource at once.

use foldhash::{HashMap, HashSet};
use oxrdf::BlankNode;

use super::error::Fault;
use super::rdf::{self, RdfFormat, Term};

/// The properties that name a resource, the best first.
const TITLES: [&str; 5] = ["title", "prefLabel", "label", "name", "headline"];

/// A resource's or a literal's place in a [`Graph`], in order of first mention.
pub type Node = usize;

#[derive(Default)]
pub struct Graph {
    nodes: HashMap<Term, Node>,
    terms: Vec<Term>,
    /// Each node's distinct predicates and objects, in the order written.
    statements: Vec<Vec<(Node, Node)>>,
}

impl Graph {
    /// Adds a decoded file. Its blank nodes stay apart from those of other files.
    pub fn read(&mut self, text: &str, format: RdfFormat) -> Result<(), Fault> {
        let mut blanks = HashMap::default();
        rdf::read(text, format, |triple| {
            let terms = [triple.subject.into(), triple.predicate.into(), triple.object];
            let [subject, predicate, object] = terms.map(|term| match term {
                Term::BlankNode(blank) => *blanks.entry(blank).or_insert_with(|| self.new_blank()),
                other => self.node(other),
            });
            self.statements[subject].push((predicate, object));
        })?;
        for statements in self.statements.iter_mut().filter(|statements| statements.len() > 1) {
            let mut seen = HashSet::default();
            statements.retain(|&statement| seen.insert(statement));
        }
        Ok(())
    }

    fn new_blank(&mut self) -> Node {
        self.node(BlankNode::new_unchecked(format!("b{}", self.terms.len())).into())
    }

    fn node(&mut self, term: Term) -> Node {
        *self.nodes.entry(term).or_insert_with_key(|term| {
            self.terms.push(term.clone());
            self.statements.push(Vec::new());
            self.terms.len() - 1
        })
    }

    pub fn nodes(&self) -> std::ops::Range<Node> {
        0..self.terms.len()
    }

    pub fn term(&self, node: Node) -> &Term {
        &self.terms[node]
    }

    pub fn iri(&self, node: Node) -> Option<&str> {
        match &self.terms[node] {
            Term::NamedNode(iri) => Some(iri.as_str()),
            _ => None,
        }
    }

    /// Empty for a blank node or a literal.
    pub fn local_name(&self, node: Node) -> &str {
        self.iri(node).map_or("", rdf::local_name)
    }

    pub fn statements(&self, subject: Node) -> &[(Node, Node)] {
        &self.statements[subject]
    }

    pub fn triples(&self) -> impl Iterator<Item = (Node, Node, Node)> {
        self.nodes().flat_map(move |subject| {
            self.statements[subject]
                .iter()
                .map(move |&(predicate, object)| (subject, predicate, object))
        })
    }

    /// The objects of the predicates with this local name.
    pub fn objects(&self, subject: Node, name: &str) -> impl Iterator<Item = Node> {
        let named = move |&&(predicate, _): &&(Node, Node)| self.local_name(predicate) == name;
        self.statements[subject].iter().filter(named).map(|&(_, object)| object)
    }

    /// Whether a predicate gives its subject's name.
    pub fn is_title(&self, predicate: Node) -> bool {
        TITLES.contains(&self.local_name(predicate))
    }

    /// The best name that the graph gives a resource, in English if there is a choice.
    pub fn title(&self, subject: Node) -> Option<&str> {
        let titles = self.statements[subject].iter().filter_map(|&(predicate, object)| {
            Some((TITLES.iter().position(|&title| title == self.local_name(predicate))?, object))
        });
        // XMP lists a title's languages in an `rdf:Alt`.
        let choices = titles.flat_map(|(rank, object)| {
            let items =
                self.statements[object].iter().filter(move |_| self.terms[object].is_blank_node());
            items.map(|&(_, item)| item).chain([object]).map(move |choice| (rank, choice))
        });
        let texts = choices.filter_map(|(rank, choice)| match &self.terms[choice] {
            Term::Literal(literal) => Some(((rank, self.is_foreign(choice)), literal.value())),
            _ => None,
        });
        texts.min_by_key(|&(order, _)| order).map(|(_, text)| text)
    }

    /// Whether it is a literal marked as being in another language than English.
    pub fn is_foreign(&self, node: Node) -> bool {
        let Term::Literal(literal) = &self.terms[node] else {
            return false;
        };
        literal.language().is_some_and(|tag| !matches!(tag.split('-').next(), Some("en" | "x")))
    }
}

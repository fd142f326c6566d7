//! The graph as the readers build it, and its compilation into [`Tables`].

use foldhash::{HashMap, HashSet};

use super::labels::{self, is_acronym, name_key};
use super::tables::{Lists, Tables, sorted_map};
use super::{ConceptId, Definition, Degree, Edge, Error, Relation};
use crate::text::part_camel_case;

/// How good a label is as the name to show. The best comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Rank {
    Preferred,
    /// The end of an IRI, where no label is in English.
    LocalName,
    OtherLanguage,
    Alternative,
    /// The end of an IRI, kept only if no file gives the concept a label.
    Fallback,
}

struct Label {
    concept: ConceptId,
    rank: Rank,
    text: Box<str>,
}

#[derive(Clone, Copy)]
struct Link {
    source: ConceptId,
    edge: Edge,
}

impl Link {
    fn pair(&self) -> (ConceptId, ConceptId) {
        (self.source.min(self.edge.target), self.source.max(self.edge.target))
    }

    /// The two user concepts that this link makes one.
    fn synonyms(&self) -> Option<(usize, usize)> {
        let same = self.edge.relation == Relation::Equivalent && self.edge.degree == Degree::ONE;
        self.source.user_index().zip(self.edge.target.user_index()).filter(|_| same)
    }
}

#[derive(Default)]
pub(super) struct Draft {
    count: usize,
    identifiers: HashMap<Box<str>, ConceptId>,
    labels: Vec<Label>,
    /// The concept that a table means by a name, for the first `named_labels` labels.
    names: HashMap<String, (Rank, ConceptId)>,
    named_labels: usize,
    near_synonyms: HashMap<Box<str>, ConceptId>,
    imported: Vec<Link>,
    handwritten: Vec<Link>,
    pub definitions: Vec<Definition>,
}

impl Draft {
    /// A number that grows with every statement.
    pub fn size(&self) -> usize {
        self.labels.len() + self.imported.len() + self.handwritten.len() + self.definitions.len()
    }

    pub fn label_count(&self) -> usize {
        self.labels.len()
    }

    pub fn new_concept(&mut self) -> ConceptId {
        self.count += 1;
        ConceptId::user(self.count - 1)
    }

    /// The concept with this IRI or OBO identifier, which is new if no file has used it yet.
    pub fn identified(&mut self, identifier: &str) -> ConceptId {
        if let Some(&concept) = self.identifiers.get(identifier) {
            return concept;
        }
        let concept = self.new_concept();
        self.identifiers.insert(identifier.into(), concept);
        concept
    }

    /// The concept with this identifier or label, which is new if no file has used it yet.
    pub fn named(&mut self, name: &str) -> ConceptId {
        for Label { concept, rank, text } in &self.labels[self.named_labels..] {
            let known = self.names.entry(identity(text)).or_insert((*rank, *concept));
            *known = (*rank, *concept).min(*known);
        }
        let key = identity(name);
        let known = self.identifiers.get(name).or(self.names.get(&key).map(|(_, concept)| concept));
        let concept = known.copied().unwrap_or_else(|| {
            let concept = self.new_concept();
            self.label(concept, Rank::Preferred, name);
            self.names.insert(key, (Rank::Preferred, concept));
            concept
        });
        self.named_labels = self.labels.len();
        concept
    }

    pub fn label(&mut self, concept: ConceptId, rank: Rank, text: &str) {
        let words = text.split(|c: char| c.is_whitespace() || c.is_control());
        let text = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        if !text.is_empty() && concept.synset().is_none() {
            self.labels.push(Label { concept, rank, text: text.into() });
        }
    }

    /// Lowers the labels from number `first` on if they are all in capitals, as in many older
    /// thesauri, so that *HOTELS* is not taken for an acronym.
    pub fn lower_if_all_capitals(&mut self, first: usize) {
        let labels = &mut self.labels[first..];
        let preferred = || labels.iter().filter(|label| label.rank == Rank::Preferred);
        let is_phrase = |text: &str| text.contains(' ') && text.contains(char::is_uppercase);
        if preferred().any(|label| is_phrase(&label.text))
            && !preferred().any(|label| label.text.contains(char::is_lowercase))
        {
            labels.iter_mut().for_each(|label| label.text = label.text.to_lowercase().into());
            self.named_labels = self.named_labels.min(first);
        }
    }

    /// Adds an edge from a file whose format, not its author, chose the degree.
    pub fn link(
        &mut self,
        source: ConceptId,
        relation: Relation,
        target: ConceptId,
        degree: Degree,
    ) {
        self.imported.push(Link { source, edge: Edge { target, relation, degree } });
    }

    /// Adds a name that is close to a concept's but not the same, as a concept of its own.
    pub fn near_synonym(
        &mut self,
        concept: ConceptId,
        relation: Relation,
        text: &str,
        degree: Degree,
    ) {
        let near = self.near_synonyms.get(text).copied().unwrap_or_else(|| {
            let near = self.new_concept();
            self.label(near, Rank::Alternative, text);
            self.near_synonyms.insert(text.into(), near);
            near
        });
        self.link(concept, relation, near, degree);
    }

    /// Adds an edge that replaces the imported ones between the same two concepts.
    pub fn link_by_hand(&mut self, source: ConceptId, edge: Edge) {
        self.handwritten.push(Link { source, edge });
    }

    pub fn finish(mut self) -> Result<Tables, Error> {
        if ConceptId::user(self.count).0 > ConceptId::LIMIT {
            return Err(Error::TooLarge);
        }
        self.names = HashMap::default();
        let overridden: HashSet<_> = self.handwritten.iter().map(Link::pair).collect();
        self.imported.retain(|link| !overridden.contains(&link.pair()));
        let links = [self.imported, self.handwritten].concat();

        let (merged, count) = merge_synonyms(self.count, &links);
        let merged =
            |concept: ConceptId| concept.user_index().map_or(concept, |index| merged[index]);
        let mut labels = self.labels;
        let is_stated = |label: &&Label| label.rank != Rank::Fallback;
        let labelled: HashSet<_> =
            labels.iter().filter(is_stated).map(|label| label.concept).collect();
        labels.retain(|label| is_stated(&label) || !labelled.contains(&label.concept));
        labels.iter_mut().for_each(|label| label.concept = merged(label.concept));
        labels.sort_by_key(|label| (label.concept, label.rank));
        let labels: Vec<_> = labels.iter().map(|label| (label.concept, &*label.text)).collect();
        let mut identifiers: Vec<_> =
            self.identifiers.iter().map(|(id, &old)| (&**id, old)).collect();
        identifiers.sort_unstable();

        let (stems, spellings) = labels::compile(&labels)?;
        Ok(Tables {
            names: name_lists(count, &identifiers, &labels, merged)?,
            edges: edge_lists(count, &links, merged)?,
            stems,
            spellings,
            identifiers: sorted_map(
                identifiers.iter().map(|&(id, old)| (id, merged(old).0.into())),
            ),
            definitions: serde_json::to_vec(&self.definitions).expect("plain data").into(),
        })
    }
}

/// What two names of one concept share. An acronym is not the word that it spells.
fn identity(name: &str) -> String {
    let key = name_key(part_camel_case(name).as_deref().unwrap_or(name));
    if is_acronym(name) { key.to_uppercase() } else { key }
}

/// The final id of each draft concept once full synonyms are one, and how many concepts remain.
fn merge_synonyms(count: usize, links: &[Link]) -> (Vec<ConceptId>, usize) {
    // A union-find forest in which each concept points to an earlier one, or to itself.
    let mut earlier: Vec<usize> = (0..count).collect();
    for pair in links.iter().filter_map(Link::synonyms) {
        let [a, b] = [pair.0, pair.1].map(|mut index| {
            while earlier[index] != index {
                earlier[index] = earlier[earlier[index]];
                index = earlier[index];
            }
            index
        });
        earlier[a.max(b)] = a.min(b);
    }
    let (mut merged, mut remaining) = (Vec::with_capacity(count), 0);
    for (index, earlier) in earlier.into_iter().enumerate() {
        merged.push(if earlier == index { ConceptId::user(remaining) } else { merged[earlier] });
        remaining += usize::from(earlier == index);
    }
    (merged, remaining)
}

fn name_lists(
    count: usize,
    identifiers: &[(&str, ConceptId)],
    labels: &[(ConceptId, &str)],
    merged: impl Fn(ConceptId) -> ConceptId,
) -> Result<Lists, Error> {
    let mut first = vec![(ConceptId(u32::MAX), ""); count];
    for &(identifier, old) in identifiers.iter().filter(|(id, _)| !id.contains(char::is_control)) {
        if let Some(index) = merged(old).user_index() {
            first[index] = first[index].min((old, identifier));
        }
    }
    let (mut labels, mut seen) = (labels.iter().peekable(), HashSet::default());
    Lists::build(count, |index, list| {
        list.extend(first[index].1.bytes());
        seen.clear();
        seen.shrink_to(16);
        while let Some(&(_, label)) =
            labels.next_if(|(concept, _)| *concept == ConceptId::user(index))
        {
            if seen.insert(label) {
                list.push(b'\n');
                list.extend(label.bytes());
            }
        }
    })
}

fn edge_lists(
    count: usize,
    links: &[Link],
    merged: impl Fn(ConceptId) -> ConceptId,
) -> Result<Lists, Error> {
    let mut edges = Vec::with_capacity(links.len() * 2);
    for &Link { source, edge } in links {
        let (from, target) = (merged(source), merged(edge.target));
        // A concept said to be broader than itself is kept, as the shortest of cycles.
        let is_cycle = source == edge.target && edge.relation.inverse() != edge.relation;
        if from != target || is_cycle {
            edges.push((from, Edge { target, ..edge }));
            edges.push((target, Edge { target: from, relation: edge.relation.inverse(), ..edge }));
        }
    }
    // Of an edge given twice, the stronger stays.
    edges
        .sort_unstable_by_key(|&(source, e)| (source, e.target, e.relation, e.degree.complement()));
    edges.dedup_by_key(|&mut (source, edge)| (source, edge.target, edge.relation));
    let mut edges = edges.into_iter().peekable();
    Lists::build(ConceptId::user(count).0 as usize, |number, list| {
        while let Some((_, edge)) = edges.next_if(|(source, _)| source.0 as usize == number) {
            list.extend(edge.to_bytes());
        }
    })
}

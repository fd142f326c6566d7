//! WordNet as part of the graph: its pointers as graded edges, and the names of its senses.

use super::{ConceptId, Degree, Edge, Ontology, Relation};
use crate::lexicon::{Entry, Lexicon, Pointer, Pos, SynsetId};

pub(super) fn edges(source: SynsetId) -> impl Iterator<Item = Edge> {
    let synset = move |id| Lexicon::embedded().synset(id);
    synset(source).relations().filter_map(move |(pointer, target)| {
        use Pointer::*;
        let (relation, degree) = match pointer {
            Hypernym | InstanceHypernym => (Relation::Broader, Degree::ONE),
            Hyponym | InstanceHyponym => (Relation::Narrower, Degree::ONE),
            SimilarTo if synset(source).is_satellite() => (Relation::Broader, Edge::CLOSE),
            SimilarTo => (Relation::Narrower, Edge::CLOSE),
            Derivation | Pertainym | PertainymOf | Participle | ParticipleOf | VerbGroup => {
                (Relation::Derived, Edge::DERIVED)
            }
            MemberHolonym | SubstanceHolonym | PartHolonym | MemberMeronym | SubstanceMeronym
            | PartMeronym | AlsoSee | Attribute => (Relation::Related, Edge::RELATED),
            _ => return None,
        };
        Some(Edge { target: target.into(), relation, degree })
    })
}

/// Every sense of a word or phrase, commonest first within each part of speech.
pub(super) fn senses(name: &str) -> Vec<ConceptId> {
    let mut senses = Vec::new();
    for entry in Lexicon::embedded().lookup(name) {
        for concept in entry.synsets().iter().map(|&synset| synset.into()) {
            if !senses.contains(&concept) {
                senses.push(concept);
            }
        }
    }
    senses
}

/// Whether a name is a word of WordNet with a sense number, whether or not it has that sense.
pub(super) fn is_numbered(name: &str) -> bool {
    numbered(name).is_some()
}

/// The entry and the number in `bank#2` or `bank#v2`. Without a letter, nouns come first.
fn numbered(name: &str) -> Option<(Entry<'static>, usize)> {
    let (word, number) = name.rsplit_once('#').filter(|(word, _)| !word.ends_with(' '))?;
    let pos = number.chars().next().and_then(Pos::from_letter);
    let number = number[usize::from(pos.is_some())..].parse().ok()?;
    let mut entries = Lexicon::embedded().lookup(word).into_iter();
    Some((entries.find(|entry| pos.is_none_or(|pos| pos == entry.pos()))?, number))
}

/// The one synset that `bank#2` or the sense key `bank%1:14:00::` names.
pub(super) fn sense(name: &str) -> Option<ConceptId> {
    if name.contains('%') {
        return Some(Lexicon::embedded().sense_by_key(name)?.synset().id.into());
    }
    let (entry, number) = numbered(name)?;
    Some((*entry.synsets().get(number.checked_sub(1)?)?).into())
}

impl Ontology {
    /// The synset that `bank#2` names. A letter picks the part of speech, as in `bank#v2`.
    pub fn numbered_sense(&self, name: &str) -> Option<ConceptId> {
        sense(name)
    }

    /// The name under which [`numbered_sense`](Self::numbered_sense) finds a sense of `word`.
    pub fn sense_name(&self, word: &str, concept: ConceptId) -> Option<String> {
        let synset = concept.synset()?;
        let entries = Lexicon::embedded().lookup(word);
        let found = entries.iter().find_map(|entry| entry.sense_in(synset))?;
        let (lemma, number) = (found.entry.lemma(), found.number());
        let short = format!("{lemma}#{number}");
        let long = || format!("{lemma}#{}{number}", found.entry.pos().letter());
        Some(if sense(&short) == Some(concept) { short } else { long() })
    }

    /// A concept's label, with its sense number if it is WordNet's.
    pub(crate) fn exact_name(&self, concept: ConceptId) -> String {
        let label = self.label(concept);
        self.sense_name(label, concept).unwrap_or_else(|| label.into())
    }
}

/// The synset that an IRI such as `http://wordnet-rdf.princeton.edu/pwn30/03542333-n` names.
pub(super) fn synset_of_iri(iri: &str) -> Option<ConceptId> {
    let (offset, pos) = iri.rsplit_once("wn30/")?.1.split_once('-')?;
    let pos = Pos::from_letter(pos.parse().ok()?)?;
    Some(Lexicon::embedded().synset_at(pos, offset.parse().ok()?)?.id.into())
}

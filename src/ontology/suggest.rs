//! What an unknown name was most likely meant to be.

use super::Ontology;
use crate::lexicon::Lexicon;

/// A name that neither the user's vocabularies nor WordNet have.
#[derive(Debug, thiserror::Error)]
#[error("{name:?} is not in the ontology or in WordNet{}", did_you_mean(meant.as_ref()))]
pub struct UnknownName {
    /// As it was given.
    pub name: String,
    /// The nearest name that is known, if any is near.
    pub meant: Option<String>,
}

impl Ontology {
    pub(crate) fn unknown(&self, name: &str) -> UnknownName {
        UnknownName { name: name.into(), meant: self.nearest_label(name) }
    }

    /// The user's label, or else WordNet's word, that `name` is most likely a misspelling of.
    pub(crate) fn nearest_label(&self, name: &str) -> Option<String> {
        let labels = self.user_concepts().flat_map(|concept| self.labels(concept));
        let lemmas = Lexicon::embedded().entries().map(|entry| entry.lemma());
        let lemma =
            || nearest(&name.replace(' ', "_"), lemmas).map(|lemma| lemma.replace('_', " "));
        nearest(name, labels).map(String::from).or_else(lemma)
    }
}

/// The candidate that `name` is most likely a misspelling of, if any is close enough.
pub(crate) fn nearest<S: AsRef<str>>(
    name: &str,
    candidates: impl IntoIterator<Item = S>,
) -> Option<S> {
    let name = name.to_lowercase();
    let allowed = name.chars().count().div_ceil(3).min(4);
    let comparable = |candidate: &S| {
        candidate.as_ref().chars().count().abs_diff(name.chars().count()) <= allowed
    };
    let distances = candidates.into_iter().filter(comparable).map(|candidate| {
        (strsim::osa_distance(&name, &candidate.as_ref().to_lowercase()), candidate)
    });
    let (distance, candidate) = distances.min_by_key(|(distance, _)| *distance)?;
    (distance <= allowed).then_some(candidate)
}

/// The end of a message about an unknown name.
pub(crate) fn did_you_mean(meant: Option<impl AsRef<str>>) -> String {
    meant.map_or_else(String::new, |meant| format!("; did you mean {:?}?", meant.as_ref()))
}

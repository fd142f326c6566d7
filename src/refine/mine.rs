//! The properties that a collection gives to classes, by the actions that it applies to them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{Context, Result, Subtree, actions};
use crate::index::{self, DocId, Index};

/// A class has a property once this many documents apply the action to it.
const LEAST_DOCUMENTS: usize = 2;
/// How many actions are used when the user lists none.
const ACTIONS_CHOSEN: usize = 6;
/// Enough documents to pay for a new annotator.
const DOCUMENTS_A_TASK: usize = 2048;

/// The properties that a collection gives the classes of a subtree.
pub struct Mined {
    /// The action *chop* is the property `chopAble`.
    pub properties: Context,
    /// Each action that was found, with the number of classes that undergo it, the most first.
    pub actions: Vec<(String, usize)>,
}

impl Subtree<'_> {
    /// Mines the index for these actions or, if none are listed, for the commonest.
    /// The subtree must be of the index's ontology.
    pub fn mine(&self, index: &Index, listed: &[String]) -> Result<Mined> {
        let verbs: Vec<_> = listed.iter().map(|name| actions::verb(name)).collect();
        let docs: Vec<_> = index.docs().collect();
        let tasks = docs.par_chunks(DOCUMENTS_A_TASK).map(|docs| self.pairs(index, docs, &verbs));
        let mut pairs = tasks.collect::<index::Result<Vec<_>>>()?.concat();
        pairs.sort_unstable();

        let mut classes = BTreeMap::<&str, Vec<usize>>::new();
        for same in pairs.chunk_by(|a, b| a == b).filter(|same| same.len() >= LEAST_DOCUMENTS) {
            let (action, place) = &same[0];
            classes.entry(action).or_default().push(*place);
        }
        let mut classes = Vec::from_iter(classes);
        classes.sort_by_key(|(_, places)| Reverse(places.len()));

        let mut rows = Vec::new();
        let used = if listed.is_empty() { ACTIONS_CHOSEN } else { classes.len() };
        for (action, places) in classes.iter().take(used) {
            let row = |&place: &usize| (self.name(place).to_owned(), vec![format!("{action}Able")]);
            rows.extend(places.iter().map(row));
        }
        let actions = classes.iter().map(|(action, places)| (action.to_string(), places.len()));
        Ok(Mined { properties: Context::of([], rows), actions: actions.collect() })
    }

    /// Each action with the place of a class below the root, once for each document that pairs them.
    fn pairs(
        &self,
        index: &Index,
        docs: &[DocId],
        verbs: &[String],
    ) -> index::Result<Vec<(String, usize)>> {
        let (mut annotator, mut pairs) = (index.annotator(), Vec::new());
        for &doc in docs {
            for (concept, action) in actions::applied(&index.document(doc)?, verbs, &mut annotator)
            {
                if let Some(&place @ 1..) = self.places.get(&concept) {
                    pairs.push((action, place));
                }
            }
        }
        Ok(pairs)
    }
}

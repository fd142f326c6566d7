//! Flags the substitutions that cannot work: mascarpone cannot be sliced as the mozzarella is.

use std::collections::BTreeSet;

use super::Widening;
use crate::annotate::Annotator;
use crate::ontology::Ontology;
use crate::refine::{Context, actions};
use crate::source::Document;

impl Widening {
    /// Fills in [`blocked`](Self::blocked) from a table of what each class can undergo. The table
    /// says nothing of an action that it gives to no class, nor of a term that it has no row for.
    pub(super) fn flag(
        &mut self,
        table: &Context,
        ontology: &Ontology,
        document: &Document,
        annotator: &mut Annotator,
    ) {
        let wanted: Vec<_> = self.term.split(" | ").flat_map(|name| ontology.find(name)).collect();
        let Some(possible) = table.inherited(ontology, &wanted) else {
            return;
        };
        let verbs: Vec<_> = table.attributes.iter().map(|name| actions::verb(name)).collect();
        let possible: BTreeSet<_> = possible.into_iter().map(|place| &verbs[place]).collect();
        let applied = actions::applied(document, &verbs, annotator);
        let blocking = |item: &String| {
            let senses = ontology.find(item);
            let done = applied.iter().filter(|(thing, action)| {
                senses.contains(thing) && verbs.contains(action) && !possible.contains(action)
            });
            let done: BTreeSet<_> = done.map(|(_, action)| action.clone()).collect();
            (!done.is_empty()).then(|| (item.clone(), Vec::from_iter(done)))
        };
        self.blocked = Some(self.replace.iter().filter_map(blocking).collect());
    }
}

//! What a hit must meet whatever its score: the query's phrases, its exclusions and the theme.

use fixedbitset::FixedBitSet;

use super::{Error, Options, Result, themed};
use crate::index::{self, DocId, Index};
use crate::query::Query;

pub struct Filter<'a> {
    index: &'a Index,
    /// The documents that the operators allow, if the query has any.
    allowed: Option<FixedBitSet>,
    theme: Option<usize>,
}

impl<'a> Filter<'a> {
    pub fn new(index: &'a Index, query: &Query, options: &Options) -> Result<Self> {
        let find = |name: &String| {
            index.clouds().find(name).ok_or_else(|| Error::UnknownTheme(name.clone()))
        };
        let theme = options.theme.as_ref().map(find).transpose()?;
        let mut allowed = None;
        for stems in &query.required {
            allowed.get_or_insert_with(|| index.live()).intersect_with(&holding(index, stems)?);
        }
        for stems in &query.excluded {
            allowed.get_or_insert_with(|| index.live()).difference_with(&holding(index, stems)?);
        }
        Ok(Self { index, allowed, theme })
    }

    /// Whether it accepts every live document.
    pub fn is_open(&self) -> bool {
        self.allowed.is_none() && self.theme.is_none()
    }

    /// With a theme this reads the document's record, so ask it last.
    pub fn accepts(&self, doc: DocId) -> bool {
        self.allowed.as_ref().is_none_or(|allowed| allowed.contains(doc as usize))
            && self.theme.is_none_or(|theme| themed::belongs(self.index, doc, theme))
    }

    /// All the live documents that it accepts.
    pub fn documents(&self) -> FixedBitSet {
        let mut documents = self.allowed.clone().unwrap_or_else(|| self.index.live());
        if self.theme.is_some() {
            let refused = self.index.docs().filter(|&doc| !self.accepts(doc));
            refused.for_each(|doc| documents.remove(doc as usize));
        }
        documents
    }
}

/// The documents that hold these stems next to each other.
pub fn holding(index: &Index, stems: &[String]) -> index::Result<FixedBitSet> {
    let mut documents = FixedBitSet::with_capacity(index.lengths().len());
    documents.extend(index.phrase_postings(stems)?.iter().map(|posting| posting.doc as usize));
    Ok(documents)
}

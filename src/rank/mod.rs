//! Candidates, then reranking, then reasons. [`Searcher`] is the way in.
//!
//! A query passes three stages, each of which has a folder:
//!
//! 1. `retrieve` scores postings, and keeps the best candidates that `filter` accepts.
//! 2. `rerank` sees nothing of them but their records. It measures each [`Signal`], and their sum
//!    under the [`Weights`] is the score.
//! 3. `present` reads the stored text of the few hits that are shown, and says why each matched.
//!
//! Two more folders build other searches on these. `conditions` orders documents by their fields,
//! and widens a query that none meets. `explore` finds documents that are like one another, or that
//! are about given individuals.

mod batch;
mod bm25;
mod conditions;
mod explore;
mod filter;
mod options;
mod present;
mod ranked;
mod request;
mod rerank;
mod results;
mod retrieve;
mod searcher;
mod signals;
mod themed;
mod weights;

pub use conditions::{ConditionGrade, Fit, Relax, Relaxed, Round, Tier, Widening};
pub use explore::{About, Evidence, Group, USUAL_GROUPED_HITS};
pub use options::Options;
use ranked::Ranked;
use request::Request;
pub use rerank::{Embed, Embedding, Role};
pub use results::*;
pub use searcher::Searcher;
pub use signals::Signal;
pub(crate) use signals::Signals;
pub use weights::{Graded, Weights};

/// How many candidates are reranked. It does not follow the number of hits asked for, so that pages
/// of one result list agree.
const RERANK_DEPTH: usize = 128;
/// A long document is compared as a whole by this many of its first content words.
const PROFILED_WORDS: usize = 1000;

/// Why a search failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The query is past [`MAX_QUERY_BYTES`](crate::query::MAX_QUERY_BYTES).
    #[error("the query has {0} bytes, and the limit is {limit}", limit = crate::query::MAX_QUERY_BYTES)]
    QueryTooLong(usize),
    /// The index has no theme of this name.
    #[error("the index has no theme {0:?}; `porul themes` lists them")]
    UnknownTheme(String),
    /// The conditions, or the terms to pin, are not valid.
    #[error(transparent)]
    Conditions(#[from] crate::query::ConditionError),
    /// A constraint on individuals, or an aspect, is not valid.
    #[error(transparent)]
    About(#[from] crate::ontology::facts::Error),
    /// The index has no document with this id.
    #[error("the index has no document {0:?}; `porul search` shows each hit's id")]
    UnknownDocument(String),
    /// The page has more hits than can be grouped.
    #[error("{0} hits are too many to group; the limit is {limit}", limit = explore::MAX_GROUPED_HITS)]
    TooManyToGroup(usize),
    /// A file of weights is not valid.
    #[error("{0}")]
    Weights(String),
    /// The sentence encoder failed.
    #[error(transparent)]
    Encoder(Box<dyn std::error::Error + Send + Sync>),
    /// The index could not be read.
    #[error(transparent)]
    Index(#[from] crate::index::Error),
}

/// The result of a search.
pub type Result<T> = std::result::Result<T, Error>;

#[cfg(test)]
mod tests;

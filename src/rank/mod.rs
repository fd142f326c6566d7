//! Candidates, then reranking, then reasons.
//!
//! `retrieve` scores postings and keeps the best [`RERANK_DEPTH`] candidates. `rerank` sees nothing
//! of them but their records: it measures each [`Signal`], and their weighted sum is the score.
//! `present` reads the stored text of the few hits that are shown, and says why each matched.
//! `conditions` narrows and orders the same search by `grades` of fields, and `relax` widens it.
//! `similar` and `group` compare documents with one another, and `about` ranks them by individuals.

mod about;
mod alignment;
mod bm25;
mod chains;
mod conditions;
mod degrees;
mod encoded;
mod entities;
mod explain;
mod grades;
mod group;
mod likeness;
mod matching;
mod plan;
mod present;
mod relax;
mod rerank;
mod resemblance;
mod results;
mod retrieve;
mod searcher;
mod similar;
mod snippet;
mod sound;
mod themed;
mod weights;

pub use about::{About, Evidence};
pub use conditions::{ConditionGrade, Fit, Tier};
pub use encoded::{ENCODER_DEPTH, Embed, Embedding, Role};
pub use group::{Group, MAX_GROUPED_HITS, USUAL_GROUPED_HITS};
pub use relax::{Relax, Relaxed, Round, Widening};
pub(crate) use rerank::Ranked;
pub use results::*;
pub use searcher::{Options, Searcher};
pub(crate) use weights::Signals;
pub use weights::{Graded, Signal, Weights};

/// How many candidates are reranked. It does not follow the number of hits asked for, so that pages
/// of one result list agree.
pub const RERANK_DEPTH: usize = 128;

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
    /// The page is past [`MAX_GROUPED_HITS`].
    #[error("{0} hits are too many to group; the limit is {MAX_GROUPED_HITS}")]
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

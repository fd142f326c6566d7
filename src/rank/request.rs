//! What retrieval and reranking both work from.

use super::bm25::Bm25;
use crate::index::Index;
use crate::query::{Query, Stages};

/// One query on one index.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub index: &'a Index,
    pub query: &'a Query,
    pub stages: Stages,
    pub bm25: Bm25,
}

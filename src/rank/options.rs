//! How to search.

use std::sync::Arc;

use super::themed::HITS_FOR_THEMES;
use super::{Embed, Relax, Weights};
use crate::query::{Mode, Stage, Stages};

/// How to search.
#[derive(Clone, Debug)]
pub struct Options {
    /// Semantic search, or plain BM25.
    pub mode: Mode,
    /// Stages to switch off.
    pub without: Vec<Stage>,
    /// BM25's parameters and the weight of each signal.
    pub weights: Weights,
    /// A sentence encoder to rerank the best hits with. Keyword search never uses it.
    pub encoder: Option<Arc<dyn Embed>>,
    /// The most hits to return; 10 by default.
    pub limit: usize,
    /// How many of the best hits to pass over, for later pages.
    pub offset: usize,
    /// Only documents of the theme with this name or number.
    pub theme: Option<String>,
    /// Conditions on fields, in the syntax of `--where`. Hits then come
    /// in order of how they meet them, and the query may be empty.
    pub conditions: Option<String>,
    /// How to widen a query that no document meets.
    pub relax: Option<Relax>,
    /// Alternative constraints on the individuals that hits must be about, in the same syntax as
    /// conditions. The query may then be empty.
    pub about: Vec<String>,
    /// What hits should say about those individuals; any one will do.
    pub aspects: Vec<String>,
    /// Whether to cluster the page's hits by what they are about.
    pub group: bool,
    /// Whether to say how the query was understood, and what each score is made of.
    pub explain: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            mode: Mode::default(),
            without: Vec::new(),
            weights: Weights::default(),
            encoder: None,
            limit: 10,
            offset: 0,
            theme: None,
            conditions: None,
            relax: None,
            about: Vec::new(),
            aspects: Vec::new(),
            group: false,
            explain: false,
        }
    }
}

impl Options {
    /// How many documents must be ranked.
    pub(super) fn depth(&self) -> usize {
        self.offset.saturating_add(self.limit).max(HITS_FOR_THEMES)
    }

    /// The part of a ranking that is shown.
    pub(super) fn page<'a, T>(&self, ranking: &'a [T]) -> &'a [T] {
        let rest = ranking.get(self.offset..).unwrap_or_default();
        &rest[..rest.len().min(self.limit)]
    }

    /// Whether every stage is off, which leaves plain BM25.
    pub fn is_keyword(&self) -> bool {
        self.stages().is_keyword()
    }

    pub(crate) fn stages(&self) -> Stages {
        Stages::new(self.mode, &self.without)
    }
}

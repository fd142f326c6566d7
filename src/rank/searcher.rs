//! The way in: a query's whole path, from text to hits.

use std::sync::Arc;

use rayon::prelude::*;

use super::bm25::Bm25;
use super::encoded::{self, Embed};
use super::present::Presenter;
use super::retrieve::{Request, Retriever};
use super::{
    Error, Hit, RERANK_DEPTH, Ranked, Relax, Result, Results, Signal, Signals, Weights, explain,
    group, rerank, themed,
};
use crate::annotate::Annotator;
use crate::index::{DocId, Index};
use crate::query::{MAX_QUERY_BYTES, Mode, Query, Stage, Stages, Syntax};

/// The annotator forgets its word forms when it has this many.
const MAX_CACHED_FORMS: usize = 200_000;
/// How many of the best hits a result list's themes are taken from.
const HITS_FOR_THEMES: usize = 30;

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

    pub(crate) fn stages(&self) -> Stages {
        Stages::new(self.mode, &self.without)
    }
}

/// Searches one [`Index`]. It keeps buffers between queries, so make one for each thread and reuse it.
pub struct Searcher {
    index: Index,
    annotator: Annotator,
    retriever: Retriever,
}

impl Searcher {
    /// A searcher for this index.
    pub fn new(index: &Index) -> Self {
        Self { index: index.clone(), annotator: index.annotator(), retriever: Retriever::default() }
    }

    /// The index that it searches.
    pub fn index(&self) -> &Index {
        &self.index
    }

    /// Finds a page of hits, with the reason for each. The query may hold operators.
    pub fn search(&mut self, query: &str, options: &Options) -> Result<Results> {
        let query = self.understand(query, Syntax::Operators, options)?;
        if !options.about.is_empty() {
            return self.search_about(&query, options);
        }
        if options.conditions.is_some() || options.relax.is_some() {
            return self.search_graded(&query, options);
        }
        let (ranked, total) = self.rank(&query, options, options.depth(), None)?;
        self.results(&query, &ranked, total, options)
    }

    pub(super) fn results(
        &mut self,
        query: &Query,
        ranked: &[Ranked],
        total: usize,
        options: &Options,
    ) -> Result<Results> {
        self.index.ensure_intact()?;
        let page = ranked.iter().skip(options.offset).take(options.limit);
        let hits = self.present(query, page.clone(), options)?;
        let groups =
            options.group.then(|| group::groups(&self.index, query, page, &hits, options.stages()));
        Ok(Results {
            total,
            groups: groups.transpose()?.unwrap_or_default(),
            hits,
            words: explain::words(query, &self.index)?,
            corrections: explain::corrections(query),
            understood: options.explain.then(|| explain::understood(query, &self.index)),
            themes: themed::summary(
                &self.index,
                ranked.iter().take(HITS_FOR_THEMES).map(|ranked| ranked.doc),
            ),
            query: query.text.clone(),
            ..Results::default()
        })
    }

    /// Ranks documents for a topic of a test set: plain text in, documents and scores out.
    pub fn run(&mut self, topic: &str, options: &Options) -> Result<Vec<(DocId, f32)>> {
        let query = self.understand(topic, Syntax::Plain, options)?;
        let (ranked, _) = self.rank(&query, options, options.limit, None)?;
        self.index.ensure_intact()?;
        Ok(ranked.iter().take(options.limit).map(|ranked| (ranked.doc, ranked.score)).collect())
    }

    /// Calls `each` on every item with a searcher, on all of rayon's threads, and keeps the order.
    pub fn for_each<T: Sync, R: Send>(
        index: &Index,
        items: &[T],
        each: impl Fn(&mut Self, &T) -> R + Sync,
    ) -> Vec<R> {
        // A searcher's buffers are as long as the collection, so each thread gets only one.
        let searchers: Vec<_> =
            (0..rayon::current_num_threads()).map(|_| std::sync::Mutex::new(None)).collect();
        let with_searcher = |item| {
            let slot = &searchers[rayon::current_thread_index().unwrap_or(0)];
            let take = || slot.lock().ok().and_then(|mut slot| slot.take());
            let mut searcher = take().unwrap_or_else(|| Self::new(index));
            let result = each(&mut searcher, item);
            if let Ok(mut slot) = slot.lock() {
                *slot = Some(searcher);
            }
            result
        };
        items.par_iter().map(with_searcher).collect()
    }

    /// Reads a query into terms, senses and stand-ins.
    pub fn understand(&mut self, query: &str, syntax: Syntax, options: &Options) -> Result<Query> {
        if query.len() > MAX_QUERY_BYTES {
            return Err(Error::QueryTooLong(query.len()));
        }
        if self.annotator.form_count() > MAX_CACHED_FORMS {
            self.annotator.clear();
        }
        Ok(Query::understand(query, syntax, options.stages(), &self.index, &mut self.annotator)?)
    }

    /// At least the best `depth` documents that `filter` accepts, and how many match in all.
    pub(crate) fn rank(
        &mut self,
        query: &Query,
        options: &Options,
        depth: usize,
        filter: Option<&dyn Fn(DocId) -> bool>,
    ) -> Result<(Vec<Ranked>, usize)> {
        let (index, stages) = (&self.index, options.stages());
        let theme = self.theme(options)?;
        let accept = |doc| {
            filter.is_none_or(|filter| filter(doc))
                && theme.is_none_or(|theme| themed::belongs(index, doc, theme))
        };
        let accept =
            (filter.is_some() || theme.is_some()).then_some(&accept as &dyn Fn(DocId) -> bool);

        let bm25 =
            Bm25::new(options.weights.k1, options.weights.b, index.len(), index.mean_length());
        let depth = if stages.is_keyword() { depth } else { depth.max(RERANK_DEPTH) };
        let candidates =
            self.retriever.retrieve(index, &Request { query, stages, bm25, depth, accept })?;
        let mut ranked = if stages.is_keyword() {
            candidates
                .best
                .iter()
                .map(|&(score, doc)| Ranked { doc, score, signals: None })
                .collect()
        } else {
            rerank::rerank(index, query, &candidates, RERANK_DEPTH, bm25, &self.weights(options))?
        };
        if let Some(encoder) = options.encoder.as_deref().filter(|_| !stages.is_keyword()) {
            let weight = self.weights(options)[Signal::Encoder];
            encoded::rerank(encoder, index, &query.plain, weight, &mut ranked)?;
        }
        Ok((ranked, candidates.total))
    }

    /// Reads the stored documents and says why each matched.
    pub(crate) fn present<'a>(
        &mut self,
        query: &Query,
        page: impl Iterator<Item = &'a Ranked>,
        options: &Options,
    ) -> Result<Vec<Hit>> {
        let (mut presenter, weights) = (Presenter::new(&self.index, query), self.weights(options));
        let hit = |ranked| {
            let explanation = options
                .explain
                .then(|| explain::shares(ranked, &weights, options.stages().is_keyword()));
            Ok(Hit { explanation, ..presenter.hit(ranked, &mut self.annotator)? })
        };
        page.map(hit).collect()
    }

    pub(super) fn theme(&self, options: &Options) -> Result<Option<usize>> {
        let find = |name: &String| {
            self.index.clouds().find(name).ok_or_else(|| Error::UnknownTheme(name.clone()))
        };
        options.theme.as_ref().map(find).transpose()
    }

    pub(super) fn annotator(&mut self) -> &mut Annotator {
        &mut self.annotator
    }

    fn weights(&self, options: &Options) -> Signals {
        options.weights.in_force(&self.index, options.stages())
    }
}

//! The way in: a query's whole path, from text to hits.

use super::bm25::Bm25;
use super::filter::Filter;
use super::retrieve::{Accept, Retriever};
use super::{Error, Options, RERANK_DEPTH, Ranked, Request, Result, Results};
use super::{explore, present, rerank};
use crate::annotate::Annotator;
use crate::index::Index;
use crate::query::{MAX_QUERY_BYTES, Query, Syntax};

/// The annotator forgets its word forms when it has this many.
const MAX_CACHED_FORMS: usize = 200_000;

/// Searches one [`Index`]. It keeps buffers between queries, so make one for each thread and reuse it.
pub struct Searcher {
    index: Index,
    pub(super) annotator: Annotator,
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
        self.present(&query, &ranked, total, options)
    }

    /// Ranks documents for a topic of a test set: plain text in, ids and scores out.
    pub fn run(&mut self, topic: &str, options: &Options) -> Result<Vec<(&str, f32)>> {
        let query = self.understand(topic, Syntax::Plain, options)?;
        let (ranked, _) = self.rank(&query, options, options.limit, None)?;
        let ids = self.index.ids(ranked.iter().take(options.limit).map(|hit| hit.doc));
        self.index.ensure_intact()?;
        Ok(ids.into_iter().zip(ranked).map(|(id, hit)| (id, hit.score)).collect())
    }

    /// Reads a query into terms, senses and stand-ins.
    pub(crate) fn understand(
        &mut self,
        query: &str,
        syntax: Syntax,
        options: &Options,
    ) -> Result<Query> {
        if query.len() > MAX_QUERY_BYTES {
            return Err(Error::QueryTooLong(query.len()));
        }
        if self.annotator.form_count() > MAX_CACHED_FORMS {
            self.annotator.clear();
        }
        Ok(Query::understand(query, syntax, options.stages(), &self.index, &mut self.annotator)?)
    }

    /// At least the best `depth` documents, and how many match in all. They meet the query's
    /// operators and the theme, and then `also`, which is asked about no others.
    pub(crate) fn rank(
        &mut self,
        query: &Query,
        options: &Options,
        depth: usize,
        also: Option<Accept>,
    ) -> Result<(Vec<Ranked>, usize)> {
        let (index, stages) = (&self.index, options.stages());
        let bm25 = Bm25::new(options.weights.k1, options.weights.b, index);
        let request = Request { index, query, stages, bm25 };
        let filter = Filter::new(index, query, options)?;
        let accept = |doc| filter.accepts(doc) && also.is_none_or(|also| also(doc));
        let accept = (also.is_some() || !filter.is_open()).then_some(&accept as Accept);
        if stages.is_keyword() {
            let candidates = self.retriever.retrieve(request, depth, accept)?;
            return Ok((candidates.best, candidates.total));
        }
        let candidates = self.retriever.retrieve(request, depth.max(RERANK_DEPTH), accept)?;
        Ok((rerank::rerank(request, &candidates, options)?, candidates.total))
    }

    /// The page of `ranked` that the options ask for.
    pub(super) fn present(
        &mut self,
        query: &Query,
        ranked: &[Ranked],
        total: usize,
        options: &Options,
    ) -> Result<Results> {
        let Self { index, annotator, .. } = self;
        let mut results = present::results(index, query, ranked, options, annotator)?;
        if options.group {
            let page = options.page(ranked);
            results.groups = explore::groups(index, query, page, &results.hits, options.stages())?;
        }
        index.ensure_intact()?;
        Ok(Results { total, ..results })
    }
}

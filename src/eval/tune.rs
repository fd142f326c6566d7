//! Fits k1, b and the signals' weights to judgments, and measures the gain on queries kept out of the fit.

use foldhash::HashMap;

use super::Judgments;
use super::fit::{Example, fit};
use super::formula::ideal_dcg;
use super::id::escape;
use crate::index::Index;
use crate::query::{Mode, Syntax};
use crate::rank::{Graded, Options, Result, Searcher, Weights};
use crate::source::Topic;

/// Tuning aims at nDCG at this rank.
pub(super) const CUTOFF: usize = 10;
/// The queries of a single family of collections are split into this many folds.
const FOLDS: usize = 5;
const K1_GRID: [f32; 4] = [0.6, 0.9, 1.2, 1.8];
const B_GRID: [f32; 4] = [0.2, 0.4, 0.75, 0.9];
/// Other values of k1 and b are taken only if BM25 gains this many standard errors by them.
const LEAST_EVIDENCE: f64 = 2.0;

/// A judged collection to tune on.
pub struct Collection<'a> {
    /// Its documents.
    pub index: &'a Index,
    /// Its queries. Those without judgments are passed over.
    pub topics: &'a [Topic],
    /// Its judgments.
    pub judgments: &'a Judgments,
    /// Collections of one family share queries or documents, and are left out of a fit together.
    pub family: &'a str,
}

/// The outcome of tuning.
#[derive(Debug)]
pub struct Tuned {
    /// Fitted to all the judgments.
    pub weights: Weights,
    /// For each collection.
    pub scores: Vec<TunedScores>,
}

/// A collection's mean nDCG@10.
#[derive(Clone, Copy, Debug)]
pub struct TunedScores {
    /// With the weights that tuning started from.
    pub before: f64,
    /// With weights fitted without the query or, given several families, without its family.
    /// This is what to expect of new queries.
    pub cross_validated: f64,
    /// With the weights fitted to all; an overestimate.
    pub fitted: f64,
}

/// A judged query.
struct Case<'a> {
    collection: usize,
    topic: &'a Topic,
    fold: usize,
    importance: f32,
}

struct Tuner<'a> {
    collections: &'a [Collection<'a>],
    cases: Vec<Case<'a>>,
    options: &'a Options,
    /// For the starting k1 and b, then each pair of the grid: each case's score under plain BM25.
    grid: Vec<(Weights, Vec<f64>)>,
    /// The examples under each place in `grid` that has been chosen so far.
    examples: HashMap<usize, Vec<Example>>,
}

/// Tunes the weights in `options`, for its mode and stages.
pub fn tune(collections: &[Collection], options: &Options) -> Result<Tuned> {
    let mut tuner = Tuner::new(collections, options)?;
    let folds = tuner.cases.iter().map(|case| case.fold + 1).max().unwrap_or(0);
    let by_fold = (0..folds).map(|fold| tuner.fit(Some(fold))).collect::<Result<Vec<_>>>()?;
    let weights = tuner.fit(None)?;
    let before = tuner.scores(options.mode, |_| &options.weights)?;
    let cross_validated = tuner.scores(options.mode, |case| &by_fold[case.fold])?;
    let fitted = tuner.scores(options.mode, |_| &weights)?;
    let scores = (0..collections.len()).map(|collection| {
        let own = |scores: &[f64]| {
            let own =
                tuner.cases.iter().zip(scores).filter(|(case, _)| case.collection == collection);
            own.map(|(case, score)| f64::from(case.importance) * score).sum()
        };
        TunedScores {
            before: own(&before),
            cross_validated: own(&cross_validated),
            fitted: own(&fitted),
        }
    });
    Ok(Tuned { scores: scores.collect(), weights })
}

impl<'a> Tuner<'a> {
    fn new(collections: &'a [Collection], options: &'a Options) -> Result<Self> {
        let mut families: Vec<_> = collections.iter().map(|collection| collection.family).collect();
        families.sort_unstable();
        families.dedup();
        let mut cases = Vec::new();
        for (number, collection) in collections.iter().enumerate() {
            let topics: Vec<_> = collection
                .topics
                .iter()
                .filter(|topic| collection.judgments.has_query(&topic.id))
                .collect();
            let family = families.partition_point(|family| *family < collection.family);
            cases.extend(topics.iter().enumerate().map(|(place, topic)| {
                let fold = if families.len() > 1 { family } else { place % FOLDS };
                Case { collection: number, topic, fold, importance: (topics.len() as f32).recip() }
            }));
        }
        let mut tuner =
            Self { collections, cases, options, grid: Vec::new(), examples: Default::default() };
        let mut settings = vec![options.weights.clone()];
        for (k1, b) in K1_GRID.into_iter().flat_map(|k1| B_GRID.map(|b| (k1, b))) {
            let mut weights = options.weights.clone();
            (weights.k1, weights.b) = (k1, b);
            settings.push(weights);
        }
        for weights in settings {
            let scores = tuner.scores(Mode::Keyword, |_| &weights)?;
            tuner.grid.push((weights, scores));
        }
        Ok(tuner)
    }

    /// The weights fitted to every fold but one.
    fn fit(&mut self, left_out: Option<usize>) -> Result<Weights> {
        let training: Vec<usize> =
            (0..self.cases.len()).filter(|&case| Some(self.cases[case].fold) != left_out).collect();
        let chosen = self.choose_bm25(&training);
        let start = &self.grid[chosen].0;
        if self.options.mode == Mode::Keyword {
            return Ok(start.clone());
        }
        if !self.examples.contains_key(&chosen) {
            let options = Options { weights: start.clone(), ..self.options.clone() };
            let examples =
                self.for_each_case(|searcher, case| self.example(searcher, case, &options))?;
            self.examples.insert(chosen, examples);
        }
        Ok(fit(
            &training.iter().map(|&case| &self.examples[&chosen][case]).collect::<Vec<_>>(),
            start,
        ))
    }

    /// The place in the grid with the best mean gain over the start, among the clear gains.
    fn choose_bm25(&self, training: &[usize]) -> usize {
        let gain = |scores: &[f64]| {
            let gains = training.iter().map(|&case| {
                f64::from(self.cases[case].importance) * (scores[case] - self.grid[0].1[case])
            });
            let (sum, square) =
                gains.fold((0.0, 0.0), |(sum, square), gain| (sum + gain, square + gain * gain));
            if sum > LEAST_EVIDENCE * f64::sqrt(square) { sum } else { 0.0 }
        };
        let gains = self.grid.iter().map(|(_, scores)| gain(scores)).enumerate();
        gains.min_by(|a, b| b.1.total_cmp(&a.1)).map_or(0, |(place, _)| place)
    }

    fn example(&self, searcher: &mut Searcher, case: &Case, options: &Options) -> Result<Example> {
        let Collection { index, judgments, .. } = self.collections[case.collection];
        let query = searcher.understand(&case.topic.text, Syntax::Plain, options)?;
        let (ranked, _) = searcher.rank(&query, options, CUTOFF, None)?;
        let id = escape(&case.topic.id);
        let ideal = ideal_dcg(judgments.pool(&id), CUTOFF) as f32;
        let grade = judgments.grader(&id);
        let gain = |doc| grade(&escape(index.id(doc))).unwrap_or(0) as f32 / ideal.max(1.0);
        let (signals, gains) = ranked
            .into_iter()
            .filter_map(|ranked| Some((ranked.signals?.within(options.stages()), gain(ranked.doc))))
            .unzip();
        Ok(Example {
            position: Graded::position(index.mean_length()),
            importance: case.importance,
            signals,
            gains,
        })
    }

    /// Each case's nDCG in a real search.
    fn scores<'w>(
        &self,
        mode: Mode,
        weights: impl Fn(&Case) -> &'w Weights + Sync,
    ) -> Result<Vec<f64>> {
        self.for_each_case(|searcher, case| {
            let Collection { judgments, .. } = self.collections[case.collection];
            let options = Options {
                mode,
                weights: weights(case).clone(),
                limit: CUTOFF,
                ..self.options.clone()
            };
            let ranking = searcher.run(&case.topic.text, &options)?;
            Ok(judgments.ndcg(&case.topic.id, ranking.iter().map(|&(id, _)| id), CUTOFF))
        })
    }

    fn for_each_case<R: Send>(
        &self,
        each: impl Fn(&mut Searcher, &Case) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let by_collection = self.cases.chunk_by(|a, b| a.collection == b.collection);
        by_collection
            .flat_map(|cases| {
                Searcher::for_each(self.collections[cases[0].collection].index, cases, &each)
            })
            .collect()
    }
}

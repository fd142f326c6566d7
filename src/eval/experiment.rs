//! The systems that an experiment compares, and their runs.

use std::time::{Duration, Instant};

use super::run::Ranking;
use super::{Error, Result, Run};
use crate::index::Index;
use crate::query::{Mode, Stage};
use crate::rank::{Options, Searcher};
use crate::source::Topic;

/// One way of ranking.
#[derive(Clone, Debug)]
pub struct System {
    /// The name of its run.
    pub name: String,
    /// How it searches.
    pub options: Options,
}

impl System {
    /// Keyword search as the baseline, then semantic search unless `options` rule it out.
    pub fn comparison(options: &Options) -> Vec<Self> {
        let modes = [Mode::Keyword].into_iter();
        let modes = modes.chain((options.mode == Mode::Semantic).then_some(Mode::Semantic));
        modes.map(|mode| Self::in_mode(mode, options)).collect()
    }

    /// Semantic search as the baseline, so that each difference is what one stage is worth; then
    /// keyword search; then semantic search less each stage in turn.
    pub fn ablation(options: &Options) -> Vec<Self> {
        let whole = [Mode::Semantic, Mode::Keyword].map(|mode| Self::in_mode(mode, options));
        let stages = Stage::all().iter().filter(|stage| !options.without.contains(stage));
        let less = stages.map(|&stage| {
            let mut options = options.clone();
            options.without.push(stage);
            Self { name: format!("without-{}", stage.name()), options }
        });
        let unencoded = options.encoder.is_some().then(|| Self {
            name: "without-encoder".into(),
            options: Options { encoder: None, ..options.clone() },
        });
        whole.into_iter().chain(less).chain(unencoded).collect()
    }

    fn in_mode(mode: Mode, options: &Options) -> Self {
        Self {
            name: format!("{mode:?}").to_lowercase(),
            options: Options { mode, ..options.clone() },
        }
    }

    /// Answers the topics on all of rayon's threads. Also returns the mean time that one took.
    pub fn run(&self, index: &Index, topics: &[Topic]) -> Result<(Run, Duration)> {
        let answers = Searcher::for_each(index, topics, |searcher, topic| {
            let start = Instant::now();
            let hits = searcher.run(&topic.text, &self.options);
            let hits = hits.map_err(|source| Error::Search { query: topic.id.clone(), source })?;
            let time = start.elapsed();
            Ok((Ranking::of(hits.into_iter()), time))
        });
        let answers = answers.into_iter().collect::<Result<Vec<_>>>()?;
        let (rankings, times): (Vec<_>, Vec<Duration>) = answers.into_iter().unzip();
        let run = Run::of(&self.name, topics.iter().map(|topic| &*topic.id).zip(rankings));
        Ok((run, times.iter().sum::<Duration>().div_f64(times.len().max(1) as f64)))
    }
}

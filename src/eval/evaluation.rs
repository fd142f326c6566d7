//! Scoring runs against judgments, and comparing them.

use rayon::prelude::*;

use super::formula::{Formula, Grade, Judged};
use super::significance::{self, PairedTest};
use super::{Judgments, Measure, Run, id};

/// How rankings are judged: trec_eval's `-l`, `-M` and `-J`.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The lowest grade that counts as relevant. nDCG ignores it.
    pub level: u32,
    /// How many hits of each query are looked at.
    pub depth: Option<usize>,
    /// Drop hits that were not judged, after `depth`, and close the gaps.
    pub judged_only: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { level: 1, depth: None, judged_only: false }
    }
}

/// Runs and the judgments that score them. The first run is the baseline of any comparison.
///
/// Every judged query counts, scoring zero where a run has no hits for it. Other queries are ignored.
#[derive(Clone, Copy)]
pub struct Evaluation<'a> {
    /// The judgments.
    pub judgments: &'a Judgments,
    /// The runs.
    pub runs: &'a [Run],
    /// How rankings are judged.
    pub options: Options,
}

/// One run's result on one measure.
#[derive(Clone, Debug)]
pub struct Score {
    /// The figure for the whole run.
    pub value: f64,
    /// The figure for each of [`Evaluation::queries`].
    pub per_query: Vec<f64>,
    /// The difference from the baseline, in a comparison.
    pub difference: Option<f64>,
    /// The test against the baseline, in a comparison on a measure that is a mean.
    pub test: Option<PairedTest>,
}

/// The results on one measure.
#[derive(Clone, Debug)]
pub struct Scores {
    /// The measure.
    pub measure: Measure,
    /// One score for each run, in their order.
    pub runs: Vec<Score>,
}

impl<'a> Evaluation<'a> {
    /// The ids of the judged queries, in trec_eval's order.
    pub fn queries(&self) -> Vec<String> {
        self.judgments.queries().map(id::display).collect()
    }

    /// Scores every run on every measure.
    pub fn score(&self, measures: &[Measure]) -> Vec<Scores> {
        let queries: Vec<&str> = self.judgments.queries().collect();
        let score_run = |run| -> Vec<Vec<f64>> {
            queries.par_iter().map(|query| self.score_query(run, query, measures)).collect()
        };
        let values: Vec<_> = self.runs.iter().map(score_run).collect();
        let scores = |(column, measure): (usize, &Measure)| {
            let score = |rows: &Vec<Vec<f64>>| {
                let per_query: Vec<f64> = rows.iter().map(|row| row[column]).collect();
                let value = measure.summarize(&per_query);
                Score { value, per_query, difference: None, test: None }
            };
            Scores { measure: measure.clone(), runs: values.iter().map(score).collect() }
        };
        measures.iter().enumerate().map(scores).collect()
    }

    /// Scores every run and tests it against the first. Within each measure, p-values are corrected
    /// for the number of runs by Holm's method.
    pub fn compare(&self, measures: &[Measure], seed: u64) -> Vec<Scores> {
        let mut table = self.score(measures);
        table.par_iter_mut().for_each(|scores| scores.compare(seed));
        table
    }

    /// Makes the total of `num_rel` what `trec_eval -c` prints: the number of grades above 0,
    /// whatever the level, although its figures for single queries do follow the level.
    pub fn total_relevant_as_with_c(&self, table: &mut [Scores]) {
        let is_num_rel = |m: &Measure| m.formula == Formula::Relevant && m.level.is_none();
        for scores in table.iter_mut().filter(|scores| is_num_rel(&scores.measure)) {
            let pools = self.judgments.queries().flat_map(|query| self.judgments.pool(query));
            let total = pools.filter(|&&grade| grade > 0).count();
            scores.runs.iter_mut().for_each(|score| score.value = total as f64);
        }
    }

    /// The hits that count, with their grades.
    pub(super) fn graded(
        &self,
        run: &'a Run,
        query: &str,
    ) -> impl Iterator<Item = (&'a str, Grade)> {
        let Options { depth, judged_only, .. } = self.options;
        let grade_of = self.judgments.grader(query);
        let hits = run.ranking(query).take(depth.unwrap_or(usize::MAX));
        let graded = hits.map(move |document| (document, grade_of(document)));
        graded.filter(move |(_, grade)| grade.is_some() || !judged_only)
    }

    fn score_query(&self, run: &'a Run, query: &str, measures: &[Measure]) -> Vec<f64> {
        let grades: Vec<Grade> = self.graded(run, query).map(|(_, grade)| grade).collect();
        let at = |level| Judged::new(&grades, self.judgments.pool(query), level);
        let judged = at(self.options.level);
        let score = |measure: &Measure| match measure.level {
            Some(level) => at(level).score(&measure.formula),
            None => judged.score(&measure.formula),
        };
        measures.iter().map(score).collect()
    }
}

impl Score {
    /// Whether both paired tests find a difference from the baseline at the 5% level.
    pub fn is_significant(&self) -> bool {
        self.test.as_ref().is_some_and(|test| test.p_t_test.max(test.p_randomisation) < 0.05)
    }
}

impl Scores {
    fn compare(&mut self, seed: u64) {
        let Some((baseline, others)) = self.runs.split_first_mut() else {
            return;
        };
        for score in others.iter_mut() {
            score.difference = Some(significance::difference(baseline.value, score.value));
        }
        if self.measure.is_mean() {
            let test = |score: &Score| PairedTest::new(&baseline.per_query, &score.per_query, seed);
            let mut tests: Vec<_> = others.iter().map(test).collect();
            significance::correct(&mut tests);
            others.iter_mut().zip(tests).for_each(|(score, test)| score.test = Some(test));
        }
    }
}

//! The measures of one ranking, as trec_eval 10 defines them.

/// A judge's grade, or `None` for a document that was not judged.
pub(super) type Grade = Option<u32>;

/// No cutoff.
pub(super) const ALL: usize = usize::MAX;

/// A measure with its parameters. Variants are in the order in which trec_eval prints them.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub(super) enum Formula {
    Queries,
    Retrieved,
    Relevant,
    RelevantRetrieved,
    AveragePrecision,
    /// Per query, the logarithm of average precision.
    GeometricAveragePrecision,
    RPrecision,
    Bpref,
    ReciprocalRank(usize),
    InterpolatedPrecision(f64),
    Precision(usize),
    Recall(usize),
    MeanInterpolatedPrecision(Vec<f64>),
    /// With the gains that differ from their grade.
    Ndcg(Vec<(u32, f64)>),
    NdcgCut(usize),
    AveragePrecisionCut(usize),
    Success(usize),
    SetPrecision,
    SetRecall,
    /// With β², the weight of recall.
    SetF(f64),
    Unjudged(usize),
    /// ir_measures' `Judged`, which divides by the hits returned where `unj` divides by the cutoff.
    Judged(usize),
}

/// A ranking beside the judgments of its query.
pub(super) struct Judged<'a> {
    grades: &'a [Grade],
    /// The grades of all judged documents, highest first.
    pool: &'a [u32],
    /// The lowest grade that is relevant.
    level: u32,
    /// The ranks, from 1, of the relevant hits.
    found: Vec<usize>,
    /// The number of relevant documents, found or not.
    relevant: usize,
}

impl<'a> Judged<'a> {
    pub fn new(grades: &'a [Grade], pool: &'a [u32], level: u32) -> Self {
        let ranked = (1..).zip(grades);
        let found = ranked.filter(|(_, grade)| **grade >= Some(level)).map(|(rank, _)| rank);
        let relevant = pool.partition_point(|&grade| grade >= level);
        Self { grades, pool, level, found: found.collect(), relevant }
    }

    pub fn score(&self, formula: &Formula) -> f64 {
        let retrieved = self.grades.len();
        match *formula {
            Formula::Queries => 1.0,
            Formula::Retrieved => retrieved as f64,
            Formula::Relevant => self.relevant as f64,
            Formula::RelevantRetrieved => self.found.len() as f64,
            Formula::AveragePrecision => self.average_precision(ALL),
            Formula::GeometricAveragePrecision => self.average_precision(ALL).max(0.00001).ln(),
            Formula::RPrecision => self.precision(self.relevant),
            Formula::Bpref => self.bpref(),
            Formula::ReciprocalRank(k) => self.precisions(k).next().unwrap_or(0.0),
            Formula::InterpolatedPrecision(recall) => self.interpolated_precision(recall),
            Formula::Precision(k) => self.precision(k),
            Formula::Recall(k) => self.recall(k),
            Formula::MeanInterpolatedPrecision(ref recalls) => {
                let precisions = recalls.iter().rev().map(|&r| self.interpolated_precision(r));
                per(sum(precisions), recalls.len())
            }
            Formula::Ndcg(ref gains) => self.ndcg_with_gains(gains),
            Formula::NdcgCut(k) => ndcg(self.grades.iter().copied(), self.pool, k),
            Formula::AveragePrecisionCut(k) => self.average_precision(k),
            Formula::Success(k) => f64::from(self.found_by(k) > 0),
            Formula::SetPrecision => self.precision(retrieved),
            Formula::SetRecall => self.recall(ALL),
            Formula::SetF(weight) => {
                let (p, r) = (self.precision(retrieved), self.recall(ALL));
                ratio((weight + 1.0) * p * r, weight * p + r)
            }
            Formula::Unjudged(k) => per((k.min(retrieved) - self.judged_by(k)) as f64, k),
            Formula::Judged(k) => per(self.judged_by(k) as f64, k.min(retrieved)),
        }
    }

    fn found_by(&self, k: usize) -> usize {
        self.found.partition_point(|&rank| rank <= k)
    }

    fn judged_by(&self, k: usize) -> usize {
        self.grades.iter().take(k).flatten().count()
    }

    fn precision(&self, k: usize) -> f64 {
        per(self.found_by(k) as f64, k)
    }

    fn recall(&self, k: usize) -> f64 {
        per(self.found_by(k) as f64, self.relevant)
    }

    /// The precision at each relevant hit down to rank `k`.
    fn precisions(&self, k: usize) -> impl Iterator<Item = f64> {
        (1u32..).zip(&self.found[..self.found_by(k)]).map(|(n, &rank)| per(n.into(), rank))
    }

    fn average_precision(&self, k: usize) -> f64 {
        per(sum(self.precisions(k)), self.relevant)
    }

    /// The best precision once this recall is reached. trec_eval 10 rounds the number of relevant
    /// documents that takes to the nearest; version 9 nearly always rounded it up.
    fn interpolated_precision(&self, recall: f64) -> f64 {
        let needed = (recall * self.relevant as f64).round() as usize;
        self.precisions(ALL).skip(needed.saturating_sub(1)).fold(0.0, f64::max)
    }

    fn bpref(&self) -> f64 {
        let most = self.relevant.min(self.pool.len() - self.relevant);
        let (mut irrelevant_above, mut total) = (0, 0.0);
        for &grade in self.grades.iter().flatten() {
            if grade >= self.level {
                total += 1.0 - per(irrelevant_above.min(most) as f64, most);
            } else {
                irrelevant_above += 1;
            }
        }
        per(total, self.relevant)
    }

    fn ndcg_with_gains(&self, gains: &[(u32, f64)]) -> f64 {
        let gain = |grade: u32| {
            let given = gains.iter().find(|(given, _)| *given == grade);
            given.map_or(grade.into(), |&(_, gain)| gain)
        };
        let mut ideal: Vec<f64> = self.pool.iter().map(|&grade| gain(grade).max(0.0)).collect();
        ideal.sort_by(|a, b| b.total_cmp(a));
        let actual = self.grades.iter().map(|grade| grade.map_or(0.0, gain));
        ratio(dcg(actual), dcg(ideal.into_iter()))
    }
}

/// nDCG at rank `k`, where the gain is the grade. `pool` is sorted, highest first.
pub(super) fn ndcg(grades: impl Iterator<Item = Grade>, pool: &[u32], k: usize) -> f64 {
    let actual = grades.take(k).map(|grade| grade.unwrap_or(0).into());
    ratio(dcg(actual), ideal_dcg(pool, k))
}

pub(super) fn ideal_dcg(pool: &[u32], k: usize) -> f64 {
    dcg(pool.iter().take(k).map(|&grade| grade.into()))
}

fn dcg(gains: impl Iterator<Item = f64>) -> f64 {
    let ranked = (1u32..).zip(gains).filter(|&(_, gain)| gain != 0.0);
    sum(ranked.map(|(rank, gain)| gain / f64::from(rank + 1).log2()))
}

/// `Iterator::sum` starts from -0, which would be printed with its sign.
pub(super) fn sum(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, |total, value| total + value)
}

pub(super) fn mean(values: &[f64]) -> f64 {
    per(sum(values.iter().copied()), values.len())
}

fn per(total: f64, count: usize) -> f64 {
    ratio(total, count as f64)
}

/// Every measure is 0 where it would be undefined.
fn ratio(numerator: f64, denominator: f64) -> f64 {
    if denominator == 0.0 { 0.0 } else { numerator / denominator }
}

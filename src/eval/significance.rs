//! Paired tests of whether one run is better than another.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::formula::{mean, sum};

/// Differences below this are rounding error: two rankings can reach one score by different sums.
const TIE: f64 = 1e-12;
/// With this many untied queries or fewer, the randomisation test tries every assignment.
const EXACT_QUERIES: usize = 16;
/// Enough for a standard error of 0.0007 where the p-value is 0.05.
const TRIALS: usize = 100_000;

/// How a run's scores differ from the baseline's, query by query.
#[derive(Clone, Debug, Serialize)]
pub struct PairedTest {
    /// Queries on which the run is better.
    pub wins: usize,
    /// Queries on which the two are equal.
    pub ties: usize,
    /// Queries on which the run is worse.
    pub losses: usize,
    /// Student's 95% confidence interval of the mean difference. One query gives none.
    pub interval: Option<(f64, f64)>,
    /// The two-sided p-value of the paired t-test; 1 for a single query.
    pub p_t_test: f64,
    /// The two-sided p-value of Fisher's randomisation test.
    pub p_randomisation: f64,
}

impl PairedTest {
    /// Tests one run against the baseline. `seed` fixes the sample of the randomisation test.
    pub(crate) fn new(baseline: &[f64], run: &[f64], seed: u64) -> Self {
        let differences = differences(baseline, run);
        let untied: Vec<f64> = differences.iter().copied().filter(|&d| d != 0.0).collect();
        let wins = untied.iter().filter(|&&d| d > 0.0).count();
        let (interval, p_t_test) = t_test(&differences).unzip();
        Self {
            wins,
            ties: differences.len() - untied.len(),
            losses: untied.len() - wins,
            interval,
            p_t_test: p_t_test.unwrap_or(1.0),
            p_randomisation: randomisation_test(&untied, seed),
        }
    }

    /// The headings of [`cells`](Self::cells).
    pub(super) const HEADINGS: [&str; 4] =
        ["95% interval", "win/tie/loss", "p (t-test)", "p (random)"];

    /// The test as tables show it.
    pub(super) fn cells(&self) -> [String; 4] {
        let interval = self.interval.map(|(low, high)| format!("[{low:+.4}, {high:+.4}]"));
        let p = |p: f64| {
            if p < 0.0001 { "<0.0001".to_owned() } else { format!("{p:.4}") }
        };
        let outcomes = format!("{}/{}/{}", self.wins, self.ties, self.losses);
        [interval.unwrap_or_default(), outcomes, p(self.p_t_test), p(self.p_randomisation)]
    }
}

/// The run's score less the baseline's, for each query.
pub(super) fn differences(baseline: &[f64], run: &[f64]) -> Vec<f64> {
    baseline.iter().zip(run).map(|(&baseline, &run)| difference(baseline, run)).collect()
}

pub(super) fn difference(baseline: f64, run: f64) -> f64 {
    if (run - baseline).abs() < TIE { 0.0 } else { run - baseline }
}

/// Corrects the p-values of a family of tests for their number.
pub(super) fn correct(tests: &mut [PairedTest]) {
    holm(tests.iter_mut().map(|test| &mut test.p_t_test).collect());
    holm(tests.iter_mut().map(|test| &mut test.p_randomisation).collect());
}

fn holm(mut p_values: Vec<&mut f64>) {
    p_values.sort_by(|a, b| a.total_cmp(b));
    let mut highest = 0.0;
    for (remaining, p) in (1..=p_values.len()).rev().zip(p_values) {
        *p = (*p * remaining as f64).clamp(highest, 1.0);
        highest = *p;
    }
}

/// The confidence interval and the p-value, given two differences or more.
fn t_test(differences: &[f64]) -> Option<((f64, f64), f64)> {
    let n = differences.len() as f64;
    let student = StudentsT::new(0.0, 1.0, n - 1.0).ok()?;
    let mean = mean(differences);
    let variance = sum(differences.iter().map(|d| (d - mean).powi(2))) / (n - 1.0);
    let error = (variance / n).sqrt();
    if error < TIE {
        return Some(((mean, mean), f64::from(mean == 0.0)));
    }
    let margin = student.inverse_cdf(0.975) * error;
    Some(((mean - margin, mean + margin), 2.0 * student.sf(mean.abs() / error)))
}

/// The share of the ways to sign the differences whose sum is as far from zero as the one observed.
fn randomisation_test(differences: &[f64], seed: u64) -> f64 {
    let totals = if differences.len() <= EXACT_QUERIES {
        signed_sums(differences)
    } else {
        sample_signed_sums(differences, seed)
    };
    let observed = sum(differences.iter().copied()).abs();
    let as_far = totals.iter().filter(|total| total.abs() >= observed - 1e-9).count();
    as_far as f64 / totals.len() as f64
}

/// The sum under each of the 2ⁿ choices of signs, starting with all plus.
fn signed_sums(values: &[f64]) -> Vec<f64> {
    values.iter().fold(vec![0.0], |sums, value| {
        sums.iter().flat_map(|sum| [sum + value, sum - value]).collect()
    })
}

/// Sums under random signs. One random byte signs eight values at once, through a table.
fn sample_signed_sums(values: &[f64], seed: u64) -> Vec<f64> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut totals = vec![0.0; TRIALS];
    // The first trial keeps the observed signs, so that a sampled p-value is never zero.
    let mut signs = vec![0u8; TRIALS];
    for eight in values.chunks(8) {
        let sums = signed_sums(eight);
        let table: [f64; 256] = std::array::from_fn(|byte| sums[byte % sums.len()]);
        random.fill(&mut signs[1..]);
        for (total, &byte) in totals.iter_mut().zip(&signs) {
            *total += table[usize::from(byte)];
        }
    }
    totals
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Student's sleep data, whose paired test is in every statistics package's manual.
    #[test]
    fn the_tests_agree_with_the_textbook() {
        let first = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0];
        let second = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4];
        let test = PairedTest::new(&first, &second, 0);
        assert_eq!((test.wins, test.ties, test.losses), (9, 1, 0));
        let (low, high) = test.interval.unwrap();
        let printed = format!("{low:.4} {high:.4} {:.6}", test.p_t_test);
        assert_eq!(printed, "0.7001 2.4599 0.002833");
        assert_eq!(test.p_randomisation, 2.0 / 512.0);
    }

    #[test]
    fn sampling_agrees_with_trying_every_assignment() {
        let mut random = fastrand::Rng::with_seed(7);
        let differences: Vec<f64> = (0..18).map(|_| random.f64() - 0.4).collect();
        let total = |signs: u32| {
            let signed = |(bit, d): (usize, &f64)| if signs >> bit & 1 == 0 { *d } else { -d };
            sum(differences.iter().enumerate().map(signed)).abs()
        };
        let observed = total(0);
        let as_far = (0..1 << 18).filter(|&signs| total(signs) >= observed).count();
        let exact = as_far as f64 / f64::from(1 << 18);
        assert!((0.01..0.99).contains(&exact));
        assert!((randomisation_test(&differences, 1) - exact).abs() < 0.005);
    }

    #[test]
    fn holm_steps_down_and_keeps_the_order() {
        let mut p_values = [0.25, 0.0625, 0.1875, 0.75];
        holm(p_values.iter_mut().collect());
        assert_eq!(p_values, [0.5625, 0.25, 0.5625, 0.75]);
    }

    #[test]
    fn equal_runs_and_single_queries_are_not_significant() {
        let equal = PairedTest::new(&[0.1 + 0.2, 0.5], &[0.3, 0.5], 0);
        assert_eq!((equal.ties, equal.p_t_test, equal.p_randomisation), (2, 1.0, 1.0));
        let single = PairedTest::new(&[0.0], &[1.0], 0);
        assert_eq!((single.interval, single.p_t_test, single.p_randomisation), (None, 1.0, 1.0));
    }
}

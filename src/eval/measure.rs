//! The names of measures, in trec_eval's spelling and in that of ir_measures.

use std::str::FromStr;

use super::formula::{ALL, Formula, mean, sum};
use super::id::quote;
use super::{Error, Result};

const CUTOFFS: &str = "5,10,15,20,30,100,200,500,1000";
const RECALL_LEVELS: &str = "0,0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9,1";

/// trec_eval's default measures, which it calls `official`.
const OFFICIAL: &str =
    "runid num_q num_ret num_rel num_rel_ret map gm_map Rprec bpref recip_rank iprec_at_recall P";
/// The others that we have.
const FURTHER: &str = "recall 11pt_avg ndcg ndcg_cut map_cut success set_P set_recall set_F unj";

/// One figure that can be computed for a run, such as `P_10`.
#[derive(Clone, Debug, PartialEq)]
pub struct Measure {
    name: String,
    pub(super) formula: Formula,
    /// The measure's own lowest relevant grade, as in `AP(rel=2)`.
    pub(super) level: Option<u32>,
}

impl Measure {
    fn new(name: impl Into<String>, formula: Formula) -> Self {
        Self { name: name.into(), formula, level: None }
    }

    /// The name, in the spelling in which it was asked for.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it counts things, so that queries are summed and not averaged.
    pub(super) fn is_count(&self) -> bool {
        use Formula::{Queries, Relevant, RelevantRetrieved, Retrieved};
        matches!(self.formula, Queries | Retrieved | Relevant | RelevantRetrieved)
    }

    /// Whether its value for a single query is worth showing.
    pub(super) fn is_per_query(&self) -> bool {
        !matches!(self.formula, Formula::Queries | Formula::GeometricAveragePrecision)
    }

    /// Whether the figure for a run is the mean over its queries, as the paired tests assume.
    pub(super) fn is_mean(&self) -> bool {
        self.is_per_query() && !self.is_count()
    }

    /// A value as trec_eval prints it.
    pub(super) fn format(&self, value: f64) -> String {
        format!("{value:.*}", self.decimals())
    }

    /// A difference between two values, with its sign.
    pub(super) fn format_difference(&self, difference: f64) -> String {
        format!("{difference:+.*}", self.decimals())
    }

    fn decimals(&self) -> usize {
        if self.is_count() { 0 } else { 4 }
    }

    /// The figure for a run, from those of its queries.
    pub(super) fn summarize(&self, values: &[f64]) -> f64 {
        match self.formula {
            Formula::GeometricAveragePrecision => mean(values).exp(),
            _ if self.is_count() => sum(values.iter().copied()),
            _ => mean(values),
        }
    }
}

/// The measures that a list of names stands for.
#[derive(Clone, Debug, Default)]
pub struct Measures {
    /// In the order asked for, without repeats.
    pub list: Vec<Measure>,
    /// Whether `runid` was asked for, which trec_eval counts as a measure.
    pub run_id: bool,
}

impl Measures {
    /// The measures by which runs are compared unless others are named.
    pub const HEADLINE: &str = "nDCG@10 AP RR P@10 R@100";

    /// Puts the measures in the fixed order of trec_eval's output.
    pub fn sort(&mut self) {
        let order = |a: &Measure, b: &Measure| a.formula.partial_cmp(&b.formula);
        self.list.sort_by(|a, b| order(a, b).expect("parameters are finite"));
    }

    fn add(&mut self, name: &str) -> Result<()> {
        let group = match name {
            "runid" => {
                self.run_id = true;
                return Ok(());
            }
            "official" => OFFICIAL.to_owned(),
            "all_trec" => format!("{OFFICIAL} {FURTHER}"),
            _ => {
                let measures = trec_eval(name).or_else(|| Some(vec![ir_measures(name)?]));
                for measure in measures.ok_or_else(|| unsupported(name))? {
                    if !self.list.contains(&measure) {
                        self.list.push(measure);
                    }
                }
                return Ok(());
            }
        };
        group.split(' ').try_for_each(|name| self.add(name))
    }
}

/// Names separated by spaces: `map P.5,10 ndcg_cut_10 nDCG@10 AP(rel=2)`.
impl FromStr for Measures {
    type Err = Error;

    fn from_str(names: &str) -> Result<Self> {
        let mut measures = Self::default();
        names.split_whitespace().try_for_each(|name| measures.add(name))?;
        if measures.list.is_empty() && !measures.run_id {
            return Err(unsupported(names));
        }
        Ok(measures)
    }
}

fn unsupported(name: &str) -> Error {
    Error::Measure(format!(
        "the measure {} is not supported; choose from {}, with cutoffs above 0 as in P.5,10, \
         or names such as nDCG@10, AP, RR@10, P@5 and R@100",
        quote(name),
        format!("{OFFICIAL} {FURTHER}").replace(' ', ", "),
    ))
}

/// `P`, `P.5,10`, or `P_5` as it is printed.
fn trec_eval(name: &str) -> Option<Vec<Measure>> {
    let split = |(family, parameters)| family_of(family, Some(parameters));
    family_of(name, None)
        .or_else(|| name.split_once('.').and_then(split))
        .or_else(|| name.rsplit_once('_').and_then(split))
}

fn family_of(family: &str, parameters: Option<&str>) -> Option<Vec<Measure>> {
    let or = |default| parameters.unwrap_or(default);
    let at_cutoffs = |default, formula: fn(usize) -> Formula| {
        let at = |k| Measure::new(format!("{family}_{k}"), formula(k));
        list(or(default), |k| cutoff(k).map(at))
    };
    let formula = match (family, parameters) {
        ("P", _) => return at_cutoffs(CUTOFFS, Formula::Precision),
        ("recall", _) => return at_cutoffs(CUTOFFS, Formula::Recall),
        ("ndcg_cut", _) => return at_cutoffs(CUTOFFS, Formula::NdcgCut),
        ("map_cut", _) => return at_cutoffs(CUTOFFS, Formula::AveragePrecisionCut),
        ("success", _) => return at_cutoffs("1,5,10", Formula::Success),
        ("unj", _) => return at_cutoffs("5,10,20", Formula::Unjudged),
        ("iprec_at_recall", _) => {
            let at =
                |r| Measure::new(format!("{family}_{r:.2}"), Formula::InterpolatedPrecision(r));
            return list(or(RECALL_LEVELS), |level| recall_level(level).map(at));
        }
        ("11pt_avg", _) => {
            Formula::MeanInterpolatedPrecision(list(or(RECALL_LEVELS), recall_level)?)
        }
        ("set_F", _) => Formula::SetF(number(or("1")).filter(|&weight| weight >= 0.0)?),
        ("ndcg", Some(gains)) => Formula::Ndcg(list(gains, gain)?),
        ("ndcg", None) => Formula::Ndcg(Vec::new()),
        ("num_q", None) => Formula::Queries,
        ("num_ret", None) => Formula::Retrieved,
        ("num_rel", None) => Formula::Relevant,
        ("num_rel_ret", None) => Formula::RelevantRetrieved,
        ("map", None) => Formula::AveragePrecision,
        ("gm_map", None) => Formula::GeometricAveragePrecision,
        ("Rprec", None) => Formula::RPrecision,
        ("bpref", None) => Formula::Bpref,
        ("recip_rank", None) => Formula::ReciprocalRank(ALL),
        ("set_P", None) => Formula::SetPrecision,
        ("set_recall", None) => Formula::SetRecall,
        _ => return None,
    };
    let name = parameters.map_or(family.to_owned(), |parameters| format!("{family}_{parameters}"));
    Some(vec![Measure::new(name, formula)])
}

/// `AP`, `nDCG@10` or `P(rel=2)@5`, in any letter case.
fn ir_measures(name: &str) -> Option<Measure> {
    let lower = name.to_ascii_lowercase();
    let (head, at) = lower.split_once('@').map_or((&*lower, None), |(head, at)| (head, Some(at)));
    let (family, level) = match head.split_once("(rel=") {
        Some((family, level)) => (family, Some(level.strip_suffix(')')?.parse().ok()?)),
        None => (head, None),
    };
    let formula = match (family, at) {
        ("ap" | "map", None) => Formula::AveragePrecision,
        ("ap" | "map", Some(k)) => Formula::AveragePrecisionCut(cutoff(k)?),
        ("ndcg", _) if level.is_none() => Formula::NdcgCut(at.map_or(Some(ALL), cutoff)?),
        ("rr" | "mrr", _) => Formula::ReciprocalRank(at.map_or(Some(ALL), cutoff)?),
        ("p" | "precision", Some(k)) => Formula::Precision(cutoff(k)?),
        ("r" | "recall", Some(k)) => Formula::Recall(cutoff(k)?),
        ("success", Some(k)) => Formula::Success(cutoff(k)?),
        ("judged", Some(k)) => Formula::Judged(cutoff(k)?),
        ("iprec", Some(level)) => Formula::InterpolatedPrecision(recall_level(level)?),
        ("rprec", None) => Formula::RPrecision,
        ("bpref", None) => Formula::Bpref,
        ("setp", None) => Formula::SetPrecision,
        ("setr", None) => Formula::SetRecall,
        ("setf", None) => Formula::SetF(1.0),
        ("numq", None) => Formula::Queries,
        ("numrel", None) => Formula::Relevant,
        ("numret", None) if level.is_none() => Formula::Retrieved,
        ("numret" | "numrelret", None) => Formula::RelevantRetrieved,
        _ => return None,
    };
    Some(Measure { name: name.to_owned(), formula, level })
}

fn list<T>(text: &str, item: impl Fn(&str) -> Option<T>) -> Option<Vec<T>> {
    text.split(',').map(item).collect()
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

fn cutoff(text: &str) -> Option<usize> {
    text.parse().ok().filter(|&k| k > 0)
}

fn recall_level(text: &str) -> Option<f64> {
    number(text).filter(|level| (0.0..=1.0).contains(level))
}

/// `grade=gain`.
fn gain(text: &str) -> Option<(u32, f64)> {
    let (grade, gain) = text.split_once('=')?;
    Some((grade.parse().ok()?, number(gain)?))
}

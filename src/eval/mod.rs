//! Judgments, runs, measures, significance and reports. Figures agree with trec_eval 10.
//!
//! ```no_run
//! use porul::eval::{Evaluation, Judgments, Measures, Options, Run};
//!
//! let judgments = Judgments::read("qrels.txt".as_ref(), None)?;
//! let runs = [Run::read("keyword.run".as_ref())?, Run::read("semantic.run".as_ref())?];
//! let evaluation = Evaluation { judgments: &judgments, runs: &runs, options: Options::default() };
//! let measures: Measures = "nDCG@10 AP".parse()?;
//! for scores in evaluation.compare(&measures.list, 0) {
//!     println!("{}: {:?}", scores.measure.name(), scores.runs[1].test);
//! }
//! # Ok::<(), porul::eval::Error>(())
//! ```

mod alignment;
mod evaluation;
mod experiment;
mod fit;
mod formula;
mod id;
mod judgments;
mod layouts;
mod measure;
mod output;
mod plot;
mod report;
mod run;
mod significance;
mod test_set;
mod tune;

use std::path::Path;

pub use alignment::{check_documents, check_run, check_topics};
pub use evaluation::{Evaluation, Options, Score, Scores};
pub use experiment::System;
pub use judgments::{Grades, Judgments};
pub use measure::{Measure, Measures};
pub use output::Results;
pub use report::Report;
pub use run::{Run, write_ranking};
pub use significance::PairedTest;
pub use test_set::Part;
pub use tune::{Collection, Tuned, TunedScores, tune};

use crate::source;

/// Why runs could not be scored.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file is missing or malformed.
    #[error(transparent)]
    Input(#[from] source::Error),
    /// A measure is unknown, or has parameters that make no sense.
    #[error("{0}")]
    Measure(String),
    /// The files do not use the same ids, so any score would be meaningless.
    #[error("{0}")]
    Mismatch(String),
    /// A query of an experiment could not be answered.
    #[error("query {}", id::quote(query))]
    Search {
        /// Its id.
        query: String,
        /// Why not.
        source: crate::rank::Error,
    },
}

type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    fn at(path: &Path, line: impl Into<Option<u64>>, message: impl Into<String>) -> Self {
        source::Error::malformed(path, line, message).into()
    }
}

/// Whether a line of a run or of judgments is neither blank nor a comment.
fn is_data(line: &str) -> bool {
    line.trim_start().bytes().next().is_some_and(|first| first != b'#')
}

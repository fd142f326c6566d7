//! Theme clouds: named, weighted word lists, read from the user's table or learned from a collection.

mod clouds;
mod fuzzy;
mod learn;
mod model;
mod rows;
mod shares;
mod topics;

pub use clouds::{Cloud, CloudTerm, Clouds};
pub(crate) use fuzzy::{distance, rate};
pub(crate) use learn::{MAX_SAMPLED_WORDS_EACH, sample_size};
pub(crate) use model::Model;
pub(crate) use topics::{Topic, Topics};

/// The most themes that a table may hold.
const MAX_THEMES: usize = 1000;

/// Why a table of theme clouds could not be read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The file is not a table.
    #[error(transparent)]
    Table(#[from] crate::source::Error),
    /// A row is not a theme, a term and a weight.
    #[error(
        "{file}:{line}: {cause}; each row is a theme, a term, and a weight above 0 and up to 1"
    )]
    Row {
        /// The file's name.
        file: String,
        /// The row's line.
        line: u64,
        /// What is wrong with it.
        cause: String,
    },
    /// The table has more themes than can be weighed for each candidate.
    #[error("{0} holds more than {MAX_THEMES} themes")]
    TooMany(String),
    /// The table has no rows.
    #[error("{0} holds no themes; each row is a theme, a term, and a weight above 0 and up to 1")]
    Empty(String),
}

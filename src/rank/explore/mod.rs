//! Searches that compare documents with one another, or with a description of individuals.

mod about;
mod chains;
mod group;
mod linkage;
mod resemblance;
mod similar;

pub use about::{About, Evidence};
pub use group::{Group, MAX_GROUPED_HITS, USUAL_GROUPED_HITS, groups};

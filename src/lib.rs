//! Porul finds documents by what their words mean.

pub mod annotate;
#[cfg(feature = "encoder")]
pub mod encoder;
pub mod eval;
pub mod index;
pub mod lexicon;
pub mod ontology;
pub mod query;
pub mod rank;
pub mod refine;
pub mod server;
pub mod source;
pub mod text;
pub mod themes;
mod vector;

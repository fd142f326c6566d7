//! Porul finds documents by what their words mean.

pub mod annotate;
pub mod eval;
pub mod lexicon;
pub mod ontology;
pub mod source;
pub mod text;

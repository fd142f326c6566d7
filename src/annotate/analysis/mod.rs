//! Everything that precedes the choice of senses: forms, phrases, tags and lemmas.

pub mod analyzer;
pub mod forms;
pub mod grouping;
pub mod phrases;
mod spellings;
pub mod strings;
pub mod tagged;
pub mod tagger;

//! Reads one commit: its documents, records, postings and vocabulary.

mod phrases;
pub mod postings;
pub mod reader;
pub mod segment;
mod vocabulary;

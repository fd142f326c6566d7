//! Changes an index.
//!
//! The `ledger` decides what becomes of each record, `parallel` hands the admitted ones to a
//! `segment_writer` on each thread, and the `writer` commits what those wrote.

mod compaction;
mod concepts;
mod inverter;
pub mod ledger;
mod parallel;
mod sample;
mod scope;
mod segment_writer;
pub mod settings;
mod sounds;
mod waiting;
pub mod writer;

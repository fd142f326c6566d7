//! Porul finds English and Tamil documents by what their words mean.
//!
//! [`source`] reads files into documents, [`index::Writer`] annotates and indexes them, and
//! [`rank::Searcher`] answers queries with a reason for every match. [`eval`] scores the results.
//!
//! ```
//! use porul::index::{Index, Settings, Writer};
//! use porul::query::Kind;
//! use porul::rank::{Options, Searcher};
//! use porul::source;
//!
//! # let folder = tempfile::tempdir()?;
//! let documents = source::read(&["corpora/sample".into()], &source::Options::default())?;
//! let mut writer = Writer::open(&folder, &Settings::default())?;
//! writer.read(documents, |_event| {})?;
//! writer.commit()?;
//!
//! let mut searcher = Searcher::new(&Index::open(&folder)?);
//! let best = &searcher.search("tumour", &Options::default())?.hits[0];
//! assert_eq!(best.title, "Renal neoplasms");
//! assert_eq!((&*best.matches[0].text, best.matches[0].relation), ("neoplasms", Kind::Synonym));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The stages work alone too: [`text`] tokenises and stems, [`lexicon`] is WordNet, [`ontology`] is
//! the graded concept graph, and [`annotate`] disambiguates.

pub mod annotate;
mod cache;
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

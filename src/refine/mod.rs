//! Inserts intermediate classes into a hierarchy by formal concept analysis (Dufour-Lussier,
//! Lieber, Nauer and Toussaint), so that a relaxed query widens in smaller steps.
//!
//! ```
//! use porul::ontology::Ontology;
//! use porul::refine::{Context, Subtree};
//! use porul::source::NamedFile;
//!
//! let cheeses = "brie, is a, cheese\ncheddar, is a, cheese\nricotta, is a, cheese\n";
//! let (ontology, _report) = Ontology::read(&[NamedFile::new("food.csv", cheeses)])?;
//! let actions = "brie, slice\ncheddar, slice\nricotta, beat\n";
//! let properties = Context::read(&NamedFile::new("actions.csv", actions))?;
//!
//! let refinement = Subtree::under(&ontology, "cheese")?.refine(&properties)?;
//! assert_eq!(refinement.new_classes()[0].name, "cheese_slice");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod actions;
mod context;
mod draw;
mod lattice;
mod mine;
mod refinement;
mod subtree;
mod write;

pub use context::Context;
pub use draw::{Branch, outline};
pub use lattice::{Concept, Lattice, count_concepts};
pub use mine::Mined;
pub use refinement::{NewClass, Refinement};
pub use subtree::{Link, Subtree};
pub use write::{Rewritten, hierarchy_of};

/// Why a class could not be refined.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The lattice is past a limit.
    #[error("the lattice is past the limit of {0}; use fewer properties, or a class further down")]
    TooLarge(String),
    /// The class, the properties or the output cannot be used.
    #[error("{0}")]
    Unfit(String),
    /// A file could not be read.
    #[error(transparent)]
    Source(#[from] crate::source::Error),
    /// A vocabulary could not be compiled.
    #[error(transparent)]
    Ontology(#[from] crate::ontology::Error),
    /// The index could not be read.
    #[error(transparent)]
    Index(#[from] crate::index::Error),
}

/// The result of a refinement.
type Result<T> = std::result::Result<T, Error>;

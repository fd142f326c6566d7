//! The files of an index, and how they are committed and verified.

pub mod archive;
pub mod blobs;
mod checksums;
pub mod commit;
mod directory;
pub mod folder;
pub mod record;
pub mod schema;

//! The most that one input may ask for. `docs/limits.md` lists these for users.

/// Bytes of text in one record or document.
pub const RECORD_BYTES: usize = 128 << 20;

/// Bytes in an id.
pub const ID_BYTES: usize = 8 << 10;

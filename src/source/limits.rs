//! The most that one input may ask for. `docs/limits.md` lists these for users.

use std::time::Duration;

/// Bytes of text in one record or document.
pub const RECORD_BYTES: usize = 128 << 20;

/// Bytes in an id.
pub const ID_BYTES: usize = 8 << 10;

/// Bytes in a docx, xlsx, PDF or RDF file. These are read into memory.
pub const BINARY_FILE_BYTES: usize = 1 << 30;

/// Bytes of XML in a docx or xlsx file, and of text in the cells of a sheet.
pub const UNPACKED_BYTES: usize = 1 << 30;

/// Time to open a PDF, and to read any one of its pages.
pub const PDF_STEP_TIME: Duration = Duration::from_secs(20);

/// Time to read a whole PDF.
pub const PDF_TIME: Duration = Duration::from_secs(600);

/// Memory to read a PDF, beyond twice its size.
#[cfg(unix)]
pub const PDF_MEMORY_BYTES: usize = 2 << 30;

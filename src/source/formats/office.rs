//! The zip container of docx and xlsx files.

use std::fmt::Display;
use std::io::{self, Cursor, Read};

use zip::ZipArchive;

use crate::source::error::{Cause, Fault};
use crate::source::limits::UNPACKED_BYTES;

pub(super) type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

/// Opens the container, and makes sure that its XML unpacks within the limit.
pub(super) fn open<'a>(bytes: &'a [u8], kind: &str) -> Result<Archive<'a>, Fault> {
    if bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        let message =
            format!("protected by a password, or in an older format; save it as plain {kind}");
        return Err(Fault::malformed(None, message));
    }
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(kind, error))?;
    let mut room = UNPACKED_BYTES as u64;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(|error| damaged(kind, error))?;
        let name = part.name().map_err(|error| damaged(kind, error))?;
        if name.contains("/media/") || name.contains("/embeddings/") {
            continue;
        }
        let size = part.size();
        let too_large = Cause::TooLarge { what: "the unpacked file", limit: UNPACKED_BYTES };
        room = room.checked_sub(size).ok_or(too_large)?;
        // The stated size may be a lie.
        let unpacked = io::copy(&mut part.take(size + 1), &mut io::sink());
        if unpacked.map_err(|error| damaged(kind, error))? > size {
            return Err(damaged(kind, "a part is larger than it claims"));
        }
    }
    Ok(archive)
}

pub(super) fn damaged(kind: &str, reason: impl Display) -> Fault {
    Fault::malformed(
        None,
        format!("not a readable {kind} file ({reason}); open it and save it again"),
    )
}

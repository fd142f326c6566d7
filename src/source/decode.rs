//! Bytes to text.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::error::{Cause, Error, Fault};
use super::limits::RECORD_BYTES;

/// Reads a whole file, or standard input for `-`. It may be compressed with gzip or zstd.
pub fn read_text(path: impl AsRef<Path>) -> Result<String, Error> {
    let path = path.as_ref();
    let read = || whole(decode(open(path)?, None)?);
    read().map_err(|fault| fault.in_file(path))
}

pub(super) fn open(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    Ok(if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

/// Decompresses and transcodes. Invalid UTF-8 is passed on, so that [`utf8`] can name its line.
pub(super) fn decode<'a>(
    bytes: impl Read + Send + 'a,
    encoding: Option<&'static Encoding>,
) -> io::Result<impl BufRead + Send + 'a> {
    let (magic, bytes) = peek(bytes, 4)?;
    let bytes: Box<dyn Read + Send> = match magic[..] {
        [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(bytes)),
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
            Box::new(zstd::Decoder::new(bytes)?)
        }
        _ => Box::new(bytes),
    };
    // A UTF-8 decoder would replace bad bytes in silence.
    let encoding = encoding.filter(|&encoding| encoding != UTF_8);
    let text = DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .utf8_passthru(encoding.is_none())
        .bom_override(true)
        .strip_bom(true)
        .build(bytes);
    Ok(BufReader::with_capacity(64 << 10, text))
}

/// A stream with the bytes that were read ahead put back.
type Rewound<R> = io::Chain<Cursor<Vec<u8>>, R>;

/// The first `length` bytes of a stream, and the whole stream again.
pub(super) fn peek<R: Read>(mut stream: R, length: usize) -> io::Result<(Vec<u8>, Rewound<R>)> {
    let mut start = Vec::with_capacity(length);
    stream.by_ref().take(length as u64).read_to_end(&mut start)?;
    Ok((start.clone(), Cursor::new(start).chain(stream)))
}

/// A stream that is one record.
pub(super) fn whole_bytes(stream: impl Read) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    stream.take(RECORD_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > RECORD_BYTES {
        return Err(Cause::record_too_large().into());
    }
    Ok(bytes)
}

pub(super) fn whole(text: impl Read) -> Result<String, Fault> {
    let mut bytes = whole_bytes(text)?;
    // A lone CR ends a line too. Replacing it keeps every byte offset.
    let mut at = 0;
    while let Some(cr) = memchr::memchr(b'\r', &bytes[at..]) {
        at += cr + 1;
        if bytes.get(at) != Some(&b'\n') {
            bytes[at - 1] = b'\n';
        }
    }
    Ok(utf8(&bytes, 1)?.to_owned())
}

/// Checks bytes that start on `line`. A NUL is valid UTF-8, but no text holds one.
pub(super) fn utf8(bytes: &[u8], line: u64) -> Result<&str, Fault> {
    let (has_nul, bad) = match (str::from_utf8(bytes), memchr::memchr(0, bytes)) {
        (Ok(text), None) => return Ok(text),
        (_, Some(nul)) => (true, nul),
        (Err(error), None) => (false, error.valid_up_to()),
    };
    let line = line + memchr::memchr_iter(b'\n', &bytes[..bad]).count() as u64;
    Err(Cause::Encoding { has_nul, flag: None }.at(line))
}

//! Bytes to text: decompression, encodings and lines.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::error::{Cause, Error, Fault};
use super::limits::RECORD_BYTES;

/// A stream of bytes that should be UTF-8. Its readers check that, to name the line that is not.
pub(super) type Text<'a> = Box<dyn BufRead + Send + 'a>;

/// Opens a file, or standard input for `-`, as UTF-8 without a byte order mark. It may be UTF-16,
/// and compressed with gzip or zstd. Bytes that are not valid UTF-8 are passed on as they are.
pub fn open_text(path: impl AsRef<Path>) -> Result<Box<dyn BufRead + Send>, Error> {
    let path = path.as_ref();
    let text = open(path).and_then(|bytes| decode(bytes, None));
    text.map_err(|error| Fault::from(error).in_file(path))
}

/// All of [`open_text`], checked to be text.
pub fn read_text(path: impl AsRef<Path>) -> Result<String, Error> {
    whole(open_text(&path)?).map_err(|fault| fault.in_file(path))
}

/// [`read_text`] for a file that is already in memory. `name` is for messages.
pub fn decode_text(name: &str, bytes: &[u8]) -> Result<String, Error> {
    let text = decode(bytes, None).map_err(Fault::from).and_then(whole);
    text.map_err(|fault| fault.in_file(name))
}

/// Gives `visit` each line of a text, with its number. A complaint of `visit` ends the reading, as
/// an error that names `path` and the line.
pub(crate) fn for_each_line(
    text: impl BufRead,
    path: &Path,
    mut visit: impl FnMut(u64, &str) -> Result<(), String>,
) -> Result<(), Error> {
    let mut lines = Lines::new(text);
    let mut read = || {
        while let Some((number, line)) = lines.next()? {
            visit(number, utf8(line, number)?).map_err(|why| Fault::malformed(number, why))?;
        }
        Ok(())
    };
    read().map_err(|fault: Fault| fault.in_file(path))
}

pub(super) fn open(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    Ok(if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

pub(super) fn decode<'a>(
    bytes: impl Read + Send + 'a,
    encoding: Option<&'static Encoding>,
) -> io::Result<Text<'a>> {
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
    Ok(Box::new(BufReader::with_capacity(64 << 10, text)))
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

/// Checks bytes that start on `line`. A NUL is valid UTF-8, but it means binary data or UTF-16.
pub(super) fn utf8(bytes: &[u8], line: u64) -> Result<&str, Fault> {
    let (has_nul, bad) = match (str::from_utf8(bytes), memchr::memchr(0, bytes)) {
        (Ok(text), None) => return Ok(text),
        (_, Some(nul)) => (true, nul),
        (Err(error), None) => (false, error.valid_up_to()),
    };
    let cause = Cause::Encoding { has_nul, flag: None };
    Err(cause.at(line + memchr::memchr_iter(b'\n', &bytes[..bad]).count() as u64))
}

/// Numbered lines of bounded length, ended by LF, CRLF or CR.
pub(super) struct Lines<R> {
    text: R,
    line: Vec<u8>,
    number: u64,
    after_cr: bool,
}

impl<R: BufRead> Lines<R> {
    pub fn new(text: R) -> Self {
        Self { text, line: Vec::new(), number: 0, after_cr: false }
    }

    /// The next line, without its end.
    pub fn next(&mut self) -> Result<Option<(u64, &[u8])>, Fault> {
        self.line.clear();
        self.number += 1;
        loop {
            let buffer = self.text.fill_buf().map_err(|error| Cause::Io(error).at(self.number))?;
            if buffer.is_empty() {
                if self.line.is_empty() {
                    return Ok(None);
                }
                break;
            }
            if std::mem::take(&mut self.after_cr) && buffer[0] == b'\n' {
                self.text.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let length = end.unwrap_or(buffer.len());
            if self.line.len() + length > RECORD_BYTES {
                return Err(Cause::record_too_large().at(self.number));
            }
            self.line.extend_from_slice(&buffer[..length]);
            self.after_cr = buffer.get(length) == Some(&b'\r');
            self.text.consume(length + usize::from(end.is_some()));
            if end.is_some() {
                break;
            }
        }
        // Files joined with `cat` keep their byte order marks.
        let line = self.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.line);
        Ok(Some((self.number, line)))
    }
}

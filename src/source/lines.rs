//! Text to numbered lines.

use std::io::BufRead;
use std::path::Path;

use super::decode::{decode, open, utf8};
use super::error::{Cause, Error, Fault};
use super::limits::RECORD_BYTES;

/// Gives `visit` each line of a file, with its number. A complaint of `visit` ends the reading, as
/// an error that names the file and the line.
pub(crate) fn for_each_line(
    path: &Path,
    mut visit: impl FnMut(u64, &str) -> Result<(), String>,
) -> Result<(), Error> {
    let mut read = || {
        let mut lines = Lines::new(decode(open(path)?, None)?);
        while let Some((number, line)) = lines.next()? {
            visit(number, utf8(line, number)?).map_err(|why| Fault::malformed(number, why))?;
        }
        Ok(())
    };
    read().map_err(|fault: Fault| fault.in_file(path))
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

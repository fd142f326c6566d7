//! Cuts a stream into JSON values by counting brackets, so that each is parsed, and may fail, alone.

use std::io::BufRead;

use crate::source::error::{Cause, Fault};
use crate::source::limits::RECORD_BYTES;

pub(super) struct Values<R> {
    text: R,
    /// Of the next byte.
    pub line: u64,
    /// The value that was read last.
    pub value: Vec<u8>,
}

impl<R: BufRead> Values<R> {
    pub fn new(text: R) -> Self {
        Self { text, line: 1, value: Vec::new() }
    }

    /// Passes over the byte that [`skip_space`](Self::skip_space) found.
    pub fn skip_byte(&mut self) {
        self.text.consume(1);
    }

    /// Moves to the next byte that is not white space.
    pub fn skip_space(&mut self) -> Result<Option<u8>, Fault> {
        while let Some(&byte) = self.text.fill_buf()?.first() {
            if !byte.is_ascii_whitespace() {
                return Ok(Some(byte));
            }
            self.line += u64::from(byte == b'\n');
            self.text.consume(1);
        }
        Ok(None)
    }

    pub fn read_value(&mut self) -> Result<(), Fault> {
        self.value.clear();
        let mut scan = Scan::default();
        loop {
            let buffer = self.text.fill_buf()?;
            let end =
                buffer.iter().find_map(|&byte| scan.step(byte)).map(|end| end - self.value.len());
            let length = end.unwrap_or(buffer.len());
            self.value.extend_from_slice(&buffer[..length]);
            self.text.consume(length);
            if self.value.len() > RECORD_BYTES {
                return Err(Cause::record_too_large().at(self.line));
            }
            if end.is_some() || length == 0 {
                self.line += memchr::memchr_iter(b'\n', &self.value).count() as u64;
                return Ok(());
            }
        }
    }
}

#[derive(Default)]
struct Scan {
    length: usize,
    depth: usize,
    in_string: bool,
    escaped: bool,
}

impl Scan {
    /// Takes the next byte. Gives the value's length, at least 1, once its end is known.
    fn step(&mut self, byte: u8) -> Option<usize> {
        self.length += 1;
        match (self.in_string, byte) {
            // No string holds a line break, so the record is broken, and the next may not be.
            (true, b'\n') if self.depth <= 1 => return Some(self.length),
            (true, _) if self.escaped => self.escaped = false,
            (true, b'\\') => self.escaped = true,
            (true, b'"') => {
                self.in_string = false;
                return (self.depth == 0).then_some(self.length);
            }
            (true, _) => {}
            (false, b'"') => self.in_string = true,
            (false, b'{' | b'[') => self.depth += 1,
            (false, b',' | b']' | b'}' | b'\n') if self.depth == 0 => {
                return Some((self.length - 1).max(1));
            }
            (false, b'}' | b']') => {
                self.depth -= 1;
                return (self.depth == 0).then_some(self.length);
            }
            (false, _) => {}
        }
        None
    }
}

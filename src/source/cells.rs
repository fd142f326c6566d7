//! Separated text to rows of cells.
//!
//! Quoting follows RFC 4180. The `csv` crate is not used because it never rejects a quote: one
//! stray `"` would swallow the rows after it in silence.

use std::collections::VecDeque;
use std::io::BufRead;

use super::decode::utf8;
use super::error::{Cause, Fault};
use super::limits::RECORD_BYTES;
use super::lines::Lines;

/// A row of a table with at least one filled cell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    /// The line where the row starts, from 1.
    pub line: u64,
    /// Its cells, trimmed.
    pub cells: Vec<String>,
}

impl Row {
    /// The cell of a column; empty if the row ends before it.
    pub fn get(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// The number of cells, less the empty ones that spreadsheets add at the end.
    pub fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// The number of cells that are not empty.
    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }
}

/// The rows of a text. An error with a row leaves the later rows readable.
pub(super) struct Rows<R> {
    lines: Lines<R>,
    separator: u8,
    /// Lines read ahead in search of a closing quote.
    ahead: VecDeque<(u64, Vec<u8>)>,
    /// The error that ended the text, or `Some(Ok(()))` at its proper end.
    end: Option<Result<(), Fault>>,
}

/// A place in `Rows::ahead`.
#[derive(Clone, Copy, Default)]
struct Position {
    line: usize,
    byte: usize,
}

impl<R: BufRead> Rows<R> {
    pub fn new(text: R, separator: u8) -> Self {
        Self { lines: Lines::new(text), separator, ahead: VecDeque::new(), end: None }
    }

    /// Whether there is a line at this distance ahead.
    fn reach(&mut self, line: usize) -> bool {
        while self.ahead.len() <= line && self.end.is_none() {
            match self.lines.next() {
                Ok(Some((number, bytes))) => self.ahead.push_back((number, bytes.to_vec())),
                other => self.end = Some(other.map(drop)),
            }
        }
        line < self.ahead.len()
    }

    fn rest(&self, at: Position) -> &[u8] {
        &self.ahead[at.line].1[at.byte..]
    }

    /// The cell whose opening quote is just before `at`, and the place of its end.
    /// `None` unless it closes right before a separator or the end of a line.
    fn quoted(&mut self, mut at: Position) -> Option<(Vec<u8>, Position)> {
        let mut cell = Vec::new();
        while cell.len() <= RECORD_BYTES && self.reach(at.line) {
            let rest = self.rest(at);
            let Some(quote) = memchr::memchr(b'"', rest) else {
                cell.extend_from_slice(rest);
                cell.push(b'\n');
                at = Position { line: at.line + 1, byte: 0 };
                continue;
            };
            cell.extend_from_slice(&rest[..quote]);
            at.byte += quote + 1;
            if self.rest(at).starts_with(b"\"") {
                cell.push(b'"');
                at.byte += 1;
                continue;
            }
            at.byte += spaces(self.rest(at));
            let closes = self.rest(at).first().is_none_or(|&next| next == self.separator);
            return closes.then_some((cell, at));
        }
        None
    }

    /// The cell that starts at `at`, which moves to its end.
    fn cell(&mut self, at: &mut Position, line: u64) -> Result<String, Fault> {
        at.byte += spaces(self.rest(*at));
        let opens = self.rest(*at).starts_with(b"\"");
        if opens && let Some((cell, end)) = self.quoted(Position { byte: at.byte + 1, ..*at }) {
            *at = end;
            return Ok(utf8(&cell, line)?.trim().to_owned());
        }
        let rest = self.rest(*at);
        let cell = &rest[..memchr::memchr(self.separator, rest).unwrap_or(rest.len())];
        at.byte += cell.len();
        // Most writers of tab-separated text never quote, so there a quote is just a character.
        if opens && self.separator != b'\t' && !cell[1..].contains(&b'"') {
            let message = "a quote is not closed; close it, and write a quote inside a cell twice";
            return Err(Fault::malformed(line, message));
        }
        Ok(utf8(cell, line)?.trim().to_owned())
    }

    fn row(&mut self) -> Result<Row, Fault> {
        let line = self.ahead[0].0;
        let (mut at, mut cells, mut fault) = (Position::default(), Vec::new(), None);
        loop {
            match self.cell(&mut at, line) {
                Ok(cell) => cells.push(cell),
                Err(error) => fault = fault.or(Some(error)),
            }
            if cells.len() * size_of::<String>() > RECORD_BYTES {
                fault = Some(Cause::record_too_large().at(line));
                break;
            }
            if self.rest(at).is_empty() {
                break;
            }
            at.byte += 1;
        }
        self.ahead.drain(..=at.line);
        fault.map_or(Ok(Row { line, cells }), Err)
    }
}

impl<R: BufRead> Iterator for Rows<R> {
    type Item = Result<Row, Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.reach(0) {
            match self.row() {
                Ok(row) if row.filled() == 0 => {}
                row => return Some(row),
            }
        }
        self.end.replace(Ok(()))?.err().map(Err)
    }
}

fn spaces(bytes: &[u8]) -> usize {
    bytes.iter().take_while(|&&byte| byte == b' ').count()
}

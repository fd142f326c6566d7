//! Finds the words of a text.
//!
//! [`word_at`] states the rules. [`Tokens`] reads plain ASCII and Tamil words straight from
//! their bytes, and leaves to it whatever they might be joined to.

use std::ops::Range;

use super::script::{Class, Script};

/// One word of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    /// Byte offset of the word's first character.
    pub start: usize,
    /// Byte offset just past its last character.
    pub end: usize,
    /// The script it is written in.
    pub script: Script,
}

impl Token {
    /// The bytes of the original text that the word occupies.
    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }
}

/// The words of a text, in order.
///
/// Hyphens, symbols and a change of script end a word. `don't`, `U.S.`, `C++`, `C#`, `3.14` and
/// `1,000` are one word each, and so is each letter of a script that is written without spaces.
pub fn tokens(text: &str) -> Tokens<'_> {
    Tokens { text, at: 0 }
}

/// The iterator that [`tokens`] returns.
#[derive(Clone, Debug)]
pub struct Tokens<'a> {
    text: &'a str,
    at: usize,
}

impl Iterator for Tokens<'_> {
    type Item = Token;

    #[inline]
    fn next(&mut self) -> Option<Token> {
        let bytes = self.text.as_bytes();
        loop {
            let start = self.at;
            let first = *bytes.get(start)?;
            if first.is_ascii() && !first.is_ascii_alphanumeric() {
                self.at += 1;
                continue;
            }
            let token = plain_word_at(bytes, start).or_else(|| word_at(self.text, start));
            match token {
                Some(token) => {
                    // Stepping over the usual single space saves a round of the loop.
                    self.at = token.end + usize::from(bytes.get(token.end) == Some(&b' '));
                    return Some(token);
                }
                None => self.at = self.text.ceil_char_boundary(start + 1),
            }
        }
    }
}

/// The word at `start`, if it is all ASCII or all Tamil and plainly ends there.
#[inline]
fn plain_word_at(bytes: &[u8], start: usize) -> Option<Token> {
    let (end, script) = if bytes[start].is_ascii_alphabetic() {
        (ascii_run_end(bytes, start), Script::Latin)
    } else {
        (tamil_run_end(bytes, start), Script::Tamil)
    };
    let ends = match bytes[end..] {
        [b' ', ..] | [] => true,
        [b'.' | b',', next, ..] => next.is_ascii_whitespace(),
        [next, ..] => next.is_ascii() && !matches!(next, b'\'' | b'+' | b'#'),
    };
    (ends && end > start).then_some(Token { start, end, script })
}

/// Tests eight bytes at once, because a branch on each byte mispredicts at every word's end.
#[inline]
fn ascii_run_end(bytes: &[u8], mut at: usize) -> usize {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    const HIGH: u64 = ONES * 0x80;
    // Sets the high bit of each seven-bit byte that lies in low..=high.
    let within = |bytes: u64, low: u8, high: u8| {
        (bytes + ONES * u64::from(0x80 - low)) & !(bytes + ONES * u64::from(0x7f - high))
    };
    while let Some(chunk) = bytes[at..].first_chunk() {
        let chunk = u64::from_le_bytes(*chunk);
        let low = chunk & !HIGH;
        let alphanumeric = within(low | (ONES * 0x20), b'a', b'z') | within(low, b'0', b'9');
        let others = (!alphanumeric | chunk) & HIGH;
        if others != 0 {
            return at + others.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    let tail = bytes[at..].iter();
    at + tail.take_while(|b| b.is_ascii_alphanumeric()).count()
}

#[inline]
fn tamil_run_end(bytes: &[u8], mut at: usize) -> usize {
    // U+0B82..=U+0BD7 in UTF-8, as one range: which half a letter is in cannot be predicted.
    while let [0xe0, second, third, ..] = bytes[at..]
        && (0xae82..=0xaf97).contains(&u16::from_be_bytes([second, third]))
    {
        at += 3;
    }
    at
}

/// The word that starts at `start`, if one does.
fn word_at(text: &str, start: usize) -> Option<Token> {
    let rest = &text[start..];
    let first = rest.chars().next()?;
    let len = match Class::of(first) {
        Class::Latin | Class::Digit => acronym_len(rest).unwrap_or_else(|| latin_word_len(rest)),
        class @ (Class::Tamil | Class::Spaced) => run_len(rest, |next| next == class),
        Class::Unspaced => first.len_utf8() + run_len(&rest[first.len_utf8()..], |_| false),
        Class::Mark | Class::Invisible | Class::Separator => return None,
    };
    Some(Token { start, end: start + len, script: Script::of(&rest[..len]) })
}

/// The length of the leading letters, with their marks and what is invisible between them.
fn run_len(text: &str, is_letter: impl Fn(Class) -> bool) -> usize {
    let mut len = 0;
    for (at, c) in text.char_indices() {
        match Class::of(c) {
            Class::Invisible => {}
            class if class == Class::Mark || is_letter(class) => len = at + c.len_utf8(),
            _ => break,
        }
    }
    len
}

fn alphanumeric_len(text: &str) -> usize {
    run_len(text, |class| matches!(class, Class::Latin | Class::Digit))
}

/// The length of a leading `U.S.`, `e.g` or `Ph.D.`.
fn acronym_len(text: &str) -> Option<usize> {
    let (mut len, mut initials) = (0, 0);
    loop {
        let part = &text[len..len + alphanumeric_len(&text[len..])];
        if !matches!(part.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z'] | b"Ph" | b"Sc") {
            break;
        }
        initials += 1;
        len += part.len();
        if !text[len..].starts_with('.') {
            break;
        }
        len += 1;
    }
    (initials > 1).then_some(len)
}

fn latin_word_len(text: &str) -> usize {
    let mut len = alphanumeric_len(text);
    if len == 1 && text.as_bytes()[0].is_ascii_alphabetic() {
        match text.as_bytes()[1..] {
            [b'+', b'+', ..] => return 3,
            // `a#2` asks for a sense.
            [b'#', ..] if alphanumeric_len(&text[2..]) == 0 => return 2,
            _ => {}
        }
    }
    while let Some(joiner) = joiner(&text[..len], &text[len..]) {
        len += joiner.len_utf8();
        len += alphanumeric_len(&text[len..]);
    }
    len
}

/// The apostrophe, decimal point or thousands separator that carries `word` on into `rest`.
fn joiner(word: &str, rest: &str) -> Option<char> {
    let mut chars = rest.chars();
    let joiner = chars.next()?;
    let after = chars.as_str();
    let is_digit = |c| Class::of(c) == Class::Digit;
    let joins = match joiner {
        '\'' | '’' | 'ʼ' => after.starts_with(|c| Class::of(c) == Class::Latin),
        '.' => word.ends_with(is_digit) && after.starts_with(is_digit),
        ',' => word.ends_with(is_digit) && starts_with_thousands(after),
        _ => false,
    };
    joins.then_some(joiner)
}

/// Whether digits come in the groups of `1,000` or of the Indian `1,00,00,000`, unlike a list.
fn starts_with_thousands(mut text: &str) -> bool {
    for _ in 0..3 {
        match text.bytes().take_while(u8::is_ascii_digit).count() {
            3 => return true,
            2 if text[2..].starts_with(',') => text = &text[3..],
            _ => break,
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The rules alone, one character at a time.
    fn slow_tokens(text: &str) -> Vec<Token> {
        let mut tokens: Vec<Token> = Vec::new();
        for (at, _) in text.char_indices() {
            if tokens.last().is_none_or(|last| last.end <= at) {
                tokens.extend(word_at(text, at));
            }
        }
        tokens
    }

    #[test]
    fn fast_paths_agree_with_the_rules() {
        let pieces = "a|Z|s|Ph|words|abcdefgh|0|9|000| | | |.|.|,|'|’|+|#|-|@|[|`|{|/|:|\n|é|\u{301}\
                      |\u{ad}|\u{200d}|க|ம்|ா|ௗ|\u{b82}|\u{b81}|௧|௹|ఁ|я|中|😀";
        let pieces: Vec<&str> = pieces.split('|').collect();
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let text: String =
                (0..rng.usize(..14)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            let fast: Vec<Token> = tokens(&text).collect();
            assert_eq!(fast, slow_tokens(&text), "{text:?}");
        }
    }
}

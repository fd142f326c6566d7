//! The syntax of conditions, as typed after `--where` and in named combinations:
//!
//! ```text
//! lodging: hotel | inn^0.6; area^0.7: sunny country, -France; price < 80
//! ```

use unicode_width::UnicodeWidthStr;

use super::Degree;

/// One of the conditions that semicolons part.
#[derive(Clone, Debug, PartialEq)]
pub struct Clause {
    /// A field, or a named combination if there is no test.
    pub name: String,
    /// The weight after the name.
    pub importance: Degree,
    /// What the field must satisfy.
    pub test: Option<Test>,
}

/// What follows a field's name.
#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    /// `: a | b, c`. Every choice must be met.
    Graded(Vec<Choice>),
    /// `= a | b` or `< a`. One of the values must compare so.
    Crisp(Comparison, Vec<Term>),
}

/// The operator of a crisp test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// `=`
    Equal,
    /// `!=`
    Unequal,
    /// `<`
    Less,
    /// `<=`
    AtMost,
    /// `>`
    Greater,
    /// `>=`
    AtLeast,
}

impl Comparison {
    /// Each operator comes before those that it starts with.
    const SPELLINGS: [(&str, Self); 8] = [
        ("!=", Self::Unequal),
        ("<>", Self::Unequal),
        ("<=", Self::AtMost),
        (">=", Self::AtLeast),
        ("<", Self::Less),
        (">", Self::Greater),
        ("==", Self::Equal),
        ("=", Self::Equal),
    ];

    /// The operator as it is usually typed.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "=",
            Self::Unequal => "!=",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
        }
    }
}

/// Alternatives, of which one is enough.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    /// Whether a minus sign rejects them all instead.
    pub excluded: bool,
    /// The alternatives, each with its preference.
    pub terms: Vec<Term>,
}

/// A word, phrase, number, range or date.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    /// The text, without its quotes.
    pub text: String,
    /// Whether it was in quotes.
    pub quoted: bool,
    /// The weight after it.
    pub weight: Degree,
}

/// A mistake in a pattern. It prints as the pattern with a caret under the place.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}\n  {}\n  {}^", pattern.replace(char::is_control, " "), " ".repeat(*column))]
pub struct SyntaxError {
    /// What was expected.
    pub message: &'static str,
    pattern: String,
    column: usize,
}

/// Several texts of conditions as one that asks for them all, or `None` if there are none.
pub fn join_conditions(texts: &[String]) -> Option<String> {
    let texts: Vec<_> = texts.iter().map(|text| text.trim_end_matches([' ', ';'])).collect();
    (!texts.is_empty()).then(|| texts.join("; "))
}

/// Reads conditions parted by semicolons.
pub fn clauses(pattern: &str) -> Result<Vec<Clause>, SyntaxError> {
    let mut parser = Parser { pattern, rest: pattern };
    let mut clauses = vec![parser.clause()?];
    while parser.eat(";") && !parser.rest.trim().is_empty() {
        clauses.push(parser.clause()?);
    }
    parser.end("expected `;` before the next condition")?;
    Ok(clauses)
}

/// Reads weighted alternatives alone, such as `hotel | inn^0.6`.
pub fn alternatives(pattern: &str) -> Result<Vec<Term>, SyntaxError> {
    let mut parser = Parser { pattern, rest: pattern };
    let terms = parser.alternatives()?;
    parser.end("expected `|` before the next alternative")?;
    Ok(terms)
}

struct Parser<'a> {
    pattern: &'a str,
    rest: &'a str,
}

impl Parser<'_> {
    fn clause(&mut self) -> Result<Clause, SyntaxError> {
        let ends = |rest: &str| rest.starts_with([':', '=', '<', '>', '^', ';', '|']);
        let name = self.term(|rest| ends(rest) || rest.starts_with("!="), "expected a field")?;
        let importance = self.weight()?;
        let before_operator = self.rest.trim_start();
        let graded = self.eat(":");
        // `price: < 80` is as natural to type as `price < 80`.
        let comparison = Comparison::SPELLINGS.into_iter().find(|(symbol, _)| self.eat(symbol));
        let test = match comparison {
            Some(_) if importance < Degree::ONE => {
                self.rest = before_operator;
                return Err(
                    self.error("a filter has no importance; grade it, as in `price^0.5: ..80`")
                );
            }
            Some((_, comparison)) => Some(Test::Crisp(comparison, self.values()?)),
            None if graded => Some(Test::Graded(self.choices()?)),
            None => {
                if !before_operator.is_empty() && !before_operator.starts_with(';') {
                    return Err(self.error("expected `:`, `=`, `<` or `>` after the field"));
                }
                None
            }
        };
        Ok(Clause { name: name.text, importance, test })
    }

    fn choices(&mut self) -> Result<Vec<Choice>, SyntaxError> {
        let mut choices = Vec::new();
        loop {
            let negative = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit() || c == '.');
            let excluded =
                !self.rest.trim_start().strip_prefix('-').is_some_and(negative) && self.eat("-");
            choices.push(Choice { excluded, terms: self.alternatives()? });
            if !self.eat(",") {
                return Ok(choices);
            }
        }
    }

    fn alternatives(&mut self) -> Result<Vec<Term>, SyntaxError> {
        let ends = |rest: &str| match rest.as_bytes() {
            // Not the comma of 1,200, nor the colon of 10:30, PO:0009066 or an IRI.
            [b',' | b':', next, ..] if next.is_ascii_digit() => false,
            [b':', b'/', ..] => false,
            _ => rest.starts_with(['|', '^', ';', ',', ':', '=', '<', '>']),
        };
        let mut terms = Vec::new();
        loop {
            let term = self.term(ends, "expected a term")?;
            terms.push(Term { weight: self.weight()?, ..term });
            if !self.eat("|") {
                return Ok(terms);
            }
        }
    }

    fn values(&mut self) -> Result<Vec<Term>, SyntaxError> {
        let ends = |rest: &str| rest.starts_with(['|', '^', ';', '=', '<', '>']);
        let mut values = vec![self.term(ends, "expected a value")?];
        while self.eat("|") {
            values.push(self.term(ends, "expected a value")?);
        }
        if self.rest.trim_start().starts_with('^') {
            return Err(self.error("a filter has no preferences; use `:` to grade the field"));
        }
        Ok(values)
    }

    /// Text in quotes, or else up to where `ends` accepts what remains.
    fn term(
        &mut self,
        ends: impl Fn(&str) -> bool,
        missing: &'static str,
    ) -> Result<Term, SyntaxError> {
        self.rest = self.rest.trim_start();
        let mut quotes = [('"', '"'), ('“', '”'), ('\'', '\'')].into_iter();
        let quoted = quotes.find_map(|(open, close)| Some((self.rest.strip_prefix(open)?, close)));
        let (text, rest) = match quoted {
            Some((inner, close)) => {
                inner.split_once(close).ok_or_else(|| self.error("this quote is never closed"))?
            }
            None => {
                let mut places = self.rest.char_indices().map(|(at, _)| at);
                self.rest
                    .split_at(places.find(|&at| ends(&self.rest[at..])).unwrap_or(self.rest.len()))
            }
        };
        if text.trim().is_empty() {
            return Err(self.error(missing));
        }
        self.rest = rest;
        Ok(Term { text: text.trim().to_owned(), quoted: quoted.is_some(), weight: Degree::ONE })
    }

    fn weight(&mut self) -> Result<Degree, SyntaxError> {
        if !self.eat("^") {
            return Ok(Degree::ONE);
        }
        let number = self.rest.trim_start();
        let rest =
            number.trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, '.' | '%'));
        let weight = Degree::parse(&number[..number.len() - rest.len()]);
        let decimal_comma = matches!(rest.as_bytes(), [b',', digit, ..] if digit.is_ascii_digit());
        let weight = weight.filter(|_| !decimal_comma);
        let weight =
            weight.ok_or_else(|| self.error("expected a weight from 0 to 1, such as ^0.6"))?;
        self.rest = rest;
        Ok(weight)
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let rest = self.rest.trim_start().strip_prefix(symbol);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn end(&self, otherwise: &'static str) -> Result<(), SyntaxError> {
        if self.rest.trim().is_empty() { Ok(()) } else { Err(self.error(otherwise)) }
    }

    fn error(&self, message: &'static str) -> SyntaxError {
        let read = &self.pattern[..self.pattern.len() - self.rest.trim_start().len()];
        SyntaxError { message, pattern: self.pattern.to_owned(), column: read.width() }
    }
}

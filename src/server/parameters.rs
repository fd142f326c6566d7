//! Reads a query string. Each parameter is taken once, and any that is left over is a mistake.

use std::convert::Infallible;
use std::ops::RangeInclusive;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use clap::ValueEnum;

use super::reply::Failure;

type Result<T> = std::result::Result<T, Failure>;

pub struct Parameters {
    given: Vec<(String, String)>,
    known: Vec<&'static str>,
}

impl<S: Sync> FromRequestParts<S> for Parameters {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> std::result::Result<Self, Infallible> {
        let query = parts.uri.query().unwrap_or_default();
        Ok(Self {
            given: form_urlencoded::parse(query.as_bytes()).into_owned().collect(),
            known: Vec::new(),
        })
    }
}

impl Parameters {
    /// The values of a repeatable parameter, less the blank ones that a form sends for empty fields.
    pub fn all(&mut self, name: &'static str) -> Vec<String> {
        self.take(name).filter(|value| !value.trim().is_empty()).collect()
    }

    /// A blank value counts as none.
    pub fn optional(&mut self, name: &'static str) -> Result<Option<String>> {
        Ok(self.single(name)?.filter(|value| !value.trim().is_empty()))
    }

    pub fn required(&mut self, name: &'static str) -> Result<String> {
        self.single(name)?
            .ok_or_else(|| Failure::invalid(format!("the parameter `{name}` is missing")))
    }

    /// A value that is there counts even if it is blank.
    pub fn single(&mut self, name: &'static str) -> Result<Option<String>> {
        let mut values = self.take(name);
        match (values.next(), values.next()) {
            (value, None) => Ok(value),
            _ => Err(Failure::invalid(format!("`{name}` is given more than once"))),
        }
    }

    /// `expected` completes "must be", for the message when `parse` fails.
    pub fn parsed<T>(
        &mut self,
        name: &'static str,
        expected: impl std::fmt::Display,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let parse = |value: String| {
            parse(value.trim()).ok_or_else(|| {
                Failure::invalid(format!("`{name}` must be {expected}, not {value:?}"))
            })
        };
        self.optional(name)?.map(parse).transpose()
    }

    pub fn number(
        &mut self,
        name: &'static str,
        range: RangeInclusive<usize>,
    ) -> Result<Option<usize>> {
        let (least, most) = (range.start(), range.end());
        self.parsed(name, format_args!("a whole number from {least} to {most}"), |text| {
            text.parse().ok().filter(|number| range.contains(number))
        })
    }

    /// `?explain` alone is true, as `--explain` is.
    pub fn flag(&mut self, name: &'static str) -> Result<bool> {
        match self.single(name)?.map(|value| value.to_lowercase()).as_deref() {
            Some("" | "true" | "1") => Ok(true),
            None | Some("false" | "0") => Ok(false),
            Some(other) => {
                Err(Failure::invalid(format!("`{name}` must be true or false, not {other:?}")))
            }
        }
    }

    pub fn choice<T: ValueEnum>(&mut self, name: &'static str) -> Result<Option<T>> {
        self.optional(name)?.map(|value| choose(name, &value)).transpose()
    }

    /// Repeated, or parted by commas.
    pub fn choices<T: ValueEnum>(&mut self, name: &'static str) -> Result<Vec<T>> {
        self.all(name)
            .iter()
            .flat_map(|list| list.split(','))
            .map(|value| choose(name, value))
            .collect()
    }

    /// Refuses a parameter that nothing took: a misspelt filter must not pass for no filter.
    pub fn finish(self) -> Result<()> {
        let Some((name, _)) = self.given.first() else {
            return Ok(());
        };
        let known = if self.known.is_empty() { "none".into() } else { self.known.join(", ") };
        Err(Failure::invalid(format!("there is no parameter {name:?}; this path takes {known}")))
    }

    fn take(&mut self, name: &'static str) -> impl Iterator<Item = String> {
        self.known.push(name);
        self.given.extract_if(.., move |(given, _)| given == name).map(|(_, value)| value)
    }
}

fn choose<T: ValueEnum>(name: &str, value: &str) -> Result<T> {
    T::from_str(value.trim(), true).map_err(|_| {
        let names: Vec<_> = T::value_variants()
            .iter()
            .filter_map(T::to_possible_value)
            .map(|choice| choice.get_name().to_owned())
            .collect();
        Failure::invalid(format!("`{name}` must be one of {}, not {value:?}", names.join(", ")))
    })
}

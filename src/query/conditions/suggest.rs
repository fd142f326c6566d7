//! Names what a condition gets wrong, and the nearest thing that would be right.

use super::{Alternative, ConditionError, Field, Result};
use crate::index::columns::Column;
use crate::ontology::{Definition, Ontology, did_you_mean, nearest, quantity};

const FIELDS_SHOWN: usize = 20;

pub(super) fn field(name: &str, fields: &[&str]) -> String {
    let shown: Vec<_> =
        fields.iter().take(FIELDS_SHOWN).map(|field| field.escape_debug().to_string()).collect();
    let more = if fields.len() > FIELDS_SHOWN { ", ..." } else { "" };
    match nearest(name, fields) {
        Some(meant) => format!("did you mean {meant:?}?"),
        None => format!("the fields are {}{more}", shown.join(", ")),
    }
}

pub(super) fn combination(name: &str, definitions: &[Definition]) -> String {
    let meant =
        nearest(name, definitions.iter().map(|known| &known.name).filter(|known| *known != name));
    format!(
        "{name:?} is neither `field: term`, `field = value` nor a named combination{}",
        did_you_mean(meant)
    )
}

/// A note on a graded term that neither the ontology nor the field's values know. In a field of
/// numbers such a term can never match, and is an error.
pub(super) fn check_term(
    term: &Alternative,
    field: &Field,
    ontology: &Ontology,
    definitions: &[Definition],
) -> Result<Option<String>> {
    let (Some(column), Some(whole)) = (&field.column, term.whole) else {
        return Ok(None);
    };
    let (text, name) = (&term.text, &field.name);
    let defined = || definitions.iter().map(|known| &*known.name).filter(|known| known != text);
    if column.has_quantities() && column.samples().next().is_none() {
        let cure = match nearest(text, defined()) {
            Some(meant) => format!("did you mean {meant:?}?"),
            None => {
                "write a range such as 20..40, or define the label in an --ontology table".into()
            }
        };
        return Err(ConditionError::Unfit(format!(
            "{name} holds numbers or dates, and {text:?} is not a numeric label; {cure}"
        )));
    }
    let mut phrases = term.phrases.iter();
    let Some(unknown) = phrases.find(|phrase| {
        phrase.concepts.is_empty() && !phrase.word.is_some_and(|word| column.has(word))
    }) else {
        return Ok(None);
    };
    if column.has(whole) {
        return Ok(None);
    }
    let word = &text[unknown.span.clone()];
    let meant = nearest(text, defined().chain(column.samples()))
        .map(String::from)
        .or_else(|| ontology.nearest_label(text))
        .or_else(|| (word != text).then(|| ontology.nearest_label(word))?);
    Ok(Some(format!(
        "the term {text:?} is not in the ontology, and no document has it in {name}{}",
        did_you_mean(meant)
    )))
}

/// A note on a filter's value that no document has, or on values that a range passes over.
pub(super) fn check_value(value: &Alternative, name: &str, column: &Column) -> Option<String> {
    let text = &value.text;
    if column.has_quantities() && !column.has_dates() && quantity::date(text).is_some() {
        return Some(format!("{name} holds numbers and no dates, so they are taken as years"));
    }
    match value.whole {
        Some(whole) if column.has(whole) || value.range.is_some() && column.has_quantities() => {
            None
        }
        Some(_) => Some(format!(
            "no document has {name} = {text:?}{}",
            did_you_mean(nearest(text, column.samples()))
        )),
        None => column.samples().next().map(|other| {
            format!("values of {name} such as {other:?} are not numbers or dates, and are left out")
        }),
    }
}

//! The stretch of the number line that a term or a comparison asks for.

use super::{ConditionError, Result};
use crate::ontology::Trapezoid;
use crate::ontology::pattern::{Comparison, Term};
use crate::ontology::quantity::{self, WrittenDate};

const OPEN: f64 = Trapezoid::UNBOUNDED;

/// The range of a graded term: a number, a date, `40..60` or `20..40..60..80`.
pub(super) fn graded(text: &str, has_dates: bool) -> Result<Option<Trapezoid>> {
    if let Some(trapezoid) = quantity::trapezoid(text) {
        return Ok(Some(trapezoid));
    }
    Ok(extent(text, has_dates)?.map(|(low, high)| Trapezoid::interval(low, high)))
}

/// The range that a comparison accepts. Equality may have none, and then compares text.
pub(super) fn crisp(
    comparison: Comparison,
    value: &Term,
    has_dates: bool,
) -> Result<Option<Trapezoid>> {
    let text = &*value.text;
    let is_equality = matches!(comparison, Comparison::Equal | Comparison::Unequal);
    let is_digits = text.bytes().all(|byte| byte.is_ascii_digit());
    let is_code = (value.quoted || is_digits) && !quantity::is_plain(text);
    if is_equality && is_code {
        return Ok(None);
    }
    let Some((low, high)) = extent(text, has_dates)? else {
        let unfit = format!(
            "`{}` needs a number or a date such as 2024-03-01, not {text:?}",
            comparison.symbol()
        );
        return if is_equality { Ok(None) } else { Err(ConditionError::Unfit(unfit)) };
    };
    let (low, high) = match comparison {
        Comparison::Equal | Comparison::Unequal => (low, high),
        Comparison::Less => (-OPEN, low.next_down()),
        Comparison::AtMost => (-OPEN, high),
        Comparison::Greater => (high.next_up(), OPEN),
        Comparison::AtLeast => (low, OPEN),
    };
    Ok(Some(Trapezoid::interval(low, high)))
}

/// The first and last number of one quantity, or of a range between two.
fn extent(text: &str, has_dates: bool) -> Result<Option<(f64, f64)>> {
    if let Some(one) = single(text, has_dates)? {
        return Ok(Some(one));
    }
    let Some((from, to)) = quantity::ends(text) else {
        return Ok(None);
    };
    let end = |text| {
        if matches!(text, "" | "*") { Ok(Some((-OPEN, OPEN))) } else { single(text, has_dates) }
    };
    match end(from)?.zip(end(to)?) {
        Some(((low, _), (_, high))) if low > high => Err(ConditionError::Unfit(format!(
            "the range {text} runs backwards; write {to}..{from}"
        ))),
        ends => Ok(ends.map(|((low, _), (_, high))| (low, high))),
    }
}

fn single(text: &str, has_dates: bool) -> Result<Option<(f64, f64)>> {
    if let Some(number) = quantity::number(text) {
        let is_year = has_dates && text.len() == 4 && number.fract() == 0.0;
        return Ok(Some((number, if is_year { (number + 1.0).next_down() } else { number })));
    }
    let period = match quantity::date(text) {
        Some(WrittenDate::Slashed { day_first: Some(_), month_first: Some(_) }) => {
            return Err(ConditionError::Unfit(format!(
                "{text} could be either of two days; write it as year-month-day"
            )));
        }
        Some(WrittenDate::Slashed { day_first, month_first }) => day_first.or(month_first),
        Some(WrittenDate::Plain(period)) => Some(period),
        None => None,
    };
    Ok(period.map(|period| (period.start, period.end.next_down())))
}

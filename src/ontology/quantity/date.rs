//! Dates as people write them.
//!
//! They share the number line: a moment is its year plus a fraction. A field that mixes `1999`
//! with `2003-05-01` therefore still sorts and filters as one.

use jiff::civil::Date;

const SECONDS_A_DAY: f64 = 86_400.0;
/// Every year is given the length of a leap year; the gap in the others holds no moment.
const SECONDS_A_YEAR: f64 = 366.0 * SECONDS_A_DAY;

/// A year, month, day or moment: from `start` up to but not including `end`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Period {
    /// Its first moment.
    pub start: f64,
    /// The first moment after it.
    pub end: f64,
}

/// A date, which may be written so that the order of its day and month is not shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WrittenDate {
    /// It can be read only one way.
    Plain(Period),
    /// `03/04/2024`, read both ways. At least one reading is a date.
    Slashed {
        /// As 3 April.
        day_first: Option<Period>,
        /// As 4 March.
        month_first: Option<Period>,
    },
}

/// Reads ISO 8601, `2024/3/1`, `1.3.2024`, `3/1/2024`, `1 March 2024`, `Mar 1, 2024` and
/// `March 2024`, each with an optional time of day. Times with an offset are moved to UTC.
pub fn date(text: &str) -> Option<WrittenDate> {
    let (day, time) = part_time(text.trim())?;
    let is_weekday = |part: &&str| {
        starts_name(part, "monday tuesday wednesday thursday friday saturday sunday").is_some()
    };
    let parts = day.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty());
    let parts: Vec<_> = parts.skip_while(is_weekday).take(4).collect();
    let on = |year, month, day| period(full_year(year)?, month_number(month)?, day, time);
    let is_name = |part: &str| part.starts_with(char::is_alphabetic);
    let period = match parts[..] {
        [year, month] if year.len() == 4 && month.len() == 2 && day.contains(['-', '/']) => {
            on(year, month, None)
        }
        [month, year] if year.len() == 4 && is_name(month) => on(year, month, None),
        [year, month, day] if year.len() == 4 && !is_name(year) => on(year, month, Some(day)),
        [month, day, year] if is_name(month) => on(year, month, Some(day)),
        [day, month, year] if is_name(month) => on(year, month, Some(day)),
        // With a short year, dots are more likely a version number.
        [first, month, year] if day.contains('.') => {
            on(year, month, Some(first)).filter(|_| year.len() == 4)
        }
        [a, b, year] if day.contains(['/', '-']) => {
            let (day_first, month_first) = (on(year, b, Some(a)), on(year, a, Some(b)));
            if day_first != month_first {
                return Some(WrittenDate::Slashed { day_first, month_first });
            }
            day_first
        }
        _ => None,
    };
    period.map(WrittenDate::Plain)
}

/// Parts a date from its time of day, which is given as seconds after midnight and its precision.
fn part_time(text: &str) -> Option<(&str, Option<(f64, f64)>)> {
    let Some(colon) = text.find(':') else {
        return Some((text, None));
    };
    let (day, hour) = text[..colon].rsplit_once([' ', 'T'])?;
    let rest = &text[colon + 1..];
    let (clock, zone) = rest.split_at(
        rest.find(|c: char| !c.is_ascii_digit() && !":.".contains(c)).unwrap_or(rest.len()),
    );
    let (minute, second) = clock.split_once(':').map_or((clock, None), |(m, s)| (m, Some(s)));
    let hour = f64::from(hour.parse::<u8>().ok().filter(|&hour| hour < 24)?);
    let minutes = match zone.trim().to_ascii_uppercase().as_str() {
        "" | "Z" | "UTC" | "GMT" => hour * 60.0,
        "AM" => hour % 12.0 * 60.0,
        "PM" => (hour % 12.0 + 12.0) * 60.0,
        offset if offset.starts_with(['+', '-']) => {
            let hhmm: i16 = format!("{:0<5}", offset.replace(':', "")).parse().ok()?;
            hour * 60.0 - f64::from(hhmm / 100 * 60 + hhmm % 100)
        }
        _ => return None,
    };
    let seconds = (minutes + f64::from(minute.parse::<u8>().ok()?)) * 60.0;
    Some(match second {
        None => (day, Some((seconds, 60.0))),
        Some(second) => {
            let precision = if second.contains('.') { 0.001 } else { 1.0 };
            (day, Some((seconds + second.parse::<f64>().ok()?, precision)))
        }
    })
}

fn period(year: i16, month: i8, day: Option<&str>, time: Option<(f64, f64)>) -> Option<Period> {
    let (date, (offset, length)) = match day {
        Some(day) => {
            let day = ["st", "nd", "rd", "th"]
                .iter()
                .find_map(|end| day.strip_suffix(end))
                .unwrap_or(day);
            (Date::new(year, month, day.parse().ok()?).ok()?, time.unwrap_or((0.0, SECONDS_A_DAY)))
        }
        None => {
            let first = Date::new(year, month, 1).ok()?;
            (first, (0.0, f64::from(first.days_in_month()) * SECONDS_A_DAY))
        }
    };
    let moment = |seconds: f64| {
        let days = jiff::Span::new().try_days(seconds.div_euclid(SECONDS_A_DAY) as i64).ok()?;
        let date = date.checked_add(days).ok()?;
        let elapsed =
            f64::from(date.day_of_year() - 1) * SECONDS_A_DAY + seconds.rem_euclid(SECONDS_A_DAY);
        Some(f64::from(date.year()) + elapsed / SECONDS_A_YEAR)
    };
    let start = moment(offset)?;
    Some(Period { start, end: moment(offset + length).unwrap_or(start.ceil()) })
}

fn full_year(text: &str) -> Option<i16> {
    match (text.len(), text.parse().ok()?) {
        (4, year) => Some(year),
        // The pivot that POSIX gives for two digits.
        (2, year @ ..69) => Some(2000 + year),
        (2, year) => Some(1900 + year),
        _ => None,
    }
}

fn month_number(text: &str) -> Option<i8> {
    let names =
        "january february march april may june july august september october november december";
    text.parse().ok().or_else(|| Some(starts_name(text, names)? as i8 + 1))
}

/// Which of the names `text` is, or is short for.
fn starts_name(text: &str, names: &str) -> Option<usize> {
    let starts =
        |name: &str| name.get(..text.len()).is_some_and(|start| start.eq_ignore_ascii_case(text));
    names.split(' ').position(starts).filter(|_| text.len() >= 3)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn start(text: &str) -> f64 {
        match date(text) {
            Some(WrittenDate::Plain(period)) => period.start,
            other => panic!("{text} gave {other:?}"),
        }
    }

    #[test]
    fn one_day_has_many_spellings() {
        let spellings = [
            "2024/3/1",
            "1.3.2024",
            "1 March 2024",
            "Mar 1st, 2024",
            "01-Mar-24",
            "March 2024",
            "2024-03",
            "2024-03-01T00:00:00.000Z",
            "2024-03-01 05:30+05:30",
            "2024-02-29T19:00:00-05",
            "Fri, 1 Mar 2024 12:00 am",
        ];
        for text in spellings {
            assert_eq!(start(text), start("2024-03-01"), "{text}");
        }
        assert!(start("2023-12-31T23:59:59") < 2024.0 && start("2024-01-01") == 2024.0);
        for text in ["2024", "2023-02-29", "1.2.10", "10:30", "may", "4 May Street", "2024.05"] {
            assert_eq!(date(text), None, "{text}");
        }
    }

    #[test]
    fn slashes_leave_the_order_open() {
        let readings = |text| match date(text) {
            Some(WrittenDate::Slashed { day_first, month_first }) => {
                [day_first, month_first].map(|p| p.map(|p| p.start))
            }
            other => panic!("{text} gave {other:?}"),
        };
        assert_eq!(readings("03/04/2024"), [Some(start("2024-04-03")), Some(start("2024-03-04"))]);
        assert_eq!(readings("13/4/24"), [Some(start("2024-04-13")), None]);
        assert_eq!(start("4/4/2024"), start("2024-04-04"));
    }
}

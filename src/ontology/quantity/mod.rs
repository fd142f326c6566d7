//! Numbers, dates and ranges as people write them, in field values and in conditions.

mod date;

use super::Trapezoid;
pub use date::{WrittenDate, date};

/// An `f64` tells apart all numbers of up to this many digits.
pub const EXACT_DIGITS: usize = 15;

/// Reads `25`, `-1.5e3`, `$1,200.50`, `1.200,50 €` or `12%`.
pub fn number(text: &str) -> Option<f64> {
    let is_decoration = |c: char| c.is_whitespace() || "$€£¥₹%".contains(c);
    let text = text.trim_matches(is_decoration);
    let (sign, text) = text.strip_prefix(['-', '−']).map_or((1.0, text), |rest| (-1.0, rest));
    let text = text.trim_start_matches(is_decoration);
    if !text.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '.' | '+')) {
        return None;
    }
    let grouped = |separators: &[char], point: char| {
        let (whole, fraction) = text.split_once(point).unwrap_or((text, "0"));
        let groups: Vec<_> = whole.split(separators).collect();
        // Two digits a group is the Indian way: 12,34,567.
        let fits = match groups[..] {
            [first, ref middle @ .., last] => {
                (1..=3).contains(&first.len())
                    && !first.starts_with('0')
                    && middle
                        .iter()
                        .all(|group| group.len() == 3 || group.len() == 2 && point == '.')
                    && last.len() == 3
            }
            _ => true,
        };
        fits.then(|| format!("{}.{fraction}", groups.concat()).parse::<f64>().ok())?
    };
    let plain = text.parse::<f64>().ok();
    let value = plain
        .or_else(|| grouped(&[',', '\'', '\u{a0}', '\u{202f}'], '.'))
        .or_else(|| grouped(&['.', '\u{a0}', '\u{202f}'], ','))?;
    (value < Trapezoid::UNBOUNDED).then_some(sign * value + 0.0)
}

/// Whether a number's text says no more than its value does. `007`, `1.10` and a long serial
/// number say more.
pub fn is_plain(text: &str) -> bool {
    text.len() <= EXACT_DIGITS && text.parse::<f64>().is_ok_and(|number| number.to_string() == text)
}

/// The two ends of `65..70`, `65 to 70`, `65–70` or `65-70`. Either end of `..` may be empty.
pub fn ends(text: &str) -> Option<(&str, &str)> {
    let hyphen = || {
        text.split_once('-')
            .filter(|(low, high)| number(low).zip(number(high)).is_some_and(|(l, h)| l < h))
    };
    let (low, high) =
        ["..", " to ", "–"].iter().find_map(|between| text.split_once(between)).or_else(hyphen)?;
    Some((low.trim(), high.trim())).filter(|&ends| ends != ("", ""))
}

/// Reads four ascending corners parted by spaces or `..`, with `*` for an open end: `* * 20 40`.
pub fn trapezoid(text: &str) -> Option<Trapezoid> {
    let text = text.trim_matches(['(', ')', '[', ']']).replace("..", " ").replace(", ", " ");
    let corners: [&str; 4] = text.split_whitespace().collect::<Vec<_>>().try_into().ok()?;
    let corner =
        |at: usize| match corners[at].trim_start_matches(['-', '+', '−']).to_lowercase().as_str()
        {
            "*" | "inf" | "∞" => {
                Some(if at < 2 { -Trapezoid::UNBOUNDED } else { Trapezoid::UNBOUNDED })
            }
            _ => number(corners[at]),
        };
    let [a, b, c, d] = [corner(0)?, corner(1)?, corner(2)?, corner(3)?];
    // No slope can start at an open end.
    let open = |outer: f64, inner| {
        if outer.abs() < Trapezoid::UNBOUNDED { inner } else { outer }
    };
    Trapezoid::new([a, open(a, b), open(d, c), d])
}

/// Reads a range of numbers, such as `65..70` or `..40`.
pub fn interval(text: &str) -> Option<Trapezoid> {
    let (low, high) = ends(text)?;
    let end = |text: &str, open| {
        if matches!(text, "" | "*") { Some(open) } else { number(text) }
    };
    let (low, high) = (end(low, -Trapezoid::UNBOUNDED)?, end(high, Trapezoid::UNBOUNDED)?);
    Trapezoid::new([low, low, high, high])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_in_local_spellings() {
        for text in ["1200.5", "1,200.50", "$1,200.5", "1.200,5 €", "1200,5", "1.2005e3", "+1200.5"]
        {
            assert_eq!(number(text), Some(1200.5), "{text}");
        }
        assert_eq!(number("-$3"), Some(-3.0));
        assert_eq!(number("₹12,34,567"), Some(1_234_567.0));
        assert_eq!(number("0,125"), Some(0.125));
        for text in ["", "inf", "+inf", "NaN", "1e999", "1.2.3", "1,2,3", "12 eggs", "10.0.0.1"] {
            assert_eq!(number(text), None, "{text}");
        }
    }

    #[test]
    fn ranges_are_read_with_open_ends() {
        for text in ["65..70", "65 to 70", "65-70", "$65 – $70"] {
            assert_eq!(interval(text), Some(Trapezoid::interval(65.0, 70.0)), "{text}");
        }
        assert_eq!(interval("..-4"), Some(Trapezoid::interval(-Trapezoid::UNBOUNDED, -4.0)));
        assert_eq!([interval("70..65"), interval(".."), interval("-4")], [None; 3]);
        assert_eq!(trapezoid("(-inf, 0, 20, 40)").unwrap().to_string(), "* * 20 40");
        assert_eq!(trapezoid("20..40..60..80"), trapezoid("20 40 60 80"));
        assert_eq!(trapezoid("20 60 40 80"), None);
    }
}

//! Chooses the passage of a text to show.

use unicode_segmentation::GraphemeCursor;

use crate::rank::{Match, Snippet};

/// The length of a snippet, and of what comes before its first match, in characters.
const LENGTH: usize = 220;
const LEAD: usize = 50;
/// A word longer than this many bytes is cut rather than shown whole.
const LONGEST_WORD: usize = 90;
const MAX_PLACES_TRIED: usize = 200;

/// The passage that holds matches for the most of the query's words. `matches` are in order.
pub fn choose(text: &str, matches: &[Match]) -> Snippet {
    let window = |first: usize| {
        let start = text[..first].char_indices().nth_back(LEAD).map_or(0, |(at, _)| at);
        start..text[start..].char_indices().nth(LENGTH).map_or(text.len(), |(at, _)| start + at)
    };
    let variety = |&first: &usize| {
        let end = window(matches[first].start).end;
        let mut words: Vec<_> =
            matches[first..].iter().take_while(|m| m.end <= end).map(|m| &m.query).collect();
        words.sort_unstable();
        words.dedup();
        (words.len(), std::cmp::Reverse(first))
    };
    let first = (0..matches.len().min(MAX_PLACES_TRIED)).max_by_key(variety);
    let window = window(first.map_or(0, |first| matches[first].start));

    let (before, after) = (&text[..window.start], &text[window.end..]);
    let back = before.len() - before.trim_end_matches(|c: char| !c.is_whitespace()).len();
    let on = after.find(char::is_whitespace).unwrap_or(after.len());
    let start =
        if back <= LONGEST_WORD { window.start - back } else { letter_start(text, window.start) };
    let end = if on <= LONGEST_WORD { window.end + on } else { letter_start(text, window.end) };
    Snippet {
        text: text[start..end.max(start)].into(),
        start,
        more: !text[end..].trim_start().is_empty(),
    }
}

/// The start of the letter before `at`, so that no mark is parted from its base.
fn letter_start(text: &str, at: usize) -> usize {
    GraphemeCursor::new(at, text.len(), true).prev_boundary(text, 0).ok().flatten().unwrap_or(at)
}

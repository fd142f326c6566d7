//! Lexicons in columns: OMW tab files and bilingual word lists.

use super::Error;
use super::builder::{Builder, Phrase, parse_synset_id};
use super::outcome::{Miss, Outcome, Remark, quoted};
use crate::source::table::{self, Row};
use crate::text::{self, Script};

/// How many rows decide which column is English.
const SAMPLE_ROWS: usize = 500;

const MAX_TITLE_ROWS: usize = 3;

/// A first row that holds nothing else is a header.
const COLUMN_NAMES: [&str; 16] = [
    "english",
    "en",
    "eng",
    "tamil",
    "ta",
    "tam",
    "தமிழ்",
    "ஆங்கிலம்",
    "word",
    "term",
    "jargon",
    "translation",
    "meaning",
    "synonym",
    "source",
    "target",
];

pub(super) fn read(name: &str, text: &str, builder: &mut Builder) -> Result<Outcome, Error> {
    let mut rows = table::read(name, text, &[])?.rows;
    keep_named_columns(&mut rows);
    for row in &mut rows {
        row.cells.retain(|cell| !cell.is_empty());
    }
    rows.retain(|row| !row.cells.is_empty() && !row.get(0).starts_with('#'));
    if rows.iter().all(|row| row.cells.len() == 1) {
        // Word lists made for machine translation put only a space between the two words.
        for row in &mut rows {
            row.cells = row.get(0).split_whitespace().map(str::to_owned).collect();
        }
    }
    let has_id = |row: &Row| parse_synset_id(row.get(0)).is_some();
    Ok(if rows.iter().filter(|row| has_id(row)).count() * 2 >= rows.len() {
        read_omw(&rows, builder)
    } else {
        read_word_list(&rows, builder)
    })
}

fn is_column_name(cell: &str) -> bool {
    COLUMN_NAMES.contains(&cell.to_lowercase().as_str())
}

/// Drops further columns, such as notes, where a header tells which two hold the words.
fn keep_named_columns(rows: &mut [Row]) {
    let named = |row: &Row| {
        let columns = (0..row.cells.len()).filter(|&column| is_column_name(row.get(column)));
        <[usize; 2]>::try_from(columns.collect::<Vec<_>>()).ok().filter(|_| row.cells.len() > 2)
    };
    if let Some(columns) = rows.iter().take(MAX_TITLE_ROWS + 1).find_map(named) {
        for row in rows.iter_mut().filter(|row| !row.get(0).starts_with('#')) {
            row.cells = columns.map(|column| row.get(column).to_owned()).into();
        }
    }
}

/// The rows below a title and a header, if there are such.
fn body(rows: &[Row], is_header: impl Fn(&Row) -> bool) -> &[Row] {
    let titles = rows.iter().take(MAX_TITLE_ROWS).take_while(|row| row.cells.len() == 1);
    let rows = &rows[titles.count()..];
    &rows[usize::from(rows.first().is_some_and(is_header))..]
}

/// Rows of synset, kind and text: `02084071-n  tam:lemma  நாய்`.
fn read_omw(rows: &[Row], builder: &mut Builder) -> Outcome {
    let mut outcome = Outcome::default();
    for row in body(rows, |row| !row.get(0).contains(|c: char| c.is_ascii_digit())) {
        let kind = row.get(1).to_lowercase();
        let lemma = match (kind.rsplit(':').next(), &row.cells[..]) {
            (Some("def" | "exe" | "root"), [_, _, _, ..]) => continue,
            (Some("lemma" | "brokenplural"), [_, _, lemma, ..]) => Ok(lemma),
            (_, [_, lemma]) if !kind.ends_with("lemma") => Ok(lemma),
            _ => Err(Miss::Bad("expected a synset, a kind such as tam:lemma, and a word".into())),
        };
        let added = lemma.and_then(|lemma| match builder.synset(row.get(0)) {
            Some(synset) => builder.add_lemma(lemma, synset),
            None => Err(Miss::Bad(format!("{} is no synset of WordNet 3.0", quoted(row.get(0))))),
        });
        outcome.record(row.line, added);
    }
    outcome
}

fn read_word_list(rows: &[Row], builder: &mut Builder) -> Outcome {
    let rows = body(rows, |row| row.cells.iter().all(|cell| is_column_name(cell)));
    let known = |column| {
        let sample = rows.iter().step_by(rows.len() / SAMPLE_ROWS + 1);
        let cells = sample.map(|row| alternatives(row.get(column), true));
        cells
            .filter(|words| words.iter().any(|word| !builder.lexicon.lookup(word).is_empty()))
            .count()
    };
    let english_first = known(0) > known(1);
    let mut outcome = Outcome::default();
    for row in rows {
        let [mut word, mut english] = [row.get(0), row.get(1)];
        // Where only one side is in Latin letters, that settles it for the row.
        if is_latin(word) && (english_first || !is_latin(english)) {
            (word, english) = (english, word);
        }
        let added = match row.cells.len() {
            2 => add_row(word, english, builder),
            found => Err(Miss::Bad(format!(
                "expected two columns, a word and its English, but found {found}"
            ))),
        };
        outcome.record(row.line, added);
    }
    outcome
}

fn is_latin(cell: &str) -> bool {
    text::tokens(cell).all(|token| matches!(token.script, Script::Latin | Script::Number))
}

fn add_row(word: &str, english: &str, builder: &mut Builder) -> Result<(), Miss> {
    let sides = [alternatives(word, false), alternatives(english, true)];
    let [words, meanings] = sides
        .each_ref()
        .map(|side| side.iter().filter_map(|text| Phrase::new(text)).collect::<Vec<_>>());
    for (cell, phrases) in [(word, &words), (english, &meanings)] {
        if phrases.is_empty() {
            return Err(Miss::Remark(Remark::NoPhrase, cell.into()));
        }
    }
    if words.len() * meanings.len() > MAX_PAIRS {
        return Err(Miss::Bad(format!("the row makes more than {MAX_PAIRS} pairs; split it")));
    }
    let mut resolved = false;
    for word in &words {
        for meaning in &meanings {
            resolved |= builder.add_pair(word, meaning);
        }
    }
    resolved.ok_or_else(|| Miss::Remark(Remark::UnknownEnglish, english.into()))
}

/// Each alternative on one side of a row is paired with each on the other.
const MAX_PAIRS: usize = 400;

/// The phrases of a cell written as dictionaries do: `to lend (money); a loan`.
fn alternatives(cell: &str, is_english: bool) -> Vec<String> {
    let mut depth = 0_usize;
    let outside_brackets = cell.chars().filter(|&c| {
        depth += usize::from(c == '(');
        let keep = depth == 0;
        depth = depth.saturating_sub(usize::from(c == ')'));
        keep
    });
    let cell: String = outside_brackets.collect();
    let phrases = cell.split([',', ';', '|']).map(|phrase| {
        let words: Vec<&str> = phrase.split_whitespace().collect();
        let has_particle = is_english && matches!(words[..], ["to" | "a" | "an" | "the", _, ..]);
        words[usize::from(has_particle)..].join(" ")
    });
    phrases.collect()
}

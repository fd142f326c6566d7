//! The Tamil stemmer against the lemmas of the UD Tamil-TTB treebank.

mod common;

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::hash::Hash;

use porul::text::{self, Script};

/// The distinct Tamil words of a treebank, each with its lemma.
///
/// The treebank splits clitics and auxiliaries off a written word. With `as_written`, the whole
/// word takes the lemma of its first part.
fn lemmas(conllu: &str, as_written: bool) -> BTreeSet<(String, &str)> {
    let mut words = BTreeSet::new();
    let mut rows = conllu.lines().map(|row| row.split('\t').collect::<Vec<_>>());
    while let Some(row) = rows.next() {
        let [id, form, mut lemma, ..] = row[..] else {
            continue;
        };
        if let Some((first, last)) = id.split_once('-') {
            if !as_written {
                continue;
            }
            let count = last.parse::<usize>().unwrap() + 1 - first.parse::<usize>().unwrap();
            lemma = rows.by_ref().take(count).collect::<Vec<_>>()[0][2];
        }
        if let [token] = text::tokens(form).collect::<Vec<_>>()[..]
            && token.script == Script::Tamil
        {
            words.insert((text::normalize(&form[token.range()]), lemma));
        }
    }
    words
}

/// The number of pairs of equal items.
fn pairs<T: Hash + Eq>(items: impl Iterator<Item = T>) -> f64 {
    let mut counts = HashMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0.0) += 1.0);
    counts.values().map(|n| n * (n - 1.0) / 2.0).sum()
}

#[test]
#[ignore = "needs PORUL_TEST_DATA"]
fn words_that_share_a_stem_share_a_lemma() {
    let read = |part| {
        fs::read_to_string(common::test_data(&format!("tamil-words/ta_ttb-ud-{part}.conllu")))
            .unwrap()
    };
    let treebank = read("train") + &read("dev");
    for as_written in [true, false] {
        let words = lemmas(&treebank, as_written);
        let stemmed = || words.iter().map(|(word, lemma)| (text::stem(word), lemma));
        let right = pairs(stemmed());
        let precision = right / pairs(stemmed().map(|(stem, _)| stem));
        let recall = right / pairs(stemmed().map(|(_, lemma)| lemma));
        println!("as written: {as_written}, precision {precision:.3}, recall {recall:.3}");
        assert!(precision >= 0.77 && recall >= 0.60);
    }
}

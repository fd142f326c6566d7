//! Builds the phrase trie, and learns which of WordNet's phrases are usually just words in a row.

use std::collections::{BTreeMap, BTreeSet};

use super::semcor::Document;
use crate::annotate::analyzer::Analyzer;
use crate::annotate::grouping::{self, Text};
use crate::annotate::passage::Genre;
use crate::annotate::phrases::{Branch, Leaf, PAIR_BITS, Spacing, pair_bit};
use crate::lexicon::table::Writer;
use crate::lexicon::{Entry, EntryId, Lexicon, Pos};
use crate::text;

/// The phrases whose words, with spaces between them, are better left apart: *in line*, *go to*.
pub type Vetoes = BTreeSet<EntryId>;

fn words(entry: Entry) -> Vec<String> {
    let lemma = entry.lemma();
    text::tokens(lemma).map(|token| text::normalize(&lemma[token.range()])).collect()
}

pub fn write(table: &mut Writer, lexicon: &Lexicon, vetoes: &Vetoes) {
    let mut phrases: Vec<_> = lexicon.entries().map(|entry| (entry, words(entry))).collect();
    // A lone word is listed if it only lost full stops: `u.k.`, but not `'hood` or `.22`.
    phrases.retain(|(entry, words)| match &words[..] {
        [word] => word != entry.lemma() && *word == entry.lemma().replace('.', ""),
        words => words.len() > 1,
    });
    let vocabulary: BTreeSet<_> = phrases.iter().flat_map(|(_, words)| words).collect();
    let nodes: BTreeMap<_, _> = vocabulary.into_iter().zip(1u32..).collect();
    let mut branches = vec![BTreeMap::new(); nodes.len() + 1];
    let mut leaves = BTreeMap::<u32, Vec<Leaf>>::new();
    for (entry, words) in &phrases {
        let node = words[1..].iter().fold(nodes[&words[0]], |node, word| {
            let fresh = branches.len() as u32;
            let child = *branches[node as usize].entry(nodes[word]).or_insert(fresh);
            branches.resize(branches.len().max(child as usize + 1), BTreeMap::new());
            child
        });
        // `take-off` is not the verb `take off`.
        let takes_hyphens = entry.pos() != Pos::Verb || entry.lemma().contains('-');
        let spacings = u16::from(takes_hyphens) * Spacing::Hyphens as u16
            + u16::from(!vetoes.contains(&entry.id)) * Spacing::Spaces as u16;
        leaves.entry(node).or_default().push(Leaf {
            entry: entry.id,
            pos: entry.pos() as u16,
            spacings,
        });
    }
    let words = fst::Map::from_iter(nodes.iter().map(|(word, &node)| (word, node.into())));
    table.array(words.expect("the words are sorted and distinct").as_fst().as_bytes());
    let list = |branches: &BTreeMap<_, _>| {
        Vec::from_iter(branches.iter().map(|(&word, &node)| Branch { word, node }))
    };
    table.lists::<Branch>(branches.iter().map(list));
    table.lists::<Leaf>(
        (0..branches.len() as u32).map(|node| leaves.remove(&node).unwrap_or_default()),
    );
    let mut pairs = vec![0u8; PAIR_BITS / 8];
    for (_, words) in phrases.iter().filter(|(_, words)| words.len() > 1) {
        let bit = pair_bit(nodes[&words[0]], nodes[&words[1]]);
        pairs[bit / 8] |= 1 << (bit % 8);
    }
    table.array(&pairs);
}

/// How often the words of a phrase were found in a row, and how often they were that phrase.
#[derive(Clone, Copy, Default)]
struct Tally {
    found: f32,
    joined: f32,
}

/// Vetoes a phrase if SemCor mostly leaves it apart. A rare one follows the phrases of its kind.
pub fn vetoes(documents: &[Document], analyzer: &mut Analyzer) -> Vetoes {
    let lexicon = analyzer.forms.grammar.lexicon;
    let kind = |entry: Entry| {
        let words = words(entry);
        let is_stop = |word: Option<&String>| word.is_some_and(|word| text::is_stop_word(word));
        let is_hyphenated = !entry.lemma().contains('_');
        (entry.pos(), is_hyphenated, is_stop(words.first()), is_stop(words.last()), words.len() > 2)
    };
    let tallies = tally(documents, analyzer);
    let mut kinds = BTreeMap::<_, Tally>::new();
    for (&entry, tally) in tallies.iter().filter(|(_, tally)| tally.found <= 2.0) {
        let total = kinds.entry(kind(lexicon.entry(entry))).or_default();
        total.found += tally.found;
        total.joined += tally.joined;
    }
    let is_vetoed = |entry: &Entry| {
        let usual = kinds.get(&kind(*entry)).copied().unwrap_or_default();
        let own = tallies.get(&entry.id).copied().unwrap_or_default();
        (own.joined + (usual.joined + 1.0) / (usual.found + 2.0)) / (own.found + 1.0) < 0.5
    };
    lexicon.entries().filter(is_vetoed).map(|entry| entry.id).collect()
}

fn tally(documents: &[Document], analyzer: &mut Analyzer) -> BTreeMap<EntryId, Tally> {
    let mut tallies = BTreeMap::<_, Tally>::new();
    for document in documents.iter().filter(|document| document.is_complete) {
        let tagged = &document.tagged;
        let read = |analyzer: &mut Analyzer, words: &[_], start, passage: &mut _| {
            let text = Text { parts: &[&tagged.text], words };
            grouping::group(
                text,
                start,
                Genre::Document,
                &mut analyzer.forms,
                passage,
                |at, forms, passage| grouping::longest_item(text, at, forms, passage),
            )
        };
        document.for_each_passage(analyzer, read, |analyzer, words, passage| {
            let lexemes = &analyzer.forms.lexemes;
            for item in passage.items.iter().filter(|item| item.len > 1) {
                let (first, last) =
                    (&words[item.word as usize], &words[item.words().end as usize - 1]);
                if !tagged.text[first.start as usize..last.end as usize].contains(' ') {
                    continue;
                }
                let is_joined = tagged.token_of(first) == tagged.token_of(last);
                let right = tagged.tokens[tagged.token_of(first)].entry;
                for entry in lexemes
                    .readings(item.traits.readings)
                    .iter()
                    .filter_map(|r| lexemes.get(r.lexeme).entry)
                {
                    let tally = tallies.entry(entry).or_default();
                    tally.found += 1.0;
                    tally.joined +=
                        f32::from(is_joined && right.is_none_or(|right| right == entry));
                }
            }
        });
    }
    tallies
}

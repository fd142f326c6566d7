//! Builds the phrase trie, and learns which of WordNet's phrases are usually just words in a row.

use std::collections::{BTreeMap, BTreeSet};

use super::semcor::Document;
use crate::annotate::analysis::analyzer::Analyzer;
use crate::annotate::analysis::grouping::{self, Text};
use crate::annotate::analysis::phrases::{
    BRANCH_BITS, BRANCH_SLOTS, Branch, Inflection, Leaf, Partners, Spacing, branch_bit,
    branch_slots, manner_bit, word_bit,
};
use crate::annotate::passage::Genre;
use crate::lexicon::table::Writer;
use crate::lexicon::{Dictionary, Entry, EntryId, Lexicon, Pos};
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
    let nodes: BTreeMap<_, _> = vocabulary.into_iter().zip(1..=u16::MAX).collect();
    let mut branches = vec![Branch { parent: 0, word: 0, manners: 0 }; BRANCH_SLOTS];
    let mut partners = vec![Partners { after: 0, before: 0 }; nodes.len() + 1];
    let mut filter = vec![0u8; BRANCH_BITS / 8];
    let mut leaves = vec![Vec::new(); partners.len() + BRANCH_SLOTS];
    for (entry, words) in &phrases {
        let (mut node, manners) = (nodes[&words[0]].into(), manners(*entry, vetoes));
        for (nth, word) in words.iter().map(|word| nodes[word]).enumerate().skip(1) {
            let fits = |&slot: &usize| {
                let Branch { parent, word: there, .. } = branches[slot];
                parent == 0 || (parent, there) == (node, word)
            };
            let slot = branch_slots(node, word.into()).find(fits).expect("probing never ends");
            let own = if nth + 1 == words.len() { manners } else { 0 };
            branches[slot] = Branch { parent: node, word, manners: branches[slot].manners | own };
            if nth == 1 {
                partners[node as usize].after |= word_bit(word.into());
                partners[usize::from(word)].before |= word_bit(node);
            }
            let bit = branch_bit(node, word.into());
            filter[bit / 8] |= 1 << (bit % 8);
            node = (partners.len() + slot) as u32;
        }
        leaves[node as usize].push(Leaf { entry: entry.id, manners: manners.into() });
    }
    Dictionary::write(table, &Vec::from_iter(nodes.keys()));
    table.array(&branches);
    table.lists::<Leaf>(leaves);
    table.array(&partners);
    table.array(&filter);
}

/// The [`manner_bit`]s in which a phrase's words are taken for it.
fn manners(entry: Entry, vetoes: &Vetoes) -> u16 {
    let inflection = match entry.pos() {
        Pos::Noun => Inflection::Noun,
        Pos::Verb => Inflection::Verb,
        _ => Inflection::None,
    };
    let spaced = |spacing| manner_bit(Inflection::None, spacing) | manner_bit(inflection, spacing);
    // `take-off` is not the verb `take off`.
    let takes_hyphens = entry.pos() != Pos::Verb || entry.lemma().contains('-');
    u16::from(takes_hyphens) * spaced(Spacing::Hyphens)
        + u16::from(!vetoes.contains(&entry.id)) * spaced(Spacing::Spaces)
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

//! Words to items: sentences, punctuation, the user's labels and WordNet's phrases.

use std::ops::Range;

use super::forms::{Clitic, Forms};
use super::phrases::{Found, Inflection, Spacing};
use super::tagger::{Tag, Traits};
use crate::annotate::annotation::Word;
use crate::annotate::passage::{Genre, Item, Label, Passage, Shape};
use crate::lexicon::Case;
use crate::ontology::LabelWord;

/// A passage ends with the first sentence that takes it past this many words, or at twice as many.
const PASSAGE_WORDS: usize = 3000;

/// Abbreviations whose full stop seldom ends a sentence.
const ABBREVIATIONS: [&str; 14] =
    ["mr", "mrs", "ms", "dr", "st", "mt", "ft", "prof", "gen", "gov", "sen", "rep", "vs", "cf"];

/// What stands between two words.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Gap {
    Space,
    Hyphen,
    /// A punctuation mark within a sentence, or one that stands for its kind.
    Mark(u8),
    /// The end of a sentence, with or without its mark.
    End(Option<u8>),
}

/// The words of a text.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub parts: &'a [&'a str],
    pub words: &'a [Word],
}

impl Text<'_> {
    fn surface(&self, word: &Word) -> &str {
        &self.parts[usize::from(word.part)][word.range()]
    }

    /// The gap after a word.
    #[inline(always)]
    fn gap(&self, at: usize) -> Gap {
        let word = &self.words[at];
        let part = self.parts[usize::from(word.part)].as_bytes();
        match self.words.get(at + 1).filter(|next| next.part == word.part) {
            Some(next) => match &part[word.end as usize..next.start as usize] {
                b" " => Gap::Space,
                gap => classify(gap, || self.surface(word), || self.surface(next)),
            },
            None => Gap::End(
                part[word.end as usize..].iter().copied().find(|mark| b".?!".contains(mark)),
            ),
        }
    }

    #[inline]
    pub fn spacing(&self, at: usize) -> Option<Spacing> {
        match self.gap(at) {
            Gap::Space => Some(Spacing::Spaces),
            Gap::Hyphen => Some(Spacing::Hyphens),
            Gap::Mark(_) | Gap::End(_) => None,
        }
    }
}

/// The words on either side are fetched only for the few gaps that depend on them.
fn classify<'a>(gap: &[u8], before: impl Fn() -> &'a str, after: impl Fn() -> &'a str) -> Gap {
    let is_abbreviation = |word: &str| {
        let is_initial = matches!(word.as_bytes(), [b'A'..=b'Z']);
        is_initial
            || word.len() <= 4 && ABBREVIATIONS.iter().any(|known| known.eq_ignore_ascii_case(word))
    };
    match gap {
        b"" | b"-" | b"_" | b"\xe2\x80\x90" | b"\xe2\x80\x91" => return Gap::Hyphen,
        b", " => return Gap::Mark(b','),
        b"\xc2\xa0" => return Gap::Space,
        b". " if is_abbreviation(before()) => return Gap::Space,
        // The plural possessive, and the singular in text that is already tokenised.
        b"' " | b"\xe2\x80\x99 " if before().ends_with('s') => return Gap::Space,
        b" '" if matches!(after(), "s" | "ll" | "re" | "ve" | "d" | "m") => return Gap::Space,
        _ => {}
    }
    let (mut mark, mut stop, mut lines) = (None, None, 0);
    for &byte in gap {
        match byte {
            b' ' | b'\t' | b'\r' | b'\n' if stop.is_some() => return Gap::End(stop),
            b' ' | b'\t' | b'\r' => {}
            b'\n' => lines += 1,
            b'.' | b'?' | b'!' => stop = Some(byte),
            b',' | b';' | b':' | b'(' | b')' => mark = Some(byte),
            b'"' | b'\'' | b'`' | 0x98 | 0x99 | 0x9c | 0x9d => mark = mark.or(Some(b'"')),
            // The last byte of a longer character tells a curly quotation mark from a dash.
            0xe2 | 0x80 => {}
            _ => mark = mark.or(Some(b'-')),
        }
    }
    match mark.or(stop) {
        _ if lines > 1 => Gap::End(None),
        Some(mark) => Gap::Mark(mark),
        None => Gap::Space,
    }
}

fn punctuation(mark: u8) -> Item {
    const fn item(name: &str) -> Item {
        Item::mark(name, Tag::Punctuation)
    }
    match mark {
        b',' => const { item(",") },
        b';' | b':' => const { item(":") },
        b'.' | b'!' => const { item(".") },
        b'?' => const { item("?") },
        b'(' => const { item("(") },
        b')' => const { item(")") },
        b'"' => const { item("\"") },
        _ => const { item("-") },
    }
}

/// Fills `passage` with the items from word `start` on, each made by `next_item`. Returns the
/// index of the first word that is left for the next passage.
#[inline]
pub fn group(
    text: Text,
    start: usize,
    genre: Genre,
    forms: &mut Forms,
    passage: &mut Passage,
    mut next_item: impl FnMut(usize, &mut Forms, &mut Passage) -> Item,
) -> usize {
    passage.clear();
    passage.items.extend([Item::BOUNDARY; 2]);
    let (mut at, mut sentence, mut has_capitals) = (start, passage.items.len(), false);
    loop {
        let item = next_item(at, forms, passage);
        at += usize::from(item.len);
        passage.items.push(item);
        match forms.get(text.words[at - 1].form).clitic {
            Some(Clitic::S) => passage.items.push(const { Item::mark("s", Tag::Particle) }),
            Some(Clitic::Auxiliary) => {
                passage.items.push(const { Item::mark("will", Tag::Auxiliary) })
            }
            None => {}
        }
        let is_overlong = at - start >= 2 * PASSAGE_WORDS;
        match if is_overlong { Gap::End(None) } else { text.gap(at - 1) } {
            Gap::Space | Gap::Hyphen => {}
            Gap::Mark(mark) => passage.items.push(punctuation(mark)),
            Gap::End(mark) => {
                has_capitals |= discount_forced_case(&mut passage.items[sentence..]);
                passage.items.extend(mark.map(punctuation));
                passage.items.extend([Item::BOUNDARY; 2]);
                sentence = passage.items.len();
                if at == text.words.len() || at - start >= PASSAGE_WORDS {
                    break;
                }
            }
        }
    }
    if genre == Genre::Query || !has_capitals {
        let lower = passage.items.iter_mut().filter(|item| item.shape == Shape::Lower);
        lower.for_each(|item| item.shape = Shape::Unknown);
    }
    at
}

/// Forgets the capitals that a sentence's position or style forces. Returns whether it had any.
fn discount_forced_case(sentence: &mut [Item]) -> bool {
    let (mut any, mut content) = (0u8, 0u8);
    for item in sentence.iter() {
        any |= 1 << item.shape as u8;
        content |= u8::from(!item.is_stop) << item.shape as u8;
    }
    let has = |shapes: u8, shape: Shape| shapes & 1 << shape as u8 != 0;
    let is_shouted = sentence.len() > 1 && !has(any, Shape::Lower) && !has(any, Shape::Title);
    let is_heading = !has(content, Shape::Lower);
    for (at, item) in sentence.iter_mut().enumerate() {
        match item.shape {
            Shape::Title if at == 0 || is_heading => item.shape = Shape::Unknown,
            Shape::Upper if is_shouted => item.shape = Shape::Unknown,
            _ => {}
        }
    }
    has(any, Shape::Title) || has(any, Shape::Upper)
}

/// The longest label, phrase or word that starts at word `at`.
#[inline(always)]
pub fn longest_item(text: Text, at: usize, forms: &mut Forms, passage: &mut Passage) -> Item {
    if text.words[at].may_start_phrase {
        longest_phrase(text, at, forms, passage).unwrap_or_else(|| word_item(text, at, forms))
    } else {
        word_item(text, at, forms)
    }
}

#[inline(always)]
pub fn word_item(text: Text, at: usize, forms: &Forms) -> Item {
    let word = &text.words[at];
    let form = forms.get(word.form);
    let mut item = Item::new(form.traits, at..at + 1, form.case, word.stop);
    item.may_be_translated = form.may_be_translated;
    let is_acronym = form.is_stop && !word.stop;
    if is_acronym {
        item.fix_tag(Tag::Noun);
    }
    item
}

fn longest_phrase(text: Text, at: usize, forms: &mut Forms, passage: &mut Passage) -> Option<Item> {
    let phrase_word = |at: usize| forms.get(text.words[at].form).phrase_word;
    let following = |n| text.spacing(at + n - 1).map(|spacing| (phrase_word(at + n), spacing));
    if let Some(found) = forms.grammar.phrases.longest(&phrase_word(at), following)
        && let Some(item) = compound_item(text, at, found, forms, &mut passage.labels)
    {
        return Some(item);
    }
    let label = label_at(text, at, forms)?;
    let traits = const { Traits::fixed("label", Tag::Noun) };
    let item = Item::new(traits, at..label.words.end as usize, Case::Lower, false);
    passage.labels.push(label);
    Some(item)
}

/// The item of a WordNet phrase, unless a label covers it or runs on past its end. Labels that lie
/// within it are added to `labels`.
fn compound_item(
    text: Text,
    at: usize,
    found: Found,
    forms: &mut Forms,
    labels: &mut Vec<Label>,
) -> Option<Item> {
    let words = at..at + usize::from(found.len);
    let (known, mut inner) = (labels.len(), at);
    while inner < words.end {
        let Some(label) = label_at(text, inner, forms) else {
            inner += 1;
            continue;
        };
        inner = label.words.end as usize;
        if inner > words.end || label.words.len() == words.len() {
            labels.truncate(known);
            return None;
        }
        labels.push(label);
    }
    let head = if found.inflection == Inflection::Verb { at } else { words.end - 1 };
    let traits = forms.compound(found, forms.get(text.words[head].form).traits.ending);
    Some(phrase_item(text, words, traits, forms))
}

/// The item of several words. It is capitalised if its last word is.
pub fn phrase_item(text: Text, words: Range<usize>, traits: Traits, forms: &Forms) -> Item {
    let is_stop = text.words[words.clone()].iter().all(|word| word.stop);
    let case = forms.get(text.words[words.end - 1].form).case;
    let may_be_translated = forms.get(text.words[words.start].form).may_be_translated;
    Item { may_be_translated, ..Item::new(traits, words, case, is_stop) }
}

fn label_at(text: Text, at: usize, forms: &mut Forms) -> Option<Label> {
    if !forms.get(text.words[at].form).may_start_label {
        return None;
    }
    // A label may hold punctuation, as `Loans, secured` and `TCP/IP` do, but not cross sentences.
    let is_joined = |&next: &usize| next == at || !matches!(text.gap(next - 1), Gap::End(_));
    let words = (at..text.words.len()).take_while(is_joined).map(|at| &text.words[at]);
    let found = forms.ontology.longest_label(words.map(|word| LabelWord {
        surface: text.surface(word),
        normal: forms.normal(word.form),
        stem: forms.stem(word.stem),
    }))?;
    let words = at as u32..(at + found.words) as u32;
    Some(Label { words, lexeme: forms.label(found.concepts) })
}

//! From text to the targets of a passage.

use std::ops::Range;
use std::sync::LazyLock;

use smallvec::SmallVec;

use super::forms::{BATCH, Forms};
use super::grouping::{self, Text};
use super::phrases::Phrases;
use super::tagger::{Tag, Tagger};
use crate::annotate::annotation::{Annotation, FormId, StemId, UnitKind, Word};
use crate::annotate::lexemes::{LexemeId, Lexemes, Readings};
use crate::annotate::passage::{Genre, Item, Label, Passage, Target};
use crate::cache::Picks;
use crate::lexicon::table::{self, Reader};
use crate::lexicon::{Lexicon, Pos, StemKey, Translations};
use crate::ontology::Ontology;
use crate::text;

/// A word gets senses if it is a noun, verb, adjective or adverb with this chance, in 255ths.
const LEAST_CONTENT_CHANCE: u32 = 64;

/// The tables that group and tag words.
#[derive(Clone)]
pub struct Grammar {
    pub lexicon: &'static Lexicon,
    pub phrases: Phrases,
    pub tagger: Tagger,
}

impl Grammar {
    pub fn embedded() -> &'static Self {
        static GRAMMAR: LazyLock<Grammar> =
            LazyLock::new(|| Grammar::open(Lexicon::embedded(), Grammar::table()));
        &GRAMMAR
    }

    /// The same, [on the heap](table::leak).
    pub fn resident() -> &'static Self {
        static GRAMMAR: LazyLock<Grammar> =
            LazyLock::new(|| Grammar::open(Lexicon::embedded(), table::leak(Grammar::table())));
        &GRAMMAR
    }

    fn table() -> &'static [u8] {
        table::embedded!("grammar")
    }

    pub fn open(lexicon: &'static Lexicon, table: &'static [u8]) -> Self {
        let mut table = Reader(table);
        Self { lexicon, phrases: Phrases::open(&mut table), tagger: Tagger::open(&mut table) }
    }
}

pub struct Analyzer {
    pub forms: Forms,
    picks: Picks,
}

impl Analyzer {
    pub fn new(
        grammar: &'static Grammar,
        ontology: &Ontology,
        translations: Option<&Translations>,
    ) -> Self {
        Self {
            forms: Forms::new(grammar, ontology.clone(), translations.cloned()),
            picks: Picks::default(),
        }
    }

    pub fn tokenize(&mut self, parts: &[&str], annotation: &mut Annotation) {
        annotation.words.clear();
        annotation.units.clear();
        annotation.concepts.clear();
        for (part, text) in (0..=u8::MAX).zip(parts) {
            // Offsets have 32 bits.
            let text = &text[..text.floor_char_boundary(u32::MAX as usize)];
            let start = annotation.words.len();
            annotation.words.extend(text::tokens(text).map(|token| Word {
                part,
                start: token.start as u32,
                end: token.end as u32,
                stem: StemId(0),
                key: StemKey(0),
                form: FormId(0),
                stop: false,
                may_start_phrase: false,
                script: token.script,
            }));
            for words in annotation.words[start..].chunks_mut(BATCH) {
                self.forms.intern(text, words);
                for word in words {
                    let form = self.forms.get(word.form);
                    self.forms.lexemes.prefetch_readings(form.traits.readings);
                    (word.stem, word.key) = (form.stem, form.key);
                    word.stop = form.is_stop & !(form.may_be_acronym && stands_out(text, word));
                }
            }
            self.forms.mark_phrase_starts(&mut annotation.words[start..]);
        }
    }

    /// Fills `passage` from word `start` on. Returns the first word of the next passage.
    pub fn read(
        &mut self,
        parts: &[&str],
        words: &[Word],
        start: usize,
        genre: Genre,
        passage: &mut Passage,
    ) -> usize {
        let text = Text { parts, words };
        let next = self.group_and_tag(text, start, genre, passage);
        self.find_targets(text, genre, passage);
        next
    }

    pub fn group_and_tag(
        &mut self,
        text: Text,
        start: usize,
        genre: Genre,
        passage: &mut Passage,
    ) -> usize {
        let next_item = |at, forms: &mut Forms, passage: &mut Passage| {
            grouping::longest_item(text, at, forms, passage)
        };
        let next = grouping::group(text, start, genre, &mut self.forms, passage, next_item);
        self.forms.grammar.tagger.tag(&mut passage.items);
        next
    }

    /// Lists the labels, translations, words, compounds and their parts among the tagged items.
    pub fn find_targets(&mut self, text: Text, genre: Genre, passage: &mut Passage) {
        // Which items are function words cannot be predicted, so they are passed over in one go.
        let takes_all = genre == Genre::Query || !passage.labels.is_empty();
        self.picks.restart(passage.items.len());
        for (at, item) in passage.items.iter().enumerate() {
            let is_content = !item.traits.readings.is_empty() & is_content(item.pos_chances);
            let is_special = (item.len > 1) | item.lexeme.is_some() | item.may_be_translated;
            self.picks.push_if((item.len > 0) & (takes_all | is_content | is_special), at);
        }
        let mut targets = Targets {
            text,
            genre,
            forms: &mut self.forms,
            passage,
            labels: 0,
            translated_to: 0,
            item: 0,
        };
        self.picks.iter().for_each(|at| targets.add_item(at));
        passage.place_targets(&self.forms.lexemes);
    }
}

#[inline(always)]
fn is_content(pos_chances: [u8; 4]) -> bool {
    pos_chances.map(u32::from).iter().sum::<u32>() >= LEAST_CONTENT_CHANCE
}

/// Whether a word in capitals is amid small letters, or nearly alone, rather than in a text that
/// is all capitals.
fn stands_out(text: &str, word: &Word) -> bool {
    let Range { start, end } = word.range();
    let around = &text.as_bytes()[start.saturating_sub(24)..text.len().min(end + 24)];
    text.len() <= 10 || around.iter().any(u8::is_ascii_lowercase)
}

/// The state of a walk over a passage's items.
struct Targets<'a> {
    text: Text<'a>,
    genre: Genre,
    forms: &'a mut Forms,
    passage: &'a mut Passage,
    item: u32,
    /// How many labels are listed so far.
    labels: usize,
    /// The end of the last translated phrase.
    translated_to: u32,
}

impl Targets<'_> {
    #[inline]
    fn add_item(&mut self, at: usize) {
        self.item = at as u32;
        let item = self.passage.items[at];
        let is_label = |label: &Label| label.words == item.words();
        if self.passage.labels.get(self.labels).is_some_and(is_label) {
            self.add_label(UnitKind::Label);
            return;
        }
        if item.may_be_translated {
            self.add_translations(item.word);
        }
        let kind = if item.len > 1 { UnitKind::Compound } else { UnitKind::Word };
        if let Some(lexeme) = item.lexeme {
            self.push(self.certain(item.words(), kind, lexeme));
        } else if !item.traits.readings.is_empty() {
            let chances = self.pos_chances(&item);
            self.passage.items[at].lexeme =
                self.add_readings(item.words(), kind, item.traits.readings, chances);
        }
        if item.len > 1 {
            self.add_parts(&item);
        }
    }

    #[inline]
    fn pos_chances(&self, item: &Item) -> [u8; 4] {
        if self.genre == Genre::Query && !item.is_stop {
            let priors = pos_priors(&self.forms.lexemes, item.traits.readings, None);
            // A few keywords give the tagger little to go on.
            std::array::from_fn(|pos| {
                (0.8 * f32::from(item.pos_chances[pos]) + 0.2 * f32::from(priors[pos])).ceil() as u8
            })
        } else {
            item.pos_chances
        }
    }

    /// Adds a target for the likeliest reading, if it is likely enough.
    #[inline(always)]
    fn add_readings(
        &mut self,
        words: Range<u32>,
        kind: UnitKind,
        readings: Readings,
        pos_chances: [u8; 4],
    ) -> Option<LexemeId> {
        let is_wanted = self.genre == Genre::Query && !self.text.words[words.start as usize].stop;
        if !is_wanted && !is_content(pos_chances) {
            return None;
        }
        let (lexeme, certainty) = self.forms.lexemes.likeliest(readings, &pos_chances)?;
        self.push(Target { certainty, readings, pos_chances, ..self.certain(words, kind, lexeme) });
        Some(lexeme)
    }

    fn add_label(&mut self, kind: UnitKind) -> u32 {
        let label = self.passage.labels[self.labels].clone();
        self.labels += 1;
        self.push(self.certain(label.words.clone(), kind, label.lexeme));
        label.words.end
    }

    fn add_parts(&mut self, compound: &Item) {
        let mut at = compound.word;
        while at < compound.words().end {
            if self.passage.labels.get(self.labels).is_some_and(|label| label.words.start == at) {
                at = self.add_label(UnitKind::Part);
                continue;
            }
            let word = &self.text.words[at as usize];
            if !word.stop {
                // The head has the compound's part of speech, and its modifiers are seldom verbs.
                let head = if compound.tag == Tag::Verb {
                    compound.word
                } else {
                    compound.words().end - 1
                };
                let expected = compound.tag.pos().filter(|_| at == head).unwrap_or(Pos::Noun);
                let readings = self.forms.get(word.form).traits.readings;
                let chances =
                    pos_priors(&self.forms.lexemes, readings, Some((expected, at == head)));
                self.add_readings(at..at + 1, UnitKind::Part, readings, chances);
            }
            at += 1;
        }
    }

    /// Adds the longest translated phrase that starts at a word, and the word's own translation.
    fn add_translations(&mut self, at: u32) {
        let word = &self.text.words[at as usize];
        let mut stems: SmallVec<_, 4> = [word.stem].into_iter().collect();
        let mut translation = self.forms.translate(&stems);
        let (own, mut longest, mut end) = (translation.lexeme, None, at + 1);
        while translation.continues
            && at >= self.translated_to
            && self.text.spacing(end as usize - 1).is_some()
        {
            stems.push(self.text.words[end as usize].stem);
            end += 1;
            translation = self.forms.translate(&stems);
            longest = translation.lexeme.map(|lexeme| (end, lexeme)).or(longest);
        }
        if let Some((end, lexeme)) = longest {
            self.push(self.certain(at..end, UnitKind::Translated, lexeme));
            self.translated_to = end;
        }
        if let Some(lexeme) = own.filter(|_| !word.stop) {
            let kind = if at < self.translated_to { UnitKind::Part } else { UnitKind::Translated };
            self.push(self.certain(at..at + 1, kind, lexeme));
        }
    }

    #[inline]
    fn certain(&self, words: Range<u32>, kind: UnitKind, lexeme: LexemeId) -> Target {
        Target {
            words,
            kind,
            item: self.item,
            lexeme,
            certainty: 1.0,
            readings: Readings::NONE,
            pos_chances: [0; 4],
            first_block: 0,
            sense_count: 0,
            is_echo: false,
        }
    }

    #[inline]
    fn push(&mut self, target: Target) {
        self.forms.lexemes.prefetch(target.lexeme);
        self.passage.targets.push(target);
    }
}

/// The chance of each part of speech out of context, in 255ths. A part of speech may be expected,
/// strongly or not.
fn pos_priors(lexemes: &Lexemes, readings: Readings, expected: Option<(Pos, bool)>) -> [u8; 4] {
    let mut weights = [0.0; 4];
    for reading in lexemes.readings(readings) {
        weights[reading.pos as usize] += reading.prior;
    }
    match expected {
        Some((pos, true)) => weights[pos as usize] *= 1000.0,
        Some((_, false)) => weights[Pos::Verb as usize] *= 0.1,
        None => {}
    }
    let total: f32 = weights.iter().sum();
    weights.map(|weight| (255.0 * weight / total).round() as u8)
}

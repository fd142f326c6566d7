//! Text whose tokens, lemmas and parts of speech are given, as in an annotated corpus.

use std::ops::Range;

use super::analyzer::Analyzer;
use super::forms::Forms;
use super::grouping::{self, Text};
use super::tagger::{Tag, Traits};
use crate::annotate::annotation::Word;
use crate::annotate::passage::{Genre, Item, Passage};
use crate::lexicon::{Case, EntryId};

/// No WordNet phrase has more words.
const LONGEST_PHRASE: usize = 12;

/// One token of a [`Tagged`] text.
pub(in crate::annotate) struct Token {
    pub bytes: Range<usize>,
    /// Left to the tagger when absent.
    pub tag: Option<Tag>,
    pub entry: Option<EntryId>,
}

/// A text put together from tokens.
#[derive(Default)]
pub(in crate::annotate) struct Tagged {
    pub text: String,
    pub tokens: Vec<Token>,
}

impl Tagged {
    /// Appends a word or phrase, spaced as in ordinary text.
    pub fn push(&mut self, surface: &str, tag: Option<Tag>, entry: Option<EntryId>) {
        let is_clitic = matches!(surface, "n't" | "'s" | "'ll" | "'re" | "'ve" | "'d" | "'m");
        if !is_clitic || entry.is_some() {
            self.text.push(' ');
        }
        let start = self.text.len();
        self.text.push_str(&surface.replace('_', " "));
        self.tokens.push(Token { bytes: start..self.text.len(), tag, entry });
    }

    pub fn end_sentence(&mut self) {
        self.text.push_str("\n\n");
    }

    /// The index of the token that holds the start of a word.
    pub fn token_of(&self, word: &Word) -> usize {
        self.tokens.partition_point(|token| token.bytes.end <= word.start as usize)
    }

    /// Groups words as the tokens do, where [`grouping::longest_item`] would guess.
    pub fn group(
        &self,
        words: &[Word],
        start: usize,
        forms: &mut Forms,
        passage: &mut Passage,
    ) -> usize {
        let text = Text { parts: &[&self.text], words };
        grouping::group(text, start, Genre::Document, forms, passage, |at, forms, _| {
            self.item(text, at, forms)
        })
    }

    fn item(&self, text: Text, at: usize, forms: &mut Forms) -> Item {
        let token = &self.tokens[self.token_of(&text.words[at])];
        let mut item = grouping::word_item(text, at, forms);
        let Some(entry) = token.entry.map(|id| forms.grammar.lexicon.entry(id)) else {
            return item;
        };
        let is_inside = |word: &&Word| (word.start as usize) < token.bytes.end;
        let len = text.words[at..].iter().take(LONGEST_PHRASE).take_while(is_inside).count();
        if len > 1 {
            let readings =
                forms.lexemes.read(forms.grammar.lexicon, &[(entry.id, true)], Case::Title);
            let head = if Tag::from(entry.pos()) == Tag::Verb { at } else { at + len - 1 };
            let mut traits = Traits::of_phrase(entry.lemma(), readings, &forms.lexemes);
            traits.ending = forms.get(text.words[head].form).traits.ending;
            item = grouping::phrase_item(text, at..at + len, traits, forms);
        }
        item.lexeme = Some(forms.lexemes.of_entry(entry));
        item
    }
}

impl Analyzer {
    /// As [`read`](Self::read), but taking what is given rather than guessing it.
    pub(in crate::annotate) fn read_tagged(
        &mut self,
        tagged: &Tagged,
        words: &[Word],
        start: usize,
        passage: &mut Passage,
    ) -> usize {
        let next = tagged.group(words, start, &mut self.forms, passage);
        self.forms.grammar.tagger.tag(&mut passage.items);
        for item in passage.items.iter_mut().filter(|item| item.len > 0) {
            // Corpora differ over function words, and the model knows them by the tagger's tags.
            match item.lexeme {
                Some(lexeme) => item.set_tag(self.forms.lexemes.get(lexeme).pos.into()),
                None => {
                    let given = tagged.tokens[tagged.token_of(&words[item.word as usize])].tag;
                    if let Some(tag) =
                        given.filter(|tag| !item.is_stop && item.traits.tags & tag.bit() != 0)
                    {
                        item.set_tag(tag);
                    }
                }
            }
        }
        self.find_targets(Text { parts: &[&tagged.text], words }, Genre::Document, passage);
        next
    }
}

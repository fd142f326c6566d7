//! `--wsd published`: the iterative, gloss-based algorithm of D. Subarani, "Concept Based
//! Information Retrieval from Text Documents".
//!
//! A lemma with its part of speech gets one sense in a passage. Nouns and verbs start *open*, and
//! are *fixed* by the first step that decides them.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::evidence::{Evidence, Reason};
use super::lexemes::{LexemeId, Lexemes};
use super::passage::Passage;
use crate::lexicon::{Entry, LemmaId, Lexicon, Pos, Synset, SynsetId};
use crate::text;

/// A distinct lexeme of the passage.
struct Term {
    /// Its first word.
    word: u32,
    lemma: Option<LemmaId>,
    pos: Pos,
    synsets: Vec<SynsetId>,
    /// Its sense and the grounds for it.
    fixed: Option<(usize, Evidence)>,
}

impl Term {
    fn is_open(&self) -> bool {
        self.fixed.is_none() && matches!(self.pos, Pos::Noun | Pos::Verb)
    }

    fn fix(&mut self, sense: usize, reason: Reason, words: Vec<u32>) {
        self.fixed = Some((sense, Evidence { reason, words }));
    }
}

pub struct Published {
    lexicon: &'static Lexicon,
    /// The content lemmas of each synset's words and definition.
    glosses: HashMap<SynsetId, Vec<LemmaId>>,
    terms: Vec<Term>,
    by_lexeme: HashMap<LexemeId, usize>,
}

/// The paper has no tagger: a word stands for the entry that was tagged most often.
fn commonest<'a>(entries: impl Iterator<Item = Entry<'a>>) -> Option<Entry<'a>> {
    entries.min_by_key(|entry| (Reverse(entry.tag_count()), entry.pos(), entry.id))
}

impl Published {
    pub fn new(lexicon: &'static Lexicon) -> Self {
        Self {
            lexicon,
            glosses: HashMap::default(),
            terms: Vec::new(),
            by_lexeme: HashMap::default(),
        }
    }

    /// Fills in the passage's probabilities, each of them 0 or 1.
    pub fn disambiguate(&mut self, passage: &mut Passage, lexemes: &mut Lexemes) {
        self.lemmatize(passage, lexemes);
        self.list_terms(passage, lexemes);
        self.overlap_glosses();
        let lexicon = self.lexicon;
        let parents = |synset| lexicon.synset(synset).parents();
        let open = |terms: &[Term]| terms.iter().filter(|term| term.is_open()).count();
        loop {
            let before = open(&self.terms);
            self.follow_fixed(Reason::SynonymOfFixed, std::iter::once);
            self.pair_open(Reason::SharedSynset, std::iter::once);
            self.pair_open(Reason::SharedParent, parents);
            self.follow_fixed(Reason::LinkToFixed, |synset| {
                parents(synset).chain(lexicon.synset(synset).children())
            });
            if open(&self.terms) == before {
                break;
            }
        }
        for target in 0..passage.targets.len() {
            if passage.targets[target].is_open() {
                passage.choose(
                    target,
                    self.decision(passage.targets[target].lexeme).map_or(0, |fixed| fixed.0),
                );
            }
        }
    }

    /// Why a lexeme of the last passage has its sense.
    pub fn explain(&self, lexeme: LexemeId) -> Evidence {
        self.decision(lexeme).map_or(Reason::Default.into(), |fixed| fixed.1.clone())
    }

    fn decision(&self, lexeme: LexemeId) -> Option<&(usize, Evidence)> {
        self.terms[*self.by_lexeme.get(&lexeme)?].fixed.as_ref()
    }

    fn lemmatize(&self, passage: &mut Passage, lexemes: &mut Lexemes) {
        for target in &mut passage.targets {
            let readings = lexemes.readings(target.readings).iter();
            let entries = readings.filter_map(|reading| lexemes.get(reading.lexeme).entry);
            if let Some(entry) = commonest(entries.map(|id| self.lexicon.entry(id))) {
                target.lexeme = lexemes.of_entry(entry);
            }
        }
        passage.place_targets(lexemes);
    }

    fn list_terms(&mut self, passage: &Passage, lexemes: &Lexemes) {
        self.terms.clear();
        self.by_lexeme.clear();
        for target in
            passage.targets.iter().filter(|target| !passage.items[target.item as usize].is_stop)
        {
            let lexeme = lexemes.get(target.lexeme);
            // The paper knows no phrases, so the parts of one speak for it unless it is in doubt.
            let is_left_out = lexeme.is_label || target.words.len() > 1 && !target.is_open();
            if is_left_out || self.by_lexeme.contains_key(&target.lexeme) {
                continue;
            }
            let synsets: Vec<_> =
                lexemes.senses(target.lexeme).iter().filter_map(|sense| sense.0.synset()).collect();
            self.by_lexeme.insert(target.lexeme, self.terms.len());
            self.terms.push(Term {
                word: target.words.start,
                lemma: lexemes.english(target.lexeme, self.lexicon).map(Entry::lemma_id),
                pos: lexeme.pos,
                fixed: (synsets.len() == 1).then(|| (0, Reason::Monosemous.into())),
                synsets,
            });
        }
    }

    /// Fixes each noun whose sense, with its parents, shares more lemmas with the passage than any
    /// other does.
    fn overlap_glosses(&mut self) {
        let context: HashMap<_, _> =
            self.terms.iter().rev().filter_map(|term| Some((term.lemma?, term.word))).collect();
        for term in self.terms.iter_mut().filter(|term| term.is_open() && term.pos == Pos::Noun) {
            let overlap = |&synset: &SynsetId| {
                let mut words = Vec::new();
                for id in self.lexicon.synset(synset).parents().chain([synset]) {
                    let gloss = self
                        .glosses
                        .entry(id)
                        .or_insert_with(|| lemmas(self.lexicon, self.lexicon.synset(id)));
                    let others = gloss.iter().filter(|&&lemma| Some(lemma) != term.lemma);
                    words.extend(others.filter_map(|lemma| context.get(lemma).copied()));
                }
                words.sort_unstable();
                words.dedup();
                words
            };
            let mut overlaps: Vec<_> = term.synsets.iter().map(overlap).enumerate().collect();
            overlaps.sort_by_key(|(_, words)| words.len());
            if let Some((sense, words)) = overlaps.pop()
                && overlaps.last().is_some_and(|(_, rival)| rival.len() < words.len())
            {
                term.fix(sense, Reason::Gloss, words);
            }
        }
    }

    /// Fixes each open word in its first sense that `leads` to a fixed synset.
    fn follow_fixed<I: Iterator<Item = SynsetId>>(
        &mut self,
        reason: Reason,
        leads: impl Fn(SynsetId) -> I,
    ) {
        let anchor = |term: &Term| Some((term.synsets[term.fixed.as_ref()?.0], term.word));
        let mut fixed: HashMap<_, _> = self.terms.iter().rev().filter_map(anchor).collect();
        for term in self.terms.iter_mut().filter(|term| term.is_open()) {
            let mut senses = term.synsets.iter().enumerate();
            let found = senses.find_map(|(sense, &synset)| {
                Some((sense, *leads(synset).find_map(|id| fixed.get(&id))?))
            });
            if let Some((sense, word)) = found {
                term.fix(sense, reason, vec![word]);
                fixed.entry(term.synsets[sense]).or_insert(term.word);
            }
        }
    }

    /// Fixes pairs of open words whose senses `lead` to a common synset.
    fn pair_open<I: Iterator<Item = SynsetId>>(
        &mut self,
        reason: Reason,
        leads: impl Fn(SynsetId) -> I,
    ) {
        let paths = |term: &Term| {
            let senses = term.synsets.iter().enumerate();
            Vec::from_iter(
                senses.flat_map(|(sense, &synset)| leads(synset).map(move |end| (end, sense))),
            )
        };
        let mut arrivals = HashMap::<SynsetId, Vec<(usize, usize)>>::default();
        for (index, term) in self.terms.iter().enumerate().filter(|(_, term)| term.is_open()) {
            for (end, sense) in paths(term) {
                arrivals.entry(end).or_default().push((index, sense));
            }
        }
        for first in 0..self.terms.len() {
            if !self.terms[first].is_open() {
                continue;
            }
            let pairs = paths(&self.terms[first]).into_iter().flat_map(|(end, own)| {
                arrivals[&end].iter().map(move |&(second, other)| (second, own + other, own))
            });
            let best =
                pairs.filter(|&(second, ..)| second > first && self.terms[second].is_open()).min();
            if let Some((second, sum, own)) = best {
                let words = (self.terms[first].word, self.terms[second].word);
                self.terms[first].fix(own, reason, vec![words.1]);
                self.terms[second].fix(sum - own, reason, vec![words.0]);
            }
        }
    }
}

fn lemmas(lexicon: &Lexicon, synset: Synset) -> Vec<LemmaId> {
    let texts = synset.words().chain([synset.definition()]);
    let words = texts
        .flat_map(|text| text::tokens(text).map(|token| text::normalize(&text[token.range()])));
    let entries = words
        .filter(|word| !text::is_stop_word(word))
        .filter_map(|word| commonest(lexicon.all_bases(&word).into_iter()));
    entries.map(Entry::lemma_id).collect()
}

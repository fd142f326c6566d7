//! Finds the words of a document that answer a query, and says how each does.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use crate::annotate::{Annotation, Annotator};
use crate::ontology::ConceptId;
use crate::query::{Kind, Query, Target};
use crate::rank::{Match, Part};
use crate::source::Document;
use crate::text::Script;

/// A long text is read this much at a time, until a stretch of it matches.
const STRETCH_BYTES: usize = 32 << 10;
/// A stand-in weaker than this is shown only where nothing better answers its term.
const LEAST_SHOWN_STRENGTH: f32 = 0.2;

/// A way to answer a term.
#[derive(Clone, Copy)]
struct Answer {
    term: usize,
    unit: Option<usize>,
    kind: Kind,
    strength: f32,
}

/// An answer at its place in a document.
struct Found {
    answer: Answer,
    part: Part,
    span: Range<usize>,
}

/// How a document answers a query.
pub struct Matches {
    /// Those worth showing, in the document's order.
    pub all: Vec<Match>,
    /// The terms whose own word was found, in any spelling or language.
    pub written: HashSet<usize>,
}

pub struct Finder<'a> {
    query: &'a Query,
    /// By first stem, each with all its stems.
    by_stem: HashMap<&'a str, Vec<(&'a [String], Answer)>>,
    by_concept: HashMap<ConceptId, Vec<Answer>>,
    annotation: Annotation,
}

impl<'a> Finder<'a> {
    pub fn new(query: &'a Query) -> Self {
        let (mut by_stem, mut by_concept) =
            (HashMap::<_, Vec<_>>::default(), HashMap::<_, Vec<_>>::default());
        for (number, term) in query.terms.iter().enumerate() {
            let literal = Answer { term: number, unit: None, kind: Kind::Literal, strength: 1.0 };
            by_stem
                .entry(term.stem.as_str())
                .or_default()
                .push((std::slice::from_ref(&term.stem), literal));
            for stand_in in &term.stand_ins {
                for (target, weight) in &stand_in.members {
                    let strength = stand_in.kind.reach() * stand_in.strength * weight;
                    let answer =
                        Answer { term: number, unit: stand_in.unit, kind: stand_in.kind, strength };
                    match target {
                        Target::Concept(concept) => {
                            by_concept.entry(*concept).or_default().push(answer)
                        }
                        Target::Stems(stems) => stems.iter().take(1).for_each(|first| {
                            by_stem.entry(first.as_str()).or_default().push((&stems[..], answer))
                        }),
                    }
                }
            }
        }
        Self { query, by_stem, by_concept, annotation: Annotation::default() }
    }

    /// `annotator` must be the index's.
    pub fn find(&mut self, document: &Document, annotator: &mut Annotator) -> Matches {
        let found = self.find_answers(document, annotator);
        let is_same_word = |kind| {
            use Kind::*;
            matches!(kind, Literal | Compound | Spelling | Sound | Translation)
        };
        let answers = found.iter().map(|found| found.answer);
        let written =
            answers.filter(|answer| is_same_word(answer.kind)).map(|answer| answer.term).collect();
        let shown = self.worth_showing(found);
        Matches { all: shown.iter().map(|found| self.describe(found, document)).collect(), written }
    }

    fn find_answers(&mut self, document: &Document, annotator: &mut Annotator) -> Vec<Found> {
        let (mut found, mut title, mut start) = (Vec::new(), document.title.as_str(), 0);
        loop {
            let rest = &document.text[start..];
            let mut stretch = &rest[..rest.floor_char_boundary(STRETCH_BYTES)];
            if stretch.len() < rest.len() {
                stretch = &stretch[..stretch
                    .rfind(char::is_whitespace)
                    .filter(|&at| at > 0)
                    .unwrap_or(stretch.len())];
            }
            match self.by_concept.is_empty() {
                true => annotator.tokenize(&[title, stretch], &mut self.annotation),
                false => annotator.annotate(&[title, stretch], &mut self.annotation),
            }
            self.find_in_annotation(annotator, start, &mut found);
            (title, start) = ("", start + stretch.len());
            // A weak answer early in a long text must not hide the word itself further on.
            if start == document.text.len()
                || found.iter().any(|found| found.answer.kind <= Kind::Narrower)
            {
                return found;
            }
        }
    }

    fn find_in_annotation(
        &self,
        annotator: &Annotator,
        text_offset: usize,
        found: &mut Vec<Found>,
    ) {
        let words = &self.annotation.words;
        let place = |answer, covered: Range<usize>| {
            let (first, last) = (&words[covered.start], &words[covered.end - 1]);
            let (part, offset) =
                if first.part == 0 { (Part::Title, 0) } else { (Part::Text, text_offset) };
            Found { answer, part, span: offset + first.start as usize..offset + last.end as usize }
        };
        for (at, word) in words.iter().enumerate() {
            for &(stems, answer) in
                self.by_stem.get(annotator.stem(word.stem)).into_iter().flatten()
            {
                let here = words[at..]
                    .iter()
                    .take_while(|next| next.part == word.part)
                    .map(|next| annotator.stem(next.stem));
                if here.take(stems.len()).eq(stems) {
                    found.push(place(answer, at..at + stems.len()));
                }
            }
        }
        for unit in &self.annotation.units {
            let covered = unit.words.start as usize..unit.words.end as usize;
            for (concept, probability) in self.annotation.concepts_of(unit) {
                for &answer in self.by_concept.get(concept).into_iter().flatten() {
                    let scripts =
                        [words[covered.start].script, self.query.terms[answer.term].script];
                    let is_translation = answer.kind == Kind::Synonym
                        && scripts[0] != scripts[1]
                        && !scripts.contains(&Script::Number);
                    let kind = if is_translation { Kind::Translation } else { answer.kind };
                    found.push(place(
                        Answer { kind, strength: answer.strength * probability, ..answer },
                        covered.clone(),
                    ));
                }
            }
        }
    }

    /// Each term's best answers, one to a place, in the document's order.
    fn worth_showing(&self, mut found: Vec<Found>) -> Vec<Found> {
        // At one place, the closest relation is the reason, whatever the strength of a looser one.
        let is_weak =
            |answer: &Answer| answer.kind > Kind::Sound || answer.strength < LEAST_SHOWN_STRENGTH;
        found.sort_by_key(|found| {
            (found.answer.term, found.part, found.span.start, found.answer.kind)
        });
        found.dedup_by(|next, kept| {
            let overlaps = (next.answer.term, next.part) == (kept.answer.term, kept.part)
                && next.span.start < kept.span.end;
            if overlaps {
                let strength = kept.answer.strength.max(next.answer.strength);
                if next.answer.kind < kept.answer.kind {
                    std::mem::swap(next, kept);
                }
                kept.answer.strength = strength;
            }
            overlaps
        });
        let mut best = vec![0f32; self.query.terms.len()];
        found.iter().for_each(|Found { answer, .. }| {
            best[answer.term] = best[answer.term].max(answer.strength)
        });
        // A word that the user typed is shown as that, and not as a stand-in for another.
        let typed: HashSet<_> = found
            .iter()
            .filter(|found| found.answer.kind == Kind::Literal)
            .map(|found| (found.part as u8, found.span.clone()))
            .collect();
        found.retain(|Found { answer, part, span }| {
            answer.kind == Kind::Literal
                || !typed.contains(&(*part as u8, span.clone()))
                    && (!is_weak(answer) || answer.strength == best[answer.term])
        });
        found.sort_by_key(|found| {
            (found.part, found.span.start, std::cmp::Reverse(found.span.end), found.answer.kind)
        });
        found
    }

    fn describe(&self, found: &Found, document: &Document) -> Match {
        let Found { answer, part, span } = found;
        let query = answer
            .unit
            .map_or(&self.query.terms[answer.term].text, |unit| &self.query.units[unit].text);
        let text =
            &(if *part == Part::Title { &document.title } else { &document.text })[span.clone()];
        Match {
            query: query.clone(),
            text: text.into(),
            relation: answer.kind,
            field: *part,
            start: span.start,
            end: span.end,
        }
    }
}

//! Builds a query: operators, words, senses, then stand-ins.

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::syntax::{self, Parsed, Syntax};
use super::{EMPHASISED_WEIGHT, Query, Stage, Stages, TYPED_WEIGHT, Term, Unit};
use super::{expand, importance, senses};
use crate::annotate::{Annotation, Annotator, UnitKind, Word};
use crate::index::{self, Index, wording_hash};
use crate::text;

impl Query {
    /// Reads a query for this index. `annotator` must be the index's.
    pub fn understand(
        typed: &str,
        syntax: Syntax,
        stages: Stages,
        index: &Index,
        annotator: &mut Annotator,
    ) -> index::Result<Self> {
        let parsed = syntax::parse(typed, syntax, index.ontology());
        let mut annotation = Annotation::default();
        if stages.is_keyword() {
            annotator.tokenize(&[&parsed.text], &mut annotation);
        } else {
            annotator.annotate_query(&parsed.text, &mut annotation);
        }
        let phrases = |texts: &mut dyn Iterator<Item = &str>| {
            texts.map(text::stems).filter(|stems| !stems.is_empty()).collect()
        };
        let mut query = Self {
            text: typed.into(),
            plain: parsed.plain(),
            stems: annotation.words.iter().map(|word| annotator.stem(word.stem).into()).collect(),
            wording: wording_hash(annotation.words.iter().map(|word| annotator.normal(word.form))),
            required: phrases(&mut parsed.phrases.iter().map(|span| &parsed.text[span.clone()])),
            excluded: phrases(&mut parsed.excluded.iter().map(String::as_str)),
            ..Self::default()
        };
        let term_of_word = query.collect_terms(&parsed, &annotation, annotator, index)?;
        query.collect_units(&parsed, &annotation, &term_of_word);
        if !stages.is_keyword() {
            senses::settle(&mut query, stages, index)?;
            if stages.has(Stage::Wording) {
                importance::weigh(&mut query);
            }
            expand::add_stand_ins(&mut query, stages, index)?;
        }
        Ok(query)
    }

    /// Makes a term of each word that counts, and returns each word's term.
    fn collect_terms(
        &mut self,
        parsed: &Parsed,
        annotation: &Annotation,
        annotator: &Annotator,
        index: &Index,
    ) -> index::Result<Vec<Option<usize>>> {
        let mut numbers = HashMap::default();
        let mut term_of = |word: &Word| {
            let number = *numbers.entry(word.stem).or_insert(self.terms.len());
            if number == self.terms.len() {
                self.terms.push(Term::new(word, &parsed.text, annotator, index)?);
            }
            let is_emphasised =
                parsed.emphases.iter().any(|emphasis| emphasis.contains(&(word.start as usize)));
            self.terms[number].weight +=
                if is_emphasised { EMPHASISED_WEIGHT } else { TYPED_WEIGHT };
            self.sequence.push(number);
            Ok(number)
        };
        let words = annotation.words.iter().zip(words_that_count(parsed, annotation));
        words.map(|(word, counts)| counts.then(|| term_of(word)).transpose()).collect()
    }

    fn collect_units(
        &mut self,
        parsed: &Parsed,
        annotation: &Annotation,
        term_of_word: &[Option<usize>],
    ) {
        let span_of = |words: Range<usize>| {
            annotation.words[words.start].start as usize
                ..annotation.words[words.end - 1].end as usize
        };
        for (span, concept) in &parsed.senses {
            let within = annotation
                .words
                .iter()
                .zip(term_of_word)
                .filter(|(word, _)| span.contains(&(word.start as usize)));
            let terms = within.filter_map(|(_, term)| *term).collect();
            let (text, senses) = (self.text[span.clone()].into(), vec![(*concept, 1.0)]);
            self.units.push(Unit {
                text,
                span: span.clone(),
                senses,
                chosen: true,
                kind: UnitKind::Word,
                terms,
            });
        }
        for unit in &annotation.units {
            let span = span_of(places(&unit.words));
            let terms: Vec<usize> =
                term_of_word[places(&unit.words)].iter().flatten().copied().collect();
            let is_chosen = parsed
                .senses
                .iter()
                .any(|(chosen, _)| chosen.start < span.end && span.start < chosen.end);
            let senses = annotation.concepts_of(unit).to_vec();
            if !terms.is_empty() && !senses.is_empty() && !is_chosen {
                self.units.push(Unit {
                    text: self.text[span.clone()].into(),
                    span,
                    senses,
                    chosen: false,
                    kind: unit.kind,
                    terms,
                });
            }
        }
        // A repeated word keeps the senses of its first occurrence.
        let mut seen = HashSet::default();
        self.units.retain(|unit| !unit.terms.is_empty() && seen.insert(unit.terms.clone()));
        self.units.sort_by_key(|unit| (unit.span.start, Reverse(unit.span.end)));
        for (number, unit) in self.units.iter().enumerate() {
            unit.terms.iter().for_each(|&term| _ = self.terms[term].unit.get_or_insert(number));
        }
    }
}

impl Term {
    fn new(word: &Word, text: &str, annotator: &Annotator, index: &Index) -> index::Result<Self> {
        let stem = annotator.stem(word.stem);
        Ok(Self {
            text: text[word.start as usize..word.end as usize].into(),
            normal: annotator.normal(word.form).into(),
            stem: stem.into(),
            holders: index.holders(index::Term::Stem(stem))?,
            weight: 0.0,
            importance: 1.0,
            correction: None,
            stand_ins: Vec::new(),
            key: word.key,
            script: word.script,
            is_stop_word: word.stop,
            unit: None,
        })
    }
}

/// Stop words count only if their sense is chosen, or where there is nothing else: in a label such
/// as IT, or in the whole query.
fn words_that_count(parsed: &Parsed, annotation: &Annotation) -> Vec<bool> {
    let is_chosen =
        |word: &Word| parsed.senses.iter().any(|(span, _)| span.contains(&(word.start as usize)));
    let mut counts: Vec<_> =
        annotation.words.iter().map(|word| !word.stop || is_chosen(word)).collect();
    let labels = annotation.units.iter().filter(|unit| unit.kind == UnitKind::Label);
    for stretch in labels.map(|unit| places(&unit.words)).chain(std::iter::once(0..counts.len())) {
        if !counts[stretch.clone()].contains(&true) {
            counts[stretch].fill(true);
        }
    }
    counts
}

fn places(words: &Range<u32>) -> Range<usize> {
    words.start as usize..words.end as usize
}

//! The all-words task of Senseval and SemEval, in the XML and key formats of Raganato,
//! Camacho-Collados and Navigli's framework, where lemmas and parts of speech are given.

use std::collections::HashMap;
use std::path::Path;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use serde::Serialize;

use super::analysis::tagged::Tagged;
use super::{Annotation, Annotator, UnitKind};
use crate::lexicon::{Lexicon, Pos, Sense};
use crate::source::{self, Error};
use crate::text;

/// The sense chosen for an instance.
pub struct Answer {
    /// The instance's id.
    pub id: String,
    /// Its most probable sense.
    pub sense: Sense<'static>,
    /// The probability of that sense.
    pub probability: f32,
}

/// The texts of an all-words file.
pub struct Corpus {
    /// Each text with the ids of its instances, by token.
    texts: Vec<(Tagged, HashMap<usize, String>)>,
}

impl Corpus {
    /// Reads a file of `text`, `sentence`, `wf` and `instance` elements.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let xml = source::read_text(path)?;
        let mut reader = Reader::from_str(&xml);
        let mut corpus = Self { texts: vec![Default::default()] };
        corpus.parse(&mut reader).map_err(|reason| {
            let read = &xml.as_bytes()[..xml.len().min(reader.buffer_position() as usize)];
            let line = 1 + memchr::memchr_iter(b'\n', read).count() as u64;
            Error::malformed(
                path,
                line,
                format!("{}; is the all-words XML complete?", reason.to_string().escape_debug()),
            )
        })?;
        if corpus.texts.iter().all(|(_, instances)| instances.is_empty()) {
            let example = r#"<instance id="d0.s0.t0" lemma="bank" pos="NOUN">banks</instance>"#;
            return Err(Error::malformed(
                path,
                None,
                format!("no instances; all-words XML marks them as {example}"),
            ));
        }
        Ok(corpus)
    }

    fn parse(&mut self, reader: &mut Reader<&[u8]>) -> Result<(), Box<dyn std::error::Error>> {
        let mut depth = 0;
        loop {
            match reader.read_event()? {
                Event::Start(element) if matches!(element.name().as_ref(), "wf" | "instance") => {
                    let content = reader.read_text(element.name())?;
                    self.push_token(&element, &quick_xml::escape::unescape(&content)?)?;
                }
                Event::Start(_) => depth += 1,
                Event::End(element) => {
                    depth -= 1;
                    match element.name().as_ref() {
                        "text" => self.texts.push(Default::default()),
                        _ => self
                            .texts
                            .last_mut()
                            .into_iter()
                            .for_each(|(text, _)| text.end_sentence()),
                    }
                }
                Event::Eof if depth > 0 => return Err("an element is not closed".into()),
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    }

    fn push_token(
        &mut self,
        element: &BytesStart,
        surface: &str,
    ) -> Result<(), Box<dyn std::error::Error>> {
        let attribute = |name: &str| -> quick_xml::Result<_> {
            let value = element
                .try_get_attribute(name)?
                .map(|found| found.normalized_value(XmlVersion::Implicit1_0));
            Ok(value.transpose()?.map(String::from))
        };
        let id = match element.name().as_ref() {
            "instance" => Some(attribute("id")?.ok_or("an instance has no id")?),
            _ => None,
        };
        let lemma = attribute("lemma")?.unwrap_or_else(|| surface.to_owned()).to_lowercase();
        let pos = attribute("pos")?.and_then(|name| part_of_speech(&name));
        let lexicon = Lexicon::embedded();
        // Whether an unasked `have` is an auxiliary is left to the tagger.
        let entry = pos
            .filter(|_| id.is_some() || !text::is_stop_word(&lemma) && lemma.len() > 1)
            .and_then(|pos| {
                lexicon
                    .find(&lemma, pos)
                    .or_else(|| lexicon.lookup(&lemma).into_iter().find(|entry| entry.pos() == pos))
            });
        // An instance such as `%` is no word to the tokenizer.
        let surface = if id.is_some() && text::tokens(surface).next().is_none() {
            &lemma
        } else {
            surface.trim()
        };
        let (text, instances) = self.texts.last_mut().expect("there is always a text");
        instances.extend(id.map(|id| (text.tokens.len(), id)));
        text.push(surface, pos.map(Into::into), entry.map(|entry| entry.id));
        Ok(())
    }

    /// Answers each instance that WordNet knows, in order.
    pub fn answer(&self, annotator: &mut Annotator) -> Vec<Answer> {
        let (mut annotation, mut answers) = (Annotation::default(), Vec::<Answer>::new());
        for (text, instances) in &self.texts {
            annotator.annotate_tagged(text, &mut annotation);
            let units = annotation.units.iter().filter(|unit| unit.kind != UnitKind::Part);
            answers.extend(units.filter_map(|unit| {
                Some(Answer {
                    id: instances.get(&text.token_of(&annotation.words_of(unit)[0]))?.clone(),
                    sense: annotation.sense_of(unit).filter(|_| unit.entry.is_some())?,
                    probability: annotation.concepts_of(unit)[0].1,
                })
            }));
        }
        answers.dedup_by(|a, b| a.id == b.id);
        answers
    }
}

fn part_of_speech(name: &str) -> Option<Pos> {
    match name.to_ascii_uppercase().as_str() {
        "NOUN" | "PROPN" | "N" => Some(Pos::Noun),
        "VERB" | "V" => Some(Pos::Verb),
        "ADJ" | "A" | "J" => Some(Pos::Adjective),
        "ADV" | "R" => Some(Pos::Adverb),
        _ => None,
    }
}

/// The right senses of each instance.
pub struct Gold(HashMap<String, Vec<Sense<'static>>>);

/// How a set of answers did.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Score {
    /// The instances that have right senses.
    pub instances: usize,
    /// Those of them that were answered.
    pub answered: usize,
    /// Right answers over answers.
    pub precision: f64,
    /// Right answers over instances.
    pub recall: f64,
    /// Their harmonic mean.
    pub f1: f64,
    /// The mean gap between probability and accuracy, over ten equal bins of probability.
    pub calibration_error: f64,
}

impl Gold {
    /// Reads lines of an instance id and its WordNet 3.0 sense keys, for the instances of `corpus`.
    pub fn read(path: &Path, corpus: &Corpus) -> Result<Self, Error> {
        let mut gold = HashMap::<_, Vec<_>>::new();
        for (line, text) in (1..).zip(source::read_text(path)?.lines()) {
            let mut fields = text
                .split(|c: char| c.is_whitespace() || c == ',')
                .filter(|field| !field.is_empty());
            let Some(id) = fields.next() else { continue };
            let senses: Vec<_> = fields
                .filter_map(|key| Lexicon::embedded().sense_by_key(&key.to_lowercase()))
                .collect();
            if senses.is_empty() {
                let message = format!(
                    "no sense key of WordNet 3.0 follows {id:?}; a line reads `d0.s0.t0 bank%1:14:00::`"
                );
                return Err(Error::malformed(path, line, message));
            }
            gold.entry(id.to_owned()).or_default().extend(senses);
        }
        if gold.is_empty() {
            return Err(Error::malformed(path, None, "the file is empty"));
        }
        let ids = || corpus.texts.iter().flat_map(|(_, instances)| instances.values());
        if !ids().any(|id| gold.contains_key(id)) {
            let (ours, theirs) = (ids().min().cloned(), gold.keys().min().cloned());
            let (ours, theirs) = (ours.unwrap_or_default(), theirs.unwrap_or_default());
            return Err(Error::malformed(
                path,
                None,
                format!("none of its ids, such as {theirs:?}, is in the XML, which has {ours:?}"),
            ));
        }
        Ok(Self(gold))
    }

    /// Scores the instances of one part of speech, or all of them.
    pub fn score(&self, answers: &[Answer], pos: Option<Pos>) -> Score {
        let counts = |senses: &&Vec<Sense>| pos.is_none_or(|pos| senses[0].entry.pos() == pos);
        let (mut answered, mut right, mut gaps) = (0, 0.0, [0.0; 10]);
        for answer in answers {
            if let Some(senses) = self.0.get(&answer.id).filter(counts) {
                let is_right = f64::from(senses.iter().any(|sense| sense.id == answer.sense.id));
                gaps[((answer.probability * 10.0) as usize).min(9)] +=
                    is_right - f64::from(answer.probability);
                (answered, right) = (answered + 1, right + is_right);
            }
        }
        let instances = self.0.values().filter(counts).count();
        let over = |sum: f64, count: usize| sum / count.max(1) as f64;
        Score {
            instances,
            answered,
            precision: over(right, answered),
            recall: over(right, instances),
            f1: over(2.0 * right, answered + instances),
            calibration_error: over(gaps.iter().map(|gap: &f64| gap.abs()).sum(), answered),
        }
    }
}

//! Wordnets in the Global WordNet Association's WN-LMF XML.

use std::collections::HashMap;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::Error;
use super::builder::Builder;
use super::outcome::{Miss, Outcome, Remark, quoted};
use crate::lexicon::{Lexicon, Pos, SynsetId};
use crate::source;

/// The parts of a file that link its words to Princeton's synsets.
#[derive(Default)]
struct Wordnet {
    /// The lemma of the entry being read.
    lemma: String,
    /// The line, lemma and synset id of each sense.
    senses: Vec<(u64, String, String)>,
    /// Each synset's id in the Interlingual Index; empty if it has none.
    ili: HashMap<String, String>,
}

pub(super) fn read(name: &str, text: &str, builder: &mut Builder) -> Result<Outcome, Error> {
    let wordnet = parse(name, text)?;
    let by_ili = ili_order(builder.lexicon);
    let mut outcome = Outcome::default();
    for (line, lemma, id) in &wordnet.senses {
        let ili = wordnet.ili.get(id);
        // An offset in an id may be another WordNet version's, so the index has the last word.
        let synset = match ili.filter(|ili| !ili.is_empty()) {
            Some(ili) => {
                ili_number(ili).and_then(|number| by_ili.get(number.checked_sub(1)?).copied())
            }
            None => builder.synset(id),
        };
        let added = match (synset, ili) {
            (Some(synset), _) => builder.add_lemma(lemma, synset),
            (None, Some(_)) => Err(Miss::Remark(Remark::Unlinked, lemma.clone())),
            (None, None) => Err(Miss::Bad(format!(
                "the synset {} is neither in this file nor in WordNet 3.0",
                quoted(id)
            ))),
        };
        outcome.record(*line, added);
    }
    Ok(outcome)
}

fn ili_number(ili: &str) -> Option<usize> {
    ili.strip_prefix('i')?.parse().ok()
}

/// The Interlingual Index began by numbering WordNet 3.0's synsets from `i1`, in this order.
fn ili_order(lexicon: &Lexicon) -> Vec<SynsetId> {
    let of_pos = |pos| lexicon.synsets().filter(move |synset| synset.pos() == pos);
    let order = [Pos::Adjective, Pos::Adverb, Pos::Verb, Pos::Noun];
    order.into_iter().flat_map(of_pos).map(|synset| synset.id).collect()
}

fn parse(name: &str, text: &str) -> Result<Wordnet, Error> {
    let mut reader = Reader::from_str(text);
    let mut wordnet = Wordnet::default();
    let (mut line, mut counted, mut depth) = (1, 0, 0);
    loop {
        let position = reader.buffer_position() as usize;
        line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..position]).count() as u64;
        counted = position;
        let malformed = |reason: String| Error::Xml {
            place: source::shown(name, Some(line)),
            reason: reason.escape_debug().to_string(),
        };
        let event = reader.read_event().map_err(|error| malformed(error.to_string()))?;
        match &event {
            Event::Start(element) | Event::Empty(element) => {
                depth += usize::from(matches!(event, Event::Start(_)));
                wordnet.add(element, line).map_err(|error| malformed(error.to_string()))?;
            }
            Event::End(_) => depth -= 1,
            Event::Eof if depth > 0 => return Err(malformed("an element is not closed".into())),
            Event::Eof => return Ok(wordnet),
            _ => {}
        }
    }
}

impl Wordnet {
    fn add(&mut self, element: &BytesStart, line: u64) -> quick_xml::Result<()> {
        let attribute = |name: &str| -> quick_xml::Result<String> {
            Ok(match element.try_get_attribute(name)? {
                Some(found) => found.normalized_value(XmlVersion::Implicit1_0)?.into_owned(),
                None => String::new(),
            })
        };
        match element.local_name().as_ref() {
            "LexicalEntry" | "ExternalLexicalEntry" => self.lemma.clear(),
            "Lemma" => self.lemma = attribute("writtenForm")?,
            "Sense" => self.senses.push((line, self.lemma.clone(), attribute("synset")?)),
            "Synset" => {
                self.ili.insert(attribute("id")?, attribute("ili")?);
            }
            _ => {}
        }
        Ok(())
    }
}

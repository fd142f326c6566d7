//! Builds the columns of one segment.

use std::fmt::Write;
use std::io;

use foldhash::HashMap;
use serde_json::{Map, Value};

use super::groups::GroupsBuilder;
use super::{Key, Phrase, Stored, TITLE, each_item, field_key, phrases, push_record};
use crate::annotate::{Annotation, Annotator};
use crate::cache::make_room;
use crate::index::storage::blobs::BlobWriter;
use crate::ontology::quantity::{self, WrittenDate};
use crate::ontology::{Definition, Degree, Meaning, Ontology, Trapezoid, pattern};
use crate::source::Document;

/// A longer value is unlikely to come again, and is no number, name or useful suggestion.
const SHORT_BYTES: usize = 200;
const MOST_SAMPLES: usize = 1000;
/// Roughly what a column, and a remembered value, cost in memory.
const COLUMN_BYTES: usize = 500;
const VALUE_BYTES: usize = 80;

pub struct ColumnWriter {
    ontology: Ontology,
    definitions: Vec<Definition>,
    /// From a field's name as written, and from its key, to its place in `columns`.
    places: HashMap<String, usize>,
    columns: Vec<Builder>,
    annotation: Annotation,
    documents: u32,
    bytes: usize,
}

#[derive(Default)]
struct Builder {
    name: String,
    has_dates: bool,
    values: u32,
    known: HashMap<Box<str>, u32>,
    /// A value and a document that holds it.
    cells: Vec<(u32, u32)>,
    keys: Vec<(Key, u32)>,
    points: Vec<u8>,
    spans: Vec<u8>,
    slashed: Vec<u8>,
    candidates: Vec<u8>,
    samples: String,
    sample_count: usize,
}

impl ColumnWriter {
    pub fn new(ontology: &Ontology) -> Self {
        Self {
            ontology: ontology.clone(),
            definitions: ontology.definitions(),
            places: HashMap::default(),
            columns: Vec::new(),
            annotation: Annotation::default(),
            documents: 0,
            bytes: 0,
        }
    }

    /// Roughly the memory in use.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Adds the next document. `annotation` is that of its title and text.
    pub fn add(&mut self, document: &Document, annotation: &Annotation, annotator: &mut Annotator) {
        if !document.title.is_empty() {
            self.add_cell(TITLE, |column, _| {
                column.add_text(&document.title, &phrases(annotation, annotator, 0))
            });
        }
        each_item(&document.fields, &mut |name, item| {
            let text = match item {
                Value::String(text) => text.trim(),
                Value::Number(number) => number.as_str(),
                Value::Bool(true) => "true",
                Value::Bool(false) => "false",
                Value::Object(members) => return self.add_object(name, members, annotator),
                _ => "",
            };
            // An empty field still has a column, so that a condition on it is no mistake.
            if text.is_empty() {
                self.place(name);
            } else {
                self.add_cell(name, |column, reader| reader.value(column, text, true, annotator));
            }
        });
        self.documents += 1;
    }

    /// `{"min": 65, "max": 70}` is an interval, and `{"hotel": 1, "motel": 0.5}` an uncertain value.
    fn add_object(&mut self, name: &str, members: &Map<String, Value>, annotator: &mut Annotator) {
        let numbers: Option<Vec<_>> =
            members.iter().map(|(name, value)| Some((name.as_str(), value.as_f64()?))).collect();
        match numbers.as_deref() {
            Some(&[("min", low), ("max", high)] | &[("max", high), ("min", low)]) => {
                self.add_cell(name, |column, reader| {
                    reader.value(column, &format!("{low}..{high}"), false, annotator)
                });
            }
            Some(weights @ [_, ..])
                if weights.iter().all(|(_, weight)| (0.0..=1.0).contains(weight)) =>
            {
                let candidates = weights.iter().map(|&(text, weight)| (text, Degree::new(weight)));
                self.add_cell(name, |column, reader| {
                    reader.uncertain(column, candidates.collect(), annotator)
                });
            }
            _ => {}
        }
    }

    fn place(&mut self, name: &str) -> usize {
        if let Some(&place) = self.places.get(name) {
            return place;
        }
        let place = *self.places.entry(field_key(name)).or_insert(self.columns.len());
        if place == self.columns.len() {
            self.columns.push(Builder { name: name.to_owned(), ..Builder::default() });
        }
        self.places.insert(name.to_owned(), place);
        self.bytes += COLUMN_BYTES + 3 * name.len();
        place
    }

    fn add_cell(&mut self, name: &str, value: impl FnOnce(&mut Builder, &mut ValueReader) -> u32) {
        let place = self.place(name);
        let Self { ontology, definitions, annotation, .. } = self;
        let column = &mut self.columns[place];
        let before = column.bytes();
        let value = value(column, &mut ValueReader { ontology, definitions, annotation });
        column.cells.push((value, self.documents));
        self.bytes += column.bytes() - before;
    }

    pub fn finish(mut self, mut file: BlobWriter) -> io::Result<()> {
        self.columns.sort_by_cached_key(|column| field_key(&column.name));
        for column in self.columns {
            file.push(column.name.as_bytes())?;
            file.push(&column.finish()?)?;
        }
        file.finish()
    }
}

/// Tells what a value is, and gives it a number in its column.
struct ValueReader<'a> {
    ontology: &'a Ontology,
    definitions: &'a [Definition],
    annotation: &'a mut Annotation,
}

impl ValueReader<'_> {
    fn value(
        &mut self,
        column: &mut Builder,
        text: &str,
        may_be_uncertain: bool,
        annotator: &mut Annotator,
    ) -> u32 {
        if text.len() > SHORT_BYTES {
            return self.text(column, text, annotator);
        }
        if may_be_uncertain && let Some(&value) = column.known.get(text) {
            return value;
        }
        let value = match self.candidates(column, text) {
            // A combination that names itself, or another, means the plain term there.
            Some(_) if !may_be_uncertain => return self.text(column, text, annotator),
            Some(terms) => {
                let value = self.uncertain(
                    column,
                    terms.iter().map(|term| (&*term.text, term.weight)).collect(),
                    annotator,
                );
                column.keys.push((Key::whole(text), value));
                value
            }
            None if let Some(&value) = column.known.get(text) => return value,
            None => {
                self.quantity(column, text).unwrap_or_else(|| self.text(column, text, annotator))
            }
        };
        column.known.insert(text.into(), value);
        value
    }

    /// `hotel | motel^0.5`, or the name of such a combination. Without a weight, bars part a list.
    fn candidates(&self, column: &Builder, text: &str) -> Option<Vec<pattern::Term>> {
        match self.meaning(column, text) {
            Some(Meaning::Alternatives(terms)) => pattern::alternatives(terms).ok(),
            _ if text.contains('|') && text.contains('^') => pattern::alternatives(text).ok(),
            _ => None,
        }
    }

    fn meaning(&self, column: &Builder, text: &str) -> Option<&Meaning> {
        Definition::find(self.definitions, &column.name, text).map(|definition| &definition.meaning)
    }

    fn uncertain(
        &mut self,
        column: &mut Builder,
        mut candidates: Vec<(&str, Degree)>,
        annotator: &mut Annotator,
    ) -> u32 {
        candidates.retain(|&(_, plausibility)| plausibility > Degree::ZERO);
        Degree::normalize(candidates.iter_mut().map(|(_, plausibility)| plausibility));
        let numbers: Vec<_> =
            candidates.iter().map(|(text, _)| self.value(column, text, false, annotator)).collect();
        let value = column.new_value();
        for (number, (_, plausibility)) in numbers.into_iter().zip(candidates) {
            push_record(&mut column.candidates, value, [number.into(), plausibility.into()]);
        }
        value
    }

    fn quantity(&self, column: &mut Builder, text: &str) -> Option<u32> {
        let value = column.values;
        if let Some(number) = quantity::number(text) {
            push_record(&mut column.points, value, [number]);
            // Equality goes by the number, which spares a key for each, unless the text says more.
            if quantity::is_plain(text) {
                return Some(column.new_value());
            }
        } else if let Some(date) = quantity::date(text) {
            column.has_dates = true;
            match date {
                WrittenDate::Plain(period) => {
                    push_record(&mut column.points, value, [period.start])
                }
                WrittenDate::Slashed { day_first, month_first } => {
                    let readings = [day_first, month_first]
                        .map(|period| period.map_or(f64::NAN, |period| period.start));
                    push_record(&mut column.slashed, value, readings);
                }
            }
        } else {
            let span = self.span(column, text)?;
            push_record(&mut column.spans, value, span.corners());
        }
        column.keys.push((Key::whole(text), value));
        Some(column.new_value())
    }

    fn span(&self, column: &Builder, text: &str) -> Option<Trapezoid> {
        match self.meaning(column, text) {
            Some(&Meaning::Range(range)) => Some(range),
            _ => quantity::interval(text),
        }
    }

    fn text(&mut self, column: &mut Builder, text: &str, annotator: &mut Annotator) -> u32 {
        if let Some(concept) = self.ontology.identified(text) {
            return column.add_text(text, &[Phrase::of_concept(concept)]);
        }
        annotator.annotate(&[text], self.annotation);
        column.add_text(text, &phrases(self.annotation, annotator, 0))
    }
}

impl Builder {
    fn new_value(&mut self) -> u32 {
        self.values += 1;
        self.values - 1
    }

    fn add_text(&mut self, text: &str, phrases: &[Phrase]) -> u32 {
        let value = self.new_value();
        let keys = phrases.iter().flat_map(Phrase::keys).chain([Key::whole(text)]);
        make_room(&mut self.keys, 1 + 8 * phrases.len());
        self.keys.extend(keys.map(|key| (key, value)));
        if self.sample_count < MOST_SAMPLES && (text.len() <= SHORT_BYTES || self.sample_count == 0)
        {
            self.sample_count += 1;
            let text = text[..text.floor_char_boundary(SHORT_BYTES)].replace(char::is_control, " ");
            _ = writeln!(self.samples, "{value} {text}");
        }
        value
    }

    fn bytes(&self) -> usize {
        let records = [&self.points, &self.spans, &self.slashed, &self.candidates].map(Vec::len);
        size_of_val(&self.cells[..])
            + size_of_val(&self.keys[..])
            + self.known.len() * VALUE_BYTES
            + self.samples.len()
            + records.iter().sum::<usize>()
    }

    fn finish(mut self) -> io::Result<Vec<u8>> {
        let documents = by_value(&self.cells, self.values);
        self.keys.sort_unstable();
        self.keys.dedup();
        let (mut keys, mut holders) = (Vec::new(), GroupsBuilder::default());
        for with_key in self.keys.chunk_by(|a, b| a.0 == b.0) {
            keys.extend(with_key[0].0.0.to_le_bytes());
            holders.push(with_key.iter().map(|&(_, value)| value));
        }
        let stored = Stored {
            has_dates: self.has_dates,
            documents: documents.as_groups(),
            keys: &keys,
            holders: holders.as_groups(),
            points: &self.points,
            spans: &self.spans,
            slashed: &self.slashed,
            candidates: &self.candidates,
            samples: &self.samples,
        };
        postcard::to_vec(&stored).map_err(io::Error::other)
    }
}

/// Each value's documents, sorted out by counting.
fn by_value(cells: &[(u32, u32)], values: u32) -> GroupsBuilder {
    let mut next = vec![0u32; values as usize];
    cells.iter().for_each(|&(value, _)| next[value as usize] += 1);
    next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    let mut documents = vec![0; cells.len()];
    for &(value, document) in cells {
        documents[next[value as usize] as usize] = document;
        next[value as usize] += 1;
    }
    let (mut groups, mut start) = (GroupsBuilder::default(), 0);
    for end in next.into_iter().map(|end| end as usize) {
        groups.push(documents[std::mem::replace(&mut start, end)..end].iter().copied());
    }
    groups
}

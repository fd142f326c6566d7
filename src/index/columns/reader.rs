//! Grades a field's values against a term, across all segments.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;

use super::{Key, Stored, field_key, records};
use crate::index::read::segment::Segment;
use crate::index::{DocId, Error, Index, Result};
use crate::ontology::{ConceptId, Degree, Degrees, Trapezoid};

/// The ways in which a value can match a term. It takes the best.
#[derive(Default)]
pub struct Probe {
    /// The value holds all of these.
    pub phrases: Vec<ProbedPhrase>,
    /// The value is this text.
    pub whole: Option<Key>,
    /// The value lies in this range.
    pub range: Option<Trapezoid>,
}

/// The ways in which a value can hold one phrase of a term.
pub struct ProbedPhrase {
    /// The phrase's row of the ontology, in order of concept.
    pub row: Vec<(ConceptId, Degrees)>,
    pub word: Option<Key>,
}

/// One field of every document.
#[derive(Clone)]
pub struct Column<'a>(Vec<Part<'a>>);

#[derive(Clone, Copy)]
struct Part<'a> {
    segment: &'a Segment,
    stored: Stored<'a>,
}

/// A document whose date could be either of two days, of which only one meets the condition.
pub struct AmbiguousDate(pub DocId);

impl Index {
    /// The field of this name, in any letter case, if any document has had it.
    pub(crate) fn column(&self, name: &str) -> Result<Option<Column<'_>>> {
        let (key, mut parts) = (field_key(name), Vec::new());
        for segment in self.segments() {
            let mut places = 0..field_count(segment);
            while !places.is_empty() {
                let middle = places.start.midpoint(places.end);
                places = match field_key(field_name(segment, middle)).cmp(&key) {
                    std::cmp::Ordering::Less => middle + 1..places.end,
                    std::cmp::Ordering::Greater => places.start..middle,
                    std::cmp::Ordering::Equal => {
                        let stored = postcard::from_bytes(segment.columns.get(2 * middle + 1));
                        parts.push(Part { segment, stored: stored.map_err(Error::damaged)? });
                        break;
                    }
                };
            }
        }
        self.ensure_intact()?;
        Ok((!parts.is_empty()).then_some(Column(parts)))
    }

    /// The names of the fields that conditions can test, in alphabetical order.
    pub fn field_names(&self) -> Vec<&str> {
        let mut names = BTreeMap::new();
        for segment in self.segments() {
            for name in (0..field_count(segment)).map(|place| field_name(segment, place)) {
                names.entry(field_key(name)).or_insert(name);
            }
        }
        names.into_values().collect()
    }
}

fn field_count(segment: &Segment) -> u32 {
    segment.columns.len() as u32 / 2
}

fn field_name(segment: &Segment, place: u32) -> &str {
    segment.columns.text(2 * place)
}

impl<'a> Column<'a> {
    pub fn has_dates(&self) -> bool {
        self.0.iter().any(|part| part.stored.has_dates)
    }

    /// Whether any value is a number, a date or a range.
    pub fn has_quantities(&self) -> bool {
        let has_any = |stored: Stored| {
            [stored.points, stored.spans, stored.slashed].iter().any(|records| !records.is_empty())
        };
        self.0.iter().any(|part| has_any(part.stored))
    }

    /// Whether any value has this key.
    pub fn has(&self, key: Key) -> bool {
        self.0.iter().any(|part| part.holders(key).next().is_some())
    }

    /// Some of the values that are plain text.
    pub fn samples(&self) -> impl Iterator<Item = &'a str> {
        self.0.iter().flat_map(|part| {
            part.stored.samples.lines().filter_map(|line| {
                let (value, text) = line.split_once(' ')?;
                let value = value.parse().ok()?;
                // A candidate of an uncertain value has no documents of its own.
                let is_candidate = part.stored.documents.get(value).next().is_none();
                (is_candidate || part.live_holder(value).is_some()).then_some(text)
            })
        })
    }

    /// Calls `visit` for each item that matches at all, with its document, which may be a deleted one.
    pub fn grade(
        &self,
        probe: &Probe,
        mut visit: impl FnMut(DocId, Degrees),
    ) -> std::result::Result<(), AmbiguousDate> {
        let is_day_first = probe.range.and_then(|_| self.is_day_first());
        for part in &self.0 {
            let mut grades = Grades(vec![Degrees::NONE; part.stored.documents.len()]);
            part.grade_phrases(&probe.phrases, &mut grades);
            probe
                .whole
                .iter()
                .flat_map(|&key| part.holders(key))
                .for_each(|value| grades.raise(value, Degrees::CERTAIN));
            if let Some(range) = probe.range {
                part.grade_quantities(range, is_day_first, &mut grades)?;
            }
            part.grade_uncertain(&mut grades);
            for (value, &degrees) in
                grades.0.iter().enumerate().filter(|(_, degrees)| **degrees != Degrees::NONE)
            {
                part.documents(value).for_each(|doc| visit(doc, degrees));
            }
        }
        Ok(())
    }

    /// Calls `visit` with each document, live or not, that holds one of these ascending concepts.
    /// An uncertain value stands for its most plausible candidates.
    pub fn each_holder(&self, concepts: &[ConceptId], mut visit: impl FnMut(DocId)) {
        for part in &self.0 {
            let mut seen = FixedBitSet::with_capacity(part.stored.documents.len());
            let mut reach = |value: usize, seen: &mut FixedBitSet| {
                if value < seen.len() && !seen.put(value) {
                    part.documents(value).for_each(&mut visit);
                }
            };
            part.join(
                concepts,
                |&concept| concept,
                Key::concept,
                |_, value| reach(value, &mut seen),
            );
            for (value, [candidate, plausibility]) in records(part.stored.candidates) {
                if plausibility == 1.0 && seen.contains(candidate as usize) {
                    reach(value, &mut seen);
                }
            }
        }
    }

    /// How the field writes dates such as `03/04/2024`, if some can be read one way only and all agree.
    fn is_day_first(&self) -> Option<bool> {
        let needs = |reading: usize| {
            self.0.iter().any(|part| {
                records::<2>(part.stored.slashed).any(|(value, readings)| {
                    readings[1 - reading].is_nan() && part.live_holder(value).is_some()
                })
            })
        };
        let is_day_first = needs(0);
        (is_day_first != needs(1)).then_some(is_day_first)
    }
}

/// By value. Numbers out of range, which only a damaged file has, are passed over.
struct Grades(Vec<Degrees>);

impl Grades {
    fn raise(&mut self, value: usize, degrees: Degrees) {
        if let Some(grade) = self.0.get_mut(value) {
            *grade = grade.or(degrees);
        }
    }
}

impl Part<'_> {
    fn keys(&self) -> &[[u8; 8]] {
        self.stored.keys.as_chunks().0
    }

    fn holders(&self, key: Key) -> impl Iterator<Item = usize> {
        let place = self.keys().binary_search_by_key(&key.0, |&key| u64::from_le_bytes(key));
        place
            .into_iter()
            .flat_map(|place| self.stored.holders.get(place))
            .map(|value| value as usize)
    }

    fn documents(&self, value: usize) -> impl Iterator<Item = DocId> {
        let (base, count) = (self.segment.base, self.segment.reader.max_doc());
        self.stored.documents.get(value).filter(move |&doc| doc < count).map(move |doc| base + doc)
    }

    fn live_holder(&self, value: usize) -> Option<DocId> {
        self.documents(value).find(|doc| !self.segment.reader.is_deleted(doc - self.segment.base))
    }

    /// Calls `visit` with each value that has the key of one of these ascending concepts. Either side
    /// may be far the longer, so the shorter is walked and the longer searched.
    fn join<T>(
        &self,
        entries: &[T],
        concept_of: impl Fn(&T) -> ConceptId,
        key: fn(ConceptId) -> Key,
        mut visit: impl FnMut(&T, usize),
    ) {
        let place = |concept| {
            self.keys().partition_point(|&other| u64::from_le_bytes(other) < key(concept).0)
        };
        let places = place(ConceptId(0))..place(ConceptId(ConceptId::LIMIT));
        if entries.len() <= places.len() {
            for entry in entries {
                self.holders(key(concept_of(entry))).for_each(|value| visit(entry, value));
            }
            return;
        }
        for place in places {
            let concept = ConceptId(u64::from_le_bytes(self.keys()[place]) as u32);
            if let Ok(found) = entries.binary_search_by_key(&concept, &concept_of) {
                self.stored
                    .holders
                    .get(place)
                    .for_each(|value| visit(&entries[found], value as usize));
            }
        }
    }

    fn grade_phrases(&self, phrases: &[ProbedPhrase], grades: &mut Grades) {
        let Some((first, others)) = phrases.split_first() else {
            return;
        };
        self.grade_phrase(first, grades);
        for phrase in others {
            let mut other = Grades(vec![Degrees::NONE; grades.0.len()]);
            self.grade_phrase(phrase, &mut other);
            grades.0.iter_mut().zip(other.0).for_each(|(grade, other)| *grade = grade.and(other));
        }
    }

    fn grade_phrase(&self, phrase: &ProbedPhrase, grades: &mut Grades) {
        self.join(
            &phrase.row,
            |entry| entry.0,
            Key::concept,
            |&(_, degrees), value| grades.raise(value, degrees),
        );
        self.join(
            &phrase.row,
            |entry| entry.0,
            Key::maybe,
            |&(_, degrees), value| {
                grades.raise(
                    value,
                    Degrees { necessity: Degree::ZERO, possibility: degrees.necessity },
                );
            },
        );
        phrase
            .word
            .iter()
            .flat_map(|&word| self.holders(word))
            .for_each(|value| grades.raise(value, Degrees::CERTAIN));
    }

    fn grade_quantities(
        &self,
        range: Trapezoid,
        is_day_first: Option<bool>,
        grades: &mut Grades,
    ) -> std::result::Result<(), AmbiguousDate> {
        let at = |point: f64| range.grade(Trapezoid::interval(point, point));
        records(self.stored.points).for_each(|(value, [point])| grades.raise(value, at(point)));
        for (value, corners) in records(self.stored.spans) {
            grades.raise(
                value,
                Trapezoid::new(corners).map_or(Degrees::NONE, |span| range.grade(span)),
            );
        }
        for (value, [day_first, month_first]) in records(self.stored.slashed) {
            let reads_day_first =
                month_first.is_nan() || !day_first.is_nan() && is_day_first != Some(false);
            let is_open = is_day_first.is_none() && !day_first.is_nan() && !month_first.is_nan();
            if is_open
                && at(day_first) != at(month_first)
                && let Some(doc) = self.live_holder(value)
            {
                return Err(AmbiguousDate(doc));
            }
            grades.raise(value, at(if reads_day_first { day_first } else { month_first }));
        }
        Ok(())
    }

    fn grade_uncertain(&self, grades: &mut Grades) {
        let mut rest = records(self.stored.candidates).peekable();
        while let Some(&(value, _)) = rest.peek() {
            let candidates = std::iter::from_fn(|| rest.next_if(|&(next, _)| next == value));
            let grade =
                |candidate: f64| grades.0.get(candidate as usize).copied().unwrap_or_default();
            let degrees =
                Degrees::of_candidates(candidates.map(|(_, [candidate, plausibility])| {
                    (Degree::new(plausibility), grade(candidate))
                }));
            grades.raise(value, degrees);
        }
    }
}

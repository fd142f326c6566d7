//! What a piece of text means. Field values and the terms of conditions are read by this one code.

use std::ops::Range;

use smallvec::SmallVec;
use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::annotate::{Annotation, Annotator, Unit, UnitKind, Word};
use crate::lexicon::{Lexicon, Pos};
use crate::ontology::ConceptId;

/// Something that a value holds: two bits of kind, then a concept's number or a hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(pub(super) u64);

impl Key {
    const KIND_SHIFT: u32 = 62;

    fn of_kind(kind: u64, bits: u64) -> Self {
        Self(kind << Self::KIND_SHIFT | bits & ((1 << Self::KIND_SHIFT) - 1))
    }

    /// The value denotes this concept.
    pub(super) fn concept(concept: ConceptId) -> Self {
        Self::of_kind(0, concept.0.into())
    }

    /// The value may denote this concept.
    pub(super) fn maybe(concept: ConceptId) -> Self {
        Self::of_kind(1, concept.0.into())
    }

    fn words<'a>(words: impl Iterator<Item = &'a str>) -> Self {
        Self::of_kind(2, words.fold(0, |hash, word| xxh3_64_with_seed(word.as_bytes(), hash)))
    }

    /// The value is this text, but for letter case and spacing. Punctuation counts: A+ is not A-.
    pub fn whole(text: &str) -> Self {
        let mut folded = String::with_capacity(text.len() + 1);
        text.split_whitespace().for_each(|word| folded.extend([word, " "]));
        if folded.is_ascii() {
            folded.make_ascii_lowercase();
        } else {
            folded = folded.to_lowercase().nfc().collect();
        }
        Self::of_kind(3, xxh3_64(folded.as_bytes()))
    }
}

/// A label, compound or content word of a text.
#[derive(Clone, Debug, Default)]
pub struct Phrase {
    /// Its bytes in the text.
    pub span: Range<usize>,
    /// Its likely senses.
    pub concepts: SmallVec<ConceptId, 4>,
    /// The senses of a compound's words, and the unlikely senses of a name that stands alone:
    /// *lime* is seldom the fruit in prose, but a field gives no context to tell.
    pub maybe: SmallVec<ConceptId, 4>,
    /// Its wording. One of the user's labels has none, since it hides its words.
    pub word: Option<Key>,
}

/// The phrases of one part of an annotated text, in order.
pub fn phrases(annotation: &Annotation, annotator: &Annotator, part: u8) -> Vec<Phrase> {
    let words = &annotation.words;
    let mut at = words.partition_point(|word| word.part < part);
    let (mut units, mut phrases) = (&annotation.units[..], Vec::new());
    let mut take_units = |before: usize| {
        let count = units.iter().take_while(|unit| (unit.words.start as usize) < before).count();
        units.split_off(..count).unwrap_or_default()
    };
    take_units(at);
    while words.get(at).is_some_and(|word| word.part == part) {
        let starting = take_units(at + 1);
        let unit = starting.iter().find(|unit| unit.kind != UnitKind::Part);
        let covered = &words[at..unit.map_or(at + 1, |unit| unit.words.end as usize)];
        at += covered.len();
        let parts =
            starting.iter().chain(take_units(at)).filter(|unit| unit.kind == UnitKind::Part);
        if words.len() == 1
            || !covered[0].stop
            || unit.is_some_and(|unit| unit.kind != UnitKind::Word)
        {
            let mut phrase = Phrase::new(covered, unit, annotation, annotator);
            parts.for_each(|part| phrase.add_part(part, part.words.end as usize == at, annotation));
            phrases.push(phrase);
        }
    }
    phrases
}

impl Phrase {
    fn new(
        words: &[Word],
        unit: Option<&Unit>,
        annotation: &Annotation,
        annotator: &Annotator,
    ) -> Self {
        let senses = unit.into_iter().flat_map(|unit| annotation.concepts_of(unit));
        let mut phrase = Self {
            span: words[0].start as usize..words[words.len() - 1].end as usize,
            concepts: senses.map(|&(concept, _)| concept).collect(),
            ..Self::default()
        };
        if unit.is_none_or(|unit| unit.kind != UnitKind::Label) {
            // Senses join the inflections of a known word, without joining *organ* and *organic*.
            let is_known = unit.is_some_and(|unit| unit.entry.is_some());
            let form = |word: &Word| {
                if is_known { annotator.normal(word.form) } else { annotator.stem(word.stem) }
            };
            phrase.word = Some(Key::words(words.iter().map(form)));
            if let [alone] = &annotation.words[..] {
                phrase.add_noun_senses(annotator.normal(alone.form));
            }
        }
        phrase
    }

    /// A *resort hotel* is the user's *hotel*, though WordNet happens to know the compound.
    fn add_part(&mut self, part: &Unit, is_head: bool, annotation: &Annotation) {
        for &(concept, _) in annotation.concepts_of(part) {
            let is_certain = is_head && concept.synset().is_none();
            if is_certain { &mut self.concepts } else { &mut self.maybe }.push(concept);
        }
    }

    /// A concept that was named by its identifier.
    pub fn of_concept(concept: ConceptId) -> Self {
        Self { concepts: [concept].into_iter().collect(), ..Self::default() }
    }

    /// A word that stands alone is a name of something, whatever else it can be in a sentence.
    fn add_noun_senses(&mut self, normal: &str) {
        let entries = Lexicon::embedded().bases(normal, Pos::Noun);
        let nouns = || {
            entries.iter().flat_map(|entry| entry.synsets()).map(|&synset| ConceptId::from(synset))
        };
        if !nouns().any(|noun| self.concepts.contains(&noun)) {
            self.concepts.extend(nouns().next());
        }
        self.maybe.extend(nouns().filter(|noun| !self.concepts.contains(noun)));
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = Key> {
        let concepts = self.concepts.iter().copied().map(Key::concept);
        concepts.chain(self.maybe.iter().copied().map(Key::maybe)).chain(self.word)
    }
}

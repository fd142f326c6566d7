//! Indexes Tamil words by sound: the field of their grams, and the list in which compounds are sought.

use std::io;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;
use tantivy::postings::InvertedIndexSerializer;

use super::inverter::Inverter;
use crate::annotate::{Annotation, Annotator, StemId};
use crate::index::storage::blobs::BlobWriter;
use crate::index::storage::schema;
use crate::text::{self, Script};

/// A title and opening say what a text is about, so the grams of its first words count several times.
const OPENING_WORDS: usize = 32;
const OPENING_COUNT: usize = 4;

#[derive(Default)]
pub struct Sounds {
    /// The numbers of the grams of each Tamil form that has been seen.
    forms: HashMap<u32, SmallVec<u32, 8>>,
    numbers: HashMap<[u8; 4], u32>,
    grams: Vec<[u8; 4]>,
    inverter: Inverter,
    listed: HashSet<StemId>,
    compounds: Vec<u8>,
}

impl Sounds {
    pub fn add(&mut self, annotation: &Annotation, annotator: &Annotator) {
        let words = annotation.words.iter().enumerate();
        for (place, word) in words.filter(|(_, word)| word.script == Script::Tamil) {
            let count = if place < OPENING_WORDS { OPENING_COUNT } else { 1 };
            let number = |gram| {
                *self.numbers.entry(gram).or_insert_with(|| {
                    self.grams.push(gram);
                    self.grams.len() as u32 - 1
                })
            };
            let grams = self.forms.entry(word.form.0).or_insert_with(|| {
                if self.listed.insert(word.stem) {
                    text::list_if_compound(annotator.stem(word.stem), &mut self.compounds);
                }
                text::sound_grams(annotator.normal(word.form)).map(number).collect()
            });
            (0..count).for_each(|_| self.inverter.extend(grams.iter().copied()));
        }
        self.inverter.end_document();
    }

    pub fn bytes(&self) -> usize {
        self.inverter.bytes()
    }

    pub fn write(
        self,
        postings: &mut InvertedIndexSerializer,
        mut compounds: BlobWriter,
    ) -> io::Result<()> {
        compounds.push(&self.compounds)?;
        compounds.finish()?;
        self.inverter.write(postings, schema::GRAMS, |gram| self.grams[gram as usize])
    }
}

//! Analyses documents and writes them as segments. Each indexing thread has one of these.

use std::io::Write;
use std::sync::Arc;

use hashbrown::HashMap;
use tantivy::TantivyDocument;
use tantivy::columnar::ColumnarWriter;
use tantivy::directory::TerminatingWrite;
use tantivy::fieldnorm::FieldNormsSerializer;
use tantivy::index::SegmentComponent;
use tantivy::postings::InvertedIndexSerializer;
use tantivy::schema::Schema;
use tantivy::store::StoreWriter;

use super::archive::Origin;
use super::blobs::BlobWriter;
use super::columns::ColumnWriter;
use super::commit::SegmentEntry;
use super::folder::Folder;
use super::inverter::{Inverter, Values};
use super::ledger::Admitted;
use super::record::{Record, wording_hash};
use super::schema::{self, CONCEPT_STEPS, Sidecar};
use super::sounds::Sounds;
use super::{Index, Result};
use crate::annotate::{Annotation, Annotator, StemId, UnitKind};
use crate::lexicon::StemKey;
use crate::ontology::{ConceptId, Ontology};
use crate::source::Document;

/// How much a word's own senses count inside a compound: *car* finds *automobile insurance*.
const PART_WEIGHT: f32 = 0.5;
/// A concept needs this much weight in a document to be in its record, and this much to be in the
/// postings too.
const LEAST_RECORDED_WEIGHT: f32 = 0.2;
const LEAST_POSTED_WEIGHT: f32 = 0.3;
/// Roughly what a distinct word form costs in the annotator's cache, and a document in ours.
const FORM_BYTES: usize = 200;
const DOCUMENT_BYTES: usize = 100;

pub struct SegmentWriter<'a> {
    folder: &'a Folder,
    ontology: &'a Ontology,
    annotator: Annotator,
    annotation: Annotation,
    memory_budget: usize,
    open: Option<OpenSegment>,
    finished: Vec<SegmentEntry>,
}

impl<'a> SegmentWriter<'a> {
    pub fn new(folder: &'a Folder, index: &'a Index, memory_budget: usize) -> Self {
        Self {
            folder,
            ontology: index.ontology(),
            annotator: index.annotator(),
            annotation: Annotation::default(),
            memory_budget,
            open: None,
            finished: Vec::new(),
        }
    }

    pub fn add(&mut self, admitted: &Admitted) -> Result<()> {
        let segment = match &mut self.open {
            Some(segment) => segment,
            none => none.insert(OpenSegment::new(self.folder, self.ontology, &admitted.document)?),
        };
        let Document { title, text, .. } = &admitted.document;
        self.annotator.annotate(&[title, text], &mut self.annotation);
        segment.store(admitted)?;
        segment.invert(&self.annotation, &self.annotator)?;
        segment.columns.add(&admitted.document, &self.annotation, &mut self.annotator);
        if segment.bytes() + self.annotator.form_count() * FORM_BYTES > self.memory_budget {
            self.flush()?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Vec<SegmentEntry>> {
        self.flush()?;
        Ok(self.finished)
    }

    fn flush(&mut self) -> Result<()> {
        if let Some(segment) = self.open.take() {
            self.finished.push(segment.finish(&self.annotator)?);
            if self.annotator.form_count() * FORM_BYTES > self.memory_budget / 2 {
                self.annotator.clear();
            }
        }
        Ok(())
    }
}

struct OpenSegment {
    segment: tantivy::Segment,
    schema: Schema,
    store: StoreWriter,
    records: BlobWriter,
    ids: Vec<String>,
    lengths: Vec<u32>,
    origins: Vec<u8>,
    sources: HashMap<Arc<str>, u32>,
    source_names: BlobWriter,
    words: Inverter,
    concepts: Inverter,
    sounds: Sounds,
    columns: ColumnWriter,
    /// The key of each of the annotator's stems, once it has been needed.
    stem_keys: Vec<Option<StemKey>>,
    scratch: Scratch,
}

/// Buffers for the document in hand.
#[derive(Default)]
struct Scratch {
    keys: Vec<StemKey>,
    concepts: Vec<(ConceptId, f32)>,
    /// For each concept, where it would be in `concepts`. Stale entries are told by what is there.
    places: Vec<u32>,
    record: Vec<u8>,
}

impl OpenSegment {
    fn new(folder: &Folder, ontology: &Ontology, first: &Document) -> Result<Self> {
        let segment = folder.new_segment();
        let store = create(&segment, SegmentComponent::Store)?;
        Ok(Self {
            schema: segment.schema(),
            store: StoreWriter::new(
                store,
                schema::STORE_COMPRESSOR,
                schema::store_block_bytes(first.title.len() + first.text.len()),
                false,
            )?,
            records: BlobWriter::new(create(&segment, Sidecar::Records.component())?),
            source_names: BlobWriter::new(create(&segment, Sidecar::Sources.component())?),
            segment,
            ids: Vec::new(),
            lengths: Vec::new(),
            origins: Vec::new(),
            sources: HashMap::new(),
            words: Inverter::default(),
            concepts: Inverter::default(),
            sounds: Sounds::default(),
            columns: ColumnWriter::new(ontology),
            stem_keys: Vec::new(),
            scratch: Scratch::default(),
        })
    }

    fn bytes(&self) -> usize {
        self.words.bytes()
            + self.concepts.bytes()
            + self.sounds.bytes()
            + self.columns.bytes()
            + self.ids.len() * DOCUMENT_BYTES
    }

    fn store(&mut self, admitted: &Admitted) -> Result<()> {
        let Admitted { document, source, stamp, hash, has_own_id } = admitted;
        let mut stored =
            TantivyDocument::with_capacity(document.title.len() + document.text.len() + 64);
        stored.add_text(schema::ID, &document.id);
        stored.add_text(schema::TITLE, &document.title);
        stored.add_text(schema::TEXT, &document.text);
        if !document.fields.is_empty() {
            stored.add_text(
                schema::FIELDS,
                serde_json::to_string(&document.fields).map_err(std::io::Error::from)?,
            );
        }
        self.store.store(&stored, &self.schema)?;

        let known = self.sources.len() as u32;
        let number = *self.sources.entry(source.clone()).or_insert(known);
        if number == known {
            self.source_names.push(&Origin::encode_source(source, *stamp))?;
        }
        self.origins.extend(Origin::encode(*hash, number, *has_own_id));
        self.ids.push(document.id.clone());
        Ok(())
    }

    fn invert(&mut self, annotation: &Annotation, annotator: &Annotator) -> Result<()> {
        let Scratch { keys, .. } = &mut self.scratch;
        keys.clear();
        // There are never more stems than forms.
        self.stem_keys.resize(annotator.form_count().max(self.stem_keys.len()), None);
        let mut title_len = 0;
        for (position, word) in (0..).zip(&annotation.words) {
            // The gap keeps a phrase from running from the title into the text.
            self.words.push(word.stem.0, position + u32::from(word.part));
            if !word.stop {
                let key = &mut self.stem_keys[word.stem.0 as usize];
                keys.push(*key.get_or_insert_with(|| StemKey::of(annotator.stem(word.stem))));
                title_len += usize::from(word.part == 0);
            }
        }
        self.words.end_document();
        self.lengths.push(keys.len() as u32);
        self.sounds.add(annotation, annotator);

        self.scratch.sum_concepts(annotation);
        let Scratch { keys, concepts, record, .. } = &mut self.scratch;
        for &(concept, weight) in
            concepts.iter().filter(|(_, weight)| *weight >= LEAST_POSTED_WEIGHT)
        {
            self.concepts.push(concept.0, (weight * CONCEPT_STEPS + 0.5) as u32);
        }
        self.concepts.end_document();

        let heading =
            annotation.words.iter().take_while(|word| word.part == annotation.words[0].part);
        let wording = wording_hash(heading.map(|word| annotator.normal(word.form)));
        Record::encode(keys, title_len, wording, concepts, record);
        Ok(self.records.push(record)?)
    }

    fn finish(self, annotator: &Annotator) -> Result<SegmentEntry> {
        let segment = &self.segment;
        self.store.close()?;
        self.records.finish()?;
        self.source_names.finish()?;
        self.columns.finish(BlobWriter::new(create(segment, Sidecar::Columns.component())?))?;
        let mut ids = BlobWriter::new(create(segment, Sidecar::Ids.component())?);
        self.ids.iter().try_for_each(|id| ids.push(id.as_bytes()))?;
        ids.finish()?;
        let lengths: Vec<u8> =
            self.lengths.iter().flat_map(|length| length.to_le_bytes()).collect();
        write_whole(segment, Sidecar::Lengths.component(), &lengths)?;
        write_whole(segment, Sidecar::Origins.component(), &self.origins)?;

        let mut postings = InvertedIndexSerializer::open(segment)?;
        write_id_postings(&mut postings, &self.ids)?;
        let stem = |stem| annotator.stem(StemId(stem));
        self.words.write(&mut postings, schema::WORDS, Values::Positions, stem)?;
        self.concepts.write(&mut postings, schema::CONCEPTS, Values::Counts, u32::to_be_bytes)?;
        self.sounds.write(
            &mut postings,
            BlobWriter::new(create(segment, Sidecar::Compounds.component())?),
        )?;
        postings.close()?;

        // Tantivy expects these two files, though we keep nothing in them.
        FieldNormsSerializer::from_write(create(segment, SegmentComponent::FieldNorms)?)?
            .close()?;
        let mut no_columns = Vec::new();
        ColumnarWriter::default().serialize(self.ids.len() as u32, None, &mut no_columns)?;
        write_whole(segment, SegmentComponent::FastFields, &no_columns)?;
        Ok(SegmentEntry { segment_id: segment.id(), max_doc: self.ids.len() as u32, deletes: None })
    }
}

impl Scratch {
    /// Sums each concept's probabilities over the document, and sorts them by concept.
    fn sum_concepts(&mut self, annotation: &Annotation) {
        self.concepts.clear();
        for unit in &annotation.units {
            if unit.kind == UnitKind::Word && annotation.words_of(unit)[0].stop {
                continue;
            }
            let scale = if unit.kind == UnitKind::Part { PART_WEIGHT } else { 1.0 };
            for &(concept, probability) in annotation.concepts_of(unit) {
                if concept.0 as usize >= self.places.len() {
                    self.places.resize(concept.0 as usize + 1, 0);
                }
                let place = &mut self.places[concept.0 as usize];
                match self.concepts.get_mut(*place as usize) {
                    Some((there, weight)) if *there == concept => *weight += scale * probability,
                    _ => {
                        *place = self.concepts.len() as u32;
                        self.concepts.push((concept, scale * probability));
                    }
                }
            }
        }
        self.concepts.retain(|&(_, weight)| weight >= LEAST_RECORDED_WEIGHT);
        self.concepts.sort_unstable_by_key(|&(concept, _)| concept);
    }
}

fn write_id_postings(postings: &mut InvertedIndexSerializer, ids: &[String]) -> Result<()> {
    let mut sorted: Vec<(&str, u32)> = ids.iter().map(String::as_str).zip(0..).collect();
    sorted.sort_unstable();
    let mut field = postings.new_field(schema::ID, ids.len() as u64, None)?;
    for holders in sorted.chunk_by(|a, b| a.0 == b.0) {
        field.new_term_without_freq(holders[0].0.as_bytes())?;
        holders.iter().for_each(|&(_, document)| field.write_doc(document, 1, &[]));
        field.close_term()?;
    }
    Ok(field.close()?)
}

fn create(
    segment: &tantivy::Segment,
    component: SegmentComponent,
) -> Result<tantivy::directory::WritePtr> {
    Ok(segment.open_write(component).map_err(tantivy::TantivyError::from)?)
}

pub fn write_whole(
    segment: &tantivy::Segment,
    component: SegmentComponent,
    bytes: &[u8],
) -> Result<()> {
    let mut file = create(segment, component)?;
    file.write_all(bytes)?;
    Ok(file.terminate()?)
}

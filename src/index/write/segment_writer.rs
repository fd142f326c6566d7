//! Analyses documents and writes them as segments. Each indexing thread has one of these.

use std::io::Write;
use std::sync::Arc;

use foldhash::HashMap;
use tantivy::TantivyDocument;
use tantivy::columnar::ColumnarWriter;
use tantivy::directory::TerminatingWrite;
use tantivy::fieldnorm::FieldNormsSerializer;
use tantivy::index::SegmentComponent;
use tantivy::postings::InvertedIndexSerializer;
use tantivy::schema::Schema;
use tantivy::store::StoreWriter;

use super::concepts::Concepts;
use super::inverter::Inverter;
use super::sounds::Sounds;
use crate::annotate::{Annotation, Annotator, Strings, Word};
use crate::index::columns::ColumnWriter;
use crate::index::storage::archive::{Admitted, Origin, SOURCE_WORD};
use crate::index::storage::blobs::BlobWriter;
use crate::index::storage::commit::SegmentEntry;
use crate::index::storage::folder::Folder;
use crate::index::storage::record::{RecordEncoder, wording_hash};
use crate::index::storage::schema::{self, Sidecar};
use crate::index::{Index, Result};
use crate::lexicon::StemKey;
use crate::ontology::Ontology;
use crate::source::Document;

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
        self.annotator.annotate_unranked(&[title, text], &mut self.annotation);
        segment.store(admitted)?;
        segment.invert(&self.annotation, &self.annotator)?;
        segment.columns.add(&admitted.document, &self.annotation, &mut self.annotator);
        let form_bytes = self.annotator.form_count() * FORM_BYTES;
        if segment.bytes() + form_bytes > self.memory_budget {
            self.flush(form_bytes > self.memory_budget / 2)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Vec<SegmentEntry>> {
        self.flush(true)?;
        Ok(self.finished)
    }

    fn flush(&mut self, forgets_forms: bool) -> Result<()> {
        if let Some(segment) = self.open.take() {
            // The forms go first, so that sorting the postings can have their memory.
            let stems = self.annotator.stems().clone();
            if forgets_forms {
                self.annotator.clear();
            }
            self.finished.push(segment.finish(&stems)?);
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
    source_names: BlobWriter<SOURCE_WORD>,
    words: Inverter,
    concepts: Inverter,
    sounds: Sounds,
    columns: ColumnWriter,
    /// Buffers for the document in hand.
    keys: Vec<StemKey>,
    weighed: Concepts,
    encoder: RecordEncoder,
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
            sources: HashMap::default(),
            words: Inverter::default(),
            concepts: Inverter::default(),
            sounds: Sounds::default(),
            columns: ColumnWriter::new(ontology),
            keys: Vec::new(),
            weighed: Concepts::default(),
            encoder: RecordEncoder::default(),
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
        let words = &annotation.words;
        let (title, text) = words.split_at(words.partition_point(|word| word.part == 0));
        self.words.extend(title.iter().map(|word| word.stem.0));
        self.words.leave_gap();
        self.words.extend(text.iter().map(|word| word.stem.0));
        self.words.end_document();
        self.sounds.add(annotation, annotator);

        list_content_words(words, &mut self.keys);
        self.lengths.push(self.keys.len() as u32);
        self.weighed.weigh(annotation, self.keys.len());
        self.concepts.extend(self.weighed.posted().iter().copied());
        self.concepts.end_document();

        let title_len = title.iter().filter(|word| !word.stop).count();
        let heading = if title.is_empty() { text } else { title };
        let wording = wording_hash(heading.iter().map(|word| annotator.normal(word.form)));
        let record = self.encoder.encode(&self.keys, title_len, wording, self.weighed.weights());
        Ok(self.records.push(record)?)
    }

    fn finish(self, stems: &Strings) -> Result<SegmentEntry> {
        let segment = &self.segment;
        self.store.close()?;
        self.records.finish()?;
        self.source_names.finish()?;
        self.columns.finish(BlobWriter::new(create(segment, Sidecar::Columns.component())?))?;
        let mut ids: BlobWriter = BlobWriter::new(create(segment, Sidecar::Ids.component())?);
        self.ids.iter().try_for_each(|id| ids.push(id.as_bytes()))?;
        ids.finish()?;
        let lengths: Vec<u8> =
            self.lengths.iter().flat_map(|length| length.to_le_bytes()).collect();
        write_whole(segment, Sidecar::Lengths.component(), &lengths)?;
        write_whole(segment, Sidecar::Origins.component(), &self.origins)?;

        let mut postings = InvertedIndexSerializer::open(segment)?;
        write_id_postings(&mut postings, &self.ids)?;
        self.words.write(&mut postings, schema::WORDS, |stem| stems.get(stem))?;
        self.concepts.write(&mut postings, schema::CONCEPTS, u32::to_be_bytes)?;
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

/// Filters without a branch, since stop words come at random.
fn list_content_words(words: &[Word], keys: &mut Vec<StemKey>) {
    keys.resize(words.len(), StemKey(0));
    let mut len = 0;
    for word in words {
        keys[len] = word.key;
        len += usize::from(!word.stop);
    }
    keys.truncate(len);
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

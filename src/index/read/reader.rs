//! One commit of an index, opened for reading.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use fixedbitset::FixedBitSet;
use serde::Serialize;

use super::segment::Segment;
use crate::annotate::{Annotator, Wsd};
use crate::cache;
use crate::index::storage::archive::Origin;
use crate::index::storage::blobs::Blobs;
use crate::index::storage::commit::{Commit, Manifest};
use crate::index::storage::folder::Folder;
use crate::index::{Error, Record, Result};
use crate::lexicon::Translations;
use crate::ontology::Ontology;
use crate::ontology::facts::Facts;
use crate::source::{self, Document, NamedFile};
use crate::themes::{Clouds, Model};

/// A document's number within one opened [`Index`]. Unlike its id, it changes between commits.
pub type DocId = u32;

/// An index as it was when opened; later commits do not disturb it. Clones share one mapping.
#[derive(Clone)]
pub struct Index(Arc<Inner>);

struct Inner {
    folder: Folder,
    commit: Commit,
    segments: Vec<Segment>,
    lengths: Vec<f32>,
    mean_length: f32,
    ontology: Ontology,
    translations: Translations,
    model: Model,
    clouds: Clouds,
    facts: OnceLock<Facts>,
}

/// What an index holds.
#[derive(Debug, Serialize)]
pub struct Info {
    /// The folder.
    pub path: PathBuf,
    /// The number of live documents.
    pub documents: usize,
    /// Deleted documents whose space has not come back yet.
    pub deleted: usize,
    /// The mean number of content words in a document.
    pub mean_length: f32,
    /// The number of segments.
    pub segments: usize,
    /// The size on disk.
    pub bytes: u64,
    /// The version of the index format.
    pub format: u32,
    /// The fingerprint of the embedded lexicon.
    pub lexicon: String,
    /// How senses were chosen.
    pub wsd: Wsd,
    /// The names of the user's ontology files.
    pub ontologies: Vec<String>,
    /// The names of the user's lexicon files.
    pub lexicons: Vec<String>,
    /// The number of theme clouds, the user's or learned.
    pub themes: usize,
}

impl Index {
    /// Opens the latest commit.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Folder::open(path.as_ref())?.with_last_commit(|folder, commit| match commit.is_current() {
            true => Self::at(folder, commit),
            false => Err(Error::Outdated),
        })
    }

    pub(in crate::index) fn at(folder: &Folder, commit: &Commit) -> Result<Self> {
        let folder = &folder.guarded(commit)?;
        let segments = Segment::open_all(folder, &commit.segments)?;
        let mut lengths = Vec::with_capacity(segments.iter().map(|one| one.lengths().len()).sum());
        segments.iter().for_each(|one| lengths.extend(one.lengths().map(|length| length as f32)));
        let live: u32 = segments.iter().map(|segment| segment.reader.num_docs()).sum();
        let total: u64 = segments.iter().map(Segment::total_length).sum();
        let mean_length = (total as f64 / f64::from(live.max(1))) as f32;

        let Manifest { ontology, translations, themes, learned, .. } = &commit.manifest;
        let ontology = match ontology {
            Some(stored) => {
                Ontology::open(folder.attachment(&stored.attachment)?).map_err(Error::damaged)?
            }
            None => Ontology::wordnet(),
        };
        let translations = match translations {
            Some(stored) => Translations::open(folder.attachment(&stored.attachment)?)
                .map_err(Error::damaged)?,
            None => Translations::embedded(),
        };
        let model = match learned {
            Some(stored) => {
                Model::decode(&folder.attachment(&stored.attachment)?).map_err(Error::damaged)?
            }
            None => Model::default(),
        };
        let clouds = match themes {
            Some(file) => Clouds::read(&file.read(folder)?).map_err(Error::damaged)?,
            None => model.clouds(),
        };
        let (folder, commit) = (folder.clone(), commit.clone());
        Ok(Self(Arc::new(Inner {
            folder,
            commit,
            segments,
            lengths,
            mean_length,
            ontology,
            translations,
            model,
            clouds,
            facts: OnceLock::new(),
        })))
    }

    /// Whether this is still the folder's latest commit.
    pub fn is_latest(&self) -> Result<bool> {
        Ok(self.0.folder.last_commit()?.as_ref() == Some(&self.0.commit))
    }

    /// Fails if any read so far met a damaged file. Reads that cannot fail, such as
    /// [`id`](Self::id), then give empty values, so call this before trusting what came of them.
    pub fn ensure_intact(&self) -> Result<()> {
        self.0.folder.ensure_intact()
    }

    /// [`source::read`], but a PDF that this index holds unchanged is not extracted again.
    pub fn read_changes(
        &self,
        inputs: &[PathBuf],
        options: &source::Options,
    ) -> Result<source::Reader> {
        let index = self.clone();
        let recall = move |id: &str, stamp| {
            let doc = index.find(id).ok()??;
            (index.origin(doc).ok()?.stamp == Some(stamp)).then(|| index.document(doc).ok())?
        };
        Ok(source::read_with_recall(inputs, options, Arc::new(recall))?)
    }

    /// The number of live documents.
    pub fn len(&self) -> usize {
        self.0.segments.iter().map(|segment| segment.reader.num_docs() as usize).sum()
    }

    /// Whether there are no live documents.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The live documents.
    pub fn docs(&self) -> impl Iterator<Item = DocId> {
        self.0.segments.iter().flat_map(Segment::live)
    }

    /// The same as a set, as long as [`lengths`](Self::lengths).
    pub(crate) fn live(&self) -> FixedBitSet {
        let mut live = FixedBitSet::with_capacity(self.lengths().len());
        live.insert_range(..);
        for segment in self.segments().iter().filter(|segment| segment.reader.has_deletes()) {
            let deleted =
                (0..segment.reader.max_doc()).filter(|&doc| segment.reader.is_deleted(doc));
            deleted.for_each(|doc| live.remove((segment.base + doc) as usize));
        }
        live
    }

    /// The live document with this id.
    pub fn find(&self, id: &str) -> Result<Option<DocId>> {
        self.segments().iter().find_map(|segment| segment.find(id).transpose()).transpose()
    }

    /// A document's id.
    pub fn id(&self, doc: DocId) -> &str {
        let (segment, doc) = self.locate(doc);
        segment.ids.text(doc)
    }

    /// A document as it was indexed.
    pub fn document(&self, doc: DocId) -> Result<Document> {
        let (segment, doc) = self.locate(doc);
        self.ensure_intact()?;
        segment.archive.document(doc)
    }

    /// WordNet with the user's ontologies.
    pub fn ontology(&self) -> &Ontology {
        &self.0.ontology
    }

    /// The individuals and facts of the user's RDF, which are read when first asked for.
    pub fn facts(&self) -> Result<&Facts> {
        if let Some(facts) = self.0.facts.get() {
            return Ok(facts);
        }
        let facts = Facts::read(self.ontology(), &self.ontology_files()?)?;
        Ok(self.0.facts.get_or_init(|| facts))
    }

    /// The files that the [`ontology`](Self::ontology) was compiled from.
    pub fn ontology_files(&self) -> Result<Vec<NamedFile>> {
        let files = self.0.commit.manifest.ontology.iter().flat_map(|stored| &stored.files);
        files.map(|file| file.read(&self.0.folder)).collect()
    }

    /// The embedded bilingual tables with the user's lexicons.
    pub fn translations(&self) -> &Translations {
        &self.0.translations
    }

    /// The user's theme clouds or, without any, those learned from the collection.
    pub fn clouds(&self) -> &Clouds {
        &self.0.clouds
    }

    /// An annotator that reads text as this index's documents were read.
    pub fn annotator(&self) -> Annotator {
        Annotator::new(&self.0.ontology, &self.0.translations, self.0.commit.manifest.wsd)
    }

    /// Counts and settings.
    pub fn info(&self) -> Info {
        let Inner { folder, commit, .. } = &*self.0;
        let manifest = &commit.manifest;
        let size = |name| folder.path().join(name).metadata().map_or(0, |file| file.len());
        let [ontologies, lexicons] = [&manifest.ontology, &manifest.translations].map(|stored| {
            stored.iter().flat_map(|stored| &stored.files).map(|file| file.name.clone()).collect()
        });
        Info {
            path: folder.path().into(),
            documents: self.len(),
            deleted: self.lengths().len() - self.len(),
            mean_length: self.mean_length(),
            segments: commit.segments.len(),
            bytes: folder.files(commit).into_iter().map(size).sum(),
            format: manifest.format,
            lexicon: manifest.lexicon.clone(),
            wsd: manifest.wsd,
            ontologies,
            lexicons,
            themes: self.clouds().all().len(),
        }
    }

    pub(crate) fn model(&self) -> &Model {
        &self.0.model
    }

    pub(crate) fn record(&self, doc: DocId) -> Record<'_> {
        let (segment, doc) = self.locate(doc);
        Record::decode(segment.records.get(doc))
    }

    /// The [`record`](Self::record) of each of these documents.
    pub(crate) fn records(&self, docs: impl Iterator<Item = DocId>) -> Vec<Record<'_>> {
        self.gather(docs, |segment| &segment.records).into_iter().map(Record::decode).collect()
    }

    /// The [`id`](Self::id) of each of these documents.
    pub(crate) fn ids(&self, docs: impl Iterator<Item = DocId>) -> Vec<&str> {
        let ids = self.gather(docs, |segment| &segment.ids);
        ids.into_iter().map(|id| str::from_utf8(id).unwrap_or_default()).collect()
    }

    /// Each document's blob. They lie far apart, so all are asked of memory before any is read.
    fn gather(
        &self,
        docs: impl Iterator<Item = DocId>,
        file: impl Fn(&Segment) -> &Blobs,
    ) -> Vec<&[u8]> {
        let locate = |doc| {
            let (segment, doc) = self.locate(doc);
            file(segment).prefetch(doc);
            (file(segment), doc)
        };
        let places: Vec<_> = docs.map(locate).collect();
        let blobs = places.into_iter().map(|(file, doc)| file.get(doc));
        blobs.inspect(|blob| cache::prefetch_start(blob)).collect()
    }

    /// The number of content words of every document, deleted or not, by [`DocId`].
    pub(crate) fn lengths(&self) -> &[f32] {
        &self.0.lengths
    }

    pub(crate) fn mean_length(&self) -> f32 {
        self.0.mean_length
    }

    pub(in crate::index) fn origin(&self, doc: DocId) -> Result<Origin<'_>> {
        let (segment, doc) = self.locate(doc);
        segment.archive.origin(doc)
    }

    pub(in crate::index) fn segments(&self) -> &[Segment] {
        &self.0.segments
    }

    /// A document's segment, and its number there.
    fn locate(&self, doc: DocId) -> (&Segment, u32) {
        let segments = self.segments();
        let segment = &segments[segments.partition_point(|segment| segment.base <= doc) - 1];
        (segment, doc - segment.base)
    }
}

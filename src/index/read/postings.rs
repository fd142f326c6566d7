//! Reads postings across segments, under index-wide document numbers and without deleted documents.

use smallvec::SmallVec;
use tantivy::postings::{BlockSegmentPostings, TermInfo};
use tantivy::schema::{Field, IndexRecordOption};

use super::segment::Segment;
use crate::index::storage::schema;
use crate::index::{DocId, Error, Index, Result};
use crate::ontology::ConceptId;

/// Something that has postings.
#[derive(Clone, Copy)]
pub enum Term<'a> {
    Stem(&'a str),
    Concept(ConceptId),
    Gram([u8; 4]),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Posting {
    pub doc: DocId,
    /// How often the term occurs; 1 for a concept.
    pub frequency: f32,
}

impl Term<'_> {
    fn field(self) -> Field {
        match self {
            Self::Stem(_) => schema::WORDS,
            Self::Concept(_) => schema::CONCEPTS,
            Self::Gram(_) => schema::GRAMS,
        }
    }

    pub(in crate::index) fn find(self, segment: &Segment) -> Result<Option<TermInfo>> {
        let terms = segment.inverted(self.field()).terms();
        let info = match self {
            Self::Stem(text) => terms.get(text),
            Self::Concept(concept) => terms.get(concept.0.to_be_bytes()),
            Self::Gram(gram) => terms.get(gram),
        };
        info.map_err(Error::damaged)
    }
}

/// The documents that hold a term or a phrase: counted, but read only if need be.
#[derive(Clone)]
pub struct Holders {
    len: usize,
    postings: Stored,
}

#[derive(Clone)]
enum Stored {
    /// A field, and a term's place in each segment that has it.
    Lists(Field, SmallVec<(usize, TermInfo), 2>),
    /// A phrase has to be read to be counted.
    Read(Vec<Posting>),
}

impl Holders {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The postings, in document order. `index` is the one that they were found in.
    pub fn postings(&self, index: &Index) -> Result<Vec<Posting>> {
        let mut postings = Vec::new();
        Decoder::default().read(index, self, &mut postings)?;
        Ok(postings)
    }
}

/// Reads many lists in turn. Most are short, and cost less to decode than a new cursor does to make.
#[derive(Default)]
pub struct Decoder {
    cursor: Option<(Field, BlockSegmentPostings)>,
}

impl Decoder {
    /// Appends the postings, in document order. `index` is the one that they were found in.
    pub fn read(&mut self, index: &Index, holders: &Holders, out: &mut Vec<Posting>) -> Result<()> {
        match &holders.postings {
            Stored::Lists(field, lists) => {
                for (segment, info) in lists {
                    self.read_list(&index.segments()[*segment], *field, info, out)?;
                }
            }
            Stored::Read(postings) => out.extend_from_slice(postings),
        }
        Ok(())
    }

    fn read_list(
        &mut self,
        segment: &Segment,
        field: Field,
        info: &TermInfo,
        out: &mut Vec<Posting>,
    ) -> Result<()> {
        let base = segment.base;
        self.for_each_block(segment, field, info, |docs, counts| {
            let start = out.len();
            out.extend(
                docs.iter().zip(counts).map(|(&doc, &count)| Posting {
                    doc: base + doc,
                    frequency: count as i32 as f32,
                }),
            );
            if let Some(alive) = segment.reader.alive_bitset() {
                // Which are deleted cannot be predicted, so each is copied either way.
                let mut end = start;
                for (at, &doc) in (start..).zip(docs) {
                    out[end] = out[at];
                    end += usize::from(alive.is_alive(doc));
                }
                out.truncate(end);
            }
        })
    }

    /// The dictionary still counts deleted documents.
    fn count_live(&mut self, segment: &Segment, field: Field, info: &TermInfo) -> Result<usize> {
        let Some(alive) = segment.reader.alive_bitset() else {
            return Ok(info.doc_freq as usize);
        };
        let mut count = 0;
        self.for_each_block(segment, field, info, |docs, _| {
            count += docs.iter().filter(|&&doc| alive.is_alive(doc)).count();
        })?;
        Ok(count)
    }

    /// Calls `visit` with the segment's own numbers of documents, live or not, and their frequencies.
    fn for_each_block(
        &mut self,
        segment: &Segment,
        field: Field,
        info: &TermInfo,
        mut visit: impl FnMut(&[u32], &[u32]),
    ) -> Result<()> {
        let cursor = self.open(segment, field, info).map_err(Error::damaged)?;
        while let Some(&last) = cursor.docs().last() {
            if last >= segment.reader.max_doc() {
                return Err(Error::damaged("a posting names a document that does not exist"));
            }
            let is_counted = schema::detail(field).has_freq();
            visit(cursor.docs(), if is_counted { cursor.freqs() } else { &[1; 128] });
            cursor.advance();
        }
        Ok(())
    }

    fn open(
        &mut self,
        segment: &Segment,
        field: Field,
        info: &TermInfo,
    ) -> std::io::Result<&mut BlockSegmentPostings> {
        let inverted = segment.inverted(field);
        // A cursor knows the layout of one field's lists.
        if self.cursor.as_ref().is_some_and(|(last, _)| *last != field) {
            self.cursor = None;
        }
        match &mut self.cursor {
            Some((_, cursor)) => {
                inverted.reset_block_postings_from_terminfo(info, cursor)?;
                Ok(cursor)
            }
            none => {
                let option = IndexRecordOption::WithFreqs;
                let cursor = inverted.read_block_postings_from_terminfo(info, option)?;
                Ok(&mut none.insert((field, cursor)).1)
            }
        }
    }
}

impl Index {
    pub(crate) fn holders(&self, term: Term) -> Result<Holders> {
        let (mut len, mut lists, mut decoder) = (0, SmallVec::new(), Decoder::default());
        for (number, segment) in self.segments().iter().enumerate() {
            if let Some(info) = term.find(segment)? {
                len += decoder.count_live(segment, term.field(), &info)?;
                lists.push((number, info));
            }
        }
        Ok(Holders { len, postings: Stored::Lists(term.field(), lists) })
    }

    /// The documents that hold these stems next to each other, in this order.
    pub(crate) fn phrase_holders(&self, stems: &[String]) -> Result<Holders> {
        if let [stem] = stems {
            return self.holders(Term::Stem(stem));
        }
        let postings = self.phrase_postings(stems)?;
        Ok(Holders { len: postings.len(), postings: Stored::Read(postings) })
    }

    /// A term's postings, in document order.
    pub(crate) fn postings(&self, term: Term) -> Result<Vec<Posting>> {
        self.holders(term)?.postings(self)
    }

    /// The number of live documents that hold a term.
    pub(crate) fn doc_freq(&self, term: Term) -> Result<u32> {
        Ok(self.holders(term)?.len() as u32)
    }

    /// Calls `visit` with each document, live or not, that holds one of these ascending concepts, and
    /// with that concept's place among them.
    pub(crate) fn each_concept_holder(
        &self,
        concepts: &[ConceptId],
        mut visit: impl FnMut(usize, DocId),
    ) -> Result<()> {
        /// How many terms can be streamed in the time that one is looked up.
        const LOOKUP_COST: usize = 4;
        let mut decoder = Decoder::default();
        for segment in self.segments() {
            let mut read = |place: usize, info: &TermInfo| {
                decoder.for_each_block(segment, schema::CONCEPTS, info, |docs, _| {
                    docs.iter().for_each(|doc| visit(place, segment.base + doc));
                })
            };
            let terms = segment.inverted(schema::CONCEPTS).terms();
            if concepts.len() * LOOKUP_COST < terms.num_terms() {
                for (place, &concept) in concepts.iter().enumerate() {
                    if let Some(info) = Term::Concept(concept).find(segment)? {
                        read(place, &info)?;
                    }
                }
                continue;
            }
            let mut stream = terms.stream().map_err(Error::damaged)?;
            while let Some((key, info)) = stream.next() {
                let concept =
                    ConceptId(u32::from_be_bytes(key.try_into().map_err(Error::damaged)?));
                if let Ok(place) = concepts.binary_search(&concept) {
                    read(place, info)?;
                }
            }
        }
        Ok(())
    }
}

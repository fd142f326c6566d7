//! Reads postings across segments, under index-wide document numbers and without deleted documents.

use smallvec::SmallVec;
use tantivy::postings::{Postings, SegmentPostings, TermInfo};
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{DocSet, TERMINATED};

use super::schema::{self, CONCEPT_STEPS};
use super::segment::Segment;
use super::{DocId, Error, Index, Result};
use crate::ontology::ConceptId;

/// Something that has postings.
#[derive(Clone, Copy)]
pub enum Term<'a> {
    Id(&'a str),
    Stem(&'a str),
    Concept(ConceptId),
    Gram([u8; 4]),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Posting {
    pub doc: DocId,
    /// How often the term occurs; for a concept, the sum of its probabilities.
    pub frequency: f32,
}

impl Term<'_> {
    fn field(self) -> Field {
        match self {
            Self::Id(_) => schema::ID,
            Self::Stem(_) => schema::WORDS,
            Self::Concept(_) => schema::CONCEPTS,
            Self::Gram(_) => schema::GRAMS,
        }
    }

    fn find(self, segment: &Segment) -> Result<Option<TermInfo>> {
        let terms = segment.inverted(self.field()).terms();
        let info = match self {
            Self::Id(text) | Self::Stem(text) => terms.get(text),
            Self::Concept(concept) => terms.get(concept.0.to_be_bytes()),
            Self::Gram(gram) => terms.get(gram),
        };
        info.map_err(Error::damaged)
    }
}

/// The documents that hold a term or a phrase: counted, but read only if need be.
pub struct Holders {
    len: usize,
    postings: Stored,
}

enum Stored {
    /// A field, and a term's place in each segment that has it.
    Lists(Field, SmallVec<[(usize, TermInfo); 2]>),
    Read(Vec<Posting>),
}

impl Holders {
    pub fn len(&self) -> usize {
        self.len
    }

    /// Appends the postings, in document order. `index` is the one that they were found in.
    pub fn read(&self, index: &Index, out: &mut Vec<Posting>) -> Result<()> {
        match &self.postings {
            Stored::Lists(field, lists) => lists.iter().try_for_each(|(segment, info)| {
                read_list(&index.segments()[*segment], *field, info, out)
            }),
            Stored::Read(postings) => {
                out.extend_from_slice(postings);
                Ok(())
            }
        }
    }
}

impl From<Vec<Posting>> for Holders {
    fn from(postings: Vec<Posting>) -> Self {
        Self { len: postings.len(), postings: Stored::Read(postings) }
    }
}

fn read_list(
    segment: &Segment,
    field: Field,
    info: &TermInfo,
    out: &mut Vec<Posting>,
) -> Result<()> {
    let scale = if field == schema::CONCEPTS { CONCEPT_STEPS.recip() } else { 1.0 };
    let blocks = segment
        .inverted(field)
        .read_block_postings_from_terminfo(info, IndexRecordOption::WithFreqs);
    let mut blocks = blocks.map_err(Error::damaged)?;
    let posting = |(&doc, &count): (&u32, &u32)| Posting {
        doc: segment.base + doc,
        frequency: count as i32 as f32 * scale,
    };
    while let Some(&last) = blocks.docs().last() {
        if last >= segment.reader.max_doc() {
            return Err(Error::damaged("a posting names a document that does not exist"));
        }
        // Ids have no frequencies.
        let block =
            blocks.docs().iter().zip(if field == schema::ID { &[1; 128] } else { blocks.freqs() });
        match segment.reader.alive_bitset() {
            None => out.extend(block.map(posting)),
            Some(alive) => out.extend(block.filter(|(doc, _)| alive.is_alive(**doc)).map(posting)),
        }
        blocks.advance();
    }
    Ok(())
}

impl Index {
    pub(crate) fn holders(&self, term: Term) -> Result<Holders> {
        let (mut len, mut lists, mut has_deletes) = (0, SmallVec::new(), false);
        for (number, segment) in self.segments().iter().enumerate() {
            if let Some(info) = term.find(segment)? {
                len += info.doc_freq as usize;
                has_deletes |= segment.reader.has_deletes();
                lists.push((number, info));
            }
        }
        let holders = Holders { len, postings: Stored::Lists(term.field(), lists) };
        if !has_deletes {
            return Ok(holders);
        }
        // The dictionary still counts deleted documents.
        let mut live = Vec::with_capacity(len.min(self.lengths().len()));
        holders.read(self, &mut live)?;
        Ok(live.into())
    }

    /// The documents that hold these stems next to each other, in this order.
    pub(crate) fn phrase_holders(&self, stems: &[String]) -> Result<Holders> {
        match stems {
            [stem] => self.holders(Term::Stem(stem)),
            _ => Ok(self.phrase_postings(stems)?.into()),
        }
    }

    /// Appends a term's postings, in document order.
    pub(crate) fn read_postings(&self, term: Term, out: &mut Vec<Posting>) -> Result<()> {
        self.holders(term)?.read(self, out)
    }

    pub(crate) fn postings(&self, term: Term) -> Result<Vec<Posting>> {
        let mut postings = Vec::new();
        self.read_postings(term, &mut postings)?;
        Ok(postings)
    }

    /// The number of live documents that hold a term.
    pub(crate) fn doc_freq(&self, term: Term) -> Result<u32> {
        Ok(self.holders(term)?.len() as u32)
    }

    /// The postings of these stems next to each other, in this order.
    pub(crate) fn phrase_postings(&self, stems: &[String]) -> Result<Vec<Posting>> {
        if let [stem] = stems {
            return self.postings(Term::Stem(stem));
        }
        let mut out = Vec::new();
        'segments: for segment in self.segments() {
            let mut lists = Vec::new();
            for (offset, stem) in (0..).zip(stems) {
                let Some(info) = Term::Stem(stem).find(segment)? else {
                    continue 'segments;
                };
                let words = segment.inverted(schema::WORDS);
                let list = words
                    .read_postings_from_terminfo(&info, IndexRecordOption::WithFreqsAndPositions);
                // Shifted so that the words of one occurrence all have the same position.
                lists.push((list.map_err(Error::damaged)?, stems.len() as u32 - offset));
            }
            lists.sort_by_key(|(list, _)| list.doc_freq());
            intersect(segment, &mut lists, &mut out);
        }
        Ok(out)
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
        for segment in self.segments() {
            let inverted = segment.inverted(schema::CONCEPTS);
            let mut read = |place: usize, info: &TermInfo| {
                let mut blocks =
                    inverted.read_block_postings_from_terminfo(info, IndexRecordOption::Basic)?;
                while !blocks.docs().is_empty() {
                    let docs = blocks.docs().iter().filter(|&&doc| doc < segment.reader.max_doc());
                    docs.for_each(|doc| visit(place, segment.base + doc));
                    blocks.advance();
                }
                Ok::<_, std::io::Error>(())
            };
            if concepts.len() * LOOKUP_COST < inverted.terms().num_terms() {
                for (place, &concept) in concepts.iter().enumerate() {
                    Term::Concept(concept)
                        .find(segment)?
                        .map_or(Ok(()), |info| read(place, &info))
                        .map_err(Error::damaged)?;
                }
                continue;
            }
            let mut stream = inverted.terms().stream().map_err(Error::damaged)?;
            while let Some((key, info)) = stream.next() {
                let concept =
                    ConceptId(u32::from_be_bytes(key.try_into().map_err(Error::damaged)?));
                concepts
                    .binary_search(&concept)
                    .map_or(Ok(()), |place| read(place, info))
                    .map_err(Error::damaged)?;
            }
        }
        Ok(())
    }

    /// Whether any document holds, or once held, a Tamil word.
    pub(crate) fn has_tamil(&self) -> bool {
        let grams = |segment: &Segment| segment.inverted(schema::GRAMS).terms().num_terms();
        self.segments().iter().any(|segment| grams(segment) > 0)
    }

    /// Calls `visit` with each indexed stem that begins with `prefix` and the number of documents that
    /// hold or once held it, segment by segment.
    pub(crate) fn scan_stems(
        &self,
        prefix: impl AsRef<[u8]>,
        mut visit: impl FnMut(&str, u32),
    ) -> Result<()> {
        let prefix = prefix.as_ref();
        for segment in self.segments() {
            let terms = segment.inverted(schema::WORDS).terms();
            let mut stream = terms.range().ge(prefix).into_stream().map_err(Error::damaged)?;
            while stream.advance() && stream.key().starts_with(prefix) {
                visit(
                    str::from_utf8(stream.key()).map_err(Error::damaged)?,
                    stream.value().doc_freq,
                );
            }
        }
        Ok(())
    }
}

/// Finds the documents in which all lists, rarest first, agree on a shifted position.
fn intersect(segment: &Segment, lists: &mut [(SegmentPostings, u32)], out: &mut Vec<Posting>) {
    let Some(((lead, lead_shift), others)) = lists.split_first_mut() else {
        return;
    };
    let (mut shared, mut positions) = (Vec::new(), Vec::new());
    while lead.doc() != TERMINATED {
        let doc = lead.doc();
        let mut reached = others
            .iter_mut()
            .map(|(list, _)| if list.doc() < doc { list.seek(doc) } else { list.doc() });
        if let Some(later) = reached.find(|&reached| reached > doc) {
            lead.seek(later);
            continue;
        }
        lead.positions_with_offset(*lead_shift, &mut shared);
        for (list, shift) in others.iter_mut() {
            list.positions_with_offset(*shift, &mut positions);
            shared.retain(|position| positions.binary_search(position).is_ok());
            if shared.is_empty() {
                break;
            }
        }
        if !shared.is_empty() && !segment.reader.is_deleted(doc) {
            out.push(Posting { doc: segment.base + doc, frequency: shared.len() as f32 });
        }
        lead.advance();
    }
}

//! Searches the stems that an index holds.

use std::collections::BTreeSet;

use super::segment::Segment;
use crate::index::storage::schema;
use crate::index::{Error, Index, Result, Term};
use crate::source::Document;
use crate::text::{self, CompoundPart};

impl Index {
    /// A word that has this stem, in its normal form, from the shortest document that holds one.
    pub(crate) fn spelling(&self, stem: &str) -> Result<Option<String>> {
        let holders = self.postings(Term::Stem(stem))?.into_iter().map(|posting| posting.doc);
        let Some(doc) =
            holders.min_by_key(|&doc| (self.lengths()[doc as usize] as u32, self.id(doc)))
        else {
            return Ok(None);
        };
        let Document { title, text, .. } = self.document(doc)?;
        let mut words = [&title, &text]
            .into_iter()
            .flat_map(|part| text::tokens(part).map(|token| text::normalize(&part[token.range()])));
        Ok(words.find(|word| text::stem(word) == stem))
    }

    /// Whether any document holds, or once held, a Tamil word.
    pub(crate) fn has_tamil(&self) -> bool {
        let grams = |segment: &Segment| segment.inverted(schema::GRAMS).terms().num_terms();
        self.segments().iter().any(|segment| grams(segment) > 0)
    }

    /// The stems, of live documents or not, that are this part and another word.
    pub(crate) fn compounds_of(&self, part: &CompoundPart) -> BTreeSet<String> {
        self.segments().iter().flat_map(|segment| part.find_in(segment.compounds.get(0))).collect()
    }

    /// Calls `visit` with each indexed stem that begins with `prefix` and the number of documents that
    /// hold or once held it, segment by segment.
    pub(crate) fn scan_stems(&self, prefix: &str, mut visit: impl FnMut(&str, u32)) -> Result<()> {
        let prefix = prefix.as_bytes();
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

//! Finds phrases by the positions of their words.

use tantivy::postings::{Postings, SegmentPostings};
use tantivy::schema::IndexRecordOption;
use tantivy::{DocSet, TERMINATED};

use super::segment::Segment;
use crate::index::storage::schema;
use crate::index::{Error, Index, Posting, Result, Term};

impl Index {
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

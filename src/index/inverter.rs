//! Turns one field's occurrences, in document order, into tantivy postings.
//!
//! The annotator has already numbered every term, so a counting sort does what tantivy's own
//! indexer does with a hash look-up for each token.

use std::io;

use tantivy::postings::InvertedIndexSerializer;
use tantivy::schema::Field;

/// What the value of an occurrence means.
#[derive(Clone, Copy)]
pub enum Values {
    Positions,
    /// Amounts that add up to the term's frequency in the document.
    Counts,
}

#[derive(Default)]
pub struct Inverter {
    /// Term number and value.
    occurrences: Vec<(u32, u32)>,
    /// Where each document's occurrences end.
    ends: Vec<u32>,
}

impl Inverter {
    #[inline]
    pub fn push(&mut self, term: u32, value: u32) {
        if self.occurrences.len() == self.occurrences.capacity() {
            // Doubling would copy, and so touch, as much memory again. What is only reserved is free.
            self.occurrences.reserve((7 * self.occurrences.len()).clamp(1 << 12, 1 << 24));
        }
        self.occurrences.push((term, value));
    }

    pub fn end_document(&mut self) {
        self.ends.push(self.occurrences.len() as u32);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.occurrences.as_slice())
    }

    /// Writes the field. `spell` gives the bytes of a term, which must differ between terms.
    pub fn write<T: AsRef<[u8]>>(
        self,
        serializer: &mut InvertedIndexSerializer,
        field: Field,
        values: Values,
        spell: impl Fn(u32) -> T,
    ) -> io::Result<()> {
        let mut field = serializer.new_field(field, self.occurrences.len() as u64, None)?;
        let (sorted, starts) = self.sort_by_term();
        let span = |term: u32| starts[term as usize] as usize..starts[term as usize + 1] as usize;
        let used = (0..starts.len() as u32 - 1).filter(|&term| !span(term).is_empty());
        let mut terms: Vec<_> = used.map(|term| (spell(term), term)).collect();
        terms.sort_unstable_by(|a, b| a.0.as_ref().cmp(b.0.as_ref()));

        let mut deltas = Vec::new();
        for (spelling, term) in terms {
            // The document frequency given here only feeds block-max scores, which we do not use.
            field.new_term(spelling.as_ref(), 0, true)?;
            for in_document in sorted[span(term)].chunk_by(|a, b| a.0 == b.0) {
                let document = in_document[0].0;
                match values {
                    Values::Counts => {
                        field.write_doc(document, in_document.iter().map(|o| o.1).sum(), &[])
                    }
                    Values::Positions => {
                        let mut previous = 0;
                        deltas.clear();
                        deltas.extend(
                            in_document.iter().map(|o| o.1 - std::mem::replace(&mut previous, o.1)),
                        );
                        field.write_doc(document, deltas.len() as u32, &deltas);
                    }
                }
            }
            field.close_term()?;
        }
        field.close()
    }

    /// Each occurrence's document and value, grouped by term, and where each term's group starts.
    fn sort_by_term(self) -> (Vec<(u32, u32)>, Vec<u32>) {
        let terms = self.occurrences.iter().map(|o| o.0 as usize + 1).max().unwrap_or(0);
        let mut starts = vec![0u32; terms + 1];
        for &(term, _) in &self.occurrences {
            starts[term as usize + 1] += 1;
        }
        for term in 0..terms {
            starts[term + 1] += starts[term];
        }
        let mut next = starts.clone();
        let mut sorted = vec![(0, 0); self.occurrences.len()];
        let mut start = 0;
        for (document, &end) in (0..).zip(&self.ends) {
            for &(term, value) in &self.occurrences[start..end as usize] {
                sorted[next[term as usize] as usize] = (document, value);
                next[term as usize] += 1;
            }
            start = end as usize;
        }
        (sorted, starts)
    }
}

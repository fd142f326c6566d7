//! Turns one field's terms, in document order, into tantivy postings.
//!
//! The annotator has already numbered every term, so a counting sort does what tantivy's own
//! indexer does with a hash look-up for each token.

use std::io;

use tantivy::postings::{FieldSerializer, InvertedIndexSerializer};
use tantivy::schema::Field;

use crate::cache::{make_room, prefetch};
use crate::index::storage::schema;

/// How many terms ahead of the writing their data is fetched.
const AHEAD: usize = 4;

/// Takes up a position, and has no postings. Real terms are stored plus one.
const GAP: u32 = 0;

/// The document of every place that is a multiple of this is noted, to find the others from.
const LANDMARK: usize = 64;

pub struct Inverter {
    /// The terms of all documents, end to end. A position is a place in here, less its document's.
    terms: Vec<u32>,
    /// Where each document starts, and the last ends.
    bounds: Vec<u32>,
}

impl Default for Inverter {
    fn default() -> Self {
        Self { terms: Vec::new(), bounds: vec![0] }
    }
}

impl Inverter {
    /// Adds terms to the document in hand.
    #[inline]
    pub fn extend(&mut self, terms: impl ExactSizeIterator<Item = u32>) {
        make_room(&mut self.terms, terms.len() + 1);
        self.terms.extend(terms.map(|term| term + 1));
    }

    /// Keeps a phrase from running on from the terms so far into the next ones.
    pub fn leave_gap(&mut self) {
        self.terms.push(GAP);
    }

    pub fn end_document(&mut self) {
        self.bounds.push(self.terms.len() as u32);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.terms.as_slice())
    }

    /// Writes the field. `spell` gives the bytes of a term, which must differ between terms.
    pub fn write<T: AsRef<[u8]>>(
        self,
        serializer: &mut InvertedIndexSerializer,
        field: Field,
        spell: impl Fn(u32) -> T,
    ) -> io::Result<()> {
        let detail = schema::detail(field);
        let mut field = serializer.new_field(field, self.terms.len() as u64, None)?;
        let (sorted, ends) = match detail.has_positions() {
            true => self.sort_by_term(|_, place| place),
            false => self.sort_by_term(|document, _| document),
        };
        let used = (0..).zip(ends.array_windows()).filter(|(_, [start, end])| start < end);
        let entry = |(term, &[start, end]): (u32, &[u32; 2])| {
            let spelling = spell(term);
            (opening(spelling.as_ref()), spelling, start, end)
        };
        let mut terms: Vec<_> = used.map(entry).collect();
        terms.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| a.1.as_ref().cmp(b.1.as_ref())));

        let mut positions = Positions::new(&self.bounds);
        for (nth, (_, spelling, start, end)) in terms.iter().enumerate() {
            if let Some((_, spelling, start, _)) = terms.get(nth + AHEAD) {
                prefetch(spelling.as_ref(), 0);
                prefetch(&sorted, *start as usize);
            }
            let values = &sorted[*start as usize..*end as usize];
            // The document frequency given here only feeds block-max scores, which we do not use.
            field.new_term(spelling.as_ref(), 0, detail.has_freq())?;
            if detail.has_positions() {
                positions.write(values, &mut field);
            } else {
                for repeats in values.chunk_by(u32::eq) {
                    field.write_doc(repeats[0], repeats.len() as u32, &[]);
                }
            }
            field.close_term()?;
        }
        field.close()
    }

    /// A value of each occurrence's document and place, grouped by stored term, and where each group ends.
    fn sort_by_term(&self, value: impl Fn(u32, u32) -> u32) -> (Vec<u32>, Vec<u32>) {
        let mut next = vec![0u32; self.terms.iter().copied().max().unwrap_or(GAP) as usize + 1];
        self.terms.iter().for_each(|&term| next[term as usize] += 1);
        next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let mut sorted = vec![0; self.terms.len()];
        for (document, &[start, end]) in (0..).zip(self.bounds.array_windows()) {
            for (place, &term) in (start..).zip(&self.terms[start as usize..end as usize]) {
                sorted[next[term as usize] as usize] = value(document, place);
                next[term as usize] += 1;
            }
        }
        (sorted, next)
    }
}

/// A term's first bytes as a number, which decides most comparisons without a look at the term.
fn opening(term: &[u8]) -> u64 {
    u64::from_be_bytes(std::array::from_fn(|at| term.get(at).copied().unwrap_or(0)))
}

/// Turns places back into documents and positions.
struct Positions<'a> {
    bounds: &'a [u32],
    landmarks: Vec<u32>,
    deltas: Vec<u32>,
}

impl<'a> Positions<'a> {
    fn new(bounds: &'a [u32]) -> Self {
        let mut landmarks = Vec::new();
        for (document, &end) in (0..).zip(&bounds[1..]) {
            landmarks.resize((end as usize).div_ceil(LANDMARK), document);
        }
        Self { bounds, landmarks, deltas: Vec::new() }
    }

    /// Writes the postings of a term that has these ascending places.
    fn write(&mut self, mut places: &[u32], field: &mut FieldSerializer) {
        while let Some(&first) = places.first() {
            let mut document = self.landmarks[first as usize / LANDMARK] as usize;
            // The first step is the one that cannot be predicted.
            document += usize::from(self.bounds[document + 1] <= first);
            while self.bounds[document + 1] <= first {
                document += 1;
            }
            let (mut previous, end) = (self.bounds[document], self.bounds[document + 1]);
            let inside = places.iter().take_while(|&&place| place < end);
            self.deltas.clear();
            self.deltas
                .extend(inside.map(|&place| place - std::mem::replace(&mut previous, place)));
            field.write_doc(document as u32, self.deltas.len() as u32, &self.deltas);
            places = &places[self.deltas.len()..];
        }
    }
}

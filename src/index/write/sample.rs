//! The bounded sample that themes are learned from.

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::index::{DocId, Index, Result};
use crate::themes::{MAX_SAMPLED_WORDS_EACH, Model, sample_size};

/// Learns from the documents whose ids hash lowest, so that neither the order of the input nor the
/// number of threads has a say.
pub fn learn(index: &Index) -> Result<Model> {
    let mut docs: Vec<(u64, DocId)> =
        index.docs().map(|doc| (xxh3_64(index.id(doc).as_bytes()), doc)).collect();
    docs.par_sort_unstable();
    docs.truncate(sample_size(docs.iter().map(|&(_, doc)| index.lengths()[doc as usize] as usize)));

    // Stored documents are compressed in blocks, so they are read in stored order.
    docs.sort_unstable_by_key(|&(_, doc)| doc);
    let read = |&(hash, doc): &(u64, DocId)| {
        let document = index.document(doc)?;
        let opening =
            &document.text[..document.text.floor_char_boundary(MAX_SAMPLED_WORDS_EACH * 32)];
        Ok((hash, format!("{}\n{opening}", document.title)))
    };
    let mut texts = docs.par_iter().map(read).collect::<Result<Vec<_>>>()?;
    texts.sort_unstable();
    Ok(Model::learn(texts.iter().map(|(_, text)| text.as_str()), index.annotator()))
}

//! The fields and files of a segment.

use tantivy::index::SegmentComponent;
use tantivy::schema::{Field, IndexRecordOption, STORED, Schema, TextFieldIndexing, TextOptions};
use tantivy::store::{Compressor, ZstdCompressor};

/// The document's id, as written.
pub const ID: Field = Field::from_field_id(0);
/// The stems of title and text, stop words too, with positions.
pub const WORDS: Field = Field::from_field_id(1);
/// Concept numbers. Their weights are in the records.
pub const CONCEPTS: Field = Field::from_field_id(2);
/// The sound grams of Tamil words.
pub const GRAMS: Field = Field::from_field_id(3);
pub const TITLE: Field = Field::from_field_id(4);
pub const TEXT: Field = Field::from_field_id(5);
/// The document's other fields, as a JSON object.
pub const FIELDS: Field = Field::from_field_id(6);

pub const STORE_COMPRESSOR: Compressor =
    Compressor::Zstd(ZstdCompressor { compression_level: Some(2) });

/// Showing a hit unpacks its whole block, so short documents get small ones, which pack a little worse.
pub fn store_block_bytes(typical_document: usize) -> usize {
    if typical_document < 256 { 8 << 10 } else { 48 << 10 }
}

/// What the postings of an indexed field hold.
pub fn detail(field: Field) -> IndexRecordOption {
    match field {
        WORDS => IndexRecordOption::WithFreqsAndPositions,
        GRAMS => IndexRecordOption::WithFreqs,
        _ => IndexRecordOption::Basic,
    }
}

pub fn schema() -> Schema {
    let indexed = |field| {
        let indexing = TextFieldIndexing::default().set_tokenizer("raw").set_fieldnorms(false);
        TextOptions::default().set_indexing_options(indexing.set_index_option(detail(field)))
    };
    let mut schema = Schema::builder();
    schema.add_text_field("id", indexed(ID) | STORED);
    for (name, field) in [("words", WORDS), ("concepts", CONCEPTS), ("grams", GRAMS)] {
        schema.add_text_field(name, indexed(field));
    }
    for name in ["title", "text", "fields"] {
        schema.add_text_field(name, STORED);
    }
    schema.build()
}

/// A file of our own in each segment. Tantivy gives it the same checksummed footer as its own.
#[derive(Clone, Copy)]
pub enum Sidecar {
    /// Each document's id.
    Ids,
    /// Each document's [`Record`](crate::index::Record).
    Records,
    /// Each document's length in content words, a `u32`.
    Lengths,
    /// Each document's [`Origin`](super::archive::Origin).
    Origins,
    /// The distinct sources that the origins number.
    Sources,
    /// The [columns](crate::index::columns) of its documents' fields.
    Columns,
    /// One string: the [list](crate::text::list_if_compound) of its long Tamil stems.
    Compounds,
}

impl Sidecar {
    pub const ALL: [Self; 7] = [
        Self::Ids,
        Self::Records,
        Self::Lengths,
        Self::Origins,
        Self::Sources,
        Self::Columns,
        Self::Compounds,
    ];

    pub fn component(self) -> SegmentComponent {
        let extension = match self {
            Self::Ids => "ids",
            Self::Records => "records",
            Self::Lengths => "lengths",
            Self::Origins => "origins",
            Self::Sources => "sources",
            Self::Columns => "columns",
            Self::Compounds => "compounds",
        };
        SegmentComponent::Custom(extension.into())
    }
}

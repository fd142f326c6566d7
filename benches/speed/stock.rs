//! Stock tantivy, as its own examples use it: `en_stem`, positions, stored text, BM25.
//!
//! Each step runs in a process of its own, so that it is timed as `porul` is.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tantivy::collector::TopDocs;
use tantivy::query::BooleanQuery;
use tantivy::schema::{
    IndexRecordOption, STORED, STRING, Schema, TextFieldIndexing, TextOptions, Value,
};
use tantivy::{DocAddress, Index, IndexWriter, TantivyDocument, Term, doc};

use crate::corpus::PlainDocument;

const MEMORY_PER_THREAD: usize = 128 << 20;

/// Every id, one a line, in the order of the index. Fetching each hit's id from the document store
/// would take longer than the search, and flatter us.
pub const IDS: &str = "ids.txt";

#[derive(clap::Subcommand)]
pub enum Step {
    #[command(name = "stock-index", hide = true)]
    Index { index: PathBuf, folder: PathBuf },
    #[command(name = "stock-ids", hide = true)]
    Ids { index: PathBuf },
    #[command(name = "stock-run", hide = true)]
    Run { index: PathBuf, queries: PathBuf, limit: usize },
}

impl Step {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Index { index, folder } => build(&index, &folder),
            Self::Ids { index } => list_ids(&index),
            Self::Run { index, queries, limit } => search(&index, &queries, limit),
        }
    }
}

fn build(path: &Path, folder: &Path) -> Result<()> {
    let mut schema = Schema::builder();
    let indexing = TextFieldIndexing::default()
        .set_tokenizer("en_stem")
        .set_index_option(IndexRecordOption::WithFreqsAndPositions);
    let text = TextOptions::default().set_indexing_options(indexing).set_stored();
    let (id, text) =
        (schema.add_text_field("id", STRING | STORED), schema.add_text_field("text", text));
    fs::create_dir_all(path)?;
    let index = Index::create_in_dir(path, schema.build())?;
    let mut writer: IndexWriter = index.writer(crate::cores().min(8) * MEMORY_PER_THREAD)?;
    for file in fs::read_dir(folder)? {
        for line in BufReader::new(File::open(file?.path())?).lines() {
            let document: PlainDocument = serde_json::from_str(&line?)?;
            writer.add_document(doc!(id => document.id, text => document.contents))?;
        }
    }
    writer.commit()?;
    Ok(writer.wait_merging_threads()?)
}

fn list_ids(path: &Path) -> Result<()> {
    let searcher = Index::open_in_dir(path)?.reader()?.searcher();
    let field = searcher.schema().get_field("id")?;
    let mut out = BufWriter::new(File::create(path.join(IDS))?);
    for segment in searcher.segment_readers() {
        for document in segment.get_store_reader(1)?.iter::<TantivyDocument>(None) {
            let document = document?;
            let id = document.get_first(field).and_then(|id| id.as_str());
            writeln!(out, "{}", id.context("a document has no id")?)?;
        }
    }
    Ok(out.flush()?)
}

fn search(path: &Path, queries: &Path, limit: usize) -> Result<()> {
    let index = Index::open_in_dir(path)?;
    let searcher = index.reader()?.searcher();
    let field = searcher.schema().get_field("text")?;
    let mut analyzer = index.tokenizer_for_field(field)?;
    let ids = fs::read_to_string(path.join(IDS))?;
    let mut ids = ids.lines();
    let segments = searcher.segment_readers().iter();
    let ids: Vec<Vec<&str>> =
        segments.map(|segment| ids.by_ref().take(segment.max_doc() as usize).collect()).collect();
    let id = |at: DocAddress| ids[at.segment_ord as usize][at.doc_id as usize];

    let mut out = BufWriter::new(io::stdout().lock());
    for line in fs::read_to_string(queries)?.lines() {
        let (query, text) = line.split_once('\t').context("a query has no id")?;
        let mut terms = Vec::new();
        let mut tokens = analyzer.token_stream(text);
        tokens.process(&mut |token| terms.push(Term::from_field_text(field, &token.text)));
        let top = TopDocs::with_limit(limit).order_by_score();
        let hits = searcher.search(&BooleanQuery::new_multiterms_query(terms), &top)?;
        let hits = hits.into_iter().map(|(score, at)| (id(at), score));
        porul::eval::write_ranking(&mut out, query, hits, "tantivy")?;
    }
    Ok(out.flush()?)
}

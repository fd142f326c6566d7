//! Inputs in the plain forms that the peers read. Preparing them is not timed.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Result, ensure};
use porul::source::{self, Document, Event, Options, TopicOptions};
use serde::{Deserialize, Serialize};

const DRAWN_QUERIES: usize = 1000;

/// A line of Anserini's `JsonCollection`.
#[derive(Serialize, Deserialize)]
pub struct PlainDocument {
    pub id: String,
    pub contents: String,
}

fn documents(corpus: &Path) -> Result<impl Iterator<Item = PlainDocument>> {
    let records =
        source::read(&[corpus.into()], &Options::default())?.filter_map(|event| match event {
            Event::Record(record) => Some(record.document),
            _ => None,
        });
    Ok(records.map(|Document { id, title, text, .. }| PlainDocument {
        id: id.replace(char::is_whitespace, "_"),
        contents: format!("{title}\n{text}"),
    }))
}

/// Writes one file for each core, since Anserini gives each file to one thread.
pub fn write_plain(corpus: &Path, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    let create = |part| File::create(folder.join(format!("{part}.jsonl"))).map(BufWriter::new);
    let mut parts = (0..crate::cores()).map(create).collect::<Result<Vec<_>, _>>()?;
    for (document, part) in documents(corpus)?.zip((0..parts.len()).cycle()) {
        writeln!(parts[part], "{}", serde_json::to_string(&document)?)?;
    }
    Ok(parts.iter_mut().try_for_each(Write::flush)?)
}

/// The texts of the given queries, or else runs of two to six words from documents drawn at random.
pub fn queries(given: Option<&Path>, corpus: &Path) -> Result<Vec<String>> {
    if let Some(path) = given {
        let topics = source::read_queries(path, &TopicOptions::default())?;
        return Ok(topics.into_iter().map(|topic| topic.text).collect());
    }
    let mut random = fastrand::Rng::with_seed(0);
    let drawn = random.choose_multiple(documents(corpus)?, DRAWN_QUERIES);
    let query = |document: &PlainDocument| {
        let words = document.contents.split_whitespace();
        let words: Vec<&str> =
            words.filter(|word| !word.contains(|c: char| c.is_ascii_punctuation())).collect();
        let length = random.usize(2..=6);
        random.choice(words.windows(length)).map(|run| run.join(" "))
    };
    let queries: Vec<String> = drawn.iter().filter_map(query).collect();
    ensure!(
        !queries.is_empty(),
        "the documents are too short to draw queries from; give --queries"
    );
    Ok(queries)
}

/// Writes `id<TAB>text` lines, which every engine reads.
pub fn write_queries(queries: &[String], path: &Path) -> Result<()> {
    let lines = (1..).zip(queries).map(|(id, text)| format!("{id}\t{text}\n"));
    Ok(fs::write(path, lines.collect::<String>())?)
}

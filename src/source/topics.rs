//! Files of queries: JSON Lines, tables, TREC topics, SMART, or one query a line.

use std::io;
use std::path::Path;

use encoding_rs::Encoding;
use foldhash::HashMap;

use super::decode::{decode, open, whole};
use super::document::{id_text, position};
use super::error::{Error, Fault};
use super::formats::{Entry, Fields, Format, Sink, json, smart, trec};
use super::table;
use super::values::{into_text, one_line};

const ID_NAMES: [&str; 8] = ["_id", "id", "qid", "query_id", "topic_id", "num", "number", "topic"];
const QUERY_NAMES: [&str; 5] = ["text", "query", "query_text", "question", "title"];

/// A query of a test set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Topic {
    /// As written, or the query's position from 1 if the file has no ids.
    pub id: String,
    /// Plain text.
    pub text: String,
}

/// A part of a TREC topic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum TopicField {
    /// A few words, as typed into a search box
    Title,
    /// A sentence
    #[value(alias = "desc")]
    Description,
    /// A paragraph on what is relevant
    #[value(alias = "narr")]
    Narrative,
}

impl TopicField {
    fn names(self) -> &'static [&'static str] {
        match self {
            Self::Title => &["title", "query", "text"],
            Self::Description => &["description", "desc"],
            Self::Narrative => &["narrative", "narr"],
        }
    }
}

/// How to read a file of queries.
#[derive(Clone, Debug, Default)]
pub struct TopicOptions {
    /// The parts of a topic that make its query. The title by default.
    pub fields: Vec<TopicField>,
    /// Gives the queries the ids 1, 2, 3 and so on, in the order of their file.
    pub numbered: bool,
    /// The encoding of text that has no byte order mark. UTF-8 by default.
    pub encoding: Option<&'static Encoding>,
}

/// Reads all queries of a file, or of standard input for `-`. A malformed query or a repeated
/// id is an error, because a missing query would change every score.
pub fn read_queries(path: impl AsRef<Path>, options: &TopicOptions) -> Result<Vec<Topic>, Error> {
    let path = path.as_ref();
    let read = || {
        let text = whole(decode(open(path)?, options.encoding)?)?;
        topics(records(&text, Format::of_name(path))?, options)
    };
    read().map_err(|fault| fault.with_encoding_flag("--query-encoding").in_file(path))
}

type Records = Vec<(u64, Fields)>;

fn records(text: &str, by_name: Option<Format>) -> Result<Records, Fault> {
    let bytes = text.as_bytes();
    let by_content = json::recognises(bytes).then_some(Format::Jsonl);
    let mut sink = Collect(Ok(Vec::new()));
    match by_content.or_else(|| Format::of_test_set(bytes)).or(by_name) {
        Some(Format::Jsonl) => json::read_lines(bytes, &mut sink)?,
        Some(Format::Json) => json::read(bytes, &mut sink)?,
        Some(Format::Smart) => smart::read(bytes, &mut sink)?,
        Some(Format::Trec) => trec::read_topics(bytes, &mut sink)?,
        Some(Format::Csv) => return rows(text, b','),
        _ if text.trim().contains('\t') => return rows(text, b'\t'),
        Some(Format::Tsv) if has_header(text) => return rows(text, b'\t'),
        _ => return Ok(lines(text)),
    }
    sink.0
}

fn known_names() -> Vec<&'static str> {
    [&ID_NAMES[..], &QUERY_NAMES, &["description", "narrative"]].concat()
}

fn has_header(text: &str) -> bool {
    table::parse(text, b'\t', &known_names()).is_ok_and(|table| table.header.is_some())
}

/// A table with a header, or else with an id and then the query in each row.
fn rows(text: &str, separator: u8) -> Result<Records, Fault> {
    let mut table = table::parse(text, separator, &known_names())?;
    // The query may be a word such as `title`, but no column is called `7`.
    let is_query = |row: &mut table::Row| row.get(0).contains(|c: char| c.is_ascii_digit());
    table.rows.splice(..0, table.header.take_if(is_query));
    let record = |row: table::Row| {
        let fields = match (&table.header, &row.cells[..]) {
            (Some(header), cells)
                if cells.iter().skip(header.cells.len()).all(String::is_empty) =>
            {
                let cell =
                    |(column, name): (usize, &String)| (name.clone(), row.get(column).into());
                header.cells.iter().enumerate().map(cell).collect()
            }
            (None, [id, query @ ..]) if !query.is_empty() => id_and_text(id, &query.join(" ")),
            _ => {
                let message = "expected an id and a query, with one separator between them";
                return Err(Fault::malformed(row.line, message));
            }
        };
        Ok((row.line, fields))
    };
    table.rows.into_iter().map(record).collect()
}

/// One query a line. Their first words are ids if all are numbers, such as `7`, `7:` or `q7`.
fn lines(text: &str) -> Records {
    fn split(line: &str) -> Option<(&str, &str)> {
        let (id, query) = line.split_once([' ', ':', ',', ';'])?;
        let id = id.trim_end_matches('.');
        id.trim_start_matches(['q', 'Q']).parse::<u64>().is_ok().then_some((id, query))
    }
    let numbered = (1..).zip(text.lines().map(str::trim));
    let lines: Vec<_> = numbered.filter(|(_, line)| !line.is_empty()).collect();
    let has_ids = lines.iter().all(|(_, line)| split(line).is_some());
    let fields = |line| match split(line) {
        Some((id, query)) if has_ids => id_and_text(id, query),
        _ => vec![("text".into(), line.into())],
    };
    lines.into_iter().map(|(number, line)| (number, fields(line))).collect()
}

fn id_and_text(id: &str, text: &str) -> Fields {
    vec![("id".into(), id.into()), ("text".into(), text.into())]
}

fn topics(records: Records, options: &TopicOptions) -> Result<Vec<Topic>, Fault> {
    let id_field = |fields: &Fields| ID_NAMES.iter().find_map(|name| position(fields, name));
    let has_ids = !options.numbered && records.iter().any(|(_, fields)| id_field(fields).is_some());
    let (mut topics, mut lines) = (Vec::new(), HashMap::default());
    for (line, mut fields) in records {
        let id = match id_field(&fields).filter(|_| has_ids) {
            Some(field) => id_text(fields.remove(field).1).map_err(|cause| cause.at(line))?,
            None if has_ids => String::new(),
            None => (topics.len() + 1).to_string(),
        };
        if id.is_empty() {
            return Err(Fault::malformed(line, "the query has no id; give it one"));
        }
        if let Some(first) = lines.insert(id.clone(), line) {
            let message = format!("the query id {id:?} is already on line {first}; change one");
            return Err(Fault::malformed(line, message));
        }
        let text =
            query(&fields, &options.fields).map_err(|message| Fault::malformed(line, message))?;
        topics.push(Topic { id, text });
    }
    if topics.is_empty() {
        return Err(Fault::malformed(None, "the file holds no queries"));
    }
    Ok(topics)
}

fn query(fields: &Fields, parts: &[TopicField]) -> Result<String, String> {
    let text = |names: &[&str]| {
        let found = names.iter().filter_map(|name| position(fields, name));
        let texts = found.map(|field| one_line(&into_text(fields[field].1.clone())));
        texts.reduce(|first, next| if first.is_empty() { next } else { first }).ok_or_else(|| {
            let present: Vec<_> = fields.iter().map(|(name, _)| name).collect();
            format!("the query has no field {:?}; its fields are {present:?}", names[0])
        })
    };
    if parts.is_empty() {
        let query = text(&[&QUERY_NAMES[..], TopicField::Description.names()].concat())?;
        // Some of CISI's queries are documents, with a title above their text.
        let title = text(&["title"]).ok().filter(|title| !query.contains(title));
        return Ok(title.map_or(query.clone(), |title| format!("{title} {query}")));
    }
    let texts: Result<Vec<_>, _> = parts.iter().map(|part| text(part.names())).collect();
    Ok(texts?.join(" "))
}

/// Keeps all records, or the first fault.
struct Collect(Result<Records, Fault>);

impl Sink for Collect {
    fn entry(&mut self, entry: Entry) -> io::Result<()> {
        if let Ok(records) = &mut self.0 {
            records.push((entry.line.unwrap_or(1), entry.fields));
        }
        Ok(())
    }

    fn fail(&mut self, fault: Fault) -> io::Result<()> {
        if self.0.is_ok() {
            self.0 = Err(fault);
        }
        Ok(())
    }

    fn note(&mut self, _: Option<u64>, _: String) -> io::Result<()> {
        Ok(())
    }
}

//! Seeded random input for the readers. `PORUL_FUZZ_ROUNDS=1000` makes it a long run.

mod common;
mod samples;

use common::Sandbox;
use fastrand::Rng;
use porul::source::{self, Document, Event, Options, TopicOptions};
use serde_json::{Map, Value, json};

const FILES_PER_ROUND: usize = 100;

/// What the parsers treat specially.
const MARKS: [&str; 40] = [
    "\"",
    "\"\"",
    "\\",
    ",",
    ";",
    "\t",
    "\n",
    "\r",
    "\r\n",
    " ",
    "\0",
    "\u{feff}",
    "{",
    "}",
    "[",
    "]",
    ":",
    "<",
    ">",
    "</",
    "/>",
    "&",
    "&#x0;",
    "&amp;",
    "<!--",
    "é",
    "கொ",
    "-",
    "---\n",
    "# ",
    ".I 1\n",
    ".W\n",
    "<DOC>",
    "</DOC>",
    "title",
    "id",
    "0",
    "4294967296",
    "1e999",
    "sep=",
];

const TEXTS: [(&str, &str); 10] = [
    (
        "jsonl",
        "{\"id\":1,\"title\":\"a\\\"\",\"x\":[1.5,{\"y\":null}]}\n{\"_fields\":{\"id\":2},\"body\":[\"b\"]}\n",
    ),
    ("json", "[{\"id\":{\"$oid\":\"1\"},\"text\":\"]\"},\n\"title\",{\"a\":{\"b\":[]}}]"),
    ("json", "{\"items\":[{\"id\":1},{\"name\":\"b\"}],\"next\":{}}"),
    ("csv", "Report\n\nid,title,n\n1,\"a, \"\"b\"\"\nc\",1.5\n2,d,[\"e\"]\n"),
    ("tsv", "1\tred \"apple\n2\tblue sky\n"),
    ("txt", "Title\n=====\n\n1 text\n"),
    (
        "md",
        "---\ntitle: 'a'\ntags: [b, c]\nx:\n  - y\n---\n# H *e*\n<p>t</p>\n\n|a|\n|-|\n- [x] [l](u)[^1]",
    ),
    (
        "html",
        "<meta charset=latin1><title>t</title><h1>h<svg><title>s</title></svg></h1><script>x</script>&eacute;",
    ),
    (
        "trec",
        "<DOC>\n<DOCNO>1</DOCNO><HL>h</HL>\n<TEXT a=b>&#65;&hyph;</TEXT></DOC>\n<top><num> Number: 01<title>t</top>",
    ),
    ("smart", ".I 001\n.T\nt\n.A\na\n.W\nw\n.I 2\n.W\nx\n"),
];

fn rounds() -> u64 {
    std::env::var("PORUL_FUZZ_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap())
}

fn mutate(rng: &mut Rng, seed: &[u8]) -> Vec<u8> {
    let mut bytes = seed.to_vec();
    for _ in 0..rng.usize(1..6) {
        let start = rng.usize(..=bytes.len());
        let end = (start + rng.usize(..12)).min(bytes.len());
        let (range, replacement) = match rng.u8(..10) {
            0 => (start..end, vec![rng.u8(..)]),
            1 => (start..bytes.len(), Vec::new()),
            2 | 3 => (start..end, bytes[start..end].repeat(rng.usize(..4))),
            4 => (start..start, bytes[rng.usize(..=start)..end].to_vec()),
            _ => (start..start, MARKS[rng.usize(..MARKS.len())].into()),
        };
        bytes.splice(range, replacement);
    }
    bytes
}

/// Reads mutants as documents and as queries. Nothing may panic or hang, and every document
/// must survive an export.
fn fuzz(extension: &str, mut mutant: impl FnMut(&mut Rng) -> Vec<u8>) {
    let sandbox = Sandbox::new();
    for round in 0..rounds() {
        let mut rng = Rng::with_seed(round);
        let write = |file| sandbox.write(&format!("{file}.{extension}"), mutant(&mut rng));
        let files: Vec<_> = (0..FILES_PER_ROUND).map(write).collect();
        for event in source::read(&files, &Options::default()).unwrap() {
            if let Event::Record(record) = event {
                assert_survives_export(&record.document);
            }
        }
        for file in files {
            let topics = source::read_queries(file, &TopicOptions::default()).unwrap_or_default();
            assert!(topics.iter().all(|topic| !topic.id.is_empty()));
        }
    }
}

fn assert_survives_export(document: &Document) {
    let line = serde_json::to_string(&document.clone().into_record()).unwrap();
    let again = Document::from_record(serde_json::from_str(&line).unwrap(), &Options::default());
    assert_eq!(&again.unwrap(), document);
}

#[test]
fn mutated_text_formats() {
    for (extension, seed) in TEXTS {
        fuzz(extension, |rng| mutate(rng, seed.as_bytes()));
    }
}

#[test]
fn mutated_office_formats() {
    let body = "<w:p><w:pStyle w:val='Title'/><w:t>a&amp;&#65;</w:t></w:p><mc:Fallback><w:tab/></mc:Fallback>";
    let sheet = samples::xlsx_parts(&[&["id", "title"], &["%7", "@45292.5", "=1.5"]]);
    for (extension, parts) in [("docx", samples::docx_parts("t", body)), ("xlsx", sheet)] {
        fuzz(extension, |rng| {
            let mut parts: Vec<_> =
                parts.iter().map(|(name, xml)| (*name, xml.clone().into_bytes())).collect();
            // Half of the mutations go to the main part, and a few to the container.
            let part = rng.usize(..parts.len()) * usize::from(rng.bool());
            parts[part].1 = mutate(rng, &parts[part].1);
            let file = samples::zip(&parts);
            if rng.u8(..10) == 0 { mutate(rng, &file) } else { file }
        });
    }
}

fn random_text(rng: &mut Rng) -> String {
    let marks = ["\"", ",", ";", "\t", "\n", " ", "\\", "{", "]", "owl", "கொ"];
    let middle: String = (0..rng.usize(..8)).map(|_| marks[rng.usize(..marks.len())]).collect();
    format!("{}{middle}z", ["\"", "a"][rng.usize(..2)])
}

/// Our cutting of rows and of JSON values, against the libraries' writers.
#[test]
fn written_records_are_read_back() {
    let sandbox = Sandbox::new();
    for round in 0..100 * rounds() {
        let mut rng = Rng::with_seed(round);
        let row = |_| [(); 3].map(|()| random_text(&mut rng));
        let rows: Vec<_> = (0..5).map(row).collect();
        let mut table =
            csv::WriterBuilder::new().delimiter(b",;\t"[rng.usize(..3)]).from_writer(Vec::new());
        table.write_record(["id", "title", "text"]).unwrap();
        rows.iter().for_each(|row| table.write_record(row).unwrap());
        let objects: Value = rows
            .iter()
            .map(|[id, title, text]| json!({"id": id, "title": title, "text": text}))
            .collect();
        for file in [
            sandbox.write("a.csv", table.into_inner().unwrap()),
            sandbox.write("a.json", format!("{objects:#}")),
        ] {
            let record = |event| -> Map<_, _> {
                let Event::Record(record) = event else { panic!("{event:?}") };
                record.document.into_record()
            };
            assert_eq!(
                source::read(&[file], &Options::default()).unwrap().map(record).collect::<Value>(),
                objects
            );
        }
    }
}

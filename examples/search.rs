//! Indexes the sample collection in a scratch folder and searches it:
//! `cargo run --example search -- kidney tumour`

use porul::index::{Index, Settings, Writer};
use porul::rank::{Options, Searcher};
use porul::source::{self, Event};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/corpora/sample/corpus.jsonl");
    let folder = tempfile::tempdir()?;

    let mut writer = Writer::open(&folder, &Settings::default())?;
    let documents = source::read(&[sample.into()], &source::Options::default())?;
    writer.read(documents, |event| {
        if let Event::Failed(problem) = event {
            eprintln!("{problem}");
        }
    })?;
    println!("{} documents indexed", writer.commit()?.added);

    let words: Vec<String> = std::env::args().skip(1).collect();
    let query = if words.is_empty() { "kidney tumour".into() } else { words.join(" ") };
    let results = Searcher::new(&Index::open(&folder)?).search(&query, &Options::default())?;
    for hit in results.hits {
        println!("{:.2}  {}", hit.score, hit.title);
        for found in hit.matches {
            println!("      {} {} {}", found.text, found.relation.phrase(), found.query);
        }
    }
    Ok(())
}

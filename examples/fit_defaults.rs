//! Fits the default weights: `cargo run --release --example fit_defaults -- BEIR_FOLDER...`
//!
//! It prints each collection's nDCG@10, and then the weights to copy into `src/rank/signals.rs`.
//! A folder named `NAME-titles` is of one family with `NAME`.

use std::path::{Path, PathBuf};

use porul::eval::{self, Collection, Judgments, TunedScores};
use porul::index::{Index, Settings, Writer};
use porul::rank::{Options, Weights};
use porul::source::{self, Topic};

/// Round numbers to start from. The defaults themselves would leak into the cross-validation.
const START: &str = r#"{
    "title": 0.3, "pairs": 0.2, "spellings": 1, "synonyms": 0.8, "narrower": 0.6, "derived": 0.8,
    "added": 1, "gloss_neighbours": 0.6, "collection_neighbours": 0.5, "other_sense": 0.2,
    "necessity": 0.3, "query_aligned": [0.5, 0],
    "topics": [0.2, 0.5]
}"#;

fn load(folder: &Path, index: &Path) -> anyhow::Result<(Index, Vec<Topic>, Judgments)> {
    let mut writer = Writer::open(index, &Settings::default())?;
    writer.read(source::read(&[folder.into()], &source::Options::default())?, |_| {})?;
    writer.commit()?;
    let topics =
        source::read_queries(folder.join("queries.jsonl"), &source::TopicOptions::default())?;
    Ok((Index::open(index)?, topics, Judgments::read(&folder.join("qrels/test.tsv"), None)?))
}

fn main() -> anyhow::Result<()> {
    let folders: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let names: Vec<_> = folders
        .iter()
        .map(|folder| folder.file_name().unwrap_or_default().to_string_lossy())
        .collect();
    let scratch = tempfile::tempdir()?;
    let loaded = folders
        .iter()
        .zip(&names)
        .map(|(folder, name)| load(folder, &scratch.path().join(&**name)));
    let loaded = loaded.collect::<anyhow::Result<Vec<_>>>()?;
    let collections: Vec<_> = loaded
        .iter()
        .zip(&names)
        .map(|((index, topics, judgments), name)| Collection {
            index,
            topics,
            judgments,
            family: name.trim_end_matches("-titles"),
        })
        .collect();

    let tuned = eval::tune(
        &collections,
        &Options { weights: Weights::from_json(START)?, ..Options::default() },
    )?;
    println!("collection\tstart\tleft out\tfitted");
    for (name, TunedScores { before, cross_validated, fitted }) in names.iter().zip(&tuned.scores) {
        println!("{name}\t{before:.4}\t{cross_validated:.4}\t{fitted:.4}");
    }
    let mean = |score: fn(&TunedScores) -> f64| {
        tuned.scores.iter().map(score).sum::<f64>() / names.len() as f64
    };
    println!(
        "mean\t{:.4}\t{:.4}\t{:.4}",
        mean(|s| s.before),
        mean(|s| s.cross_validated),
        mean(|s| s.fitted)
    );
    print!("{}", tuned.weights.to_json());
    Ok(())
}

//! Fits the default weights: `cargo run --release --example fit_defaults -- BEIR_FOLDER...`
//!
//! It prints each collection's scores, and then the weights to copy into `src/rank/weights.rs`.
//! A folder named `NAME-titles` is of one family with `NAME`.

use std::path::{Path, PathBuf};

use porul::eval::{self, Collection, Judgments};
use porul::index::{Index, Settings, Writer};
use porul::rank::{Options, Weights};
use porul::source::{self, Event, Topic};

fn load(folder: &Path, scratch: &Path) -> anyhow::Result<(Index, Vec<Topic>, Judgments)> {
    let path = scratch.join(folder.file_name().unwrap_or_default());
    if !path.exists() {
        let mut writer = Writer::open(&path, &Settings::default())?;
        let events = source::read(&[folder.into()], &source::Options::default())?;
        writer.add(events.filter_map(|event| {
            if let Event::Record(record) = event {
                Some(record)
            } else {
                None
            }
        }))?;
        writer.commit()?;
    }
    let topics = source::read_queries(&folder.join("queries.jsonl"), &source::Options::default())?;
    Ok((
        Index::open(path)?,
        topics,
        Judgments::read(&folder.join("qrels/test.tsv"), None)?,
    ))
}

fn main() -> anyhow::Result<()> {
    let folders: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let names: Vec<_> = folders
        .iter()
        .map(|folder| folder.file_name().unwrap_or_default().to_string_lossy())
        .collect();
    let scratch = PathBuf::from(std::env::var("IDX")?);
    let loaded = folders
        .iter()
        .map(|folder| load(folder, &scratch))
        .collect::<anyhow::Result<Vec<_>>>()?;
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

    let weights = std::env::var("W").map_or(Ok(Weights::default()), |w| Weights::from_json(&w))?;
    let tuned = eval::tune(
        &collections,
        &Options {
            weights,
            ..Options::default()
        },
    )?;
    let n = names.len() as f64;
    if std::env::var("CV").is_err() {
        println!(
            "before {:.4} {}",
            tuned.scores.iter().map(|s| s.before).sum::<f64>() / n,
            tuned
                .scores
                .iter()
                .map(|s| format!("{:.3} ", s.before))
                .collect::<String>()
        );
        println!(
            "cv     {:.4} {}",
            tuned.scores.iter().map(|s| s.cross_validated).sum::<f64>() / n,
            tuned
                .scores
                .iter()
                .map(|s| format!("{:.3} ", s.cross_validated))
                .collect::<String>()
        );
    }
    println!(
        "fitted {:.4} {}",
        tuned.scores.iter().map(|s| s.fitted).sum::<f64>() / n,
        tuned
            .scores
            .iter()
            .map(|s| format!("{:.3} ", s.fitted))
            .collect::<String>()
    );
    std::fs::write("/work/scratch/last.json", tuned.weights.to_json())?;
    Ok(())
}

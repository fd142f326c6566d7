//! The measurements. Rows that compare the same indexes share their builds.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::corpus;
use crate::engine::{Build, Engine, Mode};
use crate::process::{Cost, on_cores};

/// How many queries get a `porul search` process of their own.
const SEARCHES: usize = 200;

pub struct Bench {
    folder: PathBuf,
    repeat: usize,
    queries: Vec<String>,
    /// What the indexes of one row cost to build, by their paths.
    built: HashMap<Vec<PathBuf>, Vec<Cost>>,
}

/// One engine's index of one corpus.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    engine: &'a Engine,
    corpus: &'a Path,
    build: Build,
}

impl<'a> Subject<'a> {
    pub fn new(engine: &'a Engine, corpus: &'a Path, build: Build) -> Self {
        Self { engine, corpus, build: engine.nearest(build) }
    }
}

impl Bench {
    pub fn new(folder: &Path, repeat: usize, queries: Vec<String>) -> Result<Self> {
        fs::create_dir_all(folder)?;
        let bench = Self { folder: folder.into(), repeat, queries, built: HashMap::new() };
        corpus::write_queries(&bench.queries, &bench.queries_file())?;
        Ok(bench)
    }

    pub fn indexing(&mut self, subjects: &[Subject]) -> Result<Vec<Cost>> {
        let indexes: Vec<_> = subjects.iter().map(|&subject| self.index_path(subject)).collect();
        if !self.built.contains_key(&indexes) {
            let costs = self.medians(subjects, |subject| self.build(subject, None))?;
            self.built.insert(indexes.clone(), costs);
        }
        Ok(self.built[&indexes].clone())
    }

    /// In bytes.
    pub fn size(&self, subject: Subject) -> Result<f64> {
        Ok(bytes_in(&self.index(subject)?)? as f64)
    }

    /// The whole file of queries, in one process.
    pub fn run(&self, subjects: &[Subject], mode: Mode, limit: usize) -> Result<Vec<Cost>> {
        self.medians(subjects, |subject| {
            Cost::of(subject.engine.run(&self.index(subject)?, &self.queries_file(), mode, limit))
        })
    }

    /// One `porul search` process for each query.
    pub fn searches(&self, porul: &Path, subject: Subject) -> Result<Vec<Cost>> {
        let index = self.index(subject)?;
        let search = |query| {
            let mut command = Command::new(porul);
            command.args(["search", "--index"]).arg(&index).arg("--").arg(query);
            Cost::of(command)
        };
        self.queries.iter().take(SEARCHES).map(search).collect()
    }

    /// How many times sooner two cores finish than one: in indexing, and in a semantic run.
    pub fn speedups(&self, subject: Subject) -> Result<[f64; 2]> {
        let indexing = self.medians(&[1, 2], |cores| self.build(subject, Some(cores)))?;
        let run =
            subject.engine.run(&self.index(subject)?, &self.queries_file(), Mode::Semantic, 1000);
        let run = self.medians(&[1, 2], |cores| Cost::of(on_cores(cores, &run)?))?;
        Ok([indexing, run].map(|costs| costs[0].wall / costs[1].wall))
    }

    /// The rivals take turns, so that a machine whose speed drifts treats them alike.
    fn medians<T: Copy>(
        &self,
        rivals: &[T],
        measure: impl Fn(T) -> Result<Cost>,
    ) -> Result<Vec<Cost>> {
        let mut costs = vec![Vec::new(); rivals.len()];
        for _ in 0..self.repeat {
            for (costs, &rival) in costs.iter_mut().zip(rivals) {
                costs.push(measure(rival)?);
            }
        }
        Ok(costs.iter().map(|costs| Cost::quantile(costs, 0.5)).collect())
    }

    /// The subject's index, which is built unless it is there.
    fn index(&self, subject: Subject) -> Result<PathBuf> {
        let index = self.index_path(subject);
        if !index.exists() {
            self.build(subject, None)?;
        }
        Ok(index)
    }

    fn build(&self, subject: Subject, cores: Option<usize>) -> Result<Cost> {
        let index = self.index_path(subject);
        if index.exists() {
            fs::remove_dir_all(&index)?;
        }
        let input = match subject.engine {
            Engine::Porul(_) => subject.corpus.into(),
            _ => self.plain_copy(subject.corpus)?,
        };
        let mut command = subject.engine.index(&input, &index, subject.build);
        if let Some(cores) = cores {
            command = on_cores(cores, &command)?;
        }
        let cost = Cost::of(command)?;
        if let Engine::Tantivy(program) = subject.engine {
            let mut list_ids = Command::new(program);
            list_ids.arg("stock-ids").arg(&index);
            Cost::of(list_ids)?;
        }
        Ok(cost)
    }

    fn plain_copy(&self, corpus: &Path) -> Result<PathBuf> {
        let folder = self.place(corpus, "plain");
        if !folder.exists() {
            corpus::write_plain(corpus, &folder)?;
        }
        Ok(folder)
    }

    fn index_path(&self, Subject { engine, corpus, build }: Subject) -> PathBuf {
        self.place(corpus, &format!("{}-{build:?}", engine.name()))
    }

    /// Where something made from a corpus is kept.
    fn place(&self, corpus: &Path, what: &str) -> PathBuf {
        let hash = crc32fast::hash(corpus.as_os_str().as_encoded_bytes());
        self.folder.join(format!("{hash:08x}-{what}"))
    }

    fn queries_file(&self) -> PathBuf {
        self.folder.join("timed-queries.tsv")
    }
}

fn bytes_in(path: &Path) -> Result<u64> {
    if path.is_dir() {
        fs::read_dir(path)?.map(|entry| bytes_in(&entry?.path())).sum()
    } else if path.ends_with(crate::stock::IDS) {
        Ok(0)
    } else {
        Ok(path.metadata()?.len())
    }
}

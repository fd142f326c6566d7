//! The commands that make each engine index and search.

use std::path::{Path, PathBuf};
use std::process::Command;

/// An engine, by its program or its jar.
pub enum Engine {
    Porul(PathBuf),
    Tantivy(PathBuf),
    Anserini(PathBuf),
}

/// How an index is built.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Build {
    Default,
    /// Porul's `--wsd first`.
    FirstSenses,
    /// With the term vectors that Anserini's RM3 needs.
    Vectors,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Keyword,
    /// For Anserini, RM3. Tantivy has only keywords.
    Semantic,
}

impl Engine {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Porul(_) => "Porul",
            Self::Tantivy(_) => "tantivy",
            Self::Anserini(_) => "Anserini",
        }
    }

    /// This build if the engine has it, or else its default one.
    pub fn nearest(&self, build: Build) -> Build {
        match (self, build) {
            (Self::Porul(_), Build::FirstSenses) | (Self::Anserini(_), Build::Vectors) => build,
            _ => Build::Default,
        }
    }

    /// `input` is the corpus for Porul, and the folder of its plain copy for the peers.
    pub fn index(&self, input: &Path, index: &Path, build: Build) -> Command {
        let mut command = self.command("index", "stock-index", "index.IndexCollection", index);
        if let Self::Anserini(_) = self {
            command.args(["-collection", "JsonCollection", "-storePositions", "-storeContents"]);
            command.args(["-threads", &crate::cores().to_string(), "-input"]);
        }
        command.arg(input).args(match build {
            Build::Default => &[][..],
            Build::FirstSenses => &["--wsd", "first"],
            Build::Vectors => &["-storeDocvectors"],
        });
        command
    }

    /// Writes a run for a file of queries.
    pub fn run(&self, index: &Path, queries: &Path, mode: Mode, limit: usize) -> Command {
        let mut command = self.command("run", "stock-run", "search.SearchCollection", index);
        let (limit, keyword) = (limit.to_string(), mode == Mode::Keyword);
        match self {
            Self::Porul(_) => {
                let mode = if keyword { "keyword" } else { "semantic" };
                command.arg(queries).args(["--limit", &limit, "--mode", mode])
            }
            Self::Tantivy(_) => command.arg(queries).arg(limit),
            Self::Anserini(_) => {
                command.args(["-topicReader", "TsvInt", "-topics"]).arg(queries);
                command.arg("-output").arg(index.with_extension("run"));
                command.args(["-hits", &limit, "-threads", "1", "-bm25"]);
                command.args((!keyword).then_some("-rm3"))
            }
        };
        command
    }

    /// The start of a command, given what each engine calls it.
    fn command(&self, porul: &str, tantivy: &str, anserini: &str, index: &Path) -> Command {
        let mut command = Command::new(match self {
            Self::Porul(program) | Self::Tantivy(program) => program,
            Self::Anserini(_) => Path::new("java"),
        });
        match self {
            Self::Porul(_) => command.args([porul, "--index"]),
            Self::Tantivy(_) => command.arg(tantivy),
            Self::Anserini(jar) => {
                command.args(["--add-modules", "jdk.incubator.vector", "-cp"]).arg(jar);
                command.args([&format!("io.anserini.{anserini}"), "-index"])
            }
        };
        command.arg(index);
        command
    }
}

//! The stages of semantic search, each of which can be switched off.

use serde::{Deserialize, Serialize};

/// How documents are ranked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// By words and their meanings.
    #[default]
    Semantic,
    /// By plain BM25.
    Keyword,
}

/// One part of semantic search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// Senses chosen in context; without it, each query word has its first sense.
    Senses,
    /// Synonyms, translations, narrower terms, derived forms and your ontology.
    Relations,
    /// Words and texts whose WordNet glosses are alike.
    Glosses,
    /// Qualitative pattern matching: how surely all of the query is met.
    Qpm,
    /// Theme clouds and the topics learned from the collection.
    Themes,
    /// Titles, word order, and which of the query's words say most.
    Wording,
    /// Misspellings, and compounds written in one word or two.
    Spelling,
    /// Tamil words and names that sound alike.
    Sound,
}

impl Stage {
    /// Every stage.
    pub fn all() -> &'static [Self] {
        <Self as clap::ValueEnum>::value_variants()
    }

    /// Its name, as `--without` takes it.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// The stages that are switched on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stages(u16);

impl Stages {
    /// The stages of a mode, less some.
    pub fn new(mode: Mode, without: &[Stage]) -> Self {
        let on =
            Stage::all().iter().filter(|stage| mode == Mode::Semantic && !without.contains(stage));
        Self(on.map(|&stage| 1 << stage as u16).sum())
    }

    /// Whether this stage is on.
    pub fn has(self, stage: Stage) -> bool {
        self.0 & 1 << stage as u16 != 0
    }

    /// Whether all are off, which leaves plain BM25.
    pub fn is_keyword(self) -> bool {
        self.0 == 0
    }
}

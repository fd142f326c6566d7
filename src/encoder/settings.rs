//! What a model's JSON files say: its shape, its pooling, its longest text and its prompts.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::files::{Files, read_json};
use super::{Error, Result, hub};
use crate::rank::Role;

/// The tokens that open and close every text.
const FRAMING_TOKENS: usize = 2;

#[derive(Debug)]
pub struct Settings {
    pub shape: Shape,
    pub pooling: Pooling,
    /// Framing tokens included.
    pub max_tokens: usize,
    pub lowercase: bool,
    prompts: BTreeMap<String, String>,
}

/// `config.json`.
#[derive(Debug, Deserialize)]
pub struct Shape {
    #[serde(rename = "model_type")]
    pub architecture: Architecture,
    pub vocab_size: usize,
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_hidden_layers: usize,
    pub num_attention_heads: usize,
    pub max_position_embeddings: usize,
    pub type_vocab_size: Option<usize>,
    pub layer_norm_eps: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Architecture {
    Bert,
    Mpnet,
    XlmRoberta,
}

/// How the vectors of a text's tokens become one.
#[derive(Clone, Copy, Debug)]
pub enum Pooling {
    Mean,
    /// The first token's.
    Cls,
    Max,
}

/// An entry of `modules.json`.
#[derive(Deserialize)]
struct Module {
    path: String,
    #[serde(rename = "type")]
    class: String,
}

/// `sentence_bert_config.json`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Input {
    max_seq_length: Option<usize>,
    do_lower_case: bool,
}

/// `config_sentence_transformers.json`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Usage {
    prompts: BTreeMap<String, String>,
}

impl Settings {
    pub fn read(files: &Files) -> Result<Self> {
        let (shape, pooling) = (Shape::read(files)?, Pooling::read(files)?);
        let input: Input = files.json_or_default("sentence_bert_config.json")?;
        let usage: Usage = files.json_or_default("config_sentence_transformers.json")?;
        let max_tokens = match input.max_seq_length {
            Some(length) => length,
            None => {
                let tokenizer: Value = files.json_or_default("tokenizer_config.json")?;
                // "No limit" is written as 1e30.
                let length = tokenizer["model_max_length"].as_f64();
                length.map_or(usize::MAX, |length| length as usize)
            }
        };
        let positions = shape.max_position_embeddings.saturating_sub(shape.first_position());
        let max_tokens = max_tokens.min(positions);
        if max_tokens <= FRAMING_TOKENS {
            return Err(files.unsupported(format!("a limit of {max_tokens} tokens")));
        }
        Ok(Self {
            max_tokens,
            lowercase: input.do_lower_case,
            prompts: usage.prompts,
            shape,
            pooling,
        })
    }

    /// What the model was trained to see before such a text.
    pub fn prompt(&self, role: Role) -> &str {
        let names = match role {
            Role::Query => &["query"][..],
            Role::Document => &["document", "passage", "corpus"],
        };
        let mut prompts = names.iter().filter_map(|&name| self.prompts.get(name));
        let prompt = prompts.find(|prompt| !prompt.is_empty());
        prompt.map_or("", String::as_str)
    }
}

impl Shape {
    fn read(files: &Files) -> Result<Self> {
        let path = files.required("config.json")?;
        if let Some(what) = unsupported_part(&read_json(&path)?) {
            return Err(files.unsupported(what));
        }
        let shape: Self = read_json(&path)?;
        let is_possible = shape.hidden_size > 0
            && shape.intermediate_size > 0
            && shape.hidden_size.is_multiple_of(shape.num_attention_heads);
        is_possible
            .then_some(shape)
            .ok_or_else(|| Error::invalid(&path, "no network has these sizes"))
    }

    /// The row of the position table that a text's first token takes.
    pub fn first_position(&self) -> usize {
        match self.architecture {
            Architecture::Bert => 0,
            // These count on from the id of the padding token.
            Architecture::Mpnet | Architecture::XlmRoberta => 2,
        }
    }
}

fn unsupported_part(config: &Value) -> Option<String> {
    let other_than = |key: &str, usual| config[key].as_str().filter(|&value| value != usual);
    let class = config["architectures"][0].as_str().unwrap_or_default();
    if Architecture::deserialize(&config["model_type"]).is_err() {
        Some(format!("the architecture {}", config["model_type"]))
    } else if class.ends_with("Classification") {
        Some(format!("the architecture {class:?}"))
    } else if let Some(activation) = other_than("hidden_act", "gelu") {
        Some(format!("the activation {activation:?}"))
    } else {
        other_than("position_embedding_type", "absolute").map(|kind| format!("{kind:?} positions"))
    }
}

impl Pooling {
    /// A model without `modules.json` gets mean pooling, as in sentence-transformers.
    fn read(files: &Files) -> Result<Self> {
        let mut pooling = Self::Mean;
        for Module { path, class } in files.json_or_default::<Vec<_>>("modules.json")? {
            match class.rsplit('.').next() {
                Some("Transformer") if path.is_empty() => {}
                Some("Pooling") if hub::is_name(&path) => {
                    let config = read_json(&files.required(&format!("{path}/config.json"))?)?;
                    pooling = Self::of(&config).map_err(|what| files.unsupported(what))?;
                }
                // Only directions are compared.
                Some("Normalize") => {}
                _ => return Err(files.unsupported(format!("the module {class:?} in {path:?}"))),
            }
        }
        Ok(pooling)
    }

    /// Older files have a flag for each mode, and newer ones name the mode.
    fn of(config: &BTreeMap<String, Value>) -> std::result::Result<Self, String> {
        let modes = config.iter().filter_map(|(key, value)| match value {
            Value::Bool(true) => key.strip_prefix("pooling_mode_"),
            _ => (key == "pooling_mode").then(|| value.as_str().unwrap_or("several")),
        });
        match modes.collect::<Vec<_>>()[..] {
            ["mean" | "mean_tokens" | "mean_sqrt_len_tokens"] => Ok(Self::Mean),
            ["cls" | "cls_token"] => Ok(Self::Cls),
            ["max" | "max_tokens"] => Ok(Self::Max),
            ref modes => Err(format!("the pooling {modes:?}")),
        }
    }
}

//! Text to the model's tokens.

use std::path::PathBuf;

use tokenizers::{EncodeOptions, TruncationParams};

use super::settings::Settings;
use super::{Error, Result};
use crate::source;

/// Far more than tokens take on average, so that clipping a text drops only what would be truncated.
const BYTES_PER_TOKEN: usize = 128;
/// A text is unreadable if, of its first words, more than one in so many are unknown.
const WORDS_SAMPLED: usize = 32;
const WORDS_PER_UNKNOWN: usize = 4;

pub struct Tokenizer {
    path: PathBuf,
    inner: tokenizers::Tokenizer,
    options: EncodeOptions,
    max_bytes: usize,
    lowercase: bool,
    unknown: Option<u32>,
    vocab_size: usize,
}

impl Tokenizer {
    pub fn open(path: PathBuf, settings: &Settings) -> Result<Self> {
        let inner = tokenizers::from_str(&source::read_text(&path)?)
            .map_err(|error| Error::invalid(&path, error))?;
        // The file has a padding and a length of its own, which sentence-transformers overrides too.
        let options = EncodeOptions::default()
            .without_padding()
            .with_truncation(TruncationParams::new(settings.max_tokens));
        Ok(Self {
            unknown: inner.token_to_id("[UNK]").or(inner.token_to_id("<unk>")),
            max_bytes: settings.max_tokens.saturating_mul(BYTES_PER_TOKEN),
            lowercase: settings.lowercase,
            vocab_size: settings.shape.vocab_size,
            path,
            inner,
            options,
        })
    }

    /// The start of a text, so that a book costs no more than a page.
    pub fn clip<'a>(&self, text: &'a str) -> &'a str {
        let text = text.trim();
        &text[..text.floor_char_boundary(self.max_bytes)]
    }

    /// At least one token, and all within the network's vocabulary.
    pub fn tokens(&self, text: &str) -> Result<Vec<u32>> {
        let text = if self.lowercase { text.to_lowercase() } else { text.into() };
        let encodings = self.inner.encode(text, &self.options).wait();
        let encodings = encodings.map_err(|error| Error::invalid(&self.path, error))?;
        let tokens: Vec<_> = encodings.iter().flat_map(|e| e.ids()).copied().collect();
        match tokens.iter().max() {
            Some(&token) if (token as usize) < self.vocab_size => Ok(tokens),
            _ => Err(Error::invalid(&self.path, "it is not this model's")),
        }
    }

    /// Whether few of a text's words are outside the vocabulary. In a script that the model never
    /// learned many are, and the embeddings of all such texts are alike.
    pub fn can_read(&self, text: &str) -> bool {
        let text = self.clip(text);
        let words = crate::text::tokens(text).take(WORDS_SAMPLED);
        let words: Vec<_> = words.map(|word| &text[word.range()]).collect();
        let tokens = self.tokens(&words.join(" ")).unwrap_or_default();
        let unknown = tokens.iter().filter(|&&token| Some(token) == self.unknown);
        unknown.count() * WORDS_PER_UNKNOWN <= words.len()
    }
}

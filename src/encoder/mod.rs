//! A neural sentence encoder, for the optional last stage of ranking.
//!
//! `files` finds a sentence-transformers model in a folder or, through `hub`, on the Hugging Face
//! Hub. `settings` reads what the model says of itself, `network` runs it on the arithmetic in
//! `kernels`, and `cache` remembers the results.

mod cache;
mod error;
mod files;
mod hub;
mod kernels;
mod network;
mod settings;
mod tokenizer;
mod weights;

use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use crate::rank::{Embed, Embedding, Role};
use cache::Cache;
pub use error::{Error, Result};
use files::Files;
pub use hub::Download;
use network::Network;
use settings::Settings;
use tokenizer::Tokenizer;

/// The most memory that remembered embeddings take.
const CACHE_BYTES: usize = 256 << 20;
/// Enough tokens to pay for reading the weights, and few enough to stay in the processor's cache.
const BATCH_TOKENS: usize = 256;

/// A loaded model. One is shared by all threads, as [`Options::encoder`](crate::rank::Options).
pub struct Encoder {
    settings: Settings,
    tokenizer: Tokenizer,
    network: Network,
    cache: Mutex<Cache>,
}

/// A text that the cache lacks, and the tokens that the network gets for it.
struct Job {
    key: cache::Key,
    tokens: Vec<u32>,
}

impl Encoder {
    /// Loads the model in this folder or, if there is none, the one of this name on the Hugging Face
    /// Hub. Files that the Hub's cache lacks are downloaded into it, with calls to `progress`.
    pub fn load(name_or_folder: &str, progress: &dyn Fn(Download)) -> Result<Self> {
        let files = Files::find(name_or_folder, progress)?;
        // The small files come first, so that an unsupported model's weights are never fetched.
        let settings = Settings::read(&files)?;
        let tokenizer = Tokenizer::open(files.required("tokenizer.json")?, &settings)?;
        let network = Network::open(&files.required("model.safetensors")?, &settings.shape)?;
        let embedding_bytes = settings.shape.hidden_size * size_of::<f32>();
        Ok(Self {
            cache: Mutex::new(Cache::new(CACHE_BYTES / embedding_bytes)),
            settings,
            tokenizer,
            network,
        })
    }

    /// The embedding of each text. Texts are cut to the model's length.
    pub fn encode(&self, texts: &[&str], role: Role) -> Result<Vec<Embedding>> {
        let prompt = self.settings.prompt(role);
        let (mut keys, mut jobs) = (Vec::new(), Vec::new());
        let mut found = foldhash::HashMap::default();
        for text in texts {
            let text = [prompt, self.tokenizer.clip(text)].concat();
            let key = cache::key(&text);
            keys.push(key);
            if found.contains_key(&key) {
                continue;
            }
            let cached = self.cache().get(key);
            if cached.is_none() {
                let tokens = self.tokenizer.tokens(&text)?;
                jobs.push(Job { key, tokens });
            }
            found.insert(key, cached.unwrap_or_default());
        }
        jobs.sort_by_key(|job| std::cmp::Reverse(job.tokens.len()));
        for (job, embedding) in jobs.iter().zip(self.run(&jobs)) {
            self.cache().insert(job.key, embedding.clone());
            found.insert(job.key, embedding);
        }
        Ok(keys.iter().map(|key| found[key].clone()).collect())
    }

    fn run(&self, jobs: &[Job]) -> Vec<Embedding> {
        let run = |batch: &[Job]| {
            let texts: Vec<_> = batch.iter().map(|job| &job.tokens[..]).collect();
            self.network.embed(&texts, self.settings.pooling)
        };
        // A caller on rayon's threads already has a query on each core. Were it to wait for other
        // threads, rayon would start further queries on its stack.
        if rayon::current_thread_index().is_some() {
            return batches(jobs, 1).into_iter().flat_map(run).collect();
        }
        let batches = batches(jobs, rayon::current_num_threads());
        let batches = batches.into_par_iter().with_max_len(1);
        batches.flat_map_iter(run).collect()
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Embed for Encoder {
    fn embed(&self, texts: &[&str], role: Role) -> crate::rank::Result<Vec<Embedding>> {
        self.encode(texts, role).map_err(|error| crate::rank::Error::Encoder(error.into()))
    }

    fn can_read(&self, text: &str) -> bool {
        self.tokenizer.can_read(text)
    }
}

impl std::fmt::Debug for Encoder {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.settings.fmt(f)
    }
}

/// Splits jobs into batches of about equal numbers of tokens, with some for each thread.
fn batches(jobs: &[Job], threads: usize) -> Vec<&[Job]> {
    let total: usize = jobs.iter().map(|job| job.tokens.len()).sum();
    let count = total.div_ceil(BATCH_TOKENS).next_multiple_of(threads);
    let (mut batches, mut start, mut tokens) = (Vec::new(), 0, 0);
    for (last, job) in jobs.iter().enumerate() {
        tokens += job.tokens.len();
        if tokens * count >= total * (batches.len() + 1) {
            batches.push(&jobs[start..=last]);
            start = last + 1;
        }
    }
    batches
}

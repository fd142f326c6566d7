//! The optional last stage: a sentence encoder's opinion of the best hits.

use std::sync::Arc;

use crate::index::Index;
use crate::rank::{Ranked, Result, Signal};

/// How many of the best hits the encoder reranks.
const ENCODER_DEPTH: usize = 50;

/// A text's meaning, as a vector of length 1.
pub type Embedding = Arc<[f32]>;

/// What a text is to a search. Some models read the two differently.
#[derive(Clone, Copy, Debug)]
pub enum Role {
    /// What is asked.
    Query,
    /// What may answer it.
    Document,
}

/// A sentence encoder. The Cargo feature `encoder` provides one.
pub trait Embed: std::fmt::Debug + Send + Sync {
    /// The embedding of each text, in order.
    fn embed(&self, texts: &[&str], role: Role) -> Result<Vec<Embedding>>;

    /// Whether the text's embedding would mean anything, as it would not in an unknown script.
    fn can_read(&self, text: &str) -> bool;
}

/// Adds [`Signal::Encoder`] to the best of `ranked`, and sorts them again. No score falls, so the
/// other hits still follow them.
pub fn rerank(
    encoder: &dyn Embed,
    index: &Index,
    query: &str,
    weight: f32,
    ranked: &mut [Ranked],
) -> Result<()> {
    let depth = ranked.len().min(ENCODER_DEPTH);
    let head = &mut ranked[..depth];
    if head.is_empty() || weight == 0.0 || !encoder.can_read(query) {
        return Ok(());
    }
    let text = |hit: &Ranked| {
        let document = index.document(hit.doc)?;
        Ok([document.title, document.text].join(" "))
    };
    let texts = head.iter().map(text).collect::<Result<Vec<_>>>()?;
    let cosines = cosines(encoder, query, &texts)?;
    let best = head[0].score.max(0.0);
    for (hit, cosine) in head.iter_mut().zip(cosines) {
        let value = best * cosine.max(0.0);
        hit.score += weight * value;
        if let Some(signals) = &mut hit.signals {
            signals[Signal::Encoder] = value;
        }
    }
    head.sort_unstable_by(|a, b| a.order(b, index));
    Ok(())
}

/// Each text's cosine with the query. One that the encoder cannot read gets the mean of the others,
/// which neither lifts nor sinks it.
fn cosines(encoder: &dyn Embed, query: &str, texts: &[String]) -> Result<Vec<f32>> {
    let (places, readable): (Vec<usize>, Vec<&str>) = (0..)
        .zip(texts.iter().map(String::as_str))
        .filter(|(_, text)| encoder.can_read(text))
        .unzip();
    let query = encoder.embed(&[query], Role::Query)?.concat();
    let cosine = |text: &Embedding| text.iter().zip(&query).map(|(a, b)| a * b).sum();
    let embeddings = encoder.embed(&readable, Role::Document)?;
    let known: Vec<f32> = embeddings.iter().map(cosine).collect();
    let mean = known.iter().sum::<f32>() / known.len().max(1) as f32;
    let mut cosines = vec![mean; texts.len()];
    for (place, cosine) in places.into_iter().zip(known) {
        cosines[place] = cosine;
    }
    Ok(cosines)
}

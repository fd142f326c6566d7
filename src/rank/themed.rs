//! Which themes documents belong to.

use super::{PROFILED_WORDS, Ranked, ThemeShare};
use crate::index::{DocId, Index};

/// A document belongs to its strongest theme, and to any other with at least this part of that share.
const NEARLY_STRONGEST: f32 = 0.7;
/// How many of the best hits a result list's themes are taken from.
pub const HITS_FOR_THEMES: usize = 30;
const THEMES_SHOWN: usize = 8;

/// The numbers of the themes that a document belongs to.
fn themes_of(index: &Index, doc: DocId) -> impl Iterator<Item = usize> {
    let mut wording = Vec::new();
    index.record(doc).read_words(PROFILED_WORDS, &mut wording);
    let shares = index.clouds().shares().of_document(&wording);
    let least = NEARLY_STRONGEST * shares.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    shares.into_iter().enumerate().filter(move |&(_, share)| share >= least).map(|(theme, _)| theme)
}

pub fn belongs(index: &Index, doc: DocId, theme: usize) -> bool {
    themes_of(index, doc).any(|own| own == theme)
}

/// The themes that most of the best hits belong to, each with the part of them that does.
pub fn summary(index: &Index, ranked: &[Ranked]) -> Vec<ThemeShare> {
    let best = &ranked[..ranked.len().min(HITS_FOR_THEMES)];
    let (clouds, total) = (index.clouds().all(), best.len());
    let mut counts: Vec<_> = clouds.iter().map(|cloud| (0, &cloud.name)).collect();
    best.iter().flat_map(|hit| themes_of(index, hit.doc)).for_each(|theme| counts[theme].0 += 1);
    counts.sort_by_key(|&(count, _)| std::cmp::Reverse(count));
    let present = counts.into_iter().take(THEMES_SHOWN).filter(|&(count, _)| count > 0);
    present
        .map(|(count, name)| ThemeShare { name: name.clone(), share: count as f32 / total as f32 })
        .collect()
}

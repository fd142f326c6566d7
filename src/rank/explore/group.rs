//! Clusters a page of hits by what they are about, and labels each cluster.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashSet;
use serde::Serialize;

use super::chains;
use super::linkage::average_linkage;
use super::resemblance::{Common, Mix, Portrait, portraits};
use crate::index::{DocId, Index};
use crate::lexicon::StemKey;
use crate::ontology::ConceptId;
use crate::query::{Query, Stages};
use crate::rank::{Error, Hit, Ranked, Result};
use crate::text;

/// The most hits that are grouped at once; every pair of them is compared.
pub const MAX_GROUPED_HITS: usize = 500;
/// How many hits are worth grouping, where the user sets no limit.
pub const USUAL_GROUPED_HITS: usize = 40;

const MIX: Mix = Mix { chains: 0.2, words: 0.55, glosses: 0.1, topics: 0.15 };
/// Clusters merge while their hits resemble one another by this much more than its median pair.
const MARGIN: f32 = 0.035;
/// Hits that resemble one another this much always merge, even if the whole page does.
const ALWAYS_MERGED: f32 = 0.2;
/// Every hit has the words of a query this short.
const SHORT_QUERY_TERMS: usize = 4;
const NAMES_IN_A_LABEL: usize = 3;

/// Hits that are about the same thing.
#[derive(Debug, Serialize)]
pub struct Group {
    /// Its concepts on one line.
    pub label: String,
    /// What its hits share and the others lack, heaviest first.
    pub concepts: Vec<String>,
    /// The ids of its hits, best first.
    pub hits: Vec<String>,
}

/// The groups of a page, by their best hits; groups of one come last. `page` and `hits` are in step.
pub fn groups(
    index: &Index,
    query: &Query,
    page: &[Ranked],
    hits: &[Hit],
    stages: Stages,
) -> Result<Vec<Group>> {
    if hits.len() > MAX_GROUPED_HITS {
        return Err(Error::TooManyToGroup(hits.len()));
    }
    let common = common_to_all(query);
    let asked = &common.words;
    let docs: Vec<DocId> = page.iter().map(|ranked| ranked.doc).collect();
    let portraits = portraits(index, &docs, &common)?;
    let similarities = similarities(&portraits, MIX.within(stages));
    let least = ALWAYS_MERGED.min(median_of_pairs(&similarities) + MARGIN);
    let mut clusters = average_linkage(similarities, least);
    clusters.sort_by_key(|members| (members.len() == 1, members[0]));

    let group = |members: Vec<usize>| {
        let docs: Vec<_> = members.iter().map(|&place| docs[place]).collect();
        let mut concepts = chains::names(
            index,
            telling_concepts(&portraits, &members),
            &docs,
            2 * NAMES_IN_A_LABEL,
        );
        concepts.retain(|name| {
            text::content_words(name).any(|(_, stem)| !asked.contains(&StemKey::of(&stem)))
        });
        add_shared_words(index, members.iter().map(|&place| &hits[place]), asked, &mut concepts);
        concepts.truncate(NAMES_IN_A_LABEL);
        let label = if concepts.is_empty() { query.text.clone() } else { concepts.join(", ") };
        Group {
            label,
            concepts,
            hits: members.iter().map(|&place| hits[place].id.clone()).collect(),
        }
    };
    Ok(clusters.into_iter().map(group).collect())
}

/// The words that every hit has, and their senses.
fn common_to_all(query: &Query) -> Common {
    if query.terms.len() > SHORT_QUERY_TERMS {
        return Common::default();
    }
    Common {
        words: query.terms.iter().map(|term| term.key).collect(),
        concepts: query
            .units
            .iter()
            .flat_map(|unit| &unit.senses)
            .map(|&(sense, _)| sense)
            .collect(),
    }
}

/// How much each pair resemble one another, as a symmetric matrix.
fn similarities(portraits: &[Portrait], mix: Mix) -> Vec<Vec<f32>> {
    let mut all = vec![vec![1.0; portraits.len()]; portraits.len()];
    for (a, b) in (0..portraits.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
        all[a][b] = mix.of(portraits[a].cosines(&portraits[b]));
        all[b][a] = all[a][b];
    }
    all
}

fn median_of_pairs(similarities: &[Vec<f32>]) -> f32 {
    let mut pairs: Vec<f32> =
        similarities.iter().enumerate().flat_map(|(place, row)| &row[..place]).copied().collect();
    pairs.sort_unstable_by(f32::total_cmp);
    pairs.get(pairs.len().saturating_sub(1) / 2).copied().unwrap_or(0.0)
}

/// The members' concepts, by their weight in the cluster and by how much of the page's use is there.
fn telling_concepts(portraits: &[Portrait], members: &[usize]) -> Vec<(ConceptId, f32)> {
    let mut totals = BTreeMap::<_, (f32, f32)>::new();
    for link in
        members.iter().flat_map(|&place| &portraits[place].chains.0).filter(|link| link.is_probable)
    {
        let (weight, holders) = totals.entry(link.concept).or_default();
        (*weight, *holders) = (*weight + link.weight, *holders + 1.0);
    }
    let telling = |(concept, (weight, holders)): (_, (f32, f32))| {
        let on_page = portraits
            .iter()
            .filter(|hit| hit.chains.get(concept).is_some_and(|link| link.is_probable));
        (concept, weight * holders * holders / on_page.count() as f32)
    };
    totals.into_iter().map(telling).collect()
}

/// Puts first the words that most of the hits show but that have no sense, such as names.
fn add_shared_words<'a>(
    index: &Index,
    hits: impl ExactSizeIterator<Item = &'a Hit>,
    asked: &HashSet<StemKey>,
    names: &mut Vec<String>,
) {
    let size = hits.len();
    let mut shown = BTreeMap::<StemKey, (usize, &str)>::new();
    for hit in hits {
        let words = text::content_words(&hit.title).chain(text::content_words(&hit.snippet.text));
        let distinct: BTreeMap<_, _> =
            words.map(|(word, stem)| (StemKey::of(&stem), word)).collect();
        for (key, word) in distinct
            .into_iter()
            .filter(|(key, word)| !asked.contains(key) && word.contains(char::is_alphabetic))
        {
            shown.entry(key).or_insert((0, word)).0 += 1;
        }
    }
    let is_wanted = |key: StemKey, count: usize| {
        names.is_empty() || !key.is_known() && count > 1 && 2 * count > size
    };
    let wanted = shown.into_iter().filter(|&(key, (count, _))| is_wanted(key, count));
    let worth = |&(key, (count, _)): &(StemKey, (usize, &str))| {
        Reverse((count, index.model().idf(key).to_bits()))
    };
    let Some((_, (_, word))) = wanted.min_by_key(worth) else {
        return;
    };
    if !names.iter().any(|name| name.to_lowercase().contains(&word.to_lowercase())) {
        names.insert(0, word.into());
    }
}

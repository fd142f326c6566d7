//! Trains the tagger on SemCor's sentences, and on titles and keyword queries made from them.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::quantize;
use super::semcor::Document;
use crate::annotate::analysis::analyzer::Analyzer;
use crate::annotate::analysis::tagger::{self, CONTENT_TAGS, EXCLUSIVE, LANES, ROWS, SCALE, Tag};
use crate::annotate::passage::{Item, Shape};
use crate::lexicon::table::Writer;

const EPOCHS: usize = 3;
const LEARNING_RATE: f32 = 0.12;

/// The tags of words, by hash, where WordNet's parts of speech are too few or too many.
pub type Dictionary = BTreeMap<u32, u16>;

/// Items with their right tags, where known.
type Sentence = Vec<(Item, Option<Tag>)>;

pub fn write(table: &mut Writer, dictionary: &Dictionary, weights: &[[i8; LANES]]) {
    table.array(&Vec::from_iter(dictionary.keys().copied()));
    table.array(&Vec::from_iter(dictionary.values().copied()));
    table.array(weights);
}

fn sentences(documents: &[Document], analyzer: &mut Analyzer) -> Vec<Sentence> {
    let mut sentences = Vec::new();
    for document in documents {
        let tagged = &document.tagged;
        let read = |analyzer: &mut Analyzer, words: &[_], start, passage: &mut _| {
            tagged.group(words, start, &mut analyzer.forms, passage)
        };
        document.for_each_passage(analyzer, read, |_, words, passage| {
            let right_tag = |item: &Item| {
                let word = words.get(item.word as usize).filter(|_| item.len > 0)?;
                let token = &tagged.tokens[tagged.token_of(word)];
                // The tag of `Bank of America` says nothing of `of`.
                let is_whole = token.entry.is_some() || token.bytes == word.range();
                token.tag.filter(|_| is_whole || item.shape == Shape::Title)
            };
            let parts = passage
                .items
                .split(|item| item.tag == Tag::Boundary)
                .filter(|items| !items.is_empty());
            sentences.extend(
                parts.map(|items| items.iter().map(|item| (*item, right_tag(item))).collect()),
            );
        });
    }
    sentences
}

/// Lists the function words, and the common words that nearly always have one tag.
pub fn dictionary(documents: &[Document], analyzer: &mut Analyzer) -> Dictionary {
    let mut words = BTreeMap::new();
    for (item, tag) in sentences(documents, analyzer).into_iter().flatten() {
        if let Some(tag) = tag {
            words.entry(item.traits.hash).or_insert((item, [0u32; LANES])).1[tag as usize] += 1;
        }
    }
    let tags = |(item, counts): (Item, [u32; LANES])| {
        let total: u32 = counts.iter().sum();
        let is_seen = |lane: &usize| counts[*lane] >= 2 && counts[*lane] * 100 >= total;
        let seen: u16 = (0..LANES).filter(is_seen).map(|lane| 1 << lane).sum();
        let is_plain = seen.is_power_of_two() && total >= 400;
        let known = if item.traits.readings.is_empty() { 0 } else { CONTENT_TAGS };
        match seen & !known {
            _ if is_plain || item.is_stop && seen != 0 => Some(seen | EXCLUSIVE),
            0 => None,
            more => Some(more),
        }
    };
    words.into_iter().filter_map(|(hash, word)| Some((hash, tags(word)?))).collect()
}

/// A few words of a sentence as a title or query would have them: no capitals to go by, no full
/// stop, and mostly a noun phrase or keywords.
fn fragment(sentence: &Sentence, rng: &mut Rng) -> Sentence {
    let is_nominal = |tag: Option<Tag>| matches!(tag, Some(Tag::Noun | Tag::Adjective));
    let rest = &sentence[rng.u32(..sentence.len() as u32) as usize..];
    let style = rng.u8(..4);
    let mut words: Sentence = match style {
        // Noun phrases, with the prepositions that link them.
        0..3 => {
            let links =
                |tag| matches!(tag, Some(Tag::Preposition | Tag::Determiner | Tag::Conjunction));
            let rest = rest.iter().skip_while(|word| !is_nominal(word.1));
            rest.take_while(|word| is_nominal(word.1) || links(word.1)).copied().collect()
        }
        _ => rest
            .iter()
            .skip_while(|word| word.0.is_stop)
            .take_while(|word| word.0.len > 0)
            .copied()
            .collect(),
    };
    if style == 0 || style == 3 && rng.bool() {
        words.retain(|word| !word.0.is_stop);
    }
    words.truncate(rng.u8(2..8).into());
    while words.pop_if(|word| word.1 != Some(Tag::Noun)).is_some() {}
    words.iter_mut().for_each(|word| word.0.shape = Shape::Unknown);
    words
}

/// Softmax regression by AdaGrad. As at run time, features see the tags that were guessed.
pub fn weights(documents: &[Document], analyzer: &mut Analyzer) -> Vec<[i8; LANES]> {
    let mut sentences = sentences(documents, analyzer);
    let mut rng = Rng::with_seed(1);
    let mut model = Model { weights: vec![[0.0; LANES]; ROWS], squares: vec![[1.0; LANES]; ROWS] };
    for _ in 0..EPOCHS {
        super::shuffle(&mut sentences, &mut rng);
        for sentence in &sentences {
            let hides_case = rng.u8(..5) == 0;
            model.learn(sentence, hides_case);
            model.learn(&fragment(sentence, &mut rng), true);
        }
    }
    model.weights.iter().map(|row| row.map(|weight| quantize(weight * SCALE))).collect()
}

struct Model {
    weights: Vec<[f32; LANES]>,
    /// The sum of each weight's squared gradients.
    squares: Vec<[f32; LANES]>,
}

impl Model {
    fn learn(&mut self, sentence: &Sentence, hides_case: bool) {
        let shown = |&(item, _): &(Item, _)| Item {
            shape: if hides_case { Shape::Unknown } else { item.shape },
            ..item
        };
        let boundary = [Item::BOUNDARY; 2];
        let mut items: Vec<_> =
            boundary.into_iter().chain(sentence.iter().map(shown)).chain(boundary).collect();
        for (at, (item, right)) in (boundary.len()..).zip(sentence) {
            if item.traits.tags.is_power_of_two() {
                continue;
            }
            let rows = tagger::features(&items, at);
            let scores =
                std::array::from_fn(|lane| rows.iter().map(|&row| self.weights[row][lane]).sum());
            let mut errors = tagger::probabilities(item.traits.tags, scores);
            tagger::decide(&mut items[at], &errors);
            let Some(right) = right.filter(|right| item.traits.tags & right.bit() != 0) else {
                continue;
            };
            errors[right as usize] -= 1.0;
            for row in rows {
                for (lane, error) in errors.iter().enumerate() {
                    self.squares[row][lane] += error * error;
                    self.weights[row][lane] -=
                        LEARNING_RATE * error / self.squares[row][lane].sqrt();
                }
            }
        }
    }
}

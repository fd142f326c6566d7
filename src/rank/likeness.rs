//! The signals that compare a document as a whole with the query, and with the best hits.

use hashbrown::HashMap;
use multiversion::multiversion;

use super::{Signal, Signals};
use crate::index::Index;
use crate::lexicon::{GLOSS_DIMENSIONS, StemKey};
use crate::query::Query;
use crate::themes::{self, TOPIC_DIMENSIONS, knob};
use crate::vector::{add_scaled, byte_cosine, dot, unit};

/// What is known of a word that the query or some candidate holds.
struct Word<'a> {
    key: StemKey,
    idf: f32,
    gloss: Option<&'static [i8; GLOSS_DIMENSIONS]>,
    topic: Option<(&'a [i8; TOPIC_DIMENSIONS], f32)>,
    /// Its place in the bag being filled, if what is there is this word.
    place: usize,
}

/// One text in each of the forms in which texts are compared. All have length 1.
struct Profile {
    /// Places in `Likeness::words`, with log tf · idf.
    bag: Vec<(u32, f32)>,
    gloss: [f32; GLOSS_DIMENSIONS],
    topic: [f32; TOPIC_DIMENSIONS],
    /// These sum to 1 instead.
    themes: Vec<f32>,
}

pub struct Likeness<'a> {
    index: &'a Index,
    numbers: HashMap<StemKey, u32>,
    words: Vec<Word<'a>>,
    query: Profile,
    documents: Vec<Profile>,
}

impl<'a> Likeness<'a> {
    pub fn new(index: &'a Index, query: &Query) -> Self {
        let blank = Profile {
            bag: Vec::new(),
            gloss: [0.0; _],
            topic: [0.0; _],
            themes: Vec::new(),
        };
        let mut likeness = Self {
            index,
            numbers: HashMap::with_capacity(4096),
            words: Vec::new(),
            query: blank,
            documents: Vec::new(),
        };
        let key = |term: &crate::query::Term| {
            term.correction
                .as_ref()
                .map_or(term.key, |word| StemKey::of(&crate::text::stem(word)))
        };
        let terms: Vec<_> = query
            .terms
            .iter()
            .map(|term| (key(term), term.weight))
            .collect();
        let bag: Vec<_> = terms
            .iter()
            .map(|&(key, weight)| (likeness.number(key), weight))
            .collect();
        let weighted: Vec<_> = bag
            .iter()
            .map(|&(word, weight)| {
                (
                    likeness.words[word as usize].key,
                    weight
                        * likeness.words[word as usize]
                            .idf
                            .powf(knob!("THEME_IDF", 0.0)),
                )
            })
            .collect();
        likeness.query = profile(&likeness.words, bag, index.clouds().query_shares(&weighted));
        likeness
    }

    /// Adds the next candidate by its content words.
    pub fn push(&mut self, wording: &[StemKey]) {
        let mut bag = Vec::<(u32, f32)>::with_capacity(wording.len().min(256));
        for &key in wording {
            let number = self.number(key);
            let place = &mut self.words[number as usize].place;
            match bag.get_mut(*place) {
                Some((there, count)) if *there == number => *count += 1.0,
                _ => {
                    *place = bag.len();
                    bag.push((number, 1.0));
                }
            }
        }
        bag.iter_mut()
            .filter(|(_, count)| *count > 1.0)
            .for_each(|(_, count)| *count = 1.0 + count.ln());
        let distinct = bag.iter().map(|&(word, _)| self.words[word as usize].key);
        let themes = self.index.clouds().document_shares(distinct, wording);
        self.documents.push(profile(&self.words, bag, themes));
    }

    fn number(&mut self, key: StemKey) -> u32 {
        *self.numbers.entry(key).or_insert_with(|| {
            let usage = self.index.model().usage(key);
            self.words.push(Word {
                key,
                idf: usage.idf,
                gloss: key.gloss_vector(),
                topic: usage.topic,
                place: 0,
            });
            self.words.len() as u32 - 1
        })
    }

    /// Compares each candidate with the query.
    pub fn measure<'s>(&self, signals: impl Iterator<Item = &'s mut Signals>) {
        let asked = self.spread([(&self.query, 1.0)].into_iter());
        let n = self.query.bag.len();
        let soft = soft(&self.words, &self.query.bag);
        let total: f32 = self.query.bag.iter().map(|b| b.1).sum();
        for (document, signals) in self.documents.iter().zip(signals) {
            signals[Signal::Focus] = document
                .bag
                .iter()
                .map(|&(word, weight)| weight * asked[word as usize])
                .sum();
            signals[Signal::GlossVector] = dot(&self.query.gloss, &document.gloss).max(0.0);
            signals[Signal::Topic] = dot(&self.query.topic, &document.topic).max(0.0);
            let mut best = vec![0f32; n];
            let (mut sum, mut all) = (0.0, 1e-9);
            for &(word, weight) in &document.bag {
                let row = &soft[word as usize * n..][..n];
                let mut m = 0f32;
                for (b, &s) in best.iter_mut().zip(row) {
                    *b = b.max(s);
                    m = m.max(s);
                }
                sum += weight * m;
                all += weight;
            }
            signals[Signal::SoftDocument] = sum / all;
            signals[Signal::SoftQuery] = best
                .iter()
                .zip(&self.query.bag)
                .map(|(b, q)| b * q.1)
                .sum::<f32>()
                / total;
        }
    }

    /// Compares each candidate with the best ones, given by their places and weights that sum to 1.
    /// `signals` come with each candidate's score relative to the best.
    pub fn measure_feedback<'s>(
        &self,
        best: &[(usize, f32)],
        signals: impl Iterator<Item = (&'s mut Signals, f32)>,
    ) {
        let profiles = best
            .iter()
            .map(|&(place, weight)| (&self.documents[place], weight));
        let words = self.spread(profiles.clone());
        let (mut gloss, mut topic) = ([0.0; GLOSS_DIMENSIONS], [0.0; TOPIC_DIMENSIONS]);
        let mut shares = self.query.themes.clone();
        for (profile, weight) in profiles {
            add_scaled(&mut gloss, weight, &profile.gloss);
            add_scaled(&mut topic, weight, &profile.topic);
            shares
                .iter_mut()
                .zip(&profile.themes)
                .for_each(|(share, theirs)| *share += knob!("THEME_FB", 1.0) * weight * theirs);
        }
        let total: f32 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= total);
        let norm = words
            .iter()
            .map(|w| w * w)
            .sum::<f32>()
            .sqrt()
            .max(1e-9)
            .powf(knob!("FB_NORM", 1.0));
        let (gloss, topic) = (unit(gloss), unit(topic));

        for (place, (document, (signals, relative))) in
            self.documents.iter().zip(signals).enumerate()
        {
            let own = best.iter().find(|b| b.0 == place).map_or(0.0, |b| b.1);
            signals[Signal::Feedback] = (document
                .bag
                .iter()
                .map(|&(word, weight)| weight * words[word as usize])
                .sum::<f32>()
                - own * knob!("FB_SELF", 1.0))
            .max(0.0)
                / norm;
            signals[Signal::GlossFeedback] = dot(&gloss, &document.gloss).max(0.0);
            signals[Signal::TopicFeedback] = dot(&topic, &document.topic).max(0.0);
            if total > 0.0 {
                let distance = themes::distance(&shares, &document.themes);
                signals[Signal::Themes] = 1.0 - distance;
                signals[Signal::FuzzyRate] = relative * themes::rate(relative, distance);
            }
        }
    }

    /// The weighted sum of some texts' bags, by place in `words`.
    fn spread<'p>(&self, texts: impl Iterator<Item = (&'p Profile, f32)>) -> Vec<f32> {
        let mut sums = vec![0.0; self.words.len()];
        for (text, scale) in texts {
            text.bag
                .iter()
                .for_each(|&(word, weight)| sums[word as usize] += scale * weight);
        }
        sums
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn soft(words: &[Word], query: &[(u32, f32)]) -> Vec<f32> {
    let mut out = Vec::with_capacity(words.len() * query.len());
    let least = knob!("SOFT_LEAST", 0.2);
    for (number, word) in (0..).zip(words) {
        for &(q, _) in query {
            out.push(match (word.gloss, words[q as usize].gloss) {
                _ if q == number => 1.0,
                (Some(a), Some(b)) => ((byte_cosine(a, b) - least) / (1.0 - least)).clamp(0.0, 1.0) * knob!("SOFT_MAX", 1.0),
                _ => 0.0,
            });
        }
    }
    out
}

/// The profile of a text whose words have these frequencies.
#[multiversion(targets("x86_64+avx2"))]
fn profile(words: &[Word], mut bag: Vec<(u32, f32)>, themes: Vec<f32>) -> Profile {
    let (mut gloss, mut topic, mut square) = (
        [0.0; GLOSS_DIMENSIONS],
        [0.0; TOPIC_DIMENSIONS],
        f32::MIN_POSITIVE,
    );
    for (number, weight) in &mut bag {
        let word = &words[*number as usize];
        *weight *= word.idf;
        square += *weight * *weight;
        if let Some(vector) = word.gloss {
            add_scaled(
                &mut gloss,
                *weight * word.key.rarity().powf(knob!("RARITY", 0.0)),
                vector,
            );
        }
        if let Some((direction, length)) = word.topic {
            add_scaled(
                &mut topic,
                *weight * length.powf(knob!("TOPIC_LEN", 1.0)),
                direction,
            );
        }
    }
    let scale = square.sqrt().recip();
    bag.iter_mut().for_each(|(_, weight)| *weight *= scale);
    Profile {
        bag,
        gloss: unit(gloss),
        topic: unit(topic),
        themes,
    }
}

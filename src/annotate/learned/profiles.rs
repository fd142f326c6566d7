//! What the model knows about each lexeme, gathered into one place on first use.

use super::model::{LOG_SCALE, Model};
use crate::annotate::lexemes::{LexemeId, Lexemes};
use crate::annotate::math::{self, mix};
use crate::annotate::passage::LANES;
use crate::cache::{make_room, prefetch};
use crate::lexicon::{Case, Entry, Lexicon, Pos};

/// Eight senses of a lexeme, laid out to be scored at once. Spare lanes repeat the last sense.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Block {
    pub synsets: [u32; LANES],
    /// Logarithms, scaled by [`LOG_SCALE`].
    pub priors: [i8; LANES],
    /// 1 for a sense that is written with a capital.
    pub names: [i8; LANES],
    /// Kept for each lane, since comparing lane numbers would keep scoring from being vectorised.
    pub is_spare: [bool; LANES],
}

#[derive(Clone, Copy, Default)]
pub struct Profile {
    pub first_block: u32,
    /// A hash of its entry, or 0 if it has none and so no collocations.
    pub key: u32,
    /// Its number as a word of context, or 0.
    pub word: u16,
    pub idf: u8,
    /// The supersense of its first sense.
    pub class: u8,
    /// Its part of speech, as an index.
    pub pos: u8,
    /// The prior of its commonest sense, in 255ths.
    pub lead: u8,
}

#[derive(Default)]
pub struct Profiles {
    profiles: Vec<Profile>,
    pub blocks: Vec<Block>,
}

impl Profiles {
    #[inline(always)]
    pub fn get(&self, lexeme: LexemeId) -> Profile {
        self.profiles[lexeme.0 as usize]
    }

    /// A lexeme's key and class, or a key of 0. Which items have a lexeme cannot be predicted, so
    /// some profile is read either way.
    #[inline(always)]
    pub fn key_and_class(&self, lexeme: Option<LexemeId>) -> (u32, u8) {
        let profile = self.profiles.get(lexeme.map_or(0, |lexeme| lexeme.0 as usize));
        profile.map_or((0, 0), |profile| {
            (profile.key & u32::from(lexeme.is_some()).wrapping_neg(), profile.class)
        })
    }

    #[inline(always)]
    pub fn prefetch(&self, lexeme: LexemeId) {
        prefetch(&self.profiles, lexeme.0 as usize);
    }

    #[inline(always)]
    pub fn synset(&self, profile: Profile, sense: usize) -> usize {
        self.blocks[profile.first_block as usize + sense / LANES].synsets[sense % LANES] as usize
    }

    /// Profiles the lexemes that are new since the last call.
    pub fn update(&mut self, lexemes: &Lexemes, lexicon: &Lexicon, model: &Model) {
        for id in self.profiles.len()..lexemes.len() {
            let profile = self.profile(LexemeId(id as u32), lexemes, lexicon, model);
            self.profiles.push(profile);
        }
    }

    fn profile(
        &mut self,
        id: LexemeId,
        lexemes: &Lexemes,
        lexicon: &Lexicon,
        model: &Model,
    ) -> Profile {
        let (lexeme, senses) = (lexemes.get(id), lexemes.senses(id));
        let entry = lexeme.entry.map(|entry| lexicon.entry(entry));
        let synset = |sense: usize| Some(lexicon.synset(senses[sense].0.synset()?));
        let first_block = self.blocks.len() as u32;
        for first in (0..senses.len()).step_by(LANES) {
            let mut block = Block::default();
            for lane in 0..LANES {
                let sense = (first + lane).min(senses.len() - 1);
                block.is_spare[lane] = sense < first + lane;
                block.synsets[lane] = senses[sense].0.synset().map_or(0, |synset| synset.0);
                if senses.len() > 1 && !block.is_spare[lane] {
                    let known = entry.and_then(|entry| entry.senses().nth(sense));
                    block.priors[lane] = known.map_or(stored_log(senses[sense].1), |sense| {
                        model.priors[sense.id.0 as usize]
                    });
                    block.names[lane] =
                        known.is_some_and(|sense| sense.case() != Case::Lower).into();
                }
            }
            make_room(&mut self.blocks, 1);
            self.blocks.push(block);
        }
        let lemma = lexemes.english(id, lexicon).map(|entry| entry.lemma_id().0 as usize);
        Profile {
            first_block,
            lead: lead(&self.blocks[first_block as usize..], senses.len()),
            key: entry.map_or(0, key),
            word: lemma.map_or(0, |lemma| model.glosses.words[lemma]),
            idf: lemma.map_or(0, |lemma| model.glosses.idf[lemma]),
            class: synset(0).map_or(0, |synset| synset.supersense()),
            pos: entry.map_or(Pos::Noun, |_| lexeme.pos) as u8,
        }
    }
}

fn lead(blocks: &[Block], senses: usize) -> u8 {
    let priors = blocks.iter().flat_map(|block| block.priors).take(senses);
    let priors = priors.map(|prior| math::exp(f32::from(prior) / LOG_SCALE));
    (255.0 * priors.clone().fold(0.0, math::greater) / priors.sum::<f32>()) as u8
}

fn key(entry: Entry) -> u32 {
    mix(entry.id.0, 0) | 1
}

pub fn stored_log(value: f32) -> i8 {
    (math::ln(value.max(f32::MIN_POSITIVE)) * LOG_SCALE).round() as i8
}

//! Which words of a passage go through which stage.
//!
//! Documents take shortcuts where more evidence would seldom change the choice. Each stage then
//! walks a list of words that all need the same work, which keeps its branches predictable.

use std::hint::select_unpredictable;

use super::Learned;
use crate::annotate::annotation::UnitKind;
use crate::annotate::passage::{Genre, Passage};
use crate::cache::{Picks, prefetch};
use crate::lexicon::Pos;

/// A passage of up to this many targets is quickly done, and in it every word matters.
const SHORT_TARGETS: usize = 40;

/// When to stop weighing evidence.
#[derive(Clone, Copy)]
pub struct Shortcuts {
    /// A word whose commonest sense has a greater prior, in 255ths, looks at no other word.
    lopsided: u8,
    /// A word whose best local sense is more probable skips the topical stage.
    pub settled: f32,
    /// A sense that the local stage finds less probable is ruled out.
    pub least: f32,
    /// Scales local scores, which may be the last word, as training scales the final ones.
    pub caution: f32,
    /// A word is an *echo*, with the same sense, of an occurrence up to this many targets before it.
    echo_reach: usize,
    /// Whether a stop word's sense is left to its neighbours, whatever the topic.
    skips_stop_words: bool,
}

impl Shortcuts {
    const NONE: Self = Self {
        lopsided: u8::MAX,
        settled: f32::INFINITY,
        least: 0.0,
        caution: 1.0,
        echo_reach: 0,
        skips_stop_words: false,
    };
    const FEW: Self = Self { settled: 0.9, least: 0.03, ..Self::NONE };
    const MANY: Self = Self {
        lopsided: 191,
        settled: 0.65,
        caution: 0.85,
        echo_reach: 50,
        skips_stop_words: true,
        ..Self::FEW
    };

    pub fn of(passage: &Passage, genre: Genre) -> Self {
        match genre {
            Genre::Query => Self::NONE,
            Genre::Document if passage.targets.len() <= SHORT_TARGETS => Self::FEW,
            Genre::Document => Self::MANY,
        }
    }
}

/// Lists of targets, each in order.
#[derive(Default)]
pub struct Agenda {
    /// Those that have only their priors and letter case to go by, locally.
    pub plain: Picks,
    /// Those that also have cues from the words around them.
    pub cued: Picks,
    /// Those that the topic and the word's other occurrences may sway.
    pub swayable: Picks,
}

/// The swayable occurrences of a lexeme in a passage.
#[derive(Clone, Copy, Default)]
pub struct Occurrences {
    pub count: u16,
    /// The first and the last of those targets.
    pub first: u16,
    last: u16,
}

impl Learned {
    #[inline(always)]
    pub(super) fn make_agenda(&mut self, passage: &mut Passage, shortcuts: Shortcuts) {
        for target in &passage.targets {
            self.profiles.prefetch(target.lexeme);
            prefetch(&self.occurrences, target.lexeme.0 as usize);
        }
        self.links.find(&passage.items, &self.profiles);
        let Agenda { plain, cued, swayable } = &mut self.agenda;
        for list in [&mut *plain, cued, swayable] {
            list.restart(passage.targets.len());
        }
        for index in 0..passage.targets.len() {
            let target = &passage.targets[index];
            let profile = self.profiles.get(target.lexeme);
            prefetch(&self.profiles.blocks, profile.first_block as usize);
            self.context.prefetch(profile.word);

            let seen = &mut self.occurrences[target.lexeme.0 as usize];
            let last = &passage.targets[usize::from(seen.last)];
            let [item, last_item] = [target, last].map(|at| &passage.items[at.item as usize]);
            // A verb's sense changes with its object, and any word's may with its letter case.
            let is_echo = (seen.count > 0)
                & (index - usize::from(seen.last) <= shortcuts.echo_reach)
                & (profile.pos != Pos::Verb as u8)
                & (item.shape == last_item.shape);
            let is_decided = target.is_open() & !is_echo;
            let is_close = profile.lead <= shortcuts.lopsided;
            // A part of a phrase and a translated word have no place in English syntax.
            let has_cues = is_close & matches!(target.kind, UnitKind::Word | UnitKind::Compound);
            let is_swayable = is_decided & is_close & !(item.is_stop & shortcuts.skips_stop_words);
            plain.push_if(is_decided & !has_cues, index);
            cued.push_if(is_decided & has_cues, index);
            swayable.push_if(is_swayable, index);
            seen.first = select_unpredictable(seen.count == 0, index as u16, seen.first);
            seen.last = select_unpredictable(is_swayable, index as u16, seen.last);
            seen.count += u16::from(is_swayable);

            let first_block = select_unpredictable(is_echo, last.first_block, target.first_block);
            (passage.targets[index].first_block, passage.targets[index].is_echo) =
                (first_block, is_echo);
        }
    }

    #[inline(always)]
    pub(super) fn forget_occurrences(&mut self, passage: &Passage) {
        for index in self.agenda.swayable.iter() {
            self.occurrences[passage.targets[index].lexeme.0 as usize] = Occurrences::default();
        }
    }
}

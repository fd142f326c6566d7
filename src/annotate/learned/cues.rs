//! The cues that the words around a word give to its sense: the features of its local context.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::profiles::Profiles;
use crate::annotate::analysis::tagger::Tag;
use crate::annotate::math::mix;
use crate::annotate::passage::{Item, Shape};

pub const CUES: usize = 15;
/// The cues that are weighed for each word's own senses, and those that make patterns.
pub const COLLOCATION_CUES: Range<usize> = 0..9;
pub const PATTERN_CUES: Range<usize> = 2..CUES;

/// How far to look for a subject, object or preposition, in items.
const REACH: u32 = 5;

/// An item as a cue to others, and where its own cues are. Index 0 is a boundary, and means none.
#[derive(Clone, Copy, Default)]
struct Node {
    lemma: u32,
    class: u32,
    /// The next head of a run of nouns, or pronoun, unless a verb or punctuation comes first.
    object: u16,
    /// The next preposition or particle, likewise.
    preposition: u16,
    /// The last noun or pronoun; for all but a verb, also the last verb.
    governor: u16,
    /// The content words on either side, within the sentence.
    previous: u16,
    next: u16,
}

/// A rough parse of a passage.
#[derive(Default)]
pub struct Links {
    nodes: Vec<Node>,
}

impl Links {
    #[inline(always)]
    pub fn find(&mut self, items: &[Item], profiles: &Profiles) {
        let is = |item: &Item, tags: u16| item.tag.bit() & tags != 0;
        let is_content = |item: &Item| item.lexeme.is_some() & !item.is_stop;
        let within = |at: usize, other: u16| {
            select_unpredictable((at as u32).abs_diff(other.into()) <= REACH, other, 0)
        };
        // Each link is the last item that set it: a wanted item to itself, a barrier to none.
        let step = |link: u16, at: usize, is_wanted: bool, is_barrier: bool| {
            let kept = select_unpredictable(is_barrier, 0, link);
            select_unpredictable(is_wanted, at as u16, kept)
        };
        const NOMINAL: u16 = Tag::Noun.bit() | Tag::Pronoun.bit();
        const BARRIER: u16 =
            Tag::Verb.bit() | Tag::Auxiliary.bit() | Tag::Punctuation.bit() | Tag::Boundary.bit();

        self.nodes.clear();
        let (mut nominal, mut head, mut previous) = (0, 0, 0);
        for (at, item) in items.iter().enumerate() {
            let (key, class) = profiles.key_and_class(item.lexeme);
            let (is_known, is_name) =
                (key != 0, (item.tag == Tag::Noun) & (item.shape == Shape::Title));
            let class = select_unpredictable(is_known, 2 + u32::from(class), item.traits.class);
            self.nodes.push(Node {
                lemma: select_unpredictable(is_known, key, item.traits.hash),
                class: select_unpredictable(is_name, 1, class),
                governor: within(at, select_unpredictable(item.tag == Tag::Verb, nominal, head)),
                previous,
                ..Node::default()
            });
            let is_boundary = item.tag == Tag::Boundary;
            nominal = step(nominal, at, is(item, NOMINAL), is_boundary);
            head = step(head, at, is(item, NOMINAL | Tag::Verb.bit()), is_boundary);
            previous = step(previous, at, is_content(item), is_boundary);
        }
        let (mut object, mut preposition, mut next, mut is_before_noun) = (0, 0, 0, false);
        for (at, (node, item)) in self.nodes.iter_mut().zip(items).enumerate().rev() {
            (node.object, node.preposition, node.next) =
                (within(at, object), within(at, preposition), next);
            let is_head = is(item, NOMINAL) & !(is_before_noun & (item.tag == Tag::Noun));
            object = step(object, at, is_head, is(item, BARRIER));
            preposition = step(
                preposition,
                at,
                is(item, Tag::Preposition.bit() | Tag::Particle.bit()),
                is(item, BARRIER),
            );
            next = step(next, at, is_content(item), item.tag == Tag::Boundary);
            is_before_noun = item.tag == Tag::Noun;
        }
    }

    /// The hash of each cue to the item at `at`.
    #[inline(always)]
    pub fn cues(&self, items: &[Item], at: usize) -> [u32; CUES] {
        let cues = self.cues_and_sources(items, at);
        std::array::from_fn(|cue| cues[cue].0)
    }

    /// The same, each with the item that it mainly comes from.
    #[inline(always)]
    pub fn cues_and_sources(&self, items: &[Item], at: usize) -> [(u32, usize); CUES] {
        let [far_left, left, item, right, far_right] = Item::around(items, at);
        let node = |at: u16| &self.nodes[usize::from(at)];
        let lemma = |at: u16| (node(at).lemma, usize::from(at));
        let here = &self.nodes[at];
        let values = [
            (item.traits.hash, at),
            (mix(right.traits.hash, far_right.traits.hash), at + 1),
            (left.traits.hash, at - 1),
            (right.traits.hash, at + 1),
            lemma(here.object),
            lemma(here.governor),
            lemma(here.preposition),
            lemma(here.previous),
            lemma(here.next),
            (item.shape as u32 * 4 + item.traits.ending as u32, at),
            (right.tag as u32 * 16 + far_right.tag as u32, at + 1),
            (left.tag as u32 * 16 + far_left.tag as u32, at - 1),
            (node(here.governor).class, here.governor.into()),
            (mix(node(here.object).class, right.tag as u32), here.object.into()),
            (mix(self.nodes[at - 1].class, item.traits.ending as u32), at - 1),
        ];
        // A content word says the same on either side, so those two cues share their weights.
        let template = |cue: usize| if cue == 8 { 7 } else { cue as u32 };
        std::array::from_fn(|cue| (mix(values[cue].0, template(cue)), values[cue].1))
    }
}

pub const COLLOCATION_SLOTS: usize = 1 << 22;
pub const PATTERN_SLOTS: usize = 1 << 16;

/// Where the weights of an entry's senses start, for one cue.
#[inline(always)]
pub fn collocation_slot(cue: u32, key: u32) -> usize {
    ((cue ^ key).wrapping_mul(0x9e37_79b1) >> (32 - COLLOCATION_SLOTS.ilog2())) as usize
}

/// The row of a cue to a word with this part of speech.
#[inline(always)]
pub fn pattern_slot(cue: u32, pos: u8) -> usize {
    (cue as usize + usize::from(pos)) % PATTERN_SLOTS
}

//! WordNet's multiword lemmas, as a trie over their words.

use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};

use crate::annotate::math::mix;
use crate::cache::prefetch;
use crate::lexicon::table::{Lists, Reader};
use crate::lexicon::{Dictionary, EntryId};

/// A word of any phrase is also the trie's node for phrases that start with it. The other nodes
/// follow, each numbered by the slot of the branch that leads to it.
type Node = u32;

/// The node of every word that is in no phrase. It has no branches.
const NOWHERE: Node = 0;

/// A slot of the table of all branches, which is open-addressed. Its parent is [`NOWHERE`] if empty.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Branch {
    pub parent: Node,
    pub word: u16,
    /// The [`manner_bit`]s in which the words so far are a phrase.
    pub manners: u16,
}

pub const BRANCH_SLOTS: usize = 1 << 17;

/// The slots to try for a node's branch for a word, in order.
#[inline]
pub fn branch_slots(parent: Node, word: Node) -> impl Iterator<Item = usize> {
    (home_slot(parent, word)..).map(|slot| slot % BRANCH_SLOTS)
}

#[inline]
fn home_slot(parent: Node, word: Node) -> usize {
    branch_bit(parent, word) % BRANCH_SLOTS
}

pub fn manner_bit(inflection: Inflection, spacing: Spacing) -> u16 {
    (spacing as u16) << (2 * inflection as u16)
}

/// A phrase that ends at a node.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Leaf {
    pub entry: EntryId,
    /// The [`manner_bit`]s in which its words are taken for the phrase.
    pub manners: u32,
}

/// What stands between the words of a phrase.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Spacing {
    Spaces = 1,
    Hyphens = 2,
}

/// Which parts of speech a phrase can have, given how its words are inflected.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Inflection {
    None,
    Noun,
    Verb,
}

/// A word form as the trie sees it.
#[derive(Clone, Copy)]
pub struct PhraseWord {
    /// The node of the word itself and of its bases, indexed by [`Inflection`].
    nodes: [Node; 3],
    /// A Bloom filter of `nodes`.
    bits: u32,
    partners: Partners,
}

/// Bloom filters of the words that can come just after a word, and just before it, at the start of
/// a phrase. A common word has nearly every bit, so it takes both to rule out most pairs.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Partners {
    pub after: u32,
    pub before: u32,
}

impl PhraseWord {
    pub const NONE: Self =
        Self { nodes: [NOWHERE; 3], bits: 0, partners: Partners { after: 0, before: 0 } };

    /// A quick test that rules out most of the pairs of words that start no phrase.
    #[inline]
    pub fn may_precede(&self, second: &Self) -> bool {
        (self.partners.after & second.bits != 0) & (second.partners.before & self.bits != 0)
    }
}

/// A word's bit in the filters of a [`PhraseWord`].
pub fn word_bit(word: Node) -> u32 {
    1 << (word % u32::BITS)
}

pub const BRANCH_BITS: usize = 1 << 20;

/// The place of a node's branch for a word, in the filter of all branches.
#[inline]
pub fn branch_bit(node: Node, word: Node) -> usize {
    mix(node, word) as usize % BRANCH_BITS
}

/// A phrase as it was found in a text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Found {
    node: Node,
    pub inflection: Inflection,
    pub spacing: Spacing,
    /// How many words it spans.
    pub len: u8,
}

#[derive(Clone)]
pub struct Phrases {
    /// Each is numbered one below its node.
    words: Dictionary,
    branches: &'static [Branch],
    leaves: Lists<Leaf>,
    /// By word.
    partners: &'static [Partners],
    /// See [`branch_bit`].
    filter: &'static [u8],
}

impl Phrases {
    pub fn open(table: &mut Reader) -> Self {
        Self {
            words: Dictionary::open(table),
            branches: table.array(),
            leaves: table.lists(),
            partners: table.array(),
            filter: table.array(),
        }
    }

    pub fn prefetch_word(&self, normal: &str) {
        self.words.prefetch(normal.as_bytes());
    }

    pub fn word(&self, normal: &str) -> PhraseWord {
        let mut word = PhraseWord::NONE;
        self.add_base(&mut word, Inflection::None, normal);
        word
    }

    /// Notes that `word` may be an inflection of `base`. The first base of each kind is kept.
    pub fn add_base(&self, word: &mut PhraseWord, inflection: Inflection, base: &str) {
        if word.nodes[inflection as usize] == NOWHERE
            && let Some(node) = self.words.find(base.as_bytes()).map(|number| number + 1)
        {
            word.nodes[inflection as usize] = node;
            word.bits |= word_bit(node);
            word.partners.after |= self.partners[node as usize].after;
            word.partners.before |= self.partners[node as usize].before;
        }
    }

    /// A slower test that rules out nearly all such pairs. It starts to fetch the others' branches.
    #[inline(always)]
    pub fn may_start(&self, first: &PhraseWord, second: &PhraseWord) -> bool {
        let ([itself, noun, verb], [next, singular, _]) = (first.nodes, second.nodes);
        let (mut may_start, mut slot) = (false, 0);
        for (node, word) in [(itself, singular), (verb, next), (noun, next), (itself, next)] {
            let may_branch = self.may_branch(node, word);
            slot = select_unpredictable(may_branch, home_slot(node, word), slot);
            may_start |= may_branch;
        }
        prefetch(self.branches, slot);
        may_start
    }

    /// The node that a word leads to, and the manners in which that is a phrase.
    #[inline]
    fn follow(&self, node: Node, word: Node) -> Option<(Node, u16)> {
        if !self.may_branch(node, word) {
            return None;
        }
        let slots = branch_slots(node, word).map(|slot| (slot, self.branches[slot]));
        let mut used = slots.take_while(|(_, branch)| branch.parent != NOWHERE);
        let (slot, branch) =
            used.find(|(_, branch)| (branch.parent, branch.word.into()) == (node, word))?;
        Some(((self.partners.len() + slot) as Node, branch.manners))
    }

    #[inline]
    fn may_branch(&self, node: Node, word: Node) -> bool {
        let are_known = (node != NOWHERE) & (word != NOWHERE);
        // The first byte is always in the cache, and costs less than a branch would.
        let bit = select_unpredictable(are_known, branch_bit(node, word), 0);
        are_known & (self.filter[bit / 8] >> (bit % 8) & 1 == 1)
    }

    /// The entries of one word whose lemma is spelled otherwise than its normal form, as `u.k.` is.
    pub fn respelled(&self, word: &PhraseWord) -> impl Iterator<Item = EntryId> + use<> {
        self.leaves.get(word.nodes[0]).iter().map(|leaf| leaf.entry)
    }

    /// The entries that a found phrase may stand for.
    pub fn entries(&self, found: Found) -> impl Iterator<Item = EntryId> + use<> {
        let manner = u32::from(manner_bit(found.inflection, found.spacing));
        let leaves = self.leaves.get(found.node).iter();
        leaves.filter(move |leaf| leaf.manners & manner != 0).map(|leaf| leaf.entry)
    }

    /// The longest phrase that starts with `first`. `following(n)` gives the word `n` places on and
    /// what comes before it, unless punctuation or the end of the text intervenes.
    ///
    /// One word may be inflected: the first of a verb, or any of a noun.
    pub fn longest(
        &self,
        first: &PhraseWord,
        following: impl Fn(usize) -> Option<(PhraseWord, Spacing)>,
    ) -> Option<Found> {
        let mut best = None;
        for inflection in [Inflection::None, Inflection::Noun, Inflection::Verb] {
            let node = first.nodes[inflection as usize];
            if node != NOWHERE {
                self.extend(
                    Found { node, inflection, spacing: Spacing::Hyphens, len: 1 },
                    &following,
                    &mut best,
                );
            }
        }
        best
    }

    fn extend(
        &self,
        prefix: Found,
        following: &impl Fn(usize) -> Option<(PhraseWord, Spacing)>,
        best: &mut Option<Found>,
    ) {
        let Some((next, spacing)) = following(prefix.len.into()) else {
            return;
        };
        let spacing = if prefix.spacing == Spacing::Spaces { Spacing::Spaces } else { spacing };
        let singular = match prefix.inflection {
            Inflection::None => next.nodes[Inflection::Noun as usize],
            _ => NOWHERE,
        };
        for (word, inflection) in [(next.nodes[0], prefix.inflection), (singular, Inflection::Noun)]
        {
            if let Some((node, manners)) = self.follow(prefix.node, word) {
                let found = Found { node, inflection, spacing, len: prefix.len + 1 };
                if best.is_none_or(|best| best.len < found.len)
                    && manners & manner_bit(inflection, spacing) != 0
                {
                    *best = Some(found);
                }
                self.extend(found, following, best);
            }
        }
    }
}

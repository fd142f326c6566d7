//! WordNet's multiword lemmas, as a trie over their words.

use bytemuck::{Pod, Zeroable};

use super::math::mix;
use crate::lexicon::table::{Lists, Reader};
use crate::lexicon::{EntryId, Pos};

/// A word of any phrase is also the trie's node for phrases that start with it.
type Node = u32;

/// The node of every word that is in no phrase. It has no branches.
const NOWHERE: Node = 0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Branch {
    pub word: Node,
    pub node: Node,
}

/// A phrase that ends at a node.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Leaf {
    pub entry: EntryId,
    pub pos: u16,
    /// The [`Spacing`]s, as bits, in which its words are taken for the phrase.
    pub spacings: u16,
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
    /// A Bloom filter of the words that can come second in a phrase after this one.
    followers: u32,
}

pub const PAIR_BITS: usize = 1 << 20;

/// The place of two words in the filter of the pairs that start a phrase.
#[inline]
pub fn pair_bit(first: Node, second: Node) -> usize {
    mix(first, second) as usize % PAIR_BITS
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
    words: fst::Map<&'static [u8]>,
    /// Sorted by word.
    branches: Lists<Branch>,
    leaves: Lists<Leaf>,
    /// See [`pair_bit`].
    pairs: &'static [u8],
}

impl Phrases {
    pub fn open(table: &mut Reader) -> Self {
        Self {
            words: fst::Map::new(table.array()).expect("the table holds a map"),
            branches: table.lists(),
            leaves: table.lists(),
            pairs: table.array(),
        }
    }

    pub fn word(&self, normal: &str) -> PhraseWord {
        let mut word = PhraseWord { nodes: [NOWHERE; 3], bits: 0, followers: 0 };
        self.add_base(&mut word, Inflection::None, normal);
        word
    }

    /// Notes that `word` may be an inflection of `base`. The first base of each kind is kept.
    pub fn add_base(&self, word: &mut PhraseWord, inflection: Inflection, base: &str) {
        let bit = |node: Node| 1 << (node % u32::BITS);
        if word.nodes[inflection as usize] == NOWHERE
            && let Some(node) = self.words.get(base).map(|node| node as Node)
        {
            word.nodes[inflection as usize] = node;
            word.bits |= bit(node);
            let branches = self.branches.get(node).iter();
            word.followers |= branches.fold(0, |bits, branch| bits | bit(branch.word));
        }
    }

    /// A quick test that rules out nearly all the pairs of words that start no phrase.
    #[inline]
    pub fn may_start(&self, first: &PhraseWord, second: &PhraseWord) -> bool {
        let is_listed = |first, second| {
            let bit = pair_bit(first, second);
            (first != NOWHERE) & (second != NOWHERE) & (self.pairs[bit / 8] >> (bit % 8) & 1 == 1)
        };
        let ([itself, noun, verb], [next, singular, _]) = (first.nodes, second.nodes);
        first.followers & second.bits != 0
            && is_listed(itself, next)
                | is_listed(noun, next)
                | is_listed(verb, next)
                | is_listed(itself, singular)
    }

    /// The entries of one word whose lemma is spelled otherwise than its normal form, as `u.k.` is.
    pub fn respelled(&self, word: &PhraseWord) -> impl Iterator<Item = EntryId> + use<> {
        self.leaves.get(word.nodes[0]).iter().map(|leaf| leaf.entry)
    }

    /// The entries that a found phrase may stand for.
    pub fn entries(&self, found: Found) -> impl Iterator<Item = EntryId> + use<> {
        let fits = move |leaf: &&Leaf| {
            leaf.spacings & found.spacing as u16 != 0
                && match found.inflection {
                    Inflection::None => true,
                    Inflection::Noun => leaf.pos == Pos::Noun as u16,
                    Inflection::Verb => leaf.pos == Pos::Verb as u16,
                }
        };
        self.leaves.get(found.node).iter().filter(fits).map(|leaf| leaf.entry)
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
        let branches = self.branches.get(prefix.node);
        let Some((next, spacing)) = following(prefix.len.into()).filter(|_| !branches.is_empty())
        else {
            return;
        };
        let spacing = if prefix.spacing == Spacing::Spaces { Spacing::Spaces } else { spacing };
        let singular = match prefix.inflection {
            Inflection::None => next.nodes[Inflection::Noun as usize],
            _ => NOWHERE,
        };
        for (word, inflection) in [(next.nodes[0], prefix.inflection), (singular, Inflection::Noun)]
        {
            if word != NOWHERE
                && let Ok(at) = branches.binary_search_by_key(&word, |branch| branch.word)
            {
                let found =
                    Found { node: branches[at].node, inflection, spacing, len: prefix.len + 1 };
                if best.is_none_or(|best| best.len < found.len)
                    && self.entries(found).next().is_some()
                {
                    *best = Some(found);
                }
                self.extend(found, following, best);
            }
        }
    }
}

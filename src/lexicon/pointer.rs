//! WordNet's parts of speech and kinds of relation.

/// A part of speech. Satellite adjectives count as adjectives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Pos {
    /// `n`
    Noun,
    /// `v`
    Verb,
    /// `a`, or `s` for a satellite
    Adjective,
    /// `r`
    Adverb,
}

impl Pos {
    /// In WordNet's order, which `pos as usize` indexes.
    pub const ALL: [Self; 4] = [Self::Noun, Self::Verb, Self::Adjective, Self::Adverb];

    /// Reads WordNet's letter: `n`, `v`, `a`, `s` or `r`.
    pub fn from_letter(letter: char) -> Option<Self> {
        let letter = if letter == 's' { 'a' } else { letter };
        Self::ALL.into_iter().find(|pos| pos.letter() == letter)
    }

    /// WordNet's letter.
    pub fn letter(self) -> char {
        ['n', 'v', 'a', 'r'][self as usize]
    }

    /// The English name, in lower case.
    pub fn name(self) -> &'static str {
        ["noun", "verb", "adjective", "adverb"][self as usize]
    }
}

/// Declares each pointer once: its symbol in WordNet's files (empty for an inverse that WordNet
/// leaves out), its inverse and its name.
macro_rules! pointers {
    ($($pointer:ident $symbol:literal $inverse:ident $name:literal,)*) => {
        /// What the target of a relation is to its source: *canine* is the `Hypernym` of *dog*.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Pointer {
            $(#[doc = $name] $pointer,)*
        }

        impl Pointer {
            pub(super) const ALL: &[Self] = &[$(Self::$pointer),*];

            #[cfg(feature = "compile")]
            pub(super) fn from_symbol(symbol: &str) -> Option<Self> {
                let index = [$($symbol),*].iter().position(|&known| known == symbol)?;
                Some(Self::ALL[index])
            }

            /// The same relation, seen from its target.
            pub fn inverse(self) -> Self {
                [$(Self::$inverse),*][self as usize]
            }

            /// Plain words that fit between source and target: dog *kind of* canine.
            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }
        }
    };
}

pointers! {
    Hypernym "@" Hyponym "kind of",
    InstanceHypernym "@i" InstanceHyponym "instance of",
    Hyponym "~" Hypernym "has kinds",
    InstanceHyponym "~i" InstanceHypernym "has instances",
    MemberHolonym "#m" MemberMeronym "member of",
    SubstanceHolonym "#s" SubstanceMeronym "substance of",
    PartHolonym "#p" PartMeronym "part of",
    MemberMeronym "%m" MemberHolonym "has members",
    SubstanceMeronym "%s" SubstanceHolonym "made of",
    PartMeronym "%p" PartHolonym "has parts",
    Antonym "!" Antonym "opposite of",
    SimilarTo "&" SimilarTo "similar to",
    AlsoSee "^" AlsoSee "see also",
    VerbGroup "$" VerbGroup "grouped with",
    Attribute "=" Attribute "attribute",
    Derivation "+" Derivation "derived forms",
    Pertainym "\\" PertainymOf "pertains to",
    PertainymOf "" Pertainym "source of",
    Participle "<" ParticipleOf "participle of",
    ParticipleOf "" Participle "has participles",
    Entailment "*" EntailedBy "entails",
    EntailedBy "" Entailment "entailed by",
    Cause ">" CausedBy "causes",
    CausedBy "" Cause "caused by",
    Topic ";c" TopicMember "topic",
    TopicMember "-c" Topic "topic of",
    Region ";r" RegionMember "region",
    RegionMember "-r" Region "region of",
    Usage ";u" UsageMember "usage",
    UsageMember "-u" Usage "usage of",
}

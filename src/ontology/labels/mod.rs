//! Finds the user's labels in text.
//!
//! Labels are looked up by their stems, which is fast but loose: *organ* and *organic* share one.
//! The words are then compared with the label's own, and must be the same or inflections of them.

mod compile;

use bytes::{Buf, Bytes};
use fst::raw::{Fst, Node, Output};
use smallvec::SmallVec;

use super::{ConceptId, Ontology};
use crate::lexicon::{Case, Lexicon, Pos};
use crate::text;
pub(super) use compile::compile;

/// One word of a text, in the three forms that matching needs.
#[derive(Clone, Copy, Debug)]
pub struct LabelWord<'a> {
    /// As written.
    pub surface: &'a str,
    /// From [`text::normalize`].
    pub normal: &'a str,
    /// From [`text::stem`].
    pub stem: &'a str,
}

/// A label found in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LabelMatch {
    /// How many words it spans.
    pub words: usize,
    /// The concepts that have the label.
    pub concepts: SmallVec<ConceptId, 2>,
}

/// The normal forms of a name's words: what two ways of typing the same name share.
pub fn name_key(name: &str) -> String {
    let words = text::tokens(name).map(|token| text::normalize(&name[token.range()]));
    words.collect::<Vec<_>>().join(" ")
}

impl Ontology {
    /// Whether any of the user's labels starts with a word of this stem.
    pub(crate) fn starts_label(&self, stem: &str) -> bool {
        let Some(tables) = self.tables() else {
            return false;
        };
        let after = Cursor::start(tables.stems.as_fst()).advance(stem);
        after.is_some_and(|cursor| cursor.value().is_some() || cursor.advance(" ").is_some())
    }

    /// The longest of the user's labels that `words` begin with. Words are drawn only as needed.
    pub(crate) fn longest_label<'a>(
        &self,
        words: impl IntoIterator<Item = LabelWord<'a>>,
    ) -> Option<LabelMatch> {
        let tables = self.tables()?;
        let mut cursor = Cursor::start(tables.stems.as_fst());
        let (mut read, mut longest) = (SmallVec::<LabelWord, 8>::new(), None);
        for word in words {
            let Some(after) = cursor.advance(word.stem) else {
                break;
            };
            read.push(word);
            if let Some(number) = after.value() {
                longest = best_spellings(tables.spellings.get(number), &read).or(longest);
            }
            let Some(next) = after.advance(" ") else {
                break;
            };
            cursor = next;
        }
        longest
    }

    /// The user's label that is all of `name`.
    pub(crate) fn whole_label(&self, name: &str) -> Option<LabelMatch> {
        self.tables()?;
        let forms = |token: text::Token| {
            let normal = text::normalize(&name[token.range()]);
            (&name[token.range()], text::stem(&normal), normal)
        };
        let forms: Vec<_> = text::tokens(name).map(forms).collect();
        let words = forms.iter().map(|(surface, stem, normal)| LabelWord { surface, normal, stem });
        self.longest_label(words).filter(|found| found.words == forms.len())
    }
}

/// A place in the automaton of stems.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    fst: &'a Fst<Bytes>,
    node: Node<'a>,
    output: Output,
}

impl<'a> Cursor<'a> {
    fn start(fst: &'a Fst<Bytes>) -> Self {
        Self { fst, node: fst.root(), output: Output::zero() }
    }

    fn advance(self, text: &str) -> Option<Self> {
        text.bytes().try_fold(self, |Self { fst, node, output }, byte| {
            let step = node.transition(node.find_input(byte)?);
            Some(Self { fst, node: fst.node(step.addr), output: output.cat(step.out) })
        })
    }

    fn value(self) -> Option<usize> {
        self.node.is_final().then(|| self.output.cat(self.node.final_output()).value() as usize)
    }
}

/// How far a text's word may differ from a label's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
enum Leeway {
    /// Any case, and any inflection.
    Ordinary,
    /// Any case, and an acronym's plural: *DNA*, *dna*, *PCs*. Also a very short label, for *has*
    /// is no form of *ha*.
    Uninflected,
    /// A capital first, since the label is also a stop word: *He*, for helium.
    Capitalised,
    /// All capitals, since the acronym is also a common word: *AIDS*, *CAT*.
    Capitals,
    /// None: this is not the label itself, but its irregular plural or singular.
    Irregular,
}

impl Leeway {
    const ALL: [Self; 5] =
        [Self::Ordinary, Self::Uninflected, Self::Capitalised, Self::Capitals, Self::Irregular];

    fn of(label: &str, normal: &str) -> Self {
        if normal.contains(' ') || !normal.is_ascii() {
            Self::Ordinary
        } else if is_acronym(label) {
            if is_common_word(normal) { Self::Capitals } else { Self::Uninflected }
        } else if text::is_stop_word(normal) && label.starts_with(char::is_uppercase) {
            Self::Capitalised
        } else if text::is_stop_word(normal) || normal.len() <= 2 {
            Self::Uninflected
        } else {
            Self::Ordinary
        }
    }

    fn fit(self, word: &LabelWord, label: &str) -> Option<Fit> {
        let singular =
            word.surface.strip_suffix('s').map(|rest| rest.trim_end_matches(['\'', '’']));
        let in_capitals = is_acronym(singular.unwrap_or(word.surface));
        let same = word.normal == label;
        match self {
            Self::Ordinary if same => Some(Fit::Same),
            Self::Ordinary => inflects(word.normal, label).then_some(Fit::Inflected),
            Self::Irregular => same.then_some(Fit::Inflected),
            Self::Capitalised => {
                (same && word.surface.starts_with(char::is_uppercase)).then_some(Fit::Same)
            }
            Self::Uninflected if same && !in_capitals => Some(Fit::Same),
            _ if !in_capitals => None,
            _ if same => Some(Fit::Acronym),
            _ => singular
                .filter(|_| word.normal.strip_suffix('s') == Some(label))
                .map(|_| Fit::Inflected),
        }
    }
}

/// How well words match a label. Only the labels that fit best are reported.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Inflected,
    Same,
    Acronym,
}

pub(super) fn is_acronym(word: &str) -> bool {
    word.contains(char::is_uppercase) && !word.contains(|c: char| c.is_lowercase() || c == ' ')
}

fn is_common_word(normal: &str) -> bool {
    let entries = Pos::ALL.into_iter().flat_map(|pos| Lexicon::embedded().bases(normal, pos));
    text::is_stop_word(normal) || entries.flat_map(|e| e.senses()).any(|s| s.case() == Case::Lower)
}

/// Whether two different words of one stem differ only by inflection.
fn inflects(word: &str, label: &str) -> bool {
    let is_plural = |long: &str, short: &str| {
        long.ends_with('s') && (1..=2).contains(&long.len().saturating_sub(short.len()))
    };
    // *salted* is a form of *salt*, but *training* is a noun of its own and no form of *train*.
    let is_participle = || {
        let base = word.strip_suffix("ed").or(word.strip_suffix("ing"));
        base.is_some_and(|base| base.len().abs_diff(label.len()) <= 1)
            && Lexicon::embedded().find(word, Pos::Noun).is_none()
    };
    // The Tamil stemmer removes only inflections.
    !word.is_ascii() || is_plural(word, label) || is_plural(label, word) || is_participle()
}

fn best_spellings(mut list: &[u8], words: &[LabelWord]) -> Option<LabelMatch> {
    let (mut best, mut concepts) = (Fit::Inflected, SmallVec::new());
    while let (Ok(concept), Ok(leeway)) = (list.try_get_u32_le(), list.try_get_u8()) {
        let (normal, rest) = list.split_at(memchr::memchr(b'\n', list)?);
        list = &rest[1..];
        let (leeway, normal) =
            (Leeway::ALL.get(usize::from(leeway))?, str::from_utf8(normal).ok()?);
        let fits = words.iter().zip(normal.split(' ')).map(|(word, label)| leeway.fit(word, label));
        let Some(fit) = fits.min().flatten().filter(|&fit| fit >= best) else {
            continue;
        };
        if fit > best {
            (best, concepts) = (fit, SmallVec::new());
        }
        // The list is in order of concept, so repeats are adjacent.
        if concepts.last() != Some(&ConceptId(concept)) {
            concepts.push(ConceptId(concept));
        }
    }
    (!concepts.is_empty()).then_some(LabelMatch { words: words.len(), concepts })
}

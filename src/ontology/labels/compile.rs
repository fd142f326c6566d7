//! Lists the ways in which each label may be written, under its stems.

use std::sync::LazyLock;

use bytes::Bytes;
use foldhash::HashMap;
use rayon::prelude::*;

use super::{Leeway, is_acronym, name_key};
use crate::lexicon::{Lexicon, Pos};
use crate::ontology::tables::{Lists, sorted_map};
use crate::ontology::{ConceptId, Error};
use crate::text::{self, part_camel_case};

/// A longer name is shown, but not looked for in text.
const MOST_WORDS: usize = 32;

/// One way in which a label may be written.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Spelling {
    stems: Box<str>,
    concept: ConceptId,
    leeway: Leeway,
    normal: Box<str>,
}

/// Makes spellings, and remembers each word's stem.
#[derive(Default)]
struct Speller {
    stems: HashMap<String, String>,
    spellings: Vec<Spelling>,
}

impl Speller {
    /// Adds a label, also without its qualifier, as in *Mercury (planet)*, and with `CamelCase` parted.
    fn add(&mut self, concept: ConceptId, label: &str) {
        let unqualified = label.strip_suffix(')').and_then(|rest| rest.rsplit_once(" ("));
        let parted = part_camel_case(label);
        for name in [Some(label), unqualified.map(|(name, _)| name), parted.as_deref()] {
            let Some(name) = name else { continue };
            let normal = name_key(name);
            let leeway = Leeway::of(name, &normal);
            let (start, last) = normal.split_at(normal.rfind(' ').map_or(0, |space| space + 1));
            if leeway == Leeway::Ordinary {
                for other in IRREGULAR_NOUNS.get(last).into_iter().flatten() {
                    self.push(concept, Leeway::Irregular, [start, other].concat());
                }
            } else if is_acronym(name) {
                let stems = text::stem(&format!("{normal}s")).into();
                self.spellings.push(Spelling {
                    stems,
                    concept,
                    leeway,
                    normal: normal.as_str().into(),
                });
            }
            self.push(concept, leeway, normal);
        }
    }

    fn push(&mut self, concept: ConceptId, leeway: Leeway, normal: String) {
        if normal.is_empty() || normal.split(' ').count() > MOST_WORDS {
            return;
        }
        let mut stems = String::with_capacity(normal.len() + 1);
        for word in normal.split(' ') {
            if !self.stems.contains_key(word) {
                self.stems.insert(word.to_owned(), text::stem(word));
            }
            stems.extend([&self.stems[word], " "]);
        }
        self.spellings.push(Spelling {
            stems: stems.trim_end().into(),
            concept,
            leeway,
            normal: normal.into(),
        });
    }
}

/// From *leaf* to *leaves* and back.
static IRREGULAR_NOUNS: LazyLock<HashMap<String, Vec<String>>> = LazyLock::new(|| {
    let mut others = HashMap::<_, Vec<_>>::default();
    for (plural, entry) in Lexicon::embedded().irregular_forms() {
        let singular = entry.lemma().to_owned();
        if entry.pos() == Pos::Noun
            && plural.bytes().chain(singular.bytes()).all(|byte| byte.is_ascii_lowercase())
            && !text::is_stop_word(plural)
        {
            others.entry(singular.clone()).or_default().push(plural.to_owned());
            others.entry(plural.to_owned()).or_default().push(singular);
        }
    }
    others
});

/// Builds the tables that `Ontology::longest_label` reads.
pub fn compile(labels: &[(ConceptId, &str)]) -> Result<(fst::Map<Bytes>, Lists), Error> {
    let spell = |labels: &[(ConceptId, &str)]| {
        let mut speller = Speller::default();
        labels.iter().for_each(|&(concept, label)| speller.add(concept, label));
        speller.spellings
    };
    let mut spellings: Vec<_> = labels.par_chunks(1 << 17).flat_map_iter(spell).collect();
    spellings.par_sort_unstable();
    spellings.dedup();

    let groups: Vec<_> = spellings.chunk_by(|a, b| a.stems == b.stems).collect();
    let lists = Lists::build(groups.len(), |number, list| {
        for spelling in groups[number] {
            list.extend(spelling.concept.0.to_le_bytes());
            list.push(spelling.leeway as u8);
            list.extend(spelling.normal.bytes().chain(*b"\n"));
        }
    })?;
    Ok((sorted_map(groups.iter().map(|group| &*group[0].stems).zip(0..)), lists))
}

//! From inflected forms to entries, by WordNet's exception lists and suffix rules.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::{Entry, Lexicon, Pos};

/// The rules of WordNet's `morphy` whose ending has this last letter: a part of speech, the ending,
/// and what replaces it.
fn suffix_rules(last: u8) -> &'static [(Pos, &'static str, &'static str)] {
    use Pos::{Adjective, Noun, Verb};
    match last {
        b's' => &[
            (Noun, "s", ""),
            (Noun, "ses", "s"),
            (Noun, "xes", "x"),
            (Noun, "zes", "z"),
            (Noun, "ches", "ch"),
            (Noun, "shes", "sh"),
            (Noun, "ies", "y"),
            (Verb, "s", ""),
            (Verb, "ies", "y"),
            (Verb, "es", ""),
        ],
        b'n' => &[(Noun, "men", "man")],
        b'd' => &[(Verb, "ed", "e"), (Verb, "ed", "")],
        b'g' => &[(Verb, "ing", "e"), (Verb, "ing", "")],
        b'r' => &[(Adjective, "er", ""), (Adjective, "er", "e")],
        b't' => &[(Adjective, "est", ""), (Adjective, "est", "e")],
        _ => &[],
    }
}

/// Whether `form` only looks inflected: *boss* is no plural of *Bos*, nor *is* of *i*.
fn is_uninflected(form: &str) -> bool {
    form.len() <= 2 || form.ends_with("ss")
}

/// What `form` would be an inflection of, by each suffix rule that fits.
fn regular_bases(form: &str) -> impl Iterator<Item = (Cow<'_, str>, Pos)> {
    let last = form.bytes().last().filter(|_| !is_uninflected(form));
    last.map_or(&[][..], suffix_rules).iter().filter_map(|&(pos, ending, replacement)| {
        Some((Cow::from(form.strip_suffix(ending)?) + replacement, pos))
    })
}

impl Lexicon {
    /// Starts to fetch what [`all_bases`](Self::all_bases) will need first.
    pub(crate) fn prefetch_bases(&self, form: &str) {
        self.lemmas.prefetch(form.as_bytes());
        regular_bases(form).for_each(|(base, _)| self.lemmas.prefetch(base.as_bytes()));
    }

    /// The entries that a lower-case `form` may inflect: itself, then irregular bases, then
    /// regular ones.
    pub fn all_bases(&self, form: &str) -> SmallVec<Entry<'_>, 4> {
        let regular = regular_bases(form).filter_map(|(base, pos)| self.find(&base, pos));
        let mut bases = SmallVec::<Entry, 4>::new();
        for entry in self.entries_of(form).chain(self.exceptions(form)).chain(regular) {
            if bases.iter().all(|base| base.id != entry.id) {
                bases.push(entry);
            }
        }
        bases
    }

    /// Those of [`all_bases`](Self::all_bases) that have this part of speech.
    pub fn bases(&self, form: &str, pos: Pos) -> SmallVec<Entry<'_>, 4> {
        let mut bases = self.all_bases(form);
        bases.retain(|entry| entry.pos() == pos);
        bases
    }

    /// Every entry that a word or phrase may stand for, in any letter case and inflection, by part
    /// of speech. Spaces, hyphens and underscores are interchangeable.
    pub fn lookup(&self, text: &str) -> Vec<Entry<'_>> {
        let text = text.to_lowercase().replace('’', "'");
        let separators = |c: char| c.is_whitespace() || c == '_' || c == '-';
        let words: Vec<_> = text.split(separators).filter(|w| !w.is_empty()).collect();
        let mut spellings = vec![text.trim().replace(' ', "_"), words.join("_"), words.join("-")];
        spellings.dedup();
        // The head of a phrase inflects, wherever it stands: *birds of prey*, *took place*.
        let heads = (0..words.len()).filter(|_| (2..=LONGEST_PHRASE).contains(&words.len()));
        let inflected = heads.flat_map(|head| {
            let words = &words;
            self.all_bases(words[head]).into_iter().filter_map(move |base| {
                let lemma =
                    [&words[..head], &[base.lemma()], &words[head + 1..]].concat().join("_");
                self.find(&lemma, base.pos())
            })
        });
        let mut found = Vec::<Entry>::new();
        for entry in spellings.iter().flat_map(|form| self.all_bases(form)).chain(inflected) {
            if found.iter().all(|known| known.id != entry.id) {
                found.push(entry);
            }
        }
        found.sort_by_key(|entry| entry.pos());
        found
    }
}

/// The most words in any lemma.
const LONGEST_PHRASE: usize = 9;

#[cfg(test)]
mod tests {
    use super::*;

    fn lemmas(text: &str) -> Vec<String> {
        let entries = Lexicon::embedded().lookup(text);
        let name = |entry: &Entry| format!("{}.{}", entry.lemma(), entry.pos().letter());
        entries.iter().map(name).collect()
    }

    #[test]
    fn inflected_words_and_phrases_find_their_entries() {
        assert_eq!(lemmas("Mice"), ["mouse.n"]);
        assert_eq!(lemmas("saw"), ["saw.n", "saw.v", "see.v"]);
        assert_eq!(lemmas("birds of prey"), ["bird_of_prey.n"]);
        assert_eq!(lemmas("took place"), ["take_place.v"]);
        assert_eq!(lemmas("mother in law"), ["mother-in-law.n"]);
        assert_eq!(lemmas("boss"), ["boss.n", "boss.v", "boss.a"]);
        assert!(lemmas("").is_empty() && lemmas("தமிழ்").is_empty());
    }
}

//! The cache of word forms. Each distinct spelling is normalised, stemmed and looked up once.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::analyzer::Grammar;
use super::phrases::{Found, Inflection, PhraseWord};
use super::spellings::{Key, Spellings};
use super::strings::Strings;
use super::tagger::{Ending, Traits};
use crate::annotate::annotation::{FormId, StemId, Word};
use crate::annotate::lexemes::{LexemeId, Lexemes};
use crate::cache::{Picks, make_room, prefetch};
use crate::lexicon::{Case, EntryId, Pos, StemKey, Translations};
use crate::ontology::{ConceptId, Ontology};
use crate::text::{self, Script};

/// Working on this many words at a time lets the processor overlap its cache misses.
pub const BATCH: usize = 128;

/// No word of WordNet is longer.
const LONGEST_WORD: usize = 48;

/// Stop words that are also well-known acronyms.
const ACRONYMS: [&str; 6] = ["us", "it", "who", "am", "can", "his"];

/// A word list can lead one word to dozens of synsets, most of them wrong.
const MOST_TRANSLATIONS: usize = 12;

/// What is known about one spelling, in one cache line.
#[repr(align(64))]
pub struct Form {
    pub stem: StemId,
    pub key: StemKey,
    pub traits: Traits,
    pub phrase_word: PhraseWord,
    pub case: Case,
    pub is_stop: bool,
    /// Whether it is a stop word in capitals that may be a name, as `US` and `WHO` may.
    pub may_be_acronym: bool,
    pub clitic: Option<Clitic>,
    /// Whether a label or a translated word or phrase may start here.
    pub may_start_label: bool,
    pub may_be_translated: bool,
}

const _: () = assert!(size_of::<Form>() == 64);

/// A word that leans on the one before it.
#[derive(Clone, Copy)]
pub enum Clitic {
    /// `'s`, mostly the possessive.
    S,
    /// `'ll`, `'re`, `'ve`, `'d` or `'m`.
    Auxiliary,
}

/// What a translation table says about a sequence of stems.
#[derive(Clone, Copy)]
pub struct Translation {
    pub lexeme: Option<LexemeId>,
    pub continues: bool,
}

impl Translation {
    fn leads_anywhere(self) -> bool {
        self.lexeme.is_some() || self.continues
    }
}

pub struct Forms {
    pub grammar: &'static Grammar,
    pub ontology: Ontology,
    translations: Option<Translations>,
    pub lexemes: Lexemes,
    forms: Vec<Form>,
    spellings: Spellings,
    normals: Strings,
    pub stems: Strings,
    stem_ids: Spellings,
    compounds: HashMap<Found, Traits>,
    labels: HashMap<SmallVec<ConceptId, 2>, LexemeId>,
    translated: HashMap<SmallVec<StemId, 4>, Translation>,
    picks: Picks,
}

impl Forms {
    pub fn new(
        grammar: &'static Grammar,
        ontology: Ontology,
        translations: Option<Translations>,
    ) -> Self {
        Self {
            grammar,
            ontology,
            translations,
            lexemes: Lexemes::default(),
            forms: Vec::new(),
            spellings: Spellings::default(),
            normals: Strings::default(),
            stems: Strings::default(),
            stem_ids: Spellings::default(),
            compounds: HashMap::default(),
            labels: HashMap::default(),
            translated: HashMap::default(),
            picks: Picks::default(),
        }
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.grammar, self.ontology.clone(), self.translations.take());
    }

    pub fn len(&self) -> usize {
        self.forms.len()
    }

    #[inline]
    pub fn get(&self, id: FormId) -> &Form {
        &self.forms[id.0 as usize]
    }

    pub fn normal(&self, id: FormId) -> &str {
        self.normals.get(id.0)
    }

    pub fn stem(&self, id: StemId) -> &str {
        self.stems.get(id.0)
    }

    /// Gives each of up to [`BATCH`] words of `text` its form.
    pub fn intern(&mut self, text: &str, words: &mut [Word]) {
        let mut keys = [Key::NONE; BATCH];
        for (word, key) in words.iter().zip(&mut keys) {
            *key = self.spellings.key(text, word.range());
        }
        for (word, &key) in words.iter_mut().zip(&keys) {
            let known = self.spellings.get(key, || &text[word.range()]).map(FormId);
            word.form = known.unwrap_or_else(|| self.add(&text[word.range()], word.script));
            prefetch(&self.forms, word.form.0 as usize);
        }
    }

    /// Marks the words that may start a label or phrase, and starts to fetch the phrases.
    pub fn mark_phrase_starts(&mut self, words: &mut [Word]) {
        let form = |word: &Word| &self.forms[word.form.0 as usize];
        self.picks.restart(words.len());
        let mut before = &PhraseWord::NONE;
        for (at, word) in words.iter_mut().enumerate() {
            let form = form(word);
            word.may_start_phrase = form.may_start_label;
            self.picks.push_if(before.may_precede(&form.phrase_word), at);
            before = &form.phrase_word;
        }
        for at in self.picks.iter() {
            let [first, second] = [at - 1, at].map(|at| &form(&words[at]).phrase_word);
            words[at - 1].may_start_phrase |= self.grammar.phrases.may_start(first, second);
        }
    }

    #[cold]
    fn add(&mut self, surface: &str, script: Script) -> FormId {
        let normal = text::normalize(surface);
        let is_english =
            script == Script::Latin && normal.is_ascii() && normal.len() <= LONGEST_WORD;
        // Each look-up would wait on memory, so it is started before other work and finished after.
        if is_english {
            self.grammar.lexicon.prefetch_bases(&normal);
        }
        self.grammar.phrases.prefetch_word(&normal);
        let id = FormId(self.normals.push(&normal));
        self.spellings.insert(surface, id.0);
        let stem_text = text::stem(&normal);
        let stem_key = self.stem_ids.key(&stem_text, 0..stem_text.len());
        StemKey::prefetch(&stem_text);
        let (case, is_stop) = (Case::of(surface), text::is_stop_word(&normal));
        // Alone, `x` and `n` are variables and list marks far more often than ten and nitrogen.
        let has_senses = is_english && (normal.len() > 1 || case != Case::Lower);
        let (mut phrase_word, mut entries) = (self.grammar.phrases.word(&normal), SmallVec::new());
        if has_senses {
            entries = self.entries(&normal, &mut phrase_word);
        }
        let readings = self.lexemes.read(self.grammar.lexicon, &entries, case);
        let stem = self.intern_stem(stem_key, &stem_text);
        let may_be_translated = self.translations.as_ref().is_some_and(|t| t.may_start(&stem_text))
            && self.translate(&[stem]).leads_anywhere();
        make_room(&mut self.forms, 1);
        self.forms.push(Form {
            stem,
            key: StemKey::of(&stem_text),
            traits: self.grammar.tagger.word_traits(&normal, script, readings, &self.lexemes),
            phrase_word,
            case,
            is_stop,
            may_be_acronym: case == Case::Upper && ACRONYMS.contains(&&*normal),
            clitic: Clitic::ending(surface),
            may_start_label: self.ontology.starts_label(&stem_text),
            may_be_translated,
        });
        id
    }

    /// The entries that a word may stand for, each with whether the word is its lemma. Tells
    /// `phrase_word` what it may be an inflection of.
    fn entries(&self, normal: &str, phrase_word: &mut PhraseWord) -> SmallVec<(EntryId, bool), 8> {
        let Grammar { lexicon, phrases, .. } = self.grammar;
        let mut entries: SmallVec<_, _> =
            phrases.respelled(phrase_word).map(|id| (id, true)).collect();
        for entry in lexicon.all_bases(normal) {
            let is_exact = entry.lemma() == normal;
            entries.push((entry.id, is_exact));
            match entry.pos() {
                Pos::Noun if !is_exact => {
                    phrases.add_base(phrase_word, Inflection::Noun, entry.lemma())
                }
                Pos::Verb if !is_exact => {
                    phrases.add_base(phrase_word, Inflection::Verb, entry.lemma())
                }
                _ => {}
            }
        }
        entries
    }

    fn intern_stem(&mut self, key: Key, stem: &str) -> StemId {
        StemId(self.stem_ids.get(key, || stem).unwrap_or_else(|| {
            let id = self.stems.push(stem);
            self.stem_ids.insert(stem, id);
            id
        }))
    }

    /// The traits of a WordNet phrase whose inflected word has this ending.
    pub fn compound(&mut self, found: Found, ending: Ending) -> Traits {
        let Self { grammar, lexemes, .. } = self;
        let traits = self.compounds.entry(found).or_insert_with(|| {
            let entries: Vec<_> = grammar.phrases.entries(found).map(|id| (id, true)).collect();
            let readings = lexemes.read(grammar.lexicon, &entries, Case::Title);
            Traits::of_phrase(grammar.lexicon.entry(entries[0].0).lemma(), readings, lexemes)
        });
        Traits { ending, ..*traits }
    }

    pub fn label(&mut self, concepts: SmallVec<ConceptId, 2>) -> LexemeId {
        *self.labels.entry(concepts).or_insert_with_key(|concepts| self.lexemes.add_label(concepts))
    }

    pub fn translate(&mut self, stems: &[StemId]) -> Translation {
        if let Some(&known) = self.translated.get(stems) {
            return known;
        }
        let found =
            self.look_up(stems, |table, stems| (table.senses(stems), table.continues(stems)));
        let (mut senses, continues) = found.unwrap_or_default();
        senses.truncate(MOST_TRANSLATIONS);
        let lexeme = senses.first().map(|&(first, _)| {
            let pos = self.grammar.lexicon.synset(first).pos();
            self.lexemes.add(
                None,
                pos,
                senses.iter().map(|&(synset, prior)| (synset.into(), prior)),
            )
        });
        let translation = Translation { lexeme, continues };
        // Pairs of words that are no phrase are too many to keep.
        if translation.leads_anywhere() {
            self.translated.insert(stems.into(), translation);
        }
        translation
    }

    fn look_up<T>(&self, stems: &[StemId], ask: impl Fn(&Translations, &[&str]) -> T) -> Option<T> {
        let stems: SmallVec<&str, 4> = stems.iter().map(|&stem| self.stem(stem)).collect();
        Some(ask(self.translations.as_ref()?, &stems))
    }
}

impl Clitic {
    fn ending(surface: &str) -> Option<Self> {
        let (_, ending) = surface.rsplit_once(['\'', '’'])?;
        match ending.to_ascii_lowercase().as_str() {
            "s" => Some(Self::S),
            "ll" | "re" | "ve" | "d" | "m" => Some(Self::Auxiliary),
            _ => None,
        }
    }
}

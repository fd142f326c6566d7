//! The WordNet table, and light handles on its synsets, entries and senses.

use std::fmt;
use std::ops::Range;
use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};

use super::table::{self, Lists, Reader};
use super::{Dictionary, Pointer, Pos};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
        #[repr(transparent)]
        pub struct $name(pub u32);
    )*};
}

ids! {
    /// A synset's number, dense from 0, in order of part of speech and then offset.
    SynsetId,
    /// A lemma's number, dense from 0, in alphabetical order.
    LemmaId,
    /// An entry's number, dense from 0, in order of lemma and then part of speech.
    EntryId,
    /// A sense's number, dense from 0, in order of entry and then rank.
    SenseId,
}

/// How a word is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Case {
    /// Without capitals.
    Lower,
    /// With capitals and small letters, as a name is.
    Title,
    /// In capitals only, as an acronym is.
    Upper,
}

impl Case {
    /// The case of `word`.
    pub fn of(word: &str) -> Self {
        if !word.chars().any(char::is_uppercase) {
            Self::Lower
        } else if word.chars().any(char::is_lowercase) {
            Self::Title
        } else {
            Self::Upper
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct SynsetRow {
    pub pos: u8,
    pub supersense: u8,
    pub frames: u16,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct SenseRow {
    pub count: u16,
    pub lex_id: u8,
    pub case: u8,
}

/// A relation is its pointer above these many bits of target.
pub(super) const TARGET_BITS: u32 = 24;

pub(super) const LEMMA_BITS: u32 = 24;

/// WordNet's lemmas, senses, glosses and relations.
pub struct Lexicon {
    fingerprint: u64,
    /// The irregular inflections, and the entries of each.
    irregulars: Dictionary,
    exceptions: Lists<EntryId>,
    pub(super) lemmas: Dictionary,
    lemma_entries: &'static [u32],
    /// An entry's part of speech above [`LEMMA_BITS`] of its lemma.
    entry_lemmas: &'static [u32],
    entry_senses: &'static [u32],
    sense_synsets: &'static [SynsetId],
    senses: &'static [SenseRow],
    offsets: &'static [u32],
    synsets: &'static [SynsetRow],
    /// A synset's words, each followed by a tab, then its gloss.
    texts: Lists<u8>,
    relations: Lists<u32>,
}

impl Lexicon {
    /// The lexicon inside the program. Opening it reads a few headers and nothing else.
    pub fn embedded() -> &'static Self {
        static LEXICON: LazyLock<Lexicon> =
            LazyLock::new(|| Lexicon::open(table::embedded!("wordnet")));
        &LEXICON
    }

    pub(super) fn open(table: &'static [u8]) -> Self {
        let mut table = Reader(table);
        Self {
            irregulars: Dictionary::open(&mut table),
            exceptions: table.lists(),
            lemmas: Dictionary::open(&mut table),
            lemma_entries: table.array(),
            entry_lemmas: table.array(),
            entry_senses: table.array(),
            sense_synsets: table.array(),
            senses: table.array(),
            offsets: table.array(),
            synsets: table.array(),
            texts: table.lists(),
            relations: table.lists(),
            fingerprint: table.array()[0],
        }
    }

    /// A hash of the table. Ids mean the same in two lexicons with the same fingerprint.
    pub(crate) fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// The number of synsets.
    pub fn synset_count(&self) -> usize {
        self.synsets.len()
    }

    /// The number of lemmas.
    #[cfg(feature = "compile")]
    pub(crate) fn lemma_count(&self) -> usize {
        self.lemmas.len()
    }

    /// The synset with this id.
    pub fn synset(&self, id: SynsetId) -> Synset<'_> {
        Synset { lexicon: self, id }
    }

    /// Every synset, in order of id.
    pub fn synsets(&self) -> impl ExactSizeIterator<Item = Synset<'_>> {
        (0..self.synsets.len() as u32).map(|id| self.synset(SynsetId(id)))
    }

    /// The synset at this offset of Princeton's data file.
    pub fn synset_at(&self, pos: Pos, offset: u32) -> Option<Synset<'_>> {
        let start = self.synsets.partition_point(|row| row.pos < pos as u8);
        let end = self.synsets.partition_point(|row| row.pos <= pos as u8);
        let index = self.offsets[start..end].binary_search(&offset).ok()?;
        Some(self.synset(SynsetId((start + index) as u32)))
    }

    /// The entry with this id.
    pub fn entry(&self, id: EntryId) -> Entry<'_> {
        Entry { lexicon: self, id }
    }

    /// Every entry, in order of id.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = Entry<'_>> {
        (0..self.entry_lemmas.len() as u32).map(|id| self.entry(EntryId(id)))
    }

    /// The entry for exactly this lemma: lower case, with underscores between words.
    pub fn find(&self, lemma: &str, pos: Pos) -> Option<Entry<'_>> {
        self.entries_of(lemma).find(|entry| entry.pos() == pos)
    }

    /// The entries for exactly this lemma, one for each part of speech that it has.
    pub fn entries_of(&self, lemma: &str) -> impl Iterator<Item = Entry<'_>> + use<'_> {
        let ids = self.lemmas.find(lemma.as_bytes()).map_or(0..0, |id| {
            self.lemma_entries[id as usize]..self.lemma_entries[id as usize + 1]
        });
        ids.map(|id| self.entry(EntryId(id)))
    }

    /// The entries of which WordNet lists `form` as an irregular inflection.
    pub(super) fn exceptions(&self, form: &str) -> impl Iterator<Item = Entry<'_>> + use<'_> {
        let ids = self.irregulars.find(form.as_bytes()).map_or(&[][..], |n| self.exceptions.get(n));
        ids.iter().map(|&id| self.entry(id))
    }

    /// Every irregular inflection that WordNet lists, with its entry: *geese* and goose.
    pub(crate) fn irregular_forms(&self) -> impl Iterator<Item = (&'static str, Entry<'_>)> {
        (0..self.irregulars.len() as u32).flat_map(move |number| {
            let form = self.irregulars.text(number);
            self.exceptions.get(number).iter().map(move |&id| (form, self.entry(id)))
        })
    }

    /// The sense with this key, such as `bank%1:14:00::`.
    pub fn sense_by_key(&self, key: &str) -> Option<Sense<'_>> {
        let (lemma, _) = key.split_once('%')?;
        let mut senses = self.entries_of(lemma).flat_map(Entry::senses);
        senses.find(|sense| sense.key() == key)
    }
}

/// A set of synonyms. It displays as its offset and part of speech: `02084071-n`.
#[derive(Clone, Copy)]
pub struct Synset<'a> {
    lexicon: &'a Lexicon,
    /// Its number.
    pub id: SynsetId,
}

impl<'a> Synset<'a> {
    fn row(self) -> SynsetRow {
        self.lexicon.synsets[self.id.0 as usize]
    }

    fn words_and_gloss(self) -> (&'static str, &'static str) {
        let text = self.lexicon.texts.text(self.id.0);
        text.rsplit_once('\t').expect("a synset has a word")
    }

    /// Its part of speech.
    pub fn pos(self) -> Pos {
        Pos::ALL[usize::from(self.row().pos)]
    }

    /// Its offset in Princeton's data file, unique within its part of speech.
    pub fn offset(self) -> u32 {
        self.lexicon.offsets[self.id.0 as usize]
    }

    /// The number of its lexicographer file: one of 45 broad classes, such as animals.
    pub fn supersense(self) -> u8 {
        self.row().supersense
    }

    /// For a verb, a number shared by all that fit the same sentence frames.
    #[cfg(feature = "compile")]
    pub(crate) fn frame_class(self) -> u16 {
        self.row().frames
    }

    /// Its words as people write them, with capitals and spaces, in WordNet's order.
    pub fn words(self) -> impl Iterator<Item = &'static str> {
        self.words_and_gloss().0.split('\t')
    }

    /// The first of its words.
    pub fn label(self) -> &'static str {
        self.words().next().unwrap_or_default()
    }

    /// The senses of its words.
    pub fn senses(self) -> impl Iterator<Item = Sense<'a>> {
        self.words().filter_map(move |word| {
            let lemma = word.to_ascii_lowercase().replace(' ', "_");
            self.lexicon.find(&lemma, self.pos())?.sense_in(self.id)
        })
    }

    /// The definition, followed by any quoted examples.
    pub fn gloss(self) -> &'static str {
        self.words_and_gloss().1
    }

    /// The gloss up to its first example.
    pub fn definition(self) -> &'static str {
        let definition = self.gloss().split('"').next().unwrap_or_default();
        definition.trim_end_matches([' ', ';', ':', ','])
    }

    /// The gloss's examples, without their quotation marks.
    pub fn examples(self) -> impl Iterator<Item = &'static str> {
        self.gloss().split('"').skip(1).step_by(2)
    }

    /// Its relations, sorted by pointer and target. Every relation has its inverse, and those that
    /// WordNet draws between single words are given for the whole synset.
    pub fn relations(self) -> impl ExactSizeIterator<Item = (Pointer, SynsetId)> + use<> {
        self.lexicon.relations.get(self.id.0).iter().map(|packed| {
            let pointer = Pointer::ALL[(packed >> TARGET_BITS) as usize];
            (pointer, SynsetId(packed % (1 << TARGET_BITS)))
        })
    }

    /// Its direct hypernyms and instance hypernyms.
    pub fn parents(self) -> impl Iterator<Item = SynsetId> + use<> {
        self.relations()
            .take_while(|&(pointer, _)| pointer <= Pointer::InstanceHypernym)
            .map(|(_, parent)| parent)
    }

    /// Its direct hyponyms and instances.
    pub fn children(self) -> impl Iterator<Item = SynsetId> + use<> {
        self.relations()
            .filter(|(pointer, _)| matches!(pointer, Pointer::Hyponym | Pointer::InstanceHyponym))
            .map(|(_, child)| child)
    }

    /// Whether it is an adjective that is defined by its likeness to a more central one.
    pub(crate) fn is_satellite(self) -> bool {
        self.row().frames == SATELLITE
    }

    /// For a satellite adjective, the sense that heads its cluster.
    fn head(self) -> Option<Sense<'a>> {
        let mut relations = self.relations().filter(|_| self.is_satellite());
        let (_, head) = relations.find(|&(pointer, _)| pointer == Pointer::SimilarTo)?;
        self.lexicon.synset(head).senses().next()
    }
}

/// Adjectives have no frames, so this value of that field marks a satellite.
pub(super) const SATELLITE: u16 = u16::MAX;

impl fmt::Display for Synset<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:08}-{}", self.offset(), self.pos().letter())
    }
}

/// A lemma with one part of speech.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    lexicon: &'a Lexicon,
    /// Its number.
    pub id: EntryId,
}

impl<'a> Entry<'a> {
    /// The number of its lemma.
    pub(crate) fn lemma_id(self) -> LemmaId {
        LemmaId(self.lexicon.entry_lemmas[self.id.0 as usize] % (1 << LEMMA_BITS))
    }

    /// Its lemma, in lower case with underscores between words.
    pub fn lemma(self) -> &'static str {
        self.lexicon.lemmas.text(self.lemma_id().0)
    }

    /// Its part of speech.
    pub fn pos(self) -> Pos {
        Pos::ALL[(self.lexicon.entry_lemmas[self.id.0 as usize] >> LEMMA_BITS) as usize]
    }

    /// The numbers of its senses.
    pub(crate) fn sense_ids(self) -> Range<u32> {
        let (starts, index) = (self.lexicon.entry_senses, self.id.0 as usize);
        starts[index]..starts[index + 1]
    }

    /// The synsets of its senses, commonest first.
    pub fn synsets(self) -> &'static [SynsetId] {
        let Range { start, end } = self.sense_ids();
        &self.lexicon.sense_synsets[start as usize..end as usize]
    }

    /// Its senses, commonest first.
    pub fn senses(self) -> impl ExactSizeIterator<Item = Sense<'a>> + Clone {
        self.sense_ids().map(move |id| Sense { entry: self, id: SenseId(id) })
    }

    /// Its sense in this synset.
    pub fn sense_in(self, synset: SynsetId) -> Option<Sense<'a>> {
        self.senses().find(|sense| sense.synset().id == synset)
    }

    /// The [prior](Sense::prior) of each of its senses.
    pub fn priors(self) -> impl Iterator<Item = f32> {
        let weights = self.senses().map(Sense::smoothed_count);
        let total: f32 = weights.clone().sum();
        weights.map(move |weight| weight / total)
    }

    /// How often any of its senses was tagged in Princeton's corpora.
    pub fn tag_count(self) -> u32 {
        self.senses().map(Sense::tag_count).sum()
    }
}

/// One meaning of an entry.
#[derive(Clone, Copy)]
pub struct Sense<'a> {
    /// The entry that has this sense.
    pub entry: Entry<'a>,
    /// Its number.
    pub id: SenseId,
}

impl<'a> Sense<'a> {
    fn row(self) -> SenseRow {
        self.entry.lexicon.senses[self.id.0 as usize]
    }

    /// The synset that it belongs to.
    pub fn synset(self) -> Synset<'a> {
        let lexicon = self.entry.lexicon;
        lexicon.synset(lexicon.sense_synsets[self.id.0 as usize])
    }

    /// Its rank within its entry, from 1, as in `bank#2`.
    pub fn number(self) -> u32 {
        self.id.0 - self.entry.sense_ids().start + 1
    }

    /// How often it was tagged in Princeton's corpora.
    pub fn tag_count(self) -> u32 {
        self.row().count.into()
    }

    /// Its tag count, plus a little that falls with its rank.
    pub(crate) fn smoothed_count(self) -> f32 {
        self.tag_count() as f32 + 2.0 / self.number() as f32
    }

    /// How the lemma is written in this sense: *Turkey* the country, *turkey* the bird.
    pub fn case(self) -> Case {
        [Case::Lower, Case::Title, Case::Upper][usize::from(self.row().case)]
    }

    /// Its probability among its entry's senses, from tag counts smoothed by rank.
    pub fn prior(self) -> f32 {
        let mut priors = self.entry.priors();
        priors.nth(self.number() as usize - 1).unwrap_or_default()
    }

    /// Its sense key, such as `bank%1:14:00::`.
    pub fn key(self) -> String {
        let synset = self.synset();
        let (kind, head) = match synset.head() {
            Some(head) => (5, format!("{}:{:02}", head.entry.lemma(), head.row().lex_id)),
            None => (synset.pos() as u8 + 1, ":".to_owned()),
        };
        let (lemma, file, lex_id) = (self.entry.lemma(), synset.supersense(), self.row().lex_id);
        format!("{lemma}%{kind}:{file:02}:{lex_id:02}:{head}")
    }
}

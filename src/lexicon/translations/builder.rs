//! Collects the entries of lexicon files into one table.

use super::outcome::{Miss, Remark};
use super::{CERTAIN, Error, Link, MAX_WORDS, Report, joined, lmf, tables};
use crate::lexicon::{Lexicon, Pos, Sense, SynsetId};
use crate::text;

/// A word list's English word stands for its senses down to this share of the commonest.
const RAREST_SENSE: f32 = 0.1;

/// One side of a row.
pub(super) struct Phrase<'a> {
    written: &'a str,
    stems: Vec<u8>,
}

impl<'a> Phrase<'a> {
    /// `None` unless the text has words, and few enough of them.
    pub fn new(written: &'a str) -> Option<Self> {
        let words = text::tokens(written).take(MAX_WORDS + 1).count();
        (1..=MAX_WORDS)
            .contains(&words)
            .then(|| Self { written: written.trim(), stems: joined(&text::stems(written)) })
    }
}

pub(in crate::lexicon) struct Builder<'a> {
    pub(super) lexicon: &'a Lexicon,
    links: Vec<(Vec<u8>, u64)>,
    report: Report,
}

impl<'a> Builder<'a> {
    pub fn new(lexicon: &'a Lexicon) -> Self {
        Self { lexicon, links: Vec::new(), report: Report::default() }
    }

    /// Adds a file, whose content tells its format.
    pub fn read(&mut self, name: &str, text: &str) -> Result<(), Error> {
        let outcome = if text.trim_start().starts_with('<') {
            lmf::read(name, text, self)?
        } else {
            tables::read(name, text, self)?
        };
        outcome.report(name, &mut self.report)
    }

    /// The synset that an id such as `02084071-n` names.
    pub(super) fn synset(&self, id: &str) -> Option<SynsetId> {
        let (pos, offset) = parse_synset_id(id)?;
        Some(self.lexicon.synset_at(pos, offset)?.id)
    }

    /// Adds a wordnet's lemma.
    pub(super) fn add_lemma(&mut self, lemma: &str, synset: SynsetId) -> Result<(), Miss> {
        // Wordnets join words with underscores, and a few mark a suffix with a plus.
        let lemma = lemma.replace('_', " ").replace('+', "");
        let phrase =
            Phrase::new(&lemma).ok_or_else(|| Miss::Remark(Remark::NoPhrase, lemma.clone()))?;
        self.add_sense(&phrase, synset, 1.0);
        Ok(())
    }

    /// Adds a word list's pair, and returns whether WordNet has its English.
    pub(super) fn add_pair(&mut self, word: &Phrase, english: &Phrase) -> bool {
        for (from, to) in [(word, english), (english, word)] {
            self.add(Link::Pair.key(&from.stems, to.written.as_bytes()), 1.0);
        }
        let entries = self.lexicon.lookup(english.written);
        let senses: Vec<Sense> = entries.iter().flat_map(|entry| entry.senses()).collect();
        // An entry's count makes its parts of speech comparable.
        let weight = |sense: &Sense| sense.prior() * (sense.entry.tag_count() + 2) as f32;
        let commonest = senses.iter().map(weight).fold(0.0, f32::max);
        for sense in senses.iter().filter(|sense| weight(sense) >= RAREST_SENSE * commonest) {
            self.add_sense(word, sense.synset().id, weight(sense) / commonest);
        }
        !senses.is_empty()
    }

    fn add_sense(&mut self, phrase: &Phrase, synset: SynsetId, weight: f32) {
        let synset = synset.0.to_be_bytes();
        self.add(Link::Sense.key(&phrase.stems, &synset), weight);
        self.add(Link::Word.key(&synset, phrase.written.as_bytes()), weight);
    }

    fn add(&mut self, key: Vec<u8>, weight: f32) {
        self.links.push((key, (weight * CERTAIN).round() as u64));
    }

    pub fn finish(mut self) -> (Vec<u8>, Report) {
        self.links.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.cmp(&a.1)));
        self.links.dedup_by(|a, b| a.0 == b.0);
        let table = fst::Map::from_iter(self.links).expect("the keys are sorted and distinct");
        (table.into_fst().into_inner(), self.report)
    }
}

/// The part of speech and offset that end an id: `02084071-n`, `omw-ta-02084071-n`.
pub(super) fn parse_synset_id(id: &str) -> Option<(Pos, u32)> {
    let mut parts = id.rsplit('-');
    let pos = Pos::from_letter(parts.next()?.parse::<char>().ok()?.to_ascii_lowercase())?;
    Some((pos, parts.next()?.parse().ok()?))
}

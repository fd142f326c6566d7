//! Stand-ins in another language: the words that lexicons give for a term or for its senses.
//!
//! Documents also match through their concepts, but those are only the senses that won in context.
//! Across languages no typed word is there to fall back on, so the words themselves are looked for.

use std::collections::BTreeMap;

use crate::index::{self, Index, Term};
use crate::lexicon::{Lexicon, SynsetId, Translations};
use crate::query::{Kind, Query, StandIn, Target, Unit};
use crate::text::{self, Script};

/// A sense is translated if it is this probable beside the most probable one.
const LEAST_SHARE: f32 = 0.04;
/// What a word for the same sense is worth beside one that a word list gives for the word itself.
const THROUGH_SENSE: f32 = 0.7;
const MAX_TRANSLATIONS: usize = 12;

/// Phrases as written, each with how surely it translates the query's.
type Phrases = Vec<(String, f32)>;

pub fn add_translations(query: &mut Query, index: &Index) -> index::Result<()> {
    let translations = index.translations();
    let paired =
        |stems: &[String]| translations.pairs(stems).into_iter().map(|phrase| (phrase, 1.0));
    for (number, unit) in query.units.iter().enumerate() {
        let mut phrases = through_senses(unit, translations);
        if !unit.chosen {
            phrases.extend(paired(&text::stems(&unit.text)));
        }
        let found = stand_in(phrases, Some(number), index)?;
        for &term in &unit.terms {
            query.terms[term].stand_ins.extend(found.clone());
        }
    }
    for term in query.terms.iter_mut().filter(|term| term.unit.is_none()) {
        let phrases = paired(std::slice::from_ref(&term.stem)).collect();
        term.stand_ins.extend(stand_in(phrases, None, index)?);
    }
    Ok(())
}

fn through_senses(unit: &Unit, translations: &Translations) -> Phrases {
    let script = Script::of(&unit.text);
    let mut phrases = Phrases::new();
    for &(concept, probability) in &unit.senses {
        let share = probability / unit.senses[0].1;
        let Some(synset) = concept.synset().filter(|_| share >= LEAST_SHARE) else {
            continue;
        };
        let words = match script {
            Script::Latin => translations.words(synset),
            _ => english_words(synset),
        };
        phrases.extend(
            words.into_iter().map(|(word, weight)| (word, THROUGH_SENSE * share.sqrt() * weight)),
        );
    }
    phrases
}

/// A synset's words, each with the chance that it has this sense.
fn english_words(synset: SynsetId) -> Phrases {
    let senses = Lexicon::embedded().synset(synset).senses();
    senses.map(|sense| (sense.entry.lemma().to_owned(), sense.prior())).collect()
}

/// The phrases that the index may hold, as one stand-in.
fn stand_in(
    phrases: Phrases,
    unit: Option<usize>,
    index: &Index,
) -> index::Result<Option<StandIn>> {
    let mut best = BTreeMap::<_, f32>::new();
    for (phrase, weight) in phrases {
        let stems = text::stems(&phrase);
        if !stems.iter().all(|stem| text::is_stop_word(stem))
            && index.doc_freq(Term::Stem(&stems[0]))? > 0
        {
            let known = best.entry(stems).or_default();
            *known = known.max(weight);
        }
    }
    let mut best = Vec::from_iter(best);
    best.sort_by(|a, b| b.1.total_cmp(&a.1));
    let best = best.into_iter().take(MAX_TRANSLATIONS);
    let members: Vec<_> = best.map(|(stems, weight)| (Target::Stems(stems), weight)).collect();
    let stand_in = StandIn { unit, ..StandIn::new(Kind::Translation, 1.0, members) };
    Ok((!stand_in.members.is_empty()).then_some(stand_in))
}

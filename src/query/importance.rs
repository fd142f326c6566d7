//! How much each English word of a query says about what is wanted, whatever the collection.
//!
//! A collection's idf cannot tell that *possible*, *want* or *describe* are mere framing when few of
//! its documents happen to use them. The lexicon can.

use super::{Query, TYPED_WEIGHT, Unit};
use crate::lexicon::{Lexicon, Pos};
use crate::ontology::ConceptId;
use crate::text::Script;

/// Beside a noun or an adjective.
const VERB_OR_ADVERB: f32 = 0.8;
/// A capitalised word within a query that is mostly in lower case.
const NAME: f32 = 1.3;
/// A repeated word counts for its repeats raised to this power.
const REPEAT_POWER: f32 = 0.7;

pub fn weigh(query: &mut Query) {
    let is_capitalised = |text: &str| text.starts_with(char::is_uppercase);
    let capitalised = query.terms.iter().filter(|term| is_capitalised(&term.text)).count();
    let capitals_mark_names = capitalised * 3 <= query.terms.len() * 2;
    let mut repeats = vec![0f32; query.terms.len()];
    query.sequence.iter().for_each(|&term| repeats[term] += 1.0);
    for (place, (term, repeats)) in query.terms.iter_mut().zip(repeats).enumerate() {
        term.importance = repeats.powf(REPEAT_POWER - 1.0);
        // The user's emphasis outranks any guess.
        let is_emphasised = term.weight > repeats * TYPED_WEIGHT + 0.1;
        if term.script == Script::Latin && !is_emphasised {
            let verbal = term.unit.map_or(0.0, |unit| chance_of_verb_or_adverb(&query.units[unit]));
            let is_name = capitals_mark_names && place > 0 && is_capitalised(&term.text);
            term.importance *= term.key.rarity().sqrt()
                * (1.0 - verbal * (1.0 - VERB_OR_ADVERB))
                * if is_name { NAME } else { 1.0 };
        }
    }
}

fn chance_of_verb_or_adverb(unit: &Unit) -> f32 {
    let pos = |sense: ConceptId| Some(Lexicon::embedded().synset(sense.synset()?).pos());
    let verbal = unit
        .senses
        .iter()
        .filter(|&&(sense, p)| p > 0.0 && matches!(pos(sense), Some(Pos::Verb | Pos::Adverb)));
    verbal.map(|(_, probability)| probability).sum()
}

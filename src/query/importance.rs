//! How much each of a query's words says about what is wanted, apart from how rare it is in the collection.

use super::Query;
use crate::annotate::UnitKind;
use crate::lexicon::{Lexicon, Pos};
use crate::text::Script;
use crate::themes::knob;

pub fn weigh(query: &mut Query) {
    let capitals = query.terms.iter().filter(|term| term.text.starts_with(char::is_uppercase)).count();
    let n = query.terms.len();
    for (place, term) in query.terms.iter_mut().enumerate().filter(|(_, term)| term.script == Script::Latin) {
        let unit = term.unit.map(|unit| &query.units[unit]);
        let mut factor = 1.0;
        if let Some(unit) = unit {
            factor = unit.senses.iter().map(|&(sense, p)| p * match sense.synset().map(|id| Lexicon::embedded().synset(id).pos()) {
                Some(Pos::Verb) => knob!("VERB", 1.0),
                Some(Pos::Adverb) => knob!("VERB", 1.0) * knob!("ADV", 1.0),
                Some(Pos::Adjective) => knob!("ADJ", 1.0),
                _ => 1.0,
            }).sum();
            if unit.kind == UnitKind::Compound {
                factor *= knob!("COMPOUND", 1.0);
            }
        }
        factor *= term.key.rarity().min(knob!("RARE_CAP", 1.0)).powf(knob!("RARE", 0.0));
        if capitals * 3 <= n * 2 && term.text.starts_with(char::is_uppercase) && place > 0 {
            factor *= knob!("CAPS", 1.0);
        }
        factor *= (1.0 + place as f32 / 4.0).powf(-knob!("DECAY", 0.0));
        factor *= (term.weight / 0.6).powf(knob!("QTF", 1.0) - 1.0);
        term.weight *= factor;
    }
}

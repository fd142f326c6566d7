//! Describes how a query was understood, and what a score is made of.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;

use crate::annotate::UnitKind;
use crate::index::{self, Index};
use crate::lexicon::{Lexicon, StemKey};
use crate::ontology::{ConceptId, Ontology};
use crate::query::{Query, Target, Term, Unit};
use crate::rank::{
    Correction, QueryWord, Ranked, SenseUse, Share, Signal, Signals, Understood, UnderstoodTerm,
};

/// Longer queries give their words enough context, and counting takes a pass over each sense's
/// postings.
const MAX_TERMS_FOR_COUNTS: usize = 4;
const STAND_INS_SHOWN: usize = 6;

/// The signals that add to a score, largest first.
pub fn shares(ranked: &Ranked, weights: &Signals, is_keyword: bool) -> Vec<Share> {
    let Some(signals) = &ranked.signals else {
        return vec![Share { signal: is_keyword.then_some(Signal::Words), share: ranked.score }];
    };
    let share = |&signal| Share { signal: Some(signal), share: signals[signal] * weights[signal] };
    let mut shares: Vec<_> =
        Signal::ALL.iter().map(share).filter(|share| share.share != 0.0).collect();
    shares.sort_by(|a, b| b.share.total_cmp(&a.share));
    shares
}

pub fn corrections(query: &Query) -> Vec<Correction> {
    let correction = |term: &Term| {
        Some(Correction { typed: term.text.clone(), searched: term.correction.clone()? })
    };
    query.terms.iter().filter_map(correction).collect()
}

pub fn words(query: &Query, index: &Index) -> index::Result<Vec<QueryWord>> {
    let word = |unit: &Unit| {
        let counts = (query.terms.len() <= MAX_TERMS_FOR_COUNTS)
            .then(|| count_senses(unit, query, index))
            .transpose()?;
        let mut senses = Vec::new();
        for (place, &(concept, probability)) in unit.senses.iter().enumerate() {
            let documents = counts.as_ref().map(|counts| counts[place]);
            let searched = place < unit.likely_senses().len();
            if searched || documents > Some(0) {
                let name = index.ontology().sense_name(&unit.text, concept);
                senses.push(SenseUse {
                    name,
                    gloss: gloss(concept, index.ontology()),
                    probability,
                    searched,
                    documents,
                });
            }
        }
        senses[1..].sort_by_key(|sense| std::cmp::Reverse(sense.documents));
        Ok(QueryWord {
            text: unit.text.clone(),
            start: unit.span.start,
            end: unit.span.end,
            chosen: unit.chosen,
            senses,
        })
    };
    query.units.iter().filter(|unit| unit.kind != UnitKind::Part).map(word).collect()
}

/// For each of a unit's senses, how many documents hold both the word and that sense.
fn count_senses(unit: &Unit, query: &Query, index: &Index) -> index::Result<Vec<usize>> {
    let mut has_word = FixedBitSet::with_capacity(index.lengths().len());
    let holders = query.terms[unit.terms[0]].holders.postings(index)?;
    has_word.extend(holders.iter().map(|posting| posting.doc as usize));
    let count = |&(concept, _): &(ConceptId, f32)| {
        let postings = query.holders(&Target::Concept(concept), index)?.postings(index)?;
        Ok(postings.iter().filter(|posting| has_word[posting.doc as usize]).count())
    };
    unit.senses.iter().map(count).collect()
}

fn gloss(concept: ConceptId, ontology: &Ontology) -> String {
    match concept.synset() {
        Some(synset) => Lexicon::embedded().synset(synset).definition().into(),
        None => ontology.labels(concept).take(STAND_INS_SHOWN).collect::<Vec<_>>().join(", "),
    }
}

pub fn understood(query: &Query, index: &Index) -> Understood {
    let ontology = index.ontology();
    // A stem such as `pulmonari` is shown as a word, or not at all.
    let word = |stem: &String| {
        let is_word = || !Lexicon::embedded().lookup(stem).is_empty();
        index
            .model()
            .spelling(StemKey::of(stem))
            .map(String::from)
            .or_else(|| is_word().then(|| stem.clone()))
    };
    let term = |term: &Term| {
        let mut stand_ins = BTreeMap::<_, Vec<String>>::new();
        for stand_in in &term.stand_ins {
            let names = stand_ins.entry(stand_in.kind).or_default();
            for (target, _) in stand_in.members.iter().take(STAND_INS_SHOWN) {
                let name = match target {
                    Target::Concept(concept) => ontology
                        .labels(*concept)
                        .find(|label| !label.eq_ignore_ascii_case(&term.normal))
                        .map(String::from),
                    Target::Stems(stems) => stems
                        .iter()
                        .map(word)
                        .collect::<Option<Vec<_>>>()
                        .map(|words| words.join(" ")),
                };
                let is_new = |name: &String| names.len() < STAND_INS_SHOWN && !names.contains(name);
                names.extend(name.filter(is_new));
            }
        }
        stand_ins.retain(|_, names| !names.is_empty());
        UnderstoodTerm {
            text: term.text.clone(),
            stem: term.stem.clone(),
            weight: term.weight,
            stand_ins,
        }
    };
    Understood {
        terms: query.terms.iter().map(term).collect(),
        added: query.added.clone(),
        expansion: query.expansion(),
    }
}

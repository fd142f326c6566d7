//! Weighs a query's terms and stand-ins by the collection, and chooses whose postings to read.

use super::bm25::Bm25;
use super::weights::reach;
use crate::index::{self, Holders, Index, Term};
use crate::query::{Query, Target};

/// Once the typed words have this many postings, the candidates are theirs or a rare stand-in's.
const CROWD: usize = 2000;
/// How many postings of stand-ins are then read, the most promising first. The other stand-ins still count
/// in reranking.
const STAND_IN_POSTINGS: usize = 4000;

/// A term's best stand-in is read in any case if it is this many times as common as the word.
const SELDOM_TYPED: usize = 20;

/// Where the user chose a sense, the bare word is worth this much, so that documents in that sense
/// become the candidates even if it is a rare one.
const ANY_SENSE: f32 = 0.25;

pub struct Plan {
    pub terms: Vec<TermWorth>,
    /// For each term, the typed word and then the stand-ins to read.
    pub sources: Vec<Vec<Source>>,
}

/// The most that a term can earn.
pub struct TermWorth {
    /// Its weight times its idf.
    pub typed: f32,
    /// Whether any document holds the word itself.
    pub is_held: bool,
    /// Through each stand-in: that times its strength, or less if it is commoner than the word.
    pub stand_ins: Vec<f32>,
}

/// Postings that earn a term something.
pub struct Source {
    pub holders: Holders,
    pub worth: f32,
    /// How much one occurrence counts.
    pub scale: f32,
}

/// A filter may leave few of a crowd, so with one every stand-in is read.
pub fn plan(index: &Index, query: &Query, bm25: Bm25, is_filtered: bool) -> index::Result<Plan> {
    let (mut terms, mut sources, mut optional) = (Vec::new(), Vec::new(), Vec::new());
    for (number, term) in query.terms.iter().enumerate() {
        let holders = index.holders(Term::Stem(&term.stem))?;
        let (idf, weight) = (bm25.idf(holders.len()), term.weight * term.importance);
        let is_chosen = term.unit.is_some_and(|unit| query.units[unit].chosen);
        sources.push(vec![Source {
            holders,
            worth: weight * idf * if is_chosen { ANY_SENSE } else { 1.0 },
            scale: 1.0,
        }]);
        let mut stand_ins = Vec::with_capacity(term.stand_ins.len());
        for stand_in in &term.stand_ins {
            let (start, mut holding) = (optional.len(), 0);
            for &(ref target, scale) in &stand_in.members {
                let holders = match target {
                    Target::Concept(concept) => index.holders(Term::Concept(*concept))?,
                    Target::Stems(stems) => index.phrase_holders(stems)?,
                };
                holding += holders.len();
                if stand_in.finds && holders.len() > 0 {
                    optional.push((number, Source { holders, worth: 0.0, scale }));
                }
            }
            let worth = weight * stand_in.strength * idf.min(bm25.idf(holding));
            optional[start..]
                .iter_mut()
                .for_each(|(_, source)| source.worth = reach(stand_in.kind) * worth);
            stand_ins.push(worth);
        }
        terms.push(TermWorth {
            typed: weight * idf,
            is_held: sources[number][0].holders.len() > 0,
            stand_ins,
        });
    }
    let typed: usize = sources.iter().map(|sources| sources[0].holders.len()).sum();
    let mut budget = if typed < CROWD || is_filtered || query.units.iter().any(|unit| unit.chosen) {
        usize::MAX
    } else {
        STAND_IN_POSTINGS
    };
    let promise = |(_, source): &(usize, Source)| {
        source.worth * bm25.saturation(source.scale, index.mean_length())
    };
    optional.sort_by(|a, b| promise(b).total_cmp(&promise(a)));
    for (term, source) in optional {
        let is_needed = sources[term].len() == 1
            && sources[term][0].holders.len() * SELDOM_TYPED <= source.holders.len();
        if source.holders.len() <= budget || is_needed {
            budget = budget.saturating_sub(source.holders.len());
            sources[term].push(source);
        }
    }
    Ok(Plan { terms, sources })
}

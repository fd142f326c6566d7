//! Weighs a query's terms and stand-ins by the collection, and chooses whose postings to read.

use crate::index::{self, Holders};
use crate::query::Term;
use crate::rank::Request;

/// Once the typed words have this many postings, the candidates are theirs or a rare stand-in's.
const CROWD: usize = 2000;
/// How many postings of stand-ins are then read, the most promising first. The other stand-ins
/// still count in reranking.
const STAND_IN_POSTINGS: usize = 4000;

/// A term's best stand-in is read in any case if it is this many times as common as the word.
const SELDOM_TYPED: usize = 20;

/// Where the user chose a sense, the bare word is worth this much, so that documents in that sense
/// become the candidates even if it is a rare one.
const ANY_SENSE: f32 = 0.25;

/// Both lists are in step with the query's terms.
pub struct Plan {
    pub terms: Vec<TermWorth>,
    pub sources: Vec<Sources>,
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

/// What earns a term something in the first stage.
pub struct Sources {
    /// The worth of the word's own postings.
    pub typed: f32,
    pub stand_ins: Vec<Source>,
}

/// The postings of one member of a stand-in.
pub struct Source {
    pub holders: Holders,
    pub worth: f32,
    /// How much one occurrence counts.
    pub scale: f32,
}

impl Plan {
    pub fn new(request: Request, is_filtered: bool) -> index::Result<Self> {
        let query = request.query;
        let (mut terms, mut sources) = (Vec::new(), Vec::new());
        for term in &query.terms {
            let (worth, stand_ins) = weigh(term, request)?;
            let typed = worth.typed * if query.is_chosen(term) { ANY_SENSE } else { 1.0 };
            sources.push(Sources { typed, stand_ins });
            terms.push(worth);
        }
        if is_crowded(request, is_filtered) {
            keep_most_promising(&mut sources, request);
        }
        Ok(Self { terms, sources })
    }
}

/// What a term can earn, and the postings of all its stand-ins that can make a hit.
fn weigh(term: &Term, request: Request) -> index::Result<(TermWorth, Vec<Source>)> {
    let Request { index, query, bm25, .. } = request;
    let (idf, weight) = (bm25.idf(term.holders.len()), term.weight * term.importance);
    let (mut stand_ins, mut sources) = (Vec::with_capacity(term.stand_ins.len()), Vec::new());
    for stand_in in &term.stand_ins {
        let (start, mut holding) = (sources.len(), 0);
        for &(ref target, scale) in &stand_in.members {
            let holders = query.holders(target, index)?;
            holding += holders.len();
            if stand_in.finds && !holders.is_empty() {
                sources.push(Source { holders, worth: 0.0, scale });
            }
        }
        let worth = weight * stand_in.strength * idf.min(bm25.idf(holding));
        sources[start..].iter_mut().for_each(|source| source.worth = stand_in.kind.reach() * worth);
        stand_ins.push(worth);
    }
    Ok((TermWorth { typed: weight * idf, is_held: !term.holders.is_empty(), stand_ins }, sources))
}

/// Whether the typed words alone give candidates enough. A filter or a chosen sense may leave few.
fn is_crowded(Request { query, .. }: Request, is_filtered: bool) -> bool {
    !is_filtered
        && !query.terms.iter().any(|term| query.is_chosen(term))
        && query.terms.iter().map(|term| term.holders.len()).sum::<usize>() >= CROWD
}

fn keep_most_promising(all: &mut [Sources], Request { index, query, bm25, .. }: Request) {
    let mut queue = Vec::new();
    for (term, sources) in all.iter().enumerate() {
        queue.extend(sources.stand_ins.iter().enumerate().map(|(place, source)| {
            (source.worth * bm25.saturation(source.scale, index.mean_length()), term, place)
        }));
    }
    queue.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut budget, mut is_served) = (STAND_IN_POSTINGS, vec![false; all.len()]);
    for (_, term, place) in queue {
        let source = &mut all[term].stand_ins[place];
        let postings = source.holders.len();
        let is_needed =
            !is_served[term] && query.terms[term].holders.len() * SELDOM_TYPED <= postings;
        if postings <= budget || is_needed {
            (budget, is_served[term]) = (budget.saturating_sub(postings), true);
        } else {
            source.worth = 0.0;
        }
    }
    all.iter_mut().for_each(|sources| sources.stand_ins.retain(|source| source.worth > 0.0));
}

//! Fuzzy description-logic retrieval (Yu and Zhang): pages about the individuals that satisfy a
//! constraint, and about the aspects asked for.

use foldhash::HashMap;
use serde::Serialize;

use crate::index::{self, DocId, Index, Term};
use crate::ontology::facts::{self, Words};
use crate::query::conditions::Conditions;
use crate::query::{MAX_QUERY_BYTES, Mode, Query, Syntax};
use crate::rank::conditions::grades::Grades;
use crate::rank::filter::Filter;
use crate::rank::{Error, Options, Ranked, Result, Results, Searcher};

const INDIVIDUALS_LISTED: usize = 50;
const WORDS_HIGHLIGHTED: usize = 200;

/// The individuals that satisfy the constraints of a search.
#[derive(Debug, Serialize)]
pub struct About {
    /// How many there are.
    pub total: usize,
    /// The names of the first few, in alphabetical order.
    pub individuals: Vec<String>,
}

/// The two degrees whose lesser is a hit's score.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Evidence {
    /// How far it is about the individuals, from 0 to 1.
    pub object: f64,
    /// How far it is about its best aspect, if any were asked for.
    pub aspect: Option<f64>,
}

impl Searcher {
    /// [`search`](Self::search), for options that have constraints. The query is one more aspect.
    pub(in crate::rank) fn search_about(
        &mut self,
        query: &Query,
        options: &Options,
    ) -> Result<Results> {
        let index = &self.index().clone();
        check(options)?;
        let (about, objects, mut notes) = resolve(index, &options.about)?;
        let aspects = aspects(query, options)?;
        let (filter, mut grades) = (Filter::new(index, query, options)?, None);
        if let Some(text) = &options.conditions {
            let conditions = Conditions::read(text, index, &mut self.annotator)?;
            notes.extend(conditions.notes);
            grades = Some(Grades::of(index, &conditions.requirements)?);
        }
        let accept =
            |doc| grades.as_ref().is_none_or(|all| all.matches(doc)) && filter.accepts(doc);
        let mut pages = degrees(index, &objects, &aspects, accept)?;
        let total = pages.len();
        keep_best(&mut pages, options.depth(), index);
        let ranked: Vec<_> =
            pages.iter().map(|&(doc, evidence)| Ranked::new(doc, evidence.score())).collect();

        let keyword = Options { mode: Mode::Keyword, ..Options::default() };
        let shown =
            self.understand(&heaviest_words(&objects, &aspects), Syntax::Plain, &keyword)?;
        let unexplained = Options { explain: false, ..options.clone() };
        let mut results = self.present(&shown, &ranked, total, &unexplained)?;
        for (hit, &(_, evidence)) in results.hits.iter_mut().zip(options.page(&pages)) {
            hit.evidence = Some(Evidence { object: evidence.object.min(1.0), ..evidence });
        }
        Ok(Results {
            query: query.text.clone(),
            words: Vec::new(),
            about: Some(about),
            notes,
            ..results
        })
    }
}

impl Evidence {
    fn score(self) -> f32 {
        self.object.min(self.aspect.unwrap_or(1.0)).min(1.0) as f32
    }
}

fn check(options: &Options) -> Result<()> {
    let length = options.about.iter().chain(&options.aspects).map(|text| text.len() + 1).sum();
    if length > MAX_QUERY_BYTES {
        return Err(Error::QueryTooLong(length));
    }
    if options.relax.is_some() {
        let cause = "a search about individuals cannot be relaxed";
        return Err(facts::Error::Unfit(cause.into()).into());
    }
    Ok(())
}

/// The individuals of all constraints, the evidence for each constraint, and what to tell the user.
fn resolve(index: &Index, constraints: &[String]) -> Result<(About, Vec<Words>, Vec<String>)> {
    let facts = index.facts()?;
    let (mut individuals, mut objects, mut notes) = (Vec::new(), Vec::new(), Vec::new());
    if facts.is_empty() {
        let cure = "add an RDF file that describes some with `porul index --ontology`";
        notes.push(format!("the index has no individuals; {cure}"));
    }
    for text in constraints {
        let constraint = facts.constraint(text)?;
        notes.extend(constraint.notes);
        if constraint.individuals.is_empty() {
            notes.push(format!("no individual satisfies {text:?}, so its words were searched for"));
        }
        individuals.extend(constraint.individuals);
        objects.push(constraint.evidence);
    }
    individuals.sort_unstable();
    individuals.dedup();
    let total = individuals.len();
    let individuals =
        individuals.into_iter().take(INDIVIDUALS_LISTED).map(|(name, _)| name).collect();
    Ok((About { total, individuals }, objects, notes))
}

fn aspects(query: &Query, options: &Options) -> Result<Vec<Words>> {
    let typed: Vec<_> = query.terms.iter().map(|term| term.text.as_str()).collect();
    let typed = Some(typed.join(" ")).filter(|text| !text.is_empty());
    options.aspects.iter().chain(&typed).map(|text| aspect(text)).collect()
}

fn aspect(text: &str) -> Result<Words> {
    let mut direction = Words::new();
    facts::add_direction(&mut direction, 1.0, facts::words(text));
    if direction.is_empty() {
        return Err(
            facts::Error::Unfit(format!("the aspect {text:?} has no word to search for")).into()
        );
    }
    Ok(direction)
}

/// Leaves the best `depth` pages, in order.
fn keep_best(pages: &mut Vec<(DocId, Evidence)>, depth: usize, index: &Index) {
    // Large classes take many pages to 1, so the sum before its cap breaks ties.
    let uncapped = |&(doc, evidence): &(DocId, Evidence)| Ranked::new(doc, evidence.object as f32);
    let order = |a: &(DocId, Evidence), b: &(DocId, Evidence)| {
        b.1.score().total_cmp(&a.1.score()).then_with(|| uncapped(a).order(&uncapped(b), index))
    };
    if pages.len() > depth {
        pages.select_nth_unstable_by(depth, order);
        pages.truncate(depth);
    }
    pages.sort_unstable_by(order);
}

/// Each page with a score above 0. The best of `min(object, aspect)` over all pairs is the lesser
/// of the best object and the best aspect.
fn degrees(
    index: &Index,
    objects: &[Words],
    aspects: &[Words],
    is_allowed: impl Fn(DocId) -> bool,
) -> index::Result<Vec<(DocId, Evidence)>> {
    let (by_object, by_aspect) = (best_products(index, objects)?, best_products(index, aspects)?);
    let matches = |&doc: &DocId| {
        by_object[doc as usize] > 0.0
            && (aspects.is_empty() || by_aspect[doc as usize] > 0.0)
            && is_allowed(doc)
    };
    let (mut counts, mut words) = (HashMap::default(), Vec::new());
    let evidence = |doc: DocId| {
        index.record(doc).read_words(usize::MAX, &mut words);
        words.iter().for_each(|&word| *counts.entry(word).or_insert(0u64) += 1);
        let square: u64 = counts.drain().map(|(_, count)| count * count).sum();
        let length = (square.max(1) as f64).sqrt();
        let aspect = (!aspects.is_empty()).then(|| by_aspect[doc as usize] / length);
        (doc, Evidence { object: by_object[doc as usize] / length, aspect })
    };
    Ok(index.docs().filter(matches).map(evidence).collect())
}

/// For each document, the greatest dot product of its term frequencies with any of the vectors.
fn best_products(index: &Index, vectors: &[Words]) -> index::Result<Vec<f64>> {
    let mut best = vec![0f64; index.lengths().len()];
    for vector in vectors {
        let mut products = vec![0.0; best.len()];
        for (stem, (_, weight)) in vector {
            for posting in index.postings(Term::Stem(stem))? {
                products[posting.doc as usize] += weight * f64::from(posting.frequency);
            }
        }
        best.iter_mut().zip(products).for_each(|(best, product)| *best = best.max(product));
    }
    Ok(best)
}

fn heaviest_words(objects: &[Words], aspects: &[Words]) -> String {
    let mut evidence: Vec<_> = objects.iter().flat_map(Words::values).collect();
    evidence.sort_by(|a, b| b.1.total_cmp(&a.1));
    let words =
        aspects.iter().flat_map(Words::values).chain(evidence).map(|(word, _)| word.as_str());
    words
        .filter(|word| word.len() <= crate::text::MAX_STEM_BYTES)
        .take(WORDS_HIGHLIGHTED)
        .collect::<Vec<_>>()
        .join(" ")
}

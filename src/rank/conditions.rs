//! Chooses and orders documents under `--where` and `--relax`, and says how each hit fits.

use std::cell::RefCell;

use fixedbitset::FixedBitSet;
use serde::Serialize;
use serde_json::{Map, Value};

use super::grades::Grades;
use super::relax::{self, Relax, Relaxation, Relaxed};
use super::{Options, RERANK_DEPTH, Ranked, Result, Results, Searcher, themed};
use crate::index::{DocId, Index, columns};
use crate::ontology::Degrees;
use crate::query::Query;
use crate::query::conditions::{Conditions, Requirement};

/// How a hit meets the conditions of a search.
#[derive(Debug, Serialize)]
pub struct Fit {
    /// Which group of the results it is in.
    pub tier: Tier,
    /// Its grades for each condition, in the order written.
    pub conditions: Vec<ConditionGrade>,
    /// The condition that holds it back most, unless it meets all of them fully.
    pub weakest: Option<String>,
    /// What was widened to reach it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relaxed: Option<Relaxed>,
}

/// A group of results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    /// Its necessity is above 0.
    Certain,
    /// Only its possibility is above 0.
    Possible,
    /// It meets a wider query.
    Relaxed,
}

/// A hit's grades for one condition, after the condition's importance.
#[derive(Debug, Serialize)]
pub struct ConditionGrade {
    /// As it would be typed alone.
    pub condition: String,
    /// The field that it tests.
    pub field: String,
    /// The hit's items in that field. The title and text are not repeated here.
    pub values: Vec<Value>,
    /// How certainly and how possibly the hit meets it.
    #[serde(flatten)]
    pub degrees: Degrees,
}

impl Searcher {
    /// [`search`](Self::search), for options that have conditions or ask for relaxation.
    pub(super) fn search_graded(&mut self, query: &Query, options: &Options) -> Result<Results> {
        let index = &self.index().clone();
        let Conditions { requirements, mut notes } = match &options.conditions {
            Some(text) => Conditions::read(text, index, self.annotator())?,
            None => Conditions::default(),
        };
        let live = index.live();
        let allowed = self.allowed(query, options, &live)?;
        let grades = Grades::of(index, &requirements, &allowed)?;
        let request = relax::Request {
            index,
            query,
            requirements: &requirements,
            grades: &grades,
            live: &live,
            allowed,
        };
        let mut relaxation = options
            .relax
            .as_ref()
            .map(|relax| Relaxation::of(request, relax))
            .transpose()?
            .flatten();
        if relaxation.as_ref().is_some_and(|relaxation| relaxation.total() == 0) {
            notes.push("no document has every term, however far they may be widened".into());
            // Partial matches are better than none, unless the user has set bounds that they break.
            relaxation.take_if(|_| !options.relax.as_ref().is_some_and(Relax::is_bounded));
        }

        let unscored = |(doc, score)| Ranked { doc, score, signals: None };
        let depth = options.depth();
        let (ranked, total) = match &relaxation {
            Some(relaxation) => (
                relaxation
                    .best(depth)
                    .into_iter()
                    .map(|(doc, cost)| unscored((doc, 1.0 / (1.0 + cost as f32))))
                    .collect(),
                relaxation.total(),
            ),
            None if requirements.is_empty() => self.rank(query, options, depth, None)?,
            None if query.text.trim().is_empty()
                || query.terms.is_empty() && !query.excluded.is_empty() =>
            {
                let best = grades.best(index, depth);
                (
                    best.into_iter()
                        .map(|doc| unscored((doc, score(grades.of_document(doc)))))
                        .collect(),
                    grades.matching().count(),
                )
            }
            // The depth does not follow the page asked for, so that pages of one list agree.
            None => self.rank_in_tiers(query, options, &grades, depth.max(RERANK_DEPTH))?,
        };

        let mut results = self.results(query, &ranked, total, options)?;
        for (hit, &Ranked { doc, .. }) in
            results.hits.iter_mut().zip(ranked.iter().skip(options.offset))
        {
            let relaxed = relaxation
                .as_ref()
                .map(|relaxation| relaxation.explain(doc, self.annotator()))
                .transpose()?;
            if !requirements.is_empty() {
                hit.degrees = grades.of_document(doc);
            }
            hit.fit = (relaxed.is_some() || !requirements.is_empty())
                .then(|| fit(doc, &hit.fields, &requirements, &grades, relaxed));
        }
        Ok(Results {
            notes,
            rounds: relaxation.map_or_else(Vec::new, |relaxation| relaxation.rounds()),
            ..results
        })
    }

    /// The live documents that the query's phrases, its exclusions and the theme allow.
    pub(super) fn allowed(
        &self,
        query: &Query,
        options: &Options,
        live: &FixedBitSet,
    ) -> Result<FixedBitSet> {
        let index = self.index();
        let mut allowed = live.clone();
        for stems in &query.required {
            allowed.intersect_with(&holding(index, stems)?);
        }
        for stems in &query.excluded {
            allowed.difference_with(&holding(index, stems)?);
        }
        if let Some(theme) = self.theme(options)? {
            live.ones()
                .filter(|&doc| !themed::belongs(index, doc as DocId, theme))
                .for_each(|doc| allowed.remove(doc));
        }
        Ok(allowed)
    }

    /// The documents that match both text and conditions: by their grades, then by their scores.
    fn rank_in_tiers(
        &mut self,
        query: &Query,
        options: &Options,
        grades: &Grades,
        depth: usize,
    ) -> Result<(Vec<Ranked>, usize)> {
        // The first pass ranks those that meet the conditions fully, which is often all that is
        // needed, and notes the grades of the rest.
        let lesser = RefCell::new(Vec::new());
        let is_full = |doc| {
            let degrees = grades.of_document(doc);
            if degrees != Degrees::CERTAIN && degrees != Degrees::NONE {
                lesser.borrow_mut().push(degrees);
            }
            degrees == Degrees::CERTAIN
        };
        let (mut ranked, full) = self.rank(query, options, depth, Some(&is_full))?;
        let mut lesser = lesser.into_inner();
        let total = full + lesser.len();
        if let Some(last) = depth.saturating_sub(full).min(lesser.len()).checked_sub(1) {
            let least = *lesser.select_nth_unstable_by(last, |a, b| b.cmp(a)).1;
            let is_between =
                |doc| least < grades.of_document(doc) && grades.of_document(doc) < Degrees::CERTAIN;
            if lesser.iter().any(|&degrees| degrees > least) {
                ranked.extend(self.rank(query, options, depth, Some(&is_between))?.0);
            }
            ranked.extend(
                self.rank(query, options, depth, Some(&|doc| grades.of_document(doc) == least))?.0,
            );
            ranked.sort_by_key(|ranked| std::cmp::Reverse(grades.of_document(ranked.doc)));
        }
        Ok((ranked, total))
    }
}

fn holding(index: &Index, stems: &[String]) -> Result<FixedBitSet> {
    Ok(index.phrase_postings(stems)?.iter().map(|posting| posting.doc as usize).collect())
}

/// A score in the order of the grades: the necessity, with the possibility in its last digits.
fn score(degrees: Degrees) -> f32 {
    (1000.0 * f32::from(degrees.necessity) + f32::from(degrees.possibility) / 2.0) / 1000.5
}

fn fit(
    doc: DocId,
    fields: &Map<String, Value>,
    requirements: &[Requirement],
    grades: &Grades,
    relaxed: Option<Relaxed>,
) -> Fit {
    let graded = requirements.iter().zip(&grades.by_requirement);
    let describe = |(one, grades): (&Requirement, &Vec<Degrees>)| ConditionGrade {
        condition: one.text.clone(),
        field: one.field.name.clone(),
        values: columns::items(fields, &one.field.name).into_iter().cloned().collect(),
        degrees: grades[doc as usize],
    };
    let conditions: Vec<_> = graded.map(describe).collect();
    let weakest = conditions
        .iter()
        .filter(|grade| grade.degrees != Degrees::CERTAIN)
        .min_by_key(|grade| grade.degrees);
    let tier = match relaxed {
        Some(_) => Tier::Relaxed,
        None if grades.of_document(doc).is_certain() => Tier::Certain,
        None => Tier::Possible,
    };
    Fit { tier, weakest: weakest.map(|grade| grade.condition.clone()), conditions, relaxed }
}

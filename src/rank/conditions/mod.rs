//! Chooses and orders documents under `--where` and `--relax`.

mod fit;
pub(super) mod grades;
mod relax;

use std::cell::RefCell;

use super::filter::Filter;
use super::{Options, RERANK_DEPTH, Ranked, Result, Results, Searcher};
use crate::ontology::Degrees;
use crate::query::Query;
use crate::query::conditions::Conditions;
pub use fit::{ConditionGrade, Fit, Tier};
use grades::Grades;
use relax::Relaxation;
pub use relax::{Relax, Relaxed, Round, Widening};

impl Searcher {
    /// [`search`](Self::search), for options that have conditions or ask for relaxation.
    pub(super) fn search_graded(&mut self, query: &Query, options: &Options) -> Result<Results> {
        let index = &self.index().clone();
        let Conditions { requirements, mut notes } = match &options.conditions {
            Some(text) => Conditions::read(text, index, &mut self.annotator)?,
            None => Conditions::default(),
        };
        let (live, grades) = (index.live(), Grades::of(index, &requirements)?);
        let mut relaxation = None;
        if let Some(relax) = &options.relax {
            let allowed = Filter::new(index, query, options)?.documents();
            let (requirements, grades, live) = (&requirements[..], &grades, &live);
            let request = relax::Request { index, query, requirements, grades, live, allowed };
            relaxation = Relaxation::of(request, relax)?;
            if relaxation.as_ref().is_some_and(|relaxation| relaxation.total() == 0) {
                notes.push("no document has every term, however far they may be widened".into());
                // Partial matches are better than none, unless the user has set bounds that they break.
                relaxation.take_if(|_| !relax.is_bounded());
            }
        }
        let (ranked, total) = match &relaxation {
            Some(relaxation) => (relaxation.best(options.depth()), relaxation.total()),
            None if requirements.is_empty() => self.rank(query, options, options.depth(), None)?,
            None => self.rank_by_grades(query, options, &grades)?,
        };

        let mut results = self.present(query, &ranked, total, options)?;
        for (hit, &Ranked { doc, .. }) in results.hits.iter_mut().zip(options.page(&ranked)) {
            let relaxed = relaxation.as_ref().map(|all| all.explain(doc, &mut self.annotator));
            let relaxed = relaxed.transpose()?;
            if !requirements.is_empty() {
                hit.degrees = grades.of_document(doc);
            }
            hit.fit = (relaxed.is_some() || !requirements.is_empty())
                .then(|| fit::fit(doc, &hit.fields, &requirements, &grades, relaxed));
        }
        let rounds = relaxation.map_or_else(Vec::new, |relaxation| relaxation.rounds());
        Ok(Results { notes, rounds, ..results })
    }

    /// The documents that meet the conditions, and the query too unless it asks for no word.
    fn rank_by_grades(
        &mut self,
        query: &Query,
        options: &Options,
        grades: &Grades,
    ) -> Result<(Vec<Ranked>, usize)> {
        if query.text.trim().is_empty() || query.terms.is_empty() && !query.excluded.is_empty() {
            let filter = Filter::new(self.index(), query, options)?;
            let matching: Vec<_> = grades.matching().filter(|&doc| filter.accepts(doc)).collect();
            let best = grades.best(self.index(), &matching, options.depth());
            let ranked =
                best.into_iter().map(|doc| Ranked::new(doc, score(grades.of_document(doc))));
            return Ok((ranked.collect(), matching.len()));
        }
        // The depth does not follow the page asked for, so that pages of one list agree.
        self.rank_in_tiers(query, options, grades, options.depth().max(RERANK_DEPTH))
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

/// A score in the order of the grades: the necessity, with the possibility in its last digits.
fn score(degrees: Degrees) -> f32 {
    (1000.0 * f32::from(degrees.necessity) + f32::from(degrees.possibility) / 2.0) / 1000.5
}

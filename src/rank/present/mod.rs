//! The last stage: reads the documents of one page, and says why each matched.

mod degrees;
mod explain;
mod matches;
mod snippet;

use foldhash::HashSet;

use super::{Hit, Match, Options, Part, Ranked, Results, Snippet, themed};
use crate::annotate::Annotator;
use crate::index::{self, Index};
use crate::query::Query;
use crate::source::Document;
use degrees::Grader;
use matches::{Finder, Matches};

/// The page of `ranked` that the options ask for. `annotator` must be the index's.
pub fn results(
    index: &Index,
    query: &Query,
    ranked: &[Ranked],
    options: &Options,
    annotator: &mut Annotator,
) -> index::Result<Results> {
    let (mut finder, grader) = (Finder::new(query), Grader::new(query, index.ontology()));
    let weights = options.weights.in_force(index, options.stages());
    let hit = |ranked: &Ranked| {
        let document = index.document(ranked.doc)?;
        let Matches { all, written } = finder.find(&document, annotator);
        let matches = distinct(&all);
        let (snippet, highlights) = highlight(&document.text, all);
        let Document { id, title, fields, .. } = document;
        Ok(Hit {
            id,
            score: ranked.score,
            title,
            snippet,
            degrees: grader.grade(&index.record(ranked.doc), &written),
            fit: None,
            matches,
            highlights,
            fields,
            shared: Vec::new(),
            evidence: None,
            explanation: options
                .explain
                .then(|| explain::shares(ranked, &weights, options.is_keyword())),
        })
    };
    Ok(Results {
        query: query.text.clone(),
        hits: options.page(ranked).iter().map(hit).collect::<index::Result<_>>()?,
        words: explain::words(query, index)?,
        corrections: explain::corrections(query),
        understood: options.explain.then(|| explain::understood(query, index)),
        themes: themed::summary(index, ranked),
        ..Results::default()
    })
}

/// Each way of matching, at its first place.
fn distinct(matches: &[Match]) -> Vec<Match> {
    let mut seen = HashSet::default();
    matches.iter().filter(|m| seen.insert((&m.query, m.text.to_lowercase()))).cloned().collect()
}

/// The passage of the text to show, and the matches within it and the title, without overlaps.
fn highlight(text: &str, mut matches: Vec<Match>) -> (Snippet, Vec<Match>) {
    matches.dedup_by(|next, kept| next.field == kept.field && next.start < kept.end);
    let snippet =
        snippet::choose(text, &matches[matches.partition_point(|m| m.field == Part::Title)..]);
    let end = snippet.start + snippet.text.len();
    matches.retain(|m| m.field == Part::Title || snippet.start <= m.start && m.end <= end);
    (snippet, matches)
}

//! Whether queries, judgments and documents use the same ids, and what to do if they do not.
//!
//! Each check fails where a score would be meaningless, and otherwise returns its warnings.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use foldhash::HashSet;

use super::id::{display, escape, quote};
use super::{Error, Judgments, Result, Run};
use crate::index::Index;
use crate::source::Topic;

type Ids<'a> = BTreeSet<&'a str>;

const EXAMPLES: usize = 3;

/// Checks a run's ids against the judgments, and returns warnings about those that are missing.
pub fn check_run(judgments: &Judgments, run: &Run) -> Result<Vec<String>> {
    let name = &run.name;
    if run.queries().next().is_none() {
        return Ok(vec![format!("{name} has no hits, so every query scores 0")]);
    }
    let queries = check_queries(judgments, name, &run.queries().collect())?;
    let queries =
        queries.map(|warning| warning + ". A query that found nothing has no line in a run");
    let judged: HashSet<&str> = judgments.documents().collect();
    let hits = || run.queries().flat_map(|query| run.ranking(query));
    let documents = (!hits().any(|document| judged.contains(document))).then(|| {
        let gap = Gap::new(&judged.into_iter().collect(), &hits().collect());
        let (examples, spelling) = (gap.examples(name), gap.spelling().unwrap_or_default());
        format!(
            "no document in {name} has a judgment, so it scores 0: {examples}. {spelling}\
             If the index took its ids from the wrong field, index again with --id-field"
        )
    });
    Ok(queries.into_iter().chain(documents).collect())
}

/// Checks that the file at `path`, which held these topics, has the judged queries.
pub fn check_topics(
    judgments: &Judgments,
    path: &Path,
    topics: &[Topic],
) -> Result<Option<String>> {
    let ids: Vec<_> = topics.iter().map(|topic| escape(&topic.id)).collect();
    check_queries(
        judgments,
        &display(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy()),
        &ids.iter().map(|id| &**id).collect(),
    )
}

/// Checks that an index holds the judged documents.
pub fn check_documents(judgments: &Judgments, index: &Index) -> Result<Option<String>> {
    let judged: Ids = judgments.documents().collect();
    let ids = || index.docs().map(|doc| escape(index.id(doc)));
    if ids().filter(|id| judged.contains(&**id)).count() == judged.len() {
        return Ok(None);
    }
    let ids: Vec<_> = ids().collect();
    let gap = Gap::new(&judged, &ids.iter().map(|id| &**id).collect());
    let (missing, all) = (gap.judged_only.len(), judged.len());
    let message = format!(
        "the collection lacks {missing} of the {all} judged documents: {}. {}\
         Check that all its files were given, and that --id-field names the field with the ids",
        gap.examples("the collection"),
        gap.spelling().unwrap_or_default(),
    );
    if missing == all {
        return Err(Error::Mismatch(format!("document ids do not line up: {message}")));
    }
    Ok(Some(message))
}

/// Checks the ids of the queries that `name`, a run or a file of topics, has.
fn check_queries(judgments: &Judgments, name: &str, queries: &Ids) -> Result<Option<String>> {
    let judged: Ids = judgments.queries().collect();
    let gap = Gap::new(&judged, queries);
    let (missing, all) = (gap.judged_only.len(), judged.len());
    if missing == 0 {
        return Ok(None);
    }
    let is_position = |id: &&str| id.parse().is_ok_and(|n: usize| (1..=queries.len()).contains(&n));
    let by_position = judged.iter().all(is_position);
    let mut cure = gap.spelling().unwrap_or_default();
    if by_position {
        cure += "If the judgments count queries by position, as Cranfield's do, \
                 read the queries with --number-queries, as in `porul run --number-queries`";
    } else if cure.is_empty() {
        cure += "Check that the files belong to one test set and one split";
    }
    let problem = format!("{name} lacks {missing} of the {all} judged queries");
    let (examples, cure) = (gap.examples(name), cure.trim_end());
    // Under another numbering even the ids that match name other queries. A few gaps prove nothing.
    if missing == all || by_position && missing >= (all / 10).max(5) {
        let message = format!("query ids do not line up: {problem}; {examples}. {cure}");
        return Err(Error::Mismatch(message));
    }
    Ok(Some(format!("{problem}, which score 0: {examples}. {cure}")))
}

/// The ids that only one side has.
struct Gap<'a> {
    judged_only: Vec<&'a str>,
    other_only: Vec<&'a str>,
}

impl<'a> Gap<'a> {
    fn new(judged: &Ids<'a>, other: &Ids<'a>) -> Self {
        let only = |these: &Ids<'a>, those: &Ids<'a>| {
            let mut ids: Vec<&str> = these.difference(those).copied().collect();
            // Puts numbers in their order.
            ids.sort_by_key(|id| id.len());
            ids
        };
        Self { judged_only: only(judged, other), other_only: only(other, judged) }
    }

    fn examples(&self, other: &str) -> String {
        let list = |ids: &[&str]| {
            let quoted: Vec<String> = ids.iter().take(EXAMPLES).map(|id| quote(id)).collect();
            quoted.join(", ") + if ids.len() > EXAMPLES { " and more" } else { "" }
        };
        let judged = format!("only the judgments have {}", list(&self.judged_only));
        match self.other_only[..] {
            [] => judged,
            _ => format!("{judged}, and only {other} has {}", list(&self.other_only)),
        }
    }

    /// The cure, if the two sides seem to spell one id differently.
    fn spelling(&self) -> Option<String> {
        let others: BTreeMap<_, _> = self.other_only.iter().map(|id| (core(id), id)).collect();
        let pair = |id: &&'a str| Some((quote(id), quote(others.get(&core(id))?)));
        let (judged, other) = self.judged_only.iter().find_map(pair)?;
        Some(format!("{judged} and {other} look like one id: spell them alike in both files. "))
    }
}

/// What is left of an id without its folder, extension, letter case, prefix and leading zeros.
fn core(id: &str) -> String {
    let name = id.rsplit(['/', '\\']).next().unwrap_or(id);
    let stem = match name.rsplit_once('.') {
        Some((stem, extension)) if extension.chars().all(|c| c.is_ascii_alphabetic()) => stem,
        _ => name,
    };
    let prefix = stem.trim_end_matches(|c: char| c.is_ascii_digit());
    match stem[prefix.len()..].parse::<u64>() {
        Ok(number) => number.to_string(),
        Err(_) => stem.to_lowercase(),
    }
}

//! Runs in TREC's format: `query Q0 document rank score tag`.

use core::fmt::NumBuffer;
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf, is_separator};

use foldhash::{HashMap, HashSet, HashSetExt};
use rayon::prelude::*;

use super::id::{display, escape, quote};
use super::{Error, Result, is_data};
use crate::source;

/// Writes one query's hits, best first, as lines of a TREC run.
///
/// Scores get the fewest digits that read back as the same number, so no tie is made or broken.
/// A space in an id is written as `␣`, and [`Run::read`] matches it to the id in the judgments.
pub fn write_ranking(
    out: &mut impl Write,
    query: &str,
    hits: impl IntoIterator<Item = (impl AsRef<str>, f32)>,
    tag: &str,
) -> io::Result<()> {
    let start = format!("{} Q0 ", escape(query));
    let end = format!(" {}\n", escape(tag));
    let (mut ranks, mut scores) = (NumBuffer::new(), zmij::Buffer::new());
    for (rank, (document, score)) in (1u64..).zip(hits) {
        let document = escape(document.as_ref());
        let (rank, score) = (rank.format_into(&mut ranks), scores.format(score));
        for piece in [&start, &*document, " ", rank, " ", score, &end] {
            out.write_all(piece.as_bytes())?;
        }
    }
    Ok(())
}

/// What one system returned for a set of queries.
pub struct Run {
    /// What tables and reports call the run: at first, its path.
    pub name: String,
    /// The last column of its file, which trec_eval prints as `runid`.
    pub tag: String,
    rankings: HashMap<String, Ranking>,
}

impl Run {
    /// Reads a run as trec_eval does: hits are ordered by score, then by id descending; ranks, the
    /// order of lines and any columns after the tag are ignored.
    pub fn read(path: &Path) -> Result<Self> {
        let mut rankings = HashMap::<String, Ranking>::default();
        let mut last_tag = String::new();
        source::for_each_line(path, |line, text| {
            if !is_data(text) {
                return Ok(());
            }
            let (query, document, score, tag) = parse(text)?;
            let ranking = rankings.entry(escape(query).into_owned()).or_default();
            ranking.push(&escape(document), score, line);
            tag.clone_into(&mut last_tag);
            Ok(())
        })?;

        let mut queries: Vec<_> = rankings.iter_mut().collect();
        let repeat = queries.par_iter().filter_map(|(query, ranking)| {
            let (line, document) = ranking.first_repeat()?;
            Some((line, document, query))
        });
        if let Some((line, document, query)) = repeat.min() {
            let (document, query) = (quote(document), quote(query));
            let message = format!(
                "duplicate: document {document} is listed twice for query {query}; remove one line"
            );
            return Err(Error::at(path, line, message));
        }
        queries.par_iter_mut().for_each(|(_, ranking)| ranking.sort());
        Ok(Self { name: display(&path.to_string_lossy()), tag: display(&last_tag), rankings })
    }

    /// Reads several runs, and names them without their folders if that tells them apart.
    pub fn read_all(paths: &[PathBuf]) -> Result<Vec<Self>> {
        let mut runs = paths.iter().map(|path| Self::read(path)).collect::<Result<Vec<_>>>()?;
        let file_name = |run: &Self| run.name.rsplit(is_separator).next().map(String::from);
        if runs.iter().filter_map(file_name).collect::<HashSet<_>>().len() == runs.len() {
            runs.iter_mut().for_each(|run| run.name = file_name(run).unwrap_or_default());
        }
        Ok(runs)
    }

    pub(super) fn of<'a>(name: &str, rankings: impl Iterator<Item = (&'a str, Ranking)>) -> Self {
        let rankings = rankings.map(|(query, ranking)| (escape(query).into_owned(), ranking));
        Self { name: name.into(), tag: name.into(), rankings: rankings.collect() }
    }

    /// Writes the run, with its scores at the single precision in which Porul ranks.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let mut rankings: Vec<_> = self.rankings.iter().collect();
        rankings.sort_by_key(|&(query, _)| (query.len(), query));
        rankings.into_iter().try_for_each(|(query, Ranking { ids, hits })| {
            let hits = hits.iter().map(|hit| (&ids[hit.id.clone()], hit.score as f32));
            write_ranking(out, query, hits, &self.tag)
        })
    }

    /// The queries that have hits, in no order.
    pub(super) fn queries(&self) -> impl Iterator<Item = &str> {
        self.rankings.keys().map(String::as_str)
    }

    /// A query's documents, best first.
    pub(super) fn ranking(&self, query: &str) -> impl Iterator<Item = &str> {
        let ranking = self.rankings.get(query).into_iter();
        ranking.flat_map(|ranking| ranking.hits.iter().map(|hit| &ranking.ids[hit.id.clone()]))
    }
}

/// The query, document, score and tag of a line.
fn parse(line: &str) -> Result<(&str, &str, f64, &str), String> {
    let mut columns = line.split_ascii_whitespace();
    let six: [_; 6] = std::array::from_fn(|_| columns.next());
    let [Some(query), _, Some(document), Some(rank), Some(score), Some(tag)] = six else {
        let line = quote(line);
        return Err(format!("expected `query Q0 document rank score tag`, found {line}"));
    };
    // A remark may follow the tag, but a space in an id would shift the rank into the score's place.
    let is_number = |text: &str| text.parse::<f64>().is_ok();
    if columns.next().is_some() && (!is_number(rank) || is_number(tag)) {
        return Err("more than six columns; write a space in an id as `␣`".into());
    }
    match score.parse::<f64>() {
        Ok(score) if !score.is_nan() => Ok((query, document, score, tag)),
        _ => Err(format!("the score {} is not a number", quote(score))),
    }
}

/// One query's hits. Their ids share one string, since a run can have millions.
#[derive(Default)]
pub(super) struct Ranking {
    ids: String,
    hits: Vec<Hit>,
}

struct Hit {
    id: Range<usize>,
    score: f64,
    line: u64,
}

impl Ranking {
    /// Orders hits as if they had been written to a file and read again.
    pub fn of<'a>(hits: impl Iterator<Item = (&'a str, f32)>) -> Self {
        let mut ranking = Self::default();
        hits.for_each(|(document, score)| ranking.push(&escape(document), score.into(), 0));
        ranking.sort();
        ranking
    }

    fn push(&mut self, document: &str, score: f64, line: u64) {
        // Adding zero turns -0 into 0, with which it must tie.
        let (start, score) = (self.ids.len(), score + 0.0);
        self.ids.push_str(document);
        self.hits.push(Hit { id: start..self.ids.len(), score, line });
    }

    fn first_repeat(&self) -> Option<(u64, &str)> {
        let mut seen = HashSet::with_capacity(self.hits.len());
        let mut hits = self.hits.iter().map(|hit| (hit.line, &self.ids[hit.id.clone()]));
        hits.find(|&(_, document)| !seen.insert(document))
    }

    fn sort(&mut self) {
        let id = |hit: &Hit| &self.ids[hit.id.clone()];
        self.hits
            .sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then_with(|| id(b).cmp(id(a))));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_written_line_has_six_columns_and_reads_back(
            id in "[a%20 \t\n\u{1f}\u{a0}\u{202f}தமிழ்]{1,8}",
            score in proptest::num::f32::NORMAL,
        ) {
            let mut line = Vec::new();
            write_ranking(&mut line, &id, [(&id, score)], "my run").unwrap();
            let line = String::from_utf8(line).unwrap();
            prop_assert_eq!(line.split_whitespace().count(), 6);
            let (query, document, read, _) = parse(&line).unwrap();
            prop_assert_eq!((escape(query), escape(document)), (escape(&id), escape(&id)));
            prop_assert_eq!(read as f32, score);
        }
    }
}

//! Scores as trec_eval's lines, a table, JSON, CSV or a report.

use std::io::{self, Write};

use comfy_table::{CellAlignment, Table, presets};
use serde_json::{Map, Value, json};

use super::{Evaluation, PairedTest, Report, Score, Scores};
use crate::source::Topic;
use crate::source::table::{guard, to_csv};

/// An evaluation with its scores, ready to be written.
pub struct Results<'a> {
    /// What was scored.
    pub evaluation: Evaluation<'a>,
    /// From [`Evaluation::compare`].
    pub table: Vec<Scores>,
    /// Whether to show each query too.
    pub per_query: bool,
}

impl Results<'_> {
    /// The queries to show, each with its place in [`Score::per_query`].
    fn queries(&self) -> impl Iterator<Item = (usize, String)> {
        self.per_query.then(|| self.evaluation.queries()).into_iter().flatten().enumerate()
    }

    fn per_query_scores(&self) -> impl Iterator<Item = &Scores> {
        self.table.iter().filter(|scores| scores.measure.is_per_query())
    }

    /// The first run as trec_eval prints it, with or without its `all` lines and its `runid`.
    pub fn write_trec(&self, out: &mut impl Write, summary: bool, run_id: bool) -> io::Result<()> {
        let mut line =
            |name: &str, query: &str, value: &str| writeln!(out, "{name:<22}\t{query}\t{value}");
        for (place, query) in self.queries() {
            for Scores { measure, runs } in self.per_query_scores() {
                line(measure.name(), &query, &measure.format(runs[0].per_query[place]))?;
            }
        }
        if !summary {
            return Ok(());
        }
        if run_id {
            line("runid", "all", &self.evaluation.runs[0].tag)?;
        }
        for Scores { measure, runs } in &self.table {
            line(measure.name(), "all", &measure.format(runs[0].value))?;
        }
        Ok(())
    }

    /// Every run against the first.
    pub fn write_table(&self, out: &mut impl Write) -> io::Result<()> {
        let names = || self.evaluation.runs.iter().map(|run| run.name.clone());
        if self.per_query {
            let rows = self.queries().flat_map(|(place, query)| {
                self.per_query_scores().map(move |Scores { measure, runs }| {
                    let values = runs.iter().map(|score| measure.format(score.per_query[place]));
                    [query.clone(), measure.name().into()].into_iter().chain(values).collect()
                })
            });
            let header = ["query".into(), "measure".into()].into_iter().chain(names());
            writeln!(out, "{}\n", columns(header.collect(), rows))?;
        }
        let rows = self.table.iter().flat_map(|Scores { measure, runs }| {
            runs.iter().zip(names()).map(move |(score, run)| {
                let first = if score.difference.is_none() { measure.name() } else { "" };
                let mut row = vec![first.into(), run, measure.format(score.value)];
                row.extend(
                    score.difference.map(|difference| measure.format_difference(difference)),
                );
                row.extend(score.test.iter().flat_map(PairedTest::cells));
                row.extend(score.is_significant().then(|| "*".into()));
                row
            })
        });
        let mut header = vec!["measure", "run", "value"];
        let mut footer = format!("Judged queries: {}.", self.evaluation.queries().len());
        if let [baseline, _, ..] = self.evaluation.runs {
            header.extend(["difference"].into_iter().chain(PairedTest::HEADINGS));
            let name = &baseline.name;
            footer += &format!(" * differs from {name} at p < 0.05 in both tests, Holm-corrected.");
        }
        let header = header.into_iter().map(String::from).collect();
        writeln!(out, "{}\n\n{footer}", columns(header, rows))
    }

    /// A web page, with the text of these queries and with notes beside the figures.
    pub fn report(&self, topics: &[Topic], notes: Vec<String>) -> Report<'_> {
        let mut report = Report::new(self.evaluation, &self.table);
        topics.iter().for_each(|topic| report.add_query(topic));
        notes.into_iter().for_each(|note| report.add_note(note));
        report
    }

    /// All figures at full precision.
    pub fn json(&self) -> Value {
        let runs: Vec<_> = (0..self.evaluation.runs.len()).map(|run| self.run_json(run)).collect();
        json!({"queries": self.evaluation.queries().len(), "runs": runs})
    }

    fn run_json(&self, run: usize) -> Value {
        let entry = |scores: &Scores, value: f64| {
            let value = if scores.measure.is_count() { json!(value as u64) } else { json!(value) };
            (scores.measure.name().to_owned(), value)
        };
        let measures: Map<_, _> =
            self.table.iter().map(|scores| entry(scores, scores.runs[run].value)).collect();
        let about = &self.evaluation.runs[run];
        let mut object = json!({"name": about.name, "tag": about.tag, "measures": measures});
        for Scores { measure, runs } in &self.table {
            if let Some(difference) = runs[run].difference {
                let comparison = &mut object["comparison"][measure.name()];
                *comparison = json!(runs[run].test);
                comparison["difference"] = json!(difference);
            }
        }
        for (place, query) in self.queries() {
            let entry = |scores: &Scores| entry(scores, scores.runs[run].per_query[place]);
            object["per_query"][query] =
                Value::Object(self.per_query_scores().map(entry).collect());
        }
        object
    }

    /// One row for each run, query and measure. The query `all` is the whole run.
    pub fn write_csv(&self, out: &mut impl Write) -> io::Result<()> {
        let mut header = vec!["run", "query", "measure", "value"];
        if self.evaluation.runs.len() > 1 {
            header.extend(["difference", "wins", "ties", "losses", "low", "high"]);
            header.extend(["p_t_test", "p_randomisation"]);
        }
        let width = header.len();
        let mut rows = vec![Vec::from_iter(header.into_iter().map(String::from))];
        let mut add = |names: [&str; 3], numbers: &[f64]| {
            let number = |n: &f64| if n.is_nan() { String::new() } else { n.to_string() };
            let mut row = Vec::from(names.map(guard));
            row.extend(numbers.iter().map(number));
            row.resize(width, String::new());
            rows.push(row);
        };
        for (index, run) in self.evaluation.runs.iter().enumerate() {
            for (place, query) in self.queries() {
                for Scores { measure, runs } in self.per_query_scores() {
                    add([&run.name, &query, measure.name()], &[runs[index].per_query[place]]);
                }
            }
            for Scores { measure, runs } in &self.table {
                add([&run.name, "all", measure.name()], &numbers(&runs[index]));
            }
        }
        out.write_all(to_csv(rows).as_bytes())
    }
}

/// The CSV columns from `value` on, as far as the score has them. NaN is an empty cell.
fn numbers(score: &Score) -> Vec<f64> {
    let mut numbers = vec![score.value];
    numbers.extend(score.difference);
    if let Some(test) = &score.test {
        let (low, high) = test.interval.unwrap_or((f64::NAN, f64::NAN));
        numbers.extend([test.wins, test.ties, test.losses].map(|count| count as f64));
        numbers.extend([low, high, test.p_t_test, test.p_randomisation]);
    }
    numbers
}

/// A table without lines: two columns of names, then numbers.
fn columns(header: Vec<String>, rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header).add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if index >= 2 {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

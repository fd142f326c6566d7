//! One self-contained web page about an evaluation.

use std::io;

use askama::Template;
use foldhash::HashMap;

use super::formula::Grade;
use super::id::{display, escape};
use super::plot::{self, Axis, Bar};
use super::{Evaluation, Measure, Measures, PairedTest, Run, Scores, significance};
use crate::source::{Document, Topic};

/// How many queries are shown from each end of a comparison, and how many hits of each.
const CASES: usize = 5;
const HITS: usize = 10;
/// A plot of more queries draws an even sample of them: more bars would not be seen.
const MOST_BARS: usize = 1000;
const TITLE_CHARS: usize = 120;
const QUERY_CHARS: usize = 400;

/// The table, precision-recall curves, differences by query, and the queries that moved most.
///
/// It shows ids, unless it is also given the text of the queries and the documents.
#[derive(Template)]
#[template(path = "report.html")]
pub struct Report<'a> {
    evaluation: Evaluation<'a>,
    table: &'a [Scores],
    /// Interpolated precision at the eleven recall levels, for each run.
    curves: Vec<Vec<f64>>,
    curve_axis: Axis,
    /// The measure by which queries are compared.
    focus: Measure,
    sections: Vec<Section<'a>>,
    /// The text of each query and the title of each document on the page, by id.
    queries: HashMap<String, String>,
    titles: HashMap<&'a str, String>,
    notes: Vec<String>,
}

/// One run against the baseline, or a run on its own.
struct Section<'a> {
    run: &'a Run,
    axis: Axis,
    bars: Vec<(&'a str, f64, Bar)>,
    /// The queries from each end of the plot, under their heading.
    ends: [(&'static str, Vec<Case<'a>>); 2],
}

struct Case<'a> {
    query: &'a str,
    value: f64,
    sides: Vec<Side<'a>>,
}

/// What one run did with a query.
struct Side<'a> {
    run: &'a Run,
    value: f64,
    hits: Vec<(&'a str, Grade)>,
}

impl<'a> Report<'a> {
    /// A report on the table that [`Evaluation::compare`] made. Queries are compared by the first
    /// of its measures that is a mean.
    pub(super) fn new(evaluation: Evaluation<'a>, table: &'a [Scores]) -> Self {
        let score = |names: &str| {
            evaluation.score(&names.parse::<Measures>().expect("a known measure").list)
        };
        let levels = score("iprec_at_recall");
        let curve = |run: usize| levels.iter().map(|level| level.runs[run].value).collect();
        let runs = 0..evaluation.runs.len();
        let curves: Vec<Vec<f64>> = runs.clone().map(curve).collect();

        let focus = table.iter().find(|scores| scores.measure.is_mean()).cloned();
        let focus = focus.unwrap_or_else(|| score("AP").remove(0));
        let compared = runs.skip(usize::from(evaluation.runs.len() > 1));
        let sections: Vec<_> = compared.map(|run| Section::new(evaluation, &focus, run)).collect();
        let cases = sections.iter().flat_map(|section| &section.ends).flat_map(|(_, cases)| cases);
        let hits = cases.flat_map(|case| &case.sides).flat_map(|side| &side.hits);
        Self {
            evaluation,
            table,
            curve_axis: Axis::holding(curves.iter().flatten().copied()),
            curves,
            focus: focus.measure,
            queries: HashMap::default(),
            titles: hits.map(|&(id, _)| (id, String::new())).collect(),
            sections,
            notes: Vec::new(),
        }
    }

    /// Gives the text of a query.
    pub(super) fn add_query(&mut self, topic: &Topic) {
        self.queries.insert(escape(&topic.id).into_owned(), shorten(&topic.text, QUERY_CHARS));
    }

    /// Whether the document with this id is on the page.
    pub fn shows(&self, document: &str) -> bool {
        self.titles.contains_key(&*escape(document))
    }

    /// Offers a document, whose title or first words are kept if it is on the page.
    pub fn add_document(&mut self, document: &Document) {
        if let Some(title) = self.titles.get_mut(&*escape(&document.id)) {
            let text = if document.title.is_empty() { &document.text } else { &document.title };
            *title = shorten(text, TITLE_CHARS);
        }
    }

    /// Adds a line to be read beside the figures, such as a warning.
    pub(super) fn add_note(&mut self, note: String) {
        self.notes.push(note);
    }

    /// Writes the page.
    pub fn write(&self, out: &mut impl io::Write) -> io::Result<()> {
        self.write_into(out)
    }

    fn is_comparison(&self) -> bool {
        self.evaluation.runs.len() > 1
    }

    fn bar_label(&self) -> String {
        let prefix = if self.is_comparison() { "difference in " } else { "" };
        format!("{prefix}{}", self.focus.name())
    }

    fn query_text(&self, query: &str) -> &str {
        self.queries.get(query).map_or("", String::as_str)
    }

    fn title(&self, document: &str) -> &str {
        self.titles.get(document).map_or("", String::as_str)
    }

    fn is_relevant(&self, grade: &Grade) -> bool {
        *grade >= Some(self.focus.level.unwrap_or(self.evaluation.options.level))
    }
}

impl<'a> Section<'a> {
    fn new(evaluation: Evaluation<'a>, focus: &Scores, run: usize) -> Self {
        let queries: Vec<&str> = evaluation.judgments.queries().collect();
        let scores = |run: usize| &focus.runs[run].per_query;
        let alone = run == 0;
        let (values, runs, headings) = if alone {
            (scores(0).clone(), vec![0], ["Best queries", "Worst queries"])
        } else {
            let differences = significance::differences(scores(0), scores(run));
            (differences, vec![0, run], ["Queries that gained most", "Queries that lost most"])
        };
        let mut order: Vec<usize> = (0..queries.len()).collect();
        order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));

        let side = |query: usize, run: usize| Side {
            run: &evaluation.runs[run],
            value: scores(run)[query],
            hits: evaluation.graded(&evaluation.runs[run], queries[query]).take(HITS).collect(),
        };
        let case = |&query: &usize| Case {
            query: queries[query],
            value: values[query],
            sides: runs.iter().map(|&run| side(query, run)).collect(),
        };
        let gained = order.iter().take(CASES).take_while(|&&query| values[query] > 0.0);
        let gained: Vec<Case> = gained.map(case).collect();
        let lost = order[gained.len()..].iter().rev().take(CASES);
        let lost = lost.take_while(|&&query| alone || values[query] < 0.0).map(case).collect();

        let axis = Axis::holding(values.iter().copied());
        let drawn = order.iter().step_by(order.len().div_ceil(MOST_BARS));
        let count = drawn.len();
        let bar = |(position, &query): (usize, &usize)| {
            (queries[query], values[query], axis.bar(position, count, values[query]))
        };
        Self {
            run: &evaluation.runs[run],
            bars: drawn.enumerate().map(bar).collect(),
            axis,
            ends: [(headings[0], gained), (headings[1], lost)],
        }
    }
}

/// Cuts between words, which cannot part a Tamil letter from its vowel sign.
fn shorten(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", &text[..text[..end].rfind(' ').unwrap_or(end)]),
        None => text.into(),
    }
}

//! Relevance judgments, which TREC calls qrels.

use std::collections::BTreeMap;
use std::path::Path;

use foldhash::HashMap;

use super::formula::{self, Grade};
use super::id::{escape, quote};
use super::layouts::{self, Entry};
use super::{Error, Result};

/// What the numbers in a file of judgments mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Grades {
    /// Higher is better, 0 is not relevant, and a negative grade is not judged
    Trec,
    /// Cleverdon's codes: from 1, the best, to 4; anything else is not relevant
    Cranfield,
}

/// The grades that judges gave to documents, for each query.
#[derive(Debug)]
pub struct Judgments {
    /// Ids here are escaped. Byte order is trec_eval's order of queries.
    queries: BTreeMap<String, Pool>,
    grades: Grades,
}

#[derive(Debug, Default)]
struct Pool {
    /// Each document's number as written, since only the whole file tells what it means.
    numbers: HashMap<Box<str>, i32>,
    /// The number that was written last.
    last: i32,
    /// Highest first: the ideal ranking.
    grades: Vec<u32>,
}

impl Judgments {
    /// Reads TREC qrels, BEIR's table or any other with a header, SMART's layouts, or JSON Lines.
    ///
    /// Unless `grades` says what the numbers mean, a file in the shape of Cranfield's is taken to
    /// hold its codes, and any other to hold TREC's grades.
    pub fn read(path: &Path, grades: Option<Grades>) -> Result<Self> {
        let mut queries = BTreeMap::<String, Pool>::new();
        layouts::read(path, |entry| {
            queries.entry(escape(entry.query).into_owned()).or_default().add(entry)
        })?;
        if queries.is_empty() {
            return Err(Error::at(path, None, "the file holds no judgments"));
        }
        let grades = grades.unwrap_or_else(|| Grades::of(&queries));
        for pool in queries.values_mut() {
            pool.grades.extend(pool.numbers.values().filter_map(|&number| grades.grade(number)));
            pool.grades.sort_unstable_by(|a, b| b.cmp(a));
        }
        Ok(Self { queries, grades })
    }

    /// How the file's numbers were read.
    pub fn grades(&self) -> Grades {
        self.grades
    }

    /// Whether any document was judged for this query.
    pub fn has_query(&self, query: &str) -> bool {
        self.queries.contains_key(&*escape(query))
    }

    /// nDCG at rank `k` of one query's documents, given best first.
    pub(crate) fn ndcg(
        &self,
        query: &str,
        ranking: impl IntoIterator<Item = impl AsRef<str>>,
        k: usize,
    ) -> f64 {
        let query = escape(query);
        let grade_of = self.grader(&query);
        let grades = ranking.into_iter().map(|document| grade_of(&escape(document.as_ref())));
        formula::ndcg(grades, self.pool(&query), k)
    }

    pub(super) fn queries(&self) -> impl Iterator<Item = &str> {
        self.queries.keys().map(String::as_str)
    }

    /// The judged documents, once for each query that has them.
    pub(super) fn documents(&self) -> impl Iterator<Item = &str> {
        self.queries.values().flat_map(|pool| pool.numbers.keys()).map(|id| &**id)
    }

    /// All the grades given for a query, highest first.
    pub(super) fn pool(&self, query: &str) -> &[u32] {
        self.queries.get(query).map_or(&[], |pool| &pool.grades)
    }

    /// Looks up the grades of documents for one query.
    pub(super) fn grader<'a>(&'a self, query: &str) -> impl Fn(&str) -> Grade + use<'a> {
        let pool = self.queries.get(query);
        move |document| self.grades.grade(*pool?.numbers.get(document)?)
    }
}

impl Pool {
    fn add(&mut self, entry: Entry) -> Result<(), String> {
        self.last = number(entry.grade)?;
        if self.numbers.insert(escape(entry.document).into(), self.last).is_some() {
            let (document, query) = (quote(entry.document), quote(entry.query));
            return Err(format!(
                "duplicate: document {document} is judged twice for query {query}; remove one line"
            ));
        }
        Ok(())
    }

    /// Cranfield's file closes the codes of each query with -1, for the paper that prompted it.
    fn is_coded(&self) -> bool {
        let codes = self.numbers.iter().filter(|&(document, number)| {
            (1..=4).contains(number) && document.parse::<u32>().is_ok()
        });
        self.last == -1 && codes.count() + 1 == self.numbers.len()
    }
}

impl Grades {
    fn of(queries: &BTreeMap<String, Pool>) -> Self {
        let is_graded = |pool: &Pool| pool.numbers.values().any(|&number| number > 1);
        let is_coded = queries.len() > 1 && queries.values().all(Pool::is_coded);
        if is_coded && queries.values().any(is_graded) { Self::Cranfield } else { Self::Trec }
    }

    fn grade(self, number: i32) -> Grade {
        match (self, number) {
            (Self::Trec, grade) => u32::try_from(grade).ok(),
            (Self::Cranfield, code @ 1..=4) => Some(5 - code as u32),
            (Self::Cranfield, _) => Some(0),
        }
    }
}

fn number(text: &str) -> Result<i32, String> {
    // Data frames write whole numbers as `1.0`, or as `1,0` where the comma is the decimal sign.
    match text.replace(',', ".").parse().ok().filter(|number: &f64| number.abs() < 1e9) {
        Some(number) if number.fract() == 0.0 => Ok(number as i32),
        Some(_) => {
            Err(format!("the grade {} is fractional; scale grades to whole numbers", quote(text)))
        }
        None => Err(format!(
            "the grade {} is not a number below a billion; \
             if this is a header, call its columns query-id, corpus-id and score",
            quote(text)
        )),
    }
}

//! A set of theme clouds, and the table that holds it.

use std::io;

use foldhash::{HashMap, HashSet};
use serde::Serialize;
use smallvec::SmallVec;

use super::shares::Shares;
use super::{Error, MAX_THEMES};
use crate::lexicon::StemKey;
use crate::ontology::Degree;
use crate::source::NamedFile;
use crate::source::table::{self, guard, unguard};
use crate::text;

const COLUMNS: [&[&str]; 3] =
    [&["theme", "cloud", "topic"], &["term", "word"], &["weight", "score"]];

/// One theme and the terms that signal it.
#[derive(Clone, Debug, Serialize)]
pub struct Cloud {
    /// The user's name for it or, if it was learned, its heaviest words.
    pub name: String,
    /// Heaviest first.
    pub terms: Vec<CloudTerm>,
}

/// A word or phrase in a cloud.
#[derive(Clone, Debug, Serialize)]
pub struct CloudTerm {
    /// As people write it.
    pub term: String,
    /// How well it signals the theme, above 0 and up to 1.
    pub weight: f32,
    #[serde(skip)]
    pub(super) keys: SmallVec<StemKey, 4>,
}

/// The theme clouds of an index.
#[derive(Default)]
pub struct Clouds {
    clouds: Vec<Cloud>,
    shares: Shares,
    are_learned: bool,
}

impl Clouds {
    pub(super) fn new(clouds: Vec<Cloud>, are_learned: bool) -> Self {
        Self { shares: Shares::new(&clouds), are_learned, clouds }
    }

    /// Reads a table of theme, term and weight. A weight left out is 1.
    pub fn read(file: &NamedFile) -> Result<Self, Error> {
        let name = &*file.name;
        let table = table::read(name, &file.text()?, &COLUMNS.concat())?;
        let column = |at: usize| {
            if table.header.is_some() { table.column(COLUMNS[at]) } else { Some(at) }
        };
        let columns = [0, 1, 2].map(column);
        let (mut clouds, mut numbers) = (Vec::<Cloud>::new(), HashMap::default());
        for row in &table.rows {
            let fault = |cause| Error::Row { file: name.into(), line: row.line, cause };
            let [theme, term, weight] = columns.map(|at| {
                at.and_then(|at| row.cells.get(at)).map_or("", |cell| unguard(cell.trim()))
            });
            if theme.is_empty() || term.is_empty() {
                return Err(fault("the theme or the term is missing".into()));
            }
            let degree = if weight.is_empty() { Some(Degree::ONE) } else { Degree::parse(weight) };
            let degree = degree
                .filter(|&degree| degree > Degree::ZERO)
                .ok_or_else(|| fault(format!("{weight:?} is not a weight")))?;
            let number = *numbers.entry(theme.to_lowercase()).or_insert(clouds.len());
            if number == MAX_THEMES {
                return Err(Error::TooMany(name.into()));
            }
            if number == clouds.len() {
                clouds.push(Cloud { name: theme.into(), terms: Vec::new() });
            }
            let keys = keys_of(term).ok_or_else(|| fault(format!("{term:?} holds no word")))?;
            clouds[number].terms.push(CloudTerm { term: term.into(), weight: degree.into(), keys });
        }
        for Cloud { terms, .. } in &mut clouds {
            // Forms of one word are one term, which keeps its highest weight.
            terms.sort_by(|a, b| b.weight.total_cmp(&a.weight));
            let mut seen = HashSet::default();
            terms.retain(|term| seen.insert(term.keys.clone()));
        }
        if clouds.is_empty() {
            Err(Error::Empty(name.into()))
        } else {
            Ok(Self::new(clouds, false))
        }
    }

    /// Writes the table that [`read`](Self::read) reads.
    pub fn write_csv(&self, mut out: impl io::Write) -> io::Result<()> {
        let mut rows = vec![COLUMNS.map(|names| names[0].to_owned())];
        for cloud in &self.clouds {
            for term in &cloud.terms {
                rows.push([guard(&cloud.name), guard(&term.term), term.weight.to_string()]);
            }
        }
        out.write_all(table::to_csv(rows).as_bytes())
    }

    /// The clouds, whose places are their numbers.
    pub fn all(&self) -> &[Cloud] {
        &self.clouds
    }

    /// Whether they were learned from the collection, and not given by the user.
    pub fn are_learned(&self) -> bool {
        self.are_learned
    }

    /// The number of the theme that has this name, or this place from 1.
    pub fn find(&self, name: &str) -> Option<usize> {
        let name = name.trim().to_lowercase();
        let named = self.clouds.iter().position(|cloud| cloud.name.to_lowercase() == name);
        named.or_else(|| {
            name.parse::<usize>().ok()?.checked_sub(1).filter(|&number| number < self.clouds.len())
        })
    }

    pub(crate) fn shares(&self) -> &Shares {
        &self.shares
    }
}

/// The keys of a term's content words, or of its stop words if it has no others.
fn keys_of(term: &str) -> Option<SmallVec<StemKey, 4>> {
    let mut normals: Vec<_> =
        text::tokens(term).map(|token| text::normalize(&term[token.range()])).collect();
    if !normals.iter().all(|normal| text::is_stop_word(normal)) {
        normals.retain(|normal| !text::is_stop_word(normal));
    }
    (!normals.is_empty())
        .then(|| normals.iter().map(|normal| StemKey::of(&text::stem(normal))).collect())
}

//! A set of theme clouds: its table, and the share that each theme has in a text.

use std::io;

use hashbrown::HashMap;
use serde::Serialize;
use smallvec::SmallVec;

use super::Error;
use crate::lexicon::StemKey;
use crate::ontology::Degree;
use crate::source::table;
use crate::text;

const COLUMNS: [&[&str]; 3] = [
    &["theme", "cloud", "topic"],
    &["term", "word"],
    &["weight", "score"],
];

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
    pub(super) keys: SmallVec<[StemKey; 4]>,
}

/// The theme clouds of an index.
#[derive(Default)]
pub struct Clouds {
    clouds: Vec<Cloud>,
    /// The Euclidean length of each cloud's weights.
    norms: Vec<f32>,
    /// The terms that begin with each stem.
    members: HashMap<StemKey, SmallVec<[Member; 2]>>,
}

/// A cloud's term, with what is needed to count it without visiting the cloud.
#[derive(Clone, Copy)]
struct Member {
    theme: u32,
    weight: f32,
    /// Its place in the cloud, if it has several words.
    phrase: Option<u32>,
}

impl Clouds {
    pub(super) fn new(clouds: Vec<Cloud>) -> Self {
        let mut members = HashMap::<_, SmallVec<_>>::new();
        for (theme, cloud) in (0..).zip(&clouds) {
            for (place, term) in (0..).zip(&cloud.terms) {
                let phrase = (term.keys.len() > 1).then_some(place);
                members.entry(term.keys[0]).or_default().push(Member {
                    theme,
                    weight: term.weight,
                    phrase,
                });
            }
        }
        let norm = |cloud: &Cloud| {
            cloud
                .terms
                .iter()
                .map(|term| term.weight.powi(2))
                .sum::<f32>()
                .sqrt()
        };
        Self {
            norms: clouds.iter().map(norm).collect(),
            clouds,
            members,
        }
    }

    /// Reads a table of theme, term and weight. A weight left out is 1. `name` is for messages.
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        let table = table::read(name, bytes, &COLUMNS.concat())?;
        let column = |at: usize| {
            if table.header.is_some() {
                table.column(COLUMNS[at])
            } else {
                Some(at)
            }
        };
        let columns = [0, 1, 2].map(column);
        let (mut clouds, mut numbers) = (Vec::<Cloud>::new(), HashMap::new());
        for row in &table.rows {
            let fault = |cause| Error::Row {
                file: name.into(),
                line: row.line,
                cause,
            };
            let [theme, term, weight] = columns.map(|at| {
                at.and_then(|at| row.cells.get(at))
                    .map_or("", |cell| unguard(cell.trim()))
            });
            if theme.is_empty() || term.is_empty() {
                return Err(fault("the theme or the term is missing".into()));
            }
            let degree = if weight.is_empty() {
                Some(Degree::ONE)
            } else {
                Degree::parse(weight)
            };
            let degree = degree
                .filter(|&degree| degree > Degree::ZERO)
                .ok_or_else(|| fault(format!("{weight:?} is not a weight")))?;
            let number = *numbers.entry(theme.to_lowercase()).or_insert(clouds.len());
            if number == clouds.len() {
                clouds.push(Cloud {
                    name: theme.into(),
                    terms: Vec::new(),
                });
            }
            let keys = keys_of(term).ok_or_else(|| fault(format!("{term:?} holds no word")))?;
            clouds[number].terms.push(CloudTerm {
                term: term.into(),
                weight: degree.into(),
                keys,
            });
        }
        for Cloud { terms, .. } in &mut clouds {
            // Forms of one word are one term, which keeps its highest weight.
            terms.sort_by(|a, b| b.weight.total_cmp(&a.weight));
            let mut seen = hashbrown::HashSet::new();
            terms.retain(|term| seen.insert(term.keys.clone()));
        }
        if clouds.is_empty() {
            Err(Error::Empty(name.into()))
        } else {
            Ok(Self::new(clouds))
        }
    }

    /// Writes the table that [`read`](Self::read) reads.
    pub fn write_csv(&self, out: impl io::Write) -> io::Result<()> {
        let mut csv = csv::Writer::from_writer(Vec::new());
        csv.write_record(COLUMNS.map(|names| names[0]))?;
        for cloud in &self.clouds {
            for term in &cloud.terms {
                csv.write_record([
                    guard(&cloud.name),
                    guard(&term.term),
                    term.weight.to_string(),
                ])?;
            }
        }
        { out }.write_all(&csv.into_inner().map_err(|error| error.into_error())?)
    }

    /// The clouds, whose places are their numbers.
    pub fn all(&self) -> &[Cloud] {
        &self.clouds
    }

    /// The number of the theme that has this name, or this place from 1.
    pub fn find(&self, name: &str) -> Option<usize> {
        let name = name.trim().to_lowercase();
        let named = self
            .clouds
            .iter()
            .position(|cloud| cloud.name.to_lowercase() == name);
        named.or_else(|| {
            name.parse::<usize>()
                .ok()?
                .checked_sub(1)
                .filter(|&number| number < self.clouds.len())
        })
    }

    /// Each theme's share of a query's weighted stems; all 0 if it touches none.
    pub(crate) fn query_shares(&self, terms: &[(StemKey, f32)]) -> Vec<f32> {
        let wording: Vec<_> = terms.iter().map(|&(key, _)| key).collect();
        let mut weights = self.weigh(terms.iter().copied(), &wording);
        // The query's own length is the same for every theme, and drops out of the shares.
        weights
            .iter_mut()
            .zip(&self.norms)
            .for_each(|(weight, norm)| *weight /= norm);
        shares(weights)
    }

    /// Each theme's share of a document, given its distinct stems and all of them in order.
    pub(crate) fn document_shares(
        &self,
        distinct: impl Iterator<Item = StemKey>,
        wording: &[StemKey],
    ) -> Vec<f32> {
        shares(self.weigh(distinct.map(|key| (key, 1.0)), wording))
    }

    fn weigh(&self, terms: impl Iterator<Item = (StemKey, f32)>, wording: &[StemKey]) -> Vec<f32> {
        let mut weights = vec![0.0; self.clouds.len()];
        for (key, weight) in terms {
            for member in self.members.get(&key).into_iter().flatten() {
                let occurs = |place: u32| {
                    let keys = &self.clouds[member.theme as usize].terms[place as usize].keys[..];
                    wording.windows(keys.len()).any(|window| window == keys)
                };
                if member.phrase.is_none_or(occurs) {
                    weights[member.theme as usize] += weight * member.weight;
                }
            }
        }
        weights
    }
}

fn shares(mut weights: Vec<f32>) -> Vec<f32> {
    let total = weights.iter().sum::<f32>().max(f32::MIN_POSITIVE);
    weights.iter_mut().for_each(|weight| *weight /= total);
    weights
}

/// The keys of a term's content words, or of its stop words if it has no others.
fn keys_of(term: &str) -> Option<SmallVec<[StemKey; 4]>> {
    let mut normals: Vec<_> = text::tokens(term)
        .map(|token| text::normalize(&term[token.range()]))
        .collect();
    if !normals.iter().all(|normal| text::is_stop_word(normal)) {
        normals.retain(|normal| !text::is_stop_word(normal));
    }
    (!normals.is_empty()).then(|| {
        normals
            .iter()
            .map(|normal| StemKey::of(&text::stem(normal)))
            .collect()
    })
}

/// What a spreadsheet would take for the start of a formula.
const FORMULA_SIGNS: [char; 4] = ['=', '+', '-', '@'];

fn guard(cell: &str) -> String {
    if cell.starts_with(FORMULA_SIGNS) {
        format!("'{cell}")
    } else {
        cell.into()
    }
}

fn unguard(cell: &str) -> &str {
    cell.strip_prefix('\'')
        .filter(|rest| rest.starts_with(FORMULA_SIGNS))
        .unwrap_or(cell)
}

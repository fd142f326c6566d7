//! The similarity of two individuals, by their classes, their properties and their values.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use super::values::Values;
use super::{Error, Facts, Id, Kind, MAX_STEPS};

/// What a pair of properties keeps of its score for each earlier pair with the same ancestry: η.
const DISCOUNT: f64 = 0.5;

/// How the three parts are weighed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Weighting {
    /// Shared values count by their rarity, and each part runs from 0 to 1
    #[default]
    Balanced,
    /// The published sums, with each pair weighed by its commoner member
    Capped,
    /// The published sums, with each pair weighed by both members
    Product,
}

/// The parts of a similarity.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Parts {
    /// From the classes of the two.
    pub inheritance: f64,
    /// From the properties that they have.
    pub properties: f64,
    /// From the values of those properties.
    pub values: f64,
}

/// An individual that is like a given one.
#[derive(Debug, Serialize)]
pub struct SimilarIndividual {
    /// Its label.
    pub name: String,
    /// Its IRI.
    pub iri: String,
    /// The mean of the parts, as a share of the given individual's with itself; at most 1.
    pub similarity: f64,
    /// What the similarity is made of.
    #[serde(flatten)]
    pub parts: Parts,
}

impl Parts {
    fn sum(self) -> f64 {
        self.inheritance + self.properties + self.values
    }

    /// Each part as a cosine would scale it, given each individual's parts with itself.
    fn scaled(self, a: Self, b: Self) -> Self {
        let scale = |part: fn(Self) -> f64| ratio(part(self), (part(a) * part(b)).sqrt());
        Self {
            inheritance: scale(|p| p.inheritance),
            properties: scale(|p| p.properties),
            values: scale(|p| p.values),
        }
    }
}

fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { (part / whole).min(1.0) } else { 0.0 }
}

impl Facts {
    /// How like the first individual the second is. `None` if they have nothing in common, or if
    /// either name is not an individual's.
    pub fn compare(
        &self,
        names: [&str; 2],
        weighting: Weighting,
    ) -> Result<Option<SimilarIndividual>, Error> {
        if names.iter().any(|name| self.find(name, &[Kind::Individual]).is_empty()) {
            return Ok(None);
        }
        let other = self.individual(names[1])?;
        Ok(self.rank(self.individual(names[0])?, &[other], weighting)?.pop())
    }

    /// The individuals that have anything in common with the named one, the most similar first.
    pub fn similar(
        &self,
        name: &str,
        weighting: Weighting,
    ) -> Result<Vec<SimilarIndividual>, Error> {
        self.rank(self.individual(name)?, &self.individuals, weighting)
    }

    fn rank(
        &self,
        given: Id,
        others: &[Id],
        weighting: Weighting,
    ) -> Result<Vec<SimilarIndividual>, Error> {
        if weighting != Weighting::Balanced
            && self.entities[given].facts.len().saturating_mul(self.fact_count) > MAX_STEPS
        {
            return Err(Error::TooWide(
                "use the balanced weighting, which does not compare every pair",
            ));
        }
        let measure = Measure {
            facts: self,
            weighting,
            values: (weighting == Weighting::Balanced).then(|| Values::new(self)),
        };
        let own = measure.parts(given, given);
        let scaled = |parts: Parts, other| {
            if measure.values.is_some() {
                parts.scaled(own, measure.parts(other, other))
            } else {
                parts
            }
        };
        let most = scaled(own, given).sum();
        let compare = |&other: &Id| {
            let iri = self.entities[other].iri.clone().filter(|_| other != given)?;
            let shared = Some(measure.parts(given, other)).filter(|parts| parts.sum() > 0.0)?;
            let parts = scaled(shared, other);
            Some(SimilarIndividual {
                name: self.label(other).into(),
                iri,
                similarity: ratio(parts.sum(), most),
                parts,
            })
        };
        let mut found: Vec<_> = others.par_iter().filter_map(compare).collect();
        // Rounded, so that the order in which a file lists its facts cannot break a tie.
        found.sort_by_cached_key(|one| {
            (Reverse((one.parts.sum() * 1e9).round() as i64), one.name.clone(), one.iri.clone())
        });
        Ok(found)
    }

    /// The IRI of the individual with this name.
    pub fn iri(&self, name: &str) -> Result<&str, Error> {
        Ok(self.entities[self.individual(name)?].iri.as_deref().unwrap_or_default())
    }

    fn individual(&self, name: &str) -> Result<Id, Error> {
        match self.find(name, &[Kind::Individual])[..] {
            [only] => Ok(only),
            [] => Err(Error::Unfit(format!(
                "no individual is called {name:?}{}",
                self.did_you_mean(name, &[Kind::Individual])
            ))),
            ref several => {
                let iris: Vec<_> = several
                    .iter()
                    .filter_map(|&id| self.entities[id].iri.as_deref())
                    .take(5)
                    .collect();
                Err(Error::Unfit(format!(
                    "{} individuals are called {name:?}; give an IRI: {}",
                    several.len(),
                    iris.join(", ")
                )))
            }
        }
    }

    /// α: how rare the members of a class, or the facts of a property, are.
    pub(super) fn information(&self, id: Id) -> f64 {
        let entity = &self.entities[id];
        let all =
            if entity.kind == Kind::Property { self.fact_count } else { self.individuals.len() };
        (all.max(1) as f64 / entity.uses.max(1) as f64).ln()
    }

    fn deepest(&self, ids: impl Iterator<Item = Id>) -> Option<Id> {
        ids.min_by_key(|&id| (Reverse(self.entities[id].depth), self.label(id)))
    }
}

/// Two classes or two properties: their deepest common ancestor, and their score.
type Pair = (Id, f64);

/// How the depths of two classes make their ratio.
#[derive(Clone, Copy)]
enum Depths {
    Classes,
    /// The classes of two values, which lie one level below them.
    DistinctValues,
    SameValue,
}

struct Measure<'a> {
    facts: &'a Facts,
    weighting: Weighting,
    values: Option<Values<'a>>,
}

impl Measure<'_> {
    fn parts(&self, a: Id, b: Id) -> Parts {
        let values = self
            .values
            .as_ref()
            .map_or_else(|| self.all_pairs_of_values(a, b), |values| values.shared(a, b));
        // Adding 0 turns the -0 of an empty sum into 0.
        Parts {
            inheritance: self.inheritance(a, b, Depths::Classes) + 0.0,
            properties: self.properties(a, b) + 0.0,
            values: values + 0.0,
        }
    }

    fn pair(&self, x: Id, y: Id, depths: Depths) -> Option<Pair> {
        let facts = self.facts;
        let common = facts
            .deepest(facts.lineage(x).iter().copied().filter(|&above| facts.covers(above, y)))?;
        let [top, left, right] = [common, x, y].map(|id| f64::from(facts.entities[id].depth));
        let ratio = match depths {
            Depths::Classes => 2.0 * top / (left + right),
            Depths::DistinctValues => 2.0 * top / (left + right + 2.0),
            Depths::SameValue => 1.0,
        };
        let (x, y) = (facts.information(x), facts.information(y));
        Some((
            common,
            ratio * if self.weighting == Weighting::Product { x * y } else { x.min(y).powi(2) },
        ))
    }

    /// The heaviest set of pairs of classes of which none has its ancestor at or above another's.
    fn inheritance(&self, a: Id, b: Id, depths: Depths) -> f64 {
        let facts = self.facts;
        let key = |id: Id| (facts.entities[id].depth, id);
        // For each class, the best pair filed under it and the sum over its children.
        let mut open = BTreeMap::<_, (f64, f64)>::new();
        let classes = facts.classes(a).flat_map(|x| facts.classes(b).map(move |y| (x, y)));
        for (common, score) in classes.filter_map(|(x, y)| self.pair(x, y, depths)) {
            let filed = &mut open.entry(key(common)).or_default().0;
            *filed = filed.max(score);
        }
        let mut total = 0.0;
        while let Some(((_, class), (filed, below))) = open.pop_last() {
            let parent = facts.deepest(facts.entities[class].parents.iter().copied());
            match parent.filter(|_| !open.is_empty()) {
                Some(parent) => open.entry(key(parent)).or_default().1 += filed.max(below),
                None => total += filed.max(below),
            }
        }
        total
    }

    fn properties(&self, a: Id, b: Id) -> f64 {
        let facts = self.facts;
        let pairs = facts.by_property(a).flat_map(|(p, _)| {
            facts.by_property(b).filter_map(move |(q, _)| self.pair(p, q, Depths::Classes))
        });
        let mut pairs: Vec<Pair> = pairs.collect();
        let tie = |id: Id| (Reverse(facts.entities[id].depth), facts.label(id));
        pairs.sort_by(|x, y| y.1.total_cmp(&x.1).then_with(|| tie(x.0).cmp(&tie(y.0))));
        let mut earlier = BTreeMap::<Id, i32>::new();
        let discounted = |(common, score): Pair| {
            let related = earlier
                .iter()
                .filter(|&(&other, _)| facts.covers(other, common) || facts.covers(common, other));
            let repeats = related.map(|(_, count)| count).sum();
            *earlier.entry(common).or_default() += 1;
            score * DISCOUNT.powi(repeats)
        };
        pairs.into_iter().map(discounted).sum()
    }

    fn all_pairs_of_values(&self, a: Id, b: Id) -> f64 {
        let likeness = |r: Id, s: Id| match self.facts.entities[r].kind {
            Kind::Individual if r == s => self.inheritance(r, s, Depths::SameValue),
            Kind::Individual => self.inheritance(r, s, Depths::DistinctValues),
            _ => f64::from(r == s),
        };
        let mut sum = 0.0;
        for (p, ours) in self.facts.by_property(a) {
            for (q, theirs) in self.facts.by_property(b) {
                if let Some((_, score)) = self.pair(p, q, Depths::Classes) {
                    let pairs = ours.iter().flat_map(|r| theirs.iter().map(move |s| (r, s)));
                    sum += score * pairs.map(|(r, s)| likeness(r.value, s.value)).sum::<f64>();
                }
            }
        }
        sum
    }
}

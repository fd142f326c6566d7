//! The individuals that satisfy a constraint, and the words that are evidence for them.
//!
//! The world is closed: what the files do not state or imply is false.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::{
    Error, Facts, Id, Kind, MAX_STEPS, Words, add_direction, keys, reached, spoken, words,
};
use crate::ontology::Degree;
use crate::ontology::pattern::{self, Choice, Clause, Comparison, Term, Test};
use crate::ontology::quantity::{self, WrittenDate};

const VALUES: &[Kind] = &[Kind::Individual, Kind::Class, Kind::Other];

/// A constraint, as far as the knowledge base can answer it.
pub(crate) struct Constraint {
    /// The individuals that satisfy it, each by its name and a number that tells namesakes apart.
    pub individuals: Vec<(String, Id)>,
    /// A page's degree is its dot product with this, over its own length.
    pub evidence: Words,
    /// The names that the knowledge base lacks.
    pub notes: Vec<String>,
}

/// What the left side of a condition stands for.
enum Slot {
    /// `type: Wine`, or a class alone.
    Class,
    /// `name = 1110`
    Name,
    /// The properties with that name, and those below them.
    Properties(HashSet<Id>),
}

impl Facts {
    /// Reads a constraint in the syntax of [`pattern`].
    pub(crate) fn constraint(&self, text: &str) -> Result<Constraint, Error> {
        let mut reading = Reading { facts: self, keywords: Vec::new(), notes: Vec::new() };
        let mut degrees = vec![1.0; self.individuals.len()];
        for clause in pattern::clauses(text)? {
            reading.apply(&clause, &mut degrees)?;
        }
        let graded = self.individuals.iter().copied().zip(degrees);
        let satisfying: Vec<_> = graded.filter(|&(_, degree)| degree > 0.0).collect();
        let mut evidence = self.evidence(&satisfying)?;
        if satisfying.is_empty() {
            add_direction(&mut evidence, 1.0, words(&reading.keywords.join("\n")));
        }
        let individuals =
            satisfying.iter().map(|&(id, _)| (self.label(id).to_owned(), id)).collect();
        Ok(Constraint { individuals, evidence, notes: reading.notes })
    }

    /// Cosines add up, so the vectors of all associated entities are summed once, not for each page.
    /// The cap on each individual's sum falls away under the cap on the total.
    fn evidence(&self, satisfying: &[(Id, f64)]) -> Result<Words, Error> {
        let reach = |id: Id| {
            let stated = self.entities[id].facts.iter().filter(|fact| !fact.is_inverse);
            stated.map(|fact| 1 + self.entities[fact.value].facts.len()).sum::<usize>()
        };
        if satisfying.iter().map(|&(id, _)| reach(id)).sum::<usize>() > MAX_STEPS {
            return Err(Error::TooWide("add a condition, so that fewer individuals satisfy it"));
        }
        let mut weights = BTreeMap::<Id, f64>::new();
        for &(id, degree) in satisfying {
            for (entity, association) in self.associations(id) {
                *weights.entry(entity).or_default() += degree * association;
            }
        }
        let mut evidence = Words::new();
        for (entity, weight) in weights {
            add_direction(&mut evidence, weight, self.vector(entity));
        }
        Ok(evidence)
    }

    /// The entities that any of `uppers` covers, and they themselves.
    fn below(&self, uppers: &[Id]) -> HashSet<Id> {
        let inner = (0..self.entities.len()).filter(|&id| !self.entities[id].parents.is_empty());
        inner
            .filter(|&id| uppers.iter().any(|&upper| self.covers(upper, id)))
            .chain(uppers.iter().copied())
            .collect()
    }

    /// The individuals with one of `properties` whose value passes, or leads on to one that does
    /// by a transitive property.
    fn subjects(&self, properties: &HashSet<Id>, passes: impl Fn(Id) -> bool) -> HashSet<Id> {
        let (mut direct, mut inward) = (Vec::new(), HashMap::<Id, Vec<Id>>::default());
        for &id in &self.individuals {
            for fact in
                self.entities[id].facts.iter().filter(|fact| properties.contains(&fact.property))
            {
                if passes(fact.value) {
                    direct.push(id);
                } else if self.entities[fact.property].is_transitive {
                    inward.entry(fact.value).or_default().push(id);
                }
            }
        }
        reached(direct, |id| inward.get(&id).map_or(&[], Vec::as_slice))
    }
}

struct Reading<'a> {
    facts: &'a Facts,
    /// What is searched for if no individual satisfies the constraint.
    keywords: Vec<String>,
    notes: Vec<String>,
}

impl Reading<'_> {
    /// Lowers each individual's degree to how it meets one condition.
    fn apply(&mut self, clause: &Clause, degrees: &mut [f64]) -> Result<(), Error> {
        let alone = Term { text: clause.name.clone(), quoted: false, weight: Degree::ONE };
        let slot = if clause.test.is_some() { self.slot(&clause.name) } else { Slot::Class };
        let (comparison, choices) = match &clause.test {
            None => (Comparison::Equal, vec![Choice { excluded: false, terms: vec![alone] }]),
            Some(Test::Graded(choices)) => (Comparison::Equal, choices.clone()),
            Some(Test::Crisp(Comparison::Unequal, terms)) => {
                (Comparison::Equal, vec![Choice { excluded: true, terms: terms.clone() }])
            }
            Some(Test::Crisp(comparison, terms)) => {
                (*comparison, vec![Choice { excluded: false, terms: terms.clone() }])
            }
        };
        let floor = f64::from(clause.importance.complement());
        for Choice { excluded, terms } in choices {
            let mut meeting = Vec::new();
            for term in &terms {
                self.keywords.extend((!excluded).then(|| spoken(&term.text)));
                meeting.push((self.meeting(&slot, comparison, term)?, f64::from(term.weight)));
            }
            for (id, degree) in self.facts.individuals.iter().zip(&mut *degrees) {
                let met = meeting.iter().filter(|(ids, _)| ids.contains(id));
                let best = met.map(|&(_, weight)| weight).fold(0.0, f64::max);
                *degree = degree.min(floor.max(if excluded { 1.0 - best } else { best }));
            }
        }
        Ok(())
    }

    fn slot(&mut self, name: &str) -> Slot {
        let lower = name.to_lowercase();
        if !matches!(&*lower, "type" | "class") {
            self.keywords.push(spoken(name));
        }
        match &*lower {
            "type" | "class" => Slot::Class,
            "name" | "label" | "title" => Slot::Name,
            _ => {
                Slot::Properties(self.facts.below(&self.find(name, &[Kind::Property], "property")))
            }
        }
    }

    fn find(&mut self, name: &str, kinds: &[Kind], what: &str) -> Vec<Id> {
        let found = self.facts.find(name, kinds);
        if found.is_empty() && !self.facts.is_empty() {
            self.notes.push(format!(
                "the ontology has no {what} {name:?}{}",
                self.facts.did_you_mean(name, kinds)
            ));
        }
        found
    }

    /// The individuals that meet one term of a condition.
    fn meeting(
        &mut self,
        slot: &Slot,
        comparison: Comparison,
        term: &Term,
    ) -> Result<HashSet<Id>, Error> {
        let (facts, text) = (self.facts, &term.text);
        let literal = |id: Id| (facts.entities[id].kind == Kind::Literal).then(|| facts.label(id));
        match (slot, comparison) {
            (Slot::Class, Comparison::Equal) => {
                Ok(facts.below(&self.find(text, VALUES, "class or individual")))
            }
            (Slot::Name, Comparison::Equal) => {
                Ok(self.find(text, &[Kind::Individual], "individual").into_iter().collect())
            }
            (Slot::Properties(properties), Comparison::Equal) => {
                let (values, key) = (facts.below(&facts.find(text, VALUES)), &keys(text)[0]);
                let ends = || quantity::interval(text).map(|range| range.corners());
                let range = span(text).or_else(|| ends().map(|[low, .., high]| (low, high)));
                let range = range.filter(|_| !term.quoted);
                let is_same = |written: &str| match range.zip(span(written)) {
                    Some((range, value)) => range.0 <= value.0 && value.1 <= range.1,
                    None => keys(written)[0] == *key,
                };
                let found = facts.subjects(properties, |value| {
                    literal(value).map_or(values.contains(&value), is_same)
                });
                if found.is_empty() && range.is_none() && !properties.is_empty() {
                    self.find(text, VALUES, "value");
                }
                Ok(found)
            }
            (Slot::Properties(properties), _) => {
                let (low, high) = span(text).ok_or_else(|| {
                    Error::Unfit(format!("{text:?} is not a number, or a date such as 2024-03-01"))
                })?;
                let passes = |(start, end): (f64, f64)| match comparison {
                    Comparison::Less => end < low,
                    Comparison::AtMost => end <= high,
                    Comparison::Greater => start > high,
                    _ => start >= low,
                };
                Ok(facts.subjects(properties, |value| {
                    literal(value).and_then(span).is_some_and(passes)
                }))
            }
            _ => Err(Error::Unfit(format!(
                "a class or a name cannot be compared by `{}`; use `=`",
                comparison.symbol()
            ))),
        }
    }
}

/// The least and the greatest value that a number or a date stands for.
fn span(text: &str) -> Option<(f64, f64)> {
    let plain = text.parse().ok().filter(|number: &f64| number.is_finite());
    if let Some(number) = plain.or_else(|| quantity::number(text)) {
        return Some((number, number));
    }
    match quantity::date(text)? {
        WrittenDate::Plain(period) => Some((period.start, period.end.next_down())),
        WrittenDate::Slashed { .. } => None,
    }
}

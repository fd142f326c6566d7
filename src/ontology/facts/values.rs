//! The values of two individuals, weighed by how rare it is to share them.
//!
//! The published sum runs over every pair of facts and knows only the classes of values, so it
//! favours whoever has most facts, and a border with Norway counts as a border with any country.
//! Here each fact earns the information of the narrowest statement that is true of both.

use foldhash::{HashMap, HashSet};

use super::{Fact, Facts, Id};

/// What a value of the same class earns, of what the class or the value itself would.
const SAME_CLASS: f64 = 0.5;

pub(super) struct Values<'a> {
    facts: &'a Facts,
    /// How many individuals have each property with each value.
    holders: HashMap<(Id, Id), usize>,
    /// The numbers that each property has, ascending.
    numbers: HashMap<Id, Vec<f64>>,
}

impl<'a> Values<'a> {
    pub fn new(facts: &'a Facts) -> Self {
        let (mut holders, mut numbers) = (HashMap::default(), HashMap::<_, Vec<_>>::default());
        for fact in facts.individuals.iter().flat_map(|&id| &facts.entities[id].facts) {
            match facts.entities[fact.value].number {
                Some(number) => numbers.entry(fact.property).or_default().push(number),
                None => *holders.entry((fact.property, fact.value)).or_default() += 1,
            }
        }
        numbers.values_mut().for_each(|numbers| numbers.sort_by(f64::total_cmp));
        Self { facts, holders, numbers }
    }

    /// The sum over the facts of `a` of what each earns against the same property of `b`.
    pub fn shared(&self, a: Id, b: Id) -> f64 {
        let (entities, all) = (&self.facts.entities, &self.facts.entities[b].facts);
        let of_property = |(property, ours): (Id, &[Fact])| {
            let theirs = &all[all.partition_point(|fact| fact.property < property)
                ..all.partition_point(|fact| fact.property <= property)];
            let classes: HashSet<Id> = theirs
                .iter()
                .flat_map(|fact| &entities[fact.value].parents)
                .flat_map(|&class| self.facts.lineage(class))
                .copied()
                .collect();
            let mut numbers: Vec<_> =
                theirs.iter().filter_map(|fact| entities[fact.value].number).collect();
            numbers.sort_by(f64::total_cmp);
            // One statement in six languages is one statement.
            let has_english = ours.iter().any(|fact| !entities[fact.value].is_foreign);
            let earned = |fact: &Fact| match entities[fact.value].number {
                Some(number) => self.nearness(property, number, &numbers),
                None => self.likeness(fact, theirs, &classes),
            };
            ours.iter()
                .filter(|fact| !(has_english && entities[fact.value].is_foreign))
                .map(earned)
                .sum::<f64>()
        };
        self.facts.by_property(a).map(of_property).sum()
    }

    fn information(&self, holders: usize) -> f64 {
        (self.facts.individuals.len() as f64 / holders.max(1) as f64).ln().max(0.0)
    }

    fn likeness(&self, fact: &Fact, theirs: &[Fact], their_classes: &HashSet<Id>) -> f64 {
        let own = self.information(self.holders[&(fact.property, fact.value)]);
        if theirs.binary_search_by_key(&fact.value, |theirs| theirs.value).is_ok() {
            return own;
        }
        let classes = self.facts.entities[fact.value]
            .parents
            .iter()
            .flat_map(|&class| self.facts.lineage(class));
        let common = classes
            .filter(|class| their_classes.contains(class))
            .map(|&class| self.facts.information(class));
        SAME_CLASS * common.fold(0.0, f64::max).min(own)
    }

    /// Lin's measure for ordered values: the fewer individuals lie between two, the nearer they are.
    fn nearness(&self, property: Id, ours: f64, theirs: &[f64]) -> f64 {
        let (all, place) =
            (&self.numbers[&property], theirs.partition_point(|&number| number < ours));
        let between = |&other: &f64| {
            all.partition_point(|&number| number <= ours.max(other))
                - all.partition_point(|&number| number < ours.min(other))
        };
        let nearest = theirs[place.saturating_sub(1)..].iter().take(2).map(between).min();
        nearest.map_or(0.0, |holders| self.information(holders))
    }
}

//! The steps of the worked examples that no command shows. `tests/entities.rs` has the rest.

use serde_json::Value;

use super::*;
use crate::ontology::Ontology;
use crate::source::NamedFile;

fn read(turtle: &str) -> Facts {
    let turtle = format!(
        "@prefix : <urn:x:> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n{turtle}"
    );
    let files = [NamedFile::new("kb.ttl", turtle)];
    Facts::read(&Ontology::read(&files).unwrap().0, &files).unwrap()
}

fn examples() -> Value {
    serde_json::from_str(include_str!("../../../tests/fixtures/instances.json")).unwrap()
}

#[test]
fn the_phone_has_the_papers_associations_and_vectors() {
    let facts = read(
        ":1110 a :Cell_Phone; :manufacturer :Nokia; :standard :GSM. :3310 a :Cell_Phone; :manufacturer :Nokia. :Nokia a :Company. :GSM a :Network.",
    );
    let example = &examples()["retrieval"];
    let associations = facts.associations(facts.find("1110", &[Kind::Individual])[0]);
    assert_eq!(associations.len(), example["association"].as_object().unwrap().len());
    for (id, association) in associations {
        assert_eq!(Some(association), example["association"][facts.label(id)].as_f64());
        let vector: BTreeMap<_, _> = facts
            .vector(id)
            .into_values()
            .map(|(word, weight)| (word.to_lowercase(), weight as u64))
            .collect();
        assert_eq!(serde_json::json!(vector), example["entity_vectors"][facts.label(id)]);
    }
}

#[test]
fn a_cycle_of_classes_or_properties_is_cut() {
    let facts = read(
        ":A rdfs:subClassOf :B. :B rdfs:subClassOf :A. :p rdfs:subPropertyOf :q. :q rdfs:subPropertyOf :p. :x a :A; :p 1. :y a :B; :q 2. :z a :C; :r 3.",
    );
    for weighting in [Weighting::Balanced, Weighting::Capped, Weighting::Product] {
        assert_eq!(facts.similar("x", weighting).unwrap()[0].name, "y");
    }
}

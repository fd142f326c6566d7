//! Individuals and RDF metadata, through the real binary.

mod common;

use common::{Sandbox, repository, test_data};
use porul::ontology::{Comparer, Ontology};
use serde_json::{Value, json};

const PREFIXES: &str = "@prefix : <urn:x:> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .\n";

fn examples() -> Value {
    serde_json::from_str(include_str!("fixtures/instances.json")).unwrap()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn assert_near(found: &Value, expected: &Value) {
    assert!(
        (found.as_f64().unwrap() - expected.as_f64().unwrap()).abs() < 1e-6,
        "{found} is not {expected}"
    );
}

/// An example's knowledge base as Turtle.
fn turtle(base: &Value) -> String {
    let name = |name: &Value| format!(":{}", name.as_str().unwrap().replace(' ', "_"));
    let links = |key, predicate| {
        items(&base[key])
            .map(move |edge| format!("{} rdfs:{predicate} {} .\n", name(&edge[0]), name(&edge[1])))
    };
    let types = base["types"].as_object().unwrap().iter().flat_map(|(id, classes)| {
        items(classes).map(move |class| format!(":{id} a {} .\n", name(class)))
    });
    let facts = items(&base["facts"])
        .map(|fact| format!("{} {} {} .\n", name(&fact[0]), name(&fact[1]), name(&fact[2])));
    PREFIXES.to_owned()
        + &links("class_edges", "subClassOf")
            .chain(links("property_edges", "subPropertyOf"))
            .chain(types)
            .chain(facts)
            .collect::<String>()
}

fn similar(sandbox: &Sandbox, args: &[&str]) -> Vec<String> {
    let found = sandbox.json(&[&["ontology", "similar"], args].concat());
    items(&found["similar"]).map(|one| one["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_papers_individuals_have_their_three_parts() {
    let (sandbox, examples) = (Sandbox::new(), examples());
    for base in ["professors", "cds", "cds_with_two_properties"].map(|name| &examples[name]) {
        sandbox.write("base.ttl", turtle(base));
        for (case, weighting) in
            items(&base["expected"]).flat_map(|case| [(case, "product"), (case, "capped")])
        {
            let found = sandbox.json(&[
                "ontology",
                "similar",
                case["pair"][0].as_str().unwrap(),
                "--ontology",
                "base.ttl",
                "--weighting",
                weighting,
            ]);
            let other =
                items(&found["similar"]).find(|one| one["name"] == case["pair"][1]).unwrap();
            for (part, expected) in ["inheritance", "properties", "values"]
                .into_iter()
                .zip(items(&case[weighting]["components"]))
            {
                assert_near(&other[part], expected);
            }
            case[weighting]
                .get("relative_to_first")
                .inspect(|expected| assert_near(&other["similarity"], expected));
        }
    }
}

#[test]
fn the_default_weighting_gives_the_order_that_the_paper_intends() {
    let sandbox = Sandbox::new();
    sandbox.write("cds.ttl", turtle(&examples()["cds"]));
    sandbox.write("professors.ttl", turtle(&examples()["professors"]));
    assert_eq!(similar(&sandbox, &["A", "--ontology", "cds.ttl"]), ["C", "D", "B"]);
    assert_eq!(similar(&sandbox, &["a", "--ontology", "professors.ttl"])[..2], ["B", "C"]);
    assert!(
        sandbox
            .fails(&["ontology", "similar", "c3", "--ontology", "cds.ttl"])
            .contains("did you mean")
    );
    assert!(sandbox.fails(&["ontology", "similar", "dog"]).contains("two words"));
}

#[test]
fn the_papers_request_has_its_degrees() {
    let (sandbox, example) = (Sandbox::new(), &examples()["retrieval"]);
    sandbox.write("base.ttl", turtle(example));
    sandbox.write(
        "pages.jsonl",
        example["pages"]
            .as_object()
            .unwrap()
            .iter()
            .map(|(id, text)| format!("{}\n", json!({"id": id, "text": text})))
            .collect::<String>(),
    );
    sandbox.ok(&["index", "pages.jsonl", "--ontology", "base.ttl"]);
    let check = |name: &str, aspects: &[&str], key: &str| {
        let results = sandbox.json(
            &[
                &["search", "--about", &format!("Cell Phone; manufacturer = Nokia; name = {name}")],
                aspects,
            ]
            .concat(),
        );
        for (id, expected) in example["expected"].as_object().unwrap() {
            let hit = items(&results["hits"]).find(|hit| hit["id"] == *id);
            assert_eq!(hit.is_some(), expected[key] != 0, "{id} {key}");
            hit.inspect(|hit| assert_near(&hit["score"], &expected[key]));
        }
        results
    };
    assert_eq!(
        check("1110", &["--aspect", "retailers", "--aspect", "user comment"], "S")["about"]["individuals"],
        example["request"]["matching_instances"]
    );
    check("1110", &[], "DC");
    assert!(
        check("9999", &[], "DC_fallback")["notes"].to_string().contains("no individual satisfies")
    );
}

#[test]
fn constraints_follow_hierarchies_restrictions_and_kinds_of_property() {
    let sandbox = Sandbox::new();
    let base = ":Merlot rdfs:subClassOf :Wine, [owl:onProperty :hasColor; owl:hasValue :Red]. :Riesling rdfs:subClassOf :Wine.
        :hasColor rdfs:subPropertyOf :look. :locatedIn a owl:TransitiveProperty. :makes owl:inverseOf :hasMaker.
        :m a :Merlot; :locatedIn :Napa; :price 30; :bottled '2020-06-01'. :r a :Riesling; :locatedIn :Mosel; :price 12.5; :note 'Très sec'.
        :Napa a :Valley; :locatedIn :California. :Estate :makes :r.";
    sandbox.write("base.ttl", PREFIXES.to_owned() + base);
    sandbox.write("pages.jsonl", r#"{"id": "a", "text": "merlot tasting", "year": 1} {"id": "b", "text": "merlot prices", "year": 2}"#.replace("} {", "}\n{"));
    sandbox.ok(&["index", "pages.jsonl", "--ontology", "base.ttl"]);
    let cases = [
        ("wines", "m r"),
        ("type: Wine, -Merlot", "r"),
        ("color = red", "m"),
        ("look: Red", "m"),
        ("Wine; located in: California", "m"),
        ("located in: valley | Mosel", "m r"),
        ("maker = Estate", "r"),
        ("Wine; maker != Estate", "m"),
        ("price < 30", "r"),
        ("price: 20..30", "m"),
        ("bottled >= 2020-01-01", "m"),
        ("note = tres sec", "r"),
        ("Wine; vintage = old", ""),
    ];
    for (constraint, expected) in cases {
        assert_eq!(
            sandbox.json(&["search", "--about", constraint])["about"]["individuals"],
            json!(expected.split_whitespace().collect::<Vec<_>>()),
            "{constraint}"
        );
    }
    assert_eq!(
        sandbox.json(&["search", "--about", "Merlot", "--about", "Valley"])["about"]["total"],
        2
    );
    assert_eq!(sandbox.search(&["tasting", "--about", "Wine"]), ["a"]);
    assert_eq!(sandbox.search(&["--about", "Wine", "--where", "year = 2"]), ["b"]);
    assert!(
        sandbox.exits(0, &["search", "--about", "Merlott"]).1.contains("did you mean \"Merlot\"")
    );
    assert!(sandbox.exits(2, &["search", "--about", "price < cheap"]).1.contains("not a number"));
    assert!(sandbox.exits(2, &["search", "--about", "price ="]).1.contains("expected a value"));
}

#[test]
fn words_and_classes_have_both_measures() {
    let sandbox = Sandbox::new();
    let measures = |args: &[&str]| {
        let found = sandbox.json(&[&["ontology", "similar"], args].concat());
        ["wu_palmer", "lin"].map(|measure| found[measure]["similarity"].as_f64().unwrap())
    };
    let (near, far) = (measures(&["car", "bicycle"]), measures(&["car", "justice"]));
    assert!(far[0] < near[0] && far[1] < near[1] && near[1] < 1.0);
    assert_eq!(measures(&["cars", "automobile"]), [1.0, 1.0]);

    sandbox.write("kinds.csv", "aa,is a,mid\nbb,is a,mid\nmid,is a,top\n");
    let [wu_palmer, lin] = measures(&["aa", "bb", "--ontology", "kinds.csv"]);
    assert!(
        (wu_palmer - 2.0 / 3.0).abs() < 1e-6
            && (lin - (4.0f64 / 3.0).ln() / 4f64.ln()).abs() < 1e-9
    );
    assert!(
        sandbox
            .fails(&["ontology", "similar", "car", "bicycel"])
            .contains("did you mean \"bicycle\"")
    );
}

#[test]
fn media_are_found_by_their_metadata() {
    let sandbox = Sandbox::new();
    let sidecar = |subject| {
        format!(
            "<x:xmpmeta xmlns:x='adobe:ns:meta/'><rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'>
             <rdf:Description rdf:about='' xmlns:dc='http://purl.org/dc/elements/1.1/'>
             <dc:title><rdf:Alt><rdf:li xml:lang='fr'>Le soir</rdf:li><rdf:li xml:lang='x-default'>Evening</rdf:li></rdf:Alt></dc:title>
             <dc:subject><rdf:Bag><rdf:li>{subject}</rdf:li><rdf:li>sunset</rdf:li></rdf:Bag></dc:subject>
             </rdf:Description></rdf:RDF></x:xmpmeta>"
        )
    };
    sandbox.write("media/a.xmp", sidecar("violin"));
    sandbox.write("media/b.xmp", sidecar("tractor"));
    sandbox.write("media/clips.ttl", format!("{PREFIXES}:clip :depicts :SnowLeopard, :place; :seconds 42; :part _:a. _:a :part _:a. :place rdfs:label 'Ladakh'."));
    sandbox.ok(&["index", "media", repository("corpora/exploring/photos.ttl").to_str().unwrap()]);
    assert_eq!(sandbox.json(&["info"])["documents"], 6);
    assert_eq!(sandbox.search(&["wading bird"])[0], "photos/0412.jpg");
    assert_eq!(sandbox.search(&["leopard Ladakh", "--where", "seconds < 60"]), ["urn:x:clip"]);
    let hit = &sandbox.json(&["search", "violin"])["hits"][0];
    assert!(hit["id"].as_str().unwrap().ends_with("a.xmp"));
    assert_eq!(
        (&hit["title"], &hit["fields"]["subject"]),
        (&json!("Evening"), &json!(["violin", "sunset"]))
    );

    sandbox.write("broken.ttl", format!("{PREFIXES}\n:a :b"));
    assert!(sandbox.exits(1, &["index", "broken.ttl", "--strict"]).1.contains("broken.ttl:3"));
}

#[test]
#[ignore = "needs PORUL_TEST_DATA"]
fn wines_and_countries_have_likely_neighbours() {
    let nearest = |file: &str, name| {
        similar(
            &Sandbox::new(),
            &[
                name,
                "-n",
                "4",
                "--ontology",
                test_data("knowledge/owl").join(file).to_str().unwrap(),
            ],
        )
    };
    assert!(
        nearest("wine.rdf", "MountadamChardonnay").iter().all(|wine| wine.contains("Chardonnay"))
    );
    assert_eq!(
        nearest("wine.rdf", "GaryFarrellMerlot"),
        nearest("wine-converted.ttl", "GaryFarrellMerlot")
    );
    for (country, neighbour) in [("Sweden", "Finland"), ("Kenya", "Uganda"), ("Peru", "Colombia")] {
        assert!(nearest("fao-geopolitical.rdf", country).contains(&neighbour.into()), "{country}");
    }
}

fn spearman(pairs: &[[f64; 2]]) -> f64 {
    let ranks = |side: usize| {
        let below = |a: f64| {
            pairs
                .iter()
                .map(|b| f64::from(b[side] < a) + f64::from(b[side] == a) / 2.0)
                .sum::<f64>()
        };
        Vec::from_iter(pairs.iter().map(|a| below(a[side]) - pairs.len() as f64 / 2.0))
    };
    let (x, y, dot) = (ranks(0), ranks(1), |a: &[f64], b: &[f64]| {
        a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>()
    });
    dot(&x, &y) / (dot(&x, &x) * dot(&y, &y)).sqrt()
}

/// On the pairs whose words are both nouns of WordNet as written, to within 0.001 of the reference
/// figures, which are rounded and were made without lemmatisation.
#[test]
#[ignore = "needs PORUL_TEST_DATA"]
fn word_similarity_correlates_with_peoples() {
    let ontology = Ontology::wordnet();
    let mut comparer = Comparer::new(&ontology);
    let is_noun = |word: &str| {
        porul::lexicon::Lexicon::embedded()
            .find(&word.to_lowercase(), porul::lexicon::Pos::Noun)
            .is_some()
    };
    for (name, expected) in [
        ("MC-30", 0.755),
        ("RG-65", 0.782),
        ("WS-353-SIM", 0.653),
        ("WS-353-ALL", 0.361),
        ("SIMLEX-999", 0.543),
    ] {
        let text = std::fs::read_to_string(test_data(&format!("knowledge/wordsim/EN-{name}.txt")))
            .unwrap();
        let rows = text
            .lines()
            .map(|line| Vec::from_iter(line.split_whitespace()))
            .filter(|row| row.len() == 3 && is_noun(row[0]) && is_noun(row[1]));
        let rated: Vec<_> = rows
            .map(|row| {
                (row[2].parse::<f64>().unwrap(), comparer.compare([row[0], row[1]]).unwrap())
            })
            .collect();
        let wu_palmer = spearman(&Vec::from_iter(
            rated.iter().map(|(gold, found)| [*gold, found.wu_palmer.similarity]),
        ));
        let lin = spearman(&Vec::from_iter(
            rated.iter().map(|(gold, found)| [*gold, found.lin.similarity]),
        ));
        eprintln!("{name}: Wu-Palmer {wu_palmer:.4}, Lin {lin:.4}, over {} pairs", rated.len());
        assert!(wu_palmer > expected - 0.001, "{name}");
    }
}

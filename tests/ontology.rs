//! `--ontology` and `porul ontology`, through the real binary.

mod common;

use common::{Sandbox, test_data};
use serde_json::json;

fn with_synonyms(synonyms: &str, titles: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("synonyms.txt", synonyms);
    sandbox.write_titles("titles.jsonl", titles);
    sandbox.ok(&["index", "titles.jsonl", "--ontology", "synonyms.txt"]);
    sandbox
}

/// The ids and matched texts of the hits that are certain to match.
fn certain(sandbox: &Sandbox, query: &str) -> Vec<String> {
    let results = sandbox.json(&["search", query]);
    let hits = results["hits"].as_array().unwrap().iter().filter(|hit| hit["necessity"] != 0.0);
    hits.map(|hit| {
        format!(
            "{} {}",
            hit["id"].as_str().unwrap(),
            hit["highlights"][0]["text"].as_str().unwrap()
        )
    })
    .collect()
}

#[test]
fn a_phrase_matches_whole_and_in_order() {
    let synonyms = "jalousie, venetian blind\nraptor, bird of prey\nCOPD, chronic obstructive pulmonary disease";
    let titles = [
        "a venetian blind",
        "a blind Venetian",
        "the bird of prey dives",
        "COPD care",
        "chronic obstructive pulmonary disease",
    ];
    let sandbox = with_synonyms(synonyms, &titles);
    assert_eq!(certain(&sandbox, "jalousie"), ["A venetian blind"]);
    assert_eq!(certain(&sandbox, "raptor"), ["C bird of prey"]);
    assert_eq!(sandbox.search(&["copd"]), ["D", "E"]);
    assert_eq!(sandbox.search(&[titles[4]]), ["E", "D"]);
}

#[test]
fn the_typed_word_beats_its_rarer_synonym() {
    let titles =
        ["red sofa", "red couch", "old sofa", "new sofa", "big sofa", "blue sofa", "soft sofa"];
    let sandbox = with_synonyms("sofa, couch", &titles);
    assert_eq!(sandbox.search(&["sofa"])[6], "B");
    assert_eq!(sandbox.search(&["couch"])[0], "B");
}

#[test]
fn an_acronym_is_not_the_common_word() {
    let sandbox = with_synonyms(
        "AIDS, slim disease\nIT, informatics",
        &["AIDS research", "hearing aids", "first aid", "it works", "IT jobs"],
    );
    assert_eq!(certain(&sandbox, "slim disease"), ["A AIDS"]);
    assert_eq!(certain(&sandbox, "informatics"), ["E IT"]);
}

#[test]
fn a_new_ontology_annotates_the_index_again() {
    let sandbox = with_synonyms("wug => blicket", &["a blicket", "a dax"]);
    assert_eq!(sandbox.search(&["--where", "title: wug"]), ["A"]);
    sandbox.write("other.txt", "wug => dax");
    sandbox.ok(&["index", "titles.jsonl", "--ontology", "other.txt"]);
    assert_eq!(sandbox.search(&["--where", "title: wug"]), ["B"]);
    assert_eq!(certain(&sandbox, "wug"), ["B dax"]);
    assert_eq!(
        sandbox.json(&["ontology", "check"])["files"][0]["counts"],
        json!({"one-way rules": 1})
    );
}

#[test]
fn show_prints_labels_neighbours_and_degrees() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "hotel,narrower,motel,0.6\nhotel,same as,விடுதி\nhotel,same as,hotel#1\ncheap,range,* * 20 40");
    let show = |term| sandbox.ok(&["ontology", "show", term, "--ontology", "t.csv"]);
    let shown = show("Hotels");
    for line in
        ["hotel, விடுதி", "equivalent  hotel#1", "narrower    motel    degree 0.6   N 0.6   Π 1"]
    {
        assert!(shown.contains(line), "{shown}");
    }
    assert_eq!(show("cheap"), "cheap  range * * 20 40\n");
    assert!(
        sandbox
            .fails(&["ontology", "show", "motl", "--ontology", "t.csv"])
            .contains("did you mean \"motel\"?")
    );
    assert_eq!(sandbox.json(&["ontology", "show", "dog#1"])["concepts"][0]["covers"], 189);
}

#[test]
fn check_reports_cycles_and_what_was_not_understood() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "t.csv",
        "a,broader,b\nb,broader,c\nc,broader,a\nd,broader,a\nd,same as,e\nd,under,c\n",
    );
    sandbox.write("o.ttl", "@prefix : <urn:x:> . :x a :Y ; :colour 'red' ; <http://www.w3.org/2002/07/owl#imports> :other .");
    let (shown, _) = sandbox.exits(3, &["ontology", "check", "t.csv", "o.ttl"]);
    for part in [
        "left out: t.csv:6: \"under\" is not a relation",
        "1 cycle",
        "cycle: c, b, a",
        "not used: colour",
        "never fetched",
    ] {
        assert!(shown.contains(part), "{part}: {shown}");
    }
    assert!(sandbox.fails(&["ontology", "check", "missing.ttl"]).contains("missing.ttl"));
}

#[test]
#[ignore = "needs PORUL_TEST_DATA"]
fn published_vocabularies_have_their_counts() {
    let counts = |name: &str| {
        let path = test_data("knowledge").join(name);
        Sandbox::new().json(&["ontology", "check", path.to_str().unwrap()])["files"][0]["counts"]
            .clone()
    };
    let columns = [
        "triples",
        "classes",
        "subclass links",
        "object properties",
        "subproperty links",
        "individuals",
        "concepts",
        "broader links",
        "related links",
    ];
    for line in
        std::fs::read_to_string(test_data("knowledge/rdf-counts.tsv")).unwrap().lines().skip(1)
    {
        let (name, expected) = line.split_once('\t').unwrap();
        let found = counts(name);
        assert_eq!(
            columns.map(|column| found[column].as_u64().unwrap_or(0).to_string()).join("\t"),
            expected,
            "{name}"
        );
    }
    let (plants, food) = (counts("obo/po.obo"), counts("recipes/wikitaaable-food.ttl"));
    assert_eq!(
        [
            &plants["terms"],
            &plants["obsolete terms left out"],
            &plants["is_a links"],
            &plants["synonyms"]
        ],
        [1793, 134, 1876, 5606]
    );
    assert_eq!([&food["concepts"], &food["broader links"]], [2164, 2324]);
    assert_eq!(
        counts("synonyms/7digital-synonyms.txt"),
        json!({"one-way rules": 8, "synonym groups": 40})
    );
    assert_eq!(counts("synonyms/7digital-gb-us-synonyms.txt"), json!({"synonym groups": 407}));
}

#[cfg(unix)]
#[test]
fn a_vocabulary_may_be_a_pipe_and_its_bad_rows_set_the_status() {
    use std::io::Write;
    use std::process::Stdio;

    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&["ontology", "similar", "a", "--ontology", "/dev/stdin"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let turtle = "@prefix : <urn:x:> . :a a :Owl . :b a :Owl . :c a :Bat .";
    child.stdin.take().unwrap().write_all(turtle.as_bytes()).unwrap();
    let output = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    assert!(output.contains(" 1. b "), "{output}");

    sandbox.write("v.csv", "hotel,narrower,motel\nhotel,narower,inn\n");
    let (shown, messages) = sandbox.exits(3, &["ontology", "show", "hotel", "--ontology", "v.csv"]);
    assert!(shown.contains("motel") && messages.contains("v.csv:2"), "{shown}{messages}");
}

//! `porul search --relax`, through the real binary.

mod common;

use std::collections::BTreeSet;

use common::{Sandbox, test_data};
use serde_json::{Value, json};

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn examples() -> Value {
    serde_json::from_str(include_str!("fixtures/relaxation.json")).unwrap()
}

/// The paper's recipes, under a hierarchy of child and parent pairs.
fn recipes(edges: &Value) -> Sandbox {
    let sandbox = Sandbox::new();
    let recipe = |(name, uses): (&String, &Value)| {
        format!(
            "{}\n",
            json!({"id": name, "ingredients": uses.as_object().unwrap().keys().collect::<Vec<_>>()})
        )
    };
    sandbox.write(
        "recipes.jsonl",
        examples()["recipes"].as_object().unwrap().iter().map(recipe).collect::<String>(),
    );
    sandbox.write(
        "food.csv",
        items(edges).map(|edge| format!("{},broader,{}\n", edge[0], edge[1])).collect::<String>(),
    );
    sandbox.ok(&["index", "recipes.jsonl", "--ontology", "food.csv"]);
    sandbox
}

/// A hit's cost, id and substitutions.
fn summary(cost: Option<f64>, id: &Value, swaps: impl Iterator<Item = Value>) -> String {
    format!(
        "{} {id} {:?}",
        cost.unwrap_or(0.0),
        swaps.map(|swap| swap.to_string()).collect::<BTreeSet<_>>()
    )
}

fn found(sandbox: &Sandbox, args: &[&str]) -> BTreeSet<String> {
    let results = sandbox.json(&[&["search", "--relax", "--limit", "50"], args].concat());
    let hit = |hit: &Value| {
        let swaps = items(&hit["relaxed"]["widened"]).flat_map(|one| {
            items(&one["replace"]).map(|item| json!([item, one["term"], one["class"]]))
        });
        summary(hit["relaxed"]["cost"].as_f64(), &hit["id"], swaps)
    };
    items(&results["hits"]).map(hit).collect()
}

#[test]
fn the_papers_rounds_are_found_by_field_and_by_text() {
    let examples = examples();
    for query in items(&examples["queries"]) {
        let edges = if query["ontology"] == "initial" {
            &examples["edges"]
        } else {
            &examples["refinement"]["refined_edges"]
        };
        let sandbox = recipes(edges);
        let hits = items(&query["rounds"])
            .flat_map(|round| items(&round["hits"]).map(|hit| (round["cost"].as_f64(), hit)));
        let swap = |swap: &Value| json!([swap["replace"], swap["by"], swap["via"]]);
        let expected = hits
            .map(|(cost, hit)| {
                summary(cost, &hit["recipe"], items(&hit["substitutions"]).map(swap))
            })
            .collect();

        let wanted: Vec<_> = items(&query["want"]).filter_map(Value::as_str).collect();
        let rounds = items(&query["rounds"]).count().to_string();
        assert_eq!(
            found(
                &sandbox,
                &["--rounds", &rounds, "--where", &format!("ingredients: {}", wanted.join(", "))]
            ),
            expected
        );
        if query["rounds"][0]["cost"] != 0 {
            assert_eq!(found(&sandbox, &["--rounds", &rounds, &wanted.join(" ")]), expected);
        }
    }
}

#[test]
fn pins_exclusions_and_the_cap_hold() {
    let sandbox = recipes(&examples()["edges"]);
    let search = |conditions: &str, flags: &[&str]| {
        sandbox.search(&[&["--relax", "--where", conditions], flags].concat())
    };
    let both = "ingredients: tomato, mascarpone";
    assert_eq!(search(both, &["--pin", "Mascarpone"]), ["Tiramisu"]);
    assert_eq!(search(both, &["--rounds", "3", "--max-cost", "0.54"]).len(), 8);
    assert_eq!(search(both, &["--rounds", "3", "--max-cost", "0.55"]).len(), 9);
    assert!(search(both, &["--max-cost", "0.3"]).is_empty());
    assert!(sandbox.search(&["tomato mascarpone", "--max-cost", "0.3"]).is_empty());
    assert_eq!(
        search(&format!("{both}, -mozzarella, -cottage cheese"), &[]),
        ["Southwest stew", "3-step veggie pizza"]
    );
    assert_eq!(sandbox.search(&["tomato mascarpone -mozzarella", "--relax"]).len(), 3);
    assert!(
        sandbox
            .exits(2, &["search", "--where", both, "--pin", "basil"])
            .1
            .contains("its terms are \"tomato\", \"mascarpone\"")
    );
    assert!(
        sandbox
            .exits(0, &["search", "--where", "ingredients: tomato, mascarpne", "--relax"])
            .1
            .contains("\"Mascarpone\"?")
    );

    let shown = sandbox.ok(&["search", "--where", both, "--rounds", "2"]);
    assert!(shown.contains("no mascarpone; CreamCheese is also a kind of FreshCheese"), "{shown}");
    assert!(
        shown.contains("Round 2  cost 0.550") && shown.contains("no tomato; dropped"),
        "{shown}"
    );
}

#[test]
fn wordnet_alone_finds_the_nearest_thing() {
    let sandbox = Sandbox::with_titles(&[
        "Baked ricotta with honey",
        "Lamb stew with honey",
        "Repairing a bicycle",
    ]);
    let results = sandbox.json(&["search", "mascarpone", "honey", "--relax"]);
    assert_eq!(results["total"], 1);
    let widened = json!([{"field": "text", "term": "mascarpone", "class": "cheese", "dropped": false, "replace": ["ricotta"]}]);
    assert_eq!(results["hits"][0]["relaxed"]["widened"], widened);

    assert_eq!(sandbox.search(&["qwzx bicycle", "--relax"]), ["C"]);
    assert!(sandbox.search(&["qwzx", "--relax"]).is_empty());
    assert!(sandbox.exits(0, &["search", "qwzx"]).1.contains("--relax"));
    assert_eq!(sandbox.ok(&["search", "cheese", "--relax"]), sandbox.ok(&["search", "cheese"]));
}

#[test]
#[ignore = "needs PORUL_TEST_DATA"]
fn salads_relax_as_expected() {
    let file = |name: &str| test_data("knowledge/recipes").join(name).display().to_string();
    let sandbox = Sandbox::new();
    sandbox.ok(&["index", &file("ccc_salad.jsonl"), "--ontology", &file("wikitaaable-food.ttl")]);
    for line in std::fs::read_to_string(file("ccc_salad-expected.tsv")).unwrap().lines().skip(1) {
        let [wanted, cost, ids] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let results = sandbox.json(&[
            "search",
            "--relax",
            "--limit",
            "99",
            "--where",
            &format!("ingredients: {wanted}"),
        ]);
        let found: BTreeSet<_> =
            items(&results["hits"]).filter_map(|hit| hit["id"].as_str()).collect();
        assert_eq!(found, ids.split(',').collect(), "{wanted}");
        assert_eq!(
            (results["rounds"][0]["cost"].as_f64().unwrap_or(0.0) * 68.0).round().to_string(),
            cost,
            "{wanted}"
        );
    }
}

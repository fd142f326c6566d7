//! `porul ontology refine` and `lattice`, and the substitutions that `--relax` flags.

mod common;

use std::collections::BTreeSet;

use common::{Sandbox, repository, test_data};
use serde_json::{Value, json};

fn examples() -> Value {
    serde_json::from_str(include_str!("fixtures/relaxation.json")).unwrap()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().unwrap().iter()
}

fn set(list: &Value) -> BTreeSet<String> {
    items(list).map(Value::to_string).collect()
}

fn fixture(name: &str) -> String {
    repository("tests/fixtures").join(name).display().to_string()
}

/// The paper's recipes with their steps in prose, its hierarchy, and what each cheese can undergo.
fn kitchen() -> Sandbox {
    let (sandbox, examples) = (Sandbox::new(), examples());
    let recipe = |(name, uses): (&String, &Value)| {
        let steps = entries(uses).flat_map(|(item, actions)| {
            items(actions)
                .map(move |action| format!("Now {} the {item}. ", action.as_str().unwrap()))
        });
        format!(
            "{}\n",
            json!({"id": name, "ingredients": Vec::from_iter(entries(uses).map(|(item, _)| item)), "text": steps.collect::<String>()})
        )
    };
    sandbox.write("recipes.jsonl", entries(&examples["recipes"]).map(recipe).collect::<String>());
    sandbox.write(
        "food.csv",
        items(&examples["edges"])
            .map(|edge| format!("{},broader,{}\n", edge[0], edge[1]))
            .collect::<String>(),
    );
    let row = |class: &str, properties| {
        format!(
            "{class},{}\n",
            Vec::from_iter(items(properties).filter_map(Value::as_str)).join(",")
        )
    };
    sandbox.write(
        "properties.csv",
        entries(&examples["properties"])
            .map(|(class, properties)| row(class, properties))
            .collect::<String>(),
    );
    sandbox.write(
        "actions.csv",
        row("Mascarpone", &examples["actions_applicable_to_mascarpone"])
            + "Mozzarella,cut,grate,shred,slice\nQuesoFresco,crumbleAble\n",
    );
    sandbox
}

/// Each proposal of the first round, as its recipe, its item and the actions that block it.
fn proposals(sandbox: &Sandbox, ontology: &str) -> BTreeSet<String> {
    let index = format!("{ontology}.index");
    sandbox.ok(&["index", "recipes.jsonl", "--ontology", ontology, "--index", &index]);
    let results = sandbox.json(&[
        "search",
        "--where",
        "ingredients: Tomato, Mascarpone",
        "--relax",
        "--actions",
        "actions.csv",
        "--index",
        &index,
    ]);
    let of_hit = |hit: &Value| {
        let widening = &hit["relaxed"]["widened"][0];
        let blocked = |item: &Value| {
            widening["blocked"].get(item.as_str().unwrap()).cloned().unwrap_or(json!([]))
        };
        Vec::from_iter(
            items(&widening["replace"])
                .map(|item| json!([hit["id"], item, widening["class"], blocked(item)]).to_string()),
        )
    };
    items(&results["hits"]).flat_map(of_hit).collect()
}

#[test]
fn refinement_takes_eight_recipes_with_six_failures_to_four_with_none() {
    let (sandbox, examples) = (kitchen(), examples());
    let expected = |query: usize| {
        let of_hit = |hit: &Value| {
            Vec::from_iter(items(&hit["substitutions"]).map(|swap| {
                json!([hit["recipe"], swap["replace"], swap["via"], swap["blocked_by"]]).to_string()
            }))
        };
        items(&examples["queries"][query]["rounds"][0]["hits"])
            .flat_map(of_hit)
            .collect::<BTreeSet<_>>()
    };
    assert_eq!(proposals(&sandbox, "food.csv"), expected(0));
    let shown = sandbox.ok(&[
        "search",
        "--where",
        "ingredients: Tomato, Mascarpone",
        "--actions",
        "actions.csv",
        "--index",
        "food.csv.index",
    ]);
    assert_eq!(shown.matches("will not work").count(), 6, "{shown}");

    sandbox.ok(&[
        "ontology",
        "refine",
        "fresh cheese",
        "--index",
        "food.csv.index",
        "--properties",
        "properties.csv",
        "-o",
        "refined.csv",
    ]);
    assert_eq!(proposals(&sandbox, "refined.csv"), expected(1));
    let again = sandbox.json(&[
        "ontology",
        "refine",
        "Food",
        "--ontology",
        "refined.csv",
        "--properties",
        "properties.csv",
    ]);
    assert_eq!(set(&again["before"]), set(&examples["refinement"]["refined_edges"]));
    let again = sandbox.json(&[
        "ontology",
        "refine",
        "FreshCheese",
        "--ontology",
        "refined.csv",
        "--properties",
        "properties.csv",
    ]);
    assert_eq!(set(&again["before"]), set(&again["after"]));
}

#[test]
fn the_papers_lattices_come_from_any_kind_of_table() {
    let (sandbox, examples) = (kitchen(), examples());
    let small = sandbox.json(&["ontology", "lattice", &fixture("cheese-small.cxt"), "--list"]);
    let concepts = |of: &Value| {
        items(&of["concepts"])
            .map(|concept| (set(&concept["extent"]), set(&concept["intent"])))
            .collect::<BTreeSet<_>>()
    };
    assert_eq!(
        (concepts(&small), items(&small["covers"]).count()),
        (concepts(&examples["small_context"]), 8)
    );

    let refine = |args: &[&str]| {
        sandbox.json(&[&["ontology", "refine", "FreshCheese", "--properties"], args].concat())
    };
    refine(&["properties.csv", "--ontology", "food.csv", "--save-properties", "crosses.csv"]);
    let crosses = std::fs::read_to_string(sandbox.path("crosses.csv")).unwrap();
    sandbox.write(
        "excel.csv",
        format!(
            "\u{feff}Cheeses;;\r\n\r\n{}",
            crosses
                .replace("class", "Cheese")
                .replace(",x", ",TRUE")
                .replace(',', ";")
                .replace('\n', "\r\n")
        ),
    );
    let moved = |line: &str| {
        let (class, marks) = line.split_once(',').unwrap();
        format!(",{marks},{class},{}\n", if class == "class" { "Notes" } else { "checked" })
    };
    sandbox.write("moved.csv", crosses.lines().map(moved).collect::<String>());
    let burmeister = fixture("cheese-refine.cxt");
    let with_ontology = ["properties.csv", "crosses.csv", "excel.csv", "moved.csv", &burmeister]
        .map(|table| refine(&[table, "--ontology", "food.csv"]));
    for found in with_ontology.into_iter().chain([refine(&[&burmeister])]) {
        assert_eq!((&found["concept_count"], &found["cover_edges"]), (&json!(16), &json!(22)));
        let new: Value = items(&found["new_classes"])
            .map(|class| (class["name"].as_str().unwrap(), class["members"].clone()))
            .collect();
        assert_eq!(new, examples["refinement"]["new_classes"]);
    }
}

#[test]
fn the_output_keeps_the_format_and_all_else_that_the_input_said() {
    let sandbox = Sandbox::new();
    sandbox.write("properties.csv", "brie,slice\nedam,slice\nquark,beat\n");
    let cheeses = |line: fn(&str) -> String| ["brie", "edam", "quark"].map(line).concat();
    let prefixes = "@prefix : <urn:x:> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n";
    let inputs = [
        (
            "a.csv",
            cheeses(|name| format!("{name},is a,cheese\n"))
                + "edam,same as,edammer\nbrie,overlaps,camembert,0.3\nprice: cheap,range,* * 2 4\ncheese,is a,food#2\n",
            &["edammer", "0.3", "* * 2 4", "food#2"][..],
        ),
        (
            "b.ttl",
            prefixes.to_owned()
                + &cheeses(|name| format!(":{name} rdfs:subClassOf :cheese.\n"))
                + ":wheel a :edam; :weight [:grams 900].",
            &["900"],
        ),
        (
            "c.ttl",
            prefixes.to_owned() + &cheeses(|name| format!(":cheese skos:narrower :{name}.\n")),
            &["core#broader"],
        ),
        (
            "d.obo",
            "[Term]\nid: X:0\nname: cheese\ndef: \"Curd.\" []\n".to_owned()
                + &cheeses(|name| {
                    format!("\n[Term]\nid: X:{name}\nname: {name}\nis_a: X:0 ! cheese\n")
                }),
            &["Curd."],
        ),
    ];
    for (name, text, kept) in inputs {
        sandbox.write(name, &text);
        let (output, refine) = (
            format!("new-{name}"),
            ["ontology", "refine", "cheese", "--properties", "properties.csv", "--ontology"],
        );
        assert!(
            sandbox
                .fails(&[&refine[..], &[name, "-o", name]].concat())
                .contains("never overwritten")
        );
        assert!(
            sandbox
                .fails(&[&refine[..], &[name, "-o", "new.doc"]].concat())
                .contains("keeps the format")
        );
        let first = sandbox.json(&[&refine[..], &[name, "-o", &output]].concat());
        assert_eq!(first["new_classes"][0]["name"], "cheese_slice");
        assert_eq!(
            set(&sandbox.json(&[&refine[..], &[&output]].concat())["before"]),
            set(&first["after"]),
            "{name}"
        );
        let written = std::fs::read_to_string(sandbox.path(&output)).unwrap();
        assert!(kept.iter().all(|kept| written.contains(kept)), "{written}");
        assert_eq!(std::fs::read_to_string(sandbox.path(name)).unwrap(), text);
    }
}

#[test]
fn actions_are_mined_from_steps_ingredient_lines_and_fields() {
    let sandbox = kitchen();
    let recipes = [
        json!({"text": "Peel and slice the mozzarella, then add the ricotta.", "ingredients": ["1 cup queso fresco, finely crumbled"]}),
        json!({"text": "Add the sliced mozzarella and the ricotta.", "actions": {"Queso fresco": ["crumble"]}}),
        json!({"text": "Slice the queso fresco. Beat the ricotta."}),
        json!({"text": "Beat the ricotta and the mascarpone."}),
        json!({"text": "Beat the mascarpone well."}),
    ];
    sandbox.write("steps.jsonl", recipes.map(|recipe| format!("{recipe}\n")).concat());
    sandbox.ok(&["index", "steps.jsonl", "--ontology", "food.csv"]);
    let shown = sandbox.ok(&[
        "ontology",
        "refine",
        "FreshCheese",
        "--actions",
        "slice,beaten,crumble",
        "--save-properties",
        "mined.csv",
        "--draw",
        "tree.svg",
    ]);
    assert!(shown.contains("FreshCheese_beatAble (new)"), "{shown}");
    let mined = std::fs::read_to_string(sandbox.path("mined.csv")).unwrap();
    assert_eq!(
        BTreeSet::from_iter(mined.lines()),
        BTreeSet::from([
            "class,beatAble,crumbleAble,sliceAble",
            "Mascarpone,x,,",
            "Mozzarella,,,x",
            "QuesoFresco,,x,",
            "Ricotta,x,,"
        ])
    );
    assert_eq!(
        std::fs::read_to_string(sandbox.path("tree.svg")).unwrap().matches(">Ricotta<").count(),
        2
    );
    assert!(sandbox.exits(0, &["ontology", "refine", "FreshCheese"]).1.contains("beat 2"));
}

#[test]
fn bad_tables_and_huge_lattices_are_refused_with_their_cause() {
    let sandbox = kitchen();
    let lattice = |name, text: &str| {
        sandbox.fails(&[
            "ontology",
            "lattice",
            "--list",
            sandbox.write(name, text).to_str().unwrap(),
        ])
    };
    assert!(lattice("short.cxt", "B\n\n2\n1\n\na\nb\np\nX\n").contains("need 5 lines"));
    assert!(lattice("mark.cxt", "B\n\n1\n2\n\na\np\nq\nX?\n").contains("mark.cxt:9"));
    assert!(lattice("twice.csv", "class,cut,Cut\nbrie,x,\n").contains("repeats"));
    let all_but_one = |row| {
        format!(
            "o{row},{}\n",
            Vec::from_iter(
                (0..40).filter(|&column| column != row).map(|column| format!("p{column}"))
            )
            .join(",")
        )
    };
    assert!(
        lattice("huge.csv", &(0..40).map(all_but_one).collect::<String>())
            .contains("limit of 20000 concepts")
    );

    let refine = |class, ontology| {
        sandbox.fails(&[
            "ontology",
            "refine",
            class,
            "--ontology",
            ontology,
            "--properties",
            "properties.csv",
        ])
    };
    assert!(refine("FreshChese", "food.csv").contains("did you mean"));
    sandbox.write("cycle.csv", "ricotta,is a,curd\ncurd,is a,ricotta\n");
    assert!(refine("curd", "cycle.csv").contains("cycle"));
}

#[test]
#[ignore = "needs PORUL_TEST_DATA"]
fn published_contexts_have_their_counts() {
    let (sandbox, folder) = (Sandbox::new(), test_data("knowledge/fca"));
    for line in std::fs::read_to_string(folder.join("counts.tsv")).unwrap().lines().skip(1) {
        let [name, _, _, _, concepts, covers, _] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let path = folder.join(name).display().to_string();
        assert_eq!(
            sandbox.json(&["ontology", "lattice", &path])["concept_count"].to_string(),
            concepts,
            "{name}"
        );
        if !covers.is_empty() {
            assert_eq!(
                items(&sandbox.json(&["ontology", "lattice", &path, "--list"])["covers"])
                    .count()
                    .to_string(),
                covers,
                "{name}"
            );
        }
    }
}

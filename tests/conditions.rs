//! `porul search --where`, through the real binary.

mod common;

use common::{Sandbox, repository};
use serde_json::{Value, json};

/// An index of these records, with this table as its ontology unless it is empty.
fn indexed(table: &str, records: &[Value]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "records.jsonl",
        records.iter().map(|record| format!("{record}\n")).collect::<String>(),
    );
    sandbox.write("table.csv", table);
    let ontology = if table.is_empty() { &[][..] } else { &["--ontology", "table.csv"] };
    sandbox.ok(&[&["index", "records.jsonl"], ontology].concat());
    sandbox
}

/// One record for each value of the field `x`, with the ids `A`, `B`, `C` and so on.
fn with_values(table: &str, values: Value) -> Sandbox {
    let records = ('A'..)
        .zip(values.as_array().unwrap())
        .map(|(id, x)| json!({"id": id, "text": "a record", "x": x}));
    indexed(table, &records.collect::<Vec<_>>())
}

fn lodging() -> Sandbox {
    let sandbox = Sandbox::new();
    let [stays, vocabulary] =
        ["stays.jsonl", "vocabulary.csv"].map(|name| repository("corpora/lodging").join(name));
    sandbox.ok(&["index", stays.to_str().unwrap(), "--ontology", vocabulary.to_str().unwrap()]);
    sandbox
}

/// Each hit's id, possibility and necessity.
fn graded(sandbox: &Sandbox, conditions: &str) -> Vec<(String, f64, f64)> {
    let results = sandbox.json(&["search", "--where", conditions]);
    let row = |hit: &Value| {
        (
            hit["id"].as_str().unwrap().into(),
            hit["possibility"].as_f64().unwrap(),
            hit["necessity"].as_f64().unwrap(),
        )
    };
    results["hits"].as_array().unwrap().iter().map(row).collect()
}

/// The ids that match, in alphabetical order, those that are only possible in lower case.
fn matching(sandbox: &Sandbox, conditions: &str) -> String {
    let mut hits = graded(sandbox, conditions);
    hits.sort_by(|a, b| a.0.cmp(&b.0));
    hits.into_iter()
        .map(|(id, _, necessity)| if necessity > 0.0 { id } else { id.to_lowercase() })
        .collect()
}

fn examples() -> Value {
    serde_json::from_str(include_str!("fixtures/qpm.json")).unwrap()
}

fn papers_table(examples: &Value) -> String {
    let edges = examples["ontologies"]
        .as_object()
        .unwrap()
        .values()
        .flat_map(|edges| edges.as_array().unwrap());
    let edges = edges.map(|edge| format!("{},{},{},{}\n", edge[1], edge[0], edge[2], edge[3]));
    let ranges = examples["price_trapezoids"].as_object().unwrap().iter();
    let ranges = ranges.map(|(name, corners)| {
        format!("{name},range,{}\n", corners.to_string().replace("null", "*").replace(',', " "))
    });
    edges.chain(ranges).collect()
}

fn alternatives(weights: &Value) -> String {
    let terms =
        weights.as_object().unwrap().iter().map(|(term, weight)| format!("{term}^{weight}"));
    terms.collect::<Vec<_>>().join(" | ")
}

/// The grades must come in the expected order. The examples list complete ties by ascending id.
fn assert_ranking(found: &[(String, f64, f64)], expected: &Value) {
    let row =
        |row: &Value| (row[0].to_string(), row[1].as_f64().unwrap(), row[2].as_f64().unwrap());
    let expected: Vec<_> = expected.as_array().unwrap().iter().map(row).collect();
    let grades =
        |rows: &[(String, f64, f64)]| rows.iter().map(|row| (row.1, row.2)).collect::<Vec<_>>();
    assert_eq!(grades(found), grades(&expected));
    assert!(expected.iter().all(|row| found.contains(row)), "{found:?}");
}

#[test]
fn the_papers_queries_rank_its_records() {
    let examples = examples();
    let mut records = examples["records"].clone();
    // A list has all of its items at once, so an interval is written as one.
    records["1"]["price"] = json!("65..70");
    let record = |(id, fields): (&String, &Value)| json!({"id": id, "lodging": fields["lodging"], "area": fields["area"], "price": fields["price"]});
    let sandbox = indexed(
        &papers_table(&examples),
        &records.as_object().unwrap().iter().map(record).collect::<Vec<_>>(),
    );
    for query in examples["queries"].as_array().unwrap() {
        let clause = |clause: &Value| {
            format!(
                "{}^{}: {}",
                clause["attribute"],
                clause["importance"],
                alternatives(&clause["any"])
            )
        };
        let conditions: Vec<_> = query["clauses"].as_array().unwrap().iter().map(clause).collect();
        let found = graded(&sandbox, &conditions.join("; "));
        assert_ranking(&found, &query["expected"]);
        if query["name"] == "Q6" {
            assert_eq!(found[0].0, "2", "the second weakest condition breaks the tie");
        }
    }
}

#[test]
fn the_papers_imprecise_values_have_their_grades() {
    let examples = examples();
    let cases: Vec<_> = ["numeric", "imprecise_data"]
        .iter()
        .flat_map(|kind| examples[kind].as_array().unwrap())
        .collect();
    let record = |(number, case): (usize, &&Value)| {
        let interval = case["data"].as_array().map(|ends| json!({"min": ends[0], "max": ends[1]}));
        json!({"id": number, "case": number, "x": interval.unwrap_or(case["data"].clone())})
    };
    let sandbox = indexed(
        &papers_table(&examples),
        &cases.iter().enumerate().map(record).collect::<Vec<_>>(),
    );
    for (number, case) in cases.iter().enumerate() {
        let terms =
            case["query"].as_str().map_or_else(|| alternatives(&case["query"]), String::from);
        let found = graded(&sandbox, &format!("case = {number}; x: {terms}"));
        let expected = [0, 1].map(|at| case["expected"][at].as_f64().unwrap());
        assert_eq!(found.first().map_or([0.0; 2], |hit| [hit.1, hit.2]), expected, "{case}");
    }
}

#[test]
fn the_papers_titles_match_as_short_texts() {
    let examples = examples();
    let titles = examples["titles"]
        .as_object()
        .unwrap()
        .iter()
        .map(|(id, title)| json!({"id": id, "title": title}));
    let sandbox = indexed(&papers_table(&examples), &titles.collect::<Vec<_>>());
    for case in examples["title_queries"].as_array().unwrap() {
        for field in ["title", "text"] {
            assert_ranking(
                &graded(&sandbox, &format!("{field}: {}", case["query"])),
                &case["expected"],
            );
        }
    }
}

#[test]
fn wordnet_grades_fields_without_an_ontology() {
    let sandbox = with_values(
        "",
        json!([
            "Poodle",
            "cat",
            "animal",
            ["two terriers", "lime"],
            "hot dog",
            "Zorblax",
            "organic"
        ]),
    );
    assert_eq!(matching(&sandbox, "x: dog"), "AcDe");
    assert_eq!(matching(&sandbox, "x: dog, -poodle, citrus").to_uppercase(), "D");
    assert_eq!(matching(&sandbox, "x: zorblaxes | feline"), "BcF");
    assert!(!matching(&sandbox, "x: organ").contains('G'));
}

#[test]
fn equality_and_ranges_are_filters() {
    let sandbox = with_values(
        "",
        json!([
            5,
            "$1,200",
            [-3, 40],
            "A+",
            "a-",
            "007",
            12345678901234567u64,
            12345678901234568u64,
            true,
            null
        ]),
    );
    let cases = [
        ("x = 5.0", "A"),
        ("X == 1200", "B"),
        ("x < 5", "C"),
        ("x <= 5; x > 4", "AC"),
        ("x: > 40", "BGH"),
        ("x = 5..40", "ACF"),
        ("x: -3", "C"),
        ("x = 6..39", "F"),
        ("x = a+", "D"),
        ("x = A- | TRUE", "EI"),
        ("x = 007", "F"),
        ("x = 12345678901234567", "G"),
        ("x != 5 | 40 | a+", "BEFGHIJ"),
    ];
    for (conditions, expected) in cases {
        assert_eq!(matching(&sandbox, conditions), expected, "{conditions}");
    }
}

#[test]
fn dates_filter_in_any_spelling() {
    let sandbox = with_values(
        "",
        json!([
            "2024-03-01",
            "2024-03-01T23:59:59Z",
            "2 March 2024",
            "31/12/2023",
            "03/04/2024",
            2022
        ]),
    );
    let cases = [
        ("x = 2024-03-01", "AB"),
        ("x > 2024-03-01", "CE"),
        ("x <= 2023", "DF"),
        ("x = 2024-03", "ABC"),
        ("x >= March 2, 2024", "CE"),
        ("x: 2022..2024-02", "DF"),
        ("x < 2024-03-01T12:00", "ADF"),
    ];
    for (conditions, expected) in cases {
        assert_eq!(matching(&sandbox, conditions), expected, "{conditions}");
    }
    assert!(
        sandbox.exits(2, &["search", "--where", "x > 01/02/2024"]).1.contains("year-month-day")
    );

    // Without the 31st, nothing says which of 03/04 is the month.
    sandbox.write("records.jsonl", r#"{"id": "D", "text": "no date"}"#);
    sandbox.ok(&["index", "records.jsonl"]);
    assert_eq!(matching(&sandbox, "x = 2024"), "ABCE");
    assert!(sandbox.exits(2, &["search", "--where", "x = 2024-03"]).1.contains("document \"E\""));
}

#[test]
fn nested_fields_identifiers_and_combinations_are_terms() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.obo",
        "[Term]\nid: PO:1\nname: organ\n[Term]\nid: PO:2\nname: leaf\nis_a: PO:1\n",
    );
    sandbox.write("b.csv", "green bit,means,leaf | green bit^0.5\nloop,means,loop; Size.Width < 3\nnarrow leaf,means,part: leaf; size.width < 3");
    sandbox.write(
        "c.jsonl",
        r#"{"id": "A", "part": "PO:2", "size": {"width": 2}}
        {"id": "B", "part": "Leaves", "size": {"width": 4}}
        {"id": "C", "part": "green bit"}"#,
    );
    sandbox.ok(&["index", "c.jsonl", "--ontology", "a.obo", "--ontology", "b.csv"]);
    assert_eq!(matching(&sandbox, "part: PO:1"), "ABC");
    assert_eq!(matching(&sandbox, "narrow leaf"), "A");
    assert_eq!(graded(&sandbox, "part: green bit")[2], ("C".into(), 1.0, 0.5));
    sandbox.exits(2, &["search", "--where", "loop"]);
}

#[test]
fn hits_come_in_tiers_with_their_weakest_condition() {
    let sandbox = lodging();
    let args = [
        "search",
        "--where",
        "lodging: hotel | inn^0.6; area^0.7: sunny country",
        "--where",
        "price: moderate",
    ];
    let results = sandbox.json(&args);
    let hits = results["hits"].as_array().unwrap();
    let fit = |hit: &Value| json!([hit["id"], hit["tier"], hit["weakest"]]);
    assert_eq!(fit(&hits[0]), json!(["moulin", "certain", "lodging: hotel | inn^0.6"]));
    assert_eq!(fit(hits.last().unwrap()), json!(["thalassa", "possible", "price: moderate"]));
    assert_eq!(
        hits[1]["conditions"][2],
        json!({"condition": "price: moderate", "field": "price", "values": ["45..65"], "necessity": 0.75, "possibility": 1.0})
    );
    let shown = sandbox.ok(&args);
    assert!(
        shown.starts_with("Certain\n")
            && shown.contains("\nPossible\n")
            && shown.contains("weakest: price: moderate"),
        "{shown}"
    );
}

#[test]
fn conditions_are_exact_beyond_the_top_candidates() {
    let record = |n: usize| {
        let kind = ["motel", "hotel", "lodging"].get(n).unwrap_or(&"tent");
        json!({"id": format!("d{n}"), "title": if n < 3 { "a long way from any sofa or chair" } else { "sofa" }, "kind": kind})
    };
    let table = "hotel,narrower,motel,0.6\nlodging,narrower,hotel";
    let sandbox = indexed(table, &(0..400).map(record).collect::<Vec<_>>());
    assert_eq!(sandbox.search(&["sofa", "--where", "kind: hotel"]), ["d1", "d0", "d2"]);
    let page =
        |offset| sandbox.search(&["sofa", "--where", "kind: hotel | tent^0.2", "--offset", offset]);
    assert_eq!(page("0")[..2], ["d1", "d0"]);
    assert_eq!(page("0")[1..], page("1")[..9]);
    assert_eq!(
        sandbox.json(&["search", "sofa", "--where", "kind: hotel | tent^0.2"])["total"],
        400
    );
    assert_eq!(
        sandbox.json(&["search", " -chair", "--where", "kind: hotel | tent^0.2"])["total"],
        397
    );

    // A second segment replaces one document and adds another.
    sandbox.write(
        "records.jsonl",
        format!(
            "{}\n{}",
            json!({"id": "d1", "title": "sofa", "kind": "tent"}),
            json!({"id": "e", "title": "bed", "Kind": "Hotels"})
        ),
    );
    sandbox.ok(&["index", "records.jsonl"]);
    assert_eq!(sandbox.search(&["--where", "kind: hotel"]), ["e", "d0", "d2"]);
}

#[test]
fn mistakes_are_placed_and_named() {
    let sandbox = lodging();
    let cases = [
        (
            "lodging: hotel |; price < 3",
            "expected a term\n  lodging: hotel |; price < 3\n                  ^",
        ),
        ("lodging: inn^6", "from 0 to 1, such as ^0.6\n  lodging: inn^6\n               ^"),
        ("lodging: inn, area: Spain", "expected `;`"),
        ("lodging: \"inn", "never closed"),
        ("lodgin: inn", "no document has a field \"lodgin\"; did you mean \"lodging\"?"),
        ("stars > 3", "the fields are area, facilities"),
        ("price: moderat", "did you mean \"moderate\"?"),
        ("price < soon", "needs a number or a date"),
        ("price = 80..20", "backwards"),
        ("bargian", "did you mean \"bargain\"?"),
        ("", "expected a field"),
        (&"price > 1;".repeat(40), "the limit is 32 conditions"),
    ];
    for (conditions, expected) in cases {
        let (_, message) = sandbox.exits(2, &["search", "--where", conditions]);
        assert!(message.contains(expected), "{conditions}: {message}");
    }
    assert!(sandbox.exits(0, &["search", "--where", "price > 2020-01-01"]).1.contains("no dates"));
    for (conditions, meant) in
        [("lodging: hotle", "hotel"), ("area = Span", "Spain"), ("facilities: gardn", "garden")]
    {
        let (hits, message) = sandbox.exits(0, &["search", "--where", conditions]);
        assert!(
            hits.is_empty() && message.contains(&format!("did you mean {meant:?}?")),
            "{message}"
        );
    }
}

#[test]
fn a_long_text_keeps_shared_labels_and_the_parts_of_compounds() {
    let sandbox = Sandbox::new();
    let kinds = ["alpha unit", "beta unit", "gamma unit", "delta unit", "epsilon unit"];
    sandbox.write("acronyms.txt", kinds.map(|kind| format!("{kind}, QXD\n")).concat());
    let padding =
        "The committee met on Tuesday and discussed budget figures for winter. ".repeat(8);
    sandbox.write("long.lines", format!("We saw QXD at the steel mill. {padding}\nNothing here\n"));
    sandbox.ok(&["index", "long.lines", "--ontology", "acronyms.txt"]);
    for condition in ["text: QXD", "text: delta unit", "text: metal"] {
        assert_eq!(sandbox.search(&["--where", condition]).len(), 1, "{condition}");
    }
}

use proptest::prelude::*;
use serde_json::Value;

use super::*;

fn ontology(files: &[(&str, &str)]) -> Ontology {
    let files: Vec<_> = files.iter().map(|&(name, text)| NamedFile::new(name, text)).collect();
    let (compiled, report) = Ontology::compile(&files).unwrap();
    assert_eq!(report.problems().count(), 0, "{report:?}");
    Ontology::open(compiled.into()).unwrap()
}

fn table(text: &str) -> Ontology {
    ontology(&[("table.csv", text)])
}

/// Possibility and necessity, in the paper's order.
fn grades(ontology: &Ontology, query: &str, other: &str) -> [f64; 2] {
    pair(ontology.row(ontology.find(query)[0]).get(ontology.find(other)[0]))
}

fn pair(degrees: Degrees) -> [f64; 2] {
    [degrees.possibility.into(), degrees.necessity.into()]
}

fn numbers<T: serde::de::DeserializeOwned>(value: &Value) -> T {
    serde_json::from_str(&value.to_string()).unwrap()
}

fn examples() -> Value {
    serde_json::from_str(include_str!("../../tests/fixtures/qpm.json")).unwrap()
}

#[test]
fn the_papers_ontologies_have_their_closures() {
    let examples = examples();
    for (name, edges) in examples["ontologies"].as_object().unwrap() {
        let edges: Vec<(String, String, String, f64, String)> = numbers(edges);
        let rows = edges.iter().map(|(kind, a, b, degree, _)| format!("{a},{kind},{b},{degree}\n"));
        let ontology = table(&rows.collect::<String>());
        let closure: Vec<(String, String, f64, f64)> = numbers(&examples["closure"][name]);
        let terms = || edges.iter().flat_map(|edge| [&edge.1, &edge.2]);
        for (a, b) in terms().flat_map(|a| terms().map(move |b| (a, b))).filter(|(a, b)| a != b) {
            let listed = closure.iter().find(|row| (&row.0, &row.1) == (a, b));
            assert_eq!(
                grades(&ontology, a, b),
                listed.map_or([0.0; 2], |row| [row.2, row.3]),
                "{a}, {b}"
            );
        }
    }
}

#[test]
fn the_papers_prices_have_their_grades() {
    let examples = examples();
    let trapezoid = |value: &Value| match value {
        Value::String(name) => {
            let corners: [Option<f64>; 4] = numbers(&examples["price_trapezoids"][name]);
            quantity::trapezoid(&corners.map(|x| x.map_or("*".into(), |x| x.to_string())).join(" "))
                .unwrap()
        }
        Value::Array(ends) => Trapezoid::interval(numbers(&ends[0]), numbers(&ends[1])),
        point => Trapezoid::interval(numbers(point), numbers(point)),
    };
    for case in examples["numeric"].as_array().unwrap() {
        let found = trapezoid(&case["query"]).grade(trapezoid(&case["data"]));
        assert_eq!(pair(found), numbers::<[f64; 2]>(&case["expected"]), "{case}");
    }
}

#[test]
fn wordnet_rows_have_the_known_sizes() {
    let wordnet = Ontology::wordnet();
    for (word, certain) in [("hotel", 16), ("dog", 190), ("animal", 4017), ("entity", 82_115)] {
        let row = wordnet.row(wordnet.find(word)[0]);
        assert_eq!(
            row.iter().filter(|(_, d)| d.necessity > Degree::ZERO).count(),
            certain,
            "{word}"
        );
    }
    assert_eq!(grades(&wordnet, "dog", "poodle"), [1.0, 1.0]);
    assert_eq!(grades(&wordnet, "poodle", "dog"), [1.0, 0.0]);
    assert_eq!(grades(&wordnet, "car", "accelerator#1"), [0.4, 0.0]);
    let [dog, cat] = ["dog", "cat"].map(|word| wordnet.find(word)[0]);
    assert_eq!(wordnet.wu_palmer(dog, cat), 24.0 / 28.0);
    assert_eq!(wordnet.wu_palmer(dog, dog), 1.0);
}

#[test]
fn senses_are_named_by_number() {
    let wordnet = Ontology::wordnet();
    for (word, name) in
        [("banks", "bank#2"), ("bank", "bank#v1"), ("birds of prey", "bird_of_prey#1")]
    {
        let sense = wordnet.numbered_sense(name).unwrap();
        assert_eq!(wordnet.sense_name(word, sense).unwrap(), name);
    }
    assert!(
        ["bank", "bank#0", "bank#99", "bank#r1", "C#"]
            .iter()
            .all(|name| wordnet.numbered_sense(name).is_none())
    );
}

#[test]
fn a_label_shadows_wordnet_until_it_is_mapped() {
    assert_eq!(grades(&table("dog,narrower,labradoodle"), "dog", "poodle"), [0.0, 0.0]);
    let mapped = table("dog,narrower,labradoodle\ndog,same as,dog#1");
    assert_eq!(grades(&mapped, "dog", "poodle"), [1.0, 1.0]);
    assert_eq!(grades(&mapped, "animal", "labradoodle"), [1.0, 1.0]);
    assert_eq!(grades(&table("dog#1,narrower,poodle#1,0.5"), "dog", "poodle"), [1.0, 0.5]);
}

#[test]
fn labels_match_their_inflections_and_no_other_word() {
    let cases = [
        ("organ", "Organs", "organic organization organized"),
        ("leaf", "leaves", "leafy"),
        ("Mice", "mouse mice", ""),
        ("train", "trains", "training trainer"),
        ("Salts", "salt", "salty"),
        ("AIDS", "AIDS A.I.D.S.", "aid aids Aids aided AID"),
        ("CAT", "CAT CATs", "cat cats Cat"),
        ("WHO", "WHO", "who Who"),
        ("COPD", "COPD copd COPDs", ""),
        ("ha", "ha", "has"),
        ("He", "He", "he"),
        ("Mercury (planet)", "mercury", "planet"),
        ("வங்கி", "வங்கிகள்", ""),
    ];
    for (label, forms, others) in cases {
        let ontology = table(label);
        for word in forms.split_whitespace().chain(others.split_whitespace()) {
            let expected = forms.split(' ').any(|form| form == word);
            assert_eq!(ontology.whole_label(word).is_some(), expected, "{label} in {word}");
            assert!(!expected || ontology.starts_label(&crate::text::stems(word)[0]));
        }
    }
}

#[test]
fn the_closest_spelling_wins() {
    let ontology = table("glass\nglasses\ncat\nCAT\nFreshCheese\nbird of prey");
    let labels = |name| ontology.find(name).iter().map(|&c| ontology.label(c)).collect::<Vec<_>>();
    for (name, label) in
        [("Glass", "glass"), ("glasses", "glasses"), ("CAT", "CAT"), ("cats", "cat")]
    {
        assert_eq!(labels(name), [label]);
    }
    assert_eq!(labels("fresh cheeses"), ["FreshCheese"]);
    assert_eq!(labels("birds of prey"), ["bird of prey"]);
    assert!(table("HOTELS,narrower,BOARDING HOUSES").whole_label("hotel").is_some());
}

const PREFIXES: &str = "@prefix : <urn:x:> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
    @prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
    @prefix xl: <http://www.w3.org/2008/05/skos-xl#> .";

#[test]
fn skos_joins_tables_and_synonym_files_by_label() {
    let skos = format!(
        "{PREFIXES} :scheme a skos:ConceptScheme ; skos:prefLabel 'lodging' .
         :c1 skos:prefLabel 'விடுதி'@ta, 'Hotel'@en ; skos:narrower :c2, :c3 ; skos:closeMatch :c4 ; skos:related :c5 ;
             skos:exactMatch <http://wordnet-rdf.princeton.edu/pwn30/03542333-n>, <http://example.org/Lodge> .
         :c2 skos:prefLabel 'motel' . :c3 xl:prefLabel [ xl:literalForm 'ryokan' ] .
         :c4 skos:prefLabel 'inn' . :c5 skos:altLabel 'lobby' ."
    );
    let files = [
        ("a.txt", "motel, motor lodge\nb\\,b => inn"),
        ("b.csv", "hotel,narrower,motel,0.6"),
        ("c.ttl", &skos),
    ];
    let ontology = ontology(&files);
    assert_eq!(ontology.label(ontology.find("urn:x:c1")[0]), "Hotel");
    assert_eq!(grades(&ontology, "விடுதி", "ryokan"), [1.0, 1.0]);
    assert_eq!(grades(&ontology, "hotel", "motor lodge"), [1.0, 0.6]);
    assert_eq!(grades(&ontology, "b,b", "hotel"), [1.0, 0.8]);
    assert_eq!(grades(&ontology, "lobby", "hotel"), [0.4, 0.0]);
    assert_eq!(grades(&ontology, "building", "ryokan"), [1.0, 1.0]);
    assert!(["lodging", "lodge", "c1"].iter().all(|name| ontology.whole_label(name).is_none()));
}

#[test]
fn owl_classes_are_placed_by_their_definitions() {
    let owl = format!(
        "{PREFIXES} :RedWine owl:equivalentClass [ owl:intersectionOf (:Wine [ owl:onProperty :colour ; owl:hasValue :Red ]) ] .
         :Wine a owl:Class ; rdfs:subClassOf owl:Thing ; rdfs:label 'Vinho'@pt . :Rioja_Reserva a :RedWine .
         :Drink a owl:Class ; owl:unionOf (:Wine :Beer) . :Beer a owl:Class .
         :Cork rdfs:subClassOf [ owl:onProperty :part_of ; owl:someValuesFrom :Bottle ] . :Bottle a owl:Class .
         :colour a owl:ObjectProperty ; rdfs:label 'colour' . :Plonk a owl:Class ; owl:deprecated true ."
    );
    let ontology = ontology(&[("wine.owl", &owl)]);
    assert_eq!(grades(&ontology, "drink", "rioja reserva"), [1.0, 1.0]);
    assert_eq!(grades(&ontology, "vinho", "red wines"), [1.0, 1.0]);
    assert_eq!(grades(&ontology, "bottle", "cork"), [0.4, 0.0]);
    assert!(["colour", "plonk", "thing"].iter().all(|name| ontology.whole_label(name).is_none()));
}

#[test]
fn obo_terms_have_synonyms_of_each_scope() {
    let obo = "format-version: 1.2\n\n[Term]\nid: X:1\nname: plant organ ! a comment\n\n\
        [Term]\nid: X:2\nname: leaf {source=\"a\"}\nalt_id: X:9\nis_a: X:1 ! plant organ\nrelationship: part_of X:3\n\
        synonym: \"\\\"true\\\" frond\" EXACT []\nsynonym: \"needle (narrow)\" NARROW []\n\n\
        [Term]\nid: X:3\nname: shoot\n\n[Term]\nid: X:4\nname: stipe\nis_obsolete: true\n\n[Typedef]\nid: part_of\nname: part of\n";
    let ontology = ontology(&[("plants", obo)]);
    assert_eq!(
        ontology.labels(ontology.find("X:9")[0]).collect::<Vec<_>>(),
        ["leaf", "\"true\" frond"]
    );
    assert_eq!(grades(&ontology, "plant organ", "needles"), [1.0, 0.8]);
    assert_eq!(grades(&ontology, "shoot", "leaf"), [0.4, 0.0]);
    assert!(["stipe", "part of"].iter().all(|name| ontology.whole_label(name).is_none()));
}

#[test]
fn tables_are_read_in_every_layout() {
    let layouts = [
        "hotel,narrower,motel,0,6",
        "Lodging\n\nTerm;Relation;Other;Degree\nmotel;is_a;hotel;0,6\n",
        "# lodging\nrelation\tdegree\tother\tterm\tnote\nN\t60%\tmotel\thotel\tchecked\n",
        "term,broader,synonyms,degree\nmotel,hotel,,0.6\nhotel,,inn | lodge,\n",
        "object,narrower,chair\nhotel,narrower,motel,0.6\n",
    ];
    for text in layouts {
        assert_eq!(grades(&table(text), "hotel", "motel"), [1.0, 0.6], "{text}");
    }
    let defined =
        table("price: cheap,range,*,*,20,40\ncheap,range,1..2\nbargain,means,price: cheap, -free")
            .definitions();
    let meaning = |field, name| Definition::find(&defined, field, name).unwrap().meaning.clone();
    assert_eq!(
        meaning("Price", "Cheap"),
        Meaning::Range(quantity::trapezoid("* * 20 40").unwrap())
    );
    assert_eq!(meaning("fare", "cheap"), Meaning::Range(Trapezoid::interval(1.0, 2.0)));
    assert_eq!(meaning("", "bargain"), Meaning::Conditions("price: cheap,-free".into()));
}

#[test]
fn bad_rows_are_named_and_the_rest_kept() {
    let text = "a,narrower,b\na,narower,c\na,narrower,d,7\na,narrower\nx,range,4 3 2 1\ny,means,a |\na,same as,dog#99\na,narrower,e,#N/A\na,narrower,f,# a remark\n";
    let (_, report) = Ontology::compile(&[NamedFile::new("t.csv", text)]).unwrap();
    let problems: Vec<_> = report.problems().map(ToString::to_string).collect();
    let causes = [
        "did you mean \"narrower\"",
        "not a degree",
        "missing",
        "not a range",
        "expected a term",
        "no sense",
        "\"#N/A\" is not a degree",
    ];
    assert_eq!(problems.len(), causes.len(), "{problems:?}");
    for ((problem, cause), line) in problems.iter().zip(causes).zip(2..) {
        assert!(
            problem.starts_with(&format!("t.csv:{line}: ")) && problem.contains(cause),
            "{problem}"
        );
    }
    assert!(Ontology::compile(&[NamedFile::new("empty.ttl", "")]).is_err());
    assert!(Ontology::compile(&[NamedFile::new("synonyms.txt", "sofa;couch")]).is_err());
    assert!(Ontology::open(Bytes::from_static(b"porulon1 and no more")).is_err());
}

const TERMS: usize = 7;
type Matrix = [[u16; TERMS]; TERMS];

/// The smallest N and Π that satisfy the paper's four rules, by applying them until nothing changes.
fn naive_closure(edges: &[(usize, &str, usize, u16)]) -> (Matrix, Matrix) {
    let (mut n, mut p) = (Matrix::default(), Matrix::default());
    (0..TERMS).for_each(|a| n[a][a] = 1000);
    for &(a, kind, b, degree) in edges {
        let raise = |cell: &mut u16| *cell = degree.max(*cell);
        raise(if kind == "P" { &mut p[a][b] } else { &mut n[a][b] });
        if kind == "same as" {
            raise(&mut n[b][a]);
        }
    }
    loop {
        let before = (n, p);
        for [a, b, c] in
            (0..TERMS.pow(3)).map(|i| [i % TERMS, i / TERMS % TERMS, i / TERMS / TERMS])
        {
            n[a][c] = n[a][c].max(n[a][b].min(n[b][c]));
            p[a][b] = if n[a][b] > 0 { 1000 } else { p[a][b].max(p[b][a]) };
            if n[a][b] + p[b][c] > 1000 {
                p[a][c] = p[a][c].max(p[b][c]);
            }
        }
        if before == (n, p) {
            return (n, p);
        }
    }
}

fn corners() -> impl Strategy<Value = Trapezoid> {
    // Corners are distinct, so that the grid below sees every slope.
    proptest::sample::subsequence((0..12).map(f64::from).collect::<Vec<_>>(), 4)
        .prop_map(|corners| Trapezoid::new(corners.try_into().unwrap()).unwrap())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: proptest::test_runner::RngSeed::Fixed(8), ..ProptestConfig::default() })]

    #[test]
    fn rows_equal_the_naive_closure(
        edges in prop::collection::vec(
            (0..TERMS, prop::sample::select(&["N", "N", "P", "same as"][..]), 0..TERMS, (1..=5u16).prop_map(|d| d * 200)),
            0..12,
        ),
    ) {
        let terms = (0..TERMS).map(|a| format!("t{a},,\n"));
        let rows = edges.iter().map(|(a, kind, b, degree)| format!("t{a},{kind},t{b},{}\n", Degree(*degree)));
        let ontology = table(&terms.chain(rows).collect::<String>());
        let concepts: Vec<_> = (0..TERMS).map(|a| ontology.find(&format!("t{a}"))[0]).collect();
        let (n, p) = naive_closure(&edges);
        for (a, b) in (0..TERMS * TERMS).map(|i| (i / TERMS, i % TERMS)) {
            let expected = Degrees { necessity: Degree(n[a][b]), possibility: Degree(p[a][b]) };
            prop_assert_eq!(ontology.row(concepts[a]).get(concepts[b]), expected);
            prop_assert_eq!(ontology.necessity(concepts[a], concepts[b]), expected.necessity);
            prop_assert!((0.0..=1.0).contains(&ontology.wu_palmer(concepts[a], concepts[b])));
        }
    }

    #[test]
    fn any_text_is_read_or_refused(text in "[a-cT0-9 :;|^,=<>!.*/\"'“”éத-]{0,24}") {
        if let Ok(clauses) = pattern::clauses(&text) {
            prop_assert!(clauses.iter().all(|clause| !clause.name.is_empty()));
        }
        if let Some(quantity::WrittenDate::Plain(period)) = quantity::date(&text) {
            prop_assert!(period.start < period.end);
        }
        let range = quantity::interval(&text).or(quantity::trapezoid(&text));
        prop_assert!(range.is_none_or(|range| range.corners().iter().all(|corner| corner.is_finite())));
    }

    #[test]
    fn trapezoid_grades_equal_sup_min_and_inf_max(query in corners(), data in corners()) {
        let membership = |set: Trapezoid, x: f64| {
            let [a, b, c, d] = set.corners();
            ((x - a) / (b - a)).min((d - x) / (d - c)).clamp(0.0, 1.0)
        };
        let grid = || (0..=2400).map(|step| f64::from(step) / 200.0).map(|x| (membership(query, x), membership(data, x)));
        let possibility = grid().map(|(q, d)| q.min(d)).fold(0.0, f64::max);
        let necessity = grid().map(|(q, d)| q.max(1.0 - d)).fold(1.0, f64::min);
        let found = pair(query.grade(data));
        prop_assert!((found[0] - possibility).abs() < 0.01 && (found[1] - necessity).abs() < 0.01);
    }
}

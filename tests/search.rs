//! `porul search`, `run` and `themes`, through the real binary.

mod common;

use common::{Sandbox, repository, test_data};
use serde_json::{Value, json};

fn sample(flags: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .ok(&[&["index", repository("corpora/sample/corpus.jsonl").to_str().unwrap()], flags]
            .concat());
    sandbox
}

fn with_synonyms(titles: &[&str], synonyms: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_titles("titles.jsonl", titles);
    sandbox.write("synonyms.txt", synonyms);
    sandbox.ok(&["index", "titles.jsonl", "--ontology", "synonyms.txt"]);
    sandbox
}

fn hit(sandbox: &Sandbox, query: &str, id: &str) -> Value {
    let results = sandbox.json(&["search", query]);
    let found = results["hits"].as_array().unwrap().iter().find(|hit| hit["id"] == id);
    found.unwrap_or_else(|| panic!("{query} does not find {id}: {results}")).clone()
}

/// How a document matches, as `text relation`.
fn reasons(sandbox: &Sandbox, query: &str, id: &str) -> Vec<String> {
    let reason = |found: &Value| {
        format!("{} {}", found["text"].as_str().unwrap(), found["relation"].as_str().unwrap())
    };
    hit(sandbox, query, id)["matches"].as_array().unwrap().iter().map(reason).collect()
}

#[test]
fn meaning_finds_what_keywords_miss_and_says_why() {
    let sandbox = sample(&[]);
    for (query, id, reason) in [
        ("sofa", "couch", "couch synonym"),
        ("dog", "poodle", "poodle narrower"),
        ("tumour", "neoplasms", "neoplasms synonym"),
        ("high blood pressure", "hypertension", "hypertension synonym"),
        ("car", "car-insurance", "Automobile synonym"),
        ("kidney", "neoplasms", "Renal derived"),
    ] {
        assert!(
            reasons(&sandbox, query, id).iter().any(|found| found.starts_with(reason)),
            "{query}"
        );
        assert!(!sandbox.search(&[query, "--mode", "keyword"]).contains(&id.into()), "{query}");
    }
    assert_eq!(sandbox.search(&["sofa"])[..2], ["sofa-bed", "couch"]);
    assert_eq!(sandbox.search(&["வங்கி"])[0], "ta-bank");
    let synonym = hit(&sandbox, "tumour", "neoplasms");
    assert_eq!(
        [&synonym["necessity"], &synonym["possibility"]].map(|degree| degree.as_f64()),
        [Some(1.0); 2]
    );
    assert!(sandbox.ok(&["search", "dog"]).contains("why: poodle is a kind of dog"));
}

#[test]
fn another_sense_ranks_lower_and_is_still_found() {
    let sandbox =
        Sandbox::with_titles(&["Erosion of the river banks", "The bank raised its lending rate"]);
    assert_eq!(sandbox.search(&["river bank"]), ["A", "B"]);
    assert_eq!(sandbox.search(&["bank#1"]), ["A", "B"]);
    assert_eq!(sandbox.search(&["bank#2"]), ["B", "A"]);
    let results = sandbox.json(&["search", "bank"]);
    let senses = results["words"][0]["senses"].as_array().unwrap();
    let count =
        |name: &str| &senses.iter().find(|sense| sense["name"] == name).unwrap()["documents"];
    assert_eq!([count("bank#1"), count("bank#2")], [1, 1]);
    assert!(sandbox.ok(&["search", "bank"]).contains("bank#2"));
}

#[test]
fn a_chosen_sense_comes_first_however_few_documents_have_it() {
    let sandbox = Sandbox::new();
    let money = (0..300).map(|number| json!({"id": number, "title": "Bank loans from the bank"}));
    let river =
        json!({"id": "river", "title": "Willows and reeds along the muddy bank of a slow river"});
    sandbox.write(
        "in.jsonl",
        money.chain([river]).map(|record| format!("{record}\n")).collect::<String>(),
    );
    sandbox.ok(&["index", "in.jsonl"]);
    assert_eq!(sandbox.search(&["bank#1"])[0], "river");
    assert_eq!(sandbox.json(&["search", "bank#1"])["total"], 301);
}

#[test]
fn punctuation_is_text() {
    let sandbox = Sandbox::with_titles(&[
        "Dune: Part Two",
        "Gulliver's Travels",
        "C++ primer",
        "C primer",
        "C# primer",
    ]);
    for query in ["Dune: Part Two", "Dune - Part Two", "Dune (Part", "12\" Dune", "Dune AND"] {
        assert_eq!(sandbox.search(&[query])[0], "A", "{query}");
    }
    for (query, id) in [
        ("Gulliver's", "B"),
        ("Gulliver’s", "B"),
        ("gulliver", "B"),
        ("C++", "C"),
        ("C", "D"),
        ("c#", "E"),
    ] {
        assert_eq!(sandbox.search(&[query])[0], id, "{query}");
    }
    for query in ["+ / #", "", " ", "\"", "*", "-"] {
        assert_eq!(sandbox.search(&[query]), [""; 0], "{query}");
    }
}

#[test]
fn unrelated_and_opposite_words_find_nothing() {
    let sandbox = Sandbox::with_titles(&["red apple", "blue sky", "new map", "", "..."]);
    assert_eq!(sandbox.search(&["apple"]), ["A"]);
    assert_eq!(sandbox.search(&["old"]), [""; 0]);
}

#[test]
fn a_distant_neighbour_raises_a_hit_but_makes_none() {
    let sandbox = Sandbox::with_titles(&["red bed", "blue bed", "blue sky"]);
    assert_eq!(sandbox.search(&["sofa"]), [""; 0]);
    assert_eq!(sandbox.search(&["blue sofa"]), ["B", "C"]);
    assert_eq!(reasons(&sandbox, "blue sofa", "B"), ["blue literal", "bed gloss"]);
}

#[test]
fn operators_require_exclude_and_emphasise() {
    let sandbox = Sandbox::with_titles(&[
        "green copper roof",
        "copper green roof",
        "green lamp",
        "copper lamp",
    ]);
    assert_eq!(sandbox.search(&["\"green copper\""]), ["A"]);
    assert_eq!(sandbox.search(&["green -roof"]), ["C"]);
    assert_eq!(sandbox.search(&["-roof green"]), ["C"]);
    sandbox.exits(2, &["search", "--limt", "3", "green"]);
    sandbox.exits(2, &["search", "-n3", "green"]);
    assert!(sandbox.ok(&["search", "--", "--lamp"]).contains("green lamp"));
    assert_eq!(sandbox.search(&["roof -\"green copper\""]), ["B"]);
    assert_eq!(sandbox.search(&["*green* copper lamp"])[0], "C");
    assert_eq!(sandbox.search(&["green *copper* lamp"])[0], "D");
    sandbox.write("topics.tsv", "1\tgreen -roof\n");
    assert!(sandbox.ok(&["run", "topics.tsv"]).contains(" A "), "topics have no operators");
}

#[test]
fn stop_words_count_when_there_is_little_else() {
    let titles = [
        "The Who",
        "Who is the owner",
        "To be or not to be",
        "Not to be missed or lost",
        "Vitamin A",
        "A vitamin pill",
    ];
    let sandbox = Sandbox::with_titles(&titles);
    for (query, id) in [("The Who", "A"), ("to be or not to be", "C"), ("vitamin a", "E")] {
        assert_eq!(sandbox.search(&[query])[0], id, "{query}");
    }
    assert_eq!(sandbox.search(&["who is the pill for"]), ["F"]);
    assert_eq!(sandbox.search(&["who#1 pill"]).len(), 3, "a word whose sense is chosen counts");
}

#[test]
fn the_typed_word_beats_its_synonym() {
    let titles =
        ["red sofa", "red couch", "blue sofa", "big sofa", "old sofa", "soft sofa", "wide sofa"];
    for sandbox in [Sandbox::with_titles(&titles), with_synonyms(&titles, "sofa, couch\n")] {
        assert_eq!(sandbox.search(&["sofa"]).last().unwrap(), "B");
        assert_eq!(sandbox.search(&["couch"])[0], "B");
    }
}

#[test]
fn phrases_of_a_vocabulary_match_whole_and_in_order() {
    let titles = [
        "a venetian blind",
        "a blind Venetian",
        "the bird of prey dives",
        "COPD",
        "chronic obstructive pulmonary disease",
    ];
    let sandbox = with_synonyms(
        &titles,
        "jalousie, venetian blind\nraptor, bird of prey\nCOPD, chronic obstructive pulmonary disease\n",
    );
    assert_eq!(sandbox.search(&["jalousie"]), ["A"]);
    assert_eq!(reasons(&sandbox, "raptor", "C"), ["bird of prey synonym"]);
    assert_eq!(sandbox.search(&["COPD"]), ["D", "E"]);
    assert_eq!(sandbox.search(&["chronic obstructive pulmonary disease"]), ["E", "D"]);
}

#[test]
fn expansion_stays_under_its_cap() {
    let sandbox = Sandbox::with_titles(&["a line"]);
    let expansion = |query: &str| {
        sandbox.json(&["search", query, "--explain"])["understood"]["expansion"].as_u64().unwrap()
            as usize
    };
    let words = "set run break take make cut play line head point ";
    assert!(expansion(&words.repeat(5)) <= 5 * expansion(words));
    for query in [&words.repeat(500), "entity", "person"] {
        assert!((1..=porul::query::MAX_EXPANSION).contains(&expansion(query)));
    }
    assert!(sandbox.fails(&["search", &words.repeat(2000)]).contains("the limit is 65536"));
}

#[test]
fn long_words_accents_and_other_scripts_are_found() {
    let long = format!("before {} after", "x".repeat(70_000));
    let titles = [
        "pneumonoultramicroscopicsilicovolcanoconiosis",
        &long,
        "caf\u{e9}",
        "cafe\u{301}",
        "Москва 東京",
    ];
    let sandbox = Sandbox::with_titles(&titles);
    for (query, id) in [(titles[0], "A"), ("after", "B"), ("москва", "E"), ("東京", "E")] {
        assert_eq!(sandbox.search(&[query])[0], id, "{query}");
    }
    for query in ["caf\u{e9}", "cafe\u{301}", "CAFE"] {
        assert_eq!(sandbox.search(&[query]), ["D", "C"]);
    }
}

#[test]
fn matches_have_byte_offsets_even_far_into_a_text() {
    let sandbox = Sandbox::new();
    let far = format!("{}the poodle slept", "nothing here. ".repeat(10_000));
    sandbox.write(
        "in.jsonl",
        format!(
            "{}\n{}\n",
            json!({"id": "A", "text": "½ café தமிழ் tea"}),
            json!({"id": "B", "text": far})
        ),
    );
    sandbox.ok(&["index", "in.jsonl"]);
    for (query, id, span) in [
        ("cafe", "A", [3, 8]),
        ("தமிழ்", "A", [9, 24]),
        ("tea", "A", [25, 28]),
        ("dog", "B", [140_004, 140_010]),
    ] {
        let found = &hit(&sandbox, query, id)["highlights"][0];
        assert_eq!([&found["start"], &found["end"]], span, "{query}");
    }
    assert!(sandbox.ok(&["search", "dog"]).contains("here. the poodle slept"));
}

#[test]
fn compounds_and_slips_are_forgiven() {
    let titles = [
        "data base design",
        "website layout",
        "information theory",
        "strikethrough text",
        "form letters",
    ];
    let sandbox = Sandbox::with_titles(&titles);
    for (query, id) in [("database", "A"), ("web site", "B"), ("strike through", "D")] {
        assert_eq!(sandbox.search(&[query])[0], id, "{query}");
    }
    for (typed, searched) in
        [("informaton", "information"), ("thoery", "theory"), ("strykethrugh", "strikethrough")]
    {
        let results = sandbox.json(&["search", typed]);
        assert_eq!(results["corrections"], json!([{"typed": typed, "searched": searched}]));
        assert_eq!(results["hits"][0]["matches"][0]["relation"], "spelling");
    }
    assert_eq!(
        sandbox.json(&["search", "farm"])["corrections"],
        json!([]),
        "a word of the lexicon is no slip"
    );
}

#[test]
fn titles_and_adjacent_words_count() {
    let sandbox = Sandbox::new();
    let documents = [
        ("A", "zinc notes", "copper prices fell"),
        ("B", "copper notes", "zinc prices fell"),
        ("C", "notes", "tin lead rose, iron"),
        ("D", "notes", "lead iron rose, tin"),
    ];
    sandbox.write(
        "in.jsonl",
        documents
            .map(|(id, title, text)| {
                format!("{}\n", json!({"id": id, "title": title, "text": text}))
            })
            .concat(),
    );
    sandbox.ok(&["index", "in.jsonl"]);
    assert_eq!(sandbox.search(&["zinc"])[0], "A");
    assert_eq!(sandbox.search(&["tin lead"])[0], "C");
}

#[test]
fn shares_add_up_and_stages_switch_off() {
    let sandbox = sample(&[]);
    let signals = |flags: &[&str]| {
        let results =
            sandbox.json(&[&["search", "dog on the river bank", "--explain"], flags].concat());
        let mut signals = Vec::new();
        for hit in results["hits"].as_array().unwrap() {
            let shares = hit["explanation"].as_array().unwrap();
            let sum: f64 = shares.iter().map(|share| share["share"].as_f64().unwrap()).sum();
            assert!((sum - hit["score"].as_f64().unwrap()).abs() < 1e-5);
            signals.extend(shares.iter().map(|share| share["signal"].as_str().unwrap().to_owned()));
        }
        signals
    };
    let all = signals(&[]);
    for (stage, signal) in [
        ("senses", "other_sense"),
        ("relations", "narrower"),
        ("glosses", "query_aligned"),
        ("qpm", "necessity"),
    ] {
        assert!(
            all.contains(&signal.into())
                && !signals(&["--without", stage]).contains(&signal.into()),
            "{stage}"
        );
    }
    assert!(signals(&["--mode", "keyword"]).iter().all(|signal| signal == "words"));

    sandbox.write("weights.json", r#"{"narrower": 0, "b": 0.3}"#);
    assert!(!signals(&["--weights", "weights.json"]).contains(&"narrower".into()));
    for (weights, message) in [
        (r#"{"narower": 0}"#, "no weight is called"),
        (r#"{"b": 2}"#, "from 0 to 1"),
        ("k1 = 2", "line 1"),
    ] {
        sandbox.write("weights.json", weights);
        assert!(sandbox.fails(&["search", "dog", "--weights", "weights.json"]).contains(message));
    }
}

#[test]
fn own_clouds_rerank_and_restrict() {
    let sandbox = sample(&["--themes", repository("corpora/sample/themes.csv").to_str().unwrap()]);
    let mut rivers = sandbox.search(&["bank", "--theme", "Rivers"]);
    rivers.sort();
    assert_eq!(rivers, ["otter", "river-banks"]);
    for others in [&["bank"][..], &[], &["bank", "--relax"], &["--about", "bank"]] {
        let narrowed = [others, &["--where", "text: bank", "--theme", "Rivers"]].concat();
        let mut found = sandbox.search(&narrowed);
        found.sort();
        assert_eq!(found, rivers, "{others:?}");
        assert_eq!(sandbox.json(&[&["search"], &narrowed[..]].concat())["total"], 2);
    }
    assert!(sandbox.ok(&["search", "bank loan", "--explain"]).contains("fuzzy_rate"));
    assert!(sandbox.fails(&["search", "bank", "--theme", "sport"]).contains("porul themes"));
    sandbox.write("bad.csv", "theme,term,weight\nsport,goal,7\n");
    assert!(sandbox.fails(&["index", "bad.csv", "--themes", "bad.csv"]).contains("bad.csv:2"));
}

#[test]
fn clouds_are_learned_once_there_is_enough_and_read_back() {
    let subjects = [
        "wing flutter airfoil thrust rudder",
        "loan interest credit deposit debtor",
        "kidney artery surgeon biopsy lesion",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut title = |number: usize| {
        json!({"id": number, "title": random.choose_multiple(subjects[number % 3].split(' '), 3).join(" ")}).to_string() + "\n"
    };
    let sandbox = Sandbox::new();
    sandbox.write("few.jsonl", (0..30).map(&mut title).collect::<String>());
    sandbox.write("more.jsonl", (30..300).map(&mut title).collect::<String>());
    sandbox.ok(&["index", "few.jsonl"]);
    assert_eq!(sandbox.json(&["themes"])["themes"], json!([]));
    sandbox.ok(&["index", "more.jsonl"]);

    let learned = sandbox.json(&["themes"]);
    assert!(learned["themes"].as_array().unwrap().len() >= 3);
    for theme in learned["themes"].as_array().unwrap() {
        let strong: Vec<_> = theme["terms"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|term| term["weight"].as_f64() > Some(0.3))
            .collect();
        assert!(
            subjects.iter().any(|subject| strong
                .iter()
                .all(|term| subject.contains(term["term"].as_str().unwrap()))),
            "{theme}"
        );
    }
    sandbox.write("themes.csv", sandbox.ok(&["themes", "--csv"]));
    sandbox.ok(&["index", "few.jsonl", "--themes", "themes.csv"]);
    assert_eq!(sandbox.json(&["themes"]), learned);
}

#[test]
fn documents_cannot_steer_the_terminal() {
    let sandbox = Sandbox::with_titles(&["owl \u{1b}[2J\u{7}\u{202e}gone"]);
    let output = sandbox.command(&["search", "owl"]).env("CLICOLOR_FORCE", "1").output().unwrap();
    let output = String::from_utf8(output.stdout).unwrap();
    assert!(
        output.contains("gone")
            && !output.contains("\u{1b}[2J")
            && !output.contains(['\u{7}', '\u{202e}'])
    );
}

#[test]
#[ignore = "needs PORUL_TEST_DATA"]
fn a_pasted_title_comes_first() {
    for collection in ["cranfield", "nfcorpus"] {
        let (sandbox, corpus) =
            (Sandbox::new(), test_data(&format!("english/{collection}/corpus.jsonl")));
        sandbox.ok(&["index", corpus.to_str().unwrap()]);
        let index = porul::index::Index::open(sandbox.path("index")).unwrap();
        let titles: Vec<_> = index
            .docs()
            .map(|doc| index.document(doc).unwrap().title)
            .filter(|title| !title.is_empty())
            .collect();
        let options = porul::rank::Options { limit: 1, ..Default::default() };
        let comes_first = porul::rank::Searcher::for_each(&index, &titles, |searcher, title| {
            searcher
                .search(title, &options)
                .unwrap()
                .hits
                .first()
                .is_some_and(|hit| hit.title.to_lowercase() == title.to_lowercase())
        });
        let share = comes_first.iter().filter(|first| **first).count() as f64 / titles.len() as f64;
        println!("{collection}: {share:.4}");
        assert!(share >= 0.99, "{collection}: {share}");
    }
}

#[test]
fn any_text_is_a_query() {
    const PIECES: [&str; 24] = [
        "bank#2",
        "who#1",
        "a#1",
        "bird_of_prey#1",
        "birds of prey",
        "the",
        "IT",
        "c++",
        "e-mail",
        "databse",
        "கடன்",
        "\u{bcd}",
        "東京",
        "e\u{301}",
        "\u{200d}",
        "İ",
        "\"",
        "“",
        "*",
        "-",
        "#",
        "#0",
        " ",
        " ",
    ];
    let sandbox = sample(&[]);
    let mut searcher =
        porul::rank::Searcher::new(&porul::index::Index::open(sandbox.path("index")).unwrap());
    let (mut random, options) = (
        fastrand::Rng::with_seed(1),
        porul::rank::Options { explain: true, limit: 2, ..Default::default() },
    );
    for _ in 0..400 {
        let query: String =
            (0..random.usize(1..8)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
        let results = searcher.search(&query, &options).unwrap();
        assert!(results.hits.iter().all(|hit| hit.score.is_finite()), "{query}");
    }
}

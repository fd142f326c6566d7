//! `porul serve`, through real sockets. The page's own tests are in `tests/browser`.

mod client;
#[path = "../common/mod.rs"]
mod common;
mod description;
mod safety;

use serde_json::json;

use client::{Server, target};
use common::{Sandbox, repository};

/// The sample's English and Tamil documents, and the lodgings with their fields.
fn collection() -> Sandbox {
    let sandbox = Sandbox::new();
    let files = [
        "sample/corpus.jsonl",
        "lodging/stays.jsonl",
        "sample/ontology.csv",
        "lodging/vocabulary.csv",
        "sample/themes.csv",
    ];
    let [sample, stays, ontology, vocabulary, themes] =
        &files.map(|file| repository("corpora").join(file).display().to_string());
    sandbox.ok(&[
        "index",
        sample,
        stays,
        "--ontology",
        ontology,
        "--ontology",
        vocabulary,
        "--themes",
        themes,
    ]);
    sandbox
}

/// Searches of [`collection`] that between them use each option, as a request and as a command.
fn searches() -> impl Iterator<Item = (String, Vec<String>)> {
    let searches: &[&[(&str, &str)]] = &[
        &[("q", "kidney tumour"), ("explain", "")],
        &[("q", "bank#2 -abroad")],
        &[("q", "வங்கி கடன்")],
        &[("q", "overdarft")],
        &[("q", "bank"), ("limit", "2"), ("offset", "1"), ("mode", "keyword")],
        &[("q", "bank"), ("theme", "rivers")],
        &[("q", "bank"), ("group", "")],
        &[("about", "otter"), ("aspect", "fish")],
        &[("q", "pet"), ("without", "glosses,themes"), ("without", "qpm")],
        &[("where", "lodging: hotel | inn^0.6"), ("where", "price < 80")],
        &[("q", "garden"), ("where", "lodging: hotel | zzyzx")],
        &[("where", "lodging: inn; facilities: sauna"), ("relax", "")],
        &[
            ("where", "lodging: inn; facilities: sauna"),
            ("rounds", "2"),
            ("pin", "inn"),
            ("max_cost", "0.5"),
        ],
    ];
    searches.iter().map(|parameters| {
        let argument = |&(name, value): &(&str, &str)| match (name, value) {
            ("q", _) => value.into(),
            (_, "") => format!("--{name}"),
            _ => format!("--{}={value}", name.replace('_', "-")),
        };
        (target("/api/search", parameters), parameters.iter().map(argument).collect())
    })
}

#[test]
fn replies_are_what_the_commands_print() {
    let sandbox = collection();
    let server = Server::start(&sandbox, &[]);
    for (target, arguments) in searches() {
        let command: Vec<_> =
            ["search"].into_iter().chain(arguments.iter().map(String::as_str)).collect();
        let results = server.json(&target);
        assert_eq!(results, sandbox.json(&command), "{target}");
        assert_ne!(results["hits"], json!([]), "{target}");
    }
    sandbox.write("weights.json", r#"{"k1": 0.1, "synonyms": 5}"#);
    let weighted =
        target("/api/search", &[("q", "sofa"), ("weights", r#"{"k1": 0.1, "synonyms": 5}"#)]);
    let (wanted, table) = ("area: Italy; facilities: sauna", "sauna,heat\nsteam room,heat\n");
    sandbox.write("actions.csv", table);
    let checked = target("/api/search", &[("where", wanted), ("actions", table)]);
    let pairs: [(&str, &[&str]); _] = [
        (&weighted, &["search", "sofa", "--weights", "weights.json"]),
        ("/api/similar?id=account&limit=3", &["similar", "account", "--limit", "3"]),
        ("/api/lookup?word=birds+of+prey", &["lookup", "birds of prey", "--index", "index"]),
        (&checked, &["search", "--where", wanted, "--actions", "actions.csv"]),
        ("/api/themes", &["themes"]),
        ("/api/info", &["info"]),
    ];
    for (target, command) in pairs {
        assert_eq!(server.json(target), sandbox.json(command), "{target}");
    }
}

#[test]
fn texts_and_documents_are_annotated_as_by_the_command() {
    let (text, sandbox) = ("½ café: the bank raised its interest rates", Sandbox::new());
    sandbox.write("notes.jsonl", json!({"id": "../a b/?", "text": text, "year": 1999}).to_string());
    sandbox.ok(&["index", "notes.jsonl"]);
    let server = Server::start(&sandbox, &[]);
    let tokens = &sandbox.json(&["annotate", text, "--explain"])["tokens"];
    assert_eq!(&server.json(&target("/api/annotate", &[("text", text)]))["tokens"], tokens);
    assert_eq!(
        &server
            .post("/api/annotate", "application/json", &json!({"text": text}).to_string())
            .json()["tokens"],
        tokens
    );

    let document = target("/api/document", &[("id", "../a b/?")]);
    assert_eq!(
        server.json(&document),
        json!({"id": "../a b/?", "title": "", "text": text, "fields": {"year": 1999}})
    );
    assert_eq!(&server.json(&(document + "&senses=true"))["tokens"], tokens);
}

#[test]
fn ranking_flags_are_the_defaults_of_requests() {
    let sandbox = Sandbox::with_titles(&["red sofa", "red couch"]);
    let server = Server::start(&sandbox, &["--mode", "keyword"]);
    assert_eq!(server.column("/api/search?q=sofa&limit=&theme=", "hits", "id"), ["A"]);
    assert_eq!(server.column("/api/search?q=sofa&mode=Semantic", "hits", "id"), ["A", "B"]);
}

#[test]
fn completions_are_words_of_live_documents() {
    let sandbox = Sandbox::with_titles(&[
        "Running the rudder",
        "Runs and rules",
        "Run",
        "A happy café",
        "மரங்களை நடுவோம்",
        "Rubble",
    ]);
    sandbox.ok(&["delete", "F"]);
    let server = Server::start(&sandbox, &[]);
    let complete =
        |query| server.column(&target("/api/complete", &[("q", query)]), "completions", "query");
    assert_eq!(complete("Old -RU"), ["Old -run", "Old -rudder", "Old -rules"]);
    assert_eq!(complete("runni"), ["running"]);
    assert_eq!(complete("happy"), ["happy"]);
    assert_eq!(complete("cafe"), ["café"]);
    assert_eq!(complete("½ மரங்"), ["½ மரங்களை"]);
    for finished_or_unknown in ["", "run ", "th", "zebra", "+"] {
        assert_eq!(complete(finished_or_unknown), [""; 0]);
    }
    assert_eq!(
        server.json("/api/complete?q=ru&limit=1")["completions"],
        json!([{"word": "run", "query": "run", "documents": 3}])
    );
}

#[test]
fn mistakes_get_their_status_and_a_cure() {
    let sandbox = Sandbox::with_titles(&["barn owl"]);
    let server = Server::start(&sandbox, &[]);
    for (request, status, cure) in [
        ("GET /api/search", 400, "`q`"),
        ("GET /api/search?q=a&q=b", 400, "more than once"),
        ("GET /api/search?q=a&limit=-1", 400, "from 0 to 1000"),
        ("GET /api/search?q=a&mode=fuzzy", 400, "semantic, keyword"),
        ("GET /api/search?q=a&explain=perhaps", 400, "true or false"),
        ("GET /api/search?q=a&max_cost=NaN", 400, "from 0 up"),
        ("GET /api/search?q=a&weights=%7B", 400, "`weights`"),
        ("GET /api/search?q=a&theme=nowhere", 400, "no theme"),
        ("GET /api/search?where=colour:red", 400, "colour"),
        ("GET /api/search?q=a&wher=x", 400, "where"),
        ("GET /api/document", 400, "`id` is missing"),
        ("GET /api/document?id=a", 404, "\"a\""),
        ("GET /api/similar?id=Z", 404, "\"Z\""),
        ("GET /api/serch", 404, "/openapi.json"),
        ("DELETE /api/document?id=A", 405, "DELETE"),
    ] {
        let message = server.send(request, &[]).error(status);
        assert!(message.contains(cure), "{request}: {message}");
    }
    for (media_type, body, status) in [
        ("text/plain", "owl", 415),
        ("application/json", "{", 400),
        ("application/json", "{}", 422),
    ] {
        assert!(server.post("/api/annotate", media_type, body).error(status).contains("text"));
    }
    assert_eq!(server.json("/api/search?q=%FF%00%")["total"], 0);
}

#[test]
fn each_commit_is_seen_at_once_and_fails_no_request() {
    let sandbox = Sandbox::with_titles(&["barn owl"]);
    let server = Server::start(&sandbox, &[]);
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for (word, total) in ["tawny", "snowy", "eagle", "little"].into_iter().zip(2..) {
                sandbox.write(
                    "more.jsonl",
                    json!({"id": word, "title": format!("{word} owl")}).to_string(),
                );
                sandbox.ok(&["index", "more.jsonl"]);
                assert_eq!(server.json("/api/search?q=owl")["total"], total);
            }
            sandbox.ok(&["rebuild"]);
            sandbox.ok(&["delete", "tawny"]);
            assert_eq!(server.get("/api/document?id=tawny").status, 404);
        });
        while !writer.is_finished() {
            assert_eq!(server.column("/api/search?q=barn", "hits", "id")[0], "A");
        }
    });
}

#[cfg(unix)]
#[test]
fn a_folder_that_is_removed_and_indexed_afresh_is_followed() {
    let sandbox = Sandbox::with_titles(&["barn owl"]);
    let server = Server::start(&sandbox, &[]);
    std::fs::remove_dir_all(sandbox.path("index")).unwrap();
    assert!(server.get("/api/health").error(503).contains("no index"));
    assert_eq!(server.column("/api/search?q=owl", "hits", "title"), ["barn owl"]);

    sandbox.write_titles("titles.jsonl", &["snowy owl"]);
    sandbox.ok(&["index", "titles.jsonl"]);
    assert_eq!(server.column("/api/search?q=owl", "hits", "title"), ["snowy owl"]);
    assert_eq!(server.get("/api/health").status, 200);
}

#[test]
fn a_failure_to_start_names_the_cure() {
    assert!(Sandbox::new().fails(&["serve", "--port", "0"]).contains("porul index"));
    let sandbox = Sandbox::with_titles(&["barn owl"]);
    let server = Server::start(&sandbox, &[]);
    let (_, taken) = server.address.split_once(':').unwrap();
    assert!(sandbox.fails(&["serve", "--port", taken]).contains("--port"));
}

#[cfg(unix)]
#[test]
fn a_signal_lets_the_request_in_progress_finish() {
    use std::io::{Read, Write};

    let (sandbox, body) = (Sandbox::with_titles(&["barn owl"]), r#"{"text": "owls"}"#);
    for signal in ["TERM", "INT"] {
        let mut server = Server::start(&sandbox, &[]);
        let mut idle = server.connect();
        let headers = [
            "Content-Type: application/json",
            &format!("Content-Length: {}", body.len()),
            "Expect: 100-continue",
        ];
        let mut busy = server.open("POST /api/annotate", &headers);
        busy.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();

        let kill = format!("kill -{signal} {}", server.process.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!(idle.read(&mut [0]).unwrap(), 0);
        busy.write_all(body.as_bytes()).unwrap();
        assert_eq!(client::Reply::read(busy).json()["tokens"][0]["lemma"], "owl");
        assert!(server.process.wait().unwrap().success());
    }
}

//! `porul index` and its companions, as a user runs them.

mod common;
mod samples;

use std::collections::BTreeMap;
use std::io::Write;
use std::process::Stdio;

use common::Sandbox;
use serde_json::{Value, json};

/// The counts that an `index` run with this exit status reports: added, replaced, unchanged,
/// removed and failed.
#[track_caller]
fn index(sandbox: &Sandbox, status: i32, args: &[&str]) -> [u64; 5] {
    let (summary, _) = sandbox.exits(status, &[&["index", "--json"], args].concat());
    let summary: Value = serde_json::from_str(&summary).unwrap();
    ["added", "replaced", "unchanged", "removed", "failed"]
        .map(|key| summary[key].as_u64().unwrap())
}

fn titles(sandbox: &Sandbox) -> Vec<String> {
    let title = |record: Value| record["title"].as_str().unwrap().to_owned();
    let mut titles: Vec<_> = exported(sandbox, "index").into_values().map(title).collect();
    titles.sort();
    titles
}

fn exported(sandbox: &Sandbox, index: &str) -> BTreeMap<String, Value> {
    let record = |line| {
        let record: Value = serde_json::from_str(line).unwrap();
        (record["id"].as_str().unwrap().to_owned(), record)
    };
    sandbox.ok(&["export", "--index", index]).lines().map(record).collect()
}

fn ranking(sandbox: &Sandbox, index: &str) -> Vec<(Value, Value)> {
    let results = sandbox.json(&["search", "river dog 1999", "--index", index]);
    let hits = results["hits"].as_array().unwrap();
    assert!(hits.len() > 1);
    hits.iter().map(|hit| (hit["title"].clone(), hit["score"].clone())).collect()
}

#[test]
fn a_source_replaces_its_own_documents_by_exact_id() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "\u{feff}title,id\r\nold map,Doc-1\r\nowl,doc-1\r\n");
    assert_eq!(index(&sandbox, 0, &["a.csv"]), [2, 0, 0, 0, 0]);
    let commit = std::fs::read(sandbox.path("index/meta.json")).unwrap();
    assert_eq!(index(&sandbox, 0, &["./index/../a.csv", "--sync"]), [0, 0, 2, 0, 0]);
    assert_eq!(std::fs::read(sandbox.path("index/meta.json")).unwrap(), commit);

    sandbox.write("a.csv", "title,id\nnew map,Doc-1\n");
    assert_eq!(index(&sandbox, 0, &["a.csv"]), [0, 1, 0, 0, 0]);
    assert_eq!(sandbox.search(&["old", "--mode", "keyword"]), [""; 0]);
    sandbox.ok(&["delete", "Doc-1"]);
    assert_eq!(titles(&sandbox), ["owl"]);
    assert!(sandbox.exits(3, &["delete", "Doc-1"]).1.contains("\"Doc-1\""));
    assert_eq!(sandbox.json(&["info"])["documents"], 1);
}

#[test]
fn records_without_ids_are_replaced_as_a_whole() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "owl\nbat\n");
    index(&sandbox, 0, &["a.txt", "--format", "lines"]);
    sandbox.write("a.txt", b"owl\nb\xe4t\n");
    assert_eq!(index(&sandbox, 3, &["a.txt", "--format", "lines"]), [0, 0, 1, 0, 1]);
    sandbox.write("a.txt", "moth\nowl\n");
    assert_eq!(index(&sandbox, 0, &["a.txt", "--format", "lines"]), [1, 0, 1, 1, 0]);
}

#[test]
fn a_file_that_comes_back_empty_keeps_its_documents() {
    let sandbox = Sandbox::new();
    let files = [
        ("in/a.csv", "id,title\n1,owl\n"),
        ("in/b.jsonl", "{\"title\":\"bat\"}\n"),
        ("in/c.lines", "moth\n"),
        ("in/d.ttl", "<urn:x:d> <urn:x:title> 'wren' ."),
        ("in/e.smart", ".I 5\n.T\ntit\n"),
    ];
    files.iter().for_each(|(name, content)| _ = sandbox.write(name, content));
    assert_eq!(index(&sandbox, 0, &["in"]), [5, 0, 0, 0, 0]);
    for nothing in ["", "\u{feff}\r\n"] {
        files.iter().for_each(|(name, _)| _ = sandbox.write(name, nothing));
        assert_eq!(index(&sandbox, 0, &["in"]), [0; 5]);
        let (_, messages) = sandbox.exits(0, &["index", "in", "--sync"]);
        assert!(messages.contains("kept 5 older documents"), "{messages}");
    }
    sandbox.write("in/a.csv", "id,title\n");
    sandbox.write("in/b.jsonl", "[]");
    std::fs::remove_file(sandbox.path("in/c.lines")).unwrap();
    assert_eq!(index(&sandbox, 0, &["in", "--sync"]), [0, 0, 0, 3, 0]);
}

#[test]
fn collisions_name_both_places_and_the_cures_work() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "id,title\n1,owl\n1,bat\n1,moth\n");
    let (_, messages) = sandbox.exits(3, &["index", "a.csv"]);
    assert!(
        messages.contains("a.csv:3: left out, because a different document from a.csv:2"),
        "{messages}"
    );
    assert_eq!(titles(&sandbox), ["owl"]);
    index(&sandbox, 0, &["a.csv", "--replace"]);
    assert_eq!(titles(&sandbox), ["moth"]);

    sandbox.write("b.csv", "id,title\n1,wren\n");
    let (_, messages) = sandbox.exits(3, &["index", "b.csv"]);
    assert!(
        ["a.csv", "b.csv:2", "--replace", "--id-prefix"].iter().all(|part| messages.contains(part))
    );
    index(&sandbox, 0, &["b.csv", "--id-prefix", "b:"]);
    assert_eq!(exported(&sandbox, "index").into_keys().collect::<Vec<_>>(), ["1", "b:1"]);
    assert_eq!(index(&sandbox, 0, &["b.csv", "--replace"]), [0, 1, 0, 0, 0]);
}

#[test]
fn sync_removes_what_vanished_but_not_what_failed_or_lies_elsewhere() {
    let sandbox = Sandbox::new();
    for name in ["in/gone", "in/broken", "in/kept", "inn/other", "in/.hidden"] {
        sandbox.write(&format!("{name}.md"), format!("# {name}"));
    }
    sandbox.write("in/b.csv", "id,title\n1,moved\n2,dropped\n");
    index(&sandbox, 0, &["in", "inn", "in/.hidden.md"]);
    for name in ["in/gone.md", "inn/other.md"] {
        std::fs::remove_file(sandbox.path(name)).unwrap();
    }
    sandbox.write("in/broken.md", b"\xff");
    assert_eq!(index(&sandbox, 3, &["in"])[3], 0);
    sandbox.write("in/a.csv", "id,title\n1,moved and edited\n");
    sandbox.write("in/b.csv", "id,title\n");
    let preview = index(&sandbox, 3, &["in", "--sync", "--dry-run"]);
    assert_eq!(index(&sandbox, 3, &["in", "--sync"]), preview);
    assert_eq!(
        titles(&sandbox),
        ["in/.hidden", "in/broken", "in/kept", "inn/other", "moved and edited"]
    );
    sandbox.ok(&["delete", "inn/other.md"]);
}

#[test]
fn a_renamed_file_keeps_its_documents() {
    let sandbox = Sandbox::with_titles(&["owl"]);
    std::fs::rename(sandbox.path("titles.jsonl"), sandbox.path("new.jsonl")).unwrap();
    assert_eq!(index(&sandbox, 0, &["new.jsonl"]), [0, 0, 1, 0, 0]);
    sandbox.write_titles("new.jsonl", &["bat"]);
    assert_eq!(index(&sandbox, 0, &["new.jsonl"]), [0, 1, 0, 0, 0]);
}

#[test]
fn empty_documents_and_unknown_files_are_counted() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "");
    sandbox.write("b.txt", "...");
    sandbox.write("c.png", "?");
    sandbox.ok(&["index", ".", "--index", "other"]);
    let (_, messages) = sandbox.exits(0, &["index", "."]);
    assert!(
        messages.contains("2 added, 0 replaced, 0 unchanged, 2 empty, 0 failed, 1 file of unknown"),
        "{messages}"
    );
    assert_eq!(sandbox.search(&["owl"]), [""; 0]);
}

#[test]
fn no_pdf_ends_a_run() {
    let sandbox = Sandbox::new();
    let good = samples::pdf("Owls", &[samples::page(&["They hunt"])]);
    sandbox.write("in/bad.pdf", &good[..150]);
    sandbox.write("in/endless.pdf", samples::pdf("", &["/Self Do".into()]));
    sandbox.write("in/good.pdf", &good);
    sandbox.write("in/good.txt", "Bats\n\nfly");
    let (_, messages) = sandbox.exits(3, &["index", "in"]);
    assert!(messages.contains("bad.pdf") && messages.contains("endless.pdf"), "{messages}");
    assert_eq!(index(&sandbox, 3, &["in", "--sync"]), [0, 0, 2, 0, 2]);
    sandbox.write("in/good.pdf", samples::pdf("Owlz", &[samples::page(&["They hunt"])]));
    index(&sandbox, 3, &["in"]);
    assert_eq!(titles(&sandbox), ["Bats", "Owlz"]);
}

#[test]
fn failures_have_their_status_and_leave_the_index_whole() {
    let sandbox = Sandbox::with_titles(&["owl"]);
    assert!(sandbox.fails(&["index", "titles.jsonl", "missing.csv"]).contains("missing.csv"));
    sandbox.write("a.jsonl", "{\"title\":\"bat\"}\n{\"title\"\n");
    assert!(sandbox.fails(&["index", "a.jsonl", "--strict"]).contains("a.jsonl:2"));
    sandbox.write("a.csv", "title,title\nx,y\n");
    assert!(sandbox.fails(&["index", "a.csv"]).contains("repeats the column name"));
    sandbox.exits(2, &["index", "a.csv", "--encoding", "klingon"]);
    assert_eq!(titles(&sandbox), ["owl"]);
    assert_eq!(index(&sandbox, 3, &["a.jsonl"]), [1, 0, 0, 0, 1]);

    sandbox.write("mine/meta.json", "{}");
    for command in
        [&["index", "a.jsonl"][..], &["delete", "A"], &["rebuild"], &["check"], &["export"]]
    {
        assert!(
            sandbox.fails(&[command, &["--index", "mine"]].concat()).contains("not a Porul index")
        );
        if command[0] != "index" {
            assert!(sandbox.fails(&[command, &["--index", "none"]].concat()).contains("no index"));
        }
    }
    assert_eq!(sandbox.path("mine").read_dir().unwrap().count(), 1);
    assert!(!sandbox.path("none").exists());
    sandbox.write("tracked/.gitignore", "*");
    index(&sandbox, 0, &["titles.jsonl", "--index", "tracked"]);
}

#[test]
fn a_dry_run_shows_records_and_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "ID;Title;Year\n007;Owls\u{1b}[2J;1999\n");
    let shown = sandbox.ok(&["index", "a.csv", "--dry-run"]);
    assert_eq!(
        shown,
        "a.csv:2\n  id     007\n  title  Owls [2J\n  text   1999\n  field  Year = 1999\n\n"
    );
    assert!(!sandbox.path("index").exists());
}

#[test]
fn standard_input_adds_to_what_earlier_pipes_gave() {
    let sandbox = Sandbox::new();
    let packed = samples::gzip(b"{\"title\":\"owl\"}");
    for (flags, input) in
        [(&[][..], &packed[..]), (&["--format", "csv"], b"title\nbat"), (&["--sync"], b"")]
    {
        let mut command = sandbox.command(&[&["index", "-"], flags].concat());
        let mut child = command.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(titles(&sandbox), ["bat", "owl"]);
}

#[test]
fn formats_rank_alike_even_without_ids() {
    let sandbox = Sandbox::new();
    let rows: [&[&str]; 4] =
        [&["Title", "Year"], &["red poodle", "=1999"], &["blue poodle", "=1999"], &["river", "=7"]];
    sandbox.write("a.xlsx", samples::zip(&samples::xlsx_parts(&rows)));
    sandbox.write(
        "a.csv",
        samples::utf16("TITLE,YEAR\r\nred poodle,1999\r\nblue poodle,1999\r\nriver,7"),
    );
    let records = json!([{"title": "river", "year": "7"}, {"year": 1999, "title": "blue poodle"}, {"title": "red poodle", "year": 1999}]);
    sandbox.write("a.json", records.to_string());
    let [json, csv, xlsx] = ["json", "csv", "xlsx"].map(|format| {
        sandbox.ok(&["index", &format!("a.{format}"), "--index", format]);
        ranking(&sandbox, format)
    });
    assert_eq!([&csv, &xlsx], [&json; 2]);
}

#[test]
fn export_then_index_loses_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.md", "---\ndescription: by the river\nyear: 1999\n---\n# Dogs\nbark");
    let records = r#"{"_id":"007","id":12345678901234567890,"name":"Poodle","n":1.50,"deep":{"a":[null]}}
                     {"abstract":"river","body":"நாய்\u0000","Title":"A","title":"B"}"#;
    sandbox.write("in/b.jsonl", records);
    sandbox.ok(&["index", "in"]);
    sandbox.write("all.jsonl", sandbox.ok(&["export"]));
    sandbox.ok(&["index", "all.jsonl", "--index", "copy"]);
    assert_eq!(exported(&sandbox, "copy"), exported(&sandbox, "index"));
    assert_eq!(
        exported(&sandbox, "copy")["007"]["_fields"]["id"].to_string(),
        "12345678901234567890"
    );
    assert_eq!(ranking(&sandbox, "copy"), ranking(&sandbox, "index"));
    assert_eq!(index(&sandbox, 0, &["all.jsonl"]), [0, 0, 3, 0, 0]);
}

#[test]
fn deleted_documents_leave_no_trace() {
    let sandbox = Sandbox::new();
    let mut titles =
        ["a dog by the river", "river bank", "poodle", "cat", "bridge over a river"].repeat(3);
    sandbox.write_titles("a.jsonl", &titles);
    sandbox.ok(&["index", "a.jsonl", "--index", "fresh"]);
    titles.push("dog after dog");
    sandbox.write_titles("a.jsonl", &titles);
    sandbox.ok(&["index", "a.jsonl"]);
    sandbox.write("ids.txt", "P\r\n");
    sandbox.ok(&["delete", "--from", "ids.txt"]);
    assert_eq!(ranking(&sandbox, "index"), ranking(&sandbox, "fresh"));
    assert_eq!(sandbox.json(&["info"])["deleted"], 0);
}

#[test]
fn rebuild_keeps_or_forgets_the_users_files() {
    let sandbox = Sandbox::new();
    sandbox.write_titles("a.jsonl", &["zorblat"]);
    sandbox.write("synonyms.txt", "zorblat, quibnix\n");
    sandbox.ok(&["index", "a.jsonl", "--ontology", "synonyms.txt"]);
    std::fs::remove_file(sandbox.path("synonyms.txt")).unwrap();
    sandbox.ok(&["rebuild"]);
    assert_eq!(sandbox.search(&["quibnix"]), ["A"]);
    assert_eq!(index(&sandbox, 0, &["a.jsonl"]), [0, 0, 1, 0, 0]);
    sandbox.ok(&["rebuild", "--forget", "ontologies"]);
    assert_eq!(sandbox.search(&["quibnix"]), [""; 0]);
}

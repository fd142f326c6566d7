//! `porul experiment`: one command gives what `index`, `run` and `eval` give together.

mod common;

use std::fs::read_to_string;

use common::{Sandbox, repository, test_data};
use serde_json::Value;

fn sample(file: &str) -> String {
    repository("corpora/sample").join(file).display().to_string()
}

/// One value from each run of the JSON output.
fn each_run(results: &Value, key: &str) -> Vec<Value> {
    results["runs"].as_array().unwrap().iter().map(|run| run[key].clone()).collect()
}

#[test]
fn an_experiment_equals_its_steps_taken_by_hand() {
    let sandbox = Sandbox::new();
    let ontology = sample("ontology.csv");
    let flags =
        ["--ontology", &ontology, "--without", "qpm", "--runs", "kept", "--report", "r.html"];
    let results = sandbox.json(&[&["experiment", &sample("")], &flags[..]].concat());
    assert!(!sandbox.path("index").exists());
    assert_eq!(each_run(&results, "name"), ["keyword", "semantic"]);
    assert!(results["runs"][1]["comparison"]["nDCG@10"]["difference"].as_f64() > Some(0.0));
    assert!(read_to_string(sandbox.path("r.html")).unwrap().contains("Indexing time"));

    sandbox.ok(&["index", &sample("corpus.jsonl"), "--ontology", &ontology]);
    for mode in ["keyword", "semantic"] {
        let flags = ["--mode", mode, "--tag", mode, "--without", "qpm"];
        let run = sandbox.ok(&[&["run", &sample("queries.jsonl")], &flags[..]].concat());
        assert_eq!(run, read_to_string(sandbox.path(&format!("kept/{mode}.run"))).unwrap());
    }
    let by_hand =
        sandbox.json(&["eval", &sample("qrels/test.tsv"), "kept/keyword.run", "kept/semantic.run"]);
    for key in ["measures", "comparison"] {
        assert_eq!(each_run(&results, key), each_run(&by_hand, key));
    }
}

#[test]
fn ablation_measures_each_stage_against_semantic_search() {
    let results = Sandbox::new().json(&["experiment", &sample(""), "--ablate"]);
    let names = each_run(&results, "name");
    assert_eq!(names[..2], ["semantic", "keyword"]);
    for stage in ["senses", "relations", "glosses", "qpm", "themes"] {
        assert!(names.contains(&format!("without-{stage}").into()));
    }
    let relations = names.iter().position(|name| name == "without-relations").unwrap();
    assert!(results["runs"][relations]["comparison"]["AP"]["difference"].as_f64().unwrap() < 0.0);
}

#[test]
fn tuned_weights_give_the_score_that_tuning_reports() {
    let sandbox = Sandbox::new();
    let tuned = sandbox.json(&["experiment", &sample(""), "--tune", "weights.json"]);
    let again = sandbox.json(&["experiment", &sample(""), "--weights", "weights.json"]);
    for (reported, results) in [("before", &tuned), ("fitted", &again)] {
        let scored = results["runs"][1]["measures"]["nDCG@10"].as_f64().unwrap();
        assert!((tuned["tuning"][reported].as_f64().unwrap() - scored).abs() < 1e-3, "{reported}");
    }
}

#[test]
fn ids_with_spaces_survive_run_and_eval() {
    let sandbox = Sandbox::new();
    sandbox.write("docs.csv", "id,title\nmy doc,barn owl\nmy%20doc,blue whale\n");
    sandbox.write("queries.tsv", "query one\towl\n");
    sandbox.write("qrels.tsv", "query one\tmy doc\t1\n");
    sandbox.ok(&["index", "docs.csv"]);
    let run = sandbox.ok(&["run", "queries.tsv"]);
    assert!(run.lines().all(|line| line.split_whitespace().count() == 6));
    sandbox.write("run", run);
    assert!(sandbox.ok(&["eval", "-m", "map", "qrels.tsv", "run"]).ends_with("1.0000\n"));
    assert_eq!(sandbox.json(&["experiment", "."])["runs"][0]["measures"]["AP"], 1.0);
}

#[test]
fn ids_that_do_not_line_up_stop_the_experiment_until_cured() {
    let sandbox = Sandbox::new();
    let words = ["owl", "whale", "piano", "granite", "tulip", "kettle"];
    let smart = |step: usize| -> String {
        let record = |(n, word)| format!(".I {:03}\n.W\n{word}\n", n * step);
        (1..).zip(words).map(record).collect()
    };
    sandbox.write("set/TOY.ALL", smart(1));
    sandbox.write("set/TOY.QRY", smart(6));
    sandbox.write("set/TOY.REL", (1..=6).map(|n| format!("{n} {n} 0 0\n")).collect::<String>());
    assert!(sandbox.fails(&["experiment", "set"]).contains("--number-queries"));
    let results = sandbox.json(&["experiment", "set", "--number-queries"]);
    assert_eq!(results["runs"][0]["measures"]["AP"], 1.0);

    sandbox.write("other", "6 0 D1 1\n");
    let message = sandbox.fails(&["experiment", "set", "--qrels", "other"]);
    assert!(message.contains("`D1` and `1` look like one id"), "{message}");
}

#[test]
fn a_part_that_cannot_be_found_is_asked_for() {
    let sandbox = Sandbox::new();
    let message = sandbox.fails(&["experiment", &sample(""), "--split", "dev"]);
    assert!(message.contains("`test.tsv`") && message.contains("--split"), "{message}");
    sandbox.exits(2, &["experiment", "--queries", &sample("queries.jsonl")]);
}

#[test]
#[ignore = "needs PORUL_TEST_DATA"]
fn original_collections_agree_with_their_beir_copies() {
    for name in ["cisi", "med", "npl", "cranfield"] {
        let [original, copy] = ["formats", "english"].map(|layout| {
            let folder = test_data(&format!("{layout}/{name}"));
            let mut args = vec!["experiment", folder.to_str().unwrap(), "--mode", "keyword"];
            args.extend((name == "cranfield").then_some("--number-queries"));
            each_run(&Sandbox::new().json(&args), "measures")
        });
        assert_eq!(original, copy, "{name}");
    }
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_no_scratch_index() {
    use std::process::Stdio;

    let sandbox = Sandbox::new();
    let temporary = sandbox.path("temporary");
    std::fs::create_dir(&temporary).unwrap();
    // The experiment waits for its documents for as long as the pipe is open.
    let mut command = sandbox.command(&["experiment", &sample(""), "--documents", "-"]);
    let mut child = command.env("TMPDIR", &temporary).stdin(Stdio::piped()).spawn().unwrap();
    let _pipe = child.stdin.take();
    let folders = || temporary.read_dir().unwrap().map(|entry| entry.unwrap().path());
    while !folders().any(|folder| folder.join("porul.lock").exists()) {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    // SAFETY: it only sends a signal, to a child that has not been waited for.
    unsafe { libc::kill(child.id() as libc::pid_t, libc::SIGINT) };
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(folders().count(), 0);
}

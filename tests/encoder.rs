//! `--encoder`, with a tiny generated model, a mock of the Hub, and the real default model.

#![cfg(feature = "encoder")]

mod common;
mod models;

use std::io::{BufRead, BufReader};
use std::process::{Output, Stdio};

use common::Sandbox;
use models::{Hub, Model};
use porul::encoder::Encoder;
use porul::rank::{Embedding, Role};
use serde_json::{Value, json};

const TITLES: [&str; 4] = ["red apple pie", "apple tree", "apple of the sky", "blue sky"];

fn with_model(titles: &[&str]) -> Sandbox {
    let sandbox = Sandbox::with_titles(titles);
    Model::tiny("bert").save(&sandbox.path("model"));
    sandbox
}

fn load(model: &Model) -> (tempfile::TempDir, Encoder) {
    let folder = tempfile::tempdir().unwrap();
    model.save(folder.path());
    let encoder = Encoder::load(folder.path().to_str().unwrap(), &|_| {}).unwrap();
    (folder, encoder)
}

fn embed(encoder: &Encoder, text: &str, role: Role) -> Embedding {
    encoder.encode(&[text], role).unwrap().remove(0)
}

fn cosine(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}

/// Compares with what sentence-transformers gave for a model; see tests/fixtures/encoder/.
fn assert_matches_reference(encoder: &Encoder, name: &str) {
    let read = |name: &str| {
        let path = common::repository(&format!("tests/fixtures/encoder/{name}.json"));
        std::fs::read_to_string(path).unwrap()
    };
    let texts: Vec<(String, usize)> = serde_json::from_str(&read("texts")).unwrap();
    let texts: Vec<_> = texts.iter().map(|(text, n)| text.repeat(*n)).collect();
    let texts: Vec<_> = texts.iter().map(String::as_str).collect();
    let expected: Value = serde_json::from_str(&read("embeddings")).unwrap();
    let expected: Vec<Vec<f32>> = serde_json::from_value(expected[name].clone()).unwrap();
    let found = encoder.encode(&texts, Role::Document).unwrap();
    assert_eq!(found.len(), expected.len());
    for (place, (found, expected)) in found.iter().zip(&expected).enumerate() {
        let cosine = cosine(found, expected);
        assert!(cosine > 0.9999, "{name}, text {place}: {cosine}");
    }
}

/// Each hit's id, score and the encoder's share of it.
fn explained(sandbox: &Sandbox, args: &[&str]) -> Vec<(String, f64, f64)> {
    let results = sandbox.json(&[&["search", "--explain"], args].concat());
    let hit = |hit: &Value| {
        let mut shares = hit["explanation"].as_array().unwrap().iter();
        let number = |share: &Value| share["share"].as_f64().unwrap();
        let score = hit["score"].as_f64().unwrap();
        assert!((shares.clone().map(number).sum::<f64>() - score).abs() < 1e-4);
        let share = shares.find(|share| share["signal"] == "encoder");
        let id = hit["id"].as_str().unwrap().into();
        (id, score, share.map_or(0.0, number))
    };
    results["hits"].as_array().unwrap().iter().map(hit).collect()
}

#[test]
fn each_architecture_and_pooling_matches_sentence_transformers() {
    let kinds = [
        ("bert", "mean_tokens"),
        ("bert", "cls_token"),
        ("bert", "max_tokens"),
        ("mpnet", "mean_tokens"),
        ("xlm-roberta", "mean_tokens"),
    ];
    let models = kinds.map(|(architecture, pooling)| {
        let mut config =
            json!({"word_embedding_dimension": models::WIDTH, "pooling_mode_mean_tokens": false});
        config[format!("pooling_mode_{pooling}")] = true.into();
        let model = Model::tiny(architecture).with("1_Pooling/config.json", config);
        let name = format!("{architecture}-{pooling}");
        // Kept, so that the reference can be made again.
        model.save(&std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("encoders").join(&name));
        (name, model)
    });
    for (name, model) in models {
        assert_matches_reference(&load(&model).1, &name);
    }
}

#[test]
fn half_precision_weights_give_the_same_embeddings() {
    for dtype in [safetensors::Dtype::F16, safetensors::Dtype::BF16] {
        let (_folder, encoder) = load(&Model::tiny_as("bert", dtype));
        assert_matches_reference(&encoder, "bert-mean_tokens");
    }
}

#[test]
fn an_embedding_does_not_depend_on_its_batch_and_is_made_once() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = || -> Vec<_> {
        let words = 0..random.usize(..40);
        words.map(|_| random.choice(TITLES).unwrap()).collect()
    };
    let texts: Vec<_> = (0..40).map(|_| text().join(" ")).collect();
    let texts: Vec<_> = texts.iter().map(String::as_str).collect();
    let [(_a, together), (_b, alone)] = [(); 2].map(|()| load(&Model::tiny("bert")));
    let embeddings = together.encode(&texts, Role::Document).unwrap();
    for (text, embedding) in texts.iter().zip(embeddings) {
        assert_eq!(embedding, embed(&alone, text, Role::Document));
        let again = embed(&together, text, Role::Document);
        assert!(Embedding::ptr_eq(&embedding, &again));
    }
}

#[test]
fn the_models_length_and_prompts_are_honoured() {
    let (_a, plain) = load(&Model::tiny("bert"));
    let prompts = json!({"prompts": {"query": "red ", "passage": "blue "}});
    let model = Model::tiny("bert")
        .with("sentence_bert_config.json", json!({}))
        .with("tokenizer_config.json", json!({"model_max_length": 5}))
        .with("1_Pooling/config.json", json!({"pooling_mode": "mean"}))
        .with("config_sentence_transformers.json", prompts);
    let (_b, short) = load(&model);
    for (role, read) in [(Role::Query, "red apple tree"), (Role::Document, "blue apple tree")] {
        assert_eq!(embed(&short, "apple tree pie", role), embed(&plain, read, role));
    }
}

#[test]
fn its_share_is_explained_and_is_all_that_changes() {
    let sandbox = with_model(&TITLES);
    let before = explained(&sandbox, &["apple"]);
    let after = explained(&sandbox, &["--encoder=model", "apple"]);
    assert_eq!((before.len(), after.len()), (3, 3));
    assert!(after.is_sorted_by(|a, b| a.1 >= b.1) && after[0].2 > 0.0);
    for (id, score, share) in &before {
        let hit = after.iter().find(|hit| hit.0 == *id).unwrap();
        assert!(*share == 0.0 && (hit.1 - hit.2 - score).abs() < 1e-4);
    }
    let printed = sandbox.ok(&["search", "--encoder=model", "--explain", "apple"]);
    assert!(printed.contains(" encoder "), "{printed}");
}

#[test]
fn only_the_best_hits_move_and_pages_agree() {
    let sandbox = with_model(&TITLES);
    let title = |n: usize| format!("apple {}{}\n", "pie ".repeat(n % 9), "sky ".repeat(n / 9));
    let titles: String = (0..70).map(title).collect();
    sandbox.write("many.csv", format!("title\n{titles}"));
    sandbox.ok(&["index", "many.csv"]);
    let before = sandbox.search(&["apple", "--limit=70"]);
    let after = sandbox.search(&["apple", "--limit=70", "--encoder=model"]);
    assert_ne!(before[..50], after[..50]);
    assert_eq!(before[50..], after[50..]);
    let page = sandbox.search(&["apple", "--offset=10", "--encoder=model"]);
    assert_eq!(page, after[10..20]);
}

#[test]
fn operators_are_not_embedded() {
    let sandbox = with_model(&TITLES);
    let cosine = |query| {
        let best = explained(&sandbox, &[query])[0].1;
        let hits = explained(&sandbox, &[query, "--encoder=model"]);
        hits.iter().find(|hit| hit.0 == "A").unwrap().2 / best
    };
    let plain = cosine("apple");
    for query in ["apple -sea", "“apple”", "*apple*", "apple#1"] {
        assert!((cosine(query) - plain).abs() < 1e-4, "{query}");
    }
}

#[test]
fn a_script_that_the_model_cannot_read_is_left_as_ranked() {
    let sandbox = with_model(&["நல்ல மரம்", "மரம் வளரும் காடு", "apple மரம் காடு", "apple pie"]);
    let before = explained(&sandbox, &["மரம்"]);
    assert!(before.len() >= 3);
    assert_eq!(explained(&sandbox, &["மரம்", "--encoder=model"]), before);
    let mixed = explained(&sandbox, &["apple", "--encoder=model"]);
    assert!(mixed.len() >= 2 && mixed.iter().all(|hit| hit.2 == mixed[0].2));
}

#[test]
fn runs_and_experiments_use_it_but_not_for_the_keyword_baseline() {
    let sandbox = with_model(&TITLES);
    sandbox.write("queries.tsv", "1\tapple\n");
    sandbox.write("qrels", "1 0 B 1\n");
    let run = sandbox.ok(&["run", "queries.tsv", "--encoder=model"]);
    let best = &explained(&sandbox, &["apple", "--encoder=model"])[0];
    let fields: Vec<_> = run.split_whitespace().collect();
    assert_eq!(fields[2], best.0);
    assert!((fields[4].parse::<f64>().unwrap() - best.1).abs() < 1e-4);

    let experiment = |more: &[&str]| {
        let args =
            "experiment --documents titles.jsonl --queries queries.tsv --qrels qrels --ablate";
        sandbox.ok(&[&args.split(' ').collect::<Vec<_>>(), more].concat());
    };
    experiment(&["--runs", "plain"]);
    experiment(&["--runs", "encoded", "--encoder=model"]);
    let scores = |run: &str| -> Vec<String> {
        let run = std::fs::read_to_string(sandbox.path(run)).unwrap();
        let scores = run.split_whitespace().skip(4).step_by(6);
        scores.map(String::from).collect()
    };
    assert_eq!(scores("plain/keyword.run"), scores("encoded/keyword.run"));
    assert_ne!(scores("plain/semantic.run"), scores("encoded/semantic.run"));
    assert_eq!(scores("plain/semantic.run"), scores("encoded/without-encoder.run"));
    sandbox.exits(2, &["search", "apple", "--mode=keyword", "--encoder=model"]);
}

#[test]
fn the_server_uses_it_unless_asked_for_keyword_search() {
    let sandbox = with_model(&TITLES);
    let mut serve = sandbox.command(&["serve", "--port=0", "--encoder=model"]);
    let serve = serve.env_remove("PORUL_TOKEN").stderr(Stdio::piped());
    let mut server = serve.spawn().unwrap();
    let mut line = String::new();
    let mut messages = BufReader::new(server.stderr.take().unwrap());
    messages.read_line(&mut line).unwrap();
    let address = line.split(' ').find(|word| word.starts_with("http://"));
    let address = address.expect(&line);
    let client: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    let replies = ["semantic", "keyword"].map(|mode| {
        let url = format!("{address}/api/search?q=apple&explain=true&mode={mode}");
        client.get(url).call()?.into_body().read_to_string()
    });
    server.kill().unwrap();
    server.wait().unwrap();
    let has_share = replies.map(|reply| reply.unwrap().contains(r#""signal":"encoder""#));
    assert_eq!(has_share, [true, false]);
}

#[test]
fn a_model_that_cannot_be_used_is_refused_with_the_cause() {
    let sandbox = Sandbox::with_titles(&TITLES);
    let tiny = || Model::tiny("bert");
    let dense = json!([{"path": "2_Dense", "type": "sentence_transformers.models.Dense"}]);
    let last_token = json!({"pooling_mode_lasttoken": true});
    let cases = [
        (tiny().with("config.json", json!({"model_type": "gpt2"})), "architecture \"gpt2\""),
        (
            tiny().configured("architectures", json!(["BertForSequenceClassification"])),
            "Classification",
        ),
        (tiny().configured("hidden_act", json!("relu")), "activation \"relu\""),
        (tiny().configured("num_attention_heads", json!(0)), "no network has these sizes"),
        (tiny().configured("intermediate_size", json!(7)), "config.json says [7, 24]"),
        (tiny().configured("num_hidden_layers", json!(u64::MAX)), "is missing"),
        (tiny().with("modules.json", dense), "models.Dense"),
        (tiny().with("1_Pooling/config.json", last_token), "pooling [\"lasttoken\"]"),
        (tiny().with("sentence_bert_config.json", json!({"max_seq_length": 1})), "1 tokens"),
        (tiny().with("model.safetensors", json!("a Git LFS pointer")), "model.safetensors: "),
        (tiny().with("tokenizer.json", json!({})), "tokenizer.json: "),
        (tiny().without("model.safetensors"), "has no model.safetensors"),
    ];
    for (number, (model, cause)) in cases.iter().enumerate() {
        model.save(&sandbox.path(&number.to_string()));
        let message = sandbox.fails(&["search", "apple", &format!("--encoder={number}")]);
        assert!(message.contains(cause) && message.contains("; "), "{message}");
    }
    for value in ["./absent", "../a/b", "a b", "", "titles.jsonl"] {
        let message = sandbox.fails(&["search", "apple", &format!("--encoder={value}")]);
        assert!(message.contains("neither a folder nor"), "{message}");
    }
}

/// Searches with a cache in the sandbox, and `hub` as the Hub. Returns the messages of a failure.
fn search_with(sandbox: &Sandbox, hub: &Hub, flag: &str, offline: bool) -> Result<String, String> {
    let mut command = sandbox.command(&["search", flag, "apple"]);
    command.env_clear().env("HF_ENDPOINT", &hub.address);
    command.env("HF_HOME", sandbox.path("home"));
    command.env("HF_HUB_OFFLINE", if offline { "1" } else { "0" });
    let Output { status, stdout, stderr } = command.output().unwrap();
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    if status.success() { Ok(stdout) } else { Err(stderr) }
}

#[test]
fn a_name_is_downloaded_once_and_only_when_asked_for() {
    let sandbox = with_model(&TITLES);
    let hub = Hub::serve("sentence-transformers/all-MiniLM-L6-v2", Model::tiny("bert"));
    search_with(&sandbox, &hub, "--explain", false).unwrap();
    let from_folder = search_with(&sandbox, &hub, "--encoder=model", false).unwrap();
    let message = search_with(&sandbox, &hub, "--encoder", true).unwrap_err();
    assert!(message.contains("HF_HUB_OFFLINE"), "{message}");
    assert!(hub.take_requests().is_empty());

    assert_eq!(search_with(&sandbox, &hub, "--encoder", false).unwrap(), from_folder);
    let cached = "home/hub/models--sentence-transformers--all-MiniLM-L6-v2/snapshots";
    assert!(sandbox.path(&format!("{cached}/{}/config.json", models::COMMIT)).exists());
    assert!(!hub.take_requests().is_empty());
    for (flag, offline) in [("--encoder", true), ("--encoder=all-MiniLM-L6-v2", false)] {
        assert_eq!(search_with(&sandbox, &hub, flag, offline).unwrap(), from_folder);
    }
    assert!(hub.take_requests().is_empty());
}

#[test]
fn a_failed_download_names_the_cause_and_can_be_tried_again() {
    let sandbox = Sandbox::with_titles(&TITLES);
    let hub = Hub::serve("owner/tiny", Model::tiny("bert"));
    let message = search_with(&sandbox, &hub, "--encoder=owner/typo", false).unwrap_err();
    assert!(message.contains("check the spelling"), "{message}");
    assert!(!sandbox.path("home").exists());
    for file in ["config.json", "model.safetensors"] {
        hub.break_off(file);
        let message = search_with(&sandbox, &hub, "--encoder=owner/tiny", false).unwrap_err();
        assert!(message.contains(file) && message.contains("check the network"), "{message}");
    }
    search_with(&sandbox, &hub, "--encoder=owner/tiny", false).unwrap();
}

#[test]
fn an_unsupported_models_weights_are_not_downloaded() {
    let sandbox = Sandbox::with_titles(&TITLES);
    let hub = Hub::serve("owner/t5", Model::tiny("bert").configured("model_type", json!("t5")));
    let message = search_with(&sandbox, &hub, "--encoder=owner/t5", false).unwrap_err();
    assert!(message.contains("architecture \"t5\""), "{message}");
    assert!(hub.take_requests().iter().all(|path| path.ends_with("/config.json")));
}

#[test]
#[ignore = "needs the model"]
fn the_default_model_matches_sentence_transformers() {
    let name = "all-MiniLM-L6-v2";
    assert_matches_reference(&Encoder::load(name, &|_| {}).unwrap(), name);
}

#[test]
#[ignore = "needs the model"]
fn the_default_model_prefers_a_paraphrase_to_shared_words() {
    let sandbox = Sandbox::with_titles(&[
        "Get rid of weeds on my lawn",
        "Closing your account for good",
        "An account of my travels",
    ]);
    let query = "get rid of my account";
    assert_eq!(sandbox.search(&[query])[0], "A");
    assert_eq!(sandbox.search(&["--encoder", query])[0], "B");
}

//! An index under kills, full disks, rival writers, damage and long histories.

mod common;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::time::Instant;

use common::Sandbox;
use fastrand::Rng;
use porul::index::{self, Error, Index, Policy, Settings, Writer};
use porul::source::{self, Options};
use serde_json::json;

const WORDS: [&str; 10] =
    ["river", "bank", "dog", "poodle", "owl", "the", "loan", "sofa", "வங்கி", "map"];

fn sentence(rng: &mut Rng, words: usize) -> String {
    (0..words).map(|_| WORDS[rng.usize(..WORDS.len())]).collect::<Vec<_>>().join(" ")
}

fn corpus(seed: u64, ids: std::ops::Range<u32>) -> String {
    let mut rng = Rng::with_seed(seed);
    ids.map(|id| format!("{}\n", json!({"id": id, "text": sentence(&mut rng, 30)}))).collect()
}

/// The text of each document, by id.
fn contents(index: &Path) -> BTreeMap<String, String> {
    index::export(index)
        .unwrap()
        .map(Result::unwrap)
        .map(|document| (document.id, document.text))
        .collect()
}

fn files(folder: &Path) -> Vec<PathBuf> {
    folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn restore(from: &Path, to: &Path) {
    fs::remove_dir_all(to).ok();
    fs::create_dir(to).unwrap();
    for file in files(from) {
        fs::copy(&file, to.join(file.file_name().unwrap())).unwrap();
    }
}

/// Checks the index, and that the folder holds only its files and the lock.
#[track_caller]
fn assert_tidy(index: &Path) {
    assert_eq!(files(index).len(), index::check(index).unwrap().files + 1, "{:?}", files(index));
}

fn spawn(sandbox: &Sandbox, args: &[&str]) -> Child {
    sandbox.command(args).stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
}

#[test]
fn a_kill_at_any_moment_leaves_the_old_or_the_new_state() {
    const MOMENTS: u32 = 16;
    let sandbox = Sandbox::new();
    let (index, before) = (sandbox.path("index"), sandbox.path("before"));
    sandbox.write("a.jsonl", corpus(1, 0..100));
    sandbox.ok(&["index", "a.jsonl", "--index", "before"]);
    sandbox.write("a.jsonl", corpus(2, 50..200));
    for args in [&["index", "a.jsonl", "--sync"][..], &["rebuild", "--wsd", "first"]] {
        restore(&before, &index);
        let start = Instant::now();
        sandbox.ok(args);
        let (duration, states) = (start.elapsed(), [contents(&before), contents(&index)]);
        for moment in 0..MOMENTS {
            restore(&before, &index);
            let mut child = spawn(&sandbox, args);
            std::thread::sleep(duration * moment / (MOMENTS - 2));
            child.kill().unwrap();
            child.wait().unwrap();
            index::check(&index).unwrap();
            assert!(states.contains(&contents(&index)), "killed at moment {moment}");
            Writer::open(&index, &Settings::default()).unwrap().commit().unwrap();
            assert_tidy(&index);
        }
    }
}

/// A run that is in the middle of its input, and so holds the lock.
fn stalled_writer(sandbox: &Sandbox) -> Child {
    let count = || sandbox.path("index").read_dir().map_or(0, Iterator::count);
    let before = count();
    let mut child = spawn(sandbox, &["index", "-", "--threads", "1"]);
    let mut batch = 0;
    while count() <= before + 2 {
        batch += 1;
        child
            .stdin
            .as_mut()
            .unwrap()
            .write_all(corpus(3, batch * 100..batch * 100 + 100).as_bytes())
            .unwrap();
    }
    child
}

#[test]
fn a_killed_first_run_leaves_no_index_and_no_obstacle() {
    let sandbox = Sandbox::new();
    let mut child = stalled_writer(&sandbox);
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(sandbox.fails(&["info"]).contains("no index"));
    sandbox.write_titles("a.jsonl", &["owl"]);
    sandbox.ok(&["index", "a.jsonl"]);
    assert_tidy(&sandbox.path("index"));
}

#[cfg(unix)]
#[test]
fn a_second_writer_is_refused_while_readers_go_on_and_ctrl_c_changes_nothing() {
    let sandbox = Sandbox::with_titles(&["owl"]);
    let mut child = stalled_writer(&sandbox);
    for args in [&["index", "titles.jsonl"][..], &["delete", "A"], &["rebuild"]] {
        assert!(sandbox.fails(args).contains("another process is writing"));
    }
    assert_eq!(sandbox.search(&["owl"]), ["A"]);
    sandbox.ok(&["check"]);
    // `wait` would close the input, and let the run finish.
    let _input = child.stdin.take();
    // SAFETY: the process is our own child, and has not been waited for.
    unsafe { libc::kill(child.id() as libc::pid_t, libc::SIGINT) };
    assert_eq!(child.wait().unwrap().code(), Some(130));
    sandbox.ok(&["index", "titles.jsonl"]);
    assert_eq!(contents(&sandbox.path("index")).len(), 1);
    assert_tidy(&sandbox.path("index"));
}

/// A limit on the size of files makes writes fail as a full disk does.
#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_last_commit() {
    let sandbox = Sandbox::with_titles(&["owl"]);
    sandbox.write("a.jsonl", corpus(1, 0..300));
    for blocks in [0, 1, 4, 16] {
        let script =
            format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" index a.jsonl --index index");
        let mut shell = std::process::Command::new("sh");
        let output = shell
            .args(["-c", &script, env!("CARGO_BIN_EXE_porul")])
            .current_dir(sandbox.path(""))
            .output()
            .unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && message.contains("make room"), "{message}");
        assert_eq!(contents(&sandbox.path("index")).len(), 1);
        assert_tidy(&sandbox.path("index"));
    }
}

/// An index with a deleted document. Only a large one records that in a file.
fn varied_index(documents: u32) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", corpus(1, 0..documents));
    sandbox.write("synonyms.txt", "owl, hooter\n");
    sandbox.ok(&["index", "a.jsonl", "--ontology", "synonyms.txt", "--threads", "1"]);
    sandbox.ok(&["delete", "7"]);
    assert_eq!(contents(&sandbox.path("index")).len() as u32, documents - 1);
    sandbox
}

#[test]
fn check_catches_every_flipped_byte_and_search_is_never_wrong() {
    let sandbox = varied_index(4000);
    assert_eq!(sandbox.json(&["info"])["deleted"], 1);
    let (index, mut rng) = (sandbox.path("index"), Rng::with_seed(7));
    let search = || sandbox.command(&["search", "\"river bank\" dog", "--json"]).output().unwrap();
    let hits = |stdout: &[u8]| {
        serde_json::from_slice::<serde_json::Value>(stdout).unwrap()["hits"].clone()
    };
    let expected = hits(&search().stdout);
    for file in files(&index).into_iter().filter(|file| !file.ends_with("porul.lock")) {
        let intact = fs::read(&file).unwrap();
        let flipped = |place: usize| {
            let mut bytes = intact.clone();
            bytes[place] ^= 1 << (place % 8);
            bytes
        };
        // The last bytes are tantivy's footer, which its own checksum leaves out.
        let places = (0..8)
            .map(|_| rng.usize(..intact.len()))
            .chain((intact.len().saturating_sub(120)..intact.len()).step_by(5));
        let cut = intact[..intact.len() / 2].to_vec();
        for (round, bytes) in [cut, [&intact[..], b"\n"].concat()]
            .into_iter()
            .chain(places.chain([0]).map(flipped))
            .enumerate()
        {
            fs::write(&file, bytes).unwrap();
            let name = file.file_name().unwrap().to_str().unwrap();
            assert!(
                matches!(index::check(&index), Err(Error::Damaged(cause)) if cause.contains(name)),
                "{name}"
            );
            if round % 4 == 0 && round < 12 {
                let output = search();
                let message = String::from_utf8_lossy(&output.stderr);
                match output.status.code() {
                    Some(0) => assert_eq!(hits(&output.stdout), expected, "{name}"),
                    status => assert!(
                        status == Some(1) && message.contains("damaged"),
                        "{name}: {message}"
                    ),
                }
            }
        }
        fs::remove_file(&file).unwrap();
        assert!(sandbox.fails(&["check"]).contains("damaged"), "{file:?}");
        fs::write(&file, intact).unwrap();
    }
    assert_tidy(&index);
}

#[test]
fn a_run_never_lists_ids_that_it_could_not_verify() {
    let sandbox = Sandbox::new();
    let record = |id| format!("{{\"id\": \"{id}\", \"text\": \"word{id}\"}}\n");
    sandbox.write("a.jsonl", (0..4000).map(record).collect::<String>());
    sandbox.write("topics.tsv", "1\tword0\n");
    sandbox.ok(&["index", "a.jsonl", "--threads", "1"]);
    let mut names = files(&sandbox.path("index")).into_iter();
    let ids = names.find(|file| file.extension().unwrap() == "ids").unwrap();
    let mut bytes = fs::read(&ids).unwrap();
    bytes[0] ^= 1;
    fs::write(ids, bytes).unwrap();
    assert!(sandbox.fails(&["run", "topics.tsv", "--mode", "keyword"]).contains("damaged"));
}

#[test]
fn rebuild_repairs_postings_but_never_blesses_damaged_documents() {
    let sandbox = varied_index(100);
    let index = sandbox.path("index");
    let before = contents(&index);
    let damage = |extension| {
        let file =
            files(&index).into_iter().find(|file| file.extension().unwrap() == extension).unwrap();
        let mut bytes = fs::read(&file).unwrap();
        bytes[10] ^= 1;
        fs::write(file, bytes).unwrap();
    };
    damage("term");
    sandbox.ok(&["rebuild"]);
    assert_eq!(contents(&index), before);
    assert_tidy(&index);
    damage("store");
    assert!(sandbox.fails(&["rebuild"]).contains("damaged"));

    fs::remove_file(index.join("meta.json")).unwrap();
    let left = files(&index).len();
    assert!(sandbox.fails(&["index", "a.jsonl"]).contains("meta.json is missing"));
    assert_eq!(files(&index).len(), left);
}

#[test]
fn rebuild_upgrades_an_older_index_and_a_newer_one_is_refused() {
    let sandbox = Sandbox::with_titles(&["owl"]);
    let edit = |from: &str, to: &str| {
        let commit = fs::read_to_string(sandbox.path("index/meta.json")).unwrap();
        let body = commit.split_once(',').unwrap().1.replacen(from, to, 1);
        sandbox.write(
            "index/meta.json",
            format!("{{\"checksum\":\"{:08x}\",{body}", crc32fast::hash(body.as_bytes())),
        );
    };
    let format = format!("\"format\":{}", sandbox.json(&["info"])["format"]);
    for (from, to) in [(&*format, "\"format\":0"), ("\"lexicon\":\"", "\"lexicon\":\"old")] {
        edit(from, to);
        assert!(sandbox.fails(&["search", "owl"]).contains("porul rebuild"));
        assert!(sandbox.ok(&["export"]).contains("owl"));
        sandbox.ok(&["rebuild"]);
        assert_eq!(sandbox.search(&["owl"]), ["A"]);
    }
    edit(&format, "\"format\":999");
    assert!(sandbox.fails(&["rebuild"]).contains("format 999"));
}

/// The source and the text of each id.
type Model = BTreeMap<String, (usize, String)>;

fn apply_to_model(model: &mut Model, source: usize, records: &[(String, String)], policy: Policy) {
    if policy.sync {
        model.retain(|id, (holder, _)| {
            *holder != source || records.iter().any(|record| &record.0 == id)
        });
    }
    let mut seen = BTreeSet::new();
    for (id, text) in records {
        let is_free = model.get(id).is_none_or(|(holder, _)| *holder == source);
        if policy.replace || is_free && seen.insert(id) {
            model.insert(id.clone(), (source, text.clone()));
        }
    }
}

#[test]
fn any_history_agrees_with_a_plain_model() {
    for seed in 0..3 {
        let (sandbox, mut rng, mut model) = (Sandbox::new(), Rng::with_seed(seed), Model::new());
        let path = sandbox.path("index");
        for _ in 0..20 {
            let policy = Policy { sync: rng.bool(), replace: rng.u8(..3) == 0 };
            let mut writer = Writer::open(&path, &Settings::default()).unwrap().with_policy(policy);
            let mut next = model.clone();
            for _ in 0..rng.usize(1..4) {
                let record = |_| (rng.u8(..20).to_string(), sentence(&mut rng, 1));
                let records: Vec<_> = (0..8).map(record).collect();
                let source = rng.usize(..4);
                if source == 3 {
                    writer.delete(records[..3].iter().map(|record| &*record.0)).unwrap();
                    records[..3].iter().for_each(|record| _ = next.remove(&record.0));
                    continue;
                }
                let lines = records
                    .iter()
                    .map(|(id, text)| format!("{}\n", json!({"id": id, "text": text})));
                let file = sandbox.write(&format!("{source}.jsonl"), lines.collect::<String>());
                writer.read(source::read(&[file], &Options::default()).unwrap(), |_| {}).unwrap();
                apply_to_model(&mut next, source, &records, policy);
            }
            if model.is_empty() || rng.u8(..5) > 0 {
                writer.commit().unwrap();
                model = next;
            } else {
                drop(writer);
            }
            assert_eq!(
                contents(&path),
                model.iter().map(|(id, held)| (id.clone(), held.1.clone())).collect()
            );
            let info = Index::open(&path).unwrap().info();
            assert!(info.documents == model.len() && info.segments < 16);
            assert_tidy(&path);
        }
        let owls: BTreeSet<_> =
            sandbox.search(&["owl", "--mode", "keyword", "--limit", "20"]).into_iter().collect();
        assert_eq!(
            owls,
            model.into_iter().filter(|(_, held)| held.1 == "owl").map(|(id, _)| id).collect()
        );
    }
}

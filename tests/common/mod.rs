//! Runs the real binary in a scratch folder.

// Each test file uses its own part of this module.
#![allow(dead_code)]

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value, json};

/// A scratch working folder. The index is at its default place, `index`.
pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A sandbox whose index holds these titles, under the ids `A`, `B`, `C` and so on.
    pub fn with_titles(titles: &[&str]) -> Self {
        let sandbox = Self::new();
        sandbox.write_titles("titles.jsonl", titles);
        sandbox.ok(&["index", "titles.jsonl"]);
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    pub fn write_titles(&self, name: &str, titles: &[&str]) {
        let record = |(id, title)| format!("{}\n", json!({"id": id, "title": title}));
        self.write(name, ('A'..).zip(titles).map(record).collect::<String>());
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_porul"));
        command.args(args).current_dir(self.0.path()).env_remove("PORUL_INDEX");
        command
    }

    /// Runs a command that must end with this exit status. Returns its output and its messages.
    pub fn exits(&self, expected: i32, args: &[&str]) -> (String, String) {
        let Output { status, stdout, stderr } = self.command(args).output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(status.code(), Some(expected), "porul {args:?}\n{stdout}{stderr}");
        (stdout, stderr)
    }

    /// The standard output of a command that must succeed.
    pub fn ok(&self, args: &[&str]) -> String {
        self.exits(0, args).0
    }

    /// The message of a command that must fail.
    pub fn fails(&self, args: &[&str]) -> String {
        self.exits(1, args).1
    }

    /// The output of a command run with `--json`.
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.ok(&[args, &["--json"]].concat())).unwrap()
    }

    /// The ids that `porul search` returns for these arguments, in rank order.
    pub fn search(&self, args: &[&str]) -> Vec<String> {
        let results = self.json(&[&["search"], args].concat());
        let hits = results["hits"].as_array().unwrap();
        hits.iter().map(|hit| hit["id"].as_str().unwrap().to_owned()).collect()
    }
}

/// A file or folder of this repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A file of the public test sets, which are not in the repository.
/// Tests that call this are marked `#[ignore = "needs PORUL_TEST_DATA"]`.
pub fn test_data(path: &str) -> PathBuf {
    let folder = std::env::var_os("PORUL_TEST_DATA").expect("PORUL_TEST_DATA names the test sets");
    Path::new(&folder).join(path)
}

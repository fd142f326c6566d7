//! Runs the commands that the README and the docs show, and follows their links.

#![cfg(unix)]

mod common;

use std::path::{Path, PathBuf};
use std::process::Command;

use common::{Sandbox, repository};

fn pages() -> Vec<PathBuf> {
    let docs = std::fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    let others = ["README.md", "corpora/README.md", "lexicon/README.md"].map(repository);
    docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .chain(others)
        .collect()
}

/// The commands of a page's `console` blocks, in order.
fn commands(page: &str) -> Vec<String> {
    let blocks = page.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let script = blocks.collect::<String>().replace("\\\n", " ");
    script.lines().filter_map(|line| line.strip_prefix("$ ")).map(String::from).collect()
}

#[test]
fn every_console_block_runs_from_a_fresh_clone() {
    let binaries = Path::new(env!("CARGO_BIN_EXE_porul")).parent().unwrap();
    let search_path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let mut count = 0;
    for page in pages() {
        let sandbox = Sandbox::new();
        std::os::unix::fs::symlink(repository("corpora"), sandbox.path("corpora")).unwrap();
        for command in commands(&std::fs::read_to_string(&page).unwrap()) {
            let mut shell = Command::new("sh");
            shell.args(["-c", &command.replace("cargo run -q --release --", "porul")]);
            let output = shell
                .current_dir(sandbox.path(""))
                .env("PATH", &search_path)
                .env_remove("PORUL_INDEX")
                .output()
                .unwrap();
            assert!(
                output.status.success(),
                "{}: {command}\n{}",
                page.display(),
                String::from_utf8_lossy(&output.stderr)
            );
            count += 1;
        }
    }
    assert!(count > 20, "only {count} commands were found");
}

#[test]
fn every_link_leads_somewhere() {
    let anchor = |heading: &str| {
        heading
            .trim_start_matches('#')
            .trim()
            .to_lowercase()
            .replace(|c: char| !c.is_alphanumeric() && c != ' ' && c != '-', "")
            .replace(' ', "-")
    };
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, fragment) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(target.exists(), "{}: {link}", page.display());
            if !fragment.is_empty() {
                let target = std::fs::read_to_string(target).unwrap();
                assert!(
                    target.lines().any(|line| line.starts_with('#') && anchor(line) == fragment),
                    "{}: {link}",
                    page.display()
                );
            }
        }
    }
}

#[test]
fn every_command_teaches_by_an_example() {
    let (sandbox, mut commands, mut count) = (Sandbox::new(), vec![Vec::<String>::new()], 0);
    while let Some(command) = commands.pop() {
        let words: Vec<_> = command.iter().map(String::as_str).collect();
        let help = sandbox.ok(&[&words[..], &["--help"]].concat());
        let (_, examples) = help.split_once("\nExample").expect(&help);
        assert!(examples.contains(&format!("  porul {}", words.join(" "))), "{help}");
        let listed = help.split_once("Commands:\n").map_or("", |(_, rest)| rest);
        let lines = listed.lines().take_while(|line| !line.is_empty());
        let names = lines.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
        let names = names.filter(|name| !["", "help"].contains(name));
        commands.extend(names.map(|name| [&command[..], &[name.to_owned()]].concat()));
        count += 1;
    }
    assert!(count > 20, "only {count} commands were found");
}

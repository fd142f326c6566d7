//! `porul annotate` and `porul lookup`.

mod common;

use common::{Sandbox, repository, test_data};
use serde_json::{Value, json};

/// The tokens of a text, each followed by its parts.
fn tokens(sandbox: &Sandbox, text: &str, flags: &[&str]) -> Vec<Value> {
    sandbox.write("input.jsonl", json!({"id": "d", "text": text}).to_string());
    let document = sandbox.json(&[&["annotate", "input.jsonl", "--explain"], flags].concat());
    let with_parts = |token: &Value| {
        let parts = token["parts"].as_array().cloned().unwrap_or_default();
        [token.clone()].into_iter().chain(parts)
    };
    let tokens = document["tokens"].as_array().unwrap();
    tokens.iter().flat_map(with_parts).collect()
}

fn token(text: &str, word: &str) -> Value {
    find(&tokens(&Sandbox::new(), text, &[]), "text", word)
}

fn find(tokens: &[Value], key: &str, value: &str) -> Value {
    let found = tokens.iter().find(|token| token[key] == value);
    found.unwrap_or_else(|| panic!("no {value:?} in {tokens:#?}")).clone()
}

/// All-words XML in which every (lemma, part of speech) is an instance, `t0` onwards.
fn all_words(words: &[(&str, &str)]) -> String {
    let instance = |(nth, (lemma, pos))| {
        format!("<instance id=\"t{nth}\" lemma=\"{lemma}\" pos=\"{pos}\">{lemma}</instance>\n")
    };
    let instances: String = words.iter().copied().enumerate().map(instance).collect();
    format!("<corpus><text id=\"d\"><sentence>\n{instances}</sentence></text></corpus>\n")
}

#[test]
fn the_published_method_gives_its_worked_examples() {
    let sandbox = Sandbox::new();
    let cases = std::fs::read(repository("tests/fixtures/disambiguation.json")).unwrap();
    for case in serde_json::from_slice::<Vec<Value>>(&cases).unwrap() {
        let expected = case["expected"].as_array().unwrap();
        if let Some(text) = case["text"].as_str() {
            let tokens = tokens(&sandbox, text, &["--wsd", "published"]);
            for word in expected {
                let token = find(&tokens, "lemma", word["lemma"].as_str().unwrap());
                assert_eq!(token["concept"], word["synset"], "{text}: {word}");
                assert_eq!(
                    token["reason"].as_str().unwrap_or("unknown"),
                    word["step"],
                    "{text}: {word}"
                );
                if word["step"] == "gloss" {
                    let overlap = &word["overlaps"][word["sense"].as_u64().unwrap() as usize - 1];
                    assert_eq!(
                        token["evidence"].as_array().unwrap().len(),
                        overlap.as_array().unwrap().len(),
                        "{text}: {word}"
                    );
                }
            }
            continue;
        }
        let words = expected
            .iter()
            .map(|word| (word["lemma"].as_str().unwrap(), word["pos"].as_str().unwrap()));
        sandbox.write("case.xml", all_words(&Vec::from_iter(words)));
        let keys = sandbox.ok(&["annotate", "--keys", "case.xml", "--wsd", "published"]);
        assert_eq!(keys.lines().count(), expected.len());
        for (line, word) in keys.lines().zip(expected) {
            let found = sandbox.json(&["lookup", line.split_once(' ').unwrap().1]);
            assert_eq!(found["senses"][0]["concept"], word["synset"], "{case}");
        }
    }
}

#[test]
fn context_chooses_the_sense_and_is_shown() {
    let (river, money) =
        ("He fished from the bank of the river.", "The bank accepts deposits and lends money.");
    assert_eq!(token(river, "bank")["name"], "bank#1");
    assert_eq!(token(money, "bank")["name"], "bank#2");
    assert_eq!(
        token("Click the mouse to move the cursor on the computer screen.", "mouse")["concept"],
        "03793489-n"
    );
    let first = tokens(&Sandbox::new(), money, &["--wsd", "first"]);
    assert_eq!(find(&first, "text", "bank")["name"], "bank#1");

    let table = Sandbox::new().ok(&["annotate", money]);
    let line = table.lines().next().unwrap();
    for part in ["bank#2", "%", "a financial institution", "deposits"] {
        assert!(line.contains(part), "{line}");
    }
}

#[test]
fn an_inflected_phrase_is_one_token_unless_it_is_broken_or_vetoed() {
    let phrase = token("Two birds of prey dived.", "birds of prey");
    assert_eq!((&phrase["start"], &phrase["end"]), (&json!(4), &json!(17)));
    assert_eq!(phrase["lemma"], "bird of prey");
    assert_eq!(phrase["parts"][0]["lemma"], "bird");
    assert_eq!(token("It took place in May.", "took place")["lemma"], "take place");
    assert_eq!(token("It was hot. Dogs slept.", "Dogs")["lemma"], "dog");
    assert_eq!(token("We sold ice, cream and milk.", "cream")["parts"], Value::Null);
}

#[test]
fn titles_capitals_and_keywords_are_tagged_as_sentences_are() {
    for text in [
        "The flow of heat in pipes.",
        "Heat Flow In Metal Pipes",
        "HEAT FLOW IN METAL PIPES",
        "metal pipes heat flow",
    ] {
        let tokens = tokens(&Sandbox::new(), text, &[]);
        assert_eq!(find(&tokens, "lemma", "flow")["pos"], "n", "{text}");
        assert_eq!(find(&tokens, "lemma", "pipe")["pos"], "n", "{text}");
    }
    assert_eq!(token("They will book a room.", "book")["pos"], "v");
    assert_eq!(token("She saw the film.", "saw")["lemma"], "see");
    assert_eq!(token("Prices fell in the US today.", "US")["pos"], "n");
    assert_eq!(token("They told us today.", "us")["sense"], Value::Null);
}

#[test]
fn a_label_hides_its_words_but_not_a_longer_compound() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "terms.csv",
        "term,relation,other\nloan,narrower,green mortgage\nlender,narrower,bank\n",
    );
    let tokens =
        tokens(&sandbox, "Green mortgages from a blood bank", &["--ontology", "terms.csv"]);
    let texts: Vec<_> = tokens.iter().map(|token| token["text"].as_str().unwrap()).collect();
    assert_eq!(texts, ["Green mortgages", "from", "a", "blood bank", "blood", "bank"]);
    assert_eq!(tokens[0]["concept"], "green mortgage");
    assert_eq!(tokens[5]["reason"], "label");
}

#[test]
fn neighbours_choose_among_the_translations_of_a_tamil_word() {
    let sandbox = Sandbox::new();
    // கரை is both a river's bank and the hem of a cloth.
    let rows = [
        ("09213565-n", "கரை"),
        ("03513627-n", "கரை"),
        ("09411430-n", "நதி"),
        ("03309808-n", "துணி"),
        ("04230808-n", "பாவாடை"),
    ];
    sandbox.write(
        "tamil.tab",
        String::from_iter(rows.map(|(synset, word)| format!("{synset}\ttam:lemma\t{word}\n"))),
    );
    let sense = |text| {
        find(&tokens(&sandbox, text, &["--lexicon", "tamil.tab"]), "text", "கரை")["concept"].clone()
    };
    assert_eq!(sense("நதி கரை"), "09213565-n");
    assert_eq!(sense("பாவாடை துணி கரை"), "03513627-n");
    let found = sandbox.json(&["lookup", "கரைகள்", "--lexicon", "tamil.tab"]);
    assert!(
        found["senses"].as_array().unwrap().iter().any(|sense| sense["name"] == "bank#1"),
        "{found}"
    );
}

#[test]
fn gold_keys_give_precision_and_recall_by_part_of_speech() {
    let sandbox = Sandbox::new();
    sandbox
        .write("test.xml", all_words(&[("river", "NOUN"), ("bank", "NOUN"), ("sprint", "VERB")]));
    let gold = "\u{feff}t0 river%1:17:00::\r\n\r\nt1 bank%1:14:00::\r\nt2 sprint%2:38:00::\r\nt3 exam%1:10:00::\r\n";
    sandbox.write("gold.txt", gold);
    let command = ["annotate", "--keys", "test.xml", "--wsd", "first", "--gold", "gold.txt"];
    let scores = sandbox.json(&command);
    assert_eq!((&scores["noun"]["instances"], &scores["noun"]["answered"]), (&json!(3), &json!(2)));
    assert_eq!(scores["noun"]["f1"].as_f64(), Some(0.4));
    assert_eq!(scores["verb"]["f1"].as_f64(), Some(1.0));
    assert_eq!(scores["all"]["recall"].as_f64(), Some(0.5));

    sandbox.write("gold.txt", "t0 river%1:17:00::\nt1 bank#2\n");
    assert!(sandbox.fails(&command).contains("gold.txt:2"));
    sandbox.write("gold.txt", "other river%1:17:00::\n");
    assert!(sandbox.fails(&command).contains("none of its ids"));
    sandbox.write("test.xml", "<corpus>\n<text><instance id=\"t0\">river</instance>");
    assert!(sandbox.fails(&command).contains("test.xml:2"));
}

#[test]
fn a_missing_file_is_not_taken_for_text() {
    assert!(Sandbox::new().fails(&["annotate", "my notes.txt"]).contains("my notes.txt"));
}

#[test]
fn lookup_shows_senses_and_relations_or_suggests_a_spelling() {
    let sandbox = Sandbox::new();
    let shown = sandbox.ok(&["lookup", "Poodles"]);
    assert!(shown.starts_with("poodle#1") && shown.contains("kind of: dog"), "{shown}");
    assert_eq!(sandbox.json(&["lookup", "bank#2"])["senses"][0]["sense"], "bank%1:14:00::");
    let (output, message) = sandbox.exits(0, &["lookup", "pooodle"]);
    assert!(output.is_empty() && message.contains("did you mean \"poodle\""), "{message}");
}

#[test]
#[ignore = "needs PORUL_TEST_DATA"]
fn the_learned_method_is_accurate_and_calibrated() {
    let [xml, gold] = ["wsd/pooled.data.xml", "wsd/pooled.gold.key.txt"].map(test_data);
    let scores = Sandbox::new().json(&[
        "annotate",
        "--keys",
        xml.to_str().unwrap(),
        "--gold",
        gold.to_str().unwrap(),
    ]);
    assert!(scores["all"]["f1"].as_f64().unwrap() >= 0.70, "{scores}");
    assert!(scores["all"]["calibration_error"].as_f64().unwrap() <= 0.03, "{scores}");
}

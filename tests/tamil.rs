//! Tamil search, search across languages, and users' lexicons.

mod common;

use common::{Sandbox, repository};

/// The best hit's id, and its first match as `text relation`.
fn best(sandbox: &Sandbox, query: &str) -> [String; 2] {
    let hit = &sandbox.json(&["search", query])["hits"][0];
    let found = |key: &str| hit["matches"][0][key].as_str().unwrap_or("nothing");
    let id = hit["id"].as_str().unwrap_or("none");
    [id.into(), format!("{} {}", found("text"), found("relation"))]
}

fn with_lexicon(titles: &[&str], lexicon: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_titles("titles.jsonl", titles);
    let path = sandbox.write("words.tsv", lexicon);
    sandbox.ok(&["index", "titles.jsonl", "--lexicon", "words.tsv"]);
    // The index keeps its own copy.
    std::fs::remove_file(path).unwrap();
    sandbox
}

#[test]
fn inflections_are_found_and_lookalikes_are_not() {
    let sandbox = Sandbox::with_titles(&[
        "மரங்களை நடுவோம்",
        "கோயிலில் விழா",
        "இத்தாலி அணி",
        "பல் மருத்துவம்",
        "பல பல்கலைக்கழகங்கள்",
    ]);
    assert_eq!(sandbox.search(&["மரத்தில்"]), ["A"]);
    assert_eq!(sandbox.search(&["கோயில்"]), ["B"]);
    assert_eq!(sandbox.search(&["பல்"]), ["D"]);
    assert!(sandbox.search(&["தாலி"]).is_empty());
}

#[test]
fn highlights_cover_the_word_as_it_was_typed() {
    for (title, query, typed) in [
        ("புதிய வங்\u{200c}கி\u{ad}கள்", "வங்கி", "வங்\u{200c}கி\u{ad}கள்"),
        ("ஒரு கில\u{bbe}\u{bc7} அரிசி", "கிலோ", "கில\u{bbe}\u{bc7}"),
        ("வேண்டும்.த\u{bc7}\u{bbe}\u{bcd}தல்", "தேர்தல்", "த\u{bc7}\u{bbe}\u{bcd}தல்"),
        ("NPPயின் வெற்றி", "npp", "NPP"),
        ("௨௦௨௪ஆம் ஆண்டு", "2024", "௨௦௨௪"),
    ] {
        let results = Sandbox::with_titles(&[title]).json(&["search", query]);
        let highlight = &results["hits"][0]["highlights"][0];
        let [start, end] = ["start", "end"].map(|key| highlight[key].as_u64().unwrap() as usize);
        assert_eq!(&title[start..end], typed);
    }
}

#[test]
fn compounds_are_found_in_one_word_or_two() {
    let sandbox = Sandbox::with_titles(&["கல்விக் கடன்", "வீட்டுக்கடன்", "கடலில் புயல்"]);
    assert_eq!(sandbox.search(&["கடன்"]), ["A", "B"]);
    assert_eq!(best(&sandbox, "கல்விக்கடன்"), ["A", "கல்விக் கடன் compound"]);
    assert_eq!(best(&sandbox, "வீட்டுக் கடன்")[0], "B");
}

#[test]
fn the_embedded_tables_translate_both_ways() {
    let sandbox = Sandbox::with_titles(&["புறாக்கள் பறந்தன", "A letter to his wife"]);
    assert_eq!(best(&sandbox, "pigeons"), ["A", "புறாக்கள் translation"]);
    assert_eq!(best(&sandbox, "மனைவிக்கு"), ["B", "wife translation"]);
    assert!(sandbox.search(&["pigeons", "--mode", "keyword"]).is_empty());
}

#[test]
fn names_are_matched_by_sound_both_ways() {
    let sandbox = Sandbox::with_titles(&[
        "சென்னையில் மழை",
        "சீனாவில் மழை",
        "Floods in Madurai",
        "A mother and her kitten",
        "காரைக்குடியில் மழை",
    ]);
    assert_eq!(sandbox.search(&["Chennai"]), ["A"]);
    assert_eq!(best(&sandbox, "karaikudi"), ["E", "காரைக்குடியில் sound"]);
    assert_eq!(best(&sandbox, "மதுரைக்கு"), ["C", "Madurai sound"]);
    assert!(sandbox.search(&["கடன்"]).is_empty());
}

#[test]
fn a_word_list_links_words_and_their_concepts() {
    let sandbox = with_lexicon(
        &["வங்கிகளில் கூட்டம்", "Savings bank opens", "ஞமலி குரைத்தது"],
        "bank\tவங்கி\npoodle\tஞமலி\n",
    );
    assert_eq!(sandbox.search(&["bank"]), ["B", "A"]);
    assert_eq!(sandbox.search(&["வங்கி"]), ["A", "B"]);
    assert_eq!(best(&sandbox, "dog"), ["C", "ஞமலி narrower"]);
}

#[test]
fn a_lexicon_serves_other_languages_and_jargon() {
    let sandbox = with_lexicon(
        &["Les chiens aboient", "Собака лает", "Suspected MCI", "Running kubernetes"],
        "chien,dog\nсобака,dog\nMCI,heart attack\nk8s,kubernetes\n",
    );
    let mut dogs = sandbox.search(&["dog"]);
    dogs.sort();
    assert_eq!(dogs, ["A", "B"]);
    assert_eq!(best(&sandbox, "heart attack")[0], "C");
    assert_eq!(best(&sandbox, "k8s")[0], "D");
}

#[test]
fn bad_rows_are_named_and_a_useless_lexicon_is_refused() {
    let sandbox = Sandbox::with_titles(&["வங்கி"]);
    sandbox.write("useless.tsv", "வங்கி\tqqqzzz\n");
    let message = sandbox.fails(&["index", "titles.jsonl", "--lexicon", "useless.tsv"]);
    assert!(message.contains("useless.tsv: no entry resolves"), "{message}");

    sandbox.write("words.tsv", "வங்கி\tbank\nகடன்\nகிளை\tbranch\n");
    let index = ["index", "titles.jsonl", "--lexicon", "words.tsv"];
    sandbox.fails(&[&index[..], &["--strict"]].concat());
    assert!(sandbox.search(&["bank"]).is_empty());
    assert!(sandbox.exits(3, &index).1.contains("words.tsv:2: expected two columns"));
    assert_eq!(sandbox.search(&["bank"]), ["A"]);
}

#[test]
fn the_banking_sample_finds_every_kind_of_loan() {
    let sandbox = Sandbox::new();
    let [corpus, ontology] = ["corpus.jsonl", "ontology.csv"]
        .map(|name| repository("corpora/tamil").join(name).display().to_string());
    sandbox.ok(&["index", &corpus, "--ontology", &ontology]);
    for query in ["கடன்", "loan"] {
        let mut hits = sandbox.search(&[query]);
        hits.truncate(7);
        hits.sort();
        // The pledge and the overdraft never say கடன்.
        let loans = [
            "crop-loan",
            "education-loan",
            "en-home-loan",
            "gold-pledge",
            "home-loan",
            "overdraft",
            "vehicle-loan",
        ];
        assert_eq!(hits, loans, "{query}");
    }
}

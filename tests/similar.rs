//! `porul similar` and `porul search --group`, through the real binary, and their quality on test sets.

mod common;

use std::collections::{BTreeMap, BTreeSet};

use common::{Sandbox, repository, test_data};
use porul::index::Index;
use porul::query::Mode;
use porul::rank::{Options, Searcher};
use serde_json::{Value, json};
use tantivy::collector::TopDocs;
use tantivy::query::MoreLikeThisQuery;
use tantivy::schema::{IndexRecordOption, OwnedValue, Schema, TextFieldIndexing, TextOptions};
use tantivy::tokenizer::{Language, LowerCaser, SimpleTokenizer, Stemmer, TextAnalyzer};

fn banks() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok(&["index", repository("corpora/exploring/banks.jsonl").to_str().unwrap()]);
    sandbox
}

fn strings(list: &Value) -> BTreeSet<&str> {
    list.as_array().unwrap().iter().filter_map(Value::as_str).collect()
}

#[test]
fn similar_documents_share_concepts_and_exclude_the_given_one() {
    let sandbox = banks();
    let results = sandbox.json(&["similar", "loan", "--limit", "3"]);
    let ids: Value =
        results["hits"].as_array().unwrap().iter().map(|hit| hit["id"].clone()).collect();
    assert_eq!(strings(&ids), BTreeSet::from(["fees", "mortgage", "savings"]));
    assert!(strings(&results["hits"][0]["shared"]).contains("bank"), "{results}");
    assert!(sandbox.ok(&["similar", "flood"]).contains("shares: "));
    assert!(sandbox.fails(&["similar", "Loan"]).contains("no document \"Loan\""));
}

#[test]
fn similar_needs_no_word_in_common_and_copes_with_odd_documents() {
    let sandbox = Sandbox::with_titles(&[
        "Physician buys an automobile",
        "Doctor purchases a car",
        "Tulips in spring",
        "...",
        "ஆற்றில் வெள்ளம்",
        "வெள்ளம் வந்தது",
    ]);
    let first = |id| sandbox.json(&["similar", id])["hits"][0]["id"].clone();
    assert_eq!([first("A"), first("D"), first("E")], [json!("B"), Value::Null, json!("F")]);
    assert_eq!(sandbox.json(&["similar", "A", "--mode", "keyword"])["total"], 0);
}

#[test]
fn bank_falls_into_money_and_rivers() {
    let sandbox = banks();
    let results = sandbox.json(&["search", "bank", "--group"]);
    let groups = results["groups"].as_array().unwrap();
    let with = |id| groups.iter().find(|group| strings(&group["hits"]).contains(id)).unwrap();
    assert_eq!(
        strings(&with("loan")["hits"]),
        BTreeSet::from(["fees", "loan", "mortgage", "savings"])
    );
    assert_eq!(
        strings(&with("flood")["hits"]),
        BTreeSet::from(["fishing", "flood", "otters", "willows"])
    );
    assert!(
        strings(&with("loan")["concepts"]).contains("money")
            && strings(&with("flood")["concepts"]).contains("river"),
        "{results}"
    );
    assert!(sandbox.ok(&["search", "bank", "--group"]).contains("4 hits"));
    assert!(sandbox.ok(&["search", "trout", "--group"]).contains("[fishing]"));
    sandbox.ok(&["search", "qwzx", "--group"]);
}

#[test]
fn too_many_hits_are_not_grouped() {
    let sandbox = Sandbox::new();
    sandbox
        .write("owls.lines", (0..501).map(|number| format!("owl {number}\n")).collect::<String>());
    sandbox.ok(&["index", "owls.lines"]);
    assert!(sandbox.fails(&["search", "owl", "--group", "--limit", "600"]).contains("500"));
}

/// A test set's index, and the documents judged relevant to each of its queries.
fn test_set(name: &str) -> (Sandbox, Index, BTreeMap<String, BTreeSet<String>>) {
    let (sandbox, folder) = (Sandbox::new(), test_data("english").join(name));
    sandbox.ok(&["index", folder.join("corpus.jsonl").to_str().unwrap()]);
    let (index, mut relevant) =
        (Index::open(sandbox.path("index")).unwrap(), BTreeMap::<_, BTreeSet<_>>::new());
    for line in std::fs::read_to_string(folder.join("qrels/test.tsv")).unwrap().lines().skip(1) {
        let [query, id, grade] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
        if grade.parse::<i32>().unwrap() > 0 && index.find(id).unwrap().is_some() {
            relevant.entry(query.to_owned()).or_default().insert(id.to_owned());
        }
    }
    (sandbox, index, relevant)
}

/// Tantivy's more-like-this on English stems. Its least frequencies are lowered, which helps it.
fn more_like_this(index: &Index, ids: &[&String]) -> Vec<Vec<String>> {
    let mut schema = Schema::builder();
    let indexing = TextFieldIndexing::default()
        .set_tokenizer("stems")
        .set_index_option(IndexRecordOption::WithFreqs);
    let field =
        schema.add_text_field("text", TextOptions::default().set_indexing_options(indexing));
    let peer = tantivy::Index::create_in_ram(schema.build());
    peer.tokenizers().register(
        "stems",
        TextAnalyzer::builder(SimpleTokenizer::default())
            .filter(LowerCaser)
            .filter(Stemmer::new(Language::English))
            .build(),
    );
    let text = |doc| {
        index
            .document(doc)
            .map(|document| format!("{}\n{}", document.title, document.text))
            .unwrap()
    };
    let (mut writer, docs) =
        (peer.writer_with_num_threads(1, 100 << 20).unwrap(), Vec::from_iter(index.docs()));
    docs.iter()
        .for_each(|&doc| _ = writer.add_document(tantivy::doc!(field => text(doc))).unwrap());
    writer.commit().unwrap();
    let searcher = peer.reader().unwrap().searcher();
    let similar = |id: &&String| {
        let given = OwnedValue::Str(text(index.find(id).unwrap().unwrap()));
        let query = MoreLikeThisQuery::builder()
            .with_min_doc_frequency(2)
            .with_min_term_frequency(1)
            .with_document_fields(vec![(field, vec![given])]);
        let best = searcher.search(&query, &TopDocs::with_limit(11).order_by_score()).unwrap();
        best.iter()
            .map(|(_, address)| index.id(docs[address.doc_id as usize]).to_owned())
            .filter(|found| found != *id)
            .take(10)
            .collect()
    };
    ids.iter().map(similar).collect()
}

#[test]
#[ignore = "needs PORUL_TEST_DATA"]
fn similar_finds_more_co_relevant_documents_than_more_like_this() {
    for name in ["cranfield", "cisi"] {
        let (_sandbox, index, relevant) = test_set(name);
        let sets = || relevant.values().filter(|ids| ids.len() > 1);
        let given = Vec::from_iter(sets().flatten().collect::<BTreeSet<_>>());
        let precision = |found: Vec<Vec<String>>| {
            let hits = |(id, found): (&&String, Vec<String>)| {
                found
                    .iter()
                    .filter(|other| sets().any(|ids| ids.contains(*id) && ids.contains(*other)))
                    .count()
            };
            given.iter().zip(found).map(hits).sum::<usize>() as f64 / (10 * given.len()) as f64
        };
        let similar = |searcher: &mut Searcher, id: &&String| {
            searcher
                .similar(id, &Options::default())
                .unwrap()
                .hits
                .into_iter()
                .map(|hit| hit.id)
                .collect()
        };
        let (ours, theirs) = (
            precision(Searcher::for_each(&index, &given, similar)),
            precision(more_like_this(&index, &given)),
        );
        eprintln!("{name}: P@10 {ours:.4} against {theirs:.4}, over {} documents", given.len());
        assert!(ours > theirs);
    }
}

/// From each item's two labels.
fn adjusted_rand_index(labels: &[(usize, usize)]) -> f64 {
    let pairs = || {
        labels
            .iter()
            .enumerate()
            .flat_map(|(place, a)| labels[..place].iter().map(move |b| (a.0 == b.0, a.1 == b.1)))
    };
    let count = |test: fn(&(bool, bool)) -> bool| pairs().filter(test).count() as f64;
    let (first, second) = (count(|same| same.0), count(|same| same.1));
    let expected = first * second / count(|_| true);
    (count(|same| same.0 && same.1) - expected) / ((first + second) / 2.0 - expected)
}

/// Each word's best 100 hits are grouped; those judged to have one sense are scored.
#[test]
#[ignore = "needs PORUL_TEST_DATA"]
fn groups_agree_with_judged_senses_better_than_words_do() {
    let (_sandbox, index, senses) = test_set("ambient");
    let words = "aida,b-52,beagle,bronx,cain,camel,coral sea,cube,eos,excalibur,fahrenheit,globe,hornet,indigo,iwo jima,jaguar,la plata,labyrinth,\
                 landau,life on mars,locust,magic mountain,matador,metamorphosis,minotaur,mira,mirage,monte carlo,oppenheim,out of control,pelican,\
                 purple haze,raam,rhea,scorpion,the little mermaid,tortuga,urania,wink,xanadu,zebra,zenith,zodiac,zombie";
    let words = Vec::from_iter(words.split(','));
    let sense = |id: &String| match senses
        .values()
        .enumerate()
        .filter(|(_, ids)| ids.contains(id))
        .collect::<Vec<_>>()[..]
    {
        [(only, _)] => Some(only),
        _ => None,
    };
    let agreement = |mode| {
        let options = Options { mode, group: true, limit: 100, ..Options::default() };
        let of_word = |searcher: &mut Searcher, word: &&str| {
            let groups = searcher.search(word, &options).unwrap().groups;
            let labels = groups.iter().enumerate().flat_map(|(number, group)| {
                group.hits.iter().filter_map(move |id| Some((number, sense(id)?)))
            });
            adjusted_rand_index(&labels.collect::<Vec<_>>())
        };
        Searcher::for_each(&index, &words, of_word).iter().sum::<f64>() / words.len() as f64
    };
    let (ours, plain) = (agreement(Mode::Semantic), agreement(Mode::Keyword));
    eprintln!("ambient: adjusted Rand index {ours:.4} against {plain:.4}");
    assert!(ours > plain);
}

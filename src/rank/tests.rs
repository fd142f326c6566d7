//! The fast paths against slow, obvious ones, and the published examples on the code that search uses.

use std::collections::BTreeMap;

use serde_json::Value;

use super::bm25::Bm25;
use super::rerank::entities::Entities;
use super::retrieve::Retriever;
use super::{Options, Request, Searcher, Signal};
use crate::index::{Index, Posting, Settings, Term, Writer};
use crate::lexicon::StemKey;
use crate::query::{Kind, Mode, Stage, Syntax};
use crate::source::{Document, Record};
use crate::{text, themes};

/// An index, and the folder that must outlive it.
struct Indexed {
    index: Index,
    _folder: tempfile::TempDir,
}

/// Indexes texts by id, a segment for each batch, and then deletes some.
fn indexed(
    batches: &[Vec<(String, String)>],
    deleted: &[String],
    files: &[(&str, String)],
) -> Indexed {
    let folder = tempfile::tempdir().unwrap();
    let mut settings = Settings { threads: 1, ..Settings::default() };
    for (name, content) in files {
        let path = folder.path().join(name);
        std::fs::write(&path, content).unwrap();
        match *name {
            "themes.csv" => settings.themes = Some(path),
            _ => settings.ontologies.push(path),
        }
    }
    let path = folder.path().join("index");
    let mut writer = Writer::open(&path, &settings).unwrap();
    for batch in batches {
        let record = |(id, text): &(String, String)| Record {
            document: Document { id: id.clone(), text: text.clone(), ..Document::default() },
            source: "test".into(),
            line: None,
            has_own_id: true,
            stamp: None,
        };
        writer.add(batch.iter().map(record)).unwrap();
    }
    writer.delete(deleted.iter().map(String::as_str)).unwrap();
    writer.commit().unwrap();
    Indexed { index: Index::open(path).unwrap(), _folder: folder }
}

const WORDS: [&str; 14] = [
    "dog", "dogs", "poodle", "hound", "sofa", "couch", "river", "bank", "loan", "water", "zorp",
    "red", "the", "of",
];

fn random_text(random: &mut fastrand::Rng, words: std::ops::Range<usize>) -> String {
    let length = random.usize(words);
    let word = |_| WORDS[random.usize(..WORDS.len()).min(random.usize(..2 * WORDS.len()))];
    (0..length).map(word).collect::<Vec<_>>().join(" ")
}

/// Several blocks of postings in each of three segments, with deletions. Returns the live texts too.
fn random_collection(random: &mut fastrand::Rng) -> (Indexed, BTreeMap<String, String>) {
    let mut texts: BTreeMap<_, _> = (0..900)
        .map(|number| (format!("d{number}"), random_text(random, 0..1 + number % 23)))
        .collect();
    let deleted: Vec<_> = (0..60).map(|_| format!("d{}", random.usize(..900))).collect();
    let batches: Vec<_> = Vec::from_iter(texts.clone()).chunks(300).map(<[_]>::to_vec).collect();
    texts.retain(|id, _| !deleted.contains(id));
    (indexed(&batches, &deleted, &[]), texts)
}

fn content(text: &str) -> Vec<String> {
    text::stems(text).into_iter().filter(|stem| !text::is_stop_word(stem)).collect()
}

/// BM25 as the textbook has it.
fn naive_bm25(texts: &BTreeMap<String, String>, query: &str) -> BTreeMap<String, f32> {
    let documents: Vec<_> = texts.iter().map(|(id, text)| (id, content(text))).collect();
    let count = documents.len() as f32;
    let mean_length = documents.iter().map(|(_, words)| words.len() as f32).sum::<f32>() / count;
    let mut scores = BTreeMap::new();
    for term in content(query) {
        let holders: Vec<_> = documents.iter().filter(|(_, words)| words.contains(&term)).collect();
        let idf = (1.0 + (count - holders.len() as f32 + 0.5) / (holders.len() as f32 + 0.5)).ln();
        for (id, words) in holders {
            let frequency = words.iter().filter(|word| **word == term).count() as f32;
            let norm = 1.2 * (0.25 + 0.75 * words.len() as f32 / mean_length);
            *scores.entry((*id).clone()).or_default() +=
                crate::query::TYPED_WEIGHT * idf * frequency / (frequency + norm);
        }
    }
    scores
}

#[test]
fn keyword_search_is_the_top_of_naive_bm25() {
    let mut random = fastrand::Rng::with_seed(1);
    let (Indexed { index, _folder }, texts) = random_collection(&mut random);
    let mut searcher = Searcher::new(&index);
    for round in 0..40 {
        let query = format!("red {}", random_text(&mut random, 0..1 + round % 4));
        let options = Options {
            mode: Mode::Keyword,
            limit: [1, 7, 100, 5000][round % 4],
            ..Options::default()
        };
        let (found, mut expected) =
            (searcher.run(&query, &options).unwrap(), naive_bm25(&texts, &query));
        assert_eq!(found.len(), expected.len().min(options.limit));
        for &(id, score) in &found {
            assert!((score - expected.remove(id).unwrap()).abs() < 1e-4, "{query}");
        }
        assert!(expected.values().all(|left_out| *left_out < found[found.len() - 1].1 + 1e-4));
        assert!(found.is_sorted_by(|a, b| (a.1, a.0) > (b.1, b.0)));
    }
}

#[test]
fn reranking_counts_the_words_as_the_postings_do() {
    let mut random = fastrand::Rng::with_seed(2);
    let (Indexed { index, _folder }, texts) = random_collection(&mut random);
    let without = Stage::all().iter().copied().filter(|&stage| stage != Stage::Qpm).collect();
    let (mut searcher, options) =
        (Searcher::new(&index), Options { without, ..Options::default() });
    for typed in ["dog", "river bank", "zorp red couch"] {
        let query = searcher.understand(typed, Syntax::Plain, &options).unwrap();
        let expected = naive_bm25(&texts, typed);
        let best = expected.values().copied().fold(0.0, f32::max);
        let (ranked, total) = searcher.rank(&query, &options, 10, None).unwrap();
        assert_eq!(total, expected.len());
        for hit in ranked {
            assert!(
                (hit.signals.unwrap()[Signal::Words] - expected[index.id(hit.doc)] / best).abs()
                    < 1e-4
            );
        }
    }
}

#[test]
fn phrase_postings_are_the_windows_of_the_texts() {
    let mut random = fastrand::Rng::with_seed(3);
    let (Indexed { index, _folder }, texts) = random_collection(&mut random);
    let stems: Vec<_> = texts.iter().map(|(id, text)| (id.as_str(), text::stems(text))).collect();
    for round in 0..60 {
        let phrase = text::stems(&random_text(&mut random, 1 + round % 4..2 + round % 4));
        let count = |words: &[String]| {
            words.windows(phrase.len()).filter(|window| *window == phrase).count() as f32
        };
        let expected: BTreeMap<_, _> = stems
            .iter()
            .map(|(id, words)| (*id, count(words)))
            .filter(|(_, count)| *count > 0.0)
            .collect();
        let found = index.phrase_postings(&phrase).unwrap().into_iter();
        assert_eq!(
            found
                .map(|posting| (index.id(posting.doc), posting.frequency))
                .collect::<BTreeMap<_, _>>(),
            expected
        );
        assert_eq!(
            index.doc_freq(Term::Stem(&phrase[0])).unwrap() as usize,
            stems.iter().filter(|(_, words)| words.contains(&phrase[0])).count()
        );
    }
}

#[test]
fn order_and_segments_do_not_change_a_ranking_nor_does_its_length() {
    let mut random = fastrand::Rng::with_seed(4);
    let (first, texts) = random_collection(&mut random);
    let mut shuffled = Vec::from_iter(texts);
    random.shuffle(&mut shuffled);
    let second = indexed(&[shuffled], &[], &[]);
    let ranking = |index: &Index, query, limit| {
        let mut searcher = Searcher::new(index);
        let ranked = searcher.run(query, &Options { limit, ..Options::default() }).unwrap();
        ranked.into_iter().map(|(id, score)| (id.to_owned(), score)).collect::<Vec<_>>()
    };
    for query in ["dog", "couch by the river", "loans"] {
        let all = ranking(&first.index, query, 1000);
        assert_eq!(all, ranking(&second.index, query, 1000));
        assert_eq!(all[..5], ranking(&first.index, query, 5));
        assert!(all.is_sorted_by(|a, b| (a.1, &a.0) > (b.1, &b.0)));
    }
}

#[test]
fn each_term_earns_the_most_that_the_word_or_one_stand_in_does() {
    let mut random = fastrand::Rng::with_seed(5);
    let (Indexed { index, _folder }, _) = random_collection(&mut random);
    let (options, mut retriever) = (Options::default(), Retriever::default());
    let bm25 = Bm25::new(1.2, 0.75, &index);
    for typed in ["dog", "couch river", "hound loan zorp"] {
        let query = Searcher::new(&index).understand(typed, Syntax::Plain, &options).unwrap();
        let request = Request { index: &index, query: &query, stages: options.stages(), bm25 };
        let found = retriever.retrieve(request, usize::MAX, None).unwrap();
        let mut expected = BTreeMap::<_, f32>::new();
        for (term, worth) in query.terms.iter().zip(&found.terms) {
            let mut sources = vec![(term.holders.clone(), worth.typed, 1.0)];
            for (stand_in, worth) in term.stand_ins.iter().zip(&worth.stand_ins) {
                for (target, scale) in stand_in.members.iter().filter(|_| stand_in.finds) {
                    let holders = query.holders(target, &index).unwrap();
                    sources.push((holders, stand_in.kind.reach() * worth, *scale));
                }
            }
            let mut best = BTreeMap::<_, f32>::new();
            for (holders, worth, scale) in sources {
                for Posting { doc, frequency } in holders.postings(&index).unwrap() {
                    let earned =
                        worth * bm25.saturation(scale * frequency, index.lengths()[doc as usize]);
                    best.insert(doc, best.get(&doc).map_or(earned, |best| best.max(earned)));
                }
            }
            best.into_iter().for_each(|(doc, earned)| *expected.entry(doc).or_default() += earned);
        }
        assert_eq!(found.total, expected.len());
        assert_eq!(
            BTreeMap::from_iter(found.best.iter().map(|hit| (hit.doc, hit.score))),
            expected
        );
    }
}

#[test]
fn a_stream_keeps_its_order_and_stops_at_an_error() {
    let Indexed { index, _folder } = indexed(&[], &[], &[]);
    let (items, mut seen) = (Vec::from_iter(0..5000), Vec::new());
    assert_eq!(Searcher::for_each(&index, &items, |_, item| *item), items);
    let sink = |item| {
        seen.push(item);
        if item == 100 { Err(item) } else { Ok(()) }
    };
    assert_eq!(Searcher::stream(&index, &items, |_, item| *item, sink), Err(100));
    assert_eq!(seen, items[..=100]);
}

fn number(value: &Value) -> f32 {
    value.as_f64().unwrap() as f32
}

fn assert_close(found: f32, expected: &Value) {
    assert!((found - number(expected)).abs() < 2e-6, "{found} is not {expected}");
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().unwrap().iter()
}

fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().unwrap().iter().map(|item| item.as_str().unwrap())
}

/// The example's `edges_child_parent` as an ontology table.
fn hierarchy(example: &Value) -> String {
    let row = |edge| strings(edge).collect::<Vec<_>>().join(",broader,") + "\n";
    example["edges_child_parent"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn the_themes_example_has_its_additions_distances_and_rates() {
    let example: Value =
        serde_json::from_str(include_str!("../../tests/fixtures/themes.json")).unwrap();
    let rows = entries(&example["themes"]).flat_map(|(theme, terms)| {
        entries(terms).map(move |(term, weight)| format!("{theme},{term},{weight}\n"))
    });
    let texts = entries(&example["documents"]).map(|(id, document)| {
        (id.clone(), strings(&document["terms"]).collect::<Vec<_>>().join(", "))
    });
    let Indexed { index, _folder } = indexed(
        &[texts.collect()],
        &[],
        &[("themes.csv", rows.collect()), ("graph.csv", hierarchy(&example))],
    );

    let query = Searcher::new(&index)
        .understand("bank *loan*", Syntax::Operators, &Options::default())
        .unwrap();
    let [added] = &query.added[..] else { panic!("the budget is one term") };
    assert_close(added.similarity, &example["candidates"][&added.term]);
    assert!(query.terms[1].stand_ins.iter().any(|stand_in| stand_in.kind == Kind::Added));
    let terms = query
        .terms
        .iter()
        .map(|term| (&term.text, term.weight))
        .chain([(&added.term, crate::query::ADDED_WEIGHT)]);
    terms.for_each(|(term, weight)| assert_close(weight, &example["expanded_query"][term]));

    let asked = index.clouds().shares().of_query(&query.weighted_keys());
    asked
        .iter()
        .zip(entries(&example["W_QT_share"]))
        .for_each(|(&share, (_, expected))| assert_close(share, expected));
    for (id, expected) in entries(&example["expected"]) {
        let words: Vec<StemKey> = index.record(index.find(id).unwrap().unwrap()).words().collect();
        let distance = themes::distance(&asked, &index.clouds().shares().of_document(&words));
        assert_close(distance, &expected["ts"]);
        assert_close(themes::rate(number(&expected["rs"]), distance), &expected["rate"]);
    }
    for row in example["rate_table_rs_ts_rate"].as_array().unwrap() {
        assert_close(themes::rate(number(&row[0]), number(&row[1])), &row[2]);
    }
    for (typed, expected) in entries(&example["added_count"]) {
        let words: Vec<_> = "sofa car tumour physician film baby bicycle cab lorry"
            .split(' ')
            .take(typed.parse().unwrap())
            .collect();
        let query = Searcher::new(&index)
            .understand(&words.join(", "), Syntax::Plain, &Options::default())
            .unwrap();
        assert_close(query.added.len() as f32, expected);
    }
}

#[test]
fn the_annotation_example_has_its_cosines_and_blend() {
    let example: Value =
        serde_json::from_str(include_str!("../../tests/fixtures/annotation.json")).unwrap();
    let text = |counts| {
        entries(counts)
            .map(|(label, count)| format!("{label}. ").repeat(number(count) as usize))
            .collect()
    };
    let texts = entries(&example["counts"]).map(|(id, counts)| (id.clone(), text(counts)));
    let ontology = hierarchy(&example) + "bank,broader,thing\ndeposit,broader,thing\n";
    let Indexed { index, _folder } = indexed(&[texts.collect()], &[], &[("graph.csv", ontology)]);

    let options = Options::default();
    let query = Searcher::new(&index)
        .understand(example["query"].as_str().unwrap(), Syntax::Plain, &options)
        .unwrap();
    let (mut entities, weights) =
        (Entities::new(&index, &query), options.weights.in_force(&index, options.stages()));
    for (id, expected) in entries(&example["expected"]) {
        let cosine = entities.cosine(&index.record(index.find(id).unwrap().unwrap())).unwrap();
        assert_close(cosine, &expected["sem"]);
        let [ontology, words] = [weights[Signal::Ontology], weights[Signal::Words]];
        assert_close(
            (ontology * cosine + words * number(&example["keyword_score"][id]))
                / (ontology + words),
            &expected["final"],
        );
    }
}

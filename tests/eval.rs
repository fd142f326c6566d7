//! `porul eval`: agreement with trec_eval, layouts of judgments, diagnosis, comparison and reports.

mod common;

use std::fs::read_to_string;

use common::{Sandbox, repository, test_data};
use serde_json::json;

fn fixture(name: &str) -> String {
    repository(&format!("tests/fixtures/trec_eval/{name}")).display().to_string()
}

fn words(text: &str) -> Vec<&str> {
    text.split_whitespace().collect()
}

/// Runs `porul eval FLAGS qrels run` on these contents, and returns its output and messages.
fn eval(
    status: i32,
    flags: &str,
    qrels: impl AsRef<[u8]>,
    run: impl AsRef<[u8]>,
) -> (String, String) {
    let sandbox = Sandbox::new();
    sandbox.write("qrels", qrels);
    sandbox.write("run", run);
    sandbox.exits(status, &words(&format!("eval {flags} qrels run")))
}

/// The printed values, in their order.
fn values(output: &str) -> String {
    let values: Vec<_> = output.lines().filter_map(|line| line.rsplit('\t').next()).collect();
    values.join(" ")
}

#[test]
fn small_cases_print_what_trec_eval_prints() {
    let usual = "-c -q -m num_q -m num_ret -m num_rel -m map -m recip_rank -m P.1,5 -m ndcg -m bpref -m set_F";
    let cases = "crlf extra graded graded.M1 graded.l2 hash iprec missing negative negative.J norel precision ties";
    for case in words(cases) {
        let (name, flags) = match case.split_once('.') {
            Some((name, flag)) => (name, format!("{usual} -{flag}")),
            None if case == "iprec" => (case, "-m iprec_at_recall".into()),
            None => (case, usual.into()),
        };
        let files = ["qrels", "run"].map(|kind| fixture(&format!("{name}.{kind}")));
        let output =
            Sandbox::new().ok(&[&["eval", &files[0], &files[1]], &words(&flags)[..]].concat());
        assert_eq!(output, read_to_string(fixture(&format!("{case}.out"))).unwrap(), "{case}");
    }
}

#[test]
fn other_small_cases_are_read_better_or_refused() {
    for (name, status, expected) in [
        ("bom", 0, "0.5000"),
        ("blank", 0, "1.0000"),
        ("missing", 0, "0.5000"),
        ("fraction", 1, "fraction.qrels:1: the grade `0.9` is fractional"),
        (
            "dup-qrels",
            1,
            "dup-qrels.qrels:2: duplicate: document `a` is judged twice for query `1`",
        ),
        ("dup-run", 1, "dup-run.run:2: duplicate: document `a` is listed twice for query `1`"),
        ("disjoint", 1, "`q1` and `1` look like one id"),
    ] {
        let files = ["qrels", "run"].map(|kind| fixture(&format!("{name}.{kind}")));
        let (output, messages) =
            Sandbox::new().exits(status, &["eval", "-mmap", &files[0], &files[1]]);
        assert!([output, messages][status as usize].contains(expected), "{name}");
    }
}

#[test]
#[ignore = "needs PORUL_TEST_DATA"]
fn nist_files_give_the_golden_output() {
    let file = |name: &str| test_data(&format!("trec_eval/{name}")).display().to_string();
    let lacking = words(
        "relstring infAP gm_bpref Rprec_mult utility binG G ndcg_rel Rndcg relative_P \
         set_relative_P set_map num_nonrel_judged_ret rbp",
    );
    for (golden, flags, qrels, run) in [
        ("out.test", "", "qrels.test", "results.test"),
        ("out.test", "", "qrels.test.with-comments", "results.test"),
        ("out.comment.test", "", "qrels.comment.test", "results.comment.test"),
        ("out.test.a", "-m all_trec", "qrels.test", "results.test"),
        ("out.test.aq", "-m all_trec -q", "qrels.test", "results.test"),
        ("out.test.aqc", "-m all_trec -q -c", "qrels.test", "results.trunc"),
        ("out.test.aqcM", "-m all_trec -q -c -M100", "qrels.test", "results.trunc"),
        ("out.test.aql", "-m all_trec -q -l2", "qrels.rel_level", "results.test"),
    ] {
        let expected = read_to_string(file(golden)).unwrap();
        let is_ours = |line: &&str| !lacking.iter().any(|name| line.starts_with(name));
        let expected: String = expected.split_inclusive('\n').filter(is_ours).collect();
        let output =
            Sandbox::new().ok(&[&["eval", &file(qrels), &file(run)], &words(flags)[..]].concat());
        assert_eq!(output, expected, "{golden}");
    }
}

#[test]
fn measures_take_parameters_and_the_names_of_ir_measures() {
    let (qrels, run) =
        ("1 0 a 1\n1 0 b 3\n1 0 c 2\n", "1 Q0 x 1 3 r\n1 Q0 a 2 2 r\n1 Q0 b 3 1 r\n");
    for (asked, name, value) in [
        ("AP", "AP", "0.3889"),
        ("AP@2", "AP@2", "0.1667"),
        ("AP(rel=2)", "AP(rel=2)", "0.1667"),
        ("RR@1", "RR@1", "0.0000"),
        ("MRR@10", "MRR@10", "0.5000"),
        ("P@5", "P@5", "0.4000"),
        ("P_5", "P_5", "0.4000"),
        ("R@100", "R@100", "0.6667"),
        ("nDCG@2", "nDCG@2", "0.1480"),
        ("ndcg.1=0,3=0", "ndcg_1=0,3=0", "0.0000"),
        ("set_F.0", "set_F_0", "0.6667"),
        ("unj.5", "unj_5", "0.2000"),
        ("Judged@5", "Judged@5", "0.6667"),
    ] {
        let output = eval(0, &format!("-m {asked}"), qrels, run).0;
        assert_eq!(words(&output), [name, "all", value]);
    }
    for name in ["infAP", "P.0", "P@x", "map.5", "set_F.nan", "iprec_at_recall.2"] {
        let message = eval(2, &format!("-m {name}"), qrels, run).1;
        assert!(message.contains(&format!("`{name}` is not supported")), "{message}");
    }
}

#[test]
fn every_layout_of_judgments_gives_the_same_scores() {
    let run = "1 Q0 7 1 3 r\n1 Q0 9 2 2 r\n2 Q0 8 1 3 r\n";
    let utf16 = "\u{feff}1 0 9 1\r\n2 0 8 1\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    let layouts = [
        "1 0 9 1\n2\tQ0  8\t1.0",
        "query-id\tcorpus-id\tscore\n1\t9\t1\n2\t8\t1\n",
        "My judgments;;\n;;\nGrade;Doc ID;QID\n1;9;1\n1,0;8;2\n",
        "qid docno rel\n1 9 1\n2 8 1\n",
        "1, 9, 1\n2, 8, 1\n",
        "1 9 1 \r2 8 1 \r",
        "1 9\n2 8\n",
        "    01     09\t0\t0.000000\n    02     08\t0\t0.000000\n",
        "{\"query-id\": 1, \"corpus-id\": \"9\", \"score\": 1}\n{\"score\": 1, \"query-id\": \"2\", \"corpus-id\": 8}",
    ];
    for qrels in layouts.map(|text| text.as_bytes().to_vec()).into_iter().chain([utf16.collect()]) {
        let (output, messages) = eval(0, "-q -m map", &qrels, run);
        let layout = String::from_utf8_lossy(&qrels);
        assert_eq!((&*values(&output), &*messages), ("0.5000 1.0000 0.7500", ""), "{layout}");
    }
}

#[test]
fn malformed_lines_are_refused_with_their_place() {
    let (qrels, run) = ("1 0 a 1\n", "1 Q0 a 1 2 r\n");
    for bad in ["1 0 b", "1 0 b 1 1", "1 0 b high", "1 0 b nan", "1 0 b 1e30", "1"] {
        let message = eval(1, "", format!("{qrels}\n{bad}\n"), run).1;
        assert!(message.contains("qrels:3: "), "{message}");
    }
    for bad in ["1 Q0 b 2 1", "1 Q0 b 2 NaN r", "1 Q0 b 2 x r", "1 Q0 doc 7 2 1.5 r"] {
        let message = eval(1, "", qrels, format!("{run}\n{bad}\n")).1;
        assert!(message.contains("run:3: "), "{message}");
    }
    let message = eval(1, "", "qid,score\n1,1\n", run).1;
    assert!(message.contains("no column holds the document"));
    assert!(eval(1, "", "\n", run).1.contains("no judgments"));
    assert!(eval(1, "", "qid,docid,stars\n1,a,0\n", run).1.contains("no column holds the grade"));
}

#[test]
fn ids_with_spaces_match_their_judgments_and_nothing_else() {
    let mut run = Vec::new();
    let hits = [("my%20doc", 3.0), ("my_doc", 2.0), ("my doc", 1.0)];
    porul::eval::write_ranking(&mut run, "query one", hits, "r").unwrap();
    let output = eval(0, "-q -m recip_rank", "query one\tmy doc\t1\n", run).0;
    assert!(output.contains("\tquery one\t0.3333\n"), "{output}");
}

#[test]
fn cranfield_codes_are_read_with_one_as_the_best() {
    let qrels = "1 10 1\n1 11 4\n1 12 -1\n2 10 2\n2 13 -1\n";
    let run = "1 Q0 10 1 2 r\n1 Q0 11 2 1 r\n2 Q0 10 1 1 r\n";
    let (output, messages) = eval(0, "-m ndcg", qrels, run);
    assert_eq!(values(&output), "1.0000");
    assert!(messages.contains("--grades trec"));
    assert_eq!(values(&eval(0, "-m ndcg --grades trec", qrels, run).0), "0.8805");
}

#[test]
fn ids_that_do_not_line_up_are_named_with_a_cure() {
    let qrels: String = (1..=20).map(|query| format!("{query} 0 a 1\n")).collect();
    let run: String = (1..=20).map(|query| format!("{} Q0 a 1 1 r\n", query * 2)).collect();
    let message = eval(1, "", &qrels, run).1;
    assert!(
        ["`1`, `3`", "`22`, `24`", "--number-queries"].iter().all(|part| message.contains(part))
    );

    let (output, message) = eval(0, "-m map", "1 0 D7 1\n", "1 Q0 docs/d7.txt 1 1 r\n");
    assert_eq!(values(&output), "0.0000");
    assert!(message.contains("`D7` and `docs/d7.txt` look like one id"), "{message}");

    let (output, message) = eval(0, "-m map -m num_q", &qrels, "");
    assert_eq!(values(&output), "20 0.0000");
    assert!(message.contains("no hits"));
}

/// Ten queries: `good.run` is better than `base.run` on eight, and equal on two.
fn comparison() -> Sandbox {
    let sandbox = Sandbox::new();
    let lines = |line: &dyn Fn(u32) -> String| (0..10).map(line).collect::<String>();
    let run = |query, first: bool| {
        format!("={query} Q0 <b> 1 {} r\n={query} Q0 x 2 1.5 r\n", 1 + u8::from(first))
    };
    sandbox.write("qrels", lines(&|query| format!("={query} 0 <b> 1\n")));
    sandbox.write("base.run", lines(&|query| run(query, query < 2)));
    sandbox.write("good.run", lines(&|query| run(query, true)));
    sandbox
}

#[test]
fn runs_are_compared_with_the_first() {
    let sandbox = comparison();
    let table = sandbox.ok(&words("eval -m RR qrels base.run good.run"));
    let row = words(table.lines().nth(2).unwrap()).join(" ");
    assert_eq!(row, "good.run 1.0000 +0.4000 [+0.2492, +0.5508] 8/2/0 0.0002 0.0078 *");

    let results = sandbox.json(&words("eval -q -m RR qrels base.run good.run base.run"));
    let good = &results["runs"][1];
    assert_eq!(good["per_query"]["=9"], json!({"RR": 1.0}));
    assert_eq!(good["comparison"]["RR"]["p_randomisation"], 2.0 * 2.0 / 256.0);
    assert_eq!(results["runs"][2]["comparison"]["RR"]["ties"], 10);

    let csv = sandbox.ok(&words("eval -q -m RR --csv qrels base.run good.run"));
    assert!(csv.contains("base.run,'=9,RR,0.5,,,,,,,,\n"), "{csv}");
    assert!(csv.contains("good.run,all,RR,1,0.4,8,2,0,0.249"), "{csv}");
}

#[test]
fn the_report_is_self_contained_and_keeps_text_as_text() {
    let sandbox = comparison();
    sandbox.write("queries.tsv", "=2\tவங்கி <script>\n");
    sandbox.write("docs.jsonl", r#"{"id": "<b>", "title": "வங்கிகள் <img>"}"#);
    sandbox.exits(2, &words("eval qrels --report base.run good.run"));
    for runs in ["base.run good.run", "base.run"] {
        let flags = "--report r.html --queries queries.tsv --documents docs.jsonl";
        sandbox.ok(&words(&format!("eval qrels {runs} {flags}")));
        let page = read_to_string(sandbox.path("r.html")).unwrap();
        for shown in ["<polyline", "<rect", "வங்கி &#60;script", "வங்கிகள் &#60;img", "0.6000"]
        {
            assert!(page.contains(shown), "{runs}: {shown}");
        }
        assert!(!["<script", "<img", "<link", "http"].iter().any(|part| page.contains(part)));
    }
}

#[test]
#[ignore = "needs PORUL_TEST_DATA"]
fn original_judgments_equal_their_beir_copies() {
    let sandbox = Sandbox::new();
    for (name, file) in
        [("cisi", "CISI.REL"), ("med", "MED.REL"), ("npl", "qrels"), ("cranfield", "cranqrel")]
    {
        let copy = test_data(&format!("english/{name}/qrels/test.tsv"));
        let judged = read_to_string(&copy).unwrap();
        let hit = |line| format!("{0} Q0 {1} 1 1 r\n", words(line)[0], words(line)[1]);
        sandbox.write("run", judged.lines().skip(1).map(hit).collect::<String>());
        let scores = [copy, test_data(&format!("formats/{name}/{file}"))]
            .map(|qrels| sandbox.ok(&["eval", "-qm", "all_trec", qrels.to_str().unwrap(), "run"]));
        assert_eq!(scores[0], scores[1], "{name}");
    }
}

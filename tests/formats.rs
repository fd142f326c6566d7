//! What the readers make of each format.

mod common;
mod samples;

use common::Sandbox;
use porul::source::{self, Document, Encoding, Event, Format, Options, TopicField, TopicOptions};
use serde_json::{Value, json};

#[derive(Default, Debug)]
struct Reading {
    documents: Vec<Document>,
    failures: Vec<String>,
    notes: Vec<String>,
    skipped: usize,
}

fn read_path(path: std::path::PathBuf, options: &Options) -> Reading {
    let mut reading = Reading::default();
    for event in source::read(&[path], options).unwrap() {
        match event {
            Event::Record(record) => reading.documents.push(record.document),
            Event::Failed(error) => reading.failures.push(error.to_string()),
            Event::Note(note) => reading.notes.push(note),
            Event::Skipped(_) => reading.skipped += 1,
            Event::Empty(_) => {}
        }
    }
    reading
}

fn read_with(name: &str, content: impl AsRef<[u8]>, options: &Options) -> Reading {
    let sandbox = Sandbox::new();
    read_path(sandbox.write(name, content), options)
}

fn read(name: &str, content: impl AsRef<[u8]>) -> Reading {
    let sandbox = Sandbox::new();
    read_path(sandbox.write(name, content), &Options::default())
}

impl Reading {
    #[track_caller]
    fn clean(self) -> Vec<Document> {
        assert_eq!(self.failures, [""; 0]);
        self.documents
    }

    /// The title and the text of the only document.
    #[track_caller]
    fn parts(self) -> [String; 2] {
        let [document] = self.clean().try_into().unwrap();
        [document.title, document.text]
    }

    /// The ids that were read, given one failure with each of these in its message.
    #[track_caller]
    fn despite(self, expected: &[&str]) -> Vec<String> {
        assert_eq!(self.failures.len(), expected.len(), "{:#?}", self.failures);
        for (failure, expected) in self.failures.iter().zip(expected) {
            assert!(failure.contains(expected), "{failure}");
        }
        self.documents.into_iter().map(|document| document.id).collect()
    }
}

fn records(documents: Vec<Document>) -> Value {
    documents.into_iter().map(Document::into_record).collect()
}

#[test]
fn the_same_records_read_alike_in_every_format() {
    let lines = "{\"id\":\"007\",\"title\":\"Owls, at dusk\",\"author\":\"கபிலர்\",\"year\":1999}\n\
                 {\"id\":12345678901234567890,\"title\":1984,\"author\":\"Orwell\",\"year\":1949}\n";
    let tsv = "id\ttitle\tauthor\tyear\n007\tOwls, at dusk\tகபிலர்\t1999\n\
               12345678901234567890\t1984\tOrwell\t1949\n";
    let csv = tsv.replace("Owls, at dusk", "\"Owls, at dusk\"").replace('\t', ",");
    let array = format!("[{}]", lines.trim().replace('\n', ",\n"));
    let sheet = samples::zip(&samples::xlsx_parts(&[
        &["Our catalogue"],
        &[],
        &["ID", "Title", "author", "year"],
        &["%7", "Owls, at dusk", "கபிலர்", "=1999"],
        &["12345678901234567890", "=1984", "Orwell", "=1949"],
    ]));
    let expected = json!([
        {"id": "007", "title": "Owls, at dusk", "text": "கபிலர்\n1999", "author": "கபிலர்", "year": 1999},
        {"id": "12345678901234567890", "title": "1984", "text": "Orwell\n1949", "author": "Orwell", "year": 1949},
    ]);
    assert_eq!(records(read("a.xlsx", sheet).clean()), expected);
    for (name, text) in [
        ("a.jsonl", lines.to_owned()),
        ("a.json", lines.to_owned()),
        ("a.json", format!("{{\"total\": 2, \"items\": {array}}}")),
        ("a.json", array.clone()),
        ("a.jsonl", array),
        ("a.tsv", tsv.to_owned()),
        ("a.csv", tsv.replace('\t', ";")),
        ("a.csv", format!("sep=|\n{}", tsv.replace('\t', " | "))),
        ("a.csv", format!("Our catalogue,,,\nTitle:,Books\n\n,,,\n{csv},,,\n")),
        ("A.CSV", csv.replace("id,title", "DocNo,TITLE")),
    ] {
        for (name, bytes) in [
            (name.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes()),
            (name.to_owned(), text.replace('\n', "\r").into_bytes()),
            (name.to_owned(), samples::utf16(&text)),
            (format!("{name}.gz"), samples::gzip(text.as_bytes())),
            (format!("{name}.zst"), zstd::encode_all(text.as_bytes(), 1).unwrap()),
        ] {
            assert_eq!(records(read(&name, bytes).clean()), expected, "{name}: {text}");
        }
    }
}

#[test]
fn cells_are_typed_only_where_nothing_is_lost() {
    let table = "title;a;b;c;d;e;f;g;h;i\nx;007;12345678901234567890;-2.5;1,5;1,234;TRUE;12E3;;[\"p\",\"q\"]";
    let fields = read("a.csv", table).clean().remove(0).fields;
    let expected = json!({"a": "007", "b": "12345678901234567890", "c": -2.5, "d": 1.5, "e": "1,234",
        "f": true, "g": "12E3", "i": ["p", "q"]});
    assert_eq!(Value::from(fields), expected);

    let sheet =
        samples::xlsx_parts(&[&["title", "day", "sum"], &["x", "@45292", "=0.30000000000000004"]]);
    let fields = read("a.xlsx", samples::zip(&sheet)).clean().remove(0).fields;
    assert_eq!(Value::from(fields), json!({"day": "2024-01-01", "sum": 0.3}));
}

#[test]
fn a_bad_row_costs_only_itself() {
    let table = b"id,title\n1,\"open\n2,\"two\nlines\"\n3,too,many\n4,caf\xe9\n5,12\" single\n";
    let failures =
        ["a.csv:2: a quote is not closed", "a.csv:5: the row has 3", "a.csv:6: not valid Unicode"];
    assert_eq!(read("a.csv", table).despite(&failures), ["2", "5"]);
    assert_eq!(read("a.tsv", "id\ttext\n1\t\"open\n2\t\"Hi\" there\n").despite(&[]), ["1", "2"]);

    let lines = "{\"id\":1}\n{\"id\":2\n[3]\n{\"id\":4,\"id\":5}\n{\"id\":[6]}\n{\"id\":7}";
    let failures = [":2: not a valid JSON", ":3: not a valid JSON", "is repeated", ":5: the id is"];
    assert_eq!(read("a.jsonl", lines).despite(&failures), ["1", "7"]);
    let array = "[{\"id\":1},\n{\"id\":},\n{\"id\":\"]}\\\"\"},\n";
    assert_eq!(read("a.json", array).despite(&[":2: not a valid", "cut short"]), ["1", "]}\""]);
    read("a.json", "").despite(&["the file is empty"]);
    let deep = format!("{{\"a\":{}}}", "[".repeat(100_000));
    read("a.jsonl", deep).despite(&["recursion limit"]);
}

#[test]
fn headers_are_found_guessed_aloud_or_refused() {
    read("a.csv", "id,Title,title\n1,a,b\n")
        .despite(&["a.csv:1: the header repeats the column name"]);
    assert_eq!(read("a.csv", "title\nDune, Part Two\n").parts(), ["Dune, Part Two", ""]);
    let passages = read("a.tsv", "d1\tred apple\nd2\ttitle\nd3\tblue, sky\n");
    assert!(passages.notes[0].contains("no header"));
    assert_eq!(passages.despite(&[]), ["d1", "d2", "d3"]);
    let unknown = read("a.csv", "Author,Work\nEco,Name\nOrwell,Essays\n");
    assert!(unknown.notes[0].contains("a.csv:1: taken as the header"));
    assert_eq!(unknown.clean().len(), 2);
    let columns = Options { columns: vec!["id".into(), "title".into()], ..Options::default() };
    assert_eq!(read_with("a.csv", "owl,Owls\n", &columns).despite(&[]), ["owl"]);
}

#[test]
fn other_encodings_are_refused_with_the_cure() {
    let latin = Options { encoding: Encoding::for_label(b"latin1"), ..Options::default() };
    read("a.txt", b"tea\ncaf\xe9").despite(&["a.txt:2: not valid Unicode"]);
    read("a.csv", &samples::utf16("title\nowl")[2..]).despite(&["--encoding"]);
    assert_eq!(read_with("a.txt", b"caf\xe9", &latin).parts(), ["", "café"]);
    assert_eq!(read_with("a.txt", "\u{feff}café", &latin).parts(), ["", "café"]);
    read("a.html", b"<meta charset=latin1>caf\xe9").despite(&["--encoding"]);
    assert_eq!(read_with("a.html", b"<meta charset=latin1>caf\xe9", &latin).parts(), ["", "café"]);
    let packed = samples::gzip(b"{\"id\":1}\n");
    read("a.jsonl.gz", &packed[..packed.len() - 4]).despite(&["cannot be read"]);
}

#[test]
fn every_text_field_is_searched_unless_options_name_one() {
    let record = r#"{"sku":"k1","name":"Owl","abstract":"short","body":"long","tags":["a"]}"#;
    assert_eq!(read("a.jsonl", record).parts(), ["Owl", "short\nlong"]);
    let mut options = Options {
        id_field: Some("SKU".into()),
        text_fields: vec!["tags".into()],
        ..Options::default()
    };
    let document = read_with("a.jsonl", record, &options).clean().remove(0);
    assert_eq!([&document.id, &document.text], ["k1", "a"]);
    let again = Document::from_record(document.clone().into_record(), &Options::default());
    assert_eq!(again.unwrap(), document);
    options.title_field = Some("titel".into());
    read_with("a.jsonl", record, &options).despite(&["no record has a field \"titel\""]);
}

#[test]
fn titles_are_found_where_each_format_keeps_them() {
    assert_eq!(read("a.txt", "Owls\r\n\r\nThey hunt.").parts(), ["Owls", "They hunt."]);
    assert_eq!(read("a.txt", "They\nhunt.\n").parts(), ["", "They\nhunt.\n"]);
    assert_eq!(read("a.txt", "Owls\r\rThey hunt.").parts(), ["Owls", "They hunt."]);
    let markdown = "# *Owls*\nThey [hunt](http://x)\nby `night`.\n<p>A &amp; B</p>\n\n|a|b|\n|-|-|";
    assert_eq!(read("a.md", markdown).parts(), ["Owls", "They hunt by night.\nA & B\na\nb"]);
    let matter =
        read("a.md", "---\ntitle: 'Owls: a guide'\nyear: 1999\ntags:\n  - bird\n---\n# One")
            .clean();
    assert_eq!([&matter[0].title, &matter[0].text], ["Owls: a guide", "One"]);
    assert_eq!(Value::from(matter[0].fields.clone()), json!({"year": 1999, "tags": ["bird"]}));
    let page = "<title>Owls &amp; bats</title><style>p{}</style><script>a<b</script><!-- x -->\
                <td>one<td>t<b>w</b>o<img alt=three><template>no</template>";
    assert_eq!(read("a.html", page).parts(), ["Owls & bats", "one\ntwo\nthree"]);
    assert_eq!(read("a.htm", "<h1>Owls</h1>hunt").parts(), ["Owls", "Owls\nhunt"]);

    let body = "<w:p><w:pPr><w:pStyle w:val='Title'/></w:pPr><w:r><w:t>Owls</w:t></w:r></w:p><w:p>\
                <w:t>hu</w:t><w:delText>x</w:delText><w:t>nt</w:t><w:tab/><w:t>&amp; fly</w:t></w:p>";
    let docx = |title| read("a.docx", samples::zip(&samples::docx_parts(title, body))).parts();
    assert_eq!(docx(""), ["Owls", "hunt & fly"]);
    assert_eq!(docx("Birds"), ["Birds", "Owls\nhunt & fly"]);
    let pages = [samples::page(&["They hunt at mid-", "night"]), samples::page(&["and fly"])];
    assert_eq!(
        read("a.pdf", samples::pdf("Owls", &pages)).parts(),
        ["Owls", "They hunt at midnight\nand fly"]
    );
    let lines = Options { format: Some(Format::Lines), ..Options::default() };
    assert_eq!(read_with("a.txt", "Owls\n\n", &lines).parts(), ["Owls", ""]);
}

#[test]
fn broken_binary_files_are_named() {
    let pdf = samples::pdf("", &[samples::page(&["kept"]), "BT /Missing 9 Tf (x) Tj ET".into()]);
    read("a.pdf", &pdf[..200]).despite(&["not a readable PDF"]);
    assert_eq!(read("a.pdf", pdf).despite(&["1 of its pages failed: [2]"]).len(), 1);
    read("a.docx", "text").despite(&["not a readable docx"]);
    read("a.xlsx", samples::zip(&[("other.xml", "")])).despite(&["not a readable xlsx"]);
}

#[test]
fn input_past_a_limit_is_refused() {
    let megabyte = zstd::encode_all(&[b'a'; 1 << 20][..], 1).unwrap();
    let endless = megabyte.repeat(100_000);
    for name in ["a.jsonl.zst", "a.csv.zst", "a.txt.zst"] {
        read(name, &endless).despite(&["larger than the limit of 128 MiB"]);
    }
    read("a.csv", format!("id\n{}", "7".repeat(9000))).despite(&["a.csv:2: the id is longer"]);

    // The directory of a zip file states each unpacked size 24 bytes into its entry.
    let mut docx = samples::zip(&samples::docx_parts("", ""));
    let entry = memchr::memmem::find(&docx, b"PK\x01\x02").unwrap();
    for (size, expected) in
        [(2_000_000_000_u32, "the unpacked file is larger"), (5, "not a readable docx")]
    {
        docx[entry + 24..entry + 28].copy_from_slice(&size.to_le_bytes());
        read("a.docx", &docx).despite(&[expected]);
    }
}

#[test]
fn test_set_documents_are_recognised_by_content() {
    let trec = "<DOC>\n<DOCNO> FT-1 </DOCNO><DOCID>9</DOCID>\n<HEADLINE><P>Owls</P></HEADLINE>\n\
                <TEXT>R&D &amp; a < b</TEXT></DOC>\n<DOC>\n<DOCNO>2</DOCNO>\n";
    let reading = read("ft911", trec);
    assert_eq!([&reading.documents[0].title, &reading.documents[0].text], ["Owls", "R&D & a < b"]);
    assert_eq!(reading.despite(&["ft911:5: <DOC> is not closed"]), ["FT-1"]);
    let smart = read("cran.all", ".I 1\n.T\nOwls at\ndusk\n.A\nKay\n.W \nThey hunt\n").clean();
    assert_eq!(
        records(smart),
        json!([{"id": "1", "title": "Owls at dusk", "text": "They hunt", "author": ["Kay"]}])
    );
}

#[test]
fn folders_are_walked_in_order_past_what_is_no_document() {
    let sandbox = Sandbox::new();
    let names = [
        "b.txt",
        "a/z.md",
        ".git/x.txt",
        "~$b.docx",
        "c.png",
        "index/x.json",
        "set/qrels/test.tsv",
    ];
    for name in names.into_iter().chain(["set/queries.jsonl", "set/corpus.jsonl"]) {
        sandbox.write(name, r#"{"id": "d"}"#);
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink("..", sandbox.path("a/loop")).unwrap();
    let options = Options { exclude: vec![sandbox.path("index")], ..Options::default() };
    let reading = read_path(sandbox.path("."), &options);
    let id = |name| sandbox.path(name).canonicalize().unwrap().display().to_string();
    assert_eq!(reading.skipped, 1);
    assert_eq!(reading.despite(&[]), [id("a/z.md"), id("b.txt"), "d".into()]);
}

fn queries(name: &str, content: &str, options: &TopicOptions) -> Result<Vec<String>, String> {
    let sandbox = Sandbox::new();
    let topics =
        source::read_queries(sandbox.write(name, content), options).map_err(|e| e.to_string())?;
    Ok(topics.into_iter().map(|topic| format!("{}={}", topic.id, topic.text)).collect())
}

#[test]
fn queries_read_alike_in_every_format() {
    let trec = "<top>\n<num> Number: 001\n<title> Topic: red, ripe\n<desc> Description:\nLong.\n</top>\n\
                <top><num>2</num><title>title</title><desc>More.</desc></top>";
    for (name, text) in [
        ("q.jsonl", "{\"_id\":1,\"text\":\"red, ripe\"}\n{\"qid\":\"2\",\"query\":\"title\"}"),
        ("q.tsv", "1\tred, ripe\n\n2\ttitle\n"),
        ("q.txt", "Query\tQuery-ID\nred, ripe\t1\ntitle\t2\n"),
        ("q.csv", "id;query\n1;red, ripe\n2;title"),
        ("q.txt", "red, ripe\ntitle\n"),
        ("q.txt", "1 red, ripe\n2: title\n"),
        ("q.qry", ".I 001\n.W\nred,\nripe\n.I 002\n.W\ntitle\n"),
        ("topics.1-2", trec),
    ] {
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(
            queries(name, &text, &TopicOptions::default()).unwrap(),
            ["1=red, ripe", "2=title"],
            "{text}"
        );
    }
    let both = TopicOptions {
        fields: vec![TopicField::Title, TopicField::Description],
        ..TopicOptions::default()
    };
    assert_eq!(queries("t", trec, &both).unwrap(), ["1=red, ripe Long.", "2=title More."]);
    let numbered = TopicOptions { numbered: true, ..TopicOptions::default() };
    assert_eq!(queries("q.tsv", "4\towl\n", &numbered).unwrap(), ["1=owl"]);
    let repeated = queries("q.tsv", "1\ta\n1\tb\n", &TopicOptions::default()).unwrap_err();
    assert!(repeated.contains("q.tsv:2: the query id \"1\" is already on line 1"), "{repeated}");
}

#[test]
#[ignore = "needs PORUL_TEST_DATA"]
fn original_test_sets_equal_their_beir_copies() {
    let options = TopicOptions { numbered: true, ..TopicOptions::default() };
    for (name, documents, topics) in [
        ("cisi", "CISI.ALL", "CISI.QRY"),
        ("cranfield", "cran.all.1400", "cran.qry"),
        ("med", "MED.ALL", "MED.QRY"),
        ("npl", "doc-text.trec", "query-text.trec"),
    ] {
        let original = |file| common::test_data(&format!("formats/{name}/{file}"));
        let copy = common::test_data(&format!("english/{name}"));
        let topics = source::read_queries(original(topics), &options).unwrap();
        for topic in
            source::read_queries(copy.join("queries.jsonl"), &TopicOptions::default()).unwrap()
        {
            assert!(topics.contains(&topic), "{name}: {topic:?}");
        }
        let [original, copy] =
            [original(documents), copy].map(|path| read_path(path, &Options::default()).clean());
        assert_eq!(original.len(), copy.len());
        for (a, b) in original.into_iter().zip(copy) {
            assert_eq!([a.id, a.title, a.text], [b.id, b.title, b.text], "{name}");
        }
    }
}

use std::io::Write;

use super::*;
use crate::lexicon::Lexicon;
use crate::text::stems;

const DOG: &str = "02084071-n";

fn compile(bytes: impl AsRef<[u8]>) -> Result<(Translations, Report), Error> {
    Translations::read(&[NamedFile::new("words", bytes.as_ref())])
}

#[track_caller]
fn first_sense(translations: &Translations, phrase: &str) -> String {
    let synset = translations.senses(&stems(phrase))[0].0;
    Lexicon::embedded().synset(synset).to_string()
}

fn lmf(synset: &str, ili: &str) -> String {
    format!(
        "<?xml version='1.0'?>\n<!DOCTYPE LexicalResource SYSTEM 'WN-LMF-1.1.dtd'>\n\
         <LexicalResource><Lexicon id='x' language='ta'>\n\
         <LexicalEntry id='w'><Lemma writtenForm='ஞம&#xBB2;ி' partOfSpeech='n'/>\n\
         <Sense id='s' synset='{synset}'/></LexicalEntry>\n\
         <Synset id='{synset}' ili='{ili}'/></Lexicon></LexicalResource>"
    )
}

#[test]
fn every_format_reaches_the_synset() {
    let mut gzipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzipped.write_all(lmf("x-1", "i46360").as_bytes()).unwrap();
    let texts = [
        "# Mine\ttam\turl\tCC0\n02084071-n\ttam:lemma\tஞமலி\n02084071-n\ttam:def\t0\tஒரு விலங்கு\n",
        "synset,word\n02084071-n,ஞமலி\n",
        "ஞமலி\tdog\n",
        "Dogs\tஞமலிகள்\n",
        "dog ஞமலி\n",
        "No,Tamil,Notes,English\n1,ஞமலி,,dog\n",
        "\u{feff}My words\r\n\r\nEnglish;Tamil\r\na dog (animal);ஞமலி\r\n",
        "cat,பூனை\n\"ஞாளி, ஞமலி\",dog\n",
        &lmf("omw-ta-02084071-n", ""),
        // WordNet 3.1's offset, as in the Open English WordNet.
        &lmf("oewn-02086723-n", "i46360"),
    ];
    for file in texts.map(Vec::from).into_iter().chain(gzipped.finish()) {
        let (translations, report) = compile(&file).unwrap();
        assert_eq!(first_sense(&translations, "ஞமலிகளை"), DOG);
        assert!(report.bad_rows.is_empty() && report.notes.is_empty(), "{report:?}");
    }
}

#[test]
fn the_english_column_is_the_one_wordnet_knows() {
    for file in ["chien\tdog\npain\tbread\n", "dog\tchien\nbread\tpain\n"] {
        let (translations, _) = compile(file).unwrap();
        assert_eq!(first_sense(&translations, "chiens"), DOG);
        assert_eq!(first_sense(&translations, "pain"), "07679356-n");
        assert!(translations.senses(&["bread"]).is_empty());
    }
}

#[test]
fn phrases_are_found_both_ways() {
    let (translations, _) = compile("வீட்டுக் கடன்\tmortgage\n").unwrap();
    assert!(translations.continues(&stems("வீட்டுக்")));
    let phrase = stems("வீட்டுக் கடன்கள்");
    assert!(!translations.continues(&phrase));
    let senses = translations.senses(&phrase);
    assert!((senses.iter().map(|sense| sense.1).sum::<f32>() - 1.0).abs() < 1e-5);
    assert!(translations.words(senses[0].0).contains(&("வீட்டுக் கடன்".into(), 1.0)));
    assert_eq!(translations.pairs(&phrase), ["mortgage"]);
}

#[test]
fn bad_rows_are_named_and_unknown_english_is_kept() {
    let (translations, report) =
        compile("ஞமலி\tdog\nபூனை\na\tb\tc\nகூகிளார்\tgoogler\n௹\trupee\n").unwrap();
    let places: Vec<_> = report.bad_rows.iter().map(|row| &row[..8]).collect();
    assert_eq!(places, ["words:2:", "words:3:"]);
    assert!(report.notes[0].contains("\"googler\" (line 4)"));
    assert!(report.notes[1].contains("\"௹\" (line 5)"));
    assert_eq!(translations.pairs(&stems("Googlers")), ["கூகிளார்"]);

    let omw = "02084071-n\ttam:lemma\tஞமலி\n99999999-n\ttam:lemma\tபூனை\n02084071-n\ttam:lemma\n";
    assert_eq!(compile(omw).unwrap().1.bad_rows.len(), 2);
}

#[test]
fn a_file_in_which_nothing_resolves_is_refused() {
    for file in ["", "ஞமலி\tநாய்\n", "99999999-n\ttam:lemma\tபூனை\n", "<html/>", &lmf("x-1", "in")]
    {
        assert!(matches!(compile(file), Err(Error::NothingResolves { .. })), "{file}");
    }
    let cut = lmf("x-1", "i46360").replace("</LexicalResource>", "");
    assert!(matches!(compile(cut), Err(Error::Xml { .. })));
}

/// The tables are keyed by stems, so a change to the stemmer must rebuild them.
#[test]
fn embedded_tables_agree_with_the_stemmer() {
    let translations = Translations::embedded();
    let mut count = 0;
    for synset in Lexicon::embedded().synsets() {
        for (word, _) in translations.words(synset.id) {
            let senses = translations.senses(&stems(&word));
            assert!(senses.iter().any(|sense| sense.0 == synset.id), "{word}");
            count += 1;
        }
    }
    assert!(count > 1_600);
}

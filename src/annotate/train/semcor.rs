//! Reads SemCor 3.0, in the XML form that NLTK distributes.

use std::fs;
use std::path::{Path, PathBuf};

use smallvec::SmallVec;

use super::Labelled;
use crate::annotate::analysis::analyzer::Analyzer;
use crate::annotate::analysis::tagged::Tagged;
use crate::annotate::analysis::tagger::Tag;
use crate::annotate::annotation::{Annotation, UnitKind, Word};
use crate::annotate::passage::{Passage, Target};
use crate::lexicon::compile::{self, Error};
use crate::lexicon::{Lexicon, Sense};
use crate::text;

/// A text with the right senses of its tokens.
#[derive(Default)]
pub struct Document {
    pub tagged: Tagged,
    /// For each token, its right senses as bits, the lowest for its entry's first sense.
    pub senses: Vec<u64>,
    /// Whether all its content words have senses, and not only the verbs.
    pub is_complete: bool,
}

impl Document {
    /// Its passages, with SemCor's phrases, lemmas and senses.
    pub fn labelled(&self, analyzer: &mut Analyzer) -> Vec<Labelled> {
        let mut passages = Vec::new();
        let read = |analyzer: &mut Analyzer, words: &[_], start, passage: &mut _| {
            analyzer.read_tagged(&self.tagged, words, start, passage)
        };
        self.for_each_passage(analyzer, read, |_, words, passage| {
            let answer = |(index, target): (usize, &Target)| {
                let senses = self.senses[self.tagged.token_of(&words[target.words.start as usize])];
                (senses != 0 && target.kind != UnitKind::Part).then_some((index, senses))
            };
            let answers = passage.targets.iter().enumerate().filter_map(answer).collect();
            passages.push(Labelled { passage, answers });
        });
        passages
    }

    /// Calls `visit` with each passage that `read` makes, and with the text's words.
    pub fn for_each_passage(
        &self,
        analyzer: &mut Analyzer,
        read: impl Fn(&mut Analyzer, &[Word], usize, &mut Passage) -> usize,
        mut visit: impl FnMut(&Analyzer, &[Word], Passage),
    ) {
        let (mut annotation, mut next) = (Annotation::default(), 0);
        analyzer.tokenize(&[&self.tagged.text], &mut annotation);
        while next < annotation.words.len() {
            let mut passage = Passage::default();
            next = read(analyzer, &annotation.words, next, &mut passage);
            visit(analyzer, &annotation.words, passage);
        }
    }
}

pub fn read(corpora: &Path, lexicon: &Lexicon) -> Result<Vec<Document>, Error> {
    let mut documents = Vec::new();
    for part in ["brown1", "brown2", "brownv"] {
        let folder = corpora.join("semcor").join(part).join("tagfiles");
        let list = |files: fs::ReadDir| files.map(|file| Ok(file?.path())).collect();
        let mut paths: Vec<PathBuf> =
            fs::read_dir(&folder).and_then(list).map_err(Error::io(&folder))?;
        paths.sort();
        for path in paths {
            let mut document = Document { is_complete: part != "brownv", ..Document::default() };
            // The files have one element on each line.
            for line in compile::read(&path)?.lines() {
                if line == "</s>" {
                    document.tagged.end_sentence();
                } else if line.starts_with("<wf") || line.starts_with("<punc") {
                    push_token(&mut document, line, lexicon)
                        .ok_or_else(|| Error::malformed(&path, line))?;
                }
            }
            documents.push(document);
        }
    }
    Ok(documents)
}

fn push_token(document: &mut Document, line: &str, lexicon: &Lexicon) -> Option<()> {
    let (attributes, rest) = line.split_once('>')?;
    let surface = quick_xml::escape::unescape(rest.split_once('<')?.0).ok()?;
    let attribute = |name: &str| attributes.split_once(&format!(" {name}=\""))?.1.split('"').next();
    // A name is tagged as `person`, `group` or `location`, which is no sense of its words.
    let lemma = attribute("lemma").filter(|_| attribute("pn").is_none());
    let senses = lemma
        .zip(attribute("lexsn"))
        .map_or_else(SmallVec::new, |(lemma, codes)| senses(lexicon, lemma, codes));
    let entry = senses.first().map(|sense| sense.entry);
    let tag = match (entry, attribute("pos").and_then(penn_tag)) {
        (Some(entry), _) => Some(entry.pos().into()),
        (None, Some(Tag::Verb)) if is_auxiliary(&surface) => Some(Tag::Auxiliary),
        // The second half of a broken phrase carries the whole phrase's part of speech.
        (None, _) if attribute("ot") == Some("notag") && text::is_stop_word(&surface) => None,
        (None, tag) => tag,
    };
    let spelled = entry.or_else(|| {
        let phrases =
            lexicon.lookup(Some(&*surface).filter(|surface| surface.contains(['_', '-']))?);
        phrases.into_iter().find(|entry| Some(entry.pos().into()) == tag)
    });
    document.tagged.push(&surface, tag, spelled.map(|entry| entry.id));
    let of_entry =
        senses.iter().filter(|sense| Some(sense.entry.id) == entry.map(|entry| entry.id));
    document.senses.push(of_entry.fold(0, |bits, sense| bits | 1 << (sense.number() - 1)));
    Some(())
}

fn senses<'a>(lexicon: &'a Lexicon, lemma: &str, codes: &str) -> SmallVec<Sense<'a>, 2> {
    let key = |code: &str| {
        let code = ["(a)", "(p)", "(ip)"]
            .iter()
            .fold(code.to_owned(), |code, marker| code.replace(marker, ""));
        format!("{}%{code}", lemma.to_lowercase())
    };
    codes.split(';').filter_map(|code| lexicon.sense_by_key(&key(code))).collect()
}

fn is_auxiliary(verb: &str) -> bool {
    let forms = "am is are was were be been being have has had having do does did \
                 can could may might must shall should will would";
    forms.split(' ').any(|form| form.eq_ignore_ascii_case(verb))
}

fn penn_tag(penn: &str) -> Option<Tag> {
    Some(match penn.get(..2)? {
        "NN" | "NP" => Tag::Noun,
        "VB" => Tag::Verb,
        "JJ" => Tag::Adjective,
        "RB" => Tag::Adverb,
        "PR" if penn.ends_with('$') => Tag::Determiner,
        "PR" | "WP" | "EX" => Tag::Pronoun,
        "DT" | "WD" | "PD" => Tag::Determiner,
        "IN" => Tag::Preposition,
        "CD" => Tag::Number,
        "CC" | "WR" => Tag::Conjunction,
        "TO" | "RP" | "PO" => Tag::Particle,
        "MD" => Tag::Auxiliary,
        _ => return None,
    })
}

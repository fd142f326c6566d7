//! Finds what documents do to things: *slice the mozzarella*, *2 onions, chopped*.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::annotate::{Annotation, Annotator, UnitKind};
use crate::lexicon::{Lexicon, Pos};
use crate::ontology::ConceptId;
use crate::source::Document;
use crate::text;

/// The verb that a property or an action is named after: *chop* for `chopAble`, *choppable* or *chopped*.
pub(crate) fn verb(name: &str) -> String {
    let (name, lexicon) = (text::normalize(name.trim()), Lexicon::embedded());
    let is_verb = |form: &&String| lexicon.find(form, Pos::Verb).is_some();
    let root = name.strip_suffix("able").map(|root| root.trim_end_matches(['-', '_', ' ']));
    let forms = root.map_or_else(Vec::new, |root| vec![root.to_owned(), format!("{root}e")]);
    let known = [&name].into_iter().chain(&forms).find(is_verb).cloned();
    known
        .or_else(|| base(&root.map_or(name.clone(), |root| format!("{root}ed"))))
        .unwrap_or_else(|| root.unwrap_or(&name).to_owned())
}

/// The verb that a form inflects.
fn base(form: &str) -> Option<String> {
    Some(Lexicon::embedded().bases(form, Pos::Verb).first()?.lemma().to_owned())
}

/// Each thing in a document with each of `verbs` that is done to it; with any verb if there are none.
pub(crate) fn applied(
    document: &Document,
    verbs: &[String],
    annotator: &mut Annotator,
) -> BTreeSet<(ConceptId, String)> {
    let mut text = document.text.clone();
    document.fields.values().for_each(|value| push_lines(value, &mut text));
    let mut annotation = Annotation::default();
    annotator.annotate(&[&text], &mut annotation);
    let (mut sentence, mut found) = (Sentence::default(), BTreeSet::new());
    let words = read_words(&text, &annotation, annotator, verbs);
    for (at, word) in words.iter().enumerate() {
        if word.starts_sentence {
            sentence = Sentence::default();
        }
        sentence.read(word, words.get(at + 1).filter(|next| !next.starts_sentence), &mut found);
    }
    found
}

/// `{"mozzarella": ["slice"]}` reads as *slice the mozzarella*.
fn push_lines(value: &Value, text: &mut String) {
    match value {
        Value::String(line) => text.extend(["\n", line]),
        Value::Array(items) => items.iter().for_each(|item| push_lines(item, text)),
        Value::Object(fields) => {
            for (name, value) in fields {
                for item in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
                    match item.as_str().filter(|word| !word.contains(' ')) {
                        Some(word) => text.extend(["\n", word, " the ", name]),
                        None => push_lines(item, text),
                    }
                }
            }
        }
        _ => {}
    }
}

#[derive(Default)]
struct Word<'a> {
    normal: &'a str,
    starts_sentence: bool,
    follows_comma: bool,
    is_stop_word: bool,
    is_verb: bool,
    /// The wanted verb that it is a form of.
    action: Option<String>,
    /// The things whose names start here.
    things: Vec<ConceptId>,
}

impl Word<'_> {
    fn is_participle(&self, next: Option<&Self>) -> bool {
        match (self.normal, &self.action) {
            (form, _) if form.ends_with("ed") => true,
            (_, None) => false,
            // *Cut* is its own participle in *mozzarella, cut into cubes*.
            (form, Some(verb)) if form == verb => {
                let leads_in = next.is_none_or(|next| next.normal.starts_with("in"));
                form == "cut" && self.follows_comma && leads_in
            }
            (form, Some(_)) => !form.ends_with('s') && !form.ends_with("ing"),
        }
    }
}

fn read_words<'a>(
    text: &str,
    annotation: &Annotation,
    annotator: &'a Annotator,
    verbs: &[String],
) -> Vec<Word<'a>> {
    let (lexicon, mut end) = (Lexicon::embedded(), 0);
    let stems: Vec<_> = verbs.iter().map(|verb| text::stem(verb)).collect();
    let word = |word: &crate::annotate::Word| {
        let gap = text.get(end..word.start as usize).unwrap_or_default();
        end = word.end as usize;
        let wanted = stems.iter().position(|stem| stem == annotator.stem(word.stem));
        let action = wanted.map(|place| verbs[place].clone());
        Word {
            normal: annotator.normal(word.form),
            starts_sentence: gap.contains(['.', '!', '?', ';', '\n']),
            follows_comma: gap.contains([',', '(']),
            is_stop_word: word.stop,
            action,
            ..Word::default()
        }
    };
    let mut words: Vec<_> = annotation.words.iter().map(word).collect();
    for unit in &annotation.units {
        let covered = &mut words[unit.words.start as usize..unit.words.end as usize];
        let entry = unit.entry.map(|entry| lexicon.entry(entry));
        let concepts = annotation.concepts_of(unit).iter().map(|&(concept, _)| concept);
        match entry.filter(|entry| entry.pos() == Pos::Verb && !covered[0].is_stop_word) {
            Some(verb)
                if covered.len() == 1
                    && (verbs.is_empty() || verbs.iter().any(|wanted| wanted == verb.lemma())) =>
            {
                covered[0].action = Some(verb.lemma().into())
            }
            Some(_) => covered[0].is_verb = true,
            None if entry.is_none_or(|entry| entry.pos() == Pos::Noun) => {
                covered[0].things.extend(concepts)
            }
            // *Chopped* is often tagged as an adjective.
            None if verbs.is_empty() && covered[0].normal.ends_with("ed") => {
                covered[0].action = base(covered[0].normal)
            }
            None => {}
        }
        // Nothing is whipped in *whipped cream*, if the user's vocabulary has that name.
        if unit.kind == UnitKind::Label && covered.len() > 1 {
            covered.iter_mut().for_each(|word| word.action = None);
        }
    }
    words
}

/// What has been read of a sentence.
#[derive(Default)]
struct Sentence {
    /// The actions of the nearest verbs, which govern all things up to the next verb.
    governing: Vec<String>,
    /// Whether only stop words have followed the last verb, as in *peel and slice*.
    is_after_verb: bool,
    /// The participles and the things of the latest noun phrase.
    modifiers: Vec<String>,
    things: Vec<ConceptId>,
    is_phrase_over: bool,
}

impl Sentence {
    fn read(
        &mut self,
        word: &Word,
        next: Option<&Word>,
        found: &mut BTreeSet<(ConceptId, String)>,
    ) {
        if word.is_stop_word && word.things.is_empty() || word.follows_comma {
            self.is_phrase_over = true;
            if !self.things.is_empty() {
                self.modifiers.clear();
            }
        }
        if word.is_participle(next) && (word.things.is_empty() || word.action.is_some()) {
            let precedes_thing = next.is_some_and(|next| {
                !next.is_stop_word && !next.follows_comma && !next.normal.ends_with("ly")
            });
            if precedes_thing || self.things.is_empty() {
                self.modifiers.extend(word.action.clone());
            } else if let Some(action) = &word.action {
                found.extend(self.things.iter().map(|&thing| (thing, action.clone())));
            }
        } else if word.is_verb || word.action.is_some() {
            if !std::mem::replace(&mut self.is_after_verb, true) {
                self.governing.clear();
            }
            self.governing
                .extend(word.action.clone().filter(|action| !self.governing.contains(action)));
        } else if !word.things.is_empty() {
            if std::mem::take(&mut self.is_phrase_over) {
                self.things.clear();
            }
            self.is_after_verb = false;
            self.things.extend(&word.things);
            for action in self.governing.iter().chain(&self.modifiers) {
                found.extend(word.things.iter().map(|&thing| (thing, action.clone())));
            }
        } else {
            self.is_after_verb &= word.is_stop_word;
        }
    }
}

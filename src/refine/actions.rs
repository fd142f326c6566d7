//! Finds what documents do to things: *slice the mozzarella*, *2 onions, chopped*.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde_json::Value;

use super::{Context, Result, Subtree};
use crate::annotate::{Annotation, Annotator, UnitKind};
use crate::index::{self, Index};
use crate::lexicon::{Lexicon, Pos};
use crate::ontology::ConceptId;
use crate::source::Document;
use crate::text;

/// A class has a property once this many documents apply the action to it.
const LEAST_DOCUMENTS: usize = 2;
/// How many actions are used when the user lists none.
const ACTIONS_CHOSEN: usize = 6;

/// The properties that a collection gives the classes of a subtree.
pub struct Mined {
    /// The action *chop* is the property `chopAble`.
    pub properties: Context,
    /// Each action that was found, with the number of classes that undergo it, the most first.
    pub actions: Vec<(String, usize)>,
}

impl Subtree<'_> {
    /// Mines the index for these actions or, if none are listed, for the commonest.
    /// The subtree must be of the index's ontology.
    pub fn mine(&self, index: &Index, listed: &[String]) -> Result<Mined> {
        let verbs: Vec<_> = listed.iter().map(|name| verb(name)).collect();
        let docs: Vec<_> = index.docs().collect();
        let count = |docs: &[index::DocId]| {
            let (mut annotator, mut pairs) = (index.annotator(), Vec::new());
            for &doc in docs {
                let found = applied(&index.document(doc)?, &verbs, &mut annotator);
                pairs.extend(found.into_iter().filter_map(|(concept, action)| {
                    Some((action, *self.places.get(&concept).filter(|&&place| place > 0)?))
                }));
            }
            Ok(pairs)
        };
        let mut documents = BTreeMap::<_, usize>::new();
        for pair in docs
            .par_chunks(2048)
            .map(count)
            .collect::<index::Result<Vec<_>>>()?
            .into_iter()
            .flatten()
        {
            *documents.entry(pair).or_default() += 1;
        }
        let mut classes = BTreeMap::<String, Vec<usize>>::new();
        for ((action, place), _) in
            documents.into_iter().filter(|&(_, count)| count >= LEAST_DOCUMENTS)
        {
            classes.entry(action).or_default().push(place);
        }
        let mut actions: Vec<_> =
            classes.iter().map(|(action, places)| (action.clone(), places.len())).collect();
        actions.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let used = actions.iter().take(if listed.is_empty() { ACTIONS_CHOSEN } else { usize::MAX });
        let rows = used.flat_map(|(action, _)| {
            classes[action]
                .iter()
                .map(move |&place| (self.name(place).to_owned(), vec![format!("{action}Able")]))
        });
        Ok(Mined { properties: Context::of([], rows), actions })
    }
}

/// The verb that a property or an action is named after: *chop* for `chopAble`, *choppable* or *chopped*.
pub(crate) fn verb(name: &str) -> String {
    let (name, lexicon) = (text::normalize(name.trim()), Lexicon::embedded());
    let is_verb = |form: &&String| lexicon.find(form, Pos::Verb).is_some();
    let root = name.strip_suffix("able").map(|root| root.trim_end_matches(['-', '_', ' ']));
    let forms = root.map_or_else(Vec::new, |root| vec![root.to_owned(), format!("{root}e")]);
    let base =
        |form: &str| lexicon.bases(form, Pos::Verb).first().map(|entry| entry.lemma().to_owned());
    let known = [&name].into_iter().chain(&forms).find(is_verb).cloned();
    known
        .or_else(|| base(&root.map_or(name.clone(), |root| format!("{root}ed"))))
        .unwrap_or_else(|| root.unwrap_or(&name).to_owned())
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

fn read_words<'a>(
    text: &str,
    annotation: &Annotation,
    annotator: &'a Annotator,
    verbs: &[String],
) -> Vec<Word<'a>> {
    let (lexicon, mut end) = (Lexicon::embedded(), 0);
    let stems: Vec<_> = verbs.iter().map(|verb| text::stem(verb)).collect();
    let word = |word: &crate::annotate::Word| {
        let gap = text
            .get(std::mem::replace(&mut end, word.end as usize)..word.start as usize)
            .unwrap_or_default();
        let action = stems
            .iter()
            .position(|stem| stem == annotator.stem(word.stem))
            .map(|place| verbs[place].clone());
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
                covered[0].action = lexicon
                    .bases(covered[0].normal, Pos::Verb)
                    .first()
                    .map(|verb| verb.lemma().into())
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
        let is_participle = word.normal.ends_with("ed")
            || word.action.as_ref().is_some_and(|verb| match word.normal {
                // *Cut* is its own participle in *mozzarella, cut into cubes*.
                form if form == verb => {
                    word.follows_comma
                        && form == "cut"
                        && next.is_none_or(|next| next.normal.starts_with("in"))
                }
                form => !form.ends_with('s') && !form.ends_with("ing"),
            });
        if is_participle && (word.things.is_empty() || word.action.is_some()) {
            let precedes_thing = next.is_some_and(|next| {
                !next.is_stop_word && !next.follows_comma && !next.normal.ends_with("ly")
            });
            if precedes_thing || self.things.is_empty() {
                self.modifiers.extend(word.action.clone());
            } else {
                found.extend(
                    word.action.iter().flat_map(|action| {
                        self.things.iter().map(|&thing| (thing, action.clone()))
                    }),
                );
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
            let actions = self.governing.iter().chain(&self.modifiers);
            found.extend(
                actions.flat_map(|action| word.things.iter().map(|&thing| (thing, action.clone()))),
            );
        } else {
            self.is_after_verb &= word.is_stop_word;
        }
    }
}

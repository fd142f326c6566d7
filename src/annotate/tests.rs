use super::*;
use crate::lexicon::Pos;

fn annotator(wsd: Wsd) -> Annotator {
    Annotator::new(&Ontology::wordnet(), &Translations::embedded(), wsd)
}

/// Real English: every `step`th gloss.
fn glosses(step: usize) -> impl Iterator<Item = &'static str> {
    Lexicon::embedded().synsets().step_by(step).map(|synset| synset.gloss())
}

#[test]
fn results_do_not_depend_on_the_cache_or_on_explaining() {
    for wsd in [Wsd::Learned, Wsd::Published, Wsd::First] {
        let (mut used, mut a, mut b) =
            (annotator(wsd), Annotation::default(), Annotation::default());
        for (nth, text) in glosses(997).enumerate() {
            if nth == 50 {
                used.clear();
            }
            used.annotate(&[text, text], &mut a);
            let evidence = annotator(wsd).explain(&[text, text], &mut b);
            assert_eq!((&a.units, &a.concepts), (&b.units, &b.concepts), "{text}");
            assert_eq!(evidence.len(), b.units.len());
        }
    }
}

#[test]
fn any_text_gives_ordered_units_and_proper_probabilities() {
    let pieces = "break|bank|birds|of|prey|US|'s|n't|well-|ஆறு|3.5|中|.|,|\n\n|“|the|take|Ph.D.|-";
    let pieces: Vec<_> = pieces.split('|').collect();
    let (mut rng, mut annotation) = (fastrand::Rng::with_seed(1), Annotation::default());
    let mut texts: Vec<String> = (0..300)
        .map(|_| {
            (0..rng.usize(..20))
                .flat_map(|_| {
                    [pieces[rng.usize(..pieces.len())], if rng.u8(..4) > 0 { " " } else { "" }]
                })
                .collect()
        })
        .collect();
    // Several passages, with and without the ends of sentences.
    texts.extend(["river bank ".repeat(3500), "Blood banks. ".repeat(2000)]);
    for mut annotator in [Wsd::Learned, Wsd::Published].map(annotator) {
        for text in &texts {
            annotator.annotate(&["", text], &mut annotation);
            assert!(annotation.units.is_sorted_by_key(|unit| unit.words.start));
            for concepts in annotation.units.iter().map(|unit| annotation.concepts_of(unit)) {
                let total: f32 = concepts.iter().map(|concept| concept.1).sum();
                assert!(total > 0.0 && total < 1.01, "{text}: {concepts:?}");
                assert!(concepts.is_sorted_by(|a, b| a.1 >= b.1));
            }
        }
    }
}

#[test]
fn a_query_keeps_every_sense_in_every_part_of_speech() {
    let mut annotation = Annotation::default();
    annotator(Wsd::Learned).annotate_query("river bank", &mut annotation);
    let senses: usize =
        Lexicon::embedded().entries_of("bank").map(|entry| entry.synsets().len()).sum();
    assert_eq!(annotation.concepts_of(&annotation.units[1]).len(), senses);
}

#[test]
fn the_phrase_trie_agrees_with_the_lexicon() {
    let (lexicon, mut annotator, mut annotation) =
        (Lexicon::embedded(), annotator(Wsd::First), Annotation::default());
    // Nouns of plain content words are vetoed only if SemCor left them apart.
    let is_plain = |word: &str| {
        word.bytes().all(|byte| byte.is_ascii_lowercase()) && !crate::text::is_stop_word(word)
    };
    let nouns =
        lexicon.entries().filter(|entry| entry.pos() == Pos::Noun && entry.lemma().contains('_'));
    for entry in nouns.filter(|entry| entry.lemma().split('_').all(is_plain)).step_by(53) {
        // Hyphens lift any veto.
        let text = entry.lemma().replace('_', "-");
        annotator.annotate(&[&text], &mut annotation);
        assert_eq!(annotation.units[0].words.len(), annotation.words.len(), "{text}");
    }
    for text in glosses(101) {
        annotator.annotate(&[text], &mut annotation);
        for unit in annotation.units.iter().filter(|unit| unit.kind == UnitKind::Compound) {
            let lemma = lexicon.entry(unit.entry.unwrap()).lemma();
            assert_eq!(crate::text::tokens(lemma).count(), unit.words.len(), "{lemma} in {text}");
        }
    }
}

/// Paragraphs of real English, long enough to take every shortcut.
fn paragraphs() -> Vec<String> {
    let glosses: Vec<_> = glosses(1).collect();
    glosses.chunks(15).step_by(200).map(|glosses| glosses.join(". ")).collect()
}

#[test]
fn shortcuts_seldom_change_the_best_sense() {
    let mut annotator = annotator(Wsd::Learned);
    let (mut annotation, mut targets, mut changed, mut echoes) = (Annotation::default(), 0, 0, 0);
    for text in paragraphs() {
        let Annotator { analyzer, passage: quick, method } = &mut annotator;
        analyzer.tokenize(&[&text], &mut annotation);
        analyzer.read(&[&text], &annotation.words, 0, Genre::Document, quick);
        let mut full = quick.clone();
        method.disambiguate(quick, &mut analyzer.forms.lexemes, Genre::Document);
        method.disambiguate(&mut full, &mut analyzer.forms.lexemes, Genre::Query);
        for at in (0..full.targets.len()).filter(|&at| full.targets[at].is_open()) {
            let best = |passage: &Passage| {
                math::argmax(&passage.probabilities.as_flattened()[passage.targets[at].senses()])
            };
            targets += 1;
            changed += usize::from(best(quick) != best(&full));
            echoes += usize::from(quick.targets[at].is_echo);
        }
    }
    assert!(echoes > targets / 20 && changed < targets / 10, "{echoes}, {changed} of {targets}");
}

#[test]
fn a_short_text_may_use_one_word_in_two_senses() {
    let (ontology, mut annotation) = (Ontology::wordnet(), Annotation::default());
    let text = "She plays the piano, and her son plays football";
    annotator(Wsd::Learned).annotate(&[text], &mut annotation);
    let plays = annotation
        .units
        .iter()
        .filter(|unit| &text[annotation.words_of(unit)[0].range()] == "plays");
    let senses: Vec<_> = plays.map(|unit| annotation.concepts_of(unit)[0].0).collect();
    assert_ne!(senses[0], senses[1], "{}", ontology.label(senses[0]));
}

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

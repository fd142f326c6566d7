use super::*;

fn words(text: &str) -> Vec<&str> {
    tokens(text).map(|token| &text[token.range()]).collect()
}

/// Each pair is written `left = right`.
#[track_caller]
fn assert_pairs(pairs: &str, meet: bool) {
    for pair in pairs.split(';') {
        let (left, right) = pair.split_once('=').unwrap();
        let (left, right) = (stems(left), stems(right));
        assert_eq!(left == right, meet, "{pair}: {left:?}, {right:?}");
    }
}

#[test]
fn words_end_where_a_reader_would_end_them() {
    for (text, expected) in [
        ("Dune: Part-Two (12\")", "Dune Part Two 12"),
        ("'Gulliver’s' dogs' don't", "Gulliver’s dogs don't"),
        ("C++, C#, C++17 a+b bank#2 a#1", "C++ C# C++ 17 a b bank 2 a 1"),
        ("U.S. e.g, Ph.D. end.Next a.out", "U.S. e.g Ph.D. end Next a out"),
        ("3.14. 1,000 1,00,000 12,13,14", "3.14 1,000 1,00,000 12 13 14"),
        ("mp3 snake_case TNFα", "mp3 snake case TNF α"),
        ("हिन्दी مُحَمَّد 東京タ น้ำ", "हिन्दी مُحَمَّد 東 京 タ น้ ำ"),
        ("பல்கலைக்கழகங்கள்", "பல்கலைக்கழகங்கள்"),
        ("2024ஆம் NPPயின்", "2024 ஆம் NPP யின்"),
        ("வேண்டும்.அதற்கு", "வேண்டும் அதற்கு"),
        ("+ / # ... 😀 \u{301} \u{200b}", ""),
    ] {
        assert_eq!(words(text).join(" "), expected);
    }
}

#[test]
fn spans_are_bytes_of_the_original() {
    let found: Vec<_> = tokens("½ café தமிழ் tea ௧2").map(|t| (t.range(), t.script)).collect();
    let expected = [
        (3..8, Script::Latin),
        (9..24, Script::Tamil),
        (25..28, Script::Latin),
        (29..33, Script::Number),
    ];
    assert_eq!(found, expected);
}

#[test]
fn ways_of_typing_a_word_meet() {
    assert_pairs(
        "Gulliver's = gulliver; Gulliver’s = gulliver; we'll = we; O'Brien = OBrien; U.S. = US;
         Ph.D. = PhD; 1,000 = 1000; caf\u{e9} = cafe; cafe\u{301} = CAFE; ﬁnal = final;
         Straße = STRASSE; Søren = soren; Cæsar = caesar; İstanbul = istanbul; CO₂ = co2;
         ＡＢＣ = abc; hy\u{ad}phen = hyphen; МОСКВА = москва; ΟΔΟΣ = οδος; \u{438}\u{306} = й",
        true,
    );
    assert_pairs("C++ = C; C# = C; C++ = C#; 3.14 = 314; won't = wont; й = и; कल = काल", false);
}

#[test]
fn british_and_american_spellings_meet() {
    assert_pairs(
        "tumours = tumor; behavioural = behavior; organisation = organize; realised = realizing;
         analyse = analyzed; analysis = analyses; centres = center; anaemia = anemia;
         oestrogen = estrogen; women = woman; precise = precision; revised = revision;
         promise = promising; contours = contour",
        true,
    );
    assert_pairs("four = for; scour = score; prise = prize; basis = bases", false);
}

#[test]
fn tamil_typing_slips_are_repaired() {
    for (typed, meant) in [
        ("வங்\u{ad}கி\u{200b}க\u{200c}ள்", "வங்கிகள்"),
        ("க\u{bc6}\u{bbe}டி", "க\u{bca}டி"),
        ("க\u{bc6}\u{200d}\u{bbe}டி", "க\u{bca}டி"),
        ("கில\u{bbe}\u{bc7}", "கில\u{bcb}"),
        ("அவ\u{bbe}\u{bcd}", "அவர்"),
        ("த\u{bc7}\u{bbe}\u{bcd}தல்", "தேர்தல்"),
        ("வ\u{bcc}\u{bbf}யீடு", "வெளியீடு"),
        ("\u{b94}\u{bbf}", "ஒளி"),
        ("ஒளி", "ஒளி"),
        ("இடங்கள\u{bbf}\u{bcd}ல்", "இடங்களில்"),
        ("ஶ்ரீ", "ஸ்ரீ"),
        ("௨௦௨௪", "2024"),
    ] {
        assert_eq!(words(typed), [typed]);
        assert_eq!(normalize(typed), meant);
    }
}

#[test]
fn tamil_inflections_meet_and_different_words_do_not() {
    let paradigms = [
        "மரம் மரத்தில் மரங்களை மரத்துக்கு மரத்திலிருந்து மரமும்",
        "கோயில் கோயிலில் கோயில்கள் கோயிலுக்கு",
        "வங்கி வங்கிகள் வங்கிக்கு வங்கியில் வங்கிக் வங்கிகளுக்கான",
        "கடன் கடன்கள் கடனுக்கு கடனை கடனாக",
        "கடை கடையில் கடைகள்",
        "கடல் கடலில்",
        "வீடு வீட்டுக் வீடுகள் வீட்டில்",
        "பல் பற்கள் பல்லை",
        "பல",
        "பூ பூக்கள் பூவை",
        "கை கையில் கைகள்",
        "இந்தியா இந்திய இந்தியாவில்",
        "இந்து",
        "இந்த இந்தப்",
        "இத்தாலி இத்தாலியில்",
        "தாலி",
        "சட்டம் சட்ட சட்டத்தை",
        "மாவட்டம் மாவட்ட மாவட்டங்களில்",
        "படம் படத்தில்",
        "பட்டம்",
        "படை படைகள்",
        "அறிக்கை அறிக்கையில் அறிக்கைகள்",
        "சேமிப்பு சேமிப்புக் சேமிப்பை",
        "விபத்து விபத்தில் விபத்துகள்",
        "செய் செய்தார் செய்து செய்யப்பட்டது செய்வோம்",
        "செய்தி செய்திகள்",
        "வழங்கு வழங்கினார் வழங்கப்படும் வழங்குகிறது வழங்கிய",
    ];
    let mut seen = std::collections::HashSet::new();
    for paradigm in paradigms {
        let stems = stems(paradigm);
        assert!(stems.iter().all(|stem| *stem == stems[0]), "{stems:?}");
        assert!(seen.insert(stems[0].clone()), "{paradigm}");
    }
}

#[test]
fn stop_words_are_function_words() {
    for word in ["The", "it’s", "don’t", "between"] {
        assert!(is_stop_word(&normalize(word)), "{word}");
    }
    for word in ["system", "down", "one", "ஒரு"] {
        assert!(!is_stop_word(word), "{word}");
    }
}

#[test]
fn huge_tokens_keep_short_distinct_stems() {
    for letters in ["ay", "க", "a."] {
        let long = letters.repeat(70_000);
        let found = stems(&format!("left {long} {long}{letters} right"));
        assert_eq!([&found[0], &found[3]], ["left", "right"]);
        assert_ne!(found[1], found[2]);
        assert!(found[1].len() <= MAX_STEM_BYTES);
    }
}

#[test]
fn any_token_has_a_stem() {
    let blocks = ['\0'..='\x7f', '\u{80}'..='\u{3ff}', '\u{b80}'..='\u{bff}', '\0'..=char::MAX];
    let mut rng = fastrand::Rng::with_seed(2);
    for round in 0..8_000 {
        let text: String = (0..12).map(|_| rng.char(blocks[round % 4].clone())).collect();
        for word in words(&text) {
            let normal = normalize(word);
            assert!((1..=MAX_STEM_BYTES).contains(&stem(&normal).len()), "{word:?}");
            let likeness = Pronunciation::of(&normal)
                .map(|sound| sound.likeness("லண்டன்") + sound.likeness("london"));
            assert!(likeness.is_none_or(|likeness| (0.0..=1.0).contains(&likeness)));
            assert!(sound_grams(&normal).all(|gram| gram.is_ascii()));
        }
    }
}

#[test]
fn names_sound_most_like_their_own_spelling_in_the_other_script() {
    let names = [
        ("chennai", "சென்னையில்"),
        ("china", "சீனா"),
        ("london", "லண்டனுக்கு"),
        ("madurai", "மதுரை"),
        ("trump", "டிரம்ப்"),
        ("brazil", "பிரேசில்"),
        ("colombo", "கொழும்பு"),
        ("george", "ஜார்ஜ்"),
        ("facebook", "ஃபேஸ்புக்"),
        ("murugan", "முருகன்"),
        ("washington", "வாஷிங்டன்"),
    ];
    for (latin, tamil) in names {
        let sound = Pronunciation::of(latin).unwrap();
        let own = sound.likeness(&stem(tamil));
        assert!(own > 0.4, "{latin}: {own}");
        assert!(sound.initials().any(|initial| tamil.starts_with(initial)));
        assert!(
            Pronunciation::of(tamil).unwrap().initials().any(|initial| latin.starts_with(initial))
        );
        for (_, other) in names.iter().filter(|name| name.0 != latin) {
            assert!(sound.likeness(&stem(other)) < own, "{latin}, {other}");
        }
    }
}

#[test]
fn an_inflected_name_sounds_more_like_itself_than_another_does() {
    let chennai = Pronunciation::of("chennai").unwrap();
    assert!(chennai.likeness(&stem("சென்னையில்")) > chennai.likeness(&stem("சீனா")));
}

#[test]
fn sound_grams_mark_the_edges_of_a_word() {
    assert_eq!(Vec::from_iter(sound_grams("மரம்")), [*b"_mar", *b"mara", *b"aram", *b"ram_"]);
}

//! English: clitics, stop words, spelling variants and stems.

use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};

/// Drops what only punctuates a folded token: `'s`, the dots of `u.s.`, the commas of `1,000`.
pub(super) fn without_punctuation(mut word: String) -> String {
    if let Some((host, "s" | "d" | "m" | "ll" | "re" | "ve")) = word.rsplit_once('\'')
        && !host.is_empty()
    {
        word.truncate(host.len());
    }
    let has_digits = word.contains(|c: char| c.is_ascii_digit());
    word.retain(|c| c != ',' && (c != '.' || has_digits));
    word
}

/// Whether a normal form is an English function word, which says little about a text's subject.
#[rustfmt::skip]
pub fn is_stop_word(normal: &str) -> bool {
    normal.ends_with("n't") || matches!(normal,
        // determiners
        "a" | "an" | "the" | "this" | "that" | "these" | "those" | "all" | "any" | "both" | "each"
        | "either" | "neither" | "some" | "such" | "other" | "no"
        // pronouns
        | "i" | "me" | "my" | "myself" | "we" | "us" | "our" | "ours" | "ourselves" | "you"
        | "your" | "yours" | "yourself" | "he" | "him" | "his" | "himself" | "she" | "her" | "hers"
        | "herself" | "it" | "its" | "itself" | "they" | "them" | "their" | "theirs" | "themselves"
        // question words
        | "what" | "which" | "who" | "whom" | "whose" | "when" | "where" | "why" | "how"
        // auxiliaries
        | "am" | "is" | "are" | "was" | "were" | "be" | "been" | "being" | "have" | "has" | "had"
        | "having" | "do" | "does" | "did" | "doing" | "can" | "cannot" | "could" | "may" | "might"
        | "must" | "shall" | "should" | "will" | "would"
        // prepositions
        | "about" | "among" | "at" | "between" | "by" | "during" | "for" | "from" | "in" | "into"
        | "of" | "on" | "onto" | "through" | "to" | "upon" | "via" | "with" | "within"
        // conjunctions
        | "and" | "or" | "but" | "nor" | "if" | "as" | "because" | "although" | "though" | "while"
        | "whether" | "than" | "so" | "until"
        // adverbs
        | "not" | "also" | "then" | "there" | "here" | "very" | "too" | "thus" | "however"
    )
}

pub(super) fn stem(normal: &str) -> String {
    // Without its apostrophe `won't` would be `wont`.
    if normal.ends_with("n't") {
        return normal.to_owned();
    }
    let mut word = singular(normal).replace('\'', "");
    respell(&mut word);
    Stemmer::create(Algorithm::English).stem(&word).into_owned()
}

/// The common plurals that no suffix rule reaches.
fn singular(word: &str) -> &str {
    match word {
        "men" => "man",
        "women" => "woman",
        "children" => "child",
        "feet" => "foot",
        "teeth" => "tooth",
        "geese" => "goose",
        "mice" => "mouse",
        "wives" => "wife",
        "knives" => "knife",
        "wolves" => "wolf",
        "criteria" => "criterion",
        "phenomena" => "phenomenon",
        _ => word,
    }
}

/// Parts that are spelled two ways wherever they occur.
const VARIANT_PARTS: [(&str, &str); 14] = [
    ("aem", "em"),
    ("aesth", "esth"),
    ("faec", "fec"),
    ("gynaec", "gynec"),
    ("paed", "ped"),
    ("coeli", "celi"),
    ("foet", "fet"),
    ("oedem", "edem"),
    ("oesoph", "esoph"),
    ("oestr", "estr"),
    ("rrhoe", "rrhe"),
    ("sulph", "sulf"),
    ("fibre", "fiber"),
    ("lyz", "lys"),
];

/// The [`letter_pairs`] of each of those, which spare nearly every word the search for it.
static VARIANT_PAIRS: LazyLock<[u64; VARIANT_PARTS.len()]> =
    LazyLock::new(|| VARIANT_PARTS.map(|(part, _)| letter_pairs(part)));

/// A Bloom filter of the pairs of adjacent letters.
fn letter_pairs(word: &str) -> u64 {
    let bit = |&[a, b]: &[u8; 2]| 1 << (a.wrapping_mul(11).wrapping_add(b) % 64);
    word.as_bytes().array_windows().map(bit).fold(0, |bits, bit| bits | bit)
}

const OUR_ENDINGS: [&str; 17] = [
    "", "s", "ed", "ing", "ings", "al", "ally", "able", "ably", "er", "ers", "ite", "ites", "ful",
    "less", "hood", "hoods",
];

const ISE_ENDINGS: [&str; 10] =
    ["e", "es", "ed", "ing", "er", "ers", "able", "ation", "ations", "ational"];

/// Gives British and American spellings one form.
///
/// The result need not be a word (`contour` becomes `contor`), so long as it is no other word
/// and the word's inflections change with it.
fn respell(word: &mut String) {
    let held = letter_pairs(word);
    for ((part, replacement), needed) in VARIANT_PARTS.into_iter().zip(*VARIANT_PAIRS) {
        if held & needed == needed && word.contains(part) {
            *word = word.replace(part, replacement);
        }
    }
    // A syllable must come first: `four` is not `for`.
    if let Some((root, ending)) = word.rsplit_once("our")
        && root.contains(['a', 'e', 'i', 'o', 'u'])
        && OUR_ENDINGS.contains(&ending)
    {
        *word = format!("{root}or{ending}");
    }
    if let Some((root, ending)) = word.rsplit_once("is")
        && takes_ize(root)
        && ISE_ENDINGS.contains(&ending)
    {
        *word = format!("{root}iz{ending}");
    }
    if let Some((root, ending @ ("" | "s"))) = word.rsplit_once("tre") {
        *word = format!("{root}ter{ending}");
    }
    // Snowball parts `analysis` from `analyses`. `basis` is too short to be told from `bases`.
    if let Some(root) = word.strip_suffix("sis")
        && root.len() > 3
    {
        *word = format!("{root}ses");
    }
}

/// Whether `-ise` after this root is the suffix, as it is not in `revise`, `precise` or `noise`.
fn takes_ize(root: &str) -> bool {
    matches!(
        root.as_bytes(),
        [
            ..,
            _,
            b'a' | b'e' | b'i' | b'o' | b'u',
            b'd' | b'g' | b'l' | b'm' | b'n' | b'r' | b's' | b't'
        ] | [.., b'i', b'c']
            | [.., b'r', b'n' | b'g']
            | [.., b'l', b'l']
    )
}

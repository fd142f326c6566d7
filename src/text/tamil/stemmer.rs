//! Strips Tamil suffixes from a word's [sounds](super::sounds), outermost first.
//!
//! A noun is root, plural, case, postposition, clitic. A verb is root, passive, auxiliary, tense,
//! person, and may then inflect as a noun. A stem need not be a word: whatever looks like a
//! suffix goes from every form alike, so கோயில் loses its `il` and so does கோயிலில், twice.

use std::sync::LazyLock;

use super::sounds::is_vowel;

/// One slot of a word. It drops its longest suffix that leaves an acceptable stem.
struct Slot {
    /// Suffixes and what replaces them, by their last sound, longest first.
    rules: Vec<Vec<(&'static [u8], &'static [u8])>>,
    accepts: fn(&[u8]) -> bool,
}

/// In a list of rules, `a` deletes that suffix and `a>b` replaces it, so `a>a` protects it.
macro_rules! slots {
    ($($name:ident, $accepts:expr, $rules:literal;)*) => {$(
        static $name: LazyLock<Slot> = LazyLock::new(|| Slot::new($accepts, $rules));
    )*};
}

slots! {
    CLITIC, is_noun, "um E O EyE avum>a avE>a tAx ttAx>ttAx ntAx>ntAx Avatu";
    POSTPOSITION, is_long,
        "iruntu Aka Axa Akiya Akum uLLa illY avillY>a illAta illAmal iTYyE iTYyil iTYyilAxa ERpa
         pOtu pOl pOla pOxRa ellAm umARu";
    CASE, is_noun,
        "Y il ix ixY ixAl Al OTu uTax uTYya iTam ixatu atu>at kaLatu>kaL ukku ukk ukkuL iRku iRk
         iRkuL ataRku>at ataRk>at ikku>i ikk>i ikkuL>i Ykku>Y Ykk>Y YkkuL>Y ykku>y ykk>y rkku>r
         rkk>r";
    OBLIQUE, |stem| stem.len() > 3, "att>am attu>am";
    PLURAL, |stem| is_noun(stem) || is_root(stem),
        "kaL ukkaL>u AkkaL>A UkkaL>U IkkaL>I GkaL>m RkaL>l TkaL>L";
    CASE_LOOKALIKE, is_noun, "Y il ix Al";
    PERSON, is_long,
        "Ax AL Ar Ex Om Ir Ay at axa axar avar avax avaL amY Atu Ata At Amal alAm
         ixar>i ixAr>i ixAx>i ixAL>i ixEx>i ixOm>i ixa>i";
    // The shortest words in -a that start with a vowel are demonstratives: இந்த is not இந்து.
    PARTICIPLE, |stem| is_long(stem) || is_noun(stem) && !is_vowel(stem[0]), "a";
    AUXILIARY, is_long,
        "uLL irukkiR irukkixR irunt irukk irupp uviTT uviTu uviT ukkoNT ukoNT ukkoLL ukoLL ukkoL";
    PASSIVE, is_long, "appaTT appaT appaTu appaTukiR appaTukixR appaTuv";
    // These also end nouns, such as அறிக்கை and சேமிப்பு, so they go only from a known verb.
    FUTURE, is_root, "pp ikk>i ukk>u Ykk>Y uv>u yv>y lv>l Lv>L zv>z";
    TENSE, is_root, "kiR kixR kkiR kkixR nt ntu tt ttu yt>y ytu>y";
}

impl Slot {
    fn new(accepts: fn(&[u8]) -> bool, list: &'static str) -> Self {
        let mut rules = vec![Vec::new(); 128];
        for rule in list.split_whitespace() {
            let (suffix, replacement) = rule.split_once('>').unwrap_or((rule, ""));
            let suffix = suffix.as_bytes();
            rules[usize::from(suffix[suffix.len() - 1])].push((suffix, replacement.as_bytes()));
        }
        for same_ending in &mut rules {
            same_ending.sort_by_key(|(suffix, _)| std::cmp::Reverse(suffix.len()));
        }
        Self { rules, accepts }
    }

    /// Returns whether a rule applied.
    fn strip(&self, word: &mut Vec<u8>) -> bool {
        let Some(&last) = word.last() else {
            return false;
        };
        for &(suffix, replacement) in &self.rules[usize::from(last)] {
            if word.len() <= suffix.len() || !word.ends_with(suffix) {
                continue;
            }
            let root = word.len() - suffix.len();
            word.truncate(root);
            word.extend_from_slice(replacement);
            if (self.accepts)(word) {
                if replacement.is_empty() && is_vowel(suffix[0]) {
                    drop_glide(word);
                }
                return true;
            }
            word.truncate(root);
            word.extend_from_slice(suffix);
        }
        false
    }
}

fn syllables(word: &[u8]) -> usize {
    word.iter().filter(|&&sound| is_vowel(sound)).count()
}

/// One short syllable, like `kal`. Such a noun doubles its consonant before a vowel (கல்லை), so
/// what follows a single one is no suffix: கடை (shop) is not a case of `kaT`.
fn is_light(word: &[u8]) -> bool {
    match word.iter().position(|&sound| is_vowel(sound)) {
        Some(vowel) => {
            b"aiueo".contains(&word[vowel]) && word.len() <= vowel + 2 && syllables(word) == 1
        }
        None => true,
    }
}

fn is_noun(stem: &[u8]) -> bool {
    stem.len() > 1 && !is_light(stem)
}

fn is_long(stem: &[u8]) -> bool {
    stem.len() > 3 && !is_light(stem)
}

fn is_root(stem: &[u8]) -> bool {
    stem.len() > 2 && syllables(stem) > 0
}

/// Drops the `y` or `v` that kept two vowels apart: வங்கி-ய்-இல்.
fn drop_glide(word: &mut Vec<u8>) {
    if let [_, .., b'i' | b'I' | b'e' | b'E' | b'Y', b'y']
    | [_, .., b'A' | b'u' | b'U' | b'o' | b'O', b'v'] = word[..]
    {
        word.pop();
    }
}

/// Drops the next word's first consonant where it is doubled onto this one: வீட்டுக் கடன்.
fn strip_sandhi(word: &mut Vec<u8>) {
    if let [_, _, .., before, b'k' | b'c' | b't' | b'p'] = word[..]
        && (is_vowel(before) || matches!(before, b'r' | b'y'))
    {
        word.pop();
    }
}

pub(super) fn stem(word: &mut Vec<u8>) {
    strip_sandhi(word);
    for slot in [&CLITIC, &POSTPOSITION, &CASE, &OBLIQUE, &PLURAL, &CASE_LOOKALIKE] {
        slot.strip(word);
    }
    if !strip_am(word) {
        strip_verb_endings(word);
        strip_final_vowel(word);
        undouble(word);
    }
}

/// Reduces a noun in `am` to what it shares with its form before another noun: சட்டம், சட்ட.
fn strip_am(word: &mut Vec<u8>) -> bool {
    match word[..] {
        [_, _, .., b'a', b'm'] => word.truncate(word.len() - 1),
        [_, _, b'T', b'T', b'a'] | [_, _, b'R', b'R', b'a'] => {}
        _ => return false,
    }
    // Short roots keep their vowel and their double consonant: படம் (picture), பட்டம் (title).
    if !is_light(&word[..word.len() - 1]) {
        word.pop();
        drop_glide(word);
        if syllables(word) > 1 || !matches!(word.last(), Some(b'T' | b'R')) {
            undouble(word);
        }
    }
    true
}

fn strip_verb_endings(word: &mut Vec<u8>) {
    let mut is_verb = PERSON.strip(word) || PARTICIPLE.strip(word);
    is_verb |= AUXILIARY.strip(word);
    is_verb |= PASSIVE.strip(word);
    if !(is_verb && FUTURE.strip(word)) {
        TENSE.strip(word);
    }
}

fn strip_final_vowel(word: &mut Vec<u8>) {
    let Some((&vowel, rest)) = word.split_last() else {
        return;
    };
    let drops = match vowel {
        b'u' => rest.len() > 2 || matches!(rest, [_, b'T' | b'R']),
        // இந்தியா is இந்திய before a noun.
        b'A' => is_long(rest),
        // The past participle of verbs like வழங்கு. Shorter words, like வங்கி, are often nouns.
        b'i' => {
            syllables(rest) > 1
                && matches!(
                    rest,
                    [.., b'G' | b'k', b'k']
                        | [.., b'm', b'p']
                        | [.., b't', b't']
                        | [.., b'T', b'T']
                        | [.., b'R', b'R']
                )
        }
        _ => false,
    };
    if drops {
        word.pop();
        drop_glide(word);
    }
}

/// Undoes what a suffix did to the root's last consonant: வீடு, வீட்டில்; செல், சென்ற.
fn undouble(word: &mut Vec<u8>) {
    match word[..] {
        [.., b'k', b'o', b'N', b'T'] => {
            word.truncate(word.len() - 2);
            word.push(b'L');
        }
        [first, vowel @ (b'e' | b'i' | b'o'), b'x', b'R'] => *word = vec![first, vowel, b'l'],
        [_, .., a, b] if a == b && !matches!(a, b'k' | b'p') => word.truncate(word.len() - 1),
        _ => {}
    }
}

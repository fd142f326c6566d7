//! How alike a Latin and a Tamil word sound: *Chennai* and சென்னை.
//!
//! Both are reduced to the sounds that Tamil writing tells apart, and compared by an edit distance
//! in which consonants count most, because English spelling says little about its vowels.

use smallvec::SmallVec;

use super::script::Script;
use super::tamil;

/// Nothing longer is taken for a name.
const MAX_SOUNDS: usize = 24;

/// The distance, per consonant after the first, at which two words are nothing alike.
const TOLERANCE: f32 = 0.4;

type Sounds = SmallVec<u8, MAX_SOUNDS>;

/// English spellings and their sounds, longest first. `g` may be `k` or `s`.
#[rustfmt::skip]
const SPELLINGS: [(&str, &str); 42] = [
    ("ssion", "san"), ("tion", "san"), ("sion", "san"), ("ture", "sar"), ("ight", "ait"),
    ("chr", "kr"), ("chl", "kl"), ("tch", "s"), ("dge", "se"), ("sch", "s"),
    ("ch", "g"), ("sh", "s"), ("th", "t"), ("dh", "t"), ("ph", "p"), ("bh", "p"), ("kh", "k"),
    ("gh", "k"), ("zh", "l"), ("wh", "v"), ("qu", "kv"), ("ce", "se"), ("ci", "si"), ("cy", "si"),
    ("ge", "ge"), ("gi", "gi"), ("gy", "gi"),
    ("ee", "i"), ("oo", "u"), ("ew", "iu"), ("ow", "ov"),
    ("b", "p"), ("f", "p"), ("c", "k"), ("g", "k"), ("q", "k"), ("d", "t"), ("j", "s"), ("z", "s"),
    ("w", "v"), ("x", "ks"), ("y", "i"),
];

/// What the Tamil stemmer may take for a suffix at the end of a name, as with பிரேசில் (Brazil).
const ENDINGS: [&[u8]; 13] =
    [b"il", b"in", b"al", b"an", b"ar", b"er", b"am", b"um", b"at", b"uk", b"k", b"p", b"s"];

/// The sound of a word, for finding it in the other script.
#[derive(Clone, Debug)]
pub struct Pronunciation {
    script: Script,
    sounds: Sounds,
}

impl Pronunciation {
    /// The sound of a Latin or Tamil normal form or stem with two consonants or more.
    pub fn of(word: &str) -> Option<Self> {
        let script = Script::of(word);
        let mut sounds = match script {
            Script::Latin => latin_sounds(word)?,
            Script::Tamil => tamil_sounds(word),
            Script::Number | Script::Other => return None,
        };
        sounds.dedup();
        let consonants = sounds.iter().filter(|&&sound| !is_vowel(sound)).count();
        (consonants > 1 && sounds.len() <= MAX_SOUNDS).then_some(Self { script, sounds })
    }

    /// The letters with which the word may begin in the other script.
    pub fn initials(&self) -> impl Iterator<Item = char> + use<> {
        let (tamil, latin) = match self.sounds[0] {
            b'a' | b'o' => ("அஆஎஏஒஓஔஐ", "aeiou"),
            b'e' | b'i' | b'I' => ("இஈஎஏஐயஅ", "aeiuy"),
            b'u' | b'U' => ("உஊயஅ", "ou"),
            b'k' => ("க", "cgkq"),
            b's' => ("சஜஷஸ", "cgjsz"),
            b'g' => ("கசஜஷ", ""),
            b't' => ("டத", "dt"),
            b'p' => ("பஃ", "bfp"),
            b'v' => ("வ", "vw"),
            b'h' => ("ஹ", "h"),
            b'l' => ("லஇ", "l"),
            b'm' => ("ம", "m"),
            b'n' => ("நஞ", "n"),
            _ => ("ரறஇ", "r"),
        };
        if self.script == Script::Latin { tamil } else { latin }.chars()
    }

    /// How surely a stem of the other script is this word, from 0 to 1.
    pub fn likeness(&self, stem: &str) -> f32 {
        let Some(other) = Self::of(stem).filter(|other| other.script != self.script) else {
            return 0.0;
        };
        let (latin, tamil) = match self.script {
            Script::Latin => (&self.sounds, &other.sounds),
            _ => (&other.sounds, &self.sounds),
        };
        if (consonant_set(latin) ^ consonant_set(tamil)).count_ones() > 2 {
            return 0.0;
        }
        // The longer the words, the less a difference matters, and the less likely a chance match.
        let evidence: f32 =
            tamil.iter().map(|&sound| if is_vowel(sound) { 0.5 } else { 1.0 }).sum();
        (1.0 - distance(latin, tamil) / (TOLERANCE * (evidence - 1.0))).max(0.0)
    }
}

fn latin_sounds(word: &str) -> Option<Sounds> {
    let (mut sounds, mut rest) = (Sounds::new(), word.as_bytes());
    while let Some(first) = rest.first() {
        if !first.is_ascii_lowercase() {
            return None;
        }
        let starts = |(spelling, _): &&(&str, &str)| {
            spelling.as_bytes()[0] == *first && rest.starts_with(spelling.as_bytes())
        };
        let (length, sound) = match SPELLINGS.iter().find(starts) {
            Some((spelling, sound)) => (spelling.len(), sound.as_bytes()),
            None => (1, &rest[..1]),
        };
        sounds.extend(sound);
        rest = &rest[length..];
    }
    Some(sounds)
}

fn tamil_sounds(word: &str) -> Sounds {
    let mut sounds = Sounds::new();
    for sound in tamil::spell(word) {
        match sound {
            b'c' | b'j' => sounds.push(b's'),
            b'G' | b'J' | b'x' => sounds.push(b'n'),
            b'z' => sounds.push(b'l'),
            b'y' => sounds.push(b'i'),
            b'Y' => sounds.extend(*b"ai"),
            b'W' => sounds.extend(*b"au"),
            // Long ī and ū are seldom written for another vowel.
            b'I' | b'U' => sounds.push(sound),
            // The aytham only turns ப into f.
            b'q' => {}
            _ => sounds.push(sound.to_ascii_lowercase()),
        }
    }
    sounds
}

fn is_vowel(sound: u8) -> bool {
    matches!(sound, b'a' | b'e' | b'i' | b'o' | b'u' | b'I' | b'U')
}

fn consonant_set(sounds: &[u8]) -> u32 {
    let consonants = sounds.iter().filter(|&&sound| !is_vowel(sound) && !b"hg".contains(&sound));
    consonants.fold(0, |set, sound| set | 1 << (sound - b'a'))
}

/// The cheapest way to turn the Latin word, or it without an ending, into the Tamil stem.
fn distance(latin: &[u8], tamil: &[u8]) -> f32 {
    // `costs[i]` turns the first `i` Latin sounds into the Tamil ones so far.
    let mut costs = [0.0; MAX_SOUNDS + 1];
    for i in 0..latin.len() {
        costs[i + 1] = costs[i] + omission(latin, i);
    }
    for (j, &sound) in tamil.iter().enumerate() {
        let (mut diagonal, added) = (costs[0], omission(tamil, j));
        costs[0] += added;
        for i in 0..latin.len() {
            let replaced = diagonal + replacement(latin[i], sound);
            diagonal = costs[i + 1];
            costs[i + 1] = replaced.min(diagonal + added).min(costs[i] + omission(latin, i));
        }
    }
    let cuts = (1..latin.len()).filter_map(|cut| match &latin[cut..] {
        ending if ending.iter().all(|&sound| is_vowel(sound)) => Some(costs[cut] + 0.05),
        ending => ENDINGS.contains(&ending).then(|| costs[cut] + 0.3),
    });
    cuts.fold(costs[latin.len()], f32::min)
}

/// The cost of a sound that the other word lacks.
fn omission(word: &[u8], at: usize) -> f32 {
    let after_vowel = at > 0 && is_vowel(word[at - 1]);
    match word[at] {
        sound if is_vowel(sound) && after_vowel => 0.15,
        // Often silent, as in *Facebook*.
        b'e' if at > 0 => 0.1,
        sound if is_vowel(sound) => 0.25,
        b'h' => 0.3,
        b'v' | b'r' if after_vowel => 0.5,
        // Tamil writes j as ட்ஜ and the end of *king* as ங் alone.
        b't' if word.get(at + 1) == Some(&b's') => 0.3,
        b'k' if at > 0 && word[at - 1] == b'n' => 0.3,
        _ => 1.0,
    }
}

fn replacement(latin: u8, tamil: u8) -> f32 {
    match (latin, tamil) {
        _ if latin == tamil => 0.0,
        (b'g', b'k' | b's') | (b'i', b'I') | (b'u', b'U') => 0.0,
        (b'e' | b'o' | b'u', b'a')
        | (b'a' | b'i', b'e')
        | (b'e', b'i')
        | (b'o', b'u')
        | (b'a', b'o') => 0.12,
        _ if is_vowel(latin) && is_vowel(tamil) => 0.35,
        // Sri Lanka writes h as க, and t as ற or ர.
        (b'h', b'k') | (b'k', b'h') | (b'u', b'v') | (b'v', b'u') => 0.3,
        (b't', b'r') | (b'n', b'm') => 0.7,
        _ => 1.2,
    }
}

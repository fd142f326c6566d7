//! What each character means to the tokenizer.

use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

/// The writing system of a token, which decides how it is normalised and stemmed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Script {
    /// Latin letters, perhaps with digits: `café`, `mp3`, `2nd`.
    Latin,
    /// Tamil letters.
    Tamil,
    /// Digits, perhaps with separators: `3.14`, `1,000`.
    Number,
    /// Any other script. Such words are searchable as written.
    Other,
}

impl Script {
    /// The script of one token or of its normal form.
    pub fn of(word: &str) -> Script {
        word.chars()
            .find_map(|c| match Class::of(c) {
                Class::Latin => Some(Script::Latin),
                Class::Tamil => Some(Script::Tamil),
                Class::Spaced | Class::Unspaced => Some(Script::Other),
                _ => None,
            })
            .unwrap_or(Script::Number)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Latin,
    Digit,
    /// A Tamil letter, vowel sign or pulli.
    Tamil,
    /// A letter or digit of another script that puts spaces between words.
    Spaced,
    /// A letter of a script without spaces, which is a token by itself.
    Unspaced,
    /// A combining mark: part of the letter before it.
    Mark,
    /// A soft hyphen, joiner or the like, which neither shows nor ends a word.
    Invisible,
    Separator,
}

impl Class {
    pub(super) fn of(c: char) -> Class {
        match c {
            'a'..='z' | 'A'..='Z' => Class::Latin,
            '0'..='9' | '௦'..='௯' | '₀'..='₉' | '０'..='９' => Class::Digit,
            // U+02BC is a letter to Unicode and an apostrophe to those who type it.
            '\0'..='\x7f' | 'ʼ' => Class::Separator,
            '\u{b82}'..='\u{bd7}' => Class::Tamil,
            _ if is_invisible(c) => Class::Invisible,
            _ => match c.general_category_group() {
                GeneralCategoryGroup::Letter if is_latin(c) => Class::Latin,
                GeneralCategoryGroup::Letter if is_unspaced(c) => Class::Unspaced,
                GeneralCategoryGroup::Letter => Class::Spaced,
                GeneralCategoryGroup::Mark => Class::Mark,
                _ if c.general_category() == GeneralCategory::DecimalNumber => Class::Spaced,
                _ => Class::Separator,
            },
        }
    }
}

/// The characters of a word that a reader can see.
pub(super) fn visible(word: &str) -> impl Iterator<Item = char> {
    word.chars().filter(|&c| !is_invisible(c))
}

fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}'
        | '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}' // variation selectors
    )
}

fn is_latin(letter: char) -> bool {
    matches!(letter,
        'ª' | 'º' | '\u{c0}'..='\u{2af}' | '\u{1e00}'..='\u{1eff}'
        | '\u{212a}' | '\u{212b}' // kelvin and ångström signs
        | '\u{2c60}'..='\u{2c7f}' | '\u{a720}'..='\u{a7ff}'
        | '\u{fb00}'..='\u{fb06}' // ligatures
        | '\u{ff21}'..='\u{ff5a}' // full width
        | '\u{1d400}'..='\u{1d6a3}' // mathematical bold, italic and so on
    )
}

fn is_unspaced(letter: char) -> bool {
    matches!(letter,
        '\u{e00}'..='\u{eff}' // Thai, Lao
        | '\u{1000}'..='\u{109f}' // Myanmar
        | '\u{1780}'..='\u{17ff}' // Khmer
        | '\u{3000}'..='\u{30ff}' | '\u{ff66}'..='\u{ff9d}' // kana
        | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}' // Han
    )
}

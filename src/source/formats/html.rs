//! HTML. Only the tokenizer runs: text needs no tree, and without one no nesting is too deep.

use std::cell::RefCell;
use std::io::Read;

use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{
    BufferQueue, Tag, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer,
};

use super::{Entry, Fields, Sink};
use crate::source::decode::whole;
use crate::source::error::Fault;
use crate::source::values::{one_line, tidy_lines};

/// Elements that may stand inside a word. Every other tag ends one.
const INLINE: [&str; 25] = [
    "a", "abbr", "b", "bdi", "big", "cite", "code", "del", "dfn", "em", "font", "i", "ins", "kbd",
    "mark", "s", "samp", "small", "span", "strong", "sub", "tt", "u", "var", "wbr",
];
const META_FIELDS: [&str; 4] = ["description", "author", "keywords", "date"];

pub(super) fn read(text: impl Read, sink: &mut dyn Sink) -> Result<(), Fault> {
    let page = Page::parse(&whole(text)?);
    let title = if page.title.trim().is_empty() { page.heading } else { page.title };
    let mut entry = Entry::whole_file(one_line(&title), tidy_lines(&page.text));
    entry.fields.extend(page.meta);
    Ok(sink.entry(entry)?)
}

/// The visible text of a piece of HTML.
pub(super) fn text(html: &str) -> String {
    Page::parse(html).text
}

#[derive(Default)]
struct Page {
    title: String,
    /// The first `h1`.
    heading: String,
    text: String,
    meta: Fields,
    target: Target,
    in_heading: bool,
    /// Open `svg` and `template` elements; a title in them is not the page's.
    svg_depth: usize,
    template_depth: usize,
}

/// Where characters go.
#[derive(Clone, Copy, Default)]
enum Target {
    #[default]
    Text,
    Title,
    Nowhere,
}

impl Page {
    fn parse(html: &str) -> Self {
        let tokenizer = Tokenizer::new(Builder::default(), Default::default());
        let input = BufferQueue::default();
        input.push_back(html.into());
        // It pauses only if the sink asks.
        let _ = tokenizer.feed(&input);
        tokenizer.end();
        tokenizer.sink.0.into_inner()
    }

    fn characters(&mut self, characters: &str) {
        match self.target {
            Target::Title => self.title.push_str(characters),
            Target::Text if self.template_depth == 0 => {
                // A line break in the source is only a space on the page.
                self.text.push_str(&characters.replace('\n', " "));
                if self.in_heading {
                    self.heading.push_str(characters);
                }
            }
            _ => {}
        }
    }

    /// Returns how to tokenize the element's content, if not as HTML.
    fn tag(&mut self, tag: &Tag) -> Option<RawKind> {
        let opens = tag.kind == TagKind::StartTag && !tag.self_closing;
        let nest = |depth: usize| match tag.kind {
            TagKind::StartTag => depth + usize::from(opens),
            TagKind::EndTag => depth.saturating_sub(1),
        };
        self.target = Target::Text;
        if !INLINE.contains(&&*tag.name) {
            self.characters(" ");
            self.text.push('\n');
        }
        let (target, kind) = match &*tag.name {
            "title" if opens && self.svg_depth == 0 && self.title.is_empty() => {
                (Target::Title, RawKind::Rcdata)
            }
            "textarea" if opens => (Target::Text, RawKind::Rcdata),
            "script" if opens => (Target::Nowhere, RawKind::ScriptData),
            "style" | "iframe" | "noembed" | "noframes" if opens => {
                (Target::Nowhere, RawKind::Rawtext)
            }
            name => {
                match name {
                    "h1" => self.in_heading = opens && self.heading.trim().is_empty(),
                    "svg" => self.svg_depth = nest(self.svg_depth),
                    "template" => self.template_depth = nest(self.template_depth),
                    "img" => self.characters(&format!("{} ", attribute(tag, "alt"))),
                    "meta" => self.meta(tag),
                    _ => {}
                }
                return None;
            }
        };
        self.target = target;
        Some(kind)
    }

    fn meta(&mut self, tag: &Tag) {
        let (name, content) = (attribute(tag, "name").to_lowercase(), attribute(tag, "content"));
        if META_FIELDS.contains(&&*name) && self.meta.iter().all(|field| field.0 != name) {
            self.meta.push((name, one_line(content).into()));
        }
    }
}

fn attribute<'a>(tag: &'a Tag, name: &str) -> &'a str {
    let found = tag.attrs.iter().find(|attribute| &*attribute.name.local == name);
    found.map_or("", |attribute| &attribute.value)
}

#[derive(Default)]
struct Builder(RefCell<Page>);

impl TokenSink for Builder {
    type Handle = ();

    fn process_token(&self, token: Token, _line: u64) -> TokenSinkResult<()> {
        let mut page = self.0.borrow_mut();
        match token {
            Token::CharacterTokens(characters) => page.characters(&characters),
            Token::TagToken(tag) => {
                return page.tag(&tag).map_or(TokenSinkResult::Continue, TokenSinkResult::RawData);
            }
            _ => {}
        }
        TokenSinkResult::Continue
    }
}

//! Markdown: the text without its markup, and the fields of its front matter.

use std::io::Read;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use serde_json::Value;

use super::{Entry, Fields, Sink, html};
use crate::source::decode::whole;
use crate::source::document::position;
use crate::source::error::Fault;
use crate::source::values::{Typing, one_line, tidy_lines};

pub(super) fn read(text: impl Read, sink: &mut dyn Sink) -> Result<(), Fault> {
    let markdown = whole(text)?;
    let (mut fields, body) = front_matter(&markdown).unwrap_or((Fields::new(), &markdown));
    let (mut text, heading) = render(body);
    if let (None, Some(heading)) = (position(&fields, "title"), heading) {
        fields.push(("title".into(), one_line(text.drain(heading).as_str()).into()));
    }
    fields.insert(0, ("text".into(), tidy_lines(&text).into()));
    Ok(sink.entry(Entry { line: None, fields, typing: Typing::Cells })?)
}

/// The text, and where its title is: a heading that opens it, or else the first of level 1.
fn render(markdown: &str) -> (String, Option<std::ops::Range<usize>>) {
    let extensions =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_FOOTNOTES;
    let (mut text, mut html_block) = (String::new(), String::new());
    let (mut title, mut start) = (None, None);
    for event in Parser::new_ext(markdown, extensions | Options::ENABLE_TASKLISTS) {
        match event {
            Event::Text(part) | Event::Code(part) => text.push_str(&part),
            Event::Html(part) => html_block.push_str(&part),
            Event::InlineHtml(tag) => text.push_str(&html::text(&tag)),
            Event::End(TagEnd::HtmlBlock) => {
                text.push_str(&html::text(&(std::mem::take(&mut html_block) + "<p>")))
            }
            Event::Start(Tag::Heading { level, .. }) if title.is_none() => {
                start =
                    (level == HeadingLevel::H1 || text.trim_end().is_empty()).then_some(text.len());
            }
            Event::End(TagEnd::Heading(_)) => {
                title = title.or(start.map(|start| start..text.len()));
                text.push('\n');
            }
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Link { .. })
            | Event::End(
                TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link,
            ) => {}
            Event::SoftBreak => text.push(' '),
            _ => text.push('\n'),
        }
    }
    (text, title)
}

/// The flat part of YAML or TOML front matter (`key: value`, and lists), and the rest of the file.
fn front_matter(markdown: &str) -> Option<(Fields, &str)> {
    let mut lines = markdown.split_inclusive('\n');
    let first = lines.next()?;
    let separator = match first.trim_end() {
        "---" => ':',
        "+++" => '=',
        _ => return None,
    };
    let (mut fields, mut length) = (Fields::new(), first.len());
    for line in lines {
        length += line.len();
        let content = line.trim();
        if content == first.trim_end() || content == "..." {
            return (!fields.is_empty()).then(|| (fields, &markdown[length..]));
        }
        if content.is_empty() || content.starts_with('#') {
            continue;
        }
        if line.starts_with([' ', '\t', '-', '[', ']']) {
            continue_value(&mut fields.last_mut()?.1, content);
        } else {
            // Anything else is prose between two rules.
            let (name, value) = content.split_once(separator)?;
            fields.push((name.trim().to_owned(), first_value(value.trim())));
        }
    }
    None
}

fn first_value(text: &str) -> Value {
    match text.strip_circumfix('[', ']') {
        Some(items) => serde_json::from_str(text).unwrap_or_else(|_| {
            items.split(',').map(unquote).filter(|item| !item.is_empty()).collect()
        }),
        None if matches!(text, "|" | ">" | "|-" | ">-") => "".into(),
        None => unquote(text).into(),
    }
}

fn continue_value(value: &mut Value, line: &str) {
    match (&mut *value, line.strip_prefix("- ")) {
        (Value::Array(items), item) => items.push(unquote(item.unwrap_or(line)).into()),
        (Value::String(text), Some(item)) if text.is_empty() => *value = vec![unquote(item)].into(),
        (Value::String(text), _) if text.is_empty() => text.push_str(line),
        (Value::String(text), _) => text.extend([" ", line]),
        _ => {}
    }
}

fn unquote(text: &str) -> String {
    let text = text.trim();
    let single = text.strip_circumfix('\'', '\'');
    let single = single.map(|inner| inner.replace("''", "'"));
    single.or_else(|| serde_json::from_str(text).ok()).unwrap_or_else(|| text.to_owned())
}

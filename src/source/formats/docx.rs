//! Word documents: the body, then notes, headers and footers.

use std::io::BufRead;

use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};

use super::office::{self, Archive, damaged};
use super::{Entry, Sink, is_placeholder_title};
use crate::source::decode::decode;
use crate::source::error::{Cause, Fault};
use crate::source::limits::RECORD_BYTES;
use crate::source::values::{one_line, tidy_lines};

const PARTS: [&str; 5] =
    ["word/document", "word/footnotes", "word/endnotes", "word/header", "word/footer"];

pub(super) fn read(bytes: &[u8], sink: &mut dyn Sink) -> Result<(), Fault> {
    let mut archive = office::open(bytes, "docx")?;
    let names: Vec<String> = archive.file_names().flatten().map(Into::into).collect();
    if !names.iter().any(|name| name.starts_with(PARTS[0])) {
        return Err(damaged("docx", "it has no word/document.xml"));
    }
    let mut content = Content::default();
    for part in PARTS.into_iter().chain(["docProps/core"]) {
        for name in names.iter().filter(|name| name.starts_with(part) && name.ends_with(".xml")) {
            content.read_part(&mut archive, name)?;
        }
    }
    let title = match content.heading {
        Some(heading) if is_placeholder_title(&content.title) => {
            content.text.drain(heading).collect()
        }
        _ if is_placeholder_title(&content.title) => String::new(),
        _ => content.title,
    };
    Ok(sink.entry(Entry::whole_file(one_line(&title), tidy_lines(&content.text)))?)
}

#[derive(Default)]
struct Content {
    text: String,
    /// From the document's properties.
    title: String,
    /// The first paragraph in the style of a title or of a top heading.
    heading: Option<std::ops::Range<usize>>,
    heading_start: Option<usize>,
    in_text: bool,
    in_title: bool,
    /// Open elements that repeat text: the fallback of a drawing, the old place of a move.
    copies: usize,
}

impl Content {
    fn read_part(&mut self, archive: &mut Archive, name: &str) -> Result<(), Fault> {
        let part = archive.by_name(name).map_err(|error| damaged("docx", error))?;
        self.read_xml(decode(part, None)?).map_err(|error| damaged("docx", error))?;
        if self.text.len() + self.title.len() > RECORD_BYTES {
            return Err(Cause::record_too_large().into());
        }
        Ok(())
    }

    fn read_xml(&mut self, xml: impl BufRead) -> quick_xml::Result<()> {
        let mut reader = quick_xml::Reader::from_reader(xml);
        reader.config_mut().expand_empty_elements = true;
        let mut buffer = Vec::new();
        while self.text.len() <= RECORD_BYTES {
            match reader.read_event_into(&mut buffer)? {
                Event::Start(element) => self.start(&element),
                Event::End(element) => self.end(element.local_name().as_ref()),
                Event::Text(text) => self.characters(&text),
                Event::CData(text) => self.characters(&text),
                Event::GeneralRef(name) => match name.resolve_char_ref()? {
                    Some(character) => self.characters(character.encode_utf8(&mut [0; 4])),
                    None => self.characters(resolve_predefined_entity(&name).unwrap_or(" ")),
                },
                Event::Eof => break,
                _ => {}
            }
            buffer.clear();
        }
        Ok(())
    }

    fn start(&mut self, element: &BytesStart) {
        match element.local_name().as_ref() {
            "t" => self.in_text = true,
            "title" => self.in_title = true,
            "Fallback" | "moveFrom" => self.copies += 1,
            "tab" => self.text.push(' '),
            "p" | "br" | "cr" => self.text.push('\n'),
            "noBreakHyphen" => self.text.push('-'),
            "pStyle" if self.heading.is_none() => {
                let mut values = element.attributes().flatten().map(|attribute| attribute.value);
                if values.any(|style| style == "Title" || style == "Heading1") {
                    self.heading_start = Some(self.text.len());
                }
            }
            _ => {}
        }
    }

    fn end(&mut self, name: &str) {
        (self.in_text, self.in_title) = (false, false);
        match name {
            "Fallback" | "moveFrom" => self.copies = self.copies.saturating_sub(1),
            "p" => {
                let start = self
                    .heading_start
                    .take()
                    .filter(|&start| !self.text[start..].trim().is_empty());
                self.heading = self.heading.take().or(start.map(|start| start..self.text.len()));
                self.text.push('\n');
            }
            _ => {}
        }
    }

    fn characters(&mut self, characters: &str) {
        if self.in_title {
            self.title.push_str(characters);
        } else if self.in_text && self.copies == 0 {
            self.text.push_str(characters);
        }
    }
}

//! The text of PDF files.

mod isolate;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::Sender;

use foldhash::HashSet;
use pdf_extract::{Dictionary, Document, ObjectId, OutputError, PlainTextOutput};
use serde::{Deserialize, Serialize};

use super::{Entry, Sink, is_placeholder_title, plain};
use crate::source::error::{Cause, Fault};
use crate::source::limits::RECORD_BYTES;
use crate::source::values::{one_line, tidy_lines};
pub use isolate::isolate_pdf_reading;

#[derive(Default, Serialize, Deserialize)]
struct Extract {
    title: String,
    text: String,
    unreadable_pages: Vec<u32>,
}

/// The extract, or the reason why there is none.
type Outcome = Result<Extract, String>;

pub(super) fn read(bytes: Vec<u8>, sink: &mut dyn Sink) -> Result<(), Fault> {
    if let Some(known) = sink.recall(&bytes) {
        return Ok(sink.entry(Entry::whole_file(known.title, known.text))?);
    }
    let Extract { title, text, unreadable_pages } = isolate::run(bytes)?.map_err(unreadable)?;
    if text.len() > RECORD_BYTES {
        return Err(Cause::record_too_large().into());
    }
    if !unreadable_pages.is_empty() {
        let listed = &unreadable_pages[..unreadable_pages.len().min(10)];
        let reason = format!("{} of its pages failed: {listed:?}", unreadable_pages.len());
        if text.trim().is_empty() {
            return Err(unreadable(reason));
        }
        sink.fail(unreadable(reason + "; the others were read"))?;
    } else if text.trim().is_empty() {
        sink.note(None, "the PDF holds no text; if it is a scan, run OCR on it first".into())?;
    }
    let text = join_broken_words(&text);
    let (title, text) = match is_placeholder_title(&title) {
        true => plain::split_title(&text).unwrap_or(("", &text)),
        false => (&*title, &*text),
    };
    Ok(sink.entry(Entry::whole_file(one_line(title), tidy_lines(text)))?)
}

fn unreadable(reason: String) -> Fault {
    Fault::malformed(None, format!("not a readable PDF ({reason}); save it again, or as text"))
}

/// Sends a step for each page, and stops if no one is waiting for it.
fn extract(bytes: &[u8], steps: &Sender<()>) -> Outcome {
    // This also decrypts a file that opens without a password.
    let mut pdf = Document::load_mem(bytes).map_err(|error| error.to_string())?;
    if pdf.is_encrypted() {
        return Err("it is protected by a password".into());
    }
    let pages = pdf.get_pages();
    if pages.is_empty() {
        return Err("it has no pages".into());
    }
    let mut extract = Extract { title: title(&pdf).unwrap_or_default(), ..Extract::default() };
    for (number, page) in pages {
        if steps.send(()).is_err() || extract.text.len() > RECORD_BYTES {
            break;
        }
        let read = AssertUnwindSafe(|| extract_page(&mut pdf, page, &mut extract.text));
        if !matches!(catch_unwind(read), Ok(Ok(()))) {
            extract.unreadable_pages.push(number);
        }
        extract.text.push('\n');
    }
    Ok(extract)
}

/// The extractor walks the whole page tree to find a page, which would take quadratic time. So it
/// is given a tree of that page alone. The page still inherits from its own parents.
fn extract_page(pdf: &mut Document, page: ObjectId, text: &mut String) -> Result<(), OutputError> {
    let tree = pdf.add_object(Dictionary::from_iter([("Kids", vec![page.into()].into())]));
    pdf.catalog_mut()?.set("Pages", tree);
    pdf_extract::output_doc(pdf, &mut PlainTextOutput::new(text))
}

fn title(pdf: &Document) -> Result<String, pdf_extract::Error> {
    let info = pdf.trailer.get_deref(b"Info", pdf)?.as_dict()?;
    pdf_extract::decode_text_string(info.get_deref(b"Title", pdf)?)
}

/// Undoes hyphenation at the ends of lines. The hyphen stays, as in `well-known`, if the text has
/// both halves as words of their own and never the joined word.
fn join_broken_words(text: &str) -> String {
    let is_gap = |c: char| !c.is_alphabetic();
    let pieces: Vec<_> = text.split("-\n").collect();
    let inner = pieces.iter().map(|piece| piece.trim_matches(char::is_alphabetic));
    let words: HashSet<_> = inner.flat_map(|piece| piece.split(is_gap)).collect();
    let mut joined = String::with_capacity(text.len());
    for (index, piece) in pieces.iter().enumerate() {
        joined.push_str(piece);
        let Some(next) = pieces.get(index + 1) else {
            break;
        };
        let head = piece.rsplit(is_gap).next().unwrap_or_default();
        let tail = next.split(is_gap).next().unwrap_or_default();
        let is_compound = words.contains(head)
            && words.contains(tail)
            && !words.contains(&*[head, tail].concat());
        if head.is_empty() || !tail.starts_with(char::is_lowercase) || is_compound {
            joined.push_str("-\n");
        }
    }
    joined
}

//! The text of PDF files.
//!
//! On broken files the extractor panics, loops, overflows its stack or allocates without end.
//! A thread contains the first two, and only a child process contains all four.

use std::collections::HashSet;
use std::io::{self, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Instant;

use pdf_extract::{Document, PlainTextOutput};
use serde::{Deserialize, Serialize};

use super::{Entry, Sink, is_placeholder_title, plain};
use crate::source::error::{Cause, Fault};
use crate::source::limits::{PDF_STEP_TIME, PDF_TIME, RECORD_BYTES};
use crate::source::values::{one_line, tidy_lines};

/// Set in the child process.
const CHILD_VARIABLE: &str = "PORUL_PDF_CHILD";
const STACK_BYTES: usize = 64 << 20;

static ISOLATED: AtomicBool = AtomicBool::new(false);

/// Has each PDF read by a child process of this program, so that no file can crash it.
///
/// Call this first in `main`: in the child it does the reading and never returns. A program that
/// does not call it reads PDFs on a thread, which survives panics and gives up on endless loops,
/// but not a stack overflow or a lack of memory.
pub fn isolate_pdf_reading() {
    if std::env::var_os(CHILD_VARIABLE).is_some() {
        std::process::exit(i32::from(serve_parent().is_err()));
    }
    ISOLATED.store(true, Ordering::Relaxed);
}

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
    let outcome =
        if ISOLATED.load(Ordering::Relaxed) { in_child(&bytes) } else { on_thread(bytes) };
    let Extract { title, text, unreadable_pages } = outcome?.map_err(unreadable)?;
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

fn in_child(bytes: &[u8]) -> io::Result<Outcome> {
    let mut command = Command::new(std::env::current_exe()?);
    command.env(CHILD_VARIABLE, "1").stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.stderr(Stdio::null()).spawn()?;
    // The child takes all its input before it writes, and keeps its own deadlines.
    let sent = child.stdin.take().map(|mut stdin| stdin.write_all(bytes));
    let output = child.wait_with_output()?;
    let answer = sent.and_then(|_| serde_json::from_slice(&output.stdout).ok());
    Ok(answer.unwrap_or_else(|| Err("reading it crashed or ran out of memory".into())))
}

fn serve_parent() -> io::Result<()> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    #[cfg(unix)]
    limit_resources(crate::source::limits::PDF_MEMORY_BYTES + 2 * bytes.len());
    let mut stdout = io::stdout();
    stdout.write_all(&serde_json::to_vec(&on_thread(bytes)?)?)?;
    stdout.flush()
}

#[cfg(unix)]
fn limit_resources(memory: usize) {
    for (resource, limit) in [(libc::RLIMIT_DATA, memory as libc::rlim_t), (libc::RLIMIT_CORE, 0)] {
        // SAFETY: the pointer is valid for the call. It fails only if the limit is lower already.
        unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: limit, rlim_max: limit }) };
    }
}

/// Waits for the extractor as long as it makes progress.
fn on_thread(bytes: Vec<u8>) -> io::Result<Outcome> {
    let (sender, steps) = channel();
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    let thread = thread.spawn(move || extract(&bytes, &sender))?;
    let start = Instant::now();
    loop {
        match steps.recv_timeout(PDF_STEP_TIME) {
            Ok(()) if start.elapsed() < PDF_TIME => {}
            Err(RecvTimeoutError::Disconnected) => {
                return Ok(thread.join().unwrap_or_else(|_| Err("its structure is broken".into())));
            }
            _ => {
                return Ok(Err(format!("gave up after {} seconds", start.elapsed().as_secs())));
            }
        }
    }
}

fn extract(bytes: &[u8], steps: &Sender<()>) -> Outcome {
    // This also decrypts a file that opens without a password.
    let pdf = Document::load_mem(bytes).map_err(|error| error.to_string())?;
    if pdf.is_encrypted() {
        return Err("it is protected by a password".into());
    }
    let pages = pdf.get_pages();
    if pages.is_empty() {
        return Err("it has no pages".into());
    }
    let mut extract = Extract { title: title(&pdf).unwrap_or_default(), ..Extract::default() };
    for page in pages.into_keys() {
        if steps.send(()).is_err() || extract.text.len() > RECORD_BYTES {
            break;
        }
        let mut output = PlainTextOutput::new(&mut extract.text);
        let read = AssertUnwindSafe(|| pdf_extract::output_doc_page(&pdf, &mut output, page));
        if !matches!(catch_unwind(read), Ok(Ok(()))) {
            extract.unreadable_pages.push(page);
        }
        extract.text.push('\n');
    }
    Ok(extract)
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

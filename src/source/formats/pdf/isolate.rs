//! Contains the extractor, which on broken files panics, loops, overflows its stack or allocates
//! without end. A thread contains the first two, and only a child process all four.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Instant;

use super::{Outcome, extract};
use crate::source::limits::{PDF_STEP_TIME, PDF_TIME};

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

pub(super) fn run(bytes: Vec<u8>) -> io::Result<Outcome> {
    if ISOLATED.load(Ordering::Relaxed) { in_child(&bytes) } else { on_thread(bytes) }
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

//! What Ctrl-C does to the commands that write. It ends them at once, with a tidy terminal.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use indicatif::ProgressBar;

use super::style::say;

/// Held from an interrupt until the process ends.
static ENDING: Mutex<()> = Mutex::new(());

fn on_interrupt(bar: ProgressBar, tidy: impl Fn() + Send + 'static) {
    let stop = move || {
        let _ending = ENDING.lock();
        bar.finish_and_clear();
        tidy();
        std::process::exit(130);
    };
    // Without a handler Ctrl-C still ends the process.
    ctrlc::set_handler(stop).ok();
}

/// Stopping is safe at any moment: a commit is one rename, and the next writer sweeps up.
pub fn keep_last_commit(bar: ProgressBar) {
    on_interrupt(bar, || say("Interrupted; the index keeps its last commit."));
}

/// A temporary folder that is removed at Ctrl-C too.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new(bar: ProgressBar) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("porul-").tempdir()?;
        let path = PathBuf::from(folder.path());
        // Other threads may add files until the folder is gone.
        let is_refilled = |error: io::Error| error.kind() == io::ErrorKind::DirectoryNotEmpty;
        on_interrupt(bar, move || while std::fs::remove_dir_all(&path).is_err_and(is_refilled) {});
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

impl Drop for Scratch {
    /// Work that fails because an interrupt took its folder must not report that as its error.
    fn drop(&mut self) {
        drop(ENDING.lock());
    }
}

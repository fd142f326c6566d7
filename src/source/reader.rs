//! Reads files on a few threads, and hands their events over in the order of the files.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::{self, JoinHandle};

use super::error::Error;
use super::file::{self, Job, Recall};
use super::walk::{Input, Listing};
use super::{Event, Options};

const MAX_THREADS: usize = 4;
/// Events cross between threads in batches, and small files are dealt out in groups, of this size.
const BATCH_ITEMS: usize = 256;
const BATCH_BYTES: usize = 512 << 10;

/// Starts reading files, folders and `-` (standard input). An input that does not exist is an
/// error; what goes wrong later is an [`Event::Failed`], and reading goes on.
pub fn read(inputs: &[PathBuf], options: &Options) -> Result<Reader, Error> {
    read_with_recall(inputs, options, Arc::new(|_, _| None))
}

pub(crate) fn read_with_recall(
    inputs: &[PathBuf],
    options: &Options,
    recall: Arc<Recall>,
) -> Result<Reader, Error> {
    let Listing { roots, files, failures, .. } = Listing::new(inputs, options)?;
    let progress = Progress { read: Arc::default(), total: files.iter().map(|f| f.size).sum() };
    let named_files = files.iter().filter(|file| file.path != Path::new("-"));
    let sources = named_files.map(|file| file.source().into()).collect();
    let job = Arc::new(Job { options: options.clone(), bytes_read: progress.read.clone(), recall });
    let groups = group(files);
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let mut shares: Vec<Vec<_>> =
        (0..cores.min(MAX_THREADS).min(groups.len())).map(|_| Vec::new()).collect();
    let (group_count, thread_count) = (groups.len(), shares.len());
    for (index, group) in groups.into_iter().enumerate() {
        shares[index % thread_count].push(group);
    }
    let spawn = |share| {
        let (sender, batches) = sync_channel(1);
        let outbox = Outbox { sender, events: Vec::new(), bytes: 0 };
        let job = job.clone();
        let thread = thread::spawn(move || read_share(share, &job, outbox));
        Worker { batches, thread }
    };
    let workers = shares.into_iter().map(spawn).collect();
    let events = failures.into_iter().map(Event::Failed).collect::<Vec<_>>().into_iter();
    Ok(Reader { roots, files: sources, progress, workers, groups: 0..group_count, events })
}

/// The events of some inputs. Dropping it stops the reading.
pub struct Reader {
    roots: Vec<PathBuf>,
    files: Vec<Arc<str>>,
    progress: Progress,
    workers: Vec<Worker>,
    /// The groups of files still to come.
    groups: std::ops::Range<usize>,
    events: std::vec::IntoIter<Event>,
}

impl Reader {
    /// A handle that follows the reading from any thread.
    pub fn progress(&self) -> Progress {
        self.progress.clone()
    }

    /// The files and folders that were named, as canonical paths.
    pub(crate) fn roots(&self) -> &[PathBuf] {
        &self.roots
    }

    /// The [source](super::Record::source) of every file that will be read.
    pub(crate) fn files(&self) -> &[Arc<str>] {
        &self.files
    }
}

impl Iterator for Reader {
    type Item = Event;

    fn next(&mut self) -> Option<Event> {
        while self.events.len() == 0 && !self.groups.is_empty() {
            let worker = self.groups.start % self.workers.len();
            let Ok(batch) = self.workers[worker].batches.recv() else {
                // Ending quietly would pass for the end of the input.
                let panic = self.workers.swap_remove(worker).thread.join();
                std::panic::resume_unwind(panic.expect_err("a worker sends all its groups"));
            };
            self.groups.start += usize::from(batch.ends_group);
            self.events = batch.events.into_iter();
        }
        self.events.next()
    }
}

/// How far reading has come, in bytes as they are on disk.
#[derive(Clone, Debug)]
pub struct Progress {
    read: Arc<AtomicU64>,
    total: u64,
}

impl Progress {
    /// The bytes read so far.
    pub fn bytes_read(&self) -> u64 {
        self.read.load(Ordering::Relaxed)
    }

    /// The size of all files. Standard input counts as 0.
    pub fn total_bytes(&self) -> u64 {
        self.total
    }
}

struct Worker {
    batches: Receiver<Batch>,
    thread: JoinHandle<io::Result<()>>,
}

struct Batch {
    events: Vec<Event>,
    ends_group: bool,
}

fn group(files: Vec<Input>) -> Vec<Vec<Input>> {
    let (mut groups, mut bytes) = (Vec::<Vec<Input>>::new(), 0);
    for file in files {
        bytes += file.size;
        match groups.last_mut() {
            Some(group) if group.len() < BATCH_ITEMS && bytes < BATCH_BYTES as u64 => {
                group.push(file)
            }
            _ => {
                bytes = file.size;
                groups.push(vec![file]);
            }
        }
    }
    groups
}

/// Collects events into batches. Sending fails once the [`Reader`] is gone.
struct Outbox {
    sender: SyncSender<Batch>,
    events: Vec<Event>,
    bytes: usize,
}

impl Outbox {
    fn push(&mut self, event: Event) -> io::Result<()> {
        if self.events.len() >= BATCH_ITEMS || self.bytes >= BATCH_BYTES {
            self.send(false)?;
        }
        if let Event::Record(record) = &event {
            self.bytes += record.document.text.len();
        }
        self.events.push(event);
        Ok(())
    }

    fn send(&mut self, ends_group: bool) -> io::Result<()> {
        self.bytes = 0;
        let batch = Batch { events: std::mem::take(&mut self.events), ends_group };
        self.sender.send(batch).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

fn read_share(groups: Vec<Vec<Input>>, job: &Job, mut outbox: Outbox) -> io::Result<()> {
    for group in groups {
        for input in group {
            file::read(input, job, &mut |event| outbox.push(event))?;
        }
        outbox.send(true)?;
    }
    Ok(())
}

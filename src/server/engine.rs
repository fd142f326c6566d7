//! Runs library calls on the index's latest commit, on a fixed set of threads behind a bounded queue.

use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use axum::http::StatusCode;
use tokio::sync::oneshot;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use super::reply::{Failure, Reply};
use crate::index::{self, Index};
use crate::rank::{Options, Searcher};

/// How many requests may wait for a thread, and for how long, before they are refused.
const MAX_WAITING: usize = 128;
const MAX_WAIT: Duration = Duration::from_secs(2);

/// Whoever takes the work out decides its fate: a thread does it, or its request gives up.
type Job = Mutex<Option<Box<dyn FnOnce(&mut Searcher) + Send>>>;

pub struct Engine {
    pub defaults: Options,
    commits: Arc<Commits>,
    /// The request owns its job, so a client that hangs up while it waits costs no work.
    queue: SyncSender<Weak<Job>>,
}

impl Engine {
    /// The threads end when the engine is dropped.
    pub fn open(folder: &Path, threads: usize, defaults: Options) -> index::Result<Self> {
        let commits = Arc::new(Commits {
            folder: folder.into(),
            current: Mutex::new(Snapshot::open(folder)?),
        });
        let (queue, jobs) = sync_channel(MAX_WAITING);
        let jobs = Arc::new(Mutex::new(jobs));
        let cores = std::thread::available_parallelism().ok();
        for _ in 0..NonZero::new(threads).or(cores).map_or(1, NonZero::get) {
            let (commits, jobs) = (commits.clone(), jobs.clone());
            std::thread::spawn(move || work_through(&jobs, &commits));
        }
        Ok(Self { defaults, commits, queue })
    }

    /// Does `work` when its turn comes, or refuses it if that is too far off.
    pub async fn run(&self, work: impl FnOnce(&mut Searcher) -> Reply + Send + 'static) -> Reply {
        let (sender, mut receiver) = oneshot::channel();
        let job: Arc<Job> = Arc::new(Mutex::new(Some(Box::new(|searcher| {
            sender.send(work(searcher)).ok();
        }))));
        self.queue.try_send(Arc::downgrade(&job)).map_err(|_| Failure::overloaded())?;
        let reply = match timeout(MAX_WAIT, &mut receiver).await {
            Ok(reply) => reply,
            Err(_) if lock(&job).take().is_some() => return Err(Failure::overloaded()),
            Err(_) => receiver.await,
        };
        reply.map_err(|_| Failure::internal("a fault in Porul ended this request"))?
    }

    /// Fails if the folder's latest commit cannot be read. It does not wait for a turn.
    pub async fn check(&self) -> Result<(), Failure> {
        let commits = self.commits.clone();
        let checked = spawn_blocking(move || commits.latest()?.index.ensure_intact());
        checked
            .await
            .map_err(Failure::internal)?
            .map_err(|cause| Failure::new(StatusCode::SERVICE_UNAVAILABLE, cause))
    }
}

fn work_through(jobs: &Mutex<Receiver<Weak<Job>>>, commits: &Commits) {
    let next = || lock(jobs).recv().ok();
    for work in std::iter::from_fn(next).filter_map(|job| lock(&*job.upgrade()?).take()) {
        // A panic loses one reply and one searcher, and not the thread.
        catch_unwind(AssertUnwindSafe(|| commits.with_searcher(work))).ok();
    }
}

/// Follows an index's folder from one commit to the next.
struct Commits {
    folder: PathBuf,
    current: Mutex<Arc<Snapshot>>,
}

impl Commits {
    fn with_searcher(&self, work: impl FnOnce(&mut Searcher)) {
        // While the folder is being replaced, the commit that is open still answers.
        let snapshot = self.latest().unwrap_or_else(|_| lock(&self.current).clone());
        let idle = lock(&snapshot.idle).pop();
        let mut searcher = idle.unwrap_or_else(|| Searcher::new(&snapshot.index));
        work(&mut searcher);
        lock(&snapshot.idle).push(searcher);
    }

    /// Looking costs one small read, and lets a client search for what it has just indexed.
    fn latest(&self) -> index::Result<Arc<Snapshot>> {
        let seen = lock(&self.current).clone();
        if seen.is_latest() {
            return Ok(seen);
        }
        let mut current = lock(&self.current);
        if !current.is_latest() {
            *current = Snapshot::open(&self.folder)?;
        }
        Ok(current.clone())
    }
}

/// One commit, and its searchers that are not in use.
struct Snapshot {
    index: Index,
    idle: Mutex<Vec<Searcher>>,
}

impl Snapshot {
    fn open(folder: &Path) -> index::Result<Arc<Self>> {
        Ok(Arc::new(Self { index: Index::open(folder)?, idle: Mutex::default() }))
    }

    fn is_latest(&self) -> bool {
        self.index.is_latest().unwrap_or(false)
    }
}

/// No panic can leave these values half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

//! What a process costs, as the kernel counts it.

use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, bail};

#[derive(Clone, Copy)]
pub struct Cost {
    /// User and system time of all threads, in seconds.
    pub cpu: f64,
    /// Seconds on the clock.
    pub wall: f64,
    /// The peak resident set in bytes, mapped files included.
    pub memory: f64,
}

impl Cost {
    /// Runs a command to its end and discards its output.
    pub fn of(mut command: Command) -> Result<Self> {
        let mut messages = tempfile::tempfile()?;
        command.stdout(Stdio::null()).stderr(messages.try_clone()?);
        let start = Instant::now();
        let child = command.spawn().with_context(|| format!("cannot start {command:?}"))?.id();
        let mut status = 0;
        // SAFETY: `rusage` is plain numbers, and both pointers outlive the call.
        let (waited, usage) = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            (libc::wait4(child as libc::pid_t, &mut status, 0, &mut usage), usage)
        };
        let wall = start.elapsed().as_secs_f64();
        if waited < 0 || status != 0 {
            let mut text = String::new();
            messages.rewind()?;
            messages.read_to_string(&mut text)?;
            bail!("{command:?} failed:\n{text}");
        }
        let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
        let unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
        Ok(Self {
            cpu: seconds(usage.ru_utime) + seconds(usage.ru_stime),
            wall,
            memory: usage.ru_maxrss as f64 * unit,
        })
    }

    /// Each figure at this quantile, by nearest rank.
    pub fn quantile(costs: &[Self], share: f64) -> Self {
        let at = |figure: fn(&Self) -> f64| {
            let mut figures: Vec<f64> = costs.iter().map(figure).collect();
            figures.sort_by(f64::total_cmp);
            figures[(share * figures.len() as f64).ceil() as usize - 1]
        };
        Self {
            cpu: at(|cost| cost.cpu),
            wall: at(|cost| cost.wall),
            memory: at(|cost| cost.memory),
        }
    }
}

/// The command, confined to so many of the cores that we may use. Linux only.
///
/// A thread count would not do: it leaves the threads that read and merge free to use other cores.
pub fn on_cores(cores: usize, command: &Command) -> Result<Command> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let list = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:"));
    let mut allowed = Vec::new();
    for range in list.context("cannot tell which cores are ours")?.trim().split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        allowed.extend((first.parse::<u32>()?..=last.parse()?).map(|core| core.to_string()));
    }
    let chosen = allowed.get(..cores).context("the machine has too few cores")?;
    let mut confined = Command::new("taskset");
    confined.args(["-c", &chosen.join(",")]).arg(command.get_program()).args(command.get_args());
    Ok(confined)
}

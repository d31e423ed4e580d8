//! Child processes: no shell, a time limit, and nothing left running afterwards.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use rustix::process::{Pid, Signal};

pub use crate::groups::end_children_with_us;
pub use crate::limits::set_memory_limit;
use crate::{groups, limits, progress, strays};

/// How much of the end of each output stream is kept.
const KEPT_BYTES: u64 = 16 << 20;

const WATCH_INTERVAL: Duration = Duration::from_millis(200);

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// With this status.
    Exited(i32),
    /// By a fault of its own, such as a stack overflow.
    Crashed,
    /// By this signal, from something else on the machine.
    Interrupted(i32),
    /// At its limit of time, memory or output.
    TimedOut,
}

/// A process that has ended.
#[derive(Debug)]
pub struct Finished {
    /// How.
    pub end: End,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Finished {
    /// Whether it exited with status 0.
    pub fn succeeded(&self) -> bool {
        self.end == End::Exited(0)
    }
}

/// Runs a command in a process group of its own, which ends with it.
pub fn run(command: &mut Command, limit: Option<Duration>) -> Result<Finished> {
    run_on(command, Stdio::null(), limit)
}

/// The same, with these bytes as its standard input.
pub fn feed(command: &mut Command, bytes: &[u8], limit: Duration) -> Result<Finished> {
    let mut input = tempfile::tempfile()?;
    input.write_all(bytes).and_then(|()| input.rewind())?;
    run_on(command, input.into(), Some(limit))
}

fn run_on(command: &mut Command, input: Stdio, limit: Option<Duration>) -> Result<Finished> {
    // Files, since a pipe that a grandchild holds open would never close.
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdin(input).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    // A build has no limit, and may start a compiler cache that is meant to stay.
    let (start, mark) = (Instant::now(), limit.map(|_| strays::mark(command)));
    let mut child = spawn(command)?;
    let group = Pid::from_child(&child);
    let (done, wait_for_done) = mpsc::channel::<()>();
    let (status, timed_out) = thread::scope(|scope| {
        let watchdog = limit.map(|limit| {
            let outputs = [&stdout, &stderr];
            scope.spawn(move || {
                while wait_for_done.recv_timeout(WATCH_INTERVAL)
                    == Err(mpsc::RecvTimeoutError::Timeout)
                {
                    if start.elapsed() > limit || limits::are_exceeded(group, outputs) {
                        groups::kill(group);
                        return true;
                    }
                }
                false
            })
        });
        let status = child.wait();
        drop(done);
        (status, watchdog.is_some_and(|thread| thread.join().unwrap()))
    });
    groups::end(group);
    // Looking would slow the shortest tests down, so their strays wait for the reaper.
    if let Some(mark) = mark.filter(|_| start.elapsed() > WATCH_INTERVAL) {
        strays::kill(&mark);
    }
    let status = status?;
    let own_faults =
        [Signal::ABORT, Signal::SEGV, Signal::BUS, Signal::ILL, Signal::FPE, Signal::TRAP];
    let end = match (status.code(), status.signal().unwrap_or_default()) {
        (Some(code), _) => End::Exited(code),
        _ if timed_out => End::TimedOut,
        (_, signal) if own_faults.map(Signal::as_raw).contains(&signal) => End::Crashed,
        (_, signal) => End::Interrupted(signal),
    };
    Ok(Finished { end, stdout: tail(stdout)?, stderr: tail(stderr)? })
}

/// The standard output of a command that has to succeed.
pub fn output(command: &mut Command) -> Result<String> {
    let finished = run(command, None)?;
    if !finished.succeeded() {
        bail!("{} failed\n{}", command.get_program().display(), finished.stderr.trim_end());
    }
    Ok(finished.stdout)
}

/// A child that answers on its standard output what it is asked on its standard input. It ends when this is dropped.
pub struct Server {
    child: Child,
    /// Its standard input.
    pub input: ChildStdin,
    /// Its standard output.
    pub output: ChildStdout,
}

impl Server {
    /// Starts it.
    pub fn start(command: &mut Command) -> Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = spawn(command)?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        Ok(Self { child, input, output })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        groups::end(Pid::from_child(&self.child));
        // It has been killed, and its status means nothing.
        let _ = self.child.wait();
    }
}

/// Retries while a file cannot be run because it is open for writing, or the reverse.
///
/// A child that another thread has just started holds copies of this process's open files for a moment.
pub fn when_not_busy<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    for _ in 0..5000 {
        match attempt() {
            Err(error) if error.kind() == ErrorKind::ExecutableFileBusy => {
                thread::sleep(Duration::from_millis(1))
            }
            result => return result,
        }
    }
    attempt()
}

fn spawn(command: &mut Command) -> Result<Child> {
    progress::detail(|| format!("$ {command:?}"));
    when_not_busy(|| groups::start(command))
        .with_context(|| format!("cannot run {}", command.get_program().display()))
}

fn tail(mut file: File) -> io::Result<String> {
    let start = file.metadata()?.len().saturating_sub(KEPT_BYTES);
    file.seek(SeekFrom::Start(start))?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

//! The process groups of our children, which are ended however this process ends.

use std::io::{self, BufRead, Write};
use std::os::unix::process::CommandExt;
use std::process::{self, Child, Command, Stdio};
use std::sync::Mutex;
use std::{env, thread};

use anyhow::Result;
use rustix::process::{Pid, Signal, kill_process_group};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::strays;

/// Has one of our executables do nothing but outlive its parent, and then end its groups and strays.
const REAPER_VARIABLE: &str = "MUTANCHOR_REAPER";

struct Groups {
    running: Vec<Pid>,
    wants_reaper: bool,
    reaper: Option<Child>,
}

static GROUPS: Mutex<Groups> =
    Mutex::new(Groups { running: Vec::new(), wants_reaper: false, reaper: None });

impl Groups {
    fn tell_reaper(&mut self) {
        let line = String::from_iter(
            self.running.iter().map(|group| format!("{} ", group.as_raw_nonzero())),
        ) + "\n";
        if let Some(input) = self.reaper.as_mut().and_then(|reaper| reaper.stdin.as_mut()) {
            // If it was killed, the groups are still ended in every other case.
            let _ = input.write_all(line.as_bytes());
        }
    }
}

/// Call this first in `main`. Children are in groups that the terminal does not signal, and SIGKILL runs no handler.
pub fn end_children_with_us() -> Result<()> {
    if let Ok(marks) = env::var(REAPER_VARIABLE) {
        let last = io::stdin().lock().lines().map_while(Result::ok).last().unwrap_or_default();
        last.split_whitespace()
            .filter_map(|group| Pid::from_raw(group.parse().ok()?))
            .for_each(kill);
        strays::kill(&marks);
        process::exit(0);
    }
    GROUPS.lock().unwrap().wants_reaper = true;
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP])?;
    thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            // The lock is held to the end, so that nothing new starts.
            let groups = GROUPS.lock().unwrap();
            groups.running.iter().copied().for_each(kill);
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    Ok(())
}

/// Starts a command as the leader of a new group.
pub fn start(command: &mut Command) -> io::Result<Child> {
    let mut groups = GROUPS.lock().unwrap();
    if std::mem::take(&mut groups.wants_reaper) {
        let mut reaper = Command::new(env::current_exe()?);
        reaper
            .env(REAPER_VARIABLE, strays::own_marks())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        groups.reaper = reaper.process_group(0).spawn().ok();
    }
    let child = command.process_group(0).spawn()?;
    groups.running.push(Pid::from_child(&child));
    groups.tell_reaper();
    Ok(child)
}

pub fn kill(group: Pid) {
    // It fails when the group is already empty.
    let _ = kill_process_group(group, Signal::KILL);
}

/// Ends a group, and forgets it.
pub fn end(group: Pid) {
    kill(group);
    let mut groups = GROUPS.lock().unwrap();
    groups.running.retain(|running| *running != group);
    groups.tell_reaper();
}

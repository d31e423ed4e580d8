//! Processes that have left a test's group, as a daemon does. They are known by a variable that they inherit.

use std::fs;
use std::process::{self, Command};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rustix::process::{Pid, Signal, kill_process};

const VARIABLE: &str = "MUTANCHOR_TEST_RUN";

/// The start of each mark that this process gives.
pub fn own_marks() -> String {
    format!("{}.", process::id())
}

/// Gives a command a new mark, and returns it.
pub fn mark(command: &mut Command) -> String {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let mark = format!("{}{}.", own_marks(), COUNT.fetch_add(1, Relaxed));
    command.env(VARIABLE, &mark);
    mark
}

/// Ends each process whose mark starts so. Without /proc, there is none.
pub fn kill(start: &str) {
    let setting = format!("{VARIABLE}={start}");
    for entry in fs::read_dir("/proc").into_iter().flatten().flatten() {
        let process = entry.file_name().to_str().and_then(|name| Pid::from_raw(name.parse().ok()?));
        let Some(process) = process else { continue };
        let variables = fs::read(entry.path().join("environ")).unwrap_or_default();
        if variables.split(|byte| *byte == 0).any(|one| one.starts_with(setting.as_bytes())) {
            // It fails when the process has just ended.
            let _ = kill_process(process, Signal::KILL);
        }
    }
}

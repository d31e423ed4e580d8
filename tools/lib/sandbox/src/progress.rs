//! Progress on standard error: a bar on a terminal, plain lines in a log.

use std::io::{IsTerminal, Write, stderr};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use mutanchor_records::{make_printable, secrets};

static VERBOSE: AtomicBool = AtomicBool::new(false);
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Turns `detail` on or off.
pub fn set_verbose(verbose: bool) {
    VERBOSE.store(verbose, Ordering::Relaxed);
}

/// Prints a message, less any secret or control character.
pub fn say(message: &str) {
    let message = make_printable(&secrets::redact(message).replace("\r\n", "\n"));
    // GitHub Actions runs a line that starts with `::`, which a file name or a test's output could supply.
    let lines = message.split('\n').map(|line| match line.trim_start().starts_with("::") {
        true => format!("| {line}\n"),
        false => format!("{line}\n"),
    });
    let text = String::from_iter(lines);
    // A closed standard error is no reason to stop.
    let _ = BARS.suspend(|| stderr().write_all(text.as_bytes()));
}

/// Prints a line under `--verbose`.
pub fn detail(line: impl FnOnce() -> String) {
    if VERBOSE.load(Ordering::Relaxed) {
        say(&line());
    }
}

/// `1 test`, `2 tests`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A piece of work, shown until it is dropped.
pub struct Task {
    bar: ProgressBar,
    done: AtomicUsize,
    total: usize,
}

impl Task {
    /// Work of unknown length.
    pub fn start(title: &str) -> Self {
        Self::show(title, 0, "  {spinner} {elapsed}")
    }

    /// Work in `total` steps.
    pub fn with_steps(title: &str, total: usize) -> Self {
        Self::show(title, total, "  {bar:30} {pos}/{len}, about {eta} left")
    }

    fn show(title: &str, total: usize, template: &str) -> Self {
        say(title);
        let style = ProgressStyle::with_template(template).expect("the templates are fixed");
        let bar = ProgressBar::new(total as u64).with_style(style);
        let bar = BARS.add(bar.with_finish(ProgressFinish::AndClear));
        bar.enable_steady_tick(Duration::from_millis(120));
        Self { bar, done: AtomicUsize::new(0), total }
    }

    /// Counts a step. A log gets a line for it.
    pub fn step(&self, line: &str) {
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        self.bar.inc(1);
        if !stderr().is_terminal() {
            say(&format!("  [{done}/{}] {line}", self.total));
        }
    }
}

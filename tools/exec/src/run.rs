//! What came of running a test once.

use std::time::Duration;

use mutanchor_records::secrets;
use mutanchor_sandbox::process::End;
use mutanchor_toolchain::{Trace, shows_exhaustion};

const KEPT_OUTPUT: usize = 16 << 10;
/// How Cargo, Go, Jest and npm say that a signal from outside ended a test.
const SIGNALLED: [&str; 8] = [
    "signal: 9, SIGKILL",
    "signal: 15, SIGTERM",
    "signal: killed",
    "signal: terminated",
    "signal=SIGKILL",
    "signal=SIGTERM",
    "signal SIGKILL",
    "signal SIGTERM",
];
/// As Jest up to 29 and from 30, Istanbul and Vitest, pytest-cov and SimpleCov say it.
const BELOW_THRESHOLD: [&str; 7] = [
    "coverage threshold for",
    "Jest: Coverage for",
    "Jest: Uncovered count for",
    "ERROR: Coverage for",
    "ERROR: Uncovered",
    "FAIL Required test coverage",
    "expected minimum coverage",
];
/// What follows a number in a runner's summary.
const FAILURES: [&str; 6] = ["failed", "failing", "failure", "failures", "error", "errors"];
const DISK_FULL: [&str; 3] = ["o space left on device", "isk quota exceeded", "ENOSPC"];

fn last(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

/// One run of a test.
pub struct Run {
    pub end: End,
    /// Whether Node itself crashed, which says nothing of the program.
    pub aborted: bool,
    pub stdout: String,
    pub stderr: String,
    /// Empty unless it was asked for.
    pub trace: Trace,
    /// The same for the transactions that it sent.
    pub calls: Vec<u8>,
    pub duration: Duration,
}

impl Run {
    pub fn passed(&self) -> bool {
        self.end == End::Exited(0)
    }

    pub fn failed(&self) -> bool {
        !self.passed() && self.finished()
    }

    pub fn finished(&self) -> bool {
        self.end != End::TimedOut && !self.aborted
    }

    /// The end of each of its streams, less secrets and the VM's logs that only listening turned on.
    pub fn last_words(&self) -> String {
        let end = |text: &str| {
            // A secret that is cut in two is no longer recognised, so more than is kept is redacted.
            let text = secrets::redact(last(text, 2 * KEPT_OUTPUT));
            let text = last(&text, KEPT_OUTPUT);
            String::from_iter(
                text.split_inclusive('\n').filter(|line| !line.contains("::stable_log]")),
            )
        };
        end(&self.stdout) + &end(&self.stderr)
    }

    /// Whether something else on the machine ended it, or a process that it started.
    pub fn was_interrupted(&self) -> bool {
        matches!(self.end, End::Interrupted(_) | End::Exited(137 | 143))
            || self.failed_with(&SIGNALLED)
    }

    /// Whether its tests passed, and only a threshold of coverage failed. A mutant may leave a branch unused.
    pub fn lacks_only_coverage(&self) -> bool {
        let counts_failures = |text: &String| {
            let words = Vec::from_iter(
                text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()),
            );
            let is_count = |word: &str| word.parse::<u32>().is_ok_and(|count| count > 0);
            words.windows(2).any(|pair| {
                is_count(pair[0]) && FAILURES.contains(&pair[1])
                    || pair[0] == "fail" && is_count(pair[1])
            })
        };
        self.failed_with(&BELOW_THRESHOLD)
            && ![&self.stdout, &self.stderr].into_iter().any(counts_failures)
    }

    pub fn lacked_disk(&self) -> bool {
        self.failed_with(&DISK_FULL)
    }

    fn failed_with(&self, signs: &[&str]) -> bool {
        self.failed()
            && signs.iter().any(|sign| self.stdout.contains(sign) || self.stderr.contains(sign))
    }

    pub fn exhausted(&self) -> bool {
        self.trace.exhausted || shows_exhaustion(&self.stdout) || shows_exhaustion(&self.stderr)
    }
}

//! Times commands, and prints results beside their targets.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Instant;

/// A command that has succeeded.
pub struct Timed {
    pub seconds: f64,
    /// The most memory that the process itself had, without its children.
    pub megabytes: f64,
    /// Each line of progress, and when it came.
    lines: Vec<(f64, String)>,
}

pub fn time(command: &mut Command) -> Timed {
    let start = Instant::now();
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let (status, mut lines, mut megabytes) =
        (format!("/proc/{}/status", child.id()), Vec::new(), 0.0_f64);
    for line in BufReader::new(child.stderr.take().unwrap()).lines() {
        let status = std::fs::read_to_string(&status).unwrap_or_default();
        let peak = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok());
        megabytes = megabytes.max(peak.unwrap_or(0.0) / 1024.0);
        lines.push((start.elapsed().as_secs_f64(), line.unwrap()));
    }
    assert!(
        child.wait().unwrap().success(),
        "{command:?} failed: {:#?}",
        &lines[lines.len().saturating_sub(30)..]
    );
    Timed { seconds: start.elapsed().as_secs_f64(), megabytes, lines }
}

impl Timed {
    /// The seconds from the first line that starts so, to the next step.
    pub fn step(&self, title: &str) -> f64 {
        let mut steps = self
            .lines
            .iter()
            .filter(|(_, line)| !line.starts_with(' '))
            .skip_while(|(_, line)| !line.starts_with(title));
        let start = steps.next().map_or(self.seconds, |(time, _)| *time);
        steps.next().map_or(self.seconds, |(time, _)| *time) - start
    }

    pub fn compiling(&self) -> f64 {
        self.step("Building") + self.step("Preparing")
    }

    pub fn steps(&self) -> String {
        let [programs, tests, baseline, mutants, proofs] =
            ["Building", "Preparing", "Running", "Testing", "Proving"]
                .map(|title| self.step(title));
        format!(
            "programs {programs:.1} s, test build {tests:.1} s, baseline and canary {baseline:.1} s, mutants {mutants:.1} s, witnesses {proofs:.1} s"
        )
    }
}

/// The middle one of several rounds.
pub fn median<T>(mut rounds: Vec<T>, seconds: impl Fn(&T) -> f64) -> T {
    rounds.sort_by(|a, b| seconds(a).total_cmp(&seconds(b)));
    rounds.swap_remove(rounds.len() / 2)
}

pub fn at_most(measure: &str, value: f64, target: f64) {
    println!(
        "{} {measure}: {value:.2} (at most {target})",
        if value <= target { "met   " } else { "MISSED" }
    );
}

pub fn at_least(measure: &str, value: f64, target: f64) {
    println!(
        "{} {measure}: {value:.2} (at least {target})",
        if value >= target { "met   " } else { "MISSED" }
    );
}

//! Runs every test with no mutant on, and records what each one reaches.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use mutanchor_records::Exit;
use mutanchor_sandbox::progress::{Task, count};
use mutanchor_toolchain::Trace;
use mutanchor_toolchain::protocol::{OFF, TRACE};

use crate::flaky::RETRIES;
use crate::harness::{Harness, Test};
use crate::rig::Rig;
use crate::run::Run;

const SHOWN_LINES: usize = 20;
/// Interpreting this many compute units takes about as long as compiling the programs.
const MUCH_COMPUTE: u64 = 2_000_000;

/// A test that passes on the original program.
pub struct Passing {
    pub test: Test,
    pub duration: Duration,
    /// All that it reaches. Without this, it counts as reaching everything.
    pub trace: Option<Trace>,
    /// The programs that it was seen to run.
    pub invoked: BTreeSet<String>,
    /// Whether it passes with our logger installed. A test that installs its own may not.
    pub can_listen: bool,
    /// Whether it runs a program out of compute, stack or heap even so.
    pub exhausts: bool,
    /// Whether it may run Rust tests.
    pub is_rust: bool,
    /// The transactions that it sent to LiteSVM.
    pub calls: Vec<u8>,
}

pub struct Baseline {
    pub passing: Vec<Passing>,
    pub failing: Vec<(Test, Run)>,
}

impl Baseline {
    pub fn measure(rig: &Rig) -> Result<Self> {
        let tests = rig.list()?;
        let _task =
            Task::start(&format!("Running {} without mutation", count(tests.len(), "test")));
        let mut baseline = Self::of(rig, &tests)?;
        // A suite that runs some programs on the host may load others as `cargo test-sbf` has it.
        let native = baseline.failing.iter().filter(|(test, run)| test.on_host && run.failed());
        let loading =
            Vec::from_iter(native.map(|(test, _)| Test { on_host: false, ..test.clone() }));
        for passing in Self::of(rig, &loading)?.passing {
            baseline.failing.retain(|(test, _)| {
                (&test.source, &test.name) != (&passing.test.source, &passing.test.name)
            });
            baseline.passing.push(passing);
        }
        while baseline.excuse_last_failure(rig)? {}
        // Tests that fail alone may rely on each other, and then their target runs as one.
        let split =
            baseline.failing.iter().filter(|(test, run)| test.name.is_some() && run.failed());
        let whole = BTreeSet::from_iter(split.map(|(test, _)| Test { name: None, ..test.clone() }));
        for together in Self::of(rig, &Vec::from_iter(whole))?.passing {
            baseline.passing.retain(|passing| passing.test.source != together.test.source);
            baseline.failing.retain(|(test, _)| test.source != together.test.source);
            baseline.passing.push(together);
        }
        baseline.passing.iter().for_each(|passing| rig.setup.allow_for(passing.duration));
        Ok(baseline)
    }

    /// Sets that test aside if it passes after all. Returns whether it did.
    fn excuse_last_failure(&mut self, rig: &Rig) -> Result<bool> {
        let Some((test, run)) = self.failing.last().filter(|(_, run)| run.failed()) else {
            return Ok(false);
        };
        for _ in 0..RETRIES.of(run.duration) {
            if let Some(passing) = Self::of(rig, std::slice::from_ref(test))?.passing.pop() {
                rig.setup.flaky.set_aside(&test.to_string())?;
                self.failing.pop();
                self.passing.push(passing);
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn of(rig: &Rig, tests: &[Test]) -> Result<Self> {
        let results = rig.map(tests, |test| {
            let run_with = |setting, listen| {
                rig.worker().set_switch(setting)?;
                rig.record(test, listen)
            };
            let is_traced = rig.target(test)?.is_repeatable();
            let mut run = run_with(if is_traced { TRACE } else { OFF }, true)?;
            let is_whole = is_traced && run.passed() && run.trace.complete && !run.exhausted();
            let mut can_listen = true;
            // Probes cost compute and fill the log, and a logger of the test's own clashes with ours.
            if is_traced && (run.failed() || run.exhausted()) {
                run = run_with(OFF, true)?;
            }
            if run.failed() {
                (run, can_listen) = (run_with(OFF, false)?, false);
            }
            if !run.passed() {
                return Ok(Err((test.clone(), run)));
            }
            let (duration, invoked, exhausts) =
                (run.duration, run.trace.invoked.clone(), run.exhausted());
            let mut test = test.clone();
            if run.trace.compute > MUCH_COMPUTE && rig.target(&test)?.is_cargo() {
                rig.worker().set_switch(OFF)?;
                let compiled = rig.run(&Test { interprets: false, ..test.clone() }, can_listen)?;
                test.interprets = !compiled.passed() || compiled.duration > duration;
            }
            Ok(Ok(Passing {
                is_rust: !matches!(rig.target(&test)?.harness, Harness::Node(_)),
                test,
                duration,
                trace: is_whole.then_some(run.trace),
                invoked,
                can_listen,
                exhausts,
                calls: run.calls,
            }))
        })?;
        rig.set_switch(OFF)?;
        let mut baseline = Self { passing: Vec::new(), failing: Vec::new() };
        for result in results {
            match result {
                Ok(passing) => baseline.passing.push(passing),
                Err(failing) => baseline.failing.push(failing),
            }
        }
        Ok(baseline)
    }

    /// Ends the run if any test failed. This is for the build that has no switches.
    pub fn require_passing(&self) -> Result<()> {
        let Some((_, first)) = self.failing.first() else { return Ok(()) };
        let name = |(test, run): &(Test, Run)| match (run.aborted, run.finished()) {
            (true, _) => format!("{test} (Node.js crashed)"),
            (_, false) => format!("{test} (did not finish within --timeout)"),
            _ => test.to_string(),
        };
        let names = Vec::from_iter(self.failing.iter().take(SHOWN_LINES).map(name)).join("\n");
        // Node's stack frames would push the cause out of sight.
        let says_something =
            |line: &&str| !line.is_empty() && !line.trim_start().starts_with("at ");
        let printed = first.last_words();
        let output = Vec::from_iter(printed.lines().filter(says_something));
        let output = output[output.len().saturating_sub(SHOWN_LINES)..].join("\n| ");
        Err(Exit::BrokenProject.because(format!(
            "{} failed without any mutation\n{names}\nThe first one printed:\n| {output}\n\
             A test that already fails cannot judge a mutant. Make it pass, skip it, or leave its file out with `tests` in mutanchor.toml.",
            count(self.failing.len(), "test")
        )))
    }
}

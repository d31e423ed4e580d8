//! Tests that fail now and then on the original program, and so can judge nothing.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use mutanchor_sandbox::progress;

use crate::baseline::Passing;
use crate::memory::{Judgement, Memory};
use crate::run::Run;

/// As many runs as fit in a time, within bounds.
pub struct Trials(Duration, RangeInclusive<usize>);

/// How often a test has to pass on the original before its first kill.
const VETTING: Trials = Trials(Duration::from_millis(500), 4..=20);
/// And before its first in a later run, if only the program has changed.
const REVETTING: usize = 2;
/// And one that is under suspicion.
const INVESTIGATION: usize = 20;
/// How often a test without a trace has to fail again. It runs on every mutant, and may draw random inputs.
const UNTRACED_REPEATS: Trials = Trials(Duration::from_secs(2), 1..=3);
/// How often a test that fails from the start is given another chance.
pub const RETRIES: Trials = Trials(Duration::from_secs(2), 1..=4);

impl Trials {
    pub fn of(&self, each: Duration) -> usize {
        (self.0.div_duration_f64(each) as usize).clamp(*self.1.start(), *self.1.end())
    }
}

pub struct Flaky {
    tests: Mutex<BTreeSet<String>>,
    /// Those that have failed on a mutant in this run.
    seen: Mutex<BTreeSet<String>>,
    memory: Memory,
}

fn warn(test: &str) {
    progress::say(&format!("warning: {test} is flaky, so it is set aside and kills nothing"));
}

fn always(times: usize, run: &impl Fn() -> Result<Run>, sign: fn(&Run) -> bool) -> Result<bool> {
    for _ in 0..times {
        if !sign(&run()?) {
            return Ok(false);
        }
    }
    Ok(true)
}

impl Flaky {
    /// Starts with those that an earlier run of the same project found.
    pub fn new(memory: &Memory) -> Self {
        let tests = memory.flaky_tests();
        tests.iter().for_each(|test| warn(test));
        Self { tests: Mutex::new(tests), seen: Mutex::default(), memory: memory.clone() }
    }

    pub fn contains(&self, test: &str) -> bool {
        self.tests.lock().unwrap().contains(test)
    }

    /// Whether a verdict is a kill by one of them.
    pub fn voids(&self, (_, evidence): &Judgement) -> bool {
        evidence.killer.as_ref().is_some_and(|killer| self.contains(&killer.test))
    }

    /// Whether a test that has failed on a mutant passes on the original, and then fails on the mutant again.
    pub fn confirms(
        &self,
        passing: &Passing,
        on_mutant: impl Fn() -> Result<Run>,
        on_original: impl Fn() -> Result<Run>,
    ) -> Result<bool> {
        let (test, duration) = (&passing.test.to_string(), passing.duration);
        let is_first = self.seen.lock().unwrap().insert(test.clone());
        let is_new = is_first && !self.memory.is_vetted(test);
        let times = match (is_new, is_first) {
            (true, _) => VETTING.of(duration),
            (_, true) => REVETTING,
            _ => 1,
        };
        if !self.passes(test, times, &on_original)? {
            return Ok(false);
        }
        if is_new {
            self.memory.keep_vetted(test, true)?;
        }
        let repeats = if passing.trace.is_some() { 1 } else { UNTRACED_REPEATS.of(duration) };
        let fails_again = always(repeats, &on_mutant, Run::failed)?;
        // If not, the test is flaky, or the mutant matters only for some keys.
        if !fails_again {
            self.investigate(test, on_original)?;
        }
        Ok(fails_again)
    }

    /// Returns whether the test is found to be flaky.
    pub fn investigate(&self, test: &str, on_original: impl Fn() -> Result<Run>) -> Result<bool> {
        Ok(!self.passes(test, INVESTIGATION, &on_original)?)
    }

    pub fn set_aside(&self, test: &str) -> Result<()> {
        let mut tests = self.tests.lock().unwrap();
        if tests.insert(test.to_owned()) {
            warn(test);
        }
        self.memory.keep_vetted(test, false)?;
        self.memory.keep_flaky_tests(&tests)
    }

    fn passes(&self, test: &str, times: usize, run: &impl Fn() -> Result<Run>) -> Result<bool> {
        let passes = always(times, run, Run::passed)?;
        if !passes {
            self.set_aside(test)?;
        }
        Ok(passes)
    }
}

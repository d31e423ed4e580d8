//! Decides what the tests make of one mutant.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use mutanchor_records::{Fault, Killer, Probe, Trace};
use mutanchor_sandbox::process::End;
use mutanchor_toolchain::protocol::OFF;

use crate::baseline::Passing;
use crate::flaky::Flaky;
use crate::harness::Test;
use crate::rig::Rig;
use crate::run::Run;

/// What one test says of a mutant. A later kind outweighs an earlier one.
#[derive(Debug, Default)]
pub enum Finding {
    #[default]
    Passed,
    TimedOut(String),
    /// The switches may have caused this result, so it says nothing.
    Disturbed,
    /// The command's compiler refused it, for this cause.
    Rejected(String),
    Killed(Killer),
}

impl Finding {
    fn weight(&self) -> u8 {
        match self {
            Self::Passed => 0,
            Self::TimedOut(_) => 1,
            Self::Disturbed | Self::Rejected(_) => 2,
            Self::Killed(_) => 3,
        }
    }
}

/// What all tests that ran say.
#[derive(Default)]
pub struct Findings {
    pub weightiest: Finding,
    pub tests_run: usize,
    /// The first test with that finding, and what it printed.
    pub output: Option<(String, String)>,
}

/// A finding, and what the test printed on the mutant if it ran.
pub type Examined = (Finding, Option<(String, String)>);

impl Findings {
    pub fn of(findings: Vec<Examined>) -> Self {
        let tests_run = findings.len();
        let weightiest = findings.into_iter().rev().max_by_key(|(finding, _)| finding.weight());
        let (weightiest, output) = weightiest.unwrap_or_default();
        Self { weightiest, tests_run, output }
    }
}

/// A failure is a kill only if the test then passes on the original, and fails on the mutant again.
///
/// `overrule` has the first word on the first run.
pub fn examine(
    flaky: &Flaky,
    passing: &Passing,
    on_mutant: impl Fn() -> Result<Run>,
    on_original: impl Fn() -> Result<Run>,
    overrule: impl Fn(&Run) -> Option<Finding>,
) -> Result<Examined> {
    let test = passing.test.to_string();
    if flaky.contains(&test) {
        return Ok((Finding::Passed, None));
    }
    let first = on_mutant()?;
    let finding = if let Some(finding) = overrule(&first) {
        finding
    } else if !first.finished() {
        Finding::TimedOut(test.clone())
    } else if first.failed() && flaky.confirms(passing, on_mutant, on_original)? {
        let exit_code = if let End::Exited(code) = first.end { Some(code) } else { None };
        Finding::Killed(Killer { test: test.clone(), exit_code })
    } else {
        Finding::Passed
    };
    Ok((finding, Some((test, first.last_words()))))
}

/// A fault in a Rust test concerns that test alone, with its cases, or else a whole target or command.
pub fn may_hold(passing: &Passing, fault: &Fault) -> bool {
    let own = fault.test.join("::");
    let is_own = |name: &String| {
        name.strip_prefix(&own).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
    };
    fault.subject.is_program() || passing.is_rust && passing.test.name.as_ref().is_none_or(is_own)
}

/// How many tests reach and trigger a mutant.
pub fn coverage(tests: &[Passing], slot: u32, fault: &Fault) -> Trace {
    let tests = Vec::from_iter(tests.iter().filter(|passing| may_hold(passing, fault)));
    let traces = || tests.iter().filter_map(|passing| passing.trace.as_ref());
    let is_probed = fault.edits.iter().all(|edit| edit.probe != Probe::Reached);
    Trace {
        reached: traces().filter(|trace| trace.reaches(slot)).count(),
        triggered: is_probed.then(|| traces().filter(|trace| trace.triggers(slot)).count()),
        untraced: tests.len() - traces().count(),
    }
}

/// The tests that a mutant can affect, likeliest killer first.
fn affected<'a>(
    tests: &'a [Passing],
    slot: u32,
    fault: &Fault,
    last_killer: Option<&str>,
) -> Vec<&'a Passing> {
    let only_if_triggered =
        fault.edits.iter().all(|edit| !matches!(edit.probe, Probe::Reached | Probe::FailsOrActs));
    let rank = |passing: &Passing| match &passing.trace {
        _ if !may_hold(passing, fault) => None,
        Some(trace) if trace.triggers(slot) => Some(0),
        Some(trace) => (trace.reaches(slot) && !only_if_triggered).then_some(1),
        None => Some(2),
    };
    let mut affected = Vec::from_iter(tests.iter().filter(|passing| rank(passing).is_some()));
    affected.sort_by_cached_key(|passing| {
        let is_new = last_killer != Some(&passing.test.to_string());
        let calls_after = passing.trace.as_ref().and_then(|trace| trace.calls_after(slot));
        (is_new, rank(passing), calls_after, passing.duration)
    });
    affected
}

/// Turns a mutant on in the calling thread's worker, and runs tests until one kills it.
pub fn switched(rig: &Rig, tests: &[Passing], slot: u32, fault: &Fault) -> Result<Findings> {
    let mut findings = Vec::new();
    for passing in affected(tests, slot, fault, rig.setup.memory.last_killer(fault).as_deref()) {
        let run_with = |setting| {
            rig.worker().set_switch(setting)?;
            rig.run(&passing.test, passing.can_listen)
        };
        // A test that exhausts the original too, and passes, is testing just that.
        let is_disturbed = |run: &Run| run.exhausted() && !(passing.exhausts && run.passed());
        findings.push(examine(
            &rig.setup.flaky,
            passing,
            || run_with(slot),
            || run_with(OFF),
            |run| is_disturbed(run).then_some(Finding::Disturbed),
        )?);
        if matches!(findings.last(), Some((Finding::Killed(_) | Finding::Disturbed, _))) {
            break;
        }
    }
    Ok(Findings::of(findings))
}

/// Runs every test on a build that holds one mutant, until one kills it.
pub fn isolated(
    mutant: &Rig,
    original: &Rig,
    tests: &[Passing],
    fault: &Fault,
) -> Result<Findings> {
    let is_over = AtomicBool::new(false);
    let findings = mutant.map(tests, |passing| {
        if is_over.load(Relaxed) || !may_hold(passing, fault) {
            return Ok(None);
        }
        // An oracle takes no short cut.
        let run_on =
            |rig: &Rig| rig.run(&Test { interprets: false, ..passing.test.clone() }, false);
        let finding = examine(
            &mutant.setup.flaky,
            passing,
            || run_on(mutant),
            || run_on(original),
            |_| None,
        )?;
        is_over.fetch_or(matches!(finding, (Finding::Killed(_), _)), Relaxed);
        Ok(Some(finding))
    })?;
    Ok(Findings::of(findings.into_iter().flatten().collect()))
}

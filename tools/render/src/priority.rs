//! The priority of results in SARIF and annotations, of which GitHub shows a limited number.

use std::cmp::Reverse;

use mutanchor_records::{Fault, Severity, Verdict};

use crate::Report;

/// `Fault::program` of a mutant in client code.
const CLIENT_PROGRAM: &str = "client";

/// The kind of a result, in descending priority.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Category {
    /// A missed mutant in a program.
    Program,
    /// A missed mutant in a program, where another check probably rejects the same calls.
    Masked,
    /// A missed mutant in client code.
    Client,
    /// A test step without which the test still passes.
    Test,
}

impl Category {
    pub fn from_verdict(verdict: &Verdict) -> Self {
        if !verdict.fault.subject.is_program() {
            Self::Test
        } else if is_client_fault(&verdict.fault) {
            Self::Client
        } else if verdict.is_masked() {
            Self::Masked
        } else {
            Self::Program
        }
    }
}

/// An Anchor program can also be named `client`, but client code has no instructions.
fn is_client_fault(fault: &Fault) -> bool {
    fault.program == CLIENT_PROGRAM && fault.instructions.is_empty()
}

/// `Severity::Low` for a masked mutant, and otherwise the severity of its fault.
pub fn get_effective_severity(verdict: &Verdict) -> Severity {
    if verdict.is_masked() { Severity::Low } else { verdict.fault.severity }
}

/// The missed mutants and the findings in tests, in descending priority.
pub fn rank_results(report: &Report) -> Vec<&Verdict> {
    let mut results = Vec::from_iter(report.missed().chain(report.findings()));
    // The sort is stable, so ties keep the report's order, which has witnesses first.
    results.sort_by_key(|verdict| {
        (Reverse(get_effective_severity(verdict)), Category::from_verdict(verdict))
    });
    results
}

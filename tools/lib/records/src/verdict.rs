//! The `verdict` line: what the tests made of a mutant.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Capture, Fault, Hash, Position, Record, Witness};

/// A mutant, judged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Verdict {
    /// The hash of `build`, `settings` and `verdict`.
    pub id: Hash,
    /// The hash of the test features and the command.
    #[serde(default)]
    pub settings: Option<Hash>,
    /// The id of the `mutant` line.
    pub mutant: Hash,
    /// The id of the `build` line.
    pub build: Hash,
    /// The fault.
    #[serde(flatten)]
    pub fault: Fault,
    /// The toolchain that built it.
    pub toolchain: String,
    /// The result.
    pub verdict: Outcome,
    /// Why. It may differ between runs, since suites use random keys.
    pub evidence: Evidence,
    /// The mutant's place in the selection.
    pub position: Position,
}

/// The result of testing one mutant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// A test that passes on the original fails on the mutant.
    Killed,
    /// Tests reach it, and pass.
    Survived,
    /// No test reaches it.
    NoCoverage,
    /// Tests did not finish.
    Timeout,
    /// It does not compile.
    BuildFailed,
    /// It is shown unable to change behaviour.
    Equivalent,
    /// The user suppressed it.
    Ignored,
}

impl Outcome {
    /// Whether it counts against the score.
    pub fn is_missed(self) -> bool {
        matches!(self, Self::Survived | Self::NoCoverage | Self::Timeout)
    }
}

/// As a line spells it.
impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What a verdict rests on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    /// The build on which the tests ran, if there was one.
    pub judged: Option<Judged>,
    /// How many tests ran with the mutant on.
    pub tests_run: usize,
    /// What the tests do at the mutant's place in the original program.
    pub trace: Option<Trace>,
    /// The test that failed.
    pub killer: Option<Killer>,
    /// The compiler's error, the test that did not finish, or why the mutant is equivalent or ignored.
    pub reason: Option<String>,
    /// What one test printed with the mutant on: the killer, or else the likeliest.
    #[serde(default)]
    pub output: Option<Output>,
    /// What mutanchor-prove needs, if the mutant is missed and the tests' transactions could be captured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub capture: Option<Capture>,
    /// Transactions that tell the mutant from the original. Without one, there may still be such transactions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub witness: Option<Witness>,
    /// What else refused the calls in which the search for a witness made this check fail.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refusal: Option<String>,
}

/// What a test printed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Output {
    /// The test.
    pub test: String,
    /// The end of its text, in the private part of the store.
    pub text: Hash,
}

/// A kind of build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Judged {
    /// The one that holds many mutants.
    Switch,
    /// One with this mutant alone.
    Isolated,
}

/// Counts of tests, from a traced run of the original program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Trace {
    /// Those that run the mutated code.
    pub reached: usize,
    /// Those in which the check fails or the boundary is hit. Absent if the mutant has no such probe.
    pub triggered: Option<usize>,
    /// Those that could not be traced, and so count as reaching everything.
    pub untraced: usize,
}

/// A test that fails on a mutant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Killer {
    /// The root file of its test target, then its name.
    pub test: String,
    /// Its exit status, unless it crashed.
    pub exit_code: Option<i32>,
}

impl Verdict {
    /// The `id` of a line with these fields.
    pub fn id_of(build: &Hash, settings: Option<&Hash>, verdict: Outcome) -> Hash {
        Hash::of(&(build, settings, verdict))
    }

    /// In how many tests the dropped check fails, which pass without it.
    pub fn passes_after_failing(&self) -> usize {
        let is_check = self.verdict == Outcome::Survived && self.fault.is_check();
        self.evidence.trace.and_then(|trace| trace.triggered).filter(|_| is_check).unwrap_or(0)
    }

    /// Whether it survived, and the trace, the source or a replay shows that something else may stand in for its check.
    pub fn is_masked(&self) -> bool {
        let may_be = self.passes_after_failing() > 0
            || self.verdict == Outcome::Survived
                && (self.fault.masked_by.is_some() || self.evidence.refusal.is_some());
        may_be && self.evidence.witness.is_none()
    }
}

impl Record for Verdict {
    const KIND: &'static str = "verdict";
    const WRITER: &'static str = "mutanchor-exec";
}

//! The `score` line: totals, and the gate's decision.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Hash, Record, Verdict};

/// The totals of the verdicts before it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Score {
    /// The hash of each mutant's id and verdict, and `gate`.
    pub id: Hash,
    /// Over all verdicts but those of `tests`.
    #[serde(flatten)]
    pub totals: Totals,
    /// Over the steps that were removed from tests. One that survived is a finding.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tests: Option<Totals>,
    /// Per instruction. A mutant in shared code counts for each instruction that runs it.
    pub instructions: Vec<InstructionScore>,
    /// Whether some selected mutants have no verdict here.
    pub partial: bool,
    /// How many.
    pub missing: usize,
    /// The gate, if one was asked for.
    pub gate: Option<Gate>,
}

/// The number of each verdict.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Totals {
    /// All verdicts.
    pub total: usize,
    /// Caught.
    pub killed: usize,
    /// Missed.
    pub survived: usize,
    /// Missed.
    pub no_coverage: usize,
    /// Missed.
    pub timeout: usize,
    /// Left out of the score.
    pub build_failed: usize,
    /// Left out of the score.
    pub equivalent: usize,
    /// Left out of the score.
    pub ignored: usize,
    /// Caught over caught and missed, from 0 to 1. Absent when there are neither.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
}

/// One instruction's totals.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct InstructionScore {
    /// The program's library name.
    pub program: String,
    /// The instruction.
    pub name: String,
    /// Over its mutants.
    #[serde(flatten)]
    pub totals: Totals,
}

/// A gate's decision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Gate {
    /// Whether the verdicts pass.
    pub passed: bool,
    /// Why they do not.
    pub reasons: Vec<String>,
    /// What a reviewer should know even so, such as new suppressions.
    #[serde(default)]
    pub notes: Vec<String>,
}

impl Score {
    /// The `id` of the line that scores these verdicts.
    pub fn id_of(verdicts: &[Verdict], gate: Option<&Gate>) -> Hash {
        let mut ids =
            Vec::from_iter(verdicts.iter().map(|verdict| (&verdict.mutant, verdict.verdict)));
        ids.sort_by_key(|(mutant, _)| *mutant);
        Hash::of(&(ids, gate))
    }
}

impl Totals {
    /// The verdicts that count against the score.
    pub fn missed(&self) -> usize {
        self.survived + self.no_coverage + self.timeout
    }
}

impl Record for Score {
    const KIND: &'static str = "score";
    const WRITER: &'static str = "mutanchor-score";
}

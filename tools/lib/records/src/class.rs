//! How reports rank and group faults.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How much harm a kind of fault can do, from least to most.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// A wrong result at an edge, or an instruction that stops working.
    Low,
    /// Wrong state, or a loss that needs a further condition.
    #[default]
    Medium,
    /// Funds or state are at risk.
    High,
    /// Anyone can act in another's name.
    Critical,
}

/// As a line spells it.
impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Whose code is mutated.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    /// The code that the tests are for
    #[default]
    Program,
    /// The tests: one step is removed at a time, and its test should then fail
    Tests,
}

impl Subject {
    /// Lines leave this one out.
    pub fn is_program(&self) -> bool {
        *self == Self::Program
    }
}

/// A kind of check.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Area {
    /// Who has signed.
    Signer,
    /// Whose account it is.
    Authority,
    /// Seeds and bumps.
    Address,
    /// An account's type and owning program.
    Type,
    /// Mints and token accounts.
    Token,
    /// Calls to other programs.
    Cpi,
    /// Creating, resizing and closing.
    Lifecycle,
    /// Any other condition.
    Guard,
    /// Boundaries and caps.
    Limit,
    /// Overflow, rounding and casts.
    Math,
    /// What is written.
    State,
    /// The general operators, and users' own.
    #[default]
    Other,
}

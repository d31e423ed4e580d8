//! Exit statuses, and the errors that choose one.

use std::fmt;

/// The exit status of every tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// Nothing went wrong.
    Fine = 0,
    /// Any error without a status of its own.
    Error = 1,
    /// The command line is wrong.
    Usage = 2,
    /// The verdicts did not pass the gate.
    GateFailed = 3,
    /// The unmutated project does not build or pass its tests.
    BrokenProject = 4,
}

/// An error that ends the tool with a particular status.
#[derive(Debug)]
pub struct Failure {
    /// The status to end with.
    pub exit: Exit,
    message: String,
}

impl Exit {
    /// An error that ends the tool with this status.
    pub fn because(self, message: impl Into<String>) -> anyhow::Error {
        let message = message.into();
        Failure { exit: self, message }.into()
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}

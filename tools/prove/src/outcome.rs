//! What came of an attempt's last transaction, read from a response.

use std::fmt;

use mutanchor_syntax::words;
use mutanchor_toolchain::Trace;
use mutanchor_toolchain::wire::{Account, Key, Response};

use crate::attempt::Attempt;
use crate::history::hash_of;
use crate::keys;

const IN_USE: &str = "already in use";

/// Why a transaction failed, as far as Anchor's logs say.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    /// Anchor's name for the error, or else the runtime's.
    pub name: String,
    /// The role that it is blamed on.
    pub role: Option<String>,
    /// Two addresses that should have been equal.
    pub unequal: Option<[Key; 2]>,
}

pub struct Outcome {
    pub failure: Option<Failure>,
    pub trace: Trace,
    /// A digest of the accounts at the end.
    state: u64,
}

/// How a mutant's outcome differs from the original's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Difference {
    Accepts,
    Rejects,
    Accounts,
}

/// The accounts at the end, less the fee payer.
pub fn accounts(response: &Response) -> &[Account] {
    response.accounts.split_last().map_or(&[], |(_, others)| others)
}

impl Outcome {
    /// `None` if an earlier transaction failed, or the switches may have caused the result.
    pub fn of(response: &Response, attempt: &Attempt) -> Option<Self> {
        let trace = Trace::parse(&response.logs);
        let is_telling = response.succeeded as usize >= attempt.before.len() && !trace.exhausted;
        let failure = (!response.error.is_empty()).then(|| Failure::of(response));
        is_telling.then(|| Self { failure, trace, state: hash_of(&accounts(response)) })
    }

    pub fn in_words(&self) -> String {
        self.failure
            .as_ref()
            .map_or("goes through".into(), |failure| format!("fails with {failure}"))
    }

    pub fn differs_in(&self, mutant: &Self) -> Option<Difference> {
        match (&self.failure, &mutant.failure) {
            (Some(_), None) => Some(Difference::Accepts),
            (None, Some(_)) => Some(Difference::Rejects),
            (None, None) if self.state != mutant.state => Some(Difference::Accounts),
            _ => None,
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.role {
            _ if self.name == IN_USE => write!(f, "an account {IN_USE}"),
            Some(role) => write!(f, "{} on `{role}`", self.name),
            None => f.write_str(&self.name),
        }
    }
}

impl Failure {
    fn of(Response { logs, error, .. }: &Response) -> Self {
        let after = |start: &str| words(logs.split_once(start)?.1).next();
        let side = |name| keys::parse(after(&format!("Program log: {name}:\nProgram log: "))?);
        let inner = error
            .strip_prefix("InstructionError(")
            .and_then(|rest| rest.split_once(", ")?.1.strip_suffix(')'));
        // The system program's error has only a number.
        let is_in_use = logs.contains(IN_USE).then_some(IN_USE);
        Self {
            name: after("Error Code: ").or(is_in_use).or(inner).unwrap_or(error).into(),
            role: after("AnchorError caused by account: ").map(String::from),
            unequal: side("Left").zip(side("Right")).map(Into::into),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_has_anchors_name_role_and_addresses_or_else_the_runtimes_name() {
        let (left, right) = (keys::text(&[1; 32]), keys::text(&[2; 32]));
        let logs = format!(
            "Program log: AnchorError caused by account: my_vault. Error Code: ConstraintHasOne. Error Number: 2001.\n\
             Program log: Left:\nProgram log: {left}\nProgram log: Right:\nProgram log: {right}\n"
        );
        let response =
            Response { error: "InstructionError(0, Custom(2001))".into(), ..Response::default() };
        assert_eq!(
            Failure::of(&response),
            Failure { name: "Custom(2001)".into(), role: None, unequal: None }
        );
        assert_eq!(
            Failure::of(&Response { logs, ..response }),
            Failure {
                name: "ConstraintHasOne".into(),
                role: Some("my_vault".into()),
                unequal: Some([[1; 32], [2; 32]])
            }
        );
    }
}

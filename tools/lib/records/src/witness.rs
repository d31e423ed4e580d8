//! What exec captures of the tests' transactions, and the witness that prove makes of it.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Hash;

/// Where a mutant can be replayed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Capture {
    /// The tests' transactions, in the private part of the store.
    pub recording: Hash,
    /// The number that turns the mutant on in its programs.
    pub slot: u32,
}

/// One run of the tests on the unmutated program. It lives in the store, as does all that it names.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recording {
    /// A test executable, whose LiteSVM can replay transactions.
    pub replayer: Hash,
    /// The `Cargo.toml` of its package.
    pub manifest: Utf8PathBuf,
    /// The workspace's programs, by name.
    pub built: BTreeMap<String, Hash>,
    /// The programs that the transactions use, by their address in hexadecimal.
    pub programs: BTreeMap<String, Hash>,
    /// Each test, and its transactions.
    pub tests: Vec<(String, Hash)>,
}

/// Transactions after which the mutant and the original differ.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Witness {
    /// What is sent and what comes of it, in words.
    pub summary: String,
    /// The test that brings the accounts to the state from which it starts.
    pub starts_from: String,
    /// The transactions, in order. Only the last may fail.
    pub steps: Vec<Step>,
    /// The error of the last on the original program, if it fails.
    pub original_error: Option<String>,
    /// The same for the mutant.
    pub mutant_error: Option<String>,
    /// What `mutanchor suggest` makes a test of, in the private part of the store.
    pub test: Hash,
}

/// One transaction of a witness.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    /// The names of those whose signatures it needs. Anyone may pay the fee.
    pub signers: Vec<String>,
    /// The clock's time.
    pub unix_timestamp: i64,
    /// Its instructions.
    pub instructions: Vec<Invocation>,
}

/// One instruction of a witness.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Invocation {
    /// Its name and arguments, in words.
    pub call: String,
    /// The address of its program.
    pub program: String,
    /// Its accounts.
    pub accounts: Vec<Passed>,
    /// Its data, in hexadecimal.
    pub data: String,
}

/// An account that is passed to an instruction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Passed {
    /// What the witness calls it.
    pub name: String,
    /// Its address.
    pub address: String,
    /// Whether it signs.
    pub signs: bool,
    /// Whether it may be changed.
    pub writable: bool,
}

//! The `draft` line: a fault as a user's own script writes it.

use camino::Utf8PathBuf;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Hash, Record, Severity};

/// One replacement of text. mutanchor-build makes a `mutant` of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Draft {
    /// The `project` of a `source` line.
    pub project: Hash,
    /// Its `program`.
    pub program: String,
    /// The file, relative to the Cargo workspace root.
    #[schemars(with = "String")]
    pub file: Utf8PathBuf,
    /// The line on which `original` starts, from 1.
    pub line: usize,
    /// The column at which it starts, in characters, from 1. It is needed only if the line has it twice.
    pub column: Option<usize>,
    /// The text to replace.
    pub original: String,
    /// What replaces it.
    pub mutated: String,
    /// A name for the kind of fault. By default it is `custom`.
    pub operator: Option<String>,
    /// How much harm it can do.
    #[serde(default)]
    pub severity: Severity,
    /// What an attacker could do.
    #[serde(default)]
    pub attack: String,
    /// The test that would catch it.
    #[serde(default)]
    pub missing_test: String,
    /// The instructions that it counts for.
    #[serde(default)]
    pub instructions: Vec<String>,
}

impl Record for Draft {
    const KIND: &'static str = "draft";
    const WRITER: &'static str = "your script";
}

//! The `mutant` line: one fault, as edits to the source.

use std::collections::HashMap;
use std::ops::Range;

use camino::Utf8PathBuf;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Area, Hash, Position, Record, Severity, Subject};

/// One fault to plant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Mutant {
    /// The hash of every field but `kind`, `v`, `tool` and `position`.
    pub id: Hash,
    /// The fault.
    #[serde(flatten)]
    pub fault: Fault,
    /// Its place in the selection.
    pub position: Position,
}

/// The fields that `mutant`, `build` and `verdict` lines share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Fault {
    /// The operator that made it.
    pub operator: String,
    /// The kind of bug, in an auditor's words.
    pub bug_class: String,
    /// How much harm the operator's faults can do.
    #[serde(default)]
    pub severity: Severity,
    /// What kind of check it weakens.
    #[serde(default)]
    pub area: Area,
    /// Whether it is in a test. Those count towards no score.
    #[serde(default, skip_serializing_if = "Subject::is_program")]
    pub subject: Subject,
    /// The program's library name, or else `client` or `tests`.
    pub program: String,
    /// The file of the first edit, relative to the Cargo workspace root.
    #[schemars(with = "String")]
    pub file: Utf8PathBuf,
    /// The line on which `original` starts, from 1.
    pub line: usize,
    /// The column at which it starts, in characters, from 1.
    pub column: usize,
    /// The line on which it ends.
    pub end_line: usize,
    /// The text that the first edit replaces.
    pub original: String,
    /// What replaces it.
    pub mutated: String,
    /// All edits, as a unified diff.
    pub diff: String,
    /// What was changed.
    pub description: String,
    /// What an attacker could do if the program had this fault.
    pub attack: String,
    /// The test that would catch it.
    pub missing_test: String,
    /// The instructions that may run the changed code.
    pub instructions: Vec<String>,
    /// An identity that survives edits elsewhere in the file.
    pub key: Hash,
    /// The exact changes. They do not overlap.
    pub edits: Vec<Edit>,
    /// The snapshot that they apply to, in the store.
    pub project: Hash,
    /// The test that it is in: its modules, classes or `describe` titles, then its own name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub test: Vec<String>,
    /// For code without a switch, an edit that fails any test that runs it. If none fails, none covers the mutant.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub canary: Option<Edit>,
    /// Why it cannot change what the program does. It is still tested, and a kill outweighs this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub equivalent: Option<String>,
    /// What else in the source probably refuses the calls that would tell it from the original.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub masked_by: Option<String>,
    /// The user's reason for suppressing it. It is neither built nor tested.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ignored: Option<String>,
}

/// Gives each fault a `key` that edits elsewhere in its file leave alone.
#[derive(Default)]
pub struct Keys(HashMap<Hash, usize>);

impl Keys {
    /// Faults with one identity are told apart by their order.
    pub fn next(&mut self, identity: Hash) -> Hash {
        let count = self.0.entry(identity.clone()).or_default();
        *count += 1;
        Hash::of(&(identity, *count - 1))
    }
}

/// One span of a file, and its replacement.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Edit {
    /// The file, relative to the Cargo workspace root.
    #[schemars(with = "String")]
    pub file: Utf8PathBuf,
    /// The offset of the span's first byte.
    pub start: usize,
    /// The offset just past its last byte.
    pub end: usize,
    /// The new text.
    pub replacement: String,
    /// How a trace of the original tells whether the edit would have mattered.
    #[serde(default)]
    pub probe: Probe,
}

/// When an edit can change what the program does.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Probe {
    /// Whenever the code runs.
    #[default]
    Reached,
    /// The code is a check without side effects: only when it fails.
    Fails,
    /// The code is a check that may have side effects: whenever it runs, though a trace still counts its failures.
    FailsOrActs,
    /// The span is an expression: only when this Rust condition holds just after it.
    When(String),
    /// The same, for part of a check: the condition holds when that part fails.
    FailsWhen(String),
}

impl Probe {
    /// That of a check which is dropped whole.
    pub fn of_check(is_pure: bool) -> Self {
        if is_pure { Self::Fails } else { Self::FailsOrActs }
    }

    /// The condition to test just after the span.
    pub fn condition(&self) -> Option<&str> {
        match self {
            Self::When(condition) | Self::FailsWhen(condition) => Some(condition),
            _ => None,
        }
    }
}

impl Edit {
    /// The bytes to replace.
    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }

    /// `text[within]` with `edits` made. `None` if they overlap or do not fit it.
    pub fn apply<'a>(
        text: &str,
        within: Range<usize>,
        edits: impl IntoIterator<Item = &'a Edit>,
    ) -> Option<String> {
        let mut edits = Vec::from_iter(edits);
        edits.sort_by_key(|edit| (edit.start, edit.end));
        let (mut result, mut done) = (String::new(), within.start);
        for edit in edits {
            text.get(edit.range())?;
            result += text.get(done..edit.start)?;
            result += &edit.replacement;
            done = edit.end;
        }
        Some(result + text.get(done..within.end)?)
    }
}

impl Fault {
    /// `file:line`.
    pub fn place(&self) -> String {
        format!("{}:{}", self.file, self.line)
    }

    /// The start of `key`, by which reports and commands name a mutant.
    pub fn short_key(&self) -> &str {
        &self.key.as_str()[..10]
    }

    /// Whether it drops a check, whose failures a trace counts.
    pub fn is_check(&self) -> bool {
        let is_check = |edit: &Edit| {
            matches!(edit.probe, Probe::Fails | Probe::FailsOrActs | Probe::FailsWhen(_))
        };
        self.edits.iter().all(is_check)
    }
}

impl Mutant {
    /// One selection of these faults, in order.
    pub fn stamp(faults: Vec<Fault>) -> Vec<Self> {
        let ids: Vec<_> = faults.par_iter().map(Hash::of).collect();
        let (selection, total) = (Hash::of(&ids), ids.len());
        let stamp = |(index, (id, fault))| Self {
            id,
            fault,
            position: Position {
                selection: selection.clone(),
                index,
                total,
                shard: None,
                narrowed: false,
            },
        };
        ids.into_iter().zip(faults).enumerate().map(stamp).collect()
    }
}

impl Record for Mutant {
    const KIND: &'static str = "mutant";
    const WRITER: &'static str = "mutanchor-mutate";
}

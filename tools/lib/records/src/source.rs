//! The `source` line: one program, and where its instructions are.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Hash, Record, Subject};

/// One Anchor program, or all tests, or all client code. Paths are relative to the Cargo workspace root.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Source {
    /// The hash of `project`, `program` and `files`, which determine the rest.
    pub id: Hash,
    /// The workspace's snapshot, in the store.
    pub project: Hash,
    /// The program's library name.
    pub program: String,
    /// The version of anchor-lang that it asks for.
    pub anchor: String,
    /// Its crate root.
    #[schemars(with = "String")]
    pub root: Utf8PathBuf,
    /// The Cargo features that are on when it is built.
    pub features: Vec<String>,
    /// The workspace's libraries that are compiled into it.
    #[serde(default)]
    pub libraries: Vec<Library>,
    /// Whether its own code is spared, and only libraries are mutated.
    #[serde(default)]
    pub libraries_only: bool,
    /// Its instructions, in source order.
    pub instructions: Vec<Instruction>,
    /// For tests and client code: the files to mutate, each with its language. `libraries` then has the Rust crates.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "BTreeMap<String, String>")]
    pub files: BTreeMap<Utf8PathBuf, String>,
}

/// A library crate of the workspace, as one program has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Library {
    /// The name by which the program's code knows it, and with which its items' names start.
    pub name: String,
    /// Its crate root.
    #[schemars(with = "String")]
    pub root: Utf8PathBuf,
    /// The Cargo features that are on.
    pub features: Vec<String>,
    /// Whether the code in it that instructions run is mutated.
    pub mutated: bool,
}

/// An instruction and the code that it runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Instruction {
    /// The name of its function in the `#[program]` module.
    pub name: String,
    /// That function.
    pub handler: Item,
    /// Its accounts struct, then those nested in it.
    pub accounts: Vec<Item>,
    /// The functions of the crate and its libraries that the handler or a constraint may call, directly or not.
    pub helpers: Vec<Item>,
}

/// A function or struct, and where it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Item {
    /// Its path from the crate root.
    pub name: String,
    /// The file that defines it.
    #[schemars(with = "String")]
    pub file: Utf8PathBuf,
    /// The line of its name, from 1.
    pub line: usize,
}

impl Instruction {
    /// The handler, the accounts structs and the helpers.
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        [&self.handler].into_iter().chain(&self.accounts).chain(&self.helpers)
    }
}

impl Source {
    /// The language of `files` that is read as part of a crate.
    pub const RUST: &str = "rust";

    /// The line for tests or client code.
    pub fn of_files(
        project: Hash,
        subject: Subject,
        files: BTreeMap<Utf8PathBuf, String>,
        crates: Vec<Library>,
    ) -> Self {
        let program = if subject.is_program() { "client" } else { "tests" };
        Self {
            id: Self::id_of(&project, program, &files),
            project,
            program: program.into(),
            anchor: String::new(),
            root: Utf8PathBuf::new(),
            features: Vec::new(),
            libraries: crates,
            libraries_only: true,
            instructions: Vec::new(),
            files,
        }
    }

    /// The `id` of a line with these fields.
    pub fn id_of(project: &Hash, program: &str, files: &BTreeMap<Utf8PathBuf, String>) -> Hash {
        Hash::of(&(project, program, files))
    }

    /// Whether it is an Anchor program's.
    pub fn is_anchor(&self) -> bool {
        self.files.is_empty()
    }
}

impl Record for Source {
    const KIND: &'static str = "source";
    const WRITER: &'static str = "mutanchor-locate";
}

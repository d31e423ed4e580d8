//! The `build` line: a mutant made runnable.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Fault, Hash, Position, Record};

/// A mutant and the binaries that hold it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Build {
    /// The hash of `mutant`, `toolchain`, `switch`, `isolated` and `error`.
    pub id: Hash,
    /// The id of the `mutant` line.
    pub mutant: Hash,
    /// The fault.
    #[serde(flatten)]
    pub fault: Fault,
    /// `stock` or `agave`, then its version. It is `none` for a project without programs.
    pub toolchain: String,
    /// The build that holds many mutants. Beside `isolated`, it only tells which tests reach this one.
    pub switch: Option<Switch>,
    /// The build that holds this mutant alone. When there is one, it decides the verdict.
    pub isolated: Option<Artifacts>,
    /// The compiler's first error, if the mutant does not build.
    pub error: Option<String>,
    /// The mutant's place in the selection.
    pub position: Position,
}

/// A mutant's place in a build that holds many.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Switch {
    /// The number that turns it on.
    pub slot: u32,
    /// The build.
    #[serde(flatten)]
    pub artifacts: Artifacts,
}

/// All that is needed to run the tests once. Both parts are in the store.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Artifacts {
    /// The sources to compile the tests from.
    pub tree: Hash,
    /// The `.so` of each program, by name.
    pub programs: BTreeMap<String, Hash>,
}

impl Build {
    /// The `toolchain` of a project without programs.
    pub const NO_TOOLCHAIN: &str = "none";

    /// What its `id` has to be.
    pub fn due_id(&self) -> Hash {
        Hash::of(&(&self.mutant, &self.toolchain, &self.switch, &self.isolated, &self.error))
    }
}

impl Record for Build {
    const KIND: &'static str = "build";
    const WRITER: &'static str = "mutanchor-build";
}

//! The envelope that every line shares.

use std::sync::OnceLock;

use schemars::{JsonSchema, Schema, schema_for};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Build, Draft, Hash, Mutant, Position, Score, Source, Verdict};

/// The `v` of every line that this version reads and writes.
pub const FORMAT_VERSION: u32 = 1;

static TOOL: OnceLock<&str> = OnceLock::new();

/// Sets the version and commit that every line and report names.
pub fn set_tool(version: &'static str) {
    TOOL.get_or_init(|| version);
}

/// The version of the running tool, and its commit.
pub fn tool() -> &'static str {
    TOOL.get().unwrap_or(&env!("CARGO_PKG_VERSION"))
}

/// A kind of line.
pub trait Record: Serialize + DeserializeOwned + JsonSchema {
    /// The line's `kind`.
    const KIND: &'static str;
    /// The tool that writes such lines.
    const WRITER: &'static str;
}

/// A record as it is written.
#[derive(Serialize)]
pub struct Line<'a, R> {
    kind: &'static str,
    v: u32,
    tool: &'static str,
    #[serde(flatten)]
    record: &'a R,
}

impl<'a, R: Record> From<&'a R> for Line<'a, R> {
    fn from(record: &'a R) -> Self {
        Self { kind: R::KIND, v: FORMAT_VERSION, tool: tool(), record }
    }
}

/// Stands for a selection without mutants, so that it cannot be taken for a broken pipe.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Empty {
    /// The hash of what was searched for mutants.
    pub id: Hash,
    /// Why there are none.
    pub reason: String,
    /// For an empty shard, its selection. `index` means nothing here.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<Position>,
}

impl Record for Empty {
    const KIND: &'static str = "empty";
    const WRITER: &'static str = "mutanchor-mutate";
}

/// All that one stage hands to the next.
#[derive(Clone, Debug, PartialEq)]
pub struct Batch<R> {
    /// The records, in order.
    pub records: Vec<R>,
    /// The selections that had none.
    pub empty: Vec<Empty>,
}

impl<R> Batch<R> {
    /// The next stage's batch: its records, and the empty selections passed on.
    pub fn followed_by<Next>(&self, records: Vec<Next>) -> Batch<Next> {
        Batch { records, empty: self.empty.clone() }
    }
}

impl<R> From<Vec<R>> for Batch<R> {
    fn from(records: Vec<R>) -> Self {
        Self { records, empty: Vec::new() }
    }
}

/// The JSON Schema of each kind of line.
pub fn schemas() -> [(&'static str, Schema); 7] {
    fn schema<R: Record>() -> (&'static str, Schema) {
        let mut schema = schema_for!(R);
        let object = schema.ensure_object();
        object["properties"]["kind"] = json!({ "const": R::KIND });
        object["properties"]["v"] = json!({ "const": FORMAT_VERSION });
        object["properties"]["tool"] = json!({ "type": "string", "description": "The version and commit of the tool that wrote the line." });
        let required = object["required"].as_array_mut().expect("every record has an id");
        required.splice(0..0, [json!("kind"), json!("v")]);
        (R::KIND, schema)
    }
    [
        schema::<Source>(),
        schema::<Mutant>(),
        schema::<Draft>(),
        schema::<Build>(),
        schema::<Verdict>(),
        schema::<Score>(),
        schema::<Empty>(),
    ]
}

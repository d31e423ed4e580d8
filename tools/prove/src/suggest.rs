//! Joins the tests of witnesses into one file that fits the project's dependencies.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use camino::Utf8PathBuf;
use itertools::Itertools;
use mutanchor_records::{Store, Verdict};
use serde::{Deserialize, Serialize};
use toml_edit::DocumentMut;

const HELPERS: &str = include_str!("../guest/chain.rs");

/// What the store keeps of one test.
#[derive(Serialize, Deserialize)]
pub struct Suggestion {
    /// The package in which it belongs.
    pub manifest: Utf8PathBuf,
    pub imports: String,
    pub fee_payer: String,
    /// Each static that it loads a program from, and that program's path as an expression.
    pub programs: BTreeMap<String, String>,
    pub body: String,
}

/// A file of tests.
pub struct TestFile {
    /// The directory in which it belongs, from the workspace root.
    pub directory: Utf8PathBuf,
    /// Its source.
    pub text: String,
}

/// Takes each type from a crate that the package depends on, since those are the versions that its LiteSVM takes.
pub fn imports(manifest: &str) -> String {
    let manifest = manifest.parse::<DocumentMut>().unwrap_or_default();
    let has = |name| {
        ["dependencies", "dev-dependencies"]
            .iter()
            .any(|table| manifest.get(table).and_then(|table| table.get(name)).is_some())
    };
    let from_sdk = |sdk: &str| {
        format!(
            "use {sdk}::instruction::{{AccountMeta, Instruction}};\nuse {sdk}::{{pubkey::Pubkey, transaction::Transaction}};\n"
        )
    };
    let from_anchor = "use anchor_lang::prelude::{AccountMeta, Pubkey};\nuse anchor_lang::solana_program::instruction::Instruction;\n";
    let types = match () {
        () if has("solana-sdk") => from_sdk("solana_sdk"),
        () if has("solana-transaction") => {
            format!("{from_anchor}use solana_transaction::Transaction;\n")
        }
        () if has("anchor-client") => from_sdk("anchor_client::solana_sdk"),
        () => format!(
            "{from_anchor}// Add solana-transaction to [dev-dependencies], at the version that Cargo.lock has for litesvm.\n\
             use solana_transaction::Transaction;\n"
        ),
    };
    let litesvm =
        if has("anchor-litesvm") && !has("litesvm") { "anchor_litesvm" } else { "litesvm" };
    format!("{types}use {litesvm}::LiteSVM;\n")
}

/// One test for each of these verdicts that has a witness.
pub fn suggest<'a>(
    verdicts: impl IntoIterator<Item = &'a Verdict>,
    store: &Store,
) -> Result<TestFile> {
    let (mut suggestions, mut tests) = (Vec::new(), Vec::new());
    for Verdict { fault, evidence, .. } in verdicts {
        let Some(witness) = &evidence.witness else { continue };
        ensure!(
            store.visibility(&witness.test).is_some(),
            "the store does not have the test for {}\nRun `mutanchor run --fresh` on this machine.",
            fault.short_key()
        );
        let suggestion: Suggestion = store.get_json(&witness.test)?;
        let about = format!("With the fault at {}: {}", fault.place(), witness.summary)
            .replace(char::is_control, " ");
        let about = textwrap::fill(
            &about,
            textwrap::Options::new(100)
                .initial_indent("/// ")
                .subsequent_indent("/// ")
                .break_words(false),
        );
        let name = format!("catches_{}_{}", fault.operator, fault.short_key())
            .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        tests.push(format!(
            "{about}\n#[test]\n#[rustfmt::skip]\nfn {name}() {{\n{}\n}}\n",
            suggestion.body
        ));
        suggestions.push(suggestion);
    }
    let Suggestion { manifest, imports, fee_payer, .. } =
        suggestions.first().context("no witness was found, so there is no test to write\n`mutanchor inspect ID` says what a test has to do.")?;
    let programs =
        BTreeMap::from_iter(suggestions.iter().flat_map(|suggestion| &suggestion.programs));
    let programs = programs
        .iter()
        .map(|(name, path)| format!("static {name}: &[u8] = include_bytes!({path});\n"))
        .join("");
    let text = format!(
        "//! Tests from `mutanchor suggest`. Each starts from accounts that one of the other tests brought about.\n\n\
         // Not every test needs every helper.\n#![allow(dead_code)]\n\n{imports}\n{programs}const FEE_PAYER: &str = {fee_payer:?};\n\n{}\n{HELPERS}",
        tests.join("\n")
    );
    Ok(TestFile { directory: manifest.with_file_name("tests"), text })
}

//! Cargo, as it builds tests for the host.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use camino::Utf8PathBuf;
use mutanchor_sandbox::process::{self, Finished};
use mutanchor_sandbox::{Rust, Sandbox};

use crate::patches;

/// Where a test's time goes: loading and compiling programs, and signatures. The user's crates keep their profile.
const OPTIMISED: [&str; 9] = [
    "litesvm",
    "solana-bpf-loader-program",
    "agave-feature-set",
    "solana-program-runtime",
    "solana-sbpf",
    "solana_rbpf",
    "curve25519-dalek",
    "solana-ed25519",
    "sha2",
];
/// As a validator has them.
const RELEASE_SETTINGS: [&str; 4] =
    ["opt-level=2", "debug-assertions=false", "overflow-checks=false", "incremental=false"];
/// Debug information and link-time optimisation make the executables slow to link and to copy.
const TEST_SETTINGS: [&str; 3] = ["debug=false", "strip=true", "lto=false"];

/// A command under which Cargo builds in the sandbox, and fails no mutant for a variable that it left unused.
pub fn host_command(bench: &Sandbox, program: &str) -> Result<Command> {
    let rust = Rust::for_workspace(&bench.workspace())?;
    let flags = [rust.host_flags(&bench.workspace())?, vec!["--cap-lints=allow".into()]].concat();
    let mut command = rust.in_sandbox(program, bench);
    command.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
    Ok(command)
}

/// Runs `cargo test`, with the settings that all test builds share, and what `configure` adds.
pub fn cargo_test(bench: &Sandbox, configure: impl Fn(&mut Command)) -> Result<Finished> {
    let lock = bench.workspace().join("Cargo.lock");
    let locked = fs::read(&lock).with_context(|| format!("cannot read {lock}"))?;
    let build_without = |excluded_copies: &[Utf8PathBuf]| -> Result<Finished> {
        let mut cargo = host_command(bench, "cargo")?;
        cargo
            .arg("test")
            .args(TEST_SETTINGS.map(|setting| format!("--config=profile.test.{setting}")));
        for name in OPTIMISED {
            cargo.args(
                RELEASE_SETTINGS
                    .map(|setting| format!("--config=profile.test.package.{name}.{setting}")),
            );
        }
        patches::patch_in(&mut cargo, bench, excluded_copies)?;
        configure(&mut cargo);
        let build = process::run(&mut cargo, None)?;
        fs::write(&lock, &locked).with_context(|| format!("cannot write {lock}"))?;
        Ok(build)
    };
    let build = build_without(&[])?;
    let failed_copies = patches::find_failed_copies(&build, bench);
    if failed_copies.is_empty() {
        return Ok(build);
    }
    let unpatched_build = build_without(&failed_copies)?;
    // If the original fails too, the cause is this project's lock file, and other projects can use the copy.
    if unpatched_build.succeeded() {
        failed_copies.iter().try_for_each(|copy| patches::mark_unfit(copy))?;
    }
    Ok(unpatched_build)
}

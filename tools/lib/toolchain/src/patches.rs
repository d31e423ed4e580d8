//! The test build's copies of two crates, each with a small change.
//!
//! A short test spends half of its time compiling programs that it barely runs. So in the VM's crate, a
//! variable leaves them to the interpreter. LiteSVM gets a module that captures and replays transactions.

use std::cell::OnceCell;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{MetadataCommand, Package};
use mutanchor_records::Hash;
use mutanchor_sandbox::Sandbox;
use mutanchor_sandbox::process::{self, Finished};

use crate::host::host_command;
use crate::lockfile::Lockfile;
use crate::wire::INTERPRET_VARIABLE;

const COMPILE: &str = "pub fn jit_compile(";
const SEND: &str = "pub fn send_transaction(";
const LITESVM: &str = "litesvm";
const REPLAY: [(&str, &str); 2] = [
    ("src/mutanchor/mod.rs", include_str!("../guest/replay/mod.rs")),
    ("src/mutanchor/wire.rs", include_str!("../guest/replay/wire.rs")),
];

/// A change to one file of a crate, and files to add.
struct Patch {
    name: &'static str,
    file: &'static str,
    /// `None` if the source is not as expected.
    change: fn(&str) -> Option<String>,
    added: &'static [(&'static str, &'static str)],
}

const PATCHES: [Patch; 3] = [
    Patch { name: "solana-sbpf", file: "src/elf.rs", change: with_switch, added: &[] },
    Patch { name: "solana_rbpf", file: "src/elf.rs", change: with_switch, added: &[] },
    Patch { name: LITESVM, file: "src/lib.rs", change: with_capture, added: &REPLAY },
];

impl Patch {
    /// Another release of ours may add other files.
    fn copy(&self, bench: &Sandbox, version: &str) -> Utf8PathBuf {
        let added = if self.added.is_empty() {
            String::new()
        } else {
            format!("-{:.8}", Hash::of(&self.added))
        };
        bench.root().join("vm").join(format!("{}-{version}{added}", self.name))
    }
}

fn unfit_marker(copy: &Utf8Path) -> Utf8PathBuf {
    format!("{copy}-unfit").into()
}

/// Has Cargo take the copies, and marks them in the bench's lock file so that nothing else is resolved again.
pub fn patch_in(cargo: &mut Command, bench: &Sandbox, excluded: &[Utf8PathBuf]) -> Result<()> {
    let path = bench.workspace().join("Cargo.lock");
    let mut lock = Lockfile::parse(
        &fs::read_to_string(&path).with_context(|| format!("cannot read {path}"))?,
    )?;
    let (mut copies, sources) = (Vec::new(), OnceCell::new());
    for package in lock.packages().filter(|package| package.is_from_crates_io()) {
        let Some(patch) = PATCHES.iter().find(|patch| patch.name == package.name()) else {
            continue;
        };
        let (version, copy) = (package.version(), patch.copy(bench, package.version()));
        let original = || {
            let is_it =
                |found: &&Package| found.name == patch.name && found.version.to_string() == version;
            let found = sources.get_or_init(|| packages(bench)).iter().flatten().find(is_it)?;
            Some(found.manifest_path.with_file_name(""))
        };
        if !excluded.contains(&copy)
            && !unfit_marker(&copy).exists()
            && (copy.exists() || make_copy(patch, original(), &copy)?)
        {
            copies.push((patch.name, version.to_owned(), copy));
        }
    }
    for (index, (name, version, copy)) in copies.iter().enumerate() {
        for (key, value) in [("package", *name), ("path", copy.as_str())] {
            let value = toml_edit::Value::from(value);
            cargo.arg(format!("--config=patch.crates-io.mutanchor-vm-{index}.{key}={value}"));
        }
        lock.make_local(name, version);
    }
    fs::write(&path, lock.0.to_string()).with_context(|| format!("cannot write {path}"))
}

/// The copies of LiteSVM in which `build` failed, as it may in a version that we have not seen.
pub fn find_failed_copies(build: &Finished, bench: &Sandbox) -> Vec<Utf8PathBuf> {
    let entries = bench.root().join("vm").read_dir_utf8().into_iter().flatten().flatten();
    let failed_in_litesvm = build.stderr.contains(&format!("could not compile `{LITESVM}`"));
    let has_failed =
        |copy: &Utf8PathBuf| failed_in_litesvm && build.stderr.contains(&format!("{copy}/src/"));
    entries.map(|entry| entry.into_path()).filter(has_failed).collect()
}

/// Has later builds take the original of `copy`.
pub fn mark_unfit(copy: &Utf8Path) -> Result<()> {
    let marker = unfit_marker(copy);
    fs::write(&marker, "").with_context(|| format!("cannot write {marker}"))
}

/// False if this build does not use the crate, or its source is not as expected.
fn make_copy(patch: &Patch, original: Option<Utf8PathBuf>, copy: &Utf8Path) -> Result<bool> {
    let Some(original) = original else { return Ok(false) };
    let source = fs::read_to_string(original.join(patch.file)).ok();
    let Some(changed) = source.as_deref().and_then(patch.change) else { return Ok(false) };
    let unfinished = Utf8PathBuf::from(format!("{copy}-unfinished"));
    let write = || -> Result<()> {
        let put = |name: &Path, bytes: &[u8]| {
            let path = unfinished.as_std_path().join(name);
            fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(path, bytes))
        };
        for file in walkdir::WalkDir::new(&original) {
            let file = file?;
            if !file.file_type().is_dir() {
                put(file.path().strip_prefix(&original)?, &fs::read(file.path())?)?;
            }
        }
        for (name, text) in patch.added.iter().chain([&(patch.file, changed.as_str())]) {
            put(name.as_ref(), text.as_bytes())?;
        }
        Ok(fs::rename(&unfinished, copy)?)
    };
    write().with_context(|| format!("cannot copy {original}")).map(|()| true)
}

/// This also downloads them. If that fails, so will the build, with a better message.
fn packages(bench: &Sandbox) -> Option<Vec<Package>> {
    let host = process::output(host_command(bench, "rustc").ok()?.arg("-vV")).ok()?;
    let host = host.lines().find_map(|line| line.strip_prefix("host: "))?;
    let mut cargo = host_command(bench, "cargo").ok()?;
    let output =
        process::output(cargo.args(["metadata", "--format-version=1", "--filter-platform", host]))
            .ok()?;
    Some(MetadataCommand::parse(output).ok()?.packages)
}

fn with_switch(source: &str) -> Option<String> {
    let start = source.find(COMPILE)?;
    let body = start + source[start..].find('{')? + 1;
    let switch =
        format!(" if std::env::var_os({INTERPRET_VARIABLE:?}).is_some() {{ return Ok(()); }}");
    Some([&source[..body], &switch, &source[body..]].concat())
}

fn with_capture(source: &str) -> Option<String> {
    let renamed = source.replacen(SEND, "fn send_uncaptured(", 1);
    (renamed != source).then(|| renamed + "\nmod mutanchor;\n")
}

//! Names the commit, and fingerprints the tools' source, so that one build never takes another's cached results.

use std::hash::{DefaultHasher, Hasher};
use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

fn hash(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        hasher.write(&fs::read(path)?);
        return Ok(());
    }
    let mut entries =
        fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    entries.iter().try_for_each(|entry| hash(entry, hasher))
}

fn git(arguments: &[&str]) -> Option<String> {
    let output = Command::new("git")
        .args(arguments)
        .output()
        .ok()
        .filter(|output| output.status.success())?;
    Some(String::from_utf8(output.stdout).ok()?.trim().into())
}

/// From whoever packages it, from `cargo package`, or from the checkout.
fn commit() -> Option<String> {
    println!("cargo::rerun-if-env-changed=MUTANCHOR_COMMIT");
    let packaged = || {
        Some(
            fs::read_to_string(".cargo_vcs_info.json")
                .ok()?
                .split_once("\"sha1\"")?
                .1
                .split('"')
                .nth(1)?
                .into(),
        )
    };
    let checked_out = || {
        // Outside our own repository, git would name another's commit.
        git(&["ls-files", "--error-unmatch", "build.rs"])?;
        let log =
            git(&["rev-parse", "--git-path", "logs/HEAD"]).filter(|log| Path::new(log).exists());
        log.into_iter().for_each(|log| println!("cargo::rerun-if-changed={log}"));
        git(&["rev-parse", "HEAD"])
    };
    env::var("MUTANCHOR_COMMIT").ok().or_else(packaged).or_else(checked_out)
}

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    // A packaged crate has no siblings, and its version says it all.
    for name in [
        "build",
        "exec",
        "prove",
        "lib/languages",
        "lib/records",
        "lib/sandbox",
        "lib/stock",
        "lib/syntax",
        "lib/toolchain",
    ] {
        for part in ["src", "guest"].map(|part| Path::new("..").join(name).join(part)) {
            if part.exists() {
                println!("cargo::rerun-if-changed={}", part.display());
                hash(&part, &mut hasher)?;
            }
        }
    }
    println!(
        "cargo::rustc-env=VERSION={} ({:.12})",
        env!("CARGO_PKG_VERSION"),
        commit().unwrap_or("no commit".into())
    );
    println!("cargo::rustc-env=RELEASE={}-{:016x}", env!("CARGO_PKG_VERSION"), hasher.finish());
    Ok(())
}

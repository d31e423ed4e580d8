//! What a build or a test needs from outside the workspace.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use mutanchor_records::clean;
use regex::Regex;

use crate::snapshot::{JAVASCRIPT, Snapshot, is_javascript};
use crate::workspace;

/// The end of a string, from its first `../`. What comes before stands for a directory of the package.
static UPWARD_PATH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(\.\./[^"'`\n]*)["'`]"#).expect("the pattern is fixed"));
static SETTING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:path|directory|registry) *= *["']([^"'\n]+)"#).expect("the pattern is fixed")
});

/// Adds what these files name by a relative path, and what that names in turn.
pub fn add_needs(snapshot: &mut Snapshot, mut pending: Vec<Utf8PathBuf>) -> Result<()> {
    let (mut seen, mut packages) = (BTreeSet::new(), HashMap::new());
    let repository = snapshot.root.ancestors().find(|directory| directory.join(".git").exists());
    while let Some(file) = pending.pop() {
        let mut needs = named_by(snapshot, &file);
        if file.starts_with("..") && file.file_name() == Some("Cargo.toml") {
            needs.extend(inherited(&clean(&snapshot.root.join(&file)), &mut packages));
        }
        for path in needs {
            if is_needed(&path, snapshot.root, repository) && seen.insert(path.clone()) {
                pending.extend(snapshot.add(&path)?);
            }
        }
    }
    Ok(())
}

/// Adds the files that Cargo and rustup would find above the workspace. They find the user's own anywhere.
pub fn add_configuration(snapshot: &mut Snapshot) -> Result<()> {
    let users_own = home::cargo_home()?;
    for directory in snapshot.root.ancestors().skip(1) {
        for name in [".cargo/config.toml", ".cargo/config", "rust-toolchain.toml", "rust-toolchain"]
        {
            let path = directory.join(name);
            if path.is_file() && !path.as_std_path().starts_with(&users_own) {
                let added = snapshot.add(&path)?;
                add_needs(snapshot, added)?;
            }
        }
    }
    Ok(())
}

/// The files that an import of this path may mean.
pub fn module_files(path: &Utf8Path) -> impl Iterator<Item = Utf8PathBuf> {
    // TypeScript imports `a.ts` as `a.js`.
    let stem = if is_javascript(path) { path.with_extension("") } else { path.to_owned() };
    let index = path.join("index");
    let with_extensions =
        |stem: Utf8PathBuf| JAVASCRIPT.map(|extension| format!("{stem}.{extension}").into());
    [path.to_owned()].into_iter().chain(with_extensions(stem)).chain(with_extensions(index))
}

/// Absolute paths, which need not exist.
fn named_by(snapshot: &Snapshot, file: &Utf8Path) -> Vec<Utf8PathBuf> {
    let Some(text) = snapshot.texts.get(file) else { return Vec::new() };
    let directory = file.with_file_name("");
    let (pattern, bases) = match directory.ends_with(".cargo") {
        true => (&SETTING, vec![directory.join("..")]),
        false if text.contains("../") => {
            // Tests and build scripts run in their package's directory.
            let package = snapshot.nearest(
                &directory,
                if is_javascript(file) { "package.json" } else { "Cargo.toml" },
            );
            (&UPWARD_PATH, Vec::from_iter(package.into_iter().chain([directory])))
        }
        false => return Vec::new(),
    };
    let mut paths = Vec::new();
    for named in pattern.captures_iter(text) {
        for path in bases.iter().map(|base| clean(&snapshot.root.join(base).join(&named[1]))) {
            match is_javascript(file) {
                true => paths.extend(module_files(&path)),
                false => paths.push(path),
            }
        }
    }
    paths
}

/// A package may inherit from a workspace of its own, path dependencies too.
fn inherited(
    manifest: &Utf8Path,
    known: &mut HashMap<Utf8PathBuf, Vec<Utf8PathBuf>>,
) -> Vec<Utf8PathBuf> {
    // A manifest that Cargo cannot read is a fixture, or an error that the build will name.
    if !known.contains_key(manifest)
        && let Ok(metadata) = workspace::metadata(manifest)
    {
        for package in metadata.packages {
            let linked = package.dependencies.into_iter().filter(|dependency| {
                dependency.kind != cargo_metadata::DependencyKind::Development
            });
            let paths = linked.filter_map(|dependency| dependency.path);
            known.insert(
                package.manifest_path,
                paths.chain([metadata.workspace_root.join("Cargo.toml")]).collect(),
            );
        }
    }
    known.get(manifest).cloned().unwrap_or_default()
}

/// A string may only look like a path, so what is no crate has to be near.
fn is_needed(path: &Utf8Path, root: &Utf8Path, repository: Option<&Utf8Path>) -> bool {
    if path.starts_with(root) || root.starts_with(path) || !path.exists() {
        return false;
    }
    let shares_a_directory = path.components().nth(1) == root.components().nth(1);
    let is_near = shares_a_directory
        && (path.is_file() || repository.is_none_or(|top| path.starts_with(top)));
    let is_output =
        path.components().any(|part| matches!(part.as_str(), "target" | "node_modules"))
            && path.is_dir();
    path.join("Cargo.toml").exists() || path.ends_with("Cargo.toml") || is_near && !is_output
}

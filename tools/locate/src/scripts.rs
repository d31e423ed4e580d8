//! The TypeScript and JavaScript test files that run programs in their own process.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use mutanchor_records::Script;
use regex::Regex;

use crate::imports::{self, Sign, TestFile};
use crate::outside;
use crate::runner::NodePackage;
use crate::snapshot::{Snapshot, is_javascript};

static DECLARES_A_TEST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)^\s*(await |void )?(describe|suite|it|test)(\.\w+)*\(\s*["'`\[]"#)
        .expect("the pattern is fixed")
});
/// The files with which the tools of a package above the workspace are set up.
const CONFIGURATION: [&str; 7] = [
    "package.json",
    "tsconfig",
    ".mocharc",
    "jest.config",
    "vitest.config",
    "vite.config",
    "babel.config",
];

#[derive(Default)]
pub struct Found {
    pub scripts: Vec<Script>,
    pub inputs: BTreeSet<Utf8PathBuf>,
    pub needs_idl: bool,
    pub notes: Vec<String>,
}

pub fn find(
    anchor_root: &Utf8Path,
    snapshot: &mut Snapshot,
    is_wanted: &dyn Fn(&Utf8Path) -> bool,
) -> Result<Found> {
    let is_test = |(path, text): &(&Utf8PathBuf, &String)| {
        let is_ours = || {
            snapshot
                .nearest(&path.with_file_name(""), "Anchor.toml")
                .is_none_or(|root| root == anchor_root)
        };
        is_javascript(path)
            && !path.starts_with("..")
            && DECLARES_A_TEST.is_match(text)
            && is_ours()
    };
    let tests =
        Vec::from_iter(snapshot.texts.iter().filter(is_test).map(|(path, _)| path.as_path()));
    let tests = imports::follow(&tests, snapshot);
    let needs_idl = tests.iter().any(|test| test.signs.contains(&Sign::Idl));
    let mut found = Found { needs_idl, ..Found::default() };
    let mut packages: BTreeMap<Utf8PathBuf, Vec<&TestFile>> = BTreeMap::new();
    for test in &tests {
        match package_of(&test.path, snapshot)? {
            Some(directory) => packages.entry(directory).or_default().push(test),
            None => {
                found.notes.push(format!("{} is left out: no package.json is above it", test.path))
            }
        }
    }
    for (directory, tests) in packages {
        let package = NodePackage::read(&directory, anchor_root, snapshot)?;
        let wanted = || tests.iter().copied().filter(|test| is_wanted(&test.path));
        let follows_scripts = wanted().any(|test| test.has_vm() && package.names(&test.path));
        for test in wanted() {
            let reason = match package.script_for(test, &tests) {
                _ if !test.has_vm() && test.signs.contains(&Sign::Cluster) => {
                    "it needs a validator, which `-- anchor test --skip-build` starts"
                }
                _ if !test.has_vm() => "it imports neither litesvm nor bankrun",
                _ if follows_scripts && !package.names(&test.path) => {
                    "the project's test scripts do not name it"
                }
                None => "its package has none of mocha, vitest and jest",
                Some(script) => {
                    let randomized = test.signs.contains(&Sign::Random);
                    found.inputs.extend(test.imports.iter().chain([&test.path]).cloned());
                    found.scripts.push(Script { randomized, ..script });
                    continue;
                }
            };
            found.notes.push(format!("{} is left out: {reason}", test.path));
        }
    }
    Ok(found)
}

/// The directory of a file's package.json. One above the workspace joins the snapshot.
fn package_of(file: &Utf8Path, snapshot: &mut Snapshot) -> Result<Option<Utf8PathBuf>> {
    let nearest = |snapshot: &Snapshot| snapshot.nearest(&file.with_file_name(""), "package.json");
    let mut above = snapshot.root.ancestors().filter(|_| nearest(snapshot).is_none());
    if let Some(directory) = above.find(|directory| directory.join("package.json").is_file()) {
        for entry in directory.read_dir_utf8()?.flatten() {
            if CONFIGURATION.iter().any(|start| entry.file_name().starts_with(start)) {
                let added = snapshot.add(entry.path())?;
                outside::add_needs(snapshot, added)?;
            }
        }
    }
    Ok(nearest(snapshot))
}

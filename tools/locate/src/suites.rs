//! The Cargo packages whose tests can judge the selected programs.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use mutanchor_records::Suite;

use crate::member::Member;
use crate::snapshot::{Snapshot, names_program};
use crate::workspace::Workspace;

/// Crates from which tests draw random inputs.
const RANDOM: [&str; 7] =
    ["arbitrary", "arbtest", "bolero", "fastrand", "proptest", "quickcheck", "rand"];
/// `cargo test-sbf` turns these on.
const SBF_FEATURES: [&str; 2] = ["test-sbf", "test-bpf"];
/// The ways in which a test runs a program's validation on the host.
const NATIVE_CALLS: [&str; 3] = ["processor!", "::entry(", "::try_accounts("];

#[derive(Default)]
pub struct Found {
    pub suites: Vec<Suite>,
    /// The packages that they may load as programs.
    pub loaded: BTreeSet<String>,
}

/// The Rust files of each package.
struct Code<'a>(BTreeMap<&'a str, Vec<(&'a Utf8Path, &'a str)>>);

impl<'a> Code<'a> {
    fn new(workspace: &'a Workspace, snapshot: &'a Snapshot) -> Self {
        let mut files: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (path, text) in snapshot.texts.iter().filter(|(path, _)| path.extension() == Some("rs"))
        {
            let owners = workspace.members.iter().filter(|member| {
                path.starts_with(member.directory()) || member.tests.contains_key(path)
            });
            if let Some(owner) = owners.max_by_key(|member| member.directory()) {
                files
                    .entry(owner.package.as_str())
                    .or_default()
                    .push((path.as_path(), text.as_str()));
            }
        }
        Self(files)
    }

    fn of(&self, member: &Member) -> impl Iterator<Item = (&'a Utf8Path, &'a str)> {
        self.0.get(member.package.as_str()).into_iter().flatten().copied()
    }

    /// The text that a test target may be made of: all but other targets, and from a test's side, the library.
    fn in_target(&self, member: &Member, target: &Utf8Path) -> impl Iterator<Item = &'a str> {
        let tests = member.directory().join("tests");
        let is_part = move |path: &Utf8Path| {
            let is_other_root =
                path != target && member.tests.contains_key(path) && path.starts_with(&tests);
            !is_other_root && path.starts_with(&tests) == target.starts_with(&tests)
        };
        self.of(member).filter(move |(path, _)| is_part(path)).map(|(_, text)| text)
    }
}

pub fn find(
    workspace: &Workspace,
    selected: &[&Member],
    snapshot: &Snapshot,
    is_wanted: &dyn Fn(&Utf8Path) -> bool,
) -> Result<Found> {
    let (code, mut found) = (Code::new(workspace, snapshot), Found::default());
    let programs = Vec::from_iter(
        workspace.members.iter().filter(|member| member.is_program || selected.contains(member)),
    );
    let named_by = |member: &Member| {
        let is_named = |program: &&Member| {
            code.of(member).any(|(_, text)| names_program(text, program.name()))
        };
        Vec::from_iter(programs.iter().copied().filter(is_named))
    };
    let named = BTreeMap::from_iter(
        workspace.members.iter().map(|member| (&member.package, named_by(member))),
    );
    let libraries = Vec::from_iter(
        selected.iter().flat_map(|program| workspace.libraries_of(program, &programs)),
    );
    for member in &workspace.members {
        let parts = workspace.compiled_into(member, true);
        let loads =
            Vec::from_iter(parts.iter().flat_map(|part| &named[&part.package]).chain(&parts));
        if !libraries.contains(&member) && !loads.iter().any(|loaded| selected.contains(loaded)) {
            continue;
        }
        // Anchor gives every program a test of its address, which is not worth a build.
        let has_tests = |target: &Utf8Path| {
            member.root.as_deref() != Some(target)
                || code.in_target(member, target).any(|text| {
                    text.contains("(test)") || text.contains("(test,") || text.contains("test]")
                })
        };
        let targets = Vec::from_iter(
            member.tests.keys().filter(|target| is_wanted(target) && has_tests(target)).cloned(),
        );
        if targets.is_empty() {
            continue;
        }
        let needs = |target: &Utf8PathBuf| {
            let mut features = member.tests[target].clone();
            features.retain(|name| !SBF_FEATURES.contains(&name.as_str()));
            (!features.is_empty()).then(|| (target.clone(), features))
        };
        let draws = |text: &str| {
            RANDOM.iter().any(|name| {
                text.contains(&format!("{name}::")) || text.contains(&format!("{name}!"))
            })
        };
        let helpers = || parts[1..].iter().filter(|part| !programs.contains(part));
        let helper_draws = helpers().any(|helper| code.of(helper).any(|(_, text)| draws(text)));
        let mut texts = helpers().chain([&member]).flat_map(|part| code.of(part));
        found.loaded.extend(loads.iter().map(|loaded| loaded.package.clone()));
        found.suites.push(Suite {
            package: member.package.clone(),
            manifest: member.manifest.clone(),
            version: member.version.clone(),
            randomized: helper_draws
                || member
                    .dependencies
                    .iter()
                    .any(|dependency| RANDOM.contains(&dependency.name.as_str())),
            steady: targets
                .iter()
                .filter(|target| !helper_draws && !code.in_target(member, target).any(draws))
                .cloned()
                .collect(),
            features: SBF_FEATURES
                .iter()
                .filter(|name| member.features.contains_key(**name))
                .map(|name| name.to_string())
                .collect(),
            needs: targets.iter().filter_map(needs).collect(),
            native: texts.any(|(_, text)| NATIVE_CALLS.iter().any(|call| text.contains(call))),
            inputs: BTreeSet::from_iter(loads.iter().map(|loaded| loaded.directory().to_owned()))
                .into_iter()
                .collect(),
            targets,
        });
    }
    Ok(found)
}

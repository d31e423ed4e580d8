//! The `source` line for the tests of an Anchor workspace.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use mutanchor_languages::Language;
use mutanchor_records::{Hash, Library, Project, Source, Subject};
use mutanchor_syntax::{Cfg, Crate};

use crate::snapshot::Snapshot;
use crate::workspace::Workspace;

pub fn source(
    workspace: &Workspace,
    project: &Project,
    hash: Hash,
    snapshot: &Snapshot,
) -> Result<Source> {
    let mut crates = Vec::new();
    for suite in &project.suites {
        // Which are on is known only when the tests run, and a test that does not run is left out then.
        let member = workspace.members.iter().filter(|member| member.package == suite.package);
        let features = Vec::from_iter(member.flat_map(|member| member.features.keys().cloned()));
        crates.extend(suite.targets.iter().map(|root| rust_crate(root, features.clone())));
    }
    let mut files = rust_files(&crates, Subject::Tests, snapshot)?;
    files.extend(project.scripts.iter().filter_map(|script| {
        Some((script.file.clone(), Language::of_extension(script.file.extension()?)?.name.into()))
    }));
    ensure!(
        !files.is_empty(),
        "no tests were found to mutate\n`mutanchor doctor` shows what is found. Name other tests with --dirs."
    );
    Ok(Source::of_files(hash, Subject::Tests, files, crates))
}

pub fn rust_crate(root: &Utf8Path, features: Vec<String>) -> Library {
    Library { name: root.to_string(), root: root.to_owned(), features, mutated: true }
}

/// The files of these crates' modules.
pub fn rust_files(
    crates: &[Library],
    subject: Subject,
    snapshot: &Snapshot,
) -> Result<BTreeMap<Utf8PathBuf, String>> {
    let mut files = BTreeMap::new();
    for Library { root, features, .. } in crates {
        let cfg = Cfg { features: features.clone(), is_test: !subject.is_program() };
        let code = Crate::load(root, cfg, &|path| snapshot.read(path))?;
        files.extend(
            code.modules.iter().map(|module| (module.file.path.clone(), Source::RUST.into())),
        );
    }
    Ok(files)
}

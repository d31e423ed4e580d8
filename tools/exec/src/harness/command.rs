//! The user's own command.

use std::collections::BTreeSet;
use std::env;
use std::os::unix::fs::symlink;
use std::process::Command;

use anyhow::{Context, Result};
use camino::Utf8Path;
use mutanchor_records::{Runner, Tree};
use mutanchor_sandbox::Sandbox;
use mutanchor_toolchain::host_command;

use super::node;
use crate::launch::Request;
use crate::setup::Setup;

pub fn command(
    sandbox: &Sandbox,
    setup: &Setup,
    words: &[String],
    request: &Request,
) -> Result<Command> {
    let mut command = match setup.has_rust.then(|| host_command(sandbox, &words[0])) {
        Some(Ok(command)) => command,
        Some(Err(error)) if !setup.project.programs.is_empty() => return Err(error),
        _ => Command::new(&words[0]),
    };
    command.args(&words[1..]).current_dir(sandbox.path(&setup.project.anchor_root));
    if setup.project.programs.is_empty() {
        // Python takes stale bytecode for a mutant of the same size and second.
        command.env("PYTHONDONTWRITEBYTECODE", "1");
        prefer_own_packages(&mut command, sandbox, &setup.tree)?;
    }
    if let Some(title) = request.only {
        narrow(&mut command, words, title);
    }
    Ok(command)
}

/// An editable install leads to the user's own files, which hold no mutant.
fn prefer_own_packages(command: &mut Command, sandbox: &Sandbox, tree: &Tree) -> Result<()> {
    let packages = tree.files.keys().filter(|path| path.file_name() == Some("__init__.py"));
    let parents = packages.filter_map(|path| path.parent()?.parent());
    let is_root = |parent: &&Utf8Path| {
        !tree.files.contains_key(&parent.join("__init__.py"))
            && !parent.iter().any(|part| part.starts_with("test"))
    };
    let roots = BTreeSet::from_iter(parents.filter(is_root));
    if !roots.is_empty() {
        let inherited = env::var_os("PYTHONPATH");
        let all = roots
            .into_iter()
            .map(|root| sandbox.path(root).into())
            .chain(inherited.iter().flat_map(env::split_paths));
        command.env("PYTHONPATH", env::join_paths(all)?);
    }
    Ok(())
}

/// Asks for one test, if the command shows its runner. A canary later shows whether that test ran.
fn narrow(command: &mut Command, words: &[String], title: &str) {
    let has = |name: &str| {
        words
            .iter()
            .any(|word| Utf8Path::new(word).file_name().is_some_and(|word| word.ends_with(name)))
    };
    let runners = [("mocha", Runner::Mocha), ("vitest", Runner::Vitest), ("jest", Runner::Jest)];
    if let Some((_, runner)) = runners.into_iter().find(|(name, _)| has(name)) {
        command.arg(node::filter(runner, title));
    } else if has("unittest") {
        command.args(["-k", title]);
    } else if title.chars().all(|c| c.is_alphanumeric() || c == '_') {
        // pytest reads this under any wrapper.
        command.env(
            "PYTEST_ADDOPTS",
            format!("{} -k {title}", env::var("PYTEST_ADDOPTS").unwrap_or_default()),
        );
    }
}

/// Links in the virtual environments at the top of a project, which a snapshot leaves out.
pub fn link_environments(sandbox: &Sandbox, origin: &Utf8Path) -> Result<()> {
    let entries = origin.read_dir_utf8().into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.path().join("pyvenv.cfg").exists()) {
        let link = sandbox.path(entry.file_name().into());
        symlink(entry.path(), &link).with_context(|| format!("cannot create {link}"))?;
    }
    Ok(())
}

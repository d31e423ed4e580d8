//! `--since`: what differs between a commit and the snapshot.

use std::collections::BTreeMap;
use std::process::Command;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use mutanchor_records::{Store, relative};
use mutanchor_sandbox::{process, progress};
use mutanchor_syntax::TextFile;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{Touched, Workspace, plain_lines, widen};
use crate::Loaded;

pub fn since(commit: &str, programs: &[Loaded], store: &Store) -> Result<Touched> {
    let mut touched = Touched::default();
    for workspace in Workspace::all(programs) {
        let root = store.origin(&workspace.programs[0].project.tree);
        let root = root.context(
            "the store does not say where the project is\nStart again from mutanchor-locate.",
        )?;
        let repository = Repository::open(&root, commit).map_err(|error| {
            anyhow::anyhow!("cannot compare with `{commit}`: {error:#}\n--since needs a git checkout that has that commit and the history since. In CI, fetch all of it.")
        })?;
        for (path, old_name) in repository.changed_files()? {
            let mut affected = Vec::new();
            match workspace.sources.get(path.as_path()) {
                Some(file) => {
                    let old = old_name
                        .map(|name| repository.old_text(&name))
                        .transpose()?
                        .unwrap_or_default();
                    compare(&old, file, |first, count| {
                        touched.add(workspace.hash, file, first, count)
                    });
                    if workspace.programs[0].project.subject.is_program()
                        && widen::unit_tests_differ(old, file)
                    {
                        affected = widen::programs_affected_by(&path, &workspace);
                    }
                }
                None => affected = widen::programs_affected_by(&path, &workspace),
            }
            for program in affected {
                if touched.programs.insert((workspace.hash.clone(), program.clone())) {
                    progress::say(&format!(
                        "note: {path} has changed, which may affect any mutant of `{program}`"
                    ));
                }
            }
        }
    }
    Ok(touched)
}

fn compare(old: &str, new: &TextFile, mut changed: impl FnMut(usize, usize)) {
    for step in capture_diff_slices(Algorithm::Myers, &plain_lines(old), &plain_lines(&new.text)) {
        if step.tag() != DiffTag::Equal {
            changed(step.new_range().start + 1, step.new_range().len());
        }
    }
}

struct Repository {
    top: Utf8PathBuf,
    /// The workspace's place in it.
    prefix: Utf8PathBuf,
    /// Where the branch left the commit that the user named.
    base: String,
}

fn git(directory: &Utf8Path, arguments: &[&str]) -> Result<String> {
    // Otherwise git would refresh the index, which is in the user's tree.
    let settings = ["--no-optional-locks", "-c", "diff.autoRefreshIndex=false"];
    process::output(Command::new("git").args(settings).args(arguments).current_dir(directory))
}

impl Repository {
    fn open(root: &Utf8Path, commit: &str) -> Result<Self> {
        let line = |arguments: &[&str]| {
            git(root, arguments).map(|text| text.trim_end_matches('\n').to_owned())
        };
        let prefix = line(&["rev-parse", "--show-prefix"])?.into();
        let commit =
            line(&["rev-parse", "--verify", "--end-of-options", &format!("{commit}^{{commit}}")])?;
        let top = root.join(line(&["rev-parse", "--show-cdup"])?);
        Ok(Self { top, prefix, base: line(&["merge-base", &commit, "HEAD"])? })
    }

    /// Each by its path from the workspace, with its old name in the repository unless it is new.
    fn changed_files(&self) -> Result<BTreeMap<Utf8PathBuf, Option<String>>> {
        // Counting lines compares contents, so a file that was only touched is not listed.
        let counted = git(
            &self.top,
            &["diff", "--numstat", "-z", "-M", "--no-ext-diff", "--no-textconv", &self.base, "--"],
        )?;
        let added = git(
            &self.top,
            &["diff", "--name-only", "-z", "-M", "--diff-filter=A", &self.base, "--"],
        )?;
        let untracked = git(&self.top, &["ls-files", "--others", "--exclude-standard", "-z"])?;
        let (mut fields, mut files) = (counted.split('\0'), BTreeMap::new());
        while let Some(name) = fields.next().and_then(|entry| entry.splitn(3, '\t').nth(2)) {
            let (old, new) = match name {
                "" => (fields.next().unwrap_or_default(), fields.next().unwrap_or_default()),
                _ => (name, name),
            };
            files.insert(old, Some(old));
            files.insert(new, Some(old));
        }
        files.extend(added.split_terminator('\0').map(|name| (name, None)));
        for name in untracked.split_terminator('\0') {
            files.entry(name).or_insert(None);
        }
        Ok(files
            .into_iter()
            .map(|(name, old)| (relative(name.into(), &self.prefix), old.map(String::from)))
            .collect())
    }

    fn old_text(&self, name: &str) -> Result<String> {
        git(&self.top, &["cat-file", "blob", &format!("{}:{name}", self.base)])
    }
}

//! `--in-diff`: the lines that a unified diff touches.

use std::fs::File;
use std::io;

use anyhow::{Context, Result, bail, ensure};
use camino::Utf8Path;
use diffy::patch_set::{FileOperation, ParseOptions, PatchSet};
use diffy::{Hunk, Line};
use mutanchor_records::{Store, clean, read_input};
use mutanchor_syntax::TextFile;

use super::{Touched, Workspace, plain_lines};
use crate::Loaded;

pub fn in_diff(path: &Utf8Path, programs: &[Loaded], store: &Store) -> Result<Touched> {
    touched(&read(path)?, programs, store).with_context(|| format!("cannot use the diff {path}"))
}

fn read(path: &Utf8Path) -> Result<String> {
    let bytes = match path.as_str() {
        "-" => read_input(io::stdin(), "the diff"),
        name => read_input(File::open(path).with_context(|| format!("cannot read {path}"))?, name),
    }?;
    // A command that fails, such as `gh pr diff`, leaves its pipe empty too.
    ensure!(
        !bytes.is_empty() || path.is_file(),
        "no diff came from {path}\nIf the change is empty, save its diff to a file and name that. mutanchor-mutate reads its own lines on standard input."
    );
    // The diff holds each file in its own encoding, and only source in UTF-8 is mutated.
    Ok(String::from_utf8_lossy(&bytes).replace("\r\n", "\n"))
}

fn touched(text: &str, programs: &[Loaded], store: &Store) -> Result<Touched> {
    let mut touched = Touched::default();
    if text.trim().is_empty() {
        return Ok(touched);
    }
    let is_git = text.lines().any(|line| line.starts_with("diff --git "));
    let options = if is_git { ParseOptions::gitdiff() } else { ParseOptions::unidiff() };
    let patches = PatchSet::parse(text, options).collect::<Result<Vec<_>, _>>();
    let patches = patches.map_err(|error| {
        anyhow::anyhow!("{error}\nGive a unified diff in UTF-8, as `git diff --no-color` writes.")
    })?;
    for workspace in Workspace::all(programs) {
        let root = store.origin(&workspace.programs[0].project.tree).unwrap_or_default();
        for patch in &patches {
            let (name, Some(changes)) = (new_name(patch.operation()), patch.patch().as_text())
            else {
                continue;
            };
            let name = clean(Utf8Path::new(name));
            let unprefixed = Utf8Path::new(
                name.as_str().split_once('/').map_or(name.as_str(), |(_, rest)| rest),
            );
            // Its paths may start above the workspace, at it, or inside it.
            let may_be = |file: &&Utf8Path| {
                name.ends_with(file) || clean(&root.join(file)).ends_with(unprefixed)
            };
            for (path, file) in workspace.sources.iter().filter(|(file, _)| may_be(file)) {
                let must_be = name.ends_with(path) && clean(&root.join(path)).ends_with(unprefixed);
                match new_lines(changes.hunks(), file) {
                    Some(runs) => runs
                        .into_iter()
                        .for_each(|(first, count)| touched.add(workspace.hash, file, first, count)),
                    None if must_be => bail!(
                        "{path} does not have the diff's new lines\nCheck out the change that the diff leads to."
                    ),
                    None => {}
                }
            }
        }
    }
    Ok(touched)
}

fn new_name<'a>(operation: &'a FileOperation<str>) -> &'a str {
    match operation {
        FileOperation::Create(name)
        | FileOperation::Modify { modified: name, .. }
        | FileOperation::Rename { to: name, .. }
        | FileOperation::Copy { to: name, .. } => name,
        FileOperation::Delete(_) => "/dev/null",
    }
}

/// The first line and length of each change. `None` if the file is not what the hunks lead to.
fn new_lines(hunks: &[Hunk<str>], file: &TextFile) -> Option<Vec<(usize, usize)>> {
    let (present, mut runs) = (plain_lines(&file.text), Vec::new());
    for hunk in hunks {
        let expected = Vec::from_iter(hunk.lines().iter().flat_map(|line| match line {
            Line::Context(text) | Line::Insert(text) => {
                Some(plain_lines(text).pop().unwrap_or_default())
            }
            Line::Delete(_) => None,
        }));
        // A pull request is often tested merged, which moves its lines.
        let stated =
            (hunk.new_range().start() + usize::from(expected.is_empty())).saturating_sub(1);
        let nearest = (0..=present.len())
            .flat_map(|distance| [stated.checked_add(distance), stated.checked_sub(distance)]);
        let fits =
            |start: &usize| present.get(*start..).is_some_and(|rest| rest.starts_with(&expected));
        let mut line = nearest.flatten().find(fits)? + 1;
        for run in hunk.lines().split(|line| matches!(line, Line::Context(_))) {
            let inserted = run.iter().filter(|line| matches!(line, Line::Insert(_))).count();
            runs.extend((!run.is_empty()).then_some((line, inserted)));
            line += inserted + 1;
        }
    }
    Some(runs)
}

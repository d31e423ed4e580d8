//! Makes mutants of the `draft` lines that a user's script wrote.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use anyhow::{Context, Result, bail, ensure};
use mutanchor_records::{Draft, Fault, Hash, Keys, Mutant, Project, Store, Tree, clean};
use mutanchor_syntax::SourceFile;

/// The drafts as a selection of their own.
pub fn complete_drafts(drafts: Vec<Draft>, store: &Store) -> Result<Vec<Mutant>> {
    let (mut files, mut keys, mut faults) = (BTreeMap::new(), Keys::default(), Vec::new());
    for draft in drafts {
        let context = format!("cannot use the draft at {}:{}", draft.file, draft.line);
        let key = (draft.project.clone(), draft.program.clone(), draft.file.clone());
        let file = match files.entry(key) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(read(&draft, store).context(context.clone())?),
        };
        faults.push(fault(draft, file, &mut keys).context(context)?);
    }
    Ok(Mutant::stamp(faults))
}

fn read(draft: &Draft, store: &Store) -> Result<SourceFile> {
    let (project, path) = (store.get_json::<Project>(&draft.project)?, clean(&draft.file));
    ensure!(project.program(&draft.program)?.selected, "`{}` is not being mutated", draft.program);
    ensure!(path.extension() == Some("rs"), "only Rust source can be mutated");
    let text = store.get_json::<Tree>(&project.tree)?.read(store, &path)?;
    SourceFile::parse(path, text)
}

fn fault(draft: Draft, file: &SourceFile, keys: &mut Keys) -> Result<Fault> {
    let Draft { project, program, line, column, mut original, mutated, .. } = draft;
    ensure!(original != mutated, "`mutated` is the same as `original`");
    let last = file.line(file.text.len());
    ensure!((1..=last).contains(&line), "the file has lines 1 to {last}");
    if file.text.contains("\r\n") {
        original = original.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    let mut starts = file.lines(line, line).filter(|start| {
        file.text.get(*start..).is_some_and(|rest| rest.starts_with(&original))
            && column.is_none_or(|column| file.column(*start) == column)
    });
    let start = match (starts.next(), starts.next()) {
        (Some(start), None) => start,
        (None, _) => bail!("{original:?} does not start there"),
        _ => bail!("the line has {original:?} more than once\nGive its `column`."),
    };
    let edit = file.edit(start..start + original.len(), &mutated);
    let operator = draft.operator.unwrap_or_else(|| "custom".into());
    let key = keys.next(Hash::of(&(&operator, &program, &file.path, &original, &mutated)));
    Ok(Fault {
        bug_class: operator.replace('_', " "),
        operator,
        severity: draft.severity,
        program,
        description: format!("`{original}` becomes `{mutated}`."),
        diff: file.diff(&[&edit]).context("it does not fit the file")?,
        attack: draft.attack,
        missing_test: draft.missing_test,
        instructions: draft.instructions,
        ..file.fault(vec![edit], key, project)
    })
}

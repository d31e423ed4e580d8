//! Builds the program that holds many mutants, and leaves out those that it cannot hold.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::{Result, bail, ensure};
use camino::Utf8PathBuf;
use mutanchor_records::{Edit, Fault, Mutant, Store, Switch};
use mutanchor_sandbox::progress;
use mutanchor_syntax::{SourceFile, words};
use mutanchor_toolchain::{CompileError, Compiler};

use crate::instrument::{Arm, Instrumented, instrument};
use crate::placement::Sites;

struct File {
    source: SourceFile,
    sites: Sites,
}

/// The mutants that are still in, by slot.
type Arms<'a> = BTreeMap<u32, Vec<Arm<'a>>>;

/// Each mutant's switch, or `None` if it has to be built alone.
pub fn build(
    compiler: &Compiler,
    mutants: &[&Mutant],
    store: &Store,
) -> Result<Vec<Option<Switch>>> {
    if let Some(mutant) = mutants.iter().find(|mutant| mutant.fault.edits.is_empty()) {
        bail!("the mutant at {} has no `edits`", mutant.fault.place());
    }
    let mut files = BTreeMap::new();
    for path in BTreeSet::from_iter(
        mutants.iter().flat_map(|mutant| &mutant.fault.edits).map(|edit| &edit.file),
    ) {
        let file = SourceFile::parse(path.clone(), compiler.tree().read(store, path)?)?;
        mutants.iter().try_for_each(|mutant| check_edits(&mutant.fault, &file))?;
        files.insert(path.clone(), File { sites: Sites::of(&file), source: file });
    }
    let slots = || (1..).zip(mutants);
    let mut arms: Arms =
        slots().filter_map(|(slot, mutant)| Some((slot, place(slot, mutant, &files)?))).collect();
    while !arms.is_empty() {
        let (mut tree, mut written) = (compiler.tree().clone(), BTreeMap::new());
        let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
        arms.values()
            .flatten()
            .for_each(|arm| by_file.entry(&arm.edits[0].file).or_default().push(arm.clone()));
        for (path, arms) in by_file {
            let instrumented = instrument(&files[path].source.text, &files[path].sites, arms);
            tree.write(store, path, &instrumented.text)?;
            written.insert(path.clone(), instrumented);
        }
        let rejection = match compiler.instrumented(&tree)? {
            Ok(artifacts) => {
                let switch = |slot| {
                    arms.contains_key(&slot).then(|| Switch { slot, artifacts: artifacts.clone() })
                };
                return Ok(slots().map(|(slot, _)| switch(slot)).collect());
            }
            Err(rejection) => rejection,
        };
        progress::detail(|| rejection.output.clone());
        let blamed = BTreeSet::from_iter(
            rejection
                .errors
                .iter()
                .flat_map(|error| blame(error, &files, &written, &arms, mutants)),
        );
        // This ends the run if the fault is the project's own.
        compiler.original()?;
        arms.retain(|slot, _| !blamed.is_empty() && !blamed.contains(slot));
    }
    Ok(vec![None; mutants.len()])
}

/// Lines can be changed on their way here, and the rest of this stage slices text by their offsets.
fn check_edits(fault: &Fault, file: &SourceFile) -> Result<()> {
    let edits = Vec::from_iter(fault.edits.iter().filter(|edit| edit.file == file.path));
    let shown_fits = fault.edits.first().is_some_and(|first| {
        first.file != file.path
            || file.text.get(first.range()) == Some(&fault.original)
                && first.replacement == fault.mutated
    });
    let start = edits.iter().map(|edit| edit.start).min().unwrap_or(0);
    let end = edits.iter().map(|edit| edit.end).max().unwrap_or(0);
    ensure!(
        shown_fits && Edit::apply(&file.text, start..end, edits).is_some(),
        "the `edits` of the mutant at {} do not match its `original` and `mutated`, or do not fit the file\nRun mutanchor-mutate again, or write it as a `draft` line.",
        fault.place()
    );
    Ok(())
}

fn place<'a>(
    slot: u32,
    mutant: &'a Mutant,
    files: &BTreeMap<Utf8PathBuf, File>,
) -> Option<Vec<Arm<'a>>> {
    let mut arms: Vec<Arm> = Vec::new();
    for edit in &mutant.fault.edits {
        let site = files[&edit.file].sites.around(edit)?;
        let overlaps = |arm: &&mut Arm| {
            arm.edits[0].file == edit.file
                && arm.site.range.start < site.range.end
                && site.range.start < arm.site.range.end
        };
        match arms.iter_mut().find(overlaps) {
            Some(arm) if arm.site == site => arm.edits.push(edit),
            // The outer site's mutated code would lack the inner edit.
            Some(_) => return None,
            None => arms.push(Arm { slot, site, edits: vec![edit] }),
        }
    }
    arms.iter()
        .all(|arm| arm.mutated(&files[&arm.edits[0].file].source.text).is_some())
        .then_some(arms)
}

/// The slots that may have caused an error. Blaming too many only costs time.
fn blame(
    error: &CompileError,
    files: &BTreeMap<Utf8PathBuf, File>,
    written: &BTreeMap<Utf8PathBuf, Instrumented>,
    arms: &Arms,
    mutants: &[&Mutant],
) -> Vec<u32> {
    let slots_where = |test: &dyn Fn(&Arm) -> bool| {
        Vec::from_iter(arms.values().flatten().filter(|arm| test(arm)).map(|arm| arm.slot))
    };
    if let Some((file, line, column)) = &error.place {
        let exact = written.get(file).map(|file| file.slots_at(*line, *column)).unwrap_or_default();
        let in_file = |arm: &Arm| arm.edits[0].file == *file;
        let in_function = |arm: &Arm| {
            let line_of = |offset| files[file].source.line(offset);
            let Range { start, end } = arm.site.owner_range;
            in_file(arm) && (line_of(start)..=line_of(end)).contains(line)
        };
        let guesses = [exact, slots_where(&in_function), slots_where(&in_file)];
        return guesses.into_iter().find(|slots| !slots.is_empty()).unwrap_or_default();
    }
    // A helper may have been inlined into its instruction's function.
    let function = error.function.as_deref().unwrap_or_default();
    let is_named = |name: &String| words(function).any(|word| word == name);
    let exact = slots_where(&|arm| is_named(&arm.site.owner));
    if exact.is_empty() {
        slots_where(&|arm| mutants[arm.slot as usize - 1].fault.instructions.iter().any(is_named))
    } else {
        exact
    }
}

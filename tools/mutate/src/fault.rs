//! Turns the operators' candidates into the faults that lines carry.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use mutanchor_records::{Edit, Fault, Hash, Keys, Source};
use mutanchor_syntax::{Crate, SourceFile, TextFile};

use crate::analysis::Program;
use crate::candidate::{Candidate, Change, INSTRUCTION};
use crate::redundancy::Redundancy;
use crate::{Set, operators};

/// What a fault's `key` is made from. It has no line and no white space.
pub fn identity(operator: &str, program: &str, place: &str, file: &TextFile, edit: &Edit) -> Hash {
    let [original, mutated] = [&file.text[edit.range()], &edit.replacement].map(squeezed);
    Hash::of(&(operator, program, place, original, mutated))
}

pub fn squeezed(code: &str) -> String {
    code.split_whitespace().collect()
}

/// Every fault of one program, in source order, without duplicates.
pub fn faults(
    source: &Source,
    code: &Crate,
    guard_macros: &[String],
    with_general: bool,
) -> Vec<Fault> {
    let program = Program::new(source, code, guard_macros);
    let mut candidates = operators::candidates(&program, with_general);
    // Outside a program, no security operator has a first claim on an edit.
    candidates.retain(|candidate| source.is_anchor() || candidate.operator.set == Set::General);
    candidates.sort_by_cached_key(|candidate| {
        let edit = &candidate.changes[0].edit;
        (edit.file.clone(), edit.start, candidate.operator.rank())
    });
    let (mut seen, mut groups) = (HashSet::new(), HashSet::new());
    let (mut keys, mut faults) = (Keys::default(), Vec::new());
    for Candidate { operator, changes, explanation, redundancy, group } in candidates {
        let edits = Vec::from_iter(changes.iter().map(|change| change.edit.clone()));
        if !seen.insert(BTreeSet::from_iter(
            edits
                .iter()
                .map(|edit| (edit.file.clone(), edit.start, edit.end, edit.replacement.clone())),
        )) || group.is_some_and(|group| !groups.insert((operator.id, group)))
        {
            continue;
        }
        let numbers = changes.iter().flat_map(|change| program.running(&change.place));
        let instructions = Vec::from_iter(
            BTreeSet::from_iter(numbers)
                .into_iter()
                .map(|number| source.instructions[number].name.clone()),
        );
        let Change { place, edit } = &changes[0];
        let key = keys.next(identity(operator.id, &source.program, &place.name, &place.file, edit));
        let named = in_words(&instructions, &place.name);
        let (equivalent, masked_by) = match redundancy {
            Some(Redundancy::Equivalent(reason)) => (Some(reason), None),
            Some(Redundancy::Masked(reason)) => (None, Some(reason)),
            None => (None, None),
        };
        faults.push(Fault {
            operator: operator.id.into(),
            bug_class: operator.bug_class.into(),
            severity: operator.severity,
            area: operator.area,
            program: source.program.clone(),
            diff: diff(&changes),
            description: explanation.description,
            attack: explanation.attack.replace(INSTRUCTION, &named),
            missing_test: explanation.missing_test.replace(INSTRUCTION, &named),
            instructions,
            equivalent,
            masked_by,
            ..place.file.fault(edits, key, source.project.clone())
        });
    }
    faults
}

/// Code that no instruction runs goes by its own name.
fn in_words(instructions: &[String], place: &str) -> String {
    match instructions {
        [] => format!("`{place}`"),
        [only] => format!("`{only}`"),
        [first, second] => format!("`{first}` or `{second}`"),
        [first, others @ ..] => {
            format!("`{first}` (or one of {} other instructions)", others.len())
        }
    }
}

fn diff(changes: &[Change]) -> String {
    let mut files: BTreeMap<_, (&SourceFile, Vec<&Edit>)> = BTreeMap::new();
    for change in changes {
        files
            .entry(&change.edit.file)
            .or_insert((&change.place.file, Vec::new()))
            .1
            .push(&change.edit);
    }
    let diffs = files.into_values().map(|(file, edits)| file.diff(&edits));
    diffs.collect::<Option<_>>().expect("an operator's edits do not overlap")
}

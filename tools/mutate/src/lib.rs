//! The mutate stage: one fault at a time, from a fixed table of operators.

mod analysis;
mod candidate;
mod catalogue;
mod changes;
mod fault;
mod loaded;
mod operators;
mod outside;
mod redundancy;
mod select;
mod spelling;
mod suppress;

use std::collections::{BTreeSet, HashSet};
use std::fs;

use anyhow::{Context, Result, bail};
use camino::Utf8Path;
use mutanchor_records::secrets::Scope;
use mutanchor_records::{
    Area, Batch, Empty, Fault, Hash, Mutant, Patterns, Project, Source, Store, secrets,
};
use mutanchor_sandbox::progress;

pub use crate::catalogue::{OPERATORS, Operator, Set, listing};
pub use crate::fault::faults;
use crate::loaded::Loaded;
pub use crate::select::MutateArgs;
use crate::select::Selection;
use crate::suppress::Suppressions;

/// The selected mutants of these programs, in source order.
pub fn mutate(sources: &[Source], args: &MutateArgs, store: &Store) -> Result<Batch<Mutant>> {
    mutate_and_list(sources, args, store, |_| {})
}

/// The same. `list` first sees every fault that the settings allow, selected or not.
pub fn mutate_and_list(
    sources: &[Source],
    args: &MutateArgs,
    store: &Store,
    list: impl FnOnce(&[Fault]),
) -> Result<Batch<Mutant>> {
    let programs =
        sources.iter().map(|source| Loaded::new(source, store)).collect::<Result<Vec<_>>>()?;
    let all = all_faults(sources, &programs, args)?;
    list(&all);
    let security =
        |faults: &[Fault]| faults.iter().filter(|fault| fault.area != Area::Other).count();
    let before = security(&all);
    let faults = match args.select(all, &programs, store)? {
        Selection::Faults(faults) => faults,
        Selection::Empty(reason) => {
            let id = Hash::of(&(Vec::from_iter(sources.iter().map(|source| &source.id)), &reason));
            return Ok(Batch {
                records: Vec::new(),
                empty: vec![Empty { id, reason, position: None }],
            });
        }
    };
    let (narrowed, mut mutants) = (security(&faults) < before, Mutant::stamp(faults));
    for Mutant { position, .. } in &mut mutants {
        (position.shard, position.narrowed) = (args.shard, narrowed);
    }
    if let Some(shard) = args.shard {
        let position = mutants[0].position.clone();
        // Neighbours cost about the same, so dealing them in turn balances the shards.
        mutants.retain(|mutant| mutant.position.index % shard.count == shard.number - 1);
        if mutants.is_empty() {
            let (id, reason) =
                (Hash::of(&position), format!("the selection is too small to reach shard {shard}"));
            return Ok(Batch {
                records: mutants,
                empty: vec![Empty { id, reason, position: Some(position) }],
            });
        }
    }
    if let Some(directory) = &args.output_dir {
        write_patches(&mutants, directory)
            .with_context(|| format!("cannot write patches to {directory}"))?;
    }
    Ok(mutants.into())
}

fn all_faults(sources: &[Source], programs: &[Loaded], args: &MutateArgs) -> Result<Vec<Fault>> {
    let (mut all, mut seen, mut suppressions) =
        (Vec::new(), HashSet::new(), Suppressions::of(programs)?);
    let mut withheld = BTreeSet::new();
    // A suppression may be for a mutant that this run does not select.
    let with_general = args.wants_general() || !suppressions.is_empty();
    for loaded @ Loaded { source, project, crates, .. } in programs {
        let found = if source.is_anchor() {
            require_each_program_once(project, &source.project, sources)?;
            faults(source, &crates[0], &project.settings.guard_macros, with_general)
        } else {
            outside::faults(loaded)
        };
        let excluded = Patterns::new(&project.settings.exclude)?;
        for mut fault in found {
            suppressions.apply(&mut fault);
            if !redact_fault(&mut fault) {
                withheld.insert(fault.place());
                continue;
            }
            // A library's fault goes to the first program that runs it.
            if !fault.edits.iter().any(|edit| excluded.take(&edit.file))
                && seen.insert((&source.project, fault.edits.clone()))
            {
                all.push(fault);
            }
        }
    }
    for location in withheld {
        progress::say(&format!(
            "warning: a mutant at {location} is left out, since it would quote a key or a token"
        ));
    }
    suppressions.warn_of_unused(sources);
    Ok(all)
}

/// Redacts the source that `fault` quotes. Returns false if it cannot be published even so.
fn redact_fault(fault: &mut Fault) -> bool {
    let has_credential = |text: &str| secrets::are_in(text.as_bytes(), Scope::Credentials);
    if !has_credential(&fault.diff) {
        return true;
    }
    // A diff may cut a key of several lines in two, and an edit has to be exact.
    let is_publishable = !secrets::has_secret_form(fault.diff.as_bytes())
        && !fault.edits.iter().any(|edit| has_credential(&edit.replacement));
    let Fault { original, mutated, diff, description, attack, missing_test, test, .. } = fault;
    let texts =
        [original, mutated, diff, description, attack, missing_test].into_iter().chain(test);
    let reasons = [&mut fault.equivalent, &mut fault.masked_by, &mut fault.ignored];
    texts
        .chain(reasons.into_iter().flatten())
        .for_each(|text| *text = secrets::redact_scope(text, Scope::Credentials));
    is_publishable
}

fn write_patches(mutants: &[Mutant], directory: &Utf8Path) -> std::io::Result<()> {
    fs::create_dir_all(directory)?;
    mutants.iter().try_for_each(|Mutant { fault, .. }| {
        fs::write(
            directory.join(format!("{}-{}.patch", fault.operator, fault.short_key())),
            &fault.diff,
        )
    })
}

/// Lines are first counted here, so a stream that was cut before this stage has to be caught now.
fn require_each_program_once(project: &Project, hash: &Hash, sources: &[Source]) -> Result<()> {
    for program in project.selected() {
        let lines = sources
            .iter()
            .filter(|source| source.project == *hash && source.program == program.name)
            .count();
        if lines != 1 {
            bail!(
                "the input has {lines} `source` lines for `{}`, and mutanchor-locate wrote one\n\
                 Pass on all that it wrote. To mutate one program, give it -p NAME.",
                program.name
            );
        }
    }
    Ok(())
}

//! The build stage: makes each mutant runnable, if it can by compiling them all into one program.

mod drafts;
mod instrument;
mod placement;
mod switched;

use std::collections::BTreeSet;

use anyhow::Result;
use mutanchor_records::{Artifacts, Batch, Build, Mutant, Project, Store, Switch};
use mutanchor_sandbox::progress::{Task, count};
use mutanchor_toolchain::{Choice, Compiled, Compiler};

pub use crate::drafts::complete_drafts;

/// Which toolchain builds the programs.
#[derive(Clone, Debug, clap::Args)]
pub struct ToolchainArgs {
    /// What compiles the programs
    #[arg(long, value_enum, default_value_t)]
    pub toolchain: Choice,
}

/// How mutants are built.
#[derive(Clone, Debug, clap::Args)]
pub struct BuildArgs {
    /// The toolchain.
    #[command(flatten)]
    pub toolchain: ToolchainArgs,
    /// How mutants are made runnable
    #[arg(long, value_enum, default_value_t)]
    pub strategy: Strategy,
}

/// How mutants are made runnable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Strategy {
    /// Build all mutants into one program, and run only the tests that each can affect
    #[default]
    Switch,
    /// Build each mutant alone, and run every test on it. Slow; it is there to check the other
    Isolated,
}

/// One `build` for each mutant, in the same order.
pub fn build(mutants: &Batch<Mutant>, args: &BuildArgs, store: &Store) -> Result<Batch<Build>> {
    let mut builds = vec![None; mutants.records.len()];
    for project in BTreeSet::from_iter(mutants.records.iter().map(|mutant| &mutant.fault.project)) {
        let (places, own): (Vec<_>, Vec<_>) = mutants
            .records
            .iter()
            .enumerate()
            .filter(|(_, mutant)| mutant.fault.project == *project)
            .unzip();
        let project: Project = store.get_json(project)?;
        let built = match project.programs.is_empty() {
            true => Vec::from_iter(
                own.iter().map(|mutant| line(mutant, Build::NO_TOOLCHAIN.into(), None, None)),
            ),
            false => build_project(&project, &own, args, store)?,
        };
        places.into_iter().zip(built).for_each(|(place, build)| builds[place] = Some(build));
    }
    Ok(mutants.followed_by(builds.into_iter().flatten().collect()))
}

fn build_project(
    project: &Project,
    mutants: &[&Mutant],
    args: &BuildArgs,
    store: &Store,
) -> Result<Vec<Build>> {
    let (compiler, strategy) =
        (&Compiler::new(store, project.clone(), args.toolchain.toolchain)?, args.strategy);
    let is_wanted =
        |mutant: &Mutant| mutant.fault.ignored.is_none() && project.compiles(&mutant.fault);
    let wanted = Vec::from_iter(mutants.iter().copied().filter(|mutant| is_wanted(mutant)));
    // Under either strategy, the switched build is what tells which tests reach a mutant.
    let task = Task::start(&format!(
        "Building {} into one program ({})",
        count(wanted.len(), "mutant"),
        compiler.description()
    ));
    let switches = switched::build(compiler, &wanted, store)?;
    drop(task);
    let is_alone = |switch: &Option<Switch>| strategy == Strategy::Isolated || switch.is_none();
    let alone = switches.iter().filter(|switch| is_alone(switch)).count();
    let task = (alone > 0)
        .then(|| Task::with_steps(&format!("Building {} alone", count(alone, "mutant")), alone));
    let (mut builds, mut switches) = (Vec::new(), switches.into_iter());
    for mutant in mutants {
        let is_wanted = is_wanted(mutant);
        let switch = is_wanted.then(|| switches.next()).flatten().flatten();
        let mut isolated = None;
        if let Some(task) = task.as_ref().filter(|_| is_wanted && is_alone(&switch)) {
            isolated = Some(compiler.isolated(&mutant.fault)?);
            task.step(&format!("{} {}", mutant.fault.place(), mutant.fault.operator));
        }
        builds.push(line(mutant, compiler.description(), switch, isolated));
    }
    Ok(builds)
}

fn line(
    mutant: &Mutant,
    toolchain: String,
    switch: Option<Switch>,
    alone: Option<Compiled<Artifacts>>,
) -> Build {
    let error = alone.as_ref().and_then(|built| Some(built.as_ref().err()?.summary()));
    let isolated = alone.and_then(Result::ok);
    let build = Build {
        id: mutant.id.clone(),
        mutant: mutant.id.clone(),
        fault: mutant.fault.clone(),
        toolchain,
        switch,
        isolated,
        error,
        position: mutant.position.clone(),
    };
    Build { id: build.due_id(), ..build }
}

//! Proves that the tests load the program that each worker patches, by making it fail at once.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use mutanchor_records::Program;
use mutanchor_sandbox::progress;
use rayon::prelude::*;

use crate::baseline::{Baseline, Passing};
use crate::image::ProgramImage;
use crate::rig::Rig;
use crate::run::Run;

/// The names of the programs that some test loads.
///
/// It is an error if tests load another copy of one, or if breaking any of them fails no test.
pub fn check(rig: &Rig, baseline: &mut Baseline) -> Result<BTreeSet<String>> {
    distrust_silent_traces(rig, baseline)?;
    let (project, mut loaded, mut fails_a_test) = (&rig.setup.project, BTreeSet::new(), false);
    for image in &rig.programs {
        let program = project.program(&image.name)?;
        if !program.selected {
            continue;
        }
        let sighting = look_for(rig, image, program, baseline)?;
        fails_a_test |= sighting == Sighting::FailsATest;
        let copy = rig
            .setup
            .tree
            .files
            .keys()
            .find(|path| path.file_name() == Some(&format!("{}.so", program.name)));
        if matches!(sighting, Sighting::FailsATest | Sighting::Logged) {
            loaded.insert(program.name.clone());
        } else if copy.is_some() || sighting == Sighting::OtherCopy {
            let guess = copy.map(|path| format!(", probably {path}")).unwrap_or_default();
            bail!(
                "{}\nThey load another copy of the program{guess}.\n\
                 Load target/deploy/{}.so instead, or name the copy under `program-copies` in mutanchor.toml.",
                unaffected(program),
                program.name
            );
        }
    }
    match project.selected().next() {
        Some(_) if loaded.is_empty() && has_unit_tests(rig, baseline) => {
            progress::say("warning: no test loads a program, so only unit tests judge the mutants");
            Ok(loaded)
        }
        Some(program) if loaded.is_empty() => bail!(
            "{}\nNo test loads the program, so none can judge its mutants.\n{}",
            unaffected(program),
            advice(rig, program)
        ),
        Some(program) if !fails_a_test => bail!(
            "{}\nThey accept any error from it. Add a test in which a call has to succeed.",
            unaffected(program)
        ),
        _ => Ok(loaded),
    }
}

/// What the tests show of one program's canary.
#[derive(PartialEq)]
enum Sighting {
    FailsATest,
    /// Tests that only expect errors pass on the canary, yet they do load the program.
    Logged,
    /// Some test runs a program of that address.
    OtherCopy,
    Nothing,
}

fn look_for(
    rig: &Rig,
    image: &ProgramImage,
    program: &Program,
    baseline: &Baseline,
) -> Result<Sighting> {
    let (flaky, mut tests) = (&rig.setup.flaky, Vec::from_iter(&baseline.passing));
    let runs_it = |passing: &Passing| {
        program.address.as_ref().is_some_and(|address| passing.invoked.contains(address))
    };
    tests.retain(|passing| !flaky.contains(&passing.test.to_string()));
    tests.sort_by_key(|passing| (!runs_it(passing), passing.duration));
    let failing = first_to_show(rig, image, &tests, Run::failed)?;
    tests.retain(|passing| runs_it(passing));
    let (witness, sighting) = match failing {
        Some(failing) => (failing, Sighting::FailsATest),
        None => match first_to_show(rig, image, &tests, |run| run.trace.met_canary)? {
            Some(logging) => (logging, Sighting::Logged),
            None if tests.is_empty() => return Ok(Sighting::Nothing),
            None => return Ok(Sighting::OtherCopy),
        },
    };
    if follows_own_copies(rig, image, witness)? {
        return Ok(sighting);
    }
    let Passing { test, can_listen, .. } = witness;
    ensure!(
        flaky.investigate(&test.to_string(), || rig.run(test, *can_listen))?,
        "{test} does not follow the copy of `{}` that its own worker holds\n\
         It is flaky, or shares a file or a port with other runs of itself. Fix that, or use --jobs 1.",
        image.name
    );
    look_for(rig, image, program, baseline)
}

fn unaffected(program: &Program) -> String {
    format!("the tests pass even when `{}` is made to fail at once", program.name)
}

fn advice(rig: &Rig, program: &Program) -> String {
    let how = match rig.setup.command.is_empty() {
        true => "name any features that it needs with --test-features",
        false => "keep the command from building it again, as `anchor test --skip-build` does",
    };
    format!("Have a test load target/deploy/{}.so, and {how}.", program.name)
}

/// They are compiled with the mutants, so there is no other copy for them to load.
fn has_unit_tests(rig: &Rig, baseline: &Baseline) -> bool {
    let sources = rig.setup.project.source_directories();
    baseline.passing.iter().any(|Passing { test, .. }| {
        // Anchor gives every program a `test_id`.
        test.name.as_ref().is_some_and(|name| !name.ends_with("test_id"))
            && sources.iter().any(|source| test.source.starts_with(source))
    })
}

/// Runs `work` with these programs failing on every worker.
fn with_canaries<R>(
    rig: &Rig,
    images: &[ProgramImage],
    work: impl FnOnce() -> Result<R>,
) -> Result<R> {
    let set = |on| {
        rig.workers
            .iter()
            .try_for_each(|worker| images.iter().try_for_each(|image| worker.set_canary(image, on)))
    };
    set(true)?;
    let result = work();
    set(false).and(result)
}

/// A test that logged no program may run none, or run it where the logger cannot hear.
fn distrust_silent_traces(rig: &Rig, baseline: &mut Baseline) -> Result<()> {
    let is_silent = |passing: &Passing| passing.trace.is_some() && passing.invoked.is_empty();
    let needs_a_program =
        |passing: &Passing| Ok(is_silent(passing) && !rig.run(&passing.test, false)?.passed());
    let unheard =
        with_canaries(rig, &rig.programs, || rig.map(&baseline.passing, needs_a_program))?;
    baseline
        .passing
        .iter_mut()
        .zip(unheard)
        .filter(|(_, unheard)| *unheard)
        .for_each(|(passing, _)| passing.trace = None);
    Ok(())
}

/// A test whose run on the canary has this sign.
fn first_to_show<'a>(
    rig: &Rig,
    image: &ProgramImage,
    tests: &[&'a Passing],
    sign: fn(&Run) -> bool,
) -> Result<Option<&'a Passing>> {
    let shows = |passing: &&'a Passing| {
        let run = rig.run(&passing.test, passing.can_listen);
        run.map(|run| sign(&run).then_some(*passing)).transpose()
    };
    let search =
        || rig.setup.pool.install(|| tests.iter().par_bridge().find_map_any(shows)).transpose();
    with_canaries(rig, std::slice::from_ref(image), search)
}

/// With the canary on one worker, the test has to meet it there, and pass on the others.
fn follows_own_copies(rig: &Rig, image: &ProgramImage, witness: &Passing) -> Result<bool> {
    for (index, worker) in rig.workers.iter().enumerate() {
        worker.set_canary(image, true)?;
        let runs = rig.setup.pool.broadcast(|_| rig.run(&witness.test, witness.can_listen));
        worker.set_canary(image, false)?;
        for (other, run) in runs.into_iter().enumerate() {
            let run = run?;
            if (!run.passed() || run.trace.met_canary) != (other == index) {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

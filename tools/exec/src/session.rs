//! The order of work for one project: baseline, canary, switched mutants, then those that need a build alone.

use anyhow::Result;
use mutanchor_records::{Build, Project, Store};
use mutanchor_sandbox::progress::{self, Task, count};
use mutanchor_toolchain::Choice;

use crate::flaky::Flaky;
use crate::measured::{Measured, build_failed};
use crate::memory::{Judgement, Memory};
use crate::original::Original;
use crate::setup::Setup;
use crate::{Announce, ExecArgs, require_runnable};

struct Session<'a> {
    setup: Setup,
    announce: Announce<'a>,
}

/// The verdicts on builds of one project and toolchain. Tests run only for those that are not remembered.
pub fn judge(
    builds: &[&Build],
    args: &ExecArgs,
    store: &Store,
    announce: Announce,
) -> Result<Vec<Judgement>> {
    let Build { fault, toolchain, .. } = builds[0];
    let project: Project = store.get_json(&fault.project)?;
    require_runnable(&project, args, store)?;
    if args.command_for(&project).is_empty() {
        for (suite, files) in project.describe_suites() {
            progress::say(&format!("Suite: {suite} ({})", count(files.len(), "file")));
        }
        project
            .left_out(args.test_features.as_deref())
            .iter()
            .for_each(|note| progress::say(&format!("note: {note}")));
    }
    let memory = Memory::new(store, &fault.project, &project, args)?;
    let flaky = Flaky::new(&memory);
    let remembered = |build: &&Build| {
        memory
            .verdict(build)
            .filter(|judgement| !flaky.voids(judgement))
            .inspect(|judgement| announce(build, judgement))
    };
    let mut judgements = Vec::from_iter(builds.iter().map(remembered));
    let known = judgements.iter().flatten().count();
    if known > 0 {
        progress::say(&format!("Reusing {}", count(known, "verdict")));
    }
    if known < builds.len() {
        let setup =
            Setup::new(store, project, Choice::described_as(toolchain)?, args, memory, flaky)?;
        Session { setup, announce }.complete(builds, &mut judgements)?;
    }
    Ok(judgements.into_iter().flatten().collect())
}

impl Session<'_> {
    fn complete(&self, builds: &[&Build], judgements: &mut [Option<Judgement>]) -> Result<()> {
        let (switched, mut original) = self.prepare(builds)?;
        // A test may be found flaky only after it has killed.
        loop {
            let is_open = |place: &usize| {
                judgements[*place].as_ref().is_none_or(|known| self.setup.flaky.voids(known))
            };
            let open = Vec::from_iter((0..builds.len()).filter(is_open));
            if open.is_empty() {
                return Ok(());
            }
            let own = Vec::from_iter(open.iter().map(|place| builds[*place]));
            let judged = self.judge_each(&own, switched.as_ref(), &mut original)?;
            open.into_iter()
                .zip(judged)
                .for_each(|(place, judgement)| judgements[place] = Some(judgement));
        }
    }

    /// The baseline and the canary: on the switched build, and on the original if that is not enough.
    fn prepare(&self, builds: &[&Build]) -> Result<(Option<Measured<'_>>, Option<Original<'_>>)> {
        let Some(switch) = builds.iter().find_map(|build| build.switch.as_ref()) else {
            return Ok((None, Some(Original::new(&self.setup)?)));
        };
        let mut switched = Measured::new(&self.setup, &switch.artifacts)?.ok();
        if let Some(faithful) =
            switched.as_mut().filter(|switched| switched.baseline.failing.is_empty())
        {
            faithful.check_canary()?;
            return Ok((switched, None));
        }
        // Only the original can show whether a failure is the project's or the switches'.
        let original = Original::new(&self.setup)?;
        progress::say(
            "Some tests pass only without the switches, so what the rest miss is built alone",
        );
        let can_kill = switched.as_mut().is_some_and(|switched| switched.check_canary().is_ok());
        Ok((switched.filter(|_| can_kill), Some(original)))
    }

    fn judge_each<'a>(
        &'a self,
        builds: &[&Build],
        switched: Option<&Measured>,
        original: &mut Option<Original<'a>>,
    ) -> Result<Vec<Judgement>> {
        let title = format!("Testing {}", count(builds.len(), "mutant"));
        let task = Task::with_steps(&title, builds.len());
        let report = |build: &Build, judgement: &Judgement| {
            task.step(&format!("{} {} {}", judgement.0, build.fault.place(), build.fault.operator));
            (self.announce)(build, judgement);
            self.setup.memory.keep(build, judgement)
        };
        let mut judgements = match switched.or(original.as_ref().map(|original| &original.measured))
        {
            Some(measured) => measured.rig.map(builds, |build| {
                let judgement = match self.setup.project.compiles(&build.fault) {
                    true => switched.map_or(Ok(None), |switched| switched.judge(build))?,
                    false => Some(measured.judge_edited(build)?),
                };
                judgement
                    .iter()
                    .try_for_each(|judgement| report(build, judgement))
                    .map(|()| judgement)
            })?,
            None => vec![None; builds.len()],
        };
        for (build, judgement) in
            builds.iter().zip(&mut judgements).filter(|(_, judgement)| judgement.is_none())
        {
            let alone = match (&build.error, &mut *original) {
                (Some(error), _) => build_failed(error.clone()),
                (None, Some(original)) => original.judge(build, switched)?,
                (None, none) => none.insert(Original::new(&self.setup)?).judge(build, switched)?,
            };
            report(build, judgement.insert(alone))?;
        }
        Ok(judgements.into_iter().flatten().collect())
    }
}

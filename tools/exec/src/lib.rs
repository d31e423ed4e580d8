//! The exec stage: runs the project's own tests against each mutant.

mod baseline;
mod canary;
mod edited;
mod flaky;
mod harness;
mod image;
mod judge;
mod launch;
mod measured;
mod memory;
mod original;
mod recording;
mod rig;
mod run;
mod session;
mod setup;
mod tool;
mod worker;

use std::num::{NonZeroU32, NonZeroUsize};
use std::sync::mpsc;
use std::thread;

use anyhow::Result;
use mutanchor_records::{Batch, Build, Evidence, Hash, Outcome, Project, Store, Verdict};
use mutanchor_sandbox::process;

use crate::memory::Judgement;
pub use crate::tool::Tool;

/// How tests are run.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct ExecArgs {
    /// How many tests to run at once [default: the number of cores]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Seconds that one test may take; a mutant on which it takes longer is a `timeout` [default: from the slowest test on the original]
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<NonZeroU32>,
    /// How much memory one test may hold; past that it is a `timeout` too [default: half of the machine's]
    #[arg(long, value_name = "MIB")]
    pub memory_limit: Option<NonZeroU32>,
    /// Cargo features for the test build, as `cargo test --features` takes them
    #[arg(long, value_name = "FEATURES")]
    pub test_features: Option<String>,
    /// Run the tests again, whatever verdicts the store has
    #[arg(long, env = "MUTANCHOR_FRESH", value_parser = clap::builder::FalseyValueParser::new())]
    pub fresh: bool,
    /// Start this for each verdict as it arrives, with its line on standard input. No shell is used
    #[arg(long, value_name = "COMMAND")]
    pub tool: Option<Tool>,
    /// Run this in place of the tests that were found, one mutant at a time unless --dirs has --jobs; its exit status is the verdict
    #[arg(last = true, value_name = "COMMAND")]
    pub command: Vec<String>,
}

impl ExecArgs {
    /// The command line's command, or else the project's. It is empty if the suites are to run.
    pub fn command_for<'a>(&'a self, project: &'a Project) -> &'a [String] {
        if self.command.is_empty() { &project.settings.command } else { &self.command }
    }
}

/// What keeps a project's tests from running, each with what to do about it.
pub fn obstacles(project: &Project, args: &ExecArgs, store: &Store) -> Result<Vec<String>> {
    let has_command = !args.command_for(project).is_empty();
    let runs_npm_vm = match has_command {
        true => !project.programs.is_empty() && project.depends_on_npm_vm(store)?,
        false => !project.scripts.is_empty(),
    };
    let old_node = runs_npm_vm.then(harness::node::check_version).flatten();
    if has_command {
        return Ok(Vec::from_iter(old_node));
    }
    if project.programs.is_empty() {
        return Ok(vec![
            "--dirs needs a command that runs the tests\nGive it after `--`, as in `-- npm test`."
                .into(),
        ]);
    }
    if project.suites.is_empty() && project.scripts.is_empty() {
        let names = Vec::from_iter(project.selected().map(|program| format!("`{}`", program.name)))
            .join(", ");
        let notes = String::from_iter(project.notes.iter().map(|note| format!("{note}.\n")));
        return Ok(vec![format!(
            "no tests were found for {names}\n{notes}Add a test that loads it into LiteSVM, or give a command after `--`."
        )]);
    }
    let (origin, mut scripts) = (store.origin(&project.tree), Vec::from_iter(&project.scripts));
    scripts.dedup_by_key(|script| (&script.directory, &script.command[0]));
    scripts
        .into_iter()
        .filter_map(|script| harness::node::obstacle(script, origin.as_deref()).transpose())
        .chain(old_node.map(Ok))
        .collect()
}

/// Fails with the first obstacle.
pub fn require_runnable(project: &Project, args: &ExecArgs, store: &Store) -> Result<()> {
    obstacles(project, args, store)?
        .into_iter()
        .next()
        .map_or(Ok(()), |obstacle| Err(anyhow::anyhow!(obstacle)))
}

/// One `verdict` for each build, in the same order.
pub fn exec(builds: &Batch<Build>, args: &ExecArgs, store: &Store) -> Result<Batch<Verdict>> {
    args.memory_limit
        .into_iter()
        .for_each(|limit| process::set_memory_limit(u64::from(limit.get()) << 20));
    let (sender, arrivals) = mpsc::channel();
    thread::scope(|scope| {
        if let Some(tool) = &args.tool {
            scope.spawn(|| tool.serve(arrivals));
        }
        let announce = move |build: &Build, judgement: &Judgement| {
            if args.tool.is_some() {
                // It fails only if the tool's thread has panicked, which the scope reports.
                let _ = sender.send(verdict(build, judgement.clone(), args));
            }
        };
        let judgements = judge_all(&builds.records, args, store, &announce)?;
        let verdicts = builds
            .records
            .iter()
            .zip(judgements)
            .map(|(build, judged)| verdict(build, judged, args));
        Ok(builds.followed_by(verdicts.collect()))
    })
}

/// Is told of each verdict as soon as it is known.
type Announce<'a> = &'a (dyn Fn(&Build, &Judgement) + Sync);

fn judge_all(
    builds: &[Build],
    args: &ExecArgs,
    store: &Store,
    announce: Announce,
) -> Result<Vec<Judgement>> {
    let ignored = |build: &Build| {
        let reason = Some(build.fault.ignored.clone()?);
        Some((Outcome::Ignored, Evidence { reason, ..Evidence::default() }))
            .inspect(|judgement| announce(build, judgement))
    };
    let mut judgements = Vec::from_iter(builds.iter().map(ignored));
    for group in groups(builds) {
        let own = Vec::from_iter(group.iter().map(|place| &builds[*place]));
        let judged = session::judge(&own, args, store, announce)?;
        group.into_iter().zip(judged).for_each(|(place, judged)| judgements[place] = Some(judged));
    }
    Ok(judgements.into_iter().flatten().collect())
}

fn verdict(build: &Build, (verdict, evidence): Judgement, args: &ExecArgs) -> Verdict {
    let settings = Hash::of(&(&args.test_features, &args.command));
    Verdict {
        id: Verdict::id_of(&build.id, Some(&settings), verdict),
        settings: Some(settings),
        mutant: build.mutant.clone(),
        build: build.id.clone(),
        fault: build.fault.clone(),
        toolchain: build.toolchain.clone(),
        verdict,
        evidence,
        position: build.position.clone(),
    }
}

/// The places of builds that can share a baseline: one project, one toolchain and at most one switched build.
fn groups(builds: &[Build]) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut order =
        Vec::from_iter((0..builds.len()).filter(|place| builds[*place].fault.ignored.is_none()));
    order.sort_by_key(|place| builds[*place].switch.is_none());
    for place in order {
        let build = &builds[place];
        let fits = |first: &Build| {
            let same_switch = build
                .switch
                .as_ref()
                .zip(first.switch.as_ref())
                .is_none_or(|(a, b)| a.artifacts == b.artifacts);
            same_switch
                && first.fault.project == build.fault.project
                && first.toolchain == build.toolchain
        };
        match groups.iter_mut().find(|group| fits(&builds[group[0]])) {
            Some(group) => group.push(place),
            None => groups.push(vec![place]),
        }
    }
    groups
}

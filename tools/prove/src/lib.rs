//! The prove stage: finds, for a mutant that the tests miss, transactions that tell it from the original.

mod attempt;
mod effects;
mod history;
mod keys;
mod layout;
mod machine;
mod moves;
mod names;
mod outcome;
mod search;
mod study;
mod suggest;
mod test_writer;
mod tokens;
mod witness;
mod words;

// For the fuzzer.
#[doc(hidden)]
pub mod interface;
#[doc(hidden)]
pub mod package;

use std::fs::{self, Permissions};
use std::num::NonZeroUsize;
use std::os::unix::fs::PermissionsExt;
use std::sync::Mutex;
use std::thread;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use mutanchor_records::{Batch, Capture, Hash, Recording, Store, Verdict, Visibility};
use mutanchor_sandbox::Scratch;
use mutanchor_sandbox::progress::{self, Task, count};

use crate::machine::Machine;
use crate::search::{Search, Traces};
use crate::study::Study;
pub use crate::suggest::{TestFile, suggest};
use crate::witness::witness;

/// A fault that drops no check gets a part of the budget, and one that something else probably masks a smaller part.
const OTHER_SHARE: usize = 3;
const MASKED_SHARE: usize = 8;

/// How witnesses are searched for.
#[derive(Clone, Debug, clap::Args)]
pub struct ProveArgs {
    /// The most replays to spend on finding a witness for each missed mutant; 0 turns the search off
    #[arg(long, value_name = "N", default_value_t = 900)]
    pub prove_budget: usize,
}

/// Adds a witness to each verdict for which one is found, or else any refusal that was seen. Nothing else changes.
pub fn prove(
    verdicts: &mut Batch<Verdict>,
    args: &ProveArgs,
    jobs: Option<NonZeroUsize>,
    store: &Store,
) {
    if args.prove_budget == 0 {
        return;
    }
    let (mut uncaptured, mut open) = (0, Vec::new());
    for verdict in verdicts
        .records
        .iter_mut()
        .filter(|one| one.verdict.is_missed() && one.evidence.witness.is_none())
    {
        let Some(capture) = verdict.evidence.capture.clone() else {
            uncaptured += usize::from(!verdict.fault.instructions.is_empty());
            continue;
        };
        verdict.evidence.refusal = None;
        let share = if verdict.fault.is_check() { 1 } else { OTHER_SHARE };
        let budget =
            args.prove_budget.div_ceil(if verdict.is_masked() { MASKED_SHARE } else { share });
        let key = Hash::of(&("witness", &capture, &verdict.fault, budget));
        match store.recall(&key) {
            Some(known) => (verdict.evidence.witness, verdict.evidence.refusal) = known,
            None => open.push(Job { verdict, capture, budget, key }),
        }
    }
    if uncaptured > 0 {
        progress::say(&format!(
            "note: no witness is sought for {}. That needs Rust tests that call the switched build in LiteSVM 0.6 or later",
            count(uncaptured, "missed mutant")
        ));
    }
    let threads = jobs.or(thread::available_parallelism().ok()).map_or(1, usize::from);
    let groups = open.into_iter().into_group_map_by(|job| {
        (job.capture.recording.clone(), job.verdict.fault.project.clone())
    });
    for (_, jobs) in groups.into_iter().sorted_by(|(one, _), (other, _)| one.cmp(other)) {
        // The verdicts stand without witnesses.
        if let Err(error) = search_all(jobs, threads, store) {
            progress::say(&format!(
                "note: the search for witnesses stopped: {}",
                format!("{error:#}").replace('\n', ". ")
            ));
        }
    }
}

struct Job<'a> {
    verdict: &'a mut Verdict,
    capture: Capture,
    budget: usize,
    /// What its result is kept under.
    key: Hash,
}

/// The jobs have one recording.
fn search_all(jobs: Vec<Job>, threads: usize, store: &Store) -> Result<()> {
    let Job { verdict, capture, .. } = &jobs[0];
    ensure!(
        store.visibility(&capture.recording).is_some(),
        "the store no longer has the tests' transactions\nRun the tests again with --fresh."
    );
    let task =
        Task::with_steps(&format!("Proving {}", count(jobs.len(), "missed mutant")), jobs.len());
    let recording: Recording = store.get_json(&capture.recording)?;
    let scratch = Scratch::new(store)?;
    let executable = scratch.root().join("replayer");
    fs::write(&executable, store.get(&recording.replayer)?)
        .and_then(|()| fs::set_permissions(&executable, Permissions::from_mode(0o700)))
        .with_context(|| format!("cannot write {executable}"))?;
    let study = Study::new(&recording, &store.get_json(&verdict.fault.project)?, store)?;
    let (threads, queue, traces) =
        (threads.min(jobs.len()), Mutex::new(jobs.into_iter()), Traces::default());
    let work = || -> Result<()> {
        let mut machine = Machine::start(&executable, &study)?;
        let next = || queue.lock().unwrap().next();
        while let Some(Job { verdict, capture, budget, key }) = next() {
            let fault = &verdict.fault;
            let mut search =
                Search::new((&study, &traces), &mut machine, (fault, capture.slot), budget);
            let found = search.run()?;
            let refusal = search.refusal().filter(|_| found.is_none() && !verdict.is_masked());
            let witness =
                found.map(|found| witness(&found, &study, &machine.built_in, store)).transpose()?;
            store.remember(&key, &(&witness, &refusal), Visibility::Public)?;
            let result = if witness.is_some() { "witness" } else { "none found" };
            task.step(&format!("{result} {} {}", fault.place(), fault.operator));
            (verdict.evidence.witness, verdict.evidence.refusal) = (witness, refusal);
        }
        Ok(())
    };
    thread::scope(|scope| {
        let workers = Vec::from_iter((0..threads).map(|_| scope.spawn(work)));
        let ended = Vec::from_iter(workers.into_iter().map(|worker| worker.join()));
        ended
            .into_iter()
            .try_for_each(|end| end.unwrap_or_else(|_| bail!("it has a bug, which is named above")))
    })
}

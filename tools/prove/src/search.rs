//! Looks for transactions that tell one mutant from the original.
//!
//! Each attempt is traced on the original, which all mutants share. The mutant runs only if its check fired.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use anyhow::Result;
use itertools::Itertools;
use mutanchor_records::{Area, Fault, Probe};
use mutanchor_sandbox::progress;
use mutanchor_toolchain::protocol::OFF;
use mutanchor_toolchain::wire::Response;

use crate::attempt::{Attempt, signers};
use crate::history::{Example, hash_of};
use crate::interface::Decoded;
use crate::machine::Machine;
use crate::moves::{Move, Moves};
use crate::outcome::{Difference, Failure, Outcome};
use crate::study::Study;

/// How many of the tests' calls are replayed as they are, and how many of those are varied.
const MOST_REPLAYED: usize = 60;
const MOST_VARIED: usize = 4;
/// How many attempts one kind of move gets before the next has its turn. One that gets nowhere gets fewer.
const TURN: usize = 16;
/// How many repairs are tried on one attempt, before and after it has fired the check.
const REPAIRS: [usize; 2] = [3, 10];
/// How many near misses are changed further after each turn of all moves.
const MOST_NUDGED: usize = 2;
/// Fewer say little of whether something else masks a check.
const LEAST_REFUSALS: usize = 5;

/// The outcomes on the original, by a hash of their attempts.
pub type Traces = Mutex<HashMap<u64, Option<Arc<Outcome>>>>;

/// An attempt that tells the two apart, as replayed in new VMs.
pub struct Found {
    pub attempt: Attempt,
    pub original: Replayed,
    pub mutant: Replayed,
}

pub struct Replayed {
    pub response: Response,
    pub failure: Option<Failure>,
}

pub struct Search<'a, 'm> {
    study: &'a Study,
    traces: &'a Traces,
    machine: &'a mut Machine<'m>,
    fault: &'a Fault,
    slot: u32,
    /// Runs that are left. One that another mutant has made counts too, so that the order of mutants decides nothing.
    budget: usize,
    tried: HashSet<u64>,
    /// How many attempts have come as far as the fault.
    arrivals: usize,
    /// How the mutant failed, and after how much compute, each time that its check fired.
    refusals: Vec<(u64, Failure)>,
    /// Attempts that fire the check and fail later, with the compute that they got through.
    near_misses: Vec<(u64, Attempt, Failure)>,
}

enum Tried {
    Differs(Difference),
    /// With whether the check fired first.
    Fails(Failure, bool),
    Nothing,
}

impl<'a, 'm> Search<'a, 'm> {
    pub fn new(
        (study, traces): (&'a Study, &'a Traces),
        machine: &'a mut Machine<'m>,
        (fault, slot): (&'a Fault, u32),
        budget: usize,
    ) -> Self {
        Self {
            study,
            traces,
            machine,
            fault,
            slot,
            budget,
            tried: HashSet::new(),
            arrivals: 0,
            refusals: Vec::new(),
            near_misses: Vec::new(),
        }
    }

    pub fn run(&mut self) -> Result<Option<Found>> {
        let Some((attempt, difference)) = self.find()? else { return Ok(None) };
        let attempt =
            Moves::new(self.fault, self.study).as_the_donors(self.simplified(attempt, difference)?);
        let mut replay = |setting| -> Result<_> {
            let response = self.machine.afresh(&attempt, setting)?;
            Ok(response.and_then(|response| Some((Outcome::of(&response, &attempt)?, response))))
        };
        let Some((original, mutant)) = replay(OFF)?.zip(replay(self.slot)?) else {
            return Ok(None);
        };
        let holds = original.0.differs_in(&mutant.0) == Some(difference);
        let [original, mutant] = [original, mutant]
            .map(|(outcome, response)| Replayed { response, failure: outcome.failure });
        Ok(holds.then_some(Found { attempt, original, mutant }))
    }

    /// If the check fired often, and the call that then got furthest failed for more than an account out of line.
    pub fn refusal(&self) -> Option<String> {
        let ((_, furthest), count) =
            (self.refusals.iter().max_by_key(|(compute, _)| *compute)?, self.refusals.len());
        (count >= LEAST_REFUSALS && furthest.role.is_none() && furthest.unequal.is_none()).then(|| {
            format!("The search made it fail in {count} calls, and without it each still failed, the furthest with {furthest}.")
        })
    }

    fn find(&mut self) -> Result<Option<(Attempt, Difference)>> {
        let (moves, calls) = (Moves::new(self.fault, self.study), self.calls()?);
        for call in calls.iter().take(self.budget / 8) {
            if let Tried::Differs(difference) = self.compare(call)? {
                return Ok(Some((call.clone(), difference)));
            }
        }
        let name = |call: &&Attempt| call.call().data.first_chunk::<8>().copied();
        let path = |call: &&Attempt| (name(call), self.study.history.scenes[call.scene].path);
        let varied = calls.iter().unique_by(name).chain(calls.iter().unique_by(path)).unique();
        let bases = Vec::from_iter(varied.take(MOST_VARIED));
        let (moves, bases) = (&moves, &bases);
        let queue =
            |kind: &'static Move| bases.iter().flat_map(move |base| moves.make(*kind, base));
        let mut queues =
            Vec::from_iter(Move::against(self.fault.area).iter().map(|kind| (queue(kind), TURN)));
        loop {
            let mut is_spent = true;
            for (queue, turn) in &mut queues {
                let arrivals = self.arrivals;
                for attempt in queue.take(*turn) {
                    is_spent = false;
                    match self.pursue(attempt, moves)? {
                        None if self.budget > 0 => {}
                        found => return Ok(found),
                    }
                }
                *turn = if self.arrivals > arrivals { TURN } else { turn.div_ceil(2) };
            }
            self.near_misses.sort_by_key(|(progress, ..)| *progress);
            let best =
                self.near_misses.split_off(self.near_misses.len().saturating_sub(MOST_NUDGED));
            for attempt in
                best.iter().rev().flat_map(|(_, attempt, failure)| moves.nudges(attempt, failure))
            {
                match self.pursue(attempt, moves)? {
                    None if self.budget > 0 => {}
                    found => return Ok(found),
                }
            }
            if is_spent && best.is_empty() {
                return Ok(None);
            }
        }
    }

    /// The tests' calls that may run the fault: first those that reach it, and of those the ones that work.
    fn calls(&mut self) -> Result<Vec<Attempt>> {
        let (study, fault) = (self.study, self.fault);
        let history = &study.history;
        let is_direct = |example: &&Example| {
            study.program_name(&history.instruction(example).program) == Some(&fault.program)
                && example
                    .decoded
                    .name
                    .as_ref()
                    .is_none_or(|name| fault.instructions.contains(name))
        };
        let program = study
            .programs
            .iter()
            .find(|one| study.program_name(&one.address) == Some(&fault.program));
        let may_call = |example: &&Example| {
            let instruction = history.instruction(example);
            program.is_some_and(|program| {
                instruction.program != program.address
                    && instruction.accounts.iter().any(|meta| meta.address == program.address)
            })
        };
        let all = history
            .examples
            .iter()
            .filter(is_direct)
            .chain(history.examples.iter().filter(may_call));
        let identity = |example: &&Example| {
            let scene = &history.scenes[example.scene];
            // A call that fails is most often the same call with other accounts.
            (scene.exact_path, example.shape, (!scene.succeeds).then_some(example.scene))
        };
        let distinct = Vec::from_iter(all.unique_by(identity));
        let varied =
            distinct.iter().unique_by(|one| (&one.decoded.name, history.scenes[one.scene].path));
        let ordered = varied.chain(&distinct).unique_by(|one| (one.scene, one.index));
        let mut calls = Vec::new();
        for example in ordered.take(MOST_REPLAYED) {
            let whole = Attempt::of(example, study);
            let (apart, succeeds) = (whole.apart(), history.scenes[example.scene].succeeds);
            // A program may look at the instructions around its own.
            let stands_alone =
                self.traced(&apart)?.is_some_and(|alone| alone.failure.is_none() || !succeeds);
            let attempt = if stands_alone { apart } else { whole };
            let Some(outcome) = self.traced(&attempt)? else { continue };
            let (reaches, fails) = (outcome.trace.reaches(self.slot), outcome.failure.is_some());
            if reaches || !fails && is_direct(example) {
                calls.push(((!reaches, fails), attempt));
            }
        }
        Ok(calls.into_iter().sorted_by_key(|(rank, _)| *rank).map(|(_, call)| call).collect())
    }

    fn traced(&mut self, attempt: &Attempt) -> Result<Option<Arc<Outcome>>> {
        let key = hash_of(&(attempt.scene, attempt.donor, &attempt.before, &attempt.last));
        if let Some(known) = self.traces.lock().unwrap().get(&key) {
            return Ok(known.clone());
        }
        let response =
            if attempt.is_fair(self.study) { self.machine.trace(attempt)? } else { None };
        let outcome = response.and_then(|response| Outcome::of(&response, attempt)).map(Arc::new);
        self.traces.lock().unwrap().insert(key, outcome.clone());
        Ok(outcome)
    }

    fn compare(&mut self, attempt: &Attempt) -> Result<Tried> {
        self.budget = self.budget.saturating_sub(1);
        let Some(original) = self.traced(attempt)? else { return Ok(Tried::Nothing) };
        self.arrivals += usize::from(original.trace.reaches(self.slot));
        progress::detail(|| self.describe(attempt, &original));
        if !original.trace.triggers(self.slot) {
            return Ok(original
                .failure
                .clone()
                .map_or(Tried::Nothing, |failure| Tried::Fails(failure, false)));
        }
        self.budget = self.budget.saturating_sub(2);
        let response = self.machine.mutant(attempt, self.slot)?;
        let Some(mutant) = response.and_then(|response| Outcome::of(&response, attempt)) else {
            return Ok(Tried::Nothing);
        };
        progress::detail(|| format!("    on the mutant: {}", mutant.in_words()));
        let is_probed = self.fault.is_check()
            || self.fault.area == Area::Math && self.fault.edits[0].probe != Probe::Reached;
        if let (Some(_), Some(failure), true) = (&original.failure, &mutant.failure, is_probed) {
            self.refusals.push((mutant.trace.compute, failure.clone()));
        }
        Ok(match (original.differs_in(&mutant), mutant.failure) {
            (Some(difference), _) => Tried::Differs(difference),
            (None, Some(failure)) if self.fault.is_check() => {
                self.near_misses.push((mutant.trace.compute, attempt.clone(), failure.clone()));
                Tried::Fails(failure, true)
            }
            _ => Tried::Nothing,
        })
    }

    fn describe(&self, attempt: &Attempt, original: &Outcome) -> String {
        let Decoded { name, roles, .. } = self.study.interface.decode(attempt.call());
        let site = match (original.trace.reaches(self.slot), original.trace.triggers(self.slot)) {
            (_, true) => "fired",
            (true, _) => "reached",
            _ => "not reached",
        };
        format!(
            "  {} {} after {} steps, exchanging [{}]: {site}, {}",
            self.fault.short_key(),
            name.unwrap_or_default(),
            attempt.before.len(),
            attempt.exchanged().map(|place| &roles[place]).join(" "),
            original.in_words()
        )
    }

    /// Tries an attempt, and then the repairs that its failures suggest, depth first.
    fn pursue(&mut self, first: Attempt, moves: &Moves) -> Result<Option<(Attempt, Difference)>> {
        let (mut pending, mut count, mut has_fired) = (vec![first], 0, false);
        while let Some(attempt) = pending.pop().filter(|_| count <= REPAIRS[usize::from(has_fired)])
        {
            if !self.tried.insert(hash_of(&attempt)) {
                continue;
            }
            count += 1;
            match self.compare(&attempt)? {
                Tried::Differs(difference) => return Ok(Some((attempt, difference))),
                Tried::Fails(failure, fired)
                    if fired || attempt.pinned.is_some() || failure.unequal.is_some() =>
                {
                    has_fired |= fired;
                    pending.extend(moves.repairs(&attempt, &failure).into_iter().rev());
                }
                _ => {}
            }
        }
        Ok(None)
    }

    /// Without the steps and signatures that it can do without.
    fn simplified(&mut self, mut attempt: Attempt, difference: Difference) -> Result<Attempt> {
        let reason = self.traced(&attempt)?.map(|original| original.failure.clone());
        let mut holds = |simpler: &Attempt| -> Result<bool> {
            Ok(self.traced(simpler)?.map(|original| original.failure.clone()) == reason
                && matches!(self.compare(simpler)?, Tried::Differs(same) if same == difference))
        };
        for step in (0..attempt.before.len()).rev() {
            let mut shorter = attempt.clone();
            shorter.before.remove(step);
            attempt = if holds(&shorter)? { shorter } else { attempt };
        }
        for signer in Vec::from_iter(signers(&attempt.last)) {
            let unsigned = attempt.without_signature(signer);
            attempt = if holds(&unsigned)? { unsigned } else { attempt };
        }
        Ok(attempt)
    }
}

//! The score stage: totals, and the gate.

mod baseline;
mod gate;
mod shards;

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Result, bail};
use mutanchor_records::{Batch, Hash, InstructionScore, Outcome, Score, Subject, Totals, Verdict};

pub use crate::baseline::Inventory;
pub use crate::gate::{GateArgs, enforce};

/// The score of these verdicts. It is an error if a mutant has two.
///
/// Without an inventory, only a whole selection shows that a check has vanished.
pub fn score(
    batch: &Batch<Verdict>,
    args: &GateArgs,
    inventory: Option<&Inventory>,
) -> Result<Score> {
    let verdicts = &batch.records;
    shards::check(batch, args.partial)?;
    let missing = missing(verdicts)?;
    let mut by_instruction: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for verdict in verdicts {
        for name in &verdict.fault.instructions {
            by_instruction.entry((&verdict.fault.program, name)).or_default().push(verdict.verdict);
        }
    }
    let instruction = |((program, name), outcomes): ((&String, &String), Vec<_>)| {
        InstructionScore { program: program.clone(), name: name.clone(), totals: totals(outcomes) }
    };
    let [totals, tests] = [Subject::Program, Subject::Tests].map(|subject| {
        totals(verdicts.iter().filter(|one| one.fault.subject == subject).map(|one| one.verdict))
    });
    let gate = gate::judge(verdicts, (&totals, tests.survived), missing, args, inventory)?;
    let instructions = by_instruction.into_iter().map(instruction).collect();
    Ok(Score {
        id: Score::id_of(verdicts, gate.as_ref()),
        totals,
        tests: (tests.total > 0).then_some(tests),
        instructions,
        partial: missing > 0,
        missing,
        gate,
    })
}

/// How many selected mutants have no verdict.
fn missing(verdicts: &[Verdict]) -> Result<usize> {
    let mut selections: HashMap<&Hash, (usize, HashSet<usize>)> = HashMap::new();
    for Verdict { position, fault, .. } in verdicts {
        let (total, seen) =
            selections.entry(&position.selection).or_insert((position.total, HashSet::new()));
        if position.total != *total || position.index >= *total {
            bail!(
                "the `position` of the mutant at {} does not fit its selection\nLeave `position` as mutanchor-mutate wrote it.",
                fault.place()
            );
        }
        if !seen.insert(position.index) {
            bail!(
                "the {} mutant at {} has two verdicts\nPass each line once.",
                fault.operator,
                fault.place()
            );
        }
    }
    Ok(selections
        .values()
        .fold(0, |missing: usize, (total, seen)| missing.saturating_add(total - seen.len())))
}

fn totals(outcomes: impl IntoIterator<Item = Outcome>) -> Totals {
    let mut totals = Totals::default();
    for outcome in outcomes {
        totals.total += 1;
        *match outcome {
            Outcome::Killed => &mut totals.killed,
            Outcome::Survived => &mut totals.survived,
            Outcome::NoCoverage => &mut totals.no_coverage,
            Outcome::Timeout => &mut totals.timeout,
            Outcome::BuildFailed => &mut totals.build_failed,
            Outcome::Equivalent => &mut totals.equivalent,
            Outcome::Ignored => &mut totals.ignored,
        } += 1;
    }
    let judged = totals.killed + totals.missed();
    totals.score = (judged > 0).then(|| totals.killed as f64 / judged as f64);
    totals
}

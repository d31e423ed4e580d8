//! Turns what the search has found into the witness that a line carries.

use anyhow::Result;
use mutanchor_records::{Invocation, Passed, Step, Store, Visibility, Witness};
use mutanchor_toolchain::wire::{Instruction, Key, Meta, Transaction};

use crate::names::Names;
use crate::search::Found;
use crate::study::Study;
use crate::test_writer::TestWriter;
use crate::words::Words;
use crate::{attempt, keys};

pub fn witness(found: &Found, study: &Study, built_in: &[Key], store: &Store) -> Result<Witness> {
    let names = &Names::of(&found.attempt, study);
    let words = Words { found, names, study };
    let passed = |meta: &Meta| Passed {
        name: names.show(&meta.address),
        address: keys::text(&meta.address),
        signs: meta.signs,
        writable: meta.is_writable,
    };
    let invocation = |instruction: &Instruction| Invocation {
        call: words.call(instruction),
        program: keys::text(&instruction.program),
        accounts: instruction.accounts.iter().map(passed).collect(),
        data: hex::encode(&instruction.data),
    };
    let step = |step: &Transaction| Step {
        signers: attempt::signers(step).map(|key| names.show(&key)).collect(),
        unix_timestamp: step.clock.time as i64,
        instructions: step.instructions.iter().map(invocation).collect(),
    };
    let [original_error, mutant_error] =
        [&found.original, &found.mutant].map(|side| Some(side.failure.clone()?.name));
    Ok(Witness {
        summary: words.summary(),
        starts_from: study.history.scenes[found.attempt.scene].test.to_string(),
        steps: found.attempt.steps().map(step).collect(),
        original_error,
        mutant_error,
        test: store.put_json(&TestWriter(&words).write(built_in), Visibility::Private)?,
    })
}

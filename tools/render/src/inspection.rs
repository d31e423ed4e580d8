//! All that is known of one mutant.

use mutanchor_records::{Fault, Outcome, Step, Verdict};

use crate::survivor;
use crate::terminal::{heading, joined, wrapped};

/// What `inspect` and `reproduce` print. `printed` is the text of the verdict's `output`, if the store has it.
pub fn inspection(fault: &Fault, verdict: Option<&Verdict>, printed: Option<&str>) -> String {
    let label = verdict.map_or("NOT TESTED".into(), survivor::label);
    let weight = verdict.map_or(fault.severity.to_string(), survivor::weight);
    let mut lines = vec![format!("{label} {}  [{weight}]", heading(fault))];
    lines.extend(wrapped(&format!("{} {}", fault.description, fault.attack)));
    lines.push(String::new());
    lines.extend(fault.diff.lines().map(String::from));
    lines.push(String::new());
    let Some(verdict @ Verdict { evidence, .. }) = verdict else {
        lines.extend(wrapped(&fault.missing_test));
        return joined(lines);
    };
    lines.extend(wrapped(&match (verdict.verdict, &evidence.killer) {
        (Outcome::Killed, Some(killer)) => {
            let end =
                killer.exit_code.map_or("crashes".into(), |code| format!("exits with {code}"));
            format!("{} {end} on the mutant, and passes on the original.", killer.test)
        }
        (outcome, _) if outcome.is_missed() => {
            format!("{} {}", survivor::reason(verdict), survivor::advice(verdict))
        }
        _ => evidence.reason.clone().unwrap_or_default(),
    }));
    if let Some(judged) = evidence.judged {
        let build = format!("{judged:?}").to_lowercase();
        lines.push(format!(
            "  Build: {build}, {}. Tests run on it: {}.",
            verdict.toolchain, evidence.tests_run
        ));
    }
    if let Some(trace) = evidence.trace {
        let triggered =
            trace.triggered.map(|count| format!(" Triggering it: {count}.")).unwrap_or_default();
        lines.push(format!(
            "  Tests reaching it: {}.{triggered} Not traced: {}.",
            trace.reached, trace.untraced
        ));
    }
    if let Some(witness) = &evidence.witness {
        lines.extend([String::new(), format!("Witness, from a state of {}:", witness.starts_from)]);
        lines.extend(wrapped(&witness.summary));
        lines.extend(
            witness.steps.iter().enumerate().flat_map(|(index, step)| transaction(index + 1, step)),
        );
    }
    if let Some(output) = &evidence.output {
        lines.extend([String::new(), format!("With the mutant, {} printed:", output.test)]);
        let text = printed.unwrap_or(
            "(This store does not have it. `mutanchor reproduce` runs the tests again.)",
        );
        lines.extend(text.trim().lines().map(|line| format!("| {line}")));
    }
    joined(lines)
}

fn transaction(number: usize, step: &Step) -> Vec<String> {
    let signers = if step.signers.is_empty() { "anyone".into() } else { step.signers.join(", ") };
    let mut lines = vec![format!("  {number}. At time {}, from {signers}:", step.unix_timestamp)];
    for instruction in &step.instructions {
        let accounts =
            Vec::from_iter(instruction.accounts.iter().map(|account| account.name.as_str()));
        lines.push(format!("     {}: {}", instruction.call, accounts.join(", ")));
    }
    lines
}

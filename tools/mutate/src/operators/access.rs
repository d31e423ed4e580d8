//! Drops an entry of `#[access_control]`.

use mutanchor_records::Probe;
use mutanchor_syntax::{Function, access_checks, range};

use crate::analysis::Program;
use crate::candidate::{Candidate, Explanation, INSTRUCTION, Place};
use crate::catalogue::ACCESS_CONTROL_DROP;

pub fn mutate(program: &Program, function: &Function, place: &Place) -> Vec<Candidate> {
    let mut found = Vec::new();
    for attribute in function.attributes {
        let entries = access_checks(attribute);
        for entry in &entries {
            let span = if entries.len() == 1 { range(attribute) } else { entry.range.clone() };
            let probe = Probe::of_check(program.purity.holds_for(&entry.call));
            let call = place.quote(&entry.call);
            let explanation = Explanation::new(
                format!("{call} no longer runs first."),
                format!("An attacker can call {INSTRUCTION} when {call} would fail."),
                &format!(" when {call} would fail, and expects its error"),
            );
            found.push(ACCESS_CONTROL_DROP.plant([place.change(span, "", probe)], explanation));
        }
    }
    found
}

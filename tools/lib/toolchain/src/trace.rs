//! What one test did in the program, read from the VM's logs.

use std::collections::{BTreeMap, BTreeSet};

use crate::protocol::{CANARY_LOG, COMPLETE, ENTERED, PROBE};

/// How the runtime says that a program ran out of compute, stack or heap, which switches and probes use up too.
const EXHAUSTION: [&str; 7] = [
    "exceeded CUs meter",
    "Computational budget exceeded",
    "ComputationalBudgetExceeded",
    "exceeded maximum number of instructions",
    "exceeded max BPF to BPF call depth",
    "Access violation in stack",
    "memory allocation failed",
];

/// This never decides a verdict. It only has a mutant judged again, alone.
pub fn shows_exhaustion(text: &str) -> bool {
    EXHAUSTION.iter().any(|words| text.contains(words))
}

/// Which sites and programs ran.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// For each slot that was reached, how often its mutant may have changed something.
    differences: BTreeMap<u32, i64>,
    /// For each, the number of the last call from a test that reached it.
    last_calls: BTreeMap<u32, usize>,
    calls: usize,
    /// The compute units of all programs together.
    pub compute: u64,
    /// The addresses of the programs that ran.
    pub invoked: BTreeSet<String>,
    /// Whether a program ran out of compute, stack or heap.
    pub exhausted: bool,
    /// Whether a program that ran was the canary.
    pub met_canary: bool,
    /// Whether the logger was there from start to end.
    pub complete: bool,
}

impl Trace {
    /// Reads logs, one to a line.
    pub fn parse(text: &str) -> Self {
        let mut trace = Self {
            exhausted: shows_exhaustion(text),
            met_canary: text.contains(CANARY_LOG),
            complete: text.lines().last() == Some(COMPLETE),
            ..Self::default()
        };
        let probe = format!("Program log: {PROBE:#x}, ");
        for line in text.lines() {
            if let Some(numbers) = line.strip_prefix(&probe) {
                let mut numbers = numbers
                    .split(", ")
                    .filter_map(|number| u64::from_str_radix(number.strip_prefix("0x")?, 16).ok());
                if let (Some(slot), Some(event)) = (numbers.next(), numbers.next()) {
                    trace.last_calls.insert(slot as u32, trace.calls);
                    *trace.differences.entry(slot as u32).or_default() +=
                        if event == ENTERED { 1 } else { -1 };
                }
            } else if let Some((address, rest)) =
                line.strip_prefix("Program ").and_then(|rest| rest.split_once(' '))
            {
                if rest.starts_with("invoke [") {
                    trace.invoked.insert(address.to_owned());
                    trace.calls += usize::from(rest == "invoke [1]");
                }
                let consumed = rest
                    .strip_prefix("consumed ")
                    .and_then(|rest| rest.split(' ').next()?.parse().ok());
                trace.compute = trace.compute.saturating_add(consumed.unwrap_or(0));
            }
        }
        trace
    }

    /// Whether a site ran.
    pub fn reaches(&self, slot: u32) -> bool {
        self.differences.contains_key(&slot)
    }

    /// How many calls come after the last that reached a site. A test is about its last calls, and the rest is set-up.
    pub fn calls_after(&self, slot: u32) -> Option<usize> {
        Some(self.calls - self.last_calls.get(&slot)?)
    }

    /// Whether the site was ever left without reporting that nothing would have changed.
    pub fn triggers(&self, slot: u32) -> bool {
        self.differences.get(&slot).is_some_and(|count| *count != 0)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::wire::{self, Account, Call};

    fn log(events: &[(u32, u64)]) -> String {
        events
            .iter()
            .map(|(slot, event)| {
                format!("Program log: {PROBE:#x}, {slot:#x}, {event:#x}, 0x0, 0x0\n")
            })
            .collect()
    }

    #[test]
    fn a_site_that_is_entered_more_often_than_it_is_passed_is_triggered() {
        let trace = Trace::parse(&(log(&[(17, 0), (17, 1), (2, 0), (2, 1), (2, 0)]) + COMPLETE));
        assert!(trace.complete);
        assert_eq!(
            [17, 2, 3].map(|slot| (trace.reaches(slot), trace.triggers(slot))),
            [(true, false), (true, true), (false, false)]
        );
    }

    #[test]
    fn a_trace_without_its_last_line_is_incomplete() {
        assert!(!Trace::parse(&log(&[(1, 0), (1, 1)])).complete);
        assert!(!Trace::parse("").complete);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn what_a_program_logs_makes_no_site_run(words in "(Program |log: |0xa7c3|, |0x1|invoke \\[1\\]|consumed |9{1,22}| |é){0,12}") {
            let logs = format!("Program log: user {words}\nProgram {words}x");
            prop_assert!(!Trace::parse(&logs).triggers(7));
        }

        #[test]
        fn a_cut_or_spoilt_call_is_read_as_none_or_as_some_call(cut in 0..200_usize, place in 0..200_usize, byte: u8) {
            let call = Call { before: vec![Account { data: vec![1; 9], ..Account::default() }], ..Call::default() };
            let mut bytes = Vec::new();
            wire::send(&call, &mut bytes).unwrap();
            prop_assert_eq!(wire::receive(&mut &bytes[..cut.min(bytes.len())]), (cut >= bytes.len()).then_some(call));
            let place = place % bytes.len();
            bytes[place] = byte;
            let read = wire::receive::<Call>(&mut &bytes[..]);
            prop_assert!(read.is_none_or(|call| call.before.len() < bytes.len()));
        }
    }

    #[test]
    fn invocations_and_exhaustion_are_noted() {
        let trace = Trace::parse(
            "Program Vau1t invoke [1]\nProgram Vau1t failed: exceeded CUs meter at BPF instruction\n",
        );
        assert!(trace.exhausted);
        assert_eq!(Vec::from_iter(trace.invoked), ["Vau1t"]);
    }
}

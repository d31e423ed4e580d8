//! The ways in which an attacker can vary a call that a test made.

mod accounts;
mod repairs;
mod sequences;
mod values;

use std::collections::BTreeSet;

use itertools::Itertools;
use mutanchor_records::{Area, Fault};
use mutanchor_syntax::words;

use crate::attempt::Attempt;
use crate::interface::UNNAMED;
use crate::study::Study;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    Unsign,
    Accounts,
    Arguments,
    Clock,
    Repeat,
    /// The call is made in another state.
    Elsewhen,
    /// Another call comes first.
    Prepare,
    /// An earlier call of the test is changed or left out.
    Rewrite,
}

impl Move {
    /// Those that are worth trying on a kind of fault, likeliest first.
    pub fn against(area: Area) -> &'static [Self] {
        use Move::*;
        match area {
            Area::Signer => &[Unsign, Accounts],
            Area::Authority | Area::Address | Area::Type | Area::Token => {
                &[Accounts, Arguments, Elsewhen]
            }
            Area::Cpi => &[Accounts, Arguments],
            Area::Lifecycle => &[Repeat, Accounts, Arguments, Elsewhen],
            Area::Guard => &[Arguments, Repeat, Clock, Elsewhen, Accounts, Prepare, Rewrite],
            Area::Limit | Area::Math => &[Arguments, Clock, Repeat, Rewrite],
            Area::State | Area::Other => &[Repeat, Arguments, Clock, Elsewhen],
        }
    }
}

/// Makes variations, those first that touch what a fault's code names.
pub struct Moves<'a> {
    study: &'a Study,
    /// The names on the changed lines, and in the words of the attack.
    words: BTreeSet<&'a str>,
    /// The literals and constants on those lines and around them.
    numbers: Vec<i128>,
}

impl<'a> Moves<'a> {
    pub fn new(fault: &'a Fault, study: &'a Study) -> Self {
        let lines = |sign| {
            let lines = fault.diff.lines().filter(|line| !line.starts_with("---"));
            lines.filter(move |line| line.starts_with(sign)).flat_map(words)
        };
        let number = |word: &str| {
            word.replace('_', "").parse().ok().or_else(|| study.interface.constant(word))
        };
        let named = fault.attack.split('`').skip(1).step_by(2).flat_map(words);
        let numbers = lines('-').chain(lines(' ')).filter_map(number).unique().collect();
        Self { study, words: lines('-').chain(named).collect(), numbers }
    }

    pub fn make(&self, kind: Move, base: &Attempt) -> Vec<Attempt> {
        match kind {
            Move::Unsign => self.unsigned(base),
            Move::Accounts => self.exchanged(base),
            Move::Arguments => self.with_other_arguments(base),
            Move::Clock => self.at_other_times(base),
            Move::Repeat => self.repeated(base),
            Move::Elsewhen => self.in_other_states(base),
            Move::Prepare => self.prepared(base),
            Move::Rewrite => self.rewritten(base),
        }
    }

    /// The places of a call's accounts that the fault names and those that have no name, or else all.
    fn named_places(&self, attempt: &Attempt) -> Vec<usize> {
        let roles = self.study.interface.decode(attempt.call()).roles;
        let named =
            Vec::from_iter(attempt.places().filter(|place| self.words.contains(&*roles[*place])));
        let unnamed = attempt.places().filter(|place| roles[*place].starts_with(UNNAMED));
        if named.is_empty() {
            attempt.places().collect()
        } else {
            named.into_iter().chain(unnamed).collect()
        }
    }
}

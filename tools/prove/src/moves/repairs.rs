//! Brings the rest of a call into line with what was changed, so that only the mutated check stands in its way.

use itertools::Itertools;
use mutanchor_toolchain::wire::Key;

use super::Moves;
use crate::attempt::Attempt;
use crate::keys::{self, STRANGER};
use crate::outcome::Failure;
use crate::tokens::{self, Holding};

impl Moves<'_> {
    /// What the failure suggests, likeliest first.
    pub fn repairs(&self, attempt: &Attempt, failure: &Failure) -> Vec<Attempt> {
        let roles = self.study.interface.decode(attempt.call()).roles;
        let is_free = |place: &usize| attempt.pinned != Some(*place);
        let blamed = attempt.places().find(|place| Some(&roles[*place]) == failure.role.as_ref());
        let mut repairs = Vec::new();
        if let Some(place) = blamed.filter(is_free) {
            repairs.extend(self.in_line(attempt, place));
            if failure.name == "AccountNotSigner" {
                let mut paid = attempt.passing(place, *STRANGER);
                paid.call_mut().accounts[place].signs = true;
                repairs.push(paid);
            }
        }
        for [wrong, right] in
            failure.unequal.into_iter().flat_map(|[left, right]| [[left, right], [right, left]])
        {
            let places =
                attempt.places().filter(|place| is_free(place) && attempt.address(*place) == wrong);
            repairs.extend(places.map(|place| attempt.passing(place, right)));
        }
        if repairs.is_empty() {
            let free = Vec::from_iter(attempt.places().filter(is_free));
            let all = free.iter().fold(attempt.clone(), |all, place| {
                self.holding_in_line(&all, *place).unwrap_or(all)
            });
            repairs.push(all);
            repairs.extend(free.iter().filter_map(|place| self.in_line(attempt, *place)));
        }
        repairs.into_iter().filter(|repair| repair != attempt).unique().collect()
    }

    /// Further changes to a call that gets past the mutated check, and fails later.
    pub fn nudges(&self, attempt: &Attempt, failure: &Failure) -> Vec<Attempt> {
        let roles = self.study.interface.decode(attempt.call()).roles;
        let blamed = attempt.places().find(|place| Some(&roles[*place]) == failure.role.as_ref());
        let blamed = blamed.filter(|place| attempt.pinned != Some(*place));
        let mut nudges = blamed.map_or(Vec::new(), |place| self.stand_ins(attempt, place));
        if failure.name == tokens::INSUFFICIENT_FUNDS {
            nudges.extend(tokens::topped_up(attempt, self.study));
        }
        nudges.extend(self.with_modest_arguments(attempt));
        nudges.extend(self.at_other_times(attempt).into_iter().take(6));
        if attempt.donor.is_none() {
            nudges.extend(self.in_other_states(attempt).into_iter().take(6));
        }
        nudges
    }

    /// Pairs of a usual address and the one that has taken over from it, as an account or in one's fields.
    fn exchanges(&self, attempt: &Attempt) -> Vec<(Key, Key)> {
        let passed = attempt.places().map(|place| (attempt.usual[place], attempt.address(place)));
        let passed = Vec::from_iter(passed.filter(|(usual, now)| usual != now));
        let named = passed.iter().flat_map(|(usual, now)| {
            let [usual, now] = [usual, now].map(|address| attempt.account(*address, self.study));
            let fields = self.study.interface.fields(&usual).into_iter();
            let fields = fields.filter(|_| super::accounts::is_alike(&usual, &now));
            Vec::from_iter(
                fields.filter_map(|field| field.key(&usual.data).zip(field.key(&now.data))),
            )
        });
        let opened = attempt.places().filter_map(|place| {
            let usual = Holding::of(&attempt.account(attempt.usual[place], self.study))?;
            let now = tokens::opened(attempt, attempt.address(place))?;
            Some([(usual.mint, now.mint), (usual.owner, now.owner)])
        });
        let all = passed.iter().copied().chain(named).chain(opened.flatten());
        all.filter(|(usual, now)| usual != now && *usual != keys::SYSTEM).collect()
    }

    /// With a token account of the new owner or mint.
    fn holding_in_line(&self, attempt: &Attempt, place: usize) -> Option<Attempt> {
        let exchanges = self.exchanges(attempt);
        let now = |key: Key| {
            exchanges.iter().find(|(usual, _)| *usual == key).map_or(key, |(_, now)| *now)
        };
        let usual = attempt.usual[place];
        let Some(held) = Holding::of(&attempt.account(usual, self.study)) else {
            // One that the call is to create only needs the right address.
            let Holding { program, mint, owner, .. } =
                tokens::to_be_associated(attempt, usual, self.study)?;
            return Some(
                attempt.passing(place, tokens::associated(now(owner), program, now(mint))?),
            );
        };
        let wanted = Some(Holding { mint: now(held.mint), owner: now(held.owner), ..held })
            .filter(|new| *new != held)?;
        let is_wanted = |key: &Key| {
            let found = Holding::of(&attempt.account(*key, self.study));
            found.is_some_and(|found| (found.mint, found.owner) == (wanted.mint, wanted.owner))
        };
        let (attempt, address) = match self.donors_choice(attempt, place).filter(is_wanted) {
            Some(address) => (attempt.clone(), address),
            None => tokens::with_holding(attempt, wanted, usual, self.study)?,
        };
        Some(attempt.passing(place, address))
    }

    /// With the account that goes with those that were exchanged.
    fn in_line(&self, attempt: &Attempt, place: usize) -> Option<Attempt> {
        let exchanges = self.exchanges(attempt);
        let named = exchanges.iter().find(|(usual, _)| *usual == attempt.address(place));
        let named = named.map(|(_, now)| attempt.passing(place, *now));
        let borrowed = || Some(attempt.passing(place, self.donors_choice(attempt, place)?));
        named
            .or_else(|| self.holding_in_line(attempt, place))
            .or_else(borrowed)
            .filter(|changed| changed != attempt)
    }

    /// If most accounts are by now the other test's, it is that test's call with the rest exchanged.
    pub fn as_the_donors(&self, attempt: Attempt) -> Attempt {
        let theirs = attempt
            .places()
            .map(|place| self.donors_choice(&attempt, place).unwrap_or(attempt.usual[place]));
        let turned = Attempt { usual: theirs.collect(), pinned: None, ..attempt.clone() };
        let exchanged = |one: &Attempt| one.exchanged().count();
        if (1..exchanged(&attempt)).contains(&exchanged(&turned)) { turned } else { attempt }
    }

    /// What the other test has in the same role.
    fn donors_choice(&self, attempt: &Attempt, place: usize) -> Option<Key> {
        let (role, history) =
            (&self.study.interface.decode(attempt.call()).roles[place], &self.study.history);
        // From the scene after it, its own call is the nearest.
        let after = attempt.donor? + usize::from(history.scenes[attempt.donor?].next.is_some());
        history.cast(after).find(|(name, _)| name == role).map(|(_, address)| address)
    }
}

//! Passes other accounts, or the same ones without a signature.

use itertools::Itertools;
use mutanchor_toolchain::wire::{Account, Key};

use super::Moves;
use crate::attempt::Attempt;
use crate::keys::{self, BUILT_IN, STRANGER};
use crate::tokens::{self, Holding};

/// How many other accounts are tried in one place, from the same test and from others.
const MOST_NEAR: usize = 4;
const MOST_FAR: usize = 3;

/// Whether two accounts are of one type.
pub fn is_alike(one: &Account, other: &Account) -> bool {
    let kind = |account: &Account| match (Holding::of(account), tokens::decimals(account)) {
        (Some(_), _) => vec![0],
        (_, Some(_)) => vec![1],
        _ => account.data.iter().take(8).copied().collect(),
    };
    (one.owner, one.is_fixed) == (other.owner, other.is_fixed)
        && other.lamports > 0
        && kind(one) == kind(other)
}

impl Moves<'_> {
    pub(super) fn unsigned(&self, base: &Attempt) -> Vec<Attempt> {
        let signing =
            self.named_places(base).into_iter().filter(|place| base.call().accounts[*place].signs);
        let variants = signing.flat_map(|place| {
            let (address, unsigned) =
                (base.address(place), base.without_signature(base.address(place)));
            // A test often has one wallet pay and authorise.
            let others =
                base.places().filter(|other| *other != place && base.address(*other) == address);
            let paid = others.fold(base.clone(), |paid, other| paid.passing(other, *STRANGER));
            // Only the first call has to pay for what is created if needed.
            let again = unsigned.clone().after(base.last.instructions.clone());
            [unsigned, paid.without_signature(address), again].map(|variant| variant.pin(place))
        });
        variants.collect()
    }

    /// Takes the places in turn, so that each gets its likeliest stand-in early.
    pub(super) fn exchanged(&self, base: &Attempt) -> Vec<Attempt> {
        let ranked = self.named_places(base).into_iter().flat_map(|place| {
            self.stand_ins(base, place)
                .into_iter()
                .map(move |attempt| attempt.pin(place))
                .enumerate()
        });
        ranked.sorted_by_key(|(rank, _)| *rank).map(|(_, attempt)| attempt).collect()
    }

    /// The call with each other account that could be taken for the one in a place.
    pub(super) fn stand_ins(&self, base: &Attempt, place: usize) -> Vec<Attempt> {
        let usual = base.account(base.address(place), self.study);
        let pass = |(attempt, address): (Attempt, Key)| attempt.passing(place, address);
        let mut found = Vec::new();
        if let Some(held) = Holding::of(&usual) {
            let open = |attempt: &Attempt, wanted| {
                tokens::with_holding(attempt, wanted, usual.address, self.study)
            };
            found.extend(open(base, Holding { owner: *STRANGER, ..held }).map(pass));
            found.extend(open(base, held).map(pass));
            let real = base.account(held.mint, self.study);
            let (minted, mint) =
                tokens::with_false_mint(base, &real, tokens::decimals(&real).unwrap_or(0));
            let minted = open(&minted, Holding { mint, ..held });
            found.extend(minted.filter(|_| real.lamports > 0).map(pass));
        } else if let Some(decimals) = tokens::decimals(&usual) {
            let others = [decimals, decimals.saturating_add(1), 0, u8::MAX].into_iter().unique();
            found.extend(
                others.map(|decimals| pass(tokens::with_false_mint(base, &usual, decimals))),
            );
        } else if usual.is_fixed {
            let others = BUILT_IN.iter().map(|(program, _)| *program).chain([*STRANGER]);
            return others
                .filter(|other| *other != usual.address)
                .map(|other| base.passing(place, other))
                .collect();
        } else if usual.data.is_empty() {
            found.extend(
                [*STRANGER, keys::made_up(&[&usual.address]), keys::SYSTEM]
                    .map(|key| base.passing(place, key)),
            );
        }

        let known = self.study.history.scenes[base.scene].accounts.keys().copied();
        let near = base
            .usual
            .iter()
            .copied()
            .chain(self.study.history.cast(base.scene).map(|(_, key)| key));
        let is_other =
            |key: &Key| *key != usual.address && is_alike(&usual, &base.account(*key, self.study));
        let near = near.chain(known).unique().filter(is_other).take(MOST_NEAR);
        found.extend(near.map(|address| base.passing(place, address)));
        if !usual.data.is_empty() {
            found.extend(self.borrowed(base, &usual).take(MOST_FAR).map(pass));
        }
        found
    }

    /// Accounts of the same type from other tests, first those in the state in which this call was made there.
    fn borrowed(&self, base: &Attempt, usual: &Account) -> impl Iterator<Item = (Attempt, Key)> {
        let history = &self.study.history;
        let (own, name) =
            (&history.scenes[base.scene], self.study.interface.decode(base.call()).name);
        let examples = history
            .examples
            .iter()
            .filter(|one| base.donor.is_none() && history.scenes[one.scene].vm != own.vm);
        let examples = examples.sorted_by_key(|one| {
            let scene = &history.scenes[one.scene];
            (one.decoded.name != name, !scene.succeeds, scene.exact_path != own.exact_path)
        });
        let found = examples.filter_map(move |example| {
            let scene = &history.scenes[example.scene];
            let place = base.usual.iter().position(|key| *key == usual.address).unwrap_or(0);
            let passed = &history.instruction(example).accounts;
            let mut passed = passed.get(place).into_iter().chain(passed).map(|meta| meta.address);
            let address = passed.find(|key| {
                !own.accounts.contains_key(key)
                    && scene.accounts.get(key).is_some_and(|known| is_alike(usual, &known.account))
            })?;
            Some((example, address))
        });
        let found = found
            .unique_by(|(example, _)| (history.scenes[example.scene].exact_path, example.shape));
        found.map(|(example, address)| {
            (Attempt { donor: Some(example.scene), ..base.clone() }, address)
        })
    }
}

//! How the accounts end differently on a mutant, in words.

use itertools::Itertools;
use mutanchor_toolchain::wire::Account;

use crate::attempt::SOL;
use crate::layout::Field;
use crate::outcome;
use crate::tokens::Holding;
use crate::words::{Words, list};

const MOST_EFFECTS: usize = 3;

fn lamports(amount: i128) -> String {
    match amount >= i128::from(SOL / 1000) {
        true => format!("{} SOL", amount as f64 / SOL as f64),
        false => format!("{amount} lamport{}", if amount == 1 { "" } else { "s" }),
    }
}

fn token_units(amount: i128) -> String {
    format!("{amount} token unit{}", if amount == 1 { "" } else { "s" })
}

impl Words<'_> {
    /// Each account that ends differently: on the original, and on the mutant.
    pub fn differing(&self) -> impl Iterator<Item = (&Account, &Account)> {
        let [original, mutant] = [&self.found.original, &self.found.mutant]
            .map(|side| outcome::accounts(&side.response));
        original.iter().zip(mutant).filter(|(original, mutant)| original != mutant)
    }

    /// The fields of an account that differ, as the first has them.
    pub fn differing_fields(&self, one: &Account, other: &Account) -> Vec<Field> {
        let differs = |field: &Field| {
            one.data.get(field.range.clone()) != other.data.get(field.range.clone())
        };
        self.study.interface.fields(one).into_iter().filter(differs).collect()
    }

    /// The largest loss and the largest gain of something.
    fn movement(
        &self,
        amount: impl Fn(&Account) -> u64,
        unit: fn(i128) -> String,
    ) -> Option<String> {
        let change = |(before, after): (&Account, &Account)| {
            (i128::from(amount(after)) - i128::from(amount(before)), before.address)
        };
        let (least, most) = self.differing().map(change).minmax().into_option()?;
        match (least.0 < 0, most.0 > 0) {
            (true, true) => Some(format!(
                "moves {} from {} to {}",
                unit(most.0.min(-least.0)),
                self.name(&least.1),
                self.name(&most.1)
            )),
            (true, false) => Some(format!("takes {} from {}", unit(-least.0), self.name(&least.1))),
            (false, true) => Some(format!("adds {} to {}", unit(most.0), self.name(&most.1))),
            _ => None,
        }
    }

    /// What the mutant does, where the original does nothing.
    pub fn effects(&self) -> String {
        let mut effects =
            Vec::from_iter(self.movement(
                |account| Holding::of(account).map_or(0, |held| held.amount),
                token_units,
            ));
        let creates = self
            .differing()
            .any(|(before, after)| before.data.is_empty() && !after.data.is_empty());
        // What an account is created with is only rent.
        effects.extend(self.movement(|account| account.lamports, lamports).filter(|_| !creates));
        for (before, after) in self.differing() {
            let name = self.names.show(&after.address);
            match (before.data.is_empty(), after.data.is_empty()) {
                (true, false) => effects.push(format!("creates `{name}`")),
                (false, true) => effects.push(format!("closes `{name}`")),
                _ if Holding::of(after).is_some() => {}
                _ => effects.extend(self.differing_fields(after, before).iter().filter_map(
                    |field| {
                        Some(format!(
                            "sets `{name}.{}` to {}",
                            field.name,
                            self.value(field, &after.data)?
                        ))
                    },
                )),
            }
        }
        if effects.is_empty() {
            "goes through".into()
        } else {
            list(effects.into_iter().take(MOST_EFFECTS))
        }
    }

    /// What the mutant leaves, where both go through.
    pub fn leavings(&self) -> String {
        let leavings = self.differing().flat_map(|(original, mutant)| {
            let name = self.names.show(&mutant.address);
            if original.lamports == 0 || mutant.lamports == 0 {
                return vec![format!(
                    "`{name}` {}",
                    if mutant.lamports == 0 { "closed" } else { "open" }
                )];
            }
            let fields = self.differing_fields(mutant, original).into_iter();
            let mut leavings = Vec::from_iter(fields.filter_map(|field| {
                let [now, due] = [mutant, original].map(|side| self.value(&field, &side.data));
                Some(format!("`{name}.{}` at {} instead of {}", field.name, now?, due?))
            }));
            let gain = i128::from(mutant.lamports) - i128::from(original.lamports);
            leavings.extend((gain != 0).then(|| {
                format!(
                    "`{name}` with {} {}",
                    lamports(gain.abs()),
                    if gain > 0 { "more" } else { "less" }
                )
            }));
            if leavings.is_empty() {
                vec![format!("`{name}` with other contents")]
            } else {
                leavings
            }
        });
        list(leavings.take(MOST_EFFECTS))
    }
}

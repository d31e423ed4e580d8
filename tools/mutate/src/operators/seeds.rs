//! Changes the seeds of a PDA at every site that derives it, or drops their check at one.
//!
//! Any test that derives the address kills a change of seeds, so there is one for each PDA.

use std::collections::BTreeMap;

use mutanchor_records::Probe;
use mutanchor_syntax::{normalized, range};
use syn::{Expr, ExprArray};

use super::Scope;
use crate::analysis::accounts::{Account, Accounts};
use crate::analysis::mentions;
use crate::candidate::{Candidate, Change, Explanation, INSTRUCTION, Place};
use crate::catalogue::{PDA_CHECK_DROP, PDA_SEED_SWAP};
use crate::redundancy::equalities::Facts;
use crate::redundancy::pdas::constant;
use crate::redundancy::{masks, pdas};

/// What tells one PDA from another: its constant seeds, with `None` for each that varies.
type Shape = Vec<Option<String>>;

#[derive(Default)]
pub struct Derivations {
    pdas: BTreeMap<Shape, Pda>,
}

struct Pda {
    name: String,
    first_two: [String; 2],
    changes: Vec<Change>,
}

impl Derivations {
    /// Accounts come before arrays, which count only when an account has their shape.
    pub fn add_account(&mut self, place: &Place, account: &Account) {
        // Another program derives that address, and it would not follow the swap.
        if account.get("seeds::program").is_some() {
            return;
        }
        if let Some(Expr::Array(array)) =
            account.get("seeds").and_then(|seeds| seeds.value.as_ref())
            && let Some(change) = swap(place, array)
        {
            let first_two = [0, 1].map(|index| place.quote(&array.elems[index]));
            let shape = array.elems.iter().map(constant).collect();
            self.pdas
                .entry(shape)
                .or_insert(Pda { name: account.name.clone(), first_two, changes: Vec::new() })
                .changes
                .push(change);
        }
    }

    pub fn add_array(&mut self, place: &Place, expression: &Expr) {
        let Expr::Array(array) = expression else { return };
        let mut shape: Shape = array.elems.iter().map(constant).collect();
        if array.elems.last().is_some_and(|last| mentions(last, |name| name.contains("bump"))) {
            shape.pop();
        }
        if let Some(pda) = self.pdas.get_mut(&shape).filter(|_| shape.iter().any(Option::is_some)) {
            pda.changes.extend(swap(place, array));
        }
    }

    pub fn swap_seeds(self) -> impl Iterator<Item = Candidate> {
        self.pdas.into_values().map(|Pda { name, first_two: [first, second], changes }| {
            let explanation = Explanation {
                description: format!("{first} and {second} change places in the seeds of `{name}`."),
                attack: format!("{INSTRUCTION} looks for `{name}` at another address than clients do, so what the real one holds is stranded."),
                missing_test: format!("Add a test that derives the address of `{name}` by itself, and calls {INSTRUCTION} with it."),
            };
            PDA_SEED_SWAP.plant(changes, explanation)
        })
    }
}

fn swap(place: &Place, array: &ExprArray) -> Option<Change> {
    let (first, second) = (array.elems.get(0)?, array.elems.get(1)?);
    let between = &place.file.text[range(first).end..range(second).start];
    let swapped = [place.text(second), between, place.text(first)].concat();
    (normalized(first) != normalized(second))
        .then(|| place.change(range(first).start..range(second).end, swapped, Probe::Reached))
}

/// Without its seeds, a new account would have to sign, and `ctx.bumps` would lack a field.
pub fn unchecked(
    scope: &Scope,
    accounts: &Accounts,
    account: &Account,
    facts: &Facts,
) -> Vec<Candidate> {
    let (name, place, program) = (&account.name, scope.place, scope.program);
    if account.is_created() || account.get("seeds").is_none() {
        return Vec::new();
    }
    let other_program = account.get("seeds::program").map(|constraint| {
        let explanation = Explanation::new(
            format!("`{name}` is derived from this program, not from the other."),
            format!("{INSTRUCTION} refuses the real `{name}`, and accepts an address that no one has set up."),
            &format!(" with the real `{name}`, and expects success"),
        );
        PDA_CHECK_DROP.plant([place.remove(constraint, Probe::Reached)], explanation).one_of(name)
    });
    let reads_bump = account.value("bump").is_none()
        && program.running(place).iter().any(|number| program.usage.bumps[*number].contains(name));
    let parts =
        ["seeds", "bump", "seeds::program"].into_iter().filter_map(|part| account.get(part));
    let changes = parts.map(|part| scope.drop_check(part));
    let explanation = Explanation::new(
        format!("`{name}` no longer has to be at its seeds."),
        format!("An attacker can call {INSTRUCTION} with a `{name}` that belongs to other seeds."),
        &format!(" with a `{name}` from other seeds, and expects ConstraintSeeds"),
    );
    let anywhere = PDA_CHECK_DROP
        .plant(changes, explanation)
        .unless(|| pdas::of_seeds(program, accounts, account, facts))
        .unless(|| masks::of_address(program, accounts, account));
    (!reads_bump).then_some(anywhere).into_iter().chain(other_program).collect()
}

/// The bump in a seed such as `&[vault.bump]`.
pub fn bump_in(seed: &Expr) -> Option<&Expr> {
    match seed {
        Expr::Reference(reference) => bump_in(&reference.expr),
        Expr::Index(slice) => bump_in(&slice.expr),
        Expr::MethodCall(call) => bump_in(&call.receiver),
        Expr::Array(bytes) if bytes.elems.len() == 1 => {
            let is_byte =
                |only: &&Expr| matches!(only, Expr::Path(_) | Expr::Field(_) | Expr::Unary(_));
            bytes.elems.first().filter(is_byte).filter(|only| {
                mentions(only, |name| name.contains("bump") && !name.contains("seeds"))
            })
        }
        _ => None,
    }
}

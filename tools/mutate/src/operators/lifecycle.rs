//! Changes how an account is created, resized, written back or closed.

use mutanchor_records::Probe;
use mutanchor_syntax::{Constraint, normalized, range};

use super::Scope;
use crate::analysis::accounts::{Account, Accounts};
use crate::analysis::values::AccountName;
use crate::candidate::{Candidate, Explanation, INSTRUCTION};
use crate::catalogue::*;
use crate::redundancy::masks;

pub fn mutate(scope: &Scope, accounts: &Accounts, account: &Account) -> Vec<Candidate> {
    let changed = account.constraints.iter().filter_map(|constraint| {
        let masked = || masks::of_init(accounts, account).filter(|_| constraint.name == "init");
        Some(changed_lifecycle(scope, account, constraint)?.unless(masked))
    });
    changed
        .chain(other_receiver(scope, account, &accounts.fields))
        .chain(unsaved(scope, accounts, account))
        .collect()
}

/// A zero-copy account is changed in place, so only `Account` needs `mut` to be saved.
fn unsaved(scope: &Scope, accounts: &Accounts, account: &Account) -> Option<Candidate> {
    let (name, program) = (&account.name, scope.program);
    let is_saved = ["Account", "InterfaceAccount", "LazyAccount"]
        .contains(&account.ty.name().as_str())
        && program.declared.owned.contains(&account.data_type()?)
        && program
            .usage
            .written
            .contains(&AccountName { owner: accounts.name.clone(), field: name.clone() });
    let needs_mut = account.get("close").or(account.get("realloc")).is_some()
        || ["close", "payer", "realloc::payer"]
            .iter()
            .any(|key| accounts.naming(key, account).is_some());
    let constraint = account.get("mut").filter(|_| is_saved && !needs_mut)?;
    let explanation = Explanation::new(
        format!("`{name}` is not written back."),
        format!(
            "What {INSTRUCTION} changes in `{name}` is lost, so an attacker can do the same again."
        ),
        &format!(", and reads `{name}` afterwards"),
    );
    Some(MUT_DROP.plant([scope.place.remove(constraint, Probe::Reached)], explanation))
}

/// The constraints that create, resize and close an account.
fn changed_lifecycle(
    scope: &Scope,
    account: &Account,
    constraint: &Constraint,
) -> Option<Candidate> {
    let (name, place) = (&account.name, scope.place);
    let reinitialised = |description: String| Explanation {
        description,
        attack: format!(
            "An attacker can call {INSTRUCTION} on a `{name}` that is already in use, and reset its state."
        ),
        missing_test: format!(
            "Add a test that calls {INSTRUCTION} twice for one `{name}`, and expects the second call to fail."
        ),
    };
    Some(match constraint.name.as_str() {
        "init" => REINIT_ZERO_GUARD_DROP.plant(
            [place.change(constraint.range.clone(), "init_if_needed", Probe::Fails)],
            reinitialised(format!("`{name}` may already exist.")),
        ),
        "zero" => REINIT_ZERO_GUARD_DROP.plant(
            [place.change(constraint.range.clone(), "mut", Probe::Reached)],
            reinitialised(format!("`{name}` no longer has to be blank.")),
        ),
        "close" => CLOSE_RENT_DROP.plant(
            [place.remove(constraint, Probe::Reached)],
            Explanation {
                description: format!("`{name}` is not closed."),
                attack: format!("`{name}` keeps its data and lamports after {INSTRUCTION}, so an attacker can use it again."),
                missing_test: format!("Add a test that calls {INSTRUCTION}, and checks that `{name}` is gone."),
            },
        ),
        "realloc" => REALLOC_CHECK_DROP.plant(
            account.all("realloc").chain(account.all("realloc::payer")).chain(account.all("realloc::zero")).map(|part| place.remove(part, Probe::Reached)),
            Explanation {
                description: format!("`{name}` is not resized."),
                attack: format!("`{name}` keeps its old size in {INSTRUCTION}, so an attacker can fill it until it can no longer be written."),
                missing_test: format!("Add a test in which {INSTRUCTION} grows or shrinks `{name}`, and check its new length."),
            },
        ),
        "realloc::zero" if account.value("realloc::zero")? == "true" && zeroing_is_optional(&scope.program.source.anchor) => {
            REALLOC_CHECK_DROP.plant([place.change(range(constraint.value.as_ref()?), "false", Probe::Reached)], stale_bytes(&format!("`{name}`")))
        }
        _ => return None,
    })
}

/// From 0.32, Anchor zeroes new bytes whatever `realloc::zero` says.
fn zeroing_is_optional(anchor: &str) -> bool {
    let mut numbers =
        anchor.trim_start_matches(|c: char| !c.is_ascii_digit()).split('.').map(str::parse::<u32>);
    matches!((numbers.next(), numbers.next()), (Some(Ok(0)), Some(Ok(..32))))
}

pub fn stale_bytes(account: &str) -> Explanation {
    Explanation {
        description: format!("The new bytes of {account} are not zeroed."),
        attack: format!(
            "An attacker can shrink and regrow {account} around {INSTRUCTION}, and have old bytes read as new state."
        ),
        missing_test: format!(
            "Add a test that shrinks and regrows {account} in one call, and checks that the new bytes are zero."
        ),
    }
}

/// One mutant for each `close`, which pays a signer if there is one: that is who would gain.
fn other_receiver(scope: &Scope, account: &Account, all: &[Account]) -> Option<Candidate> {
    let (name, receiver) = (&account.name, account.get("close")?.value.as_ref()?);
    let rightful = normalized(receiver);
    let can_receive = |other: &&Account| {
        other.get("mut").is_some()
            && other.get("close").is_none()
            && !other.is_optional
            && other.name != rightful
    };
    let other =
        &all.iter().filter(can_receive).min_by_key(|other| other.ty.name() != "Signer")?.name;
    let explanation = Explanation {
        description: format!("Closing `{name}` pays `{other}`, not `{rightful}`."),
        attack: format!(
            "Whoever controls `{other}` takes the lamports of `{name}` in {INSTRUCTION}, which belong to `{rightful}`."
        ),
        missing_test: format!(
            "Add a test that calls {INSTRUCTION}, and checks that `{rightful}` gains the lamports of `{name}`."
        ),
    };
    Some(
        CLOSE_RECEIVER_SWAP
            .plant([scope.place.change(range(receiver), other, Probe::Reached)], explanation),
    )
}

//! Drops a check from a field of an accounts struct: that of its type, or a constraint.

use mutanchor_records::Probe;
use mutanchor_syntax::{Constraint, normalized, range};

use super::Scope;
use super::checks::{Check, Keys, error_name};
use crate::analysis::accounts::{Account, Accounts};
use crate::candidate::{Candidate, Explanation, INSTRUCTION};
use crate::catalogue::*;
use crate::redundancy::equalities::Facts;
use crate::redundancy::{Redundancy, masks, pdas};

/// The helpers that call these programs name or check the id themselves, so unpinning one changes nothing.
const PINNED_BY_HELPERS: [&str; 6] =
    ["Memo", "System", "Token", "Token2022", "TokenInterface", "AssociatedToken"];

pub fn mutate(
    scope: &Scope,
    accounts: &Accounts,
    account: &Account,
    facts: &Facts,
) -> Vec<Candidate> {
    let (program, mut found) =
        (scope.program, Vec::from_iter(unchecked_type(scope, accounts, account, facts)));
    for constraint in &account.constraints {
        let Some((operator, explanation)) = dropped_check(scope, account, constraint) else {
            continue;
        };
        // These make sense only together.
        let is_associated = |other: &Constraint| other.name.starts_with("associated_token::");
        let dropped = account.constraints.iter().filter(|other| {
            other.range == constraint.range || is_associated(constraint) && is_associated(other)
        });
        let changes = dropped.map(|part| scope.drop_check(part));
        let sides = facts.sides(accounts, account, constraint);
        let reasons = [
            facts.of_constraint(program, accounts, account, constraint),
            match (constraint.name.as_str(), &constraint.value) {
                ("has_one", Some(target)) => {
                    pdas::of_has_one(program, accounts, account, &normalized(target))
                }
                ("constraint", _) => has_one_written_out(accounts, account, &sides)
                    .and_then(|target| pdas::of_has_one(program, accounts, account, target)),
                ("signer", _) => masks::of_signer(program, accounts, account),
                ("address", _) => masks::of_address(program, accounts, account),
                _ => None,
            },
            masks::of_token_check(program, accounts, account, constraint),
            masks::of_callee(program, accounts, account, constraint),
            (!account.holds("TokenAccount"))
                .then(|| masks::of_mint_check(program, accounts, facts, &sides))
                .flatten(),
        ];
        let surest = reasons
            .into_iter()
            .flatten()
            .min_by_key(|reason| matches!(reason, Redundancy::Masked(_)));
        found.push(operator.plant(changes, explanation).unless(|| surest));
    }
    found
}

/// The `gig` of `vault.gig == gig.key()`.
fn has_one_written_out<'a>(
    accounts: &'a Accounts,
    account: &Account,
    sides: &[String],
) -> Option<&'a str> {
    let is_compared = |name: &&str| {
        let terms = [format!("{}.{name}", account.name), format!("{name}.key")];
        terms.iter().all(|term| sides.contains(&format!("{}.{term}", accounts.name)))
    };
    accounts.fields.iter().map(|other| other.name.as_str()).find(is_compared)
}

fn unsigned(name: &str, error: &str) -> Explanation {
    Explanation {
        description: format!("`{name}` no longer has to sign."),
        attack: format!(
            "Anyone can call {INSTRUCTION} in the name of any `{name}`, without its signature."
        ),
        missing_test: format!(
            "Add a test that calls {INSTRUCTION} with the right `{name}` not signing, and expects {error}."
        ),
    }
}

fn unpinned(name: &str, error: &str) -> Explanation {
    Explanation {
        description: format!("`{name}` may be any program."),
        attack: format!(
            "An attacker can pass their own program as `{name}`, and {INSTRUCTION} will call it with its signers."
        ),
        missing_test: format!(
            "Add a test that calls {INSTRUCTION} with another program as `{name}`, and expects {error}."
        ),
    }
}

fn unowned(name: &str, owner: &str, error: &str) -> Explanation {
    Explanation::new(
        format!("`{name}` no longer has to be owned by {owner}."),
        format!(
            "An attacker can call {INSTRUCTION} with a `{name}` that their own program owns and controls."
        ),
        &format!(" with a `{name}` that another program owns, and expects {error}"),
    )
}

/// These types check in their constructors.
fn unchecked_type(
    scope: &Scope,
    accounts: &Accounts,
    account: &Account,
    facts: &Facts,
) -> Option<Candidate> {
    let (name, ty, program) = (&account.name, account.ty, scope.program);
    let masked =
        |is_masked: bool, reason: &str| is_masked.then(|| Redundancy::Masked(reason.into()));
    let is_pinned = account.get("seeds").is_some()
        || !facts.compared_with(&format!("{}.{name}.key", accounts.name)).is_empty();
    let (operator, explanation, redundancy) = match ty.name().as_str() {
        "Signer" => {
            let repeated =
                masked(facts.repeat_signer(accounts, account), "A later check demands the same.");
            let redundancy = repeated.or_else(|| masks::of_signer(program, accounts, account));
            (SIGNER_CHECK_REMOVAL, unsigned(name, "AccountNotSigner"), redundancy)
        }
        "Program" | "Interface" if !PINNED_BY_HELPERS.contains(&account.data_type()?.as_str()) => {
            (CPI_TARGET_SWAP, unpinned(name, "InvalidProgramId"), None)
        }
        "SystemAccount" => {
            let redundancy = masked(
                is_pinned,
                "Another check pins its address, so an attacker cannot choose it.",
            );
            (
                OWNER_CHECK_DROP,
                unowned(name, "the system program", "AccountNotSystemOwned"),
                redundancy,
            )
        }
        _ => return None,
    };
    let unchecked = format!("UncheckedAccount<{}>", ty.lifetime()?);
    let change = scope.place.change(range(ty.0), unchecked, Probe::Fails);
    Some(operator.plant([change], explanation).unless(|| redundancy))
}

fn dropped_check(
    scope: &Scope,
    account: &Account,
    constraint: &Constraint,
) -> Option<(Operator, Explanation)> {
    let (name, place, value) = (&account.name, scope.place, constraint.value.as_ref());
    let error = |default| error_name(constraint.error.as_ref(), default);
    let refusing = |operator, description: String, wrong: String, default| {
        let attack = format!("An attacker can call {INSTRUCTION} with {wrong}.");
        let test = format!(" with {wrong}, and expects {}", error(default));
        (operator, Explanation::new(description, attack, &test))
    };
    Some(match constraint.name.as_str() {
        "signer" => (SIGNER_CHECK_REMOVAL, unsigned(name, &error("ConstraintSigner"))),
        "address" if name.ends_with("program") => {
            (CPI_TARGET_SWAP, unpinned(name, &error("ConstraintAddress")))
        }
        "address" => {
            let address = place.quote(value?);
            let description = format!("`{name}` no longer has to be {address}.");
            refusing(
                AUTHORITY_CHECK_DROP,
                description,
                format!("another `{name}` than {address}"),
                "ConstraintAddress",
            )
        }
        "has_one" => {
            let target = place.quote(value?);
            let explanation = Explanation::new(
                format!("{target} no longer has to be the one that `{name}` records."),
                format!(
                    "Anyone can call {INSTRUCTION} on someone else's `{name}`, with their own choice of {target}."
                ),
                &format!(" with another {target}, and expects {}", error("ConstraintHasOne")),
            );
            (AUTHORITY_CHECK_DROP, explanation)
        }
        "owner" => {
            (OWNER_CHECK_DROP, unowned(name, &place.quote(value?), &error("ConstraintOwner")))
        }
        "executable" => {
            let description = format!("`{name}` no longer has to be a program.");
            refusing(
                CONSTRAINT_DROP,
                description,
                format!("a plain account as `{name}`"),
                "ConstraintExecutable",
            )
        }
        "rent_exempt" if normalized(value?) == "enforce" => {
            let description = format!("`{name}` no longer has to be rent-exempt.");
            refusing(
                CLOSE_RENT_DROP,
                description,
                format!("a `{name}` that cannot pay its rent"),
                "ConstraintRentExempt",
            )
        }
        "constraint" => {
            let (condition, error) = (value?, error("ConstraintRaw"));
            let (keys, refuses) = (
                Keys::compared_in(condition, true),
                format!("{} is false", place.quote(condition)),
            );
            Check { tested: vec![condition], keys, refuses, error, resizes: false }
                .explain(place, CONSTRAINT_DROP)
        }
        _ if account.is_created() => return None,
        "associated_token::authority" => {
            let owner = place.quote(value?);
            let description =
                format!("`{name}` no longer has to be the associated token account of {owner}.");
            refusing(
                TOKEN_CHECK_DROP,
                description,
                format!("a `{name}` that is not that of {owner}"),
                "ConstraintTokenOwner",
            )
        }
        check => {
            let (group, part) = check
                .split_once("::")
                .filter(|(group, _)| ["token", "mint", "extensions"].contains(group))?;
            let (part, expected) = (part.replace("::", " ").replace('_', " "), place.quote(value?));
            let default = match (group, part.as_str()) {
                ("token", "mint") => "ConstraintTokenMint",
                ("token", "authority") => "ConstraintTokenOwner",
                _ => "that constraint's error",
            };
            let description = format!("`{name}` no longer needs {expected} as its {part}.");
            refusing(
                TOKEN_CHECK_DROP,
                description,
                format!("a `{name}` without {expected} as its {part}"),
                default,
            )
        }
    })
}

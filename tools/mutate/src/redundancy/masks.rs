//! Checks that the runtime or another program probably repeats.

use mutanchor_syntax::{Constraint, normalized};
use syn::Expr;

use super::equalities::Facts;
use super::{Redundancy, pdas};
use crate::analysis::accounts::{Account, Accounts};
use crate::analysis::conditions::{clauses, equality};
use crate::analysis::locals::Locals;
use crate::analysis::usage::Role;
use crate::analysis::values::AccountName;
use crate::analysis::{Program, mentions};
use crate::candidate::Place;

const SIGNING: [&str; 6] = ["authority", "from", "owner", "payer", "signer", "user"];
const WELL_KNOWN: [&str; 5] =
    ["associated_token", "bpf_loader", "memo", "spl_memo", "system_program"];
const COUNTING: [&str; 4] = ["count", "counter", "next", "nonce"];
const PAYING: [&str; 2] = ["from", "source"];

/// The roles in which an account goes to another program, and that have one of these words if any are given.
fn roles<'a>(
    program: &'a Program,
    accounts: &Accounts,
    name: &str,
    words: &[&str],
) -> Vec<&'a Role> {
    let account = AccountName { owner: accounts.name.clone(), field: name.into() };
    let roles = program.usage.passed.get(&account).into_iter().flatten();
    roles
        .filter(|role| words.is_empty() || role.name.split('_').any(|word| words.contains(&word)))
        .collect()
}

fn is_always_passed(program: &Program, accounts: &Accounts, name: &str, words: &[&str]) -> bool {
    let roles = roles(program, accounts, name, words);
    // Two that are conditional are most often the branches of one `if`.
    roles.len() > 1 || roles.iter().any(|role| !role.is_conditional)
}

/// A token account matters only when tokens move, so a CPI that is sometimes skipped still counts.
fn is_passed(program: &Program, accounts: &Accounts, name: &str, words: &[&str]) -> bool {
    !roles(program, accounts, name, words).is_empty()
}

pub fn of_signer(program: &Program, accounts: &Accounts, account: &Account) -> Option<Redundancy> {
    let name = &account.name;
    let created = accounts
        .fields
        .iter()
        .find(|other| other.get("init").is_some() && other.value("payer").as_ref() == Some(name));
    if is_always_passed(program, accounts, name, &SIGNING) {
        Some(Redundancy::Masked(format!("`{name}` also has to sign a CPI.")))
    } else {
        let created = &created?.name;
        Some(Redundancy::Masked(format!(
            "`{name}` also has to sign to pay for `{created}`, unless that already holds its rent."
        )))
    }
}

/// The address of a PDA that signs a CPI is checked by the runtime.
pub fn of_address(program: &Program, accounts: &Accounts, account: &Account) -> Option<Redundancy> {
    let (name, is_pda) =
        (&account.name, account.ty.name() != "Signer" && account.get("signer").is_none());
    if account.ty.name() == "Program" && account.ty.argument().is_some() {
        return Some(Redundancy::Masked(format!("The type of `{name}` pins its address too.")));
    }
    let is_sysvar = account
        .value("address")
        .is_some_and(|address| address.to_lowercase().contains("instructions"));
    if is_sysvar && program.usage.checks_sysvar {
        return Some(Redundancy::Masked(
            "The functions that read this sysvar check its address too.".into(),
        ));
    }
    let signs = is_passed(program, accounts, name, &["authority"]) && is_pda;
    signs.then(|| {
        Redundancy::Masked(format!("`{name}` also has to sign a CPI, which only the real one can."))
    })
}

/// The token program checks the mint and the program of what it is given, and who may spend from it.
pub fn of_token_check(
    program: &Program,
    accounts: &Accounts,
    account: &Account,
    constraint: &Constraint,
) -> Option<Redundancy> {
    let name = &account.name;
    let parts = match (constraint.name.as_str(), &constraint.value) {
        ("constraint", Some(condition)) => {
            let (locals, own) = (
                Locals::of_struct(&program.declared, accounts),
                format!("{}.{name}.", accounts.name),
            );
            let part = |clause| {
                let (left, right) = equality(clause, &locals)?;
                left.strip_prefix(&own).or(right.strip_prefix(&own)).map(String::from)
            };
            clauses(condition, true).into_iter().map(part).collect::<Option<_>>()?
        }
        ("has_one", Some(target)) => vec![normalized(target)],
        ("token::mint", _) => vec!["mint".into()],
        ("token::authority" | "associated_token::authority" | "associated_token::mint", _) => {
            vec!["owner".into()]
        }
        ("token::token_program" | "mint::token_program", _) => vec!["#owner".into()],
        _ => return None,
    };
    let is_repeated = |part: &String| match part.as_str() {
        "mint" | "#owner" => is_passed(program, accounts, name, &[]),
        "owner" => is_passed(program, accounts, name, &PAYING),
        _ => false,
    };
    (account.is_spl() && parts.iter().all(is_repeated)).then(|| {
        Redundancy::Masked(format!("The token program checks much the same of `{name}` in a CPI."))
    })
}

/// `transfer_checked` compares the mint with that of its accounts, which decides it if one of those is pinned.
pub fn of_mint_check(
    program: &Program,
    accounts: &Accounts,
    facts: &Facts,
    compared: &[String],
) -> Option<Redundancy> {
    let holding =
        |held: &'static str| accounts.fields.iter().filter(move |account| account.holds(held));
    let key = |account: &Account| format!("{}.{}.key", accounts.name, account.name);
    let mint = holding("Mint").find(|mint| {
        compared.contains(&key(mint)) && is_passed(program, accounts, &mint.name, &["mint"])
    })?;
    let is_pinned = |account: &&Account| {
        account.get("seeds").is_some() || !facts.compared_with(&key(account)).is_empty()
    };
    let pinned = holding("TokenAccount")
        .filter(is_pinned)
        .find(|account| is_passed(program, accounts, &account.name, &[]))?;
    Some(Redundancy::Masked(format!(
        "The token program compares `{}` with the mint of `{}` in a CPI.",
        mint.name, pinned.name
    )))
}

/// What the runtime or a well-known program checks by itself, in an instruction that calls other programs.
pub fn of_callee(
    program: &Program,
    accounts: &Accounts,
    account: &Account,
    constraint: &Constraint,
) -> Option<Redundancy> {
    let (name, value) = (&account.name, constraint.value.as_ref());
    let makes_cpi = program.makes_cpi(&accounts.place);
    let is_well_known = |address| {
        mentions(address, |name| WELL_KNOWN.iter().any(|program| name.starts_with(program)))
    };
    let is_created_with = |other: &&Account| {
        other.is_created()
            && ["token::mint", "associated_token::mint"]
                .iter()
                .any(|key| other.value(key).as_ref() == Some(name))
    };
    Some(Redundancy::Masked(match constraint.name.as_str() {
        "executable" if makes_cpi => {
            format!("A CPI that needs `{name}` to be a program fails by itself if it is none.")
        }
        "address" if makes_cpi && is_well_known(value?) => {
            "The helpers that call this program name its id themselves.".into()
        }
        "mint::token_program" => {
            format!(
                "Creating `{}` fails with another token program too.",
                accounts.fields.iter().find(is_created_with)?.name
            )
        }
        _ => return None,
    }))
}

/// A token account or mint beside new state, or an account whose seeds count up or decide those of another new one.
pub fn of_init(accounts: &Accounts, account: &Account) -> Option<Redundancy> {
    let variables = |account: &Account| {
        let seeds = account.seeds()?.into_iter().filter(|seed| pdas::constant(seed).is_none());
        Some(Vec::from_iter(seeds.map(normalized)))
    };
    let is_counter = |seed: &String| {
        let mut words = seed.split(" . ");
        let holder = words.next().and_then(|name| accounts.field(name.trim_start_matches("& ")));
        holder.is_some_and(|holder| holder.get("mut").is_some() || holder.is_created())
            && words
                .next()
                .is_some_and(|field| field.split('_').any(|word| COUNTING.contains(&word)))
    };
    if variables(account).is_some_and(|seeds| seeds.iter().any(is_counter)) {
        return Some(Redundancy::Masked(
            "Its seeds hold a counter, so each call has a new address.".into(),
        ));
    }
    let follows = |other: &Account| {
        let decides = |(own, theirs): (Vec<_>, Vec<String>)| {
            theirs.iter().all(|seed| {
                own.contains(seed) || seed.starts_with(&format!("{} . key", account.name))
            })
        };
        account.is_spl() && !other.is_spl()
            || variables(account).zip(variables(other)).is_some_and(decides)
    };
    let mut others = accounts
        .fields
        .iter()
        .filter(|other| other.name != account.name && other.get("init").is_some());
    let other = others.find(|other| follows(other))?;
    Some(Redundancy::Masked(format!("A second call fails to create `{}` too.", other.name)))
}

/// A guard that compares a mint that is passed with one that is stored, before a CPI.
pub fn of_mint_guard(program: &Program, place: &Place, condition: &Expr) -> Option<Redundancy> {
    let Expr::Binary(comparison) = condition else { return None };
    let sides = [&comparison.left, &comparison.right].map(normalized);
    let is_such =
        ["mint . key ()", "mint"].iter().all(|end| sides.iter().any(|side| side.ends_with(end)));
    let reason =
        "The token program probably compares this mint with that of a pinned token account.";
    (is_such && program.makes_cpi(place)).then(|| Redundancy::Masked(reason.into()))
}

/// A conversion of the time.
pub fn of_clock(value: &Expr) -> Option<Redundancy> {
    let text = normalized(value);
    let is_time = text == "now"
        || ["unix_timestamp", "current_timestamp"].iter().any(|end| text.ends_with(end));
    is_time.then(|| Redundancy::Masked("The runtime keeps the clock in range.".into()))
}

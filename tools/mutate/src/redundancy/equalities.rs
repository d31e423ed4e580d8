//! The keys and flags that validation makes equal, and the checks that only repeat those.

use mutanchor_syntax::{Constraint, normalized};
use syn::Expr;

use super::Redundancy;
use crate::analysis::Program;
use crate::analysis::accounts::{Account, Accounts};
use crate::analysis::conditions::{Equality, clauses, equality};
use crate::analysis::locals::Locals;
use crate::analysis::values::OWN_ID;
use crate::candidate::Place;

/// The order in which Anchor checks the constraints of one account.
const ORDER: [&str; 9] = [
    "associated_token::",
    "signer",
    "has_one",
    "constraint",
    "owner",
    "executable",
    "address",
    "token::",
    "mint::",
];

/// When a check runs. Types come first, then accounts that are created, then the rest.
type Moment = (u8, usize, usize, usize);

/// What an accounts struct and the guards of its instructions establish.
pub struct Facts(Vec<(Moment, Equality)>);

/// That of guards in functions.
const AFTER_VALIDATION: Moment = (3, 0, 0, 0);

/// Whether a chain of equalities leads from one side to the other.
fn connect<'a>(
    known: impl Iterator<Item = &'a Equality> + Clone,
    (from, to): &'a Equality,
) -> bool {
    let (mut same, mut next) = (vec![from], 0);
    while let Some(&term) = same.get(next) {
        for (left, right) in known.clone() {
            let other = if left == term {
                right
            } else if right == term {
                left
            } else {
                continue;
            };
            if !same.contains(&other) {
                same.push(other);
            }
        }
        next += 1;
    }
    same.contains(&to)
}

fn moment(accounts: &Accounts, account: &Account, constraint: &Constraint) -> Moment {
    let field = accounts.fields.iter().position(|other| other.name == account.name);
    let kind = ORDER.iter().position(|name| constraint.name.starts_with(name));
    (
        if account.is_created() { 1 } else { 2 },
        field.unwrap_or(0),
        kind.unwrap_or(0),
        constraint.range.start,
    )
}

/// One entry for each thing that a constraint demands, with `None` for what is no equality.
fn demands(
    accounts: &Accounts,
    account: &Account,
    constraint: &Constraint,
    locals: &Locals,
) -> Vec<Option<Equality>> {
    let (own, value) = (
        |part: &str| format!("{}.{}.{part}", accounts.name, account.name),
        constraint.value.as_ref(),
    );
    let key = || {
        let value = locals.value(value?);
        let is_account = value
            .account
            .as_ref()
            .is_some_and(|name| value.term == Some(format!("{}.{}", name.owner, name.field)));
        value.term.map(|term| if is_account { term + ".key" } else { term })
    };
    let one = |part: &str, other: Option<String>| vec![other.map(|other| (own(part), other))];
    let mut all = match (constraint.name.as_str(), value) {
        ("signer", _) => one("is_signer", Some("true".into())),
        ("executable", _) => one("executable", Some("true".into())),
        ("has_one", Some(target)) => one(&normalized(target), key()),
        ("address", _) => one("key", key()),
        ("owner" | "token::token_program" | "mint::token_program", _) => one("#owner", key()),
        ("token::mint", _) => one("mint", key()),
        ("token::authority", _) => one("owner", key()),
        ("associated_token::mint", _) => [one("mint", key()), vec![None]].concat(),
        ("associated_token::authority", _) => [one("owner", key()), vec![None]].concat(),
        ("constraint", Some(condition)) => {
            clauses(condition, true).into_iter().map(|clause| equality(clause, locals)).collect()
        }
        _ => vec![None],
    };
    // An optional account may be absent, and then nothing holds of it.
    let is_optional = |term: &String| {
        accounts
            .field(term.split('.').nth(1).unwrap_or_default())
            .is_some_and(|other| other.is_optional)
    };
    for demand in &mut all {
        demand.take_if(|(left, right)| {
            account.is_optional || is_optional(left) || is_optional(right)
        });
    }
    all
}

fn of_type(program: &Program, account: &Account) -> Vec<(&'static str, String)> {
    let held = account.data_type().unwrap_or_default();
    match account.ty.name().as_str() {
        "Signer" => vec![("is_signer", "true".into())],
        "SystemAccount" => vec![("#owner", "System::ID".into())],
        "Program" => vec![("executable", "true".into()), ("key", format!("{held}::ID"))],
        "Interface" => vec![("executable", "true".into())],
        "Sysvar" => vec![("key", format!("{held}::ID"))],
        "Account" | "AccountLoader" if program.declared.owned.contains(&held) => {
            vec![("#owner", OWN_ID.into())]
        }
        "Account" if account.is_spl() => {
            vec![("#owner", "Token::ID".into())]
        }
        _ => Vec::new(),
    }
}

impl Facts {
    pub fn of(program: &Program, accounts: &Accounts) -> Self {
        let (locals, mut facts) = (Locals::of_struct(&program.declared, accounts), Vec::new());
        for account in accounts.fields.iter().filter(|account| !account.is_optional) {
            for (part, other) in of_type(program, account) {
                facts.push((
                    Moment::default(),
                    (format!("{}.{}.{part}", accounts.name, account.name), other),
                ));
            }
            for constraint in &account.constraints {
                let demands = demands(accounts, account, constraint, &locals).into_iter().flatten();
                facts.extend(demands.map(|demand| (moment(accounts, account, constraint), demand)));
            }
        }
        let guards = program.usage.demanded.get(&accounts.name).into_iter().flatten();
        facts.extend(guards.map(|demand| (AFTER_VALIDATION, demand.clone())));
        Self(facts)
    }

    /// Whether two terms are equal in every call that succeeds, by constraints or by guards.
    pub fn equate(&self, left: &str, right: &str) -> bool {
        let known = self.0.iter().map(|(_, fact)| fact);
        connect(known, &(left.into(), right.into()))
    }

    /// The terms with which any check compares this one.
    pub fn compared_with(&self, term: &str) -> Vec<&str> {
        let known = self.0.iter().map(|(_, fact)| fact);
        let both_ways = known.flat_map(|(left, right)| [(left, right), (right, left)]);
        both_ways.filter(|(own, _)| *own == term).map(|(_, other)| other.as_str()).collect()
    }

    /// The two terms of a constraint that is one equality.
    pub fn sides(
        &self,
        accounts: &Accounts,
        account: &Account,
        constraint: &Constraint,
    ) -> Vec<String> {
        let now = moment(accounts, account, constraint);
        match Vec::from_iter(self.0.iter().filter(|(moment, _)| *moment == now))[..] {
            [(_, (left, right))] => vec![left.clone(), right.clone()],
            _ => Vec::new(),
        }
    }

    pub fn of_constraint(
        &self,
        program: &Program,
        accounts: &Accounts,
        account: &Account,
        constraint: &Constraint,
    ) -> Option<Redundancy> {
        let locals = Locals::of_struct(&program.declared, accounts);
        let demands: Vec<_> =
            demands(accounts, account, constraint, &locals).into_iter().collect::<Option<_>>()?;
        let now = moment(accounts, account, constraint);
        let when = |test: fn(&Moment, &Moment) -> bool| {
            self.0.iter().filter(move |(moment, _)| test(moment, &now)).map(|(_, fact)| fact)
        };
        if demands.iter().all(|demand| connect(when(|then, now| then < now), demand)) {
            return Some(Redundancy::Equivalent(
                "The account's type or an earlier constraint has checked the same.".into(),
            ));
        }
        let others = when(|then, now| then != now);
        let is_repeated = demands.iter().all(|demand| connect(others.clone(), demand));
        is_repeated.then(|| Redundancy::Masked("A later check demands the same.".into()))
    }

    /// A `Signer` may also be checked by a constraint or a guard.
    pub fn repeat_signer(&self, accounts: &Accounts, account: &Account) -> bool {
        let checks = self.0.iter().filter(|(moment, _)| moment.0 > 0).map(|(_, fact)| fact);
        let signs = (format!("{}.{}.is_signer", accounts.name, account.name), "true".into());
        connect(checks, &signs)
    }
}

/// A guard in a function that repeats validation, of fields that its instructions never write.
pub fn of_guard(
    program: &Program,
    place: &Place,
    locals: &Locals,
    condition: &Expr,
    holds: bool,
) -> Option<Redundancy> {
    let instructions = program.running(place);
    for clause in clauses(condition, holds) {
        let demand = equality(clause, locals)?;
        let terms = [&demand.0, &demand.1];
        let accounts = terms.iter().find_map(|term| program.accounts(term.split_once('.')?.0))?;
        let parts = Vec::from_iter(terms.iter().flat_map(|term| term.split('.').skip(2)));
        let is_fixed = |part: &&str| {
            let may_write = |number: &usize| {
                let assigned = &program.usage.assigned[*number];
                assigned.contains(*part) || assigned.contains("*")
            };
            ["key", "is_signer", "executable"].contains(part)
                || !instructions.is_empty() && !instructions.iter().any(may_write)
        };
        let facts = Facts::of(program, accounts);
        let validated = facts.0.iter().filter(|(moment, _)| *moment < AFTER_VALIDATION);
        if !parts.iter().all(is_fixed) || !connect(validated.map(|(_, fact)| fact), &demand) {
            return None;
        }
    }
    Some(Redundancy::Equivalent("The accounts struct has checked the same.".into()))
}

//! What an account's address tells of its contents, and the reverse.

use mutanchor_syntax::{last_name, normalized};
use syn::{Expr, Lit};

use super::Redundancy;
use super::equalities::Facts;
use crate::analysis::accounts::{Account, Accounts};
use crate::analysis::conditions::{clauses, equality};
use crate::analysis::locals::Locals;
use crate::analysis::usage::Write;
use crate::analysis::values::bump_term;
use crate::analysis::{Program, called};

#[derive(PartialEq)]
enum Seed {
    Constant(String),
    /// The term of an account's address.
    Key(String),
    /// With the term of what it is made from, if that has one.
    Other(Option<String>),
}

/// The literal or the constant's name in a seed such as `VAULT_SEED.as_bytes()`.
pub fn constant(seed: &Expr) -> Option<String> {
    match seed {
        Expr::Lit(literal) => match &literal.lit {
            Lit::ByteStr(bytes) => Some(format!("{:?}", bytes.value())),
            Lit::Str(text) => Some(format!("{:?}", text.value().as_bytes())),
            _ => None,
        },
        // `Vault::SEED` and `Pool::SEED` differ, but a module's name may or may not be written.
        Expr::Path(path) if !last_name(&path.path).contains(char::is_lowercase) => {
            let names = path.path.segments.iter().map(|segment| segment.ident.to_string());
            Some(names.filter(|name| name.starts_with(char::is_uppercase)).collect())
        }
        Expr::MethodCall(call) if call.args.is_empty() => constant(&call.receiver),
        Expr::Reference(reference) => constant(&reference.expr),
        Expr::Index(slice) if normalized(&slice.index) == ".." => constant(&slice.expr),
        Expr::Cast(cast) => constant(&cast.expr),
        _ => None,
    }
}

/// What a seed's bytes are made from.
fn origin(seed: &Expr) -> &Expr {
    match seed {
        Expr::Reference(reference) => origin(&reference.expr),
        Expr::MethodCall(call)
            if called(seed)
                .is_some_and(|(name, _)| name.starts_with("as_") || name.ends_with("bytes")) =>
        {
            origin(&call.receiver)
        }
        _ => seed,
    }
}

/// `None` unless the program itself derives the address.
fn seeds(program: &Program, accounts: &Accounts, account: &Account) -> Option<Vec<Seed>> {
    let locals = Locals::of_struct(&program.declared, accounts);
    let read = |seed: &Expr| match (constant(seed), locals.value(origin(seed)).term) {
        (Some(constant), _) => Seed::Constant(constant),
        (_, Some(term)) if term.ends_with(".key") && term.matches('.').count() == 2 => {
            Seed::Key(term)
        }
        (_, term) => Seed::Other(term),
    };
    let seeds = account.seeds().filter(|_| account.get("seeds::program").is_none())?;
    Some(seeds.into_iter().map(read).collect())
}

/// An accounts struct, the account in it that is created, and its seeds.
type Creation<'a> = (&'a Accounts<'a>, &'a Account<'a>, Vec<Seed>);

/// Every way in which an account of this one's type comes to be. `None` if there may be others.
fn creations<'a>(program: &'a Program, account: &Account) -> Option<Vec<Creation<'a>>> {
    let held = account.data_type().filter(|held| program.declared.owned.contains(held))?;
    let with_seeds = |(accounts, other)| Some((accounts, other, seeds(program, accounts, other)?));
    let found: Vec<_> = program.created(&held).map(with_seeds).collect::<Option<_>>()?;
    Some(found).filter(|found| !found.is_empty() && !program.usage.is_incomplete)
}

/// Whether each creation sets a field to the term that `expected` gives for it, and nothing else writes that field.
fn always_holds(
    program: &Program,
    creations: &[Creation],
    field: &str,
    expected: impl Fn(&Creation) -> Option<String>,
) -> bool {
    let held = creations[0].1.data_type();
    let writes = program.usage.writes_to(held.as_ref()).chain(program.usage.writes_to(None));
    let writes = Vec::from_iter(writes.filter(|write| write.field == field));
    let sets = |write: &Write, creation @ (accounts, created, _): &Creation| {
        write
            .account
            .as_ref()
            .is_some_and(|to| to.owner == accounts.name && to.field == created.name)
            && write.term.is_some()
            && write.term == expected(creation)
    };
    writes.iter().all(|write| creations.iter().any(|creation| sets(write, creation)))
        && creations.iter().all(|creation| {
            writes.iter().any(|write| !write.is_conditional && sets(write, creation))
        })
}

fn key_at((_, _, seeds): &Creation, place: usize) -> Option<String> {
    match seeds.get(place)? {
        Seed::Key(key) => Some(key.clone()),
        _ => None,
    }
}

/// `has_one = target` beside seeds that hold the key of `target`.
pub fn of_has_one(
    program: &Program,
    accounts: &Accounts,
    account: &Account,
    target: &str,
) -> Option<Redundancy> {
    let (own, name) = (seeds(program, accounts, account)?, &account.name);
    let place = own
        .iter()
        .position(|seed| *seed == Seed::Key(format!("{}.{target}.key", accounts.name)))?;
    let same_layout = |(_, _, other): &Creation| {
        own.iter().zip(other).take(place).all(|pair| match pair {
            (Seed::Constant(left), Seed::Constant(right)) => left == right,
            pair => matches!(pair, (Seed::Key(_), Seed::Key(_))),
        })
    };
    let is_proven = creations(program, account).is_some_and(|all| {
        all.iter().all(same_layout)
            && always_holds(program, &all, target, |creation| key_at(creation, place))
    });
    Some(match is_proven && !account.is_created() {
        true => Redundancy::Equivalent(format!(
            "The seeds of `{name}` hold `{target}`, and `{name}.{target}` is only ever set to that seed."
        )),
        false => Redundancy::Masked(format!("The seeds of `{name}` hold `{target}` too.")),
    })
}

/// A guard that compares an account's field with a key that is among that account's seeds.
pub fn of_guard(
    program: &Program,
    locals: &Locals,
    condition: &Expr,
    holds: bool,
) -> Option<Redundancy> {
    let [clause] = clauses(condition, holds)[..] else { return None };
    let (left, right) = equality(clause, locals)?;
    [(&left, &right), (&right, &left)].into_iter().find_map(|(field, key)| {
        let mut parts = field.split('.');
        let accounts = program.accounts(parts.next()?)?;
        let account = accounts.field(parts.next()?)?;
        let (name, target) = (&account.name, key.split('.').nth(1)?);
        let is_seed = parts.next()? != "key"
            && seeds(program, accounts, account)?.contains(&Seed::Key(key.clone()));
        is_seed.then(|| Redundancy::Masked(format!("The seeds of `{name}` hold `{target}` too.")))
    })
}

/// Whether every account of this type is at these seeds, which are constants and its own fields.
fn is_always_at(
    program: &Program,
    accounts: &Accounts,
    account: &Account,
    own: &[Seed],
) -> Option<bool> {
    let (all, prefix) =
        (creations(program, account)?, format!("{}.{}.", accounts.name, account.name));
    let fits = |(place, seed): (usize, &Seed)| match seed {
        Seed::Constant(_) => all.iter().all(|(_, _, seeds)| seeds.get(place) == Some(seed)),
        Seed::Other(Some(term)) => term.strip_prefix(&prefix).is_some_and(|field| {
            always_holds(program, &all, field, |creation| key_at(creation, place))
        }),
        _ => false,
    };
    let is_right_bump = match &account.get("bump")?.value {
        Some(bump) => {
            let term = Locals::of_struct(&program.declared, accounts).value(bump).term?;
            let found =
                |(accounts, created, _): &Creation| Some(bump_term(&accounts.name, &created.name));
            always_holds(program, &all, term.strip_prefix(&prefix)?, found)
        }
        None => true,
    };
    Some(
        is_right_bump
            && all.iter().all(|(_, _, seeds)| seeds.len() == own.len())
            && own.iter().enumerate().all(fits),
    )
}

/// The `seeds` of an account that is not being created.
pub fn of_seeds(
    program: &Program,
    accounts: &Accounts,
    account: &Account,
    facts: &Facts,
) -> Option<Redundancy> {
    let (name, term) = (&account.name, format!("{}.{}.", accounts.name, account.name));
    let is_foreign_state = account.get("seeds::program").is_some()
        && account.data_type().is_some()
        && !account.is_spl();
    let is_its_own = |seed: &Expr| {
        constant(seed).is_some() || normalized(origin(seed)).starts_with(&format!("{name} . "))
    };
    if is_foreign_state && account.seeds()?.into_iter().all(is_its_own) {
        return Some(Redundancy::Masked(format!(
            "The type of `{name}` is checked, and its program probably creates it only at these seeds."
        )));
    }
    let own = seeds(program, accounts, account)?;
    // Any other account that names this one may be an attacker's too.
    let is_trusted = |other: &str| {
        let is_its_seed = |seed: &Seed| matches!(seed, Seed::Key(key) if other.starts_with(key.trim_end_matches("key")));
        !other.contains('.') || own.iter().any(is_its_seed)
    };
    if facts.compared_with(&format!("{term}key")).into_iter().any(is_trusted) {
        return Some(Redundancy::Masked(format!("Another check pins the address of `{name}`.")));
    }
    let held = account.data_type().filter(|held| program.declared.owned.contains(held))?;
    if is_always_at(program, accounts, account, &own) == Some(true) {
        return Some(Redundancy::Equivalent(format!(
            "Every `{held}` is created at these seeds, and no other can exist."
        )));
    }
    let fields = Vec::from_iter(program.usage.writes_to(Some(&held)));
    let follows_from_fields = |seed: &Seed| match seed {
        Seed::Constant(_) => true,
        Seed::Key(seed) | Seed::Other(Some(seed)) => {
            seed.starts_with(&term)
                || fields.iter().any(|write| facts.equate(seed, &format!("{term}{}", write.field)))
        }
        Seed::Other(None) => false,
    };
    own.iter().all(follows_from_fields).then(|| {
        Redundancy::Masked(format!(
            "The type of `{name}` and its own fields already decide these seeds."
        ))
    })
}

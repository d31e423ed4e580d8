//! Sums that cannot wrap or that something else keeps in range, and boundaries that change nothing.

use mutanchor_syntax::normalized;
use syn::{Expr, ExprBinary, ExprIf, ExprMethodCall};

use super::Redundancy;
use crate::analysis::conditions::raising;
use crate::analysis::locals::Locals;
use crate::analysis::{Program, called, mentions, name_of, shares};
use crate::candidate::Place;

/// Words in the names of quantities of tokens or lamports.
const AMOUNTS: [&str; 14] = [
    "amount",
    "balance",
    "claimed",
    "collateral",
    "deposit",
    "deposited",
    "fee",
    "fees",
    "lamports",
    "locked",
    "paid",
    "released",
    "token",
    "tokens",
];

pub fn of_wrapping(
    program: &Program,
    place: &Place,
    locals: &Locals,
    call: &ExprMethodCall,
    operation: &str,
) -> Option<Redundancy> {
    let (left, right) = (&*call.receiver, &call.args[0]);
    let (first, second) = (locals.value(left), locals.value(right));
    let room = first.ty.room();
    let needed = first.bits().zip(second.bits()).and_then(|(first, second)| match operation {
        "add" => Some(first.max(second) + 1),
        "mul" => Some(first + second),
        _ => None,
    });
    if needed.is_some() && needed <= room {
        return Some(Redundancy::Equivalent(
            "Both sides come from narrower types, so the result always fits.".into(),
        ));
    }
    let (whole, part) = (place.quote(left), place.quote(right));
    let is_unsigned = first.ty.is_unsigned() || second.ty.is_unsigned();
    let is_amount =
        |side| mentions(side, |name| name.split('_').any(|word| AMOUNTS.contains(&word)));
    let is_settled = |side: &Expr| match side {
        Expr::Field(field) => locals
            .value(&field.base)
            .ty
            .name()
            .is_some_and(|owner| program.declared.state.contains(owner)),
        Expr::Lit(_) => true,
        _ => name_of(side).is_some_and(|name| !name.contains(char::is_lowercase)),
    };
    let moves_funds = || {
        let running = program.running(place);
        !running.is_empty() && running.iter().all(|number| program.usage.with_cpi.contains(number))
    };
    Some(match operation {
        "sub" if is_unsigned && locals.bounds.contains(&(normalized(left), normalized(right))) => {
            Redundancy::Equivalent(format!(
                "The check just above makes sure that {whole} is at least {part}."
            ))
        }
        "sub"
            if shares::first_name(left)
                .is_some_and(|name| shares::wholes(right, locals).contains(&name)) =>
        {
            Redundancy::Masked(format!(
                "{part} is worked out as a part of that amount, so only a rate over 100% would wrap."
            ))
        }
        "add" if room >= Some(63) && normalized(right) == "1" && first.state.is_some() => {
            Redundancy::Masked(format!(
                "{whole} counts in ones, and could not get to its limit by real calls."
            ))
        }
        "add"
            if room >= Some(64)
                && is_amount(left)
                && is_amount(right)
                && moves_funds() =>
        {
            Redundancy::Masked(
                "Both look like funds that are really moved, and no supply is over 64 bits.".into(),
            )
        }
        "mul" if room >= Some(127) && is_widened(left) && is_widened(right) => {
            Redundancy::Masked("Both sides are widened to 128 bits first, so the product probably fits.".into())
        }
        "add" | "sub" if is_settled(left) && is_settled(right) && room >= Some(63) && call.method != "saturating_sub" => {
            Redundancy::Masked("Neither side comes from this call, so the checks of earlier ones probably keep it in range.".into())
        }
        _ => return None,
    })
}

fn is_widened(side: &Expr) -> bool {
    match side {
        Expr::Paren(inner) => is_widened(&inner.expr),
        _ => called(side).is_some_and(|(name, _)| name == "from" || name == "into"),
    }
}

/// The condition of an `if` whose branches do the same when its sides are equal.
pub fn of_boundary(
    program: &Program,
    locals: &Locals,
    branch: &ExprIf,
    comparison: &ExprBinary,
) -> Option<Redundancy> {
    let sides = [&comparison.left, &comparison.right].map(normalized);
    let Some((_, otherwise)) = &branch.else_branch else {
        let uses_it = name_of(&comparison.left)
            .is_some_and(|amount| mentions(&branch.then_branch, |name| name == amount))
            && raising(branch).is_none();
        return (sides[1] == "0" && uses_it)
            .then(|| Redundancy::Masked("It only skips work on an amount of zero.".into()));
    };
    let results = [normalized(&branch.then_branch), normalized(otherwise)];
    let picks_a_side = sides.iter().all(|side| results.contains(&format!("{{ {side} }}")));
    let are_integers = locals.value(&comparison.left).ty.integer().is_some()
        && program.purity.holds_for(&branch.cond);
    (picks_a_side && are_integers).then(|| {
        Redundancy::Equivalent("When the sides are equal, either is the same result.".into())
    })
}

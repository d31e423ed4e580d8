//! Moves a limit, an amount or an index far out.

use mutanchor_records::Probe;
use mutanchor_syntax::{macro_name, range};
use syn::{BinOp, Expr};

use super::{Scope, cpi};
use crate::analysis::conditions::{clauses, order, tested_arguments};
use crate::analysis::walk::Site;
use crate::analysis::{called, name_of};
use crate::candidate::{Candidate, Explanation, INSTRUCTION};
use crate::catalogue::{EXTREME_VALUE, ORACLE_STALENESS};

/// About 31 years of seconds or 12 of slots. Added to the time, it still fits 64 bits.
const HUGE_AGE: &str = "1_000_000_000";

pub fn mutate(scope: &Scope, site: Site) -> Vec<Candidate> {
    let ages = |sides: &[&Expr]| {
        Vec::from_iter(
            sides.iter().filter(|side| is_maximum_age(side)).map(|age| stale(scope, age)),
        )
    };
    match site {
        Site::Macro(call) if macro_name(call).contains("_gt") => {
            ages(&Vec::from_iter(&tested_arguments(call, &[]).unwrap_or_default()))
        }
        Site::Expression(whole @ Expr::Binary(both))
            if matches!(both.op, BinOp::Add(_)) || order((whole, true)).is_some() =>
        {
            ages(&[&both.left, &both.right])
        }
        Site::Expression(Expr::Index(element)) => Vec::from_iter(far_index(scope, &element.index)),
        Site::Expression(whole) => match called(whole) {
            Some((name, arguments))
                if name.contains("no_older_than") || name == "check_staleness" =>
            {
                Vec::from_iter(arguments.get(1).map(|age| stale(scope, age)))
            }
            Some((name, arguments)) if name.ends_with("_add") || name == "get_value" => {
                ages(&arguments)
            }
            Some((name, arguments)) if (name == "min" || name == "max") && arguments.len() == 1 => {
                Vec::from_iter(uncapped(scope, whole, arguments[0], name == "min"))
            }
            Some((_, arguments)) if cpi::callee(scope, whole).is_some() => Vec::from_iter(
                arguments.into_iter().find_map(|argument| huge_amount(scope, argument)),
            ),
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}

fn is_maximum_age(value: &Expr) -> bool {
    match value {
        Expr::Cast(cast) => is_maximum_age(&cast.expr),
        _ => name_of(value).is_some_and(|name| {
            let name = name.to_lowercase();
            let has = |words: &[&str]| name.split('_').any(|word| words.contains(&word));
            has(&["age", "stale", "staleness"])
                && has(&["max", "maximum", "threshold", "limit", "after", "before"])
        }),
    }
}

fn stale(scope: &Scope, age: &Expr) -> Candidate {
    let ty = scope.locals.value(age).ty;
    let huge = match ty.integer() {
        Some(integer) if integer.bits < 32 => format!("{}::MAX", integer.name),
        _ => HUGE_AGE.into(),
    };
    let limit = scope.place.quote(age);
    let explanation = Explanation::new(
        format!("The maximum age {limit} becomes huge."),
        format!("An attacker can call {INSTRUCTION} with a price that is long out of date."),
        &format!(" with a price that is older than {limit}, and expects an error"),
    );
    ORACLE_STALENESS.plant([scope.place.replace(age, huge)], explanation)
}

/// The extreme of a constant's type, if its name says that it is a limit.
fn extreme(scope: &Scope, limit: &Expr, is_upper: bool) -> Option<String> {
    let name = name_of(limit)
        .filter(|name| !name.contains(char::is_lowercase) && !is_maximum_age(limit))?;
    let words: &[&str] =
        if is_upper { &["MAX", "MAXIMUM", "LIMIT", "CAP"] } else { &["MIN", "MINIMUM", "FLOOR"] };
    let is_limit = name.contains('_') && name.split('_').any(|word| words.contains(&word));
    let ty = scope.locals.value(limit).ty;
    Some(format!(
        "{}::{}",
        ty.integer().filter(|_| is_limit)?.name,
        if is_upper { "MAX" } else { "MIN" }
    ))
}

fn past(scope: &Scope, limit: &Expr, far: &str, expected: &str) -> Explanation {
    let limit = scope.place.quote(limit);
    Explanation::new(
        format!("{limit} becomes `{far}`."),
        format!("An attacker can go as far past {limit} in {INSTRUCTION} as they like."),
        &format!(" with a value past {limit}, and {expected}"),
    )
}

/// The bounds in a check that wants its condition to have the value `holds`.
pub fn in_check(scope: &Scope, condition: &Expr, holds: bool) -> Vec<Candidate> {
    let moved = |(clause, holds): (&Expr, bool)| {
        let (larger, smaller, _) = order((clause, holds))?;
        let (limit, far) = [(larger, true), (smaller, false)]
            .into_iter()
            .find_map(|(limit, is_upper)| Some((limit, extreme(scope, limit, is_upper)?)))?;
        let place = scope.place;
        let probe = scope.probe_if_pure(&[clause], || {
            Probe::FailsWhen(format!("{}({})", if holds { "!" } else { "" }, place.text(clause)))
        });
        let change = place.change(range(clause), place.text_with(clause, limit, &far), probe);
        Some(EXTREME_VALUE.plant([change], past(scope, limit, &far, "expects an error")))
    };
    clauses(condition, holds).into_iter().filter_map(moved).collect()
}

fn uncapped(scope: &Scope, whole: &Expr, cap: &Expr, is_upper: bool) -> Option<Candidate> {
    let (far, place) = (extreme(scope, cap, is_upper)?, scope.place);
    let probe = scope.probe_if_pure(&[whole], || {
        Probe::When(format!("{} == {}", place.text(whole), place.text(cap)))
    });
    let change = place.change(range(whole), place.text_with(whole, cap, &far), probe);
    Some(EXTREME_VALUE.plant([change], past(scope, cap, &far, "checks the result")))
}

fn far_out(scope: &Scope, value: &Expr, far: &str) -> Candidate {
    let name = scope.place.quote(value);
    let explanation = Explanation::new(
        format!("{name} becomes `{far}`."),
        format!("{INSTRUCTION} uses a huge {name}, and so fails or takes all that it can."),
        ", and expects success with the right result",
    );
    EXTREME_VALUE
        .plant([scope.place.replace(value, far)], explanation)
        .one_of(format!("{} {far}", scope.place.name))
}

fn huge_amount(scope: &Scope, amount: &Expr) -> Option<Candidate> {
    let value = scope.locals.value(amount);
    let is_amount = value.is_parameter && value.ty.integer()?.name == "u64";
    is_amount.then(|| far_out(scope, amount, "u64::MAX"))
}

fn far_index(scope: &Scope, index: &Expr) -> Option<Candidate> {
    let number = if let Expr::Cast(cast) = index { &*cast.expr } else { index };
    let is_asked =
        scope.locals.value(number).is_parameter && scope.locals.value(index).ty.integer().is_some();
    is_asked.then(|| far_out(scope, index, "usize::MAX"))
}

//! Drops a guard in a function: `require!`, `if c { return Err(..) }` or `validate_x()?`.

use mutanchor_records::Probe;
use mutanchor_syntax::{macro_arguments, macro_name, normalized, range};
use syn::{Expr, ExprIf, Macro, Stmt};

use super::checks::{Check, Keys, error_name, is_key};
use super::{Scope, clauses, limits};
use crate::analysis::called;
use crate::analysis::conditions::{demand, order, raising, statement_macro, tested_arguments};
use crate::analysis::walk::Site;
use crate::candidate::{Candidate, Explanation};
use crate::catalogue::{GUARD_DROP, Operator};
use crate::redundancy::{Redundancy, equalities, masks, pdas};

const ANY_ERROR: &str = "its error";
const VALIDATOR_VERBS: [&str; 6] = ["validate", "verify", "check", "assert", "ensure", "require"];

/// A guard that was recognised: its explanation, and whether it is free of side effects.
type Guard = ((Operator, Explanation), bool);

pub fn mutate(scope: &Scope, site: Site, resizes: bool) -> Vec<Candidate> {
    let drop = |span, replacement, ((operator, explanation), pure): Guard| {
        let probe = Probe::of_check(pure);
        Operator::plant(operator, [scope.place.change(span, replacement, probe)], explanation)
    };
    match site {
        Site::Statement(statement) => {
            let guard = match (statement, statement_macro(statement)) {
                (_, Some(call)) => macro_guard(scope, call, resizes),
                (Stmt::Expr(Expr::If(branch), _), _) => if_guard(scope, branch, resizes),
                (Stmt::Expr(Expr::Try(call), Some(_)), _) => validator(scope, &call.expr, resizes),
                _ => None,
            };
            let dropped = guard.map(|guard| {
                drop(range(statement), "", guard).unless(|| redundancy(scope, statement))
            });
            Vec::from_iter(dropped)
        }
        Site::Expression(Expr::If(branch)) => match raising(branch) {
            Some(last) => weakened(scope, &branch.cond, false, &error_name(Some(last), ANY_ERROR)),
            None => Vec::new(),
        },
        Site::Macro(call) => match tested_arguments(call, scope.program.guard_macros).as_deref() {
            Some([condition]) => weakened(scope, condition, true, &macro_error(call, 1)),
            _ => Vec::new(),
        },
        Site::Expression(Expr::Match(branches)) => {
            let guards = branches.arms.iter().filter_map(|arm| match &*arm.body {
                Expr::Macro(call) => {
                    Some(drop(range(call), "()", macro_guard(scope, &call.mac, resizes)?))
                }
                _ => None,
            });
            guards.collect()
        }
        _ => Vec::new(),
    }
}

fn weakened(scope: &Scope, condition: &Expr, holds: bool, error: &str) -> Vec<Candidate> {
    let mut found = clauses::weaken(scope, condition, holds, error);
    found.extend(limits::in_check(scope, condition, holds));
    found
}

fn redundancy(scope: &Scope, statement: &Stmt) -> Option<Redundancy> {
    let (condition, holds) =
        demand(statement).filter(|(condition, _)| scope.program.purity.holds_for(condition))?;
    let certain = |reason: &str| Some(Redundancy::Equivalent(reason.into()));
    match order((&condition, holds)) {
        Some((larger, smaller, false))
            if normalized(smaller) == "0" && scope.locals.value(larger).ty.is_unsigned() =>
        {
            certain("An unsigned integer is never negative.")
        }
        Some((larger, smaller, false))
            if scope.locals.bounds.contains(&(normalized(larger), normalized(smaller))) =>
        {
            certain("A guard above has checked the same.")
        }
        _ => equalities::of_guard(scope.program, scope.place, scope.locals, &condition, holds)
            .or_else(|| pdas::of_guard(scope.program, scope.locals, &condition, holds))
            .or_else(|| masks::of_mint_guard(scope.program, scope.place, &condition)),
    }
}

/// The error of a guard macro that tests this many arguments, in words.
fn macro_error(call: &Macro, tested: usize) -> String {
    match macro_name(call).starts_with("assert") {
        true => "it to fail".into(),
        false => error_name(macro_arguments(call).unwrap_or_default().get(tested), ANY_ERROR),
    }
}

fn macro_guard(scope: &Scope, call: &Macro, resizes: bool) -> Option<Guard> {
    let (name, tested, place) =
        (macro_name(call), tested_arguments(call, scope.program.guard_macros)?, scope.place);
    let (refuses, keys) = match &tested[..] {
        [condition] => {
            (format!("{} is false", place.quote(condition)), Keys::compared_in(condition, true))
        }
        [left, right] => {
            let (relation, must_match) = match name.rsplit('_').next()? {
                "eq" => ("differs from", Some(true)),
                "gt" => ("is at most", None),
                "gte" => ("is less than", None),
                _ => ("equals", Some(false)),
            };
            let are_keys = name.contains("keys") || is_key(left) || is_key(right);
            let keys = must_match
                .filter(|_| are_keys)
                .map(|must_match| Keys { sides: [left, right], must_match });
            (format!("{} {relation} {}", place.quote(left), place.quote(right)), keys)
        }
        _ => return None,
    };
    let error = macro_error(call, tested.len());
    let check = Check { tested: tested.iter().collect(), keys, refuses, error, resizes };
    Some((check.explain(place, GUARD_DROP), scope.program.purity.holds_for_macro(call)))
}

fn if_guard(scope: &Scope, branch: &ExprIf, resizes: bool) -> Option<Guard> {
    let last = raising(branch)?;
    let check = Check {
        tested: vec![&branch.cond],
        keys: Keys::compared_in(&branch.cond, false),
        refuses: format!("{} holds", scope.place.quote(&branch.cond)),
        error: error_name(Some(last), ANY_ERROR),
        resizes,
    };
    // The block never ends normally, so only the condition can act without failing.
    let pure = scope.program.purity.holds_for(&branch.cond);
    Some((check.explain(scope.place, GUARD_DROP), pure))
}

fn validator(scope: &Scope, call: &Expr, resizes: bool) -> Option<Guard> {
    let (name, _) = called(call)?;
    if !VALIDATOR_VERBS.contains(&name.split('_').next()?) {
        return None;
    }
    let refuses = format!("{} would fail", scope.place.quote(call));
    let check = Check { tested: vec![call], keys: None, refuses, error: ANY_ERROR.into(), resizes };
    Some((check.explain(scope.place, GUARD_DROP), scope.program.purity.holds_for(call)))
}

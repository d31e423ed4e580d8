//! Drops or reverses a change to an account's data or lamports, or keeps data that a CPI has outdated.

use mutanchor_syntax::{Function, last_name, macro_name, normalized, qualifier};
use syn::{BinOp, Expr, Lit, Stmt, UnOp};

use super::Scope;
use crate::analysis::{assignment, called, mentions};
use crate::candidate::{Candidate, Explanation, INSTRUCTION};
use crate::catalogue::{RELOAD_DROP, STATE_UPDATE_DROP};

pub fn mutate(scope: &Scope, function: &Function, statement: &Stmt) -> Vec<Candidate> {
    let (Stmt::Expr(expression, semicolon), place) = (statement, scope.place) else {
        return Vec::new();
    };
    let lost = |what: String| {
        let explanation = Explanation::new(
            format!("{what} is not updated."),
            format!(
                "{INSTRUCTION} succeeds and leaves {what} as it was, so an attacker can rely on its old value."
            ),
            &format!(", and checks {what} afterwards"),
        );
        STATE_UPDATE_DROP.plant([place.replace(statement, "")], explanation)
    };
    if let Some((target, value)) = assignment(expression) {
        let is_plain = matches!(expression, Expr::Assign(_));
        return match is_stored(scope, target)
            && !(is_plain && changes_nothing(scope, function, target, value))
        {
            true => {
                [lost(place.quote(target))].into_iter().chain(reversed(scope, expression)).collect()
            }
            false => Vec::new(),
        };
    }
    let call = if let Expr::Try(attempt) = expression { &*attempt.expr } else { expression };
    let (Expr::MethodCall(call), Some(_)) = (call, semicolon) else { return Vec::new() };
    let account = place.quote(&call.receiver);
    Vec::from_iter(match call.method.to_string().as_str() {
        "set_inner" => Some(lost(account)),
        "add_lamports" | "sub_lamports" => Some(lost(format!("the balance of {account}"))),
        "reload" if call.args.is_empty() => {
            let explanation = Explanation::new(
                format!("{account} is not read again."),
                format!(
                    "{INSTRUCTION} goes on with {account} as it was before a CPI, so an attacker is judged by an old balance."
                ),
                &format!(", and checks what depends on the new contents of {account}"),
            );
            Some(RELOAD_DROP.plant([place.replace(statement, "")], explanation))
        }
        _ => None,
    })
}

fn is_stored(scope: &Scope, target: &Expr) -> bool {
    let is_lamports = matches!(target, Expr::Unary(deref) if matches!(deref.op, UnOp::Deref(_)))
        && mentions(target, |name| name.contains("lamports"));
    is_lamports || !matches!(target, Expr::Path(_)) && scope.locals.value(target).state.is_some()
}

fn reversed(scope: &Scope, expression: &Expr) -> Option<Candidate> {
    let Expr::Binary(update) = expression else { return None };
    let (from, to) = match update.op {
        BinOp::AddAssign(_) => ("+=", "-="),
        BinOp::SubAssign(_) => ("-=", "+="),
        _ => return None,
    };
    let (place, target) = (scope.place, scope.place.quote(&update.left));
    let explanation = Explanation::new(
        format!("`{from}` becomes `{to}`."),
        format!("{INSTRUCTION} moves {target} the wrong way."),
        &format!(", and checks {target} afterwards"),
    );
    Some(
        STATE_UPDATE_DROP
            .plant([place.replace(update, place.text_with(update, &update.op, to))], explanation),
    )
}

/// A fresh account is all zeroes already.
fn changes_nothing(scope: &Scope, function: &Function, target: &Expr, value: &Expr) -> bool {
    let (program, target) = (scope.program, scope.locals.value(target));
    let account = target.account.and_then(|name| program.accounts(&name.owner)?.field(&name.field));
    let is_fresh = match account {
        Some(account) => {
            account.get("init").or(account.get("zero")).is_some()
                || account.is_created() && scope.locals.is_conditional
        }
        None => ["init", "new", "create"].iter().any(|verb| function.name().starts_with(verb)),
    };
    is_fresh && is_zero(scope, value)
}

fn is_zero(scope: &Scope, value: &Expr) -> bool {
    match value {
        Expr::Lit(literal) => match &literal.lit {
            Lit::Int(number) => number.base10_digits() == "0",
            Lit::Bool(flag) => !flag.value,
            _ => false,
        },
        Expr::Path(path) => {
            let variant = (qualifier(&path.path), last_name(&path.path));
            variant.1 == "None" || scope.program.declared.zero_variants.contains(&variant)
        }
        Expr::Repeat(array) => is_zero(scope, &array.expr),
        Expr::Cast(cast) => is_zero(scope, &cast.expr),
        Expr::MethodCall(call) => call.method == "into" && is_zero(scope, &call.receiver),
        Expr::Macro(call) => macro_name(&call.mac) == "vec" && call.mac.tokens.is_empty(),
        _ => {
            called(value).is_some_and(|(name, _)| name == "default")
                || ["Vec :: new ()", "String :: new ()"].contains(&normalized(value).as_str())
        }
    }
}

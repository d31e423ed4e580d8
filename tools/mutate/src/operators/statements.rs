//! The general operators that change a statement, or what a function returns.

use mutanchor_records::Probe;
use mutanchor_syntax::{Function, normalized, range};
use syn::{Expr, ReturnType, Stmt};

use super::expressions::plain;
use super::{Scope, cpi};
use crate::analysis::conditions::{is_error, raising};
use crate::analysis::results::{is_last, null_result};
use crate::analysis::walk::is_logging;
use crate::analysis::{assignment, called, name_of};
use crate::candidate::Candidate;
use crate::catalogue::*;

/// Whether a statement is there for its effect, and the code after it can do without it.
fn acts(scope: &Scope, statement: &Stmt) -> bool {
    let Stmt::Expr(expression, Some(_)) = statement else { return false };
    let call = if let Expr::Try(attempt) = expression { &*attempt.expr } else { expression };
    match assignment(expression) {
        Some((target @ Expr::Path(_), _)) => name_of(target)
            .and_then(|name| scope.locals.variable(&name))
            .is_some_and(|local| !local.is_deferred),
        Some(_) => true,
        None => {
            called(call).is_some_and(|(name, _)| name != "drop")
                && !is_error(call)
                && !is_logging(call)
        }
    }
}

pub fn mutate(scope: &Scope, function: &Function, statement: &Stmt) -> Vec<Candidate> {
    let (Stmt::Expr(expression, semicolon), place) = (statement, scope.place) else {
        return Vec::new();
    };
    let (mut found, code) = (Vec::new(), || place.quote(expression));
    if acts(scope, statement) {
        found.push(plain(
            REMOVE_STATEMENT,
            place.replace(statement, ""),
            format!("{} is removed.", code()),
        ));
    }
    found.extend(early_return(scope, function, statement));
    let result = match expression {
        Expr::Try(attempt)
            if acts(scope, statement) && cpi::callee(scope, &attempt.expr).is_none() =>
        {
            let swallowed = format!("let _ = {};", place.text(&attempt.expr));
            let change = place.change(range(statement), swallowed, Probe::Fails);
            found.push(plain(
                REMOVE_ERROR_HANDLER,
                change,
                format!("The error of {} is ignored.", place.quote(&attempt.expr)),
            ));
            None
        }
        Expr::If(branch) if branch.else_branch.is_none() && raising(branch).is_none() => {
            let last = branch.then_branch.stmts.last();
            if let Some(Stmt::Expr(Expr::Return(_) | Expr::Break(_) | Expr::Continue(_), _)) = last
            {
                let description =
                    format!("The early exit when {} is removed.", place.quote(&branch.cond));
                found.push(plain(REMOVE_GUARD_CLAUSE, place.replace(statement, ""), description));
            }
            None
        }
        Expr::Return(exit) if !scope.locals.in_closure => exit.expr.as_deref(),
        _ => (semicolon.is_none() && is_last(function, statement)).then_some(expression),
    };
    if let Some((result, null)) =
        result.filter(|result| !is_error(result)).zip(null_result(function))
        && normalized(result).replace(' ', "") != null
    {
        let description = format!("The result is `{null}`, not {}.", place.quote(result));
        found.push(plain(NULL_RETURN, place.replace(result, null), description));
    }
    found
}

fn early_return(scope: &Scope, function: &Function, statement: &Stmt) -> Option<Candidate> {
    let is_top_level = function.body.stmts.iter().any(|other| std::ptr::eq(other, statement));
    let exit = match function.signature.output {
        ReturnType::Default => "return;".into(),
        ReturnType::Type(..) => format!("return {};", null_result(function)?),
    };
    (is_top_level && acts(scope, statement)).then(|| {
        let (place, code) = (scope.place, scope.place.text(statement));
        let description =
            format!("`{}` returns before {}.", function.name(), place.quote(statement));
        let change = place.replace(statement, format!("{exit} {code}"));
        plain(INJECT_EARLY_RETURN, change, description)
            .one_of(format!("{} {}", place.name, place.line))
    })
}

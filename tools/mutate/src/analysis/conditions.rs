//! Guards, and what their conditions demand.

use mutanchor_syntax::{macro_arguments, macro_name, normalized};
use syn::{BinOp, Expr, ExprBinary, ExprIf, ExprUnary, Macro, Stmt, UnOp};

use super::called;
use super::locals::Locals;

/// Two terms that are equal.
pub type Equality = (String, String);

/// The arguments that a guard macro tests, without its error. `None` for any other macro.
pub fn tested_arguments(call: &Macro, guard_macros: &[String]) -> Option<Vec<Expr>> {
    let name = macro_name(call);
    let is_guard = name.starts_with("require")
        || name.starts_with("assert")
        || name == "validate"
        || name == "check"
        || guard_macros.contains(&name);
    let compares_two =
        ["_eq", "_neq", "_ne", "_gt", "_gte"].iter().any(|suffix| name.ends_with(suffix));
    let arguments = is_guard.then(|| macro_arguments(call).unwrap_or_default())?;
    Some(arguments.into_iter().take(if compares_two { 2 } else { 1 }).collect())
}

pub fn statement_macro(statement: &Stmt) -> Option<&Macro> {
    match statement {
        Stmt::Macro(call) => Some(&call.mac),
        Stmt::Expr(Expr::Macro(call), _) => Some(&call.mac),
        _ => None,
    }
}

pub fn is_error(value: &Expr) -> bool {
    match value {
        Expr::Macro(call) => macro_name(&call.mac) == "err",
        _ => called(value).is_some_and(|(name, _)| name == "Err"),
    }
}

/// The statement with which an `if` without `else` fails.
pub fn raising(branch: &ExprIf) -> Option<&Stmt> {
    let last = branch.then_branch.stmts.last().filter(|_| branch.else_branch.is_none())?;
    let raises = match last {
        Stmt::Expr(Expr::Return(exit), _) => exit.expr.as_deref().is_some_and(is_error),
        Stmt::Expr(Expr::Try(exit), _) => is_error(&exit.expr),
        _ => statement_macro(last).is_some_and(|call| macro_name(call) == "panic"),
    };
    raises.then_some(last)
}

/// A condition, and the value that it must have for the code after this statement to run.
///
/// Proofs rest on this, so it knows only Anchor's and Rust's own macros.
pub fn demand(statement: &Stmt) -> Option<(Expr, bool)> {
    if let Stmt::Expr(Expr::If(branch), _) = statement {
        let only_fails =
            raising(branch).is_some()
                && branch.then_branch.stmts.iter().rev().skip(1).all(|other| {
                    statement_macro(other).is_some_and(|call| macro_name(call) == "msg")
                });
        return only_fails.then(|| ((*branch.cond).clone(), false));
    }
    let call = statement_macro(statement)?;
    let op = match macro_name(call).as_str() {
        "require" | "assert" => return Some((macro_arguments(call)?.into_iter().next()?, true)),
        "require_eq" | "require_keys_eq" | "assert_eq" => BinOp::Eq(Default::default()),
        "require_gt" => BinOp::Gt(Default::default()),
        "require_gte" => BinOp::Ge(Default::default()),
        _ => return None,
    };
    let mut sides = macro_arguments(call)?.into_iter().map(Box::new);
    let (left, right) = (sides.next()?, sides.next()?);
    Some((Expr::Binary(ExprBinary { attrs: Vec::new(), left, op, right }), true))
}

/// The `x` of `!x`.
pub fn negated(condition: &Expr) -> Option<&Expr> {
    match condition {
        Expr::Unary(ExprUnary { op: UnOp::Not(_), expr, .. }) => Some(expr),
        _ => None,
    }
}

/// A condition without the brackets and negations around it, and the value which that must have.
pub fn peeled(condition: &Expr, holds: bool) -> (&Expr, bool) {
    match (condition, negated(condition)) {
        (Expr::Paren(inner), _) => peeled(&inner.expr, holds),
        (_, Some(inner)) => peeled(inner, !holds),
        _ => (condition, holds),
    }
}

/// The parts that each must have their value, for a condition to have this one.
pub fn clauses(condition: &Expr, holds: bool) -> Vec<(&Expr, bool)> {
    let (condition, holds) = peeled(condition, holds);
    match condition {
        Expr::Binary(chain) if joins(chain.op, holds) => {
            [clauses(&chain.left, holds), clauses(&chain.right, holds)].concat()
        }
        _ => vec![(condition, holds)],
    }
}

/// Whether both sides of this operator must have the value that the whole has.
pub fn joins(operator: BinOp, holds: bool) -> bool {
    matches!((operator, holds), (BinOp::And(_), true) | (BinOp::Or(_), false))
}

pub fn equality((clause, holds): (&Expr, bool), locals: &Locals) -> Option<Equality> {
    let term = |side: &Expr| locals.value(side).term;
    match clause {
        Expr::Binary(both) => match (both.op, holds) {
            (BinOp::Eq(_), true) | (BinOp::Ne(_), false) => term(&both.left).zip(term(&both.right)),
            _ => None,
        },
        Expr::MethodCall(call) if call.method == if holds { "eq" } else { "ne" } => {
            term(&call.receiver).zip(term(call.args.first()?))
        }
        _ => Some((term(clause)?, holds.to_string())),
    }
}

/// The larger side of a comparison and the smaller, and whether they cannot be equal.
pub fn order((clause, holds): (&Expr, bool)) -> Option<(&Expr, &Expr, bool)> {
    let Expr::Binary(ExprBinary { left, op, right, .. }) = clause else { return None };
    let (is_greater, is_strict) = match op {
        BinOp::Gt(_) => (true, true),
        BinOp::Ge(_) => (true, false),
        BinOp::Lt(_) => (false, true),
        BinOp::Le(_) => (false, false),
        _ => return None,
    };
    let (larger, smaller) = if is_greater == holds { (left, right) } else { (right, left) };
    Some((larger, smaller, is_strict == holds))
}

/// The pairs for `Locals::bounds` that follow from a condition.
pub fn bounds(condition: &Expr, holds: bool) -> Vec<(String, String)> {
    let mut pairs = Vec::new();
    for (larger, smaller, is_strict) in clauses(condition, holds).into_iter().filter_map(order) {
        let (larger, smaller) = (normalized(larger), normalized(smaller));
        pairs.extend((is_strict && smaller == "0").then(|| (larger.clone(), "1".into())));
        pairs.push((larger, smaller));
    }
    pairs
}

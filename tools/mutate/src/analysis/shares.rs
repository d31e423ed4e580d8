//! Values that are worked out as a part of another, such as a fee. This is a guess, and proves nothing.

use syn::{BinOp, Expr};

use super::locals::Locals;
use super::{called, name_of};

const SCALING: [&str; 7] = ["bps", "div", "fee", "min", "percent", "percentage", "share"];

/// The names that an expression is made from, if it divides or caps them.
pub fn wholes(expression: &Expr, locals: &Locals) -> Vec<String> {
    let mut names = Vec::new();
    if collect(expression, locals, &mut names) { names } else { Vec::new() }
}

/// Returns whether anything in it scales.
fn collect(expression: &Expr, locals: &Locals, names: &mut Vec<String>) -> bool {
    let (parts, scales) = match (expression, called(expression)) {
        (_, Some((name, mut arguments))) => {
            if let Expr::MethodCall(call) = expression {
                arguments.push(&call.receiver);
            }
            (arguments, name.split('_').any(|word| SCALING.contains(&word)))
        }
        (Expr::Binary(both), _) => {
            (vec![&*both.left, &both.right], matches!(both.op, BinOp::Div(_)))
        }
        (Expr::Cast(cast), _) => (vec![&*cast.expr], false),
        (Expr::Paren(inner), _) => (vec![&*inner.expr], false),
        (Expr::Try(attempt), _) => (vec![&*attempt.expr], false),
        _ => {
            let known = locals.value(expression).share_of;
            let scales = !known.is_empty();
            for name in name_of(expression).into_iter().chain(known) {
                if !names.contains(&name) {
                    names.push(name);
                }
            }
            return scales;
        }
    };
    parts.into_iter().fold(scales, |scales, part| collect(part, locals, names) | scales)
}

/// The name at the start of a chain such as `amount.checked_sub(fee)?`.
pub fn first_name(expression: &Expr) -> Option<String> {
    match expression {
        Expr::MethodCall(call) => first_name(&call.receiver),
        Expr::Try(attempt) => first_name(&attempt.expr),
        _ => name_of(expression),
    }
}

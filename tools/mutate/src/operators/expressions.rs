//! The general operators that change one expression.

use mutanchor_syntax::binds;
use syn::{BinOp, Expr, ExprBinary, Lit};

use super::arithmetic::with_operator;
use super::{Scope, counterparts};
use crate::analysis::called;
use crate::analysis::conditions::negated;
use crate::candidate::{Candidate, Change, Explanation, INSTRUCTION};
use crate::catalogue::*;

const OPPOSITES: [[&str; 2]; 2] = [["add", "sub"], ["mul", "div"]];

pub fn plain(operator: Operator, change: Change, description: String) -> Candidate {
    let (step, place) = (format!("calls {INSTRUCTION}"), INSTRUCTION.to_string());
    operator.plant([change], Explanation::general(operator, description, &step, &place))
}

pub fn mutate(scope: &Scope, expression: &Expr) -> Vec<Candidate> {
    let place = scope.place;
    let becomes = |operator, old: &Expr, new: String| {
        let description = format!(
            "{} becomes `{}`.",
            place.quote(old),
            Vec::from_iter(new.split_whitespace()).join(" ")
        );
        plain(operator, place.replace(old, new), description)
    };
    let whole = match expression {
        Expr::Lit(literal) => match &literal.lit {
            Lit::Bool(flag) => Some((SWAP_BOOLEAN, (!flag.value).to_string())),
            Lit::Int(number) if number.base10_digits() == "0" => {
                Some((SWAP_INTEGER, format!("1{}", number.suffix())))
            }
            Lit::Int(number) if number.base10_digits() == "1" => {
                Some((SWAP_INTEGER, format!("0{}", number.suffix())))
            }
            Lit::Str(text) if !text.value().is_empty() => Some((EMPTY_STRING, "\"\"".into())),
            _ => None,
        },
        Expr::Binary(binary) if !binds(expression) => {
            opposite(binary).map(|(operator, sign)| (operator, with_operator(scope, binary, sign)))
        }
        Expr::MethodCall(call) => opposite_method(&call.method.to_string())
            .map(|name| (SWAP_ARITHMETIC, place.text_with(call, &call.method, &name))),
        _ => None,
    };
    let mut found = Vec::from_iter(whole.map(|(operator, new)| becomes(operator, expression, new)));
    if let Expr::If(branch) = expression {
        let flipped = match &*branch.cond {
            condition if binds(condition) => None,
            // `negate_equality` has that covered.
            Expr::Binary(test) if matches!(test.op, BinOp::Eq(_) | BinOp::Ne(_)) => None,
            condition => Some(match negated(condition) {
                Some(inner) => place.text(inner).into(),
                None => format!("!{}", place.operand(condition)),
            }),
        };
        found.extend(flipped.map(|new| becomes(FLIP_CONDITIONAL, &branch.cond, new)));
    }
    // `Some(0)` and `u128::from(0)` are no calls with an argument to speak of.
    let call = called(expression)
        .filter(|(name, _)| name.starts_with(char::is_lowercase) && !name.ends_with("from"));
    for argument in call.into_iter().flat_map(|(_, arguments)| arguments) {
        let is_some = called(argument).is_some_and(|(name, _)| name == "Some");
        let ty = scope.locals.value(argument).ty;
        let zero = ty
            .integer()
            .filter(|_| !matches!(argument, Expr::Lit(_)))
            .map(|integer| format!("0_{}", integer.name));
        found.extend(
            is_some
                .then(|| "None".into())
                .or(zero)
                .map(|null| becomes(REPLACE_ARG_WITH_NULL, argument, null)),
        );
    }
    found
}

fn opposite(binary: &ExprBinary) -> Option<(Operator, &'static str)> {
    Some(match binary.op {
        BinOp::Eq(_) => (NEGATE_EQUALITY, "!="),
        BinOp::Ne(_) => (NEGATE_EQUALITY, "=="),
        BinOp::And(_) => (SWAP_LOGICAL, "||"),
        BinOp::Or(_) => (SWAP_LOGICAL, "&&"),
        BinOp::Lt(_) => (SWAP_COMPARISON, ">"),
        BinOp::Gt(_) => (SWAP_COMPARISON, "<"),
        BinOp::Le(_) => (SWAP_COMPARISON, ">="),
        BinOp::Ge(_) => (SWAP_COMPARISON, "<="),
        BinOp::Add(_) => (SWAP_ARITHMETIC, "-"),
        BinOp::Sub(_) => (SWAP_ARITHMETIC, "+"),
        BinOp::Mul(_) => (SWAP_ARITHMETIC, "/"),
        BinOp::Div(_) => (SWAP_ARITHMETIC, "*"),
        BinOp::AddAssign(_) => (SWAP_ARITHMETIC, "-="),
        BinOp::SubAssign(_) => (SWAP_ARITHMETIC, "+="),
        BinOp::MulAssign(_) => (SWAP_ARITHMETIC, "/="),
        BinOp::DivAssign(_) => (SWAP_ARITHMETIC, "*="),
        _ => return None,
    })
}

fn opposite_method(name: &str) -> Option<String> {
    let (family, operation) = name
        .split_once('_')
        .filter(|(family, _)| ["checked", "safe", "saturating"].contains(family))?;
    let other = counterparts(&OPPOSITES, operation).next()?;
    Some(format!("{family}_{other}"))
}

//! Moves a boundary by one, or lets a sum wrap.

use mutanchor_records::Probe;
use mutanchor_syntax::{macro_name, range};
use syn::{BinOp, Expr, ExprBinary, ExprMethodCall, Macro};

use super::Scope;
use crate::analysis::conditions::tested_arguments;
use crate::analysis::declarations::{Ty, is_wide};
use crate::analysis::walk::Site;
use crate::candidate::{Candidate, Explanation, INSTRUCTION};
use crate::catalogue::{COMPARISON_FLIP, UNCHECKED_MATH};
use crate::redundancy::sums;

/// Division is not here: it wraps only for `MIN / -1`, and by zero it fails either way.
const WRAPPING_OPERATIONS: [&str; 4] = ["add", "sub", "mul", "pow"];

pub fn mutate(scope: &Scope, site: Site) -> Option<Candidate> {
    match site {
        Site::Expression(Expr::Binary(comparison)) => flip_operator(scope, comparison),
        // This comes before its condition, so its mutant is the one that is kept.
        Site::Expression(Expr::If(branch)) => {
            let Expr::Binary(comparison) = &*branch.cond else { return None };
            let redundancy = sums::of_boundary(scope.program, scope.locals, branch, comparison)?;
            Some(flip_operator(scope, comparison)?.unless(|| Some(redundancy)))
        }
        Site::Macro(call) => flip_macro(scope, call),
        Site::Expression(whole @ Expr::MethodCall(call)) => wrap(scope, whole, call),
        Site::Expression(whole @ Expr::Try(attempt)) => match &*attempt.expr {
            Expr::MethodCall(call) => wrap(scope, whole, call),
            _ => None,
        },
        _ => None,
    }
}

fn flip_operator(scope: &Scope, comparison: &ExprBinary) -> Option<Candidate> {
    let (from, to) = match comparison.op {
        BinOp::Lt(_) => ("<", "<="),
        BinOp::Le(_) => ("<=", "<"),
        BinOp::Gt(_) => (">", ">="),
        BinOp::Ge(_) => (">=", ">"),
        _ => return None,
    };
    let sides = [&*comparison.left, &*comparison.right];
    Some(flip(scope, comparison, with_operator(scope, comparison, to), [from, to], sides))
}

pub fn with_operator(scope: &Scope, binary: &ExprBinary, operator: &str) -> String {
    let place = scope.place;
    let text = place.text_with(binary, &binary.op, operator);
    // After `as T`, a `<` would open generic arguments.
    match operator == "<" && syn::parse_str::<Expr>(&text).is_err() {
        true => format!("({}) < {}", place.text(&binary.left), place.text(&binary.right)),
        false => text,
    }
}

fn flip_macro(scope: &Scope, call: &Macro) -> Option<Candidate> {
    let [from, to] = match macro_name(call).as_str() {
        "require_gt" => ["require_gt", "require_gte"],
        "require_gte" => ["require_gte", "require_gt"],
        _ => return None,
    };
    let [left, right] = &tested_arguments(call, &[])?[..] else { return None };
    let flipped = scope.place.text_with(call, call.path.segments.last()?, to);
    Some(flip(scope, call, flipped, [from, to], [left, right]))
}

fn flip(
    scope: &Scope,
    node: &impl syn::spanned::Spanned,
    flipped: String,
    [from, to]: [&str; 2],
    sides: [&Expr; 2],
) -> Candidate {
    let place = scope.place;
    let probe = scope.probe_if_pure(&sides, || {
        Probe::When(format!("({}) == ({})", place.text(sides[0]), place.text(sides[1])))
    });
    let boundary = format!("{} is exactly {}", place.quote(sides[0]), place.quote(sides[1]));
    let explanation = Explanation {
        description: format!("`{from}` becomes `{to}`."),
        attack: format!(
            "When {boundary}, {INSTRUCTION} goes the wrong way: it lets through what it should refuse, or the reverse."
        ),
        missing_test: format!(
            "Add a test that calls {INSTRUCTION} when {boundary}, and checks the result."
        ),
    };
    COMPARISON_FLIP.plant([place.change(range(node), flipped, probe)], explanation)
}

/// `whole` is the call, or the call and its `?`.
fn wrap(scope: &Scope, whole: &Expr, call: &ExprMethodCall) -> Option<Candidate> {
    let (place, method) = (scope.place, call.method.to_string());
    let (family, operation) = method
        .split_once('_')
        .filter(|(_, operation)| WRAPPING_OPERATIONS.contains(operation) && call.args.len() == 1)?;
    let with = |family: &str| place.text_with(call, &call.method, &format!("{family}_{operation}"));
    let overflows =
        || scope.probe_if_pure(&[whole], || Probe::When(format!("{}.is_none()", with("checked"))));
    let wrapping = match scope.locals.value(&call.receiver).ty.core() {
        // The `uint` crate's wide integers have no `wrapping_` methods.
        Ty::Named(name) if is_wide(name) => format!("{}.0", with("overflowing")),
        ty @ Ty::Named(_) if ty.integer().is_none() => return None,
        // Only a trait's method can be called on an integer whose type is still open.
        Ty::Literal if family == "safe" => {
            let other = scope.locals.value(&call.args[0]).ty;
            let (receiver, argument) = (place.text(&call.receiver), place.text(&call.args[0]));
            format!("{}::wrapping_{operation}({receiver}, {argument})", other.integer()?.name)
        }
        _ => with("wrapping"),
    };
    let (replacement, probe) = match (family, whole) {
        ("checked", Expr::MethodCall(_)) => (format!("Some({wrapping})"), overflows()),
        ("saturating", Expr::MethodCall(_)) => (wrapping, overflows()),
        // These are a project's own, so their error type is unknown, and so is what else they do.
        ("safe", Expr::Try(_)) => (wrapping, Probe::Reached),
        _ => return None,
    };
    let (sum, wraps) =
        (place.quote(call), if operation == "sub" { "goes below zero" } else { "overflows" });
    let explanation = Explanation {
        description: format!("`{method}` wraps around."),
        attack: format!(
            "An attacker who makes {sum} wrap in {INSTRUCTION} turns a small amount into a huge one, or the reverse."
        ),
        missing_test: format!(
            "Add a test that calls {INSTRUCTION} so that {sum} {wraps}, and checks the result."
        ),
    };
    let wrapped =
        UNCHECKED_MATH.plant([place.change(range(whole), replacement, probe)], explanation);
    Some(wrapped.unless(|| sums::of_wrapping(scope.program, place, scope.locals, call, operation)))
}

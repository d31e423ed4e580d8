//! Lets a checked conversion truncate.

use mutanchor_records::Probe;
use mutanchor_syntax::{Function, normalized, range};
use syn::{Expr, Stmt};

use super::Scope;
use crate::analysis::declarations::Ty;
use crate::analysis::results::{fallible_result, is_last};
use crate::candidate::{Candidate, Explanation, INSTRUCTION};
use crate::catalogue::UNCHECKED_CAST;
use crate::redundancy::{Redundancy, masks};

/// The value that is converted, and the type if it is named, in a conversion and what it does with the error.
fn conversion(expression: &Expr) -> Option<(&Expr, Option<String>)> {
    match expression {
        Expr::MethodCall(call) if call.method == "try_into" || call.method == "safe_cast" => {
            Some((&call.receiver, None))
        }
        Expr::MethodCall(call)
            if ["map_err", "ok", "ok_or", "ok_or_else"].iter().any(|name| call.method == name) =>
        {
            conversion(&call.receiver)
        }
        Expr::Call(call) => {
            let target = normalized(&call.func).strip_suffix(" :: try_from")?.to_owned();
            Ty::named(&target).integer()?;
            Some((call.args.first()?, Some(target)))
        }
        _ => None,
    }
}

pub fn mutate(scope: &Scope, expression: &Expr) -> Option<Candidate> {
    let (value, target) = match expression {
        Expr::Try(attempt) => conversion(&attempt.expr)?,
        Expr::MethodCall(call) if call.method == "unwrap" || call.method == "expect" => {
            conversion(&call.receiver)?
        }
        _ => return None,
    };
    let target = target.unwrap_or_else(|| "_".into());
    plant(
        scope,
        expression,
        value,
        &target,
        format!("({} as {target})", scope.place.operand(value)),
    )
}

/// A function that ends in a conversion returns its error as it is.
pub fn at_end(scope: &Scope, function: &Function, statement: &Stmt) -> Option<Candidate> {
    let (Stmt::Expr(expression, None), true) = (statement, is_last(function, statement)) else {
        return None;
    };
    let ((value, _), (wrapper, result)) = (conversion(expression)?, fallible_result(function)?);
    let result = scope.locals.read(result);
    let target = result.integer()?.name;
    plant(
        scope,
        expression,
        value,
        target,
        format!("{wrapper}({} as {target})", scope.place.operand(value)),
    )
}

fn plant(
    scope: &Scope,
    whole: &Expr,
    value: &Expr,
    target: &str,
    cast: String,
) -> Option<Candidate> {
    let (place, source, declared) =
        (scope.place, scope.locals.value(value), &scope.program.declared);
    // `as` takes only primitives. Without a named target, the result may be an enum or an array.
    let is_castable = match &source.ty {
        Ty::Unknown => target != "_" && !declared.has_wide_integers,
        ty => ty.integer().is_some_and(|integer| target != "_" || integer.bits >= 64),
    };
    if !is_castable {
        return None;
    }
    let probe = match cast.starts_with('(') {
        // A conversion that fails never gets to its probe.
        true => Probe::When("false".into()),
        false => scope.probe_if_pure(&[value], || {
            Probe::When(format!("{target}::try_from({}).is_err()", place.text(value)))
        }),
    };
    let converted = place.quote(value);
    let explanation = Explanation::new(
        format!("{converted} is truncated, not checked."),
        format!(
            "An attacker who makes {converted} too large in {INSTRUCTION} has it counted as a small number."
        ),
        &format!(" so that {converted} does not fit its new type, and expects an error"),
    );
    let fits = source.bits().is_some() && source.bits() <= Ty::named(target).room();
    let truncating = UNCHECKED_CAST.plant([place.change(range(whole), cast, probe)], explanation);
    let fitting = || fits.then(|| Redundancy::Equivalent("Every value of its type fits.".into()));
    Some(truncating.unless(fitting).unless(|| masks::of_clock(value)))
}

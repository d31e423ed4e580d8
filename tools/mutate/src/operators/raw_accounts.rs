//! Weakens code that handles an account's bytes by itself.

use mutanchor_records::Probe;
use mutanchor_syntax::{normalized, range};
use syn::{Expr, ExprCall};

use super::Scope;
use super::lifecycle::stale_bytes;
use crate::candidate::{Candidate, Explanation, INSTRUCTION};
use crate::catalogue::{DISCRIMINATOR_REMOVAL, REALLOC_CHECK_DROP};

/// SPL's accounts have no discriminator, so for them the two ways to read are the same.
const WITHOUT_DISCRIMINATOR: [&str; 2] = ["TokenAccount", "Mint"];

pub fn mutate(scope: &Scope, expression: &Expr) -> Option<Candidate> {
    match expression {
        Expr::Call(call) => unchecked_read(scope, call),
        Expr::MethodCall(call)
            if call.method == "realloc"
                && call.args.len() == 2
                && normalized(&call.args[1]) == "true" =>
        {
            let change = scope.place.change(range(&call.args[1]), "false", Probe::Reached);
            Some(
                REALLOC_CHECK_DROP.plant([change], stale_bytes(&scope.place.quote(&call.receiver))),
            )
        }
        _ => None,
    }
}

fn unchecked_read(scope: &Scope, call: &ExprCall) -> Option<Candidate> {
    let Expr::Path(function) = &*call.func else { return None };
    let mut names = function.path.segments.iter().rev().map(|segment| &segment.ident);
    let (method, owner) = (names.next()?, names.next()?);
    let checks = method == "try_deserialize"
        || (method == "try_from" && (owner == "Account" || owner == "InterfaceAccount"));
    if !checks || normalized(function).split(' ').any(|name| WITHOUT_DISCRIMINATOR.contains(&name))
    {
        return None;
    }
    let read = scope.place.quote(call);
    let explanation = Explanation {
        description: format!("`{owner}::{method}` no longer checks the discriminator."),
        attack: format!(
            "An attacker can give {INSTRUCTION} another type of account, whose bytes {read} then trusts."
        ),
        missing_test: format!(
            "Add a test that calls {INSTRUCTION} with another type of account there, and expects AccountDiscriminatorMismatch."
        ),
    };
    Some(DISCRIMINATOR_REMOVAL.plant(
        [scope.place.change(range(method), format!("{method}_unchecked"), Probe::Reached)],
        explanation,
    ))
}

//! Drops one clause of a check, so that it refuses less.

use mutanchor_records::Probe;
use mutanchor_syntax::{binds, range};
use syn::Expr;

use super::Scope;
use crate::analysis::conditions::{joins, peeled};
use crate::candidate::{Candidate, Explanation, INSTRUCTION};
use crate::catalogue::GUARD_CLAUSE_DROP;
use crate::redundancy::equalities;

/// `holds` is the value that the check wants its condition to have.
pub fn weaken(scope: &Scope, condition: &Expr, holds: bool, error: &str) -> Vec<Candidate> {
    let (condition, holds) = peeled(condition, holds);
    let inside = |part, holds| weaken(scope, part, holds, error);
    match condition {
        _ if binds(condition) => Vec::new(),
        Expr::Binary(chain) if joins(chain.op, holds) => {
            let parts = links(condition, holds);
            let dropped = (0..parts.len())
                .map(|index| without(scope, condition, &parts, index, holds, error));
            dropped.chain(parts.iter().flat_map(|part| inside(part, holds))).collect()
        }
        // Dropping one of these alternatives would refuse more.
        Expr::Binary(chain) if joins(chain.op, !holds) => {
            [&chain.left, &chain.right].into_iter().flat_map(|part| inside(part, holds)).collect()
        }
        _ => Vec::new(),
    }
}

fn links(chain: &Expr, holds: bool) -> Vec<&Expr> {
    match chain {
        Expr::Binary(both) if joins(both.op, holds) => {
            [links(&both.left, holds), vec![&*both.right]].concat()
        }
        _ => vec![chain],
    }
}

fn without(
    scope: &Scope,
    chain: &Expr,
    parts: &[&Expr],
    index: usize,
    holds: bool,
    error: &str,
) -> Candidate {
    let (place, clause) = (scope.place, parts[index]);
    let kept = parts
        .iter()
        .enumerate()
        .filter(|(other, _)| *other != index)
        .map(|(_, part)| place.text(part));
    let kept = Vec::from_iter(kept).join(if holds { " && " } else { " || " });
    // Earlier clauses may be what makes this one safe to work out.
    let probe = scope.probe_if_pure(&parts[..=index], || {
        let has = |(other, part): (usize, &&Expr)| {
            format!("{}({})", if (other == index) == holds { "!" } else { "" }, place.text(part))
        };
        Probe::FailsWhen(Vec::from_iter(parts[..=index].iter().enumerate().map(has)).join(" && "))
    });
    let refused = format!("{} {}", place.quote(clause), if holds { "is false" } else { "holds" });
    let explanation = Explanation::new(
        format!("The check no longer tests {}.", place.quote(clause)),
        format!("An attacker can call {INSTRUCTION} when {refused}."),
        &format!(" when {refused} and the rest of the check passes, and expects {error}"),
    );
    // A constraint's own clauses are among the facts that would be said to imply it.
    let in_function = !scope
        .program
        .declared
        .accounts
        .contains(place.name.rsplit("::").next().unwrap_or_default());
    GUARD_CLAUSE_DROP.plant([place.change(range(chain), kept, probe)], explanation).unless(|| {
        equalities::of_guard(scope.program, place, scope.locals, clause, holds)
            .filter(|_| in_function)
    })
}

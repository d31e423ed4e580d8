//! Stores, checks or signs with a wrong bump.

use mutanchor_records::Probe;
use mutanchor_syntax::range;
use syn::{Expr, Member};

use super::Scope;
use super::seeds::bump_in;
use crate::analysis::accounts::Account;
use crate::candidate::{Candidate, Explanation, INSTRUCTION};
use crate::catalogue::BUMP_MISMATCH;

pub fn checked(scope: &Scope, account: &Account) -> Option<Candidate> {
    let (name, bump) = (&account.name, account.get("bump")?.value.as_ref()?);
    let explanation = Explanation {
        description: format!("`{name}` is checked against the wrong bump."),
        attack: format!(
            "{INSTRUCTION} refuses the real `{name}`, and accepts a second address that an attacker may hold."
        ),
        missing_test: format!("Add a test in which {INSTRUCTION} succeeds with the real `{name}`."),
    };
    Some(off_by_one(scope, bump, "", explanation).one_of(format!("checked {name}")))
}

pub fn stored_or_signed(scope: &Scope, expression: &Expr) -> Vec<Candidate> {
    let is_bump = |member: &Member| matches!(member, Member::Named(name) if name.to_string().split('_').any(|word| word == "bump"));
    let stored = |bump: &Expr, prefix: &str| {
        let explanation = Explanation {
            description: format!("A wrong bump is stored in place of {}.", scope.place.quote(bump)),
            attack: format!(
                "The account that {INSTRUCTION} writes can no longer prove its address or sign, which locks what it holds."
            ),
            missing_test: format!(
                "Add a test that calls {INSTRUCTION}, then checks the stored bump or uses the account."
            ),
        };
        off_by_one(scope, bump, prefix, explanation)
    };
    let signed = |bump: &Expr| {
        let explanation = Explanation {
            description: format!(
                "An address is derived with a wrong bump in place of {}.",
                scope.place.quote(bump)
            ),
            attack: format!(
                "{INSTRUCTION} signs for, or checks, another address than the account's, which locks what it holds."
            ),
            missing_test: format!("Add a test in which {INSTRUCTION} gets this far and succeeds."),
        };
        off_by_one(scope, bump, "", explanation)
            .one_of(format!("signed {}", scope.place.quote(bump)))
    };
    match expression {
        Expr::Assign(assign)
            if matches!(&*assign.left, Expr::Field(field) if is_bump(&field.member))
                && is_scalar(&assign.right) =>
        {
            vec![stored(&assign.right, "")]
        }
        Expr::Struct(literal) => {
            let fields = literal
                .fields
                .iter()
                .filter(|field| is_bump(&field.member) && is_scalar(&field.expr));
            let label = |field: &syn::FieldValue| {
                if field.colon_token.is_none() {
                    format!("{}: ", scope.place.text(&field.member))
                } else {
                    String::new()
                }
            };
            fields.map(|field| stored(&field.expr, &label(field))).collect()
        }
        Expr::Array(seeds) => Vec::from_iter(seeds.elems.last().and_then(bump_in).map(signed)),
        _ => Vec::new(),
    }
}

/// A literal is a placeholder, and `[bump]` has no `wrapping_add`.
fn is_scalar(value: &Expr) -> bool {
    !matches!(value, Expr::Lit(_) | Expr::Array(_) | Expr::Repeat(_) | Expr::Call(_))
}

fn off_by_one(scope: &Scope, bump: &Expr, prefix: &str, explanation: Explanation) -> Candidate {
    let text = scope.place.text(bump);
    let replacement = match bump {
        Expr::Path(_) | Expr::Field(_) | Expr::MethodCall(_) | Expr::Index(_) | Expr::Try(_) => {
            format!("{prefix}{text}.wrapping_add(1)")
        }
        _ => format!("{prefix}u8::wrapping_add({text}, 1)"),
    };
    BUMP_MISMATCH.plant([scope.place.change(range(bump), replacement, Probe::Reached)], explanation)
}

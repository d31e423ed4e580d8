//! Skips a call to another program, or sends a transfer the wrong way.

use mutanchor_syntax::{Function, normalized};
use syn::{Expr, FieldValue, Stmt};

use super::Scope;
use crate::analysis::called;
use crate::analysis::results::{is_last, returns_nothing};
use crate::analysis::usage::is_cpi;
use crate::candidate::{Candidate, Explanation, INSTRUCTION};
use crate::catalogue::{CPI_ACCOUNT_SWAP, CPI_DROP};

/// The name of the function, if an expression is a CPI or a call of a helper that makes one.
pub fn callee(scope: &Scope, expression: &Expr) -> Option<String> {
    let (name, _) = called(expression)?;
    match expression {
        Expr::MethodCall(call) if name == "map_err" => callee(scope, &call.receiver),
        _ => (is_cpi(expression, scope.locals) || scope.program.usage.cpi_helpers.contains(&name))
            .then_some(name),
    }
}

/// Discarding its result would change nothing, since a failed CPI ends the transaction.
pub fn skip(scope: &Scope, function: &Function, statement: &Stmt) -> Option<Candidate> {
    let (name, change) = match statement {
        Stmt::Expr(Expr::Try(attempt), Some(_)) => {
            (callee(scope, &attempt.expr)?, scope.place.replace(statement, ""))
        }
        Stmt::Expr(result, None) if is_last(function, statement) && returns_nothing(function) => {
            (callee(scope, result)?, scope.place.replace(result, "Ok(())"))
        }
        _ => return None,
    };
    let explanation = Explanation::new(
        format!("`{name}` is not called."),
        format!(
            "{INSTRUCTION} succeeds without its call to `{name}`, so what it records did not happen."
        ),
        &format!(", and checks what `{name}` changes"),
    );
    Some(CPI_DROP.plant([change], explanation))
}

pub fn reverse(scope: &Scope, expression: &Expr) -> Option<Candidate> {
    let place = scope.place;
    let (sides, labels) = match expression {
        Expr::Struct(literal) if normalized(&literal.path).contains("Transfer") => {
            let field =
                |name: &str| literal.fields.iter().find(|field| normalized(&field.member) == name);
            let fields =
                [field("from").or(field("source"))?, field("to").or(field("destination"))?];
            let label = |field: &FieldValue| match field.colon_token {
                Some(_) => String::new(),
                None => format!("{}: ", place.text(&field.member)),
            };
            (fields.map(|field| &field.expr), fields.map(label))
        }
        Expr::Call(call) if normalized(&call.func).ends_with("system_instruction :: transfer") => {
            ([call.args.get(0)?, call.args.get(1)?], Default::default())
        }
        _ => return None,
    };
    let changes = [0, 1]
        .map(|side| place.replace(sides[side], labels[side].clone() + place.text(sides[1 - side])));
    let [from, to] = sides.map(|side| place.quote(side).replace(".to_account_info()", ""));
    let explanation = Explanation::new(
        format!("{from} and {to} change places in a transfer."),
        format!("{INSTRUCTION} pays {from} out of {to}."),
        &format!(", and checks the balances of {from} and {to}"),
    );
    Some(CPI_ACCOUNT_SWAP.plant(changes, explanation))
}

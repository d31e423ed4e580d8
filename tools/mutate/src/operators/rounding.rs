//! Rounds the other way.

use mutanchor_records::Probe;
use mutanchor_syntax::{last_name, qualifier, range};
use syn::{BinOp, Expr, Ident, Item, UseTree};

use super::{Scope, counterparts};
use crate::candidate::{Candidate, Change, Explanation, INSTRUCTION, Place};
use crate::catalogue::ROUNDING_FLIP;

/// The variants of an enum whose name has "Round" in it.
const DIRECTIONS: [[&str; 2]; 4] =
    [["Up", "Down"], ["Ceiling", "Floor"], ["Ceil", "Floor"], ["RoundUp", "RoundDown"]];
/// Words in the names of functions that come in pairs.
const WORDS: [[&str; 2]; 4] = [
    ["ceil", "floor"],
    ["round_up", "round_down"],
    ["rounding_up", "rounding_down"],
    ["_ceil", ""],
];

pub fn mutate(scope: &Scope, expression: &Expr) -> Option<Candidate> {
    let place = scope.place;
    let is_unsigned = |value: &Expr| {
        scope.locals.value(value).ty.integer().is_some_and(|integer| !integer.is_signed)
    };
    let when_inexact = |text: String, dividend: &Expr, divisor: &Expr| {
        let condition = || {
            format!("{}.checked_rem({}) != Some(0)", place.operand(dividend), place.text(divisor))
        };
        let is_known = is_unsigned(dividend);
        let probe = scope.probe_if_pure(&[dividend, divisor], || {
            if is_known { Probe::When(condition()) } else { Probe::Reached }
        });
        place.change(range(expression), text, probe)
    };
    let change = match expression {
        Expr::MethodCall(call) if call.method == "div_ceil" && call.args.len() == 1 => {
            let floor =
                format!("({} / {})", place.text(&call.receiver), place.operand(&call.args[0]));
            when_inexact(floor, &call.receiver, &call.args[0])
        }
        Expr::MethodCall(call)
            if call.method == "checked_div"
                && call.args.len() == 1
                && is_unsigned(&call.receiver) =>
        {
            let (dividend, divisor) = (place.text(&call.receiver), place.text(&call.args[0]));
            // Dividing by zero still gives `None`.
            let ceiling = format!("{}.map(|_| {dividend}.div_ceil({divisor}))", place.text(call));
            let is_repeatable = [&*call.receiver, &call.args[0]]
                .iter()
                .all(|part| scope.program.purity.holds_for(part));
            match is_repeatable && !ceiling.contains('?') {
                true => when_inexact(ceiling, &call.receiver, &call.args[0]),
                false => when_inexact(
                    format!("Some({dividend}.div_ceil({divisor}))"),
                    &call.receiver,
                    &call.args[0],
                ),
            }
        }
        Expr::Try(attempt) => match &*attempt.expr {
            Expr::MethodCall(call)
                if call.method == "safe_div"
                    && call.args.len() == 1
                    && is_unsigned(&call.receiver) =>
            {
                place.replace(expression, place.text_with(call, &call.method, "div_ceil"))
            }
            _ => return None,
        },
        Expr::Binary(division)
            if matches!(division.op, BinOp::Div(_)) && is_unsigned(&division.left) =>
        {
            let ceiling = format!(
                "{}.div_ceil({})",
                place.operand(&division.left),
                place.text(&division.right)
            );
            when_inexact(ceiling, &division.left, &division.right)
        }
        Expr::MethodCall(call) => {
            let owner = scope.locals.value(&call.receiver).ty;
            other_function(scope, &call.method, Some(owner.name().unwrap_or_default()))?
        }
        Expr::Call(call) => {
            let Expr::Path(path) = &*call.func else { return None };
            let mut change = other_function(scope, &path.path.segments.last()?.ident, None)?;
            // Its counterpart may not be imported.
            if let Some(module) = path.path.get_ident().and_then(|name| imported_from(place, name))
            {
                change.edit.replacement.insert_str(0, &module);
            }
            change
        }
        Expr::Path(path) if qualifier(&path.path).contains("Round") => {
            let name = last_name(&path.path);
            let others = counterparts(&DIRECTIONS, &name);
            let mut declared =
                others.filter(|other| scope.program.declared.variants.contains(*other));
            place.replace(
                expression,
                place.text_with(path, path.path.segments.last()?, declared.next()?),
            )
        }
        _ => return None,
    };
    let result = place.quote(expression);
    let explanation = Explanation::new(
        format!("{result} rounds the other way."),
        format!(
            "Rounding in {INSTRUCTION} favours the other side, and an attacker who repeats the call collects the difference."
        ),
        &format!(" with amounts that leave a remainder at {result}, and checks the exact result"),
    );
    Some(ROUNDING_FLIP.plant([change], explanation))
}

/// A float has both; any other function needs a counterpart in the crate.
fn other_function(scope: &Scope, name: &Ident, owner: Option<&str>) -> Option<Change> {
    let (old, declared) = (name.to_string(), &scope.program.declared);
    let pairs = WORDS.iter().flat_map(|[up, down]| [(up, down), (down, up)]);
    let mut others = pairs
        .filter(|(from, _)| !from.is_empty() && old.contains(**from))
        .map(|(from, to)| old.replace(from, to));
    let is_builtin = owner.is_some() && (old == "ceil" || old == "floor");
    others
        .find(|new| is_builtin || declared.are_alike(&old, new))
        .map(|new| scope.place.replace(name, new))
}

/// The path before a name in the file's `use` of it.
fn imported_from(place: &Place, name: &Ident) -> Option<String> {
    fn search(tree: &UseTree, name: &Ident) -> Option<String> {
        match tree {
            UseTree::Path(path) => Some(format!("{}::{}", path.ident, search(&path.tree, name)?)),
            UseTree::Group(group) => group.items.iter().find_map(|tree| search(tree, name)),
            UseTree::Name(leaf) => (leaf.ident == *name).then(String::new),
            _ => None,
        }
    }
    place.file.syntax.items.iter().find_map(|item| match item {
        Item::Use(import) => search(&import.tree, name),
        _ => None,
    })
}

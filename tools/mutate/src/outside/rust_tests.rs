//! The steps that can be removed from a Rust test.

use mutanchor_languages::Removal;
use mutanchor_syntax::{Function, has_attribute, range};
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Stmt};

use crate::analysis::called;
use crate::catalogue::{REMOVE_TEST_CALL, REMOVE_TEST_STATEMENT};

const TEST_ATTRIBUTES: [&str; 3] = ["test", "rstest", "test_case"];
/// A call with one of these words in its name asserts, waits or logs.
const LEFT_ALONE: [&str; 17] = [
    "assert",
    "check",
    "ensure",
    "expect",
    "must",
    "should",
    "validate",
    "verify",
    "err",
    "sleep",
    "wait",
    "confirm",
    "blockhash",
    "log",
    "logger",
    "print",
    "drop",
];
/// A call that is to fail needs no funds, so a test of one nearly always passes without these.
const FUNDING: [&str; 2] = ["airdrop", "mint_to"];
/// Nor does a call that is too early need the wait, which matters only if the test accepts any error.
const CLOCK: [&str; 5] = ["advance", "clock", "sysvar", "time", "warp"];
const NAMING_AN_ERROR: [&str; 3] = ["Error::", "ErrorCode::", ".contains("];
/// Builder methods, other than `with_*`, which return what they are called on. Without any other, a chain may not compile.
const BUILDING: [&str; 6] =
    ["args", "instruction", "payer", "remaining_accounts", "signer", "signers"];

/// None unless the function is a test.
pub fn removals(function: &Function) -> Vec<Removal> {
    let is_test = TEST_ATTRIBUTES.iter().any(|name| has_attribute(function.attributes, name));
    let test = [&function.module.path[..], &[function.name()]].concat();
    let mut steps = Steps { test, found: Vec::new(), names_its_error: false };
    if is_test && !has_attribute(function.attributes, "ignore") {
        // Nothing comes after the last statement that could miss it.
        let is_step = |statement: &Stmt| !matches!(statement, Stmt::Expr(Expr::Call(_), None) if returns(function));
        let last = function.body.stmts.iter().rposition(is_step).unwrap_or(0);
        let conclusion =
            function.body.stmts.get(last).map_or("", |last| function.module.file.text_of(last));
        steps.names_its_error = NAMING_AN_ERROR.iter().any(|sign| conclusion.contains(sign));
        function.body.stmts[..last].iter().for_each(|statement| steps.visit_stmt(statement));
    }
    steps.found
}

fn returns(function: &Function) -> bool {
    function.signature.output != syn::ReturnType::Default
}

/// Whether any link of a chain of calls has such a name.
fn calls(expression: &Expr, is_such: &dyn Fn(&str) -> bool) -> bool {
    called(expression).is_some_and(|(name, _)| is_such(&name))
        || inner(expression).is_some_and(|inner| calls(inner, is_such))
}

fn has_word(name: &str, words: &[&str]) -> bool {
    name.split('_').any(|word| words.contains(&word))
}

fn inner(expression: &Expr) -> Option<&Expr> {
    match expression {
        Expr::MethodCall(call) => Some(&call.receiver),
        Expr::Try(tried) => Some(&tried.expr),
        Expr::Await(awaited) => Some(&awaited.base),
        _ => None,
    }
}

fn is_action(expression: &Expr) -> bool {
    match expression {
        Expr::Call(_) | Expr::MethodCall(_) | Expr::Try(_) | Expr::Await(_) => true,
        // A plain variable may have no other value.
        Expr::Assign(assignment) => !matches!(*assignment.left, Expr::Path(_) | Expr::Tuple(_)),
        Expr::Binary(binary) => {
            matches!(binary.op, BinOp::AddAssign(_) | BinOp::SubAssign(_) | BinOp::BitXorAssign(_))
        }
        _ => false,
    }
}

struct Steps {
    test: Vec<String>,
    found: Vec<Removal>,
    names_its_error: bool,
}

impl Steps {
    fn leaves_alone(&self, name: &str) -> bool {
        // These two only unwrap.
        !["expect", "map_err"].contains(&name) && has_word(name, &LEFT_ALONE)
            || FUNDING.iter().any(|funding| name.contains(funding))
            || self.names_its_error && has_word(name, &CLOCK)
    }

    fn add(&mut self, operator: &'static str, span: std::ops::Range<usize>, canary: &'static str) {
        self.found.push(Removal {
            operator,
            span,
            replacement: String::new(),
            test: self.test.clone(),
            canary,
        });
    }
}

impl<'ast> Visit<'ast> for Steps {
    fn visit_stmt(&mut self, statement: &'ast Stmt) {
        match statement {
            Stmt::Item(_) => return,
            Stmt::Expr(expression, _) if calls(expression, &|name| self.leaves_alone(name)) => {
                return;
            }
            Stmt::Expr(expression, Some(_)) if is_action(expression) => self.add(
                REMOVE_TEST_STATEMENT.id,
                range(statement),
                "if true { std::process::exit(1) }",
            ),
            _ => {}
        }
        visit::visit_stmt(self, statement);
    }

    fn visit_expr_method_call(&mut self, call: &'ast syn::ExprMethodCall) {
        visit::visit_expr_method_call(self, call);
        let name = call.method.to_string();
        let is_building = name.starts_with("with_") || BUILDING.contains(&name.as_str());
        if is_building
            && !call.args.is_empty()
            && matches!(*call.receiver, Expr::Call(_) | Expr::MethodCall(_))
        {
            self.add(REMOVE_TEST_CALL.id, range(&call.dot_token).start..range(call).end, "");
        }
    }
}

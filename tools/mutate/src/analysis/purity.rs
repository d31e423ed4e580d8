//! Whether code can have side effects. When in doubt, it can.
//!
//! A test is skipped when a pure check passes in it, so a wrong "pure" would hide a kill.

use std::cell::RefCell;
use std::collections::HashMap;

use mutanchor_syntax::{Function, get_parameter_type, last_name, macro_arguments, macro_name};
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Macro};

/// Functions and methods of std, Solana and Anchor that only read.
const READERS: &str = "abs abs_diff and_then borrow bytes chars clone cloned cmp contains contains_key copied \
    create_program_address data_is_empty data_len default deref ends_with eq err expect find_program_address first from \
    ge get get_lamports gt id into iter key lamports last le len load lt map_err map_or max min minimum_balance ne ok ok_or \
    ok_or_else pow safe_add safe_div safe_mul safe_sub size_of starts_with trim try_borrow_data try_data_len try_from try_into unwrap unwrap_or unwrap_or_default";
const READER_PREFIXES: [&str; 6] = ["is_", "to_", "as_", "checked_", "saturating_", "wrapping_"];
/// These advance an iterator, which is harmless when it is a temporary.
const CONSUMERS: [&str; 8] = ["all", "any", "count", "filter", "find", "map", "position", "sum"];
const PURE_MACROS: &str = "assert assert_eq assert_ne err error pubkey require require_eq require_gt require_gte \
    require_keys_eq require_keys_neq require_neq";

pub struct Purity<'a> {
    /// The crate's functions by name alone: a call may be to any of them.
    functions: HashMap<String, Vec<Function<'a>>>,
    known: RefCell<HashMap<String, bool>>,
}

impl<'a> Purity<'a> {
    pub fn of(functions: &[Function<'a>]) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for function in functions.iter().filter(|function| !function.module.is_program) {
            by_name.entry(function.name()).or_default().push(*function);
        }
        Self { functions: by_name, known: RefCell::default() }
    }

    pub fn holds_for(&self, expression: &Expr) -> bool {
        self.check(|effects| effects.visit_expr(expression))
    }

    pub fn holds_for_macro(&self, call: &Macro) -> bool {
        self.check(|effects| effects.visit_macro(call))
    }

    fn check(&self, walk: impl FnOnce(&mut Effects)) -> bool {
        let mut effects = Effects { purity: self, pure: true };
        walk(&mut effects);
        effects.pure
    }

    /// `None` if the crate has no function of this name.
    fn of_own(&self, name: &str) -> Option<bool> {
        let functions = self.functions.get(name)?;
        if let Some(known) = self.known.borrow().get(name) {
            return Some(*known);
        }
        // A recursive call finds this, and ends there.
        self.known.borrow_mut().insert(name.into(), false);
        let pure = functions.iter().all(|function| {
            self.check(|effects| {
                effects.visit_signature(function.signature);
                effects.visit_block(function.body);
            })
        });
        self.known.borrow_mut().insert(name.into(), pure);
        Some(pure)
    }

    fn of_call(&self, name: &str) -> bool {
        let is_constructor = name.starts_with(char::is_uppercase);
        let is_reader = || {
            READERS.split(' ').any(|reader| reader == name)
                || READER_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        };
        // The name of a function of this crate may also be another crate's, such as `transfer`.
        let is_check = || {
            ["validate", "verify", "check", "assert", "ensure", "require", "has_", "can_"]
                .iter()
                .any(|prefix| name.starts_with(prefix))
        };
        match self.of_own(name) {
            Some(pure) => pure && (is_reader() || is_check()),
            None => is_constructor || is_reader(),
        }
    }
}

struct Effects<'a> {
    purity: &'a Purity<'a>,
    pure: bool,
}

impl<'ast> Visit<'ast> for Effects<'_> {
    fn visit_expr(&mut self, expression: &'ast Expr) {
        self.pure &= match expression {
            Expr::Assign(_) | Expr::Unsafe(_) | Expr::Verbatim(_) => false,
            Expr::Binary(binary) => !assigns(binary.op),
            Expr::Reference(reference) => reference.mutability.is_none(),
            Expr::Path(path) => self.purity.of_own(&last_name(&path.path)).unwrap_or(true),
            Expr::Call(call) => {
                matches!(&*call.func, Expr::Path(path) if self.purity.of_call(&last_name(&path.path)))
            }
            Expr::MethodCall(call) => {
                let name = call.method.to_string();
                let consumes_temporary = CONSUMERS.contains(&name.as_str())
                    && matches!(*call.receiver, Expr::MethodCall(_));
                self.purity.of_call(&name)
                    || (consumes_temporary && self.purity.of_own(&name).unwrap_or(true))
            }
            _ => true,
        };
        visit::visit_expr(self, expression);
    }

    fn visit_fn_arg(&mut self, parameter: &'ast syn::FnArg) {
        self.visit_type(&get_parameter_type(parameter));
    }

    fn visit_type_reference(&mut self, reference: &'ast syn::TypeReference) {
        self.pure &= reference.mutability.is_none();
        visit::visit_type_reference(self, reference);
    }

    fn visit_macro(&mut self, call: &'ast Macro) {
        let name = macro_name(call);
        match macro_arguments(call)
            .filter(|_| name == "matches" || PURE_MACROS.split(' ').any(|pure| pure == name))
        {
            Some(arguments) => arguments.iter().for_each(|argument| self.visit_expr(argument)),
            None => self.pure = false,
        }
    }
}

pub fn assigns(operator: BinOp) -> bool {
    use BinOp::*;
    matches!(
        operator,
        AddAssign(_)
            | SubAssign(_)
            | MulAssign(_)
            | DivAssign(_)
            | RemAssign(_)
            | BitXorAssign(_)
            | BitAndAssign(_)
            | BitOrAssign(_)
            | ShlAssign(_)
            | ShrAssign(_)
    )
}

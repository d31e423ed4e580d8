//! Walks the code that may be mutated, leaving out logging, error values and inactive `cfg`.

use std::mem;

use mutanchor_syntax::{Cfg, Function, macro_arguments, macro_name};
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, Macro, Stmt};

use super::conditions::{bounds, demand, statement_macro, tested_arguments};
use super::declarations::Ty;
use super::locals::Locals;
use super::values::Value;
use super::{Program, assignment, called};

/// Their arguments are errors, or an error's text.
const ERROR_CALLS: [&str; 5] = ["Err", "expect", "map_err", "ok_or", "ok_or_else"];

/// Something that an operator may change.
#[derive(Clone, Copy)]
pub enum Site<'a> {
    Statement(&'a Stmt),
    Expression(&'a Expr),
    /// A macro call, in the place of either.
    Macro(&'a Macro),
}

pub struct Walk<'a> {
    pub program: &'a Program<'a>,
    pub cfg: &'a Cfg,
    pub locals: Locals<'a>,
    pub found: &'a mut dyn FnMut(Site, &Locals),
}

pub fn is_logging(expression: &Expr) -> bool {
    called(expression).is_some_and(|(name, _)| name.starts_with("sol_log") || name == "log")
}

/// syn keeps a statement's attributes on its first expression.
fn attributes(statement: &Stmt) -> &[Attribute] {
    let mut expression = match statement {
        Stmt::Local(local) => return &local.attrs,
        Stmt::Macro(call) => return &call.attrs,
        Stmt::Item(syn::Item::Fn(function)) => return &function.attrs,
        Stmt::Item(_) => return &[],
        Stmt::Expr(expression, _) => expression,
    };
    macro_rules! of_variants {
        ($($variant:ident)*) => {
            loop {
                expression = match expression {
                    Expr::Assign(assign) if assign.attrs.is_empty() => &assign.left,
                    Expr::Binary(binary) if binary.attrs.is_empty() => &binary.left,
                    Expr::Cast(cast) if cast.attrs.is_empty() => &cast.expr,
                    $(Expr::$variant(inner) => return &inner.attrs,)*
                    _ => return &[],
                }
            }
        };
    }
    of_variants!(Array Assign Binary Block Break Call Cast Closure Continue Field ForLoop If Index Lit Loop Macro Match MethodCall Paren Path Reference Return Struct Try Tuple Unary Unsafe While)
}

impl<'a> Walk<'a> {
    pub fn function(
        program: &'a Program,
        function: &'a Function,
        found: &'a mut dyn FnMut(Site, &Locals),
    ) {
        let locals = Locals::of_function(&program.declared, function);
        Self { program, cfg: &function.module.cfg, locals, found }.visit_block(function.body);
    }

    /// Walks code that may not run, with variables and bounds of its own.
    fn branch(&mut self, walk: impl FnOnce(&mut Self)) {
        let (mark, bounds) = (self.locals.mark(), self.locals.bounds.clone());
        let was_conditional = mem::replace(&mut self.locals.is_conditional, true);
        walk(self);
        self.locals.forget_since(mark);
        (self.locals.bounds, self.locals.is_conditional) = (bounds, was_conditional);
    }

    fn assume(&mut self, condition: &Expr, holds: bool) {
        let known = bounds(condition, holds);
        if !known.is_empty() && self.program.purity.holds_for(condition) {
            self.locals.bounds.extend(known);
        }
    }

    /// Whether nothing changes while a statement is worked out, though an assignment may end it.
    fn is_quiet(&self, statement: &Stmt) -> bool {
        let purity = &self.program.purity;
        match (statement, statement_macro(statement)) {
            (_, Some(call)) => macro_name(call) == "msg" || purity.holds_for_macro(call),
            (Stmt::Local(local), _) => {
                local.init.as_ref().is_none_or(|init| purity.holds_for(&init.expr))
            }
            (Stmt::Expr(expression, _), _) => match assignment(expression) {
                Some((place, value)) => purity.holds_for(place) && purity.holds_for(value),
                None => purity.holds_for(expression),
            },
            _ => false,
        }
    }
}

impl<'ast> Visit<'ast> for Walk<'_> {
    fn visit_block(&mut self, block: &'ast syn::Block) {
        let (mark, bounds) = (self.locals.mark(), self.locals.bounds.clone());
        visit::visit_block(self, block);
        self.locals.forget_since(mark);
        self.locals.bounds.retain(|bound| bounds.contains(bound));
    }

    fn visit_stmt(&mut self, statement: &'ast Stmt) {
        if !self.cfg.includes(attributes(statement)) {
            return;
        }
        if !self.locals.bounds.is_empty() && !self.is_quiet(statement) {
            self.locals.bounds.clear();
        }
        (self.found)(Site::Statement(statement), &self.locals);
        visit::visit_stmt(self, statement);
        match statement {
            Stmt::Local(local) => {
                let deferred = || Value { is_deferred: true, ..Value::default() };
                let value =
                    local.init.as_ref().map_or_else(deferred, |init| self.locals.bound(&init.expr));
                self.locals.bind(&local.pat, value);
            }
            Stmt::Expr(expression, _) if assignment(expression).is_some() => {
                self.locals.bounds.clear()
            }
            _ => demand(statement)
                .into_iter()
                .for_each(|(condition, holds)| self.assume(&condition, holds)),
        }
    }

    fn visit_item_fn(&mut self, function: &'ast syn::ItemFn) {
        let mut inner = Locals::new(&self.program.declared);
        (inner.is_conditional, inner.in_closure) = (true, true);
        let outer = mem::replace(&mut self.locals, inner);
        self.visit_block(&function.block);
        self.locals = outer;
    }

    fn visit_field_value(&mut self, field: &'ast syn::FieldValue) {
        if self.cfg.includes(&field.attrs) {
            visit::visit_field_value(self, field);
        }
    }

    fn visit_expr(&mut self, expression: &'ast Expr) {
        if is_logging(expression) {
            return;
        }
        (self.found)(Site::Expression(expression), &self.locals);
        let takes_error =
            called(expression).is_some_and(|(name, _)| ERROR_CALLS.contains(&name.as_str()));
        match expression {
            Expr::MethodCall(call) if takes_error => self.visit_expr(&call.receiver),
            _ if takes_error => {}
            Expr::Let(test) => {
                self.visit_expr(&test.expr);
                self.locals.bind(&test.pat, self.locals.bound(&test.expr));
            }
            Expr::If(branch) => {
                self.branch(|walk| {
                    walk.visit_expr(&branch.cond);
                    walk.assume(&branch.cond, true);
                    walk.visit_block(&branch.then_branch);
                });
                if let Some((_, otherwise)) = &branch.else_branch {
                    self.branch(|walk| {
                        walk.assume(&branch.cond, false);
                        walk.visit_expr(otherwise);
                    });
                }
            }
            Expr::Match(branches) => {
                self.visit_expr(&branches.expr);
                for arm in branches.arms.iter().filter(|arm| self.cfg.includes(&arm.attrs)) {
                    self.branch(|walk| {
                        walk.locals.bind(&arm.pat, walk.locals.value(&branches.expr));
                        visit::visit_arm(walk, arm);
                    });
                }
            }
            Expr::ForLoop(each) => {
                self.visit_expr(&each.expr);
                let list = self.locals.value(&each.expr);
                let ty = Ty::Reference(list.ty.inner().into());
                self.branch(|walk| {
                    walk.locals
                        .bind(&each.pat, Value { ty, term: None, is_parameter: false, ..list });
                    walk.visit_block(&each.body);
                });
            }
            Expr::While(_) | Expr::Loop(_) => {
                self.branch(|walk| visit::visit_expr(walk, expression))
            }
            Expr::Closure(closure) => self.branch(|walk| {
                let was_in_closure = mem::replace(&mut walk.locals.in_closure, true);
                walk.locals.bounds.clear();
                closure.inputs.iter().for_each(|input| walk.locals.bind(input, Value::default()));
                walk.visit_expr(&closure.body);
                walk.locals.in_closure = was_in_closure;
            }),
            // The length is part of a type.
            Expr::Repeat(array) => self.visit_expr(&array.expr),
            _ => visit::visit_expr(self, expression),
        }
    }

    fn visit_macro(&mut self, call: &'ast Macro) {
        (self.found)(Site::Macro(call), &self.locals);
        let elements = || macro_arguments(call).filter(|_| macro_name(call) == "vec");
        for argument in
            tested_arguments(call, self.program.guard_macros).or_else(elements).unwrap_or_default()
        {
            self.visit_expr(&argument);
        }
    }

    /// Of a pattern, only the guard of a match arm is evaluated.
    fn visit_pat(&mut self, pattern: &'ast syn::Pat) {
        if let syn::Pat::Guard(guarded) = pattern {
            self.visit_expr(&guarded.guard);
        }
    }

    fn visit_type(&mut self, _: &'ast syn::Type) {}

    fn visit_attribute(&mut self, _: &'ast Attribute) {}

    fn visit_generic_argument(&mut self, _: &'ast syn::GenericArgument) {}
}

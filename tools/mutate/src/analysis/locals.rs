//! The variables in scope, and what is known of them.

use mutanchor_syntax::{Function, get_parameter_type, last_name, words};
use syn::visit::Visit;
use syn::{Expr, FnArg, Pat};

use super::accounts::Accounts;
use super::declarations::{Declarations, Ty};
use super::shares;
use super::values::Value;

/// The variables at one point of a function.
#[derive(Clone)]
pub struct Locals<'a> {
    pub(super) declared: &'a Declarations<'a>,
    pub(super) owner: Option<String>,
    bindings: Vec<(String, Value)>,
    /// Pairs of expressions of which the first is known to be at least the second.
    pub bounds: Vec<(String, String)>,
    /// Whether a call can succeed without getting here.
    pub is_conditional: bool,
    pub in_closure: bool,
}

impl<'a> Locals<'a> {
    pub fn new(declared: &'a Declarations<'a>) -> Self {
        let (bindings, bounds) = Default::default();
        Self { declared, owner: None, bindings, bounds, is_conditional: false, in_closure: false }
    }

    pub fn of_function(declared: &'a Declarations<'a>, function: &Function) -> Self {
        let mut locals = Self { owner: function.owner_name(), ..Self::new(declared) };
        for parameter in &function.signature.inputs {
            let ty = &*get_parameter_type(parameter);
            let is_receiver = matches!(parameter, FnArg::Receiver(_));
            let mut value = Value { is_parameter: true, ..Value::of(locals.read(ty)) };
            let is_mutable = matches!(ty, syn::Type::Reference(to) if to.mutability.is_some());
            let name = value.ty.name();
            value.state =
                name.filter(|name| is_mutable && declared.state.contains(*name)).map(String::from);
            value.term = name
                .filter(|name| is_receiver && declared.accounts.contains(*name))
                .map(String::from);
            match parameter {
                FnArg::Receiver(_) => locals.bindings.push(("self".into(), value)),
                FnArg::Typed(typed) => locals.bind(&typed.pat, value),
            }
        }
        locals
    }

    /// As constraints see them.
    pub fn of_struct(declared: &'a Declarations<'a>, accounts: &Accounts) -> Self {
        let mut locals = Self::new(declared);
        let whole =
            Value { term: Some(accounts.name.clone()), ..Value::of(Ty::named(&accounts.name)) };
        for account in &accounts.fields {
            locals.bindings.push((account.name.clone(), locals.field(&whole, &account.name)));
        }
        locals
    }

    pub fn read(&self, ty: &syn::Type) -> Ty {
        self.declared.read(ty, self.owner.as_deref())
    }

    pub fn mark(&self) -> usize {
        self.bindings.len()
    }

    pub fn forget_since(&mut self, mark: usize) {
        self.bindings.truncate(mark);
    }

    /// What a `let` makes of an expression. A field that is not borrowed is copied.
    pub fn bound(&self, expression: &Expr) -> Value {
        let value = self.value(expression);
        let is_copy = matches!(expression, Expr::Field(_) | Expr::Index(_) | Expr::Unary(_));
        Value {
            share_of: shares::wholes(expression, self),
            state: value.state.filter(|_| !is_copy),
            is_parameter: false,
            ..value
        }
    }

    pub fn bind(&mut self, pattern: &Pat, mut value: Value) {
        struct Names(Vec<String>);
        impl Visit<'_> for Names {
            fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
                self.0.push(pattern.ident.to_string());
                syn::visit::visit_pat_ident(self, pattern);
            }
        }
        match pattern {
            Pat::Guard(guarded) => return self.bind(&guarded.pat, value),
            Pat::Type(typed) => return self.bind(&typed.pat, value.with(self.read(&typed.ty))),
            Pat::TupleStruct(variant)
                if variant.elems.len() == 1
                    && matches!(last_name(&variant.path).as_str(), "Some" | "Ok") =>
            {
                return self.bind(&variant.elems[0], value.with(value.ty.inner()));
            }
            Pat::Ident(name) if name.subpat.is_none() => {
                if name.mutability.is_some() {
                    (value.term, value.narrow) = (None, None);
                }
            }
            _ => value = Value::default(),
        }
        let mut names = Names(Vec::new());
        names.visit_pat(pattern);
        for name in names.0 {
            let holds_it = |text: &String| words(text).any(|word| word == name);
            self.bounds.retain(|(larger, smaller)| !holds_it(larger) && !holds_it(smaller));
            self.bindings.push((name, value.clone()));
        }
    }

    pub fn variable(&self, name: &str) -> Option<&Value> {
        self.bindings.iter().rfind(|(known, _)| known == name).map(|(_, value)| value)
    }
}

//! Which of the crate's functions a piece of code may call.
//!
//! Types are followed only from parameters through fields. A method on anything else may be any of that name.

use std::collections::{BTreeSet, HashMap};

use mutanchor_syntax::{
    AccountType, Crate, Function, Module, access_checks, accounts_derive, constraints,
    macro_arguments,
};
use syn::visit::{self, Visit};
use syn::{Expr, FnArg, Item, ItemStruct, Member, Pat, Type};

use crate::names::{Name, Names, segments};

/// The crate's functions and structs.
pub struct Index<'a> {
    pub functions: Vec<Function<'a>>,
    pub structs: HashMap<Name, (&'a Module, &'a ItemStruct)>,
    names: Names,
    /// Free functions and methods by their paths, in which a method's type is one of the crate's structs.
    by_path: HashMap<Name, Vec<usize>>,
    /// Methods of other types, by the last name of the type and their own.
    by_type_name: HashMap<(String, String), Vec<usize>>,
    /// Those that take `self`, by their own name.
    methods: HashMap<String, Vec<usize>>,
}

impl<'a> Index<'a> {
    pub fn of(code: &'a Crate) -> Self {
        let mut structs = HashMap::new();
        for module in &code.modules {
            for item in &module.items {
                if let Item::Struct(item) = item {
                    structs.insert(
                        [&module.path[..], &[item.ident.to_string()]].concat(),
                        (module, item),
                    );
                }
            }
        }
        let (by_path, by_type_name, methods) = Default::default();
        let mut index = Self {
            functions: code.functions(),
            structs,
            names: Names::of(code),
            by_path,
            by_type_name,
            methods,
        };
        for (number, function) in code.functions().into_iter().enumerate() {
            let (name, owner) = (
                function.name(),
                function.owner.and_then(|ty| index.struct_in(function.module, ty)),
            );
            if function.signature.receiver().is_some() {
                index.methods.entry(name.clone()).or_default().push(number);
            }
            let is_free = function.owner.is_none() && !function.module.is_program;
            match (owner.or(is_free.then(|| function.module.path.clone())), function.owner_name()) {
                (Some(parent), _) => {
                    index.by_path.entry([parent, vec![name]].concat()).or_default().push(number)
                }
                (None, Some(owner)) => {
                    index.by_type_name.entry((owner, name)).or_default().push(number)
                }
                (None, None) => {}
            }
        }
        index
    }

    /// The crate's struct that a type is or wraps, as `&Context<Deposit>` wraps `Deposit`.
    pub fn struct_in(&self, module: &Module, ty: &Type) -> Option<Name> {
        if let Type::Reference(reference) = ty {
            return self.struct_in(module, &reference.elem);
        }
        let ty = AccountType::of(ty)?;
        match ty.name().as_str() {
            "Context" | "Account" | "InterfaceAccount" => self.struct_in(module, ty.argument()?),
            _ => self
                .names
                .resolve(&module.path, &segments(&ty.0.path))
                .into_iter()
                .find(|name| self.structs.contains_key(name)),
        }
    }

    /// The accounts structs that are fields of this one.
    pub fn nested(&self, name: &Name) -> impl Iterator<Item = Name> {
        let (module, item) = self.structs[name];
        let fields = item.fields.iter().filter_map(move |field| self.struct_in(module, &field.ty));
        fields.filter(|nested| accounts_derive(self.structs[nested].1).is_some())
    }

    /// What a function's body and its `#[access_control]` call.
    pub fn called_by(&self, function: &Function) -> BTreeSet<usize> {
        let mut calls = Calls::new(self, function.module, function.owner);
        for parameter in &function.signature.inputs {
            match parameter {
                FnArg::Receiver(_) => calls.bind("self".into(), function.owner),
                FnArg::Typed(typed) => {
                    if let Pat::Ident(name) = &*typed.pat {
                        calls.bind(name.ident.to_string(), Some(&typed.ty));
                    }
                }
            }
        }
        for entry in function.attributes.iter().flat_map(access_checks) {
            calls.visit_expr(&entry.call);
        }
        calls.visit_block(function.body);
        calls.found
    }

    /// What a struct's constraints call.
    pub fn called_by_constraints(&self, name: &Name) -> BTreeSet<usize> {
        let (module, item) = self.structs[name];
        let mut calls = Calls::new(self, module, None);
        for field in &item.fields {
            calls.bind(
                field.ident.as_ref().map(ToString::to_string).unwrap_or_default(),
                Some(&field.ty),
            );
        }
        for value in
            item.fields.iter().flat_map(constraints).filter_map(|constraint| constraint.value)
        {
            calls.visit_expr(&value);
        }
        calls.found
    }
}

struct Calls<'a> {
    index: &'a Index<'a>,
    module: &'a Module,
    owner: Option<Name>,
    variables: HashMap<String, Name>,
    found: BTreeSet<usize>,
}

impl<'a> Calls<'a> {
    fn new(index: &'a Index<'a>, module: &'a Module, owner: Option<&Type>) -> Self {
        let owner = owner.and_then(|owner| index.struct_in(module, owner));
        Self { index, module, owner, variables: HashMap::new(), found: BTreeSet::new() }
    }

    fn bind(&mut self, variable: String, ty: Option<&Type>) {
        self.variables.extend(
            ty.and_then(|ty| self.index.struct_in(self.module, ty)).map(|name| (variable, name)),
        );
    }

    fn type_of(&self, expression: &Expr) -> Option<Name> {
        match expression {
            Expr::Path(path) => self.variables.get(&path.path.get_ident()?.to_string()).cloned(),
            Expr::Reference(reference) => self.type_of(&reference.expr),
            Expr::Paren(inner) => self.type_of(&inner.expr),
            Expr::Field(access) => {
                let (base, Member::Named(name)) = (self.type_of(&access.base)?, &access.member)
                else {
                    return None;
                };
                let (module, item) = self.index.structs[&base];
                match item.fields.iter().find(|field| field.ident.as_ref() == Some(name)) {
                    Some(field) => self.index.struct_in(module, &field.ty),
                    // A `Context` stands for its accounts struct.
                    None => (name == "accounts").then_some(base),
                }
            }
            _ => None,
        }
    }

    /// The functions of this name that belong to a type, or else any method of this name if `or_any`.
    fn method(&mut self, owner: Option<&Name>, name: &str, or_any: bool) {
        let index = self.index;
        let of_struct =
            owner.and_then(|owner| index.by_path.get(&[&owner[..], &[name.into()]].concat()));
        let of_other =
            owner.and_then(|owner| index.by_type_name.get(&(owner.last()?.clone(), name.into())));
        let any = index.methods.get(name).filter(|_| or_any && of_struct.or(of_other).is_none());
        self.found.extend([of_struct, of_other, any].into_iter().flatten().flatten());
    }
}

impl<'ast> Visit<'ast> for Calls<'_> {
    /// Any path counts, since `map(helper)` calls `helper` too.
    fn visit_expr_path(&mut self, expression: &'ast syn::ExprPath) {
        let path = segments(&expression.path);
        let Some((name, qualifier)) = path.split_last() else { return };
        let (index, here) = (self.index, &self.module.path);
        for target in index.names.resolve(here, &path) {
            self.found.extend(index.by_path.get(&target).into_iter().flatten());
        }
        if qualifier == ["Self"] {
            self.method(self.owner.clone().as_ref(), name, true);
        } else if !qualifier.is_empty() {
            for owner in index.names.resolve(here, qualifier) {
                self.method(Some(&owner), name, false);
            }
        }
    }

    fn visit_expr_method_call(&mut self, call: &'ast syn::ExprMethodCall) {
        self.method(self.type_of(&call.receiver).as_ref(), &call.method.to_string(), true);
        visit::visit_expr_method_call(self, call);
    }

    fn visit_local(&mut self, local: &'ast syn::Local) {
        let ty = local.init.as_ref().and_then(|init| self.type_of(&init.expr));
        if let Some(init) = &local.init {
            self.visit_local_init(init);
        }
        self.visit_pat(&local.pat);
        if let (Pat::Ident(name), Some(ty)) = (&local.pat, ty) {
            self.variables.insert(name.ident.to_string(), ty);
        }
    }

    fn visit_pat_ident(&mut self, shadowing: &'ast syn::PatIdent) {
        self.variables.remove(&shadowing.ident.to_string());
    }

    fn visit_macro(&mut self, call: &'ast syn::Macro) {
        for argument in macro_arguments(call).unwrap_or_default() {
            self.visit_expr(&argument);
        }
    }
}

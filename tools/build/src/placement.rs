//! Finds the piece of syntax around an edit that can be put behind a switch.

use std::ops::Range;

use mutanchor_records::Edit;
use mutanchor_syntax::{
    SourceFile, access_checks, accounts_derive, accounts_structs, binds, constraints, range,
};
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, ExprIf, ExprWhile, Signature, Stmt};

/// How a piece of syntax is switched. When two cover the same bytes, the earlier kind goes around the later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// By the derive, which is told how the field is in each mutant.
    Field,
    Statement,
    Expression,
    /// An entry of `#[access_control]`, without its comma.
    Entry,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    pub range: Range<usize>,
    pub kind: Kind,
    /// The name of the function or struct that holds it.
    pub owner: String,
    /// The bytes of that function or struct.
    pub owner_range: Range<usize>,
}

/// The sites of one file.
#[derive(Default)]
pub struct Sites {
    /// Whole statements and expressions, whose temporaries a switch around them does not cut short.
    whole: Vec<Site>,
    /// Code that is evaluated at compile time, where nothing can be switched.
    constant: Vec<Range<usize>>,
    /// The conditions of `constraint =`, which Anchor pastes into its validation as they are.
    conditions: Vec<Range<usize>>,
    /// The entries of `#[access_control]`, and the attribute of each.
    entries: Vec<(Site, Range<usize>)>,
    /// Each accounts struct, and the `Accounts` in its derive.
    pub derives: Vec<(Range<usize>, Range<usize>)>,
    owner: Option<(String, Range<usize>)>,
}

pub fn covers(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

impl Sites {
    pub fn of(file: &SourceFile) -> Self {
        let mut sites = Self::default();
        sites.visit_file(&file.syntax);
        for item in accounts_structs(&file.syntax) {
            sites.derives.extend(accounts_derive(item).map(|derive| (range(item), range(&derive))));
            sites.owner = Some((item.ident.to_string(), range(item)));
            for field in &item.fields {
                sites.add(range(field), Kind::Field);
                let conditions = constraints(field)
                    .into_iter()
                    .filter(|constraint| constraint.name == "constraint");
                sites.conditions.extend(
                    conditions.filter_map(|constraint| constraint.value).map(|value| range(&value)),
                );
            }
        }
        sites
    }

    /// `None` when the edit needs a build of its own.
    pub fn around(&self, edit: &Edit) -> Option<Site> {
        let span = edit.range();
        if self.constant.iter().any(|constant| covers(constant, &span)) {
            return None;
        }
        let mut dropped = self.entries.iter().filter(|(site, _)| covers(&span, &site.range));
        if let (Some((site, attribute)), None) = (dropped.next(), dropped.next()) {
            let is_removal = edit.replacement.is_empty() && covers(attribute, &span);
            return is_removal.then(|| site.clone());
        }
        let smallest = self
            .whole
            .iter()
            .filter(|site| covers(&site.range, &span))
            .min_by_key(|site| (site.range.len(), site.kind))?;
        let is_code = smallest.kind != Kind::Field
            || self.conditions.iter().any(|condition| covers(condition, &span));
        match edit.probe.condition() {
            Some(_) => {
                is_code.then(|| Site { range: span, kind: Kind::Expression, ..smallest.clone() })
            }
            None => Some(smallest.clone()),
        }
    }

    fn add(&mut self, range: Range<usize>, kind: Kind) {
        if let Some((owner, owner_range)) = self.owner.clone() {
            self.whole.push(Site { range, kind, owner, owner_range });
        }
    }

    fn function(&mut self, attributes: &[Attribute], signature: &Signature, body: &syn::Block) {
        for attribute in attributes {
            for entry in access_checks(attribute) {
                let (owner, owner_range) = (signature.ident.to_string(), range(body));
                let site =
                    Site { range: range(&entry.call), kind: Kind::Entry, owner, owner_range };
                let is_call = matches!(entry.call, Expr::Call(_) | Expr::MethodCall(_));
                self.entries.extend(is_call.then(|| (site, range(attribute))));
            }
        }
        if signature.constness.is_some() {
            self.constant.push(range(body));
        }
        let outer = self.owner.replace((signature.ident.to_string(), range(body)));
        self.visit_block(body);
        self.owner = outer;
    }
}

impl<'ast> Visit<'ast> for Sites {
    fn visit_item_fn(&mut self, function: &'ast syn::ItemFn) {
        self.function(&function.attrs, &function.sig, &function.block);
    }

    fn visit_impl_item_fn(&mut self, method: &'ast syn::ImplItemFn) {
        self.function(&method.attrs, &method.sig, &method.block);
    }

    fn visit_trait_item_fn(&mut self, method: &'ast syn::TraitItemFn) {
        if let Some(body) = &method.default {
            self.function(&method.attrs, &method.sig, body);
        }
    }

    fn visit_stmt(&mut self, statement: &'ast Stmt) {
        match statement {
            Stmt::Local(local) => {
                local.init.iter().for_each(|init| self.add(range(&init.expr), Kind::Expression))
            }
            Stmt::Item(syn::Item::Const(_) | syn::Item::Static(_)) => {
                self.constant.push(range(statement))
            }
            Stmt::Item(_) => {}
            Stmt::Expr(..) | Stmt::Macro(_) => self.add(range(statement), Kind::Statement),
        }
        visit::visit_stmt(self, statement);
    }

    fn visit_arm(&mut self, arm: &'ast syn::Arm) {
        self.add(range(&arm.body), Kind::Expression);
        visit::visit_arm(self, arm);
    }

    fn visit_expr(&mut self, expression: &'ast Expr) {
        match expression {
            Expr::Closure(closure) if matches!(closure.output, syn::ReturnType::Default) => {
                self.add(range(&closure.body), Kind::Expression)
            }
            // Otherwise a mutant of the condition would hold a copy of the branches.
            Expr::If(ExprIf { cond, .. }) | Expr::While(ExprWhile { cond, .. }) if !binds(cond) => {
                self.add(range(cond), Kind::Expression)
            }
            Expr::Const(block) => self.constant.push(range(block)),
            Expr::Repeat(array) => self.constant.push(range(&array.len)),
            _ => {}
        }
        visit::visit_expr(self, expression);
    }
}

//! What the program's functions do with accounts: which they write, check, and pass to other programs.

use std::collections::{HashMap, HashSet};

use mutanchor_syntax::{Crate, Function, get_parameter_type, last_name, normalized, qualifier};
use syn::{Expr, FnArg, Item, Type};

use super::conditions::{Equality, clauses, demand, equality};
use super::declarations::Ty;
use super::locals::Locals;
use super::values::AccountName;
use super::walk::{Site, Walk};
use super::{Program, assignment, called, name_of};
use crate::candidate::Place;

/// Methods of std and Anchor that change what they are called on.
const WRITERS: [&str; 12] = [
    "clear",
    "copy_from_slice",
    "extend",
    "extend_from_slice",
    "insert",
    "pop",
    "push",
    "remove",
    "retain",
    "set_inner",
    "swap_remove",
    "truncate",
];
/// Signs that accounts of the program's types may be made or changed outside of accounts structs.
const BY_HAND: [&str; 7] = [
    "borrow_mut_data",
    "DISCRIMINATOR",
    "discriminator",
    "data.borrow_mut",
    "try_from_unchecked",
    "try_serialize",
    "unsafe",
];

const SYSVAR_READERS: [&str; 3] =
    ["get_instruction_relative", "load_current_index_checked", "load_instruction_at_checked"];

/// A value that is stored in a named field.
pub struct Write {
    pub field: String,
    pub account: Option<AccountName>,
    pub term: Option<String>,
    pub is_conditional: bool,
}

/// The name of the field or parameter by which an account goes to a CPI.
pub struct Role {
    pub name: String,
    pub is_conditional: bool,
}

#[derive(Default)]
pub struct Usage {
    /// By the type that has the field, if that is known.
    pub writes: HashMap<Option<String>, Vec<Write>>,
    /// The accounts whose data is changed.
    pub written: HashSet<AccountName>,
    /// The accounts that are passed to another program, each with its roles there.
    pub passed: HashMap<AccountName, Vec<Role>>,
    /// The functions that only wrap a CPI for their callers.
    pub cpi_helpers: HashSet<String>,
    /// The instructions that make a CPI, by number.
    pub with_cpi: HashSet<usize>,
    /// Whether the instructions sysvar is read with functions that check its address.
    pub checks_sysvar: bool,
    /// What guards demand on every call, by accounts struct.
    pub demanded: HashMap<String, Vec<Equality>>,
    /// For each instruction, the fields that it may write, with `*` for a whole account.
    pub assigned: Vec<HashSet<String>>,
    /// For each instruction, the accounts whose `ctx.bumps` it reads.
    pub bumps: Vec<HashSet<String>>,
    /// Whether account data may be written in a way that `writes` does not show.
    pub is_incomplete: bool,
}

/// Whether an expression calls another program.
pub fn is_cpi(expression: &Expr, locals: &Locals) -> bool {
    let Some((name, arguments)) = called(expression) else { return false };
    let is_context = |value: &Expr| locals.value(value).ty.name() == Some("CpiContext");
    let is_generated = matches!(expression, Expr::Call(call) if matches!(&*call.func, Expr::Path(path)
        if qualifier(&path.path) == "cpi"));
    name == "invoke"
        || name.starts_with("invoke_")
        || is_generated
        || arguments.first().is_some_and(|first| is_context(first))
            && !name.starts_with(char::is_uppercase)
}

fn is_mutable_reference(ty: &Type) -> bool {
    matches!(ty, Type::Reference(reference) if reference.mutability.is_some())
}

/// The names that follow `bumps.` in some text.
fn bumps_read(text: &str) -> impl Iterator<Item = String> {
    text.split("bumps").skip(1).map(|rest| {
        let path = rest.trim_start().strip_prefix('.').unwrap_or_default().trim_start();
        let end =
            path.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '.').unwrap_or(path.len());
        path[..end].to_owned()
    })
}

impl Usage {
    pub fn writes_to(&self, owner: Option<&String>) -> impl Iterator<Item = &Write> {
        self.writes.get(&owner.cloned()).into_iter().flatten()
    }

    pub fn of(program: &Program, code: &Crate) -> Self {
        let blank = vec![HashSet::new(); program.source.instructions.len()];
        let mut usage = Self { assigned: blank.clone(), bumps: blank, ..Self::default() };
        let mut through_helpers = Vec::new();
        for function in &program.functions {
            let place = Place::of_function(function);
            let mut reader = Reader {
                program,
                function,
                usage: &mut usage,
                through_helpers: &mut through_helpers,
                assigned: HashSet::new(),
                has_cpi: false,
            };
            Walk::function(program, function, &mut |site, locals| reader.read(site, locals));
            let Reader { assigned, has_cpi, .. } = reader;
            let braces = function.body.brace_token.span.join();
            let text = &place.file.text[braces.byte_range()];
            // A guard that looks at a discriminator writes none.
            usage.is_incomplete |=
                BY_HAND.iter().any(|sign| text.contains(sign)) && text.contains("mut");
            usage.checks_sysvar |= SYSVAR_READERS.iter().any(|name| text.contains(name));
            usage.with_cpi.extend(program.running(&place).into_iter().filter(|_| has_cpi));
            let bumps = Vec::from_iter(bumps_read(text));
            for instruction in program.running(&place) {
                usage.assigned[instruction].extend(assigned.iter().cloned());
                usage.bumps[instruction]
                    .extend(bumps.iter().flat_map(|path| path.split('.')).map(String::from));
            }
        }
        for (helper, (account, role)) in through_helpers {
            if usage.cpi_helpers.contains(&helper) {
                usage.passed.entry(account).or_default().push(role);
            }
        }
        for item in code.modules.iter().flat_map(|module| &module.items) {
            if let Item::Macro(definition) = item {
                let text = normalized(&definition.mac.tokens);
                usage.is_incomplete |= text.contains("accounts") || text.contains("mut ");
                for bumps in &mut usage.bumps {
                    bumps.extend(bumps_read(&text));
                }
            }
        }
        usage
    }
}

struct Reader<'a> {
    program: &'a Program<'a>,
    function: &'a Function<'a>,
    usage: &'a mut Usage,
    through_helpers: &'a mut Vec<(String, (AccountName, Role))>,
    assigned: HashSet<String>,
    has_cpi: bool,
}

impl Reader<'_> {
    fn read(&mut self, site: Site, locals: &Locals) {
        match site {
            Site::Statement(statement) if !locals.is_conditional => {
                if let Some((condition, holds)) = demand(statement) {
                    for demand in clauses(&condition, holds)
                        .into_iter()
                        .filter_map(|clause| equality(clause, locals))
                    {
                        let accounts = demand
                            .0
                            .split_once('.')
                            .or(demand.1.split_once('.'))
                            .unwrap_or_default()
                            .0;
                        self.usage.demanded.entry(accounts.into()).or_default().push(demand);
                    }
                }
            }
            Site::Expression(Expr::Struct(literal)) => self.literal(literal, locals),
            Site::Expression(Expr::Reference(borrow)) if borrow.mutability.is_some() => {
                let (ty, owned) = (locals.value(&borrow.expr).ty, &self.program.declared.owned);
                let is_account = ty.name().is_some_and(|name| owned.contains(name));
                if matches!(*borrow.expr, Expr::Field(_)) && !is_account {
                    self.write(&borrow.expr, None, locals);
                }
            }
            Site::Expression(expression) => match assignment(expression) {
                Some((place, value)) => self.write(
                    place,
                    matches!(expression, Expr::Assign(_)).then_some(value),
                    locals,
                ),
                None => self.call(expression, locals),
            },
            _ => {}
        }
    }

    fn write(&mut self, place: &Expr, value: Option<&Expr>, locals: &Locals) {
        let written = locals.value(place);
        self.usage.written.extend(written.account.clone().filter(|_| written.state.is_some()));
        match place {
            Expr::Field(field) => {
                let name = name_of(place).unwrap_or_default();
                self.assigned.insert(name.clone());
                let owner = locals.value(&field.base).ty.name().map(String::from);
                self.usage.writes.entry(owner).or_default().push(Write {
                    field: name,
                    account: written.account,
                    term: value.and_then(|value| locals.value(value).term),
                    is_conditional: locals.is_conditional,
                });
            }
            Expr::Index(element) => self.write(&element.expr, None, locals),
            _ if written.state.is_some() => self.overwrite(written.account, value, locals),
            _ => {}
        }
    }

    /// A whole account gets a new value.
    fn overwrite(&mut self, account: Option<AccountName>, value: Option<&Expr>, locals: &Locals) {
        self.assigned.insert("*".into());
        let Some(Expr::Struct(literal @ syn::ExprStruct { rest: None, .. })) = value else {
            self.usage.is_incomplete = true;
            return;
        };
        let owner = Some(last_name(&literal.path)).filter(|name| name != "Self");
        self.usage.writes.entry(owner).or_default().extend(literal.fields.iter().map(|field| {
            Write {
                field: normalized(&field.member),
                account: account.clone(),
                term: locals.value(&field.expr).term,
                is_conditional: locals.is_conditional,
            }
        }));
    }

    /// The accounts of a CPI are a literal of a type that the crate does not declare.
    fn literal(&mut self, literal: &syn::ExprStruct, locals: &Locals) {
        for field in &literal.fields {
            let value = locals.value(&field.expr);
            if let Some(account) = value.account.filter(|_| value.ty.name() == Some("AccountInfo"))
            {
                self.usage.passed.entry(account).or_default().push(Role {
                    name: normalized(&field.member),
                    is_conditional: locals.is_conditional,
                });
            }
        }
    }

    fn call(&mut self, expression: &Expr, locals: &Locals) {
        let Some((name, mut arguments)) = called(expression) else { return };
        if is_cpi(expression, locals) {
            self.has_cpi = true;
            let helper = self.is_helper(locals).then(|| self.function.name());
            self.usage.cpi_helpers.extend(helper);
        }
        let mut owner = None;
        if let Expr::MethodCall(call) = expression {
            let receiver = locals.value(&call.receiver);
            match name.as_str() {
                "set_inner" => {
                    self.overwrite(receiver.account.clone(), arguments.first().copied(), locals)
                }
                "reload" => drop(self.assigned.insert("*".into())),
                _ => {}
            }
            if WRITERS.contains(&name.as_str()) {
                self.usage.written.extend(receiver.account.filter(|_| receiver.state.is_some()));
                self.assigned.extend(name_of(&call.receiver));
            }
            owner = Some(receiver.ty.name().unwrap_or_default().to_owned());
            arguments.insert(0, &call.receiver);
        }
        let declared = &self.program.declared;
        let callees = match declared.in_module(expression) {
            Some(exact) => Vec::from_iter(exact),
            None => declared.functions(&name, owner.as_deref()).collect(),
        };
        for callee in callees {
            for (parameter, argument) in callee.signature.inputs.iter().zip(&arguments) {
                let Some(account) = locals.value(argument).account else { continue };
                let role = match parameter {
                    FnArg::Receiver(_) => "self".into(),
                    FnArg::Typed(typed) => normalized(&typed.pat),
                };
                if is_mutable_reference(&get_parameter_type(parameter)) {
                    self.usage.written.insert(account.clone());
                }
                let role = Role { name: role, is_conditional: locals.is_conditional };
                self.through_helpers.push((name.clone(), (account, role)));
            }
        }
    }

    /// A handler has its own CPIs mutated, and dropping it whole would say nothing more.
    fn is_helper(&self, locals: &Locals) -> bool {
        self.function.signature.inputs.iter().all(|parameter| {
            let ty = locals.read(&get_parameter_type(parameter));
            !matches!(ty.core(), Ty::Context(_))
                && !ty.name().is_some_and(|name| self.program.declared.accounts.contains(name))
        })
    }
}

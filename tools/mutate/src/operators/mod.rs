//! The operators, one family to a file.

mod access;
mod accounts;
mod arithmetic;
mod bumps;
mod casts;
mod checks;
mod clauses;
mod cpi;
mod expressions;
mod guards;
mod lifecycle;
mod limits;
mod raw_accounts;
mod rounding;
mod seeds;
mod state;
mod statements;

use mutanchor_records::Probe;
use mutanchor_syntax::{Constraint, Function, Module};
use syn::Expr;
use syn::visit::Visit;

use self::seeds::Derivations;
use crate::analysis::accounts::Accounts;
use crate::analysis::locals::Locals;
use crate::analysis::walk::{Site, Walk};
use crate::analysis::{Program, mentions};
use crate::candidate::{Candidate, Change, Place};
use crate::redundancy::equalities::Facts;

/// The code around a site.
struct Scope<'a> {
    place: &'a Place,
    program: &'a Program<'a>,
    locals: &'a Locals<'a>,
}

impl Scope<'_> {
    /// Removes a constraint that only checks.
    fn drop_check(&self, constraint: &Constraint) -> Change {
        let is_pure = constraint.value.iter().all(|value| self.program.purity.holds_for(value));
        self.place.remove(constraint, Probe::of_check(is_pure))
    }

    /// A probe that works these out again, which is safe only if they have no side effects.
    fn probe_if_pure(&self, parts: &[&Expr], probe: impl FnOnce() -> Probe) -> Probe {
        match parts.iter().all(|part| self.program.purity.holds_for(part)) {
            true => probe(),
            false => Probe::Reached,
        }
    }
}

/// The other side of each pair that has this word.
fn counterparts<'a>(pairs: &'a [[&'a str; 2]], word: &str) -> impl Iterator<Item = &'a str> {
    pairs.iter().filter_map(move |pair| Some(pair[1 - pair.iter().position(|side| *side == word)?]))
}

struct Search<'a> {
    program: &'a Program<'a>,
    with_general: bool,
    found: Vec<Candidate>,
    derivations: Derivations,
}

/// What the operators make of a program. The security set always runs, since it has the first claim on an edit.
pub fn candidates(program: &Program, with_general: bool) -> Vec<Candidate> {
    let mut search =
        Search { program, with_general, found: Vec::new(), derivations: Derivations::default() };
    for accounts in &program.structs {
        if is_mutated(program, accounts.module, &accounts.place) {
            search.accounts(accounts);
        }
    }
    for function in &program.functions {
        let place = Place::of_function(function);
        if is_mutated(program, function.module, &place) {
            search.function(function, &place);
        }
    }
    search.found.extend(search.derivations.swap_seeds());
    search.found
}

/// A library may also hold code for clients and for other programs.
fn is_mutated(program: &Program, module: &Module, place: &Place) -> bool {
    let mut libraries = program.source.libraries.iter();
    match module.in_library {
        true => {
            libraries.any(|library| library.mutated && library.name == module.path[0])
                && !program.running(place).is_empty()
        }
        false => !program.source.libraries_only,
    }
}

impl Search<'_> {
    fn accounts(&mut self, accounts: &Accounts) {
        let (program, place) = (self.program, &accounts.place);
        let (locals, facts) =
            (Locals::of_struct(&program.declared, accounts), Facts::of(program, accounts));
        let scope = &Scope { place, program, locals: &locals };
        for account in &accounts.fields {
            self.found.extend(accounts::mutate(scope, accounts, account, &facts));
            self.found.extend(lifecycle::mutate(scope, accounts, account));
            self.found.extend(seeds::unchecked(scope, accounts, account, &facts));
            self.found.extend(bumps::checked(scope, account));
            self.derivations.add_account(place, account);
            for constraint in account.all("constraint") {
                let Some(condition) = &constraint.value else { continue };
                let error = checks::error_name(constraint.error.as_ref(), "ConstraintRaw");
                self.found.extend(clauses::weaken(scope, condition, true, &error));
                self.found.extend(limits::in_check(scope, condition, true));
                let found = &mut |site: Site, locals: &Locals| {
                    self.anywhere(&Scope { place, program, locals }, site)
                };
                Walk { program, cfg: &accounts.module.cfg, locals: locals.clone(), found }
                    .visit_expr(condition);
            }
        }
    }

    fn function(&mut self, function: &Function, place: &Place) {
        let (program, with_general) = (self.program, self.with_general);
        self.found.extend(access::mutate(program, function, place));
        let resizes = mentions(function.body, |name| name == "realloc" || name == "resize");
        Walk::function(program, function, &mut |site, locals| {
            let scope = &Scope { place, program, locals };
            self.anywhere(scope, site);
            self.found.extend(guards::mutate(scope, site, resizes));
            match site {
                Site::Statement(statement) => {
                    self.found.extend(state::mutate(scope, function, statement));
                    self.found.extend(cpi::skip(scope, function, statement));
                    self.found.extend(casts::at_end(scope, function, statement));
                    if with_general {
                        self.found.extend(statements::mutate(scope, function, statement));
                    }
                }
                Site::Expression(expression) => {
                    self.found.extend(raw_accounts::mutate(scope, expression));
                    self.found.extend(bumps::stored_or_signed(scope, expression));
                    self.found.extend(cpi::reverse(scope, expression));
                    self.derivations.add_array(place, expression);
                }
                Site::Macro(_) => {}
            }
        });
    }

    /// The operators for functions and constraints alike.
    fn anywhere(&mut self, scope: &Scope, site: Site) {
        self.found.extend(arithmetic::mutate(scope, site));
        self.found.extend(limits::mutate(scope, site));
        if let Site::Expression(expression) = site {
            self.found.extend(rounding::mutate(scope, expression));
            self.found.extend(casts::mutate(scope, expression));
            if self.with_general {
                self.found.extend(expressions::mutate(scope, expression));
            }
        }
    }
}

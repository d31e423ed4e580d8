//! What operators need to know about a program, read from its source alone.

pub mod accounts;
pub mod conditions;
pub mod declarations;
pub mod locals;
pub mod purity;
pub mod results;
pub mod shares;
pub mod usage;
pub mod values;
pub mod walk;

use std::collections::{BTreeSet, HashMap};

use mutanchor_records::Source;
use mutanchor_syntax::{Crate, Function};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;

use self::accounts::{Account, Accounts};
use self::declarations::Declarations;
use self::purity::Purity;
use self::usage::Usage;
use crate::candidate::Place;

pub struct Program<'a> {
    pub source: &'a Source,
    pub guard_macros: &'a [String],
    pub functions: Vec<Function<'a>>,
    pub structs: Vec<Accounts<'a>>,
    pub declared: Declarations<'a>,
    pub purity: Purity<'a>,
    pub usage: Usage,
    /// The places in `structs` of those with each name.
    struct_names: HashMap<String, Vec<usize>>,
    /// For each type of data, the struct and field of every account that may be created with it.
    created: HashMap<String, Vec<(usize, usize)>>,
    /// The instructions that run each function or struct, by its name and line.
    runs: HashMap<(&'a str, usize), BTreeSet<usize>>,
}

impl<'a> Program<'a> {
    pub fn new(source: &'a Source, code: &'a Crate, guard_macros: &'a [String]) -> Self {
        let (functions, mut runs) = (code.functions(), HashMap::<_, BTreeSet<_>>::new());
        for (number, instruction) in source.instructions.iter().enumerate() {
            for item in instruction.items() {
                runs.entry((item.name.as_str(), item.line)).or_default().insert(number);
            }
        }
        let (structs, mut struct_names, mut created) =
            (Accounts::all_in(code), HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (place, accounts) in structs.iter().enumerate() {
            struct_names.entry(accounts.name.clone()).or_default().push(place);
            for (field, account) in accounts.fields.iter().enumerate() {
                if let Some(held) = account
                    .data_type()
                    .filter(|_| account.is_created() || account.get("zero").is_some())
                {
                    created.entry(held).or_default().push((place, field));
                }
            }
        }
        let mut program = Self {
            source,
            guard_macros,
            structs,
            struct_names,
            created,
            declared: Declarations::of(code, &functions),
            purity: Purity::of(&functions),
            usage: Usage::default(),
            functions,
            runs,
        };
        program.usage = Usage::of(&program, code);
        program
    }

    /// The numbers of the instructions that run the code at a place.
    pub fn running(&self, place: &Place) -> Vec<usize> {
        let runs: &HashMap<(&str, usize), _> = &self.runs;
        runs.get(&(place.name.as_str(), place.line)).into_iter().flatten().copied().collect()
    }

    /// Whether any of those calls another program.
    pub fn makes_cpi(&self, place: &Place) -> bool {
        self.running(place).iter().any(|number| self.usage.with_cpi.contains(number))
    }

    /// The accounts struct of this name, if only one has it.
    pub fn accounts(&self, name: &str) -> Option<&Accounts<'a>> {
        let [only] = self.struct_names.get(name)?[..] else { return None };
        Some(&self.structs[only])
    }

    /// The accounts that may be created with this type of data, each with its struct.
    pub fn created(&self, held: &str) -> impl Iterator<Item = (&Accounts<'a>, &Account<'a>)> {
        let places = self.created.get(held).into_iter().flatten();
        places.map(|(place, field)| (&self.structs[*place], &self.structs[*place].fields[*field]))
    }
}

/// Whether any name in a node, in lower case, passes `test`.
pub fn mentions(node: &impl ToTokens, test: impl Fn(&str) -> bool + Copy) -> bool {
    fn search(tokens: TokenStream, test: impl Fn(&str) -> bool + Copy) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Ident(name) => test(&name.to_string().to_lowercase()),
            TokenTree::Group(group) => search(group.stream(), test),
            _ => false,
        })
    }
    search(node.to_token_stream(), test)
}

/// The name of the function or method that an expression calls, and its arguments.
pub fn called(expression: &syn::Expr) -> Option<(String, Vec<&syn::Expr>)> {
    match expression {
        syn::Expr::MethodCall(call) => Some((call.method.to_string(), call.args.iter().collect())),
        syn::Expr::Call(call) => match &*call.func {
            syn::Expr::Path(path) => {
                Some((mutanchor_syntax::last_name(&path.path), call.args.iter().collect()))
            }
            _ => None,
        },
        _ => None,
    }
}

/// The last name of a variable, constant or field.
pub fn name_of(expression: &syn::Expr) -> Option<String> {
    match expression {
        syn::Expr::Path(path) => Some(mutanchor_syntax::last_name(&path.path)),
        syn::Expr::Field(field) => Some(field.member.to_token_stream().to_string()),
        _ => None,
    }
}

/// The place that an assignment writes, and its right side.
pub fn assignment(expression: &syn::Expr) -> Option<(&syn::Expr, &syn::Expr)> {
    match expression {
        syn::Expr::Assign(assign) => Some((&assign.left, &assign.right)),
        syn::Expr::Binary(binary) if purity::assigns(binary.op) => {
            Some((&binary.left, &binary.right))
        }
        _ => None,
    }
}

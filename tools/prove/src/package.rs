//! Reads the handlers, accounts and types of one package from its source.

use std::collections::BTreeMap;

use mutanchor_syntax::{AccountType, SourceFile, accounts_derive, has_attribute, last_name};
use mutanchor_toolchain::wire::Key;
use syn::ext::IdentExt;
use syn::{BinOp, Expr, FnArg, ImplItem, Item, ItemFn, Lit, Pat};

use crate::keys;
use crate::layout::{Definition, Members, Number, Type};

/// The length of one.
pub const DISCRIMINATOR: usize = 8;

/// The items of one package, by their own names.
#[derive(Default)]
pub struct Package {
    /// Where the tests load it, if it is a program.
    pub address: Option<Key>,
    pub handlers: BTreeMap<Vec<u8>, Handler>,
    /// Each accounts struct's fields, with the names of their types.
    pub contexts: BTreeMap<String, Vec<(String, String)>>,
    pub accounts: BTreeMap<Vec<u8>, String>,
    pub types: BTreeMap<String, Definition>,
    pub constants: BTreeMap<String, Number>,
}

pub struct Handler {
    pub name: String,
    pub context: String,
    pub arguments: Members,
}

impl Package {
    /// A file that does not parse is no part of the program, which has been built.
    pub fn new(address: Option<Key>, files: impl IntoIterator<Item = String>) -> Self {
        let mut package = Self { address, ..Self::default() };
        for file in files.into_iter().flat_map(|text| SourceFile::parse(Default::default(), text)) {
            package.add(&file.syntax.items, false);
        }
        package
    }

    fn add(&mut self, items: &[Item], is_program: bool) {
        for item in items {
            match item {
                Item::Mod(module) => {
                    let items = module.content.as_ref().map_or(&[][..], |(_, items)| items);
                    self.add(items, has_attribute(&module.attrs, "program"));
                }
                Item::Fn(function) if is_program => {
                    let handler = handler(function);
                    self.handlers.extend(
                        handler.map(|handler| (discriminator("global", &handler.name), handler)),
                    );
                }
                Item::Struct(item) if accounts_derive(item).is_some() => {
                    let field = |field: &syn::Field| {
                        Some((
                            field.ident.as_ref()?.unraw().to_string(),
                            AccountType::of(&field.ty)?.name(),
                        ))
                    };
                    let added =
                        ["event_authority", "program"].map(|name| (name.into(), String::new()));
                    let added =
                        added.into_iter().filter(|_| has_attribute(&item.attrs, "event_cpi"));
                    let fields = item.fields.iter().filter_map(field).chain(added);
                    self.contexts.insert(item.ident.to_string(), fields.collect());
                }
                Item::Struct(item) => {
                    let name = item.ident.to_string();
                    if has_attribute(&item.attrs, "account") {
                        self.accounts.insert(discriminator("account", &name), name.clone());
                    }
                    self.types.insert(name, Definition::Struct(members(&item.fields)));
                }
                Item::Enum(item) => {
                    let variants = item
                        .variants
                        .iter()
                        .map(|one| (one.ident.to_string(), members(&one.fields)));
                    self.types.insert(item.ident.to_string(), Definition::Enum(variants.collect()));
                }
                Item::Type(item) => {
                    self.types.insert(item.ident.to_string(), Definition::Alias(type_of(&item.ty)));
                }
                Item::Const(item) => {
                    self.constants.insert(item.ident.to_string(), number(&item.expr));
                }
                Item::Impl(item) => {
                    self.constants.extend(item.items.iter().filter_map(|item| match item {
                        ImplItem::Const(item) => Some((item.ident.to_string(), number(&item.expr))),
                        _ => None,
                    }))
                }
                _ => {}
            }
        }
    }
}

pub fn discriminator(space: &str, name: &str) -> Vec<u8> {
    keys::digest(&[format!("{space}:{name}").as_bytes()])[..DISCRIMINATOR].into()
}

fn handler(function: &ItemFn) -> Option<Handler> {
    let mut inputs = function.sig.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(input) => Some(input),
        FnArg::Receiver(_) => None,
    });
    let context = AccountType::of(AccountType::of(&inputs.next()?.ty)?.argument()?)?.name();
    let arguments = inputs.map(|input| match &*input.pat {
        Pat::Ident(name) => (name.ident.unraw().to_string(), type_of(&input.ty)),
        _ => ("_".into(), type_of(&input.ty)),
    });
    Some(Handler {
        name: function.sig.ident.unraw().to_string(),
        context,
        arguments: arguments.collect(),
    })
}

fn members(fields: &syn::Fields) -> Members {
    let member = |(index, field): (usize, &syn::Field)| {
        (
            field.ident.as_ref().map_or(index.to_string(), |name| name.unraw().to_string()),
            type_of(&field.ty),
        )
    };
    fields.iter().enumerate().map(member).collect()
}

fn type_of(ty: &syn::Type) -> Type {
    let path = match ty {
        syn::Type::Array(array) => {
            return Type::Array(type_of(&array.elem).into(), number(&array.len));
        }
        syn::Type::Path(path) => AccountType(path),
        _ => return Type::Named(String::new()),
    };
    let name = path.name();
    let bits = name.strip_prefix(['u', 'i']).and_then(|bits| bits.parse::<usize>().ok());
    match (name.as_str(), bits, path.argument().map(type_of)) {
        (_, Some(bits @ (8 | 16 | 32 | 64 | 128)), _) => {
            Type::Integer { bytes: bits / 8, signed: name.starts_with('i') }
        }
        ("bool", ..) => Type::Bool,
        ("Pubkey", ..) => Type::Key,
        ("String", ..) => Type::Text,
        ("Vec", _, Some(item)) => Type::List(item.into()),
        ("Option", _, Some(item)) => Type::Option(item.into()),
        ("Box", _, Some(item)) => item,
        _ => Type::Named(name),
    }
}

fn number(expression: &Expr) -> Number {
    match expression {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(literal), .. }) => {
            literal.base10_parse().map_or(Number::Unknown, Number::Literal)
        }
        Expr::Path(path) => Number::Named(last_name(&path.path)),
        Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Cast(syn::ExprCast { expr, .. }) => {
            number(expr)
        }
        Expr::Binary(binary) => {
            let operator = match binary.op {
                BinOp::Add(_) => '+',
                BinOp::Sub(_) => '-',
                BinOp::Mul(_) => '*',
                BinOp::Div(_) => '/',
                _ => return Number::Unknown,
            };
            Number::Binary(number(&binary.left).into(), operator, number(&binary.right).into())
        }
        _ => Number::Unknown,
    }
}

//! Rust and Anchor syntax, as the stages that read source see it.

mod anchor;
mod cfg;
mod diff;
mod file;
mod loader;
mod macros;
mod modules;
mod nesting;
mod text;

use std::borrow::Cow;

pub use anchor::{
    AccessCheck, AccountType, Constraint, access_checks, accounts_derive, accounts_structs,
    constraints, has_attribute,
};
pub use cfg::Cfg;
pub use file::{SourceFile, range};
pub use macros::{macro_arguments, macro_name};
pub use modules::{Crate, Function, Module};
pub use nesting::STACK_BYTES;
pub use syn;
pub use text::TextFile;

/// The last name in a path.
pub fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default()
}

/// The name before that, such as a function's module or type. It is empty if there is none.
pub fn qualifier(path: &syn::Path) -> String {
    path.segments.iter().rev().nth(1).map(|segment| segment.ident.to_string()).unwrap_or_default()
}

/// The type of a parameter. That of `self`, `&self` or `&mut self` is written with `Self`.
pub fn get_parameter_type(parameter: &syn::FnArg) -> Cow<'_, syn::Type> {
    match parameter {
        syn::FnArg::Typed(typed) => Cow::Borrowed(&typed.ty),
        syn::FnArg::Receiver(receiver) => match &receiver.kind {
            syn::ReceiverKind::Typed(_, ty) => Cow::Borrowed(ty),
            syn::ReceiverKind::Reference(_, _, mutability) => {
                Cow::Owned(syn::parse_quote!(&#mutability Self))
            }
            _ => Cow::Owned(syn::parse_quote!(Self)),
        },
    }
}

/// The names and numbers in any text.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The same text for code that differs only in spacing and comments.
pub fn normalized(node: &impl quote::ToTokens) -> String {
    node.to_token_stream().to_string()
}

/// Whether a condition has a `let`, and so is no expression by itself.
pub fn binds(condition: &syn::Expr) -> bool {
    match condition {
        syn::Expr::Let(_) => true,
        syn::Expr::Binary(chain) => binds(&chain.left) || binds(&chain.right),
        _ => false,
    }
}

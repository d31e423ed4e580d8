//! The code inside macro calls.

use syn::punctuated::Punctuated;
use syn::{Expr, Macro, Token};

use crate::last_name;

/// A macro's name, without its path.
pub fn macro_name(call: &Macro) -> String {
    last_name(&call.path)
}

/// The arguments of a macro that is called like a function.
pub fn macro_arguments(call: &Macro) -> Option<Vec<Expr>> {
    let arguments = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
    arguments.ok().map(Vec::from_iter)
}

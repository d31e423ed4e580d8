//! `#[derive(Accounts)]` with switches.
//!
//! The project's own anchor-syn generates the original struct and each mutated one. The statements
//! that differ are joined under the switch, which keeps Anchor's order of checks and its error codes
//! without knowing them. Everything but validation stays original.
//!
//! This builds beside syn 1 or 2, so it works on tokens and asks syn only to split statements.

extern crate proc_macro;

mod diff;
mod merge;
#[cfg(test)]
mod tests;
mod tokens;
mod variants;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;

use tokens::{is_ident, with_stream};

/// The generated functions in which a mutant takes effect.
const VALIDATION: [&str; 3] = ["try_accounts", "exit", "duplicate_mutable_account_keys"];

/// A field may have `#[mutanchor(SLOT, { FIELD })]`: the field as it is in that mutant.
#[proc_macro_derive(Accounts, attributes(account, instruction, mutanchor))]
pub fn derive_accounts(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand(input.into()).unwrap_or_else(|error| error.to_compile_error()).into()
}

/// For a struct that is itself mutated. Its `#[mutanchor]` fields are the original ones, and make its clients.
#[proc_macro_derive(AccountsWithClient, attributes(account, instruction, mutanchor))]
pub fn derive_accounts_with_client(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    with_client(input.into()).unwrap_or_else(|error| error.to_compile_error()).into()
}

fn generate(item: TokenStream) -> syn::Result<TokenStream> {
    syn::parse2::<anchor_syn::AccountsStruct>(item).map(|accounts| accounts.to_token_stream())
}

fn with_client(input: TokenStream) -> syn::Result<TokenStream> {
    let (mutated, original) = variants::split(input)?;
    let items = |item, clients: bool| {
        let mut items = syn::parse2::<syn::File>(generate(item)?)?.items;
        items.retain(|item| matches!(item, syn::Item::Mod(module) if module.ident.to_string().contains("_client_accounts_")) == clients);
        syn::Result::Ok(quote::quote!(#(#items)*))
    };
    let clients = original.into_iter().map(|(_, item)| items(item, true));
    clients.chain([items(mutated, false)]).collect()
}

fn expand(input: TokenStream) -> syn::Result<TokenStream> {
    let (original, mutated) = variants::split(input)?;
    let original = generate(original)?;
    let mut variants = Vec::new();
    for (slot, item) in mutated {
        let mut bodies = Vec::new();
        let generated = generate(item).map_err(|error| syn::Error::new(slot.span(), error))?;
        map_validation(generated, &mut |name, body| {
            bodies.push((name.to_owned(), body));
            TokenStream::new()
        });
        variants.push((slot, bodies));
    }
    Ok(map_validation(original, &mut |name, body| {
        let same_function = variants.iter().filter_map(|(slot, bodies)| {
            let (_, body) = bodies.iter().find(|(other, _)| other == name)?;
            Some((slot.clone(), body.clone()))
        });
        merge::blocks(body, same_function.collect())
    }))
}

/// Replaces the body of each validation function.
fn map_validation(
    items: TokenStream,
    replace: &mut dyn FnMut(&str, TokenStream) -> TokenStream,
) -> TokenStream {
    let (mut after_fn, mut function, mut in_impl) = (false, None, false);
    let map = |token: TokenTree| {
        if after_fn {
            function = Some(token.to_string());
        }
        after_fn = is_ident(&token, "fn");
        in_impl |= is_ident(&token, "impl");
        let group = match &token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => group,
            _ => return token,
        };
        match (std::mem::take(&mut in_impl), function.take()) {
            (_, Some(name)) if VALIDATION.contains(&name.as_str()) => {
                with_stream(group, replace(&name, group.stream()))
            }
            (true, None) => with_stream(group, map_validation(group.stream(), replace)),
            _ => token,
        }
    };
    items.into_iter().map(map).collect()
}

//! Reads the mutated structs out of the `#[mutanchor]` attributes.

use proc_macro2::{Literal, TokenStream};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::{Field, ItemStruct, Token};

/// The original struct, and the struct as it is in each slot.
pub fn split(input: TokenStream) -> syn::Result<(TokenStream, Vec<(Literal, TokenStream)>)> {
    let mut original: ItemStruct = syn::parse2(input)?;
    let mut replacements = Vec::new();
    for (index, field) in original.fields.iter_mut().enumerate() {
        for attribute in std::mem::take(&mut field.attrs) {
            match attribute_arguments.parse2(attribute.to_token_stream())? {
                Some((slot, mutated)) => replacements.push((slot, index, mutated)),
                None => field.attrs.push(attribute),
            }
        }
    }
    let mut mutated: Vec<(Literal, ItemStruct)> = Vec::new();
    for (slot, index, field) in replacements {
        let position = mutated.iter().position(|(known, _)| known.to_string() == slot.to_string());
        let position = position.unwrap_or_else(|| {
            mutated.push((slot, original.clone()));
            mutated.len() - 1
        });
        if let Some(replaced) = mutated[position].1.fields.iter_mut().nth(index) {
            *replaced = field;
        }
    }
    let mutated = mutated.into_iter().map(|(slot, item)| (slot, item.to_token_stream()));
    Ok((original.to_token_stream(), mutated.collect()))
}

/// `None` for an attribute that is not ours.
fn attribute_arguments(input: ParseStream) -> syn::Result<Option<(Literal, Field)>> {
    let (attribute, arguments, field);
    input.parse::<Token![#]>()?;
    syn::bracketed!(attribute in input);
    if !attribute.parse::<syn::Ident>().is_ok_and(|name| name == "mutanchor") {
        return attribute.parse::<TokenStream>().map(|_| None);
    }
    syn::parenthesized!(arguments in attribute);
    let slot = arguments.parse()?;
    arguments.parse::<Token![,]>()?;
    syn::braced!(field in arguments);
    Ok(Some((slot, Field::parse_named(&field)?)))
}

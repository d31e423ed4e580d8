//! Joins the original code and its variants under the switch.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::ops::Range;

use proc_macro2::{Literal, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use crate::diff::{Change, changes};
use crate::tokens::{Let, is_block, is_bool, is_ident, statements, text, with_stream};

/// The types that hold one `&AccountInfo`, as `UncheckedAccount` does, and check it when they are made.
const CHECKED_TYPES: [&str; 4] = ["Signer", "Program", "Interface", "SystemAccount"];

/// Code as it is in one slot.
type Variant<T> = (Literal, T);

struct Run {
    slot: Literal,
    replaces: Range<usize>,
    with: TokenStream,
}

/// The inside of a block that does what `original` does, or what the variant that is on does.
pub fn blocks(original: TokenStream, variants: Vec<Variant<TokenStream>>) -> TokenStream {
    let Some(old) = statements(original.clone()) else { return original };
    let (mut inside, mut bindings, mut runs) =
        (vec![Vec::new(); old.len()], vec![Vec::new(); old.len()], Vec::new());
    for (slot, body) in variants {
        for change in changes(&old, &statements(body).unwrap_or_default()) {
            let slot = slot.clone();
            match change {
                Change::Inside(index, statement) => inside[index].push((slot, statement)),
                Change::Binding(index, statement) => bindings[index].push((slot, statement)),
                Change::Run(replaces, with) => {
                    runs.push(Run { slot, replaces, with: with.into_iter().flatten().collect() })
                }
            }
        }
    }
    let merged = old
        .iter()
        .zip(inside)
        .zip(bindings)
        .map(|((statement, inside), bindings)| one_statement(statement, inside, bindings));
    // An insertion goes before a run that starts at the same place, and a long run around a short one.
    runs.sort_by_key(|run| {
        (run.replaces.start, !run.replaces.is_empty(), Reverse(run.replaces.end))
    });
    with_runs(&Vec::from_iter(merged), 0..old.len(), &mut runs.into(), true)
}

fn with_runs(
    statements: &[TokenStream],
    within: Range<usize>,
    runs: &mut VecDeque<Run>,
    is_whole: bool,
) -> TokenStream {
    let (mut output, mut done) = (TokenStream::new(), within.start);
    while runs.front().is_some_and(|run| is_whole || run.replaces.start < within.end) {
        let Some(Run { slot, replaces, with }) = runs.pop_front() else { break };
        if replaces.end > within.end {
            output.extend(unswitchable(&slot));
            continue;
        }
        output.extend(statements[done..replaces.start].iter().cloned());
        done = replaces.end;
        let original = with_runs(statements, replaces, runs, false);
        output.extend(quote! {
            if ::mutanchor_switch::enter(#slot) { #with } else { #original ::mutanchor_switch::unchanged(#slot); }
        });
    }
    output.extend(statements[done..within.end].iter().cloned());
    output
}

fn one_statement(
    original: &[TokenTree],
    inside: Vec<Variant<Vec<TokenTree>>>,
    bindings: Vec<Variant<Vec<TokenTree>>>,
) -> TokenStream {
    // A switched boolean has no room for probes, so they go around its statement.
    let flips = |mutated: &[TokenTree]| {
        original
            .iter()
            .zip(mutated)
            .any(|(old, new)| is_bool(old) && old.to_string() != new.to_string())
    };
    let probed = Vec::from_iter(
        inside.iter().filter(|(_, mutated)| flips(mutated)).map(|(slot, _)| slot.clone()),
    );
    let mut statement = same_shape(original, &inside);
    for (slot, mutated) in &bindings {
        statement = binding(&Vec::from_iter(statement), slot, mutated);
    }
    quote! { #(::mutanchor_switch::enter(#probed);)* #statement #(::mutanchor_switch::unchanged(#probed);)* }
}

fn same_shape(original: &[TokenTree], variants: &[Variant<Vec<TokenTree>>]) -> TokenStream {
    let merge = |(index, token): (usize, &TokenTree)| {
        let differs =
            |mutated: &[TokenTree]| text(&mutated[index..=index]) != text(&original[index..=index]);
        let differing = variants
            .iter()
            .filter(|(_, mutated)| differs(mutated))
            .map(|(slot, mutated)| (slot.clone(), &mutated[index]));
        let TokenTree::Group(group) = token else {
            return differing.fold(quote!(#token), |old, (slot, new)| quote!((if ::mutanchor_switch::is_on(#slot) { #new } else { #old })));
        };
        let inner = Vec::from_iter(differing.filter_map(|(slot, mutated)| match mutated {
            TokenTree::Group(mutated) => Some((slot, mutated.stream())),
            _ => None,
        }));
        if inner.is_empty() {
            return quote!(#token);
        }
        let merged = if is_block(group) {
            blocks(group.stream(), inner)
        } else {
            let inner = Vec::from_iter(
                inner.into_iter().map(|(slot, stream)| (slot, Vec::from_iter(stream))),
            );
            same_shape(&Vec::from_iter(group.stream()), &inner)
        };
        with_stream(group, merged).into()
    };
    original.iter().enumerate().map(merge).collect()
}

fn binding(original: &[TokenTree], slot: &Literal, mutated: &[TokenTree]) -> TokenStream {
    let (Some(Let { pattern, ty, value }), Some(new)) = (Let::parse(original), Let::parse(mutated))
    else {
        return unswitchable(slot);
    };
    let names = |ty: &[TokenTree], name| ty.iter().any(|token| is_ident(token, name));
    let (new_ty, new_value) = (new.ty, new.value);
    let new_value = if text(ty) == text(new_ty) {
        quote!(#(#new_value)*)
    } else if names(new_ty, "UncheckedAccount")
        && CHECKED_TYPES.into_iter().any(|name| names(ty, name))
    {
        quote!(let account #(#new_ty)* = #(#new_value)*; unsafe { ::mutanchor_switch::retype(account) })
    } else {
        unswitchable(slot)
    };
    quote! {
        let #(#pattern)* #(#ty)* = if ::mutanchor_switch::enter(#slot) {
            #new_value
        } else {
            (#(#value)*, ::mutanchor_switch::unchanged(#slot)).0
        };
    }
}

/// An error that points at the slot, which sends its mutant to a build of its own.
fn unswitchable(slot: &Literal) -> TokenStream {
    quote_spanned!(slot.span()=> compile_error!("this mutant cannot be switched");)
}

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use crate::tokens::text;
use crate::{expand, map_validation, merge};

fn flat(tokens: TokenStream) -> String {
    text(&Vec::from_iter(tokens))
}

fn merged(original: TokenStream, variants: &[TokenStream]) -> String {
    let slots = (1..).map(proc_macro2::Literal::u32_unsuffixed);
    flat(merge::blocks(original, slots.zip(variants.iter().cloned()).collect()))
}

#[test]
fn a_dropped_statement_runs_unless_its_slot_is_on() {
    let expected = quote! {
        a();
        if ::mutanchor_switch::enter(1) {} else { b(); ::mutanchor_switch::unchanged(1); }
        c()
    };
    assert_eq!(merged(quote!(a(); b(); c()), &[quote!(a(); c())]), flat(expected));
}

#[test]
fn a_short_run_nests_inside_a_long_one() {
    let expected = quote! {
        if ::mutanchor_switch::enter(2) {} else {
            a();
            if ::mutanchor_switch::enter(1) {} else { b(); ::mutanchor_switch::unchanged(1); }
            ::mutanchor_switch::unchanged(2);
        }
        c()
    };
    assert_eq!(merged(quote!(a(); b(); c()), &[quote!(a(); c()), quote!(c())]), flat(expected));
}

#[test]
fn a_block_that_is_added_before_a_changed_one_is_not_taken_for_it() {
    let output = merged(quote!({ let a = 1; } end()), &[quote!({ added(); } { let a = 2; } end())]);
    assert!(
        output.contains(&flat(quote!({
            let a = 1;
        }))),
        "{output}"
    );
}

#[test]
fn a_dropped_check_of_seeds_still_stores_its_bump() {
    let output = merged(quote!(let b = find(); __bumps.a = b; check(); end()), &[quote!(end())]);
    assert!(output.starts_with(&flat(quote!(let b = find(); __bumps.a = b; if))), "{output}");
}

#[test]
fn runs_that_cross_are_refused() {
    let output = merged(quote!(a(); b(); c(); d()), &[quote!(c(); d()), quote!(a(); d())]);
    assert!(output.contains("compile_error"), "{output}");
}

#[test]
fn only_a_type_of_the_same_layout_is_bypassed() {
    let unchecked = [quote!(let a: UncheckedAccount = read()?;)];
    assert!(merged(quote!(let a: Signer = read()?;), &unchecked).contains("retype"));
    assert!(merged(quote!(let a: Account<Vault> = read()?;), &unchecked).contains("compile_error"));
}

#[test]
fn all_but_validation_is_what_anchor_generates() {
    let with = |attribute: TokenStream| quote!(pub struct Close<'info> { #attribute pub owner: Signer<'info> });
    let ours =
        expand(with(quote!(#[mutanchor(1, { pub owner: UncheckedAccount<'info> })]))).unwrap();
    let anchors =
        syn::parse2::<anchor_syn::AccountsStruct>(with(quote!())).unwrap().to_token_stream();
    let without_validation = |tokens| flat(map_validation(tokens, &mut |_, _| quote!()));
    assert_ne!(flat(ours.clone()), flat(anchors.clone()));
    assert_eq!(without_validation(ours), without_validation(anchors));
}

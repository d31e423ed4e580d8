//! Questions about runs of tokens.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::Parser;

pub fn is_ident(token: &TokenTree, name: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == name)
}

pub fn is_punct(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

pub fn is_bool(token: &TokenTree) -> bool {
    is_ident(token, "true") || is_ident(token, "false")
}

/// The same group around other tokens.
pub fn with_stream(group: &Group, stream: TokenStream) -> TokenTree {
    let mut new = Group::new(group.delimiter(), stream);
    new.set_span(group.span());
    new.into()
}

/// Text that is equal for equal tokens, however they were spaced.
pub fn text(tokens: &[TokenTree]) -> String {
    let one = |token: &TokenTree| match token {
        TokenTree::Group(group) => {
            format!("{:?}( {}) ", group.delimiter(), text(&Vec::from_iter(group.stream())))
        }
        other => format!("{other} "),
    };
    tokens.iter().map(one).collect()
}

/// The statements inside a block.
pub fn statements(body: TokenStream) -> Option<Vec<Vec<TokenTree>>> {
    let statements = syn::Block::parse_within.parse2(body).ok()?;
    Some(
        statements
            .iter()
            .map(|statement| statement.to_token_stream().into_iter().collect())
            .collect(),
    )
}

/// Whether braces hold statements, not fields or arms.
pub fn is_block(group: &Group) -> bool {
    group.delimiter() == Delimiter::Brace && statements(group.stream()).is_some()
}

/// The parts of `let PATTERN: TYPE = VALUE;`.
pub struct Let<'a> {
    pub pattern: &'a [TokenTree],
    /// With its colon, if it is there.
    pub ty: &'a [TokenTree],
    pub value: &'a [TokenTree],
}

impl<'a> Let<'a> {
    pub fn parse(statement: &'a [TokenTree]) -> Option<Self> {
        let [first, inner @ .., _semicolon] = statement else { return None };
        let equals = inner
            .iter()
            .position(|token| is_punct(token, '='))
            .filter(|_| is_ident(first, "let"))?;
        let colon = inner[..equals].iter().position(|token| is_punct(token, ':')).unwrap_or(equals);
        Some(Self {
            pattern: &inner[..colon],
            ty: &inner[colon..equals],
            value: &inner[equals + 1..],
        })
    }
}

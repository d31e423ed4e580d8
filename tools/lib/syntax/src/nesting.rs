//! Refuses code whose tree would be too deep, since syn and its visitors recurse.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};

/// The most tokens that an expression or a type may have before a comma, with those of the ones around it.
pub const MOST_TOKENS: usize = 4096;
/// A stack that holds the deepest tree which is left.
pub const STACK_BYTES: usize = 512 << 20;

/// The first token past the limit. A chain such as `a + b + c` nests as deeply as brackets do.
pub fn first_too_deep(tokens: TokenStream) -> Option<Span> {
    let mut pending = vec![(tokens, 0)];
    while let Some((tokens, outer)) = pending.pop() {
        let (mut tokens, mut depth) = (tokens.into_iter().peekable(), outer);
        while let Some(token) = tokens.next() {
            depth += 1;
            if depth > MOST_TOKENS {
                return Some(token.span());
            }
            match token {
                TokenTree::Punct(mark) if ",;#".contains(mark.as_char()) => depth = outer,
                TokenTree::Group(group) => {
                    pending.push((group.stream(), depth));
                    if group.delimiter() == Delimiter::Brace && !tokens.peek().is_some_and(goes_on)
                    {
                        depth = outer;
                    }
                }
                _ => {}
            }
        }
    }
    None
}

/// Whether a token after a block belongs to the same expression.
fn goes_on(token: &TokenTree) -> bool {
    match token {
        TokenTree::Ident(word) => word == "else" || word == "as",
        TokenTree::Punct(_) => true,
        _ => false,
    }
}

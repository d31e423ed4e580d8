//! One Rust file and its syntax tree.

use std::fmt::Display;
use std::ops::{Deref, Range};

use anyhow::{Result, anyhow};
use camino::Utf8PathBuf;
use proc_macro2::{LexError, Span, TokenStream};
use syn::spanned::Spanned;

use crate::nesting::{MOST_TOKENS, first_too_deep};
use crate::text::{BYTE_ORDER_MARK, TextFile};

/// A parsed file. Spans in its tree are offsets into its text.
pub struct SourceFile {
    file: TextFile,
    /// Its tree.
    pub syntax: syn::File,
}

/// The bytes of its file that a node covers.
pub fn range(node: &impl Spanned) -> Range<usize> {
    node.span().byte_range()
}

impl SourceFile {
    /// Parses a file. A syntax error names its place.
    pub fn parse(path: Utf8PathBuf, text: String) -> Result<Self> {
        // `syn::parse_file` would drop the mark, and so shift every offset.
        let mark = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let refuse = |span: Span, what: &str, why: &dyn Display| {
            anyhow!("{what} at {path}:{}:{}: {why}", span.start().line, span.start().column + 1)
        };
        let wrong = |span, cause: &dyn Display| {
            let advice = "Fix it, so that `cargo check` passes, and run again.";
            refuse(span, "syntax error", &format!("{cause}\n{advice}"))
        };
        let tokens: TokenStream =
            (" ".repeat(mark) + &text[mark..]).parse().map_err(|error: LexError| {
                wrong(error.span(), &"an unclosed or unmatched bracket, quote or comment")
            })?;
        if let Some(span) = first_too_deep(tokens.clone()) {
            let why = format!("the limit is {MOST_TOKENS} tokens\nSplit it up with `let`.");
            return Err(refuse(span, "an expression is too long or too deeply nested", &why));
        }
        let syntax = syn::parse2(tokens).map_err(|error| wrong(error.span(), &error))?;
        Ok(Self { file: TextFile::new(path, text), syntax })
    }

    /// A node's text.
    pub fn text_of(&self, node: &impl Spanned) -> &str {
        &self.text[range(node)]
    }
}

impl Deref for SourceFile {
    type Target = TextFile;

    fn deref(&self) -> &TextFile {
        &self.file
    }
}

//! The general operators for TypeScript, JavaScript, Python, Go and Ruby.
//!
//! A language is a tree-sitter grammar, a query in `queries/`, and a row of [`LANGUAGES`]. No other
//! code names a language. `queries/README.md` lists what a query can say.

mod check;
mod facts;
mod language;
mod parsed;
mod rules;

use std::ops::Range;

pub use crate::language::{CANARY_WORDS, LANGUAGES, Language};
pub use crate::parsed::Parsed;

/// How deeply a file's syntax may be nested. The time for its mutants grows faster than its depth.
pub const MOST_LEVELS: usize = 1000;

/// One mutant of a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// The id of the operator that made it.
    pub operator: &'static str,
    /// The bytes that go.
    pub span: Range<usize>,
    /// What takes their place.
    pub replacement: String,
    /// The nearest enclosing function or method that has a name.
    pub function: Option<String>,
}

/// One step taken out of a test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Removal {
    /// `remove_test_statement` or `remove_test_call`.
    pub operator: &'static str,
    /// The bytes that go.
    pub span: Range<usize>,
    /// What takes their place.
    pub replacement: String,
    /// The enclosing `describe` titles or class names, then the test's title or function name.
    pub test: Vec<String>,
    /// What takes their place to show that the test runs them.
    pub canary: &'static str,
}

/// The operators that make a [`Change`].
const CHANGES: [&str; 14] = [
    "swap_boolean",
    "negate_equality",
    "swap_logical",
    "swap_comparison",
    "swap_arithmetic",
    "swap_integer",
    "flip_conditional",
    "inject_early_return",
    "remove_statement",
    "remove_guard_clause",
    "remove_error_handler",
    "null_return",
    "replace_arg_with_null",
    "empty_string",
];

/// The operators that make a [`Removal`].
const REMOVALS: [&str; 2] = ["remove_test_statement", "remove_test_call"];

//! What an operator makes: edits, and the words that explain them.

use std::ops::Range;
use std::rc::Rc;

use mutanchor_records::{Edit, Probe};
use mutanchor_syntax::{Constraint, Function, Module, SourceFile, range};
use syn::spanned::Spanned;
use syn::{Expr, ItemStruct};

use crate::Operator;
use crate::redundancy::Redundancy;

/// Stands for the instructions' names in an explanation. No source text can hold it, as `quote` drops it.
pub const INSTRUCTION: char = '\0';

const LONGEST_QUOTE: usize = 120;

/// The function or accounts struct in which an edit is made.
#[derive(Clone)]
pub struct Place {
    pub file: Rc<SourceFile>,
    /// As a `source` line gives it.
    pub name: String,
    pub line: usize,
}

pub struct Change {
    pub place: Place,
    pub edit: Edit,
}

pub struct Explanation {
    pub description: String,
    pub attack: String,
    pub missing_test: String,
}

pub struct Candidate {
    pub operator: Operator,
    /// The first is the one that reports show.
    pub changes: Vec<Change>,
    pub explanation: Explanation,
    pub redundancy: Option<Redundancy>,
    /// Of one operator's candidates in a group only the first is kept, since any working call kills them all.
    pub group: Option<String>,
}

/// Code for a sentence: on one line, and between backticks.
pub fn quote(code: &str) -> String {
    let words =
        Vec::from_iter(code.split_whitespace()).join(" ").replace(" .", ".").replace('`', "'");
    let mut short = words.replace(INSTRUCTION, "").replace("( ", "(").replace(", )", ")");
    if short.chars().count() > LONGEST_QUOTE {
        short = short.chars().take(LONGEST_QUOTE).chain("...".chars()).collect();
    }
    format!("`{short}`")
}

impl Place {
    pub fn of_function(function: &Function) -> Self {
        Self::new(function.module, function.full_name(), &function.signature.ident)
    }

    pub fn of_struct(module: &Module, item: &ItemStruct) -> Self {
        Self::new(module, module.full_name([item.ident.to_string()]), &item.ident)
    }

    fn new(module: &Module, name: String, ident: &syn::Ident) -> Self {
        Self { file: module.file.clone(), name, line: module.file.line(range(ident).start) }
    }

    pub fn text(&self, node: &impl Spanned) -> &str {
        self.file.text_of(node)
    }

    /// A node's text for a sentence: on one line, between backticks, without `ctx.accounts.`.
    pub fn quote(&self, node: &impl Spanned) -> String {
        quote(&self.text(node).replace("ctx.accounts.", "").replace("self.", ""))
    }

    pub fn change(
        &self,
        span: Range<usize>,
        replacement: impl Into<String>,
        probe: Probe,
    ) -> Change {
        Change { place: self.clone(), edit: Edit { probe, ..self.file.edit(span, replacement) } }
    }

    pub fn replace(&self, node: &impl Spanned, replacement: impl Into<String>) -> Change {
        self.change(range(node), replacement, Probe::Reached)
    }

    /// An expression's text, such that a method call or a cast can follow it.
    pub fn operand(&self, expression: &Expr) -> String {
        use Expr::*;
        match expression {
            Call(_) | Field(_) | Index(_) | Lit(_) | MethodCall(_) | Paren(_) | Path(_)
            | Try(_) => self.text(expression).into(),
            _ => format!("({})", self.text(expression)),
        }
    }

    /// Removes a constraint and its comma.
    pub fn remove(&self, constraint: &Constraint, probe: Probe) -> Change {
        self.change(
            constraint.range.start..constraint.comma_end.unwrap_or(constraint.range.end),
            "",
            probe,
        )
    }

    /// The text of `node`, with `part` of it replaced.
    pub fn text_with(&self, node: &impl Spanned, part: &impl Spanned, replacement: &str) -> String {
        let (text, whole, part) = (&self.file.text, range(node), range(part));
        [&text[whole.start..part.start], replacement, &text[part.end..whole.end]].concat()
    }
}

impl Operator {
    pub(crate) fn plant(
        self,
        changes: impl IntoIterator<Item = Change>,
        explanation: Explanation,
    ) -> Candidate {
        Candidate {
            operator: self,
            changes: changes.into_iter().collect(),
            explanation,
            redundancy: None,
            group: None,
        }
    }
}

impl Candidate {
    pub fn one_of(self, group: impl Into<String>) -> Self {
        Self { group: Some(group.into()), ..self }
    }

    /// The first reason that is given stands.
    pub fn unless(self, redundancy: impl FnOnce() -> Option<Redundancy>) -> Self {
        Self { redundancy: self.redundancy.or_else(redundancy), ..self }
    }
}

impl Explanation {
    /// A general operator knows nothing of the code's purpose, so its words are plain.
    pub fn general(operator: Operator, description: String, step: &str, place: &str) -> Self {
        Self {
            attack: format!("{description} That changes what {place} does, and no test notices."),
            missing_test: format!("Add a test that {step} and {}.", operator.test.to_lowercase()),
            description,
        }
    }

    /// `test` follows the words "Add a test that calls the instruction".
    pub fn new(description: String, attack: String, test: &str) -> Self {
        Self {
            description,
            attack,
            missing_test: format!("Add a test that calls {INSTRUCTION}{test}."),
        }
    }
}

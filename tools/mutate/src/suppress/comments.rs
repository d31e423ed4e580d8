//! Reads `// mutanchor: ignore [operator] -- reason`, and finds the code that it is about.

use std::ops::Range;

use anyhow::{Result, bail};
use mutanchor_languages::Language;
use mutanchor_syntax::{Crate, Module, SourceFile, TextFile, constraints, range};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit::{self, Visit};

use super::{Reach, Suppression};

const MARK: &str = "mutanchor:";

/// An item, field, constraint, statement or arm.
struct Node {
    bytes: Range<usize>,
    /// Where its attributes end.
    own_start: usize,
    /// Whether a comment at the end of its first line is about all of it.
    is_declaration: bool,
    /// The name in `mod name;`.
    module: Option<String>,
}

struct Nodes<'a> {
    file: &'a SourceFile,
    found: Vec<Node>,
}

impl Nodes<'_> {
    fn add(&mut self, node: &impl ToTokens, is_declaration: bool) {
        let (bytes, mut tokens) =
            (range(&node.to_token_stream()), node.to_token_stream().into_iter());
        let own = loop {
            match tokens.next() {
                Some(TokenTree::Punct(mark)) if mark.as_char() == '#' => drop(tokens.next()),
                other => break other,
            }
        };
        let own_start = own.map_or(bytes.start, |token| token.span().byte_range().start);
        self.found.push(Node { bytes, own_start, is_declaration, module: None });
    }

    /// The outermost node that a comment before this offset is about.
    fn at(&self, next: usize) -> Option<&Node> {
        let starts_here = self.found.iter().filter(|node| node.bytes.start == next);
        let among_attributes =
            self.found.iter().filter(|node| (node.bytes.start..=node.own_start).contains(&next));
        starts_here
            .max_by_key(|node| node.bytes.len())
            .or(among_attributes.min_by_key(|node| node.bytes.len()))
    }

    fn declared_on(&self, line: usize) -> Option<&Node> {
        self.found.iter().find(|node| node.is_declaration && self.file.line(node.own_start) == line)
    }
}

impl<'ast> Visit<'ast> for Nodes<'_> {
    fn visit_item(&mut self, item: &'ast syn::Item) {
        self.add(item, true);
        if let (syn::Item::Mod(module @ syn::ItemMod { content: None, .. }), Some(node)) =
            (item, self.found.last_mut())
        {
            node.module = Some(module.ident.to_string());
        }
        visit::visit_item(self, item);
    }

    fn visit_impl_item(&mut self, item: &'ast syn::ImplItem) {
        self.add(item, true);
        visit::visit_impl_item(self, item);
    }

    fn visit_trait_item(&mut self, item: &'ast syn::TraitItem) {
        self.add(item, true);
        visit::visit_trait_item(self, item);
    }

    fn visit_field(&mut self, field: &'ast syn::Field) {
        self.add(field, true);
        self.found.extend(constraints(field).into_iter().map(|constraint| Node {
            own_start: constraint.range.start,
            bytes: constraint.range,
            is_declaration: false,
            module: None,
        }));
    }

    fn visit_stmt(&mut self, statement: &'ast syn::Stmt) {
        self.add(statement, false);
        visit::visit_stmt(self, statement);
    }

    fn visit_arm(&mut self, arm: &'ast syn::Arm) {
        self.add(arm, false);
        visit::visit_arm(self, arm);
    }
}

/// The bytes of each token. All other text is space or comments, and so are the tokens of a doc comment.
fn code_spans(file: &SourceFile, tokens: TokenStream, spans: &mut Vec<Range<usize>>) {
    for token in tokens {
        let bytes = token.span().byte_range();
        match token {
            _ if ["//", "/*"].iter().any(|start| file.text[bytes.start..].starts_with(start)) => {}
            TokenTree::Group(group) => {
                spans.extend([group.span_open().byte_range(), group.span_close().byte_range()]);
                code_spans(file, group.stream(), spans);
            }
            _ => spans.push(bytes),
        }
    }
}

pub fn in_file(module: &Module, code: &Crate) -> Result<Vec<Suppression>> {
    let (file, mut found) = (&*module.file, Vec::new());
    if !file.text.contains(MARK) {
        return Ok(found);
    }
    let (mut nodes, mut tokens) = (Nodes { file, found: Vec::new() }, Vec::new());
    nodes.visit_file(&file.syntax);
    code_spans(file, file.syntax.to_token_stream(), &mut tokens);
    tokens.retain(|token| !token.is_empty());
    tokens.sort_by_key(|token| token.start);
    for (start, _) in file.text.match_indices(MARK) {
        let (before, after) = tokens.split_at(tokens.partition_point(|token| token.start <= start));
        let opens_comment = ["//", "/*", "//!"]
            .iter()
            .any(|opening| file.text[..start].trim_end().ends_with(opening));
        let rest = file.text[start + MARK.len()..].lines().next().unwrap_or_default();
        // A path such as `mutanchor::run` is no directive.
        if !opens_comment
            || rest.starts_with(':')
            || before.last().is_some_and(|token| token.contains(&start))
        {
            continue;
        }
        let (line, next) = (file.line(start), after.first().map(|token| token.start));
        let (origin, operators, reason) = read(file, start)?;
        let follows_code = before.last().is_some_and(|token| file.line(token.end) == line);
        let (node, line) = match next.filter(|_| !follows_code) {
            Some(next) => {
                nodes.at(next).map_or((None, Some(file.line(next))), |node| (Some(node), None))
            }
            None => (nodes.declared_on(line), Some(line)),
        };
        let reach = match node.and_then(|node| node.module.clone()) {
            Some(name) => {
                let path = [&module.path[..], &[name]].concat();
                let below = code.modules.iter().filter(|other| other.path.starts_with(&path));
                Reach::Files(below.map(|other| other.file.path.clone()).collect())
            }
            None if file.text[..start].trim_end().ends_with("//!") => {
                Reach::Files(vec![file.path.clone()])
            }
            None => {
                let bytes = node.map(|node| node.bytes.clone());
                Reach::Code { file: file.path.clone(), line, bytes }
            }
        };
        found.push(Suppression { origin, reach, operators, reason });
    }
    Ok(found)
}

/// Such a comment is about its own line, or the next if it stands alone.
pub fn in_other_language(file: &TextFile, language: &'static Language) -> Result<Vec<Suppression>> {
    let parse = || language.parse(&file.text, file.path.extension().unwrap_or_default()).ok();
    let comments = file.text.contains(MARK).then(parse).flatten().map(|parsed| parsed.comments());
    let mut found = Vec::new();
    for comment in comments.unwrap_or_default() {
        let words = file.text[comment.clone()].trim_start_matches(['/', '*', '#', ' ', '\t']);
        if words.starts_with(MARK) {
            let ((origin, operators, reason), line) =
                (read(file, comment.end - words.len())?, file.line(comment.start));
            let before = &file.text[file.lines(line, line).start..comment.start];
            let line = line + usize::from(before.trim_start_matches('\u{feff}').trim().is_empty());
            let reach = Reach::Code { file: file.path.clone(), line: Some(line), bytes: None };
            found.push(Suppression { origin, reach, operators, reason });
        }
    }
    Ok(found)
}

/// Where the mark at this offset is, with its operators and its reason.
fn read(file: &TextFile, start: usize) -> Result<(String, Vec<String>, String)> {
    let origin = format!("the comment at {}:{}", file.path, file.line(start));
    match directive(file.text[start + MARK.len()..].lines().next().unwrap_or_default()) {
        Some((operators, reason)) => Ok((origin, operators, reason)),
        None => bail!(
            "cannot read {origin}\nWrite `// mutanchor: ignore -- reason`, with any operators after `ignore`."
        ),
    }
}

/// The operators and the reason in what follows the mark.
fn directive(text: &str) -> Option<(Vec<String>, String)> {
    let (head, reason) = text.split("*/").next()?.split_once("--")?;
    let mut words = head
        .split(|c: char| c.is_whitespace() || "[],".contains(c))
        .filter(|word| !word.is_empty());
    let is_whole = words.next() == Some("ignore") && !reason.trim().is_empty();
    is_whole.then(|| (words.map(String::from).collect(), reason.trim().into()))
}

//! Checks that an edit parses, by parsing only the code around it.
//!
//! Tree-sitter's incremental parse still visits the whole of a long list, which would make the
//! time for a file's edits quadratic.

use std::collections::HashMap;

use tree_sitter::{Node, Parser, Tree};

use crate::MOST_LEVELS;
use crate::facts::Facts;
use crate::rules::Edit;

/// How many bytes around an edit are worth parsing with it.
const CONTEXT: usize = 120;

pub fn parser(grammar: &tree_sitter::Language) -> Parser {
    let mut parser = Parser::new();
    parser.set_language(grammar).expect("the grammar suits this version of tree-sitter");
    parser
}

pub fn parse(parser: &mut Parser, text: &str) -> Tree {
    parser.parse(text, None).expect("the parser has a grammar and no deadline")
}

/// The line of the first syntax error, from 1.
pub fn error_line(tree: &Tree) -> Option<usize> {
    let mut node = Some(tree.root_node()).filter(Node::has_error)?;
    while let Some(child) = node.children(&mut tree.walk()).find(Node::has_error) {
        node = child;
    }
    Some(node.start_position().row + 1)
}

/// The line of a node that has more than `MOST_LEVELS` around it, from 1.
pub fn too_deep_line(tree: &Tree) -> Option<usize> {
    let (mut pending, mut cursor) = (vec![(tree.root_node(), 0)], tree.walk());
    while let Some((node, level)) = pending.pop() {
        if level > MOST_LEVELS {
            return Some(node.start_position().row + 1);
        }
        let may_be = |child: &Node| level + child.descendant_count() > MOST_LEVELS;
        pending.extend(node.children(&mut cursor).filter(may_be).map(|child| (child, level + 1)));
    }
    None
}

pub struct Checker {
    parser: Parser,
    /// Whether a node's text parses as a file of its own.
    stands_alone: HashMap<usize, bool>,
}

impl Checker {
    pub fn new(grammar: &tree_sitter::Language) -> Self {
        Checker { parser: parser(grammar), stands_alone: HashMap::new() }
    }

    pub fn accepts<'a>(&mut self, facts: &Facts<'a>, edit: &Edit<'a>) -> bool {
        let Edit { node, span, replacement, .. } = edit;
        let around = || facts.outwards(*node).filter(|outer| outer.end_byte() >= span.end);
        let is_near = |outer: &Node| outer.byte_range().len() <= span.len() + CONTEXT;
        let near = Vec::from_iter(around().take_while(is_near));
        let mut contexts = near.iter().rev().copied().chain(around().skip(near.len()));
        let context = contexts.find(|outer| self.stands_alone(facts.text, *outer));
        let (start, end) = context
            .map_or((0, facts.text.len()), |it| (indented_start(facts.text, it), it.end_byte()));
        let (before, after) = (&facts.text[start..span.start], &facts.text[span.end..end]);
        parses(&mut self.parser, &[before, replacement, after].concat())
    }

    fn stands_alone(&mut self, text: &str, node: Node) -> bool {
        let alone = || parses(&mut self.parser, &text[indented_start(text, node)..node.end_byte()]);
        *self.stands_alone.entry(node.id()).or_insert_with(alone)
    }
}

fn parses(parser: &mut Parser, text: &str) -> bool {
    !parse(parser, &format!("{text}\n")).root_node().has_error()
}

/// A node's later lines are indented relative to its first, so that keeps its indentation.
fn indented_start(text: &str, node: Node) -> usize {
    let before = text[..node.start_byte()].trim_end_matches([' ', '\t']);
    if before.ends_with('\n') { before.len() } else { node.start_byte() }
}

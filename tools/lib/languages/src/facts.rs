//! What a query has said about the nodes of one file.

use std::collections::{BTreeSet, HashMap};
use std::iter::successors;

use tree_sitter::Node;

/// The facts that a name shares with its declarations.
const OF_VARIABLES: [&str; 2] = ["null", "text"];

/// Named facts about nodes. Most are bare marks, whose value is empty.
pub struct Facts<'a> {
    pub text: &'a str,
    /// Tree-sitter finds a parent by descending from the root, which is too slow to do often.
    parents: HashMap<usize, Node<'a>>,
    values: HashMap<usize, Vec<(&'a str, String)>>,
    spans: HashMap<&'a str, BTreeSet<(usize, usize)>>,
    /// The declarations of each name, by function.
    variables: HashMap<(Option<usize>, &'a str), Vec<Node<'a>>>,
}

impl<'a> Facts<'a> {
    /// Starts with `first` and `last`, which a query's anchors would get wrong next to a comment.
    pub fn new(root: Node<'a>, text: &'a str) -> Self {
        let mut facts = Facts {
            text,
            parents: HashMap::new(),
            values: HashMap::new(),
            spans: HashMap::new(),
            variables: HashMap::new(),
        };
        let (mut pending, mut cursor) = (vec![root], root.walk());
        while let Some(parent) = pending.pop() {
            let known = pending.len();
            pending.extend(parent.children(&mut cursor));
            let children = &pending[known..];
            facts.parents.extend(children.iter().map(|child| (child.id(), parent)));
            let code = || children.iter().filter(|child| child.is_named() && !child.is_extra());
            for (key, end) in [("first", code().next()), ("last", code().next_back())] {
                if let Some(end) = end {
                    facts.values.entry(end.id()).or_default().push((key, String::new()));
                }
            }
        }
        facts
    }

    /// Records a fact, unless the node has it already.
    pub fn set(&mut self, node: Node<'a>, key: &'a str, value: String) {
        if self.own(node, key).is_some() {
            return;
        }
        self.values.entry(node.id()).or_default().push((key, value));
        self.spans.entry(key).or_default().insert((node.start_byte(), node.end_byte()));
        if key == "variable" {
            let scope = self.function(node).map(|function| function.id());
            self.variables.entry((scope, self.source(node))).or_default().push(node);
        }
    }

    pub fn get(&self, node: Node<'a>, key: &str) -> Option<&str> {
        self.own(node, key).or_else(|| {
            let (first, others) = self.declarations(node, key)?.split_first()?;
            // Blocks are not told apart, so every declaration in the function must agree.
            let value = self.own(*first, key)?;
            others.iter().all(|other| self.own(*other, key) == Some(value)).then_some(value)
        })
    }

    pub fn is(&self, node: Node<'a>, key: &str) -> bool {
        self.get(node, key).is_some()
    }

    /// Whether the node, or one around it, has the fact.
    pub fn inside(&self, node: Node<'a>, key: &str) -> bool {
        self.outwards(node).any(|outer| self.is(outer, key))
    }

    /// Whether the node, or one within it, has the fact.
    pub fn holds(&self, node: Node, key: &str) -> bool {
        let (start, end) = (node.start_byte(), node.end_byte());
        let Some(spans) = self.spans.get(key) else { return false };
        spans.range((start, 0)..(end, 0)).any(|(_, inner_end)| *inner_end <= end)
    }

    /// Whether the function has declared this name further up.
    pub fn rebinds(&self, name: Node<'a>) -> bool {
        let scope = self.function(name).map(|function| function.id());
        let declarations = self.variables.get(&(scope, self.source(name)));
        declarations.into_iter().flatten().any(|other| other.start_byte() < name.start_byte())
    }

    /// The start and end of every node that has the fact, in source order.
    pub fn spans(&self, key: &str) -> impl Iterator<Item = (usize, usize)> {
        self.spans.get(key).into_iter().flatten().copied()
    }

    /// The node, then each one around it.
    pub fn outwards(&self, node: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        successors(Some(node), |inner| self.parents.get(&inner.id()).copied())
    }

    /// The nearest function around a node.
    pub fn function(&self, node: Node<'a>) -> Option<Node<'a>> {
        self.functions(node).next()
    }

    /// The functions around a node, from the nearest.
    pub fn functions(&self, node: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        self.outwards(node).skip(1).filter(|outer| self.is(*outer, "function"))
    }

    pub fn source(&self, node: Node) -> &'a str {
        &self.text[node.byte_range()]
    }

    fn own(&self, node: Node, key: &str) -> Option<&str> {
        let (_, value) = self.values.get(&node.id())?.iter().find(|(name, _)| *name == key)?;
        Some(value)
    }

    fn declarations(&self, name: Node<'a>, key: &str) -> Option<&Vec<Node<'a>>> {
        if !OF_VARIABLES.contains(&key) || name.child_count() > 0 {
            return None;
        }
        let mut scopes = self.functions(name).map(|function| Some(function.id())).chain([None]);
        scopes.find_map(|scope| self.variables.get(&(scope, self.source(name))))
    }
}

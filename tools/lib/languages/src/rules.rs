//! Runs a query's patterns in order, each stating facts or proposing an edit.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::{
    Node, Query, QueryCapture, QueryCursor, QueryPredicate, QueryPredicateArg, StreamingIterator,
};

use crate::facts::Facts;
use crate::{CHANGES, REMOVALS};

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$(\w+)(?:\.(\w+))?").expect("the pattern is valid"));

/// An edit that a pattern proposes.
pub struct Edit<'a> {
    pub operator: &'static str,
    /// The node at which the span starts.
    pub node: Node<'a>,
    pub span: Range<usize>,
    pub replacement: String,
}

/// The facts about a file, and its edits in the order of their patterns.
pub fn run<'a>(query: &'a Query, root: Node<'a>, text: &'a str) -> (Facts<'a>, Vec<Edit<'a>>) {
    let mut by_pattern = vec![Vec::new(); query.pattern_count()];
    let mut cursor = QueryCursor::new();
    let mut matches = cursor.matches(query, root, text.as_bytes());
    while let Some(found) = matches.next() {
        let (pattern, captures) = (found.pattern_index, found.captures().to_vec());
        by_pattern[pattern].push(Match { query, pattern, captures });
    }
    let (mut facts, mut edits) = (Facts::new(root, text), Vec::new());
    for mut matches in by_pattern {
        matches.sort_by_cached_key(|found| {
            let span = span_of(found.captures.iter().map(|capture| capture.node));
            span.map(|span| (span.end, Reverse(span.start)))
        });
        let mut served = HashSet::new();
        // Inner nodes go first and then outer ones, so that a fact can spread either way.
        for _ in 0..2 {
            matches.retain(|found| {
                let applies = found.applies(&facts);
                if applies {
                    found.state(&mut facts);
                    edits.extend(found.edit(&facts).filter(|edit| {
                        found.setting("once").is_none() || served.insert(facts.function(edit.node))
                    }));
                }
                !applies
            });
            matches.reverse();
        }
    }
    (facts, edits)
}

fn span_of<'a>(nodes: impl Iterator<Item = Node<'a>>) -> Option<Range<usize>> {
    nodes.map(|node| node.byte_range()).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
}

fn operator(capture: &str) -> Option<&'static str> {
    CHANGES.into_iter().chain(REMOVALS).find(|id| *id == capture)
}

/// Keeps a replacement from merging with a neighbour, as in `returnnull`, `a--b` or Ruby's `if!`.
fn spaced(before: &str, new: &str, after: &str) -> String {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let is_sign = |c: char| "+-*/<>=&|!".contains(c);
    let joins_before =
        before.ends_with(is_word) && (new.starts_with(is_word) || new.starts_with("!("));
    let joins_after = new.ends_with(is_word) && after.starts_with(is_word)
        || new.ends_with(is_sign) && after.starts_with(is_sign);
    let gap = |joins| if joins { " " } else { "" };
    [gap(joins_before), new, gap(joins_after)].concat()
}

#[derive(Clone)]
struct Match<'a> {
    query: &'a Query,
    pattern: usize,
    captures: Vec<QueryCapture<'a>>,
}

impl<'a> Match<'a> {
    fn named(&self) -> impl Iterator<Item = (&'a str, Node<'a>)> {
        let names = self.query.capture_names();
        self.captures.iter().map(|capture| (names[capture.index as usize], capture.node))
    }

    fn node(&self, index: usize) -> Option<Node<'a>> {
        Some(self.captures.iter().find(|capture| capture.index as usize == index)?.node)
    }

    /// A `#set!` that names no capture.
    fn setting(&self, key: &str) -> Option<&'a str> {
        let mut settings = self.query.property_settings(self.pattern).iter();
        let found =
            settings.find(|setting| setting.capture_id.is_none() && *setting.key == *key)?;
        Some(found.value.as_deref().unwrap_or_default())
    }

    fn applies(&self, facts: &Facts<'a>) -> bool {
        self.query.property_predicates(self.pattern).iter().all(|(fact, wanted)| {
            let node = fact.capture_id.and_then(|index| self.node(index));
            node.is_some_and(|node| facts.is(node, &fact.key)) == *wanted
        }) && self.query.general_predicates(self.pattern).iter().all(|it| self.passes(it, facts))
    }

    fn passes(
        &self,
        QueryPredicate { operator, args }: &QueryPredicate,
        facts: &Facts<'a>,
    ) -> bool {
        use QueryPredicateArg::{Capture, String};
        let (index, key) = match &**args {
            [Capture(index)] => (*index, ""),
            [Capture(index), String(key)] => (*index, &**key),
            _ => panic!("`#{operator}` takes a capture and at most one fact"),
        };
        let negated = operator.strip_prefix("not-");
        let answer =
            self.node(index as usize).is_some_and(|node| match negated.unwrap_or(operator) {
                "inside?" => facts.inside(node, key),
                "holds?" => facts.holds(node, key),
                "rebinds?" => facts.rebinds(node),
                _ => panic!("`#{operator}` is not a predicate"),
            });
        answer == negated.is_none()
    }

    fn state(&self, facts: &mut Facts<'a>) {
        for (name, node) in self.named() {
            if !name.starts_with('_') && operator(name).is_none() {
                facts.set(node, name, String::new());
            }
        }
        for setting in self.query.property_settings(self.pattern) {
            let template = setting.value.as_deref().unwrap_or_default();
            if let Some(node) = setting.capture_id.and_then(|index| self.node(index))
                && let Some(value) = self.fill(template, facts, node, facts.source(node))
            {
                facts.set(node, &setting.key, value);
            }
        }
    }

    fn edit(&self, facts: &Facts<'a>) -> Option<Edit<'a>> {
        let (operator, node) = self.named().find_map(|(name, it)| Some((operator(name)?, it)))?;
        let span = span_of(self.named().filter(|(name, _)| *name == operator).map(|(_, it)| it))?;
        let old = &facts.text[span.clone()];
        let replacement = match self.setting("swap") {
            Some(pairs) => {
                let other = pairs.split(' ').position(|side| side == old)? ^ 1;
                pairs.split(' ').nth(other)?.into()
            }
            None => self.fill(self.setting("to").unwrap_or_default(), facts, node, old)?,
        };
        let spaced = spaced(&facts.text[..span.start], &replacement, &facts.text[span.end..]);
        (replacement != old).then_some(Edit { operator, node, span, replacement: spaced })
    }

    /// A template's text, or `None` if it names a fact that is not known.
    fn fill(&self, template: &str, facts: &Facts<'a>, at: Node<'a>, it: &str) -> Option<String> {
        let (mut filled, mut done) = (String::new(), 0);
        for placeholder in PLACEHOLDER.captures_iter(template) {
            let node = match &placeholder[1] {
                "it" => at,
                "function" => facts.function(at)?,
                wanted => self.named().find(|(name, _)| *name == wanted)?.1,
            };
            let whole = placeholder.get(0)?;
            filled += &template[done..whole.start()];
            filled += match placeholder.get(2) {
                Some(key) => facts.get(node, key.as_str())?,
                None if &placeholder[1] == "it" => it,
                None => facts.source(node),
            };
            done = whole.end();
        }
        Some(filled + &template[done..])
    }
}

//! A parsed file, and the edits that can be made to it.

use std::collections::HashSet;
use std::fmt;
use std::ops::Range;

use tree_sitter::{Query, Tree};

use crate::check::{self, Checker};
use crate::facts::Facts;
use crate::rules::{self, Edit};
use crate::{CHANGES, Change, Language, REMOVALS, Removal};

/// A file without syntax errors.
pub struct Parsed<'a> {
    language: &'static Language,
    grammar: tree_sitter::Language,
    query: &'static Query,
    text: &'a str,
    tree: Tree,
}

impl<'a> Parsed<'a> {
    pub(crate) fn new(
        language: &'static Language,
        grammar: tree_sitter::Language,
        query: &'static Query,
        text: &'a str,
    ) -> Result<Self, usize> {
        let tree = check::parse(&mut check::parser(&grammar), text);
        let wrong = check::error_line(&tree).or_else(|| check::too_deep_line(&tree));
        wrong.map_or(Ok(Parsed { language, grammar, query, text, tree }), Err)
    }

    /// The file's mutants, in source order. Each one, applied alone, parses and differs from it.
    pub fn changes(&self) -> Vec<Change> {
        let (facts, mut edits) = self.run();
        edits.retain(|it| CHANGES.contains(&it.operator) && !facts.inside(it.node, "ignore"));
        let change = |Edit { operator, node, span, replacement }| {
            let name = facts.functions(node).find_map(|function| facts.get(function, "name"));
            Change { operator, span, replacement, function: name.map(String::from) }
        };
        self.finish(&facts, edits).into_iter().map(change).collect()
    }

    /// The steps that its tests might pass without, in source order. Go and Ruby have none.
    pub fn removals(&self) -> Vec<Removal> {
        let (facts, mut edits) = self.run();
        edits.retain(|edit| REMOVALS.contains(&edit.operator));
        let removal = |Edit { operator, node, span, replacement }| {
            let titles = facts.outwards(node).filter_map(|outer| facts.get(outer, "title"));
            let mut test = Vec::from_iter(titles.map(unquoted));
            test.reverse();
            let canary =
                if operator == REMOVALS[0] { self.language.alarm } else { ".mutanchor_canary()" };
            Removal { operator, span, replacement, test, canary }
        };
        self.finish(&facts, edits).into_iter().map(removal).collect()
    }

    /// The byte ranges of its comments, without their line endings.
    pub fn comments(&self) -> Vec<Range<usize>> {
        let (facts, _) = self.run();
        let trimmed = |(start, end): (usize, usize)| {
            start..start + self.text[start..end].trim_end_matches(['\r', '\n']).len()
        };
        facts.spans("comment").map(trimmed).collect()
    }

    /// An edit that still compiles, and makes the file fail as soon as it is loaded.
    pub fn canary(&self) -> (Range<usize>, String) {
        let (facts, _) = self.run();
        let (code, newline) = (self.language.canary, self.newline());
        let is_code = |node: &_| !facts.is(*node, "comment") && !facts.is(*node, "header");
        let mut cursor = self.tree.walk();
        match self.tree.root_node().named_children(&mut cursor).find(is_code) {
            Some(first) => (first.start_byte()..first.start_byte(), format!("{code}{newline}")),
            None => (self.text.len()..self.text.len(), format!("{newline}{code}{newline}")),
        }
    }

    fn run(&self) -> (Facts<'_>, Vec<Edit<'_>>) {
        rules::run(self.query, self.tree.root_node(), self.text)
    }

    /// Of two patterns that make one edit, the earlier does.
    fn finish<'t>(&self, facts: &Facts<'t>, mut edits: Vec<Edit<'t>>) -> Vec<Edit<'t>> {
        let (mut seen, mut checker) = (HashSet::new(), Checker::new(&self.grammar));
        let newline = self.newline();
        edits.retain_mut(|edit| {
            edit.replacement += &newline.repeat(self.lines_to_restore(edit));
            seen.insert((edit.span.clone(), edit.replacement.clone()))
                && checker.accepts(facts, edit)
        });
        edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
        edits
    }

    /// How many line breaks keep the code after an edit on its lines, if they are safe to add.
    fn lines_to_restore(&self, Edit { span, replacement, .. }: &Edit) -> usize {
        let lines = |text: &str| text.matches('\n').count();
        let next = self.text[span.end..].trim_start_matches([' ', '\t', '\r']).chars().next();
        if next.is_some_and(|next| next != '\n' && !self.language.breaks_before.contains(next)) {
            return 0;
        }
        lines(&self.text[span.clone()]).saturating_sub(lines(replacement))
    }

    fn newline(&self) -> &'static str {
        let is_crlf = self.text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
        if is_crlf { "\r\n" } else { "\n" }
    }
}

impl fmt::Debug for Parsed<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Parsed").field("language", self.language).finish_non_exhaustive()
    }
}

/// A title as the test runner sees it: a name as it is, and a string literal's value.
fn unquoted(title: &str) -> String {
    let value = |quote| title.strip_prefix(quote)?.strip_suffix(quote);
    let Some(literal) = ['"', '\'', '`'].into_iter().find_map(value) else { return title.into() };
    let (mut chars, mut text) = (literal.chars(), String::new());
    while let Some(next) = chars.next() {
        text.extend(match next {
            '\\' => chars.next().map(|escaped| match escaped {
                'n' => '\n',
                't' => '\t',
                other => other,
            }),
            plain => Some(plain),
        });
    }
    text
}

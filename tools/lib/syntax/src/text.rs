//! One file's text, in any language, and positions in it.

use std::ops::Range;

use camino::Utf8PathBuf;
use mutanchor_records::{Edit, Fault, Hash};

pub const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A file, with an index of its lines.
pub struct TextFile {
    /// Relative to the workspace root.
    pub path: Utf8PathBuf,
    /// Exactly as it was saved.
    pub text: String,
    line_starts: Vec<usize>,
}

impl TextFile {
    /// Indexes a file.
    pub fn new(path: Utf8PathBuf, text: String) -> Self {
        let mark = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let after_newlines = text.match_indices('\n').map(|(offset, _)| offset + 1);
        let line_starts = [mark].into_iter().chain(after_newlines).collect();
        Self { path, text, line_starts }
    }

    /// An edit that matters whenever its code runs.
    pub fn edit(&self, span: Range<usize>, replacement: impl Into<String>) -> Edit {
        let (file, replacement) = (self.path.clone(), replacement.into());
        Edit { file, start: span.start, end: span.end, replacement, probe: Default::default() }
    }

    /// A fault with its place and its edits, the first of which is in this file. Its words and its diff are empty.
    pub fn fault(&self, edits: Vec<Edit>, key: Hash, project: Hash) -> Fault {
        let first = &edits[0];
        Fault {
            operator: String::new(),
            bug_class: String::new(),
            severity: Default::default(),
            area: Default::default(),
            subject: Default::default(),
            program: String::new(),
            file: self.path.clone(),
            line: self.line(first.start),
            column: self.column(first.start),
            end_line: self.line(first.end),
            original: self.text[first.range()].into(),
            mutated: first.replacement.clone(),
            diff: String::new(),
            description: String::new(),
            attack: String::new(),
            missing_test: String::new(),
            instructions: Vec::new(),
            key,
            edits,
            project,
            test: Vec::new(),
            canary: None,
            equivalent: None,
            masked_by: None,
            ignored: None,
        }
    }

    /// The line that holds an offset, from 1.
    pub fn line(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset).max(1)
    }

    /// An offset's column, in characters, from 1.
    pub fn column(&self, offset: usize) -> usize {
        self.text[self.line_starts[self.line(offset) - 1].min(offset)..offset].chars().count() + 1
    }

    /// The bytes of the lines from `first` to `last`, as far as the file has them.
    pub fn lines(&self, first: usize, last: usize) -> Range<usize> {
        let start = if first <= 1 { 0 } else { self.line_starts[first - 1] };
        start..self.line_starts.get(last).copied().unwrap_or(self.text.len())
    }
}

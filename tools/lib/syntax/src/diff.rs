//! Edits to a file, as a patch.

use mutanchor_records::Edit;
use similar::TextDiff;

use crate::TextFile;

const CONTEXT_LINES: usize = 3;

impl TextFile {
    /// The edits as a unified diff. `None` if they overlap or do not fit.
    ///
    /// It compares only the lines around the edits, so that the cost does not grow with the file.
    pub fn diff(&self, edits: &[&Edit]) -> Option<String> {
        let first = edits
            .iter()
            .map(|edit| self.line(edit.start))
            .min()
            .unwrap_or(1)
            .saturating_sub(CONTEXT_LINES)
            .max(1);
        let last = edits.iter().map(|edit| self.line(edit.end)).max().unwrap_or(1) + CONTEXT_LINES;
        let window = self.lines(first, last);
        let after = Edit::apply(&self.text, window.clone(), edits.iter().copied())?;
        let lines = TextDiff::from_lines(&self.text[window], &after);
        // A tab ends a name that has spaces.
        let end = if self.path.as_str().contains(' ') { "\t" } else { "" };
        let mut diff = format!("--- a/{0}{end}\n+++ b/{0}{end}\n", self.path);
        for hunk in lines.unified_diff().context_radius(CONTEXT_LINES).iter_hunks() {
            let (start, end) = (hunk.ops()[0], hunk.ops()[hunk.ops().len() - 1]);
            let (old, new) = (
                start.old_range().start..end.old_range().end,
                start.new_range().start..end.new_range().end,
            );
            let text = hunk.to_string();
            let body = text.split_once('\n').map_or("", |(_, body)| body);
            diff += &format!(
                "@@ -{},{} +{},{} @@\n{body}",
                first + old.start,
                old.len(),
                first + new.start,
                new.len()
            );
        }
        Some(diff)
    }
}

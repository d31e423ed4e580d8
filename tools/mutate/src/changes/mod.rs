//! The code that a diff or a branch touches.

mod diff;
mod git;
mod widen;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use camino::{Utf8Path, Utf8PathBuf};
use mutanchor_records::{Fault, Hash};
use mutanchor_syntax::TextFile;

pub use self::diff::in_diff;
pub use self::git::since;
use crate::Loaded;

#[derive(Default)]
pub struct Touched {
    /// Bytes of whole lines, by project and file.
    lines: BTreeMap<(Hash, Utf8PathBuf), Vec<RangeInclusive<usize>>>,
    /// The programs of which any mutant may fare differently.
    programs: BTreeSet<(Hash, String)>,
}

impl Touched {
    /// Notes that `count` lines from line `first` are new. If none are, the lines around the gap count.
    fn add(&mut self, project: &Hash, file: &TextFile, first: usize, count: usize) {
        let (first, last) =
            if count == 0 { (first.saturating_sub(1), first) } else { (first, first + count - 1) };
        let bytes = file.lines(first.min(file.line(file.text.len())), last);
        let lines = self.lines.entry((project.clone(), file.path.clone())).or_default();
        lines.push(bytes.start..=bytes.end.saturating_sub(1));
    }

    pub fn includes(&self, fault: &Fault) -> bool {
        self.programs.contains(&(fault.project.clone(), fault.program.clone()))
            || fault.edits.iter().any(|edit| {
                let mut lines = self
                    .lines
                    .get(&(fault.project.clone(), edit.file.clone()))
                    .into_iter()
                    .flatten();
                lines.any(|bytes| edit.start <= *bytes.end() && *bytes.start() < edit.end)
            })
    }
}

/// The programs of one snapshot.
struct Workspace<'a> {
    hash: &'a Hash,
    programs: Vec<&'a Loaded<'a>>,
    /// Their source files.
    sources: BTreeMap<&'a Utf8Path, &'a TextFile>,
}

impl<'a> Workspace<'a> {
    fn all(programs: &'a [Loaded]) -> impl Iterator<Item = Self> {
        BTreeSet::from_iter(programs.iter().map(|program| &program.source.project)).into_iter().map(
            |hash| {
                let programs = Vec::from_iter(
                    programs.iter().filter(|program| program.source.project == *hash),
                );
                let files = programs.iter().flat_map(|program| program.files());
                let sources = files.map(|file| (file.path.as_path(), file)).collect();
                Self { hash, programs, sources }
            },
        )
    }
}

/// A file's lines, without the marks that depend on how it was saved.
fn plain_lines(text: &str) -> Vec<&str> {
    text.lines().map(|line| line.trim_start_matches('\u{feff}').trim_end()).collect()
}

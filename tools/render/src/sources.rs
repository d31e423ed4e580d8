//! The source text that reports show, and where it is in its repository.

use std::collections::HashMap;

use camino::{Utf8Path, Utf8PathBuf};
use diffy::Line;
use diffy::patch_set::{ParseOptions, PatchSet};
use mutanchor_records::{Hash, Project, Store, Tree, Verdict, Visibility, clean};

use crate::Report;

/// The furthest line that is shown of a file that only diffs tell of.
const MAX_LINE: usize = 1_000_000;

/// What a store adds to a report, if there is one.
#[derive(Default)]
pub struct Sources {
    store: Option<Store>,
    trees: HashMap<Hash, Tree>,
    /// The Cargo workspace's place in its repository.
    prefix: Utf8PathBuf,
}

impl Sources {
    /// `prefix` overrides the place at which the snapshot was taken.
    pub fn new(report: &Report, store: Option<Store>, prefix: Option<Utf8PathBuf>) -> Self {
        let mut projects =
            Vec::from_iter(report.verdicts.records.iter().map(|verdict| &verdict.fault.project));
        projects.dedup();
        let (mut trees, mut origin) = (HashMap::new(), None);
        for (hash, store) in projects.into_iter().filter_map(|hash| Some((hash, store.as_ref()?))) {
            if let Ok(project) = store.get_json::<Project>(hash) {
                trees.extend(store.get_json(&project.tree).map(|tree| (hash.clone(), tree)));
                origin = origin.or(store.origin(&project.tree));
            }
        }
        let in_repository = origin.and_then(|root| {
            let top = root.ancestors().find(|directory| directory.join(".git").exists())?;
            Some(root.strip_prefix(top).ok()?.to_owned())
        });
        Self { store, trees, prefix: prefix.or(in_repository).unwrap_or_default() }
    }

    /// A file's path from the top of the repository.
    pub(crate) fn path(&self, file: &Utf8Path) -> Utf8PathBuf {
        clean(&self.prefix.join(file))
    }

    /// The lines of the file that these verdicts are in. Without its text, they are those that the diffs quote.
    pub(crate) fn lines(&self, verdicts: &[&Verdict]) -> Vec<Option<String>> {
        let plain = |line: &str| {
            Some(line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).to_owned())
        };
        if let Some(text) = self.whole(verdicts[0]) {
            return text.lines().map(plain).collect();
        }
        let mut lines = Vec::new();
        for Verdict { fault, .. } in verdicts {
            let patches =
                Vec::from_iter(PatchSet::parse(&fault.diff, ParseOptions::unidiff()).flatten());
            let own = patches.iter().filter_map(|patch| patch.patch().as_text());
            let own = own.filter(|patch| {
                patch.original().and_then(|name| name.strip_prefix("a/"))
                    == Some(fault.file.as_str())
            });
            for hunk in own.flat_map(|patch| patch.hunks()) {
                let old = hunk.lines().iter().filter_map(|line| match line {
                    Line::Context(text) | Line::Delete(text) => Some(text),
                    Line::Insert(_) => None,
                });
                for (index, text) in (hunk.old_range().start().saturating_sub(1)..MAX_LINE).zip(old)
                {
                    lines.resize(lines.len().max(index + 1), None);
                    lines[index] = plain(text);
                }
            }
        }
        lines
    }

    /// Reports get published, so a git-ignored file is never shown whole.
    fn whole(&self, verdict: &Verdict) -> Option<String> {
        let (store, tree, path) =
            (self.store.as_ref()?, self.trees.get(&verdict.fault.project)?, &verdict.fault.file);
        let is_public =
            store.visibility(&tree.files.get(path)?.content) == Some(Visibility::Public);
        tree.read(store, path).ok().filter(|_| is_public)
    }
}

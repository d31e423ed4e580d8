//! Copies a workspace into the store.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::os::unix::fs::PermissionsExt;

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use ignore::{DirEntry, WalkBuilder};
use mutanchor_records::{File, Store, Tree, Visibility, clean, relative, secrets};
use regex::Regex;

use crate::outside;

/// Directories of other tools' output. Tests get `node_modules` and Python's environments where they are.
const SKIPPED: [&str; 10] = [
    ".git",
    ".anchor",
    ".direnv",
    ".next",
    ".surfpool",
    ".yarn/cache",
    ".yarn/unplugged",
    "__pycache__",
    "node_modules",
    "test-ledger",
];
const MAX_BYTES: u64 = 4 << 30;
pub const JAVASCRIPT: [&str; 7] = ["ts", "mts", "cts", "tsx", "js", "mjs", "cjs"];

/// A snapshot that is being taken.
pub struct Snapshot<'a> {
    pub root: &'a Utf8Path,
    pub tree: Tree,
    /// The text of each file that is code or may configure a build.
    pub texts: BTreeMap<Utf8PathBuf, String>,
    /// The absolute path of each file that git does not ignore.
    pub tracked: HashSet<Utf8PathBuf>,
    store: &'a Store,
    excluded: &'a [Utf8PathBuf],
    bytes: u64,
}

pub fn is_javascript(path: &Utf8Path) -> bool {
    path.extension().is_some_and(|extension| JAVASCRIPT.contains(&extension))
}

/// Such as Yarn's own release, which tests may run but which is not the project's code.
pub fn is_package_manager_file(path: &Utf8Path) -> bool {
    path.iter().any(|part| part == ".yarn")
}

impl<'a> Snapshot<'a> {
    /// Git-ignored files are taken too, since builds and tests may need them, but kept private.
    pub fn take(
        root: &'a Utf8Path,
        target: &Utf8Path,
        excluded: &'a [Utf8PathBuf],
        store: &'a Store,
    ) -> Result<Self> {
        let mut snapshot = Self {
            root,
            tree: Tree::default(),
            texts: BTreeMap::new(),
            tracked: HashSet::new(),
            store,
            excluded,
            bytes: 0,
        };
        snapshot.tracked = snapshot.files(root, true)?.into_iter().map(|(path, _)| path).collect();
        let added = snapshot.add(root)?;
        outside::add_needs(&mut snapshot, added)?;
        outside::add_configuration(&mut snapshot)?;
        let manifests =
            snapshot.tree.files.keys().filter(|path| path.file_name() == Some("Anchor.toml"));
        let mut targets =
            Vec::from_iter(manifests.map(|manifest| manifest.with_file_name("target")));
        targets.extend(target.strip_prefix(root).map(Utf8Path::to_owned));
        targets.retain(|target| target != "target");
        snapshot.tree.other_targets = targets.into_iter().collect();
        Ok(snapshot)
    }

    /// Adds a file or directory that git may not hold, and returns the names of the new files.
    pub fn add(&mut self, top: &Utf8Path) -> Result<Vec<Utf8PathBuf>> {
        let mut all = self.files(top, false)?;
        let directories = all.extract_if(.., |(_, metadata)| metadata.is_dir());
        let names = directories.map(|(path, _)| relative(&path, self.root));
        self.tree
            .empty_directories
            .extend(names.filter(|name| !name.starts_with("..") && !name.starts_with("target")));
        all.retain(|(path, _)| !self.tree.files.contains_key(&relative(path, self.root)));
        self.bytes += all.iter().map(|(_, metadata)| metadata.len()).sum::<u64>();
        if let Some((largest, _)) =
            all.iter().max_by_key(|(_, metadata)| metadata.len()).filter(|_| self.bytes > MAX_BYTES)
        {
            bail!(
                "{} holds or needs over {} GiB of files, which is the limit\nMove large ones, such as {largest}, away.",
                self.root,
                MAX_BYTES >> 30
            );
        }
        let mut added = Vec::new();
        // The store has to know a secret before it is given a source file that quotes it.
        all.sort_by_key(|(path, _)| !secrets::is_secret_file(path));
        for (path, metadata) in all {
            let bytes = fs::read(&path).with_context(|| format!("cannot read {path}"))?;
            if secrets::is_secret_file(&path) {
                secrets::learn_file(&path, &bytes, secrets::Scope::Credentials);
            }
            // Git holds only a link, and what it leads to may be ignored or outside the workspace.
            let real = path.canonicalize_utf8()?;
            let is_public = self.tracked.contains(&path)
                && self.tracked.contains(&real)
                && !secrets::is_secret_file(&real);
            let visibility = if is_public { Visibility::Public } else { Visibility::Private };
            let name = relative(&path, self.root);
            self.put(name.clone(), &bytes, visibility, metadata.permissions().mode() & 0o100 != 0)?;
            added.push(name);
        }
        Ok(added)
    }

    pub fn put(
        &mut self,
        name: Utf8PathBuf,
        bytes: &[u8],
        visibility: Visibility,
        executable: bool,
    ) -> Result<()> {
        let file_name = name.file_name().unwrap_or_default();
        let is_text = is_javascript(&name)
            || matches!(name.extension(), Some("rs" | "toml"))
            || ["package.json", "tsconfig", ".mocharc"]
                .iter()
                .any(|start| file_name.starts_with(start))
            || name.ends_with(".cargo/config");
        if is_text && !is_package_manager_file(&name) {
            self.texts.insert(name.clone(), String::from_utf8_lossy(bytes).into_owned());
        }
        let levels = name.components().take_while(|part| part.as_str() == "..").count();
        if levels > self.tree.base.components().count() {
            self.tree.base =
                relative(self.root, self.root.ancestors().nth(levels).unwrap_or("/".into()));
        }
        self.tree
            .files
            .insert(name, File { content: self.store.put(bytes, visibility)?, executable });
        Ok(())
    }

    /// A file's text, or `None` if there is no such file.
    pub fn read(&self, path: &Utf8Path) -> Option<Result<String>> {
        self.tree.read_if_present(self.store, path)
    }

    /// The directory, at or above this one, that has a file of this name.
    pub fn nearest(&self, directory: &Utf8Path, file: &str) -> Option<Utf8PathBuf> {
        let absolute = clean(&self.root.join(directory));
        let mut above = absolute.ancestors().map(|directory| relative(directory, self.root));
        above.find(|directory| self.tree.files.contains_key(&directory.join(file)))
    }

    /// Whether a TypeScript or JavaScript file names this program.
    pub fn names_program(&self, name: &str) -> bool {
        self.texts.iter().any(|(path, text)| is_javascript(path) && names_program(text, name))
    }

    /// The environment variables that code reads by name, other than Cargo's.
    pub fn variables(&self) -> BTreeSet<String> {
        let read = Regex::new(r#"env(?:!\(\s*"|::var(?:_os)?\(\s*"|\.|\[["'])([A-Z][A-Z0-9_]*)"#)
            .expect("the pattern is fixed");
        let names = self
            .texts
            .values()
            .flat_map(|text| read.captures_iter(text))
            .map(|found| found[1].to_owned());
        names.filter(|name| !name.starts_with("CARGO")).collect()
    }

    /// The files and the empty directories below `top`.
    ///
    /// Links are followed, so a sandbox holds none that lead back to the user's files.
    fn files(
        &self,
        top: &Utf8Path,
        skip_ignored: bool,
    ) -> Result<Vec<(Utf8PathBuf, fs::Metadata)>> {
        let (excluded, root) = (self.excluded.to_vec(), self.root.to_owned());
        let wanted = move |entry: &DirEntry| {
            let (name, path) = (entry.file_name(), entry.path());
            let is_target = name == "target"
                && ["Cargo.toml", "Anchor.toml"]
                    .iter()
                    .any(|file| path.with_file_name(file).exists());
            let is_cache = entry.file_type().is_some_and(|kind| kind.is_dir())
                && ["CACHEDIR.TAG", "pyvenv.cfg"].iter().any(|mark| path.join(mark).exists());
            let leads_above = entry.path_is_symlink()
                && path.canonicalize().is_ok_and(|real| root.starts_with(real));
            !(is_target
                || is_cache
                || leads_above
                || SKIPPED.iter().any(|skipped| path.ends_with(skipped))
                || excluded.iter().any(|other| other == path))
        };
        let mut walk = WalkBuilder::new(top);
        walk.standard_filters(skip_ignored)
            .hidden(false)
            .require_git(false)
            .follow_links(true)
            .filter_entry(wanted);
        let mut files = Vec::new();
        // A dangling or looping link is an error of the walk. Cargo reports it if the build needs it.
        for entry in walk.build().flatten() {
            let metadata = entry.metadata()?;
            let is_empty_directory = metadata.is_dir()
                && entry.path().read_dir().is_ok_and(|mut entries| entries.next().is_none());
            // Rust source cannot name a file whose name is not UTF-8.
            if (metadata.is_file() || is_empty_directory)
                && let Ok(path) = entry.into_path().try_into()
            {
                files.push((path, metadata));
            }
        }
        Ok(files)
    }
}

/// Whether code has the name of a program's file, or the name alone as a string.
pub fn names_program(text: &str, name: &str) -> bool {
    [format!("{name}.so"), format!("\"{name}\""), format!("'{name}'")]
        .iter()
        .any(|form| text.contains(form))
}

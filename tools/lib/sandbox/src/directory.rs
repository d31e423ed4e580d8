//! A directory that holds a copy of the project.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use mutanchor_records::{Artifacts, File, Hash, Store, Tree, clean, relative};

use crate::removal::make_writable;

/// A snapshot in `tree/`, and its target directory beside it.
#[derive(Debug)]
pub struct Sandbox {
    root: Utf8PathBuf,
    top: Utf8PathBuf,
    /// That of the tree that was last checked out.
    base: Utf8PathBuf,
}

impl Sandbox {
    pub(crate) fn new(root: Utf8PathBuf) -> Self {
        Self { top: root.join("tree"), root, base: Utf8PathBuf::new() }
    }

    /// Another handle on the same directory.
    pub fn reopen(&self) -> Self {
        Self::new(self.root.clone())
    }

    /// The directory that holds both.
    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    /// The directory that holds the workspace, and what it needs from outside itself.
    pub fn top(&self) -> &Utf8Path {
        &self.top
    }

    /// The workspace root.
    pub fn workspace(&self) -> Utf8PathBuf {
        self.path("".into())
    }

    /// Where a file of the snapshot is.
    pub fn path(&self, name: &Utf8Path) -> Utf8PathBuf {
        clean(&self.top.join(&self.base).join(name))
    }

    /// The reverse.
    pub fn name_of(&self, path: &Utf8Path) -> Utf8PathBuf {
        relative(path, &self.workspace())
    }

    /// Cargo's target directory. The workspace's `target` links to it.
    pub fn target(&self) -> Utf8PathBuf {
        self.root.join("target")
    }

    /// Where tests look for programs.
    pub fn deploy(&self) -> Utf8PathBuf {
        self.target().join("deploy")
    }

    /// Where tests look for one program.
    pub fn program(&self, name: &str) -> Utf8PathBuf {
        self.deploy().join(format!("{name}.so"))
    }

    /// Makes it hold exactly these files.
    pub fn check_out(&mut self, store: &Store, tree: &Tree) -> Result<()> {
        self.base = tree.base.clone();
        let inside = |name: &Utf8Path| {
            let path = self.path(name);
            path.strip_prefix(&self.top)
                .map(Utf8Path::to_owned)
                .with_context(|| format!("the path {name} leads out of the sandbox"))
        };
        let sources = tree.files.iter().filter(|(name, _)| !name.starts_with("target"));
        let sources = sources.map(|(name, file)| Ok((inside(name)?, file.clone())));
        mirror(store, &self.top, &sources.collect::<Result<_>>()?)?;
        for name in &tree.empty_directories {
            fs::create_dir_all(self.top.join(inside(name)?))?;
        }
        fs::create_dir_all(self.target().join("tmp"))?;
        for name in tree.other_targets.iter().map(Utf8PathBuf::as_path).chain(["target".into()]) {
            let link = self.top.join(inside(name)?);
            if !link.exists() {
                fs::create_dir_all(link.with_file_name(""))
                    .and_then(|()| symlink(self.target(), &link))
                    .with_context(|| format!("cannot create {link}"))?;
            }
        }
        Ok(())
    }

    /// Makes it hold exactly these sources and programs, and returns their listing.
    pub fn install(&mut self, store: &Store, artifacts: &Artifacts) -> Result<Tree> {
        let mut tree: Tree = store.get_json(&artifacts.tree)?;
        self.check_out(store, &tree)?;
        for (name, content) in &artifacts.programs {
            tree.files.insert(
                format!("target/deploy/{name}.so").into(),
                File { content: content.clone(), executable: false },
            );
        }
        for directory in Tree::PRODUCTS {
            let prefix = Utf8Path::new("target").join(directory);
            let files = tree.files.iter().filter_map(|(name, file)| {
                Some((name.strip_prefix(&prefix).ok()?.to_owned(), file.clone()))
            });
            mirror(store, &self.target().join(directory), &files.collect())?;
        }
        Ok(tree)
    }
}

/// Writes only the files that differ: Cargo rebuilds by modification time.
fn mirror(store: &Store, root: &Utf8Path, files: &BTreeMap<Utf8PathBuf, File>) -> Result<()> {
    if root.symlink_metadata().is_ok_and(|metadata| !metadata.is_dir()) {
        fs::remove_file(root).with_context(|| format!("cannot remove {root}"))?;
    }
    fs::create_dir_all(root).with_context(|| format!("cannot create {root}"))?;
    remove_others(root.as_ref(), root.as_ref(), files)
        .with_context(|| format!("cannot clear {root}"))?;
    for (relative, file) in files {
        let stays_inside =
            relative.components().all(|part| matches!(part, Utf8Component::Normal(_)));
        ensure!(stays_inside, "the path {relative} leads out of the sandbox");
        let path = root.join(relative);
        if !fs::read(&path).is_ok_and(|bytes| Hash::of_bytes(&bytes) == file.content) {
            fs::create_dir_all(path.parent().unwrap_or(root))?;
            // A test may have made the file read-only, or a hard link to one outside the sandbox.
            if path.exists() {
                fs::remove_file(&path).with_context(|| format!("cannot remove {path}"))?;
            }
            fs::write(&path, store.get(&file.content)?)
                .with_context(|| format!("cannot write {path}"))?;
        }
        let mode = if file.executable { 0o755 } else { 0o644 };
        fs::set_permissions(&path, fs::Permissions::from_mode(mode))?;
    }
    Ok(())
}

/// Removes each entry of `directory` that is not one of the `kept_files` below `root`, or above one.
///
/// Links are removed, never followed, so nothing outside `root` is touched now or written through later.
fn remove_others(
    root: &Path,
    directory: &Path,
    kept_files: &BTreeMap<Utf8PathBuf, File>,
) -> Result<()> {
    make_writable(directory)?;
    for entry in directory.read_dir()? {
        let entry = entry?;
        let (path, kind) = (entry.path(), entry.file_type()?);
        let name = Utf8Path::from_path(path.strip_prefix(root)?);
        if kind.is_dir() {
            remove_others(root, &path, kept_files)?;
            if path.read_dir()?.next().is_none() {
                fs::remove_dir(path)?;
            }
        } else if !kind.is_file() || !name.is_some_and(|name| kept_files.contains_key(name)) {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

//! A directory of files, kept in the store.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use crate::{Hash, Store, Visibility};

/// Regular files, by their path from the workspace root.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tree {
    /// The files. Those outside the workspace start with `..`.
    pub files: BTreeMap<Utf8PathBuf, File>,
    /// The workspace's place below the directory that holds them all.
    #[serde(default)]
    pub base: Utf8PathBuf,
    /// The paths other than `target` by which tests may know the target directory.
    #[serde(default)]
    pub other_targets: BTreeSet<Utf8PathBuf>,
    /// The directories without any entry, into which tests may write.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub empty_directories: BTreeSet<Utf8PathBuf>,
}

/// One file of a tree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct File {
    /// Its bytes, in the store.
    pub content: Hash,
    /// Whether it may be run.
    pub executable: bool,
}

impl Tree {
    /// The parts of the target directory that hold no work of Cargo's, and so may be in a tree.
    pub const PRODUCTS: [&str; 3] = ["deploy", "idl", "types"];

    /// The text of a file.
    pub fn read(&self, store: &Store, path: &Utf8Path) -> Result<String> {
        let file =
            self.files.get(path).with_context(|| format!("the project has no file {path}"))?;
        String::from_utf8(store.get(&file.content)?)
            .with_context(|| format!("{path} is not UTF-8 text"))
    }

    /// The same, or `None` if there is no such file.
    pub fn read_if_present(&self, store: &Store, path: &Utf8Path) -> Option<Result<String>> {
        self.files.contains_key(path).then(|| self.read(store, path))
    }

    /// Adds or replaces a file. The new text is as private as the old.
    pub fn write(&mut self, store: &Store, path: &Utf8Path, text: &str) -> Result<()> {
        let visibility = self.files.get(path).and_then(|old| store.visibility(&old.content));
        let content = store.put(text.as_bytes(), visibility.unwrap_or(Visibility::Public))?;
        self.files.insert(path.to_owned(), File { content, executable: false });
        Ok(())
    }

    /// Stores the listing. The hash of a short secret gives it away, so one private file makes the listing private.
    pub fn save(&self, store: &Store) -> Result<Hash> {
        let is_public = |file: &File| store.visibility(&file.content) == Some(Visibility::Public);
        let all_public = self.files.values().all(is_public);
        store.put_json(self, if all_public { Visibility::Public } else { Visibility::Private })
    }
}

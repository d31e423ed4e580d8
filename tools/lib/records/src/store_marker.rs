//! Tells a store from a user's directory of the same layout, so that nothing of the user's is ever deleted.

use std::fs;

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use crate::Hash;

/// It is inside `private`, since backup tools skip the directory that holds it, and the root may be the user's.
const MARKER_PATH: &str = "private/CACHEDIR.TAG";
const MARKER_TEXT: &str =
    "Signature: 8a477f597d28d172789f06886806bc55\n# This is the store of Mutanchor.\n";

/// The directories whose files are each named by a hash.
pub const HASH_DIRECTORIES: [&str; 5] =
    ["public/objects", "public/results", "private/objects", "private/results", "private/origins"];
pub const WORK_DIRECTORY: &str = "private/work";
/// Records when the store was last trimmed.
pub const TRIM_STAMP: &str = "private/trimmed-to";
/// The start of a file's name while it is being written.
pub const TEMPORARY_PREFIX: &str = ".tmp";

/// Whether Mutanchor writes `path`, an entry of one of the store's directories.
pub fn is_store_entry(root: &Utf8Path, path: &Utf8Path) -> bool {
    let (Ok(relative), Some(name)) = (path.strip_prefix(root), path.file_name()) else {
        return false;
    };
    match relative.parent().map(Utf8Path::as_str).unwrap_or_default() {
        WORK_DIRECTORY => {
            // Each sandbox gets its lock file before anything else.
            let is_empty = path.read_dir().is_ok_and(|mut entries| entries.next().is_none());
            let is_sandbox = ["bench-", "run-"].iter().any(|prefix| name.starts_with(prefix))
                && (is_empty || path.join("lock").is_file());
            name == "lock" || is_sandbox
        }
        parent if HASH_DIRECTORIES.contains(&parent) => {
            name.starts_with(TEMPORARY_PREFIX) || Hash::try_from(name.to_owned()).is_ok()
        }
        _ => HASH_DIRECTORIES
            .into_iter()
            .chain([WORK_DIRECTORY, TRIM_STAMP, MARKER_PATH])
            .any(|known| relative == known),
    }
}

/// Fails if `root` is unmarked and has a foreign file where the store keeps its own.
///
/// An unmarked directory may be new, or a `public` that a CI cache has restored.
pub fn check_ownership(root: &Utf8Path) -> Result<()> {
    if fs::read_to_string(root.join(MARKER_PATH)).is_ok_and(|text| text == MARKER_TEXT) {
        return Ok(());
    }
    let directories = ["public", "private", WORK_DIRECTORY].into_iter().chain(HASH_DIRECTORIES);
    let entries = directories.flat_map(|directory| root.join(directory).read_dir_utf8()).flatten();
    let mut paths = entries.flatten().map(|entry| entry.into_path());
    // Finder writes one in each directory that it shows.
    let is_foreign =
        |path: &Utf8PathBuf| !is_store_entry(root, path) && path.file_name() != Some(".DS_Store");
    if let Some(path) = paths.find(is_foreign) {
        bail!(
            "{root} is not a store: it holds {path}, which Mutanchor did not write\n\
             Name a new or empty directory with --cache."
        );
    }
    Ok(())
}

pub fn write_marker(root: &Utf8Path) -> Result<()> {
    let path = root.join(MARKER_PATH);
    if !path.exists() {
        fs::write(&path, MARKER_TEXT).with_context(|| format!("cannot write {path}"))?;
    }
    Ok(())
}

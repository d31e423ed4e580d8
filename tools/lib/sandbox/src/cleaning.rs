//! Removes things from the store: the oldest when it is too large, or all.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use camino::Utf8PathBuf;
use mutanchor_records::Store;
use walkdir::os::unix::MetadataExt;

use crate::progress;
use crate::removal::remove_path;

/// Measuring the store takes a while, so it is done this often at most.
const INTERVAL: Duration = Duration::from_secs(600);
/// A file that is newer may be named by a stream that is still on its way.
const IN_USE: Duration = Duration::from_secs(24 * 3600);
const LOCK: &str = "lock";

/// An object, a result, or a directory in which Cargo builds.
struct Entry {
    path: Utf8PathBuf,
    bytes: u64,
    age: Duration,
    is_directory: bool,
}

fn age(metadata: &fs::Metadata) -> Duration {
    metadata
        .modified()
        .ok()
        .and_then(|time| SystemTime::now().duration_since(time).ok())
        .unwrap_or_default()
}

fn entries(store: &Store) -> Vec<Entry> {
    let mut all = Vec::new();
    for directory in store.shelves().into_iter().chain([store.work_dir()]) {
        for entry in directory.read_dir_utf8().into_iter().flatten().flatten() {
            let (path, Ok(metadata)) = (entry.path(), entry.metadata()) else { continue };
            if !store.owns_entry(path) {
                continue;
            }
            // Cargo links each product to a second name, so a file counts once among its links.
            let size = |file: walkdir::Metadata| {
                file.blocks() * 512 / if file.is_file() { file.nlink().max(1) } else { 1 }
            };
            let files = walkdir::WalkDir::new(path).follow_root_links(false).into_iter().flatten();
            let bytes = files.filter_map(|file| file.metadata().ok()).map(size).sum();
            let used = fs::metadata(path.join(LOCK)).unwrap_or_else(|_| metadata.clone());
            if entry.file_name() != LOCK {
                all.push(Entry {
                    path: path.to_owned(),
                    bytes,
                    age: age(&used),
                    is_directory: metadata.is_dir(),
                });
            }
        }
    }
    all
}

impl Entry {
    /// False if a run holds it.
    fn remove(&self) -> Result<bool> {
        let remove = || {
            if !self.is_directory {
                return fs::remove_file(&self.path).map(|()| true);
            }
            let lock = File::open(self.path.join(LOCK)).ok();
            if lock.as_ref().is_some_and(|lock| lock.try_lock().is_err()) {
                return Ok(false);
            }
            // The lock stays, since another run may be waiting for it.
            for inner in self.path.read_dir()?.flatten().filter(|inner| inner.file_name() != LOCK) {
                remove_path(&inner.path())?;
            }
            Ok(true)
        };
        match remove() {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(true),
            removed => removed.with_context(|| format!("cannot remove {}", self.path)),
        }
    }
}

/// Removes what was used longest ago, until the store has at most `limit` bytes.
pub fn trim(store: &Store, limit: u64) -> Result<()> {
    let stamp = store.get_trim_stamp();
    let is_recent = fs::metadata(&stamp).is_ok_and(|stamp| age(&stamp) < INTERVAL);
    if is_recent && fs::read_to_string(&stamp).is_ok_and(|last| last == limit.to_string()) {
        return Ok(());
    }
    fs::write(&stamp, limit.to_string()).with_context(|| format!("cannot write {stamp}"))?;
    let mut all = entries(store);
    let before: u64 = all.iter().map(|entry| entry.bytes).sum();
    all.retain(|entry| entry.age > IN_USE || entry.path.join(LOCK).exists());
    all.sort_by_key(|entry| std::cmp::Reverse(entry.age));
    let mut size = before;
    for entry in all {
        if size > limit && entry.remove()? {
            size -= entry.bytes;
        }
    }
    if size < before {
        progress::say(&format!(
            "Removed {} MiB from the store, which was over --cache-limit",
            (before - size) >> 20
        ));
    }
    Ok(())
}

/// Removes everything, and returns how many bytes that was.
pub fn clean(store: &Store) -> Result<u64> {
    let all = entries(store);
    let is_held = |entry: &Entry| {
        File::open(entry.path.join(LOCK)).is_ok_and(|lock| lock.try_lock().is_err())
    };
    ensure!(
        !all.iter().any(is_held),
        "a run is using the store in {}\nWait for it to end.",
        store.root()
    );
    all.iter().map(|entry| Ok(if entry.remove()? { entry.bytes } else { 0 })).sum()
}

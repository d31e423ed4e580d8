//! The store's sandboxes: lasting ones to compile in, and passing ones to test in.
//!
//! All their paths have one length, so a path compiled into a test can be overwritten with another's.

use std::fs::{self, File, TryLockError};
use std::ops::{Deref, DerefMut};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use mutanchor_records::Store;

use crate::removal::remove_path;
use crate::{Sandbox, progress};

const NAME_LENGTH: usize = 12;
const SCRATCH_PREFIX: &str = "run-";

/// A sandbox that keeps its target directory, held by one process at a time.
///
/// Every project is compiled at the same path. So they share built dependencies, and a file that
/// differs from the last build's is always newer than that build.
pub struct Bench {
    sandbox: Sandbox,
    _lock: File,
}

impl Bench {
    /// Waits for the bench on which programs are compiled.
    pub fn for_programs(store: &Store) -> Result<Self> {
        Self::lock(store, b"bench-onsbpf")
    }

    /// Waits for the bench on which tests are compiled.
    pub fn for_tests(store: &Store) -> Result<Self> {
        Self::lock(store, b"bench-onhost")
    }

    /// Waits for the bench on which the stock toolchain compiles its math library.
    pub fn for_math(store: &Store) -> Result<Self> {
        Self::lock(store, b"bench-onmath")
    }

    fn lock(store: &Store, name: &[u8; NAME_LENGTH]) -> Result<Self> {
        let root = store.work_dir().join(str::from_utf8(name)?);
        fs::create_dir_all(&root).with_context(|| format!("cannot create {root}"))?;
        let lock = lock_file(&root)?;
        let must_wait = matches!(lock.try_lock(), Err(TryLockError::WouldBlock));
        if must_wait {
            progress::say("Waiting for another run to finish compiling");
        }
        lock.lock().with_context(|| format!("cannot lock {root}"))?;
        if must_wait {
            progress::say("The other run has finished compiling");
        }
        Ok(Self { sandbox: Sandbox::new(root), _lock: lock })
    }
}

/// A sandbox that is removed when it is dropped.
pub struct Scratch {
    sandbox: Sandbox,
    _lock: File,
}

impl Scratch {
    /// Makes one, after removing those of runs that were killed.
    pub fn new(store: &Store) -> Result<Self> {
        let work = store.work_dir();
        fs::create_dir_all(&work)?;
        // Keeps another run from sweeping a directory that is made but not yet locked.
        let sweeping = lock_file(&work)?;
        sweeping.lock()?;
        for entry in work.read_dir_utf8()? {
            let entry = entry?;
            let is_scratch =
                entry.file_name().starts_with(SCRATCH_PREFIX) && entry.file_type()?.is_dir();
            let is_held =
                || File::open(entry.path().join("lock")).is_ok_and(|lock| lock.try_lock().is_err());
            if is_scratch && !is_held() {
                // Its owner may be removing it too.
                let _ = remove_path(entry.path().as_std_path());
            }
        }
        let directory = tempfile::Builder::new()
            .prefix(SCRATCH_PREFIX)
            .rand_bytes(NAME_LENGTH - SCRATCH_PREFIX.len())
            .tempdir_in(&work)
            .with_context(|| format!("cannot create a sandbox in {work}"))?;
        let root = Utf8PathBuf::try_from(directory.keep())?;
        let lock = lock_file(&root)?;
        lock.lock()?;
        Ok(Self { sandbox: Sandbox::new(root), _lock: lock })
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // The next `Scratch::new` removes whatever is left.
        let _ = remove_path(self.sandbox.root().as_std_path());
    }
}

fn lock_file(directory: &Utf8Path) -> Result<File> {
    File::create(directory.join("lock")).with_context(|| format!("cannot write to {directory}"))
}

impl Deref for Bench {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Deref for Scratch {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl DerefMut for Bench {
    fn deref_mut(&mut self) -> &mut Sandbox {
        &mut self.sandbox
    }
}

impl DerefMut for Scratch {
    fn deref_mut(&mut self) -> &mut Sandbox {
        &mut self.sandbox
    }
}

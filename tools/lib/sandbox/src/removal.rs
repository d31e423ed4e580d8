//! Removes what tests have written, whatever its permissions.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// Lets the owner list and change `directory`, which must not be a symbolic link.
pub fn make_writable(directory: &Path) -> io::Result<()> {
    fs::set_permissions(directory, Permissions::from_mode(0o755))
}

/// Removes a file, or a directory with its contents. No symbolic link is followed.
pub fn remove_path(path: &Path) -> io::Result<()> {
    if !path.symlink_metadata()?.is_dir() {
        return fs::remove_file(path);
    }
    make_writable(path)?;
    for entry in path.read_dir()? {
        remove_path(&entry?.path())?;
    }
    fs::remove_dir(path)
}

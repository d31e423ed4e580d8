//! Paths as a snapshot names them, without a look at the disk.

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

/// Resolves `.` and `..`, since a snapshot names each file in one way.
pub fn clean(path: &Utf8Path) -> Utf8PathBuf {
    let mut cleaned = Utf8PathBuf::new();
    for component in path.components() {
        match component {
            Utf8Component::CurDir => {}
            Utf8Component::ParentDir if cleaned.file_name().is_some() => drop(cleaned.pop()),
            other => cleaned.push(other),
        }
    }
    cleaned
}

/// The way to `path` from `directory`, or else `path` itself if only the disk could tell.
pub fn relative(path: &Utf8Path, directory: &Utf8Path) -> Utf8PathBuf {
    let path = clean(path);
    pathdiff::diff_utf8_paths(&path, clean(directory)).unwrap_or(path)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_path_may_lead_above_its_start() {
        assert_eq!(super::clean("./a/../../../b".into()), "../../b");
    }
}

//! The files of the user's target directory that tests need, and that no build of ours makes.

use std::fs;

use anyhow::{Context, Result};
use camino::Utf8Path;
use mutanchor_records::{Program, Tree, Visibility};

use crate::snapshot::{Snapshot, is_javascript, names_program};

/// Such as a program dumped from a cluster, a program's keypair, or the IDL of an old Anchor.
pub fn add(
    target: &Utf8Path,
    programs: &[Program],
    needs_idl: bool,
    snapshot: &mut Snapshot,
) -> Result<()> {
    let has_scripts = snapshot.texts.keys().any(|path| is_javascript(path));
    for directory in Tree::PRODUCTS {
        for entry in target.join(directory).read_dir_utf8().into_iter().flatten().flatten() {
            let (path, name) = (entry.path(), entry.file_name());
            let stem = path.file_stem().unwrap_or_default();
            let own = programs.iter().find(|program| program.name == stem);
            let is_needed = match (directory, path.extension()) {
                ("deploy", Some("so")) => {
                    own.is_none() && snapshot.texts.values().any(|text| names_program(text, stem))
                }
                // `anchor test` deploys with it.
                ("deploy", _) => {
                    has_scripts || snapshot.texts.values().any(|text| text.contains(name))
                }
                _ => needs_idl && own.is_none_or(|program| !program.builds_idl),
            };
            if is_needed && path.is_file() {
                let bytes = fs::read(path).with_context(|| format!("cannot read {path}"))?;
                snapshot.put(
                    Utf8Path::new("target").join(directory).join(name),
                    &bytes,
                    Visibility::Private,
                    false,
                )?;
            }
        }
    }
    Ok(())
}

//! Selects the sBPF version and the platform-tools of a project, as its own `anchor build` does.

use std::collections::BTreeMap;
use std::env;

use anyhow::Result;
use camino::Utf8Path;
use cargo_metadata::semver::Version;
use mutanchor_records::{Arch, Project, Store, Tree, parse_tools_version};
use toml_edit::{DocumentMut, Item};

use crate::lockfile::Lockfile;

/// Set by a package that bundles one version of platform-tools, as the flake does.
const DEFAULT_TOOLS_VARIABLE: &str = "MUTANCHOR_DEFAULT_TOOLS_VERSION";
/// Overrides the default `--arch` of `anchor build`.
const ANCHOR_ARCH_VARIABLE: &str = "ANCHOR_BUILD_SBF_ARCH";

/// What `anchor build` passes to `cargo build-sbf` from each `(major, minor)` release on, newest first.
const ANCHOR_DEFAULTS: [((u64, u64), &str, Arch); 2] =
    [((1, 2), "v1.57", Arch::V3), ((1, 0), "v1.52", Arch::V0)];
const OLDEST_TOOLS_FOR_V3: (u64, u64) = (1, 53);
/// The first version of each crate whose VM loads sBPF v3 by default.
const OLDEST_CRATES_FOR_V3: [(&str, Version); 2] =
    [("litesvm", Version::new(0, 13, 1)), ("solana-program-runtime", Version::new(4, 0, 0))];

/// What programs are compiled for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Target {
    pub arch: Arch,
    /// `--tools-version` by package name. A package without one gets the default of cargo-build-sbf.
    pub tools_versions: BTreeMap<String, String>,
}

impl Target {
    /// `tree` has a complete Cargo.lock.
    pub fn resolve(store: &Store, project: &Project, tree: &Tree) -> Result<Self> {
        let read_toml = |path: &Utf8Path| tree.read(store, path).ok()?.parse::<DocumentMut>().ok();
        let lockfile = Lockfile::parse(&tree.read(store, "Cargo.lock".into())?)?;
        let anchor_toml = read_toml(&project.anchor_root.join("Anchor.toml"));
        let anchor_defaults = find_anchor_version(anchor_toml.as_ref(), &lockfile, project)
            .and_then(|version| ANCHOR_DEFAULTS.iter().find(|(since, ..)| version >= *since));

        let workspace_manifest = read_toml("Cargo.toml".into());
        let mut tools_versions = BTreeMap::new();
        for program in project.programs.iter().chain(&project.other_programs) {
            let manifest = read_toml(&program.manifest);
            let version = (project.settings.tools_version.clone())
                .or_else(|| env::var(DEFAULT_TOOLS_VARIABLE).ok().filter(|text| !text.is_empty()))
                // `anchor build` passes its own, whatever the manifests say.
                .or_else(|| anchor_defaults.map(|(_, version, _)| (*version).to_owned()))
                .or_else(|| get_manifest_tools_version(manifest.as_ref()?, "package"))
                .or_else(|| get_manifest_tools_version(workspace_manifest.as_ref()?, "workspace"));
            if let Some(version) = version {
                let version = format!("v{}", version.trim_start_matches('v'));
                tools_versions.insert(program.package.clone(), version);
            }
        }

        let anchor_builds_v3 = match env::var(ANCHOR_ARCH_VARIABLE) {
            Ok(arch) => arch.trim_start_matches('v') == "3",
            Err(_) => anchor_defaults.is_some_and(|(.., arch)| *arch == Arch::V3),
        };
        let tools_build_v3 = tools_versions.values().all(|version| {
            parse_tools_version(version).is_some_and(|version| version >= OLDEST_TOOLS_FOR_V3)
        });
        let selects_v3 = anchor_builds_v3
            && tools_build_v3
            && !has_vm_without_v3(&lockfile)
            // Cargo.lock does not show the version of such a VM.
            && !project.depends_on_npm_vm(store)?;
        let default_arch = if selects_v3 { Arch::V3 } else { Arch::V0 };
        Ok(Self { arch: project.settings.arch.unwrap_or(default_arch), tools_versions })
    }
}

/// `(major, minor)` of the release that Anchor.toml names, or else of a program's anchor-lang.
fn find_anchor_version(
    anchor_toml: Option<&DocumentMut>,
    lockfile: &Lockfile,
    project: &Project,
) -> Option<(u64, u64)> {
    let named = anchor_toml.and_then(|file| get_string(file, &["toolchain", "anchor_version"]));
    let locked = project
        .programs
        .iter()
        .filter_map(|program| Some(lockfile.follow(&program.package, &["anchor-lang"])?.version()));
    let version = named.into_iter().chain(locked).find_map(|text| Version::parse(text).ok())?;
    Some((version.major, version.minor))
}

fn get_manifest_tools_version(manifest: &DocumentMut, table: &str) -> Option<String> {
    get_string(manifest, &[table, "metadata", "solana", "tools-version"]).map(String::from)
}

fn get_string<'a>(document: &'a DocumentMut, keys: &[&str]) -> Option<&'a str> {
    keys.iter().try_fold(document.as_item(), Item::get)?.as_str()
}

fn has_vm_without_v3(lockfile: &Lockfile) -> bool {
    lockfile.packages().any(|package| {
        OLDEST_CRATES_FOR_V3.iter().any(|(name, oldest)| {
            package.name() == *name
                && Version::parse(package.version()).is_ok_and(|version| version < *oldest)
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn locked_vm_versions_decide_whether_v3_loads() {
        for (name, version, expected) in [
            ("litesvm", "0.6.1", true),
            ("litesvm", "0.13.0", true),
            ("litesvm", "0.13.1", false),
            ("litesvm", "1.0.0", false),
            ("solana-program-runtime", "3.1.14", true),
            ("solana-program-runtime", "4.0.0-beta.7", true),
            ("solana-program-runtime", "4.3.2", false),
            ("litesvm-token", "0.6.1", false),
        ] {
            let text = format!("[[package]]\nname = '{name}'\nversion = '{version}'");
            assert_eq!(has_vm_without_v3(&Lockfile::parse(&text).unwrap()), expected, "{text}");
        }
    }
}

//! One package of the workspace.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{Dependency, DependencyKind, Package, Target};
use mutanchor_records::relative;

/// The names under which Anchor has been published.
const ANCHOR: [&str; 2] = ["anchor-lang", "anchor-lang-v2"];

/// Paths are relative to the workspace root.
pub struct Member {
    pub package: String,
    pub version: String,
    pub manifest: Utf8PathBuf,
    /// The root file of its library. A procedural macro has none.
    pub root: Option<Utf8PathBuf>,
    /// Whether it can be built as a `.so`. Some libraries are a `cdylib` too, so the source has to confirm it.
    pub is_program: bool,
    /// Its requirement on anchor-lang.
    pub anchor: Option<String>,
    /// What each feature turns on.
    pub features: BTreeMap<String, Vec<String>>,
    /// The root file of each target that `cargo test` runs, and the features that it requires.
    pub tests: BTreeMap<Utf8PathBuf, Vec<String>>,
    pub dependencies: Vec<Dependency>,
    library_name: Option<String>,
}

impl PartialEq for Member {
    fn eq(&self, other: &Self) -> bool {
        self.manifest == other.manifest
    }
}

impl Member {
    pub fn new(package: &Package, root: &Utf8Path) -> Self {
        let is_library =
            |target: &&Target| target.is_cdylib() || target.is_lib() || target.is_rlib();
        let library = package.targets.iter().find(is_library);
        let tests = package.targets.iter().filter(|target| target.test);
        Self {
            package: package.name.to_string(),
            version: package.version.to_string(),
            manifest: relative(&package.manifest_path, root),
            root: library.map(|target| relative(&target.src_path, root)),
            is_program: library.is_some_and(Target::is_cdylib),
            anchor: anchor(&package.dependencies).map(|dependency| dependency.req.to_string()),
            features: package.features.clone(),
            tests: tests
                .map(|target| (relative(&target.src_path, root), target.required_features.clone()))
                .collect(),
            dependencies: package.dependencies.clone(),
            library_name: library.map(|target| target.name.replace('-', "_")),
        }
    }

    /// The name of its library, and so of its `.so`.
    pub fn name(&self) -> &str {
        self.library_name.as_ref().unwrap_or(&self.package)
    }

    pub fn directory(&self) -> &Utf8Path {
        self.manifest.parent().unwrap_or("".into())
    }

    /// The name by which this package's code knows another.
    pub fn name_for(&self, other: &Member) -> String {
        let dependency =
            self.dependencies.iter().find(|dependency| dependency.name == other.package);
        let rename = dependency.and_then(|dependency| dependency.rename.as_deref());
        rename.unwrap_or(other.name()).replace('-', "_")
    }

    /// The major and minor number of the Anchor that it asks for.
    fn anchor_version(&self) -> Option<(u64, u64)> {
        let asked = anchor(&self.dependencies)?.req.comparators.first()?;
        (asked.op != cargo_metadata::semver::Op::GreaterEq)
            .then(|| (asked.major, asked.minor.unwrap_or(0)))
    }

    /// Before 0.30, only Anchor's command line could write an IDL.
    pub fn builds_idl(&self) -> bool {
        self.features.contains_key("idl-build")
            && self.anchor_version().is_none_or(|version| version >= (0, 30))
    }

    pub fn require_anchor_1(&self) -> Result<()> {
        let is_next = anchor(&self.dependencies).is_some_and(|dependency| {
            let source = dependency.source.as_ref().map_or("", |source| &source.repr);
            dependency.name != ANCHOR[0] || source.contains("branch=anchor-next")
        });
        if is_next || self.anchor_version().is_some_and(|(major, _)| major >= 2) {
            bail!(
                "`{}` uses Anchor 2, and Mutanchor supports Anchor 0.29 to 1.x\n\
                 Anchor 2 checks accounts in traits of its own, which the operators do not know.",
                self.package
            );
        }
        Ok(())
    }
}

fn anchor(dependencies: &[Dependency]) -> Option<&Dependency> {
    dependencies.iter().find(|dependency| {
        ANCHOR.contains(&dependency.name.as_str()) && dependency.kind == DependencyKind::Normal
    })
}

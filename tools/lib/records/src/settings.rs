//! `mutanchor.toml`: what a project needs that cannot be found out.

use std::fmt;

use anyhow::{Context, Result, bail, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use globset::{GlobBuilder, GlobMatcher};
use serde::{Deserialize, Serialize};

/// The file's keys. Paths are relative to the Cargo workspace root.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// Cargo features for each program that declares them.
    pub features: Vec<String>,
    /// Whether programs are built without their default features.
    pub no_default_features: bool,
    /// Further arguments for Cargo when it builds a program.
    pub build_args: Vec<String>,
    /// The sBPF version to build. Without it, that of the project's `anchor build`, if its tests' VM loads that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arch: Option<Arch>,
    /// The version of Agave's platform-tools, such as `v1.57`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tools_version: Option<String>,
    /// Cargo features for the test build.
    pub test_features: Vec<String>,
    /// The test files to run. Without this, all that are found.
    pub tests: Vec<String>,
    /// The command to run in their place.
    pub command: Vec<String>,
    /// Places from which tests load a program, other than `target/deploy`.
    pub program_copies: Vec<Utf8PathBuf>,
    /// The source files not to mutate.
    pub exclude: Vec<String>,
    /// The project's own macros that fail unless their first argument holds.
    pub guard_macros: Vec<String>,
    /// The mutants to suppress.
    pub ignore: Vec<Ignore>,
}

/// A version of sBPF, the instruction set and file format of programs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Arch {
    /// Every VM runs it. One with all features on does not deploy it.
    #[default]
    V0,
    /// Only recent VMs load it.
    V3,
}

impl fmt::Display for Arch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// `(major, minor)` of a platform-tools version such as `v1.57` or `1.52.1`.
pub fn parse_tools_version(text: &str) -> Option<(u64, u64)> {
    let parts = text.strip_prefix('v').unwrap_or(text).split('.');
    match parts.map(|part| part.parse().ok()).collect::<Option<Vec<_>>>()?[..] {
        [major, minor] | [major, minor, _] => Some((major, minor)),
        _ => None,
    }
}

/// An `[[ignore]]` table. It suppresses the mutants that fit every key that it has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ignore {
    /// Why.
    pub reason: String,
    /// Patterns of their files.
    #[serde(default)]
    pub files: Vec<String>,
    /// Their operators.
    #[serde(default)]
    pub operators: Vec<String>,
    /// The only instructions that may run them.
    #[serde(default)]
    pub instructions: Vec<String>,
    /// Text in the code that they replace.
    #[serde(default)]
    pub code: String,
}

impl Settings {
    /// The file's name.
    pub const FILE: &str = "mutanchor.toml";

    /// Reads and checks the file's text.
    pub fn parse(text: &str) -> Result<Self> {
        let mut settings: Self = toml_edit::de::from_str(text)?;
        Patterns::new(&settings.tests)?;
        Patterns::new(&settings.exclude)?;
        for Ignore { reason, files, operators, instructions, code } in &settings.ignore {
            Patterns::new(files)?;
            ensure!(!reason.trim().is_empty(), "an [[ignore]] has an empty `reason`");
            ensure!(
                files.len() + operators.len() + instructions.len() + code.trim().len() > 0,
                "an [[ignore]] would suppress every mutant\nGive it `files`, `operators`, `instructions` or `code`."
            );
        }
        if let Some(version) = &settings.tools_version {
            ensure!(
                parse_tools_version(version).is_some(),
                "`tools-version` is {version:?}\nGive a version of platform-tools, such as \"v1.57\"."
            );
        }
        let sets_features = |argument: &&String| {
            argument.starts_with("-F")
                || argument.starts_with("--")
                    && argument.split('=').next().is_some_and(|flag| flag.ends_with("features"))
        };
        if let Some(argument) = settings.build_args.iter().find(sets_features) {
            bail!(
                "`build-args` has {argument}\nFeatures decide which code is mutated, so set them with `features` and `no-default-features`."
            );
        }
        for name in &mut settings.guard_macros {
            *name = name.trim_end_matches('!').rsplit("::").next().unwrap_or_default().into();
        }
        Ok(settings)
    }
}

/// Globs, each of which takes the paths that it matches or, after `!`, gives them back.
pub struct Patterns(Vec<(GlobMatcher, bool)>);

impl Patterns {
    /// As in `.gitignore`, one without a `/` before its end matches at any depth.
    pub fn new(patterns: &[String]) -> Result<Self> {
        let compile = |pattern: &String| {
            let path = pattern.strip_prefix('!').unwrap_or(pattern).trim_end_matches('/');
            let glob = match path.contains('/') {
                true => path.trim_start_matches("./").trim_start_matches('/').to_owned(),
                false => format!("**/{path}"),
            };
            let glob = GlobBuilder::new(&glob).literal_separator(true).build();
            let glob = glob.with_context(|| format!("`{pattern}` is not a pattern"))?;
            Ok((glob.compile_matcher(), !pattern.starts_with('!')))
        };
        patterns.iter().map(compile).collect::<Result<_>>().map(Self)
    }

    /// Whether the last pattern that matches the path, or a directory above it, takes it.
    pub fn take(&self, path: &Utf8Path) -> bool {
        let matches = |glob: &GlobMatcher| path.ancestors().any(|part| glob.is_match(part));
        self.0.iter().rfind(|(glob, _)| matches(glob)).is_some_and(|(_, takes)| *takes)
    }
}

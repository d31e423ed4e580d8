//! A workspace as the later stages need it. It lives in the store, and lines name it by hash.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use crate::{Fault, Hash, Settings, Store, Subject, Tree};

/// A snapshot of a Cargo workspace, with the programs and suites that matter to a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Project {
    /// The workspace's files.
    pub tree: Hash,
    /// What is mutated.
    #[serde(default)]
    pub subject: Subject,
    /// The programs to mutate, and those that their tests also need. Client code has none.
    pub programs: Vec<Program>,
    /// The packages whose tests judge the mutants.
    pub suites: Vec<Suite>,
    /// The workspace's other programs, which only a user's command may need.
    #[serde(default)]
    pub other_programs: Vec<Program>,
    /// The libraries to mutate.
    #[serde(default)]
    pub libraries: Vec<Package>,
    /// The TypeScript and JavaScript files that judge the mutants.
    #[serde(default)]
    pub scripts: Vec<Script>,
    /// Those files, and all that they import.
    #[serde(default)]
    pub script_inputs: BTreeSet<Utf8PathBuf>,
    /// Whether any such file, chosen or not, reads `target/idl` or `target/types`.
    #[serde(default)]
    pub needs_idl: bool,
    /// The directory of Anchor.toml.
    #[serde(default)]
    pub anchor_root: Utf8PathBuf,
    /// The environment variables that its code names.
    #[serde(default)]
    pub variables: BTreeSet<String>,
    /// Which scripts were not chosen, and why.
    #[serde(default)]
    pub notes: Vec<String>,
    /// Its mutanchor.toml.
    #[serde(default)]
    pub settings: Settings,
}

/// A package of the workspace.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Package {
    /// Its name.
    pub package: String,
    /// Its `Cargo.toml`.
    pub manifest: Utf8PathBuf,
}

/// A program in the workspace.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Program {
    /// The library's name, which is also that of its `.so`.
    pub name: String,
    /// The Cargo package.
    pub package: String,
    /// Its `Cargo.toml`.
    pub manifest: Utf8PathBuf,
    /// The address in `declare_id!`.
    pub address: Option<String>,
    /// The workspace packages that are compiled into it, itself included.
    pub includes: Vec<String>,
    /// Whether it is mutated, or only built for the tests.
    pub selected: bool,
    /// The features to ask Cargo for.
    #[serde(default)]
    pub features: Vec<String>,
    /// The file of its `#[program]` module, if it is an Anchor program.
    #[serde(default)]
    pub handlers: Option<Utf8PathBuf>,
    /// Whether its `idl-build` feature prints its IDL.
    #[serde(default)]
    pub builds_idl: bool,
}

/// A package with tests.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suite {
    /// The Cargo package.
    pub package: String,
    /// Its `Cargo.toml`.
    pub manifest: Utf8PathBuf,
    /// Its version, which Cargo gives to tests in their environment.
    pub version: String,
    /// The root file of each test target.
    pub targets: Vec<Utf8PathBuf>,
    /// Whether its tests can draw random inputs, which makes one trace only a sample.
    pub randomized: bool,
    /// The targets that draw none even so.
    #[serde(default)]
    pub steady: Vec<Utf8PathBuf>,
    /// The features that its tests always get.
    #[serde(default)]
    pub features: Vec<String>,
    /// The targets that run only with further features, and those.
    #[serde(default)]
    pub needs: BTreeMap<Utf8PathBuf, Vec<String>>,
    /// Whether its tests run a program on the host, as with `processor!`.
    #[serde(default)]
    pub native: bool,
    /// The directories of the workspace's packages that its tests are built from or load.
    #[serde(default)]
    pub inputs: Vec<Utf8PathBuf>,
}

/// A TypeScript or JavaScript test file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Script {
    /// The file.
    pub file: Utf8PathBuf,
    /// What runs it.
    pub runner: Runner,
    /// The runner's program and flags.
    pub command: Vec<String>,
    /// Where it runs.
    pub directory: Utf8PathBuf,
    /// The variables that the project's script sets for it.
    pub environment: BTreeMap<String, String>,
    /// Whether it can draw random inputs.
    pub randomized: bool,
}

/// A test runner for Node.js.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Runner {
    /// Mocha, or ts-mocha.
    Mocha,
    /// Vitest.
    Vitest,
    /// Jest.
    Jest,
    /// `node:test`.
    Node,
}

impl Program {
    /// The arguments with which Cargo builds it with its features.
    pub fn feature_arguments(&self, settings: &Settings) -> Vec<String> {
        let features = self.features.iter().map(|feature| format!("--features={feature}"));
        features
            .chain(settings.no_default_features.then(|| "--no-default-features".into()))
            .collect()
    }
}

impl Project {
    /// One without programs, which a command tests.
    pub fn plain(tree: Hash, subject: Subject, settings: Settings) -> Self {
        Self {
            tree,
            subject,
            programs: Vec::new(),
            suites: Vec::new(),
            other_programs: Vec::new(),
            libraries: Vec::new(),
            scripts: Vec::new(),
            script_inputs: BTreeSet::new(),
            needs_idl: false,
            anchor_root: Utf8PathBuf::new(),
            variables: BTreeSet::new(),
            notes: Vec::new(),
            settings,
        }
    }

    /// Whether the build stage compiles a fault. Otherwise exec writes it into the file as the tests run.
    pub fn compiles(&self, fault: &Fault) -> bool {
        !self.programs.is_empty()
            && (fault.subject.is_program() || fault.file.extension() == Some("rs"))
    }

    /// Whether a test file or a package.json names the npm package of litesvm or bankrun.
    pub fn depends_on_npm_vm(&self, store: &Store) -> Result<bool> {
        let tree: Tree = store.get_json(&self.tree)?;
        let manifests = tree.files.keys().filter(|path| path.file_name() == Some("package.json"));
        let mut texts = manifests.filter_map(|path| tree.read(store, path).ok());
        Ok(!self.scripts.is_empty()
            || texts.any(|text| text.contains("litesvm") || text.contains("bankrun")))
    }

    /// The program with this name.
    pub fn program(&self, name: &str) -> Result<&Program> {
        let found = self.programs.iter().find(|program| program.name == name);
        found.with_context(|| format!("the project has no program named `{name}`"))
    }

    /// Each suite in a few words, and its files.
    pub fn describe_suites(&self) -> Vec<(String, Vec<&Utf8PathBuf>)> {
        let mut runners: BTreeMap<String, Vec<_>> = BTreeMap::new();
        for script in &self.scripts {
            let words = script.command.iter().filter(|word| !word.starts_with("--ignore="));
            let line = Vec::from_iter(words.map(String::as_str)).join(" ");
            runners.entry(line).or_default().push(&script.file);
        }
        let packages = self.suites.iter().map(|suite| {
            (format!("cargo test -p {}", suite.package), Vec::from_iter(&suite.targets))
        });
        packages.chain(runners).collect()
    }

    /// Which tests will not run, and why. `features` is as `cargo test --features` takes it.
    pub fn left_out(&self, features: Option<&str>) -> Vec<String> {
        let lists = self.settings.test_features.iter().map(String::as_str).chain(features);
        let asked = Vec::from_iter(lists.flat_map(|list| list.split([',', ' ', '/'])));
        let lacks = |needs: &[String]| needs.iter().any(|name| !asked.contains(&name.as_str()));
        let targets = self.suites.iter().flat_map(|suite| &suite.needs);
        let notes = targets.filter(|(_, needs)| lacks(needs)).map(|(target, needs)| {
            format!("{target} runs only with the test features {}", needs.join(","))
        });
        notes.chain(self.notes.iter().cloned()).collect()
    }

    /// The `src` of each program and library to mutate.
    pub fn source_directories(&self) -> Vec<Utf8PathBuf> {
        let libraries = self.libraries.iter().map(|library| &library.manifest);
        let manifests = self.selected().map(|program| &program.manifest).chain(libraries);
        manifests.map(|manifest| manifest.with_file_name("src")).collect()
    }

    /// The programs to mutate.
    pub fn selected(&self) -> impl Iterator<Item = &Program> {
        self.programs.iter().filter(|program| program.selected)
    }
}

//! The verdicts of earlier runs, each kept under all that could change it.

use std::collections::BTreeSet;
use std::fs;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use mutanchor_records::{Build, Evidence, Fault, Hash, Outcome, Project, Store, Tree, Visibility};
use mutanchor_sandbox::{Rust, build_environment};

use crate::ExecArgs;
use crate::harness::node;

/// Where each package manager records what it has installed.
const INSTALLED: [&str; 4] =
    [".package-lock.json", ".pnpm/lock.yaml", ".yarn-integrity", ".yarn-state.yml"];

pub type Judgement = (Outcome, Evidence);

#[derive(Clone)]
pub struct Memory {
    store: Store,
    /// The project, and what a `build` line does not say: the settings, and the tools that run the tests.
    conditions: Hash,
    /// The directories of the code that is mutated.
    sources: Vec<Utf8PathBuf>,
    /// The hash of all files, and that of those outside `sources`.
    files: [Hash; 2],
    is_fresh: bool,
}

impl Memory {
    pub fn new(store: &Store, hash: &Hash, project: &Project, args: &ExecArgs) -> Result<Self> {
        let (origin, command) = (store.origin(&project.tree), args.command_for(project));
        let rust = origin.as_deref().map_or_else(Rust::installed, Rust::for_workspace);
        let node = (!project.scripts.is_empty() || !command.is_empty())
            .then(|| node_packages(project, origin.as_deref()));
        // A file of the project is in its snapshot already.
        let outside = command.iter().enumerate().filter_map(|(place, word)| match place {
            0 if !word.contains('/') => which::which(word).ok(),
            _ => word.starts_with('/').then(|| word.into()),
        });
        let outside = Vec::from_iter(
            outside
                .filter(|path| path.is_file())
                .map(|path| Some(Hash::of_bytes(&fs::read(path).ok()?))),
        );
        let settings = (&args.test_features, args.timeout, command);
        let conditions = Hash::of(&(
            hash,
            settings,
            // Client code needs no Rust.
            rust.and_then(|rust| rust.version()).ok(),
            build_environment(project)?,
            node,
            outside,
        ));
        let (sources, mut tree) =
            (project.source_directories(), store.get_json::<Tree>(&project.tree)?);
        tree.files.retain(|path, _| !sources.iter().any(|source| path.starts_with(source)));
        let files = [project.tree.clone(), Hash::of(&tree)];
        Ok(Self { store: store.clone(), conditions, sources, files, is_fresh: args.fresh })
    }

    fn recall<T: serde::de::DeserializeOwned>(&self, key: &impl serde::Serialize) -> Option<T> {
        self.store.recall(key).filter(|_| !self.is_fresh)
    }

    pub fn verdict(&self, build: &Build) -> Option<Judgement> {
        self.recall(&self.key_of(build))
    }

    /// A line's `id` is not trusted, since a user's script may have changed the rest.
    fn key_of(&self, build: &Build) -> impl serde::Serialize {
        let Build { fault, toolchain, switch, isolated, error, .. } = build;
        (
            "verdict",
            &self.conditions,
            &fault.program,
            &fault.edits,
            (&fault.equivalent, fault.subject, &fault.test, &fault.canary),
            toolchain,
            switch,
            isolated,
            error,
        )
    }

    pub fn keep(&self, build: &Build, judgement @ (outcome, evidence): &Judgement) -> Result<()> {
        if let Some(killer) = &evidence.killer {
            self.store.remember(&("killer", &build.fault.key), &killer.test, Visibility::Public)?;
        }
        // It may have been the machine that was slow.
        if *outcome == Outcome::Timeout {
            return Ok(());
        }
        self.store.remember(&self.key_of(build), judgement, Visibility::Public)
    }

    /// The test that killed this mutant in any earlier state of the project. It only decides which test runs first.
    pub fn last_killer(&self, fault: &Fault) -> Option<String> {
        self.recall(&("killer", &fault.key))
    }

    /// Whether a test has passed often, and has not been flaky since. This is no verdict, so `--fresh` keeps it.
    pub fn is_vetted(&self, test: &str) -> bool {
        self.store.recall(&self.vetting_key(test)).unwrap_or(false)
    }

    pub fn keep_vetted(&self, test: &str, is_vetted: bool) -> Result<()> {
        self.store.remember(&self.vetting_key(test), &is_vetted, Visibility::Public)
    }

    /// An edit to a program leaves it alone, unless the test is written there.
    fn vetting_key(&self, test: &str) -> impl serde::Serialize {
        let is_inside = self.sources.iter().any(|source| Utf8Path::new(test).starts_with(source));
        ("vetted", &self.files[usize::from(!is_inside)], test)
    }

    pub fn flaky_tests(&self) -> BTreeSet<String> {
        self.recall(&("flaky", &self.conditions)).unwrap_or_default()
    }

    pub fn keep_flaky_tests(&self, tests: &BTreeSet<String>) -> Result<()> {
        self.store.remember(&("flaky", &self.conditions), tests, Visibility::Public)
    }
}

/// Node's version, and the records of the packages that tests would find.
fn node_packages(project: &Project, origin: Option<&Utf8Path>) -> (Option<String>, BTreeSet<Hash>) {
    let directories =
        project.scripts.iter().map(|script| &script.directory).chain([&project.anchor_root]);
    let mut records = BTreeSet::new();
    for directory in
        BTreeSet::from_iter(directories.filter_map(|directory| Some(origin?.join(directory))))
    {
        let files = directory
            .ancestors()
            .flat_map(|above| INSTALLED.map(|name| above.join("node_modules").join(name)));
        records.extend(files.filter_map(|file| Some(Hash::of_bytes(&fs::read(file).ok()?))));
    }
    (node::query_version(), records)
}

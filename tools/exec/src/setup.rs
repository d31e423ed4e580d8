//! What all builds of one project share: which tests run, with what, and for how long.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::{Mutex, OnceLock, RwLock};
use std::time::Duration;

use anyhow::{Context, Result};
use camino::Utf8PathBuf;
use mutanchor_records::{Artifacts, File, Hash, Project, Store, Tree, secrets};
use mutanchor_toolchain::{Choice, Compiler};
use rayon::{ThreadPool, ThreadPoolBuilder};
use toml_edit::{DocumentMut, value};

use crate::ExecArgs;
use crate::flaky::Flaky;
use crate::memory::Memory;

/// Before anything is known of the tests. A command's first run may have to compile.
const FIRST_LIMIT: Duration = Duration::from_secs(180);
const FIRST_COMMAND_LIMIT: Duration = Duration::from_secs(3600);
/// How many times slower than the slowest test on the original a test may be, and how much more.
const SLACK: u32 = 4;
const MARGIN: Duration = Duration::from_secs(5);
/// A command may have to compile Rust for a mutant, and not for the original.
const COMPILING_MARGIN: Duration = Duration::from_secs(180);

pub struct Setup {
    pub store: Store,
    pub project: Project,
    pub toolchain: Choice,
    pub features: Option<String>,
    /// What runs in place of the suites, unless it is empty.
    pub command: Vec<String>,
    pub pool: ThreadPool,
    pub memory: Memory,
    pub flaky: Flaky,
    /// The project as it is.
    pub tree: Tree,
    pub has_rust: bool,
    /// Each run of a test holds this, and one that is to have the machine to itself writes it.
    pub machine: RwLock<()>,
    asked_limit: Option<Duration>,
    slowest: Mutex<Option<Duration>>,
    idl: OnceLock<BTreeMap<Utf8PathBuf, File>>,
    other_programs: BTreeMap<String, Hash>,
}

impl Setup {
    pub fn new(
        store: &Store,
        project: Project,
        toolchain: Choice,
        args: &ExecArgs,
        memory: Memory,
        flaky: Flaky,
    ) -> Result<Self> {
        let command = args.command_for(&project).to_vec();
        // A command may start a validator, and two of those would share ports.
        let asked = args.jobs.filter(|_| project.programs.is_empty());
        let jobs = if command.is_empty() { args.jobs } else { asked.or(Some(NonZeroUsize::MIN)) };
        let jobs = jobs.map_or_else(std::thread::available_parallelism, Ok)?;
        let mut other_programs = BTreeMap::new();
        if !command.is_empty() && !project.other_programs.is_empty() {
            other_programs = Compiler::new(store, project.clone(), toolchain)?
                .as_they_are(&project.other_programs)?;
        }
        let tree: Tree = store.get_json(&project.tree)?;
        secrets::learn(&tree, store, secrets::Scope::All);
        Ok(Self {
            has_rust: tree.files.keys().any(|path| path.file_name() == Some("Cargo.toml")),
            tree,
            machine: RwLock::default(),
            store: store.clone(),
            project,
            toolchain,
            features: args.test_features.clone(),
            command,
            pool: ThreadPoolBuilder::new().num_threads(jobs.get()).build()?,
            memory,
            flaky,
            asked_limit: args.timeout.map(|seconds| Duration::from_secs(seconds.get().into())),
            slowest: Mutex::default(),
            idl: OnceLock::new(),
            other_programs,
        })
    }

    /// How long one test may take.
    pub fn limit(&self) -> Duration {
        let margin =
            if self.has_rust && !self.command.is_empty() { COMPILING_MARGIN } else { MARGIN };
        let first = if self.command.is_empty() { FIRST_LIMIT } else { FIRST_COMMAND_LIMIT };
        let derived =
            self.slowest.lock().unwrap().map_or(first, |slowest| slowest * SLACK + margin);
        self.asked_limit.unwrap_or(derived)
    }

    /// Notes how long a test takes on the original.
    pub fn allow_for(&self, duration: Duration) {
        let mut slowest = self.slowest.lock().unwrap();
        *slowest = slowest.max(Some(duration));
    }

    pub fn uses_node(&self) -> bool {
        !self.command.is_empty() || !self.project.scripts.is_empty()
    }

    /// A build, with what tests need beside it.
    pub fn complete(&self, artifacts: &Artifacts) -> Result<Artifacts> {
        let (store, project) = (&self.store, &self.project);
        let mut tree: Tree = store.get_json(&artifacts.tree)?;
        let mut programs = artifacts.programs.clone();
        programs.extend(self.other_programs.clone());
        for copy in &project.settings.program_copies {
            let content = copy.file_stem().and_then(|name| programs.get(name));
            let content = content.with_context(|| {
                format!(
                    "`program-copies` has {copy}, which is not named after a program that is built"
                )
            })?;
            tree.files.insert(copy.clone(), File { content: content.clone(), executable: false });
        }
        // `anchor test` deploys to the cluster that is named there, and no mutant may reach a real one.
        let manifest = project.anchor_root.join("Anchor.toml");
        if let Some(text) =
            tree.read_if_present(store, &manifest).filter(|_| !self.command.is_empty())
        {
            let mut anchor: DocumentMut =
                text?.parse().with_context(|| format!("cannot read {manifest}"))?;
            anchor["provider"]["cluster"] = value("localnet");
            tree.write(store, &manifest, &anchor.to_string())?;
        }
        if project.needs_idl && self.uses_node() {
            if self.idl.get().is_none() {
                let built = Artifacts { tree: tree.save(store)?, programs: programs.clone() };
                let files = mutanchor_toolchain::idl_files(store, project, &built)?;
                self.idl.get_or_init(|| files);
            }
            tree.files.extend(self.idl.get().cloned().unwrap_or_default());
        }
        Ok(Artifacts { tree: tree.save(store)?, programs })
    }
}

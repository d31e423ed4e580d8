//! One build of the project, compiled once and copied to each worker.

use std::fs;

use anyhow::{Context, Result};
use camino::Utf8Path;
use memchr::memmem;
use mutanchor_records::{Artifacts, secrets};
use mutanchor_sandbox::Bench;
use mutanchor_toolchain::Compiled;
use rayon::prelude::*;

use crate::harness::{Harness, Target, Test, cargo};
use crate::image::{Offsets, ProgramImage};
use crate::launch::Request;
use crate::run::Run;
use crate::setup::Setup;
use crate::worker::Worker;

/// Each thread of the pool has the worker with its own index.
pub struct Rig<'a> {
    pub setup: &'a Setup,
    pub programs: Vec<ProgramImage>,
    pub targets: Vec<Target>,
    pub workers: Vec<Worker>,
    pub artifacts: Artifacts,
}

impl<'a> Rig<'a> {
    pub fn new(setup: &'a Setup, artifacts: &Artifacts) -> Result<Compiled<Self>> {
        let artifacts = setup.complete(artifacts)?;
        let programs = artifacts
            .programs
            .iter()
            .map(|(name, hash)| ProgramImage::new(name, setup.store.get(hash)?))
            .collect::<Result<Vec<_>>>()?;
        let workers = setup.pool.broadcast(|_| Worker::new(setup, &artifacts, &programs));
        let workers = workers.into_iter().collect::<Result<_>>()?;
        let mut rig = Self { setup, programs, targets: Vec::new(), workers, artifacts };
        if !setup.command.is_empty() {
            let source = shlex::Quoter::new()
                .allow_nul(true)
                .join(setup.command.iter().map(String::as_str))?;
            let source = secrets::redact(&source).into();
            rig.targets.push(Target { source, harness: Harness::Command(setup.command.clone()) });
            return Ok(Ok(rig));
        }
        if !setup.project.suites.is_empty()
            && let Err(rejection) = rig.add_cargo_targets()?
        {
            return Ok(Err(rejection));
        }
        for script in &setup.project.scripts {
            rig.targets.push(Target {
                source: script.file.clone(),
                harness: Harness::Node(script.clone()),
            });
        }
        Ok(Ok(rig))
    }

    /// Compiles the Cargo suites. The bench holds what was built until it is dropped.
    pub fn compile(&self) -> Result<Compiled<(Bench, cargo::Executables)>> {
        let Setup { store, project, features, .. } = self.setup;
        let mut bench = Bench::for_tests(store)?;
        bench.install(store, &self.artifacts)?;
        Ok(cargo::compile(&bench, project, features.as_deref())?.map(|built| (bench, built)))
    }

    fn add_cargo_targets(&mut self) -> Result<Compiled<()>> {
        let (bench, built) = match self.compile()? {
            Ok(compiled) => compiled,
            Err(rejection) => return Ok(Err(rejection)),
        };
        for file in &built.files {
            let mut bytes =
                fs::read(bench.root().join(file)).with_context(|| format!("cannot read {file}"))?;
            let offsets = Offsets::find(&bytes, &self.programs);
            // `env!("CARGO_MANIFEST_DIR")` compiles the bench's path in, and would have all workers share its files.
            let paths = Vec::from_iter(memmem::find_iter(&bytes, bench.root().as_str()));
            for worker in &mut self.workers {
                let own = worker.sandbox.root().as_str().as_bytes();
                paths.iter().for_each(|start| bytes[*start..][..own.len()].copy_from_slice(own));
                worker.add_executable(file, &bytes, offsets.clone())?;
            }
        }
        self.targets = built.targets;
        Ok(Ok(()))
    }

    /// The worker of the calling thread.
    pub fn worker(&self) -> &Worker {
        &self.workers[self.setup.pool.current_thread_index().unwrap_or(0)]
    }

    /// Does `work` for each item on all workers, and keeps the order.
    pub fn map<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T) -> Result<R> + Sync + Send,
    ) -> Result<Vec<R>> {
        self.setup.pool.install(|| items.par_iter().with_max_len(1).map(work).collect())
    }

    pub fn set_switch(&self, setting: u32) -> Result<()> {
        self.workers.iter().try_for_each(|worker| worker.set_switch(setting))
    }

    pub fn target(&self, test: &Test) -> Result<&Target> {
        self.targets
            .iter()
            .find(|target| target.source == test.source)
            .with_context(|| format!("this build has no {}", test.source))
    }

    /// Runs a test on the calling thread's worker. With `listen`, the run has a trace.
    pub fn run(&self, test: &Test, listen: bool) -> Result<Run> {
        self.start(test, |request| Request { listen, ..request })
    }

    /// The same, and keeps the transactions that it sends.
    pub fn record(&self, test: &Test, listen: bool) -> Result<Run> {
        let capture = self.target(test)?.is_cargo() && self.setup.project.subject.is_program();
        self.start(test, |request| Request { listen, capture, ..request })
    }

    /// Runs a test with one file's text replaced, and if a title is given, only the case with that title.
    pub fn run_edited(
        &self,
        test: &Test,
        edited: Option<(&Utf8Path, &str)>,
        only: Option<&str>,
    ) -> Result<Run> {
        self.start(test, |request| Request { edited, only, ..request })
    }

    fn start<'r>(
        &'r self,
        test: &'r Test,
        adjust: impl FnOnce(Request<'r>) -> Request<'r>,
    ) -> Result<Run> {
        let request = Request {
            arguments: test.name.as_deref().map_or(Vec::new(), |name| vec!["--exact", name]),
            on_host: test.on_host,
            interprets: test.interprets,
            ..Request::new(self.target(test)?)
        };
        self.worker().run(self.setup, &self.artifacts, &adjust(request))
    }

    /// The tests that `cargo test` would run, and each other target as one test.
    pub fn list(&self) -> Result<Vec<Test>> {
        let list = |target: &Target| {
            let on_host = target.is_native();
            let run = |arguments: &[&str]| {
                let request =
                    Request { arguments: arguments.to_vec(), on_host, ..Request::new(target) };
                self.worker().run(self.setup, &self.artifacts, &request)
            };
            let test = |name: Option<&str>| Test {
                source: target.source.clone(),
                name: name.map(str::to_owned),
                on_host,
                interprets: true,
            };
            let Harness::Cargo { .. } = target.harness else { return Ok(vec![test(None)]) };
            let all = run(&["--list"])?;
            let Some(names) = cargo::listed_names(&all.stdout).filter(|_| all.passed()) else {
                return Ok(vec![test(None)]);
            };
            if names.is_empty() {
                return Ok(Vec::new());
            }
            let ignored = run(&["--list", "--ignored"])?;
            let ignored = cargo::listed_names(&ignored.stdout).unwrap_or_default();
            Ok(names
                .into_iter()
                .filter(|name| !ignored.contains(name))
                .map(Some)
                .map(test)
                .collect())
        };
        Ok(self.map(&self.targets, list)?.concat())
    }
}

//! One copy of the project and its test executables, patched in place.

use std::collections::BTreeSet;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use mutanchor_records::Artifacts;
use mutanchor_sandbox::{Bench, Sandbox, Scratch, process};
use mutanchor_toolchain::protocol::{OFF, SETTING_VARIABLE};

use crate::harness::{Harness, cargo, command, node};
use crate::image::{Offsets, ProgramImage};
use crate::launch::{Launch, Request};
use crate::run::Run;
use crate::setup::Setup;

pub struct Worker {
    pub sandbox: Scratch,
    files: Vec<(Utf8PathBuf, Offsets)>,
    /// What the files have been patched to, for code that has to be told.
    setting: AtomicU32,
    canaries: Mutex<BTreeSet<String>>,
}

impl Worker {
    pub fn new(setup: &Setup, artifacts: &Artifacts, programs: &[ProgramImage]) -> Result<Self> {
        let mut sandbox = Scratch::new(&setup.store)?;
        install(&mut sandbox, setup, artifacts)?;
        let mut files = Vec::new();
        for program in programs {
            let offsets = Offsets::find(&program.bytes, programs);
            let copies = setup
                .project
                .settings
                .program_copies
                .iter()
                .filter(|copy| copy.file_stem() == Some(&program.name));
            let paths =
                copies.map(|copy| sandbox.path(copy)).chain([sandbox.program(&program.name)]);
            files.extend(paths.map(|path| (path, offsets.clone())));
        }
        Ok(Self { sandbox, files, setting: OFF.into(), canaries: Mutex::default() })
    }

    pub fn add_executable(
        &mut self,
        relative: &Utf8Path,
        bytes: &[u8],
        offsets: Offsets,
    ) -> Result<()> {
        let path = self.sandbox.root().join(relative);
        fs::create_dir_all(path.with_file_name(""))?;
        let file = OpenOptions::new().write(true).create_new(true).mode(0o755).open(&path);
        file.and_then(|mut file| file.write_all(bytes))
            .with_context(|| format!("cannot write {path}"))?;
        self.files.push((path, offsets));
        Ok(())
    }

    /// Sets the switch in every program and executable.
    pub fn set_switch(&self, setting: u32) -> Result<()> {
        self.setting.store(setting, Relaxed);
        self.overwrite(|offsets| &offsets.settings, &setting.to_le_bytes())
    }

    /// Makes every copy of a program fail at once, or restores it.
    pub fn set_canary(&self, program: &ProgramImage, on: bool) -> Result<()> {
        let mut canaries = self.canaries.lock().unwrap();
        if on {
            canaries.insert(program.name.clone())
        } else {
            canaries.remove(&program.name)
        };
        self.overwrite(
            |offsets| &offsets.entries[&program.name],
            if on { &program.canary } else { program.entry_code() },
        )
    }

    fn overwrite(&self, places: impl Fn(&Offsets) -> &Vec<usize>, bytes: &[u8]) -> Result<()> {
        for (path, offsets) in self.files.iter().filter(|(_, offsets)| !places(offsets).is_empty())
        {
            let file = process::when_not_busy(|| OpenOptions::new().write(true).open(path));
            let write = |file: fs::File| {
                places(offsets)
                    .iter()
                    .try_for_each(|offset| file.write_all_at(bytes, *offset as u64))
            };
            file.and_then(write).with_context(|| format!("cannot patch {path}"))?;
        }
        Ok(())
    }

    /// The directory of the programs that captured transactions use.
    pub fn captured_programs(&self) -> Utf8PathBuf {
        self.sandbox.root().join("programs")
    }

    pub fn run(&self, setup: &Setup, artifacts: &Artifacts, request: &Request) -> Result<Run> {
        let (own, setting) = (&*self.sandbox, self.setting.load(Relaxed));
        let canaries = Vec::from_iter(self.canaries.lock().unwrap().iter().cloned()).join(",");
        let launch = |sandbox: &Sandbox, command| {
            let captured_programs = self.captured_programs();
            Launch { setup, sandbox, request, setting, canaries, captured_programs }.run(command)
        };
        match &request.target.harness {
            Harness::Cargo { suite, executable } => {
                launch(own, cargo::command(own, suite, executable))
            }
            Harness::Node(script) => launch(own, node::command(own, script, request.only)?),
            Harness::Command(words) if setup.pool.current_num_threads() > 1 => {
                // What the last run wrote is removed.
                let mut anew = own.reopen();
                install(&mut anew, setup, artifacts)?;
                launch(&anew, command::command(&anew, setup, words, request)?)
            }
            Harness::Command(words) => {
                // It may compile, and only the bench keeps what Cargo has built.
                let mut bench = Bench::for_tests(&setup.store)?;
                install(&mut bench, setup, artifacts)?;
                for (path, _) in &self.files {
                    fs::copy(path, bench.root().join(path.strip_prefix(own.root())?))?;
                }
                let mut command = command::command(&bench, setup, words, request)?;
                command.env(SETTING_VARIABLE, setting.to_string());
                launch(&bench, command)
            }
        }
    }
}

fn install(sandbox: &mut Sandbox, setup: &Setup, artifacts: &Artifacts) -> Result<()> {
    let tree = sandbox.install(&setup.store, artifacts)?;
    match setup.store.origin(&setup.project.tree).filter(|_| setup.uses_node()) {
        Some(origin) => {
            command::link_environments(sandbox, &origin)?;
            node::link_packages(sandbox, &tree, &origin)
        }
        None => Ok(()),
    }
}
